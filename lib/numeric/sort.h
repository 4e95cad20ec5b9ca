/* Ordering doubles. */
#ifndef CV_NUMERIC_SORT_H
#define CV_NUMERIC_SORT_H

#include "base/work.h"

/* Writes to `order` the positions of `values` from least to greatest, equal values by position,
 * and to `sorted`, unless it is NULL, the values in that order. Infinities are allowed; NaN is
 * not. Close to linear time for any input. Leaves nothing in the arena. */
calibval_status cv_sort_order(cv_work *work, const double *values, int64_t count, cv_row *order,
                              double *sorted);

#endif
