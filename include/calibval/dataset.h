/* Datasets: named columns of equal length. Once built, many threads may read one at once.
 *
 * Options name a column exactly or, when that leaves no doubt, in another letter case. */
#ifndef CALIBVAL_DATASET_H
#define CALIBVAL_DATASET_H

#include <calibval/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct calibval_dataset calibval_dataset;

/* Who owns a column's array. A borrowed array must outlive the dataset and stay unchanged. */
enum { CALIBVAL_COPY = 0, CALIBVAL_BORROW = 1 };

/* Makes an empty dataset. Its first column fixes the number of rows. */
calibval_status calibval_dataset_create(calibval_dataset **dataset, calibval_error *error);

/* Accepts NULL. */
void calibval_dataset_free(calibval_dataset *dataset);

/* Adds a numeric column. NaN is a missing value. */
calibval_status calibval_dataset_add_numbers(calibval_dataset *dataset, const char *name,
                                             const double *values, int64_t rows, int32_t ownership,
                                             calibval_error *error);

/* Adds a column of dates, as days since 1970-01-01; a fraction is the time of day. NaN is a
 * missing value. */
calibval_status calibval_dataset_add_dates(calibval_dataset *dataset, const char *name,
                                           const double *days, int64_t rows, int32_t ownership,
                                           calibval_error *error);

/* Adds a categorical column. `codes` index `levels`, which are always copied; a negative code is
 * a missing value. The order of `levels` has no effect on any result. */
calibval_status calibval_dataset_add_categories(calibval_dataset *dataset, const char *name,
                                                const int32_t *codes, int64_t rows,
                                                int32_t ownership, const char *const *levels,
                                                int32_t level_count, calibval_error *error);

/* Adds a categorical column from each row's text, which is copied. NULL is a missing value. */
calibval_status calibval_dataset_add_texts(calibval_dataset *dataset, const char *name,
                                           const char *const *texts, int64_t rows,
                                           calibval_error *error);

/* Records a column that the host has but did not convert (see calibval_validator_uses_column),
 * so that a mistyped name can be answered with the nearest one. */
calibval_status calibval_dataset_add_unused(calibval_dataset *dataset, const char *name,
                                            calibval_error *error);

/* 0 for NULL. */
int64_t calibval_dataset_row_count(const calibval_dataset *dataset);

#ifdef __cplusplus
}
#endif

#endif
