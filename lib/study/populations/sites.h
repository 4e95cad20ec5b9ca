/* The option `site`. */
#ifndef CV_STUDY_POPULATIONS_SITES_H
#define CV_STUDY_POPULATIONS_SITES_H

#include "study/populations/population.h"

/* Adds the tables `sites` and `pooled` to a result that has the whole population's measures. */
calibval_status cv_sites_assess(cv_work *work, const cv_population *population,
                                const cv_options *options, calibval_result *result);

#endif
