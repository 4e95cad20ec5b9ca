/* The two kinds of internal validation. */
#ifndef CV_STUDY_INTERNAL_H
#define CV_STUDY_INTERNAL_H

#include "model/learner.h"
#include "plan/folds.h"
#include "study/job.h"

/* The methods bootstrap, 632 and 632plus. */
calibval_status cv_validate_by_bootstrap(cv_job *job, const cv_learner *learner);

/* Every other method. */
calibval_status cv_validate_by_folds(cv_job *job, const cv_learner *learner,
                                     const cv_fold_plan *plan);

/* The bootstrap-corrected calibration slope, for uniform shrinkage. Fails if it is withheld. */
calibval_status cv_corrected_slope(cv_job *job, const cv_learner *learner, double *slope);

#endif
