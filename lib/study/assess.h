/* The validation of fixed predictions in one population. External validation, a fit's apparent
 * performance, pooled held-out predictions, subgroups, sites and windows all come here. */
#ifndef CV_STUDY_ASSESS_H
#define CV_STUDY_ASSESS_H

#include <calibval/model.h>

#include "metrics/evaluate.h"

/* A cohort with the predictions of each model at each horizon. */
typedef struct cv_scored {
    cv_cohort cohort;
    cv_texts models;             /* their names: at least one */
    int32_t horizon_count;       /* at least one */
    cv_predictions *predictions; /* [model * horizon_count + horizon] */
    bool development;            /* as in cv_sample */
    const cv_numbers *grids;     /* NULL, or per set of predictions: where to read the curve */
    const double *test;          /* NULL, or per row: 1 if a yes/no test is positive, else 0 */
} cv_scored;

/* Builds the cohort and applies `model` or, if that is NULL, reads and checks the columns of the
 * option `prediction`. `also` names further columns that must be complete. `result` is as for
 * cv_cohort_create. */
calibval_status cv_scored_create(cv_work *work, const calibval_dataset *dataset,
                                 const calibval_model *model, cv_options *options,
                                 const cv_texts *also, calibval_result *result, cv_scored *scored);

/* Copies some rows, which ascend. */
calibval_status cv_scored_subset(cv_work *work, const cv_scored *scored, const cv_row *rows,
                                 int64_t count, cv_scored *subset);

typedef enum cv_detail {
    CV_MEASURES_ONLY, /* the table `measures` */
    CV_WITH_CURVES    /* also the curves, groups, distribution and comparisons */
} cv_detail;

/* Adds the tables to `result`, with the columns `model` and `horizon` where there are several,
 * and intervals as the options say. Leaves nothing in the arena. */
calibval_status cv_assess(cv_work *work, const cv_scored *scored, cv_options *options,
                          cv_detail detail, calibval_result *result);

#endif
