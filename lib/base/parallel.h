/* Numbered tasks on threads that are joined before the call returns. */
#ifndef CV_BASE_PARALLEL_H
#define CV_BASE_PARALLEL_H

#include "base/work.h"

typedef struct cv_tasks {
    int64_t count;
    void *context;

    /* Runs on any thread, with that thread's own work, whose arena is rewound after each task.
     * It may leave something in that arena, in `*output`, for `commit`. */
    calibval_status (*run)(void *context, cv_work *work, int64_t task, void **output);

    /* Optional. Runs after `run`, one at a time and in task order, so that sums and tables are
     * the same at any thread count. */
    calibval_status (*commit)(void *context, cv_work *work, int64_t task, void *output);

    bool calling_thread_only; /* for host callbacks */
} cv_tasks;

/* Runs the tasks on up to work->threads threads, the calling one among them, and reports progress.
 * If several fail, the error is that of the first in task order. The caller's arena is in use
 * meanwhile: a task may write to what is in it, but allocates only from the work it is given. */
calibval_status cv_tasks_run(cv_work *work, const cv_tasks *tasks);

#endif
