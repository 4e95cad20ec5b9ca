/* Results: named tables with typed columns, the options used, and notes. A result never changes,
 * and many threads may read one at once. Pointers that it hands out live as long as it does.
 * An accessor given NULL or an index out of range returns NULL or -1. */
#ifndef CALIBVAL_RESULT_H
#define CALIBVAL_RESULT_H

#include <calibval/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct calibval_result calibval_result;
typedef struct calibval_table calibval_table;

/* An integer column holds whole numbers as doubles, so that one can be withheld. */
enum { CALIBVAL_COLUMN_NUMBER = 0, CALIBVAL_COLUMN_INTEGER = 1, CALIBVAL_COLUMN_TEXT = 2 };

/* Accepts NULL. */
void calibval_result_free(calibval_result *result);

/* Reads one measure of the `measures` table. Fails with CALIBVAL_NOT_ESTIMABLE and the reason if
 * it is withheld, and with CALIBVAL_BAD_ARGUMENT if several models or horizons have it. */
calibval_status calibval_result_measure(const calibval_result *result, const char *measure,
                                        calibval_estimate *estimate, calibval_error *error);

int32_t calibval_result_table_count(const calibval_result *result);
const calibval_table *calibval_result_table(const calibval_result *result, int32_t table);

/* NULL if there is no such table. */
const calibval_table *calibval_result_find_table(const calibval_result *result, const char *name);

int32_t calibval_result_note_count(const calibval_result *result);
const char *calibval_result_note(const calibval_result *result, int32_t note);

/* The options used, as text that calibval_validator_set_text accepts. The first two are `command`
 * and `version`. */
int32_t calibval_result_option_count(const calibval_result *result);
const char *calibval_result_option_name(const calibval_result *result, int32_t option);
const char *calibval_result_option_value(const calibval_result *result, int32_t option);

const char *calibval_table_name(const calibval_table *table);
int64_t calibval_table_row_count(const calibval_table *table);
int32_t calibval_table_column_count(const calibval_table *table);
const char *calibval_table_column_name(const calibval_table *table, int32_t column);
int32_t calibval_table_column_kind(const calibval_table *table, int32_t column);

/* -1 if there is no such column. */
int32_t calibval_table_find_column(const calibval_table *table, const char *name);

/* A number or integer column, with NaN where a value is withheld. NULL for a text column. */
const double *calibval_table_numbers(const calibval_table *table, int32_t column);

/* A text column, with NULL where it is empty. NULL for any other column. */
const char *const *calibval_table_texts(const calibval_table *table, int32_t column);

#ifdef __cplusplus
}
#endif

#endif
