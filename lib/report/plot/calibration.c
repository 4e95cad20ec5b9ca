/* Observed against predicted: the calibration plot, and the groups by predicted risk. */
#include "report/plot/plots.h"
#include "report/wording.h"

enum { MOST_LINES = 6 };

/* Equal axes that hold every prediction, and every observed value. Risks start at 0. */
static cv_panel add_square(cv_canvas *canvas, const cv_overlay *overlay, cv_range range)
{
    cv_overlay_range(&range, overlay, "predicted");
    cv_overlay_range(&range, overlay, "observed");
    if (!cv_option_is(canvas->result, "type", "continuous")) {
        range = (cv_range){0, fmin(range.high, 1)};
    }
    cv_axis x =
        cv_linear_axis(canvas->scratch, range, cv_plot_quantity(canvas, overlay, "Predicted"));
    cv_axis y = x;
    y.title = cv_plot_quantity(canvas, overlay, "Observed");
    return cv_panel_add(canvas, x, y, 0);
}

static void add_group_range(cv_range *range, cv_rows groups)
{
    static const char *const columns[] = {"predicted", "observed", "lower", "upper"};
    for (int32_t i = 0; i < CV_LENGTH(columns); i++) {
        cv_range_add_column(range, groups, columns[i]);
    }
}

typedef struct summary {
    const char *names[MOST_LINES];
    const char *values[MOST_LINES];
    int32_t count;
} summary;

static summary main_measures(cv_canvas *canvas, const cv_series *series, bool intervals)
{
    static const char *const shown[][2] = {{"oe_ratio", "O/E"},
                                           {"calibration_in_the_large", "In the large"},
                                           {"calibration_slope", "Slope"},
                                           {"ici", "ICI"},
                                           {"c_statistic", "C"},
                                           {"c_harrell", "Harrell's C"},
                                           {"r2", "R²"}};
    cv_rows rows = cv_plot_companion(canvas, series->rows, "measures");
    summary lines = {0};
    for (int32_t i = 0; i < CV_LENGTH(shown) && lines.count < MOST_LINES; i++) {
        int64_t at = cv_rows_find(rows, "measure", shown[i][0]);
        double estimate = cv_rows_number(rows, "estimate", at);
        if (!isnan(estimate) && (intervals || !cv_text_is(shown[i][0], "ici"))) {
            lines.names[lines.count] = shown[i][1];
            lines.values[lines.count++] = cv_estimate_text(
                canvas->scratch, estimate, intervals ? cv_rows_number(rows, "lower", at) : NAN,
                intervals ? cv_rows_number(rows, "upper", at) : NAN, "");
        }
    }
    return lines;
}

typedef struct box {
    double left;
    double top;
    double right;
    double bottom;
} box;

static bool is_clear(const cv_panel *panel, box area, cv_points points)
{
    for (int64_t i = 0; i < points.count; i++) {
        double x = cv_panel_x(panel, points.x[i]);
        double top = cv_panel_y(panel, fmax(points.y[i], points.upper[i]));
        double bottom = cv_panel_y(panel, fmin(points.y[i], points.lower[i]));
        if (x > area.left - 4 && x < area.right + 4 && top < area.bottom + 4 &&
            bottom > area.top - 4) {
            return false;
        }
    }
    return true;
}

/* Writes the measures in a corner that nothing is drawn in, or else beneath the key. */
static void add_summary(const cv_panel *panel, summary lines, cv_points curve, cv_points groups)
{
    cv_canvas *canvas = panel->canvas;
    double names = 0;
    double values = 0;
    for (int32_t i = 0; i < lines.count; i++) {
        names = fmax(names, cv_text_width(lines.names[i]));
        values = fmax(values, cv_text_width(lines.values[i]));
    }
    values = fmin(values, canvas->width - 2 * CV_MARGIN - names);
    double width = names + values + 6;
    double height = lines.count * CV_LINE + 4;
    box area = {panel->left + 4, panel->top + 4, panel->left + 4 + width, panel->top + 4 + height};
    bool fits = width + height + 10 < panel->right - panel->left;
    if (!is_clear(panel, area, curve) || !is_clear(panel, area, groups)) {
        area = (box){panel->right - 4 - width, panel->bottom - 4 - height, panel->right - 4,
                     panel->bottom - 4};
    }
    if (fits && is_clear(panel, area, curve) && is_clear(panel, area, groups)) {
        cv_draw_box(canvas, area.left, area.top, area.right, area.bottom,
                    (cv_pen){"#ffffff", .shade = 1});
    } else {
        area = (box){CV_MARGIN - 4, canvas->bottom + 2};
        canvas->bottom += height;
    }
    for (int32_t i = 0; i < lines.count; i++) {
        double y = area.top + 2 + (i + 0.5) * CV_LINE;
        cv_draw_text(canvas, area.left + 4, y, lines.names[i], CV_MUTED, names);
        cv_draw_text(canvas, area.left + 6 + names, y, lines.values[i], CV_START, values);
    }
}

static void add_series_summary(cv_canvas *canvas, const cv_series *series)
{
    summary lines = main_measures(canvas, series, false);
    const char *text = "";
    for (int32_t i = 0; i < lines.count; i++) {
        text = cv_join(canvas->scratch, text, ", ",
                       cv_join(canvas->scratch, lines.names[i], " ", lines.values[i]));
    }
    cv_add_line(canvas, 2 * CV_MARGIN, text, CV_MUTED);
}

static void draw_calibration(cv_canvas *canvas, const cv_overlay *overlay)
{
    cv_scratch *scratch = canvas->scratch;
    const cv_series *first = &overlay->series[0];
    bool corrected = cv_rows_have(first->rows, "apparent");
    if (!cv_figure_begin(
            canvas, CV_FIGURE_WIDTH, "Calibration", overlay->subtitle,
            "Observed against predicted values. The curve of a well calibrated model follows the "
            "diagonal. Any histogram beneath shows where the predictions lie.")) {
        return;
    }
    cv_points curves[CV_PEN_COUNT] = {0};
    cv_points groups[CV_PEN_COUNT] = {0};
    cv_range range = CV_EMPTY_RANGE;
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_rows rows = overlay->series[i].rows;
        cv_rows grouped = overlay->count <= 3
                              ? cv_plot_companion(canvas, rows, "calibration_groups")
                              : (cv_rows){0};
        curves[i] = cv_points_of(scratch, rows, "predicted", "observed");
        groups[i] = cv_points_of(scratch, grouped, "predicted", "observed");
        add_group_range(&range, grouped);
    }
    cv_panel panel = add_square(canvas, overlay, range);
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_panel_band(&panel, curves[i], cv_band_pen(overlay, i, curves[i]));
    }
    cv_panel_reference(&panel, 0, 1);
    cv_pen apparent = {"#d55e00", "2 2.5", 2};
    if (corrected && overlay->count == 1) {
        cv_panel_curve(&panel, cv_points_of(scratch, first->rows, "predicted", "apparent"),
                       apparent);
    }
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_panel_curve(&panel, curves[i], overlay->series[i].pen);
    }
    cv_pen alone = {CV_INK, .marker = CV_CIRCLE, .hollow = true};
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_pen pen = overlay->count == 1 ? alone : overlay->series[i].pen;
        cv_panel_whiskers(&panel, groups[i], pen);
        cv_panel_markers(&panel, groups[i], pen);
    }
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_plot_distribution_strip(&panel, &overlay->series[i]);
    }
    cv_panel_add_x_axis(&panel);
    if (overlay->count == 1) {
        cv_pen pen = cv_band_pen(overlay, 0, curves[0]);
        const char *label = *first->label ? first->label : corrected ? "Corrected" : "Smooth curve";
        cv_add_key(canvas, pen, cv_plot_with_interval(canvas, label, pen.shade > 0));
        if (corrected) {
            cv_add_key(canvas, apparent, "Apparent");
        }
        if (groups[0].count > 0) {
            cv_add_key(canvas, alone, "Groups");
        }
        cv_add_key(canvas, CV_REFERENCE_PEN, "Ideal");
        add_summary(&panel, main_measures(canvas, first, true), curves[0], groups[0]);
        cv_figure_end(canvas);
        return;
    }
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_pen pen = cv_band_pen(overlay, i, curves[i]);
        pen.marker = groups[i].count > 0 ? overlay->series[i].pen.marker : CV_NO_MARKER;
        cv_add_key(canvas, pen, overlay->series[i].label);
        add_series_summary(canvas, &overlay->series[i]);
    }
    cv_add_key(canvas, CV_REFERENCE_PEN, "Ideal");
    cv_figure_end(canvas);
}

void cv_plot_calibration(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_curves(canvas, rows, draw_calibration);
}

static void draw_scatter(cv_canvas *canvas, const cv_overlay *overlay)
{
    if (!cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Calibration in groups", overlay->subtitle,
                         "The observed against the mean predicted value in each group.")) {
        return;
    }
    cv_range range = CV_EMPTY_RANGE;
    for (int32_t i = 0; i < overlay->count; i++) {
        add_group_range(&range, overlay->series[i].rows);
    }
    cv_panel panel = add_square(canvas, overlay, range);
    cv_panel_reference(&panel, 0, 1);
    cv_panel_add_x_axis(&panel);
    for (int32_t i = 0; i < overlay->count; i++) {
        const cv_series *series = &overlay->series[i];
        cv_points points = cv_points_of(canvas->scratch, series->rows, "predicted", "observed");
        cv_panel_whiskers(&panel, points, series->pen);
        cv_panel_markers(&panel, points, series->pen);
        cv_add_key(canvas, (cv_pen){series->pen.colour, .marker = series->pen.marker},
                   cv_plot_with_interval(canvas, *series->label ? series->label : "Groups",
                                         cv_rows_have(series->rows, "lower")));
    }
    cv_add_key(canvas, CV_REFERENCE_PEN, "Ideal");
    cv_figure_end(canvas);
}

void cv_plot_group_scatter(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_curves(canvas, rows, draw_scatter);
}

static void draw_bars(const cv_panel *panel, cv_points points, double offset, cv_pen pen)
{
    for (int64_t i = 0; i < points.count; i++) {
        points.x[i] += offset;
        if (!isnan(points.y[i])) {
            cv_draw_box(panel->canvas, cv_panel_x(panel, points.x[i] - 0.19), cv_panel_y(panel, 0),
                        cv_panel_x(panel, points.x[i] + 0.19), cv_panel_y(panel, points.y[i]), pen);
        }
    }
}

static void draw_by_group(cv_canvas *canvas, const cv_overlay *overlay, bool bars)
{
    cv_scratch *scratch = canvas->scratch;
    cv_rows rows = overlay->series[0].rows;
    const char **labels = cv_scratch_allocate(scratch, rows.count, sizeof *labels);
    if (!labels || !cv_figure_begin(canvas, CV_FIGURE_WIDTH, "Observed and expected by group",
                                    overlay->subtitle,
                                    "The observed and the mean predicted value in each group.")) {
        return;
    }
    for (int64_t i = 0; i < rows.count; i++) {
        /* The report names a run of groups that it has merged. */
        labels[i] =
            cv_cell_label(scratch, rows, cv_rows_text(rows, "groups", i) ? "groups" : "group", i);
    }
    cv_range range = CV_EMPTY_RANGE;
    add_group_range(&range, rows);
    if (bars || !cv_option_is(canvas->result, "type", "continuous")) {
        cv_range_add(&range, 0);
    }
    cv_panel panel = cv_panel_add(
        canvas, cv_category_axis(labels, rows.count, "Group, from the lowest predictions"),
        cv_linear_axis(scratch, range, cv_plot_quantity(canvas, overlay, "Mean")), 280);
    cv_points observed = cv_points_of(scratch, rows, NULL, "observed");
    cv_points expected = cv_points_of(scratch, rows, NULL, "predicted");
    cv_pen pens[] = {cv_series_pen(0), cv_series_pen(1)};
    if (bars) {
        pens[0] = (cv_pen){pens[0].colour, .shade = 0.85};
        pens[1] = (cv_pen){"#e69f00", .shade = 0.55};
        draw_bars(&panel, observed, -0.2, pens[0]);
        draw_bars(&panel, expected, 0.2, pens[1]);
        cv_panel_whiskers(&panel, observed, (cv_pen){CV_INK});
    } else {
        pens[1].hollow = true;
        cv_panel_curve(&panel, expected, pens[1]);
        cv_panel_curve(&panel, observed, pens[0]);
        cv_panel_whiskers(&panel, observed, pens[0]);
        cv_panel_markers(&panel, expected, pens[1]);
        cv_panel_markers(&panel, observed, pens[0]);
    }
    cv_panel_add_x_axis(&panel);
    cv_add_key(canvas, pens[0],
               cv_plot_with_interval(canvas, "Observed", cv_rows_have(rows, "lower")));
    cv_add_key(canvas, pens[1], "Expected");
    cv_figure_end(canvas);
}

static void draw_group_bars(cv_canvas *canvas, const cv_overlay *overlay)
{
    draw_by_group(canvas, overlay, true);
}

static void draw_group_lines(cv_canvas *canvas, const cv_overlay *overlay)
{
    draw_by_group(canvas, overlay, false);
}

void cv_plot_group_bars(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, rows, "model horizon", "", draw_group_bars);
}

void cv_plot_group_lines(cv_canvas *canvas, cv_rows rows)
{
    cv_plot_overlays(canvas, rows, "model horizon", "", draw_group_lines);
}
