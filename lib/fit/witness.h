/* A few rows that vouch for the rank of a sample's design.
 *
 * The batched solver forms no Hessian, so it cannot see that a sample lacks a rare level. It would
 * keep that level's coefficient from the full data, which leaks the rows left out. But if those of
 * the witness rows that a sample holds span the columns, so does the sample. */
#ifndef CV_FIT_WITNESS_H
#define CV_FIT_WITNESS_H

#include "fit/newton.h"
#include "fit/weights.h"

typedef struct cv_witness {
    cv_row *rows;
    cv_matrix x;    /* their columns, then ones if the family has no intercept */
    bool *left_out; /* per column of x */
    int32_t rank;
} cv_witness;

/* `curvature` is each row's at `full`, and `inverse` the inverse information there. */
calibval_status cv_witness_create(cv_work *work, const cv_problem *problem, const cv_fit *full,
                                  const double *curvature, const cv_matrix *inverse,
                                  cv_witness *witness);

/* Leaves nothing in the arena. */
calibval_status cv_witness_spans(cv_work *work, const cv_witness *witness, cv_weights weights,
                                 bool *spans);

#endif
