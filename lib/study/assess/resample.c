/* Bootstrap intervals for fixed predictions. They are sorted once, and a resample is one pass. */
#include <math.h>

#include "engine/replicate.h"
#include "metrics/hazard_regression.h"
#include "numeric/distribution.h"
#include "numeric/quantile.h"
#include "plan/bootstrap.h"
#include "study/assess/subjects.h"

enum { USUAL_RESAMPLES = 2000, BATCH_WIDTH = 8 };

typedef struct resampling {
    const cv_subjects *subjects;
    const cv_bootstrap *plan;
    cv_cohort cohort;   /* in the order of the first subject's sample, so that it needs no gather */
    cv_sample *samples; /* whose `source` is in that order */
} resampling;

static calibval_status arrange(cv_work *work, resampling *self)
{
    const cv_subjects *subjects = self->subjects;
    const cv_sample *first = &subjects->items[0].sample;
    int64_t rows = first->outcome.rows;
    CV_NEW(&work->arena, self->samples, subjects->count);
    for (int32_t i = 0; i < subjects->count; i++) {
        self->samples[i] = subjects->items[i].sample;
        if (cv_is_time_to_event(first->outcome.type)) {
            CV_TRY(cv_hazard_prepare_resampling(work, &self->samples[i]));
        }
    }
    self->cohort = *subjects->cohort;
    if (!first->source) {
        return CALIBVAL_OK;
    }
    cv_row *source;
    cv_row *place;
    CV_NEW(&work->arena, source, rows);
    CV_NEW(&work->arena, place, rows);
    for (int64_t row = 0; row < rows; row++) {
        source[row] = (cv_row)cv_cohort_source(subjects->cohort, first->source[row]);
        place[first->source[row]] = (cv_row)row;
    }
    self->cohort.source = source;
    self->cohort.outcome = first->outcome;
    self->samples[0].source = NULL;
    for (int32_t i = 1; i < subjects->count; i++) {
        const int32_t *composed = place;
        CV_TRY(cv_take_codes(work, self->samples[i].source, rows, &composed));
        self->samples[i].source = composed;
    }
    return CALIBVAL_OK;
}

static calibval_status run_resample(const resampling *self, cv_work *work, int64_t resample,
                                    double *values)
{
    cv_weights drawn;
    CV_TRY(cv_bootstrap_draw(work, self->plan, resample, &drawn));
    for (int32_t i = 0; i < self->subjects->count; i++) {
        const cv_subject *subject = &self->subjects->items[i];
        cv_sample sample;
        cv_evaluation evaluation;
        CV_TRY(cv_sample_reweight(work, &self->samples[i], drawn, &sample));
        CV_TRY(cv_evaluate(work, &sample, &subject->request, &evaluation));
        cv_evaluation_slots(&evaluation, values + subject->first_slot);
    }
    return cv_work_poll(work);
}

static calibval_status run_batch(void *context, cv_work *work, int64_t first, int32_t count,
                                 double *values, void **output)
{
    (void)output;
    const resampling *self = context;
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t k = 0; k < count; k++) {
        CV_TRY(run_resample(self, work, first + k, values + k * self->subjects->slot_count));
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

calibval_status cv_resampled_interval(cv_work *work, const cv_subjects *self, int64_t slot,
                                      int64_t minus, cv_scale scale, double ideal,
                                      cv_estimate *estimate)
{
    if (isnan(estimate->estimate)) {
        return CALIBVAL_OK;
    }
    int64_t used = 0;
    double mean = 0;
    double squares = 0;
    for (int64_t k = 0; k < self->resamples; k++) {
        const double *values = self->values + k * self->slot_count;
        double value = values[slot] - (minus < 0 ? 0 : values[minus]);
        if (isfinite(value)) {
            self->scratch[used++] = value;
            mean += value;
        }
    }
    if (5 * used < 4 * self->resamples || used < 2) {
        estimate->status = "no interval: over a fifth of the resamples were lost";
        return CALIBVAL_OK;
    }
    mean /= (double)used;
    bool varies = false;
    for (int64_t k = 0; k < used; k++) {
        squares += (self->scratch[k] - mean) * (self->scratch[k] - mean);
        varies |= self->scratch[k] != self->scratch[0];
    }
    double level = self->items[0].request.level;
    double se = varies ? sqrt(squares / (double)(used - 1)) : 0;
    bool inside = isfinite(cv_scale_forward(scale, estimate->estimate));
    cv_estimate_set_error(estimate, se, self->degrees, inside ? scale : CV_ON_PLAIN, ideal, level);
    if (estimate->status) {
        return CALIBVAL_OK;
    }
    /* With few clusters the percentiles are too narrow, and are widened as Hesterberg (2015) does.
     */
    double tail =
        isfinite(self->degrees)
            ? cv_normal_cdf(-sqrt(1 + 1 / self->degrees) * cv_critical_value(level, self->degrees))
            : (1 - level) / 2;
    double limits[2];
    CV_TRY(cv_quantiles(work, self->scratch, NULL, used, (double[]){tail, 1 - tail}, 2, limits));
    estimate->lower = limits[0];
    estimate->upper = limits[1];
    return CALIBVAL_OK;
}

static calibval_status set_intervals(cv_work *work, const cv_subjects *self, cv_subject *subject)
{
    cv_evaluation *evaluation = &subject->evaluation;
    const cv_request *request = &subject->request;
    int64_t slot = subject->first_slot;
    for (int measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        const cv_measure_info *info = cv_measure_describe(measure);
        if (cv_wants(evaluation, CV_BIT(measure)) && !(info->flags & (CV_IS_COUNT | CV_IS_TEST))) {
            CV_TRY(cv_resampled_interval(work, self, slot, -1, info->scale, info->ideal,
                                         &evaluation->measures[measure]));
        }
        slot += cv_wants(evaluation, CV_BIT(measure));
    }
    for (int32_t i = 0; i < request->grid.count; i++) {
        CV_TRY(
            cv_resampled_interval(work, self, slot++, -1, CV_ON_PLAIN, NAN, &evaluation->curve[i]));
    }
    for (int32_t i = 0; i < request->thresholds.count * CV_DECISION_COUNT; i++) {
        CV_TRY(cv_resampled_interval(work, self, slot++, -1, CV_ON_PLAIN, NAN,
                                     &evaluation->decision[i]));
    }
    return CALIBVAL_OK;
}

calibval_status cv_subjects_resample(cv_work *work, cv_options *options, cv_subjects *self)
{
    resampling context = {self};
    CV_TRY(arrange(work, &context));
    CV_TRY(cv_bootstrap_create(work, &context.cohort, options, USUAL_RESAMPLES, &context.plan));
    CV_TRY(cv_outcome_degrees(work, &context.cohort.outcome, &self->degrees));
    for (int32_t i = 0; i < self->count; i++) {
        self->items[i].first_slot = self->slot_count;
        self->slot_count += cv_request_slot_count(&self->items[i].request);
    }
    self->resamples = options->resamples;
    CV_TRY(cv_replicate(work,
                        &(cv_replication){self->resamples, BATCH_WIDTH, self->slot_count,
                                          .context = &context, .run = run_batch},
                        &self->values));
    CV_NEW(&work->arena, self->scratch, self->resamples);
    for (int32_t i = 0; i < self->count; i++) {
        CV_TRY(set_intervals(work, self, &self->items[i]));
    }
    return CALIBVAL_OK;
}
