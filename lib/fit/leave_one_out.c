/* In whitened units, leaving out row i moves the coefficients by d, where
 *   -d - T[d, d] / 2 + O(d^3) = z s(t),
 * z is the row, s its score once its linear predictor has moved by t = z'd, and T the sum over all
 * rows of z z z times the derivative of their curvature. So t solves one equation,
 *   t = -s(t) z'z - s(t)^2 T[z, z, z] / 2,
 * and the terms left out are below max(z'z) |d|^3. Least squares has no T and no such terms. */
#include "fit/leave_one_out.h"

#include <math.h>
#include <string.h>

#include "fit/leverage.h"
#include "numeric/distribution.h"
#include "numeric/vector.h"

#define TILE_ROWS 256
#define TOLERANCE 1e-5

/* A row with a leverage this near 1 carries a column alone. */
#define LEAST_FREEDOM 1e-6

/* The rows of z from `first`, from column `axis` on. */
static cv_matrix tail_tile(const cv_matrix *z, int32_t axis, int64_t first)
{
    return (cv_matrix){CV_MIN(TILE_ROWS, z->rows - first), z->columns - axis, z->stride,
                       cv_matrix_column(z, axis) + first};
}

/* Adds the terms of T[z, z, z] whose lowest index is `axis`. */
static calibval_status add_slice(cv_work *work, const cv_matrix *z, int32_t axis,
                                 const double *skew, double *cubic)
{
    int32_t size = z->columns - axis;
    const double *lead = cv_matrix_column(z, axis);
    cv_matrix rest = {z->rows, size, z->stride, cv_matrix_column(z, axis)};
    cv_matrix slice = {size, size, size, NULL};
    cv_matrix product;
    double *weight;
    CV_NEW(&work->arena, slice.values, (int64_t)size * size);
    CV_NEW(&work->arena, weight, z->rows);
    CV_TRY(cv_matrix_create(work, TILE_ROWS, size, &product));
    cv_vector_kernels_for(work)->multiply(skew, lead, z->rows, weight);
    CV_TRY(cv_matrix_cross_product(work, &rest, weight, slice.values));

    /* Of the orders in which three indices can come, one in `repeated` starts with the lowest. */
    for (int64_t b = 0; b < size; b++) {
        for (int64_t c = 0; c < size; c++) {
            int repeated = 1 + (b == 0) + (c == 0);
            slice.values[b * size + c] *= 3.0 / repeated;
        }
    }
    for (int64_t first = 0; first < z->rows; first += TILE_ROWS) {
        double form[TILE_ROWS] = {0};
        cv_matrix tile = tail_tile(z, axis, first);
        product.rows = tile.rows;
        cv_matrix_predict(work, &tile, &slice, NULL, &product);
        cv_add_row_products(&tile, &product, form);
        for (int64_t i = 0; i < tile.rows; i++) {
            cubic[first + i] += lead[first + i] * form[i];
        }
    }
    return cv_work_poll(work);
}

static calibval_status find_cubics(cv_work *work, const cv_problem *problem, const double *weight,
                                   const cv_matrix *whitening, const double *linear, double *cubic)
{
    int64_t rows = problem->x.rows;
    cv_matrix z;
    double *skew;
    CV_TRY(cv_matrix_create(work, rows, whitening->columns, &z));
    CV_NEW(&work->arena, skew, rows);
    cv_matrix_predict(work, &problem->x, whitening, NULL, &z);
    cv_vector_kernels_for(work)->expit(linear, rows, skew);
    for (int64_t i = 0; i < rows; i++) {
        double risk = skew[i];
        skew[i] = (weight ? weight[i] : 1) * risk * (1 - risk) * (1 - 2 * risk);
    }
    for (int32_t axis = 0; axis < z.columns; axis++) {
        cv_mark mark = cv_arena_mark(&work->arena);
        CV_TRY(add_slice(work, &z, axis, skew, cubic));
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

typedef struct logistic_row {
    double observed;
    double weight;
    double linear;
    double leverage;
    double cubic;
} logistic_row;

/* Newton's method on the one equation. `greatest` is the largest z'z of any row. */
static double solve_row(logistic_row row, double greatest)
{
    double t = 0;
    for (int32_t steps = 0; steps < 8; steps++) {
        double risk = cv_expit(row.linear + t);
        double score = row.weight * (row.observed - risk);
        double freedom = 1 - row.weight * risk * (1 - risk) * (row.leverage + score * row.cubic);
        double moved = fabs(score) * sqrt(row.leverage);
        if (!(freedom > 0.5 && greatest * moved * moved * moved <= TOLERANCE)) {
            break;
        }
        double step = (t + score * row.leverage + score * score * row.cubic / 2) / freedom;
        t -= step;
        if (fabs(step) < 1e-7) {
            return row.linear + t;
        }
    }
    return NAN;
}

static calibval_status solve_logistic(cv_work *work, const cv_problem *problem,
                                      const double *weight, const cv_matrix *whitening,
                                      const double *leverage, double *linear)
{
    int64_t rows = problem->x.rows;
    double least;
    double greatest;
    double *cubic;
    CV_NEW_ZEROED(&work->arena, cubic, rows);
    cv_vector_kernels_for(work)->range(leverage, rows, &least, &greatest);

    /* A row's share of T costs columns^3, and its refit about ten times rows * columns. */
    if ((int64_t)whitening->columns * whitening->columns < 4 * rows) {
        CV_TRY(find_cubics(work, problem, weight, whitening, linear, cubic));
    } else {
        greatest = NAN;
    }
    for (int64_t i = 0; i < rows; i++) {
        logistic_row row = {problem->family->observed[i], weight ? weight[i] : 1, linear[i],
                            leverage[i], cubic[i]};
        linear[i] = solve_row(row, greatest);
    }
    return CALIBVAL_OK;
}

calibval_status cv_leave_one_out(cv_work *work, const cv_problem *problem, const double *weight,
                                 const cv_fit *fit, double *held_out)
{
    int64_t rows = problem->x.rows;
    int32_t size = problem->x.columns;
    cv_mark mark = cv_arena_mark(&work->arena);
    double *factor;
    double *leverage;
    bool *aliased;
    cv_matrix whitening;
    CV_NEW(&work->arena, factor, (int64_t)size * size);
    CV_NEW(&work->arena, leverage, rows);
    CV_NEW(&work->arena, aliased, size);
    memcpy(factor, fit->information, sizeof *factor * size * size);
    memcpy(aliased, fit->left_out, sizeof *aliased * size);
    cv_cholesky_factor(factor, size, aliased);
    CV_TRY(cv_whitening(work, factor, size, aliased, &whitening));
    CV_TRY(cv_leverages(work, &problem->x, &whitening, leverage));
    cv_matrix_apply(work, &problem->x, fit->coefficients, problem->offset, held_out);
    if (problem->family->quadratic) {
        for (int64_t i = 0; i < rows; i++) {
            double observed = problem->family->observed[i];
            double freedom = 1 - (weight ? weight[i] : 1) * leverage[i];
            held_out[i] =
                freedom > LEAST_FREEDOM ? observed - (observed - held_out[i]) / freedom : NAN;
        }
    } else {
        CV_TRY(solve_logistic(work, problem, weight, &whitening, leverage, held_out));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
