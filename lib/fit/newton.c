#include "fit/newton.h"

#include <math.h>
#include <string.h>

#include "fit/secant.h"
#include "numeric/vector.h"

enum {
    MOST_STEPS = 200,
    MOST_HALVINGS = 60,
    PILOT_ROWS = 32768,
    PILOT_EVERY = 8,
    PILOT_ROWS_PER_COLUMN = 40
};

/* A separated fit stops when a step moves the mean loss by less than this. */
#define STALLED 1e-10

typedef struct newton {
    cv_work *work;
    const cv_problem *problem;
    const double *weight;
    int32_t size;
    int32_t every; /* above 1 for a pilot fit to a part of the rows */
    double total_weight;
    cv_fit *fit;
    double *gradient;
    double *factor;
    double *step;
    double *previous;
    double *after;
    double *stalled; /* the coefficients when the loss first stalled */
    bool *skipped;
    double *linear; /* NULL, or for the linear predictor at the fit */
    bool rough;     /* the information need only be near the fit's */
} newton;

static calibval_status evaluate(newton *self, bool with_information)
{
    cv_fit *fit = self->fit;
    CV_TRY(cv_problem_evaluate_part(self->work, self->problem, self->weight, self->every,
                                    fit->coefficients, &fit->log_likelihood, self->gradient,
                                    with_information ? fit->information : NULL));
    return cv_work_poll(self->work);
}

/* Factors the information plus `damping` times its largest diagonal value. Returns the number of
 * columns that are lost besides those left out. */
static int32_t factor(newton *self, double damping)
{
    int64_t size = self->size;
    double largest = 0;
    int32_t wanted = 0;
    memcpy(self->factor, self->fit->information, sizeof(double) * size * size);
    for (int64_t j = 0; j < size; j++) {
        largest = fmax(largest, self->factor[j * size + j]);
    }
    for (int64_t j = 0; j < size; j++) {
        self->factor[j * size + j] += damping * largest;
        /* With no intercept to be aliased with, a constant column shows as rounding error. */
        bool constant = !self->problem->family->intercept &&
                        self->factor[j * size + j] < 1e-13 * self->total_weight;
        self->skipped[j] = self->fit->left_out[j] || constant;
        wanted += !self->fit->left_out[j];
    }
    return wanted - cv_cholesky_factor(self->factor, self->size, self->skipped);
}

/* Sets the Newton step, and returns twice the gain that it promises. */
static double solve(newton *self)
{
    memcpy(self->step, self->gradient, self->size * sizeof(double));
    cv_cholesky_solve(self->factor, self->size, self->skipped, self->step);
    return cv_vector_kernels_for(self->work)->sum(self->step, self->gradient, self->size);
}

static void move(newton *self, double length)
{
    cv_vector_kernels_for(self->work)
        ->add_scaled(length, self->step, self->size, self->fit->coefficients);
}

/* The most that the step moves the linear predictor of a row in the sample. The same pass over the
 * rows finds where it moves them to. */
static double largest_move(const newton *self)
{
    enum { TILE = 1024 };
    const cv_matrix *x = &self->problem->x;
    const double *offset = self->problem->offset;
    double *after = memcpy(self->after, self->fit->coefficients, self->size * sizeof *after);
    cv_vector_kernels_for(self->work)->add_scaled(1, self->step, self->size, after);
    double moves[TILE];
    double largest = 0;
    for (int64_t first = 0; first < x->rows; first += TILE) {
        cv_matrix tile = cv_matrix_rows(x, first, CV_MIN(TILE, x->rows - first));
        cv_matrix_apply(self->work, &tile, self->step, NULL, moves);
        if (self->linear) {
            cv_matrix_apply(self->work, &tile, after, offset ? offset + first : NULL,
                            self->linear + first);
        }
        for (int64_t i = 0; self->weight && i < tile.rows; i++) {
            moves[i] *= self->weight[first + i] > 0;
        }
        double least;
        double greatest;
        cv_vector_kernels_for(self->work)->range(moves, tile.rows, &least, &greatest);
        largest = CV_MAX(largest, CV_MAX(-least, greatest));
    }
    return largest;
}

/* Takes the step, halved until the likelihood does not fall. */
static calibval_status climb(newton *self, bool *rose)
{
    cv_fit *fit = self->fit;
    double floor = fit->log_likelihood - 1e-13 * (fabs(fit->log_likelihood) + self->total_weight);
    memcpy(self->previous, fit->coefficients, self->size * sizeof(double));
    *rose = false;
    for (int halvings = 0; halvings < MOST_HALVINGS && !*rose; halvings++) {
        memcpy(fit->coefficients, self->previous, self->size * sizeof(double));
        move(self, ldexp(1, -halvings));
        CV_TRY(evaluate(self, halvings == 0));
        *rose = isfinite(fit->log_likelihood) && fit->log_likelihood >= floor;
        if (*rose && halvings > 0) {
            CV_TRY(evaluate(self, true));
        }
    }
    return CALIBVAL_OK;
}

/* The culprit is the column, bar the intercept, that the last step moved most. */
static calibval_status stop_separated(newton *self, bool stalled)
{
    cv_fit *fit = self->fit;
    fit->state = CV_FIT_SEPARATED;
    double most = -1;
    for (int32_t j = self->problem->family->intercept; j < self->size && fit->aliased == 0; j++) {
        double moved = fabs(fit->coefficients[j] - self->previous[j]);
        if (moved > most) {
            most = moved;
            fit->culprit = j;
        }
    }
    if (!stalled) {
        return CALIBVAL_OK;
    }
    memcpy(fit->coefficients, self->stalled, self->size * sizeof(double));
    return evaluate(self, true);
}

/* Whether a step is worth the pass over the rows that tells if it is the last. A pilot stops within
 * its own sampling error. */
static bool is_short(const newton *self, double promise)
{
    return promise < (self->every > 1 ? self->size : self->rough ? 1e-4 : 1e-8);
}

/* A row's curvature changes by at most the share that its linear predictor moves, so the step
 * leaves at most half that share of its own length. */
static bool is_last(const newton *self, double promise, double moved)
{
    return moved < 1e-6 || (promise < 1e-16 && moved < 0.1) ||
           (self->rough && moved < 1e-3 && moved * sqrt(promise) / 2 < 1e-6);
}

/* Near a finite maximum the steps shrink with the gain. Under separation the gain vanishes while
 * each step still moves some linear predictor by about 1, or the information loses its rank. A
 * stalled loss alone proves nothing: in a large sample a rare level can hide behind it. */
static calibval_status iterate(newton *self)
{
    cv_fit *fit = self->fit;
    bool stalled = false;
    int runaway_steps = 0;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        bool singular = steps > 0 && factor(self, 0) > 0;
        if (singular) {
            factor(self, 1e-10);
        }
        double promise = solve(self);
        if (singular && stalled && promise < 1e3 * STALLED * self->total_weight) {
            return stop_separated(self, stalled);
        }
        if (!singular && is_short(self, promise)) {
            double moved = self->every > 1 ? 0 : largest_move(self);
            if (is_last(self, promise, moved)) {
                move(self, 1);
                fit->log_likelihood += promise / 2;
                fit->state = CV_FIT_CONVERGED;
                fit->linear = self->every > 1 ? NULL : self->linear;
                return CALIBVAL_OK;
            }
            runaway_steps = promise < 1e-10 && moved > 0.1 ? runaway_steps + 1 : 0;
            if (runaway_steps == 2) {
                return stop_separated(self, stalled);
            }
        }
        double before = fit->log_likelihood;
        bool rose = false;
        if (isfinite(promise)) {
            CV_TRY(climb(self, &rose));
        }
        if (!rose) {
            return CALIBVAL_OK;
        }
        if (!stalled && fit->log_likelihood - before < STALLED * self->total_weight) {
            stalled = true;
            memcpy(self->stalled, fit->coefficients, self->size * sizeof(double));
        }
    }
    return CALIBVAL_OK;
}

/* One step solves least squares; a second, from the residuals, mends the rounding of the first. */
static calibval_status solve_least_squares(newton *self)
{
    for (int steps = 0; steps < 2; steps++) {
        solve(self);
        move(self, 1);
        CV_TRY(evaluate(self, false));
    }
    self->fit->state = isfinite(self->fit->log_likelihood) ? CV_FIT_CONVERGED : CV_FIT_FAILED;
    return CALIBVAL_OK;
}

static calibval_status run(newton *self, const bool *excluded, const double *start)
{
    cv_fit *fit = self->fit;
    fit->state = CV_FIT_FAILED;
    fit->aliased = 0;
    fit->culprit = -1;
    for (int32_t j = 0; j < self->size; j++) {
        fit->left_out[j] = excluded && excluded[j];
        fit->coefficients[j] = start && !fit->left_out[j] ? start[j] : 0;
    }
    CV_TRY(evaluate(self, true));
    fit->aliased = factor(self, 0);
    if (start && (fit->aliased > 0 || !isfinite(fit->log_likelihood))) {
        /* What is aliased must not depend on the start, nor keep a coefficient from it. */
        memset(fit->coefficients, 0, self->size * sizeof(double));
        CV_TRY(evaluate(self, true));
        fit->aliased = factor(self, 0);
    }
    for (int32_t j = self->size - 1; j >= 0; j--) {
        fit->culprit = self->skipped[j] && !fit->left_out[j] ? j : fit->culprit;
        fit->left_out[j] = self->skipped[j];
    }
    if (!isfinite(fit->log_likelihood) || !(self->total_weight > 0)) {
        return CALIBVAL_OK;
    }
    return self->problem->family->quadratic ? solve_least_squares(self) : iterate(self);
}

/* The first steps from nothing are as good on parts of the rows, each larger than the last, and the
 * largest one's information is good enough for all but the final step. `found` tells whether the
 * fit's coefficients are a start. */
static calibval_status find_start(newton *self, const bool *excluded, bool *found)
{
    cv_fit *fit = self->fit;
    int64_t least = CV_MAX(1024, PILOT_ROWS_PER_COLUMN * self->size);
    self->every = PILOT_EVERY;
    while (self->problem->x.rows / self->every / PILOT_EVERY >= least) {
        self->every *= PILOT_EVERY;
    }
    for (*found = false; self->every > 1; self->every /= PILOT_EVERY) {
        CV_TRY(run(self, excluded, *found ? fit->coefficients : NULL));
        *found = fit->state == CV_FIT_CONVERGED;
    }
    if (!*found || fit->aliased > 0) {
        return CALIBVAL_OK;
    }
    cv_vector_kernels_for(self->work)
        ->rescale(fit->information, (int64_t)self->size * self->size, 0, PILOT_EVERY,
                  fit->information);
    return cv_secant_approach(self->work, self->problem, self->weight, fit->left_out,
                              self->rough ? 5e-3 : 5e-6, fit->information, fit->coefficients);
}

/* With room for `linear`, the fit is an anchor. */
static calibval_status maximise(cv_work *work, const cv_problem *problem, const double *weight,
                                const bool *excluded, const double *start, double *linear,
                                cv_fit *fit)
{
    int64_t size = problem->x.columns;
    *fit = (cv_fit){.state = CV_FIT_FAILED, .culprit = -1};
    CV_NEW(&work->arena, fit->coefficients, size);
    CV_NEW(&work->arena, fit->left_out, size);
    CV_NEW(&work->arena, fit->information, size * size);

    cv_mark mark = cv_arena_mark(&work->arena);
    newton self = {
        work, problem, weight, (int32_t)size, 1, cv_total_weight(work, weight, problem->x.rows),
        fit};
    CV_NEW(&work->arena, self.gradient, size);
    CV_NEW(&work->arena, self.factor, size * size);
    CV_NEW(&work->arena, self.step, size);
    CV_NEW_ZEROED(&work->arena, self.previous, size);
    CV_NEW(&work->arena, self.stalled, size);
    CV_NEW(&work->arena, self.skipped, size);
    CV_NEW(&work->arena, self.after, size);
    self.linear = linear;

    const cv_family *family = problem->family;
    if (!start && family->by_row && !family->quadratic &&
        problem->x.rows >= CV_MAX(PILOT_ROWS, size * PILOT_ROWS_PER_COLUMN * PILOT_EVERY)) {
        bool found;
        self.rough = linear != NULL;
        CV_TRY(find_start(&self, excluded, &found));
        start = found ? fit->coefficients : NULL;
    }
    CV_TRY(run(&self, excluded, start));
    if (start && fit->state == CV_FIT_FAILED) {
        CV_TRY(run(&self, excluded, NULL));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_newton_fit(cv_work *work, const cv_problem *problem, const double *weight,
                              const bool *excluded, const double *start, cv_fit *fit)
{
    return maximise(work, problem, weight, excluded, start, NULL, fit);
}

calibval_status cv_newton_anchor(cv_work *work, const cv_problem *problem, const double *weight,
                                 cv_fit *fit)
{
    double *linear;
    CV_NEW(&work->arena, linear, problem->x.rows);
    CV_TRY(maximise(work, problem, weight, NULL, NULL, linear, fit));
    if (!fit->linear) {
        cv_matrix_apply(work, &problem->x, fit->coefficients, problem->offset, linear);
        fit->linear = linear;
    }
    return CALIBVAL_OK;
}
