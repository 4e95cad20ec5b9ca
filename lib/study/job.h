/* What every job does around its own work: check, set up, record the options, clean up. */
#ifndef CV_STUDY_JOB_H
#define CV_STUDY_JOB_H

#include <calibval/validator.h>

#include "base/options.h"
#include "base/result.h"
#include "base/work.h"

typedef struct cv_job {
    cv_work work;
    cv_options options; /* the job's own copy: defaults that it settles are recorded */
    cv_command command;
    calibval_result *result;
    const calibval_dataset *dataset;
    const calibval_model *model;
    void *context; /* any other arguments */
} cv_job;

/* Runs `body` on `job`, of which the caller sets command, dataset, model and context. `result`
 * may be NULL if the caller has no use for it. */
calibval_status cv_job_run(const calibval_validator *validator, cv_job *job,
                           calibval_status (*body)(cv_job *job), calibval_result **result,
                           calibval_error *error);

const cv_options *cv_validator_options(const calibval_validator *validator);

#endif
