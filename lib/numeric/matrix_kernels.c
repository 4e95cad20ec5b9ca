#include "numeric/matrix_kernels.h"

#include "numeric/simd.h"

/* The block of sums that fits the registers. */
enum { VECTORS = CV_LANES == 8 ? 4 : CV_LANES == 4 ? 3 : 2, MODELS = 4 };

/* The columns that one model reads at a time. */
enum { STREAMS = 4 };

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

/* out = start + x beta for a few columns from `first`, where a NULL `start` stands for zeros. */
CV_INLINE void apply_columns(const cv_matrix x, int32_t first, int columns, const double *beta,
                             const double *start, double *out)
{
    const double *values = cv_matrix_column(&x, first);
    cv_vec multiples[STREAMS];
    for (int j = 0; j < columns; j++) {
        multiples[j] = cv_splat(beta[first + j]);
    }
    CV_EACH_VECTOR(i, n, x.rows, {
        cv_vec sum = start ? cv_load(start + i, n) : cv_splat(0);
        _Pragma("GCC unroll 4") for (int j = 0; j < columns; j++)
        {
            sum = cv_fma(cv_load(values + j * x.stride + i, n), multiples[j], sum);
        }
        cv_store(out + i, n, sum);
    });
}

/* One model waits on memory, which delivers a few long runs much faster than many short ones. */
static void apply(const cv_matrix *matrix, const double *beta, const double *offset, double *out)
{
    enum { RUN = 2048 };
    for (int64_t first = 0; first < matrix->rows; first += RUN) {
        const cv_matrix x = cv_matrix_rows(matrix, first, CV_MIN(RUN, matrix->rows - first));
        const double *start = offset ? offset + first : NULL;
        int32_t j = x.columns % STREAMS;
        switch (j) {
        case 1:
            apply_columns(x, 0, 1, beta, start, out + first);
            break;
        case 2:
            apply_columns(x, 0, 2, beta, start, out + first);
            break;
        case 3:
            apply_columns(x, 0, 3, beta, start, out + first);
            break;
        default:
            apply_columns(x, 0, 0, beta, start, out + first);
        }
        for (; j < x.columns; j += STREAMS) {
            apply_columns(x, j, STREAMS, beta, out + first, out + first);
        }
    }
}

static void predict(const cv_matrix *matrix, const cv_matrix *models, const double *offset,
                    const cv_matrix *into)
{
    if (models->columns == 1) {
        apply(matrix, models->values, offset, into->values);
        return;
    }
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
            BLOCK(VECTORS, CV_LANES, coefficients.columns - 1, 1, false);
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

/* Two sums to a column hide the latency of addition. */
CV_INLINE void dot_with_columns(const cv_matrix x, int32_t first, int columns, const double *v,
                                double *out)
{
    const double *values = cv_matrix_column(&x, first);
    cv_vec sums[STREAMS][2] = {{{0}}};
    int64_t at = 0;
    for (; at + 2 * CV_LANES <= x.rows; at += 2 * CV_LANES) {
#pragma GCC unroll 8
        for (int k = 0; k < 2 * columns; k++) {
            int64_t i = at + k % 2 * CV_LANES;
            sums[k / 2][k % 2] = cv_fma(cv_load(values + k / 2 * x.stride + i, CV_LANES),
                                        cv_load(v + i, CV_LANES), sums[k / 2][k % 2]);
        }
    }
#pragma GCC unroll 4
    for (int j = 0; j < columns; j++) {
        cv_vec sum = sums[j][0] + sums[j][1];
        CV_EACH_VECTOR(i, n, x.rows - at, {
            sum = cv_fma(cv_load(values + j * x.stride + at + i, n), cv_load(v + at + i, n), sum);
        });
        out[first + j] = cv_total(sum);
    }
}

static void apply_transposed(const cv_matrix *x, const double *v, double *out)
{
    int32_t j = 0;
    for (; j + STREAMS <= x->columns; j += STREAMS) {
        dot_with_columns(*x, j, STREAMS, v, out);
    }
    for (; j < x->columns; j++) {
        dot_with_columns(*x, j, 1, v, out);
    }
}

CV_DEFINE_KERNELS(cv_matrix_kernels) = {
    .predict = predict, .add_dots = add_dots, .apply_transposed = apply_transposed};
