/* The validation of fixed predictions in one population. External validation, a fit's apparent
 * performance, pooled held-out predictions, subgroups, sites and windows all come here. */
#ifndef CV_STUDY_ASSESS_ASSESS_H
#define CV_STUDY_ASSESS_ASSESS_H

#include "metrics/evaluate.h"
#include "study/assess/scored.h"

typedef enum cv_detail {
    CV_MEASURES_ONLY, /* the table `measures` */
    CV_WITH_CURVES    /* also comparisons and, as the option `curves` says, curves and groups */
} cv_detail;

/* What the option `curves` comes to: whoever names the measures gets those alone. */
bool cv_wants_curves(const cv_options *options);

/* Adds the tables to `result`, with the columns `model` and `horizon` where there are several,
 * and intervals as the options say. Leaves nothing in the arena. */
calibval_status cv_assess(cv_work *work, const cv_scored *scored, cv_options *options,
                          cv_detail detail, calibval_result *result);

#endif
