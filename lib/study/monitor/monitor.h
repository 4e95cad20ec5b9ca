/* The streaming monitor's handle. */
#ifndef CV_STUDY_MONITOR_MONITOR_H
#define CV_STUDY_MONITOR_MONITOR_H

#include <pthread.h>

#include <calibval/monitor.h>

#include "study/monitor/cusum.h"
#include "study/monitor/pending.h"

struct calibval_monitor {
    pthread_mutex_t lock;   /* over `cusum` and `pending`; the settings never change */
    pthread_mutex_t saving; /* so that an older state never replaces a newer one */
    cv_work work;           /* owns the CUSUM's memory */
    int32_t prediction_scale;
    cv_cusum cusum;
    cv_pending pending; /* risks, whatever the scale that they came on */
};

calibval_status cv_monitor_create(const cv_cusum_settings *settings, int32_t prediction_scale,
                                  calibval_monitor **monitor);

#endif
