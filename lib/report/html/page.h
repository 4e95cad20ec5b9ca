/* The page as it is written, and its elements. Every text given to these functions is plain, and
 * is escaped here; a `tag` or `class` is the caller's own. */
#ifndef CV_REPORT_HTML_PAGE_H
#define CV_REPORT_HTML_PAGE_H

#include "base/options.h"
#include "report/html/disclosure.h"
#include "report/view.h"

/* One result. */
typedef struct cv_analysis {
    cv_disclosure safe;
    const char *name;
} cv_analysis;

typedef struct cv_page {
    cv_scratch *scratch;
    const cv_options *options;
    cv_analysis *analyses;
    int32_t count;
    cv_buffer out;
    const char *heading; /* written only once something comes under it */
    int32_t tables;
    int32_t figures;
    cv_reasons reasons; /* the open table's footnotes */
} cv_page;

void cv_page_begin(cv_page *page, const char *title);
void cv_page_end(cv_page *page);

/* Markup as it stands. */
void cv_page_markup(cv_page *page, const char *markup);

/* `tag` may carry attributes, such as `p class="note"`. */
void cv_page_element(cv_page *page, const char *tag, const char *text);

/* The same, with `lead` in bold before the text. */
void cv_page_led_element(cv_page *page, const char *tag, const char *lead, const char *text);

/* `text`, with the analysis's name before it if the page has several. */
const char *cv_page_about(cv_page *page, const cv_analysis *analysis, const char *text);

/* A table: begin it, give a row of headings, then rows, and end it. A row's first cell heads it. */
void cv_page_table_begin(cv_page *page, const char *class, const char *caption);
void cv_page_headings(cv_page *page, const char *const *cells, int32_t count);
void cv_page_row(cv_page *page, const char *const *cells, int32_t count);
void cv_page_table_end(cv_page *page);

/* Row `i`'s estimate with its interval, and the mark of a footnote if something is withheld. Empty
 * for a row that is absent. */
const char *cv_page_estimate(cv_page *page, cv_rows rows, int64_t i, int32_t decimals);

/* Rows of a result's table, if there are any. `columns` is as for cv_view_create. */
void cv_page_rows(cv_page *page, const cv_analysis *analysis, cv_rows rows, const char *columns,
                  const char *caption);

/* The plots `names`, which spaces separate, of each analysis that can draw them. */
void cv_page_plots(cv_page *page, const char *names);

/* Whether any analysis has rows in the table `name`. */
bool cv_page_has(const cv_page *page, const char *name);

#endif
