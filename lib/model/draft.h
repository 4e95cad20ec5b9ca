/* Making and revising drafts: models whose memory is a work's, for cv_model_create. */
#ifndef CV_MODEL_DRAFT_H
#define CV_MODEL_DRAFT_H

#include "model/learner.h"
#include "model/model.h"

/* The model of a recipe's fit to its whole cohort, with no imputer. It shares the learner's
 * formula and baselines. */
calibval_status cv_draft_from_learner(cv_work *work, const cv_learner *learner,
                                      calibval_model *draft);

/* Under `missing mean` or `regression`, gives a draft that has no imputer one from the cohort. */
calibval_status cv_draft_learn_imputer(cv_work *work, const cv_cohort *cohort,
                                       const cv_options *options, calibval_model *draft);

/* Drops the terms that are not `selected`, so that the model no longer asks for their columns. */
calibval_status cv_draft_prune(cv_work *work, const bool *selected, calibval_model *draft);

/* One cause's fit in a recalibration. */
typedef struct cv_recalibration {
    double intercept; /* what is added to the linear predictor once it is multiplied; NaN for
                         hazards */
    double slope;
    double log_likelihood;
    double log_likelihood_before; /* with the linear predictor as it was */
} cv_recalibration;

/* Multiplies the coefficients by `slope`, or by its maximum-likelihood estimate if it is NaN, and
 * estimates the intercept or the baseline hazard afresh. Offsets keep their coefficient of 1.
 * `fits` gets an entry per cause. */
calibval_status cv_draft_recalibrate(cv_work *work, const cv_inputs *inputs,
                                     const cv_options *options, double slope, calibval_model *draft,
                                     cv_recalibration *fits);

/* A model from a paper's table of terms and estimates, and the options of
 * calibval_validator_publish. */
calibval_status cv_draft_publish(cv_work *work, const calibval_dataset *table, cv_options *options,
                                 calibval_model *draft);

#endif
