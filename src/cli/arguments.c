#include "arguments.h"

#include <stdlib.h>
#include <string.h>

#include <calibval/options.h>

#define MISUSE(error, ...) FAIL(error, CALIBVAL_BAD_OPTION, __VA_ARGS__)

static calibval_status find_command(arguments *self, const char *name, calibval_error *error)
{
    nearest near = {.wanted = name};
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        if (strcmp(name, commands[id].name) == 0) {
            self->command = id;
            return CALIBVAL_OK;
        }
        nearest_offer(&near, commands[id].name);
    }
    if (near.best[0]) {
        return MISUSE(error, "unknown command \"%.80s\"; did you mean %s?", name, near.best);
    }
    return MISUSE(error, "the first word must be a command, and \"%.80s\" is none", name);
}

static calibval_status find_flag(const arguments *self, const char *name, int *index,
                                 calibval_error *error)
{
    *index = flag_find(name);
    if (*index >= 0) {
        return flag_applies(*index, self->command)
                   ? CALIBVAL_OK
                   : MISUSE(error, "--%s does not apply to %s", name, commands[self->command].name);
    }
    nearest near = {.wanted = name};
    for (int other = 0; other < flag_count(); other++) {
        if (flag_applies(other, self->command)) {
            const flag candidate = flag_at(other);
            nearest_offer(&near, candidate.name);
        }
    }
    if (near.best[0]) {
        return MISUSE(error, "unknown flag --%.80s; did you mean --%s?", name, near.best);
    }
    return MISUSE(error, "unknown flag --%.80s", name);
}

/* A list that is given again grows. */
static calibval_status store(arguments *self, int index, const char *value, calibval_error *error)
{
    const flag about = flag_at(index);
    char *earlier = self->values[index];
    if (!value || !*value) {
        return MISUSE(error, "--%s needs a value", about.name);
    }
    if (!about.option && about.choices && word_position(about.choices, value) < 0) {
        return MISUSE(error, "--%s is one of %s, not \"%.80s\"", about.name, about.choices, value);
    }
    if (!earlier) {
        self->values[index] = format_text("%s", value);
    } else if (about.kind == CALIBVAL_OPTION_TEXTS || about.kind == CALIBVAL_OPTION_NUMBERS) {
        self->values[index] = format_text("%s,%s", earlier, value);
        free(earlier);
    } else if (strcmp(earlier, value) != 0) {
        return MISUSE(error, "--%s is given twice, as \"%.80s\" and \"%.80s\"", about.name, earlier,
                      value);
    }
    return CALIBVAL_OK;
}

static const char *delimiter_word(const char *value)
{
    static const char *const words[][2] = {{",", "comma"}, {";", "semicolon"}, {"\t", "tab"},
                                           {"\\t", "tab"}, {"|", "pipe"},      {" ", "space"},
                                           {".", "point"}};
    for (int i = 0; value && i < COUNT(words); i++) {
        if (strcmp(value, words[i][0]) == 0) {
            return words[i][1];
        }
    }
    return value;
}

/* Reads the flag at words[*at], and moves past its value. `words` ends with NULL. */
static calibval_status parse_flag(arguments *self, char *const *words, int *at,
                                  calibval_error *error)
{
    const char *word = words[*at] + 2, *next = words[*at + 1];
    const char *equals = strchr(word, '=');
    char *name = copy_text(word, strcspn(word, "="));
    int index;
    const calibval_status status = find_flag(self, name, &index, error);
    free(name);
    TRY(status);

    const char *value = NULL;
    if (equals) {
        value = equals + 1;
    } else if (flag_at(index).kind == CALIBVAL_OPTION_FLAG &&
               (!next || word_position("true,false", next) < 0)) {
        value = "true";
    } else if (next && strncmp(next, "--", 2) != 0) {
        value = next;
        ++*at;
    }
    const bool is_mark = index == FLAG_DELIMITER || index == FLAG_DECIMAL;
    return store(self, index, is_mark ? delimiter_word(value) : value, error);
}

static calibval_status check_whole(const arguments *self, calibval_error *error)
{
    const command *about = &commands[self->command];
    const int allowed = about->files == ONE_FILE ? 1 : 0;
    if (about->files != NO_FILE && self->files.count == 0) {
        return MISUSE(error, "a file is needed: calibval %s %s", about->name, about->usage);
    }
    if (about->files != MANY_FILES && self->files.count > allowed) {
        return MISUSE(error,
                      "%s takes %s file, so \"%.80s\" is a word too many; a list has commas "
                      "between its items and no spaces",
                      about->name, allowed ? "one" : "no", self->files.items[allowed]);
    }
    for (int index = 0; index < flag_count(); index++) {
        if (self->values[index] && !self->values[FLAG_REPORT] &&
            flag_is_for_report(index, self->command)) {
            const flag lonely = flag_at(index);
            return MISUSE(error, "--%s needs --report", lonely.name);
        }
    }
    if (self->values[FLAG_PLOT_NAME] && !self->values[FLAG_PLOT] && self->command != COMMAND_PLOT) {
        return MISUSE(error, "--plot-name needs --plot");
    }
    if (self->command == COMMAND_PLOT && self->values[FLAG_PLOT] && self->values[FLAG_OUTPUT]) {
        return MISUSE(error, "plot takes --output or --plot, not both");
    }
    if ((self->command == COMMAND_PREDICT || self->command == COMMAND_UPDATE) &&
        !self->values[FLAG_MODEL_FILE]) {
        return MISUSE(error, "%s needs --model-file", about->name);
    }
    return CALIBVAL_OK;
}

static action find_action(int count, char *const *words)
{
    for (int at = 1; at < count && strcmp(words[at], "--") != 0; at++) {
        if (strcmp(words[at], "--help") == 0 || strcmp(words[at], "-h") == 0 ||
            (at == 1 && strcmp(words[at], "help") == 0)) {
            return ACTION_HELP;
        }
        if (strcmp(words[at], "--version") == 0) {
            return ACTION_VERSION;
        }
    }
    return strcmp(words[1], "--man-page") == 0 ? ACTION_MANUAL : ACTION_RUN;
}

calibval_status arguments_parse(arguments *self, int count, char *const *words,
                                calibval_error *error)
{
    *self = (arguments){.command = COMMAND_COUNT,
                        .values = allocate((size_t)flag_count(), sizeof *self->values)};
    if (count < 2) {
        return MISUSE(error, "a command is needed, such as external, internal or fit");
    }
    self->action = find_action(count, words);
    if (self->action == ACTION_HELP) {
        const char *topic =
            words[1][0] == '-' || strcmp(words[1], "help") == 0 ? words[2] : words[1];
        return topic && topic[0] != '-' ? find_command(self, topic, error) : CALIBVAL_OK;
    }
    if (self->action != ACTION_RUN) {
        return CALIBVAL_OK;
    }
    TRY(find_command(self, words[1], error));
    bool only_files = false;
    for (int at = 2; at < count; at++) {
        const char *word = words[at];
        if (only_files || word[0] != '-' || word[1] == '\0') {
            text_list_add(&self->files, word, strlen(word));
        } else if (strcmp(word, "--") == 0) {
            only_files = true;
        } else if (word[1] == '-') {
            TRY(parse_flag(self, words, &at, error));
        } else {
            return MISUSE(error, "unknown flag %.80s; flags are whole words after two hyphens",
                          word);
        }
    }
    /* Names and labels take the form that they get in a file. Paths stay as they are. */
    for (int index = OWN_FLAG_COUNT; index < flag_count(); index++) {
        char *value = self->values[index];
        if (value && flag_at(index).kind != CALIBVAL_OPTION_DATASET) {
            self->values[index] = composed_text(value, strlen(value));
            free(value);
        }
    }
    return check_whole(self, error);
}

void arguments_free(arguments *self)
{
    for (int index = 0; index < flag_count(); index++) {
        free(self->values[index]);
    }
    free(self->values);
    text_list_free(&self->files);
}

const char *arguments_value(const arguments *self, const char *name)
{
    const int index = flag_find(name);
    return index < 0 ? NULL : self->values[index];
}

int arguments_choice(const arguments *self, flag_id id)
{
    return self->values[id] ? word_position(flag_at(id).choices, self->values[id]) : -1;
}
