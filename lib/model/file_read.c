/* Loading a model. Files are also written by hand, so a field that would be ignored is refused. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "data/predictor.h"
#include "model/file.h"
#include "model/model.h"

/* `known` has a space before and after each name. */
static calibval_status check_fields(cv_work *work, const cv_json *object, const char *known)
{
    CV_TRY(cv_json_get(object, NULL, CV_JSON_OBJECT, &object, work->error));
    for (int64_t i = 0; i < object->count; i++) {
        char word[40];
        const char *name = object->items[i].name;
        cv_format(word, sizeof word, " %s ", name);
        if (strchr(name, ' ') || !strstr(known, word)) {
            char problem[256];
            cv_format(problem, sizeof problem, "does not belong here, where the fields are:%.*s",
                      (int)strlen(known) - 1, known);
            return CV_JSON_FAIL(object, name, problem, work->error);
        }
    }
    return CALIBVAL_OK;
}

/* The parser of terms words its complaints for options. */
static calibval_status as_file_error(cv_work *work, calibval_status status)
{
    if (status != CALIBVAL_BAD_OPTION && status != CALIBVAL_BAD_DATA) {
        return status;
    }
    calibval_error inner = work->error ? *work->error : (calibval_error){0};
    return CV_FAIL(work->error, CALIBVAL_BAD_FILE, "the model is damaged: %s", inner.message);
}

static calibval_status read_value(cv_work *work, const cv_json *object, const char *name,
                                  const cv_predictor *predictor, double *value)
{
    if (!predictor->levels) {
        return cv_json_get_number(object, name, value, work->error);
    }
    const char *level;
    CV_TRY(cv_json_get_text(object, name, &level, work->error));
    *value = cv_predictor_match(predictor, level);
    return *value < 0 ? CV_JSON_FAIL(object, name, "is not one of the levels", work->error)
                      : CALIBVAL_OK;
}

static calibval_status read_predictor(cv_work *work, const cv_json *entry, cv_predictor *predictor)
{
    CV_TRY(check_fields(work, entry, " levels fill "));
    if (cv_json_find(entry, "levels")) {
        int64_t count = -1;
        CV_TRY(cv_json_get_texts(&work->arena, entry, "levels", &predictor->levels, &count,
                                 work->error));
        if (count < 1 || count > CV_MAX_LEVELS + 1) { /* a fill may add one */
            return CV_JSON_FAIL(entry, "levels", "has none, or too many", work->error);
        }
        predictor->level_count = (int32_t)count;
        for (int32_t level = 0; level < predictor->level_count; level++) {
            if (cv_predictor_match(predictor, predictor->levels[level]) != level) {
                return CV_JSON_FAIL(entry, "levels", "has a level twice", work->error);
            }
        }
    }
    return cv_json_find(entry, "fill")
               ? read_value(work, entry, "fill", predictor, &predictor->fill)
               : CALIBVAL_OK;
}

static calibval_status read_predictors(cv_work *work, const cv_json *root, cv_formula *formula)
{
    const cv_json *entries = cv_json_find(root, "predictors");
    if (entries) {
        CV_TRY(cv_json_get(root, "predictors", CV_JSON_OBJECT, &entries, work->error));
    }
    int64_t levels = 0;
    for (int64_t i = 0; entries && i < entries->count; i++) {
        const cv_json *entry = &entries->items[i];
        int32_t p = cv_formula_find(formula, entry->name);
        if (p < 0 || strcmp(formula->predictors[p].name, entry->name) != 0) {
            return CV_JSON_FAIL(entry, NULL, "is in none of the terms", work->error);
        }
        CV_TRY(read_predictor(work, entry, &formula->predictors[p]));
        levels += formula->predictors[p].level_count;
        if (levels > (int64_t)4 * CV_MAX_DESIGN_COLUMNS) {
            return CV_JSON_FAIL(entries, NULL, "has too many levels", work->error);
        }
    }
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        if (!formula->predictors[p].levels &&
            (p == formula->strata || cv_formula_transforms(formula, p, CV_PART_FACTOR))) {
            return CV_FAIL(work->error, CALIBVAL_BAD_FILE,
                           "the model is damaged: \"predictors\" gives no levels for \"%s\"",
                           formula->predictors[p].name);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_formula(cv_work *work, const cv_json *root, cv_formula *formula)
{
    cv_texts terms;
    int64_t count = -1;
    const char *strata = NULL;
    CV_TRY(cv_json_get_texts(&work->arena, root, "terms", &terms.items, &count, work->error));
    size_t bytes = 0;
    for (int64_t i = 0; i < count; i++) {
        bytes += strlen(terms.items[i]);
    }
    if (count > (int64_t)2 * CV_MAX_TERMS || bytes > (size_t)4 * CV_MAX_OPTION_BYTES) {
        return CV_JSON_FAIL(root, "terms", "is too long", work->error);
    }
    terms.count = (int32_t)count;
    if (cv_json_find(root, "strata")) {
        CV_TRY(cv_json_get_text(root, "strata", &strata, work->error));
    }
    CV_TRY(as_file_error(work, cv_formula_parse(work, &terms, strata, NULL, formula)));
    if (cv_formula_lacks_knots(formula)) {
        return CV_JSON_FAIL(root, "terms", "must list each spline's knots, as in rcs(age,40,55,70)",
                            work->error);
    }
    CV_TRY(read_predictors(work, root, formula));
    return as_file_error(work, cv_formula_lay_out(work, formula));
}

static calibval_status read_coefficients(cv_work *work, const cv_json *root, int32_t cause,
                                         calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    const cv_json *object;
    double *coefficients;
    CV_TRY(cv_json_get(root, CV_COEFFICIENTS_FIELD(cause), CV_JSON_OBJECT, &object, work->error));
    CV_NEW_ZEROED(&work->arena, coefficients, formula->column_count + 1);
    model->coefficients[cause] = coefficients;
    for (int64_t i = 0; i < object->count; i++) {
        if (cv_coefficient_find(formula, object->items[i].name) < 0) {
            return CV_JSON_FAIL(&object->items[i], NULL,
                                "is no column of the terms; a category needs its levels in "
                                "\"predictors\", and the first of them has no coefficient",
                                work->error);
        }
    }
    bool centred =
        !cv_model_kind_has_hazards(model->kind) || cv_json_find(object, CV_INTERCEPT_NAME);
    for (int32_t j = centred ? 0 : 1; j <= formula->column_count; j++) {
        CV_TRY(cv_json_get_number(object, cv_coefficient_name(formula, j), &coefficients[j],
                                  work->error));
    }
    return CALIBVAL_OK;
}

static calibval_status read_baseline(cv_work *work, const cv_json *entry, cv_baseline *baseline)
{
    const char *field = cv_json_find(entry, "survival") ? "survival" : "hazard";
    bool survival = field[0] == 's';
    double *time;
    double *hazard;
    int64_t count = -1;
    if (survival && cv_json_find(entry, "hazard")) {
        return CV_JSON_FAIL(entry, "hazard", "stands beside survival; give one", work->error);
    }
    CV_TRY(cv_json_get_numbers(&work->arena, entry, "time", &time, &count, work->error));
    CV_TRY(cv_json_get_numbers(&work->arena, entry, field, &hazard, &count, work->error));
    for (int64_t i = 0; i < count; i++) {
        hazard[i] = survival ? 0 - log(hazard[i]) : hazard[i];
        if (i == 0 ? time[i] < 0 : time[i] <= time[i - 1]) {
            return CV_JSON_FAIL(entry, "time", "must ascend from 0 or later", work->error);
        }
        if (!isfinite(hazard[i]) || hazard[i] < (i == 0 ? 0 : hazard[i - 1])) {
            return CV_JSON_FAIL(entry, field,
                                survival ? "must be above 0, at most 1, and never rise"
                                         : "is cumulative, so it starts from 0 and never falls",
                                work->error);
        }
    }
    *baseline = (cv_baseline){count, time, hazard, count > 0 ? time[count - 1] : 0};
    if (cv_json_find(entry, "last_time")) {
        double last_step = baseline->last_time;
        CV_TRY(cv_json_get_number(entry, "last_time", &baseline->last_time, work->error));
        if (baseline->last_time < last_step) {
            return CV_JSON_FAIL(entry, "last_time", "is before the last of the times", work->error);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_baselines(cv_work *work, const cv_json *root, int32_t cause,
                                      calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    cv_hazards *hazards = &model->hazards;
    const cv_json *entries;
    CV_TRY(cv_json_get(root, CV_BASELINE_FIELD(cause), CV_JSON_ARRAY, &entries, work->error));
    if (entries->count != hazards->stratum_count) {
        return CV_JSON_FAIL(entries, NULL, "must have one entry, or one per stratum", work->error);
    }
    CV_NEW_ZEROED(&work->arena, hazards->baselines[cause], hazards->stratum_count);
    for (int32_t i = 0; i < hazards->stratum_count; i++) {
        const cv_json *entry = &entries->items[i];
        double stratum = 0;
        CV_TRY(check_fields(work, entry,
                            formula->strata < 0 ? " time hazard survival last_time "
                                                : " stratum time hazard survival last_time "));
        if (formula->strata >= 0) {
            CV_TRY(read_value(work, entry, "stratum", &formula->predictors[formula->strata],
                              &stratum));
        }
        cv_baseline *baseline = &hazards->baselines[cause][(int32_t)stratum];
        if (baseline->time) {
            return CV_JSON_FAIL(entry, "stratum", "is given twice", work->error);
        }
        CV_TRY(read_baseline(work, entry, baseline));
        bool at_times_only = !cv_json_find(entry, "last_time");
        hazards->at_times_only =
            i == 0 && hazards->cause_count == 1 ? at_times_only : hazards->at_times_only;
        if (at_times_only != hazards->at_times_only || (at_times_only && baseline->count == 0)) {
            return CV_JSON_FAIL(entry, "last_time",
                                "must be in every entry or in none; a cause-specific model and an "
                                "entry with no time need it",
                                work->error);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_hazards(cv_work *work, const cv_json *root, calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    cv_hazards *hazards = &model->hazards;
    hazards->cause_count = cv_model_kind_causes(model->kind);
    hazards->stratum_count =
        formula->strata < 0 ? 1 : formula->predictors[formula->strata].level_count;
    bool any = cv_json_find(root, CV_BASELINE_FIELD(0)) || cv_json_find(root, CV_BASELINE_FIELD(1));
    for (int32_t cause = 0; any && cause < hazards->cause_count; cause++) {
        CV_TRY(read_baselines(work, root, cause, model));
    }
    const cv_json *horizon = cv_json_find(root, "horizon");
    int64_t count = -1;
    if (horizon) {
        CV_TRY(cv_json_get_numbers(&work->arena, root, "horizon", &model->horizons.items, &count,
                                   work->error));
    } else if (hazards->at_times_only && hazards->baselines[0]->count == 1) {
        count = 1;
        CV_NEW(&work->arena, model->horizons.items, 1);
        model->horizons.items[0] = hazards->baselines[0]->time[0];
    }
    bool valid = count <= CV_MAX_LIST_ITEMS;
    for (int64_t h = 0; valid && h < count; h++) {
        valid = model->horizons.items[h] >= 0;
    }
    model->horizons.count = valid ? (int32_t)CV_MAX(count, 0) : 0;
    return valid ? CALIBVAL_OK
                 : CV_JSON_FAIL(root, "horizon", "must be a short list of times from 0 on",
                                work->error);
}

static calibval_status read_imputation(cv_work *work, const cv_json *entry, int64_t width,
                                       const cv_predictor *predictor, cv_imputation *imputation)
{
    CV_TRY(check_fields(work, entry, " typical least greatest regression "));
    CV_TRY(read_value(work, entry, "typical", predictor, &imputation->typical));
    if (!cv_json_find(entry, "regression")) {
        return CALIBVAL_OK;
    }
    if (width > CV_MAX_IMPUTATION_COLUMNS) {
        return CV_JSON_FAIL(entry, "regression", "is over too many predictors", work->error);
    }
    int64_t count = width * cv_imputer_columns(predictor);
    CV_TRY(cv_json_get_numbers(&work->arena, entry, "regression", &imputation->regression, &count,
                               work->error));
    if (!predictor->levels) {
        CV_TRY(cv_json_get_number(entry, "least", &imputation->least, work->error));
        CV_TRY(cv_json_get_number(entry, "greatest", &imputation->greatest, work->error));
    }
    return imputation->least > imputation->greatest
               ? CV_JSON_FAIL(entry, "least", "is above greatest", work->error)
               : CALIBVAL_OK;
}

static calibval_status read_imputer(cv_work *work, const cv_json *root, calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    const cv_json *entries;
    int32_t width = cv_imputer_width(formula);
    CV_TRY(cv_json_get(root, "imputation", CV_JSON_OBJECT, &entries, work->error));
    CV_NEW_ZEROED(&work->arena, model->imputer, formula->predictor_count);
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        const cv_json *entry;
        CV_TRY(
            cv_json_get(entries, formula->predictors[p].name, CV_JSON_OBJECT, &entry, work->error));
        CV_TRY(read_imputation(work, entry, width, &formula->predictors[p], &model->imputer[p]));
    }
    return entries->count == formula->predictor_count
               ? CALIBVAL_OK
               : CV_JSON_FAIL(entries, NULL, "has an entry that is no predictor", work->error);
}

#define COMMON_FIELDS " kind format comment model terms predictors imputation coefficients "
#define HAZARD_FIELDS COMMON_FIELDS "horizon baseline "

static calibval_status parse(cv_work *work, const char *json, int64_t length,
                             calibval_model **model)
{
    static const char *const fields[] = {[CV_MODEL_LOGISTIC] = COMMON_FIELDS,
                                         [CV_MODEL_LINEAR] = COMMON_FIELDS,
                                         [CV_MODEL_COX] = HAZARD_FIELDS "strata ",
                                         [CV_MODEL_FINE_GRAY] = HAZARD_FIELDS,
                                         [CV_MODEL_CAUSE_SPECIFIC] = HAZARD_FIELDS
                                         "strata competing_coefficients competing_baseline "};
    const cv_json *root;
    const char *family;
    CV_TRY(cv_json_parse(&work->arena, json, length, "model", &root, work->error));
    CV_TRY(cv_json_check_format(root, CV_MODEL_FILE_KIND, CV_MODEL_FILE_FORMAT, NULL, work->error));
    CV_TRY(cv_json_get_text(root, "model", &family, work->error));
    int32_t kind = cv_option_choice(CV_OPTION_model, family);
    if (kind < 0) {
        return CV_JSON_FAIL(root, "model",
                            "must be logistic, linear, cox, fine-gray or cause-specific",
                            work->error);
    }
    calibval_model draft = {.kind = kind};
    CV_TRY(check_fields(work, root, fields[kind]));
    CV_TRY(read_formula(work, root, &draft.formula));
    for (int32_t cause = 0; cause < cv_model_kind_causes(draft.kind); cause++) {
        CV_TRY(read_coefficients(work, root, cause, &draft));
    }
    if (cv_model_kind_has_hazards(draft.kind)) {
        CV_TRY(read_hazards(work, root, &draft));
    }
    if (cv_json_find(root, "imputation")) {
        CV_TRY(read_imputer(work, root, &draft));
    }
    int32_t unfilled = cv_model_unfilled(&draft);
    if (unfilled >= 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_FILE,
                       "the model is damaged: missing(%s) needs a fill in \"predictors\"",
                       draft.formula.predictors[unfilled].name);
    }
    return cv_model_create(&draft, model);
}

calibval_status calibval_model_parse(const char *json, int64_t length, calibval_model **model,
                                     calibval_error *error)
{
    CV_REQUIRE(error, model);
    *model = NULL;
    CV_REQUIRE(error, json);
    cv_work work = cv_work_start(error);
    return cv_work_finish(&work, parse(&work, json, length, model));
}

calibval_status calibval_model_load(const char *path, calibval_model **model, calibval_error *error)
{
    CV_REQUIRE(error, model);
    *model = NULL;
    CV_REQUIRE(error, path);
    cv_work work = cv_work_start(error);
    char *json;
    int64_t length;
    calibval_status status = cv_file_read(&work.arena, path, &json, &length, error);
    return cv_work_finish(&work,
                          status == CALIBVAL_OK ? parse(&work, json, length, model) : status);
}
