/* What a formula takes from the development data: levels, fills and knots. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "data/knots.h"
#include "data/predictor.h"

#define MOST_NUMERIC_LEVELS 10

/* One entry such as "<5" makes a measurement arrive as text, and each value would be a level. */
static calibval_status check_not_measurement(cv_work *work, const cv_cohort *cohort,
                                             const char *name, const cv_factor *factor)
{
    int32_t numbers = 0;
    int32_t word = -1;
    for (int32_t level = 0; level < factor->level_count; level++) {
        double unused;
        bool number = cv_parse_number(factor->levels[level], &unused);
        numbers += number;
        word = number || word >= 0 ? word : level;
    }
    if (word < 0 || numbers <= MOST_NUMERIC_LEVELS || 2 * numbers < factor->level_count) {
        return CALIBVAL_OK;
    }
    int64_t row = 0;
    while (factor->codes[row] != word) {
        row++;
    }
    return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                   "column \"%s\", row %lld: \"%s\" is not a number, though most of the column is; "
                   "correct it, or write factor(%s) if these are categories",
                   name, (long long)cv_cohort_source(cohort, row) + 1, factor->levels[word], name);
}

static calibval_status bind_levels(cv_work *work, cv_formula *formula, int32_t index,
                                   const cv_cohort *cohort)
{
    cv_predictor *predictor = &formula->predictors[index];
    const cv_column *column;
    CV_TRY(cv_dataset_find(cohort->dataset, predictor->name, &column, work->error));
    bool text = column->kind == CV_COLUMN_CATEGORIES;
    bool plain = cv_formula_transforms(formula, index, CV_PART_PLAIN);
    bool declared =
        index == formula->strata || cv_formula_transforms(formula, index, CV_PART_FACTOR);
    if (declared && plain && !text) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "predictors: column \"%s\" is used both as a category and as a number; "
                       "write factor(%s) in every term",
                       predictor->name, predictor->name);
    }
    bool number = cv_formula_transforms(formula, index, CV_PART_LOG) ||
                  cv_formula_transforms(formula, index, CV_PART_POWER) ||
                  cv_formula_transforms(formula, index, CV_PART_SPLINE);
    if (!declared && (!text || number)) {
        return CALIBVAL_OK;
    }
    cv_factor factor;
    CV_TRY(cv_cohort_factor(work, cohort, predictor->name, &factor));
    if (!declared) {
        CV_TRY(check_not_measurement(work, cohort, predictor->name, &factor));
    }
    if (factor.level_count == 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "column \"%s\" has no values",
                       predictor->name);
    }
    if (factor.level_count > CV_MAX_LEVELS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "column \"%s\" has %d levels, and a predictor can have at most %d",
                       predictor->name, factor.level_count, CV_MAX_LEVELS);
    }
    CV_NEW(&work->arena, predictor->levels, factor.level_count);
    memcpy(predictor->levels, factor.levels, (size_t)factor.level_count * sizeof *factor.levels);
    predictor->level_count = factor.level_count;
    return CALIBVAL_OK;
}

static calibval_status set_reference(cv_work *work, cv_predictor *predictor, const char *text)
{
    if (!predictor->levels) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "reference: column \"%s\" holds numbers; write factor(%s) in predictors to "
                       "take them as levels",
                       predictor->name, predictor->name);
    }
    int32_t level = cv_predictor_match(predictor, text);
    if (level < 0) {
        return cv_predictor_refuse_level(predictor, text, 0, work->error);
    }
    const char *reference = predictor->levels[level];
    memmove(predictor->levels + 1, predictor->levels, (size_t)level * sizeof reference);
    predictor->levels[0] = reference;
    return CALIBVAL_OK;
}

/* Beside an indicator of missingness any fill gives a main effect the same fit. */
static calibval_status fill_beside_indicator(cv_work *work, cv_predictor *predictor,
                                             const cv_cohort *cohort)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    const double *values;
    CV_TRY(cv_predictor_read(work, predictor, cohort, &values));
    CV_TRY(cv_predictor_typical(work, predictor, values, cohort->outcome.weight,
                                cohort->outcome.rows, &predictor->fill));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status place_knots(cv_work *work, const cv_predictor *predictor,
                                   const cv_cohort *cohort, cv_part *part)
{
    CV_NEW(&work->arena, part->knots, part->knot_count);
    cv_mark mark = cv_arena_mark(&work->arena);
    const double *values;
    CV_TRY(cv_cohort_numbers(work, cohort, predictor->name, &values));
    CV_TRY(cv_knots_place(work, values, cohort->outcome.weight, cohort->outcome.rows, part->knots,
                          &part->knot_count));
    cv_arena_rewind(&work->arena, mark);
    if (part->knot_count < 3) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has fewer than 3 distinct values, too few for a spline; use "
                       "it without rcs",
                       predictor->name);
    }
    return CALIBVAL_OK;
}

calibval_status cv_formula_bind(cv_work *work, cv_formula *formula, const cv_cohort *cohort,
                                const cv_options *options)
{
    const char **references;
    const char **fills;
    CV_TRY(cv_formula_settings(work, formula, "reference", &options->reference, &references));
    CV_TRY(cv_formula_settings(work, formula, "fill", &options->fill, &fills));
    for (int32_t i = 0; i < formula->predictor_count; i++) {
        cv_predictor *predictor = &formula->predictors[i];
        CV_TRY(bind_levels(work, formula, i, cohort));
        if (references[i]) {
            CV_TRY(set_reference(work, predictor, references[i]));
        }
        if (fills[i]) {
            CV_TRY(cv_predictor_set_fill(work, predictor, fills[i]));
        } else if (cv_formula_transforms(formula, i, CV_PART_MISSING) &&
                   options->missing != CV_MISSING_MEAN &&
                   options->missing != CV_MISSING_REGRESSION) {
            CV_TRY(fill_beside_indicator(work, predictor, cohort));
        }
    }
    for (int32_t i = 0; i < formula->part_count; i++) {
        cv_part *part = &formula->parts[i];
        if (part->transform == CV_PART_SPLINE && !part->knots) {
            CV_TRY(place_knots(work, &formula->predictors[part->predictor], cohort, part));
        }
    }
    return cv_formula_lay_out(work, formula);
}
