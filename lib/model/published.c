/* A model from a paper's table of coefficients. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "data/predictor.h"
#include "model/draft.h"

typedef struct paper {
    int32_t count;
    const char **names;
    const double *estimates;
    const double *centres; /* NULL, or what each column has taken from it; NaN is 0 */
} paper;

static const char *intercept_or(const char *name)
{
    static const char *const spellings[] = {CV_INTERCEPT_NAME, "intercept", "constant", "const",
                                            "_cons"};
    for (int32_t i = 0; i < CV_LENGTH(spellings); i++) {
        if (cv_same_word(name, spellings[i])) {
            return CV_INTERCEPT_NAME;
        }
    }
    return name;
}

static calibval_status read_paper(cv_work *work, const calibval_dataset *table, paper *out)
{
    int64_t rows = calibval_dataset_row_count(table);
    if (rows < 1 || rows > CV_MAX_DESIGN_COLUMNS + 1) {
        return CV_FAIL(work->error, rows < 1 ? CALIBVAL_BAD_DATA : CALIBVAL_OVER_LIMIT,
                       "the table of coefficients has %lld rows; it needs from 1 to %d",
                       (long long)rows, CV_MAX_DESIGN_COLUMNS + 1);
    }
    cv_cohort cohort = {.dataset = table, .outcome = {.rows = rows}};
    cv_factor terms;
    *out = (paper){.count = (int32_t)rows};
    CV_TRY(cv_cohort_factor(work, &cohort, "term", &terms));
    CV_TRY(cv_cohort_numbers(work, &cohort, "estimate", &out->estimates));
    const cv_column *centre = cv_dataset_lookup(table, "centre");
    centre = centre ? centre : cv_dataset_lookup(table, "center");
    if (centre) {
        CV_TRY(cv_cohort_numbers(work, &cohort, centre->name, &out->centres));
    }
    CV_NEW(&work->arena, out->names, rows);
    for (int32_t i = 0; i < out->count; i++) {
        if (terms.codes[i] < 0 || isnan(out->estimates[i])) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\", row %d: the value is missing",
                           terms.codes[i] < 0 ? "term" : "estimate", i + 1);
        }
        out->names[i] = intercept_or(terms.levels[terms.codes[i]]);
    }
    return CALIBVAL_OK;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Adds the part behind one piece of a coefficient's name: sex=male comes from `sex`. The sign in a
 * name such as age>=65 starts no level. */
static void add_part(cv_buffer *term, const char *piece, size_t length)
{
    size_t end = 0;
    while (end < length && (piece[end] != '=' || (end > 0 && strchr("<>!", piece[end - 1])))) {
        end++;
    }
    bool expression = starts_with(piece, "log(") || starts_with(piece, "missing(") ||
                      memchr(piece, '^', end) || memchr(piece, '`', end);
    cv_buffer_add(term, expression ? "" : "`");
    cv_buffer_add_bytes(term, piece, end);
    cv_buffer_add(term, expression ? "" : "`");
}

static calibval_status terms_from_names(cv_work *work, const paper *source, cv_texts *terms)
{
    CV_NEW(&work->arena, terms->items, source->count);
    terms->count = 0;
    for (int32_t i = 0; i < source->count; i++) {
        const char *name = source->names[i];
        if (strcmp(name, CV_INTERCEPT_NAME) == 0) {
            continue;
        }
        if (name[0] && name[strlen(name) - 1] == '\'') {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "term \"%s\" is a spline's, so set predictors to all the terms, with "
                           "the knots as in rcs(age,40,55,70)",
                           name);
        }
        cv_buffer term = {0};
        for (const char *piece = name; piece;) {
            size_t length = strcspn(piece, ":");
            add_part(&term, piece, length);
            cv_buffer_add(&term, piece[length] ? ":" : "");
            piece = piece[length] ? piece + length + 1 : NULL;
        }
        const char *text =
            term.failed ? NULL : cv_arena_copy_text(&work->arena, term.text, term.length);
        cv_buffer_free(&term);
        if (!text) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
        terms->items[terms->count++] = text;
    }
    return CALIBVAL_OK;
}

/* A level may hold a colon, so a piece of a name ends only at one that is followed by a part. */
static const char *piece_end(const cv_formula *formula, const char *text)
{
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        bool part = starts_with(colon + 1, "log(") || starts_with(colon + 1, "missing(");
        for (int32_t p = 0; p < formula->predictor_count && !part; p++) {
            const char *name = formula->predictors[p].name;
            part = starts_with(colon + 1, name) && strchr("=:'^", colon[1 + strlen(name)]);
        }
        if (part) {
            return colon;
        }
    }
    return text + strlen(text);
}

static calibval_status add_level(cv_work *work, cv_predictor *predictor, const char *text,
                                 size_t length)
{
    if (!predictor->levels) {
        CV_NEW(&work->arena, predictor->levels, CV_MAX_LEVELS);
    }
    const char *level = cv_arena_copy_text(&work->arena, text, length);
    if (!level) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < predictor->level_count; i++) {
        if (strcmp(predictor->levels[i], level) == 0) {
            return CALIBVAL_OK;
        }
    }
    if (predictor->level_count == CV_MAX_LEVELS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT, "predictor \"%s\" has more than %d levels",
                       predictor->name, CV_MAX_LEVELS);
    }
    predictor->levels[predictor->level_count++] = level;
    return CALIBVAL_OK;
}

static calibval_status find_levels(cv_work *work, const paper *source, cv_formula *formula,
                                   int32_t index, const char *reference)
{
    cv_predictor *predictor = &formula->predictors[index];
    size_t length = strlen(predictor->name);
    if (reference) {
        CV_TRY(add_level(work, predictor, reference, strlen(reference)));
    }
    for (int32_t i = 0; i < source->count; i++) {
        for (const char *piece = source->names[i]; piece;) {
            if (starts_with(piece, predictor->name) && piece[length] == '=') {
                const char *level = piece + length + 1;
                CV_TRY(
                    add_level(work, predictor, level, (size_t)(piece_end(formula, level) - level)));
            }
            piece = strchr(piece, ':');
            piece = piece ? piece + 1 : NULL;
        }
    }
    if (!reference &&
        (predictor->levels || cv_formula_transforms(formula, index, CV_PART_FACTOR))) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "set reference to %s=LEVEL, the level that has no coefficient, so that it "
                       "can be told from one that the model does not know",
                       predictor->name);
    }
    if (reference && predictor->level_count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "reference: no coefficient is named %s=LEVEL for another level than \"%s\"",
                       predictor->name, reference);
    }
    return CALIBVAL_OK;
}

static calibval_status make_formula(cv_work *work, const paper *source, const cv_options *options,
                                    cv_formula *formula)
{
    cv_texts terms = options->predictors;
    const char **references;
    const char **fills;
    if (terms.count == 0) {
        CV_TRY(terms_from_names(work, source, &terms));
    }
    CV_TRY(cv_formula_parse(work, &terms, NULL, NULL, formula));
    if (cv_formula_lacks_knots(formula)) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "predictors: a published spline needs its knots, as in rcs(age,40,55,70)");
    }
    CV_TRY(cv_formula_settings(work, formula, "reference", &options->reference, &references));
    CV_TRY(cv_formula_settings(work, formula, "fill", &options->fill, &fills));
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        CV_TRY(find_levels(work, source, formula, p, references[p]));
        if (fills[p]) {
            CV_TRY(cv_predictor_set_fill(work, &formula->predictors[p], fills[p]));
        }
    }
    return cv_formula_lay_out(work, formula);
}

static calibval_status refuse_name(cv_work *work, const cv_formula *formula, const char *name,
                                   int32_t row)
{
    cv_suggestion nearest = {.wanted = name};
    for (int32_t j = 0; j < formula->column_count; j++) {
        cv_suggestion_offer(&nearest, formula->columns[j].name);
    }
    return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                   "column \"term\", row %d: \"%s\" is no column of the predictors%s", row + 1,
                   name, cv_suggestion_text(&nearest));
}

/* Papers often list a reference level, with a coefficient of 0. */
static calibval_status read_coefficients(cv_work *work, const paper *source, calibval_model *draft)
{
    const cv_formula *formula = &draft->formula;
    double *coefficients;
    bool *given;
    CV_NEW_ZEROED(&work->arena, coefficients, formula->column_count + 1);
    CV_NEW_ZEROED(&work->arena, given, formula->column_count + 1);
    draft->coefficients[0] = coefficients;
    for (int32_t i = 0; i < source->count; i++) {
        int32_t j = cv_coefficient_find(formula, source->names[i]);
        if (j < 0 && source->estimates[i] == 0) {
            continue;
        }
        if (j < 0) {
            return refuse_name(work, formula, source->names[i], i);
        }
        if (given[j]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"term\", row %d: \"%s\" is given twice", i + 1,
                           source->names[i]);
        }
        given[j] = true;
        coefficients[j] += source->estimates[i];
        if (j > 0 && source->centres && !isnan(source->centres[i])) {
            coefficients[0] -= source->estimates[i] * source->centres[i];
        }
    }
    for (int32_t j = cv_model_kind_has_hazards(draft->kind); j <= formula->column_count; j++) {
        if (!given[j]) {
            return CV_FAIL(
                work->error, CALIBVAL_BAD_DATA,
                "the coefficients lack the term \"%s\"; add it, with 0 if it has no effect",
                cv_coefficient_name(formula, j));
        }
    }
    return isfinite(coefficients[0]) ? CALIBVAL_OK
                                     : CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                                               "the estimates times their centres overflow");
}

static calibval_status make_baseline(cv_work *work, const cv_options *options,
                                     calibval_model *draft)
{
    const cv_numbers *survival = &options->baseline_survival;
    int32_t count = options->horizon.count;
    if (!cv_model_kind_has_hazards(draft->kind)) {
        return count + survival->count == 0
                   ? CALIBVAL_OK
                   : CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                             "horizon and baseline_survival are for the models cox and fine-gray");
    }
    if (survival->count != count) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "baseline_survival has %d values and horizon %d; give one for each",
                       survival->count, count);
    }
    draft->hazards = (cv_hazards){.cause_count = 1, .stratum_count = 1};
    if (count == 0) {
        return CALIBVAL_OK;
    }
    double *time = options->horizon.items;
    double *hazard;
    CV_NEW(&work->arena, hazard, count);
    CV_NEW(&work->arena, draft->hazards.baselines[0], 1);

    for (int32_t i = 0; i < count; i++) {
        hazard[i] = 0 - log(survival->items[i]);
        if (isinf(hazard[i]) || (i > 0 && hazard[i] < hazard[i - 1])) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "baseline_survival must be above 0 and never rise with the horizon");
        }
    }
    *draft->hazards.baselines[0] = (cv_baseline){count, time, hazard, time[count - 1]};
    draft->hazards.at_times_only = true;
    draft->horizons = (cv_numbers){time, count};
    return CALIBVAL_OK;
}

calibval_status cv_draft_publish(cv_work *work, const calibval_dataset *table, cv_options *options,
                                 calibval_model *draft)
{
    CV_TRY(cv_model_kind_settle(options, work->error));
    if (options->model == CV_MODEL_CAUSE_SPECIFIC) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "a cause-specific model needs both whole baseline hazards, so write it as a "
                       "model file; for a Fine-Gray model set model to fine-gray");
    }
    paper source;
    *draft = (calibval_model){.kind = options->model};
    CV_TRY(read_paper(work, table, &source));
    CV_TRY(make_formula(work, &source, options, &draft->formula));
    CV_TRY(read_coefficients(work, &source, draft));
    int32_t unfilled = cv_model_unfilled(draft);
    if (unfilled >= 0) {
        const char *name = draft->formula.predictors[unfilled].name;
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "set fill to %s=VALUE, the value that the model takes beside missing(%s)",
                       name, name);
    }
    return make_baseline(work, options, draft);
}
