#include "fit/least_squares.h"

#include <string.h>

#include "numeric/vector.h"

/* Column j of x times each column from j on, and then times the residual. */
static void multiply_columns(const cv_work *work, const cv_matrix *x, const double *residual,
                             const cv_matrix *products)
{
    for (int32_t j = 0, next = 0; j < x->columns; j++) {
        for (int32_t k = j; k <= x->columns; k++) {
            cv_vector_kernels_for(work)->multiply(
                cv_matrix_column(x, j), k < x->columns ? cv_matrix_column(x, k) : residual, x->rows,
                cv_matrix_column(products, next++));
        }
    }
}

static void solve(int32_t size, const double *sums, cv_fit *fit)
{
    double information[CV_LEAST_SQUARES_COLUMNS * CV_LEAST_SQUARES_COLUMNS] = {0};
    double step[CV_LEAST_SQUARES_COLUMNS];
    bool aliased[CV_LEAST_SQUARES_COLUMNS];
    int32_t wanted = 0;
    for (int32_t j = 0; j < size; j++) {
        memcpy(information + j * size + j, sums, (size - j) * sizeof *sums);
        sums += size - j;
        step[j] = *sums++;
        aliased[j] = fit->left_out[j];
        wanted += !aliased[j];
    }
    if (cv_cholesky_factor(information, size, aliased) == wanted) {
        cv_cholesky_solve(information, size, aliased, step);
        for (int32_t j = 0; j < size; j++) {
            fit->coefficients[j] += step[j];
        }
        fit->state = CV_FIT_CONVERGED;
    }
}

calibval_status cv_least_squares_together(cv_work *work, const cv_matrix *x, const double *residual,
                                          const cv_weights *weights, int32_t count, cv_fit *fits)
{
    cv_matrix products;
    cv_matrix weight;
    cv_matrix sums;
    CV_TRY(cv_matrix_create(work, CV_TILE_ROWS, x->columns * (x->columns + 3) / 2, &products));
    CV_TRY(cv_matrix_create(work, CV_TILE_ROWS, count, &weight));
    CV_TRY(cv_matrix_create(work, products.columns, count, &sums));
    memset(sums.values, 0, sizeof(double) * sums.stride * count);
    for (int64_t first = 0; first < x->rows; first += CV_TILE_ROWS) {
        cv_matrix tile = cv_matrix_rows(x, first, CV_MIN(CV_TILE_ROWS, x->rows - first));
        products.rows = weight.rows = tile.rows;
        multiply_columns(work, &tile, residual + first, &products);
        for (int32_t k = 0; k < count; k++) {
            double *column = cv_matrix_column(&weight, k);
            const double *own = cv_weights_read(work, weights[k], first, tile.rows, column);
            for (int64_t i = 0; own != column && i < tile.rows; i++) {
                column[i] = own ? own[i] : 1;
            }
        }
        cv_matrix_add_tall_transposed(work, &products, &weight, &sums);
    }
    for (int32_t k = 0; k < count; k++) {
        solve(x->columns, cv_matrix_column(&sums, k), &fits[k]);
    }
    return cv_work_poll(work);
}
