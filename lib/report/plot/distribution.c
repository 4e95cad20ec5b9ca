/* Histograms of the predictions, by outcome. Bins need not be equally wide, so a bar's height is
 * its count over its width. */
#include "report/plot/plots.h"
#include "report/wording.h"

#define STRIP_HALF 24.0

/* The greatest height among the bins of one outcome. */
static double tallest(cv_rows bins, double least_width)
{
    double height = 0;
    for (int64_t i = 0; i < bins.count; i++) {
        double width = cv_rows_number(bins, "to", i) - cv_rows_number(bins, "from", i);
        height = fmax(height, cv_rows_number(bins, "count", i) / fmax(width, least_width));
    }
    return height;
}

static double total(cv_rows bins)
{
    double count = 0;
    for (int64_t i = 0; i < bins.count; i++) {
        count += fmax(cv_rows_number(bins, "count", i), 0);
    }
    return count;
}

static double least_width(const cv_axis *x)
{
    return (x->high - x->low) / 400;
}

/* Adds the bars to the open path. They start at `base`, and a height of 1 is `unit` up from it. */
static void trace_bars(const cv_panel *panel, cv_rows bins, double base, double unit, bool apart)
{
    double end = -INFINITY;
    for (int64_t i = 0; i < bins.count; i++) {
        double from = cv_rows_number(bins, "from", i);
        double to = fmax(cv_rows_number(bins, "to", i), from + least_width(&panel->x));
        double height = unit * cv_rows_number(bins, "count", i) / (to - from);
        double left = cv_panel_x(panel, from);
        double right = cv_panel_x(panel, to);
        if (!isfinite(height) || height == 0 || right <= left) {
            continue;
        }
        /* No patient is too rare to be seen. */
        height = copysign(fmax(fabs(height), 1), height);
        if (apart || left > end + 0.05) {
            if (end > 0) {
                cv_path_add(panel->canvas, 'L', end, base);
            }
            cv_path_add(panel->canvas, 'M', left, base);
        }
        end = apart && right - left > 2.5 ? right - 0.7 : right;
        cv_path_add(panel->canvas, 'L', left, base - height);
        cv_path_add(panel->canvas, 'L', end, base - height);
    }
    if (end > 0) {
        cv_path_add(panel->canvas, 'L', end, base);
    }
}

static const char *outcome_label(const char *outcome)
{
    static const char *const labels[][2] = {{"event", "Event"},
                                            {"no_event", "No event"},
                                            {"competing", "Competing event"},
                                            {"censored", "Censored"},
                                            {"all", "All"}};
    for (int32_t i = 0; i < CV_LENGTH(labels); i++) {
        if (cv_text_is(outcome, labels[i][0])) {
            return labels[i][1];
        }
    }
    return outcome ? outcome : "";
}

static void draw_half(const cv_panel *panel, cv_rows bins, double base, double extent, cv_pen pen)
{
    cv_path_begin(panel->canvas);
    trace_bars(panel, bins, base, extent / tallest(bins, least_width(&panel->x)), true);
    cv_path_fill(panel->canvas, pen);
    cv_draw_text(panel->canvas, panel->left - 4, base - extent / 2,
                 outcome_label(cv_rows_text(bins, "outcome", 0)), CV_END | CV_MUTED,
                 panel->left - 4);
}

void cv_plot_distribution_strip(const cv_panel *panel, const cv_series *series)
{
    cv_canvas *canvas = panel->canvas;
    cv_scratch *scratch = canvas->scratch;
    cv_rows bins = cv_rows_where(scratch, cv_plot_companion(canvas, series->rows, "distribution"),
                                 "scale", "predicted");
    cv_rows above = cv_rows_where(scratch, bins, "outcome", "event all");
    cv_rows below = cv_rows_where(scratch, bins, "outcome", "no_event");
    if (above.count + below.count == 0) {
        return;
    }
    double half = *series->label ? CV_LINE : STRIP_HALF;
    double top = canvas->bottom + CV_MARGIN;
    double base = top + (below.count > 0 ? half : 1.5 * half);
    canvas->bottom = below.count > 0 ? base + half + 3 : base;
    cv_panel_grid(panel, top, canvas->bottom);
    draw_half(panel, above, base, base - top, (cv_pen){series->pen.colour, .shade = 0.95});
    draw_half(panel, below, base, -half, (cv_pen){series->pen.colour, .shade = 0.45});
    cv_draw_line(canvas, panel->left, base, panel->right, base, (cv_pen){CV_GREY, .width = 0.6});
    if (*series->label) {
        cv_draw_marker(canvas, panel->right + CV_MARGIN, base, series->pen);
    }
}

static void draw_histogram(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    bool linear = cv_text_is(cv_rows_text(overlay->series[0].rows, "scale", 0), "linear");
    if (!cv_figure_begin(
            canvas, CV_FIGURE_WIDTH,
            linear ? "Distribution of the linear predictor" : "Distribution of the predictions",
            overlay->subtitle,
            cv_join(scratch, linear ? "The linear predictor" : "The predictions", "",
                    overlay->count > 1 ? ", by outcome. Each histogram has an area of 1." : "."))) {
        return;
    }
    cv_range range = CV_EMPTY_RANGE;
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_rows bins = overlay->series[i].rows;
        for (int64_t j = 0; j < bins.count; j++) {
            if (cv_rows_number(bins, "count", j) > 0) {
                cv_range_add(&range, cv_rows_number(bins, "from", j));
                cv_range_add(&range, cv_rows_number(bins, "to", j));
            }
        }
    }
    cv_axis x = cv_linear_axis(scratch, range,
                               linear ? "Linear predictor"
                                      : cv_plot_quantity(canvas, overlay, "Predicted"));
    cv_range heights = {0, 0};
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_rows bins = overlay->series[i].rows;
        cv_range_add(&heights, tallest(bins, least_width(&x)) / total(bins));
    }
    cv_panel panel = cv_panel_add(canvas, x, cv_linear_axis(scratch, heights, "Density"), 280);
    cv_panel_add_x_axis(&panel);
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_rows bins = overlay->series[i].rows;
        const char *outcome = cv_rows_text(bins, "outcome", 0);
        cv_pen pen = cv_series_pen(cv_text_is(outcome, "event")       ? 1
                                   : cv_text_is(outcome, "competing") ? 2
                                   : cv_text_is(outcome, "censored")  ? 3
                                                                      : 0);
        pen = (cv_pen){pen.colour, pen.dashes, 1.4, .shade = overlay->count > 2 ? 0.08 : 0.2};
        double unit = (panel.bottom - panel.top) / panel.y.high / total(bins);
        cv_path_begin(canvas);
        trace_bars(&panel, bins, panel.bottom, unit, false);
        cv_path_fill(canvas, pen);
        cv_path_begin(canvas);
        trace_bars(&panel, bins, panel.bottom, unit, false);
        cv_path_stroke(canvas, pen);
        if (!cv_text_is(outcome, "all")) {
            cv_add_key(canvas, pen, outcome_label(outcome));
        }
    }
    cv_figure_end(canvas);
}

void cv_plot_predictions(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, cv_rows_where(canvas->scratch, rows, "scale", "predicted"),
                     "model horizon", "outcome", draw_histogram);
}

void cv_plot_linear_predictor(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, cv_rows_where(canvas->scratch, rows, "scale", "linear"),
                     "model horizon", "outcome", draw_histogram);
}
