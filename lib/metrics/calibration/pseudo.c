/* Calibration by regression on pseudo-observations: least squares for a mean of
 * 1 - exp(-exp(linear)), with the sandwich variance. */
#include <math.h>

#include "fit/newton.h"
#include "metrics/calibration/curve.h"
#include "metrics/censored.h"
#include "numeric/vector.h"

enum { TILE = 512 };

static const char no_fit[] = "the regression on pseudo-observations has no finite solution";

/* The risk, and d risk / d linear. */
static void inverse_link(const cv_work *work, const double *linear, int64_t count, double *risk,
                         double *slope)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    for (int64_t i = 0; i < count; i++) {
        slope[i] = CV_MIN(linear[i], 700);
    }
    vector->exp(slope, count, slope);
    vector->rescale(slope, count, 0, -1, risk);
    vector->exp(risk, count, risk);
    vector->multiply(slope, risk, count, slope);
    vector->rescale(risk, count, 1, -1, risk);
}

/* The curvature is that of Gauss and Newton, which is also the sandwich's bread. */
static calibval_status score(const cv_family *self, cv_work *work, const cv_rows *rows)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    for (int64_t first = 0; first < rows->count; first += TILE) {
        int64_t count = CV_MIN(TILE, rows->count - first);
        const double *weight = rows->weight ? rows->weight + first : NULL;
        double excess[TILE];
        double slope[TILE];
        inverse_link(work, rows->linear + first, count, excess, slope);
        vector->add_scaled(-1, self->observed + rows->first + first, count, excess);
        if (rows->log_likelihood) {
            *rows->log_likelihood -= vector->dot(excess, excess, weight, count) / 2;
        }
        double *weighted = rows->score + first;
        vector->rescale(slope, count, 0, 1, weighted);
        if (weight) {
            vector->multiply(weighted, weight, count, weighted);
        }
        if (rows->curvature) {
            vector->multiply(weighted, slope, count, rows->curvature + first);
        }
        vector->multiply(weighted, excess, count, weighted);
        vector->rescale(weighted, count, 0, -1, weighted);
    }
    return CALIBVAL_OK;
}

typedef struct regression {
    cv_family family;
    cv_problem problem;
    cv_fit fit;
    cv_matrix influence; /* if errors are wanted */
    bool solved;
} regression;

/* `start` is perfect calibration. */
static calibval_status regress(cv_work *work, const cv_sample *sample, const double *pseudo,
                               cv_matrix x, const double *offset, const double *start, bool errors,
                               regression *self)
{
    const double *weight = sample->outcome.weight;
    self->family =
        (cv_family){.observed = pseudo, .intercept = true, .by_row = true, .score = score};
    self->problem = (cv_problem){&self->family, x, offset};
    self->influence = (cv_matrix){0};
    CV_TRY(cv_newton_fit(work, &self->problem, weight, NULL, start, &self->fit));
    self->solved = self->fit.state == CV_FIT_CONVERGED && !self->fit.left_out[0];
    if (self->solved && errors) {
        CV_TRY(cv_fit_influence(work, &self->problem, weight, &self->fit, &self->influence));
    }
    return CALIBVAL_OK;
}

static calibval_status record(cv_work *work, const cv_sample *sample, const regression *self,
                              cv_measure measure, int32_t column, cv_evaluation *evaluation)
{
    if (!self->solved || self->fit.left_out[column]) {
        cv_evaluation_withhold(
            evaluation, CV_BIT(measure),
            sample->rank_count > 1 || column == 0 ? no_fit : "the predictions are all equal");
        return CALIBVAL_OK;
    }
    return cv_evaluation_record(work, evaluation, sample, measure, self->fit.coefficients[column],
                                self->influence.values ? cv_matrix_column(&self->influence, column)
                                                       : NULL);
}

calibval_status cv_pseudo_measures(cv_work *work, const cv_sample *sample, const double *pseudo,
                                   cv_evaluation *evaluation)
{
    bool errors = evaluation->request->errors;
    const cv_curve_basis line = {.centre = 0, .factor = 1, .columns = 1};
    const double start[] = {0, 1};
    cv_matrix x;
    CV_TRY(cv_curve_design(work, &line, sample->linear, sample->outcome.rows, true, &x));
    regression self;
    if (cv_wants(evaluation, CV_SET(calibration_in_the_large))) {
        cv_mark mark = cv_arena_mark(&work->arena);
        cv_matrix ones = x;
        ones.columns = 1;
        CV_TRY(regress(work, sample, pseudo, ones, cv_matrix_column(&x, 1), start, errors, &self));
        CV_TRY(record(work, sample, &self, CV_M_calibration_in_the_large, 0, evaluation));
        cv_arena_rewind(&work->arena, mark);
    }
    if (cv_wants(evaluation, CV_SET(calibration_slope_pseudo))) {
        CV_TRY(regress(work, sample, pseudo, x, NULL, start, errors, &self));
        CV_TRY(record(work, sample, &self, CV_M_calibration_slope_pseudo, 1, evaluation));
    }
    return CALIBVAL_OK;
}

typedef struct fitted_curve {
    const regression *regression;
    const double *slope;
} fitted_curve;

static calibval_status propagate(const void *context, cv_work *work, double *values)
{
    const fitted_curve *curve = context;
    const cv_matrix *x = &curve->regression->problem.x;
    double by_coefficient[4];
    cv_vector_kernels_for(work)->multiply(values, curve->slope, x->rows, values);
    cv_matrix_apply_transposed(work, x, values, by_coefficient);
    cv_matrix_apply(work, &curve->regression->influence, by_coefficient, NULL, values);
    return CALIBVAL_OK;
}

/* The band is formed on the scale of the link. */
static calibval_status read_grid(cv_work *work, const cv_sample *sample,
                                 const cv_curve_basis *basis, const regression *self,
                                 cv_evaluation *evaluation)
{
    const cv_request *request = evaluation->request;
    double *linear;
    cv_matrix x;
    CV_NEW(&work->arena, linear, request->grid.count);
    cv_vector_kernels_for(work)->cloglog(request->grid.items, request->grid.count, linear);
    CV_TRY(cv_curve_design(work, basis, linear, request->grid.count, true, &x));
    double *covariance = NULL;
    double degrees = INFINITY;
    if (request->errors) {
        CV_TRY(cv_sandwich_covariance(work, &sample->outcome, &self->influence, &covariance,
                                      &degrees));
    }
    double critical = cv_critical_value(request->level, degrees);
    for (int32_t g = 0; g < request->grid.count; g++) {
        double fitted = 0;
        double variance = 0;
        for (int32_t a = 0; a < x.columns; a++) {
            double value = cv_matrix_column(&x, a)[g];
            fitted += value * self->fit.coefficients[a];
            for (int32_t b = 0; covariance && b < x.columns; b++) {
                variance += value * covariance[a * x.columns + b] * cv_matrix_column(&x, b)[g];
            }
        }
        cv_estimate point = cv_estimate_of(isfinite(linear[g]) ? fitted : NAN);
        if (covariance) {
            cv_estimate_set_interval(&point, sqrt(variance), degrees, CV_ON_PLAIN, critical);
        }
        point.se *= exp(fitted - exp(fitted));
        point.estimate = -expm1(-exp(point.estimate));
        point.lower = -expm1(-exp(point.lower));
        point.upper = -expm1(-exp(point.upper));
        evaluation->curve[g] = point;
    }
    return CALIBVAL_OK;
}

calibval_status cv_pseudo_curve(cv_work *work, const cv_sample *sample, const double *pseudo,
                                cv_evaluation *evaluation)
{
    int64_t rows = sample->outcome.rows;
    bool errors = evaluation->request->errors;
    cv_curve_basis basis;
    cv_matrix x;
    CV_TRY(cv_curve_basis_create(work, sample, &basis));
    CV_TRY(cv_curve_design(work, &basis, sample->linear, rows, true, &x));
    const double start[4] = {basis.centre, 1 / basis.factor};
    regression self;
    CV_TRY(regress(work, sample, pseudo, x, NULL, start, errors, &self));
    if (!self.solved) {
        cv_curve_withhold(evaluation, no_fit);
        return CALIBVAL_OK;
    }
    if (evaluation->request->grid.count > 0) {
        CV_TRY(read_grid(work, sample, &basis, &self, evaluation));
    }
    double *smooth;
    double *slope;
    CV_NEW(&work->arena, smooth, rows);
    CV_NEW(&work->arena, slope, rows);
    cv_matrix_apply(work, &x, self.fit.coefficients, NULL, smooth);
    inverse_link(work, smooth, rows, smooth, slope);
    const fitted_curve curve = {&self, slope};
    const cv_curve_response response = {propagate, &curve};
    return cv_curve_distances(work, sample, smooth, errors ? &response : NULL, evaluation);
}
