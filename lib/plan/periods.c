/* Temporal validation: each period is tested by a fit to those before it. */
#include "plan/folds.h"

#include <math.h>
#include <string.h>

#include "base/result.h"
#include "base/text.h"
#include "data/values.h"

#define DIGITS "0123456789"

/* The distinct times, and each row's place among them. */
typedef struct timeline {
    const cv_column *column;
    const char *const *names; /* per moment, for periods given as text; else NULL */
    double *value;            /* per moment */
    int32_t *moment;          /* per row */
    int32_t count;
    int64_t moved; /* rows that follow their cluster to a later moment */
} timeline;

/* Byte order is the order in time where the names differ only in their digits, and have one number
 * or start with the year: wave 1, or 2021-Q3. */
static bool sorts_by_time(const cv_factor *factor)
{
    const char *model = factor->levels[0];
    const char *number = model + strcspn(model, DIGITS);
    size_t digits = strspn(number, DIGITS);
    if (digits != 4 && strpbrk(number + digits, DIGITS)) {
        return false;
    }
    for (int32_t level = 1; level < factor->level_count; level++) {
        const char *name = factor->levels[level];
        if (strlen(name) != strlen(model)) {
            return false;
        }
        for (size_t i = 0; name[i]; i++) {
            if (name[i] != model[i] && !(strchr(DIGITS, name[i]) && strchr(DIGITS, model[i]))) {
                return false;
            }
        }
    }
    return true;
}

static calibval_status read_times(cv_work *work, const cv_cohort *cohort, timeline *self,
                                  double *time)
{
    const char *name = self->column->name;
    cv_factor factor = {0};
    if (self->column->kind == CV_COLUMN_CATEGORIES) {
        CV_TRY(cv_cohort_factor(work, cohort, name, &factor));
    }
    if (factor.codes && isnan(cv_text_value(factor.levels[0]))) {
        if (!sorts_by_time(&factor)) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\" is text whose order in time is unclear, such as "
                           "\"%.80s\"; give numbers, dates, or names such as 2021-Q3",
                           name, factor.levels[0]);
        }
        self->names = factor.levels;
        for (int64_t i = 0; i < cohort->outcome.rows; i++) {
            time[i] = factor.codes[i];
        }
        return CALIBVAL_OK;
    }
    const double *values;
    CV_TRY(cv_cohort_numbers(work, cohort, name, &values));
    memcpy(time, values, sizeof *time * cohort->outcome.rows);
    return CALIBVAL_OK;
}

/* A cluster stays whole at its last time, so that no fit sees anything from the period it tests. */
static calibval_status gather_clusters(cv_work *work, const cv_outcome *outcome, timeline *self,
                                       double *time)
{
    double *last;
    CV_NEW(&work->arena, last, outcome->cluster_count);
    for (int32_t cluster = 0; cluster < outcome->cluster_count; cluster++) {
        last[cluster] = -INFINITY;
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        last[outcome->cluster[i]] = fmax(last[outcome->cluster[i]], time[i]);
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        self->moved += time[i] != last[outcome->cluster[i]];
        time[i] = last[outcome->cluster[i]];
    }
    return CALIBVAL_OK;
}

static calibval_status timeline_create(cv_work *work, const cv_cohort *cohort, const char *name,
                                       timeline *self)
{
    int64_t rows = cohort->outcome.rows;
    double *time;
    *self = (timeline){0};
    CV_TRY(cv_dataset_find(cohort->dataset, name, &self->column, work->error));
    CV_NEW(&work->arena, time, rows);
    CV_NEW(&work->arena, self->moment, rows);
    CV_TRY(read_times(work, cohort, self, time));
    if (cohort->outcome.cluster) {
        CV_TRY(gather_clusters(work, &cohort->outcome, self, time));
    }
    CV_TRY(cv_rank_numbers(work, time, rows, self->moment, &self->count));
    CV_NEW(&work->arena, self->value, self->count);
    for (int64_t i = 0; i < rows; i++) {
        self->value[self->moment[i]] = time[i];
    }
    return CALIBVAL_OK;
}

/* Sets each period's first moment, so that the periods have about their share of the patients and
 * none is empty. */
static calibval_status cut(cv_work *work, const cv_outcome *outcome, const timeline *self,
                           cv_shares shares, int32_t *start)
{
    const double *copies = outcome->sampling_weights ? NULL : outcome->weight;
    double *patients;
    double total = 0;
    CV_NEW_ZEROED(&work->arena, patients, self->count);
    for (int64_t i = 0; i < outcome->rows; i++) {
        patients[self->moment[i]] += copies ? copies[i] : 1;
        total += copies ? copies[i] : 1;
    }
    double before = 0;
    int32_t moment = 0;
    for (int32_t period = 1; period < shares.count; period++) {
        double due = shares.held_out > 0 ? 1 - shares.held_out : (double)period / shares.count;
        do {
            before += patients[moment++];
        } while (self->count - moment > shares.count - period &&
                 before + patients[moment] / 2 <= due * total);
        start[period] = moment;
    }
    start[0] = 0;
    start[shares.count] = self->count;
    return CALIBVAL_OK;
}

static const char *period_label(cv_arena *arena, const timeline *self, int32_t first, int32_t last)
{
    cv_label from = cv_value_label(self->column->kind, self->value[first]);
    cv_label to = cv_value_label(self->column->kind, self->value[last]);
    const char *from_text = self->names ? self->names[(int32_t)self->value[first]] : from.text;
    const char *to_text = self->names ? self->names[(int32_t)self->value[last]] : to.text;
    return first == last ? cv_arena_format(arena, "%s", from_text)
                         : cv_arena_format(arena, "%s to %s", from_text, to_text);
}

static calibval_status count_periods(cv_work *work, cv_options *options, const timeline *self,
                                     cv_shares *shares)
{
    int64_t wanted = CV_GIVEN(options, folds) ? options->folds : 2;
    if (self->count < wanted) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "temporal validation needs %lld periods, but column \"%s\" has only %d "
                       "different %s",
                       (long long)wanted, self->column->name, self->count,
                       self->moved > 0 ? "values once each cluster is kept whole at its last one"
                                       : "values");
    }
    if (CV_GIVEN(options, holdout)) {
        *shares = (cv_shares){2, options->holdout};
    } else {
        options->folds = options->fold ? self->count : CV_MIN(options->folds, self->count);
        *shares = (cv_shares){(int32_t)options->folds, 0};
    }
    return CALIBVAL_OK;
}

calibval_status cv_plan_periods(cv_work *work, cv_options *options, calibval_result *result,
                                cv_fold_plan *plan)
{
    const cv_outcome *outcome = &plan->cohort->outcome;
    timeline self;
    CV_TRY(
        timeline_create(work, plan->cohort, options->fold ? options->fold : options->date, &self));
    CV_TRY(count_periods(work, options, &self, &plan->shares));
    plan->fold_count = plan->shares.count - 1;

    int32_t *start;
    int32_t *fold_of_moment;
    const char **labels;
    CV_NEW(&work->arena, start, plan->shares.count + 1);
    CV_NEW(&work->arena, fold_of_moment, self.count);
    CV_NEW(&work->arena, labels, plan->shares.count);
    CV_TRY(cut(work, outcome, &self, plan->shares, start));
    for (int32_t period = 0; period < plan->shares.count; period++) {
        for (int32_t moment = start[period]; moment < start[period + 1]; moment++) {
            fold_of_moment[moment] = period - 1;
        }
        labels[period] = period_label(&work->arena, &self, start[period], start[period + 1] - 1);
        if (!labels[period]) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        self.moment[i] = fold_of_moment[self.moment[i]];
    }
    plan->fixed = self.moment;
    plan->labels = labels + 1;
    cv_result_add_note(result, "The first period (%s) is trained on and never tested.", labels[0]);
    if (self.moved > 0) {
        cv_result_add_note(result,
                           "Each cluster is kept whole at its last value of \"%s\", which moves "
                           "%lld rows later.",
                           self.column->name, (long long)self.moved);
    }
    return CALIBVAL_OK;
}
