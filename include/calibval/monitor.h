/* The streaming monitor of a deployed model. It takes a prediction now and its outcome later, and
 * raises an alarm when calibration drifts. Many threads may feed one monitor at once. */
#ifndef CALIBVAL_MONITOR_H
#define CALIBVAL_MONITOR_H

#include <calibval/validator.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct calibval_monitor calibval_monitor;

/* Takes its settings from the options of the monitor command. */
calibval_status calibval_monitor_create(const calibval_validator *validator,
                                        calibval_monitor **monitor, calibval_error *error);

/* Accepts NULL. */
void calibval_monitor_free(calibval_monitor *monitor);

/* Holds `prediction` until the outcome with the same `id` arrives. */
calibval_status calibval_monitor_add_prediction(calibval_monitor *monitor, const char *id,
                                                double prediction, calibval_error *error);

/* Scores the pending prediction `id` and forgets it. `*alarm`, which may be NULL, becomes 1 if
 * this outcome raised an alarm and 0 if not. */
calibval_status calibval_monitor_add_outcome(calibval_monitor *monitor, const char *id,
                                             double observed, int32_t *alarm,
                                             calibval_error *error);

/* Forgets a pending prediction whose outcome will never come. */
calibval_status calibval_monitor_discard(calibval_monitor *monitor, const char *id,
                                         calibval_error *error);

/* The counts, statistics, limit and last alarm so far. The caller frees the result. */
calibval_status calibval_monitor_summarise(calibval_monitor *monitor, calibval_result **result,
                                           calibval_error *error);

/* Versioned JSON of the whole state: a restart changes nothing. Saving is atomic. */
calibval_status calibval_monitor_save(calibval_monitor *monitor, const char *path,
                                      calibval_error *error);
calibval_status calibval_monitor_load(const char *path, calibval_monitor **monitor,
                                      calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
