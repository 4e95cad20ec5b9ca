/* Where a restricted cubic spline's knots go. */
#ifndef CV_DATA_KNOTS_H
#define CV_DATA_KNOTS_H

#include "base/work.h"

/* Harrell's default knots, as Hmisc::rcspline.eval places them, for the values that are not NaN.
 * `*count` is the number wanted, and on return the number that are distinct: below 3 only if the
 * values take fewer than 3. Leaves nothing in the arena. */
calibval_status cv_knots_place(cv_work *work, const double *values, const double *weight,
                               int64_t rows, double *knots, int32_t *count);

#endif
