/* Fitting a recipe to samples of its cohort, and predicting from those fits. */
#include <math.h>
#include <string.h>

#include "model/regression.h"
#include "numeric/vector.h"

#define TILE_ROWS 256
#define BASELINE_GROUP 8 /* linear predictors that are made in one pass over the design */

static cv_regression_fit *detail_of(const cv_trained *trained)
{
    return trained->detail;
}

static calibval_status predict_rows(cv_work *work, const cv_design *design,
                                    const cv_matrix *coefficients, const cv_row *rows,
                                    const cv_matrix *out)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    double offset[TILE_ROWS];
    cv_matrix tile;
    CV_TRY(cv_matrix_create(work, TILE_ROWS, design->x.columns, &tile));
    for (int64_t first = 0; first < out->rows; first += TILE_ROWS) {
        tile.rows = CV_MIN(TILE_ROWS, out->rows - first);
        for (int32_t j = 0; j < tile.columns; j++) {
            vector->gather(cv_matrix_column(&design->x, j), rows + first, tile.rows,
                           cv_matrix_column(&tile, j));
        }
        if (design->offset) {
            vector->gather(design->offset, rows + first, tile.rows, offset);
        }
        cv_matrix part = cv_matrix_rows(out, first, tile.rows);
        cv_matrix_predict(work, &tile, coefficients, design->offset ? offset : NULL, &part);
    }
    return CALIBVAL_OK;
}

/* A column of `out` for each fit, all of which have `design`. */
static calibval_status linear_predictors(cv_work *work, const cv_design *design,
                                         const cv_trained *trained, int32_t cause,
                                         const cv_row *rows, const cv_matrix *out)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_matrix coefficients = {design->x.columns, out->columns, design->x.columns, NULL};
    CV_NEW_ZEROED(&work->arena, coefficients.values, coefficients.rows * out->columns);
    for (int32_t m = 0; m < out->columns; m++) {
        if (trained[m].state != CV_FIT_FAILED) {
            memcpy(cv_matrix_column(&coefficients, m),
                   detail_of(&trained[m])->fits[cause].coefficients,
                   (size_t)coefficients.rows * sizeof(double));
        }
    }
    if (rows) {
        CV_TRY(predict_rows(work, design, &coefficients, rows, out));
    } else {
        cv_matrix_predict(work, &design->x, &coefficients, design->offset, out);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* The same where each fit may have a design of its own. */
static calibval_status predict_linear(cv_work *work, const cv_regression *self,
                                      const cv_trained *trained, int32_t cause, const cv_row *rows,
                                      const cv_matrix *out)
{
    if (!self->gaps.any) {
        return linear_predictors(work, &self->design, trained, cause, rows, out);
    }
    for (int32_t m = 0; m < out->columns; m++) {
        cv_matrix one = {out->rows, 1, out->stride, cv_matrix_column(out, m)};
        CV_TRY(linear_predictors(work, detail_of(&trained[m])->design, &trained[m], cause, rows,
                                 &one));
    }
    return CALIBVAL_OK;
}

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
                CV_TRY(predict_linear(work, self, trained + m, cause, NULL, &linear));
            }
            if (trained[m].state != CV_FIT_FAILED) {
                CV_TRY(estimate_baseline(
                    work, self, cause, cv_matrix_column(&linear, m % BASELINE_GROUP),
                    cv_weights_read(work, weights[m], 0, rows, buffer), detail_of(&trained[m])));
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
    const cv_fit *fits = detail_of(trained)->fits;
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
        CV_TRY(cv_recipe_is_plain(&self->recipe)
                   ? cv_newton_fit(work, &problem, weight, NULL, from ? from->coefficients : NULL,
                                   &fit->fits[cause])
                   : cv_recipe_fit(work, &self->recipe, &problem, &learner->cohort->outcome, weight,
                                   number, from, &fit->fits[cause]));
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
        detail_of(trained)->design = design;
    }
    return fit_sample(work, learner, weight, number, detail_of(&learner->apparent),
                      detail_of(trained));
}

calibval_status cv_regression_train_apparent(cv_work *work, cv_learner *learner)
{
    const cv_regression *self = learner->regression;
    cv_weights weights = {.scale = learner->cohort->outcome.weight};
    CV_TRY(start_trained(work, self, 1, &learner->apparent));
    CV_TRY(fit_sample(work, learner, weights.scale, -1, NULL, detail_of(&learner->apparent)));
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
                detail_of(&trained[m])->fits[cause] = fits[m];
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

static calibval_status gather_strata(cv_work *work, const cv_regression *self, const cv_row *rows,
                                     int64_t count, const int32_t **stratum)
{
    *stratum = self->stratum;
    if (self->stratum && rows) {
        int32_t *gathered;
        CV_NEW(&work->arena, gathered, count);
        for (int64_t i = 0; i < count; i++) {
            gathered[i] = self->stratum[rows[i]];
        }
        *stratum = gathered;
    }
    return CALIBVAL_OK;
}

calibval_status cv_regression_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                      int32_t count, const cv_row *rows, int64_t row_count,
                                      cv_predictions *predictions)
{
    const cv_regression *self = learner->regression;
    cv_matrix linear[CV_MAX_CAUSES] = {{0}};
    const int32_t *stratum;
    CV_TRY(gather_strata(work, self, rows, row_count, &stratum));
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        CV_TRY(cv_matrix_create(work, row_count, count, &linear[cause]));
        CV_TRY(predict_linear(work, self, trained, cause, rows, &linear[cause]));
    }
    for (int32_t m = 0; m < count; m++, predictions += learner->horizons.count) {
        const cv_regression_fit *fit = detail_of(&trained[m]);
        double *own[CV_MAX_CAUSES] = {cv_matrix_column(&linear[0], m),
                                      cv_matrix_column(&linear[self->cause_count - 1], m)};

        /* A sample that lacks a stratum has no baseline hazard for its patients. */
        for (int64_t i = 0; stratum && fit->has_stratum && i < row_count; i++) {
            trained[m].state = fit->has_stratum[stratum[i]] ? trained[m].state : CV_FIT_FAILED;
        }
        for (int32_t h = 0; h < learner->horizons.count && trained[m].state != CV_FIT_FAILED; h++) {
            CV_TRY(cv_hazards_predict(work, &fit->hazards, stratum, own, row_count,
                                      learner->horizons.items[h], &predictions[h]));
        }
    }
    return CALIBVAL_OK;
}
