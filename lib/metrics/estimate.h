/* One estimate, its interval, and the reason when a part of it is withheld. */
#ifndef CV_METRICS_ESTIMATE_H
#define CV_METRICS_ESTIMATE_H

#include "base/result.h"
#include "data/cohort.h"
#include "metrics/measure.h"

typedef struct cv_estimate {
    double estimate; /* NaN where withheld or not applicable, like the next four */
    double se;       /* on the estimate's own scale */
    double lower;
    double upper;
    double p_value;
    double degrees;     /* of the t distribution behind the interval; infinite for the normal */
    const char *status; /* static text: NULL if all is there, else why not, such as "no events" */
} cv_estimate;

/* The value alone. One that is not finite is withheld. */
cv_estimate cv_estimate_of(double value);
cv_estimate cv_estimate_withheld(const char *why);

double cv_scale_forward(cv_scale scale, double value);
double cv_scale_back(cv_scale scale, double value);
double cv_scale_derivative(cv_scale scale, double value);

/* Sets `se`, and from it the interval on `scale` and the p-value against `ideal` (NaN for none).
 * A standard error that is not finite and positive is withheld, with a status. */
void cv_estimate_set_error(cv_estimate *self, double se, double degrees, cv_scale scale,
                           double ideal, double level);

/* The same with no p-value, for many estimates that share one cv_critical_value. */
double cv_critical_value(double level, double degrees);
void cv_estimate_set_interval(cv_estimate *self, double se, double degrees, cv_scale scale,
                              double critical);

/* Wilson's interval for a share of `patients` independent ones, which also holds at 0 and 1. */
void cv_estimate_set_wilson(cv_estimate *self, double patients, double critical);

/* The standard error that `influence` implies under the outcome's weights and clusters. An
 * influence is d estimate / d weight for each row, times any small-sample factor, so that for
 * independent rows the variance is the sum of weight * influence^2. Leaves nothing in the arena. */
calibval_status cv_influence_error(cv_work *work, const cv_outcome *outcome,
                                   const double *influence, double *se, double *degrees);

/* The same sum, for an influence that comes a run of rows at a time. */
typedef struct cv_variance {
    const cv_outcome *outcome;
    double squares;
    double *cluster_totals;
} cv_variance;

calibval_status cv_variance_start(cv_work *work, const cv_outcome *outcome, cv_variance *self);
void cv_variance_add(const cv_work *work, cv_variance *self, int64_t first, int64_t count,
                     const double *influence);
void cv_variance_finish(cv_variance *self, double *se, double *degrees);

/* Whether the rows are independent copies, so that classical standard errors hold. */
static inline bool cv_is_plain(const cv_outcome *outcome)
{
    return !outcome->cluster && !outcome->sampling_weights;
}

/* A sum of weights in the table's last row: an integer, unless they are sampling weights. */
void cv_table_set_count(calibval_table *table, const cv_outcome *outcome, const char *column,
                        double count);

/* Sets the columns estimate, se, lower, upper, p_value and status of the table's last row. */
void cv_estimate_write(const cv_estimate *self, calibval_table *table);

#endif
