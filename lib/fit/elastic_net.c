#include "fit/elastic_net.h"

#include <math.h>

#include "fit/path.h"

/* Steps of the size that glmnet takes: 100 values over four powers of ten. */
#define GRID_SPAN 1e-4
#define GRID_STEPS 99

/* Squared standard errors. A fold's fit only has to rank the values of lambda. */
#define TUNING_TOLERANCE 1e-4
#define FINAL_TOLERANCE 1e-13

/* The search stops this many steps past the best lambda, if the held-out log-likelihood has by then
 * fallen by this much. */
#define PATIENCE 10
#define CLEAR_FALL 2.0

/* The unit of the log-likelihood: for least squares the residual variance, which rounding bounds
 * below by a share of the outcome's. */
static double dispersion(const cv_paths *self, const cv_path *path, double null_log_likelihood)
{
    if (!self->problem->family->quadratic) {
        return 1;
    }
    return -2 * fmin(path->at.log_likelihood, 1e-8 * null_log_likelihood) / path->total;
}

/* The least lambda at which a lasso keeps every coefficient at 0. */
static double strongest_pull(const cv_paths *self, const cv_path *path)
{
    double pull = 0;
    for (int32_t j = 0; j < self->problem->x.columns; j++) {
        if (!path->left_out[j] && path->scale[j] > 0) {
            pull = fmax(pull, fabs(path->at.gradient[j]) / (path->scale[j] * path->total));
        }
    }
    return pull;
}

/* The grid starts where no fold's fit has a coefficient, so that the empty model competes, or for a
 * ridge near there. A ridge's lambda is a curvature, which the outcome's units do not change. */
static void find_range(const cv_paths *self, const cv_path *paths, int32_t count, double unit,
                       double *highest, double *lowest)
{
    double pull = strongest_pull(self, self->whole);
    double top = pull;
    for (int32_t k = 0; k < count; k++) {
        top = fmax(top, strongest_pull(self, &paths[k]));
    }
    double ridge = (1 - self->alpha) * sqrt(unit);
    *highest = *lowest = 1;
    if (pull > 1e-9 * sqrt(unit)) {
        double steps_up = ceil(log(pull / top) / log(GRID_SPAN) * GRID_STEPS);
        *highest = pull / pow(GRID_SPAN, steps_up / GRID_STEPS) / fmax(self->alpha, 1e-3 * ridge);
        *lowest = GRID_SPAN * pull / (self->alpha + ridge);
    }
}

/* The held-out log-likelihood of a fold is the whole sample's less the training rows', which for a
 * Cox model keeps the risk sets whole (Verweij and van Houwelingen). */
static calibval_status tune(cv_work *work, cv_paths *self, const cv_elastic_net *net,
                            double *chosen)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    const cv_path *whole = self->whole;
    double null = whole->at.log_likelihood;
    double lambda;
    double lowest;
    cv_path *paths;
    CV_TRY(cv_paths_create(work, self, whole->left_out, whole->at.coefficients, net->fold_count,
                           &paths));
    find_range(self, paths, net->fold_count, dispersion(self, whole, null), &lambda, &lowest);
    double best = -INFINITY;
    int32_t since_best = 0;
    *chosen = lambda;
    while (lambda > 0.99 * lowest) {
        double unit = dispersion(self, paths, null);
        double tolerance = unit * fmax(TUNING_TOLERANCE, 1e-20 * whole->total);
        CV_TRY(cv_paths_solve(work, self, paths, net->fold_count, lambda, tolerance, 20));
        double held_out = 0;
        for (int32_t k = 0; k < net->fold_count; k++) {
            held_out += paths[k].at.held_out;
        }
        if (held_out > best) {
            best = held_out;
            since_best = 0;
            *chosen = lambda;
        } else if (++since_best >= PATIENCE && held_out < best - CLEAR_FALL * unit) {
            break;
        }
        lambda *= pow(GRID_SPAN, 1.0 / GRID_STEPS);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* The intercept alone. No penalty makes it finite if the sample has one outcome only. */
static calibval_status fit_null(cv_work *work, const cv_problem *problem, const double *weight,
                                cv_fit *fit)
{
    if (problem->family->intercept) {
        cv_problem constant = *problem;
        cv_fit null;
        constant.x.columns = 1;
        CV_TRY(cv_newton_fit(work, &constant, weight, NULL, NULL, &null));
        fit->state = null.state;
        fit->culprit = null.culprit;
        fit->coefficients[0] = null.coefficients[0];
        fit->log_likelihood = null.log_likelihood;
    }
    return CALIBVAL_OK;
}

static calibval_status fit_penalised(cv_work *work, const cv_problem *problem, const double *weight,
                                     const cv_elastic_net *net, cv_fit *fit)
{
    int32_t size = problem->x.columns;
    cv_paths self = {problem, weight, net->fold, net->alpha, NULL};
    cv_path *whole;
    CV_TRY(cv_paths_create(work, &self, net->excluded, fit->coefficients, 1, &whole));
    for (int32_t j = size - 1; j >= 0; j--) {
        if (whole->left_out[j] && !(net->excluded && net->excluded[j])) {
            fit->aliased++;
            fit->culprit = j;
        }
    }
    double null = whole->at.log_likelihood;
    if (isnan(net->lambda)) {
        CV_TRY(tune(work, &self, net, &fit->lambda));
    }
    double tolerance = dispersion(&self, whole, null) * fmax(FINAL_TOLERANCE, 1e-22 * whole->total);
    CV_TRY(cv_paths_solve(work, &self, whole, 1, fit->lambda, tolerance, 500));
    fit->state = whole->settled ? CV_FIT_CONVERGED : CV_FIT_FAILED;
    fit->log_likelihood = whole->at.log_likelihood;

    /* At the top of the grid, rounding alone can lift a coefficient off 0. */
    for (int32_t j = 0; j < size; j++) {
        double b = whole->trial.coefficients[j];
        bool dust = whole->scale[j] > 0 && net->alpha > 0 &&
                    b * b * whole->information[(int64_t)j * size + j] <= tolerance;
        fit->left_out[j] = whole->left_out[j] || dust;
        fit->coefficients[j] = fit->left_out[j] ? 0 : b;
    }
    return CALIBVAL_OK;
}

calibval_status cv_elastic_net_fit(cv_work *work, const cv_problem *problem, const double *weight,
                                   const cv_elastic_net *net, cv_fit *fit)
{
    *fit = (cv_fit){.culprit = -1, .lambda = isnan(net->lambda) ? 0 : net->lambda};
    CV_NEW_ZEROED(&work->arena, fit->coefficients, problem->x.columns);
    CV_NEW_ZEROED(&work->arena, fit->left_out, problem->x.columns);
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_TRY(fit_null(work, problem, weight, fit));
    if (fit->state == CV_FIT_CONVERGED && problem->x.columns > 0) {
        CV_TRY(fit_penalised(work, problem, weight, net, fit));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
