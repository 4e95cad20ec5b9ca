#include "metrics/calibration/spline_curve.h"

#include <math.h>
#include <string.h>

#include "fit/newton.h"
#include "metrics/calibration/curve_passes.h"
#include "numeric/distribution.h"

enum { SIZE = CV_SPLINE_SIZE, QUICK_PASSES = 10 };

/* A Newton step this small leaves an error of about its square, and its size in the information. */
#define LAST_STEP 1e-3
#define LAST_STEP_FOR_ERRORS 1e-5

typedef struct spline_fit {
    const cv_sample *sample;
    cv_curve_basis basis;
    double coefficients[SIZE];
    double factor[SIZE * SIZE]; /* Cholesky's, of the information */
    bool aliased[SIZE];
    int32_t rank;
    double *smooth;
} spline_fit;

/* Takes one Newton step, and returns its greatest change in a coefficient. */
static double newton_step(const cv_work *work, spline_fit *self)
{
    double step[SIZE];
    cv_curve_kernels_for(work)->spline_sums(self->sample, &self->basis, self->coefficients, step,
                                            self->factor);
    self->rank = cv_cholesky_factor(self->factor, SIZE, self->aliased);
    cv_cholesky_solve(self->factor, SIZE, self->aliased, step);
    double size = 0;
    for (int k = 0; k < SIZE; k++) {
        self->coefficients[k] += step[k];
        size = fabs(step[k]) <= size ? size : fabs(step[k]);
    }
    return size;
}

static void leave_out_unused(spline_fit *self)
{
    for (int k = 0; k < SIZE; k++) {
        self->aliased[k] = k > self->basis.columns;
    }
}

/* Plain Newton steps from the line. A column that drops out on the way is a sign of separation. */
static bool fit_quickly(const cv_work *work, bool errors, spline_fit *self)
{
    bool binary = self->sample->outcome.type == CV_BINARY;
    int32_t rank = 0;
    for (int pass = 0; pass < QUICK_PASSES; pass++) {
        double size = newton_step(work, self);
        if (!isfinite(size) || self->rank < CV_MAX(rank, 1)) {
            return false;
        }
        if (!binary || size < (errors ? LAST_STEP_FOR_ERRORS : LAST_STEP)) {
            return true;
        }
        rank = self->rank;
    }
    return false;
}

static calibval_status fit_safely(cv_work *work, spline_fit *self, bool *fitted)
{
    const cv_outcome *outcome = &self->sample->outcome;
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_family family = cv_family_logistic(outcome->observed);
    cv_problem problem = {.family = &family};
    CV_TRY(
        cv_curve_design(work, &self->basis, self->sample->linear, outcome->rows, true, &problem.x));
    cv_fit fit;
    CV_TRY(cv_newton_fit(work, &problem, outcome->weight, NULL, NULL, &fit));
    *fitted = fit.state == CV_FIT_CONVERGED;
    if (*fitted) {
        leave_out_unused(self);
        memset(self->coefficients, 0, sizeof self->coefficients);
        for (int32_t k = 0; k < problem.x.columns; k++) {
            self->coefficients[k] = fit.coefficients[k];
            self->aliased[k] = fit.left_out[k];
        }
        *fitted = isfinite(newton_step(work, self));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status propagate(const void *context, cv_work *work, double *values)
{
    const spline_fit *self = context;
    const cv_curve_kernels *kernels = cv_curve_kernels_for(work);
    double direction[SIZE];
    kernels->spline_project(self->sample, &self->basis, self->smooth, values, direction);
    cv_cholesky_solve(self->factor, SIZE, self->aliased, direction);
    kernels->spline_scores(self->sample, &self->basis, self->smooth, direction, values);
    return CALIBVAL_OK;
}

/* The regression's own covariance for independent rows, else the sandwich. */
static calibval_status find_covariance(cv_work *work, const spline_fit *self, double total,
                                       double **covariance, double *degrees)
{
    const cv_sample *sample = self->sample;
    const cv_outcome *outcome = &sample->outcome;
    double *inverse;
    CV_NEW(&work->arena, inverse, SIZE * SIZE);
    cv_cholesky_invert(self->factor, SIZE, self->aliased, inverse);
    if (!cv_is_plain(outcome)) {
        cv_matrix influence;
        CV_TRY(cv_matrix_create(work, outcome->rows, SIZE, &influence));
        for (int32_t k = 0; k < SIZE; k++) {
            cv_curve_kernels_for(work)->spline_scores(sample, &self->basis, self->smooth,
                                                      inverse + k * SIZE,
                                                      cv_matrix_column(&influence, k));
        }
        return cv_sandwich_covariance(work, outcome, &influence, covariance, degrees);
    }
    *covariance = inverse;
    *degrees = INFINITY;
    if (outcome->type == CV_CONTINUOUS) {
        double squares = 0;
        for (int64_t i = 0; i < outcome->rows; i++) {
            double residual = outcome->observed[i] - self->smooth[i];
            squares += cv_sample_weight(sample, i) * residual * residual;
        }
        *degrees = total - self->rank;
        for (int k = 0; k < SIZE * SIZE; k++) {
            inverse[k] *= squares / *degrees;
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_grid(cv_work *work, const spline_fit *self, double total,
                                 cv_evaluation *evaluation)
{
    const cv_request *request = evaluation->request;
    bool binary = self->sample->outcome.type == CV_BINARY;
    double *covariance = NULL;
    double degrees = INFINITY;
    if (request->errors) {
        CV_TRY(find_covariance(work, self, total, &covariance, &degrees));
    }
    double critical = covariance ? cv_critical_value(request->level, degrees) : NAN;
    double *linear;
    CV_NEW(&work->arena, linear, request->grid.count);
    for (int32_t g = 0; g < request->grid.count; g++) {
        linear[g] = binary ? cv_logit(request->grid.items[g]) : request->grid.items[g];
    }
    cv_matrix x;
    CV_TRY(cv_curve_design(work, &self->basis, linear, request->grid.count, true, &x));
    cv_scale scale = binary ? CV_ON_LOGIT : CV_ON_PLAIN;
    for (int32_t g = 0; g < request->grid.count; g++) {
        double value = 0;
        double variance = 0;
        for (int32_t j = 0; j < x.columns; j++) {
            value += cv_matrix_column(&x, j)[g] * self->coefficients[j];
            for (int32_t k = 0; covariance && k < x.columns; k++) {
                variance += cv_matrix_column(&x, j)[g] * cv_matrix_column(&x, k)[g] *
                            covariance[j * SIZE + k];
            }
        }
        cv_estimate *point = &evaluation->curve[g];
        *point = cv_estimate_of(isfinite(linear[g]) ? cv_scale_back(scale, value) : NAN);
        if (covariance) {
            double se = sqrt(variance) / cv_scale_derivative(scale, point->estimate);
            cv_estimate_set_interval(point, se, degrees, scale, critical);
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_spline_curve(cv_work *work, const cv_summary *summary, const cv_line *line,
                                cv_evaluation *evaluation)
{
    const cv_sample *sample = summary->sample;
    bool binary = sample->outcome.type == CV_BINARY;
    if (line->withheld && !line->flat) {
        bool infinite = isinf(sample->linear[summary->lowest] - sample->linear[summary->highest]);
        cv_curve_withhold(evaluation,
                          infinite
                              ? "a risk of exactly 0 or 1 has no logit; smoother lowess needs none"
                              : line->withheld);
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    spline_fit self = {.sample = sample};
    CV_TRY(cv_curve_basis_create(work, sample, &self.basis));
    if (line->flat) {
        self.basis = (cv_curve_basis){.centre = line->centre, .factor = 1};
        self.coefficients[0] = binary ? cv_logit(summary->mean_observed) : summary->mean_observed;
    } else {
        self.coefficients[0] = line->height + line->slope * (self.basis.centre - line->centre);
        self.coefficients[1] = line->slope / self.basis.factor;
    }
    leave_out_unused(&self);
    bool fitted = fit_quickly(work, evaluation->request->errors, &self);
    if (!fitted && binary) {
        CV_TRY(fit_safely(work, &self, &fitted));
    }
    if (fitted && (evaluation->request->errors || cv_wants(evaluation, CV_CURVE_DISTANCES))) {
        CV_NEW(&work->arena, self.smooth, sample->outcome.rows);
        cv_curve_kernels_for(work)->spline_values(sample, &self.basis, self.coefficients,
                                                  self.smooth);
        cv_curve_response response = {propagate, &self};
        CV_TRY(cv_curve_distances(work, sample, self.smooth, &response, evaluation));
    }
    if (!fitted) {
        cv_curve_withhold(evaluation, "the spline has no finite fit; try smoother lowess");
    } else if (evaluation->request->grid.count > 0) {
        CV_TRY(read_grid(work, &self, summary->total, evaluation));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
