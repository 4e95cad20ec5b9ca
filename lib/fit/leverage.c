#include "fit/leverage.h"

#include <string.h>

#define TILE_ROWS 256

/* With information L L', W is the inverse of L', which is (L L')^-1 L. */
calibval_status cv_whitening(cv_work *work, const double *factor, int32_t size, const bool *aliased,
                             cv_matrix *whitening)
{
    CV_TRY(cv_matrix_create(work, size, size, whitening));
    whitening->columns = 0;
    for (int64_t j = 0; j < size; j++) {
        if (!aliased[j]) {
            double *column = cv_matrix_column(whitening, whitening->columns++);
            memcpy(column, factor + j * size, sizeof *column * size);
            cv_cholesky_solve(factor, size, aliased, column);
        }
    }
    return CALIBVAL_OK;
}

void cv_add_row_products(const cv_matrix *a, const cv_matrix *b, double *sum)
{
    for (int32_t j = 0; j < a->columns; j++) {
        const double *left = cv_matrix_column(a, j);
        const double *right = cv_matrix_column(b, j);
        for (int64_t i = 0; i < a->rows; i++) {
            sum[i] += left[i] * right[i];
        }
    }
}

calibval_status cv_leverages(cv_work *work, const cv_matrix *x, const cv_matrix *whitening,
                             double *leverage)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_matrix z;
    CV_TRY(cv_matrix_create(work, TILE_ROWS, whitening->columns, &z));
    memset(leverage, 0, sizeof *leverage * x->rows);
    for (int64_t first = 0; first < x->rows; first += TILE_ROWS) {
        z.rows = CV_MIN(TILE_ROWS, x->rows - first);
        cv_matrix tile = cv_matrix_rows(x, first, z.rows);
        cv_matrix_predict(work, &tile, whitening, NULL, &z);
        cv_add_row_products(&z, &z, leverage + first);
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}
