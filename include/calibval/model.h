/* Models: fitted, published, loaded, or a host's own through callbacks. A model never changes, and
 * many threads may use one at once. calibval_validator_fit and calibval_validator_publish make
 * them too. */
#ifndef CALIBVAL_MODEL_H
#define CALIBVAL_MODEL_H

#include <calibval/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct calibval_model calibval_model;

/* Accepts NULL. */
void calibval_model_free(calibval_model *model);

/* binary, continuous, survival or competing. Static text; NULL for NULL. */
const char *calibval_model_type(const calibval_model *model);

/* Versioned JSON with exact doubles. Saving is atomic. Free `json` with calibval_text_free. */
calibval_status calibval_model_save(const calibval_model *model, const char *path,
                                    calibval_error *error);
calibval_status calibval_model_load(const char *path, calibval_model **model,
                                    calibval_error *error);
calibval_status calibval_model_format(const calibval_model *model, char **json,
                                      calibval_error *error);
calibval_status calibval_model_parse(const char *json, int64_t length, calibval_model **model,
                                     calibval_error *error);

/* The columns that the model reads, in the order that calibval_model_predict takes them. */
int32_t calibval_model_predictor_count(const calibval_model *model);
const char *calibval_model_predictor_name(const calibval_model *model, int32_t predictor);

/* How many levels a predictor has, 0 if it is a number, and their names, the reference first. */
int32_t calibval_model_level_count(const calibval_model *model, int32_t predictor);
const char *calibval_model_level_name(const calibval_model *model, int32_t predictor,
                                      int32_t level);

/* The number that stands for `level` of a categorical predictor in calibval_model_predict. It
 * fails for a predictor that is a number. */
calibval_status calibval_model_find_level(const calibval_model *model, const char *predictor,
                                          const char *level, double *value, calibval_error *error);

/* Predicts for one patient, and allocates nothing. `values` has one number per predictor; NaN is
 * missing. `horizon` is for time-to-event models, where NaN means the model's own. */
calibval_status calibval_model_predict(const calibval_model *model, const double *values,
                                       int32_t count, double horizon, double *prediction,
                                       calibval_error *error);

/* A host's own model. The host keeps its predictors: `rows` are positions in the dataset, from 0.
 * Callbacks run on the calling thread and return 0 for success.
 *
 * fit trains on `rows`, where row i stands for weights[i] copies, and sets `*fitted` to whatever
 * predict needs. `observed` has those rows' outcomes: the value; 0 or 1; or 0 for censored, 1 for
 * the event and 2 for a competing one. `time` is NULL unless the outcome is a time to event.
 * predict writes each row's risk or value. For time to event that is the risk by `horizon` or,
 * where `horizon` is NaN, any score that rises with risk.
 * release is called once for each successful fit. */
typedef int32_t (*calibval_fit_callback)(void *context, const int64_t *rows, const double *weights,
                                         const double *observed, const double *time, int64_t count,
                                         void **fitted);
typedef int32_t (*calibval_predict_callback)(void *context, void *fitted, const int64_t *rows,
                                             int64_t count, double horizon, double *predictions);
typedef void (*calibval_release_callback)(void *context, void *fitted);

/* Wraps the callbacks for calibval_validator_internal. `release` may be NULL. */
calibval_status calibval_model_create_host(calibval_fit_callback fit,
                                           calibval_predict_callback predict,
                                           calibval_release_callback release, void *context,
                                           calibval_model **model, calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
