/* What overfitting adds to the error of an internal validation. */
#ifndef CV_STUDY_OVERFITTING_H
#define CV_STUDY_OVERFITTING_H

#include "model/learner.h"

/* Widens the intervals in the table `measures`, which a bootstrap or, if `held_out`, folds gave. */
void cv_widen_for_overfitting(const cv_learner *learner, bool held_out, calibval_result *result);

#endif
