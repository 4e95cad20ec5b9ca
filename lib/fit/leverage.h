/* The design in units of the information: z = x W, where W W' is the inverse information. */
#ifndef CV_FIT_LEVERAGE_H
#define CV_FIT_LEVERAGE_H

#include "numeric/matrix.h"

/* W from the information's Cholesky factor, with a column for each that is not aliased. */
calibval_status cv_whitening(cv_work *work, const double *factor, int32_t size, const bool *aliased,
                             cv_matrix *whitening);

/* Each row's z'z: the variance of its linear predictor, and its leverage per unit of curvature.
 * Equal rows get equal bits. Leaves nothing in the arena. */
calibval_status cv_leverages(cv_work *work, const cv_matrix *x, const cv_matrix *whitening,
                             double *leverage);

/* Adds each row's sum of a * b to `sum`. */
void cv_add_row_products(const cv_matrix *a, const cv_matrix *b, double *sum);

#endif
