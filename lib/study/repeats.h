/* The mean of a table over the repeats of a cross-validation. The repeats reuse the same patients,
 * so standard errors and limits are averaged like the estimates and do not shrink. */
#ifndef CV_STUDY_REPEATS_H
#define CV_STUDY_REPEATS_H

#include "base/memory.h"
#include "base/result.h"

typedef struct cv_table_mean {
    const calibval_table *layout; /* the first repeat's table; may be NULL */
    int32_t repeats;
    double *mean;         /* [column * rows + row] */
    int32_t *seen;        /* the same: in how many repeats the cell has a value */
    int32_t *troubled;    /* per row: in how many its status is not ok */
    char (*trouble)[120]; /* per row: the last such status */
} cv_table_mean;

/* `first` must outlive the mean, and is not yet added. */
calibval_status cv_table_mean_create(cv_arena *arena, const calibval_table *first,
                                     cv_table_mean *self);

/* `table` has the rows of the first, or is NULL for a repeat that lacks them all. */
void cv_table_mean_add(cv_table_mean *self, const calibval_table *table);

/* Adds the table to `result`. A cell that over a fifth of the repeats lack is withheld. */
void cv_table_mean_write(const cv_table_mean *self, calibval_result *result);

#endif
