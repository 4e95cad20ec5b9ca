/* Plots along time: risk groups, measures over horizons and windows, and the CUSUM. */
#include "report/plot/plots.h"
#include "report/wording.h"

static void draw_risk_groups(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Observed and predicted risk by group",
                         overlay->subtitle,
                         "The observed risk over time in groups by predicted risk, as lines, and "
                         "the mean predicted risk, as markers.")) {
        return;
    }
    cv_range times = {0, 0};
    cv_range risks = {0, 0};
    cv_overlay_range(&times, overlay, "time");
    cv_overlay_range(&risks, overlay, "observed");
    cv_overlay_range(&risks, overlay, "upper");
    cv_overlay_range(&risks, overlay, "predicted");
    cv_panel panel =
        cv_panel_add(canvas,
                     cv_linear_axis(scratch, times,
                                    cv_join(scratch, "Time", ", in ",
                                            cv_option_or(canvas->result, "time_unit", ""))),
                     cv_linear_axis(scratch, risks, "Cumulative risk"), 300);
    cv_panel_add_x_axis(&panel);
    for (int32_t i = 0; i < overlay->count; i++) {
        const cv_series *series = &overlay->series[i];
        cv_points observed = cv_points_of(scratch, series->rows, "time", "observed");
        cv_points predicted = cv_points_of(scratch, series->rows, "time", "predicted");
        cv_pen pen = series->pen;
        pen.hollow = true;
        cv_panel_band(&panel, observed, (cv_pen){pen.colour, .shade = 0.1});
        cv_panel_curve(&panel, observed, pen);
        int64_t known = 0;
        for (int64_t j = 0; j < predicted.count; j++) {
            known += !isnan(predicted.y[j]);
        }
        /* About a dozen markers, counted back from the last. */
        for (int64_t j = 0, left = known, every = 1 + known / 13; j < predicted.count; j++) {
            if (!isnan(predicted.y[j]) && --left % every != 0) {
                predicted.y[j] = NAN;
            }
        }
        cv_panel_markers(&panel, predicted, pen);
        cv_add_key(canvas, pen, *series->label ? series->label : "All");
    }
    cv_add_line(canvas, CV_MARGIN,
                cv_join(scratch,
                        cv_plot_with_interval(canvas, "Lines: observed",
                                              cv_rows_have(overlay->series[0].rows, "lower")),
                        ". ", "Markers: predicted."),
                CV_MUTED);
    cv_figure_end(canvas);
}

void cv_plot_risk_groups(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, rows, "model horizon", "group", draw_risk_groups);
}

/* One measure along `x`, with a line at its ideal value. */
static void draw_measure(cv_canvas *canvas, const cv_overlay *overlay, const char *title, cv_axis x,
                         cv_points *points)
{
    cv_scratch *scratch = canvas->scratch;
    cv_rows first = overlay->series[0].rows;
    const char *measure = cv_rows_text(first, "measure", 0);
    const cv_measure_info *info = cv_measure_named(measure);
    double ideal = info ? info->ideal : NAN;
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH,
                         cv_join(scratch, cv_measure_label(measure), " ", title), "",
                         "The estimate of one measure, with its interval, as time goes on.")) {
        return;
    }
    cv_range range = CV_EMPTY_RANGE;
    cv_range_add(&range, ideal);
    cv_overlay_range(&range, overlay, "estimate");
    cv_overlay_range(&range, overlay, "lower");
    cv_overlay_range(&range, overlay, "upper");
    cv_panel panel =
        cv_panel_add(canvas, x, cv_linear_axis(scratch, range, cv_measure_label(measure)), 220);
    cv_panel_add_x_axis(&panel);
    cv_panel_reference(&panel, ideal, 0);
    for (int32_t i = 0; i < overlay->count; i++) {
        const cv_series *series = &overlay->series[i];
        cv_pen pen = series->pen;
        if (points[i].count > 40) {
            pen = cv_band_pen(overlay, i, points[i]);
            cv_panel_band(&panel, points[i], pen);
        } else {
            /* Series step aside from each other, so that their intervals can be told apart. */
            double aside = (i - (overlay->count - 1) / 2.0) * (x.high - x.low) / 120;
            for (int64_t j = 0; j < points[i].count; j++) {
                points[i].x[j] += aside;
            }
            cv_panel_whiskers(&panel, points[i], pen);
        }
        cv_panel_curve(&panel, points[i], pen);
        cv_panel_markers(&panel, points[i], pen);
        cv_add_key(canvas, pen,
                   cv_plot_with_interval(canvas, *series->label ? series->label : "Estimate",
                                         overlay->count == 1 && cv_rows_have(first, "lower")));
    }
    if (!isnan(ideal)) {
        cv_add_key(canvas, CV_REFERENCE_PEN, "Ideal");
    }
    cv_figure_end(canvas);
}

static void draw_horizons(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_points points[CV_PEN_COUNT] = {0};
    cv_range range = {0, 0};
    cv_overlay_range(&range, overlay, "horizon");
    for (int32_t i = 0; i < overlay->count; i++) {
        points[i] = cv_points_of(canvas->scratch, overlay->series[i].rows, "horizon", "estimate");
    }
    range.high *= 1.03;
    draw_measure(canvas, overlay, "by horizon", cv_linear_axis(canvas->scratch, range, "Horizon"),
                 points);
}

void cv_plot_horizons(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, cv_main_measures(canvas->scratch, rows), "measure", "model",
                     draw_horizons);
}

/* Every series has the same windows, in order. */
static void draw_drift(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_rows first = overlay->series[0].rows;
    const char **labels = cv_scratch_allocate(canvas->scratch, first.count, sizeof *labels);
    if (!labels) {
        return;
    }
    for (int64_t i = 0; i < first.count; i++) {
        labels[i] = cv_cell_label(canvas->scratch, first, "window", i);
        if (cv_text_width(labels[i]) > 110) {
            labels[i] = cv_cell_label(canvas->scratch, first, "from", i);
        }
    }
    cv_points points[CV_PEN_COUNT] = {0};
    for (int32_t i = 0; i < overlay->count; i++) {
        points[i] = cv_points_of(canvas->scratch, overlay->series[i].rows, NULL, "estimate");
    }
    draw_measure(canvas, overlay, "over time", cv_category_axis(labels, first.count, "Window"),
                 points);
}

void cv_plot_drift(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, cv_main_measures(canvas->scratch, rows), "measure", "model horizon",
                     draw_drift);
}

static void draw_cusum(cv_canvas *canvas, const cv_overlay *overlay)
{
    static const char *const lines[][2] = {{"higher", "More than predicted"},
                                           {"lower", "Less than predicted"},
                                           {"limit", "Alarm limit"}};
    cv_scratch *scratch = canvas->scratch;
    cv_rows rows = overlay->series[0].rows;
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Calibration CUSUM", overlay->subtitle,
                         "The evidence that outcomes have drifted from the predictions. An alarm "
                         "is raised when it reaches the limit.")) {
        return;
    }
    cv_range seen = CV_EMPTY_RANGE;
    cv_range heights = {0, 0};
    cv_range_add_column(&seen, rows, "index");
    for (int32_t i = 0; i < CV_LENGTH(lines); i++) {
        cv_range_add_column(&heights, rows, lines[i][0]);
    }
    cv_panel panel = cv_panel_add(canvas, cv_linear_axis(scratch, seen, "Outcomes seen"),
                                  cv_linear_axis(scratch, heights, "Cumulative sum"), 260);
    cv_panel_add_x_axis(&panel);
    for (int32_t i = 0; i < CV_LENGTH(lines); i++) {
        cv_pen pen = {cv_series_pen(i).colour, i == 1 ? "3 1.5" : NULL, 1.4};
        pen = i == 2 ? (cv_pen){CV_INK, "9 4", 1.2} : pen;
        cv_panel_curve(&panel, cv_points_of(scratch, rows, "index", lines[i][0]), pen);
        cv_add_key(canvas, pen, lines[i][1]);
    }
    for (int64_t i = 0; i < rows.count; i++) {
        if (cv_rows_number(rows, "alarm", i) > 0) {
            cv_pen pen = {CV_INK, .marker = CV_DIAMOND};
            double height =
                fmax(cv_rows_number(rows, "higher", i), cv_rows_number(rows, "lower", i));
            cv_draw_marker(canvas, cv_panel_x(&panel, cv_rows_number(rows, "index", i)),
                           cv_panel_y(&panel, height), pen);
            cv_add_key(
                canvas, pen,
                cv_join(scratch, "First alarm", ", ", cv_cell_label(scratch, rows, "date", i)));
            break;
        }
    }
    cv_figure_end(canvas);
}

void cv_plot_cusum(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, rows, "model horizon", "", draw_cusum);
}
