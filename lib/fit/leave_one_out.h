/* Leave-one-out predictions of a linear or logistic model without refitting it. */
#ifndef CV_FIT_LEAVE_ONE_OUT_H
#define CV_FIT_LEAVE_ONE_OUT_H

#include "fit/newton.h"

/* Writes each row's linear predictor from the fit to all other rows, given the converged fit to
 * all of them under `weight`. It is exact for least squares, and for a logistic model within 1e-5
 * standard errors, as a batched refit is. A row that is too influential for that gets NaN and needs
 * its own refit. Equal rows get equal bits. Leaves nothing in the arena. */
calibval_status cv_leave_one_out(cv_work *work, const cv_problem *problem, const double *weight,
                                 const cv_fit *fit, double *held_out);

#endif
