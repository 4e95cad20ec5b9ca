/* The division of a column of dates or numbers into consecutive periods. */
#ifndef CV_STUDY_MONITOR_PERIODS_H
#define CV_STUDY_MONITOR_PERIODS_H

#include "base/options.h"
#include "data/values.h"

#define CV_MAX_PERIODS 10000

typedef struct cv_periods {
    cv_column_kind kind; /* dates or numbers */
    int32_t months;      /* in a calendar period; 0 for one of a fixed length */
    double length;
    double origin; /* the first period's start: a value, or months since the year 0 */
    int32_t count;
} cv_periods;

/* Reads the option `window`, or settles it, and finds each row's period. */
calibval_status cv_periods_create(cv_work *work, cv_options *options, cv_column_kind kind,
                                  const double *dates, int64_t rows, cv_periods *self,
                                  int32_t **codes);

double cv_period_start(const cv_periods *self, int32_t period);

/* Such as 2024, 2024-Q1, 2024-02, or the period's first day or value. */
cv_label cv_period_label(const cv_periods *self, int32_t period);

#endif
