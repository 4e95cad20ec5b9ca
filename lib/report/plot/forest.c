/* Forest plots: a labelled line for each estimate, on one axis. */
#include "report/plot/plots.h"
#include "report/view.h"
#include "report/wording.h"

#define FOREST_WIDTH 720.0
#define ROW_HEIGHT 20.0
enum { MOST_ENTRIES = 40 }; /* in a figure, so that it fits on a page */

typedef enum entry_shape { POINT, POOLED, SPREAD, BAR } entry_shape;

typedef struct entry {
    const char *label;
    double estimate;
    double lower;
    double upper;
    const char *text;
    entry_shape shape;
} entry;

typedef struct forest {
    const char *title;
    const char *subtitle;
    const char *axis_title;
    const char *reference_label;
    double reference;
    bool logarithmic;
    entry *entries;
    int64_t count;
} forest;

static void add_entry(forest *plot, entry line)
{
    if (plot->entries) {
        plot->entries[plot->count++] = line;
    }
}

static entry entry_of(cv_scratch *scratch, cv_rows rows, int64_t i, const char *label)
{
    entry line = {label, cv_rows_number(rows, "estimate", i), cv_rows_number(rows, "lower", i),
                  cv_rows_number(rows, "upper", i)};
    const char *status = cv_rows_text(rows, "status", i);
    line.text = isnan(line.estimate) && status && strncmp(status, "suppressed", 10) == 0
                    ? "suppressed"
                    : cv_estimate_text(scratch, line.estimate, line.lower, line.upper, "");
    return line;
}

/* Holds every estimate, and every interval but those far wider than is typical. */
static cv_axis forest_axis(cv_scratch *scratch, const forest *plot)
{
    double log_widths = 0;
    double counted = 0;
    for (int64_t i = 0; i < plot->count; i++) {
        const entry *line = &plot->entries[i];
        double width =
            plot->logarithmic ? log(line->upper / line->lower) : line->upper - line->lower;
        if (width > 0 && isfinite(width)) {
            log_widths += log(width);
            counted++;
        }
    }
    double reach = 4 * exp(log_widths / counted);
    cv_range range = CV_EMPTY_RANGE;
    cv_range_add(&range, plot->reference);
    for (int64_t i = 0; i < plot->count; i++) {
        const entry *line = &plot->entries[i];
        double at = line->estimate;
        double least = plot->logarithmic ? at / exp(reach) : at - reach;
        double most = plot->logarithmic ? at * exp(reach) : at + reach;
        if (!plot->logarithmic || at > 0) {
            cv_range_add(&range, line->shape == BAR ? 0 : at);
            cv_range_add(&range, at);
            cv_range_add(&range, line->lower < least ? least : line->lower);
            cv_range_add(&range, line->upper > most ? most : line->upper);
        }
    }
    return plot->logarithmic ? cv_logarithmic_axis(scratch, range, plot->axis_title)
                             : cv_linear_axis(scratch, range, plot->axis_title);
}

static void draw_arrowhead(cv_canvas *canvas, double x, double y, double direction, cv_pen pen)
{
    cv_path_begin(canvas);
    cv_path_add(canvas, 'M', x - 5 * direction, y - 3.5);
    cv_path_add(canvas, 'L', x, y);
    cv_path_add(canvas, 'L', x - 5 * direction, y + 3.5);
    cv_path_stroke(canvas, pen);
}

static void draw_entry(const cv_panel *panel, const entry *line, double y)
{
    cv_canvas *canvas = panel->canvas;
    cv_pen pen = {line->shape == POINT || line->shape == BAR ? cv_series_pen(0).colour : CV_INK,
                  line->shape == SPREAD ? "3 2" : NULL, 1.6, CV_SQUARE, .shade = 0.85};
    double x = cv_panel_x(panel, line->estimate);
    double left = cv_panel_x(panel, line->lower);
    double right = cv_panel_x(panel, line->upper);
    bool interval = line->lower <= line->upper;
    if (line->shape == BAR) {
        cv_draw_box(canvas, cv_panel_x(panel, 0), y - 6, x, y + 6,
                    (cv_pen){pen.colour, .shade = 0.85});
    } else if (line->shape == POOLED && interval) {
        cv_path_begin(canvas);
        cv_path_add(canvas, 'M', left, y);
        cv_path_add(canvas, 'L', x, y - 6);
        cv_path_add(canvas, 'L', right, y);
        cv_path_add(canvas, 'L', x, y + 6);
        cv_path_fill(canvas, pen);
    } else if (interval) {
        cv_draw_line(canvas, left, y, right, y, pen);
    }
    if (line->shape == POINT || (line->shape == POOLED && !interval)) {
        cv_draw_marker(canvas, x, y, pen);
    }
    if (line->lower < panel->x.low) {
        draw_arrowhead(canvas, left, y, -1, pen);
    }
    if (line->upper > panel->x.high) {
        draw_arrowhead(canvas, right, y, 1, pen);
    }
}

static void draw_entries(cv_canvas *canvas, const forest *plot, cv_axis axis, int64_t first,
                         int64_t end)
{
    double labels = 120;
    double texts = 170;
    for (int64_t i = first; i < end; i++) {
        labels = fmin(fmax(labels, cv_text_width(plot->entries[i].label)), 250);
        texts = fmin(fmax(texts, cv_text_width(plot->entries[i].text)), 220);
    }
    cv_panel panel = {canvas, axis, .left = 2 * CV_MARGIN + labels,
                      .right = FOREST_WIDTH - 3 * CV_MARGIN - texts, .top = canvas->bottom + 4};
    canvas->bottom = panel.top + (end - first) * ROW_HEIGHT + 4;
    cv_panel_grid(&panel, panel.top, canvas->bottom);
    if (!isnan(plot->reference)) {
        double x = cv_panel_x(&panel, plot->reference);
        cv_draw_line(canvas, x, panel.top, x, canvas->bottom, CV_REFERENCE_PEN);
    }
    for (int64_t i = first; i < end; i++) {
        const entry *line = &plot->entries[i];
        double y = panel.top + (i - first + 0.5) * ROW_HEIGHT;
        cv_draw_text(canvas, CV_MARGIN, y, line->label, CV_START, labels);
        cv_draw_text(canvas, FOREST_WIDTH - CV_MARGIN, y, line->text,
                     isnan(line->estimate) ? CV_END | CV_MUTED : CV_END, texts);
        if (!isnan(line->estimate)) {
            draw_entry(&panel, line, y);
        }
    }
    cv_panel_add_x_axis(&panel);
}

static void draw_forest(cv_canvas *canvas, const forest *plot)
{
    cv_axis axis = forest_axis(canvas->scratch, plot);
    bool intervals = false;
    for (int64_t i = 0; i < plot->count; i++) {
        intervals |= !isnan(plot->entries[i].lower);
    }
    axis.title = cv_plot_with_interval(canvas, axis.title, intervals);
    if (plot->reference_label && !isnan(plot->reference)) {
        axis.title = cv_join(canvas->scratch, axis.title, "; dashed: ", plot->reference_label);
    }
    int64_t figures = (plot->count + MOST_ENTRIES - 1) / MOST_ENTRIES;
    for (int64_t i = 0; i < figures; i++) {
        if (cv_figure_begin(
                canvas, FOREST_WIDTH, plot->title, plot->subtitle,
                cv_join(canvas->scratch, plot->title, ". ", "The values are at the right."))) {
            draw_entries(canvas, plot, axis, i * plot->count / figures,
                         (i + 1) * plot->count / figures);
            cv_figure_end(canvas);
        }
    }
}

static forest measure_forest(cv_scratch *scratch, cv_rows rows, const char *ending, int64_t room)
{
    const char *measure = cv_rows_text(rows, "measure", 0);
    const cv_measure_info *info = cv_measure_named(measure);
    return (forest){.title = cv_join(scratch, cv_measure_label(measure), " ", ending),
                    .subtitle = "",
                    .axis_title = "Estimate",
                    .reference_label = "ideal",
                    .reference = info ? info->ideal : NAN,
                    .logarithmic = cv_text_is(measure, "oe_ratio"),
                    .entries = cv_scratch_allocate(scratch, room, sizeof(entry))};
}

/* The pooled value with its prediction interval, or else the value in all patients. */
static void add_overall(cv_canvas *canvas, forest *plot, cv_rows rows, bool pooled)
{
    cv_scratch *scratch = canvas->scratch;
    const char *keys = "model horizon measure";
    cv_rows whole = cv_rows_like(scratch, cv_rows_of(canvas->result, "pooled"), rows, 0, keys);
    if (!pooled || whole.count == 0) {
        pooled = false;
        whole = cv_rows_like(scratch, cv_rows_of(canvas->result, "measures"), rows, 0, keys);
    }
    if (whole.count == 0) {
        return;
    }
    entry line = entry_of(scratch, whole, 0, pooled ? "Pooled" : "All patients");
    line.shape = POOLED;
    add_entry(plot, line);
    line = (entry){"A new site", line.estimate, cv_rows_number(whole, "prediction_lower", 0),
                   cv_rows_number(whole, "prediction_upper", 0), .shape = SPREAD};
    if (line.lower <= line.upper) {
        line.text = cv_estimate_text(scratch, line.estimate, line.lower, line.upper, "");
        add_entry(plot, line);
    }
}

static void round_alike(cv_scratch *scratch, forest *plot, int32_t decimals)
{
    for (int64_t i = 0; i < plot->count; i++) {
        entry *line = &plot->entries[i];
        if (!isnan(line->estimate) && decimals > 0) {
            line->text = cv_rounded_estimate(scratch, line->estimate, line->lower, line->upper, "",
                                             decimals);
        }
    }
}

/* A figure for each main measure, with a line for each value of `keys`. */
static void draw_parts(cv_canvas *canvas, cv_rows rows, const char *ending, const char *keys,
                       bool pooled)
{
    cv_scratch *scratch = canvas->scratch;
    const char *varying = cv_varying_keys(scratch, rows, "model horizon");
    cv_groups facets =
        cv_rows_group(scratch, cv_main_measures(scratch, rows), "model horizon measure");
    for (int64_t i = 0; i < facets.count; i++) {
        cv_rows facet = facets.items[i];
        forest plot = measure_forest(scratch, facet, ending, facet.count + 2);
        plot.subtitle = cv_row_label(scratch, facet, 0, varying);
        for (int64_t j = 0; j < facet.count; j++) {
            add_entry(&plot, entry_of(scratch, facet, j, cv_row_label(scratch, facet, j, keys)));
        }
        add_overall(canvas, &plot, facet, pooled);
        round_alike(scratch, &plot, cv_shared_decimals(facet));
        draw_forest(canvas, &plot);
    }
}

void cv_plot_subgroups(cv_canvas *canvas, cv_rows rows)
{
    draw_parts(canvas, rows, "by subgroup", "by level", false);
}

void cv_plot_sites(cv_canvas *canvas, cv_rows rows)
{
    draw_parts(canvas, rows, "by site", "site", true);
}

void cv_plot_folds(cv_canvas *canvas, cv_rows rows)
{
    const char *keys = cv_varying_keys(canvas->scratch, rows, "repeat");
    draw_parts(canvas, rows, "by fold", cv_join(canvas->scratch, keys, " ", "fold"), true);
}

void cv_plot_comparison(cv_canvas *canvas, cv_rows rows)
{
    cv_scratch *scratch = canvas->scratch;
    const char *keys =
        cv_join(scratch, "model versus", " ", cv_varying_keys(scratch, rows, "horizon"));
    cv_groups facets = cv_rows_group(scratch, cv_main_measures(scratch, rows), "measure");
    for (int64_t i = 0; i < facets.count; i++) {
        cv_rows facet = facets.items[i];
        forest plot = measure_forest(scratch, facet, "compared between models", facet.count);
        plot.axis_title = "Difference";
        plot.reference_label = NULL;
        plot.reference = 0;
        plot.logarithmic = false;
        for (int64_t j = 0; j < facet.count; j++) {
            add_entry(&plot, entry_of(scratch, facet, j, cv_row_label(scratch, facet, j, keys)));
        }
        draw_forest(canvas, &plot);
    }
}

void cv_plot_measures(cv_canvas *canvas, cv_rows rows)
{
    cv_scratch *scratch = canvas->scratch;
    const char *keys = cv_varying_keys(scratch, rows, "model horizon");
    cv_groups facets = cv_rows_group(scratch, cv_main_measures(scratch, rows), "measure");
    for (int64_t i = 0; i < facets.count; i++) {
        cv_rows facet = facets.items[i];
        forest plot = measure_forest(scratch, facet, "", 2 * facet.count);
        for (int64_t j = 0; j < facet.count; j++) {
            const char *label = cv_row_label(scratch, facet, j, keys);
            double apparent = cv_rows_number(facet, "apparent", j);
            if (!isnan(apparent)) {
                add_entry(&plot, (entry){cv_join(scratch, label, ": ", "Apparent"), apparent, NAN,
                                         NAN, cv_estimate_text(scratch, apparent, NAN, NAN, "")});
                label = cv_join(scratch, label, ": ", "Validated");
            }
            add_entry(&plot, entry_of(scratch, facet, j, *label ? label : "Estimate"));
        }
        draw_forest(canvas, &plot);
    }
}

void cv_plot_coefficients(cv_canvas *canvas, cv_rows rows)
{
    cv_scratch *scratch = canvas->scratch;
    const char *ratio = cv_rows_have(rows, "odds_ratio")     ? "odds_ratio"
                        : cv_rows_have(rows, "hazard_ratio") ? "hazard_ratio"
                                                             : NULL;
    forest plot = {.title = "Coefficients",
                   .subtitle = "",
                   .axis_title = !ratio          ? "Coefficient"
                                 : *ratio == 'o' ? "Odds ratio"
                                                 : "Hazard ratio",
                   .reference = ratio ? 1 : 0,
                   .logarithmic = ratio != NULL,
                   .entries = cv_scratch_allocate(scratch, rows.count, sizeof(entry))};
    for (int64_t i = 0; i < rows.count; i++) {
        const char *term = cv_cell_label(scratch, rows, "term", i);
        entry line = entry_of(scratch, rows, i, cv_row_label(scratch, rows, i, "cause term"));
        if (ratio) {
            line = (entry){line.label, cv_rows_number(rows, ratio, i),
                           cv_rows_number(rows, "ratio_lower", i),
                           cv_rows_number(rows, "ratio_upper", i)};
            line.text = cv_estimate_text(scratch, line.estimate, line.lower, line.upper, "");
        }
        if (rows.count == 1 ||
            !(cv_same_word(term, "intercept") || cv_same_word(term, "(intercept)"))) {
            add_entry(&plot, line);
        }
    }
    draw_forest(canvas, &plot);
}

static void draw_bars(cv_canvas *canvas, cv_rows rows, const char *key, const char *column,
                      const char *title, const char *axis_title)
{
    cv_scratch *scratch = canvas->scratch;
    forest plot = {title, "", axis_title, .reference = NAN,
                   .entries = cv_scratch_allocate(scratch, rows.count, sizeof(entry))};
    for (int64_t i = 0; i < rows.count; i++) {
        double value = cv_rows_number(rows, column, i);
        const char *text = cv_text_is(column, "n") && value >= 0
                               ? cv_count_text(scratch, value)
                               : cv_estimate_text(scratch, value, NAN, NAN, "");
        add_entry(&plot, (entry){cv_cell_label(scratch, rows, key, i), value, NAN, NAN, text, BAR});
    }
    draw_forest(canvas, &plot);
}

void cv_plot_selection(cv_canvas *canvas, cv_rows rows)
{
    draw_bars(canvas, rows, "term", "frequency", "Selection of terms", "Share of the refits");
}

void cv_plot_sample_size(cv_canvas *canvas, cv_rows rows)
{
    draw_bars(canvas, rows, "criterion", "n", "Sample size by criterion", "Patients");
}
