/* The decision curve of a binary outcome, in one sweep down the rows however many thresholds. */
#ifndef CV_METRICS_DECISION_BINARY_H
#define CV_METRICS_DECISION_BINARY_H

#include "metrics/evaluate.h"

/* Fills evaluation->decision at the request's thresholds. Leaves nothing in the arena. */
calibval_status cv_binary_decision_curve(cv_work *work, const cv_sample *sample,
                                         cv_evaluation *evaluation);

/* The standard error at each threshold of the difference in net benefit between two samples of the
 * same patients. Leaves nothing in the arena. */
calibval_status cv_binary_net_benefit_errors(cv_work *work, const cv_sample *first,
                                             const cv_sample *second, cv_numbers thresholds,
                                             double *se, double *degrees);

#endif
