#include "study/no_information.h"

#include <math.h>

#include "engine/optimism.h"
#include "fit/family.h"
#include "numeric/random.h"
#include "numeric/vector.h"

static double mean_of(const cv_work *work, const double *values, const cv_outcome *outcome)
{
    return cv_vector_kernels_for(work)->sum(values, outcome->weight, outcome->rows) /
           cv_total_weight(work, outcome->weight, outcome->rows);
}

/* Every prediction beside every outcome is each prediction beside both, weighted by prevalence. */
static calibval_status pair_binary(cv_work *work, const cv_sample *sample,
                                   const cv_request *request, double *slots)
{
    int64_t rows = 2 * sample->outcome.rows;
    double prevalence = mean_of(work, sample->outcome.observed, &sample->outcome);
    double *observed;
    double *weight;
    double *predicted;
    double *linear;
    CV_NEW(&work->arena, observed, rows);
    CV_NEW(&work->arena, weight, rows);
    CV_NEW(&work->arena, predicted, rows);
    CV_NEW(&work->arena, linear, rows);
    for (int64_t i = 0; i < rows; i++) {
        observed[i] = (double)(i % 2);
        weight[i] = cv_sample_weight(sample, i / 2) * (i % 2 ? prevalence : 1 - prevalence);
        predicted[i] = sample->predicted[i / 2];
        linear[i] = sample->linear[i / 2];
    }
    cv_outcome outcome = {.type = CV_BINARY,
                          .rows = rows,
                          .observed = observed,
                          .weight = weight,
                          .sampling_weights = true};
    cv_sample paired;
    cv_evaluation evaluation;
    CV_TRY(cv_sample_create(
        work, &outcome, &(cv_predictions){.predicted = predicted, .linear = linear, .horizon = NAN},
        &paired));
    CV_TRY(cv_evaluate(work, &paired, request, &evaluation));
    cv_evaluation_slots(&evaluation, slots);
    return CALIBVAL_OK;
}

static double variance_of(const cv_work *work, const double *values, const cv_outcome *outcome)
{
    double mean = mean_of(work, values, outcome);
    double squares = 0;
    for (int64_t i = 0; i < outcome->rows; i++) {
        squares +=
            (outcome->weight ? outcome->weight[i] : 1) * (values[i] - mean) * (values[i] - mean);
    }
    return squares / cv_total_weight(work, outcome->weight, outcome->rows);
}

/* Where the mean over all pairs is known, it replaces that of a shuffle. */
static void set_exact_values(const cv_work *work, const cv_sample *sample,
                             cv_evaluation *evaluation)
{
    const cv_outcome *outcome = &sample->outcome;
    static const cv_measure concordances[] = {CV_M_c_harrell, CV_M_c_uno,          CV_M_c_efron,
                                              CV_M_c_wolbers, CV_M_c_gonen_heller, CV_M_auc_t};
    for (int i = 0; i < CV_LENGTH(concordances); i++) {
        evaluation->measures[concordances[i]].estimate = 0.5;
    }
    evaluation->measures[CV_M_calibration_slope].estimate = 0;
    if (outcome->type == CV_CONTINUOUS) {
        double spread = variance_of(work, outcome->observed, outcome);
        double bias =
            mean_of(work, outcome->observed, outcome) - mean_of(work, sample->predicted, outcome);
        double mse = spread + variance_of(work, sample->predicted, outcome) + bias * bias;
        evaluation->measures[CV_M_mse].estimate = mse;
        evaluation->measures[CV_M_rmse].estimate = sqrt(mse);
        evaluation->measures[CV_M_r2].estimate = 1 - mse / spread;
    }
}

static calibval_status shuffle_once(cv_work *work, const cv_sample *sample,
                                    const cv_request *request, const cv_row *order, double *slots)
{
    int64_t rows = sample->outcome.rows;
    const double *scales[] = {sample->predicted, sample->linear};
    for (int i = 0; i < CV_LENGTH(scales); i++) {
        double *shuffled;
        if (scales[i]) {
            CV_NEW(&work->arena, shuffled, rows);
            cv_vector_kernels_for(work)->gather(scales[i], order, rows, shuffled);
            scales[i] = shuffled;
        }
    }
    cv_sample unrelated;
    cv_evaluation evaluation;
    CV_TRY(cv_sample_create(
        work, &sample->outcome,
        &(cv_predictions){.predicted = scales[0], .linear = scales[1], .horizon = sample->horizon},
        &unrelated));
    CV_TRY(cv_evaluate(work, &unrelated, request, &evaluation));
    set_exact_values(work, sample, &evaluation);
    cv_evaluation_slots(&evaluation, slots);
    return cv_work_poll(work);
}

calibval_status cv_no_information(cv_work *work, const cv_sample *sample, const cv_request *request,
                                  uint64_t seed, int64_t slot_count, double *slots)
{
    if (sample->outcome.type == CV_BINARY) {
        return pair_binary(work, sample, request, slots);
    }
    int64_t rows = sample->outcome.rows;
    cv_row *order;
    double *one;
    double *sums;
    double *counts;
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, one, slot_count);
    CV_NEW_ZEROED(&work->arena, sums, slot_count);
    CV_NEW_ZEROED(&work->arena, counts, slot_count);
    for (int64_t i = 0; i < rows; i++) {
        order[i] = (cv_row)i;
    }
    cv_random random = cv_random_start(seed, CV_STREAM_SHUFFLE, 0);
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int64_t shuffles = CV_MIN(CV_MAX(1000000 / rows, 2), 200); shuffles > 0; shuffles--) {
        cv_random_shuffle(&random, order, rows);
        CV_TRY(shuffle_once(work, sample, request, order, one));
        for (int64_t slot = 0; slot < slot_count; slot++) {
            sums[slot] += isnan(one[slot]) ? 0 : one[slot];
            counts[slot] += !isnan(one[slot]);
        }
        cv_arena_rewind(&work->arena, mark);
    }
    for (int64_t slot = 0; slot < slot_count; slot++) {
        slots[slot] = sums[slot] / counts[slot];
    }
    return CALIBVAL_OK;
}
