/* A sample as weights over one dataset, in a form that is small enough to keep a batch of. */
#ifndef CV_FIT_WEIGHTS_H
#define CV_FIT_WEIGHTS_H

#include "base/work.h"

/* Row i has weight count[i] * scale[i], where a NULL array stands for ones. */
typedef struct cv_weights {
    const uint8_t *count;
    const double *scale;
} cv_weights;

/* The weights of `count` rows from `first`: in `buffer`, or in place, or NULL for ones. */
const double *cv_weights_read(const cv_work *work, cv_weights weights, int64_t first, int64_t count,
                              double *buffer);

#endif
