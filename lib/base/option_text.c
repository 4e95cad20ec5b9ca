/* Options as text: lists, and the record in a result. */
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "base/option_list.h"
#include "base/result.h"
#include "base/text.h"

/* The comma or the NUL that ends the item at `text`; NULL if a bracket or backtick is left open. */
static const char *item_end(const char *text)
{
    bool quoted = false;
    int64_t depth = 0;
    for (; *text && (*text != ',' || quoted || depth > 0); text++) {
        quoted ^= *text == '`';
        if (!quoted) {
            depth += (*text == '(' || *text == '[') - (depth > 0 && (*text == ')' || *text == ']'));
        }
    }
    return quoted || depth > 0 ? NULL : text;
}

calibval_status cv_split_list(cv_arena *arena, const char *text, bool terms, cv_texts *list,
                              calibval_error *error)
{
    int32_t count = 0;
    for (const char *at = text; count == 0 || *at++; count++) {
        at = item_end(at);
        if (!at) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                           "a bracket or backtick in \"%.200s\" is not closed; put a name that has "
                           "one in `backticks`",
                           text);
        }
    }
    CV_NEW(arena, list->items, count);
    for (list->count = 0; list->count < count; list->count++) {
        const char *end = item_end(text);
        const char *first = text + strspn(text, " \t\n");
        size_t length = (size_t)(end - first);
        while (length > 0 && strchr(" \t\n", first[length - 1])) {
            length--;
        }
        if (!terms && length > 2 && first[0] == '`' &&
            strchr(first + 1, '`') == first + length - 1) {
            first++;
            length -= 2;
        }
        list->items[list->count] = cv_arena_copy_text(arena, first, length);
        if (!list->items[list->count]) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
        text = end + 1;
    }
    return CALIBVAL_OK;
}

/* Whether `name` stands in `term` between the signs that join or wrap columns. */
static bool term_mentions(const char *term, const char *name)
{
    static const char signs[] = " \t\r\n`(),:*+=^";
    if (strchr(name, '`') && strstr(term, "``")) {
        return true; /* a term doubles the backticks in a name */
    }
    size_t length = strlen(name);
    for (size_t at = 0, end = strlen(term); at + length <= end; at++) {
        if ((at == 0 || strchr(signs, term[at - 1])) && strchr(signs, term[at + length]) &&
            cv_starts_with_word(term + at, name)) {
            return true;
        }
    }
    return false;
}

bool cv_options_mention(const cv_options *options, const char *name)
{
    for (int option = 0; option < CV_OPTION_COUNT; option++) {
        const cv_option_info *info = cv_option_describe(option);
        if (!info->names_columns || !options->given[option]) {
            continue;
        }
        void *field = cv_option_field(options, option);
        cv_texts texts =
            info->kind == CALIBVAL_OPTION_TEXTS ? *(cv_texts *)field : (cv_texts){field, 1};
        for (int32_t i = 0; i < texts.count; i++) {
            if (info->kind == CALIBVAL_OPTION_TEXTS ? term_mentions(texts.items[i], name)
                                                    : cv_same_word(texts.items[i], name)) {
                return true;
            }
        }
    }
    return false;
}

/* Adds nothing for an option that has no value. */
static void write_value(const cv_options *options, cv_option_id option, cv_buffer *out)
{
    const void *field = cv_option_field(options, option);
    const cv_texts *texts = field;
    const cv_numbers *numbers = field;
    switch (cv_option_describe(option)->kind) {
    case CALIBVAL_OPTION_TEXT:
        cv_buffer_add(out, *(const char *const *)field ? *(const char *const *)field : "");
        break;
    case CALIBVAL_OPTION_CHOICE:
        cv_buffer_add(out, cv_option_word(option, *(const int32_t *)field).text);
        break;
    case CALIBVAL_OPTION_INTEGER:
        if (options->given[option] || *(const int64_t *)field >= 0) {
            cv_buffer_format(out, "%lld", (long long)*(const int64_t *)field);
        }
        break;
    case CALIBVAL_OPTION_NUMBER:
        cv_buffer_add(out,
                      isnan(*(const double *)field) ? "" : cv_number(*(const double *)field).text);
        break;
    case CALIBVAL_OPTION_FLAG:
        cv_buffer_add(out, *(const bool *)field ? "true" : "false");
        break;
    case CALIBVAL_OPTION_TEXTS:
        for (int32_t i = 0; i < texts->count; i++) {
            const char *end = item_end(texts->items[i]);
            const char *guard = end && !*end ? "" : "`";
            cv_buffer_format(out, "%s%s%s%s", i > 0 ? "," : "", guard, texts->items[i], guard);
        }
        break;
    case CALIBVAL_OPTION_NUMBERS:
        for (int32_t i = 0; i < numbers->count; i++) {
            cv_buffer_format(out, "%s%s", i > 0 ? "," : "", cv_number(numbers->items[i]).text);
        }
        break;
    default:
        cv_buffer_add(out, options->given[option] ? "given" : "");
    }
}

calibval_status cv_options_record(const cv_options *options, cv_command command,
                                  calibval_result *result)
{
    cv_result_set_option(result, "command", cv_command_name(command));
    cv_result_set_option(result, "version", calibval_version());
    cv_buffer value = {0};
    for (int option = 0; option < CV_OPTION_COUNT; option++) {
        const cv_option_info *info = cv_option_describe(option);
        if ((info->commands & command) && option != CV_OPTION_threads &&
            option != CV_OPTION_progress_interval) {
            value.length = 0;
            write_value(options, option, &value);
            if (value.length > 0) {
                cv_result_set_option(result, info->name, value.text);
            }
        }
    }
    bool failed = value.failed;
    cv_buffer_free(&value);
    return failed ? CALIBVAL_OUT_OF_MEMORY : cv_result_status(result);
}

bool cv_texts_have_word(const cv_texts *texts, const char *word)
{
    for (int32_t i = 0; i < texts->count; i++) {
        if (cv_same_word(texts->items[i], word)) {
            return true;
        }
    }
    return false;
}
