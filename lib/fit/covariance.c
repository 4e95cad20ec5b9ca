/* The uncertainty of a maximum-likelihood fit. */
#include <math.h>
#include <string.h>

#include "fit/newton.h"
#include "numeric/vector.h"

calibval_status cv_fit_inverse_information(cv_work *work, const cv_problem *problem,
                                           const double *weight, const cv_fit *fit,
                                           double **inverse)
{
    int64_t size = problem->x.columns;
    bool *left_out;
    CV_NEW(&work->arena, *inverse, size * size);
    CV_NEW(&work->arena, left_out, size);
    memcpy(left_out, fit->left_out, size * sizeof *left_out);
    if (fit->information) {
        memcpy(*inverse, fit->information, sizeof(double) * size * size);
    } else {
        CV_TRY(cv_problem_evaluate(work, problem, weight, fit->coefficients, NULL, NULL, *inverse));
    }
    cv_cholesky_factor(*inverse, (int32_t)size, left_out);
    cv_cholesky_invert(*inverse, (int32_t)size, left_out, *inverse);
    return CALIBVAL_OK;
}

calibval_status cv_fit_covariance(cv_work *work, const cv_problem *problem, const double *weight,
                                  const cv_fit *fit, double **covariance, double *degrees)
{
    int64_t size = problem->x.columns;
    CV_TRY(cv_fit_inverse_information(work, problem, weight, fit, covariance));
    *degrees = INFINITY;
    if (problem->family->quadratic) {
        double log_likelihood = fit->log_likelihood;
        if (isnan(log_likelihood)) {
            CV_TRY(cv_problem_evaluate(work, problem, weight, fit->coefficients, &log_likelihood,
                                       NULL, NULL));
        }
        *degrees = cv_total_weight(work, weight, problem->x.rows);
        for (int64_t j = 0; j < size; j++) {
            *degrees -= !fit->left_out[j];
        }
        double variance = *degrees > 0 ? -2 * log_likelihood / *degrees : NAN;
        cv_vector_kernels_for(work)->rescale(*covariance, size * size, 0, variance, *covariance);
    }
    return CALIBVAL_OK;
}

calibval_status cv_fit_influence(cv_work *work, const cv_problem *problem, const double *weight,
                                 const cv_fit *fit, cv_matrix *influence)
{
    const cv_family *family = problem->family;
    const cv_matrix *x = &problem->x;
    CV_TRY(cv_matrix_create(work, x->rows, x->columns, influence));
    cv_mark mark = cv_arena_mark(&work->arena);
    double *linear;
    CV_NEW(&work->arena, linear, x->rows);
    cv_matrix_apply(work, x, fit->coefficients, problem->offset, linear);
    if (family->contributions) {
        CV_TRY(family->contributions(family, work, x, linear, weight, influence));
    } else {
        CV_TRY(family->score(family, work,
                             &(cv_rows){.count = x->rows, .linear = linear, .score = linear}));
        for (int32_t j = 0; j < x->columns; j++) {
            cv_vector_kernels_for(work)->multiply(cv_matrix_column(x, j), linear, x->rows,
                                                  cv_matrix_column(influence, j));
        }
    }
    cv_matrix inverse = {x->columns, x->columns, x->columns};
    CV_TRY(cv_fit_inverse_information(work, problem, weight, fit, &inverse.values));
    const int64_t tile_rows = 256;
    cv_matrix product;
    CV_TRY(cv_matrix_create(work, tile_rows, x->columns, &product));
    for (int64_t first = 0; first < x->rows; first += tile_rows) {
        product.rows = CV_MIN(tile_rows, x->rows - first);
        cv_matrix tile = cv_matrix_rows(influence, first, product.rows);
        cv_matrix_multiply(&tile, &inverse, 0, &product);
        for (int32_t j = 0; j < x->columns; j++) {
            memcpy(cv_matrix_column(&tile, j), cv_matrix_column(&product, j),
                   product.rows * sizeof(double));
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status cluster_sandwich(cv_work *work, const cv_outcome *outcome,
                                        const cv_matrix *influence, double *covariance,
                                        double *degrees)
{
    int64_t size = influence->columns;
    cv_matrix totals;
    bool *present;
    CV_TRY(cv_matrix_create(work, outcome->cluster_count, influence->columns, &totals));
    CV_NEW_ZEROED(&work->arena, present, outcome->cluster_count);
    memset(totals.values, 0, sizeof(double) * totals.stride * size);
    for (int32_t j = 0; j < size; j++) {
        const double *column = cv_matrix_column(influence, j);
        double *total = cv_matrix_column(&totals, j);
        for (int64_t i = 0; i < outcome->rows; i++) {
            total[outcome->cluster[i]] += column[i] * (outcome->weight ? outcome->weight[i] : 1);
        }
    }
    double clusters = 0;
    for (int64_t i = 0; i < outcome->rows; i++) {
        if (!present[outcome->cluster[i]] && (!outcome->weight || outcome->weight[i] > 0)) {
            present[outcome->cluster[i]] = true;
            clusters++;
        }
    }
    *degrees = clusters - 1;
    CV_TRY(cv_matrix_cross_product(work, &totals, NULL, covariance));
    cv_vector_kernels_for(work)->rescale(
        covariance, size * size, 0, clusters > 1 ? clusters / (clusters - 1) : NAN, covariance);
    return CALIBVAL_OK;
}

calibval_status cv_sandwich_covariance(cv_work *work, const cv_outcome *outcome,
                                       const cv_matrix *influence, double **covariance,
                                       double *degrees)
{
    CV_NEW(&work->arena, *covariance, (int64_t)influence->columns * influence->columns);
    cv_mark mark = cv_arena_mark(&work->arena);
    *degrees = INFINITY;
    if (outcome->cluster) {
        CV_TRY(cluster_sandwich(work, outcome, influence, *covariance, degrees));
    } else if (outcome->sampling_weights && outcome->weight) {
        double *squared;
        CV_NEW(&work->arena, squared, outcome->rows);
        cv_vector_kernels_for(work)->multiply(outcome->weight, outcome->weight, outcome->rows,
                                              squared);
        CV_TRY(cv_matrix_cross_product(work, influence, squared, *covariance));
    } else {
        CV_TRY(cv_matrix_cross_product(work, influence, outcome->weight, *covariance));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
