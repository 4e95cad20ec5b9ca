/* The decision curve, the ROC curve and the instability plot. */
#include "report/plot/plots.h"
#include "report/view.h"
#include "report/wording.h"

/* A line through one point would not show. */
static void draw_curve(const cv_panel *panel, cv_points points, cv_pen pen)
{
    cv_panel_curve(panel, points, pen);
    if (points.count <= 12) {
        cv_panel_markers(panel, points, pen);
    }
}

/* Draws every series' band, then every curve, and adds them to the key. */
static void draw_series(const cv_panel *panel, const cv_overlay *overlay, const cv_points *curves,
                        const char *unnamed)
{
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_pen pen = cv_band_pen(overlay, i, curves[i]);
        if (curves[i].count == 1) {
            cv_panel_whiskers(panel, curves[i], pen);
        } else {
            cv_panel_band(panel, curves[i], pen);
        }
    }
    for (int32_t i = 0; i < overlay->count; i++) {
        const cv_series *series = &overlay->series[i];
        cv_pen pen = cv_band_pen(overlay, i, curves[i]);
        draw_curve(panel, curves[i], series->pen);
        cv_add_key(panel->canvas, pen,
                   cv_plot_with_interval(panel->canvas, *series->label ? series->label : unnamed,
                                         pen.shade > 0 && overlay->count == 1));
    }
}

/* The default grid runs to 0.99, mostly where nobody is treated. The plot stops where the net
 * benefit has become negligible for good. */
static cv_range useful_thresholds(const cv_overlay *overlay, double peak)
{
    cv_range all = CV_EMPTY_RANGE;
    cv_range useful = CV_EMPTY_RANGE;
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_rows rows = overlay->series[i].rows;
        for (int64_t j = 0; j < rows.count; j++) {
            double threshold = cv_rows_number(rows, "threshold", j);
            double benefit = cv_rows_number(rows, "net_benefit", j);
            cv_range_add(&all, isnan(benefit) ? NAN : threshold);
            cv_range_add(&useful, benefit > 0.02 * peak ? threshold : NAN);
        }
    }
    if (overlay->series[0].rows.count >= 99 && useful.high > 0) {
        all.high = fmin(all.high, fmax(1.2 * useful.high, 0.1));
    }
    return all;
}

static void draw_decision_curve(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Decision curve", overlay->subtitle,
                         "Net benefit by risk threshold. A model is useful where its curve is "
                         "above those of treating all and of treating none.")) {
        return;
    }
    cv_range heights = {0, 0};
    cv_overlay_range(&heights, overlay, "net_benefit");
    cv_overlay_range(&heights, overlay, "net_benefit_all");
    cv_overlay_range(&heights, overlay, "net_benefit_upper");
    double peak = heights.high > 0 ? heights.high : 0.01;
    cv_axis y = cv_linear_axis(scratch, (cv_range){0, peak}, "Net benefit");
    y.low = -0.12 * y.high;
    cv_panel panel = cv_panel_add(
        canvas, cv_linear_axis(scratch, useful_thresholds(overlay, peak), "Risk threshold"), y,
        300);
    cv_panel_add_x_axis(&panel);
    cv_pen none = {CV_INK, .width = 1};
    cv_pen all = {"#999999", .width = 1.6};
    cv_draw_line(canvas, panel.left, cv_panel_y(&panel, 0), panel.right, cv_panel_y(&panel, 0),
                 none);
    /* Models share one line for treating all; horizons and subgroups each have their own. */
    bool shared = overlay->count == 1 || cv_rows_agree(overlay->series[0].rows, 0,
                                                       overlay->series[1].rows, 0, "level horizon");
    cv_points curves[CV_PEN_COUNT] = {0};
    for (int32_t i = 0; i < overlay->count; i++) {
        const cv_series *series = &overlay->series[i];
        curves[i] = cv_points_of(scratch, series->rows, "threshold", "net_benefit");
        if (i == 0 || !shared) {
            draw_curve(&panel, cv_points_of(scratch, series->rows, "threshold", "net_benefit_all"),
                       shared ? all : (cv_pen){series->pen.colour, series->pen.dashes, 0.8});
        }
    }
    cv_rows first = overlay->series[0].rows;
    bool corrected = overlay->count == 1 && cv_rows_have(first, "net_benefit_apparent");
    draw_series(&panel, overlay, curves, corrected ? "Corrected" : "Model");
    if (corrected) {
        cv_pen apparent = {"#d55e00", "2 2.5", 2};
        cv_panel_curve(&panel, cv_points_of(scratch, first, "threshold", "net_benefit_apparent"),
                       apparent);
        cv_add_key(canvas, apparent, "Apparent");
    }
    cv_add_key(canvas, shared ? all : (cv_pen){CV_GREY, .width = 0.8},
               shared ? "Treat all" : "Treat all (thin lines)");
    cv_add_key(canvas, none, "Treat none");
    cv_figure_end(canvas);
}

void cv_plot_decision_curve(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_curves(canvas, rows, draw_decision_curve);
}

static void draw_decision_difference(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Difference in net benefit", overlay->subtitle,
                         "One model's net benefit less another's, by risk threshold.")) {
        return;
    }
    cv_range thresholds = CV_EMPTY_RANGE;
    cv_range heights = {0, 0};
    cv_points curves[CV_PEN_COUNT] = {0};
    cv_overlay named = *overlay;
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_rows rows = overlay->series[i].rows;
        curves[i] = cv_points_of(scratch, rows, "threshold", "estimate");
        named.series[i].label = cv_row_label(scratch, rows, 0, "model versus");
    }
    cv_overlay_range(&thresholds, overlay, "threshold");
    cv_overlay_range(&heights, overlay, "estimate");
    heights = (cv_range){1.5 * heights.low, 1.5 * heights.high};
    heights =
        (cv_range){fmin(heights.low, -heights.high / 3), fmax(heights.high, -heights.low / 3)};
    cv_panel panel =
        cv_panel_add(canvas, cv_linear_axis(scratch, thresholds, "Risk threshold"),
                     cv_linear_axis(scratch, heights, "Difference in net benefit"), 280);
    cv_panel_add_x_axis(&panel);
    cv_panel_reference(&panel, 0, 0);
    draw_series(&panel, &named, curves, "Difference");
    cv_figure_end(canvas);
}

void cv_plot_decision_difference(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, rows, "horizon", "model versus", draw_decision_difference);
}

static void draw_roc(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "ROC curve", overlay->subtitle,
                         "Sensitivity against one minus specificity, over all thresholds.")) {
        return;
    }
    cv_range unit = {0, 1};
    cv_panel panel = cv_panel_add(canvas, cv_linear_axis(scratch, unit, "1 − specificity"),
                                  cv_linear_axis(scratch, unit, "Sensitivity"), 0);
    cv_panel_add_x_axis(&panel);
    cv_panel_reference(&panel, 0, 1);
    for (int32_t i = 0; i < overlay->count; i++) {
        const cv_series *series = &overlay->series[i];
        cv_points points = cv_points_of(scratch, series->rows, "specificity", "sensitivity");
        for (int64_t j = 0; j < points.count; j++) {
            points.x[j] = 1 - points.x[j];
        }
        cv_panel_curve(&panel, points, series->pen);
        cv_rows area = cv_rows_where(scratch, cv_plot_companion(canvas, series->rows, "measures"),
                                     "measure", "c_statistic auc_t");
        const char *label = *series->label ? series->label : "Model";
        if (cv_rows_have(area, "estimate")) {
            label = cv_join(scratch, label, ": area ",
                            cv_estimate_text(scratch, cv_rows_number(area, "estimate", 0),
                                             cv_rows_number(area, "lower", 0),
                                             cv_rows_number(area, "upper", 0), ""));
        }
        cv_add_key(canvas, (cv_pen){series->pen.colour, series->pen.dashes, 2}, label);
    }
    cv_add_key(canvas, CV_REFERENCE_PEN, "Chance");
    cv_figure_end(canvas);
}

void cv_plot_roc(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_curves(canvas, rows, draw_roc);
}

static void draw_instability(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    const cv_series *series = &overlay->series[0];
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Instability of the predictions",
                         overlay->subtitle,
                         "The range of the predictions of the bootstrap's models, against the "
                         "prediction of the model itself.")) {
        return;
    }
    cv_range range = CV_EMPTY_RANGE;
    cv_overlay_range(&range, overlay, "predicted");
    cv_overlay_range(&range, overlay, "lower");
    cv_overlay_range(&range, overlay, "upper");
    cv_axis x = cv_linear_axis(scratch, range, cv_plot_quantity(canvas, overlay, "Predicted"));
    cv_axis y = x;
    y.title = "Prediction of the bootstrap's models";
    cv_panel panel = cv_panel_add(canvas, x, y, 0);
    cv_points points = cv_points_of(scratch, series->rows, "predicted", "predicted");
    cv_pen band = {series->pen.colour, .shade = 0.25};
    cv_pen edge = {series->pen.colour, .width = 1.2};
    cv_panel_band(&panel, points, band);
    cv_panel_curve(&panel, (cv_points){points.x, points.lower, .count = points.count}, edge);
    cv_panel_curve(&panel, (cv_points){points.x, points.upper, .count = points.count}, edge);
    cv_panel_reference(&panel, 0, 1);
    cv_panel_add_x_axis(&panel);
    cv_add_key(canvas, band, cv_plot_with_interval(canvas, "Bootstrap's models", true));
    cv_add_key(canvas, CV_REFERENCE_PEN, "No change");
    cv_figure_end(canvas);
}

void cv_plot_instability(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, rows, "model horizon", "", draw_instability);
}
