/* The size of an external validation, from the precision of each measure: Riley and others (2021)
 * for a binary outcome, and Archer and others (2021) for a continuous one. */
#include "numeric/distribution.h"
#include "study/pool.h"
#include "study/sample_size/risks.h"

/* The chance that a patient with the event has the higher risk. */
static double implied_c_statistic(const cv_risks *risks)
{
    double without = 0;
    double concordant = 0;
    for (int i = 0; i < CV_RISK_NODES; i++) {
        double here = risks->mass[i] * (1 - risks->risk[i]);
        concordant += risks->mass[i] * risks->risk[i] * (without + here / 2);
        without += here;
    }
    return concordant / (without * cv_risks_mean(risks));
}

/* One patient's variance of the slope: the inverse information at intercept 0 and slope 1. */
static double slope_variance(const cv_risks *risks)
{
    double moment[3] = {0};
    for (int i = 0; i < CV_RISK_NODES; i++) {
        double information = risks->mass[i] * risks->risk[i] * (1 - risks->risk[i]);
        moment[0] += information;
        moment[1] += information * risks->linear[i];
        moment[2] += information * risks->linear[i] * risks->linear[i];
    }
    return moment[0] / (moment[0] * moment[2] - moment[1] * moment[1]);
}

static void implied_accuracy(const cv_risks *risks, double threshold, double *sensitivity,
                             double *specificity)
{
    double cut = cv_logit(threshold);
    double step = risks->linear[1] - risks->linear[0];
    double true_positive = 0;
    double true_negative = 0;
    for (int i = 0; i < CV_RISK_NODES; i++) {
        double treated = fmin(fmax((risks->linear[i] - cut) / step + 0.5, 0), 1);
        true_positive += risks->mass[i] * risks->risk[i] * treated;
        true_negative += risks->mass[i] * (1 - risks->risk[i]) * (1 - treated);
    }
    double mean = cv_risks_mean(risks);
    *sensitivity = fmin(true_positive / mean, 1);
    *specificity = fmin(true_negative / (1 - mean), 1);
}

static void add_net_benefit(cv_planning *self, const cv_risks *risks, double prevalence)
{
    double threshold = CV_PLANNED(self, threshold, NAN);
    double sensitivity;
    double specificity;
    implied_accuracy(risks, threshold, &sensitivity, &specificity);
    sensitivity = CV_PLANNED(self, sensitivity, sensitivity);
    specificity = CV_PLANNED(self, specificity, specificity);
    double harm = (1 - prevalence) / prevalence * threshold / (1 - threshold);
    double variance = sensitivity * (1 - sensitivity) / prevalence +
                      harm * harm * (1 - specificity) / (1 - prevalence) *
                          (specificity + (1 - specificity) / prevalence);
    cv_planning_add(self, "net_benefit",
                    variance / cv_variance_for_width(CV_PLANNED(self, net_benefit_width, 0.2)));
}

/* The inputs are c, the prevalence and the variance wanted. */
static bool c_is_precise(const double *inputs, double n)
{
    return cv_newcombe_variance(inputs[0], n, n * inputs[1]) <= inputs[2];
}

calibval_status cv_plan_binary_validation(cv_planning *self)
{
    cv_risks risks;
    bool given;
    double prevalence;
    double c;
    CV_TRY(cv_risks_create(self->work, &risks));
    CV_TRY(cv_risks_read(self, false, &risks, &given));
    CV_PLANNING_REQUIRE(self, prevalence, &prevalence);
    if (given) {
        c = CV_PLANNED(self, c_statistic, implied_c_statistic(&risks));
    } else {
        CV_PLANNING_REQUIRE(self, c_statistic, &c);
        cv_risks_set_binormal(&risks, prevalence, c);
        cv_result_add_note(self->result,
                           "The linear predictor is taken as normal among those with and without "
                           "the event. Set lp_sd or risk_beta if its distribution is known.");
    }
    self->event_share = prevalence;

    double oe_variance =
        cv_log_variance_for_width(CV_PLANNED(self, oe_width, 0.2), CV_PLANNED(self, oe_ratio, 1));
    cv_planning_add(self, "oe_ratio", (1 - prevalence) / (prevalence * oe_variance));
    cv_planning_add(self, "calibration_slope",
                    slope_variance(&risks) /
                        cv_variance_for_width(CV_PLANNED(self, slope_width, 0.2)));
    double inputs[] = {c, prevalence, cv_variance_for_width(CV_PLANNED(self, c_width, 0.1))};
    cv_planning_add(self, "c_statistic", cv_least_size(2, c_is_precise, inputs));
    if (CV_GIVEN(self->options, threshold)) {
        add_net_benefit(self, &risks, prevalence);
    }
    return CALIBVAL_OK;
}

/* Whether the chi-squared interval keeps the residual standard deviation within the margin. */
static bool spread_is_precise(const double *margin, double degrees)
{
    double factor = fmax(degrees / cv_chi_squared_quantile(0.025, degrees),
                         cv_chi_squared_quantile(0.975, degrees) / degrees);
    return factor <= *margin * *margin;
}

double cv_degrees_for_margin(double margin)
{
    return cv_least_size(1, spread_is_precise, &margin);
}

calibval_status cv_plan_continuous_validation(cv_planning *self)
{
    double r2;
    CV_PLANNING_REQUIRE(self, r2, &r2);
    cv_planning_add(self, "r2",
                    4 * r2 * (1 - r2) * (1 - r2) /
                        cv_variance_for_width(CV_PLANNED(self, r2_width, 0.1)));
    if (CV_GIVEN(self->options, outcome_sd) || CV_GIVEN(self->options, citl_width)) {
        double sd;
        double width;
        CV_PLANNING_REQUIRE(self, outcome_sd, &sd);
        CV_PLANNING_REQUIRE(self, citl_width, &width);
        cv_planning_add(self, "calibration_in_the_large",
                        (1 - r2) / cv_variance_for_width(width / sd));
    } else {
        cv_result_add_note(self->result, "Set outcome_sd and citl_width to add the criterion for "
                                         "calibration-in-the-large.");
    }
    cv_planning_add(self, "calibration_slope",
                    (1 - r2) / (r2 * cv_variance_for_width(CV_PLANNED(self, slope_width, 0.2))) +
                        1);
    cv_planning_add(self, "residual_sd", cv_degrees_for_margin(CV_PLANNED(self, margin, 1.1)) + 2);
    return CALIBVAL_OK;
}
