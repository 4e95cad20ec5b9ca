/* Bootstrap resamples as weights. Resample k depends on the seed and k alone. */
#ifndef CV_PLAN_BOOTSTRAP_H
#define CV_PLAN_BOOTSTRAP_H

#include "data/cohort.h"
#include "fit/weights.h"

/* Many threads may draw from one plan at once. */
typedef struct cv_bootstrap cv_bootstrap;

/* Follows the options resamples (`usual` if unset; the number used is stored back),
 * resample_counts, stratify and seed. It draws clusters if there are any, else rows under sampling
 * weights, else the copies that frequencies stand for. */
calibval_status cv_bootstrap_create(cv_work *work, const cv_cohort *cohort, cv_options *options,
                                    int64_t usual, const cv_bootstrap **plan);

/* The whole weight of each of the cohort's rows in one resample, its own weight included. */
calibval_status cv_bootstrap_draw(cv_work *work, const cv_bootstrap *plan, int64_t resample,
                                  cv_weights *weights);

/* The weights of what that resample did not draw. */
calibval_status cv_bootstrap_out_of_bag(cv_work *work, const cv_bootstrap *plan, int64_t resample,
                                        cv_weights drawn, double **weight);

#endif
