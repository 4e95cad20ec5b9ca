#include "fit/family.h"

#include <string.h>

#include "fit/family_kernels.h"
#include "numeric/vector.h"

static calibval_status linear_score(const cv_family *self, cv_work *work, const cv_rows *rows)
{
    cv_family_kernels_for(work)->linear(self->observed + rows->first, rows);
    return CALIBVAL_OK;
}

static calibval_status logistic_score(const cv_family *self, cv_work *work, const cv_rows *rows)
{
    cv_family_kernels_for(work)->logistic(self->observed + rows->first, rows);
    return CALIBVAL_OK;
}

cv_family cv_family_linear(const double *observed)
{
    return (cv_family){.observed = observed,
                       .intercept = true,
                       .by_row = true,
                       .quadratic = true,
                       .score = linear_score};
}

cv_family cv_family_logistic(const double *observed)
{
    return (cv_family){
        .observed = observed, .intercept = true, .by_row = true, .score = logistic_score};
}

calibval_status cv_problem_evaluate_part(cv_work *work, const cv_problem *problem,
                                         const double *weight, int32_t every,
                                         const double *coefficients, double *log_likelihood,
                                         double *gradient, double *information)
{
    const cv_family *family = problem->family;
    int64_t total = problem->x.rows;
    int32_t size = problem->x.columns;
    /* Long tiles stream best if they stay in the cache, but short ones make a fairer part. */
    int64_t tile = family->by_row ? CV_MIN(total, size <= 40 && every == 1 ? 1024 : 256) : total;
    cv_mark mark = cv_arena_mark(&work->arena);
    double *linear;
    double *partial;
    cv_rows rows = {.log_likelihood = log_likelihood};
    CV_NEW(&work->arena, linear, tile);
    CV_NEW(&work->arena, rows.score, tile);
    CV_NEW(&work->arena, partial, size);
    if (log_likelihood) {
        *log_likelihood = 0;
    }
    if (gradient) {
        memset(gradient, 0, size * sizeof *gradient);
    }
    if (information) {
        memset(information, 0, sizeof *information * size * size);
    }
    if (information && !family->information) {
        CV_NEW(&work->arena, rows.curvature, tile);
    }
    rows.linear = linear;
    for (int64_t done = 0; rows.first < total; rows.first += tile * every, done++) {
        rows.count = CV_MIN(tile, total - rows.first);
        rows.weight = weight ? weight + rows.first : NULL;
        cv_matrix x = cv_matrix_rows(&problem->x, rows.first, rows.count);
        cv_matrix_apply(work, &x, coefficients,
                        problem->offset ? problem->offset + rows.first : NULL, linear);
        CV_TRY(family->score(family, work, &rows));
        if (gradient) {
            cv_matrix_apply_transposed(work, &x, rows.score, partial);
            cv_vector_kernels_for(work)->add_scaled(1, partial, size, gradient);
        }
        if (rows.curvature) {
            CV_TRY(cv_matrix_add_cross_product(work, &x, rows.curvature, information));
        } else if (information) {
            CV_TRY(family->information(family, work, &x, linear, weight, information));
        }
        if (done % 256 == 255) {
            CV_TRY(cv_work_poll(work));
        }
    }
    if (rows.curvature) {
        cv_symmetrise(information, size);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_problem_evaluate(cv_work *work, const cv_problem *problem, const double *weight,
                                    const double *coefficients, double *log_likelihood,
                                    double *gradient, double *information)
{
    return cv_problem_evaluate_part(work, problem, weight, 1, coefficients, log_likelihood,
                                    gradient, information);
}

double cv_total_weight(const cv_work *work, const double *weight, int64_t rows)
{
    return weight ? cv_vector_kernels_for(work)->sum(weight, NULL, rows) : (double)rows;
}
