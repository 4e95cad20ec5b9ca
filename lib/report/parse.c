/* A result from its JSON. Tables, columns and options need not be known to this version. */
#include <math.h>

#include <calibval/report.h>

#include "base/decimal.h"
#include "base/json.h"
#include "base/work.h"
#include "report/format.h"

/* Tables, notes, options and a table's columns are each looked up by name. */
enum { MOST_NAMES = 10000 };

static calibval_status get_few(const cv_json *parent, const char *name, cv_json_type type,
                               const cv_json **list, calibval_error *error)
{
    CV_TRY(cv_json_get(parent, name, type, list, error));
    if ((*list)->count > MOST_NAMES) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT, "the result is over the limit of %d %s",
                       MOST_NAMES, name ? name : "columns in a table");
    }
    return CALIBVAL_OK;
}

static calibval_status write_option(const cv_json *option, cv_buffer *text, calibval_error *error)
{
    bool list = option->type == CV_JSON_ARRAY;
    for (int64_t i = 0; i < (list ? option->count : 1); i++) {
        const cv_json *item = list ? &option->items[i] : option;
        cv_buffer_add(text, i > 0 ? "," : "");
        if (item->type == CV_JSON_TEXT) {
            cv_buffer_add(text, item->text);
        } else if (item->type == CV_JSON_FLAG) {
            cv_buffer_add(text, item->flag ? "true" : "false");
        } else if (item->type != CV_JSON_NUMBER) {
            return CV_JSON_FAIL(item, NULL, "must be text, a number, true or false", error);
        } else if (item->whole && fabs(item->number) <= 0x1p53) {
            cv_buffer_add(text, cv_decimal_integer((int64_t)item->number).text);
        } else {
            cv_buffer_add(text, cv_number(item->number).text);
        }
    }
    return text->failed ? CALIBVAL_OUT_OF_MEMORY : CALIBVAL_OK;
}

static calibval_status read_option(const cv_json *option, calibval_result *result,
                                   calibval_error *error)
{
    cv_buffer text = {0};
    calibval_status status = write_option(option, &text, error);
    if (status == CALIBVAL_OK && text.text) {
        cv_result_set_option(result, option->name, text.text);
    }
    cv_buffer_free(&text);
    return status;
}

/* Checks that a cell is in its column, and widens the column's kind, which is -1 at first. */
static calibval_status check_cell(const cv_json *cell, const char *column, int32_t *kind,
                                  calibval_error *error)
{
    if (strcmp(cell->name, column) != 0) {
        return CV_JSON_FAIL(cell, NULL, "is not where the first row has it", error);
    }
    if (cell->type == CV_JSON_NULL) {
        return CALIBVAL_OK;
    }
    if (cell->type != CV_JSON_TEXT && cell->type != CV_JSON_NUMBER) {
        return CV_JSON_FAIL(cell, NULL, "must be text, a number or null", error);
    }
    if (*kind >= 0 && (*kind == CALIBVAL_COLUMN_TEXT) != (cell->type == CV_JSON_TEXT)) {
        return CV_JSON_FAIL(cell, NULL, "mixes text and numbers in one column", error);
    }
    bool integer = cell->whole && *kind != CALIBVAL_COLUMN_NUMBER;
    *kind = cell->type == CV_JSON_TEXT ? CALIBVAL_COLUMN_TEXT
            : integer                  ? CALIBVAL_COLUMN_INTEGER
                                       : CALIBVAL_COLUMN_NUMBER;
    return CALIBVAL_OK;
}

static calibval_status read_table(cv_work *work, const cv_json *rows, calibval_result *result)
{
    CV_TRY(cv_json_get(rows, NULL, CV_JSON_ARRAY, &rows, work->error));
    calibval_table *table = cv_result_table(result, rows->name);
    if (rows->count == 0) {
        return CALIBVAL_OK;
    }
    const cv_json *first;
    CV_TRY(get_few(&rows->items[0], NULL, CV_JSON_OBJECT, &first, work->error));
    int32_t *kinds;
    CV_NEW(&work->arena, kinds, first->count);
    memset(kinds, -1, (size_t)first->count * sizeof *kinds);
    for (int64_t i = 0; i < rows->count; i++) {
        const cv_json *row;
        CV_TRY(cv_json_get(&rows->items[i], NULL, CV_JSON_OBJECT, &row, work->error));
        if (row->count != first->count) {
            return CV_JSON_FAIL(row, NULL, "does not have the first row's columns", work->error);
        }
        for (int64_t j = 0; j < row->count; j++) {
            CV_TRY(check_cell(&row->items[j], first->items[j].name, &kinds[j], work->error));
        }
    }
    for (int64_t i = 0; i < rows->count; i++) {
        cv_table_add_row(table);
        for (int64_t j = 0; j < first->count; j++) {
            const cv_json *cell = &rows->items[i].items[j];
            double number = cell->type == CV_JSON_NUMBER ? cell->number : NAN;
            if (kinds[j] == CALIBVAL_COLUMN_TEXT) {
                cv_table_set_text(table, cell->name, cell->text);
            } else if (kinds[j] == CALIBVAL_COLUMN_INTEGER) {
                cv_table_set_integer(table, cell->name, number);
            } else {
                cv_table_set_number(table, cell->name, number);
            }
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_result(cv_work *work, const char *json, int64_t length,
                                   calibval_result **result)
{
    const cv_json *root;
    const cv_json *options;
    const cv_json *notes;
    const cv_json *tables;
    CV_TRY(cv_json_parse(&work->arena, json, length, "result", &root, work->error));
    CV_TRY(cv_json_check_format(root, NULL, CV_RESULT_FORMAT, NULL, work->error));
    CV_TRY(get_few(root, "options", CV_JSON_OBJECT, &options, work->error));
    CV_TRY(get_few(root, "notes", CV_JSON_ARRAY, &notes, work->error));
    CV_TRY(get_few(root, "tables", CV_JSON_OBJECT, &tables, work->error));
    CV_TRY(cv_result_create(result));
    for (int64_t i = 0; i < options->count; i++) {
        CV_TRY(read_option(&options->items[i], *result, work->error));
    }
    for (int64_t i = 0; i < notes->count; i++) {
        const char *note;
        CV_TRY(cv_json_get_text(&notes->items[i], NULL, &note, work->error));
        cv_result_add_note(*result, "%s", note);
    }
    for (int64_t i = 0; i < tables->count; i++) {
        CV_TRY(read_table(work, &tables->items[i], *result));
    }
    return cv_result_status(*result);
}

calibval_status calibval_result_parse(const char *json, int64_t length, calibval_result **result,
                                      calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, json);
    cv_work work = cv_work_start(error);
    calibval_status status = read_result(&work, json, length, result);
    if (status != CALIBVAL_OK) {
        calibval_result_free(*result);
        *result = NULL;
    }
    return cv_work_finish(&work, status);
}
