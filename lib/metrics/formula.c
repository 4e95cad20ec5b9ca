#include "metrics/formula.h"

#include <math.h>

#include "metrics/passes.h"

enum { BLOCK = 512 }; /* rows whose terms stay in the nearest cache */

cv_formula cv_formula_mean(int term, double mean, double total)
{
    cv_formula formula = {.value = mean, .constant = -mean / total};
    formula.multiples[term] = 1 / total;
    return formula;
}

cv_formula cv_formula_of_two(double value, double by_a, cv_formula a, double by_b, cv_formula b)
{
    cv_formula formula = {.value = value, .constant = by_a * a.constant + by_b * b.constant};
    for (int k = 0; k < CV_TERM_LIMIT; k++) {
        formula.multiples[k] = by_a * a.multiples[k] + by_b * b.multiples[k];
    }
    return formula;
}

cv_formula cv_formula_of(double value, double derivative, cv_formula a)
{
    return cv_formula_of_two(value, derivative, a, 0, (cv_formula){0});
}

cv_formula cv_formula_ratio(cv_formula a, cv_formula b)
{
    double ratio = a.value / b.value;
    return cv_formula_of_two(ratio, 1 / b.value, a, -ratio / b.value, b);
}

void cv_formulas_add(cv_formulas *self, cv_evaluation *evaluation, cv_measure measure,
                     cv_formula formula)
{
    if (!cv_wants(evaluation, CV_BIT(measure))) {
        return;
    }
    evaluation->measures[measure] = cv_estimate_of(formula.value);
    if (evaluation->request->errors && isfinite(formula.value)) {
        self->measures[self->count] = measure;
        self->formulas[self->count++] = cv_formula_of(formula.value, self->factor, formula);
    }
}

/* Terms that cancel leave rounding error, which is not a standard error. */
static bool is_rounding_error(const cv_formula *formula, double se, int64_t rows)
{
    return se <= 1e-15 * fabs(formula->constant) * sqrt((double)rows);
}

calibval_status cv_formulas_finish(cv_work *work, const cv_formulas *self, const cv_sample *sample,
                                   cv_evaluation *evaluation)
{
    if (self->count == 0) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    const cv_outcome *outcome = &sample->outcome;
    double *terms[CV_TERM_LIMIT];
    double *scratch;
    cv_variance variances[CV_FORMULA_LIMIT];
    CV_NEW(&work->arena, scratch, BLOCK);
    for (int32_t k = 0; k < self->term_count; k++) {
        CV_NEW_ZEROED(&work->arena, terms[k], BLOCK);
    }
    for (int32_t f = 0; f < self->count; f++) {
        CV_TRY(cv_variance_start(work, outcome, &variances[f]));
    }
    for (int64_t first = 0; first < outcome->rows; first += BLOCK) {
        int64_t count = CV_MIN(BLOCK, outcome->rows - first);
        self->fill(self->context, work, first, count, terms);
        for (int32_t f = 0; f < self->count; f++) {
            const cv_formula *formula = &self->formulas[f];
            double *kept = evaluation->reserved[self->measures[f]];
            double *influence = kept ? kept + first : scratch;
            cv_pass_kernels_for(work)->combine(terms, formula->multiples, self->term_count,
                                               formula->constant, count, influence);
            cv_variance_add(work, &variances[f], first, count, influence);
        }
    }
    for (int32_t f = 0; f < self->count; f++) {
        cv_measure measure = self->measures[f];
        double se;
        double degrees;
        cv_variance_finish(&variances[f], &se, &degrees);
        se = is_rounding_error(&self->formulas[f], se, outcome->rows) ? 0 : se;
        cv_evaluation_set_error(evaluation, sample, measure, se,
                                outcome->cluster ? degrees : self->degrees);
        evaluation->influence[measure] = evaluation->reserved[measure];
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
