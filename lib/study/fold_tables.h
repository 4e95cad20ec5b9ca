/* The tables of one repeat of cross-validation. */
#ifndef CV_STUDY_FOLD_TABLES_H
#define CV_STUDY_FOLD_TABLES_H

#include "engine/held_out.h"
#include "study/assess/assess.h"

/* A measure that loses over this share of its fits or repeats is withheld. */
#define CV_MOST_LOST 0.2

typedef struct cv_cross_validation {
    const cv_learner *learner;
    const cv_fold_plan *plan;
    const cv_options *options;
    const calibval_table *apparent; /* its rows are those of every table of measures */
} cv_cross_validation;

/* Whether each fold gets its own measures. Single patients have none. */
static inline bool cv_measures_each_fold(const cv_fold_plan *plan)
{
    return plan->method != CV_METHOD_LOO && plan->fold_count <= CV_MAX_LEVELS;
}

/* Assesses the learner's predictions for some of its cohort's rows, which ascend, or for all if
 * `rows` is NULL. */
calibval_status cv_assess_rows(cv_work *work, const cv_cohort *cohort, cv_predictions *predictions,
                               int32_t horizon_count, const cv_row *rows, int64_t count,
                               cv_options options, cv_detail detail, calibval_result *result);

/* Appends the rows of `source`, which may be NULL, to the result's table of the same name. */
void cv_append_table(calibval_result *result, const calibval_table *source);

/* Adds `measures`, `folds` and the curves to `result`, which has no tables yet. */
calibval_status cv_fold_tables_write(cv_work *work, const cv_cross_validation *self, int32_t repeat,
                                     const cv_held_out *held_out, calibval_result *result);

/* Appends to the table `predictions`, in the dataset's order. */
calibval_status cv_held_out_write(cv_work *work, const cv_cross_validation *self, int32_t repeat,
                                  const cv_held_out *held_out, calibval_result *result);

#endif
