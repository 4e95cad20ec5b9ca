#include "study/populations/population.h"

#include <math.h>

#include "base/parallel.h"
#include "study/populations/rubin.h"

calibval_status cv_partition_create(cv_work *work, const int32_t *codes, int64_t rows,
                                    int32_t count, cv_partition *self)
{
    self->count = count;
    CV_NEW(&work->arena, self->rows, rows);
    CV_NEW_ZEROED(&work->arena, self->start, count + 2);
    int64_t *next = self->start + 1;
    for (int64_t row = 0; row < rows; row++) {
        next[(codes ? codes[row] : 0) + 1]++;
    }
    for (int32_t part = 0; part < count; part++) {
        next[part + 1] += next[part];
    }
    for (int64_t row = 0; row < rows; row++) {
        self->rows[next[codes ? codes[row] : 0]++] = (cv_row)row;
    }
    return CALIBVAL_OK;
}

calibval_status cv_population_factor(cv_work *work, const cv_population *self, const char *column,
                                     cv_factor *factor)
{
    CV_TRY(cv_cohort_factor(work, &self->scored.cohort, column, factor));
    if (factor->level_count > CV_MAX_LEVELS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "column \"%s\" has %d levels, and the limit is %d; group its values first",
                       column, factor->level_count, CV_MAX_LEVELS);
    }
    return CALIBVAL_OK;
}

calibval_status cv_population_read_imputations(cv_work *work, const char *column,
                                               cv_population *self)
{
    const cv_outcome *outcome = &self->scored.cohort.outcome;
    cv_factor factor;
    double *patients;
    CV_TRY(cv_population_factor(work, self, column, &factor));
    if (factor.level_count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has one imputation, and Rubin's rules need at least 2",
                       column);
    }
    CV_NEW_ZEROED(&work->arena, patients, factor.level_count);
    for (int64_t row = 0; row < outcome->rows; row++) {
        patients[factor.codes[row]] +=
            outcome->weight && !outcome->sampling_weights ? outcome->weight[row] : 1;
    }
    for (int32_t level = 1; level < factor.level_count; level++) {
        if (patients[level] != patients[0]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\": imputation %s has %.0f patients and imputation %s has "
                           "%.0f; each must hold the same patients, so leave out the original "
                           "incomplete data",
                           column, factor.levels[0], patients[0], factor.levels[level],
                           patients[level]);
        }
    }
    self->imputation = factor.codes;
    self->imputations = factor.level_count;
    return CALIBVAL_OK;
}

calibval_status cv_population_subset(cv_work *work, const cv_population *self, const cv_row *rows,
                                     int64_t count, cv_population *subset)
{
    *subset = *self;
    CV_TRY(cv_take_codes(work, rows, count, &subset->imputation));
    return cv_scored_subset(work, &self->scored, rows, count, &subset->scored);
}

static void keep_values(const calibval_result *result, const cv_values *values, int32_t slot)
{
    const calibval_table *measures = calibval_result_find_table(result, "measures");
    for (int64_t row = 0; values && row < values->rows; row++) {
        values->items[slot * values->rows + row] = (cv_value){
            cv_table_number(measures, "estimate", row), cv_table_number(measures, "se", row)};
    }
}

/* Task k validates imputation k. With curves, one more describes the whole stack. */
typedef struct imputed_run {
    cv_scored stack;
    cv_partition partition;
    const cv_options *options;
    cv_options settled; /* as the first task left them */
    cv_detail detail;
    calibval_result **results;
} imputed_run;

static calibval_status assess_imputation(void *context, cv_work *work, int64_t task, void **output)
{
    (void)output;
    imputed_run *run = context;
    cv_options options = *run->options;
    cv_scored scored = run->stack;
    if (task < run->partition.count) {
        CV_TRY(cv_scored_subset(work, &run->stack, run->partition.rows + run->partition.start[task],
                                cv_partition_size(&run->partition, (int32_t)task), &scored));
        scored.grids = run->stack.grids;
    } else {
        const char *count_alone[] = {"n"};
        options.curves = cv_wants_curves(&options);
        options.given[CV_OPTION_curves] = true;
        options.measures = (cv_texts){count_alone, 1};
        CV_TRY(cv_options_restore(&options, &work->arena, CV_OPTION_resample_counts));
        CV_TRY(cv_options_restore(&options, &work->arena, CV_OPTION_resamples));
        CV_TRY(cv_options_restore(&options, &work->arena, CV_OPTION_stratify));
        options.interval = CV_INTERVAL_NONE;
        CV_TRY(cv_result_create(&run->results[task]));
        return cv_assess(work, &scored, &options, CV_WITH_CURVES, run->results[task]);
    }
    CV_TRY(cv_result_create(&run->results[task]));
    CV_TRY(cv_assess(work, &scored, &options, run->detail, run->results[task]));
    if (task == 0) {
        run->settled = options;
    }
    return CALIBVAL_OK;
}

/* Every imputation's curve is read at the same predictions. */
static calibval_status share_grids(cv_work *work, cv_scored *stack)
{
    int32_t count = stack->models.count * stack->horizon_count;
    cv_numbers *grids;
    CV_NEW(&work->arena, grids, count);
    for (int32_t i = 0; i < count; i++) {
        cv_sample sample;
        cv_request request = {0};
        CV_TRY(cv_sample_create(work, &stack->cohort.outcome, &stack->predictions[i], &sample));
        CV_TRY(cv_request_set_grid(work, &sample, &request));
        grids[i] = request.grid;
    }
    stack->grids = grids;
    return CALIBVAL_OK;
}

static calibval_status pool_imputations(cv_work *work, const cv_population *self, imputed_run *run,
                                        const cv_values *values, calibval_result *result)
{
    cv_imputed imputed = {(const calibval_result *const *)run->results, self->imputations,
                          .type = self->scored.cohort.outcome.type, .level = run->options->level};
    CV_TRY(cv_outcome_degrees(work, &self->scored.cohort.outcome, &imputed.degrees));
    if (run->detail == CV_WITH_CURVES) {
        CV_TRY(share_grids(work, &run->stack));
    }
    cv_tasks tasks = {self->imputations + (run->detail == CV_WITH_CURVES), run, assess_imputation};
    CV_TRY(cv_tasks_run(work, &tasks));
    for (int32_t i = 0; i < self->imputations; i++) {
        CV_TRY(cv_result_status(run->results[i]));
        keep_values(run->results[i], values, i);
    }
    imputed.stacked = run->results[self->imputations];
    return cv_rubin_pool_results(work, &imputed, result);
}

calibval_status cv_population_assess(cv_work *work, const cv_population *self, cv_options *options,
                                     cv_detail detail, const cv_values *values,
                                     calibval_result *result)
{
    if (!self->imputation) {
        CV_TRY(cv_assess(work, &self->scored, options, detail, result));
        keep_values(result, values, 0);
        keep_values(result, values, 1);
        return cv_result_status(result);
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    imputed_run run = {.stack = self->scored, .options = options, .detail = detail};
    CV_TRY(cv_partition_create(work, self->imputation, self->scored.cohort.outcome.rows,
                               self->imputations, &run.partition));
    CV_NEW_ZEROED(&work->arena, run.results, self->imputations + 1);
    calibval_status status = pool_imputations(work, self, &run, values, result);
    for (int32_t i = 0; i <= self->imputations; i++) {
        calibval_result_free(run.results[i]);
    }
    cv_arena_rewind(&work->arena, mark);
    CV_TRY(status);
    options->resamples = run.settled.resamples;
    options->interval = run.settled.interval;
    keep_values(result, values, self->imputations);
    return cv_result_status(result);
}
