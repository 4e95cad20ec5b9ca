/* The elastic net of a quadratic, by coordinate descent. */
#ifndef CV_FIT_DESCENT_H
#define CV_FIT_DESCENT_H

#include "base/work.h"

/* With d = b - centre, minimise
 *   d' information d / 2 - gradient' d + sum(absolute |scale b| + squared (scale b)^2 / 2). */
typedef struct cv_quadratic {
    int32_t size;
    const double *centre;
    const double *gradient;
    const double *information; /* a full array */
    const double *scale;       /* 0 leaves a column unpenalised */
    const bool *left_out;      /* these stay at the centre */
    double absolute;
    double squared;
} cv_quadratic;

/* Writes the minimum to `solution`, to within about `tolerance` of the objective, and to
 * `*distance` the curvature along the way there: d' information d and the ridge's part. Leaves
 * nothing in the arena. */
calibval_status cv_descend(cv_work *work, const cv_quadratic *problem, double tolerance,
                           double *solution, double *distance);

#endif
