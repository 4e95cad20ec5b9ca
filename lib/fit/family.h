/* A family is a log-likelihood as a function of the linear predictor. Every solver works on any. */
#ifndef CV_FIT_FAMILY_H
#define CV_FIT_FAMILY_H

#include "numeric/matrix.h"

/* Rows [first, first + count) of a fit. Each array starts at row `first`. */
typedef struct cv_rows {
    int64_t first;
    int64_t count;
    const double *linear;
    const double *weight;   /* NULL for ones; may hold zeros */
    double *score;          /* out: d log-likelihood / d linear, weight included; may be `linear` */
    double *curvature;      /* out, or NULL: its negative derivative, or a bound on it */
    double *log_likelihood; /* added to, or NULL */
} cv_rows;

typedef struct cv_family cv_family;

/* A family with more state embeds this as its first member. It is read by many threads at once. */
struct cv_family {
    const double *observed;
    bool intercept; /* then column 0 of the design is ones */
    bool by_row;    /* rows are independent, so `score` takes any range; else only all the rows */
    bool
        quadratic; /* least squares: the log-likelihood is minus half the residual sum of squares */

    /* Leaves nothing in the arena. */
    calibval_status (*score)(const cv_family *self, cv_work *work, const cv_rows *rows);

    /* The negative Hessian in the coefficients, a full array. NULL if it is x' diag(curvature) x.
     */
    calibval_status (*information)(const cv_family *self, cv_work *work, const cv_matrix *x,
                                   const double *linear, const double *weight, double *information);

    /* What one copy of each row adds to the gradient, shaped as x, for sandwich variances. NULL
     * if it is x times the score at weight 1. */
    calibval_status (*contributions)(const cv_family *self, cv_work *work, const cv_matrix *x,
                                     const double *linear, const double *weight,
                                     const cv_matrix *out);
};

cv_family cv_family_linear(const double *observed);
cv_family cv_family_logistic(const double *observed);

typedef struct cv_problem {
    const cv_family *family;
    cv_matrix x;          /* centred and scaled well enough for cross-products */
    const double *offset; /* or NULL */
} cv_problem;

/* The log-likelihood and its derivatives at `coefficients`. Any output may be NULL. Leaves nothing
 * in the arena. */
calibval_status cv_problem_evaluate(cv_work *work, const cv_problem *problem, const double *weight,
                                    const double *coefficients, double *log_likelihood,
                                    double *gradient, double *information);

/* The same on one tile of rows in `every`, for a family that goes by row. */
calibval_status cv_problem_evaluate_part(cv_work *work, const cv_problem *problem,
                                         const double *weight, int32_t every,
                                         const double *coefficients, double *log_likelihood,
                                         double *gradient, double *information);

/* The sum of `weight`, which may be NULL for ones. */
double cv_total_weight(const cv_work *work, const double *weight, int64_t rows);

#endif
