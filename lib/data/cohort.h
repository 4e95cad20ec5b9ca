/* The rows that a job uses, with the outcome, weights and clusters checked and decoded. */
#ifndef CV_DATA_COHORT_H
#define CV_DATA_COHORT_H

#include "base/options.h"
#include "data/dataset.h"

/* A column as levels: those that occur, in byte order, or in numeric order for numbers. */
typedef struct cv_factor {
    const int32_t *codes; /* per row; -1 is missing */
    const char *const *levels;
    int32_t level_count;
} cv_factor;

/* Outcomes and how the rows count. Time-to-event rows are in ascending order of time, and times
 * that differ only by rounding error are equal. Follow-up is not censored at any horizon. */
typedef struct cv_outcome {
    cv_type type;
    int64_t rows;
    const double *observed; /* the value; 0 or 1; or 0 censored, 1 the event, 2 competing */
    const double *time;     /* NULL unless time to event */
    const double *weight;   /* NULL for ones; frequencies are whole numbers */
    bool sampling_weights;  /* then the cohort's weights have a mean of 1 */
    const int32_t *cluster; /* NULL, or from 0 to cluster_count - 1; a subset may skip some */
    int32_t cluster_count;
} cv_outcome;

static inline bool cv_is_time_to_event(cv_type type)
{
    return type == CV_SURVIVAL || type == CV_COMPETING;
}

/* No row has weight 0: such rows are absent. Arrays borrow from the dataset where they can. */
typedef struct cv_cohort {
    const calibval_dataset *dataset;
    const cv_row *source; /* each row's position in the dataset; NULL if it is its own */
    cv_outcome outcome;
    const char *const *cluster_names;
    const bool *finite; /* NULL, or per column of the dataset: known to hold only finite numbers */
} cv_cohort;

static inline int64_t cv_cohort_source(const cv_cohort *cohort, int64_t row)
{
    return cohort->source ? cohort->source[row] : row;
}

/* Whether the search for missing values found only finite numbers in this column of the dataset. */
static inline bool cv_cohort_is_finite(const cv_cohort *cohort, const cv_column *column)
{
    return cohort->finite && cohort->finite[column - cv_dataset_column(cohort->dataset, 0)];
}

/* The columns that a job reads besides outcome, time, weight and cluster. */
typedef struct cv_needs {
    cv_texts complete;    /* a missing value is refused, or its row dropped under `missing drop` */
    cv_texts imputed;     /* a missing value stays, for the caller to fill in */
    bool without_outcome; /* for prediction and plain splits: `observed` is NULL */
    bool thinned_later;   /* the caller removes more rows, and records the step `used` */
} cv_needs;

/* Applies the options type, outcome, event, time, weight, weight_type, cluster and missing, and
 * refuses what is ambiguous. Unless `result` is NULL, it gets the tables `rows` and `missing`,
 * and a note if rows were dropped. Only `missing drop` drops a row: under mean, regression and
 * chained, a missing outcome, time, weight, cluster or `complete` column is refused. */
calibval_status cv_cohort_create(cv_work *work, const calibval_dataset *dataset,
                                 const cv_options *options, const cv_needs *needs,
                                 calibval_result *result, cv_cohort *cohort);

/* Adds a step to the table `rows`, unless it has no rows or `result` is NULL. */
void cv_record_step(calibval_result *result, const char *step, int64_t rows);

/* Copies some rows, and gives sampling weights a mean of 1 again. `rows` ascend, so that the order
 * in time holds. `subset` may be `cohort`. */
calibval_status cv_cohort_subset(cv_work *work, const cv_cohort *cohort, const cv_row *rows,
                                 int64_t count, cv_cohort *subset);

/* The same for outcomes alone, where `rows` may be in any order and weights stay as they are. */
calibval_status cv_outcome_subset(cv_work *work, const cv_outcome *outcome, const cv_row *rows,
                                  int64_t count, cv_outcome *subset);

/* A column's values for the cohort's rows, NaN where missing. Text and infinities are refused by
 * row; a column of yes/no or true/false reads as 1/0. */
calibval_status cv_cohort_numbers(cv_work *work, const cv_cohort *cohort, const char *column,
                                  const double **values);

/* Any column as levels for the cohort's rows. */
calibval_status cv_cohort_factor(cv_work *work, const cv_cohort *cohort, const char *column,
                                 cv_factor *factor);

/* The same for identifiers, where a number too long to be exact is refused. */
calibval_status cv_cohort_identifiers(cv_work *work, const cv_cohort *cohort, const char *name,
                                      cv_factor *factor);

/* Replace an array, unless it is NULL, by a copy of these rows of it. */
calibval_status cv_take_numbers(cv_work *work, const cv_row *rows, int64_t count,
                                const double **values);
calibval_status cv_take_codes(cv_work *work, const cv_row *rows, int64_t count,
                              const int32_t **codes);

/* The number of clusters that occur less 1, or infinity without clusters. */
calibval_status cv_outcome_degrees(cv_work *work, const cv_outcome *outcome, double *degrees);

/* Numbers each value from 0 by its place among the `*count` distinct ones; NaN gets -1. */
calibval_status cv_rank_numbers(cv_work *work, const double *values, int64_t rows, int32_t *codes,
                                int32_t *count);

/* Times in ascending order, with those that differ only by rounding error made equal, as in R's
 * survival package. `order` gets the rows' positions. */
calibval_status cv_order_times(cv_work *work, const double *time, int64_t rows, cv_row *order,
                               double *sorted);

#endif
