/* Discrimination on plain arrays, for a host that wants one number.
 *
 * `measure` is a name such as "c_statistic". `weights` are frequencies, or NULL. A measure that
 * is withheld fails with CALIBVAL_NOT_ESTIMABLE and the reason. */
#ifndef CALIBVAL_DISCRIMINATION_H
#define CALIBVAL_DISCRIMINATION_H

#include <calibval/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `observed` is 0 or 1, and `predicted` a risk. */
calibval_status calibval_discrimination_binary(const char *measure, const double *observed,
                                               const double *predicted, const double *weights,
                                               int64_t rows, calibval_estimate *estimate,
                                               calibval_error *error);

calibval_status calibval_discrimination_continuous(const char *measure, const double *observed,
                                                   const double *predicted, const double *weights,
                                                   int64_t rows, calibval_estimate *estimate,
                                                   calibval_error *error);

/* `status` is 0 if censored and 1 for the event. `predicted` is the risk by `horizon`, which may
 * be NaN for a measure of ranks. */
calibval_status calibval_discrimination_survival(const char *measure, const double *time,
                                                 const double *status, const double *predicted,
                                                 const double *weights, int64_t rows,
                                                 double horizon, calibval_estimate *estimate,
                                                 calibval_error *error);

/* The same, where status 2 is a competing event. */
calibval_status calibval_discrimination_competing(const char *measure, const double *time,
                                                  const double *status, const double *predicted,
                                                  const double *weights, int64_t rows,
                                                  double horizon, calibval_estimate *estimate,
                                                  calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
