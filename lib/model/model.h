/* What a model handle holds. */
#ifndef CV_MODEL_MODEL_H
#define CV_MODEL_MODEL_H

#include <calibval/model.h>

#include "model/imputer.h"
#include "model/risk.h"

#define CV_INTERCEPT_NAME "(Intercept)"

typedef struct cv_host {
    calibval_fit_callback fit;
    calibval_predict_callback predict;
    calibval_release_callback release;
    void *context;
} cv_host;

struct calibval_model {
    cv_arena arena; /* empty in a draft, whose memory is a work's */
    cv_host host;   /* if it has callbacks, nothing below is set */
    cv_model_kind kind;
    cv_formula formula;

    /* Per cause: the intercept, then one per column of the formula. A hazard model's intercept
     * centres its linear predictor, and its baseline is at a linear predictor of 0. */
    double *coefficients[CV_MAX_CAUSES];
    cv_hazards hazards;     /* `baselines` are NULL if the model has none */
    cv_numbers horizons;    /* those that it was made for */
    cv_imputation *imputer; /* per predictor, or NULL */

    /* For one patient's prediction, set by cv_model_create. */
    const struct cv_evaluator *evaluator;
};

static inline cv_type cv_model_kind_type(cv_model_kind kind)
{
    return kind == CV_MODEL_LOGISTIC ? CV_BINARY
           : kind == CV_MODEL_LINEAR ? CV_CONTINUOUS
           : kind == CV_MODEL_COX    ? CV_SURVIVAL
                                     : CV_COMPETING;
}

static inline bool cv_model_kind_has_hazards(cv_model_kind kind)
{
    return cv_is_time_to_event(cv_model_kind_type(kind));
}

static inline int32_t cv_model_kind_causes(cv_model_kind kind)
{
    return kind == CV_MODEL_CAUSE_SPECIFIC ? 2 : 1;
}

/* The name of coefficient `index` of a cause. */
static inline const char *cv_coefficient_name(const cv_formula *formula, int32_t index)
{
    return index == 0 ? CV_INTERCEPT_NAME : formula->columns[index - 1].name;
}

/* The index of the coefficient with exactly this name, or -1. */
int32_t cv_coefficient_find(const cv_formula *formula, const char *name);

/* Sets the options type and model from each other, and refuses a pair that does not match. */
calibval_status cv_model_kind_settle(cv_options *options, calibval_error *error);

/* A copy in `arena` that shares no memory with `model`, and has no evaluator. */
calibval_status cv_model_copy(cv_arena *arena, const calibval_model *model, calibval_model *copy);

/* Refuses a host's model, which has no coefficients. */
calibval_status cv_model_check_finished(const calibval_model *model, calibval_error *error);

/* Whether the stratum's baseline hazard is known at `horizon`. If not, `error` says why. */
calibval_status cv_model_check_horizon(const calibval_model *model, int32_t stratum, double horizon,
                                       calibval_error *error);

/* A predictor that has an indicator of missingness but no value to stand in, or -1. */
int32_t cv_model_unfilled(const calibval_model *model);

/* Sets up a handle's evaluator. */
calibval_status cv_evaluator_create(calibval_model *model);

/* A handle that shares no memory with the draft. */
calibval_status cv_model_create(const calibval_model *draft, calibval_model **model);

#endif
