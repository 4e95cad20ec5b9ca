/* The Aalen-Johansen risk over time within groups of patients, with intervals. With one cause it is
 * one minus Kaplan-Meier, and the standard error of independent rows is Greenwood's. */
#ifndef CV_METRICS_CALIBRATION_GROUP_RISKS_H
#define CV_METRICS_CALIBRATION_GROUP_RISKS_H

#include "metrics/calibration/groups.h"
#include "metrics/life_table.h"

typedef struct cv_group_risk {
    double at_risk; /* the weight of those who are followed until this time at least */
    cv_estimate risk;
} cv_group_risk;

typedef struct cv_group_risks {
    cv_groups groups;
    int32_t *group;      /* per row */
    cv_group_risk *risk; /* [group * count of times + time] */
} cv_group_risks;

/* Forms about `wanted` groups by score. `times` ascend, up to the horizon. A risk is withheld past
 * the end of its group's follow-up, unless every outcome there is known by then. */
calibval_status cv_group_risks_create(cv_work *work, const cv_sample *sample,
                                      const cv_life_table *table, const cv_request *request,
                                      int32_t wanted, cv_numbers times, cv_group_risks *risks);

#endif
