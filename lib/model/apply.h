/* A finished model applied to a cohort. */
#ifndef CV_MODEL_APPLY_H
#define CV_MODEL_APPLY_H

#include <calibval/model.h>

#include "data/design.h"
#include "metrics/sample.h"

/* Fills in the type and the horizon from the model where the options lack them, and refuses a
 * conflict or a host's model. Adds the model's predictors to `needs`. */
calibval_status cv_model_prepare(cv_work *work, const calibval_model *model, cv_options *options,
                                 cv_needs *needs);

/* One set of predictions per horizon of the options, or one if there is none. Missing predictors
 * follow the model's own rule, then the option `missing`. */
calibval_status cv_model_apply(cv_work *work, const calibval_model *model, const cv_cohort *cohort,
                               const cv_options *options, cv_predictions *predictions);

/* The same for inputs that are at hand. */
calibval_status cv_model_apply_inputs(cv_work *work, const calibval_model *model,
                                      const cv_inputs *inputs, const cv_numbers *horizons,
                                      cv_predictions *predictions);

/* The predictors as cv_model_apply reads them. */
calibval_status cv_model_inputs(cv_work *work, const calibval_model *model, const cv_cohort *cohort,
                                const cv_options *options, cv_inputs *inputs);

/* Each cause's linear predictor, in new arrays. */
calibval_status cv_model_linear(cv_work *work, const calibval_model *model, const cv_inputs *inputs,
                                double **linear);

#endif
