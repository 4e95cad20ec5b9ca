#include "fit/path.h"

#include <math.h>
#include <string.h>

#include "fit/descent.h"
#include "fit/secant.h"
#include "numeric/vector.h"

/* A variance this small beside the mean square is rounding error. */
#define CONSTANT_SHARE 1e-11

/* The path's weights for `count` rows from `first`: in `buffer`, or in place, or NULL for ones. */
static const double *path_weights(const cv_paths *self, const cv_path *path, int64_t first,
                                  int64_t count, double *buffer)
{
    const double *weight = self->weight ? self->weight + first : NULL;
    if (path->fold < 0) {
        return weight;
    }
    const int32_t *fold = self->fold + first;
    for (int64_t i = 0; i < count; i++) {
        buffer[i] = (weight ? weight[i] : 1) * (fold[i] != path->fold);
    }
    return buffer;
}

static void standardise(cv_work *work, const cv_problem *problem, const double *weight,
                        cv_path *path)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = problem->x.rows;
    path->total = weight ? vector->sum(weight, NULL, rows) : (double)rows;
    for (int32_t j = problem->family->intercept; j < problem->x.columns; j++) {
        const double *column = cv_matrix_column(&problem->x, j);
        double mean = vector->sum(column, weight, rows) / path->total;
        double square = vector->dot(column, column, weight, rows) / path->total;
        if (square - mean * mean > CONSTANT_SHARE * square) {
            path->scale[j] = sqrt(square - mean * mean);
        } else {
            path->left_out[j] = true;
        }
    }
}

/* Least squares needs no pass over the rows: its log-likelihood is its Taylor series. */
static double expand(const cv_work *work, const cv_path *path, int32_t size,
                     const double *coefficients, double *gradient)
{
    memcpy(gradient, path->at.gradient, sizeof *gradient * size);
    for (int64_t j = 0; j < size; j++) {
        double step = coefficients[j] - path->at.coefficients[j];
        if (step != 0) {
            cv_vector_kernels_for(work)->add_scaled(-step, path->information + j * size, size,
                                                    gradient);
        }
    }
    double value = path->at.log_likelihood;
    for (int32_t j = 0; j < size; j++) {
        value +=
            (coefficients[j] - path->at.coefficients[j]) * (path->at.gradient[j] + gradient[j]) / 2;
    }
    return value;
}

/* Where rows are independent, only those held out need be scored for their likelihood. */
static calibval_status score_held_out(cv_work *work, const cv_paths *self, cv_path *path,
                                      const cv_rows *rows)
{
    double observed[CV_TILE_ROWS];
    double linear[CV_TILE_ROWS];
    double weight[CV_TILE_ROWS];
    cv_row at[CV_TILE_ROWS];
    cv_family family = *self->problem->family;
    cv_rows held = {
        0, 0, linear, self->weight ? weight : NULL, linear, NULL, &path->trial.held_out};
    for (int64_t i = 0; i < rows->count; i++) {
        at[held.count] = (cv_row)i;
        held.count += self->fold[rows->first + i] == path->fold;
    }
    for (int64_t k = 0; k < held.count; k++) {
        observed[k] = family.observed[rows->first + at[k]];
        linear[k] = rows->linear[at[k]];
        weight[k] = self->weight ? self->weight[rows->first + at[k]] : 1;
    }
    family.observed = observed;
    return family.score(&family, work, &held);
}

/* Turns a tile of one trial's linear predictor into its scores, and adds to its likelihoods. */
static calibval_status score_tile(cv_work *work, const cv_paths *self, cv_path *path, cv_rows rows,
                                  double *buffer)
{
    const cv_family *family = self->problem->family;
    if (path->fold >= 0 && family->by_row) {
        CV_TRY(score_held_out(work, self, path, &rows));
    } else if (path->fold >= 0) {
        cv_rows whole = rows;
        whole.weight = self->weight;
        whole.score = buffer;
        whole.log_likelihood = &path->trial.held_out;
        CV_TRY(family->score(family, work, &whole));
    }
    rows.weight = path_weights(self, path, rows.first, rows.count, buffer);
    rows.log_likelihood = &path->trial.log_likelihood;
    return family->score(family, work, &rows);
}

/* Evaluates the trials of `count` paths in one pass over the design. */
static calibval_status pass(cv_work *work, const cv_paths *self, cv_path **paths, int32_t count)
{
    const cv_problem *problem = self->problem;
    int32_t size = problem->x.columns;
    int64_t rows = problem->x.rows;
    int64_t tile = problem->family->by_row ? CV_MIN(CV_TILE_ROWS, rows) : rows;
    cv_matrix coefficients;
    cv_matrix gradients;
    cv_matrix buffers;
    double *buffer;
    CV_TRY(cv_matrix_create(work, size, count, &coefficients));
    CV_TRY(cv_matrix_create(work, size, count, &gradients));
    CV_TRY(cv_matrix_create(work, tile, count, &buffers));
    CV_NEW(&work->arena, buffer, tile);
    for (int32_t k = 0; k < count; k++) {
        memcpy(cv_matrix_column(&coefficients, k), paths[k]->trial.coefficients,
               sizeof(double) * size);
        memset(cv_matrix_column(&gradients, k), 0, sizeof(double) * size);
        paths[k]->trial.log_likelihood = 0;
        paths[k]->trial.held_out = 0;
    }
    for (int64_t first = 0; first < rows; first += tile) {
        cv_matrix x = cv_matrix_rows(&problem->x, first, CV_MIN(tile, rows - first));
        cv_matrix linear = cv_matrix_rows(&buffers, 0, x.rows);
        cv_matrix_predict(work, &x, &coefficients, problem->offset ? problem->offset + first : NULL,
                          &linear);
        for (int32_t k = 0; k < count; k++) {
            double *column = cv_matrix_column(&linear, k);
            cv_rows part = {.first = first, .count = x.rows, .linear = column, .score = column};
            CV_TRY(score_tile(work, self, paths[k], part, buffer));
        }
        cv_matrix_add_tall_transposed(work, &x, &linear, &gradients);
    }
    for (int32_t k = 0; k < count; k++) {
        memcpy(paths[k]->trial.gradient, cv_matrix_column(&gradients, k), sizeof(double) * size);
        paths[k]->trial.held_out -= problem->family->by_row ? 0 : paths[k]->trial.log_likelihood;
    }
    return cv_work_poll(work);
}

static calibval_status evaluate_trials(cv_work *work, const cv_paths *self, cv_path **paths,
                                       int32_t count, double *scratch)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    int32_t size = self->problem->x.columns;
    if (!self->problem->family->quadratic) {
        CV_TRY(pass(work, self, paths, count));
        cv_arena_rewind(&work->arena, mark);
        return CALIBVAL_OK;
    }
    for (int32_t k = 0; k < count; k++) {
        cv_point *trial = &paths[k]->trial;
        trial->log_likelihood = expand(work, paths[k], size, trial->coefficients, trial->gradient);
        trial->held_out =
            expand(work, self->whole, size, trial->coefficients, scratch) - trial->log_likelihood;
    }
    return cv_work_poll(work);
}

static calibval_status refresh(cv_work *work, const cv_paths *self, cv_path *path)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    int64_t rows = self->problem->x.rows;
    double *buffer;
    CV_NEW(&work->arena, buffer, rows);
    CV_TRY(cv_problem_evaluate(work, self->problem, path_weights(self, path, 0, rows, buffer),
                               path->at.coefficients, &path->at.log_likelihood, path->at.gradient,
                               path->information));
    path->fresh = true;
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

static calibval_status path_create(cv_work *work, const cv_paths *self, const bool *excluded,
                                   const double *start, cv_path *path)
{
    const cv_problem *problem = self->problem;
    int32_t size = problem->x.columns;
    CV_NEW_ZEROED(&work->arena, path->scale, size);
    CV_NEW_ZEROED(&work->arena, path->left_out, size);
    CV_NEW(&work->arena, path->at.coefficients, size);
    CV_NEW(&work->arena, path->at.gradient, size);
    CV_NEW(&work->arena, path->trial.coefficients, size);
    CV_NEW(&work->arena, path->trial.gradient, size);
    CV_NEW(&work->arena, path->information, (int64_t)size * size);
    memcpy(path->at.coefficients, start, sizeof *start * size);
    if (excluded) {
        memcpy(path->left_out, excluded, sizeof *excluded * size);
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    double *buffer;
    CV_NEW(&work->arena, buffer, problem->x.rows);
    standardise(work, problem, path_weights(self, path, 0, problem->x.rows, buffer), path);
    cv_arena_rewind(&work->arena, mark);
    CV_TRY(refresh(work, self, path));
    path->at.held_out = self->whole->at.log_likelihood - path->at.log_likelihood;
    return CALIBVAL_OK;
}

calibval_status cv_paths_create(cv_work *work, cv_paths *self, const bool *excluded,
                                const double *start, int32_t count, cv_path **paths)
{
    CV_NEW_ZEROED(&work->arena, *paths, count);
    bool folds = self->whole != NULL;
    self->whole = folds ? self->whole : *paths;
    for (int32_t k = 0; k < count; k++) {
        (*paths)[k].fold = folds ? k : -1;
        CV_TRY(path_create(work, self, excluded, start, &(*paths)[k]));
    }
    return CALIBVAL_OK;
}

static double objective(const cv_paths *self, const cv_path *path, const cv_point *point,
                        double lambda)
{
    double penalty = 0;
    for (int32_t j = 0; j < self->problem->x.columns; j++) {
        double b = fabs(path->scale[j] * point->coefficients[j]);
        penalty += b * (self->alpha + (1 - self->alpha) * b / 2);
    }
    return path->total * lambda * penalty - point->log_likelihood;
}

static calibval_status propose(cv_work *work, const cv_paths *self, cv_path *path, double lambda,
                               double tolerance)
{
    cv_quadratic model = {.size = self->problem->x.columns,
                          .centre = path->at.coefficients,
                          .gradient = path->at.gradient,
                          .information = path->information,
                          .scale = path->scale,
                          .left_out = path->left_out,
                          .absolute = path->total * lambda * self->alpha,
                          .squared = path->total * lambda * (1 - self->alpha)};
    double distance;
    CV_TRY(cv_descend(work, &model, tolerance / 100, path->trial.coefficients, &distance));
    path->settled = distance <= tolerance;
    return CALIBVAL_OK;
}

/* Takes the trial if it is no worse, and proposes the next. A worse one calls for the exact
 * information and, with that, for half the step. `scratch` has two entries per column. */
static calibval_status advance(cv_work *work, const cv_paths *self, cv_path *path, double lambda,
                               double tolerance, bool slow, double *scratch)
{
    int32_t size = self->problem->x.columns;
    cv_point at = path->at;
    double before = objective(self, path, &at, lambda);
    bool better = objective(self, path, &path->trial, lambda) <= before + 1e-12 * fabs(before);
    for (int32_t j = 0; j < size; j++) {
        scratch[j] = path->trial.coefficients[j] - at.coefficients[j];
    }
    if (!better && path->fresh) {
        for (int32_t j = 0; j < size; j++) {
            path->trial.coefficients[j] = at.coefficients[j] + scratch[j] / 2;
        }
        return CALIBVAL_OK;
    }
    if (better) {
        path->at = path->trial;
        path->trial = at;
        path->fresh = self->problem->family->quadratic;
    }
    if (!path->fresh && (slow || !better)) {
        CV_TRY(refresh(work, self, path));
    } else if (!path->fresh) {
        cv_secant_update(path->information, size, scratch, at.gradient, path->at.gradient,
                         scratch + size);
    }
    return propose(work, self, path, lambda, tolerance);
}

calibval_status cv_paths_solve(cv_work *work, const cv_paths *self, cv_path *paths, int32_t count,
                               double lambda, double tolerance, int32_t limit)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_path **moving;
    double *scratch;
    CV_NEW(&work->arena, moving, count);
    CV_NEW(&work->arena, scratch, 2 * self->problem->x.columns);
    for (int32_t k = 0; k < count; k++) {
        CV_TRY(propose(work, self, &paths[k], lambda, tolerance));
    }
    for (int32_t step = 1; step <= limit; step++) {
        int32_t unsettled = 0;
        for (int32_t k = 0; k < count; k++) {
            if (!paths[k].settled) {
                moving[unsettled++] = &paths[k];
            }
        }
        if (unsettled == 0) {
            break;
        }
        CV_TRY(evaluate_trials(work, self, moving, unsettled, scratch));
        for (int32_t k = 0; k < unsettled; k++) {
            CV_TRY(advance(work, self, moving[k], lambda, tolerance, step % 3 == 0, scratch));
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
