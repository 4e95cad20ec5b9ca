/* Firth's (1993) penalty: maximise log-likelihood + log det(information) / 2. The maximum is finite
 * under separation, for logistic and for hazard models. */
#ifndef CV_FIT_FIRTH_H
#define CV_FIT_FIRTH_H

#include "fit/newton.h"

/* As cv_newton_fit, for any family but least squares. The fit's log-likelihood and information are
 * without the penalty. */
calibval_status cv_firth_fit(cv_work *work, const cv_problem *problem, const double *weight,
                             const bool *excluded, const double *start, cv_fit *fit);

#endif
