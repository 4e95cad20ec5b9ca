/* The order of events up to a horizon. It depends on no weight and no prediction, so resamples
 * can share one. */
#ifndef CV_METRICS_TIMELINE_H
#define CV_METRICS_TIMELINE_H

#include "data/cohort.h"

/* The values of a time-to-event outcome's `observed`. */
enum { CV_CENSORED, CV_EVENT, CV_COMPETING_EVENT };

/* Rows by ascending turn. Rows that have the same time and status have the same turn. At a tied
 * time the competing events come first, then the events, then the censorings. The rows past the
 * horizon share the last turn. */
typedef struct cv_sequence {
    int64_t count;
    cv_row *row;
    double *turn;
} cv_sequence;

typedef struct cv_timeline {
    double horizon;     /* infinite for none */
    int64_t within;     /* the rows before this one end by the horizon */
    int64_t step_count; /* their distinct times */
    double *time;       /* per step */
    cv_row *step;       /* per row; step_count for those past the horizon */
    cv_sequence all;
    cv_sequence events; /* by the horizon, like the next */
    cv_sequence competing;
    const struct cv_hazard_regression *regression; /* of the sample that is resampled, or NULL */
} cv_timeline;

/* `horizon`, or the follow-up time that differs from it only by rounding error. */
double cv_horizon_align(const cv_outcome *outcome, double horizon);

/* `horizon` is NaN for none, and is aligned here. */
calibval_status cv_timeline_create(cv_work *work, const cv_outcome *outcome, double horizon,
                                   cv_timeline *timeline);

#endif
