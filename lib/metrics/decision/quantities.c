/* Vickers and Elkin (2006). A threshold t values a false positive at t / (1 - t) true ones. */
#include "metrics/decision/quantities.h"

#include <float.h>
#include <math.h>

typedef struct column {
    const char *name;
    const char *lower;
    const char *upper;
    cv_scale scale;
} column;

#define COLUMN(name, scale)                                                                        \
    {                                                                                              \
        name, name "_lower", name "_upper", CV_ON_##scale                                          \
    }

static const column columns[CV_DECISION_COUNT] = {
    COLUMN("net_benefit", PLAIN),
    COLUMN("net_benefit_all", PLAIN),
    COLUMN("net_benefit_standardised", PLAIN),
    COLUMN("interventions_avoided", PLAIN),
    COLUMN("sensitivity", LOGIT),
    COLUMN("specificity", LOGIT),
    COLUMN("ppv", LOGIT),
    COLUMN("npv", LOGIT),
    COLUMN("alert_rate", LOGIT),
};

const char *cv_decision_name(cv_decision_quantity quantity)
{
    return columns[quantity].name;
}

cv_scale cv_decision_scale(cv_decision_quantity quantity)
{
    return columns[quantity].scale;
}

/* A linear function of the rates: its value and its gradient. */
typedef struct amount {
    double value;
    double gradient[CV_RATE_COUNT];
} amount;

/* a + multiple * b. What rounding leaves of a difference of equal shares is 0. */
static amount plus(amount a, double multiple, amount b)
{
    a.value += multiple * b.value;
    a.value = fabs(a.value) < 2 * DBL_EPSILON ? 0 : a.value;
    for (int k = 0; k < CV_RATE_COUNT; k++) {
        a.gradient[k] += multiple * b.gradient[k];
    }
    return a;
}

/* Sets a quantity to part / whole, or withholds it if the whole is empty. */
static void set_ratio(const cv_decision_rates *rates, cv_decision_quantity quantity, amount part,
                      amount whole, const char *if_empty, cv_estimate *quantities)
{
    cv_estimate *estimate = &quantities[quantity];
    if (!(whole.value > 0)) {
        *estimate = cv_estimate_withheld(if_empty);
        return;
    }
    double ratio = part.value / whole.value;
    bool share = columns[quantity].scale == CV_ON_LOGIT;
    *estimate = cv_estimate_of(share && isfinite(ratio) ? fmax(0, fmin(ratio, 1)) : ratio);
    if (!rates->errors) {
        return;
    }
    if (share && rates->patients > 0) {
        cv_estimate_set_wilson(estimate, rates->patients * whole.value, rates->critical);
        return;
    }
    amount change = plus(part, -ratio, whole);
    double variance = 0;
    double size = 0;
    for (int j = 0; j < CV_RATE_COUNT; j++) {
        for (int k = 0; k < CV_RATE_COUNT; k++) {
            double term = change.gradient[j] * change.gradient[k] * rates->covariance[j][k];
            variance += term;
            size += fabs(term);
        }
    }
    double se = variance <= 1e-13 * size ? 0 : sqrt(variance) / whole.value;
    cv_estimate_set_interval(estimate, se, rates->degrees, columns[quantity].scale,
                             rates->critical);
}

void cv_decision_quantities(double threshold, const cv_decision_rates *rates,
                            cv_estimate *quantities)
{
    const amount all = {1, {0, 0, 0}};
    const amount true_positives = {rates->value[CV_TRUE_POSITIVES], {1, 0, 0}};
    const amount false_positives = {rates->value[CV_FALSE_POSITIVES], {0, 1, 0}};
    const amount events = {rates->value[CV_PREVALENCE], {0, 0, 1}};
    amount others = plus(all, -1, events);
    amount treated = plus(true_positives, 1, false_positives);
    amount true_negatives = plus(others, -1, false_positives);
    amount false_negatives = plus(events, -1, true_positives);
    double odds = threshold / (1 - threshold);
    amount benefit = plus(true_positives, -odds, false_positives);

    set_ratio(rates, CV_NET_BENEFIT, benefit, all, NULL, quantities);
    set_ratio(rates, CV_NET_BENEFIT_ALL, plus(events, -odds, others), all, NULL, quantities);
    set_ratio(rates, CV_NET_BENEFIT_STANDARDISED, benefit, events, "no events", quantities);
    set_ratio(rates, CV_INTERVENTIONS_AVOIDED, plus(true_negatives, -1 / odds, false_negatives),
              all, NULL, quantities);
    set_ratio(rates, CV_SENSITIVITY, true_positives, events, "no events", quantities);
    set_ratio(rates, CV_SPECIFICITY, true_negatives, others, "every patient had the event",
              quantities);
    set_ratio(rates, CV_POSITIVE_PREDICTIVE_VALUE, true_positives, treated, "nobody is treated",
              quantities);
    set_ratio(rates, CV_NEGATIVE_PREDICTIVE_VALUE, true_negatives, plus(all, -1, treated),
              "everybody is treated", quantities);
    set_ratio(rates, CV_ALERT_RATE, treated, all, NULL, quantities);

    for (int q = CV_NET_BENEFIT; threshold >= 1 && q <= CV_NET_BENEFIT_STANDARDISED; q++) {
        quantities[q] = cv_estimate_withheld("net benefit needs a threshold below 1");
    }
    if (threshold <= 0) {
        quantities[CV_INTERVENTIONS_AVOIDED] =
            cv_estimate_withheld("interventions avoided need a threshold above 0");
    }
}

void cv_decision_write(double threshold, const cv_estimate *quantities, calibval_table *table)
{
    /* The reason for a missing value comes before the reason for a missing interval. */
    const cv_estimate *telling = NULL;
    cv_table_set_number(table, "threshold", threshold);
    for (int q = 0; q < CV_DECISION_COUNT; q++) {
        const cv_estimate *own = &quantities[q];
        cv_table_set_number(table, columns[q].name, own->estimate);
        if (q == CV_NET_BENEFIT_ALL) {
            cv_table_set_number(table, "net_benefit_none", 0);
        }
        if (own->status && (!telling || (isnan(own->estimate) && !isnan(telling->estimate)))) {
            telling = own;
        }
    }
    cv_table_set_text(table, "status", telling ? telling->status : "ok");
    for (int q = 0; q < CV_DECISION_COUNT; q++) {
        cv_table_set_number(table, columns[q].lower, quantities[q].lower);
        cv_table_set_number(table, columns[q].upper, quantities[q].upper);
    }
}
