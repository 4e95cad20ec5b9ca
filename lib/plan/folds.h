/* The designs of cross-validation: which rows each fit is trained and tested on. */
#ifndef CV_PLAN_FOLDS_H
#define CV_PLAN_FOLDS_H

#include "plan/deal.h"

/* Fold k is tested by a fit to all other rows or, in a temporal design, to the folds below k. Rows
 * in fold -1 are only ever trained on. */
typedef struct cv_fold_plan {
    const cv_cohort *cohort;
    cv_method method;
    int32_t repeats;
    int32_t fold_count;
    const char *const *labels; /* per fold: its group, period or given name; or NULL */
    const int32_t *fixed;      /* each row's fold, where nothing is drawn; else NULL */
    cv_units units;
    cv_shares shares;
    uint64_t seed;
} cv_fold_plan;

/* Refuses options that the method, which is not a bootstrap, would ignore. Adds the columns that
 * it reads to `needs`. */
calibval_status cv_fold_plan_needs(cv_work *work, const cv_options *options, cv_needs *needs);

/* Refuses a design that the cohort cannot support. `result` gets notes. */
calibval_status cv_fold_plan_create(cv_work *work, const cv_cohort *cohort, cv_options *options,
                                    calibval_result *result, cv_fold_plan *plan);

/* Each row's fold in one repeat. It depends on the seed, the repeat and the rows' order in the
 * dataset. */
calibval_status cv_fold_plan_draw(cv_work *work, const cv_fold_plan *plan, int32_t repeat,
                                  const int32_t **fold);

/* The cohort's rows in the order that they have in the dataset. */
calibval_status cv_dataset_order(cv_work *work, const cv_cohort *cohort, const cv_row **order);

/* For cv_fold_plan_create: the periods of a temporal design, from `date` or `fold`. */
calibval_status cv_plan_periods(cv_work *work, cv_options *options, calibval_result *result,
                                cv_fold_plan *plan);

#endif
