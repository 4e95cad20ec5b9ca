/* The columns of a dataset, as the rest of the library reads them. */
#ifndef CV_DATA_DATASET_H
#define CV_DATA_DATASET_H

#include <calibval/dataset.h>

#include "base/work.h"

typedef enum cv_column_kind {
    CV_COLUMN_NUMBERS,
    CV_COLUMN_DATES,
    CV_COLUMN_CATEGORIES,
    CV_COLUMN_UNUSED
} cv_column_kind;

typedef struct cv_column {
    const char *name;
    cv_column_kind kind;
    const double *numbers; /* numbers and dates; NaN is missing */
    const int32_t *codes;  /* categories; negative is missing */
    const char *const *levels;
    int32_t level_count;
} cv_column;

int32_t cv_dataset_column_count(const calibval_dataset *dataset);
const cv_column *cv_dataset_column(const calibval_dataset *dataset, int32_t index);

/* Memory that lives as long as the dataset. */
cv_arena *cv_dataset_arena(calibval_dataset *dataset);

/* Has `release` called on `borrowed` when the dataset is freed. */
void cv_dataset_on_free(calibval_dataset *dataset, void (*release)(void *), void *borrowed);

/* By its exact name, or else the only one that differs in letter case. NULL if there is none
 * or it is unused. */
const cv_column *cv_dataset_lookup(const calibval_dataset *dataset, const char *name);

/* The same, but an absent column is CALIBVAL_BAD_DATA, with the nearest name. */
calibval_status cv_dataset_find(const calibval_dataset *dataset, const char *name,
                                const cv_column **column, calibval_error *error);

#endif
