/* What became of each refit, as a few numbers that can be stored per sample and tallied later. */
#ifndef CV_ENGINE_FIT_FACTS_H
#define CV_ENGINE_FIT_FACTS_H

#include "base/result.h"
#include "model/learner.h"

int32_t cv_fit_fact_count(const cv_learner *learner);

/* Call it after predicting, which can fail too. */
void cv_fit_facts_write(const cv_learner *learner, const cv_trained *trained, double *facts);

/* Adds notes on the fits that failed, separated or lost a column, and the table `selection`. Fit k
 * has its facts at facts + k * stride. `samples` is what they are called, such as "resamples". */
void cv_fit_facts_report(const cv_learner *learner, const double *facts, int64_t stride,
                         int64_t count, const char *samples, calibval_result *result);

#endif
