/* The size of a development study: the criteria of Riley and others, as in pmsampsize. */
#include "numeric/distribution.h"
#include "study/sample_size/risks.h"

#define R2_OPTIMISM 0.05 /* the most by which the apparent R-squared may exceed the adjusted */
#define RISK_MARGIN 0.05 /* the half-width of the interval for the overall risk */

/* The n at which van Houwelingen and le Cessie's heuristic shrinkage is as given. */
static double size_for_shrinkage(double parameters, double r2, double shrinkage)
{
    return parameters / ((shrinkage - 1) * log1p(-r2 / shrinkage));
}

static double log_likelihood_of_risk(double risk)
{
    return risk > 0 && risk < 1 ? risk * log(risk) + (1 - risk) * log1p(-risk) : 0;
}

static calibval_status r2_from_c_statistic(cv_planning *self, double *r2)
{
    cv_risks risks;
    CV_TRY(cv_risks_create(self->work, &risks));
    cv_risks_set_binormal(&risks, self->event_share, CV_PLANNED(self, c_statistic, NAN));
    double gain = -log_likelihood_of_risk(self->event_share);
    for (int i = 0; i < CV_RISK_NODES; i++) {
        gain += risks.mass[i] * log_likelihood_of_risk(risks.risk[i]);
    }
    *r2 = -expm1(-2 * gain);
    cv_result_add_note(self->result, "The c-statistic implies a Cox-Snell R-squared of %.4g.", *r2);
    return CALIBVAL_OK;
}

/* The two criteria against overfitting. `null_likelihood` is one patient's, with no predictors. */
static calibval_status add_overfitting(cv_planning *self, double null_likelihood)
{
    const cv_options *options = self->options;
    double greatest = -expm1(2 * null_likelihood);
    double shrinkage = CV_PLANNED(self, shrinkage, 0.9);
    double r2;
    if (CV_GIVEN(options, r2_nagelkerke)) {
        r2 = greatest * CV_PLANNED(self, r2_nagelkerke, NAN);
    } else if (options->type == CV_BINARY && CV_GIVEN(options, c_statistic)) {
        CV_TRY(r2_from_c_statistic(self, &r2));
    } else {
        CV_PLANNING_REQUIRE(self, r2, &r2);
    }
    if (r2 >= greatest) {
        return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION,
                       "option r2: at this share of events a Cox-Snell R-squared is below %.3g; "
                       "for Nagelkerke's, set r2_nagelkerke",
                       greatest);
    }
    if (r2 >= shrinkage) {
        return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION,
                       "option shrinkage must be above the Cox-Snell R-squared, %.3g", r2);
    }
    cv_planning_add(self, "shrinkage", size_for_shrinkage(options->parameters, r2, shrinkage));
    cv_planning_add(
        self, "optimism",
        size_for_shrinkage(options->parameters, r2, r2 / (r2 + R2_OPTIMISM * greatest)));
    return CALIBVAL_OK;
}

static calibval_status plan_binary(cv_planning *self)
{
    double prevalence;
    CV_PLANNING_REQUIRE(self, prevalence, &prevalence);
    self->event_share = prevalence;
    CV_TRY(add_overfitting(self, log_likelihood_of_risk(prevalence)));
    cv_planning_add(self, "mean",
                    prevalence * (1 - prevalence) / cv_variance_for_width(2 * RISK_MARGIN));
    return CALIBVAL_OK;
}

/* The inputs are the rate, the mean follow-up and the horizon, under a constant hazard. */
static bool risk_is_precise(const double *inputs, double n)
{
    double upper_rate = inputs[0] + CV_PLANNING_Z * sqrt(inputs[0] / inputs[1] / n);
    return exp(-inputs[0] * inputs[2]) - exp(-upper_rate * inputs[2]) <= RISK_MARGIN;
}

static calibval_status plan_time_to_event(cv_planning *self)
{
    double inputs[3];
    CV_PLANNING_REQUIRE(self, event_rate, &inputs[0]);
    CV_PLANNING_REQUIRE(self, follow_up, &inputs[1]);
    if (self->options->horizon.count != 1) {
        return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION,
                       "set the option horizon to the one time at which risk will be predicted");
    }
    self->read[CV_OPTION_horizon] = true;
    inputs[2] = self->options->horizon.items[0];
    double share = inputs[0] * inputs[1];
    if (share > 1) {
        return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION,
                       "event_rate times follow_up is %.3g, more than one event a patient; give "
                       "both in the same unit of time",
                       share);
    }
    self->event_share = share;
    CV_TRY(add_overfitting(self, share * log(share) - share));
    cv_planning_add(self, "mean", cv_least_size(self->largest, risk_is_precise, inputs));
    if (self->options->type == CV_COMPETING) {
        cv_result_add_note(self->result,
                           "These sizes are for the cause-specific hazard of the event. Check the "
                           "model of the competing events in the same way.");
    }
    return CALIBVAL_OK;
}

/* Copas's shrinkage. The inputs are the parameters, the adjusted R-squared and the target. */
static bool shrinks_little(const double *inputs, double n)
{
    double apparent = (inputs[1] * (n - inputs[0] - 1) + inputs[0]) / (n - 1);
    return 1 + (inputs[0] - 2) / (n * log1p(-apparent)) >= inputs[2];
}

/* The inputs are the parameters, the residual standard deviation and the half-width wanted. */
static bool mean_is_precise(const double *inputs, double n)
{
    return cv_t_quantile(0.975, n - inputs[0] - 1) * inputs[1] / sqrt(n) <= inputs[2];
}

static calibval_status plan_continuous(cv_planning *self)
{
    double parameters = self->options->parameters;
    double r2;
    CV_PLANNING_REQUIRE(self, r2, &r2);
    double margin = CV_PLANNED(self, margin, 1.1);
    double shrinking[] = {parameters, r2, CV_PLANNED(self, shrinkage, 0.9)};
    cv_planning_add(self, "shrinkage", cv_least_size(parameters + 2, shrinks_little, shrinking));
    cv_planning_add(self, "optimism", 1 + parameters * (1 - r2) / R2_OPTIMISM);
    cv_planning_add(self, "residual_sd", cv_degrees_for_margin(margin) + parameters + 1);
    if (!CV_GIVEN(self->options, outcome_mean) && !CV_GIVEN(self->options, outcome_sd)) {
        cv_result_add_note(self->result,
                           "Set outcome_mean and outcome_sd to add the criterion for the mean.");
        return CALIBVAL_OK;
    }
    double mean;
    double sd;
    CV_PLANNING_REQUIRE(self, outcome_mean, &mean);
    CV_PLANNING_REQUIRE(self, outcome_sd, &sd);
    if (mean == 0) {
        return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION,
                       "option outcome_mean: a mean of 0 cannot be known within a factor; leave "
                       "out outcome_mean and outcome_sd");
    }
    double inputs[] = {parameters, sd * sqrt(1 - r2), (margin - 1) * fabs(mean)};
    cv_planning_add(self, "mean", cv_least_size(self->largest, mean_is_precise, inputs));
    return CALIBVAL_OK;
}

calibval_status cv_plan_development(cv_planning *self)
{
    switch (self->options->type) {
    case CV_BINARY:
        return plan_binary(self);
    case CV_CONTINUOUS:
        return plan_continuous(self);
    default:
        return plan_time_to_event(self);
    }
}
