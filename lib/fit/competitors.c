/* Fine and Gray (1999): a patient with a competing event at T stays in the risk set at each later
 * time t, with weight G(t-) / G(T-). That is a factor per patient times a factor per time, so every
 * sum over these patients is a running total. */
#include <math.h>

#include "fit/risk_sets.h"
#include "numeric/vector.h"

/* The Kaplan-Meier curve of censoring after each of its steps, with tied events still at risk. */
static calibval_status censoring_curve(cv_work *work, cv_risk_sets *sets, double **curve)
{
    const cv_steps *steps = &sets->stratum->censorings;
    const cv_band whole = {0, sets->stratum->rows, 1, steps->count + 1};
    CV_TRY(cv_steps_allocate(work, steps, &sets->censorings.at_risk));
    CV_TRY(cv_steps_allocate(work, steps, &sets->censorings.failing));
    CV_TRY(cv_steps_allocate(work, steps, curve));
    sets->kernels->sum(steps, &whole, 0, sets->weight, NULL, sets->censorings);
    double survival = (*curve)[0] = 1;
    for (int64_t u = 1; u <= steps->count; u++) {
        double at_risk = sets->censorings.at_risk[u];
        survival *= at_risk > 0 ? 1 - sets->censorings.failing[u] / at_risk : 1;
        (*curve)[u] = survival;
    }
    return CALIBVAL_OK;
}

calibval_status cv_competitors_weigh(cv_work *work, cv_risk_sets *sets, const double *linear)
{
    const cv_stratum *stratum = sets->stratum;
    double *curve;
    CV_TRY(censoring_curve(work, sets, &curve));
    CV_NEW(&work->arena, sets->carried, stratum->competitor_count);
    CV_NEW(&work->arena, sets->carried_so_far, stratum->competitor_count + 1);
    CV_TRY(cv_steps_allocate(work, &stratum->events, &sets->reach));

    /* Competitors are in every risk set, so the last band's shift suits them. */
    double shift = sets->bands[sets->band_count - 1].shift;
    for (int64_t j = 0; j < stratum->competitor_count; j++) {
        double shifted = linear[stratum->competitors[j].row] - shift;
        sets->carried[j] = CV_MIN(shifted, CV_BAND_WIDTH);
    }
    cv_vector_kernels_for(work)->exp(sets->carried, stratum->competitor_count, sets->carried);
    for (int64_t j = 0; j < stratum->competitor_count; j++) {
        cv_competitor competitor = stratum->competitors[j];
        double weight = sets->weight ? sets->weight[competitor.row] : 1;
        sets->carried[j] *= weight / CV_MAX(curve[competitor.censorings_before], 1e-100);
    }
    for (const cv_band *band = sets->bands; band < sets->bands + sets->band_count; band++) {
        double scale = exp(shift - band->shift);
        for (int64_t k = band->first_step; k < band->end_step; k++) {
            sets->reach[k] = scale * curve[stratum->censorings_before[k]];
        }
    }
    return CALIBVAL_OK;
}

void cv_competitors_sum(const cv_risk_sets *sets, const double *x, double *at_risk)
{
    const cv_stratum *stratum = sets->stratum;
    double total = sets->carried_so_far[0] = 0;
    for (int64_t j = 0; j < stratum->competitor_count; j++) {
        total += sets->carried[j] * (x ? x[stratum->competitors[j].row] : 1);
        sets->carried_so_far[j + 1] = total;
    }
    for (int64_t k = 1; k <= stratum->events.count; k++) {
        at_risk[k] += sets->reach[k] * sets->carried_so_far[stratum->competitors_before[k]];
    }
}

void cv_competitors_expose(const cv_risk_sets *sets, const double *jump, double *out)
{
    const cv_stratum *stratum = sets->stratum;
    double *after = sets->scratch;
    double total = after[stratum->events.count] = 0;
    for (int64_t k = stratum->events.count; k > 0; k--) {
        total += sets->reach[k] * jump[k];
        after[k - 1] = total;
    }
    for (int64_t j = 0; j < stratum->competitor_count; j++) {
        cv_row row = stratum->competitors[j].row;
        out[row] += sets->carried[j] * after[cv_step_of(&stratum->events, row)];
    }
}

/* Their psi: the integral of q(u) / at_risk(u) over the row's censoring martingale, where q(u) sums
 * weight * relative hazard * (x - mean x) * jump over competitors before u and steps from u on. */
calibval_status cv_competitors_add_censoring_term(cv_work *work, const cv_risk_sets *sets,
                                                  const double *x, const double *mean_jump,
                                                  double *out)
{
    const cv_stratum *stratum = sets->stratum;
    const cv_steps *steps = &stratum->censorings;
    const cv_mark mark = cv_arena_mark(&work->arena);
    double *hazard_from;
    double *mean_from;
    double *if_censored;
    double *compensator;
    CV_NEW_ZEROED(&work->arena, hazard_from, steps->count + 2);
    CV_NEW_ZEROED(&work->arena, mean_from, steps->count + 2);
    CV_TRY(cv_steps_allocate(work, steps, &if_censored));
    CV_TRY(cv_steps_allocate(work, steps, &compensator));
    for (int64_t i = 0; i < stratum->rows; i++) {
        int64_t k = cv_step_of(&stratum->events, i);
        if (k != cv_step_of(&stratum->events, i - 1)) {
            hazard_from[cv_step_of(steps, i)] += sets->reach[k] * sets->terms.first[0][k];
            mean_from[cv_step_of(steps, i)] += sets->reach[k] * mean_jump[k];
        }
    }
    for (int64_t u = steps->count; u > 0; u--) {
        hazard_from[u] += hazard_from[u + 1];
        mean_from[u] += mean_from[u + 1];
    }
    double carried = 0;
    double carried_x = 0;
    for (int64_t u = 1, j = 0; u <= steps->count; u++) {
        for (; j < stratum->competitor_count && cv_step_of(steps, stratum->competitors[j].row) < u;
             j++) {
            carried += sets->carried[j];
            carried_x += x ? sets->carried[j] * x[stratum->competitors[j].row] : 0;
        }
        double at_risk = sets->censorings.at_risk[u];
        double share = at_risk > 0 ? 1 / at_risk : 0;
        if_censored[u] = (carried_x * hazard_from[u] - carried * mean_from[u]) * share;
        compensator[u] = compensator[u - 1] + if_censored[u] * sets->censorings.failing[u] * share;
    }
    for (int64_t i = 0; i < stratum->rows; i++) {
        int64_t u = cv_step_of(steps, i);
        out[i] += (sets->weight ? sets->weight[i] : 1) *
                  (cv_is_event(steps, i) * if_censored[u] - compensator[u]);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
