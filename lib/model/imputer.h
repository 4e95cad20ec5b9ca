/* Single imputation of predictors, learned on one sample and applied to any. It never reads the
 * outcome, which is unknown when a model is used. */
#ifndef CV_MODEL_IMPUTER_H
#define CV_MODEL_IMPUTER_H

#include "data/design.h"

/* Regression imputation solves a system of this size for each predictor. */
#define CV_MAX_IMPUTATION_COLUMNS 500

/* The regressions' columns are the intercept and then, predictor by predictor, its value or an
 * indicator of each of its levels. A missing value counts there as its predictor's typical one. */
typedef struct cv_imputation {
    double typical; /* the mean, or the commonest level */
    double least;   /* an imputed number stays within the range that was seen */
    double greatest;

    /* NULL to impute the typical value. Else a coefficient per column: one set for a number, and
     * for a category one set per level, of which the highest wins. */
    double *regression;
} cv_imputation;

/* The number of the regressions' columns, and how many of them one predictor has. */
int32_t cv_imputer_width(const cv_formula *formula);
static inline int32_t cv_imputer_columns(const cv_predictor *predictor)
{
    return CV_MAX(predictor->level_count, 1);
}

/* Each predictor's values after its own fill, with NaN where they are still missing. */
typedef struct cv_gaps {
    const cv_formula *formula;
    const cv_cohort *cohort;
    const double **values;
    bool *incomplete;
    bool any;
} cv_gaps;

calibval_status cv_gaps_read(cv_work *work, const cv_formula *formula, const cv_cohort *cohort,
                             cv_gaps *gaps);

/* Learns an imputation per predictor from the rows under `weight`, which may be NULL. Regressions
 * are for the incomplete predictors, or with `for_any_data` for all. If a predictor has no value
 * in these rows, `*empty` is that predictor and the rest is not learned; else it is -1. */
calibval_status cv_imputer_learn(cv_work *work, const cv_gaps *gaps, const double *weight,
                                 bool regression, bool for_any_data, cv_imputation **imputer,
                                 int32_t *empty);

/* The same from the whole cohort, where a predictor with no value is refused. */
calibval_status cv_imputer_learn_all(cv_work *work, const cv_gaps *gaps, bool regression,
                                     bool for_any_data, cv_imputation **imputer);

/* The inputs with every gap filled. */
calibval_status cv_imputer_apply(cv_work *work, const cv_imputation *imputer, const cv_gaps *gaps,
                                 cv_inputs *inputs);

/* The value for one patient's `predictor`, given a value or NaN for each predictor. */
double cv_imputer_value(const cv_imputation *imputer, const cv_formula *formula, int32_t predictor,
                        const double *values);

#endif
