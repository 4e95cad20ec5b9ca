#include "model/learner.h"

#include <math.h>

#include "base/option_list.h"
#include "base/text.h"
#include "model/host.h"
#include "model/regression.h"

calibval_status cv_model_kind_settle(cv_options *options, calibval_error *error)
{
    static const cv_model_kind usual[] = {CV_MODEL_LOGISTIC, CV_MODEL_LINEAR, CV_MODEL_COX,
                                          CV_MODEL_CAUSE_SPECIFIC};
    if (options->type < 0 && options->model < 0) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "set type to binary, continuous, survival or competing");
    }
    if (options->type < 0) {
        options->type = cv_model_kind_type(options->model);
    } else if (options->model < 0) {
        options->model = usual[options->type];
    }
    cv_type type = cv_model_kind_type(options->model);
    if (options->type != (int32_t)type) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "model %s is for type %s; for type %s use %s%s",
                       CV_CHOICE(model, options->model).text, CV_CHOICE(type, type).text,
                       CV_CHOICE(type, options->type).text,
                       CV_CHOICE(model, usual[options->type]).text,
                       options->type == CV_COMPETING ? " or fine-gray" : "");
    }
    return CALIBVAL_OK;
}

static calibval_status check_host_options(cv_work *work, const cv_options *options,
                                          const calibval_model *host)
{
    static const cv_option_id recipe[] = {
        CV_OPTION_predictors, CV_OPTION_model,  CV_OPTION_reference,  CV_OPTION_fill,
        CV_OPTION_ties,       CV_OPTION_strata, CV_OPTION_penalty,    CV_OPTION_lambda,
        CV_OPTION_alpha,      CV_OPTION_select, CV_OPTION_inner_folds};
    if (!host->host.fit) {
        return CV_FAIL(work->error, CALIBVAL_BAD_ARGUMENT,
                       "internal validation refits a recipe or a host's callbacks; validate a "
                       "finished model externally");
    }
    for (int32_t i = 0; i < CV_LENGTH(recipe); i++) {
        if (options->given[recipe[i]]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "option %s is for the library's own models, not for a host's; unset it",
                           cv_option_describe(recipe[i])->name);
        }
    }
    if (options->missing > CV_MISSING_DROP) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "missing %s: a host's model keeps its own predictors, so impute them in its "
                       "callbacks",
                       CV_CHOICE(missing, options->missing).text);
    }
    return CALIBVAL_OK;
}

/* Why the recipe's options do not go together, or NULL. */
static const char *recipe_conflict(const cv_options *options)
{
    bool cox = options->model == CV_MODEL_COX || options->model == CV_MODEL_CAUSE_SPECIFIC;
    bool sized = options->penalty != CV_PENALTY_NONE && options->penalty != CV_PENALTY_FIRTH;
    bool breslow = options->model == CV_MODEL_FINE_GRAY && options->ties == CV_TIES_BRESLOW;
    const struct {
        bool holds;
        const char *why;
    } conflicts[] = {
        {options->predictors.count == 0, "set predictors to the model's terms, such as age,sex"},
        {options->missing == CV_MISSING_CHAINED,
         "missing chained is for external validation; to develop a model set missing to mean or "
         "regression, which are learned afresh in each resample and saved with the model"},
        {options->strata && !cox, "strata is for the models cox and cause-specific"},
        {CV_GIVEN(options, ties) && !cox && !breslow,
         "ties is for the models cox and cause-specific; fine-gray always follows Breslow"},
        {CV_GIVEN(options, lambda) && !sized, "lambda needs penalty ridge, lasso or elastic-net"},
        {CV_GIVEN(options, alpha) && options->penalty != CV_PENALTY_ELASTIC_NET,
         "alpha needs penalty elastic-net"},
        {CV_GIVEN(options, inner_folds) && (!sized || CV_GIVEN(options, lambda)),
         "inner_folds tunes lambda, so it needs penalty ridge, lasso or elastic-net and no lambda"},
        {CV_GIVEN(options, callback_failure), "callback_failure is for a host's own model"}};
    for (int32_t i = 0; i < CV_LENGTH(conflicts); i++) {
        if (conflicts[i].holds) {
            return conflicts[i].why;
        }
    }
    return NULL;
}

static calibval_status parse_recipe(cv_work *work, const calibval_dataset *dataset,
                                    cv_options *options, cv_formula *formula)
{
    CV_TRY(cv_model_kind_settle(options, work->error));
    const char *conflict = recipe_conflict(options);
    if (conflict) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION, "%s", conflict);
    }
    CV_TRY(cv_formula_parse(work, &options->predictors, options->strata, dataset, formula));
    const char *outcomes[] = {options->outcome, options->time};
    for (int32_t i = 0; i < CV_LENGTH(outcomes); i++) {
        const cv_column *column = outcomes[i] ? cv_dataset_lookup(dataset, outcomes[i]) : NULL;
        for (int32_t p = 0; column && p < formula->predictor_count; p++) {
            if (cv_dataset_lookup(dataset, formula->predictors[p].name) == column) {
                return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                               "column \"%s\" holds the outcome, so it cannot be a predictor",
                               column->name);
            }
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_learner_needs(cv_work *work, const calibval_dataset *dataset,
                                 cv_options *options, const calibval_model *host, cv_needs *needs)
{
    *needs = (cv_needs){0};
    if (host) {
        return check_host_options(work, options, host);
    }
    cv_formula formula;
    const char **fills;
    CV_TRY(parse_recipe(work, dataset, options, &formula));
    CV_TRY(cv_formula_settings(work, &formula, "fill", &options->fill, &fills));
    CV_NEW(&work->arena, needs->complete.items, formula.predictor_count);
    CV_NEW(&work->arena, needs->imputed.items, formula.predictor_count);
    for (int32_t p = 0; p < formula.predictor_count; p++) {
        bool imputed = fills[p] || cv_formula_transforms(&formula, p, CV_PART_MISSING) ||
                       (options->missing > CV_MISSING_DROP && p != formula.strata);
        cv_texts *list = imputed ? &needs->imputed : &needs->complete;
        list->items[list->count++] = formula.predictors[p].name;
    }
    return CALIBVAL_OK;
}

calibval_status cv_learner_start(cv_work *work, const cv_cohort *cohort, const cv_options *options,
                                 cv_learner *learner)
{
    *learner = (cv_learner){.cohort = cohort, .horizons = options->horizon, .batch_width = 1};
    learner->pools_across_fits = !cohort->outcome.time || options->horizon.count > 0;
    if (!cohort->outcome.time || options->horizon.count == 0) {
        CV_NEW(&work->arena, learner->horizons.items, 1);
        learner->horizons.items[0] = NAN;
        learner->horizons.count = 1;
    }
    return CALIBVAL_OK;
}

calibval_status cv_learner_create(cv_work *work, const cv_cohort *cohort, cv_options *options,
                                  const calibval_model *host, bool only_anchors,
                                  cv_learner *learner)
{
    CV_TRY(cv_learner_start(work, cohort, options, learner));
    learner->only_anchors = only_anchors;
    if (host) {
        CV_TRY(check_host_options(work, options, host));
        return cv_host_create(work, &host->host, options, learner);
    }
    cv_formula formula;
    CV_TRY(parse_recipe(work, cohort->dataset, options, &formula));
    CV_TRY(cv_formula_bind(work, &formula, cohort, options));
    return cv_regression_create(work, &formula, NULL, options, learner);
}

calibval_status cv_learner_train(cv_work *work, const cv_learner *learner,
                                 const cv_weights *weights, int64_t first, int32_t count,
                                 cv_trained *trained)
{
    return learner->hosting ? cv_host_train(work, learner, weights, count, trained)
                            : cv_regression_train(work, learner, weights, first, count, trained);
}

calibval_status cv_learner_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                   int32_t count, const cv_row_list *lists,
                                   cv_predictions *predictions)
{
    const cv_numbers *horizons = &learner->horizons;
    for (int32_t i = 0; i < count * horizons->count; i++) {
        predictions[i] = (cv_predictions){.horizon = horizons->items[i % horizons->count]};
    }
    return (learner->hosting ? cv_host_predict : cv_regression_predict)(work, learner, trained,
                                                                        count, lists, predictions);
}

void cv_learner_release(const cv_learner *learner, cv_trained *trained, int32_t count)
{
    if (learner->hosting) {
        cv_host_release(learner, trained, count);
    }
}
