/* PCG64 DXSM (O'Neill), as in NumPy, and draws from it. */
#ifndef CV_NUMERIC_RANDOM_H
#define CV_NUMERIC_RANDOM_H

#include "base/limits.h"

__extension__ typedef unsigned __int128 cv_uint128;

typedef struct cv_random {
    cv_uint128 state;
    cv_uint128 increment;
} cv_random;

/* What a stream is for, so that two uses of one seed never share draws. */
typedef enum cv_stream {
    CV_STREAM_BOOTSTRAP,
    CV_STREAM_FOLDS,
    CV_STREAM_INNER_FOLDS,
    CV_STREAM_IMPUTATION,
    CV_STREAM_SIMULATION,
    CV_STREAM_OUT_OF_BAG,
    CV_STREAM_SHUFFLE
} cv_stream;

/* The stream that depends on these three alone. */
cv_random cv_random_start(uint64_t seed, cv_stream stream, uint64_t index);

static inline uint64_t cv_random_next(cv_random *self)
{
    const uint64_t multiplier = 0xda942042e4dd58b5ULL;
    uint64_t high = (uint64_t)(self->state >> 64);
    uint64_t low = (uint64_t)self->state | 1;
    self->state = self->state * multiplier + self->increment;
    high ^= high >> 32;
    high *= multiplier;
    high ^= high >> 48;
    return high * low;
}

/* Strictly between 0 and 1. */
double cv_random_uniform(cv_random *self);

/* From 0 to bound - 1, without bias. */
uint64_t cv_random_below(cv_random *self, uint64_t bound);

double cv_random_normal(cv_random *self);

/* Shape above 0 and scale 1. */
double cv_random_gamma(cv_random *self, double shape);

/* Successes in a whole number of trials, in time that grows as log log trials. */
double cv_random_binomial(cv_random *self, double trials, double probability);

void cv_random_shuffle(cv_random *self, cv_row *rows, int64_t count);

#endif
