/* Setting options. */
#include "base/options.h"

#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "base/option_list.h"
#include "base/text.h"

static void clear(cv_options *options, cv_option_id option)
{
    const cv_option_info *info = cv_option_describe(option);
    void *field = cv_option_field(options, option);
    memset(field, 0, info->size);
    if (info->kind == CALIBVAL_OPTION_CHOICE) {
        *(int32_t *)field = -1;
    } else if (info->kind == CALIBVAL_OPTION_INTEGER) {
        *(int64_t *)field = -1;
    } else if (info->kind == CALIBVAL_OPTION_NUMBER) {
        *(double *)field = NAN;
    }
}

calibval_status cv_options_restore(cv_options *options, cv_arena *arena, cv_option_id option)
{
    const char *preset = cv_option_describe(option)->preset;
    if (preset) {
        CV_TRY(cv_options_set_text(options, arena, option, preset, NULL));
    } else {
        clear(options, option);
    }
    options->given[option] = false;
    return CALIBVAL_OK;
}

calibval_status cv_options_reset(cv_options *options, cv_arena *arena)
{
    for (int option = 0; option < CV_OPTION_COUNT; option++) {
        CV_TRY(cv_options_restore(options, arena, option));
    }
    return CALIBVAL_OK;
}

static calibval_status store(cv_options *options, cv_option_id option, const void *value)
{
    memcpy(cv_option_field(options, option), value, cv_option_describe(option)->size);
    options->given[option] = true;
    return CALIBVAL_OK;
}

static calibval_status check_text(const cv_option_info *info, const char *text,
                                  calibval_error *error)
{
    if (!text) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "option %s: a value is NULL", info->name);
    }
    if (strnlen(text, CV_MAX_OPTION_BYTES + 1) > CV_MAX_OPTION_BYTES) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "option %s: the value is longer than the limit of %d bytes", info->name,
                       CV_MAX_OPTION_BYTES);
    }
    if (!cv_is_utf8(text)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: the value is not UTF-8", info->name);
    }
    if (!text[0]) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: a value is empty", info->name);
    }
    return CALIBVAL_OK;
}

static calibval_status check_count(const cv_option_info *info, const void *values, int32_t count,
                                   calibval_error *error)
{
    bool list = info->kind == CALIBVAL_OPTION_TEXTS || info->kind == CALIBVAL_OPTION_NUMBERS;
    if (count < 0 || (count > 0 && !values)) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                       "option %s: the list is NULL or its count is negative", info->name);
    }
    if (info->kind == CALIBVAL_OPTION_DATASET) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s takes a dataset", info->name);
    }
    if (count == 0 || (count > 1 && !list)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s takes %s, not %d", info->name,
                       list ? "at least one value" : "one value", count);
    }
    if (count > CV_MAX_LIST_ITEMS) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "option %s: %d values are more than the limit of %d", info->name, count,
                       CV_MAX_LIST_ITEMS);
    }
    return CALIBVAL_OK;
}

static bool is_numeric(const cv_option_info *info)
{
    return info->kind == CALIBVAL_OPTION_INTEGER || info->kind == CALIBVAL_OPTION_NUMBER ||
           info->kind == CALIBVAL_OPTION_NUMBERS;
}

static calibval_status set_choice(cv_options *options, cv_option_id option, const char *word,
                                  calibval_error *error)
{
    int32_t choice = cv_option_choice(option, word);
    if (choice >= 0) {
        return store(options, option, &choice);
    }
    const cv_option_info *info = cv_option_describe(option);
    cv_suggestion nearest = {.wanted = word};
    for (choice = 0; cv_option_word(option, choice).text[0]; choice++) {
        cv_suggestion_offer(&nearest, cv_option_word(option, choice).text);
    }
    return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: \"%.100s\" is not one of %s%s",
                   info->name, word, info->words, cv_suggestion_text(&nearest));
}

static calibval_status set_flag(cv_options *options, cv_option_id option, const char *word,
                                calibval_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    for (int i = 0; i < CV_LENGTH(words); i++) {
        if (cv_same_word(word, words[i])) {
            return store(options, option, &(bool){i % 2 == 1});
        }
    }
    return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: \"%.100s\" is neither true nor false",
                   cv_option_describe(option)->name, word);
}

static calibval_status store_numbers(cv_options *options, cv_arena *arena, cv_option_id option,
                                     const double *values, int32_t count, calibval_error *error)
{
    const cv_option_info *info = cv_option_describe(option);
    cv_numbers list = {.count = count};
    CV_NEW(arena, list.items, count);
    for (int32_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || values[i] < info->minimum || values[i] > info->maximum) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: %s is not between %s and %s",
                           info->name, cv_number(values[i]).text, cv_number(info->minimum).text,
                           cv_number(info->maximum).text);
        }
        list.items[i] = values[i];
    }
    if (info->kind != CALIBVAL_OPTION_INTEGER) {
        return store(options, option,
                     info->kind == CALIBVAL_OPTION_NUMBERS ? (const void *)&list : values);
    }
    if (values[0] != rint(values[0])) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: %s is not a whole number",
                       info->name, cv_number(values[0]).text);
    }
    return store(options, option, &(int64_t){(int64_t)values[0]});
}

calibval_status cv_options_set_texts(cv_options *options, cv_arena *arena, cv_option_id option,
                                     const char *const *values, int32_t count,
                                     calibval_error *error)
{
    const cv_option_info *info = cv_option_describe(option);
    CV_TRY(check_count(info, values, count, error));
    cv_texts list = {.count = count};
    double *numbers;
    CV_NEW(arena, list.items, count);
    CV_NEW_ZEROED(arena, numbers, count);
    for (int32_t i = 0; i < count; i++) {
        CV_TRY(check_text(info, values[i], error));
        if (is_numeric(info) && !cv_parse_number(values[i], &numbers[i])) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: \"%.100s\" is not a number",
                           info->name, values[i]);
        }
        list.items[i] = cv_arena_copy_text(arena, values[i], strlen(values[i]));
        if (!list.items[i]) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
    }
    switch (info->kind) {
    case CALIBVAL_OPTION_TEXT:
        return store(options, option, list.items);
    case CALIBVAL_OPTION_TEXTS:
        return store(options, option, &list);
    case CALIBVAL_OPTION_CHOICE:
        return set_choice(options, option, values[0], error);
    case CALIBVAL_OPTION_FLAG:
        return set_flag(options, option, values[0], error);
    default:
        return store_numbers(options, arena, option, numbers, count, error);
    }
}

calibval_status cv_options_set_numbers(cv_options *options, cv_arena *arena, cv_option_id option,
                                       const double *values, int32_t count, calibval_error *error)
{
    const cv_option_info *info = cv_option_describe(option);
    CV_TRY(check_count(info, values, count, error));
    if (is_numeric(info)) {
        return store_numbers(options, arena, option, values, count, error);
    }
    cv_number_text *numbers;
    const char **texts;
    CV_NEW(arena, numbers, count);
    CV_NEW(arena, texts, count);
    for (int32_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s: %g is not a finite number",
                           info->name, values[i]);
        }
        numbers[i] = cv_number(values[i]);
        texts[i] = numbers[i].text;
    }
    return cv_options_set_texts(options, arena, option, texts, count, error);
}

calibval_status cv_options_set_text(cv_options *options, cv_arena *arena, cv_option_id option,
                                    const char *value, calibval_error *error)
{
    const cv_option_info *info = cv_option_describe(option);
    CV_TRY(check_text(info, value, error));
    cv_texts list = {&value, 1};
    if (info->kind == CALIBVAL_OPTION_TEXTS || info->kind == CALIBVAL_OPTION_NUMBERS) {
        calibval_error why;
        calibval_status status =
            cv_split_list(arena, value, option == CV_OPTION_predictors, &list, &why);
        if (status != CALIBVAL_OK) {
            return status == CALIBVAL_OUT_OF_MEMORY
                       ? status
                       : CV_FAIL(error, status, "option %s: %s", info->name, why.message);
        }
    }
    return cv_options_set_texts(options, arena, option, list.items, list.count, error);
}

calibval_status cv_options_set_dataset(cv_options *options, cv_option_id option,
                                       const calibval_dataset *dataset, calibval_error *error)
{
    const cv_option_info *info = cv_option_describe(option);
    if (info->kind != CALIBVAL_OPTION_DATASET) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option %s does not take a dataset", info->name);
    }
    store(options, option, &dataset);
    options->given[option] = dataset != NULL;
    return CALIBVAL_OK;
}
