#include "numeric/matrix.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "numeric/blas.h"
#include "numeric/matrix_kernels.h"
#include "numeric/vector.h"

/* A column is aliased when the others leave less than this share of its sum of squares. Rounding
 * in a cross-product of many rows leaves about 1e-14. */
#define ALIAS_TOLERANCE 1e-11

calibval_status cv_matrix_create(cv_work *work, int64_t rows, int32_t columns, cv_matrix *matrix)
{
    /* An odd number of cache lines spreads the columns over the cache's sets. */
    *matrix = (cv_matrix){.rows = rows, .columns = columns, .stride = ((rows + 7) / 8 | 1) * 8};
    CV_NEW(&work->arena, matrix->values, matrix->stride * columns);
    return CALIBVAL_OK;
}

static void product(bool transposed, const cv_matrix *a, const cv_matrix *b, double keep,
                    const cv_matrix *c)
{
    if (c->rows > 0 && c->columns > 0) {
        cv_blas_enter();
        cblas_dgemm(CblasColMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans,
                    (int)c->rows, c->columns, (int)b->rows, 1, a->values, (int)CV_MAX(a->stride, 1),
                    b->values, (int)CV_MAX(b->stride, 1), keep, c->values, (int)c->stride);
        cv_blas_leave();
    }
}

void cv_matrix_multiply(const cv_matrix *a, const cv_matrix *b, double keep, const cv_matrix *c)
{
    product(false, a, b, keep, c);
}

/* With AVX-512, OpenBLAS multiplies small blocks where they lie. With AVX2 it packs them first, and
 * our own kernels are faster. */
static bool packs_small_blocks(const cv_work *work)
{
    return work->instruction_set == CV_ISA_AVX2;
}

static void multiply_in_blocks(const cv_work *work, bool transposed, const cv_matrix *x,
                               const cv_matrix *b, const cv_matrix *c)
{
    enum { PANEL = 30 };
    for (int64_t first = 0; first < x->rows; first += CV_TILE_ROWS) {
        int64_t rows = CV_MIN(CV_TILE_ROWS, x->rows - first);
        cv_matrix tall = cv_matrix_rows(transposed ? b : c, first, rows);
        for (int32_t j = 0, width; j < x->columns; j += width) {
            width = x->columns - j <= PANEL + 6 ? x->columns - j : PANEL;
            cv_matrix panel = {rows, width, x->stride, cv_matrix_column(x, j) + first};
            cv_matrix small = cv_matrix_rows(transposed ? c : b, j, width);
            if (!transposed) {
                product(false, &panel, &small, j > 0, &tall);
            } else if (packs_small_blocks(work)) {
                cv_matrix_kernels_for(work)->add_dots(&panel, &tall, &small);
            } else {
                product(true, &panel, &tall, 1, &small);
            }
        }
    }
}

void cv_matrix_multiply_tall(const cv_work *work, const cv_matrix *x, const cv_matrix *b,
                             const cv_matrix *c)
{
    if (packs_small_blocks(work)) {
        cv_matrix_predict(work, x, b, NULL, c);
    } else {
        multiply_in_blocks(work, false, x, b, c);
    }
}

void cv_matrix_add_tall_transposed(const cv_work *work, const cv_matrix *x, const cv_matrix *b,
                                   const cv_matrix *c)
{
    multiply_in_blocks(work, true, x, b, c);
}

void cv_matrix_predict(const cv_work *work, const cv_matrix *x, const cv_matrix *coefficients,
                       const double *offset, const cv_matrix *out)
{
    cv_matrix_kernels_for(work)->predict(x, coefficients, offset, out);
}

void cv_matrix_apply(const cv_work *work, const cv_matrix *x, const double *coefficients,
                     const double *offset, double *out)
{
    cv_matrix_predict(work, x, &(cv_matrix){x->columns, 1, x->columns, (double *)coefficients},
                      offset, &(cv_matrix){x->rows, 1, x->rows, out});
}

void cv_matrix_apply_transposed(const cv_work *work, const cv_matrix *x, const double *v,
                                double *out)
{
    cv_matrix_kernels_for(work)->apply_transposed(x, v, out);
}

/* Only the lower triangle is multiplied, a panel of columns at a time, on tiles that stay in the
 * cache. Narrow panels keep OpenBLAS on its kernels for small matrices, which do not pack. */
calibval_status cv_matrix_add_cross_product(cv_work *work, const cv_matrix *x, const double *weight,
                                            double *out)
{
    const int64_t tile_rows = 256;
    int32_t size = x->columns;
    bool own = size <= 150 && packs_small_blocks(work);
    int32_t panel = own ? 4 : size <= 150 && work->instruction_set == CV_ISA_AVX512 ? 8 : 48;
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_matrix weighted;
    CV_TRY(cv_matrix_create(work, tile_rows, CV_MIN(panel, size), &weighted));
    for (int64_t first = 0; first < x->rows; first += tile_rows) {
        int64_t rows = CV_MIN(tile_rows, x->rows - first);
        for (int32_t j = 0; j < size; j += panel) {
            cv_matrix left = {rows, size - j, x->stride, cv_matrix_column(x, j) + first};
            cv_matrix right = {rows, CV_MIN(panel, size - j), left.stride, left.values};
            if (weight) {
                for (int32_t k = 0; k < right.columns; k++) {
                    cv_vector_kernels_for(work)->multiply(cv_matrix_column(&left, k),
                                                          weight + first, rows,
                                                          cv_matrix_column(&weighted, k));
                }
                right.stride = weighted.stride;
                right.values = weighted.values;
            }
            cv_matrix block = {size - j, right.columns, size, out + (int64_t)j * size + j};
            if (own) {
                cv_matrix_kernels_for(work)->add_dots(&left, &right, &block);
            } else {
                product(true, &left, &right, 1, &block);
            }
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

void cv_symmetrise(double *a, int32_t size)
{
    for (int64_t j = 0; j < size; j++) {
        for (int64_t i = j + 1; i < size; i++) {
            a[i * size + j] = a[j * size + i];
        }
    }
}

calibval_status cv_matrix_cross_product(cv_work *work, const cv_matrix *x, const double *weight,
                                        double *out)
{
    memset(out, 0, sizeof *out * x->columns * x->columns);
    CV_TRY(cv_matrix_add_cross_product(work, x, weight, out));
    cv_symmetrise(out, x->columns);
    return CALIBVAL_OK;
}

/* In column order and without pivoting, unlike dpstrf, so that the later of two aliased columns is
 * the one to go. A column that is left out becomes the identity's. */
int32_t cv_cholesky_factor(double *a, int32_t size, bool *aliased)
{
    int32_t kept = 0;
    for (int64_t j = 0; j < size; j++) {
        double *column = a + j * size;
        double whole = column[j];
        if (j > 0 && !aliased[j]) {
            cv_blas_enter();
            cblas_dgemv(CblasColMajor, CblasNoTrans, (int)(size - j), (int)j, -1, a + j, size,
                        a + j, size, 1, column + j, 1);
            cv_blas_leave();
        }
        aliased[j] = aliased[j] || !(column[j] > ALIAS_TOLERANCE * whole && column[j] > 0);
        double root = aliased[j] ? 1 : sqrt(column[j]);
        for (int64_t i = 0; i < size; i++) {
            column[i] = i > j && !aliased[j] ? column[i] / root : 0;
        }
        for (int64_t k = 0; k < j && aliased[j]; k++) {
            a[k * size + j] = 0;
        }
        column[j] = root;
        kept += !aliased[j];
    }
    return kept;
}

void cv_cholesky_solve(const double *factor, int32_t size, const bool *aliased, double *b)
{
    if (size == 0) {
        return;
    }
    for (int32_t j = 0; j < size; j++) {
        b[j] = aliased[j] ? 0 : b[j];
    }
    cv_blas_enter();
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, size, factor, size, b, 1);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, size, factor, size, b, 1);
    cv_blas_leave();
}

void cv_cholesky_invert(const double *factor, int32_t size, const bool *aliased, double *inverse)
{
    if (size == 0) {
        return;
    }
    memmove(inverse, factor, sizeof *inverse * size * size);
    cv_blas_enter();
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', size, inverse, size);
    cv_blas_leave();
    for (int64_t j = 0; j < size; j++) {
        inverse[j * size + j] = aliased[j] ? 0 : inverse[j * size + j];
    }
    cv_symmetrise(inverse, size);
}
