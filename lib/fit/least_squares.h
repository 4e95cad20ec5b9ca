/* Least squares for a batch of samples, from their weighted cross-products. */
#ifndef CV_FIT_LEAST_SQUARES_H
#define CV_FIT_LEAST_SQUARES_H

#include "fit/newton.h"
#include "fit/weights.h"

/* With more columns than this, the passes of BFGS cost less than the cross-products. */
#define CV_LEAST_SQUARES_COLUMNS 24

/* Each fit starts as the full one, which left `residual`. It converges unless it loses a column. */
calibval_status cv_least_squares_together(cv_work *work, const cv_matrix *x, const double *residual,
                                          const cv_weights *weights, int32_t count, cv_fit *fits);

#endif
