/* R's type 7 quantiles, where a weight of k acts as k copies. A NULL `weight` stands for ones.
 * `probabilities` ascend. With no weight at all the quantiles are NaN. */
#ifndef CV_NUMERIC_QUANTILE_H
#define CV_NUMERIC_QUANTILE_H

#include "base/work.h"

void cv_quantiles_sorted(const double *sorted, const double *weight, int64_t count,
                         const double *probabilities, int32_t wanted, double *quantiles);

/* The same for values in any order. Leaves nothing in the arena. */
calibval_status cv_quantiles(cv_work *work, const double *values, const double *weight,
                             int64_t count, const double *probabilities, int32_t wanted,
                             double *quantiles);

#endif
