/* One patient's prediction, with no allocation.
 *
 * Most terms are a number or a category alone. Those become one dot product and a look-up each,
 * and only the other columns are worked out from their parts. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "model/model.h"
#include "numeric/spline.h"

typedef struct category {
    int32_t predictor;
    int32_t level_count;
    double *effect[CV_MAX_CAUSES]; /* per level */
} category;

typedef struct cv_evaluator {
    double *slope[CV_MAX_CAUSES]; /* per predictor; 0 unless it is a term by itself */
    category *categories;
    int32_t category_count;
    int32_t *other_columns;
    int32_t other_count;

    /* For an unstratified model of one cause, made for one horizon; else NaN. */
    double own_horizon;
    double own_hazard;
} cv_evaluator;

static calibval_status list_categories(calibval_model *model, cv_evaluator *self, category ***of)
{
    const cv_formula *formula = &model->formula;
    CV_NEW(&model->arena, self->categories, formula->predictor_count);
    CV_NEW_ZEROED(&model->arena, *of, formula->predictor_count);
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        if (formula->predictors[p].levels) {
            category *entry = (*of)[p] = &self->categories[self->category_count++];
            *entry = (category){p, formula->predictors[p].level_count};
            for (int32_t cause = 0; cause < cv_model_kind_causes(model->kind); cause++) {
                CV_NEW_ZEROED(&model->arena, entry->effect[cause], entry->level_count);
            }
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_evaluator_create(calibval_model *model)
{
    const cv_formula *formula = &model->formula;
    int32_t causes = cv_model_kind_causes(model->kind);
    cv_evaluator *self;
    category **category_of;
    CV_NEW_ZEROED(&model->arena, self, 1);
    CV_NEW(&model->arena, self->other_columns, formula->column_count);
    CV_TRY(list_categories(model, self, &category_of));
    for (int32_t cause = 0; cause < causes; cause++) {
        CV_NEW_ZEROED(&model->arena, self->slope[cause], formula->predictor_count);
    }
    for (int32_t j = 0; j < formula->column_count; j++) {
        const cv_term_column *column = &formula->columns[j];
        const cv_term *term = &formula->terms[column->term];
        const cv_part *part = &formula->parts[term->parts[0]];
        bool level = cv_part_is_category(formula, part);
        bool number = part->transform == CV_PART_PLAIN || (part->knots && column->piece[0] == 0);
        if (term->part_count > 1 || !(level || number)) {
            self->other_columns[self->other_count++] = j;
            continue;
        }
        for (int32_t cause = 0; cause < causes; cause++) {
            double *effect = level ? &category_of[part->predictor]->effect[cause][column->piece[0]]
                                   : &self->slope[cause][part->predictor];
            *effect = model->coefficients[cause][1 + j];
        }
    }
    self->own_horizon = NAN;
    if (model->horizons.count == 1 && causes == 1 && formula->strata < 0 &&
        cv_model_check_horizon(model, 0, model->horizons.items[0], NULL) == CALIBVAL_OK) {
        self->own_horizon = model->horizons.items[0];
        self->own_hazard = cv_baseline_at(model->hazards.baselines[0], self->own_horizon);
    }
    model->evaluator = self;
    return CALIBVAL_OK;
}

/* A patient's values as they were given, and with the missing ones filled in. */
typedef struct patient {
    const double *given;
    const double *filled;
} patient;

static double part_value(const cv_formula *formula, const cv_part *part, int32_t piece, patient who)
{
    double x = who.filled[part->predictor];
    switch (part->transform) {
    case CV_PART_LOG:
        return log(x);
    case CV_PART_POWER:
        return cv_part_power(part, x);
    case CV_PART_SPLINE:
        return piece == 0 ? x : cv_spline_value(part->knots, part->knot_count, piece - 1, x);
    case CV_PART_MISSING:
        return isnan(who.given[part->predictor]) != 0;
    default:
        return formula->predictors[part->predictor].levels ? x == piece : x;
    }
}

static double other_terms(const calibval_model *model, int32_t cause, patient who)
{
    const cv_formula *formula = &model->formula;
    double sum = 0;
    for (int32_t i = 0; i < model->evaluator->other_count; i++) {
        int32_t j = model->evaluator->other_columns[i];
        const cv_term_column *column = &formula->columns[j];
        const cv_term *term = &formula->terms[column->term];
        double product = model->coefficients[cause][1 + j];
        for (int32_t k = 0; k < term->part_count; k++) {
            product *= part_value(formula, &formula->parts[term->parts[k]], column->piece[k], who);
        }
        sum += product;
    }
    for (int32_t i = 0; i < formula->offset_count; i++) {
        sum += part_value(formula, &formula->parts[formula->offsets[i]], 0, who);
    }
    return sum;
}

static bool is_level(double value, int32_t level_count)
{
    return value >= 0 && value < level_count && value == (int32_t)value;
}

/* Not finite if any value is missing or invalid, since every predictor is in the dot product. */
static inline double linear_predictor(const calibval_model *model, int32_t cause, patient who)
{
    const cv_evaluator *self = model->evaluator;
    const double *slope = self->slope[cause];
    const double *x = who.filled;
    int32_t count = model->formula.predictor_count;
    double sums[4] = {model->coefficients[cause][0], 0, 0, 0};
    int32_t p = 0;
    for (; p + 4 <= count; p += 4) {
        for (int32_t lane = 0; lane < 4; lane++) {
            sums[lane] += slope[p + lane] * x[p + lane];
        }
    }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; p < count; p++) {
        sum += slope[p] * x[p];
    }
    for (int32_t i = 0; i < self->category_count; i++) {
        const category *entry = &self->categories[i];
        double level = x[entry->predictor];
        sum += is_level(level, entry->level_count) ? entry->effect[cause][(int32_t)level] : NAN;
    }
    return self->other_count + model->formula.offset_count > 0
               ? sum + other_terms(model, cause, who)
               : sum;
}

static calibval_status hazard_risk(const calibval_model *model, patient who, double linear,
                                   double horizon, double *risk, calibval_error *error)
{
    const cv_hazards *hazards = &model->hazards;
    if (isnan(horizon) && model->horizons.count == 1) {
        horizon = model->horizons.items[0];
    }
    if (horizon == model->evaluator->own_horizon && model->evaluator->own_hazard > 0) {
        *risk = -expm1(-model->evaluator->own_hazard * exp(linear));
        return CALIBVAL_OK;
    }
    if (!(horizon >= 0) && hazards->baselines[0]) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "give the horizon, a time from 0 on%s",
                       isnan(horizon) ? ": the model has no single one of its own" : "");
    }
    int32_t stratum = model->formula.strata < 0 ? 0 : (int32_t)who.filled[model->formula.strata];
    CV_TRY(cv_model_check_horizon(model, stratum, horizon, error));
    if (hazards->cause_count == 1) {
        double hazard = cv_baseline_at(&hazards->baselines[0][stratum], horizon);
        *risk = hazard > 0 ? -expm1(-hazard * exp(linear)) : 0;
        return CALIBVAL_OK;
    }
    *risk = cv_absolute_risk(&hazards->baselines[0][stratum], &hazards->baselines[1][stratum],
                             linear, linear_predictor(model, 1, who), horizon);
    return CALIBVAL_OK;
}

static inline calibval_status finish(const calibval_model *model, patient who, double linear,
                                     double horizon, double *prediction, calibval_error *error)
{
    if (cv_model_kind_has_hazards(model->kind)) {
        return hazard_risk(model, who, linear, horizon, prediction, error);
    }
    *prediction = model->kind == CV_MODEL_LINEAR ? linear : 1 / (1 + exp(-linear));
    return CALIBVAL_OK;
}

static calibval_status apply_fills(const calibval_model *model, const double *values,
                                   double *filled, calibval_error *error)
{
    for (int32_t p = 0; p < model->formula.predictor_count; p++) {
        const cv_predictor *predictor = &model->formula.predictors[p];
        filled[p] = isnan(values[p]) ? predictor->fill : values[p];
        if (isnan(filled[p])) {
            if (!model->imputer || p == model->formula.strata) {
                return CV_FAIL(error, CALIBVAL_BAD_DATA,
                               "predictor \"%s\" is missing, and the model has no rule for that",
                               predictor->name);
            }
        } else if (predictor->levels && !is_level(filled[p], predictor->level_count)) {
            return CV_FAIL(error, CALIBVAL_BAD_DATA,
                           "predictor \"%s\": %g stands for no level; take the number from "
                           "calibval_model_find_level",
                           predictor->name, filled[p]);
        } else if (isinf(filled[p])) {
            return CV_FAIL(error, CALIBVAL_BAD_DATA, "predictor \"%s\" is infinite",
                           predictor->name);
        }
    }
    return CALIBVAL_OK;
}

/* Apart, so that the usual path does not pay for this stack. */
__attribute__((noinline)) static calibval_status
predict_with_gaps(const calibval_model *model, const double *values, double horizon,
                  double *prediction, calibval_error *error)
{
    const cv_formula *formula = &model->formula;
    double filled[CV_MAX_TERMS] = {0};
    double known[CV_MAX_IMPUTATION_COLUMNS] = {0};
    CV_TRY(apply_fills(model, values, filled, error));

    /* Each imputation sees the other gaps, not what was put in them. Means see nothing. */
    memcpy(known, filled,
           (size_t)CV_MIN(formula->predictor_count, CV_LENGTH(known)) * sizeof *known);
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        if (isnan(filled[p])) {
            filled[p] = cv_imputer_value(model->imputer, formula, p, known);
        }
    }
    patient who = {values, filled};
    for (int32_t i = 0; i < formula->part_count; i++) {
        const cv_part *part = &formula->parts[i];
        if (!isfinite(part_value(formula, part, 0, who))) {
            return CV_FAIL(error, CALIBVAL_BAD_DATA, "predictor \"%s\": %g has no finite %s",
                           formula->predictors[part->predictor].name, filled[part->predictor],
                           part->transform == CV_PART_LOG ? "logarithm" : "power");
        }
    }
    double linear = linear_predictor(model, 0, who);
    if (!isfinite(linear)) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "the linear predictor overflows; check the patient's values");
    }
    return finish(model, who, linear, horizon, prediction, error);
}

calibval_status calibval_model_predict(const calibval_model *model, const double *values,
                                       int32_t count, double horizon, double *prediction,
                                       calibval_error *error)
{
    CV_REQUIRE(error, prediction);
    *prediction = NAN;
    CV_REQUIRE(error, model);
    CV_REQUIRE(error, values);
    if (!model->evaluator) {
        return cv_model_check_finished(model, error);
    }
    if (count != model->formula.predictor_count) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                       "calibval_model_predict: the model has %d predictors, but count is %d",
                       model->formula.predictor_count, count);
    }
    patient who = {values, values};
    double linear = linear_predictor(model, 0, who);
    return isfinite(linear) ? finish(model, who, linear, horizon, prediction, error)
                            : predict_with_gaps(model, values, horizon, prediction, error);
}
