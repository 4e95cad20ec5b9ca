#include "metrics/calibration/curve.h"

#include <math.h>

#include "metrics/calibration/curve_passes.h"
#include "numeric/quantile.h"
#include "numeric/spline.h"
#include "numeric/vector.h"

/* The least value, the quantiles for 4 and for 3 knots, and the greatest. */
static const double probabilities[] = {0, 0.05, 0.1, 0.35, 0.5, 0.65, 0.9, 0.95, 1};
enum { LEAST = 0, MEDIAN = 4, GREATEST = 8 };

static bool try_knots(cv_curve_basis *basis, const double *quantiles, int32_t count)
{
    const double *first = quantiles + (count == 4 ? 1 : 2);
    double span = first[2 * (count - 1)] - first[0];
    for (int64_t k = 1; k < count; k++) {
        if (first[2 * k] - first[2 * k - 2] <= 1e-8 * span) {
            return false;
        }
    }
    basis->factor = 2 / span;
    basis->knot_count = count;
    basis->columns = count - 1;
    for (int64_t k = 0; k < count; k++) {
        basis->knots[k] = (first[2 * k] - basis->centre) * basis->factor;
    }
    return true;
}

calibval_status cv_curve_basis_create(cv_work *work, const cv_sample *sample, cv_curve_basis *basis)
{
    const cv_outcome *outcome = &sample->outcome;
    bool timed = cv_is_time_to_event(outcome->type);
    double quantiles[CV_LENGTH(probabilities)];
    if (timed) {
        CV_TRY(cv_quantiles(work, sample->linear, outcome->weight, outcome->rows, probabilities,
                            CV_LENGTH(probabilities), quantiles));
    } else {
        cv_quantiles_sorted(sample->linear, outcome->weight, outcome->rows, probabilities,
                            CV_LENGTH(probabilities), quantiles);
    }
    *basis = (cv_curve_basis){.centre = quantiles[MEDIAN], .factor = 1};
    double range = quantiles[GREATEST] - quantiles[LEAST];
    if (!(range > 1e-14 * fabs(basis->centre))) {
        return CALIBVAL_OK;
    }
    if ((timed || !try_knots(basis, quantiles, 4)) && !try_knots(basis, quantiles, 3)) {
        basis->factor = 2 / range;
        basis->columns = 1;
    }
    return CALIBVAL_OK;
}

calibval_status cv_curve_design(cv_work *work, const cv_curve_basis *basis, const double *linear,
                                int64_t count, bool intercept, cv_matrix *design)
{
    CV_TRY(cv_matrix_create(work, count, basis->columns + intercept, design));
    for (int64_t i = 0; intercept && i < count; i++) {
        design->values[i] = 1;
    }
    if (basis->columns == 0) {
        return CALIBVAL_OK;
    }
    double *x = cv_matrix_column(design, intercept);
    for (int64_t i = 0; i < count; i++) {
        x[i] = isfinite(linear[i]) ? (linear[i] - basis->centre) * basis->factor : 0;
    }
    for (int32_t k = 1; k < basis->columns; k++) {
        cv_spline_column(basis->knots, basis->knot_count, k - 1, x, count,
                         cv_matrix_column(design, intercept + k));
    }
    return CALIBVAL_OK;
}

void cv_curve_withhold(cv_evaluation *evaluation, const char *why)
{
    cv_evaluation_withhold(evaluation, CV_CURVE_DISTANCES, why);
    for (int32_t g = 0; g < evaluation->request->grid.count; g++) {
        evaluation->curve[g] = cv_estimate_withheld(why);
    }
}

/* The mean of |gap| or of gap^2 moves with a row's weight through its own gap, and through the
 * curve. `scale` is the measure's multiple of that mean. */
static calibval_status record_mean_gap(cv_work *work, const cv_sample *sample, const double *smooth,
                                       const cv_curve_response *response, const cv_gap_sums *sums,
                                       bool squared, double *influence, cv_evaluation *evaluation)
{
    const cv_curve_kernels *kernels = cv_curve_kernels_for(work);
    cv_measure measure = squared ? CV_M_eci : CV_M_ici;
    double scale = squared ? 100 : 1;
    double mean = (squared ? sums->squared : sums->absolute) / sums->weight;
    bool errors = response && evaluation->request->errors && cv_wants(evaluation, CV_BIT(measure));
    if (errors) {
        kernels->gap_derivatives(sample, smooth, squared, scale / sums->weight, influence);
        CV_TRY(response->propagate(response->context, work, influence));
        kernels->add_gaps(sample, smooth, squared, mean, scale / sums->weight, influence);
    }
    return cv_evaluation_record(work, evaluation, sample, measure, scale * mean,
                                errors ? influence : NULL);
}

calibval_status cv_curve_distances(cv_work *work, const cv_sample *sample, const double *smooth,
                                   const cv_curve_response *response, cv_evaluation *evaluation)
{
    if (!cv_wants(evaluation, CV_CURVE_DISTANCES)) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    const cv_outcome *outcome = &sample->outcome;
    double *gaps;
    CV_NEW(&work->arena, gaps, outcome->rows);
    cv_gap_sums sums = cv_curve_kernels_for(work)->gaps(sample, smooth, gaps);
    if (!isfinite(sums.absolute)) {
        cv_evaluation_withhold(evaluation, CV_CURVE_DISTANCES, "the curve is not finite");
        cv_arena_rewind(&work->arena, mark);
        return CALIBVAL_OK;
    }
    double quantiles[2] = {NAN, NAN};
    if (cv_wants(evaluation, CV_SET(e50) | CV_SET(e90))) {
        CV_TRY(cv_quantiles(work, gaps, outcome->weight, outcome->rows, (double[]){0.5, 0.9}, 2,
                            quantiles));
    }
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_e50, quantiles[0], NULL));
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_e90, quantiles[1], NULL));
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_emax, sums.greatest, NULL));
    CV_TRY(record_mean_gap(work, sample, smooth, response, &sums, false, gaps, evaluation));
    CV_TRY(record_mean_gap(work, sample, smooth, response, &sums, true, gaps, evaluation));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
