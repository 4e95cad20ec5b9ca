/* The calibration line: the regression of the outcome on the linear predictor. */
#ifndef CV_METRICS_CALIBRATION_LINE_H
#define CV_METRICS_CALIBRATION_LINE_H

#include "metrics/uncensored.h"

#define CV_LINE_MEASURES                                                                           \
    (CV_SET(calibration_intercept) | CV_SET(calibration_slope) | CV_SET(g_index))

/* The outcome's logit or mean is height + slope * (linear - centre). */
typedef struct cv_line {
    const char *withheld; /* why there is no line, or NULL */
    bool flat;            /* that is only because the predictions do not vary */
    double centre;
    double height;
    double slope;
    double inverse[3]; /* of the information: for the height, for both, and for the slope */
    double dispersion; /* 1, or the residual variance */
} cv_line;

/* Without `errors`, the last two fields may be left unset. */
calibval_status cv_line_fit(cv_work *work, const cv_summary *summary, bool errors, cv_line *line);

/* Why a binary outcome has no regression on the logit at all, or NULL. */
const char *cv_logistic_obstacle(const cv_summary *summary);

/* The intercept of the logistic regression with the logit as offset, and its information. There
 * must be no obstacle. */
double cv_offset_fit(const cv_work *work, const cv_summary *summary, double *information);

/* Records those that are wanted of CV_LINE_MEASURES and a binary calibration-in-the-large. */
calibval_status cv_line_measures(cv_work *work, const cv_summary *summary, const cv_line *line,
                                 cv_evaluation *evaluation);

#endif
