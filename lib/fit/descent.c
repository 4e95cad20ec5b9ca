#include "fit/descent.h"

#include <math.h>
#include <string.h>

#include "numeric/matrix.h"
#include "numeric/vector.h"

#define MAX_SWEEPS 2000

typedef struct descent {
    const cv_quadratic *problem;
    const cv_vector_kernels *vector;
    double *b;
    double *slope; /* the gradient of the unpenalised part at b */
} descent;

static double ridge_of(const cv_quadratic *problem, int32_t j)
{
    return problem->squared * problem->scale[j] * problem->scale[j];
}

static void move(descent *self, int64_t j, double to)
{
    int32_t size = self->problem->size;
    self->vector->add_scaled(self->b[j] - to, self->problem->information + j * size, size,
                             self->slope);
    self->b[j] = to;
}

/* Soft-thresholds each coefficient in turn. Returns twice the least that the objective fell. */
static double sweep(descent *self, int32_t *active)
{
    const cv_quadratic *problem = self->problem;
    double fall = 0;
    *active = 0;
    for (int32_t j = 0; j < problem->size; j++) {
        double curvature = problem->information[(int64_t)j * problem->size + j];
        double whole = curvature + ridge_of(problem, j);
        if (problem->left_out[j] || !(whole > 0)) {
            continue;
        }
        double pull = self->slope[j] + curvature * self->b[j];
        double excess = fabs(pull) - problem->absolute * problem->scale[j];
        double to = excess > 0 ? copysign(excess, pull) / whole : 0;
        if (to != self->b[j]) {
            fall += whole * (to - self->b[j]) * (to - self->b[j]);
            move(self, j, to);
        }
        *active += to != 0;
    }
    return fall;
}

/* Correlated columns make sweeps crawl. With the signs held, the nonzero coefficients solve a
 * linear system: go to its solution, or as far as the first that reaches 0. */
static calibval_status leap(cv_work *work, descent *self)
{
    const cv_quadratic *problem = self->problem;
    int32_t *column;
    int32_t count = 0;
    CV_NEW(&work->arena, column, problem->size);
    for (int32_t j = 0; j < problem->size; j++) {
        if (!problem->left_out[j] && self->b[j] != 0) {
            column[count++] = j;
        }
    }
    double *system;
    double *step;
    bool *aliased;
    CV_NEW(&work->arena, system, (int64_t)count * count);
    CV_NEW(&work->arena, step, count);
    CV_NEW_ZEROED(&work->arena, aliased, count);
    for (int64_t a = 0; a < count; a++) {
        int32_t j = column[a];
        for (int32_t k = 0; k < count; k++) {
            system[a * count + k] = problem->information[(int64_t)j * problem->size + column[k]];
        }
        system[a * count + a] += ridge_of(problem, j);
        step[a] = self->slope[j] - ridge_of(problem, j) * self->b[j] -
                  copysign(problem->absolute * problem->scale[j], self->b[j]);
    }
    cv_cholesky_factor(system, count, aliased);
    cv_cholesky_solve(system, count, aliased, step);

    double length = 1;
    int32_t blocker = -1;
    for (int32_t a = 0; a < count; a++) {
        double to_zero = -self->b[column[a]] / step[a];
        if (problem->absolute * problem->scale[column[a]] > 0 && to_zero > 0 && to_zero < length) {
            length = to_zero;
            blocker = a;
        }
    }
    for (int32_t a = 0; a < count; a++) {
        move(self, column[a], a == blocker ? 0 : self->b[column[a]] + length * step[a]);
    }
    return cv_work_poll(work);
}

calibval_status cv_descend(cv_work *work, const cv_quadratic *problem, double tolerance,
                           double *solution, double *distance)
{
    cv_mark start = cv_arena_mark(&work->arena);
    descent self = {problem, cv_vector_kernels_for(work), solution, NULL};
    CV_NEW(&work->arena, self.slope, problem->size);
    memcpy(self.b, problem->centre, sizeof *self.b * problem->size);
    memcpy(self.slope, problem->gradient, sizeof *self.slope * problem->size);

    /* A leap costs about as much as active / 4 sweeps. */
    int32_t active;
    for (int32_t sweeps = 1, waited = 1; sweeps < MAX_SWEEPS; sweeps++, waited++) {
        if (!(sweep(&self, &active) > tolerance)) {
            break;
        }
        if (waited >= 3 + active / 4) {
            cv_mark mark = cv_arena_mark(&work->arena);
            CV_TRY(leap(work, &self));
            cv_arena_rewind(&work->arena, mark);
            waited = 0;
        }
    }
    *distance = 0;
    for (int32_t j = 0; j < problem->size; j++) {
        double step = solution[j] - problem->centre[j];
        *distance += step * (problem->gradient[j] - self.slope[j] + ridge_of(problem, j) * step);
    }
    cv_arena_rewind(&work->arena, start);
    return CALIBVAL_OK;
}
