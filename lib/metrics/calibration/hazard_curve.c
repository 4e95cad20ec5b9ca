/* The calibration curve by hazard regression on a spline s of the complementary log-log of risk:
 * the observed risk is 1 - exp(-H exp(s b)), where H is the baseline hazard by the horizon. On the
 * complementary log-log scale that is linear in (log H, b), and the band is formed there. */
#include <math.h>
#include <string.h>

#include "metrics/calibration/curve.h"
#include "metrics/hazard_regression.h"
#include "numeric/vector.h"

enum { MOST_PARAMETERS = 4 };

typedef struct hazard_curve {
    const cv_sample *sample;
    cv_curve_basis basis;
    cv_matrix design; /* ones for log H, then the spline */
    double parameters[MOST_PARAMETERS];
    double *fitted; /* the complementary log-log of each row's observed risk */

    /* Only if errors are wanted. */
    cv_matrix influence;
    double *covariance;
    double degrees;
} hazard_curve;

/* A matrix without its first column. */
static cv_matrix after_first(const cv_matrix *matrix)
{
    return (cv_matrix){matrix->rows, matrix->columns - 1, matrix->stride,
                       matrix->values + matrix->stride};
}

/* The model's covariance, as survival::survfit has it: log H errs by itself, and through b. */
static calibval_status set_model_covariance(cv_work *work, hazard_curve *self,
                                            const cv_problem *problem, const cv_fit *fit,
                                            double own_variance, const double *by_slopes)
{
    const int32_t size = self->design.columns;
    double *of_slopes = NULL;
    if (size > 1) {
        CV_TRY(cv_fit_covariance(work, problem, self->sample->outcome.weight, fit, &of_slopes,
                                 &self->degrees));
    }
    CV_NEW_ZEROED(&work->arena, self->covariance, size * size);
    double *covariance = self->covariance;
    covariance[0] = own_variance;
    for (int32_t j = 1; j < size; j++) {
        for (int32_t k = 1; k < size; k++) {
            covariance[j * size + k] = of_slopes[(j - 1) * (size - 1) + k - 1];
            covariance[j] += covariance[j * size + k] * by_slopes[k - 1];
        }
        covariance[j * size] = covariance[j];
        covariance[0] += covariance[j] * by_slopes[j - 1];
    }
    return CALIBVAL_OK;
}

static calibval_status find_errors(cv_work *work, hazard_curve *self, const cv_problem *problem,
                                   const cv_fit *fit)
{
    const cv_outcome *outcome = &self->sample->outcome;
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    CV_TRY(cv_matrix_create(work, outcome->rows, self->design.columns, &self->influence));
    cv_total_hazard total;
    CV_TRY(cv_total_hazard_estimate(work, problem->family, self->fitted, outcome->weight, &total));
    double *of_level = self->influence.values;
    vector->rescale(total.by_weight, outcome->rows, 0, 1 / total.hazard, of_level);

    double by_slopes[MOST_PARAMETERS] = {0};
    cv_matrix of_slopes;
    for (int32_t j = 0; j < problem->x.columns; j++) {
        if (j == 0) {
            CV_TRY(cv_fit_influence(work, problem, outcome->weight, fit, &of_slopes));
        }
        const double *of_slope = cv_matrix_column(&of_slopes, j);
        by_slopes[j] =
            vector->sum(cv_matrix_column(&problem->x, j), total.by_linear, outcome->rows) /
            total.hazard;
        vector->add_scaled(by_slopes[j], of_slope, outcome->rows, of_level);
        memcpy(cv_matrix_column(&self->influence, j + 1), of_slope, outcome->rows * sizeof(double));
    }
    if (cv_is_plain(outcome) && outcome->type == CV_SURVIVAL) {
        return set_model_covariance(work, self, problem, fit,
                                    total.variance / (total.hazard * total.hazard), by_slopes);
    }
    return cv_sandwich_covariance(work, outcome, &self->influence, &self->covariance,
                                  &self->degrees);
}

static calibval_status fit_curve(cv_work *work, const cv_sample *sample, bool errors,
                                 hazard_curve *self, const char **withheld)
{
    const cv_outcome *outcome = &sample->outcome;
    cv_hazard_regression regression;
    const double *linear;
    *self = (hazard_curve){sample, .degrees = INFINITY};
    CV_TRY(cv_hazard_regression_create(work, sample, &regression));
    CV_TRY(cv_hazard_linear(work, sample, &linear, withheld));
    *withheld = isnan(sample->horizon) ? "needs a horizon"
                : regression.withheld  ? regression.withheld
                                       : *withheld;
    if (*withheld) {
        return CALIBVAL_OK;
    }
    CV_TRY(cv_curve_basis_create(work, sample, &self->basis));
    CV_TRY(cv_curve_design(work, &self->basis, linear, outcome->rows, true, &self->design));
    CV_NEW(&work->arena, self->fitted, outcome->rows);
    const cv_problem problem = {regression.family, after_first(&self->design)};
    cv_fit fit = {CV_FIT_CONVERGED};
    if (problem.x.columns > 0) {
        const double calibrated[MOST_PARAMETERS] = {1 / self->basis.factor};
        CV_TRY(cv_newton_fit(work, &problem, outcome->weight, NULL, calibrated, &fit));
        memcpy(self->parameters + 1, fit.coefficients, problem.x.columns * sizeof(double));
    }
    *withheld = cv_hazard_fit_fault(&fit);
    if (*withheld) {
        return CALIBVAL_OK;
    }
    cv_baseline baseline;
    cv_matrix_apply(work, &self->design, self->parameters, NULL, self->fitted);
    CV_TRY(cv_baseline_estimate(work, problem.family, self->fitted, outcome->weight, &baseline));
    if (baseline.last_time < sample->horizon) {
        *withheld = "the horizon is past the end of follow-up";
        return CALIBVAL_OK;
    }
    self->parameters[0] = log(cv_baseline_at(&baseline, sample->horizon));
    cv_vector_kernels_for(work)->rescale(self->fitted, outcome->rows, -self->parameters[0], 1,
                                         self->fitted);
    return errors ? find_errors(work, self, &problem, &fit) : CALIBVAL_OK;
}

static double risk_of(double fitted)
{
    return -expm1(-exp(fitted));
}

static calibval_status read_grid(cv_work *work, const hazard_curve *self, cv_evaluation *evaluation)
{
    const cv_numbers grid = evaluation->request->grid;
    const int32_t size = self->design.columns;
    double *linear;
    double *fitted;
    cv_matrix design;
    CV_NEW(&work->arena, linear, grid.count);
    CV_NEW(&work->arena, fitted, grid.count);
    cv_vector_kernels_for(work)->cloglog(grid.items, grid.count, linear);
    CV_TRY(cv_curve_design(work, &self->basis, linear, grid.count, true, &design));
    cv_matrix_apply(work, &design, self->parameters, NULL, fitted);
    double critical =
        self->covariance ? cv_critical_value(evaluation->request->level, self->degrees) : NAN;
    for (int32_t i = 0; i < grid.count; i++) {
        cv_estimate point = cv_estimate_of(isfinite(linear[i]) ? fitted[i] : NAN);
        if (self->covariance) {
            double variance = 0;
            for (int32_t j = 0; j < size; j++) {
                for (int32_t k = 0; k < size; k++) {
                    variance += cv_matrix_column(&design, j)[i] * self->covariance[j * size + k] *
                                cv_matrix_column(&design, k)[i];
                }
            }
            cv_estimate_set_interval(&point, sqrt(variance), self->degrees, CV_ON_PLAIN, critical);
        }
        point.se *= exp(point.estimate - exp(point.estimate));
        point.estimate = risk_of(point.estimate);
        point.lower = risk_of(point.lower);
        point.upper = risk_of(point.upper);
        evaluation->curve[i] = point;
    }
    return CALIBVAL_OK;
}

static calibval_status propagate(const void *context, cv_work *work, double *values)
{
    const hazard_curve *self = context;
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const cv_mark mark = cv_arena_mark(&work->arena);
    const int64_t rows = self->design.rows;

    /* d risk / d fitted is exp(fitted - exp(fitted)). */
    double *rate;
    CV_NEW(&work->arena, rate, rows);
    vector->exp(self->fitted, rows, rate);
    for (int64_t i = 0; i < rows; i++) {
        rate[i] = self->fitted[i] - rate[i];
    }
    vector->exp(rate, rows, rate);
    vector->multiply(values, rate, rows, values);
    double by_parameters[MOST_PARAMETERS];
    cv_matrix_apply_transposed(work, &self->design, values, by_parameters);
    cv_matrix_apply(work, &self->influence, by_parameters, NULL, values);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_hazard_curve(cv_work *work, const cv_sample *sample, cv_evaluation *evaluation)
{
    const cv_request *request = evaluation->request;
    if (request->grid.count == 0 && !cv_wants(evaluation, CV_CURVE_DISTANCES)) {
        return CALIBVAL_OK;
    }
    const cv_mark mark = cv_arena_mark(&work->arena);
    hazard_curve curve;
    const char *withheld;
    CV_TRY(fit_curve(work, sample, request->errors, &curve, &withheld));
    if (withheld) {
        cv_curve_withhold(evaluation, withheld);
    }
    if (!withheld && request->grid.count > 0) {
        CV_TRY(read_grid(work, &curve, evaluation));
    }
    if (!withheld && cv_wants(evaluation, CV_CURVE_DISTANCES)) {
        const cv_curve_response response = {propagate, &curve};
        double *smooth;
        CV_NEW(&work->arena, smooth, sample->outcome.rows);
        cv_vector_kernels_for(work)->inverse_cloglog(curve.fitted, sample->outcome.rows, smooth);
        CV_TRY(cv_curve_distances(work, sample, smooth, request->errors ? &response : NULL,
                                  evaluation));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
