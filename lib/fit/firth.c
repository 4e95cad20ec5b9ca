#include "fit/firth.h"

#include <math.h>
#include <string.h>

#include "fit/leverage.h"
#include "fit/secant.h"
#include "numeric/vector.h"

#define MAX_STEPS 300
#define MAX_HALVINGS 40
#define TOLERANCE 1e-14 /* squared standard errors */

/* The most that a difference moves a linear predictor: truncation and rounding are then both under
 * 1e-7 of the penalty's gradient. */
#define DIFFERENCE_REACH 1e-3

typedef struct firth {
    const cv_problem *problem;
    const double *weight;
    cv_fit *fit;
    int32_t size;
    double *factor; /* of the fit's information */
    double objective;
} firth;

/* The penalised log-likelihood at the fit's coefficients. Unless `discover` is set, information
 * that has lost rank makes it minus infinity. */
static calibval_status evaluate(cv_work *work, firth *self, bool discover)
{
    cv_fit *fit = self->fit;
    int64_t size = self->size;
    cv_mark mark = cv_arena_mark(&work->arena);
    bool *aliased;
    CV_NEW(&work->arena, aliased, size);
    CV_TRY(cv_problem_evaluate(work, self->problem, self->weight, fit->coefficients,
                               &fit->log_likelihood, NULL, fit->information));
    memcpy(self->factor, fit->information, sizeof *self->factor * size * size);
    memcpy(aliased, fit->left_out, sizeof *aliased * size);
    cv_cholesky_factor(self->factor, self->size, aliased);
    self->objective = fit->log_likelihood;
    for (int32_t j = self->size - 1; j >= 0; j--) {
        self->objective += log(self->factor[j * size + j]);
        if (aliased[j] != fit->left_out[j] && discover) {
            fit->left_out[j] = true;
            fit->aliased++;
            fit->culprit = j;
        } else if (aliased[j] != fit->left_out[j]) {
            self->objective = -INFINITY;
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

static calibval_status score_at(cv_work *work, const firth *self, const double *linear,
                                double *score)
{
    const cv_family *family = self->problem->family;
    cv_rows rows = {.count = self->problem->x.rows, .linear = linear, .weight = self->weight};
    rows.score = score;
    return family->score(family, work, &rows);
}

/* Each row's score gains its leverage times (1/2 - risk). */
static calibval_status adjust_logistic(cv_work *work, const firth *self, const cv_matrix *whitening,
                                       const double *linear, double *score)
{
    int64_t rows = self->problem->x.rows;
    double *leverage;
    double *risk;
    CV_NEW(&work->arena, leverage, rows);
    CV_NEW(&work->arena, risk, rows);
    CV_TRY(cv_leverages(work, &self->problem->x, whitening, leverage));
    cv_vector_kernels_for(work)->expit(linear, rows, risk);
    for (int64_t i = 0; i < rows; i++) {
        double curvature = (self->weight ? self->weight[i] : 1) * risk[i] * (1 - risk[i]);
        score[i] += curvature * leverage[i] * (0.5 - risk[i]);
    }
    return CALIBVAL_OK;
}

/* Third derivatives are symmetric, so the penalty's gradient is minus half the sum of the score's
 * second derivatives along the whitened axes. These are central differences. */
static calibval_status adjust_any(cv_work *work, const firth *self, const cv_matrix *whitening,
                                  const double *linear, double *score)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = self->problem->x.rows;
    double *centre;
    double *axis;
    double *moved;
    CV_NEW(&work->arena, centre, rows);
    CV_NEW(&work->arena, axis, rows);
    CV_NEW(&work->arena, moved, rows);
    memcpy(centre, score, sizeof *centre * rows);
    for (int32_t a = 0; a < whitening->columns; a++) {
        double least;
        double greatest;
        cv_matrix_apply(work, &self->problem->x, cv_matrix_column(whitening, a), NULL, axis);
        vector->range(axis, rows, &least, &greatest);
        double step = DIFFERENCE_REACH / fmax(greatest - least, DIFFERENCE_REACH * 10);
        for (int side = -1; side <= 1; side += 2) {
            memcpy(moved, linear, sizeof *moved * rows);
            vector->add_scaled(side * step, axis, rows, moved);
            CV_TRY(score_at(work, self, moved, moved));
            vector->add_scaled(-1, centre, rows, moved);
            vector->add_scaled(-0.5 / (step * step), moved, rows, score);
        }
        CV_TRY(cv_work_poll(work));
    }
    return CALIBVAL_OK;
}

static calibval_status penalised_gradient(cv_work *work, const firth *self, double *gradient)
{
    const cv_problem *problem = self->problem;
    cv_mark mark = cv_arena_mark(&work->arena);
    double *linear;
    double *score;
    cv_matrix whitening;
    CV_NEW(&work->arena, linear, problem->x.rows);
    CV_NEW(&work->arena, score, problem->x.rows);
    CV_TRY(cv_whitening(work, self->factor, self->size, self->fit->left_out, &whitening));
    cv_matrix_apply(work, &problem->x, self->fit->coefficients, problem->offset, linear);
    CV_TRY(score_at(work, self, linear, score));
    CV_TRY(problem->family->by_row ? adjust_logistic(work, self, &whitening, linear, score)
                                   : adjust_any(work, self, &whitening, linear, score));
    cv_matrix_apply_transposed(work, &problem->x, score, gradient);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* Takes `step`, halved until the objective does not fall. False in `*taken` if it always does. */
static calibval_status take_step(cv_work *work, firth *self, double *step, bool *taken)
{
    double before = self->objective;
    double *coefficients = self->fit->coefficients;
    cv_vector_kernels_for(work)->add_scaled(1, step, self->size, coefficients);
    for (int32_t halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        CV_TRY(evaluate(work, self, false));
        *taken = self->objective >= before - 1e-11 * (1 + fabs(before));
        if (*taken) {
            break;
        }
        for (int32_t j = 0; j < self->size; j++) {
            step[j] /= 2;
            coefficients[j] -= step[j];
        }
    }
    return CALIBVAL_OK;
}

/* Fisher scoring ignores the penalty's curvature, which under separation is as large as the
 * likelihood's; near the maximum, secant updates supply it. */
static calibval_status climb(cv_work *work, firth *self)
{
    cv_fit *fit = self->fit;
    int64_t size = self->size;
    double *curvature;
    double *vectors;
    bool *aliased;
    CV_NEW(&work->arena, curvature, size * size);
    CV_NEW_ZEROED(&work->arena, vectors, 4 * size);
    CV_NEW(&work->arena, aliased, size);
    double *gradient = vectors;
    double *previous = vectors + size;
    double *step = vectors + 2 * size;
    double distance = INFINITY;
    bool taken = true;
    for (int32_t steps = 0; steps < MAX_STEPS && taken; steps++) {
        memcpy(previous, gradient, sizeof *gradient * size);
        CV_TRY(penalised_gradient(work, self, gradient));
        if (distance < 0.1) {
            cv_secant_update(curvature, self->size, step, previous, gradient, vectors + 3 * size);
        } else {
            memcpy(curvature, fit->information, sizeof *curvature * size * size);
        }
        memcpy(self->factor, curvature, sizeof *curvature * size * size);
        memcpy(aliased, fit->left_out, sizeof *aliased * size);
        memcpy(step, gradient, sizeof *step * size);
        cv_cholesky_factor(self->factor, self->size, aliased);
        cv_cholesky_solve(self->factor, self->size, aliased, step);
        distance = cv_vector_kernels_for(work)->dot(step, gradient, NULL, size);
        if (distance < fmax(TOLERANCE, 1e-20 * fabs(fit->log_likelihood))) {
            fit->state = CV_FIT_CONVERGED;
            break;
        }
        CV_TRY(take_step(work, self, step, &taken));
    }
    return CALIBVAL_OK;
}

calibval_status cv_firth_fit(cv_work *work, const cv_problem *problem, const double *weight,
                             const bool *excluded, const double *start, cv_fit *fit)
{
    int64_t size = problem->x.columns;
    *fit = (cv_fit){.state = CV_FIT_FAILED, .culprit = -1};
    CV_NEW_ZEROED(&work->arena, fit->coefficients, size);
    CV_NEW_ZEROED(&work->arena, fit->left_out, size);
    CV_NEW(&work->arena, fit->information, size * size);
    for (int32_t j = 0; j < size; j++) {
        fit->left_out[j] = excluded && excluded[j];
        fit->coefficients[j] = start && !fit->left_out[j] ? start[j] : 0;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    firth self = {.problem = problem, .weight = weight, .fit = fit, .size = problem->x.columns};
    CV_NEW(&work->arena, self.factor, size * size);
    CV_TRY(evaluate(work, &self, true));
    if (start && fit->aliased > 0) {
        memset(fit->coefficients, 0, sizeof *fit->coefficients * size);
        CV_TRY(evaluate(work, &self, true));
    }
    CV_TRY(climb(work, &self));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
