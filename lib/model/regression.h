/* The learner of a recipe, for all five families. learner.h describes the functions. */
#ifndef CV_MODEL_REGRESSION_H
#define CV_MODEL_REGRESSION_H

#include "fit/batch.h"
#include "model/learner.h"
#include "model/model.h"
#include "model/recipe.h"

typedef struct cv_regression {
    cv_model_kind kind;
    int32_t cause_count;
    cv_formula formula;
    cv_inputs inputs; /* imputed from the whole cohort */
    cv_design design;
    cv_recipe recipe;
    cv_problem problems[CV_MAX_CAUSES];
    const cv_batch_solver *solvers[CV_MAX_CAUSES]; /* NULL unless the fits are plain */
    const int32_t *stratum;                        /* or NULL */
    int32_t stratum_count;
    cv_gaps gaps; /* if there are any, each sample imputes them afresh */
    bool impute_by_regression;
    bool calibrates_itself; /* a maximum-likelihood fit has a calibration slope of exactly 1 */
} cv_regression;

/* A cv_trained's detail. */
typedef struct cv_regression_fit {
    cv_fit fits[CV_MAX_CAUSES];
    const cv_design *design;
    cv_hazards hazards; /* `baselines` are NULL for a resample without a horizon */
    bool *has_stratum;  /* whether the sample had any row of each stratum; NULL without strata */
} cv_regression_fit;

static inline cv_regression_fit *cv_regression_fit_of(const cv_trained *trained)
{
    return trained->detail;
}

/* `formula` is bound, and the option model is settled. `imputed` is as in cv_inputs; if it is
 * NULL the option missing applies. */
calibval_status cv_regression_create(cv_work *work, const cv_formula *formula,
                                     const double **imputed, const cv_options *options,
                                     cv_learner *learner);

/* Fits the whole cohort, for cv_regression_create. */
calibval_status cv_regression_train_apparent(cv_work *work, cv_learner *learner);

calibval_status cv_regression_train(cv_work *work, const cv_learner *learner,
                                    const cv_weights *weights, int64_t first, int32_t count,
                                    cv_trained *trained);
calibval_status cv_regression_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                      int32_t count, const cv_row_list *lists,
                                      cv_predictions *predictions);

/* The linear predictors of `count` fits for one cause. With `lists` they lie end to end in
 * `out->values`; else they are the columns of `out`. */
calibval_status cv_regression_linear(cv_work *work, const cv_regression *self,
                                     const cv_trained *trained, int32_t cause,
                                     const cv_row_list *lists, const cv_matrix *out);

/* The family that a model of this kind has for `cause`, from 0. Follow-up is censored at the
 * largest horizon. */
calibval_status cv_regression_family(cv_work *work, cv_model_kind kind, int32_t cause,
                                     const cv_outcome *outcome, const cv_options *options,
                                     const int32_t *stratum, int32_t stratum_count,
                                     const cv_family **family);

/* Refuses an outcome that does not vary, or that lacks a cause by the largest horizon. */
calibval_status cv_regression_check_outcome(cv_work *work, cv_model_kind kind,
                                            const cv_outcome *outcome, const cv_options *options);

#endif
