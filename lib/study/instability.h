/* The tables on how unstable the predictions are. */
#ifndef CV_STUDY_INSTABILITY_H
#define CV_STUDY_INSTABILITY_H

#include "engine/optimism.h"

/* Adds `instability`, the measure instability_mape, and with keep_predictions `instability_rows`.
 */
calibval_status cv_instability_write(cv_work *work, const cv_optimism *optimism,
                                     const cv_optimism_horizon *horizon, const cv_options *options,
                                     calibval_result *result);

/* A new row of a table, with the horizon if there are several. */
calibval_table *cv_optimism_row(const cv_optimism *optimism, const cv_optimism_horizon *horizon,
                                calibval_result *result, const char *table);

#endif
