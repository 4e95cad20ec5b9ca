/* The decision curve's quantities from three rates, for every type of outcome. */
#ifndef CV_METRICS_DECISION_QUANTITIES_H
#define CV_METRICS_DECISION_QUANTITIES_H

#include "metrics/evaluate.h"

/* Shares of all the patients: treated with the event, treated without it, and with the event. */
enum { CV_TRUE_POSITIVES, CV_FALSE_POSITIVES, CV_PREVALENCE, CV_RATE_COUNT };

typedef struct cv_decision_rates {
    double value[CV_RATE_COUNT];

    /* The rest is read only if `errors` is set. */
    bool errors;
    double covariance[CV_RATE_COUNT][CV_RATE_COUNT];
    double degrees;
    double critical; /* cv_critical_value for the level and those degrees */
    double
        patients; /* if the rates are plain counts over this many, shares get Wilson's interval */
} cv_decision_rates;

/* Fills the CV_DECISION_COUNT estimates of one threshold, with intervals by the delta method. */
void cv_decision_quantities(double threshold, const cv_decision_rates *rates,
                            cv_estimate *quantities);

/* A quantity's column in the table, and where its interval is formed. */
const char *cv_decision_name(cv_decision_quantity quantity);
cv_scale cv_decision_scale(cv_decision_quantity quantity);

/* Sets the columns of the decision curve in the table's last row. */
void cv_decision_write(double threshold, const cv_estimate *quantities, calibval_table *table);

#endif
