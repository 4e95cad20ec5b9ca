/* How far the bootstrap's models move each patient's prediction (Riley and Collins 2023), as sums
 * that take the same memory for any number of resamples. */
#ifndef CV_ENGINE_SPREAD_H
#define CV_ENGINE_SPREAD_H

#include "metrics/sample.h"

typedef struct cv_spread_row {
    double moves; /* sums over the models of prediction - apparent prediction */
    double squares;
    double distances;
    double linear_moves; /* the same on the scale of the linear predictor */
    double linear_squares;
    double least;
    double greatest;
} cv_spread_row;

typedef struct cv_spread {
    int64_t rows;
    int64_t models;
    cv_spread_row *sums;
} cv_spread;

calibval_status cv_spread_create(cv_work *work, int64_t rows, cv_spread *self);

/* Both samples have the same rows. `apparent_at` is where each of them stands in `apparent`. */
void cv_spread_add(cv_spread *self, const cv_sample *apparent, const cv_row *apparent_at,
                   const cv_sample *refit);
void cv_spread_merge(cv_spread *self, const cv_spread *other);

#endif
