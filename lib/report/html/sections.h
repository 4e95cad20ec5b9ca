/* The parts of the report that have a file of their own. */
#ifndef CV_REPORT_HTML_SECTIONS_H
#define CV_REPORT_HTML_SECTIONS_H

#include "report/html/page.h"

/* A plain sentence on each main result. */
void cv_page_summary(cv_page *page);

/* The measures of a module, with apparent, corrected and external values side by side. */
void cv_page_measures(cv_page *page, const char *module, const char *caption);

/* The table `name`, with a row for each value of `keys` and a column for each main measure. */
void cv_page_parts(cv_page *page, const char *name, const char *keys, const char *caption);

/* A paragraph on each analysis, and a table of its options. */
void cv_page_methods(cv_page *page);
void cv_page_options(cv_page *page);

void cv_page_tripod(cv_page *page);

/* Refuses an answer in the option `probast` that it does not know. */
calibval_status cv_page_probast(cv_page *page, calibval_error *error);

#endif
