/* Concordances that do not depend on the case mix, or that depend on nothing else. */
#include <math.h>

#include "metrics/censored.h"
#include "metrics/hazard_regression.h"
#include "numeric/sort.h"
#include "study/case_mix/case_mix.h"

/* The share of the pairs that are concordant, with its error from d pairs / d weight. */
static calibval_status share_of(cv_work *work, const cv_outcome *outcome, cv_pair_sum sum,
                                const cv_pair_sum *slopes, double level, cv_estimate *estimate)
{
    if (!(sum.comparable > 0)) {
        *estimate = cv_estimate_withheld(CV_NO_PAIRS);
        return CALIBVAL_OK;
    }
    *estimate = cv_estimate_of(cv_pair_share(sum.concordant, sum.comparable));
    double *influence;
    double se;
    double degrees;
    CV_NEW(&work->arena, influence, outcome->rows);
    for (int64_t i = 0; i < outcome->rows; i++) {
        influence[i] =
            (slopes[i].concordant - estimate->estimate * slopes[i].comparable) / sum.comparable;
    }
    CV_TRY(cv_influence_error(work, outcome, influence, &se, &degrees));
    cv_estimate_set_error(estimate, se, degrees, CV_ON_LOGIT, NAN, level);
    return CALIBVAL_OK;
}

/* Patient i has the event and j does not with the chance p_i (1 - p_j). */
static calibval_status expected_by_risk(cv_work *work, const cv_sample *sample, double level,
                                        cv_estimate *estimate)
{
    int64_t rows = sample->outcome.rows;
    const double *p = sample->predicted;
    cv_pair_sum *slopes;
    cv_pair_sum sum = {0};
    double events = 0;
    double others = 0;
    CV_NEW(&work->arena, slopes, rows);
    for (int64_t i = 0; i < rows; i++) {
        events += cv_sample_weight(sample, i) * p[i];
        others += cv_sample_weight(sample, i) * (1 - p[i]);
    }
    /* Either way of ordering tied patients gives the same sum, so ties need no care. */
    double events_above = events;
    double others_below = 0;
    for (int64_t position = 0; position < rows; position++) {
        int64_t i = cv_sample_ranked(sample, position);
        double weight = cv_sample_weight(sample, i);
        double own = p[i] * (1 - p[i]);
        double copies = sample->outcome.sampling_weights ? 0 : weight - 1;
        events_above -= weight * p[i];
        slopes[i] =
            (cv_pair_sum){p[i] * others_below + (1 - p[i]) * events_above + copies * own,
                          p[i] * others + (1 - p[i]) * events + 2 * (copies - weight) * own};
        others_below += weight * (1 - p[i]);
        sum.concordant += weight * slopes[i].concordant / 2;
        sum.comparable += weight * slopes[i].comparable / 2;
    }
    return share_of(work, &sample->outcome, sum, slopes, level, estimate);
}

/* Under proportional hazards it is Gonen and Heller's, with the slope fixed at 1. */
static calibval_status expected_by_hazard(cv_work *work, const cv_sample *sample, double level,
                                          cv_estimate *estimate)
{
    cv_hazard_regression regression;
    cv_hazard_slope fixed = {.slope = 1};
    const double *linear;
    CV_TRY(cv_hazard_regression_create(work, sample, &regression));
    CV_TRY(cv_hazard_linear(work, sample, &linear, &fixed.withheld));
    if (fixed.withheld) {
        *estimate = cv_estimate_withheld(fixed.withheld);
        return CALIBVAL_OK;
    }
    fixed.linear = (double *)linear;
    CV_NEW_ZEROED(&work->arena, fixed.influence, sample->outcome.rows);
    cv_evaluation evaluation = {
        &(cv_request){CV_SET(c_gonen_heller), .errors = true, .level = level}};
    CV_TRY(cv_gonen_heller(work, &regression, &fixed, &evaluation));
    *estimate = evaluation.measures[CV_M_c_gonen_heller];
    return CALIBVAL_OK;
}

calibval_status cv_model_based_concordance(cv_work *work, const cv_study *study, double level,
                                           cv_estimate *estimate)
{
    cv_sample sample;
    CV_TRY(cv_sample_create(work, &study->outcome, &study->predictions, &sample));
    if (study->outcome.type == CV_SURVIVAL) {
        return expected_by_hazard(work, &sample, level, estimate);
    }
    if (study->outcome.type == CV_CONTINUOUS || !sample.predicted) {
        *estimate = cv_estimate_withheld(
            sample.predicted ? "a predicted mean implies no concordance" : "needs a horizon");
        return CALIBVAL_OK;
    }
    return expected_by_risk(work, &sample, level, estimate);
}

/* A binary or continuous outcome as times to an event that is the sooner the higher it is. */
static calibval_status as_times(cv_work *work, cv_outcome *outcome, const double **score,
                                const int32_t **codes)
{
    int64_t rows = outcome->rows;
    double *time;
    double *status;
    cv_row *order;
    CV_NEW(&work->arena, time, rows);
    CV_NEW(&work->arena, status, rows);
    CV_NEW(&work->arena, order, rows);
    for (int64_t i = 0; i < rows; i++) {
        status[i] = -outcome->observed[i];
    }
    CV_TRY(cv_sort_order(work, status, rows, order, time));
    CV_TRY(cv_outcome_subset(work, outcome, order, rows, outcome));
    for (int64_t i = 0; i < rows; i++) {
        status[i] = CV_EVENT;
    }
    outcome->type = CV_SURVIVAL;
    outcome->time = time;
    outcome->observed = status;
    CV_TRY(cv_take_numbers(work, order, rows, score));
    return cv_take_codes(work, order, rows, codes);
}

calibval_status cv_within_concordance(cv_work *work, const cv_study *study, const cv_factor *strata,
                                      double level, cv_estimate *estimate)
{
    cv_outcome outcome = study->outcome;
    const cv_predictions *given = &study->predictions;
    const double *score = given->linear ? given->linear : given->predicted;
    const int32_t *codes = strata->codes;
    double horizon = outcome.time ? given->horizon : NAN;
    CV_TRY(outcome.time ? CALIBVAL_OK : as_times(work, &outcome, &score, &codes));
    cv_partition parts;
    cv_pair_sum sum = {0};
    cv_pair_sum *slopes;
    CV_TRY(cv_partition_create(work, codes, outcome.rows, strata->level_count, &parts));
    CV_NEW_ZEROED(&work->arena, slopes, outcome.rows);
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t part = 0; part < parts.count; part++) {
        const cv_row *rows = parts.rows + parts.start[part];
        cv_predictions predictions = {.linear = score, .horizon = horizon, .ranks_only = true};
        cv_outcome own;
        cv_sample sample;
        cv_timeline timeline;
        cv_life_table table;
        CV_TRY(cv_outcome_subset(work, &outcome, rows, cv_partition_size(&parts, part), &own));
        CV_TRY(cv_take_numbers(work, rows, own.rows, &predictions.linear));
        CV_TRY(cv_sample_create(work, &own, &predictions, &sample));
        CV_TRY(cv_timeline_create(work, &own, horizon, &timeline));
        CV_TRY(cv_life_table_start(work, &own, &timeline, &table));
        CV_TRY(cv_harrell_add_pairs(work, &sample, &table, rows, &sum, slopes));
        cv_arena_rewind(&work->arena, mark);
    }
    /* In a stratum of two, each row's slope is the whole pair: rows would count it twice. */
    if (!outcome.cluster && parts.count > CV_MAX(outcome.rows / 20, 30)) {
        outcome.cluster = codes;
        outcome.cluster_count = parts.count;
        for (int64_t i = 0; i < outcome.rows; i++) {
            slopes[i] = (cv_pair_sum){slopes[i].concordant / 2, slopes[i].comparable / 2};
        }
    }
    return share_of(work, &outcome, sum, slopes, level, estimate);
}
