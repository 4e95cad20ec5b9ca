/* A formula's columns for a cohort's rows. */
#ifndef CV_DATA_DESIGN_H
#define CV_DATA_DESIGN_H

#include "data/formula.h"
#include "numeric/matrix.h"

/* Where the predictors' values come from. */
typedef struct cv_inputs {
    const cv_formula *formula;
    const cv_cohort *cohort;
    const double **imputed; /* NULL, or per predictor NULL or the values that replace its own */
} cv_inputs;

/* Column j is (the user's column - centre[j]) * factor[j], with a mean of 0 and a variance of 1
 * under the cohort's weights, or all 0 if it is constant. An intercept is column 0 and is ones. */
typedef struct cv_design {
    cv_matrix x;
    int32_t first; /* the column of the formula's first: 1 after an intercept, else 0 */
    double *centre;
    double *factor;
    const double *offset; /* or NULL */
} cv_design;

/* Leaves nothing else in the arena. */
calibval_status cv_design_create(cv_work *work, const cv_inputs *inputs, bool intercept,
                                 cv_design *design);

/* The design of other inputs for the same rows, with the centres and factors of `like`. Only the
 * terms that read an imputed predictor are made afresh. */
calibval_status cv_design_remake(cv_work *work, const cv_inputs *inputs, const cv_design *like,
                                 cv_design *design);

/* Coefficients for the user's columns from those of the design: the intercept, and then one per
 * column of the formula. Without an intercept in the design it is the shift that centring made. */
void cv_design_unscale(const cv_design *design, const double *coefficients, double *unscaled);

/* Linear predictors from `count` such sets of coefficients, offsets included, one term at a time
 * and with no matrix. Equal rows get equal bits. Leaves nothing in the arena. */
calibval_status cv_inputs_predict(cv_work *work, const cv_inputs *inputs,
                                  const double *const *coefficients, int32_t count,
                                  double *const *linear);

/* A number or a level's number for each row, with none missing. */
calibval_status cv_inputs_read(cv_work *work, const cv_inputs *inputs, int32_t predictor,
                               const double **values);

/* Each row's stratum, or NULL if the formula has no strata. */
calibval_status cv_inputs_strata(cv_work *work, const cv_inputs *inputs, const int32_t **stratum);

#endif
