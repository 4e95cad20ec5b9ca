/* The measures of a binary outcome that are functions of means. y is the outcome, p the risk. */
#include <math.h>

#include "metrics/formula.h"
#include "metrics/uncensored.h"

enum { LOSS, OBSERVED, PREDICTED, SQUARED_ERROR, EVENT_RISK, TERM_COUNT };

static void fill_terms(void *context, const cv_work *work, int64_t first, int64_t count,
                       double *const *terms)
{
    const cv_summary *summary = context;
    const double *y = summary->sample->outcome.observed + first;
    const double *p = summary->sample->predicted + first;
    double *restrict observed = terms[OBSERVED];
    double *restrict predicted = terms[PREDICTED];
    double *restrict squared_error = terms[SQUARED_ERROR];
    double *restrict event_risk = terms[EVENT_RISK];
    for (int64_t i = 0; i < count; i++) {
        observed[i] = y[i];
        predicted[i] = p[i];
        squared_error[i] = (y[i] - p[i]) * (y[i] - p[i]);
        event_risk[i] = y[i] * p[i];
    }
    if (summary->binary.loss > 0) {
        cv_pass_kernels_for(work)->losses(summary->sample, first, count, terms[LOSS]);
    }
}

/* With L the mean log loss and L0 that of predicting the prevalence for all, Cox and Snell's
 * R-squared is 1 - exp(2 (L - L0)). Nagelkerke's is that over its greatest value, 1 - exp(-2 L0).
 */
static void add_likelihood_ratios(cv_formulas *list, cv_evaluation *evaluation, cv_formula loss,
                                  cv_formula prevalence)
{
    double share = prevalence.value;
    cv_formula null_loss = cv_formula_of(-share * log(share) - (1 - share) * log1p(-share),
                                         log((1 - share) / share), prevalence);
    double r2 = -expm1(2 * (loss.value - null_loss.value));
    cv_formula cox_snell = cv_formula_of_two(r2, -2 * (1 - r2), loss, 2 * (1 - r2), null_loss);
    double most = -expm1(-2 * null_loss.value);
    cv_formulas_add(list, evaluation, CV_M_r2_cox_snell, cox_snell);
    cv_formulas_add(list, evaluation, CV_M_r2_nagelkerke,
                    cv_formula_ratio(cox_snell, cv_formula_of(most, 2 * (1 - most), null_loss)));
}

/* The scaled Brier score is 1 - Brier / var(y), and the discrimination slope, mean p with the event
 * less mean p without, is cov(y, p) / var(y). */
static void add_variance_ratios(cv_formulas *list, cv_evaluation *evaluation, cv_formula brier,
                                cv_formula prevalence, cv_formula expected, cv_formula event_risk)
{
    double share = prevalence.value;
    cv_formula variance = cv_formula_of(share * (1 - share), 1 - 2 * share, prevalence);
    cv_formula unexplained = cv_formula_ratio(brier, variance);
    cv_formulas_add(list, evaluation, CV_M_brier_scaled,
                    cv_formula_of(1 - unexplained.value, -1, unexplained));

    cv_formula product =
        cv_formula_of_two(share * expected.value, expected.value, prevalence, share, expected);
    cv_formula covariance =
        cv_formula_of_two(event_risk.value - product.value, 1, event_risk, -1, product);
    cv_formulas_add(list, evaluation, CV_M_discrimination_slope,
                    cv_formula_ratio(covariance, variance));
}

calibval_status cv_binary_means(cv_work *work, const cv_summary *summary, cv_evaluation *evaluation)
{
    const cv_sample *sample = summary->sample;
    const cv_binary_sums *sums = &summary->binary;
    double total = summary->total;
    cv_formulas list = {.term_count = TERM_COUNT,
                        .fill = fill_terms,
                        .context = (void *)summary,
                        .factor = cv_small_sample_factor(&sample->outcome, summary->patients),
                        .degrees = INFINITY};
    cv_formula prevalence = cv_formula_mean(OBSERVED, summary->mean_observed, total);
    cv_formula expected = cv_formula_mean(PREDICTED, summary->mean_predicted, total);
    cv_formula brier = cv_formula_mean(SQUARED_ERROR, sums->squared_error / total, total);
    cv_formula loss = cv_formula_mean(LOSS, sums->loss / total, total);
    cv_formulas_add(&list, evaluation, CV_M_mean_observed, prevalence);
    cv_formulas_add(&list, evaluation, CV_M_mean_predicted, expected);
    cv_formulas_add(&list, evaluation, CV_M_oe_ratio, cv_formula_ratio(prevalence, expected));
    cv_formulas_add(&list, evaluation, CV_M_brier, brier);
    cv_formulas_add(&list, evaluation, CV_M_log_loss, loss);

    const cv_measure_set likelihood_ratios = CV_SET(r2_cox_snell) | CV_SET(r2_nagelkerke);
    const cv_measure_set contrasts =
        likelihood_ratios | CV_SET(brier_scaled) | CV_SET(discrimination_slope);
    const char *lacking = cv_lacks_a_class(sums->observed, total - sums->observed);
    if (lacking) {
        cv_evaluation_withhold(evaluation, contrasts, lacking);
    } else {
        add_likelihood_ratios(&list, evaluation, loss, prevalence);
        add_variance_ratios(&list, evaluation, brier, prevalence, expected,
                            cv_formula_mean(EVENT_RISK, sums->event_risk / total, total));
    }
    CV_TRY(cv_formulas_finish(work, &list, sample, evaluation));

    if (evaluation->request->errors && !lacking && !cv_classes_repeat(&sample->outcome)) {
        cv_evaluation_withhold_errors(evaluation, contrasts);
    }
    if (isinf(sums->loss)) {
        cv_evaluation_withhold(evaluation, CV_SET(log_loss) | likelihood_ratios,
                               "infinite loss: a risk of exactly 0 or 1 was wrong");
    }
    if (sums->predicted == 0) {
        cv_evaluation_withhold(evaluation, CV_SET(oe_ratio), "every risk is 0");
    }
    return CALIBVAL_OK;
}
