#include "metrics/hazard_regression.h"

#include <math.h>

#include "metrics/timeline.h"
#include "numeric/vector.h"

/* With the covariate's range as the unit, a Newton step leaves an error below half its square. */
#define SETTLED_STEP 2e-3
#define PLAIN_STEPS 6

#define FROM_SLOPE (CV_LIKELIHOOD_R2 | CV_SET(c_gonen_heller))
#define FROM_RANKS (CV_SET(royston_d) | CV_SET(r2_d))

static const char *const no_spread = "the predictions do not vary among those at risk";

calibval_status cv_hazard_regression_create(cv_work *work, const cv_sample *sample,
                                            cv_hazard_regression *self)
{
    const cv_outcome *outcome = &sample->outcome;
    const cv_hazard_setup setup = {outcome, sample->horizon, outcome->type == CV_COMPETING, 1,
                                   CV_TIES_EFRON};
    const cv_hazard_regression *shared = sample->timeline ? sample->timeline->regression : NULL;
    *self = (cv_hazard_regression){sample, .null_log_likelihood = NAN};
    if (!shared) {
        CV_TRY(cv_hazard_family_create(work, &setup, &self->family));
    } else if (shared->sample->outcome.weight == outcome->weight) {
        *self = *shared;
        self->sample = sample;
        return CALIBVAL_OK;
    } else {
        self->family = shared->family;
    }
    self->events = cv_hazard_events(work, self->family, outcome->weight);
    self->patients = cv_total_weight(work, outcome->weight, outcome->rows);
    if (self->events == 0) {
        self->withheld = isnan(sample->horizon) ? "no events" : "no events by the horizon";
    }
    return CALIBVAL_OK;
}

calibval_status cv_hazard_null_log_likelihood(cv_work *work, const cv_hazard_regression *self,
                                              double *value)
{
    const cv_outcome *outcome = &self->sample->outcome;
    *value = self->null_log_likelihood;
    if (!isnan(*value)) {
        return CALIBVAL_OK;
    }
    double *zeros;
    CV_NEW_ZEROED(&work->arena, zeros, outcome->rows);
    *value = 0;
    const cv_rows rows = {0, outcome->rows, zeros, outcome->weight, .log_likelihood = value};
    return self->family->score(self->family, work, &rows);
}

calibval_status cv_hazard_prepare_resampling(cv_work *work, cv_sample *sample)
{
    cv_timeline *timeline;
    cv_hazard_regression *regression;
    CV_NEW(&work->arena, timeline, 1);
    CV_NEW(&work->arena, regression, 1);
    CV_TRY(cv_timeline_create(work, &sample->outcome, sample->horizon, timeline));
    CV_TRY(cv_hazard_regression_create(work, sample, regression));
    timeline->regression = regression;
    sample->timeline = timeline;
    return cv_hazard_null_log_likelihood(work, regression, &regression->null_log_likelihood);
}

calibval_status cv_hazard_linear(cv_work *work, const cv_sample *sample, const double **linear,
                                 const char **withheld)
{
    const int64_t rows = sample->outcome.rows;
    double least;
    double greatest;
    *linear = sample->linear;
    *withheld = *linear ? NULL : "needs a horizon";
    if (*withheld || cv_vector_kernels_for(work)->range(*linear, rows, &least, &greatest)) {
        return CALIBVAL_OK;
    }
    double *finite;
    CV_NEW(&work->arena, finite, rows);
    *linear = finite;
    for (int64_t i = 0; i < rows; i++) {
        finite[i] = isfinite(sample->linear[i]) ? sample->linear[i] : 0;
        if (!isfinite(sample->linear[i]) && cv_sample_weight(sample, i) > 0) {
            *linear = NULL;
            *withheld = "predictions of exactly 0 or 1 have no complementary log-log";
        }
    }
    return CALIBVAL_OK;
}

const char *cv_hazard_fit_fault(const cv_fit *fit)
{
    return fit->state == CV_FIT_CONVERGED ? NULL
           : fit->state == CV_FIT_SEPARATED
               ? "the predictions separate the events from the others at risk"
               : "the hazard regression did not converge";
}

/* Newton's steps with no safeguard, which from a good start settle in two passes over the rows.
 * Moves `*slope` only if they do. */
static calibval_status step_plainly(cv_work *work, const cv_problem *problem, const double *weight,
                                    double *slope, cv_hazard_slope *self, bool *settled)
{
    const cv_matrix *x = &problem->x;
    double at = *slope;
    double last_step = INFINITY;
    for (int steps = 0; steps < PLAIN_STEPS && !*settled; steps++) {
        double gradient;
        double information;
        cv_vector_kernels_for(work)->rescale(x->values, x->rows, 0, at, self->linear);
        CV_TRY(cv_hazard_derivatives(work, problem->family, x, self->linear, weight,
                                     &self->log_likelihood, &gradient, &information));
        double step = gradient / information;
        if (!(fabs(step) < last_step / 2)) {
            break;
        }
        at += step;
        last_step = fabs(step);
        self->log_likelihood += gradient * step / 2;
        *settled = last_step < SETTLED_STEP;
    }
    *slope = *settled ? at : *slope;
    return CALIBVAL_OK;
}

static calibval_status find_errors(cv_work *work, const cv_outcome *outcome,
                                   const cv_problem *problem, const cv_fit *fit, double range,
                                   cv_hazard_slope *self)
{
    cv_matrix influence;
    CV_TRY(cv_fit_influence(work, problem, outcome->weight, fit, &influence));
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    self->influence = influence.values;
    vector->rescale(self->influence, outcome->rows, 0, 1 / range, self->influence);
    self->information = fit->information[0] * range * range;
    self->se = sqrt(outcome->type == CV_COMPETING ? vector->dot(self->influence, self->influence,
                                                                outcome->weight, outcome->rows)
                                                  : 1 / self->information);
    return CALIBVAL_OK;
}

calibval_status cv_hazard_slope_fit(cv_work *work, const cv_hazard_regression *regression,
                                    const double *covariate, double start, bool known, bool errors,
                                    cv_hazard_slope *self)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const cv_outcome *outcome = &regression->sample->outcome;
    *self = (cv_hazard_slope){0};
    double least;
    double greatest;
    vector->range(covariate, outcome->rows, &least, &greatest);
    double range = greatest - least;
    if (!isnormal(range)) {
        self->withheld = no_spread;
        return CALIBVAL_OK;
    }
    cv_problem problem = {regression->family};
    CV_TRY(cv_matrix_create(work, outcome->rows, 1, &problem.x));
    CV_NEW(&work->arena, self->linear, outcome->rows);
    double mean = vector->sum(covariate, outcome->weight, outcome->rows) / regression->patients;
    vector->rescale(covariate, outcome->rows, mean, 1 / range, problem.x.values);

    double slope = start * range;
    bool settled = known;
    CV_TRY(step_plainly(work, &problem, outcome->weight, &slope, self, &settled));
    if (errors || !settled) {
        cv_fit fit;
        CV_TRY(cv_newton_fit(work, &problem, outcome->weight, NULL, settled ? &slope : NULL, &fit));
        self->withheld = fit.aliased ? no_spread : cv_hazard_fit_fault(&fit);
        if (self->withheld) {
            return CALIBVAL_OK;
        }
        slope = fit.coefficients[0];
        self->log_likelihood = fit.log_likelihood;
        if (errors) {
            CV_TRY(find_errors(work, outcome, &problem, &fit, range, self));
        }
    }
    self->slope = known ? start : slope / range;
    vector->rescale(problem.x.values, outcome->rows, 0, slope, self->linear);
    if (known && !errors) {
        const cv_rows rows = {0, outcome->rows, self->linear, outcome->weight,
                              .log_likelihood = &self->log_likelihood};
        CV_TRY(problem.family->score(problem.family, work, &rows));
    }
    return CALIBVAL_OK;
}

calibval_status cv_hazard_record(cv_work *work, cv_evaluation *evaluation, const cv_sample *sample,
                                 cv_measure measure, double value, const double *influence,
                                 double se)
{
    CV_TRY(cv_evaluation_record(work, evaluation, sample, measure, value, influence));
    if (cv_is_plain(&sample->outcome)) {
        cv_evaluation_set_error(evaluation, sample, measure, se, INFINITY);
    }
    return CALIBVAL_OK;
}

void cv_hazard_r2_interval(cv_evaluation *evaluation, cv_measure measure)
{
    cv_estimate *r2 = &evaluation->measures[measure];
    if (isnan(r2->se)) {
        return;
    }
    cv_estimate root = cv_estimate_of(sqrt(r2->estimate));
    cv_estimate_set_error(&root, r2->se / (2 * root.estimate), r2->degrees, CV_ON_CORRELATION, NAN,
                          evaluation->request->level);
    r2->lower = root.lower < 0 ? 0 : root.lower * root.lower;
    r2->upper = root.upper * root.upper;
    r2->status = root.status;
}

calibval_status cv_score_groups_create(cv_work *work, const cv_sample *sample,
                                       cv_score_groups *self)
{
    const int64_t ranks = sample->rank_count;
    *self = (cv_score_groups){0};
    CV_NEW(&work->arena, self->of_rank, ranks);
    CV_NEW(&work->arena, self->row, ranks);
    CV_NEW_ZEROED(&work->arena, self->weight, ranks);
    self->members = self->weight;
    if (sample->outcome.sampling_weights) {
        CV_NEW_ZEROED(&work->arena, self->members, ranks);
    }
    for (int64_t i = 0; i < sample->outcome.rows; i++) {
        cv_row rank = sample->rank[i];
        self->row[rank] = (cv_row)i;
        self->weight[rank] += cv_sample_weight(sample, i);
        if (sample->outcome.sampling_weights) {
            self->members[rank] += cv_sample_weight(sample, i) > 0;
        }
    }
    cv_row count = 0;
    for (int64_t rank = 0; rank < ranks; rank++) {
        bool present = self->weight[rank] > 0;
        self->row[count] = self->row[rank];
        self->weight[count] = self->weight[rank];
        self->members[count] = self->members[rank];
        count += present;
        self->of_rank[rank] = CV_MAX(count - 1, 0);
    }
    self->count = count;
    return CALIBVAL_OK;
}

static calibval_status measure_slope(cv_work *work, const cv_hazard_regression *regression,
                                     cv_evaluation *evaluation)
{
    const cv_sample *sample = regression->sample;
    const double *linear;
    cv_hazard_slope fit;
    CV_TRY(cv_hazard_linear(work, sample, &linear, &fit.withheld));
    if (linear) {
        CV_TRY(cv_hazard_slope_fit(work, regression, linear, 1, sample->own_fit,
                                   evaluation->request->errors, &fit));
    }
    if (!linear || fit.withheld) {
        cv_evaluation_withhold(evaluation, CV_SET(calibration_slope) | FROM_SLOPE, fit.withheld);
        return CALIBVAL_OK;
    }
    CV_TRY(cv_hazard_record(work, evaluation, sample, CV_M_calibration_slope, fit.slope,
                            fit.influence, fit.se));
    if (fit.slope < 0) {
        cv_evaluation_withhold(evaluation, FROM_SLOPE, "the calibration slope is negative");
        return CALIBVAL_OK;
    }
    const cv_mark mark = cv_arena_mark(&work->arena);
    if (cv_wants(evaluation, CV_LIKELIHOOD_R2)) {
        CV_TRY(cv_likelihood_r2(work, regression, &fit, evaluation));
        cv_arena_rewind(&work->arena, mark);
    }
    return cv_wants(evaluation, CV_SET(c_gonen_heller))
               ? cv_gonen_heller(work, regression, &fit, evaluation)
               : CALIBVAL_OK;
}

calibval_status cv_hazard_measures(cv_work *work, const cv_sample *sample,
                                   cv_evaluation *evaluation)
{
    const cv_measure_set all = CV_SET(calibration_slope) | FROM_SLOPE | FROM_RANKS;
    if (!cv_wants(evaluation, all)) {
        return CALIBVAL_OK;
    }
    const cv_mark start = cv_arena_mark(&work->arena);
    cv_hazard_regression regression;
    CV_TRY(cv_hazard_regression_create(work, sample, &regression));
    const cv_mark mark = cv_arena_mark(&work->arena);
    if (regression.withheld) {
        cv_evaluation_withhold(evaluation, all, regression.withheld);
    }
    if (!regression.withheld && cv_wants(evaluation, all & ~FROM_RANKS)) {
        CV_TRY(measure_slope(work, &regression, evaluation));
        cv_arena_rewind(&work->arena, mark);
    }
    if (!regression.withheld && cv_wants(evaluation, FROM_RANKS)) {
        CV_TRY(cv_royston_d(work, &regression, evaluation));
    }
    cv_arena_rewind(&work->arena, start);
    return CALIBVAL_OK;
}
