/* Proportional hazards: the Cox and Fine-Gray families, baseline hazards and absolute risk. */
#ifndef CV_FIT_HAZARD_H
#define CV_FIT_HAZARD_H

#include "data/cohort.h"
#include "fit/family.h"

/* A time ties with a horizon within this share of it: the tolerance of R's survival package. */
#define CV_TIME_ROUNDING 0x1p-26

/* How many of `count` ascending times are before `horizon` or tie with it. */
int64_t cv_times_up_to(const double *time, int64_t count, double horizon);

typedef struct cv_hazard_setup {
    const cv_outcome *outcome; /* in time order; its weights are not used, a fit brings its own */
    double horizon;            /* follow-up is censored here; NaN for none */
    bool subdistribution;      /* Fine-Gray; else Cox, where the other cause is censored */
    int32_t cause;             /* the status that counts as the event: 1 or 2 */
    cv_ties ties;
    const int32_t *stratum; /* NULL, or from 0 to stratum_count - 1 */
    int32_t stratum_count;
} cv_hazard_setup;

/* The family borrows the setup's arrays. Its curvature is the expected number of events, a bound.
 * A row of weight 0 has no contribution. Fine-Gray's ties are always Breslow's. */
calibval_status cv_hazard_family_create(cv_work *work, const cv_hazard_setup *setup,
                                        const cv_family **family);

/* The weight of the events of a family without strata. */
double cv_hazard_events(const cv_work *work, const cv_family *family, const double *weight);

/* The information with the log-likelihood and the gradient, which may be NULL, in one pass. Leaves
 * nothing in the arena. */
calibval_status cv_hazard_derivatives(cv_work *work, const cv_family *family, const cv_matrix *x,
                                      const double *linear, const double *weight,
                                      double *log_likelihood, double *gradient,
                                      double *information);

/* The cumulative hazard at a linear predictor of 0: a step at each event time. */
typedef struct cv_baseline {
    int64_t count;
    const double *time;
    const double *hazard;
    double last_time; /* the end of follow-up, past which the hazard is unknown */
} cv_baseline;

/* One baseline per stratum, or one in all, by the family's rule for ties. */
calibval_status cv_baseline_estimate(cv_work *work, const cv_family *family, const double *linear,
                                     const double *weight, cv_baseline *baselines);

/* The baseline hazard over the whole follow-up of a family without strata. */
typedef struct cv_total_hazard {
    double hazard;
    double variance;   /* from the model, if the linear predictor were known */
    double *by_weight; /* d hazard / d weight for each row, at a fixed linear predictor */
    double *by_linear; /* d hazard / d linear */
} cv_total_hazard;

calibval_status cv_total_hazard_estimate(cv_work *work, const cv_family *family,
                                         const double *linear, const double *weight,
                                         cv_total_hazard *total);

/* d log-likelihood / d weight for each row of a Cox family without strata. */
calibval_status cv_likelihood_influence(cv_work *work, const cv_family *family,
                                        const double *linear, const double *weight,
                                        double *influence);

/* The cumulative hazard by `time`, that time included. */
double cv_baseline_at(const cv_baseline *baseline, double time);

/* The risk of the first cause by `horizon` from two cause-specific models, for one patient and
 * with no allocation. */
double cv_absolute_risk(const cv_baseline *event, const cv_baseline *competing, double event_linear,
                        double competing_linear, double horizon);

/* The same for many rows, to within 1e-8, in time that is not rows times events. Equal rows get
 * equal bits. */
calibval_status cv_absolute_risks(cv_work *work, const cv_baseline *event,
                                  const cv_baseline *competing, const double *event_linear,
                                  const double *competing_linear, int64_t rows, double horizon,
                                  double *risk);

#endif
