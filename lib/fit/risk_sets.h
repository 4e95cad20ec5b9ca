/* A stratum's risk sets under one fit's weights and linear predictor: the sums from which the
 * partial likelihood and all its derivatives follow in linear time. Rows are the stratum's. */
#ifndef CV_FIT_RISK_SETS_H
#define CV_FIT_RISK_SETS_H

#include "fit/risk_set_kernels.h"
#include "fit/stratum.h"

enum { CV_WITH_LIKELIHOOD = 1, CV_WITH_SECOND_TERMS = 2, CV_WITH_LOG_TERMS = 4 };

typedef struct cv_risk_sets {
    const cv_stratum *stratum;
    const cv_risk_set_kernels *kernels;
    const double *weight;

    /* In time order. There is one unless the linear predictor is extreme. */
    const cv_band *bands;
    int64_t band_count;

    double *relative;    /* per row: weight * exp(linear - shift) */
    double *events;      /* per step: their weight */
    cv_step_terms terms; /* first[0] is the jump of the baseline hazard, times exp(shift) */
    double log_likelihood;
    double *scratch; /* per step */

    /* For Fine-Gray, where competitor j has the weight carried[j] * reach[k] at a later step k. */
    double *carried;
    double *reach;
    double *carried_so_far;  /* room for a running total over the competitors */
    cv_step_sums censorings; /* per step of censoring: the weight at risk, and that censored */
} cv_risk_sets;

/* `linear` and `weight` are of the whole outcome. A linear predictor that is not finite in a row
 * with weight makes the results NaN. */
calibval_status cv_risk_sets_create(cv_work *work, const cv_stratum *stratum, const double *linear,
                                    const double *weight, unsigned wanted, cv_risk_sets *sets);

/* An array with a value per step. */
calibval_status cv_steps_allocate(cv_work *work, const cv_steps *steps, double **values);

/* Each step's sums of relative * x. */
void cv_risk_sets_sum(const cv_risk_sets *self, const double *x, cv_step_sums sums);

/* The transpose: each row's relative hazard times the sum of `jump` over the steps at which it is
 * at risk, less `relief` at its own event. Of terms.first, that is its expected number of events.
 */
void cv_risk_sets_expose(const cv_risk_sets *self, const double *jump, const double *relief,
                         double *out);

/* Fine and Gray's (1999) weights G(t-) / G(T-), where G is the censoring curve: sets the members
 * for Fine-Gray. The bands must be set. */
calibval_status cv_competitors_weigh(cv_work *work, cv_risk_sets *sets, const double *linear);

/* What the competitors add to cv_risk_sets_sum, where `x` may be NULL, and to cv_risk_sets_expose.
 */
void cv_competitors_sum(const cv_risk_sets *sets, const double *x, double *at_risk);
void cv_competitors_expose(const cv_risk_sets *sets, const double *jump, double *out);

/* Adds to `out` what each row does to the gradient of column `x` through the censoring curve,
 * weight included. `mean_jump` is each step's jump of the hazard times its mean of `x`.
 * With `x` NULL, it is the same for the total hazard, given d jump / d at risk. */
calibval_status cv_competitors_add_censoring_term(cv_work *work, const cv_risk_sets *sets,
                                                  const double *x, const double *mean_jump,
                                                  double *out);

#endif
