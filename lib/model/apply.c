#include "model/apply.h"

#include <math.h>

#include "base/own.h"
#include "model/model.h"

static calibval_status make_room(cv_work *work, cv_texts *list, int32_t more)
{
    const char **items;
    CV_NEW(&work->arena, items, list->count + more);
    for (int32_t i = 0; i < list->count; i++) {
        items[i] = list->items[i];
    }
    list->items = items;
    return CALIBVAL_OK;
}

calibval_status cv_model_prepare(cv_work *work, const calibval_model *model, cv_options *options,
                                 cv_needs *needs)
{
    CV_TRY(cv_model_check_finished(model, work->error));
    cv_type type = cv_model_kind_type(model->kind);
    if (options->type >= 0 && options->type != (int32_t)type) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "type is %s, but the model is for type %s; unset type",
                       CV_CHOICE(type, options->type).text, CV_CHOICE(type, type).text);
    }
    options->type = type;
    if (options->horizon.count > 0 && !cv_is_time_to_event(type)) {
        return CV_FAIL(
            work->error, CALIBVAL_BAD_OPTION,
            "horizon is for the types survival and competing, but the model is for type %s",
            CV_CHOICE(type, type).text);
    }
    if (options->horizon.count == 0) {
        options->horizon = model->horizons;
        CV_OWN(&work->arena, options->horizon.items, options->horizon.count);
    }
    const cv_formula *formula = &model->formula;
    bool imputes = model->imputer || options->missing > CV_MISSING_DROP;
    CV_TRY(make_room(work, &needs->complete, formula->predictor_count));
    CV_TRY(make_room(work, &needs->imputed, formula->predictor_count));
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        const cv_predictor *predictor = &formula->predictors[p];
        bool imputed = !isnan(predictor->fill) || (imputes && p != formula->strata);
        cv_texts *list = imputed ? &needs->imputed : &needs->complete;
        list->items[list->count++] = predictor->name;
    }
    return CALIBVAL_OK;
}

calibval_status cv_model_inputs(cv_work *work, const calibval_model *model, const cv_cohort *cohort,
                                const cv_options *options, cv_inputs *inputs)
{
    bool regression = options->missing == CV_MISSING_REGRESSION;
    *inputs = (cv_inputs){&model->formula, cohort, NULL};
    if (!model->imputer && !regression && options->missing != CV_MISSING_MEAN) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_gaps gaps;
    CV_TRY(cv_gaps_read(work, &model->formula, cohort, &gaps));
    if (!gaps.any) {
        cv_arena_rewind(&work->arena, mark);
        return CALIBVAL_OK;
    }
    cv_imputation *imputer = model->imputer;
    if (!imputer) {
        CV_TRY(cv_imputer_learn_all(work, &gaps, regression, false, &imputer));
    }
    return cv_imputer_apply(work, imputer, &gaps, inputs);
}

calibval_status cv_model_linear(cv_work *work, const calibval_model *model, const cv_inputs *inputs,
                                double **linear)
{
    int32_t causes = cv_model_kind_causes(model->kind);
    for (int32_t cause = 0; cause < causes; cause++) {
        CV_NEW(&work->arena, linear[cause], inputs->cohort->outcome.rows);
    }
    return cv_inputs_predict(work, inputs, (const double *const *)model->coefficients, causes,
                             linear);
}

static calibval_status check_horizons(cv_work *work, const calibval_model *model,
                                      const int32_t *stratum, int64_t rows,
                                      const cv_numbers *horizons)
{
    bool *present;
    CV_NEW_ZEROED(&work->arena, present, model->hazards.stratum_count + 1);
    present[0] = !stratum;
    for (int64_t i = 0; stratum && i < rows; i++) {
        present[stratum[i]] = true;
    }
    for (int32_t s = 0; s < model->hazards.stratum_count; s++) {
        for (int32_t h = 0; present[s] && h < horizons->count; h++) {
            CV_TRY(cv_model_check_horizon(model, s, horizons->items[h], work->error));
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_model_apply(cv_work *work, const calibval_model *model, const cv_cohort *cohort,
                               const cv_options *options, cv_predictions *predictions)
{
    cv_inputs inputs;
    CV_TRY(cv_model_inputs(work, model, cohort, options, &inputs));
    return cv_model_apply_inputs(work, model, &inputs, &options->horizon, predictions);
}

calibval_status cv_model_apply_inputs(cv_work *work, const calibval_model *model,
                                      const cv_inputs *inputs, const cv_numbers *horizons,
                                      cv_predictions *predictions)
{
    int64_t rows = inputs->cohort->outcome.rows;
    const int32_t *stratum;
    double *linear[CV_MAX_CAUSES] = {0};
    CV_TRY(cv_inputs_strata(work, inputs, &stratum));
    CV_TRY(check_horizons(work, model, stratum, rows, horizons));
    CV_TRY(cv_model_linear(work, model, inputs, linear));
    for (int32_t h = 0; h < CV_MAX(horizons->count, 1); h++) {
        CV_TRY(cv_hazards_predict(work, &model->hazards, stratum, linear, rows,
                                  horizons->count > 0 ? horizons->items[h] : NAN, &predictions[h]));
    }
    return CALIBVAL_OK;
}
