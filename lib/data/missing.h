/* Which rows stay when values are missing. */
#ifndef CV_DATA_MISSING_H
#define CV_DATA_MISSING_H

#include "data/cohort.h"

/* Refuses or drops the cohort's rows that lack a value in any of `complete`, as the option
 * `missing` says. Unless `result` is NULL, it gets the table `missing`, which counts `imputed` too,
 * and a note if rows were dropped. Only `source`, `finite` and the number of rows are changed. */
calibval_status cv_missing_apply(cv_work *work, const cv_options *options, cv_texts complete,
                                 cv_texts imputed, calibval_result *result, cv_cohort *cohort);

#endif
