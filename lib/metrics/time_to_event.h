/* The modules behind cv_evaluate for survival and competing risks. */
#ifndef CV_METRICS_TIME_TO_EVENT_H
#define CV_METRICS_TIME_TO_EVENT_H

#include "metrics/evaluate.h"

/* Everything that is requested of a time-to-event sample. */
calibval_status cv_time_to_event_evaluate(cv_work *work, const cv_sample *sample,
                                          cv_evaluation *evaluation);

/* The tables calibration_groups, roc_curve, distribution and risk_group_curves. */
calibval_status cv_time_to_event_describe(cv_work *work, const cv_sample *sample,
                                          const cv_request *request, calibval_result *result);

/* d net benefit / d weight for each row at one threshold; NaN if net benefit is withheld. */
calibval_status cv_time_to_event_net_benefit_influence(cv_work *work, const cv_sample *sample,
                                                       double threshold, double *influence);

#endif
