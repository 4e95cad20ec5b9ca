/* Multiple imputation of a model's predictors by chained equations. */
#ifndef CV_STUDY_POPULATIONS_CHAINED_H
#define CV_STUDY_POPULATIONS_CHAINED_H

#include "data/design.h"
#include "study/populations/population.h"

/* Replaces the population's rows by a copy for each imputation, and gives the predictors' values
 * for those rows. With nothing missing the population stays as it is. The equations hold the
 * predictors, the option `auxiliary` and the outcome; for time to event that is each cause's
 * indicator and cumulative hazard (White and Royston 2009). */
calibval_status cv_impute_chained(cv_work *work, const calibval_model *model, cv_options *options,
                                  calibval_result *result, cv_population *population,
                                  cv_inputs *inputs);

#endif
