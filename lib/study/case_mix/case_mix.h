/* Case mix (Debray and others 2015), and concordances that are adjusted for it. */
#ifndef CV_STUDY_CASE_MIX_CASE_MIX_H
#define CV_STUDY_CASE_MIX_CASE_MIX_H

#include "model/apply.h"
#include "study/job.h"
#include "study/populations/population.h"

/* Adds the table `case_mix` for the first model at the longest horizon. `inputs` are those of the
 * job's model, if it has one. */
calibval_status cv_case_mix_assess(cv_job *job, const cv_population *population,
                                   const cv_inputs *inputs);

/* The rest is for the parts of that. */

/* The patients of one study. */
typedef struct cv_study {
    cv_outcome outcome;
    cv_predictions predictions;
    cv_matrix columns; /* the model's, in the user's units; none without a model */
} cv_study;

/* The concordance that the predictions would have in these patients if they were right (van
 * Klaveren and others 2016). */
calibval_status cv_model_based_concordance(cv_work *work, const cv_study *study, double level,
                                           cv_estimate *estimate);

/* The concordance of the pairs that share a stratum. */
calibval_status cv_within_concordance(cv_work *work, const cv_study *study, const cv_factor *strata,
                                      double level, cv_estimate *estimate);

/* The c-statistic of a logistic model that tells the two studies apart by their predictors and
 * outcomes. */
calibval_status cv_membership_concordance(cv_work *work, const cv_study *studies, double level,
                                          cv_estimate *estimate);

/* The second study's mean linear predictor less the first's, and the ratio of their spreads. */
calibval_status cv_linear_shift(cv_work *work, const cv_study *studies, double level,
                                cv_estimate *shift, cv_estimate *ratio);

#endif
