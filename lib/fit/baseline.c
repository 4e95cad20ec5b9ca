/* The baseline hazard of a fit, and how it and the partial likelihood move with each row. */
#include <math.h>

#include "fit/risk_sets.h"

/* What takes a hazard from the band's scale to a linear predictor of 0, short of overflow. */
static double hazard_scale(const cv_band *band)
{
    return exp(fmin(-band->shift, 5 * CV_BAND_WIDTH));
}

static calibval_status estimate_baseline(cv_work *work, const cv_stratum *stratum,
                                         const double *linear, const double *weight,
                                         cv_baseline *baseline)
{
    const cv_steps *steps = &stratum->events;
    double *time;
    double *hazard;
    CV_NEW(&work->arena, time, steps->count + 1);
    CV_NEW(&work->arena, hazard, steps->count + 1);
    const cv_mark mark = cv_arena_mark(&work->arena);
    cv_risk_sets sets;
    CV_TRY(cv_risk_sets_create(work, stratum, linear, weight, 0, &sets));

    /* A step with no event in this sample gets no time, and is dropped. */
    double *step_time = sets.scratch;
    for (int64_t k = 0; k <= steps->count; k++) {
        step_time[k] = NAN;
    }
    double last_time = 0;
    for (int64_t i = 0; i < stratum->rows; i++) {
        bool present = !sets.weight || sets.weight[i] > 0;
        step_time[(present & cv_is_event(steps, i)) * cv_step_of(steps, i)] = stratum->time[i];
        last_time = present ? stratum->time[i] : last_time;
    }
    int64_t count = 0;
    double total = 0;
    for (const cv_band *band = sets.bands; band < sets.bands + sets.band_count; band++) {
        double scale = hazard_scale(band);
        for (int64_t k = band->first_step; k < band->end_step; k++) {
            bool present = !isnan(step_time[k]);
            total += present * scale * sets.terms.first[0][k];
            time[count] = step_time[k];
            hazard[count] = total;
            count += present;
        }
    }
    if (last_time >= stratum->horizon * (1 - CV_TIME_ROUNDING)) {
        last_time = fmax(stratum->horizon, count > 0 ? time[count - 1] : 0);
    }
    *baseline = (cv_baseline){count, time, hazard, last_time};
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_baseline_estimate(cv_work *work, const cv_family *family, const double *linear,
                                     const double *weight, cv_baseline *baselines)
{
    const cv_hazard_family *self = cv_hazard_family_of(family);
    for (int32_t s = 0; s < self->stratum_count; s++) {
        CV_TRY(estimate_baseline(work, self->strata + s, linear, weight, baselines + s));
    }
    return CALIBVAL_OK;
}

calibval_status cv_total_hazard_estimate(cv_work *work, const cv_family *family,
                                         const double *linear, const double *weight,
                                         cv_total_hazard *total)
{
    const cv_stratum *stratum = cv_hazard_family_of(family)->strata;
    const cv_steps *steps = &stratum->events;
    *total = (cv_total_hazard){0};
    CV_NEW_ZEROED(&work->arena, total->by_weight, stratum->rows);
    CV_NEW(&work->arena, total->by_linear, stratum->rows);
    const cv_mark mark = cv_arena_mark(&work->arena);
    cv_risk_sets sets;
    CV_TRY(cv_risk_sets_create(work, stratum, linear, weight, CV_WITH_SECOND_TERMS, &sets));
    double *jump = sets.terms.first[0];
    double *const *fall = sets.terms.second; /* of a jump, as its risk set grows */
    for (const cv_band *band = sets.bands; band < sets.bands + sets.band_count; band++) {
        double scale = hazard_scale(band);
        for (int64_t k = band->first_step; k < band->end_step; k++) {
            total->hazard += scale * jump[k];
            total->variance += scale * scale * fall[0][k];
            jump[k] *= scale / CV_MAX(sets.events[k], 1e-300);
            fall[0][k] *= -scale;
            fall[1][k] *= -scale;
        }
    }
    cv_risk_sets_expose(&sets, fall[0], fall[1], total->by_linear);
    if (stratum->competitor_count > 0) {
        CV_TRY(cv_competitors_add_censoring_term(work, &sets, NULL, fall[0], total->by_weight));
    }
    for (int64_t i = 0; i < stratum->rows; i++) {
        double copies = weight ? weight[i] : 1;
        double own_event = cv_is_event(steps, i) * jump[cv_step_of(steps, i)];
        total->by_weight[i] =
            copies > 0 ? own_event + (total->by_weight[i] + total->by_linear[i]) / copies : 0;
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_likelihood_influence(cv_work *work, const cv_family *family,
                                        const double *linear, const double *weight,
                                        double *influence)
{
    const cv_stratum *stratum = cv_hazard_family_of(family)->strata;
    const cv_steps *steps = &stratum->events;
    const cv_mark mark = cv_arena_mark(&work->arena);
    cv_risk_sets sets;
    CV_TRY(cv_risk_sets_create(work, stratum, linear, weight,
                               CV_WITH_LIKELIHOOD | CV_WITH_LOG_TERMS, &sets));
    cv_risk_sets_expose(&sets, sets.terms.first[0], sets.terms.first[1], influence);
    for (const cv_band *band = sets.bands; band < sets.bands + sets.band_count; band++) {
        for (int64_t i = band->first_row; i < band->end_row; i++) {
            double copies = weight ? weight[i] : 1;
            int64_t k = cv_step_of(steps, i);
            double own_event =
                linear[i] - band->shift - sets.terms.log[k] / CV_MAX(sets.events[k], 1e-300);
            influence[i] =
                copies > 0 ? cv_is_event(steps, i) * own_event - influence[i] / copies : 0;
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
