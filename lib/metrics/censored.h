/* The parts of cv_time_to_event_evaluate and cv_time_to_event_describe that need no hazard
 * regression. A function that takes an evaluation records those of its measures that are wanted.
 * All but the concordances need risks, and a horizon at which the state is known. */
#ifndef CV_METRICS_CENSORED_H
#define CV_METRICS_CENSORED_H

#include "metrics/discrimination/pairs.h"
#include "metrics/evaluate.h"
#include "metrics/life_table.h"

#define CV_NO_EVENTS_BY_HORIZON "no events by the horizon"
#define CV_ALL_EVENTS_BY_HORIZON "everybody has the event by the horizon"

/* overall/: brier and brier_scaled; brier_integrated. */
calibval_status cv_censored_brier(cv_work *work, const cv_sample *sample,
                                  const cv_life_table *table, cv_evaluation *evaluation);
calibval_status cv_integrated_brier(cv_work *work, const cv_sample *sample,
                                    const cv_life_table *table, cv_evaluation *evaluation);

/* calibration/: mean_observed, mean_predicted and oe_ratio. This one also takes a horizon at which
 * the state is unknown. */
calibval_status cv_censored_means(cv_work *work, const cv_sample *sample,
                                  const cv_life_table *table, cv_evaluation *evaluation);

/* d cv_observed_risk / d weight. */
calibval_status cv_observed_risk_influence(cv_work *work, const cv_life_table *table,
                                           double *influence);

/* Each row's pseudo-observation of the risk by the horizon. */
calibval_status cv_pseudo_observations(cv_work *work, const cv_life_table *table, double *pseudo);

/* calibration_in_the_large and calibration_slope_pseudo; the curve and its distances. Both need
 * `linear` to be finite wherever there is weight. */
calibval_status cv_pseudo_measures(cv_work *work, const cv_sample *sample, const double *pseudo,
                                   cv_evaluation *evaluation);
calibval_status cv_pseudo_curve(cv_work *work, const cv_sample *sample, const double *pseudo,
                                cv_evaluation *evaluation);

/* The tables calibration_groups and risk_group_curves. */
calibval_status cv_censored_groups_describe(cv_work *work, const cv_sample *sample,
                                            const cv_life_table *table, const cv_request *request,
                                            calibval_result *result);
calibval_status cv_group_curves_describe(cv_work *work, const cv_sample *sample,
                                         const cv_life_table *table, const cv_request *request,
                                         calibval_result *result);

/* discrimination/: c_harrell, which needs no more than cv_life_table_start; c_uno and c_wolbers;
 * c_efron; auc_t; and the table roc_curve. */
calibval_status cv_harrell_concordance(cv_work *work, const cv_sample *sample,
                                       const cv_life_table *table, cv_evaluation *evaluation);
calibval_status cv_weighted_concordance(cv_work *work, const cv_sample *sample,
                                        const cv_life_table *table, cv_evaluation *evaluation);
calibval_status cv_efron_concordance(cv_work *work, const cv_sample *sample,
                                     const cv_life_table *table, cv_evaluation *evaluation);
calibval_status cv_censored_auc(cv_work *work, const cv_sample *sample, const cv_life_table *table,
                                cv_evaluation *evaluation);
calibval_status cv_censored_roc_describe(cv_work *work, const cv_sample *sample,
                                         const cv_life_table *table, calibval_result *result);

/* Adds Harrell's pairs to `sum`, and d sum / d weight to `slopes[rows[i]]` for each row i. */
calibval_status cv_harrell_add_pairs(cv_work *work, const cv_sample *sample,
                                     const cv_life_table *table, const cv_row *rows,
                                     cv_pair_sum *sum, cv_pair_sum *slopes);

/* decision/: the decision curve. */
calibval_status cv_censored_decision(cv_work *work, const cv_sample *sample,
                                     const cv_life_table *table, cv_evaluation *evaluation);

/* d net benefit / d weight at one threshold. */
calibval_status cv_censored_benefit_influence(cv_work *work, const cv_sample *sample,
                                              const cv_life_table *table, double threshold,
                                              double *influence);

#endif
