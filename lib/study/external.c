/* External validation: predictions as they stand, with no refit. */
#include "study/assess.h"
#include "study/job.h"

static calibval_status validate(cv_job *job)
{
    cv_texts also = {0};
    cv_scored scored;
    CV_TRY(cv_scored_create(&job->work, job->dataset, job->model, &job->options, &also, job->result,
                            &scored));
    return cv_assess(&job->work, &scored, &job->options, CV_WITH_CURVES, job->result);
}

calibval_status calibval_validator_external(const calibval_validator *validator,
                                            const calibval_dataset *dataset,
                                            const calibval_model *model, calibval_result **result,
                                            calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, dataset);
    cv_job job = {.command = CV_EXTERNAL, .dataset = dataset, .model = model};
    return cv_job_run(validator, &job, validate, result, error);
}
