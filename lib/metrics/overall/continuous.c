/* The measures of a continuous outcome that are functions of means. */
#include <math.h>

#include "metrics/formula.h"
#include "metrics/uncensored.h"

/* The first two are less their means, so that a large offset costs no digits. */
enum { OBSERVED, PREDICTED, SQUARED_DEVIATION, SQUARED_ERROR, ABSOLUTE_ERROR, ERROR, TERM_COUNT };

static void fill_terms(void *context, const cv_work *work, int64_t first, int64_t count,
                       double *const *terms)
{
    (void)work;
    const cv_summary *summary = context;
    const double *y = summary->sample->outcome.observed + first;
    const double *p = summary->sample->predicted + first;
    for (int64_t i = 0; i < count; i++) {
        double deviation = y[i] - summary->mean_observed;
        double error = y[i] - p[i];
        terms[OBSERVED][i] = deviation;
        terms[PREDICTED][i] = p[i] - summary->mean_predicted;
        terms[SQUARED_DEVIATION][i] = deviation * deviation;
        terms[SQUARED_ERROR][i] = error * error;
        terms[ABSOLUTE_ERROR][i] = fabs(error);
        terms[ERROR][i] = error;
    }
}

calibval_status cv_continuous_means(cv_work *work, const cv_summary *summary,
                                    cv_evaluation *evaluation)
{
    const cv_continuous_sums *sums = &summary->continuous;
    double total = summary->total;
    cv_formulas list = {.term_count = TERM_COUNT,
                        .fill = fill_terms,
                        .context = (void *)summary,
                        .factor =
                            cv_small_sample_factor(&summary->sample->outcome, summary->patients),
                        .degrees = summary->patients - 1};
    cv_formulas_add(&list, evaluation, CV_M_mean_observed,
                    cv_formula_of(summary->mean_observed, 1, cv_formula_mean(OBSERVED, 0, total)));
    cv_formulas_add(
        &list, evaluation, CV_M_mean_predicted,
        cv_formula_of(summary->mean_predicted, 1, cv_formula_mean(PREDICTED, 0, total)));
    cv_formulas_add(&list, evaluation, CV_M_calibration_in_the_large,
                    cv_formula_mean(ERROR, sums->error / total, total));
    cv_formulas_add(&list, evaluation, CV_M_mae,
                    cv_formula_mean(ABSOLUTE_ERROR, sums->absolute_error / total, total));

    cv_formula mse = cv_formula_mean(SQUARED_ERROR, sums->squared_error / total, total);
    double rmse = sqrt(mse.value);
    cv_formulas_add(&list, evaluation, CV_M_mse, mse);
    cv_formulas_add(&list, evaluation, CV_M_rmse,
                    cv_formula_of(rmse, rmse > 0 ? 0.5 / rmse : 0, mse));

    /* R-squared is 1 - MSE / var(y), both over n. */
    double variance = sums->yy / total;
    if (sqrt(fmax(variance, 0)) > 1e-15 * fabs(summary->mean_observed)) {
        cv_formula unexplained =
            cv_formula_ratio(mse, cv_formula_mean(SQUARED_DEVIATION, variance, total));
        cv_formulas_add(&list, evaluation, CV_M_r2,
                        cv_formula_of(1 - unexplained.value, -1, unexplained));
    } else {
        cv_evaluation_withhold(evaluation, CV_SET(r2), "the outcome does not vary");
    }
    return cv_formulas_finish(work, &list, summary->sample, evaluation);
}
