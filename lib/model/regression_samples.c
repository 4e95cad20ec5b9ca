/* Fitting a recipe to samples of its cohort. */
#include <math.h>

#include "model/regression.h"

#define BASELINE_GROUP 8 /* linear predictors that are made in one pass over the design */

static calibval_status estimate_baseline(cv_work *work, const cv_regression *self, int32_t cause,
                                         const double *linear, const double *weight,
                                         cv_regression_fit *fit)
{
    if (self->stratum && cause == 0) {
        CV_NEW_ZEROED(&work->arena, fit->has_stratum, self->stratum_count);
        for (int64_t i = 0; i < self->design.x.rows; i++) {
            fit->has_stratum[self->stratum[i]] |= !weight || weight[i] > 0;
        }
    }
    CV_NEW(&work->arena, fit->hazards.baselines[cause], self->stratum_count);
    return cv_baseline_estimate(work, self->problems[cause].family, linear, weight,
                                fit->hazards.baselines[cause]);
}

static calibval_status estimate_baselines(cv_work *work, const cv_regression *self,
                                          const cv_weights *weights, int32_t count,
                                          const cv_trained *trained)
{
    int64_t rows = self->design.x.rows;
    cv_matrix linear;
    double *buffer;
    CV_TRY(cv_matrix_create(work, rows, CV_MIN(count, BASELINE_GROUP), &linear));
    CV_NEW(&work->arena, buffer, rows);
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        for (int32_t m = 0; m < count; m++) {
            if (m % BASELINE_GROUP == 0) {
                linear.columns = CV_MIN(count - m, BASELINE_GROUP);
                CV_TRY(cv_regression_linear(work, self, trained + m, cause, NULL, &linear));
            }
            if (trained[m].state != CV_FIT_FAILED) {
                CV_TRY(estimate_baseline(work, self, cause,
                                         cv_matrix_column(&linear, m % BASELINE_GROUP),
                                         cv_weights_read(work, weights[m], 0, rows, buffer),
                                         cv_regression_fit_of(&trained[m])));
            }
        }
    }
    return CALIBVAL_OK;
}

static calibval_status start_trained(cv_work *work, const cv_regression *self, int32_t count,
                                     cv_trained *trained)
{
    cv_regression_fit *details;
    CV_NEW(&work->arena, details, count);
    for (int32_t m = 0; m < count; m++) {
        details[m] = (cv_regression_fit){.design = &self->design,
                                         .hazards = {self->cause_count, self->stratum_count}};
        trained[m] = (cv_trained){.state = CV_FIT_CONVERGED, .detail = &details[m]};
    }
    return CALIBVAL_OK;
}

/* Reads the fits of all causes into what the engine sees. */
static calibval_status summarise(cv_work *work, const cv_regression *self, cv_trained *trained)
{
    const cv_fit *fits = cv_regression_fit_of(trained)->fits;
    for (int32_t cause = 0; cause < self->cause_count && trained->state != CV_FIT_FAILED; cause++) {
        trained->state = CV_MAX(trained->state, fits[cause].state);
        trained->aliased = CV_MAX(trained->aliased, fits[cause].aliased);
    }
    if (trained->state == CV_FIT_FAILED) {
        return CALIBVAL_OK;
    }
    bool *selected = NULL;
    if (self->recipe.backward || self->recipe.penalty == CV_PENALTY_LASSO ||
        self->recipe.penalty == CV_PENALTY_ELASTIC_NET) {
        CV_NEW_ZEROED(&work->arena, selected, self->formula.term_count);
    }
    bool varies = false;
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        for (int32_t j = 0; j < self->formula.column_count; j++) {
            bool kept = fits[cause].coefficients[self->design.first + j] != 0;
            varies |= kept;
            if (selected) {
                selected[self->formula.columns[j].term] |= kept;
            }
        }
    }
    trained->selected = selected;
    trained->lambda = fits[0].lambda;
    trained->own_fit = self->calibrates_itself && varies && trained->state == CV_FIT_CONVERGED;
    return CALIBVAL_OK;
}

/* `start` is the fit to the whole cohort, or NULL for that fit itself. */
static calibval_status fit_sample(cv_work *work, const cv_learner *learner, const double *weight,
                                  int64_t number, const cv_regression_fit *start,
                                  cv_regression_fit *fit)
{
    const cv_regression *self = learner->regression;
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        cv_problem problem = {self->problems[cause].family, fit->design->x, fit->design->offset};
        const cv_fit *from = start ? &start->fits[cause] : NULL;
        if (!cv_recipe_is_plain(&self->recipe)) {
            CV_TRY(cv_recipe_fit(work, &self->recipe, &problem, &learner->cohort->outcome, weight,
                                 number, from, &fit->fits[cause]));
        } else if (!from && learner->only_anchors) {
            CV_TRY(cv_newton_anchor(work, &problem, weight, &fit->fits[cause]));
        } else {
            CV_TRY(cv_newton_fit(work, &problem, weight, NULL, from ? from->coefficients : NULL,
                                 &fit->fits[cause]));
        }
    }
    return CALIBVAL_OK;
}

static calibval_status train_alone(cv_work *work, const cv_learner *learner, const double *weight,
                                   int64_t number, cv_trained *trained)
{
    const cv_regression *self = learner->regression;
    if (self->gaps.any) {
        cv_imputation *imputer;
        int32_t empty;
        CV_TRY(cv_imputer_learn(work, &self->gaps, weight, self->impute_by_regression, false,
                                &imputer, &empty));
        if (empty >= 0) {
            trained->state = CV_FIT_FAILED;
            return CALIBVAL_OK;
        }
        cv_inputs inputs;
        cv_design *design;
        CV_NEW(&work->arena, design, 1);
        CV_TRY(cv_imputer_apply(work, imputer, &self->gaps, &inputs));
        CV_TRY(cv_design_remake(work, &inputs, &self->design, design));
        cv_regression_fit_of(trained)->design = design;
    }
    return fit_sample(work, learner, weight, number, cv_regression_fit_of(&learner->apparent),
                      cv_regression_fit_of(trained));
}

calibval_status cv_regression_train_apparent(cv_work *work, cv_learner *learner)
{
    const cv_regression *self = learner->regression;
    cv_weights weights = {.scale = learner->cohort->outcome.weight};
    CV_TRY(start_trained(work, self, 1, &learner->apparent));
    CV_TRY(fit_sample(work, learner, weights.scale, -1, NULL,
                      cv_regression_fit_of(&learner->apparent)));
    CV_TRY(summarise(work, self, &learner->apparent));
    return cv_model_kind_has_hazards(self->kind)
               ? estimate_baselines(work, self, &weights, 1, &learner->apparent)
               : CALIBVAL_OK;
}

calibval_status cv_regression_train(cv_work *work, const cv_learner *learner,
                                    const cv_weights *weights, int64_t first, int32_t count,
                                    cv_trained *trained)
{
    const cv_regression *self = learner->regression;
    CV_TRY(start_trained(work, self, count, trained));
    if (self->solvers[0]) {
        cv_fit *fits;
        CV_NEW(&work->arena, fits, count);
        for (int32_t cause = 0; cause < self->cause_count; cause++) {
            CV_TRY(cv_batch_fit(work, self->solvers[cause], weights, count, fits));
            for (int32_t m = 0; m < count; m++) {
                cv_regression_fit_of(&trained[m])->fits[cause] = fits[m];
            }
        }
    } else {
        double *buffer;
        CV_NEW(&work->arena, buffer, self->design.x.rows);
        for (int32_t m = 0; m < count; m++) {
            const double *weight =
                cv_weights_read(work, weights[m], 0, self->design.x.rows, buffer);
            CV_TRY(train_alone(work, learner, weight, first + m, &trained[m]));
        }
    }
    for (int32_t m = 0; m < count; m++) {
        CV_TRY(summarise(work, self, &trained[m]));
    }
    return isnan(learner->horizons.items[0])
               ? CALIBVAL_OK
               : estimate_baselines(work, self, weights, count, trained);
}
