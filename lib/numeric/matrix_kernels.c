#include "numeric/matrix_kernels.h"

#include "numeric/simd.h"

/* The block of sums that fits the registers. */
enum { VECTORS = CV_LANES == 8 ? 4 : CV_LANES == 4 ? 3 : 2, MODELS = 4 };

/* Whatever the block, each sum starts at the offset and adds the columns in order. */
CV_INLINE void predict_block(const cv_matrix *x, const cv_matrix *coefficients,
                             const double *offset, const cv_matrix *out, int64_t row, int vectors,
                             int n, int32_t model, int models, bool fetch)
{
    cv_vec sums[MODELS][VECTORS];
    for (int m = 0; m < models; m++) {
        for (int v = 0; v < vectors; v++) {
            sums[m][v] = offset ? cv_load(offset + row + v * CV_LANES, n) : cv_splat(0);
        }
    }
    const double *values = x->values + row;
    const double *beta = cv_matrix_column(coefficients, model);
    for (int32_t j = 0; j < x->columns; j++, values += x->stride) {
        cv_vec column[VECTORS];
        for (int v = 0; v < vectors; v++) {
            column[v] = cv_load(values + v * CV_LANES, n);
            if (fetch && v * CV_LANES % 8 == 0) {
                __builtin_prefetch(values + v * CV_LANES + 128, 0, 2);
            }
        }
        for (int m = 0; m < models; m++) {
            cv_vec multiple = cv_splat(beta[m * coefficients->stride + j]);
            for (int v = 0; v < vectors; v++) {
                sums[m][v] = cv_fma(column[v], multiple, sums[m][v]);
            }
        }
    }
    for (int m = 0; m < models; m++) {
        for (int v = 0; v < vectors; v++) {
            cv_store(cv_matrix_column(out, model + m) + row + v * CV_LANES, n, sums[m][v]);
        }
    }
}

static void predict(const cv_matrix *matrix, const cv_matrix *models, const double *offset,
                    const cv_matrix *into)
{
    /* Copies, which the stores cannot alias. */
    const cv_matrix x = *matrix;
    const cv_matrix coefficients = *models;
    const cv_matrix out = *into;
    const int32_t grouped = coefficients.columns - coefficients.columns % MODELS;
    int64_t row = 0;
#define BLOCK(...) predict_block(&x, &coefficients, offset, &out, row, __VA_ARGS__)
    for (; row + VECTORS * CV_LANES <= x.rows; row += VECTORS * CV_LANES) {
        if (grouped > 0) {
            BLOCK(VECTORS, CV_LANES, 0, MODELS, true);
        }
        for (int32_t model = MODELS; model < grouped; model += MODELS) {
            BLOCK(VECTORS, CV_LANES, model, MODELS, false);
        }
        if (coefficients.columns - grouped >= 2) {
            BLOCK(VECTORS, CV_LANES, grouped, 2, grouped == 0);
        }
        if (coefficients.columns % 2 == 1) {
            BLOCK(VECTORS, CV_LANES, coefficients.columns - 1, 1, coefficients.columns == 1);
        }
    }
    for (; row < x.rows; row += CV_LANES) {
        int32_t model = 0;
        for (; row + CV_LANES <= x.rows && model < grouped; model += MODELS) {
            BLOCK(1, CV_LANES, model, MODELS, false);
        }
        for (; model < coefficients.columns; model++) {
            BLOCK(1, (int)CV_MIN(x.rows - row, CV_LANES), model, 1, false);
        }
    }
}

/* Adds the dot products of `left` columns of a with `right` columns of b. Callers work down a tall
 * matrix in tiles, so meanwhile each block fetches one more column of the next tile. */
CV_INLINE void dot_block(const cv_matrix a, const cv_matrix b, const cv_matrix c, int32_t j,
                         int left, int32_t k, int right, int32_t *fetched)
{
    cv_vec sums[MODELS][VECTORS] = {{{0}}};
    const double *x = cv_matrix_column(&a, j);
    const double *y = cv_matrix_column(&b, k);
    const double *next = cv_matrix_column(&a, *fetched) + a.rows;
    *fetched += *fetched + 1 < a.columns;
    CV_EACH_VECTOR(i, n, a.rows, {
        __builtin_prefetch(next + i, 0, 2);
        _Pragma("GCC unroll 4") for (int m = 0; m < right; m++)
        {
            cv_vec other = cv_load(y + m * b.stride + i, n);
            _Pragma("GCC unroll 4") for (int v = 0; v < left; v++)
            {
                sums[m][v] = cv_fma(cv_load(x + v * a.stride + i, n), other, sums[m][v]);
            }
        }
    });
#pragma GCC unroll 4
    for (int m = 0; m < right; m++) {
#pragma GCC unroll 4
        for (int v = 0; v < left; v++) {
            cv_matrix_column(&c, k + m)[j + v] += cv_total(sums[m][v]);
        }
    }
}

CV_INLINE void dot_columns(const cv_matrix a, const cv_matrix b, const cv_matrix c, int32_t k,
                           int right, int32_t *fetched)
{
    int32_t j = 0;
    for (; j + VECTORS <= a.columns && a.columns - j != VECTORS + 1; j += VECTORS) {
        dot_block(a, b, c, j, VECTORS, k, right, fetched);
    }
    for (; j + 2 <= a.columns; j += 2) {
        dot_block(a, b, c, j, 2, k, right, fetched);
    }
    if (j < a.columns) {
        dot_block(a, b, c, j, 1, k, right, fetched);
    }
}

static void add_dots(const cv_matrix *a, const cv_matrix *b, const cv_matrix *c)
{
    int32_t k = 0;
    int32_t fetched = 0;
    for (; k + MODELS <= b->columns; k += MODELS) {
        dot_columns(*a, *b, *c, k, MODELS, &fetched);
    }
    for (; k + 2 <= b->columns; k += 2) {
        dot_columns(*a, *b, *c, k, 2, &fetched);
    }
    if (k < b->columns) {
        dot_columns(*a, *b, *c, k, 1, &fetched);
    }
}

CV_DEFINE_KERNELS(cv_matrix_kernels) = {.predict = predict, .add_dots = add_dots};
