/* Results as text, JSON, CSV, plots and a report. Free returned text with calibval_text_free. */
#ifndef CALIBVAL_REPORT_H
#define CALIBVAL_REPORT_H

#include <calibval/result.h>
#include <calibval/validator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `format` is text, json or csv. `table` names one table. With NULL, text shows the main tables,
 * json has everything, and csv has the result's main table. */
calibval_status calibval_result_format(const calibval_result *result, const char *format,
                                       const char *table, char **text, calibval_error *error);

/* Reads a result from the JSON that calibval_result_format wrote, with exact doubles. */
calibval_status calibval_result_parse(const char *json, int64_t length, calibval_result **result,
                                      calibval_error *error);

/* The plots that this result can draw, the main one first. Names are static text. */
int32_t calibval_result_plot_count(const calibval_result *result);
const char *calibval_result_plot_name(const calibval_result *result, int32_t plot);

/* Draws the plot called `name` as a whole SVG document. */
calibval_status calibval_result_plot(const calibval_result *result, const char *name, char **svg,
                                     calibval_error *error);

/* One self-contained HTML page on one model's results, such as an internal and an external
 * validation. `validator` gives the options of the report command, and may be NULL. */
calibval_status calibval_validator_report(const calibval_validator *validator,
                                          const calibval_result *const *results, int32_t count,
                                          char **html, calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
