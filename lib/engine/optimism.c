#include "engine/optimism.h"

#include <math.h>

#include "engine/fit_facts.h"
#include "engine/replicate.h"
#include "metrics/hazard_regression.h"

/* Models predict together, to read the design less often, as far as this many values allow. */
enum { MOST_PREDICTIONS = 1 << 21 };

static calibval_status measure(cv_work *work, const cv_sample *sample, const cv_request *request,
                               const cv_trained *trained, double *slots)
{
    cv_evaluation evaluation;
    CV_TRY(cv_evaluate(work, sample, request, &evaluation));
    if (trained->state == CV_FIT_SEPARATED) {
        cv_evaluation_withhold(&evaluation, cv_measures_flagged(CV_IS_NEEDS_FIT), "separated");
        for (int32_t i = 0; i < request->grid.count; i++) {
            evaluation.curve[i].estimate = NAN;
        }
    }
    cv_evaluation_slots(&evaluation, slots);
    return CALIBVAL_OK;
}

typedef struct refit {
    int64_t resample;
    cv_weights weights;
    const cv_trained *trained;
    const cv_predictions *predictions; /* per horizon */
    double *values;
    cv_spread *spreads; /* per horizon, or NULL */
} refit;

static calibval_status measure_refit(cv_work *work, const cv_optimism *self, const refit *one)
{
    const cv_outcome *outcome = &self->learner->cohort->outcome;
    cv_weights weights[CV_OUT_OF_BAG + 1] = {[CV_TRAINING] = one->weights};
    if (self->out_of_bag) {
        double *left_out;
        CV_TRY(cv_bootstrap_out_of_bag(work, self->plan, one->resample, one->weights, &left_out));
        weights[CV_OUT_OF_BAG].scale = left_out;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t h = 0; h < self->learner->horizons.count; h++) {
        const cv_optimism_horizon *horizon = &self->horizons[h];
        cv_sample test;
        cv_predictions predictions = one->predictions[h];
        predictions.timeline = horizon->apparent.timeline;
        predictions.ranks_only = !one->spreads && cv_request_needs_ranks_only(&horizon->request);
        CV_TRY(cv_sample_create(work, outcome, &predictions, &test));
        for (int side = CV_TRAINING; side <= (self->out_of_bag ? CV_OUT_OF_BAG : CV_TEST); side++) {
            cv_sample sample = test;
            if (side != CV_TEST) {
                CV_TRY(cv_sample_reweight(work, &test, weights[side], &sample));
            }
            sample.own_fit = side == CV_TRAINING && one->trained->own_fit;
            CV_TRY(measure(work, &sample, &horizon->request, one->trained,
                           one->values + horizon->first_value + side * horizon->slot_count));
        }
        if (one->spreads && test.predicted) {
            cv_spread_add(&one->spreads[h], &horizon->apparent, horizon->apparent_at, &test);
        }
        cv_arena_rewind(&work->arena, mark);
    }
    return cv_work_poll(work);
}

static calibval_status measure_batch(cv_work *work, const cv_optimism *self, int64_t first,
                                     int32_t count, const cv_weights *weights, cv_trained *trained,
                                     double *values, cv_spread *spreads)
{
    const cv_learner *learner = self->learner;
    int64_t rows = learner->cohort->outcome.rows;
    int32_t horizons = learner->horizons.count;
    int32_t group = (int32_t)CV_MIN(CV_MAX(MOST_PREDICTIONS / (rows * horizons), 1), 16);
    group -= group > 4 ? group % 4 : 0;
    cv_predictions *predictions;
    CV_NEW(&work->arena, predictions, (int64_t)group * horizons);
    cv_mark before_group = cv_arena_mark(&work->arena);
    for (int32_t start = 0; start < count; start += group) {
        int32_t size = CV_MIN(group, count - start);
        CV_TRY(cv_learner_predict(work, learner, trained + start, size, NULL, predictions));
        cv_mark before_refit = cv_arena_mark(&work->arena);
        for (int32_t k = start; k < start + size; k++) {
            refit one = {first + k,
                         weights[k],
                         &trained[k],
                         predictions + (k - start) * horizons,
                         values + k * self->value_count,
                         spreads};
            cv_fit_facts_write(learner, &trained[k], one.values);
            if (trained[k].state != CV_FIT_FAILED) {
                CV_TRY(measure_refit(work, self, &one));
            }
            cv_arena_rewind(&work->arena, before_refit);
        }
        cv_arena_rewind(&work->arena, before_group);
    }
    return CALIBVAL_OK;
}

static calibval_status run_batch(void *context, cv_work *work, int64_t first, int32_t count,
                                 double *values, void **output)
{
    const cv_optimism *self = context;
    const cv_learner *learner = self->learner;
    cv_spread *spreads = NULL;
    if (self->instability) {
        CV_NEW(&work->arena, spreads, learner->horizons.count);
        for (int32_t h = 0; h < learner->horizons.count; h++) {
            CV_TRY(cv_spread_create(work, learner->cohort->outcome.rows, &spreads[h]));
        }
    }
    *output = spreads;
    cv_weights *weights;
    cv_trained *trained;
    CV_NEW(&work->arena, weights, count);
    CV_NEW(&work->arena, trained, count);
    for (int32_t k = 0; k < count; k++) {
        CV_TRY(cv_bootstrap_draw(work, self->plan, first + k, &weights[k]));
    }
    CV_TRY(cv_learner_train(work, learner, weights, first, count, trained));
    calibval_status status =
        measure_batch(work, self, first, count, weights, trained, values, spreads);
    cv_learner_release(learner, trained, count);
    return status;
}

static calibval_status merge_spreads(void *context, cv_work *work, int64_t batch, void *output)
{
    (void)work;
    (void)batch;
    const cv_optimism *self = context;
    for (int32_t h = 0; h < self->learner->horizons.count; h++) {
        cv_spread_merge(&self->horizons[h].spread, (const cv_spread *)output + h);
    }
    return CALIBVAL_OK;
}

calibval_status cv_optimism_run(cv_work *work, cv_optimism *self)
{
    const cv_learner *learner = self->learner;
    int64_t rows = learner->cohort->outcome.rows;
    self->value_count = cv_fit_fact_count(learner);
    for (int32_t h = 0; h < learner->horizons.count; h++) {
        cv_optimism_horizon *horizon = &self->horizons[h];
        const cv_request *request = &horizon->request;
        if (cv_is_time_to_event(horizon->apparent.outcome.type)) {
            CV_TRY(cv_hazard_prepare_resampling(work, &horizon->apparent));
        }
        horizon->first_value = self->value_count;
        horizon->slot_count = cv_request_slot_count(request);
        self->value_count += horizon->slot_count * (self->out_of_bag ? 3 : 2);
        if (self->instability) {
            CV_TRY(cv_spread_create(work, rows, &horizon->spread));
            CV_NEW(&work->arena, horizon->apparent_at, rows);
            for (int64_t i = 0; i < rows; i++) {
                horizon->apparent_at[horizon->apparent.source ? horizon->apparent.source[i] : i] =
                    (cv_row)i;
            }
        }
    }
    cv_replication replication = {.resamples = self->resamples,
                                  .batch_width = learner->batch_width,
                                  .value_count = self->value_count,
                                  .calling_thread_only = learner->calling_thread_only,
                                  .context = self,
                                  .run = run_batch,
                                  .commit = self->instability ? merge_spreads : NULL};
    return cv_replicate(work, &replication, &self->values);
}
