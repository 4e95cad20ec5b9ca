/* Many maximum-likelihood fits of one problem that differ only in their weights. */
#ifndef CV_FIT_BATCH_H
#define CV_FIT_BATCH_H

#include "fit/newton.h"
#include "fit/weights.h"

/* What the fits share, from the converged fit to all the data. Many threads may read it. */
typedef struct cv_batch_solver cv_batch_solver;

/* `weight` is that of `full`. `problem` and `full` must outlive the solver. */
calibval_status cv_batch_solver_create(cv_work *work, const cv_problem *problem,
                                       const double *weight, const cv_fit *full,
                                       const cv_batch_solver **solver);

/* How many fits to run together. It depends on the problem alone, since the bits depend on it. */
int32_t cv_batch_width(const cv_problem *problem);

/* Fits each of `count` samples to within 1e-5 standard errors. Columns that the full fit left
 * out stay out. A sample that does not settle goes to cv_newton_fit. */
calibval_status cv_batch_fit(cv_work *work, const cv_batch_solver *solver,
                             const cv_weights *weights, int32_t count, cv_fit *fits);

#endif
