/* What the jobs that make a model share: fit, update and publish. */
#ifndef CV_STUDY_MODEL_JOB_H
#define CV_STUDY_MODEL_JOB_H

#include "model/draft.h"
#include "study/job.h"

/* Runs a job whose `make` sets a draft, and hands out the model. Either output may be NULL. */
calibval_status cv_model_job_run(const calibval_validator *validator, cv_job *job,
                                 calibval_status (*make)(cv_job *job, calibval_model *draft),
                                 calibval_model **model, calibval_result **result,
                                 calibval_error *error);

/* The covariance of one cause's coefficients in the design of a recipe's fit to its whole cohort:
 * the sandwich if cv_needs_sandwich, else the inverse information. */
bool cv_needs_sandwich(cv_model_kind kind, const cv_outcome *outcome);
calibval_status cv_learner_covariance(cv_work *work, const cv_learner *learner, int32_t cause,
                                      double **covariance, double *degrees);

/* Adds the tables `coefficients` and, for a hazard model, `baseline`. If `learner` is not NULL the
 * draft has its columns. Standard errors come from it, unless `withheld` says why there are none.
 */
calibval_status cv_describe_model(cv_job *job, const calibval_model *draft, const cv_inputs *inputs,
                                  const cv_learner *learner, const char *withheld);

/* Adds the measures and curves of a model in the cohort to which it was fitted. */
calibval_status cv_assess_apparent(cv_job *job, const calibval_model *draft,
                                   const cv_inputs *inputs);

#endif
