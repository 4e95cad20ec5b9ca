/* Groups of patients by their predictions. */
#ifndef CV_METRICS_CALIBRATION_GROUPS_H
#define CV_METRICS_CALIBRATION_GROUPS_H

#include "metrics/evaluate.h"

/* Group g holds the positions from start[g] up to start[g + 1], by ascending score: see
 * cv_sample_ranked. */
typedef struct cv_groups {
    int32_t count;
    int64_t *start;
} cv_groups;

/* Groups end at the type 7 quantiles. Tied predictions stay together, and empty groups go. */
calibval_status cv_groups_create(cv_work *work, const cv_sample *sample, int32_t wanted,
                                 cv_groups *groups);

#endif
