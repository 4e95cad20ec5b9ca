/* The one way in to the four metric modules, for every type of outcome and every design. */
#ifndef CV_METRICS_EVALUATE_H
#define CV_METRICS_EVALUATE_H

#include "metrics/estimate.h"
#include "metrics/sample.h"

/* The columns of the decision curve. */
typedef enum cv_decision_quantity {
    CV_NET_BENEFIT,
    CV_NET_BENEFIT_ALL,
    CV_NET_BENEFIT_STANDARDISED,
    CV_INTERVENTIONS_AVOIDED,
    CV_SENSITIVITY,
    CV_SPECIFICITY,
    CV_POSITIVE_PREDICTIVE_VALUE,
    CV_NEGATIVE_PREDICTIVE_VALUE,
    CV_ALERT_RATE,
    CV_DECISION_COUNT
} cv_decision_quantity;

typedef struct cv_request {
    cv_measure_set measures;
    bool errors;         /* standard errors and intervals, where an analytic one exists */
    bool keep_influence; /* with `errors`: keep each measure's influence, for differences */
    double level;
    cv_smoother smoother;
    int32_t groups;
    cv_numbers grid;       /* ascending predictions at which to read the calibration curve */
    cv_numbers thresholds; /* ascending thresholds of the decision curve */
} cv_request;

typedef struct cv_evaluation {
    const cv_request *request;
    cv_estimate measures[CV_MEASURE_COUNT]; /* those requested */
    double *influence[CV_MEASURE_COUNT];    /* if kept and known; in the sample's order */
    double *reserved[CV_MEASURE_COUNT];     /* where a kept influence goes */
    cv_estimate *curve;                     /* per grid point */
    cv_estimate *decision;                  /* [threshold * CV_DECISION_COUNT + quantity] */
} cv_evaluation;

/* The options measures (with `usual` as the default), interval, level, smoother, groups and
 * thresholds as a request, with no grid. Continuous outcomes get no thresholds. */
calibval_status cv_request_create(cv_work *work, const cv_options *options, cv_type type,
                                  cv_measure_set usual, cv_request *request);

/* Sets the request's grid to about 100 points that span the sample's predictions. */
calibval_status cv_request_set_grid(cv_work *work, const cv_sample *sample, cv_request *request);

/* Computes what is requested and no more. What cannot be estimated is withheld, not an error.
 * Everything starts as withheld, and what a module leaves in the arena is given back. */
calibval_status cv_evaluate(cv_work *work, const cv_sample *sample, const cv_request *request,
                            cv_evaluation *evaluation);

/* Whether the order of the predictions is all that the request needs. */
bool cv_request_needs_ranks_only(const cv_request *request);

/* An evaluation's estimates in a row: the requested measures, then the points of the calibration
 * curve, then the decision curve. */
int64_t cv_request_slot_count(const cv_request *request);
void cv_evaluation_slots(const cv_evaluation *evaluation, double *slots);

/* For the modules: whether any of these measures is requested. */
static inline bool cv_wants(const cv_evaluation *self, cv_measure_set measures)
{
    return (self->request->measures & measures) != 0;
}

/* For the modules: withholds each of `measures`. `why` is static text. */
void cv_evaluation_withhold(cv_evaluation *self, cv_measure_set measures, const char *why);

/* For the modules: keeps the values of `measures`, and withholds their errors for want of data. */
void cv_evaluation_withhold_errors(cv_evaluation *self, cv_measure_set measures);

/* For the modules: gives a recorded measure this standard error, if errors are wanted. */
void cv_evaluation_set_error(cv_evaluation *self, const cv_sample *sample, cv_measure measure,
                             double se, double degrees);

/* For the modules: records a measure, with the interval that `influence` gives if that is not
 * NULL and errors are wanted. A kept influence is copied into memory that cv_evaluate set aside,
 * so a module may reuse the array and rewind the arena. */
calibval_status cv_evaluation_record(cv_work *work, cv_evaluation *self, const cv_sample *sample,
                                     cv_measure measure, double value, const double *influence);

#endif
