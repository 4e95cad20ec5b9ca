/* The model handle. */
#include "model/model.h"

#include <math.h>

#include "base/own.h"
#include "base/text.h"
#include "data/predictor.h"

static calibval_status own_baselines(cv_arena *arena, cv_baseline **baselines, int32_t count)
{
    CV_OWN(arena, *baselines, count);
    for (cv_baseline *baseline = *baselines; baseline < *baselines + count; baseline++) {
        CV_OWN(arena, baseline->time, baseline->count);
        CV_OWN(arena, baseline->hazard, baseline->count);
    }
    return CALIBVAL_OK;
}

static calibval_status own_imputer(cv_arena *arena, calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    int64_t width = cv_imputer_width(formula);
    CV_OWN(arena, model->imputer, formula->predictor_count);
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        if (model->imputer[p].regression) {
            CV_OWN(arena, model->imputer[p].regression,
                   width * cv_imputer_columns(&formula->predictors[p]));
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_model_copy(cv_arena *arena, const calibval_model *model, calibval_model *copy)
{
    calibval_model made = *model;
    CV_TRY(cv_formula_copy(arena, &model->formula, &made.formula));
    CV_OWN(arena, made.horizons.items, made.horizons.count);
    for (int32_t cause = 0; cause < cv_model_kind_causes(model->kind); cause++) {
        CV_OWN(arena, made.coefficients[cause], made.formula.column_count + 1);
        if (made.hazards.baselines[cause]) {
            CV_TRY(
                own_baselines(arena, &made.hazards.baselines[cause], made.hazards.stratum_count));
        }
    }
    if (made.imputer) {
        CV_TRY(own_imputer(arena, &made));
    }
    made.arena = (cv_arena){0};
    made.evaluator = NULL;
    *copy = made;
    return CALIBVAL_OK;
}

calibval_status cv_model_create(const calibval_model *draft, calibval_model **model)
{
    calibval_model *made = cv_allocate(1, sizeof *made);
    if (!made) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    cv_arena arena = {0};
    calibval_status status = cv_model_copy(&arena, draft, made);
    made->arena = arena;
    status = status == CALIBVAL_OK ? cv_evaluator_create(made) : status;
    if (status != CALIBVAL_OK) {
        calibval_model_free(made);
        return status;
    }
    *model = made;
    return CALIBVAL_OK;
}

calibval_status calibval_model_create_host(calibval_fit_callback fit,
                                           calibval_predict_callback predict,
                                           calibval_release_callback release, void *context,
                                           calibval_model **model, calibval_error *error)
{
    CV_REQUIRE(error, model);
    *model = NULL;
    CV_REQUIRE(error, fit);
    CV_REQUIRE(error, predict);
    *model = cv_allocate(1, sizeof **model);
    if (*model) {
        (*model)->host = (cv_host){fit, predict, release, context};
    }
    return cv_error_finish(error, *model ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY);
}

void calibval_model_free(calibval_model *model)
{
    if (model) {
        cv_arena_free(&model->arena);
        cv_free(model);
    }
}

calibval_status cv_model_check_finished(const calibval_model *model, calibval_error *error)
{
    return model->host.fit
               ? CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                         "a host's callbacks serve internal validation only; to validate "
                         "its predictions externally, add them as a column")
               : CALIBVAL_OK;
}

int32_t cv_coefficient_find(const cv_formula *formula, const char *name)
{
    int32_t index = formula->column_count;
    while (index >= 0 && strcmp(cv_coefficient_name(formula, index), name) != 0) {
        index--;
    }
    return index;
}

int32_t cv_model_unfilled(const calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    for (int32_t i = 0; i < formula->part_count && !model->imputer; i++) {
        const cv_part *part = &formula->parts[i];
        if (part->transform == CV_PART_MISSING &&
            isnan(formula->predictors[part->predictor].fill)) {
            return part->predictor;
        }
    }
    return -1;
}

static calibval_status check_published_time(const cv_baseline *baseline, double horizon,
                                            calibval_error *error)
{
    char times[200] = "";
    for (int64_t i = 0; i < baseline->count; i++) {
        if (baseline->time[i] == horizon) {
            return CALIBVAL_OK;
        }
    }
    for (int64_t i = 0; i < baseline->count; i++) {
        size_t used = strlen(times);
        cv_format(times + used, sizeof times - used, "%s%s", i ? ", " : "",
                  cv_number(baseline->time[i]).text);
    }
    return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                   "horizon %s: the model gives its baseline survival only at %s",
                   cv_number(horizon).text, times);
}

calibval_status cv_model_check_horizon(const calibval_model *model, int32_t stratum, double horizon,
                                       calibval_error *error)
{
    const cv_hazards *hazards = &model->hazards;
    if (!hazards->baselines[0]) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "the model has no baseline survival, so it ranks patients and gives no risk "
                       "by a horizon; publish it with baseline_survival, or update it");
    }
    if (hazards->at_times_only) {
        return check_published_time(&hazards->baselines[0][stratum], horizon, error);
    }
    double last = fmin(hazards->baselines[0][stratum].last_time,
                       hazards->baselines[hazards->cause_count - 1][stratum].last_time);
    if (horizon <= last) {
        return CALIBVAL_OK;
    }
    int32_t strata = model->formula.strata;
    return CV_FAIL(
        error, CALIBVAL_BAD_OPTION,
        "horizon %s: the model's baseline hazard%s%s ends at %s; take an earlier horizon, "
        "in the units of the model's time",
        cv_number(horizon).text, strata < 0 ? "" : " for stratum ",
        strata < 0 ? "" : model->formula.predictors[strata].levels[stratum], cv_number(last).text);
}

const char *calibval_model_type(const calibval_model *model)
{
    static const char *const names[] = {"binary", "continuous", "survival", "competing"};
    return model && !model->host.fit ? names[cv_model_kind_type(model->kind)] : NULL;
}

int32_t calibval_model_predictor_count(const calibval_model *model)
{
    return model ? model->formula.predictor_count : 0;
}

static const cv_predictor *predictor_at(const calibval_model *model, int32_t predictor)
{
    static const cv_predictor none = {0};
    return predictor >= 0 && predictor < calibval_model_predictor_count(model)
               ? &model->formula.predictors[predictor]
               : &none;
}

const char *calibval_model_predictor_name(const calibval_model *model, int32_t predictor)
{
    return predictor_at(model, predictor)->name;
}

int32_t calibval_model_level_count(const calibval_model *model, int32_t predictor)
{
    return predictor_at(model, predictor)->level_count;
}

const char *calibval_model_level_name(const calibval_model *model, int32_t predictor, int32_t level)
{
    const cv_predictor *found = predictor_at(model, predictor);
    return level >= 0 && level < found->level_count ? found->levels[level] : NULL;
}

calibval_status calibval_model_find_level(const calibval_model *model, const char *predictor,
                                          const char *level, double *value, calibval_error *error)
{
    CV_REQUIRE(error, value);
    *value = NAN;
    CV_REQUIRE(error, model);
    CV_REQUIRE(error, predictor);
    CV_REQUIRE(error, level);
    const cv_predictor *found = predictor_at(model, cv_formula_find(&model->formula, predictor));
    if (!found->levels) {
        return CV_FAIL(error, CALIBVAL_NOT_FOUND,
                       found->name ? "predictor \"%s\" is a number, and has no levels"
                                   : "the model has no predictor \"%s\"",
                       predictor);
    }
    int32_t number = cv_predictor_match(found, level);
    if (number < 0) {
        return cv_predictor_refuse_level(found, level, 0, error);
    }
    *value = number;
    return cv_error_finish(error, CALIBVAL_OK);
}
