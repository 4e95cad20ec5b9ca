/* The report: one HTML page on one or more results. */
#ifndef CV_REPORT_HTML_REPORT_H
#define CV_REPORT_HTML_REPORT_H

#include "base/options.h"

enum { CV_MOST_REPORT_RESULTS = 100 };

calibval_status cv_report_write(const cv_options *options, const calibval_result *const *results,
                                int32_t count, char **html, calibval_error *error);

#endif
