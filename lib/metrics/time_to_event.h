/* The modules behind cv_evaluate for survival and competing risks. */
#ifndef CV_METRICS_TIME_TO_EVENT_H
#define CV_METRICS_TIME_TO_EVENT_H

#include "metrics/evaluate.h"

/* What comes from a Cox or Fine-Gray regression on the predictions: calibration_slope, the
 * R-squared family, royston_d, r2_d and c_gonen_heller. */
calibval_status cv_hazard_measures(cv_work *work, const cv_sample *sample,
                                   cv_evaluation *evaluation);

/* The calibration curve by spline hazard regression: its value at each row in `smooth`, and at the
 * request's grid, with its band, in evaluation->curve. Sets `*withheld` to a reason or NULL. */
calibval_status cv_hazard_curve(cv_work *work, const cv_sample *sample, cv_evaluation *evaluation,
                                double *smooth, const char **withheld);

/* Everything that is requested of a time-to-event sample, the two above included. */
calibval_status cv_time_to_event_evaluate(cv_work *work, const cv_sample *sample,
                                          cv_evaluation *evaluation);

/* The tables calibration_groups, roc_curve, distribution and risk_group_curves. */
calibval_status cv_time_to_event_describe(cv_work *work, const cv_sample *sample,
                                          const cv_request *request, calibval_result *result);

#endif
