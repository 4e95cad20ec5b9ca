/* Random-effects meta-analysis of the estimates of sites or studies. */
#ifndef CV_STUDY_POOL_H
#define CV_STUDY_POOL_H

#include "base/options.h"
#include "base/result.h"
#include "base/work.h"

/* Adds the table `pooled` to `result`. `sites` has a row per site and measure, with the columns
 * measure, estimate and se, and model and horizon where there are several; it may belong to
 * `result`. Concordances, O/E, the slope, calibration-in-the-large, r2 and rmse are pooled, or
 * those that the option `measures` names. A site without a standard
 * error is left out, and the status says so. Leaves nothing in the arena. */
calibval_status cv_pool_sites(cv_work *work, const calibval_table *sites, const cv_options *options,
                              calibval_result *result);

/* The variance of a c-statistic from counts alone (Newcombe 2006, method 4). */
double cv_newcombe_variance(double c, double patients, double events);

#endif
