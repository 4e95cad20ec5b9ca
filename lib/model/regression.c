/* Setting a recipe up on a cohort, and refusing one that cannot be fitted. */
#include "model/regression.h"

#include <math.h>

#include "base/text.h"
#include "numeric/vector.h"

static double largest_horizon(const cv_options *options)
{
    double largest = NAN;
    for (int32_t i = 0; i < options->horizon.count; i++) {
        largest = fmax(largest, options->horizon.items[i]);
    }
    return largest;
}

calibval_status cv_regression_family(cv_work *work, cv_model_kind kind, int32_t cause,
                                     const cv_outcome *outcome, const cv_options *options,
                                     const int32_t *stratum, int32_t stratum_count,
                                     const cv_family **family)
{
    if (!cv_model_kind_has_hazards(kind)) {
        cv_family *plain;
        CV_NEW(&work->arena, plain, 1);
        *plain = kind == CV_MODEL_LINEAR ? cv_family_linear(outcome->observed)
                                         : cv_family_logistic(outcome->observed);
        *family = plain;
        return CALIBVAL_OK;
    }
    cv_hazard_setup setup = {.outcome = outcome,
                             .horizon = largest_horizon(options),
                             .subdistribution = kind == CV_MODEL_FINE_GRAY,
                             .cause = cause + 1,
                             .ties = kind == CV_MODEL_FINE_GRAY ? CV_TIES_BRESLOW : options->ties,
                             .stratum = stratum,
                             .stratum_count = stratum_count};
    return cv_hazard_family_create(work, &setup, family);
}

static double count_events(const cv_outcome *outcome, const cv_options *options, int32_t cause)
{
    double horizon = largest_horizon(options);
    double events = 0;
    for (int64_t i = 0; i < outcome->rows && !(outcome->time && outcome->time[i] > horizon); i++) {
        events += (outcome->observed[i] == cause + 1) * (outcome->weight ? outcome->weight[i] : 1);
    }
    return events;
}

calibval_status cv_regression_check_outcome(cv_work *work, cv_model_kind kind,
                                            const cv_outcome *outcome, const cv_options *options)
{
    if (!outcome->time) {
        double least;
        double greatest;
        cv_vector_kernels_for(work)->range(outcome->observed, outcome->rows, &least, &greatest);
        return least < greatest
                   ? CALIBVAL_OK
                   : CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                             "column \"%s\" has the same outcome in every row, so no model can be "
                             "fitted",
                             options->outcome);
    }
    for (int32_t cause = 0; cause < cv_model_kind_causes(kind); cause++) {
        if (count_events(outcome, options, cause) == 0) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "column \"%s\" has no %s%s, so %s",
                           options->outcome, cause == 0 ? "event" : "competing event",
                           options->horizon.count > 0 ? " by the horizon" : "",
                           cause == 0 ? "no model can be fitted"
                                      : "its hazard cannot be modelled; set model to fine-gray");
        }
    }
    return CALIBVAL_OK;
}

static calibval_status make_design(cv_work *work, cv_regression *self, const cv_cohort *cohort,
                                   const double **imputed, const cv_options *options)
{
    cv_inputs *inputs = &self->inputs;
    *inputs = (cv_inputs){&self->formula, cohort, imputed};
    self->impute_by_regression = options->missing == CV_MISSING_REGRESSION;
    if (!imputed && (self->impute_by_regression || options->missing == CV_MISSING_MEAN)) {
        CV_TRY(cv_gaps_read(work, &self->formula, cohort, &self->gaps));
    }
    if (self->gaps.any) {
        cv_imputation *imputer;
        CV_TRY(
            cv_imputer_learn_all(work, &self->gaps, self->impute_by_regression, false, &imputer));
        CV_TRY(cv_imputer_apply(work, imputer, &self->gaps, inputs));
    }
    CV_TRY(cv_inputs_strata(work, inputs, &self->stratum));
    self->stratum_count =
        self->stratum ? self->formula.predictors[self->formula.strata].level_count : 1;
    return cv_design_create(work, inputs, !cv_model_kind_has_hazards(self->kind), &self->design);
}

static calibval_status make_recipe(cv_work *work, cv_regression *self, const cv_options *options)
{
    const cv_formula *formula = &self->formula;
    int32_t terms = formula->term_count;
    int32_t *term_of_column;
    bool *contains = NULL;
    CV_NEW(&work->arena, term_of_column, formula->column_count + 1);
    term_of_column[0] = -1;
    for (int32_t j = 0; j < formula->column_count; j++) {
        term_of_column[self->design.first + j] = formula->columns[j].term;
    }
    CV_NEW_ZEROED(&work->arena, contains, (int64_t)terms * terms);
    for (int32_t a = 0; a < terms; a++) {
        for (int32_t b = 0; b < a && formula->terms[a].part_count > 1; b++) {
            contains[a * terms + b] = cv_term_contains(&formula->terms[a], &formula->terms[b]);
        }
    }
    self->recipe = (cv_recipe){.penalty = options->penalty,
                               .lambda = options->lambda,
                               .alpha = options->alpha,
                               .inner_folds = (int32_t)options->inner_folds,
                               .seed = (uint64_t)options->seed,
                               .backward = options->select == CV_SELECT_BACKWARD,
                               .term_count = terms,
                               .term_of_column = term_of_column,
                               .contains = contains};
    return CALIBVAL_OK;
}

static calibval_status check_fit(cv_work *work, const cv_regression *self, int32_t cause,
                                 const cv_fit *fit)
{
    int32_t column = fit->culprit - self->design.first;
    const char *term = column >= 0 ? self->formula.columns[column].name : CV_INTERCEPT_NAME;
    bool shrinks =
        self->recipe.penalty != CV_PENALTY_NONE && self->recipe.penalty != CV_PENALTY_FIRTH;
    if (fit->aliased > 0 && !shrinks) {
        bool constant = column >= 0 && self->design.factor[fit->culprit] == 0;
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "the design is singular: term \"%s\" %s; remove it from predictors", term,
                       constant        ? "is the same in every row"
                       : self->stratum ? "is a combination of the terms before it and the strata"
                                       : "is a combination of the terms before it");
    }
    if (fit->state == CV_FIT_SEPARATED) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "separation: term \"%s\" predicts the %s perfectly for some patients, so "
                       "its coefficient is infinite; merge rare levels, remove it, or set penalty "
                       "to %s",
                       term, cause == 0 ? "outcome" : "competing event",
                       self->kind == CV_MODEL_LOGISTIC ? "firth or ridge" : "ridge");
    }
    if (fit->state == CV_FIT_FAILED) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "the model could not be fitted to these data; use fewer terms or a penalty");
    }
    return CALIBVAL_OK;
}

/* Past the end of a stratum's follow-up its risk is unknown. Where that holds for the whole
 * cohort the measures say so themselves. */
static calibval_status check_strata(cv_work *work, const cv_regression *self,
                                    const cv_outcome *outcome, const cv_options *options)
{
    double horizon = largest_horizon(options);
    if (!self->stratum || !(horizon <= outcome->time[outcome->rows - 1])) {
        return CALIBVAL_OK;
    }
    double *last;
    CV_NEW_ZEROED(&work->arena, last, self->stratum_count);
    for (int64_t i = 0; i < outcome->rows; i++) {
        last[self->stratum[i]] = outcome->time[i];
    }
    const cv_predictor *strata = &self->formula.predictors[self->formula.strata];
    for (int32_t s = 0; s < self->stratum_count; s++) {
        if (last[s] < horizon) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "follow-up in stratum \"%s\" of column \"%s\" ends at %g, before the "
                           "horizon %g; merge it with another or take an earlier horizon",
                           strata->levels[s], strata->name, last[s], horizon);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status prepare_batches(cv_work *work, cv_regression *self, cv_learner *learner)
{
    const cv_regression_fit *apparent = learner->apparent.detail;
    if (!cv_recipe_is_plain(&self->recipe) || self->gaps.any || self->formula.term_count == 0) {
        return CALIBVAL_OK;
    }
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        CV_TRY(cv_batch_solver_create(work, &self->problems[cause], learner->cohort->outcome.weight,
                                      &apparent->fits[cause], &self->solvers[cause]));
    }
    learner->batch_width = cv_batch_width(&self->problems[0]);
    if (self->cause_count == 1) {
        learner->plain_problem = &self->problems[0];
        learner->plain_fit = &apparent->fits[0];
    }
    return CALIBVAL_OK;
}

calibval_status cv_regression_create(cv_work *work, const cv_formula *formula,
                                     const double **imputed, const cv_options *options,
                                     cv_learner *learner)
{
    const cv_outcome *outcome = &learner->cohort->outcome;
    cv_regression *self;
    CV_NEW_ZEROED(&work->arena, self, 1);
    learner->regression = self;
    self->kind = options->model;
    self->cause_count = cv_model_kind_causes(self->kind);
    self->formula = *formula;
    if (formula->term_count == 0 && outcome->time) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "predictors: a hazard model needs a term that is not an offset");
    }
    CV_TRY(cv_regression_check_outcome(work, self->kind, outcome, options));
    CV_TRY(make_design(work, self, learner->cohort, imputed, options));
    CV_TRY(check_strata(work, self, outcome, options));
    CV_TRY(make_recipe(work, self, options));
    self->calibrates_itself = options->penalty == CV_PENALTY_NONE && self->cause_count == 1 &&
                              !self->design.offset && !self->stratum &&
                              learner->horizons.count == 1 &&
                              (self->kind != CV_MODEL_COX || options->ties == CV_TIES_EFRON);
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        self->problems[cause] = (cv_problem){NULL, self->design.x, self->design.offset};
        CV_TRY(cv_regression_family(work, self->kind, cause, outcome, options, self->stratum,
                                    self->stratum_count, &self->problems[cause].family));
    }
    learner->term_names.count = formula->term_count;
    CV_NEW(&work->arena, learner->term_names.items, formula->term_count);
    for (int32_t t = 0; t < formula->term_count; t++) {
        learner->term_names.items[t] = formula->terms[t].name;
    }
    CV_TRY(cv_regression_train_apparent(work, learner));
    const cv_regression_fit *apparent = learner->apparent.detail;
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        CV_TRY(check_fit(work, self, cause, &apparent->fits[cause]));
    }
    return prepare_batches(work, self, learner);
}
