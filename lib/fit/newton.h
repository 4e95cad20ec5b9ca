/* Maximum likelihood by Newton's method with step halving. */
#ifndef CV_FIT_NEWTON_H
#define CV_FIT_NEWTON_H

#include "data/cohort.h"
#include "fit/family.h"

typedef enum cv_fit_state {
    CV_FIT_CONVERGED,
    CV_FIT_SEPARATED, /* no finite maximum: the steps stopped when the mean loss moved by < 1e-10 */
    CV_FIT_FAILED     /* the coefficients mean nothing */
} cv_fit_state;

typedef struct cv_fit {
    cv_fit_state state;
    double *coefficients;  /* 0 where left out */
    bool *left_out;        /* per column: excluded by the caller or by selection, or aliased */
    int32_t aliased;       /* how many are left out for being constant or aliased in this sample */
    int32_t culprit;       /* the first aliased column, else the one that diverges most, else -1 */
    double log_likelihood; /* NaN from the batched solver */
    double *information;   /* at the fit; NULL from the batched and the penalised solvers */
    double lambda;         /* the penalty used, or 0 */
    const double *linear;  /* each row's linear predictor, from cv_newton_anchor; else NULL */
} cv_fit;

/* `weight`, `excluded` (per column) and `start` may be NULL. A fit that is separated or has failed
 * is a state, not an error. */
calibval_status cv_newton_fit(cv_work *work, const cv_problem *problem, const double *weight,
                              const bool *excluded, const double *start, cv_fit *fit);

/* The fit that resamples start from, with its linear predictor. With many rows it stops within 1e-6
 * standard errors, and its information, from before the last step, is good to 0.1%. */
calibval_status cv_newton_anchor(cv_work *work, const cv_problem *problem, const double *weight,
                                 cv_fit *fit);

/* A full array, with zeros for the columns that are left out. */
calibval_status cv_fit_inverse_information(cv_work *work, const cv_problem *problem,
                                           const double *weight, const cv_fit *fit,
                                           double **inverse);

/* The inverse information: for least squares times the residual variance, on the total weight less
 * the columns kept. That divisor goes to `*degrees`, which is infinite for the other families. */
calibval_status cv_fit_covariance(cv_work *work, const cv_problem *problem, const double *weight,
                                  const cv_fit *fit, double **covariance, double *degrees);

/* d coefficient / d weight: a row per row and a column per coefficient. */
calibval_status cv_fit_influence(cv_work *work, const cv_problem *problem, const double *weight,
                                 const cv_fit *fit, cv_matrix *influence);

/* The sandwich covariance from that influence, under the outcome's weights and clusters. With G
 * clusters it has the factor G / (G - 1) and G - 1 degrees of freedom; else they are infinite. */
calibval_status cv_sandwich_covariance(cv_work *work, const cv_outcome *outcome,
                                       const cv_matrix *influence, double **covariance,
                                       double *degrees);

#endif
