#include "engine/replicate.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

typedef struct batches {
    const cv_replication *replication;
    int64_t first_batch;
    double *values;
} batches;

static calibval_status run_batch(void *context, cv_work *work, int64_t task, void **output)
{
    const batches *self = context;
    const cv_replication *replication = self->replication;
    int64_t first = (self->first_batch + task) * replication->batch_width;
    int32_t count = (int32_t)CV_MIN(replication->batch_width, replication->resamples - first);
    return replication->run(replication->context, work, first, count,
                            self->values + first * replication->value_count, output);
}

static calibval_status commit_batch(void *context, cv_work *work, int64_t task, void *output)
{
    const cv_replication *replication = ((const batches *)context)->replication;
    return replication->commit(replication->context, work, task, output);
}

/* Where part `part`, from 0, starts: in batches, and in values. */
static int64_t part_batch(const cv_replication *replication, int64_t part, int64_t part_count)
{
    int64_t batch_count =
        (replication->resamples + replication->batch_width - 1) / replication->batch_width;
    return batch_count * part / part_count;
}

static int64_t part_value(const cv_replication *replication, int64_t part, int64_t part_count)
{
    int64_t resample = part_batch(replication, part, part_count) * replication->batch_width;
    return CV_MIN(resample, replication->resamples) * replication->value_count;
}

/* A part's values stand in one column, replication after replication. */
static calibval_status read_parts(cv_work *work, cv_parts *parts, const cv_replication *replication,
                                  double *values)
{
    for (int64_t part = 0; part < parts->part_count; part++) {
        const calibval_table *table = calibval_result_find_table(parts->input[part], "part");
        const double *stored =
            calibval_table_numbers(table, calibval_table_find_column(table, "value"));
        int64_t from = part_value(replication, part, parts->part_count);
        int64_t count = part_value(replication, part + 1, parts->part_count) - from;
        if (count == 0) {
            continue;
        }
        if (!stored || calibval_table_row_count(table) - parts->read[part] < count) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "part %lld is of another job: it has too few values",
                           (long long)part + 1);
        }
        memcpy(values + from, stored + parts->read[part], count * sizeof *values);
        parts->read[part] += count;
    }
    return CALIBVAL_OK;
}

static void write_part(cv_parts *parts, const cv_replication *replication, const double *values)
{
    calibval_table *table = cv_result_table(parts->output, "part");
    int64_t end = part_value(replication, parts->part, parts->part_count);
    for (int64_t i = part_value(replication, parts->part - 1, parts->part_count); i < end; i++) {
        cv_table_add_row(table);
        cv_table_set_number(table, "value", values[i]);
    }
}

calibval_status cv_replicate(cv_work *work, const cv_replication *replication, double **values)
{
    cv_parts *parts = work->parts;
    if (parts && replication->commit) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "instability cannot run in parts; run it on one machine");
    }
    int64_t total = replication->resamples * replication->value_count;
    if (total > CV_MAX_RESAMPLE_VALUES) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "%lld resamples of %lld values each are more than the limit of %d values; "
                       "ask for fewer resamples or thresholds",
                       (long long)replication->resamples, (long long)replication->value_count,
                       CV_MAX_RESAMPLE_VALUES);
    }
    CV_NEW(&work->arena, *values, total);
    for (int64_t i = 0; i < total; i++) {
        (*values)[i] = NAN;
    }
    if (parts && parts->input) {
        return read_parts(work, parts, replication, *values);
    }
    int64_t part = parts ? parts->part - 1 : 0;
    int64_t part_count = parts ? parts->part_count : 1;
    batches context = {replication, part_batch(replication, part, part_count), *values};
    cv_tasks tasks = {.count = part_batch(replication, part + 1, part_count) - context.first_batch,
                      .context = &context,
                      .run = run_batch,
                      .commit = replication->commit ? commit_batch : NULL,
                      .calling_thread_only = replication->calling_thread_only};
    work->parts = NULL; /* a replication inside a resample is part of that resample */
    calibval_status status = cv_tasks_run(work, &tasks);
    work->parts = parts;
    if (status == CALIBVAL_OK && parts) {
        write_part(parts, replication, *values);
    }
    return status;
}
