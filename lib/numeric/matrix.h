/* Column-major matrices, and the one door to BLAS and LAPACKE. */
#ifndef CV_NUMERIC_MATRIX_H
#define CV_NUMERIC_MATRIX_H

#include "base/work.h"

typedef struct cv_matrix {
    int64_t rows;
    int32_t columns;
    int64_t stride; /* from one column to the next */
    double *values;
} cv_matrix;

static inline double *cv_matrix_column(const cv_matrix *matrix, int32_t column)
{
    return matrix->values + column * matrix->stride;
}

/* A view of `count` rows from `first`. */
static inline cv_matrix cv_matrix_rows(const cv_matrix *matrix, int64_t first, int64_t count)
{
    return (cv_matrix){count, matrix->columns, matrix->stride, matrix->values + first};
}

/* Not zeroed. Each column is aligned, at a stride that keeps the columns apart in the cache. */
calibval_status cv_matrix_create(cv_work *work, int64_t rows, int32_t columns, cv_matrix *matrix);

/* c = a b + keep c, by dgemm. Equal rows may differ in their last bits: use cv_matrix_predict for
 * anything that is ranked. */
void cv_matrix_multiply(const cv_matrix *a, const cv_matrix *b, double keep, const cv_matrix *c);

/* c = x b, and c += x' b, where x is tall and b has a few dozen columns. */
#define CV_TILE_ROWS 240
void cv_matrix_multiply_tall(const cv_work *work, const cv_matrix *x, const cv_matrix *b,
                             const cv_matrix *c);
void cv_matrix_add_tall_transposed(const cv_work *work, const cv_matrix *x, const cv_matrix *b,
                                   const cv_matrix *c);

/* out = x coefficients + offset, with a column of `out` for each column of `coefficients`. Equal
 * rows get equal bits. `offset` may be NULL. */
void cv_matrix_predict(const cv_work *work, const cv_matrix *x, const cv_matrix *coefficients,
                       const double *offset, const cv_matrix *out);

/* The same for one vector of coefficients. */
void cv_matrix_apply(const cv_work *work, const cv_matrix *x, const double *coefficients,
                     const double *offset, double *out);

/* out = x' v. */
void cv_matrix_apply_transposed(const cv_work *work, const cv_matrix *x, const double *v,
                                double *out);

/* out = x' diag(weight) x, a full columns by columns array. `weight` may be NULL. */
calibval_status cv_matrix_cross_product(cv_work *work, const cv_matrix *x, const double *weight,
                                        double *out);

/* The same added to the lower triangle of `out`; what is above it means nothing afterwards. */
calibval_status cv_matrix_add_cross_product(cv_work *work, const cv_matrix *x, const double *weight,
                                            double *out);

/* The functions below take packed size by size arrays. */

/* Copies the lower triangle to the upper. */
void cv_symmetrise(double *a, int32_t size);

/* Replaces symmetric `a` by its lower Cholesky factor. A column that is set in `aliased` on entry,
 * or that the columns before it explain, is left out and set on return; the solvers give it 0.
 * Returns the number of columns kept. */
int32_t cv_cholesky_factor(double *a, int32_t size, bool *aliased);

/* b = a^-1 b. */
void cv_cholesky_solve(const double *factor, int32_t size, const bool *aliased, double *b);

/* The full inverse, with zeros in the rows and columns that are left out. */
void cv_cholesky_invert(const double *factor, int32_t size, const bool *aliased, double *inverse);

/* Call once before any of these: it fails if the BLAS could not get its workspace. */
calibval_status cv_blas_prepare(cv_work *work);

#endif
