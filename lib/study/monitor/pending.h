/* Predictions that wait for their outcomes. Memory follows the number that wait now. */
#ifndef CV_STUDY_MONITOR_PENDING_H
#define CV_STUDY_MONITOR_PENDING_H

#include <stdbool.h>

#include "base/memory.h"

#define CV_MAX_PENDING 10000000

typedef struct cv_waiting {
    struct cv_waiting *next; /* in its bucket */
    double predicted;
    char id[];
} cv_waiting;

/* Zeroed, it is empty. */
typedef struct cv_pending {
    cv_waiting **buckets;
    int64_t bucket_count;
    int64_t count;
} cv_pending;

/* Fails, and changes nothing, if the id is pending already or is no fit id. */
calibval_status cv_pending_add(cv_pending *self, const char *id, double predicted,
                               calibval_error *error);

/* Removes a prediction. CALIBVAL_NOT_FOUND if there is none with this id. */
calibval_status cv_pending_take(cv_pending *self, const char *id, double *predicted,
                                calibval_error *error);

/* All that wait, in byte order of their ids. */
calibval_status cv_pending_list(const cv_pending *self, cv_arena *arena, const cv_waiting ***list);

void cv_pending_free(cv_pending *self);

#endif
