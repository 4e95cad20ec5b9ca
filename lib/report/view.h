/* A table as people read it, in text or HTML: rounded, with each interval in one cell, with no
 * empty column, and with the reasons for withheld values as footnotes. */
#ifndef CV_REPORT_VIEW_H
#define CV_REPORT_VIEW_H

#include "report/rows.h"

typedef enum cv_view_style {
    CV_VIEW_TEXT,
    CV_VIEW_STATUS,
    CV_VIEW_EXACT,     /* counts, and keys such as a threshold */
    CV_VIEW_BY_ROW,    /* rounded like the row's estimate */
    CV_VIEW_BY_COLUMN, /* rounded like the column's largest value */
    CV_VIEW_BY_CELL,
    CV_VIEW_P_VALUE
} cv_view_style;

typedef struct cv_view_column {
    const char *name; /* for an interval, that of its lower end */
    const char *heading;
    cv_view_style style;
    int32_t decimals;
    const char *const *texts;
    const double *numbers;
    const double *upper; /* makes the cell an interval */
} cv_view_column;

enum { CV_MOST_REASONS = 40 };

typedef struct cv_reasons {
    const char *items[CV_MOST_REASONS];
    int32_t count;
} cv_reasons;

typedef struct cv_view {
    cv_rows rows;
    cv_view_column *columns;
    int32_t column_count;
    const char *const *statuses;
    const double *scale[4]; /* the columns that set a row's rounding */
    cv_reasons reasons;
} cv_view;

/* `shown` names the columns in their order, separated by spaces, or is NULL for all of them.
 * `level` is that of the intervals, or NaN. */
cv_view cv_view_create(cv_scratch *scratch, cv_rows rows, const char *shown, double level);

typedef struct cv_cell {
    char text[80];
} cv_cell;

/* The cell's text, which may be in `room`. Never NULL. */
const char *cv_view_cell(cv_view *view, int32_t column, int64_t i, cv_cell *room);

/* The number, from 1, of the footnote for `status`; 0 if it is ok or the list is full. */
int32_t cv_reasons_add(cv_reasons *reasons, const char *status);

/* The decimals that show three digits of `size`, and at least three below 10. */
int32_t cv_decimals_for(double size);

/* Rounded for reading; `decimals` past 8 give an exponent. */
cv_number_text cv_rounded(double value, int32_t decimals);

/* "95% interval", and the level of a result's intervals. */
cv_cell cv_interval_heading(double level);
double cv_result_level(const calibval_result *result);

/* The thresholds of a decision curve that stand for it in a short table. */
cv_rows cv_main_thresholds(cv_scratch *scratch, cv_rows curve);

#endif
