/* The option `by`. */
#ifndef CV_STUDY_POPULATIONS_SUBGROUPS_H
#define CV_STUDY_POPULATIONS_SUBGROUPS_H

#include "study/populations/population.h"

/* The columns of one item of `by`: several for an intersection, a:b. */
calibval_status cv_subgroup_columns(cv_work *work, const calibval_dataset *dataset,
                                    const char *item, cv_texts *columns);

/* Adds the subgroups' tables to a result that has the whole population's measures. */
calibval_status cv_subgroups_assess(cv_work *work, const cv_population *population,
                                    const cv_options *options, calibval_result *result);

#endif
