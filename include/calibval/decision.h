/* Decision curves on plain arrays. A patient is treated when risk >= threshold.
 *
 * `quantity` is a column of the decision_curve table, such as "net_benefit". `estimates` receives
 * one value per threshold, NaN where it is withheld. The other arguments are as in overall.h. */
#ifndef CALIBVAL_DECISION_H
#define CALIBVAL_DECISION_H

#include <calibval/status.h>

#ifdef __cplusplus
extern "C" {
#endif

calibval_status calibval_decision_binary(const char *quantity, const double *observed,
                                         const double *predicted, const double *weights,
                                         int64_t rows, const double *thresholds, int32_t count,
                                         calibval_estimate *estimates, calibval_error *error);

calibval_status calibval_decision_survival(const char *quantity, const double *time,
                                           const double *status, const double *predicted,
                                           const double *weights, int64_t rows, double horizon,
                                           const double *thresholds, int32_t count,
                                           calibval_estimate *estimates, calibval_error *error);

calibval_status calibval_decision_competing(const char *quantity, const double *time,
                                            const double *status, const double *predicted,
                                            const double *weights, int64_t rows, double horizon,
                                            const double *thresholds, int32_t count,
                                            calibval_estimate *estimates, calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
