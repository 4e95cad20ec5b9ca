/* Measures that are smooth functions of a few sums, with their influence by the chain rule.
 *
 * A module names some terms, each with a value per row. The influence of each of its measures is
 * then a combination of those terms, and one pass over the rows gives every standard error. */
#ifndef CV_METRICS_FORMULA_H
#define CV_METRICS_FORMULA_H

#include "metrics/evaluate.h"

enum { CV_TERM_LIMIT = 6, CV_FORMULA_LIMIT = 12 };

/* A value whose influence is constant + the sum of multiples[k] * term k. */
typedef struct cv_formula {
    double value;
    double constant;
    double multiples[CV_TERM_LIMIT];
} cv_formula;

/* The mean of a term, over a total weight. */
cv_formula cv_formula_mean(int term, double mean, double total);

/* A function of one or two formulas, from its value and its derivative in each. */
cv_formula cv_formula_of(double value, double derivative, cv_formula a);
cv_formula cv_formula_of_two(double value, double by_a, cv_formula a, double by_b, cv_formula b);

cv_formula cv_formula_ratio(cv_formula a, cv_formula b);

typedef struct cv_formulas {
    int32_t term_count;

    /* Writes the terms of `count` rows from `first`. The calls go up the rows. */
    void (*fill)(void *context, const cv_work *work, int64_t first, int64_t count,
                 double *const *terms);
    void *context;

    double factor;  /* the small-sample factor of each influence */
    double degrees; /* without clusters */

    int32_t count;
    cv_measure measures[CV_FORMULA_LIMIT];
    cv_formula formulas[CV_FORMULA_LIMIT];
} cv_formulas;

/* Records the measure's value if it is wanted, and lists it for its standard error. */
void cv_formulas_add(cv_formulas *self, cv_evaluation *evaluation, cv_measure measure,
                     cv_formula formula);

/* Gives the listed measures their intervals. Leaves nothing in the arena. */
calibval_status cv_formulas_finish(cv_work *work, const cv_formulas *self, const cv_sample *sample,
                                   cv_evaluation *evaluation);

#endif
