/* Keeping an information matrix up to date from gradients alone. */
#ifndef CV_FIT_SECANT_H
#define CV_FIT_SECANT_H

#include "fit/family.h"

/* The BFGS update of a full array, after `step` took the gradient of the log-likelihood from
 * `before` to `after`. `scratch` has `size` entries. It keeps the array positive definite. */
void cv_secant_update(double *information, int32_t size, const double *step, const double *before,
                      const double *after, double *scratch);

/* Moves `coefficients` by BFGS steps, which cost a gradient each, until they are about `near`
 * standard errors from the maximum or the steps stop shrinking fast. It proves nothing, and only
 * gives Newton's method a better start. `information` is a guess, and is overwritten. Columns that
 * are `left_out` do not move. Leaves nothing in the arena. */
calibval_status cv_secant_approach(cv_work *work, const cv_problem *problem, const double *weight,
                                   const bool *left_out, double near, double *information,
                                   double *coefficients);

#endif
