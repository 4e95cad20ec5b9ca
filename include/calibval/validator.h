/* Validators: a set of options, and the jobs that they steer.
 *
 * Create one, set options by name, run any number of jobs, and free it. A job reads the options
 * that apply to it and does not change the validator, so many threads may run jobs on one at once.
 * The caller frees each result and model that a job returns. */
#ifndef CALIBVAL_VALIDATOR_H
#define CALIBVAL_VALIDATOR_H

#include <calibval/dataset.h>
#include <calibval/model.h>
#include <calibval/result.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct calibval_validator calibval_validator;

calibval_status calibval_validator_create(calibval_validator **validator, calibval_error *error);

/* Accepts NULL. */
void calibval_validator_free(calibval_validator *validator);

/* Sets any option but a dataset from its text, as on the command line: a list is separated by
 * commas, and `backticks` guard a name that has one. NULL restores the default. */
calibval_status calibval_validator_set_text(calibval_validator *validator, const char *option,
                                            const char *value, calibval_error *error);

/* Sets a number, an integer, a flag (0 or 1), a list of one number, or text that is a number. */
calibval_status calibval_validator_set_number(calibval_validator *validator, const char *option,
                                              double value, calibval_error *error);

calibval_status calibval_validator_set_texts(calibval_validator *validator, const char *option,
                                             const char *const *values, int32_t count,
                                             calibval_error *error);

calibval_status calibval_validator_set_numbers(calibval_validator *validator, const char *option,
                                               const double *values, int32_t count,
                                               calibval_error *error);

/* Borrows `dataset`, which must outlive the jobs that read it. NULL unsets the option. */
calibval_status calibval_validator_set_dataset(calibval_validator *validator, const char *option,
                                               const calibval_dataset *dataset,
                                               calibval_error *error);

/* Called now and then on the thread that runs the job, with the steps done and the steps in the
 * current stage. A return other than 0 stops the job with CALIBVAL_CANCELLED. */
typedef int32_t (*calibval_progress_callback)(void *context, int64_t done, int64_t total);

calibval_status calibval_validator_set_progress(calibval_validator *validator,
                                                calibval_progress_callback callback, void *context,
                                                calibval_error *error);

/* Spreads resamples over machines. Run a job once for each `part` from 1 to `parts`, add each
 * result here, and run it again with neither option: it then merges and does not resample.
 * The part is copied. */
calibval_status calibval_validator_add_part(calibval_validator *validator,
                                            const calibval_result *part, calibval_error *error);

/* 1 if a job with these options and `model`, which may be NULL, could read the column. A host
 * that has many columns need convert only these. */
int32_t calibval_validator_uses_column(const calibval_validator *validator,
                                       const calibval_model *model, const char *name);

/* Validates `model` as it stands or, if that is NULL, the columns named by `prediction`. */
calibval_status calibval_validator_external(const calibval_validator *validator,
                                            const calibval_dataset *dataset,
                                            const calibval_model *model, calibval_result **result,
                                            calibval_error *error);

/* Validates a way of modelling by resampling: the host's own, or if `host` is NULL the recipe in
 * `predictors`. */
calibval_status calibval_validator_internal(const calibval_validator *validator,
                                            const calibval_dataset *dataset,
                                            const calibval_model *host, calibval_result **result,
                                            calibval_error *error);

/* Fits the recipe. The result has the coefficients and the apparent performance. Either output
 * may be NULL. */
calibval_status calibval_validator_fit(const calibval_validator *validator,
                                       const calibval_dataset *dataset, calibval_model **model,
                                       calibval_result **result, calibval_error *error);

/* Makes a model from a paper's coefficients: `coefficients` has the columns term and estimate,
 * named as in a fit's table. */
calibval_status calibval_validator_publish(const calibval_validator *validator,
                                           const calibval_dataset *coefficients,
                                           calibval_model **model, calibval_error *error);

/* Predicts for every row, into the table `predictions`. */
calibval_status calibval_validator_predict(const calibval_validator *validator,
                                           const calibval_dataset *dataset,
                                           const calibval_model *model, calibval_result **result,
                                           calibval_error *error);

/* Makes a new model that suits these data. Either output may be NULL. */
calibval_status calibval_validator_update(const calibval_validator *validator,
                                          const calibval_dataset *dataset,
                                          const calibval_model *model, calibval_model **updated,
                                          calibval_result **result, calibval_error *error);

/* Drift: the measures in each window of time, and the calibration CUSUM. `model` is as for
 * calibval_validator_external. */
calibval_status calibval_validator_monitor(const calibval_validator *validator,
                                           const calibval_dataset *dataset,
                                           const calibval_model *model, calibval_result **result,
                                           calibval_error *error);

/* The splits of a cross-validation design alone, in the table `splits`. */
calibval_status calibval_validator_split(const calibval_validator *validator,
                                         const calibval_dataset *dataset, calibval_result **result,
                                         calibval_error *error);

/* Random-effects meta-analysis of published studies, a row each. */
calibval_status calibval_validator_pool(const calibval_validator *validator,
                                        const calibval_dataset *studies, calibval_result **result,
                                        calibval_error *error);

/* The same for the results of separate runs. `names` labels them, and may be NULL. */
calibval_status calibval_validator_pool_results(const calibval_validator *validator,
                                                const calibval_result *const *results,
                                                const char *const *names, int32_t count,
                                                calibval_result **result, calibval_error *error);

/* The patients that a validation or development study needs, by each criterion. */
calibval_status calibval_validator_sample_size(const calibval_validator *validator,
                                               calibval_result **result, calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
