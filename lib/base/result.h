/* Building results and their tables.
 *
 * A failed allocation sticks to the result and makes later calls do nothing, so a builder needs
 * no checks: it may pass a NULL table on. cv_result_status reports the failure at the end. */
#ifndef CV_BASE_RESULT_H
#define CV_BASE_RESULT_H

#include <stdbool.h>

#include <calibval/result.h>

#include "base/error.h"

calibval_status cv_result_create(calibval_result **result);
calibval_status cv_result_status(const calibval_result *result);

/* Finds the table, or adds it. The first table is the result's main one. */
calibval_table *cv_result_table(calibval_result *result, const char *name);

/* Makes a table the main one, if it is there. A job does this for its command's usual one. */
void cv_result_put_first(calibval_result *result, const char *name);

/* Appends the rows of each table of `source` to the table of the same name. */
void cv_result_copy_tables(calibval_result *result, const calibval_result *source);

/* Adds a note, unless the result has the same one. */
void cv_result_add_note(calibval_result *result, const char *format, ...) CV_PRINTF(2);
void cv_result_copy_notes(calibval_result *result, const calibval_result *source);

/* Sets or replaces an entry in the record of the options used. */
void cv_result_set_option(calibval_result *result, const char *name, const char *value);

/* NULL if the option is not recorded. */
const char *cv_result_option(const calibval_result *result, const char *name);

/* Starts a row whose cells are all empty. */
void cv_table_add_row(calibval_table *table);

/* Set a cell of the last row, adding the column if it is new. Names and text are copied. A value
 * that is not finite, or NULL text, leaves the cell empty. A column widens to hold what it is
 * given. */
void cv_table_set_number(calibval_table *table, const char *column, double value);
void cv_table_set_integer(calibval_table *table, const char *column, double value);
void cv_table_set_text(calibval_table *table, const char *column, const char *text);

/* Copies every cell of a row of `source`, another table, into the last row. To gather inner
 * results under keys: add a row, set the keys, then copy. */
void cv_table_copy_cells(calibval_table *table, const calibval_table *source, int64_t row);

/* For a table with a row per patient: adds `count` empty rows at once, and gives a column's
 * array to fill, valid until the next row is added. NULL after a failure. */
void cv_table_add_rows(calibval_table *table, int64_t count);
double *cv_table_number_column(calibval_table *table, const char *column, int32_t kind);

/* A cell by its column's name: NaN or NULL if the table, column or value is absent. */
double cv_table_number(const calibval_table *table, const char *column, int64_t row);
const char *cv_table_text(const calibval_table *table, const char *column, int64_t row);

#endif
