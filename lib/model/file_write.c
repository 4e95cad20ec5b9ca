/* Saving a model. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "model/file.h"
#include "model/model.h"

static void put_value(cv_json_writer *out, const char *name, const cv_predictor *predictor,
                      double value)
{
    if (predictor->levels) {
        cv_json_put_text(out, name, predictor->levels[(int32_t)value]);
    } else {
        cv_json_put_number(out, name, value);
    }
}

static void put_predictors(cv_json_writer *out, const cv_formula *formula)
{
    cv_json_begin_object(out, "predictors");
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        const cv_predictor *predictor = &formula->predictors[p];
        cv_json_begin_object(out, predictor->name);
        cv_json_one_line(out);
        if (predictor->levels) {
            cv_json_put_texts(out, "levels", predictor->levels, predictor->level_count);
        }
        if (!isnan(predictor->fill)) {
            put_value(out, "fill", predictor, predictor->fill);
        }
        cv_json_end(out);
    }
    cv_json_end(out);
}

static void put_baselines(cv_json_writer *out, const calibval_model *model, int32_t cause)
{
    const cv_formula *formula = &model->formula;
    cv_json_begin_array(out, CV_BASELINE_FIELD(cause));
    for (int32_t s = 0; s < model->hazards.stratum_count; s++) {
        const cv_baseline *baseline = &model->hazards.baselines[cause][s];
        cv_json_begin_object(out, NULL);
        if (formula->strata >= 0) {
            cv_json_put_text(out, "stratum", formula->predictors[formula->strata].levels[s]);
        }
        cv_json_put_numbers(out, "time", baseline->time, baseline->count);
        cv_json_put_numbers(out, "hazard", baseline->hazard, baseline->count);
        if (!model->hazards.at_times_only) {
            cv_json_put_number(out, "last_time", baseline->last_time);
        }
        cv_json_end(out);
    }
    cv_json_end(out);
}

static void put_imputer(cv_json_writer *out, const calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    int64_t width = cv_imputer_width(formula);
    cv_json_begin_object(out, "imputation");
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        const cv_predictor *predictor = &formula->predictors[p];
        const cv_imputation *imputation = &model->imputer[p];
        cv_json_begin_object(out, predictor->name);
        cv_json_one_line(out);
        put_value(out, "typical", predictor, imputation->typical);
        if (imputation->regression && !predictor->levels) {
            cv_json_put_number(out, "least", imputation->least);
            cv_json_put_number(out, "greatest", imputation->greatest);
        }
        if (imputation->regression) {
            cv_json_put_numbers(out, "regression", imputation->regression,
                                width * cv_imputer_columns(predictor));
        }
        cv_json_end(out);
    }
    cv_json_end(out);
}

static calibval_status format(cv_work *work, const calibval_model *model, char **json)
{
    const cv_formula *formula = &model->formula;
    cv_texts terms;
    CV_TRY(cv_model_check_finished(model, work->error));
    CV_TRY(cv_formula_write(work, formula, &terms));
    cv_json_writer out = {0};
    cv_json_begin_document(&out, CV_MODEL_FILE_KIND, CV_MODEL_FILE_FORMAT);
    cv_json_put_text(&out, "model", CV_CHOICE(model, model->kind).text);
    cv_json_put_texts(&out, "terms", terms.items, terms.count);
    if (formula->strata >= 0) {
        cv_json_put_text(&out, "strata", formula->predictors[formula->strata].name);
    }
    put_predictors(&out, formula);
    for (int32_t cause = 0; cause < cv_model_kind_causes(model->kind); cause++) {
        cv_json_begin_object(&out, CV_COEFFICIENTS_FIELD(cause));
        for (int32_t j = 0; j <= formula->column_count; j++) {
            cv_json_put_number(&out, cv_coefficient_name(formula, j),
                               model->coefficients[cause][j]);
        }
        cv_json_end(&out);
    }
    if (model->horizons.count > 0) {
        cv_json_put_numbers(&out, "horizon", model->horizons.items, model->horizons.count);
    }
    for (int32_t cause = 0; cause < CV_MAX_CAUSES && model->hazards.baselines[cause]; cause++) {
        put_baselines(&out, model, cause);
    }
    if (model->imputer) {
        put_imputer(&out, model);
    }
    return cv_json_finish(&out, json);
}

calibval_status calibval_model_format(const calibval_model *model, char **json,
                                      calibval_error *error)
{
    CV_REQUIRE(error, json);
    *json = NULL;
    CV_REQUIRE(error, model);
    cv_work work = cv_work_start(error);
    return cv_work_finish(&work, format(&work, model, json));
}

calibval_status calibval_model_save(const calibval_model *model, const char *path,
                                    calibval_error *error)
{
    CV_REQUIRE(error, model);
    CV_REQUIRE(error, path);
    char *json;
    CV_TRY(calibval_model_format(model, &json, error));
    calibval_status status =
        calibval_text_save(json, json ? (int64_t)strlen(json) : 0, path, error);
    calibval_text_free(json);
    return status;
}
