/* Each patient's predicted risk over time, from 0 to the horizon.
 *
 * The curve passes through the patient's predicted risk at each horizon. Between two horizons the
 * cumulative hazard -log(1 - risk) rises in a shape that all patients share: that of the model's
 * baseline hazard if the sample has it, which makes the curves the model's own, else that of the
 * observed risk in the sample. */
#ifndef CV_METRICS_RISK_CURVES_H
#define CV_METRICS_RISK_CURVES_H

#include "fit/hazard.h"
#include "metrics/life_table.h"
#include "metrics/sample.h"

/* The time after `from`, up to and with `to`. The first stretch has time 0 too. */
typedef struct cv_stretch {
    double from;
    double to;
    double hazard_from; /* of the shape */
    double hazard_to;
    const double *risk_from; /* per row; NULL for zeros */
    const double *risk_to;
} cv_stretch;

typedef struct cv_risk_curves {
    cv_baseline shape;
    bool observed_shape; /* then it has a value at each step of the life table */
    int32_t count;
    cv_stretch *stretches; /* in time order */
} cv_risk_curves;

calibval_status cv_risk_curves_create(cv_work *work, const cv_sample *sample,
                                      const cv_life_table *table, cv_risk_curves *curves);

/* The share of a stretch's rise that is still to come where the shape is at `hazard`. */
static inline double cv_stretch_remaining(const cv_stretch *stretch, double hazard)
{
    double rise = stretch->hazard_to - stretch->hazard_from;
    return rise > 0 ? (stretch->hazard_to - hazard) / rise : 1;
}

/* Sets, for each row, what makes 1 - risk equal to survival * exp(rise * remaining). Returns the
 * greatest rise. The series of exp then parts patients from times, so that a sum over both costs
 * their number and not their product. */
double cv_stretch_describe(const cv_work *work, const cv_stretch *stretch, int64_t rows,
                           double *survival, double *rise);

/* How many terms of the series of exp(rise * remaining) leave an error below 1e-10 in 1 - risk. */
int32_t cv_series_length(double rise);

#endif
