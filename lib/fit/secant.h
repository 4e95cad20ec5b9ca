/* Keeping an information matrix up to date from gradients alone. */
#ifndef CV_FIT_SECANT_H
#define CV_FIT_SECANT_H

#include <stdint.h>

/* The BFGS update of a full array, after `step` took the gradient of the log-likelihood from
 * `before` to `after`. `scratch` has `size` entries. It keeps the array positive definite. */
void cv_secant_update(double *information, int32_t size, const double *step, const double *before,
                      const double *after, double *scratch);

#endif
