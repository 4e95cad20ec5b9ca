/* Runs a computation once per resample, in batches with fixed boundaries, on threads or in parts
 * that run elsewhere. */
#ifndef CV_ENGINE_REPLICATE_H
#define CV_ENGINE_REPLICATE_H

#include "base/result.h"
#include "base/work.h"

typedef struct cv_replication {
    int64_t resamples;
    int32_t batch_width;
    int64_t value_count; /* per resample */
    bool calling_thread_only;
    void *context;

    /* Writes `value_count` values for each of `count` resamples from `first`. They start as NaN,
     * which stands for withheld. `output` is as in cv_tasks. */
    calibval_status (*run)(void *context, cv_work *work, int64_t first, int32_t count,
                           double *values, void **output);

    /* Optional, as in cv_tasks. A job that has one cannot run in parts. */
    calibval_status (*commit)(void *context, cv_work *work, int64_t batch, void *output);
} cv_replication;

/* Gives values[resample * value_count + i]. When the job is one part of several, the other parts'
 * values stay NaN and the job's own tables are thrown away. */
calibval_status cv_replicate(cv_work *work, const cv_replication *replication, double **values);

/* The state of a job that runs as a part, or that merges parts. */
typedef struct cv_parts {
    int64_t part; /* from 1, or 0 when merging */
    int64_t part_count;
    calibval_result *output;             /* a part's values */
    const calibval_result *const *input; /* when merging: each part's, in order */
    int64_t *read; /* when merging: how many values have been read from each */
} cv_parts;

#endif
