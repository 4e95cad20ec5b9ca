/* The default calibration curve of a binary or continuous outcome: a spline regression. */
#ifndef CV_METRICS_CALIBRATION_SPLINE_CURVE_H
#define CV_METRICS_CALIBRATION_SPLINE_CURVE_H

#include "metrics/calibration/line.h"

/* Records the distances, and the curve on the request's grid with its band. The fit starts from
 * `line`. Leaves nothing in the arena. */
calibval_status cv_spline_curve(cv_work *work, const cv_summary *summary, const cv_line *line,
                                cv_evaluation *evaluation);

#endif
