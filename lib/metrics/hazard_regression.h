/* The measures that come from regressing the outcome on the predictions: by Cox's model with
 * Efron's ties, or by Fine and Gray's under competing risks. Follow-up is censored at the horizon.
 */
#ifndef CV_METRICS_HAZARD_REGRESSION_H
#define CV_METRICS_HAZARD_REGRESSION_H

#include "fit/hazard.h"
#include "fit/newton.h"
#include "metrics/evaluate.h"

/* Those wanted of calibration_slope, the R-squared family, royston_d, r2_d and c_gonen_heller. */
calibval_status cv_hazard_measures(cv_work *work, const cv_sample *sample,
                                   cv_evaluation *evaluation);

/* The calibration curve by spline hazard regression, with its band, and ici and its kin. */
calibval_status cv_hazard_curve(cv_work *work, const cv_sample *sample, cv_evaluation *evaluation);

/* Gives the sample a timeline that its resamples can share. The sample must then stay in place. */
calibval_status cv_hazard_prepare_resampling(cv_work *work, cv_sample *sample);

/* The rest is for the modules behind those two. */

#define CV_LIKELIHOOD_R2                                                                           \
    (CV_SET(r2_cox_snell) | CV_SET(r2_nagelkerke) | CV_SET(r2_oquigley) | CV_SET(r2_royston))

typedef struct cv_hazard_regression {
    const cv_sample *sample;
    const cv_family *family;
    double patients;
    double events;
    const char *withheld;       /* why nothing can be fitted, or NULL */
    double null_log_likelihood; /* NaN until it is asked for */
} cv_hazard_regression;

calibval_status cv_hazard_null_log_likelihood(cv_work *work, const cv_hazard_regression *self,
                                              double *value);

calibval_status cv_hazard_regression_create(cv_work *work, const cv_sample *sample,
                                            cv_hazard_regression *self);

/* The sample's linear predictor, finite in every row, or NULL and the reason. */
calibval_status cv_hazard_linear(cv_work *work, const cv_sample *sample, const double **linear,
                                 const char **withheld);

/* Why a fit gives no measure, or NULL. */
const char *cv_hazard_fit_fault(const cv_fit *fit);

/* A regression on one covariate. */
typedef struct cv_hazard_slope {
    const char *withheld; /* or NULL, and then the rest is set */
    double slope;
    double log_likelihood;
    double *linear;     /* slope * covariate, less a constant */
    double *influence;  /* on the slope; NULL unless errors are wanted, like the next two */
    double information; /* of the slope */
    double se;          /* for independent rows: as survival::coxph or cmprsk::crr give it */
} cv_hazard_slope;

/* Starts from a slope of `start`, and keeps it if it is `known` to be the estimate. */
calibval_status cv_hazard_slope_fit(cv_work *work, const cv_hazard_regression *regression,
                                    const double *covariate, double start, bool known, bool errors,
                                    cv_hazard_slope *self);

/* Records a measure from its influence, but with `se` if the rows are independent. */
calibval_status cv_hazard_record(cv_work *work, cv_evaluation *evaluation, const cv_sample *sample,
                                 cv_measure measure, double value, const double *influence,
                                 double se);

/* Forms a recorded R-squared's interval anew, on Fisher's z of its root: it stays within 0 to 1. */
void cv_hazard_r2_interval(cv_evaluation *evaluation, cv_measure measure);

calibval_status cv_likelihood_r2(cv_work *work, const cv_hazard_regression *regression,
                                 const cv_hazard_slope *fit, cv_evaluation *evaluation);
calibval_status cv_gonen_heller(cv_work *work, const cv_hazard_regression *regression,
                                const cv_hazard_slope *fit, cv_evaluation *evaluation);
calibval_status cv_royston_d(cv_work *work, const cv_hazard_regression *regression,
                             cv_evaluation *evaluation);

/* Rows with equal scores, in ascending order of score. Those without weight belong to none. */
typedef struct cv_score_groups {
    int64_t count;
    cv_row *of_rank; /* for each of the sample's ranks: its group, or one nearby if it has none */
    cv_row *row;     /* one of the group's rows */
    double *weight;
    double *members; /* copies, or rows under sampling weights */
} cv_score_groups;

calibval_status cv_score_groups_create(cv_work *work, const cv_sample *sample,
                                       cv_score_groups *self);

#endif
