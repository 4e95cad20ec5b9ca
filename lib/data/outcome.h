/* The outcome column, decoded. */
#ifndef CV_DATA_OUTCOME_H
#define CV_DATA_OUTCOME_H

#include "data/cohort.h"

/* Sets cohort->outcome.observed from the options type, outcome and event. The cohort's rows have no
 * missing outcome. `result` may be NULL. */
calibval_status cv_outcome_decode(cv_work *work, const cv_options *options, calibval_result *result,
                                  cv_cohort *cohort);

#endif
