#include "study/fold_tables.h"

#include <math.h>

#include "base/parallel.h"

#define TOO_MANY_FAILED "over a fifth of the fits failed"
#define TOO_MANY_SEPARATED "over a fifth of the fits are separated; set a penalty"

typedef struct tables {
    const cv_cross_validation *study;
    const cv_held_out *held_out;
    int32_t repeat;
    int64_t measure_rows;
    calibval_result *result;
    calibval_result **of_fold; /* each lives from its task to its commit */
    calibval_result *pooled;
    calibval_result *finite; /* pooled without the separated fits, if there are any */
} tables;

calibval_status cv_assess_rows(cv_work *work, const cv_cohort *cohort, cv_predictions *predictions,
                               int32_t horizon_count, const cv_row *rows, int64_t count,
                               cv_options options, cv_detail detail, calibval_result *result)
{
    const char *name = "model";
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_scored all = {*cohort, {&name, 1}, horizon_count, predictions};
    all.development = rows == NULL;
    cv_scored scored = all;
    if (rows && count < cohort->outcome.rows) {
        CV_TRY(cv_scored_subset(work, &all, rows, count, &scored));
    }
    CV_TRY(cv_assess(work, &scored, &options, detail, result));
    cv_arena_rewind(&work->arena, mark);
    return cv_result_status(result);
}

void cv_append_table(calibval_result *result, const calibval_table *source)
{
    calibval_table *table = source ? cv_result_table(result, calibval_table_name(source)) : NULL;
    for (int64_t row = 0; row < calibval_table_row_count(source); row++) {
        cv_table_add_row(table);
        cv_table_copy_cells(table, source, row);
    }
}

static const calibval_table *measures_of(const calibval_result *result)
{
    return calibval_result_find_table(result, "measures");
}

static cv_measure measure_at(const tables *self, int64_t row)
{
    cv_measure measure = CV_M_n;
    cv_measure_find(cv_table_text(self->study->apparent, "measure", row), &measure, NULL);
    return measure;
}

static bool has_flag(const tables *self, int64_t row, unsigned flags)
{
    return (cv_measure_describe(measure_at(self, row))->flags & flags) != 0;
}

/* Fills the last row from `source`, or withholds its estimate if there is a reason `why`. */
static void write_measure(const tables *self, calibval_table *table, const calibval_table *source,
                          int64_t row, const char *why)
{
    cv_table_copy_cells(table, why ? self->study->apparent : source, row);
    if (why) {
        cv_estimate withheld = cv_estimate_withheld(why);
        cv_estimate_write(&withheld, table);
    }
}

static calibval_status assess_fold(void *context, cv_work *work, int64_t fold, void **output)
{
    (void)output;
    const tables *self = context;
    const cv_held_out *held_out = self->held_out;
    if (held_out->state[fold] == CV_FIT_FAILED) {
        return CALIBVAL_OK;
    }
    /* A group's own measures are about its patients, as a site's are. */
    cv_cohort cohort = *self->study->plan->cohort;
    if (self->study->plan->method == CV_METHOD_LEAVE_ONE_GROUP_OUT) {
        cohort.outcome.cluster = NULL;
        cohort.outcome.cluster_count = 0;
    }
    CV_TRY(cv_result_create(&self->of_fold[fold]));
    return cv_assess_rows(
        work, &cohort, held_out->predictions, self->study->learner->horizons.count,
        held_out->rows + held_out->start[fold], held_out->start[fold + 1] - held_out->start[fold],
        *self->study->options, CV_MEASURES_ONLY, self->of_fold[fold]);
}

static calibval_status write_fold(void *context, cv_work *work, int64_t fold, void *output)
{
    (void)work;
    (void)output;
    const tables *self = context;
    const char *const *labels = self->study->plan->labels;
    cv_fit_state state = self->held_out->state[fold];
    calibval_table *table = cv_result_table(self->result, "folds");
    for (int64_t row = 0; row < self->measure_rows; row++) {
        const char *why = state == CV_FIT_FAILED ? "the fit failed" : NULL;
        if (state == CV_FIT_SEPARATED && has_flag(self, row, CV_IS_NEEDS_FIT)) {
            why = "the fit is separated";
        }
        cv_table_add_row(table);
        cv_table_set_integer(table, "repeat", self->repeat + 1);
        cv_table_set_integer(table, "fold", (double)fold + 1);
        if (labels) {
            cv_table_set_text(table, "label", labels[fold]);
        }
        write_measure(self, table, measures_of(self->of_fold[fold]), row, why);
    }
    calibval_result_free(self->of_fold[fold]);
    self->of_fold[fold] = NULL;
    return cv_result_status(self->result);
}

/* Assesses the folds whose fits are in no worse a state than `worst`, all together. */
static calibval_status assess_pooled(cv_work *work, const tables *self, cv_fit_state worst,
                                     calibval_result **result)
{
    const cv_held_out *held_out = self->held_out;
    const cv_cohort *cohort = self->study->plan->cohort;
    cv_row *rows;
    int64_t count = 0;
    CV_NEW(&work->arena, rows, cohort->outcome.rows);
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        if (held_out->fold[i] >= 0 && held_out->state[held_out->fold[i]] <= worst) {
            rows[count++] = (cv_row)i;
        }
    }
    CV_TRY(cv_result_create(result));
    return cv_assess_rows(work, cohort, held_out->predictions, self->study->learner->horizons.count,
                          rows, count, *self->study->options,
                          worst == CV_FIT_SEPARATED ? CV_WITH_CURVES : CV_MEASURES_ONLY, *result);
}

/* One measure over the folds that have it. */
typedef struct spread {
    double folds;
    double sum;
    double mean; /* under the weights */
    double se;   /* of that mean, with the folds as clusters */
} spread;

static spread spread_over_folds(const tables *self, int64_t row, const double *weight)
{
    const calibval_table *folds = calibval_result_find_table(self->result, "folds");
    const double *estimate =
        calibval_table_numbers(folds, calibval_table_find_column(folds, "estimate"));
    int32_t count = estimate ? self->study->plan->fold_count : 0;
    spread out = {0};
    double total = 0;
    for (int32_t fold = 0; fold < count; fold++) {
        double value = estimate[fold * self->measure_rows + row];
        if (!isnan(value)) {
            out.folds++;
            out.sum += value;
            total += weight ? weight[fold] : 1;
            out.mean += value * (weight ? weight[fold] : 1);
        }
    }
    out.mean /= total;
    for (int32_t fold = 0; fold < count; fold++) {
        double gap = estimate[fold * self->measure_rows + row] - out.mean;
        out.se += isnan(gap) ? 0 : pow(gap * (weight ? weight[fold] : 1) / total, 2);
    }
    out.se = sqrt(out.se * out.folds / (out.folds - 1));
    return out;
}

/* Where the fits share no scale, rows of different folds are never compared: a measure is the mean
 * of the folds', weighted by their events. */
static calibval_status combine_folds(cv_work *work, tables *self)
{
    const cv_outcome *outcome = &self->study->plan->cohort->outcome;
    const cv_options *options = self->study->options;
    double *events;
    CV_NEW_ZEROED(&work->arena, events, self->study->plan->fold_count);
    for (int64_t i = 0; i < outcome->rows; i++) {
        if (self->held_out->fold[i] >= 0 && outcome->observed[i] == 1) {
            events[self->held_out->fold[i]] += outcome->weight ? outcome->weight[i] : 1;
        }
    }
    CV_TRY(cv_result_create(&self->pooled));
    calibval_table *table = cv_result_table(self->pooled, "measures");
    for (int64_t row = 0; row < self->measure_rows; row++) {
        cv_measure measure = measure_at(self, row);
        spread folds = spread_over_folds(self, row, events);
        bool count = has_flag(self, row, CV_IS_COUNT);
        cv_estimate estimate = cv_estimate_of(count ? folds.sum : folds.mean);
        if (folds.folds == 0) {
            estimate = cv_estimate_withheld("withheld in every fold");
        } else if (!count && options->interval != CV_INTERVAL_NONE) {
            cv_estimate_set_error(&estimate, folds.se, folds.folds - 1,
                                  cv_measure_scale(measure, outcome->type),
                                  cv_measure_describe(measure)->ideal, options->level);
        }
        cv_table_add_row(table);
        cv_table_copy_cells(table, self->study->apparent, row);
        cv_estimate_write(&estimate, table);
    }
    return cv_result_status(self->pooled);
}

static bool loses_too_many(const tables *self, int64_t lost)
{
    return (double)lost > CV_MOST_LOST * self->study->plan->fold_count;
}

static void write_measures(const tables *self)
{
    const cv_held_out *held_out = self->held_out;
    calibval_table *table = cv_result_table(self->result, "measures");
    for (int64_t row = 0; row < self->measure_rows; row++) {
        bool needs_fit = has_flag(self, row, CV_IS_NEEDS_FIT);
        bool described = has_flag(self, row, CV_IS_COUNT | CV_IS_TEST);
        int64_t lost = held_out->failed + (needs_fit ? held_out->separated : 0);
        const char *why = loses_too_many(self, held_out->failed) ? TOO_MANY_FAILED
                          : loses_too_many(self, lost)           ? TOO_MANY_SEPARATED
                                                                 : NULL;
        const calibval_table *source =
            measures_of(needs_fit && self->finite ? self->finite : self->pooled);
        double apparent = cv_table_number(self->study->apparent, "estimate", row);
        double estimate = why ? NAN : cv_table_number(source, "estimate", row);
        spread folds = spread_over_folds(self, row, NULL);
        cv_table_add_row(table);
        write_measure(self, table, source, row, why);
        cv_table_set_number(table, "apparent", apparent);
        cv_table_set_number(table, "optimism", described ? NAN : apparent - estimate);
        cv_table_set_number(table, "fold_mean", described || why ? NAN : folds.mean);
        cv_table_set_integer(table, "resamples_used",
                             (double)(self->study->plan->fold_count - lost));
    }
}

static void copy_curves(const tables *self)
{
    for (int32_t i = 0; i < calibval_result_table_count(self->pooled); i++) {
        const calibval_table *curve = calibval_result_table(self->pooled, i);
        if (curve != measures_of(self->pooled)) {
            cv_append_table(self->result, curve);
        }
    }
    cv_result_copy_notes(self->result, self->pooled);
}

static calibval_status write_tables(cv_work *work, tables *self)
{
    const cv_fold_plan *plan = self->study->plan;
    const cv_held_out *held_out = self->held_out;
    if (cv_measures_each_fold(plan)) {
        CV_TRY(cv_tasks_run(work, &(cv_tasks){plan->fold_count, self, assess_fold, write_fold}));
    }
    if (!self->study->learner->pools_across_fits && plan->fold_count > 1) {
        CV_TRY(combine_folds(work, self));
    } else if (!loses_too_many(self, held_out->failed)) {
        CV_TRY(assess_pooled(work, self, CV_FIT_SEPARATED, &self->pooled));
        copy_curves(self);
        if (held_out->separated > 0 &&
            !loses_too_many(self, held_out->failed + held_out->separated)) {
            CV_TRY(assess_pooled(work, self, CV_FIT_CONVERGED, &self->finite));
        }
    }
    write_measures(self);
    return cv_result_status(self->result);
}

calibval_status cv_fold_tables_write(cv_work *work, const cv_cross_validation *self, int32_t repeat,
                                     const cv_held_out *held_out, calibval_result *result)
{
    tables made = {self, held_out, repeat, calibval_table_row_count(self->apparent), result};
    int32_t folds = cv_measures_each_fold(self->plan) ? self->plan->fold_count : 0;
    CV_NEW_ZEROED(&work->arena, made.of_fold, folds);
    calibval_status status = write_tables(work, &made);
    for (int32_t fold = 0; fold < folds; fold++) {
        calibval_result_free(made.of_fold[fold]);
    }
    calibval_result_free(made.pooled);
    calibval_result_free(made.finite);
    return status;
}
