/* The tables that show how far predictions tell the outcomes apart, for every type of outcome. */
#ifndef CV_METRICS_DISCRIMINATION_DESCRIBE_H
#define CV_METRICS_DISCRIMINATION_DESCRIBE_H

#include "metrics/evaluate.h"

/* The table `distribution`. Time-to-event rows are classed by their state at the horizon. */
calibval_status cv_distribution_describe(cv_work *work, const cv_sample *sample,
                                         calibval_result *result);

/* The table `roc_curve`, thinned to about 200 points. `cases` and `controls` say how much one copy
 * of each row counts as either; the sample's weights multiply them. A NULL `controls` stands for
 * 1 - cases. Without both kinds there is no table. */
void cv_roc_describe(const cv_work *work, const cv_sample *sample, const double *cases,
                     const double *controls, calibval_result *result);

#endif
