/* Seeded time-to-event samples, and the textbook curves that their measures are checked against. */
#ifndef CV_TESTS_SUPPORT_CENSORED_H
#define CV_TESTS_SUPPORT_CENSORED_H

#include "metrics/evaluate.h"
#include "support/check.h"

typedef struct test_censored {
    cv_sample sample;
    int64_t rows;
    const double *time;
    const double *status;
    const double *risk;
    const double *weight; /* never NULL */
    double horizon;
} test_censored;

/* Any 72 seeds in a row give each mix of: one cause or two; no ties or heavy ones, in times and
 * risks; no weights, counts with zeros, or sampling weights; clusters or none; and a horizon
 * between times, at a time, or at the end of follow-up. */
enum { TEST_CENSORED_KINDS = 72 };
test_censored test_censored_create(cv_work *work, uint64_t seed, int64_t rows);

/* From arrays in time order. `weight` may be NULL. */
test_censored test_censored_of(cv_work *work, cv_type type, int64_t rows, const double *time,
                               const double *status, const double *risk, const double *weight,
                               double horizon);

/* These measures with errors and influences, at the level 0.95. */
cv_request test_censored_request(cv_measure_set measures);
cv_evaluation test_censored_evaluate(cv_work *work, const test_censored *data,
                                     const cv_request *request);

/* The censoring curve just before `time`, or at it. It never falls to 0: those who are censored
 * last count as followed on. */
double test_censoring_curve(const test_censored *data, double time, bool before);

/* The weight of a row's outcome by `time`: 1 / G, or 0 if the outcome is unknown. */
double test_ipcw(const test_censored *data, int64_t row, double time);

/* The Aalen-Johansen risk by `time` under `weight`. */
double test_aalen_johansen(const test_censored *data, const double *weight, double time);

/* d value / d weight for each row with weight, by central differences. */
typedef double test_statistic(cv_work *work, const test_censored *data, const void *context);
double *test_numerical_influence(cv_work *work, const test_censored *data, test_statistic *value,
                                 const void *context);

/* Checks a measure's influence against those differences. */
void assert_influence(cv_work *work, const test_censored *data, cv_measure measure);

/* Checks a standard error against the one that `influence` implies. */
void assert_error_from(cv_work *work, const cv_outcome *outcome, const double *influence,
                       double se);

#endif
