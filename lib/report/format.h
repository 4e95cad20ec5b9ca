/* The writers behind calibval_result_format. A NULL `table` is the format's default. */
#ifndef CV_REPORT_FORMAT_H
#define CV_REPORT_FORMAT_H

#include "report/rows.h"

#define CV_RESULT_FORMAT 1

calibval_status cv_format_text(cv_scratch *scratch, const calibval_result *result,
                               const calibval_table *table, char **text);
calibval_status cv_format_json(cv_scratch *scratch, const calibval_result *result,
                               const calibval_table *table, char **text);
calibval_status cv_format_csv(const calibval_table *table, char **text);

#endif
