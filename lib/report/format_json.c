/* A result as JSON. parse.c reads it back. */
#include <math.h>

#include "base/json.h"
#include "base/options.h"
#include "report/format.h"

static void put_number(cv_json_writer *out, const char *name, double value, bool integer)
{
    if (integer && fabs(value) <= 0x1p53 && value == rint(value)) {
        cv_json_put_integer(out, name, (int64_t)value);
    } else {
        cv_json_put_number(out, name, value);
    }
}

static void put_item(cv_json_writer *out, const char *name, const char *value, bool numeric)
{
    double number;
    if (numeric && cv_parse_number(value, &number)) {
        put_number(out, name, number, true);
    } else {
        cv_json_put_text(out, name, value);
    }
}

/* An option that this version does not know stays text. */
static calibval_status put_option(cv_scratch *scratch, cv_json_writer *out, const char *name,
                                  const char *value)
{
    int32_t option;
    int32_t kind = calibval_option_find(name, &option, NULL) == CALIBVAL_OK
                       ? calibval_option_kind(option)
                       : CALIBVAL_OPTION_TEXT;
    cv_texts list;
    calibval_status split = kind == CALIBVAL_OPTION_TEXTS || kind == CALIBVAL_OPTION_NUMBERS
                                ? cv_split_list(&scratch->arena, value, true, &list, NULL)
                                : CALIBVAL_BAD_OPTION;
    if (split == CALIBVAL_OK) {
        cv_json_begin_array(out, name);
        cv_json_one_line(out);
        for (int32_t i = 0; i < list.count; i++) {
            put_item(out, NULL, list.items[i], kind == CALIBVAL_OPTION_NUMBERS);
        }
        cv_json_end(out);
    } else if (kind == CALIBVAL_OPTION_FLAG && cv_name_among(value, "true false")) {
        cv_json_put_flag(out, name, cv_text_is(value, "true"));
    } else {
        put_item(out, name, value,
                 kind == CALIBVAL_OPTION_INTEGER || kind == CALIBVAL_OPTION_NUMBER);
    }
    return split == CALIBVAL_OUT_OF_MEMORY ? split : CALIBVAL_OK;
}

static void put_table(cv_json_writer *out, const calibval_table *table)
{
    int32_t columns = calibval_table_column_count(table);
    cv_json_begin_array(out, calibval_table_name(table));
    for (int64_t row = 0, rows = calibval_table_row_count(table); row < rows; row++) {
        cv_json_begin_object(out, NULL);
        cv_json_one_line(out);
        for (int32_t column = 0; column < columns; column++) {
            const char *name = calibval_table_column_name(table, column);
            int32_t kind = calibval_table_column_kind(table, column);
            if (kind == CALIBVAL_COLUMN_TEXT) {
                cv_json_put_text(out, name, calibval_table_texts(table, column)[row]);
            } else {
                put_number(out, name, calibval_table_numbers(table, column)[row],
                           kind == CALIBVAL_COLUMN_INTEGER);
            }
        }
        cv_json_end(out);
    }
    cv_json_end(out);
}

calibval_status cv_format_json(cv_scratch *scratch, const calibval_result *result,
                               const calibval_table *table, char **text)
{
    cv_json_writer out = {0};
    cv_json_begin_document(&out, NULL, CV_RESULT_FORMAT);
    cv_json_begin_object(&out, "options");
    for (int32_t i = 0; i < calibval_result_option_count(result); i++) {
        out.buffer.failed |= put_option(scratch, &out, calibval_result_option_name(result, i),
                                        calibval_result_option_value(result, i)) != CALIBVAL_OK;
    }
    cv_json_end(&out);
    cv_json_begin_array(&out, "notes");
    for (int32_t i = 0; i < calibval_result_note_count(result); i++) {
        cv_json_put_text(&out, NULL, calibval_result_note(result, i));
    }
    cv_json_end(&out);
    cv_json_begin_object(&out, "tables");
    for (int32_t i = 0; i < calibval_result_table_count(result); i++) {
        if (!table || table == calibval_result_table(result, i)) {
            put_table(&out, calibval_result_table(result, i));
        }
    }
    return cv_json_finish(&out, text);
}
