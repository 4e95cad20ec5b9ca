/* Scored patients who may be imputed several times, and their division into parts. */
#ifndef CV_STUDY_POPULATIONS_POPULATION_H
#define CV_STUDY_POPULATIONS_POPULATION_H

#include "study/assess/assess.h"

typedef struct cv_population {
    cv_scored scored;          /* all the imputations, stacked */
    const int32_t *imputation; /* per row, from 0; NULL if there is one */
    int32_t imputations;
} cv_population;

/* The rows of each part, in ascending order, one part after another. */
typedef struct cv_partition {
    cv_row *rows;
    int64_t *start; /* count + 1 positions in `rows` */
    int32_t count;
} cv_partition;

/* NULL `codes` put every row in one part. */
calibval_status cv_partition_create(cv_work *work, const int32_t *codes, int64_t rows,
                                    int32_t count, cv_partition *self);

static inline int64_t cv_partition_size(const cv_partition *self, int32_t part)
{
    return self->start[part + 1] - self->start[part];
}

/* The levels of a column that divides the patients, at most CV_MAX_LEVELS. */
calibval_status cv_population_factor(cv_work *work, const cv_population *self, const char *column,
                                     cv_factor *factor);

/* Takes the imputations from a column that numbers them. */
calibval_status cv_population_read_imputations(cv_work *work, const char *column,
                                               cv_population *self);

/* Copies some rows, which ascend. */
calibval_status cv_population_subset(cv_work *work, const cv_population *self, const cv_row *rows,
                                     int64_t count, cv_population *subset);

typedef struct cv_value {
    double estimate;
    double se;
} cv_value;

/* Where to keep the rows of the table `measures`: each imputation's, and last the pooled ones. */
typedef struct cv_values {
    cv_value *items; /* [imputation * rows + row] */
    int64_t rows;
} cv_values;

/* As cv_assess, with imputations pooled by Rubin's rules. `values` may be NULL. */
calibval_status cv_population_assess(cv_work *work, const cv_population *self, cv_options *options,
                                     cv_detail detail, const cv_values *values,
                                     calibval_result *result);

#endif
