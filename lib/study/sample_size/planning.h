/* The calculation of a sample size: the options that it reads and the criteria that it writes. */
#ifndef CV_STUDY_SAMPLE_SIZE_PLANNING_H
#define CV_STUDY_SAMPLE_SIZE_PLANNING_H

#include "study/job.h"

/* The papers round the normal quantile, and published sizes depend on it. */
#define CV_PLANNING_Z 1.96

typedef struct cv_planning {
    cv_work *work;
    cv_options *options;
    calibval_result *result;
    bool read[CV_OPTION_COUNT]; /* an option that is set and never read is refused */
    double event_share;         /* NaN for a continuous outcome */
    double largest;             /* of the criteria so far */
} cv_planning;

/* A number option, which becomes `usual` if it is unset. */
double cv_planning_number(cv_planning *self, cv_option_id option, double usual);
#define CV_PLANNED(self, name, usual) cv_planning_number(self, CV_OPTION_##name, usual)

/* A number option that must be set. */
calibval_status cv_planning_require(cv_planning *self, cv_option_id option, double *value);
#define CV_PLANNING_REQUIRE(self, name, value)                                                     \
    CV_TRY(cv_planning_require(self, CV_OPTION_##name, value))

/* The variance at which a 95% interval has this width. */
static inline double cv_variance_for_width(double width)
{
    double se = width / (2 * CV_PLANNING_Z);
    return se * se;
}

/* The same for the log of a ratio, whose interval is exp(log ratio +- z se). */
double cv_log_variance_for_width(double width, double ratio);

/* The least whole n from `least` up that meets a criterion which, once met, stays met. */
double cv_least_size(double least, bool (*meets)(const double *inputs, double n),
                     const double *inputs);

/* The residual degrees of freedom that put a standard deviation within a factor of `margin`. */
double cv_degrees_for_margin(double margin);

/* Adds a criterion's row, with `n` rounded up. */
void cv_planning_add(cv_planning *self, const char *criterion, double n);

calibval_status cv_plan_binary_validation(cv_planning *self);
calibval_status cv_plan_continuous_validation(cv_planning *self);
calibval_status cv_plan_time_to_event_validation(cv_planning *self);
calibval_status cv_plan_development(cv_planning *self);

#endif
