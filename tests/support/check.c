#include "support/check.h"
#include "support/jobs.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/result.h"

calibval_error test_error;

void check_close(double got, double want, double tolerance, const char *what, const char *file,
                 int line)
{
    if (got == want || (isnan(got) && isnan(want)) ||
        (isfinite(want) && fabs(got - want) <= tolerance * fmax(1, fabs(want)))) {
        return;
    }
    print_error("%s is %.17g, not %.17g\n", what, got, want);
    _fail(file, line);
}

void check_status(calibval_status got, calibval_status want, const calibval_error *error,
                  const char *words, const char *file, int line)
{
    if (got != want || (words && !strstr(error->message, words))) {
        print_error("got %s (%s), wanted %s (%s)\n", calibval_status_name(got),
                    got ? error->message : "", calibval_status_name(want), words ? words : "");
        _fail(file, line);
    }
}

int work_setup(void **state)
{
    cv_work *work = malloc(sizeof *work);
    if (!work) {
        return -1;
    }
    *work = cv_work_start(&test_error);
    *state = work;
    return 0;
}

int work_teardown(void **state)
{
    test_free_handles();
    cv_work_finish(*state, CALIBVAL_OK);
    free(*state);
    return 0;
}

void *test_array(cv_work *work, int64_t count, size_t size)
{
    void *array = cv_arena_allocate_zeroed(&work->arena, count, size);
    if (!array) {
        abort();
    }
    return array;
}

calibval_validator *test_validator(const char *settings)
{
    calibval_validator *validator = NULL;
    assert_ok(calibval_validator_create(&validator, &test_error));
    char name[64];
    char value[1024];
    int used = 0;
    while (sscanf(settings, " %63[^=]=%1023s%n", name, value, &used) == 2) {
        assert_ok(calibval_validator_set_text(validator, name, value, &test_error));
        settings += used;
    }
    return validator;
}

double test_cell(const calibval_result *result, const char *table, const char *key,
                 const char *value, const char *column)
{
    const calibval_table *found = calibval_result_find_table(result, table);
    assert_true(calibval_table_find_column(found, column) >= 0);
    int matches = 0;
    double cell = NAN;
    for (int64_t row = 0; row < calibval_table_row_count(found); row++) {
        const char *text = cv_table_text(found, key, row);
        if (text && strcmp(text, value) == 0) {
            cell = cv_table_number(found, column, row);
            matches++;
        }
    }
    assert_int_equal(matches, 1);
    return cell;
}
