/* Products with a tall matrix, which matrix.h describes. */
#ifndef CV_NUMERIC_MATRIX_KERNELS_H
#define CV_NUMERIC_MATRIX_KERNELS_H

#include "numeric/dispatch.h"
#include "numeric/matrix.h"

typedef struct cv_matrix_kernels {
    void (*predict)(const cv_matrix *x, const cv_matrix *coefficients, const double *offset,
                    const cv_matrix *out);
    /* c += a' b, for a tile of rows. */
    void (*add_dots)(const cv_matrix *a, const cv_matrix *b, const cv_matrix *c);
    void (*apply_transposed)(const cv_matrix *x, const double *v, double *out);
} cv_matrix_kernels;

CV_DECLARE_KERNELS(cv_matrix_kernels)

#endif
