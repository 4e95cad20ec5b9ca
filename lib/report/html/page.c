#include "report/html/page.h"

#include <math.h>

#include "report/characters.h"
#include "report/plot/plots.h"
#include "report/wording.h"

static const char style[] =
    "body{font:15px/1.5 Helvetica,Arial,'Liberation Sans',sans-serif;color:#1a1a1a;"
    "background:#fff;max-width:990px;margin:2.5em auto;padding:0 1em;overflow-wrap:break-word}\n"
    "h1{font-size:1.9em;line-height:1.2;margin:0 0 .3em}\n"
    "h2{font-size:1.35em;margin:1.8em 0 .6em;padding-bottom:.2em;border-bottom:2px solid #0072b2}\n"
    "h3{font-size:1.1em;margin:1.5em 0 .4em}\n"
    "h2,h3,caption{break-after:avoid}\n"
    "p,li{max-width:54em}li{margin:.25em 0}\n"
    "nav a{color:#005a8c;margin-right:1.2em;white-space:nowrap}\n"
    ".note,footer{color:#555;font-size:.88em}footer{margin-top:3em}\n"
    ".warning{border-left:4px solid #d55e00;padding-left:.7em}\n"
    ".table{overflow-x:auto;margin:1.2em 0}.table .note{margin:.3em 0 0}\n"
    "table{border-collapse:collapse;min-width:60%;font-size:.93em;"
    "font-variant-numeric:tabular-nums;border-bottom:1.5px solid}\n"
    "caption{text-align:left;padding-bottom:.4em}\n"
    "th,td{padding:.22em .7em;text-align:right;vertical-align:top;unicode-bidi:isolate}\n"
    "thead th{border-top:1.5px solid;border-bottom:1px solid;vertical-align:bottom}\n"
    "tbody th{font-weight:normal}tbody tr+tr{border-top:1px solid #e8e8e8}\n"
    "tr>:first-child,.words th,.words td{text-align:left}\n"
    ".numbers td{white-space:nowrap}.words{width:100%}\n"
    "tbody th{max-width:22em}.parts tbody th{max-width:12em}.parts th,.parts td{padding:.22em "
    ".45em}\n"
    "tr,figure{break-inside:avoid}\n"
    "figure{display:inline-block;vertical-align:top;width:49%;margin:.8em 1% .8em 0}\n"
    "figure.wide{width:74%}svg{width:100%;height:auto}\n"
    "figcaption{font-size:.88em;padding:0 .7em}\n"
    "@media screen and (max-width:760px){figure,figure.wide{width:99%}}\n"
    "@page{margin:16mm}\n"
    "@media print{body{font-size:9.5pt;margin:0;padding:0;max-width:none}nav{display:none}"
    ".table{overflow:visible}.numbers{break-inside:avoid}.numbers td{white-space:normal}}\n";

void cv_page_begin(cv_page *page, const char *title)
{
    cv_page_markup(page,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    cv_page_element(page, "title", title);
    cv_buffer_format(&page->out, "<style>\n%s</style>\n</head>\n<body>\n", style);
    cv_page_element(page, "h1", title);
}

void cv_page_end(cv_page *page)
{
    page->heading = NULL;
    cv_page_element(page, "footer",
                    cv_join(page->scratch, "Made by libcalibval", " ", calibval_version()));
    cv_page_markup(page, "</body>\n</html>\n");
}

void cv_page_markup(cv_page *page, const char *markup)
{
    if (page->heading) {
        cv_buffer_add(&page->out, "<h3>");
        cv_buffer_add_escaped(&page->out, page->heading);
        cv_buffer_add(&page->out, "</h3>\n");
        page->heading = NULL;
    }
    cv_buffer_add(&page->out, markup);
}

void cv_page_led_element(cv_page *page, const char *tag, const char *lead, const char *text)
{
    cv_page_markup(page, "<");
    cv_buffer_format(&page->out, "%s>", tag);
    if (*lead) {
        cv_buffer_add(&page->out, "<b>");
        cv_buffer_add_escaped(&page->out, lead);
        cv_buffer_add(&page->out, "</b> ");
    }
    cv_buffer_add_escaped(&page->out, text);
    cv_buffer_format(&page->out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void cv_page_element(cv_page *page, const char *tag, const char *text)
{
    cv_page_led_element(page, tag, "", text);
}

const char *cv_page_about(cv_page *page, const cv_analysis *analysis, const char *text)
{
    return page->count > 1 ? cv_join(page->scratch, analysis->name, ". ", text) : text;
}

void cv_page_table_begin(cv_page *page, const char *class, const char *caption)
{
    cv_page_markup(page, "<div class=\"table\">");
    cv_buffer_format(&page->out, "<table class=\"%s\">\n", class);
    cv_page_led_element(page, "caption",
                        cv_scratch_format(page->scratch, "Table %d.", ++page->tables), caption);
    page->reasons.count = 0;
}

void cv_page_headings(cv_page *page, const char *const *cells, int32_t count)
{
    cv_page_markup(page, "<thead><tr>");
    for (int32_t i = 0; i < count; i++) {
        cv_page_element(page, "th scope=\"col\"", cells[i]);
    }
    cv_page_markup(page, "</tr></thead><tbody>\n");
}

void cv_page_row(cv_page *page, const char *const *cells, int32_t count)
{
    cv_page_markup(page, "<tr>");
    for (int32_t i = 0; i < count; i++) {
        cv_page_element(page, i == 0 ? "th scope=\"row\"" : "td", cells[i] ? cells[i] : "");
    }
    cv_page_markup(page, "</tr>\n");
}

void cv_page_table_end(cv_page *page)
{
    cv_page_markup(page, "</tbody></table>\n");
    for (int32_t i = 0; i < page->reasons.count; i++) {
        cv_page_element(page, "p class=\"note\"",
                        cv_scratch_format(page->scratch, "[%d] %s", i + 1, page->reasons.items[i]));
    }
    cv_page_markup(page, "</div>\n");
}

const char *cv_page_estimate(cv_page *page, cv_rows rows, int64_t i, int32_t decimals)
{
    cv_scratch *scratch = page->scratch;
    if (i < 0) {
        return "";
    }
    if (cv_text_is(cv_rows_text(rows, "status", i), "suppressed")) {
        return "suppressed";
    }
    const char *measure = cv_rows_text(rows, "measure", i);
    double estimate = cv_rows_number(rows, "estimate", i);
    double p_value = cv_rows_number(rows, "p_value", i);
    const char *text =
        cv_name_among(measure, "n events") && estimate >= 0
            ? cv_count_text(scratch, estimate)
            : cv_rounded_estimate(scratch, estimate, cv_rows_number(rows, "lower", i),
                                  cv_rows_number(rows, "upper", i), "", decimals);
    const cv_measure_info *info = cv_measure_named(measure);
    if (info && (info->flags & CV_IS_TEST) && !isnan(p_value)) {
        text = p_value < 0.001 ? cv_join(scratch, text, ", ", "p < 0.001")
                               : cv_scratch_format(scratch, "%s, p = %.3f", text, p_value);
    }
    int32_t footnote = cv_reasons_add(&page->reasons, cv_rows_text(rows, "status", i));
    return footnote ? cv_scratch_format(scratch, "%s [%d]", text, footnote) : text;
}

static const char *column_heading(cv_scratch *scratch, const char *name)
{
    static const char *const headings[][2] = {{"n", "Patients"},
                                              {"groups", "Group"},
                                              {"p_value", "p"},
                                              {"ppv", "PPV"},
                                              {"npv", "NPV"},
                                              {"tau2", "τ²"},
                                              {"i2", "I²"},
                                              {"versus", "Less"},
                                              {"alert_rate", "Share treated"},
                                              {"net_benefit_all", "Treat all"},
                                              {"degrees", "Degrees of freedom"}};
    for (int32_t i = 0; i < CV_LENGTH(headings); i++) {
        if (cv_text_is(name, headings[i][0])) {
            return headings[i][1];
        }
    }
    char *words = cv_scratch_allocate(scratch, (int64_t)strlen(name) + 1, 1);
    for (size_t i = 0; words && name[i]; i++) {
        bool capital = i == 0 && name[i] >= 'a' && name[i] <= 'z';
        words[i] = (char)(name[i] == '_' ? ' ' : capital ? name[i] - 'a' + 'A' : name[i]);
    }
    return words ? words : "";
}

void cv_page_rows(cv_page *page, const cv_analysis *analysis, cv_rows rows, const char *columns,
                  const char *caption)
{
    cv_scratch *scratch = page->scratch;
    cv_view view = cv_view_create(scratch, rows, columns, cv_result_level(analysis->safe.result));
    const char **cells = cv_scratch_allocate(scratch, view.column_count, sizeof *cells);
    cv_cell *rooms = cv_scratch_allocate(scratch, view.column_count, sizeof *rooms);
    if (rows.count == 0 || !cells || !rooms) {
        return;
    }
    cv_page_table_begin(page, "numbers", cv_page_about(page, analysis, caption));
    for (int32_t j = 0; j < view.column_count; j++) {
        cells[j] = column_heading(scratch, view.columns[j].heading);
    }
    cv_page_headings(page, cells, view.column_count);
    for (int64_t i = 0; i < rows.count; i++) {
        for (int32_t j = 0; j < view.column_count; j++) {
            const char *name = view.columns[j].name;
            double count = cv_name_among(name, "n events") ? cv_rows_number(rows, name, i) : NAN;
            cells[j] =
                count >= 0 ? cv_count_text(scratch, count) : cv_view_cell(&view, j, i, &rooms[j]);
            cells[j] = cv_text_is(name, "measure") ? cv_measure_label(cells[j])
                       : view.columns[j].numbers   ? cv_with_minus_signs(scratch, cells[j])
                                                   : cells[j];
        }
        cv_page_row(page, cells, view.column_count);
    }
    page->reasons = view.reasons;
    cv_page_table_end(page);
}

static void add_plot(cv_page *page, const cv_analysis *analysis, const char *name)
{
    cv_scratch *scratch = page->scratch;
    cv_canvas canvas = {scratch, analysis->safe.result};
    cv_plot_draw(&canvas, name);
    for (int32_t i = 0; i < canvas.count; i++) {
        const cv_figure *figure = &canvas.figures[i];
        cv_page_markup(page,
                       figure->width > CV_FIGURE_WIDTH ? "<figure class=\"wide\">" : "<figure>");
        cv_figures_write(&canvas, i, 1, &page->out);
        cv_page_led_element(page, "figcaption",
                            cv_scratch_format(scratch, "Figure %d.", ++page->figures),
                            cv_page_about(page, analysis, figure->description));
        cv_page_markup(page, "</figure>");
    }
    cv_buffer_free(&canvas.out);
}

void cv_page_plots(cv_page *page, const char *names)
{
    while (*names) {
        int length = (int)strcspn(names, " ");
        for (int32_t i = 0; i < page->count; i++) {
            add_plot(page, &page->analyses[i],
                     cv_scratch_format(page->scratch, "%.*s", length, names));
        }
        names += length + (names[length] == ' ');
    }
}

bool cv_page_has(const cv_page *page, const char *name)
{
    for (int32_t i = 0; i < page->count; i++) {
        if (cv_rows_of(page->analyses[i].safe.result, name).count > 0) {
            return true;
        }
    }
    return false;
}
