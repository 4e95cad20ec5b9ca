/* What the parts of cv_assess share: the models at one horizon, side by side. */
#ifndef CV_STUDY_ASSESS_SUBJECTS_H
#define CV_STUDY_ASSESS_SUBJECTS_H

#include "metrics/evaluate.h"

/* A model or, last, a yes/no test. */
typedef struct cv_subject {
    const char *name;
    cv_sample sample;
    cv_request request;
    cv_evaluation evaluation;
    double harm;
    int64_t first_slot; /* among a resample's values */
} cv_subject;

typedef struct cv_subjects {
    const cv_cohort *cohort;
    cv_subject *items;
    int32_t count;
    double horizon; /* for the tables' key; NaN if there is but one */
    bool named;     /* the tables have the column `model` */

    /* Set by cv_subjects_resample. */
    int64_t resamples;
    int64_t slot_count;
    double *values; /* [resample * slot_count + slot] */
    double degrees;
    double *scratch; /* a value per resample */
} cv_subjects;

/* Adds a row with the subject's keys. */
calibval_table *cv_subject_row(const cv_subjects *self, const cv_subject *subject,
                               calibval_result *result, const char *table);

/* Evaluates every subject in each bootstrap resample, and gives its estimates their intervals. */
calibval_status cv_subjects_resample(cv_work *work, cv_options *options, cv_subjects *self);

/* Gives `estimate` the percentile interval of a slot's values, less those of `minus` unless that
 * is -1. The p-value tests `ideal`, which may be NaN, on `scale`. */
calibval_status cv_resampled_interval(cv_work *work, const cv_subjects *self, int64_t slot,
                                      int64_t minus, cv_scale scale, double ideal,
                                      cv_estimate *estimate);

/* Adds the tables comparison and comparison_decision_curve. */
calibval_status cv_subjects_compare(cv_work *work, const cv_subjects *self,
                                    calibval_result *result);

#endif
