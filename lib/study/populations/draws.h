/* One imputation by chained equations.
 *
 * Each incomplete variable in turn is regressed on all the others, and its missing values are
 * drawn afresh. Every regression has the weights of a Bayesian bootstrap, of clusters if there are
 * any, so the draws carry the uncertainty of its coefficients. A category is drawn from a chain of
 * logistic regressions, and a number by predictive mean matching. Either way the value is that of a
 * donor, a row where it was observed. */
#ifndef CV_STUDY_POPULATIONS_DRAWS_H
#define CV_STUDY_POPULATIONS_DRAWS_H

#include "data/cohort.h"
#include "numeric/matrix.h"
#include "numeric/random.h"

typedef struct cv_variable {
    const char *name;
    const int32_t *codes; /* per row, from 0; NULL for a number */
    int32_t levels;
    int32_t first; /* its columns in the design: one number, or all levels but the first */
    int32_t width;
    cv_row *rows; /* those where it is missing, and then those where it is observed */
    int64_t missing;
} cv_variable;

typedef struct cv_equations {
    const cv_outcome *outcome; /* for the weights and clusters */
    cv_matrix design;          /* column 0 is ones; missing values are 0 */
    cv_variable *incomplete;
    int32_t incomplete_count;
    int32_t rounds;
} cv_equations;

/* Sets donors[variable][i] for each incomplete variable's i-th missing row. */
calibval_status cv_draw_donors(cv_work *work, const cv_equations *equations, cv_random *random,
                               cv_row ***donors);

#endif
