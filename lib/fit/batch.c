/* BFGS on a batch of samples at once. Each starts from the full-data fit with the full-data
 * inverse information, so it needs no Hessian of its own. A pass over the rows is two matrix
 * products for the whole batch, and a sample leaves the batch when it has settled. */
#include "fit/batch.h"

#include <math.h>
#include <string.h>

#include "fit/least_squares.h"
#include "fit/witness.h"
#include "numeric/vector.h"

enum { MOST_PASSES = 40 };

/* Where a sample curves less than this share of the full data, it may be separated. */
#define FLAT 0.03

struct cv_batch_solver {
    const cv_problem *problem;
    const cv_fit *full;
    cv_matrix inverse; /* of the full-data information */
    double total_weight;
    double tolerance;
    const double
        *shared; /* at the full fit: each row's unweighted score, or its linear predictor */
    cv_witness witness;
};

/* One sample on its way. */
typedef struct search {
    cv_weights weights;
    cv_fit *fit;
    double total_weight;
    int32_t pairs;
    double length; /* of the last step, in standard errors */
    double shrunk; /* that over the length of the step before */
    double first_length;
    double flattest;  /* the least curvature met, as a share of the full data's */
    double *gradient; /* before the last step */
    double *steps;    /* a vector per pair, and the last step */
    double *changes;  /* the fall of the gradient over each step */
    double curvatures[MOST_PASSES];
} search;

typedef struct batch {
    const cv_batch_solver *solver;
    search **active;
    cv_matrix coefficients; /* a column per active search, like the next two */
    cv_matrix gradients;
    cv_matrix scores; /* a tile of rows */
    double *weight;
    double *scratch; /* one vector of coefficients */
} batch;

int32_t cv_batch_width(const cv_problem *problem)
{
    int64_t cells = problem->x.rows * problem->x.columns;
    if (!problem->family->by_row) {
        return problem->x.rows > 250000 ? 8 : 16;
    }
    return cells > 200000 ? 32 : 16;
}

static bool solves_directly(const cv_problem *problem)
{
    return problem->family->quadratic && problem->x.columns <= CV_LEAST_SQUARES_COLUMNS;
}

calibval_status cv_batch_solver_create(cv_work *work, const cv_problem *problem,
                                       const double *weight, const cv_fit *full,
                                       const cv_batch_solver **solver)
{
    const cv_family *family = problem->family;
    int64_t rows = problem->x.rows;
    int32_t size = problem->x.columns;
    cv_batch_solver *self;
    CV_NEW(&work->arena, self, 1);
    *self = (cv_batch_solver){
        problem, full, {size, size, size}, cv_total_weight(work, weight, rows), 1e-5};
    if (family->quadratic) {
        /* Passes are cheap here, and a step is measured in the units of the outcome. */
        self->tolerance = 1e-8 * sqrt(-2 * full->log_likelihood / self->total_weight);
    }
    CV_TRY(cv_fit_inverse_information(work, problem, weight, full, &self->inverse.values));
    cv_rows all = {.count = rows, .weight = family->by_row ? NULL : weight};
    CV_NEW(&work->arena, all.score, rows);
    CV_NEW(&work->arena, all.curvature, rows);
    all.linear = full->linear;
    if (!all.linear) {
        double *linear;
        CV_NEW(&work->arena, linear, rows);
        cv_matrix_apply(work, &problem->x, full->coefficients, problem->offset, linear);
        all.linear = linear;
    }
    CV_TRY(family->score(family, work, &all));
    if (family->by_row && weight) {
        cv_vector_kernels_for(work)->multiply(all.curvature, weight, rows, all.curvature);
    }
    self->shared = family->by_row ? all.score : all.linear;
    *solver = self;
    return solves_directly(problem) ? CALIBVAL_OK
                                    : cv_witness_create(work, problem, full, all.curvature,
                                                        &self->inverse, &self->witness);
}

static calibval_status score_tile(cv_work *work, const batch *self, int64_t first,
                                  const cv_matrix *scores, bool at_start)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const cv_problem *problem = self->solver->problem;
    const double *shared = self->solver->shared + first;
    int64_t count = scores->rows;
    for (int32_t k = 0; k < scores->columns; k++) {
        double *score = cv_matrix_column(scores, k);
        const double *weight =
            cv_weights_read(work, self->active[k]->weights, first, count, self->weight);
        if (at_start) {
            self->active[k]->total_weight += cv_total_weight(work, weight, count);
        } else if (problem->offset) {
            vector->add_scaled(1, problem->offset + first, count, score);
        }
        if (!at_start || !problem->family->by_row) {
            CV_TRY(problem->family->score(
                problem->family, work,
                &(cv_rows){first, count, at_start ? shared : score, weight, score}));
        } else if (weight) {
            vector->multiply(shared, weight, count, score);
        } else {
            memcpy(score, shared, count * sizeof *score);
        }
    }
    return CALIBVAL_OK;
}

/* The gradient of each active search. At the start they share one linear predictor. */
static calibval_status pass(cv_work *work, batch *self, int32_t active, bool at_start)
{
    const cv_matrix *x = &self->solver->problem->x;
    self->coefficients.columns = self->gradients.columns = self->scores.columns = active;
    for (int32_t k = 0; k < active; k++) {
        memcpy(cv_matrix_column(&self->coefficients, k), self->active[k]->fit->coefficients,
               x->columns * sizeof(double));
        memset(cv_matrix_column(&self->gradients, k), 0, x->columns * sizeof(double));
    }
    for (int64_t first = 0; first < x->rows; first += self->scores.rows) {
        cv_matrix tile = cv_matrix_rows(x, first, CV_MIN(self->scores.rows, x->rows - first));
        cv_matrix scores = cv_matrix_rows(&self->scores, 0, tile.rows);
        if (!at_start) {
            cv_matrix_multiply_tall(work, &tile, &self->coefficients, &scores);
        }
        CV_TRY(score_tile(work, self, first, &scores, at_start));
        cv_matrix_add_tall_transposed(work, &tile, &scores, &self->gradients);
    }
    return cv_work_poll(work);
}

/* The BFGS step for `gradient`, by the two-loop recursion. */
static void find_step(const cv_work *work, const batch *self, const search *one,
                      const double *gradient, double *step)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t size = self->solver->problem->x.columns;
    double shares[MOST_PASSES];
    double *rest = memcpy(self->scratch, gradient, size * sizeof *rest);
    for (int32_t i = one->pairs - 1; i >= 0; i--) {
        shares[i] = vector->sum(one->steps + i * size, rest, size) / one->curvatures[i];
        vector->add_scaled(-shares[i], one->changes + i * size, size, rest);
    }
    cv_matrix_apply(work, &self->solver->inverse, rest, NULL, step);
    vector->rescale(step, size, 0, self->solver->total_weight / one->total_weight, step);
    for (int32_t i = 0; i < one->pairs; i++) {
        double back = vector->sum(one->changes + i * size, step, size) / one->curvatures[i];
        vector->add_scaled(shares[i] - back, one->steps + i * size, size, step);
    }
}

/* Learns the curvature along the last step. False if it is too flat to trust. */
static bool learn(const cv_work *work, const batch *self, search *one, const double *gradient)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int32_t size = self->solver->problem->x.columns;
    const double *step = one->steps + (int64_t)one->pairs * size;
    double *change =
        memcpy(one->changes + (int64_t)one->pairs * size, one->gradient, size * sizeof *change);
    vector->add_scaled(-1, gradient, size, change);
    cv_matrix_apply(work, &(cv_matrix){size, size, size, self->solver->full->information}, step,
                    NULL, self->scratch);
    double usual =
        vector->sum(step, self->scratch, size) * one->total_weight / self->solver->total_weight;
    one->curvatures[one->pairs] = vector->sum(step, change, size);
    double share = one->curvatures[one->pairs++] / usual;
    one->flattest = fmin(one->flattest, share);
    return share > FLAT;
}

/* Takes one step. Returns whether the search goes on; if not, its fit has converged or failed. */
static bool advance(const cv_work *work, const batch *self, search *one, const double *gradient,
                    bool at_start)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t size = self->solver->problem->x.columns;
    if (!at_start && !learn(work, self, one, gradient)) {
        return false;
    }
    double *step = one->steps + one->pairs * size;
    find_step(work, self, one, gradient, step);
    memcpy(one->gradient, gradient, size * sizeof *gradient);
    vector->add_scaled(1, step, size, one->fit->coefficients);

    /* What is left after a step is about the step times the rate at which they shrink. BFGS is
     * uneven, so the rate is twice the worse of the last two, and more where the sample is flat. */
    double length = sqrt(vector->sum(step, gradient, size));
    double shrunk = at_start ? 1 : length / one->length;
    double rate = fmax(2 * fmax(shrunk, one->shrunk), 0.05) / one->flattest;
    one->shrunk = at_start ? 0 : shrunk;
    one->length = length;
    one->first_length = at_start ? length : one->first_length;
    if (length * rate <= self->solver->tolerance) {
        one->fit->state = CV_FIT_CONVERGED;
        return false;
    }
    return length < 10 * one->first_length && one->pairs < MOST_PASSES - 1;
}

/* A first step so long that it lands where the gradient has vanished looks like convergence. */
static calibval_status check_distance(cv_work *work, const batch *self, cv_fit *fit)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    cv_matrix x = self->solver->witness.x;
    x.columns = self->solver->problem->x.columns;
    double *moves;
    CV_NEW(&work->arena, moves, x.rows);
    memcpy(self->scratch, fit->coefficients, x.columns * sizeof(double));
    vector->add_scaled(-1, self->solver->full->coefficients, x.columns, self->scratch);
    cv_matrix_apply(work, &x, self->scratch, NULL, moves);
    double least;
    double greatest;
    if (!vector->range(moves, x.rows, &least, &greatest) || fmax(-least, greatest) > 8) {
        fit->state = CV_FIT_FAILED;
    }
    return CALIBVAL_OK;
}

static calibval_status search_together(cv_work *work, const cv_batch_solver *solver,
                                       const cv_weights *weights, int32_t count, cv_fit *fits)
{
    const cv_problem *problem = solver->problem;
    int64_t size = problem->x.columns;
    int64_t tile_rows =
        problem->family->by_row ? CV_MIN(CV_TILE_ROWS, problem->x.rows) : problem->x.rows;
    batch self = {solver};
    search *searches;
    CV_NEW(&work->arena, searches, count);
    CV_NEW(&work->arena, self.active, count);
    CV_NEW(&work->arena, self.weight, tile_rows);
    CV_NEW(&work->arena, self.scratch, size);
    CV_TRY(cv_matrix_create(work, size, count, &self.coefficients));
    CV_TRY(cv_matrix_create(work, size, count, &self.gradients));
    CV_TRY(cv_matrix_create(work, tile_rows, count, &self.scores));
    int32_t active = 0;
    for (int32_t k = 0; k < count; k++) {
        bool spans;
        CV_TRY(cv_witness_spans(work, &solver->witness, weights[k], &spans));
        searches[k] = (search){weights[k], &fits[k], .flattest = 1};
        CV_NEW(&work->arena, searches[k].gradient, size * (2 * MOST_PASSES + 1));
        searches[k].steps = searches[k].gradient + size;
        searches[k].changes = searches[k].steps + size * MOST_PASSES;
        self.active[active] = &searches[k];
        active += spans;
    }
    for (bool at_start = true; active > 0; at_start = false) {
        CV_TRY(pass(work, &self, active, at_start));
        int32_t going_on = 0;
        for (int32_t k = 0; k < active; k++) {
            search *one = self.active[k];
            self.active[going_on] = one;
            going_on += advance(work, &self, one, cv_matrix_column(&self.gradients, k), at_start);
        }
        active = going_on;
    }
    for (int32_t k = 0; k < count && !problem->family->quadratic; k++) {
        CV_TRY(check_distance(work, &self, &fits[k]));
    }
    return CALIBVAL_OK;
}

static calibval_status fit_alone(cv_work *work, const cv_batch_solver *solver, cv_weights weights,
                                 cv_fit *fit)
{
    const cv_problem *problem = solver->problem;
    double *buffer;
    CV_NEW(&work->arena, buffer, problem->x.rows);
    cv_fit alone;
    CV_TRY(cv_newton_fit(work, problem, cv_weights_read(work, weights, 0, problem->x.rows, buffer),
                         solver->full->left_out, solver->full->coefficients, &alone));
    alone.coefficients =
        memcpy(fit->coefficients, alone.coefficients, problem->x.columns * sizeof(double));
    alone.left_out = memcpy(fit->left_out, alone.left_out, problem->x.columns * sizeof(bool));
    alone.information = NULL;
    *fit = alone;
    return CALIBVAL_OK;
}

calibval_status cv_batch_fit(cv_work *work, const cv_batch_solver *solver,
                             const cv_weights *weights, int32_t count, cv_fit *fits)
{
    int32_t size = solver->problem->x.columns;
    for (int32_t k = 0; k < count; k++) {
        fits[k] = (cv_fit){.state = CV_FIT_FAILED, .culprit = -1, .log_likelihood = NAN};
        CV_NEW(&work->arena, fits[k].coefficients, size);
        CV_NEW(&work->arena, fits[k].left_out, size);
        memcpy(fits[k].coefficients, solver->full->coefficients, size * sizeof(double));
        memcpy(fits[k].left_out, solver->full->left_out, size * sizeof(bool));
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    if (size > 0 && solver->full->information && solver->full->state == CV_FIT_CONVERGED) {
        CV_TRY(solves_directly(solver->problem)
                   ? cv_least_squares_together(work, &solver->problem->x, solver->shared, weights,
                                               count, fits)
                   : search_together(work, solver, weights, count, fits));
    }
    for (int32_t k = 0; k < count; k++) {
        cv_arena_rewind(&work->arena, mark);
        if (fits[k].state != CV_FIT_CONVERGED) {
            CV_TRY(fit_alone(work, solver, weights[k], &fits[k]));
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
