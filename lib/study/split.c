/* The splits of a cross-validation design, for hosts that run their own loop. */
#include "plan/folds.h"
#include "study/job.h"

static calibval_status check_options(cv_options *options, calibval_error *error)
{
    if (!CV_GIVEN(options, method)) {
        options->method = CV_METHOD_KFOLD;
    }
    if (options->method < CV_METHOD_HOLDOUT) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "method %s has no folds; set method to holdout, kfold, loo, "
                       "leave-one-group-out or temporal",
                       CV_CHOICE(method, options->method).text);
    }
    if (!options->outcome && (options->stratify || options->event || options->time)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "%s needs outcome and type",
                       options->stratify ? "stratify"
                       : options->event  ? "event"
                                         : "time");
    }
    return CALIBVAL_OK;
}

static calibval_status write_splits(cv_work *work, const cv_fold_plan *plan, calibval_table *table)
{
    int64_t rows = plan->cohort->outcome.rows;
    if (rows * plan->repeats > CV_MAX_ROWS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "%d repeats of %lld rows are over the limit of %d; lower repeats",
                       plan->repeats, (long long)rows, CV_MAX_ROWS);
    }
    const cv_row *order;
    CV_TRY(cv_dataset_order(work, plan->cohort, &order));
    cv_table_add_rows(table, rows * plan->repeats);
    double *row_cells = cv_table_number_column(table, "row", CALIBVAL_COLUMN_INTEGER);
    double *repeat_cells = cv_table_number_column(table, "repeat", CALIBVAL_COLUMN_INTEGER);
    double *fold_cells = cv_table_number_column(table, "fold", CALIBVAL_COLUMN_INTEGER);
    if (!row_cells || !repeat_cells || !fold_cells) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    for (int32_t repeat = 0; repeat < plan->repeats; repeat++) {
        cv_mark mark = cv_arena_mark(&work->arena);
        const int32_t *fold;
        CV_TRY(cv_fold_plan_draw(work, plan, repeat, &fold));
        for (int64_t at = 0; at < rows; at++) {
            *row_cells++ = (double)cv_cohort_source(plan->cohort, order[at]) + 1;
            *repeat_cells++ = repeat + 1;
            *fold_cells++ = fold[order[at]] + 1;
        }
        cv_arena_rewind(&work->arena, mark);
        CV_TRY(cv_work_report(work, repeat + 1, plan->repeats));
    }
    return CALIBVAL_OK;
}

static calibval_status split(cv_job *job)
{
    cv_work *work = &job->work;
    cv_needs needs = {.without_outcome = !job->options.outcome};
    cv_cohort cohort;
    cv_fold_plan plan;
    CV_TRY(check_options(&job->options, work->error));
    CV_TRY(cv_fold_plan_needs(work, &job->options, &needs));
    CV_TRY(cv_cohort_create(work, job->dataset, &job->options, &needs, job->result, &cohort));
    CV_TRY(cv_fold_plan_create(work, &cohort, &job->options, job->result, &plan));
    return write_splits(work, &plan, cv_result_table(job->result, "splits"));
}

calibval_status calibval_validator_split(const calibval_validator *validator,
                                         const calibval_dataset *dataset, calibval_result **result,
                                         calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, validator);
    CV_REQUIRE(error, dataset);
    cv_job job = {.command = CV_SPLIT, .dataset = dataset};
    return cv_job_run(validator, &job, split, result, error);
}
