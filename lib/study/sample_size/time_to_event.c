/* The size of an external validation with censored outcomes. No closed form gives the standard
 * errors, so one large cohort is laid out and validated, and its variances are scaled to the widths
 * wanted. A low-discrepancy sequence stands in for random draws, so that there is no seed. */
#include <math.h>

#include "metrics/evaluate.h"
#include "numeric/sort.h"
#include "study/sample_size/risks.h"

#define EVENTS_WANTED 5000.0
#define FEWEST_EVENTS 200.0
#define FEWEST_ROWS 50000.0
#define MOST_ROWS 1000000.0

typedef struct scenario {
    cv_type type;
    cv_risks risks;
    double censoring_rate; /* the horizon is at time 1 */
    double competing_risk;
} scenario;

/* The i-th point of the sequence i sqrt(prime) modulo 1. */
static double spread_evenly(int64_t i, double prime)
{
    return fmod((i + 1) * sqrt(prime), 1);
}

/* The event has a constant hazard, or subdistribution hazard, so that its chance by time 1 is
 * `risk`. Of those whom it spares, the share `competes` has a competing event at a uniform time. */
static void follow(const scenario *self, int64_t i, double risk, double competes, double *time,
                   double *status)
{
    *time = log(spread_evenly(i, 2)) / log1p(-risk);
    *status = 1;
    if (*time > 1) {
        double draw = spread_evenly(i, 5);
        *time = draw < competes ? draw / competes : 2;
        *status = draw < competes ? 2 : 0;
    }
    double lost = -log(spread_evenly(i, 3));
    if (lost < *time * self->censoring_rate) {
        *time = lost / self->censoring_rate;
        *status = 0;
    }
}

/* Patient i has the risk at the quantile (i + 1/2) / rows. */
static void spread_risks(const cv_risks *risks, int64_t rows, double *risk)
{
    int node = 1;
    double below = risks->mass[0];
    for (int64_t i = 0; i < rows; i++) {
        double quantile = (i + 0.5) / rows;
        while (node < CV_RISK_NODES - 2 && below + risks->mass[node] < quantile) {
            below += risks->mass[node++];
        }
        double offset = (quantile - below) / risks->mass[node] - 0.5;
        double value = risks->risk[node] * pow(risks->risk[node + 1] / risks->risk[node], offset);
        risk[i] = fmin(fmax(value, 1e-100), 1 - 1e-12);
    }
}

/* Validates the scenario's cohort, whose size goes to `*size`. */
static calibval_status validate(cv_work *work, const scenario *self, const cv_request *request,
                                cv_evaluation *evaluation, double *size)
{
    double mean = cv_risks_mean(&self->risks);
    int64_t rows = (int64_t)fmin(fmax(EVENTS_WANTED / mean, FEWEST_ROWS), MOST_ROWS);
    if (rows * mean < FEWEST_EVENTS || self->competing_risk + mean >= 1) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "the risk by the horizon is %.3g; it must be at least %g and, with "
                       "competing_risk, below 1",
                       mean, FEWEST_EVENTS / MOST_ROWS);
    }
    cv_row *order;
    double *block;
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, block, 6 * rows);
    double *risk = block;
    double *time = block + rows;
    double *status = block + 2 * rows;
    double *sorted_risk = block + 3 * rows;
    double *sorted_time = block + 4 * rows;
    double *sorted_status = block + 5 * rows;
    spread_risks(&self->risks, rows, risk);
    for (int64_t i = 0; i < rows; i++) {
        follow(self, i, risk[i], self->competing_risk / (1 - mean), &time[i], &status[i]);
    }
    CV_TRY(cv_sort_order(work, time, rows, order, sorted_time));
    for (int64_t i = 0; i < rows; i++) {
        sorted_risk[i] = risk[order[i]];
        sorted_status[i] = status[order[i]];
    }
    cv_outcome outcome = {self->type, rows, sorted_status, sorted_time};
    cv_predictions predictions = {.predicted = sorted_risk, .horizon = 1};
    cv_sample sample;
    *size = rows;
    CV_TRY(cv_sample_create(work, &outcome, &predictions, &sample));
    CV_TRY(cv_evaluate(work, &sample, request, evaluation));
    return cv_work_poll(work);
}

/* Finds the normal linear predictor that has the expected concordance. */
static calibval_status match_concordance(cv_planning *planning, scenario *self)
{
    double prevalence;
    double wanted;
    CV_PLANNING_REQUIRE(planning, prevalence, &prevalence);
    CV_PLANNING_REQUIRE(planning, c_statistic, &wanted);
    cv_request request = {.measures = CV_SET(c_harrell)};
    double sd = 1;
    for (int round = 0; round < 30 && sd < 10; round++) {
        cv_mark mark = cv_arena_mark(&planning->work->arena);
        cv_evaluation evaluation;
        double rows;
        cv_risks_set_centred(&self->risks, true, prevalence, sd);
        CV_TRY(validate(planning->work, self, &request, &evaluation, &rows));
        double c = evaluation.measures[CV_M_c_harrell].estimate;
        cv_arena_rewind(&planning->work->arena, mark);
        if (fabs(c - wanted) < 1e-3 * fmin(1, 10 * (wanted - 0.5))) {
            cv_result_add_note(planning->result,
                               "The concordance implies a normal linear predictor with a standard "
                               "deviation of %.3g.",
                               sd);
            return CALIBVAL_OK;
        }
        /* The log odds of concordance are nearly proportional to the standard deviation. */
        sd *= log(wanted / (1 - wanted)) / log(c / (1 - c));
    }
    return CV_FAIL(
        planning->work->error, CALIBVAL_BAD_OPTION,
        "option c_statistic: no normal linear predictor was found with this concordance; "
        "set lp_sd or risk_beta instead");
}

calibval_status cv_plan_time_to_event_validation(cv_planning *self)
{
    scenario cohort = {.type = self->options->type};
    double censoring;
    bool given;
    CV_PLANNING_REQUIRE(self, censoring, &censoring);
    cohort.censoring_rate = -log1p(-censoring);
    if (cohort.type == CV_COMPETING) {
        CV_PLANNING_REQUIRE(self, competing_risk, &cohort.competing_risk);
    }
    self->read[CV_OPTION_horizon] = true; /* it names the time that the risks refer to */
    CV_TRY(cv_risks_create(self->work, &cohort.risks));
    CV_TRY(cv_risks_read(self, true, &cohort.risks, &given));
    if (!given) {
        CV_TRY(match_concordance(self, &cohort));
    }

    double threshold = CV_PLANNED(self, threshold, NAN);
    cv_request request = {.measures = CV_SET(events) | CV_SET(oe_ratio) |
                                      CV_SET(calibration_slope) | CV_SET(c_harrell),
                          .errors = true,
                          .level = 0.95,
                          .thresholds = {&threshold, !isnan(threshold)}};
    cv_evaluation evaluation;
    double rows;
    CV_TRY(validate(self->work, &cohort, &request, &evaluation, &rows));
    const cv_estimate *measures = evaluation.measures;
    self->event_share = measures[CV_M_events].estimate / rows;
    cv_planning_add(self, "oe_ratio",
                    rows * pow(measures[CV_M_oe_ratio].se / measures[CV_M_oe_ratio].estimate, 2) /
                        cv_log_variance_for_width(CV_PLANNED(self, oe_width, 0.2), 1));
    cv_planning_add(self, "calibration_slope",
                    rows * pow(measures[CV_M_calibration_slope].se, 2) /
                        cv_variance_for_width(CV_PLANNED(self, slope_width, 0.2)));
    cv_planning_add(self, "c_harrell",
                    rows * pow(measures[CV_M_c_harrell].se, 2) /
                        cv_variance_for_width(CV_PLANNED(self, c_width, 0.1)));
    if (!isnan(threshold)) {
        double se = evaluation.decision[CV_NET_BENEFIT_STANDARDISED].se;
        if (isnan(se)) {
            return CV_FAIL(
                self->work->error, CALIBVAL_BAD_OPTION,
                "option threshold: almost nobody has a risk above it; choose a lower one");
        }
        cv_planning_add(self, "net_benefit",
                        rows * se * se /
                            cv_variance_for_width(CV_PLANNED(self, net_benefit_width, 0.2)));
    }
    return CALIBVAL_OK;
}
