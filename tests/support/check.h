/* cmocka, and the assertions that every suite uses. */
#ifndef CV_TESTS_SUPPORT_CHECK_H
#define CV_TESTS_SUPPORT_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <calibval/calibval.h>

#include "base/work.h"

void check_close(double got, double want, double tolerance, const char *what, const char *file,
                 int line);
void check_status(calibval_status got, calibval_status want, const calibval_error *error,
                  const char *words, const char *file, int line);

/* The tolerance is absolute up to 1 and relative above it. NaN equals only NaN. */
#define assert_close(got, want, tolerance)                                                         \
    check_close(got, want, tolerance, #got, __FILE__, __LINE__)

/* Calls under test pass &test_error, so that a failure shows its message. */
extern calibval_error test_error;
#define assert_ok(call) check_status(call, CALIBVAL_OK, &test_error, NULL, __FILE__, __LINE__)
#define assert_refused(call, status, words)                                                        \
    check_status(call, status, &test_error, words, __FILE__, __LINE__)

/* A test whose state is a cv_work, freed after it. */
int work_setup(void **state);
int work_teardown(void **state);
#define work_test(function) cmocka_unit_test_setup_teardown(function, work_setup, work_teardown)

/* Zeroed elements in the work's arena. */
void *test_array(cv_work *work, int64_t count, size_t size) __attribute__((returns_nonnull));
#define test_doubles(work, count) ((double *)test_array(work, count, sizeof(double)))

/* A validator from "name=value name=value". */
calibval_validator *test_validator(const char *settings);

/* A cell of the one row of `table` whose text column `key` is `value`. */
double test_cell(const calibval_result *result, const char *table, const char *key,
                 const char *value, const char *column);
#define test_measure(result, measure, column)                                                      \
    test_cell(result, "measures", "measure", measure, column)

#endif
