/* Local regression: the lowess and loess calibration curves. */
#ifndef CV_METRICS_CALIBRATION_LOCAL_H
#define CV_METRICS_CALIBRATION_LOCAL_H

#include "metrics/evaluate.h"

/* Smooths `response` (per row: the outcome, or a pseudo-observation) over the sample's `predicted`
 * by loess if the request says so, else by lowess. Records the distances, and the curve on the
 * request's grid with its band. Leaves nothing in the arena. */
calibval_status cv_local_curve(cv_work *work, const cv_sample *sample, const double *response,
                               cv_evaluation *evaluation);

#endif
