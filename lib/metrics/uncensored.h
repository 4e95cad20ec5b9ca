/* The modules behind cv_evaluate for binary and continuous outcomes. */
#ifndef CV_METRICS_UNCENSORED_H
#define CV_METRICS_UNCENSORED_H

#include "metrics/evaluate.h"
#include "metrics/passes.h"

/* Everything that is requested of a binary or continuous sample that has some weight. */
calibval_status cv_uncensored_evaluate(cv_work *work, const cv_sample *sample,
                                       cv_evaluation *evaluation);

/* The tables calibration_groups, roc_curve and distribution. */
calibval_status cv_uncensored_describe(cv_work *work, const cv_sample *sample,
                                       const cv_request *request, calibval_result *result);

/* What several modules need to know of one sample. */
typedef struct cv_summary {
    const cv_sample *sample;
    int64_t lowest; /* the first and last rows that have weight */
    int64_t highest;
    double total;    /* of the weights */
    double patients; /* the same, or under sampling weights the rows */
    double mean_observed;
    double mean_predicted;
    cv_binary_sums binary;
    cv_continuous_sums continuous; /* about the two means */
} cv_summary;

/* Patients, and those with the event: copies, or under sampling weights rows. */
double cv_count_patients(const cv_work *work, const cv_outcome *outcome);
double cv_count_events(const cv_work *work, const cv_outcome *outcome);

/* sqrt(n / (n - 1)), which makes the error of a mean sd / sqrt(n). Clusters have their own. */
double cv_small_sample_factor(const cv_outcome *outcome, double patients);

/* Why a measure that compares events with the others is withheld, or NULL. */
const char *cv_lacks_a_class(double events, double others);

/* Whether events and the others each occur in two patients or clusters, as an error needs. */
bool cv_classes_repeat(const cv_outcome *outcome);

/* The weighted sums of 1 and of the outcome over the rows from `from` up to `to`. */
typedef struct cv_totals {
    double weight;
    double observed;
} cv_totals;
cv_totals cv_totals_between(const cv_work *work, const cv_outcome *outcome, int64_t from,
                            int64_t to);

/* overall/: the measures that are functions of means. */
calibval_status cv_binary_means(cv_work *work, const cv_summary *summary,
                                cv_evaluation *evaluation);
calibval_status cv_continuous_means(cv_work *work, const cv_summary *summary,
                                    cv_evaluation *evaluation);

/* discrimination/: c_statistic, somers_dxy and average_precision. */
calibval_status cv_rank_measures(cv_work *work, const cv_sample *sample, cv_evaluation *evaluation);

/* calibration/: Spiegelhalter's and Hosmer and Lemeshow's tests, and the latter's table. */
calibval_status cv_calibration_tests(cv_work *work, const cv_sample *sample,
                                     cv_evaluation *evaluation);
calibval_status cv_hosmer_lemeshow_describe(cv_work *work, const cv_sample *sample,
                                            const cv_request *request, calibval_result *result);

/* calibration/: the table calibration_groups. */
calibval_status cv_groups_describe(cv_work *work, const cv_sample *sample,
                                   const cv_request *request, calibval_result *result);

#endif
