#include "study/job.h"

#include <sched.h>

#include "base/option_list.h"
#include "data/cohort.h"
#include "numeric/matrix.h"
#include "numeric/sort.h"
#include "study/parts.h"
#include "study/validator.h"

static int32_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? CV_MIN(CPU_COUNT(&cores), CV_MAX_THREADS)
               : 1;
}

/* Puts the horizons in ascending order, and with them the lists that have an item for each. */
static calibval_status order_horizons(cv_work *work, cv_options *options)
{
    int32_t count = options->horizon.count;
    if (count < 2) {
        return CALIBVAL_OK;
    }
    if (count > CV_MAX_HORIZONS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT, "horizon has %d times; the limit is %d",
                       count, CV_MAX_HORIZONS);
    }
    cv_row *order;
    double *sorted;
    CV_NEW(&work->arena, order, count);
    CV_NEW(&work->arena, sorted, count);
    CV_TRY(cv_sort_order(work, options->horizon.items, count, order, sorted));
    for (int32_t h = 1; h < count; h++) {
        if (sorted[h] == sorted[h - 1]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION, "horizon has %g twice", sorted[h]);
        }
    }
    options->horizon.items = sorted;
    if (options->baseline_survival.count == count) {
        CV_TRY(cv_take_numbers(work, order, count,
                               (const double **)&options->baseline_survival.items));
    }
    cv_texts given = options->prediction;
    if (given.count % count == 0) {
        CV_NEW(&work->arena, options->prediction.items, given.count);
        for (int32_t i = 0; i < given.count; i++) {
            options->prediction.items[i] = given.items[i - i % count + order[i % count]];
        }
    }
    return CALIBVAL_OK;
}

static calibval_status set_up(const calibval_validator *validator, cv_job *job)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    *options = validator->options;
    for (int option = 0; option < CV_OPTION_COUNT; option++) {
        if (options->given[option] && !(cv_option_describe(option)->commands & job->command)) {
            CV_TRY(cv_options_restore(options, &work->arena, option));
        }
    }
    if (options->instruction_set > (int32_t)work->instruction_set) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "option instruction_set: this processor has no %s",
                       CV_CHOICE(instruction_set, options->instruction_set).text);
    }
    if (options->instruction_set != CV_ISA_AUTO) {
        work->instruction_set = options->instruction_set;
    }
    work->threads = options->threads > 0 ? (int32_t)options->threads : core_count();
    work->progress_interval = options->progress_interval;
    work->progress = validator->progress;
    work->progress_context = validator->progress_context;
    CV_TRY(cv_blas_prepare(work));
    CV_TRY(order_horizons(work, options));
    return cv_result_create(&job->result);
}

static const char *main_table(cv_command command)
{
    switch (command) {
    case CV_FIT:
        return "coefficients";
    case CV_PREDICT:
        return "predictions";
    case CV_UPDATE:
        return "update";
    case CV_MONITOR:
        return "windows";
    case CV_POOL:
        return "pooled";
    case CV_SPLIT:
        return "splits";
    default:
        return "measures";
    }
}

static calibval_status run(const calibval_validator *validator, cv_job *job,
                           calibval_status (*body)(cv_job *job), cv_parts *parts)
{
    CV_TRY(set_up(validator, job));
    CV_TRY(cv_parts_begin(validator, job, parts));
    CV_TRY(cv_work_poll(&job->work));
    CV_TRY(body(job));
    cv_result_put_first(job->result, main_table(job->command));
    CV_TRY(cv_options_record(&job->options, job->command, job->result));
    return parts->part_count > 0 ? cv_parts_end(validator, job, parts) : CALIBVAL_OK;
}

calibval_status cv_job_run(const calibval_validator *validator, cv_job *job,
                           calibval_status (*body)(cv_job *job), calibval_result **result,
                           calibval_error *error)
{
    if (result) {
        *result = NULL;
    }
    if (!validator) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "%s: validator is NULL",
                       cv_command_name(job->command));
    }
    job->work = cv_work_start(error);
    job->result = NULL;
    cv_parts parts = {0};
    calibval_status status = run(validator, job, body, &parts);
    if (status == CALIBVAL_OK && result) {
        *result = job->result;
    } else {
        calibval_result_free(job->result);
    }
    job->result = NULL;
    job->work.parts = NULL;
    calibval_result_free(parts.output);
    return cv_work_finish(&job->work, status);
}
