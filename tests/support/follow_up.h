/* Made-up follow-up for the tests of hazard regression, and the partial likelihood by its
 * definition. */
#ifndef CV_TESTS_SUPPORT_FOLLOW_UP_H
#define CV_TESTS_SUPPORT_FOLLOW_UP_H

#include "fit/hazard.h"
#include "support/check.h"

typedef enum follow_up_weights { NO_WEIGHTS, COPIES, SAMPLING } follow_up_weights;

typedef struct follow_up {
    cv_outcome outcome;
    cv_matrix x;    /* two normal columns and a binary one */
    double *linear; /* the true linear predictor */
    double *weight; /* NULL, or the outcome's, with zeros */
    int32_t *group; /* from 0 to 2 */
} follow_up;

/* Times have a median near 0.5, and are rounded up to multiples of `unit` unless that is 0. */
follow_up follow_up_create(cv_work *work, uint64_t seed, int64_t rows, cv_type type, double unit,
                           follow_up_weights weights);

/* The same patients with each row repeated as often as its weight says. */
follow_up follow_up_copied(cv_work *work, const follow_up *self);

/* In quadratic time. */
double partial_likelihood(const cv_hazard_setup *setup, const double *linear, const double *weight);

#endif
