/* A sample that overstates the signal by chance also understates the optimism, so the error of a
 * corrected value is larger than the resamples or the held-out rows show. Let r be the share of
 * the apparent performance, above that of no information, that the validation takes away. To first
 * order in r, the coefficients being normal, the standard error is too small by the factor 1 + k r.
 * docs/internal-validation.md has the values of k, and docs/simulations.md the coverage. */
#include "study/overfitting.h"

#include <math.h>

#include "metrics/estimate.h"

#define SLOPES (CV_SET(calibration_slope) | CV_SET(calibration_slope_pseudo))
#define CONCORDANCES                                                                               \
    (CV_SET(c_statistic) | CV_SET(c_harrell) | CV_SET(c_uno) | CV_SET(c_efron) |                   \
     CV_SET(c_wolbers) | CV_SET(auc_t))
#define SPREADS (CV_SET(somers_dxy) | CV_SET(g_index) | CV_SET(royston_d))
#define SHARES_EXPLAINED                                                                           \
    (CV_SET(r2) | CV_SET(brier_scaled) | CV_SET(r2_cox_snell) | CV_SET(r2_nagelkerke))

static double widening(const calibval_table *table, int64_t row, cv_measure measure, bool held_out)
{
    cv_measure_set own = CV_BIT(measure);
    double k = own & SLOPES                     ? (held_out ? 1.5 : 2)
               : own & (CONCORDANCES | SPREADS) ? 1
               : own & SHARES_EXPLAINED         ? (held_out ? 0.5 : 0)
                                                : 0;
    double signal = cv_table_number(table, "apparent", row) - (own & CONCORDANCES ? 0.5 : 0);
    double share = cv_table_number(table, "optimism", row) / signal;
    return signal > 0 && share > 0 ? 1 + k * fmin(share, 1) : 1;
}

/* The intercept inherits the slope's error, times the mean linear predictor, which is also the
 * ratio of their optimisms. The slope is in the next row. */
static double intercept_widening(const calibval_table *table, int64_t row, bool held_out)
{
    double slope = widening(table, row + 1, CV_M_calibration_slope, held_out);
    double inherited = cv_table_number(table, "optimism", row) /
                       cv_table_number(table, "optimism", row + 1) *
                       cv_table_number(table, "se", row + 1) / cv_table_number(table, "se", row);
    return sqrt(1 + fmin(inherited * inherited, 1) * (slope * slope - 1));
}

static void widen(calibval_table *table, int64_t row, cv_measure measure, const cv_outcome *outcome,
                  double factor)
{
    cv_scale scale = cv_measure_scale(measure, outcome->type);
    cv_estimate wider = cv_estimate_of(cv_table_number(table, "estimate", row));
    double centre = cv_scale_forward(scale, wider.estimate);
    double *se = cv_table_number_column(table, "se", CALIBVAL_COLUMN_NUMBER) + row;
    if (!isfinite(centre) || isnan(*se)) {
        return;
    }
    *se *= factor;
    for (int side = 0; side < 2; side++) {
        double *limit =
            cv_table_number_column(table, side ? "upper" : "lower", CALIBVAL_COLUMN_NUMBER) + row;
        *limit = cv_scale_back(scale, centre + factor * (cv_scale_forward(scale, *limit) - centre));
        *limit = measure == CV_M_g_index ? fmax(*limit, 0) : *limit;
    }
    cv_estimate_set_error(&wider, *se, outcome->cluster ? outcome->cluster_count - 1 : INFINITY,
                          scale, cv_measure_describe(measure)->ideal, 0.95);
    cv_table_number_column(table, "p_value", CALIBVAL_COLUMN_NUMBER)[row] = wider.p_value;
}

void cv_widen_for_overfitting(const cv_learner *learner, bool held_out, calibval_result *result)
{
    calibval_table *table = cv_result_table(result, "measures");
    if (!learner->regression || cv_result_status(result) != CALIBVAL_OK) {
        return;
    }
    for (int64_t row = 0; row < calibval_table_row_count(table); row++) {
        cv_measure measure = CV_M_n;
        cv_measure_find(cv_table_text(table, "measure", row), &measure, NULL);
        double factor = measure == CV_M_calibration_intercept
                            ? intercept_widening(table, row, held_out)
                            : widening(table, row, measure, held_out);
        if (factor > 1) {
            widen(table, row, measure, &learner->cohort->outcome, factor);
        }
    }
}
