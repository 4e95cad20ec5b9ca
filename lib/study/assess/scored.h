/* A cohort with the predictions of each model at each horizon. */
#ifndef CV_STUDY_ASSESS_SCORED_H
#define CV_STUDY_ASSESS_SCORED_H

#include <calibval/model.h>

#include "metrics/sample.h"

typedef struct cv_scored {
    cv_cohort cohort;
    cv_texts models;             /* their names: at least one */
    int32_t horizon_count;       /* at least one; they ascend */
    cv_predictions *predictions; /* [model * horizon_count + horizon] */
    bool development;            /* as in cv_sample */
    const cv_numbers *grids;     /* NULL, or per set of predictions: where to read the curve */
    const double *test;          /* NULL, or per row: 1 if a yes/no test is positive, else 0 */
} cv_scored;

/* Builds the cohort, applies `model` unless it is NULL, reads and checks the columns of the option
 * `prediction`, and applies the option `reduce`. `also` names further columns that must be
 * complete. `result` is as for cv_cohort_create. */
calibval_status cv_scored_create(cv_work *work, const calibval_dataset *dataset,
                                 const calibval_model *model, cv_options *options,
                                 const cv_texts *also, calibval_result *result, cv_scored *scored);

/* The first part of that: the model's predictions, which come first, are left to the caller, and
 * nothing is reduced. */
calibval_status cv_scored_read(cv_work *work, const calibval_dataset *dataset,
                               const calibval_model *model, cv_options *options,
                               const cv_texts *also, calibval_result *result, cv_scored *scored);

/* Applies the option `reduce`, within each imputation. `*imputation` is per row or NULL, and is
 * reduced with the rest. */
calibval_status cv_scored_reduce(cv_work *work, const cv_options *options,
                                 const int32_t **imputation, calibval_result *result,
                                 cv_scored *scored);

/* Copies some rows, which never descend. `subset` may be `scored`. */
calibval_status cv_scored_subset(cv_work *work, const cv_scored *scored, const cv_row *rows,
                                 int64_t count, cv_scored *subset);

#endif
