#include "support/jobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "data/dataset.h"

const char *const test_outcomes[4] = {"type=binary outcome=y", "type=continuous outcome=value",
                                      "type=survival time=time outcome=status horizon=5",
                                      "type=competing time=time outcome=cause event=1 horizon=5"};
const char *const test_predictions[4] = {"risk", "guess", "risk", "risk"};

enum { MOST_HANDLES = 4096 };
static struct handles {
    calibval_dataset *dataset;
    calibval_result *result;
    calibval_model *model;
} kept[MOST_HANDLES];
static int kept_count;

static void keep(struct handles handles)
{
    assert_true(kept_count < MOST_HANDLES);
    kept[kept_count++] = handles;
}

void test_free_handles(void)
{
    while (kept_count > 0) {
        struct handles *last = &kept[--kept_count];
        calibval_dataset_free(last->dataset);
        calibval_result_free(last->result);
        calibval_model_free(last->model);
        *last = (struct handles){0};
    }
}

calibval_dataset *test_dataset(void)
{
    calibval_dataset *dataset;
    assert_ok(calibval_dataset_create(&dataset, &test_error));
    keep((struct handles){dataset});
    return dataset;
}

void test_add(calibval_dataset *dataset, const char *name, const double *values, int64_t rows)
{
    assert_ok(
        calibval_dataset_add_numbers(dataset, name, values, rows, CALIBVAL_BORROW, &test_error));
}

const double *test_column(const calibval_dataset *dataset, const char *name)
{
    const cv_column *column;
    assert_ok(cv_dataset_find(dataset, name, &column, &test_error));
    return column->numbers;
}

calibval_dataset *test_take(cv_work *work, const calibval_dataset *dataset, const cv_row *rows,
                            int64_t count)
{
    calibval_dataset *taken = test_dataset();
    for (int32_t j = 0; j < cv_dataset_column_count(dataset); j++) {
        const cv_column *column = cv_dataset_column(dataset, j);
        double *values = test_doubles(work, count);
        for (int64_t i = 0; column->numbers && i < count; i++) {
            values[i] = column->numbers[rows[i]];
        }
        test_add(taken, column->name, values, count);
    }
    return taken;
}

calibval_dataset *test_where(cv_work *work, const calibval_dataset *dataset, const double *column,
                             double value)
{
    int64_t all = calibval_dataset_row_count(dataset);
    cv_row *rows = test_array(work, all, sizeof *rows);
    int64_t count = 0;
    for (int64_t i = 0; i < all; i++) {
        if (column[i] == value) {
            rows[count++] = (cv_row)i;
        }
    }
    return test_take(work, dataset, rows, count);
}

calibval_status test_job_call(test_job *job, const calibval_validator *validator,
                              calibval_error *error)
{
    const calibval_dataset *data = job->dataset;
    const calibval_model *model = job->model;
    calibval_result **result = &job->result;
    job->result = NULL;
    job->made = NULL;
#define IS(name) strcmp(job->command, name) == 0
    return IS("external")   ? calibval_validator_external(validator, data, model, result, error)
           : IS("internal") ? calibval_validator_internal(validator, data, model, result, error)
           : IS("predict")  ? calibval_validator_predict(validator, data, model, result, error)
           : IS("monitor")  ? calibval_validator_monitor(validator, data, model, result, error)
           : IS("fit")      ? calibval_validator_fit(validator, data, &job->made, result, error)
           : IS("publish")  ? calibval_validator_publish(validator, data, &job->made, error)
           : IS("split")    ? calibval_validator_split(validator, data, result, error)
           : IS("pool")     ? calibval_validator_pool(validator, data, result, error)
           : IS("update")
               ? calibval_validator_update(validator, data, model, &job->made, result, error)
               : calibval_validator_sample_size(validator, result, error);
}

static calibval_status try_list(test_job *job, const char *settings, va_list arguments)
{
    char text[2048];
    cv_format_list(text, sizeof text, settings, arguments);
    calibval_validator *validator = test_validator(text);
    if (job->option) {
        assert_ok(calibval_validator_set_dataset(validator, job->option, job->value, &test_error));
    }
    calibval_status status = test_job_call(job, validator, &test_error);
    calibval_validator_free(validator);
    keep((struct handles){NULL, job->result, job->made});
    return status;
}

calibval_status test_try(test_job *job, const char *settings, ...)
{
    va_list arguments;
    va_start(arguments, settings);
    calibval_status status = try_list(job, settings, arguments);
    va_end(arguments);
    return status;
}

test_job *test_must(test_job *job, const char *file, int line, const char *settings, ...)
{
    va_list arguments;
    va_start(arguments, settings);
    calibval_status status = try_list(job, settings, arguments);
    va_end(arguments);
    check_status(status, CALIBVAL_OK, &test_error, NULL, file, line);
    return job;
}

static bool has_values(const calibval_table *table, int64_t row, const char *where)
{
    char name[64];
    char value[256];
    for (int used = 0; sscanf(where, " %63[^=]=%255s%n", name, value, &used) == 2; where += used) {
        const char *text = cv_table_text(table, name, row);
        double number;
        if (text
                ? strcmp(text, value) != 0
                : !cv_parse_number(value, &number) || cv_table_number(table, name, row) != number) {
            return false;
        }
    }
    return true;
}

static int64_t find_row(const calibval_table *table, const char *where, const char *column)
{
    int64_t found = -1;
    int matches = 0;
    for (int64_t row = 0; row < calibval_table_row_count(table); row++) {
        if (has_values(table, row, where)) {
            found = row;
            matches++;
        }
    }
    if (matches != 1 || calibval_table_find_column(table, column) < 0) {
        fail_msg("%d rows have %s, or there is no column %s", matches, where, column);
    }
    return found;
}

double test_find(const calibval_result *result, const char *table, const char *where,
                 const char *column)
{
    const calibval_table *found = calibval_result_find_table(result, table);
    return cv_table_number(found, column, find_row(found, where, column));
}

const char *test_find_text(const calibval_result *result, const char *table, const char *where,
                           const char *column)
{
    const calibval_table *found = calibval_result_find_table(result, table);
    return cv_table_text(found, column, find_row(found, where, column));
}

void check_same_table(const calibval_result *a, const calibval_result *b, const char *table,
                      double tolerance, const char *file, int line)
{
    const calibval_table *first = calibval_result_find_table(a, table);
    const calibval_table *second = calibval_result_find_table(b, table);
    int64_t rows = calibval_table_row_count(first);
    check_close(rows > 0 ? (double)rows : NAN, (double)calibval_table_row_count(second), 0, table,
                file, line);
    for (int32_t j = 0; j < calibval_table_column_count(first); j++) {
        const char *column = calibval_table_column_name(first, j);
        for (int64_t row = 0; row < rows; row++) {
            char what[200];
            const char *measure = cv_table_text(first, "measure", row);
            cv_format(what, sizeof what, "%s, row %d (%s), %s", table, (int)row,
                      measure ? measure : "", column);
            check_close(cv_table_number(first, column, row), cv_table_number(second, column, row),
                        tolerance, what, file, line);
        }
    }
}

void assert_same_result(const calibval_result *a, const calibval_result *b)
{
    char *first;
    char *second;
    assert_ok(calibval_result_format(a, "json", NULL, &first, &test_error));
    assert_ok(calibval_result_format(b, "json", NULL, &second, &test_error));
    assert_true(strcmp(first, second) == 0);
    calibval_text_free(first);
    calibval_text_free(second);
}
