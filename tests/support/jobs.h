/* Whole jobs in one line. Every handle that these return is freed after a work_test. */
#ifndef TESTS_SUPPORT_JOBS_H
#define TESTS_SUPPORT_JOBS_H

#include "base/result.h"
#include "base/text.h"
#include "numeric/random.h"
#include "support/check.h"

calibval_dataset *test_dataset(void);

/* Borrows `values`. */
void test_add(calibval_dataset *dataset, const char *name, const double *values, int64_t rows);

/* A numeric column, which must be there. */
const double *test_column(const calibval_dataset *dataset, const char *name);

/* These rows of every numeric column, in this order. */
calibval_dataset *test_take(cv_work *work, const calibval_dataset *dataset, const cv_row *rows,
                            int64_t count);

/* The rows where `column` is `value`. */
calibval_dataset *test_where(cv_work *work, const calibval_dataset *dataset, const double *column,
                             double value);

typedef struct test_job {
    const char *command;
    const calibval_dataset *dataset;
    const calibval_model *model;
    const char *option; /* NULL, or an option that takes a dataset, and its value */
    const calibval_dataset *value;
    calibval_result *result; /* out */
    calibval_model *made;    /* out */
} test_job;

/* Runs the job with a validator that is at hand, and leaves the outputs to the caller. */
calibval_status test_job_call(test_job *job, const calibval_validator *validator,
                              calibval_error *error);

/* The settings are as for test_validator. */
calibval_status test_try(test_job *job, const char *settings, ...) CV_PRINTF(2);

#define test_run(command, dataset, model, ...)                                                     \
    (test_must(&(test_job){command, dataset, model}, __FILE__, __LINE__, __VA_ARGS__)->result)
#define test_make(command, dataset, model, ...)                                                    \
    (test_must(&(test_job){command, dataset, model}, __FILE__, __LINE__, __VA_ARGS__)->made)
#define test_with(command, dataset, model, option, value, ...)                                     \
    (test_must(&(test_job){command, dataset, model, option, value}, __FILE__, __LINE__,            \
               __VA_ARGS__)                                                                        \
         ->result)
#define assert_job_refused(command, dataset, model, status, words, ...)                            \
    assert_refused(test_try(&(test_job){command, dataset, model}, __VA_ARGS__), status, words)
test_job *test_must(test_job *job, const char *file, int line, const char *settings, ...)
    CV_PRINTF(4);

/* A cell of the one row that has the values in `where`: "column=value column=value". */
double test_find(const calibval_result *result, const char *table, const char *where,
                 const char *column);
const char *test_find_text(const calibval_result *result, const char *table, const char *where,
                           const char *column);

/* Two results have the same cells in this table, within the tolerance of assert_close. */
#define assert_same_table(a, b, table, tolerance)                                                  \
    check_same_table(a, b, table, tolerance, __FILE__, __LINE__)
void check_same_table(const calibval_result *a, const calibval_result *b, const char *table,
                      double tolerance, const char *file, int line);

/* Two results are the same JSON, and so the same bits. */
void assert_same_result(const calibval_result *a, const calibval_result *b);

/* The settings of each type of outcome in made_up_patients, and its column of predictions. */
extern const char *const test_outcomes[4];
extern const char *const test_predictions[4];

void test_free_handles(void);

#endif
