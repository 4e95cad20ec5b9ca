/* The trapezoid rule, whose error for these smooth densities is at the level of rounding. */
#include "study/sample_size/risks.h"

#include "numeric/distribution.h"

#define REACH 9.0 /* standard deviations */

calibval_status cv_risks_create(cv_work *work, cv_risks *self)
{
    CV_NEW(&work->arena, self->linear, CV_RISK_NODES);
    CV_NEW(&work->arena, self->risk, CV_RISK_NODES);
    CV_NEW(&work->arena, self->mass, CV_RISK_NODES);
    return CALIBVAL_OK;
}

static void place_nodes(cv_risks *self, bool hazard, double from, double to)
{
    self->hazard = hazard;
    for (int i = 0; i < CV_RISK_NODES; i++) {
        double x = from + (to - from) * i / (CV_RISK_NODES - 1);
        self->linear[i] = x;
        self->risk[i] = hazard ? -expm1(-exp(x)) : cv_expit(x);
    }
}

static void normalise(cv_risks *self)
{
    double total = 0;
    for (int i = 0; i < CV_RISK_NODES; i++) {
        total += self->mass[i];
    }
    for (int i = 0; i < CV_RISK_NODES; i++) {
        self->mass[i] /= total;
    }
}

static double bell(double x, double mean, double sd)
{
    double z = (x - mean) / sd;
    return exp(-z * z / 2);
}

static void set_normal(cv_risks *self, bool hazard, double mean, double sd)
{
    place_nodes(self, hazard, mean - REACH * sd, mean + REACH * sd);
    for (int i = 0; i < CV_RISK_NODES; i++) {
        self->mass[i] = bell(self->linear[i], mean, sd);
    }
    normalise(self);
}

static double log_expit(double x)
{
    return fmin(x, 0) - log1p(exp(-fabs(x)));
}

/* The logit of a beta variable has the density p^a (1 - p)^b, with exponential tails. */
static void set_beta(cv_risks *self, double a, double b)
{
    double mode = log(a / b);
    double reach = REACH * sqrt(1 / a + 1 / b);
    place_nodes(self, false, mode - reach - 30 / a, mode + reach + 30 / b);
    for (int i = 0; i < CV_RISK_NODES; i++) {
        double x = self->linear[i];
        self->mass[i] =
            exp(a * (log_expit(x) - log_expit(mode)) + b * (log_expit(-x) - log_expit(-mode)));
    }
    normalise(self);
}

double cv_risks_mean(const cv_risks *self)
{
    double mean = 0;
    for (int i = 0; i < CV_RISK_NODES; i++) {
        mean += self->mass[i] * self->risk[i];
    }
    return mean;
}

void cv_risks_set_centred(cv_risks *self, bool hazard, double prevalence, double sd)
{
    double low = -20 - 6 * sd;
    double high = 20 + 6 * sd;
    while (high - low > 1e-8) {
        double middle = (low + high) / 2;
        set_normal(self, hazard, middle, sd);
        if (cv_risks_mean(self) < prevalence) {
            low = middle;
        } else {
            high = middle;
        }
    }
}

/* Calibration puts the two means one variance apart, about the logit of the prevalence. */
void cv_risks_set_binormal(cv_risks *self, double prevalence, double c_statistic)
{
    double sd = sqrt(2) * cv_normal_quantile(c_statistic);
    double without = cv_logit(prevalence) - sd * sd / 2;
    double with = without + sd * sd;
    place_nodes(self, false, without - REACH * sd, with + REACH * sd);
    for (int i = 0; i < CV_RISK_NODES; i++) {
        double x = self->linear[i];
        self->mass[i] = prevalence * bell(x, with, sd) + (1 - prevalence) * bell(x, without, sd);
    }
    normalise(self);
}

calibval_status cv_risks_read(cv_planning *planning, bool hazard, cv_risks *self, bool *given)
{
    const cv_numbers *shapes = &planning->options->risk_beta;
    *given = true;
    if (shapes->count > 0) {
        if (shapes->count != 2) {
            return CV_FAIL(planning->work->error, CALIBVAL_BAD_OPTION,
                           "option risk_beta takes two shapes, such as 1.33,1.75");
        }
        planning->read[CV_OPTION_risk_beta] = true;
        set_beta(self, shapes->items[0], shapes->items[1]);
    } else if (CV_GIVEN(planning->options, lp_mean)) {
        double sd;
        CV_PLANNING_REQUIRE(planning, lp_sd, &sd);
        set_normal(self, hazard, CV_PLANNED(planning, lp_mean, NAN), sd);
    } else if (CV_GIVEN(planning->options, lp_sd)) {
        double prevalence;
        CV_PLANNING_REQUIRE(planning, prevalence, &prevalence);
        cv_risks_set_centred(self, hazard, prevalence, CV_PLANNED(planning, lp_sd, NAN));
    } else {
        *given = false;
        return CALIBVAL_OK;
    }
    double mean = cv_risks_mean(self);
    double prevalence = CV_PLANNED(planning, prevalence, mean);
    if (fabs(cv_logit(mean) - cv_logit(prevalence)) > 0.1) {
        cv_result_add_note(planning->result,
                           "The predicted risks have a mean of %.3g, but the prevalence is %.3g. "
                           "The criteria that use the risks take them as calibrated.",
                           mean, prevalence);
    }
    return CALIBVAL_OK;
}
