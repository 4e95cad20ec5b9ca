/* The list of options, as hosts and the library look things up in it. */
#include "base/option_list.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"

#define KIND_TEXT CALIBVAL_OPTION_TEXT, false
#define KIND_COLUMN CALIBVAL_OPTION_TEXT, true
#define KIND_CHOICE CALIBVAL_OPTION_CHOICE, false
#define KIND_INTEGER CALIBVAL_OPTION_INTEGER, false
#define KIND_NUMBER CALIBVAL_OPTION_NUMBER, false
#define KIND_FLAG CALIBVAL_OPTION_FLAG, false
#define KIND_TEXTS CALIBVAL_OPTION_TEXTS, false
#define KIND_COLUMNS CALIBVAL_OPTION_TEXTS, true
#define KIND_NUMBERS CALIBVAL_OPTION_NUMBERS, false
#define KIND_DATASET CALIBVAL_OPTION_DATASET, false
#define RANGE(minimum, maximum) minimum, maximum, NULL
#define WORDS(words) NAN, NAN, words
#define ANY NAN, NAN, NULL

static const cv_option_info list[CV_OPTION_COUNT] = {
#define CV_OPTION(name, kind, commands, preset, range, help)                                       \
    {#name,                                                                                        \
     KIND_##kind,                                                                                  \
     commands,                                                                                     \
     preset,                                                                                       \
     range,                                                                                        \
     help,                                                                                         \
     offsetof(cv_options, name),                                                                   \
     sizeof(cv_option_##kind)},
#include "base/options/all.def"
#undef CV_OPTION
};

/* In the order of cv_command's bits. */
static const char *const commands[] = {"external", "internal", "fit",   "predict",
                                       "update",   "monitor",  "pool",  "sample-size",
                                       "publish",  "split",    "report"};

const cv_option_info *cv_option_describe(cv_option_id option)
{
    return &list[option];
}

const char *cv_command_name(cv_command command)
{
    return commands[__builtin_ctz(command)];
}

cv_word cv_option_word(cv_option_id option, int32_t choice)
{
    cv_word word = {""};
    const char *at = choice >= 0 ? list[option].words : NULL;
    for (; at && choice > 0; choice--) {
        at = strchr(at, ',');
        at = at ? at + 1 : NULL;
    }
    if (at) {
        memcpy(word.text, at, CV_MIN(strcspn(at, ","), sizeof word.text - 1));
    }
    return word;
}

int32_t cv_option_choice(cv_option_id option, const char *word)
{
    /* fine_gray is fine-gray, for hosts in which a hyphen looks odd. */
    cv_word plain = {""};
    for (size_t i = 0; word[i]; i++) {
        if (i == sizeof plain.text - 1) {
            return -1;
        }
        plain.text[i] = (char)(word[i] == '_' ? '-' : word[i]);
    }
    for (int32_t choice = 0;; choice++) {
        cv_word known = cv_option_word(option, choice);
        if (!known.text[0]) {
            return -1;
        }
        if (cv_same_word(known.text, word) || cv_same_word(known.text, plain.text)) {
            return choice;
        }
    }
}

static const cv_option_info *at(int32_t option)
{
    static const cv_option_info none = {.kind = -1, .minimum = NAN, .maximum = NAN};
    return option >= 0 && option < CV_OPTION_COUNT ? &list[option] : &none;
}

int32_t calibval_option_count(void)
{
    return CV_OPTION_COUNT;
}

calibval_status calibval_option_find(const char *name, int32_t *option, calibval_error *error)
{
    CV_REQUIRE(error, option);
    *option = -1;
    CV_REQUIRE(error, name);
    for (int32_t i = 0; i < CV_OPTION_COUNT; i++) {
        if (strcmp(list[i].name, name) == 0) {
            *option = i;
            return CALIBVAL_OK;
        }
    }
    cv_suggestion nearest = {.wanted = name};
    for (int32_t i = 0; i < CV_OPTION_COUNT; i++) {
        cv_suggestion_offer(&nearest, list[i].name);
    }
    return CV_FAIL(error, CALIBVAL_BAD_OPTION, "there is no option \"%.100s\"%s", name,
                   cv_suggestion_text(&nearest));
}

const char *calibval_option_name(int32_t option)
{
    return at(option)->name;
}

int32_t calibval_option_kind(int32_t option)
{
    return at(option)->kind;
}

int32_t calibval_option_names_columns(int32_t option)
{
    return at(option)->names_columns;
}

const char *calibval_option_default(int32_t option)
{
    return at(option)->preset;
}

const char *calibval_option_choices(int32_t option)
{
    return at(option)->words;
}

double calibval_option_minimum(int32_t option)
{
    return at(option)->minimum;
}

double calibval_option_maximum(int32_t option)
{
    return at(option)->maximum;
}

const char *calibval_option_help(int32_t option)
{
    return at(option)->help;
}

int32_t calibval_option_applies(int32_t option, const char *command)
{
    for (int32_t i = 0; command && i < CV_LENGTH(commands); i++) {
        if (strcmp(commands[i], command) == 0) {
            return (int32_t)(at(option)->commands >> i & 1);
        }
    }
    return 0;
}
