/* Drift in a dataset: the measures in each window of time, and the CUSUM. */
#include "base/text.h"
#include "study/job.h"
#include "study/monitor/periods.h"
#include "study/monitor/replay.h"
#include "study/populations/strata.h"

static void label_window(const cv_strata *self, int32_t stratum, calibval_table *table)
{
    const cv_periods *periods = self->context;
    cv_table_set_text(table, "window", self->names[stratum]);
    cv_table_set_date(table, "from", periods->kind, cv_period_start(periods, stratum));
    cv_table_set_date(table, "to", periods->kind, cv_period_start(periods, stratum + self->span));
}

static calibval_status name_windows(cv_work *work, const cv_periods *periods, cv_strata *windows)
{
    int32_t span = windows->span;
    const char **names;
    CV_NEW(&work->arena, names, periods->count);
    for (int32_t first = 0; first + span <= periods->count; first++) {
        names[first] = cv_arena_format(
            &work->arena, "%s%s%s", cv_period_label(periods, first).text, span > 1 ? " to " : "",
            span > 1 ? cv_period_label(periods, first + span - 1).text : "");
        if (!names[first]) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
    }
    windows->names = names;
    return CALIBVAL_OK;
}

static calibval_status monitor(cv_job *job)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    if (!options->date) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "set the option date to the column that orders the rows in time");
    }
    if (options->missing == CV_MISSING_CHAINED) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "missing chained uses the outcomes, which a deployed model cannot; monitor "
                       "the model with its own rule, or set missing to drop, mean or regression");
    }
    cv_texts also = {&options->date, 1};
    cv_population population = {.imputations = 1};
    CV_TRY(cv_scored_create(work, job->dataset, job->model, options, &also, job->result,
                            &population.scored));
    const cv_cohort *cohort = &population.scored.cohort;
    const double *dates;
    CV_TRY(cv_cohort_numbers(work, cohort, options->date, &dates));
    cv_column_kind kind = cv_dataset_lookup(job->dataset, options->date)->kind == CV_COLUMN_DATES
                              ? CV_COLUMN_DATES
                              : CV_COLUMN_NUMBERS;
    cv_periods periods;
    int32_t *codes;
    CV_TRY(cv_periods_create(work, options, kind, dates, cohort->outcome.rows, &periods, &codes));
    if (options->rolling > periods.count) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "option rolling is %lld, but the data cover only %d periods; lower it, or "
                       "set a shorter window",
                       (long long)options->rolling, periods.count);
    }
    CV_TRY(cv_cusum_replay(work, &population.scored, options, kind, dates, job->result));
    CV_TRY(cv_assess(work, &population.scored, options, CV_WITH_CURVES, job->result));

    cv_strata windows = {&population,           options,
                         job->result,           .span = (int32_t)options->rolling,
                         .table = "windows",    .kind = "window",
                         .label = label_window, .context = &periods};
    CV_TRY(name_windows(work, &periods, &windows));
    CV_TRY(
        cv_partition_create(work, codes, cohort->outcome.rows, periods.count, &windows.partition));
    return cv_strata_assess(work, &windows);
}

calibval_status calibval_validator_monitor(const calibval_validator *validator,
                                           const calibval_dataset *dataset,
                                           const calibval_model *model, calibval_result **result,
                                           calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, dataset);
    cv_job job = {.command = CV_MONITOR, .dataset = dataset, .model = model};
    return cv_job_run(validator, &job, monitor, result, error);
}
