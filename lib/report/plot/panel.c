#include "report/plot/panel.h"

#include "base/decimal.h"

#define TICK 4.0
#define WIDEST_VALUE 1e150 /* so that no difference overflows */

void cv_range_add(cv_range *range, double value)
{
    if (fabs(value) < WIDEST_VALUE) {
        range->low = fmin(range->low, value);
        range->high = fmax(range->high, value);
    }
}

void cv_range_add_column(cv_range *range, cv_rows rows, const char *column)
{
    for (int64_t i = 0; i < rows.count; i++) {
        cv_range_add(range, cv_rows_number(rows, column, i));
    }
}

/* 1, 2 or 5 times a power of ten, which cuts `span` into at most about six steps. */
static double round_step(double span)
{
    double power = pow(10, floor(log10(span / 6.5)));
    double least = span / 6.5 / power;
    return power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10);
}

static void add_tick(cv_scratch *scratch, cv_axis *axis, double value, double step)
{
    int32_t decimals = (int32_t)fmax(-floor(log10(step) + 1e-9), 0);
    if (axis->count < CV_MOST_TICKS) {
        const char *digits =
            decimals > 6 || step >= 1e7
                ? cv_scratch_format(scratch, "%.6g", fabs(value))
                : cv_scratch_format(scratch, "%s", cv_decimal_fixed(fabs(value), decimals).text);
        axis->ticks[axis->count] = value;
        axis->labels[axis->count++] =
            value < 0 ? cv_scratch_format(scratch, "−%s", digits) : digits;
    }
}

cv_axis cv_linear_axis(cv_scratch *scratch, cv_range range, const char *title)
{
    if (!(range.low <= range.high)) {
        range = (cv_range){0, 1};
    }
    double size = fmax(fabs(range.low), fabs(range.high));
    if (size < 1e-100) {
        range = (cv_range){0, 1};
    } else if (range.high - range.low < 1e-9 * size) {
        range = (cv_range){range.low - 0.1 * size, range.high + 0.1 * size};
    }
    double step = round_step(range.high - range.low);
    double first = floor(range.low / step + 1e-6);
    double last = ceil(range.high / step - 1e-6);
    cv_axis axis = {.title = title, .low = first * step, .high = last * step};
    for (int32_t i = 0; i <= last - first; i++) {
        add_tick(scratch, &axis, (first + i) * step, step);
    }
    return axis;
}

cv_axis cv_logarithmic_axis(cv_scratch *scratch, cv_range range, const char *title)
{
    range = (cv_range){fmax(range.low, 1e-6), fmin(range.high, 1e6)};
    if (!(range.high > 3 * range.low)) {
        cv_axis axis = cv_linear_axis(scratch, range, title);
        axis.logarithmic = axis.low > 0;
        return axis;
    }
    static const double leads[] = {1, 2, 5};
    cv_axis axis = {title, range.low / 1.1, range.high * 1.1, .logarithmic = true};
    for (int32_t power = -6; power <= 6; power++) {
        for (int32_t i = 0; i < (range.high > 300 * range.low ? 1 : 3); i++) {
            double value = leads[i] * pow(10, power);
            if (value >= axis.low && value <= axis.high) {
                add_tick(scratch, &axis, value, value);
            }
        }
    }
    return axis;
}

cv_axis cv_category_axis(const char *const *labels, int64_t count, const char *title)
{
    cv_axis axis = {.title = title, .low = -0.5, .high = CV_MAX(count, 1) - 0.5};
    for (int64_t i = 0; i < count; i += 1 + (count - 1) / CV_MOST_TICKS) {
        axis.ticks[axis.count] = i;
        axis.labels[axis.count++] = labels[i];
    }
    return axis;
}

/* From 0 to 1 along the axis, and beyond. */
static double share(const cv_axis *axis, double value)
{
    double part = axis->logarithmic
                      ? log(fmax(value, 1e-300) / axis->low) / log(axis->high / axis->low)
                      : (value - axis->low) / (axis->high - axis->low);
    return isnan(value) ? NAN : fmin(fmax(part, -1e6), 1e6);
}

static double clamped(double part)
{
    return fmin(fmax(part, 0), 1);
}

static bool is_inside(double part)
{
    return part >= -1e-9 && part <= 1 + 1e-9;
}

static double across(const cv_panel *panel, double part)
{
    return panel->left + clamped(part) * (panel->right - panel->left);
}

static double down(const cv_panel *panel, double part)
{
    return panel->bottom - clamped(part) * (panel->bottom - panel->top);
}

double cv_panel_x(const cv_panel *panel, double x)
{
    return across(panel, share(&panel->x, x));
}

double cv_panel_y(const cv_panel *panel, double y)
{
    return down(panel, share(&panel->y, y));
}

static double widest_label(const cv_axis *axis)
{
    double widest = 0;
    for (int32_t i = 0; i < axis->count; i++) {
        widest = fmax(widest, cv_text_width(axis->labels[i]));
    }
    return fmin(widest, 110);
}

void cv_panel_grid(const cv_panel *panel, double top, double bottom)
{
    cv_path_begin(panel->canvas);
    for (int32_t i = 0; i < panel->x.count; i++) {
        cv_path_add(panel->canvas, 'M', cv_panel_x(panel, panel->x.ticks[i]), top);
        cv_path_add(panel->canvas, 'L', cv_panel_x(panel, panel->x.ticks[i]), bottom);
    }
    cv_path_stroke(panel->canvas, (cv_pen){CV_FAINT, .width = 1});
}

cv_panel cv_panel_add(cv_canvas *canvas, cv_axis x, cv_axis y, double height)
{
    double labels = fmax(widest_label(&y), 30);
    cv_panel panel = {canvas,
                      x,
                      y,
                      .left = round(CV_MARGIN + CV_LINE + labels + 2 * TICK),
                      .right = canvas->width - 2 * CV_MARGIN,
                      .top = canvas->bottom + CV_MARGIN};
    panel.bottom = panel.top + (height > 0 ? height : panel.right - panel.left);
    cv_panel_grid(&panel, panel.top, panel.bottom);
    for (int32_t i = 0; i < y.count; i++) {
        double at = cv_panel_y(&panel, y.ticks[i]);
        cv_draw_line(canvas, panel.left, at, panel.right, at, (cv_pen){CV_FAINT, .width = 1});
        cv_draw_line(canvas, panel.left - TICK, at, panel.left, at, (cv_pen){CV_GREY, .width = 1});
        cv_draw_text(canvas, panel.left - 2 * TICK, at, y.labels[i], CV_END, labels);
    }
    cv_draw_box(canvas, panel.left, panel.top, panel.right, panel.bottom,
                (cv_pen){CV_GREY, .width = 1});
    cv_draw_text(canvas, CV_MARGIN + CV_FONT / 2, (panel.top + panel.bottom) / 2, y.title,
                 CV_MIDDLE | CV_UPWARDS, panel.bottom - panel.top);
    canvas->bottom = panel.bottom;
    return panel;
}

void cv_panel_add_x_axis(const cv_panel *panel)
{
    cv_canvas *canvas = panel->canvas;
    const cv_axis *axis = &panel->x;
    cv_pen pen = {CV_GREY, .width = 1};
    double y = canvas->bottom;
    cv_draw_line(canvas, panel->left, y, panel->right, y, pen);
    double widest = widest_label(axis);
    double gap = INFINITY;
    for (int32_t i = 1; i < axis->count; i++) {
        gap = fmin(gap, cv_panel_x(panel, axis->ticks[i]) - cv_panel_x(panel, axis->ticks[i - 1]));
    }
    /* Labels that would crowd are passed over evenly, and one that would leave the figure goes. */
    int32_t every = (int32_t)fmax(fmin(ceil((widest + 2 * TICK) / gap), CV_MOST_TICKS), 1);
    for (int32_t i = 0; i < axis->count; i++) {
        double x = cv_panel_x(panel, axis->ticks[i]);
        double half = fmin(cv_text_width(axis->labels[i]), widest) / 2;
        cv_draw_line(canvas, x, y, x, y + TICK, pen);
        if (i % every == 0 && x + half <= canvas->width && x >= half) {
            cv_draw_text(canvas, x, y + TICK + CV_LINE / 2 + 1, axis->labels[i], CV_MIDDLE, widest);
        }
    }
    canvas->bottom += TICK + CV_LINE + 2;
    cv_add_line(canvas, (panel->left + panel->right) / 2, axis->title, CV_MIDDLE);
    canvas->bottom += TICK;
}

cv_points cv_points_of(cv_scratch *scratch, cv_rows rows, const char *x, const char *y)
{
    int64_t count = rows.count;
    double *values = cv_scratch_allocate(scratch, 4 * count, sizeof *values);
    if (!values) {
        return (cv_points){0};
    }
    cv_points points = {values, values + count, values + 2 * count, values + 3 * count, count};
    const char *lower = cv_scratch_format(scratch, "%s_lower", y);
    bool named = calibval_table_find_column(rows.table, lower) >= 0;
    const char *upper = named ? cv_scratch_format(scratch, "%s_upper", y) : "upper";
    for (int64_t i = 0; i < count; i++) {
        points.x[i] = x ? cv_rows_number(rows, x, i) : (double)i;
        points.y[i] = cv_rows_number(rows, y, i);
        points.lower[i] = cv_rows_number(rows, named ? lower : "lower", i);
        points.upper[i] = cv_rows_number(rows, upper, i);
    }
    return points;
}

/* Follows a line in shares of the axes. Outside the panel an outline lifts, and an area runs along
 * the edge. */
typedef struct trace {
    const cv_panel *panel;
    bool area;
    bool started;
    double x;
    double y;
} trace;

static void trace_add(const trace *self, char command, double x, double y)
{
    cv_path_add(self->panel->canvas, command, across(self->panel, x), down(self->panel, y));
}

static void trace_to(trace *self, double x, double y, bool last)
{
    x = share(&self->panel->x, x);
    y = share(&self->panel->y, y);
    if (isnan(x) || isnan(y)) {
        self->started = false;
        return;
    }
    /* Points less than a unit apart add nothing to the picture. */
    if (self->started && !last && fabs(x - self->x) + fabs(y - self->y) < 0.002) {
        return;
    }
    bool drawing = self->started && (self->area || is_inside(self->y));
    for (int32_t i = 0; self->started && i < 2; i++) {
        double edge = y > self->y ? i : 1 - i;
        bool was_out = edge > 0 ? self->y > 1 + 1e-9 : self->y < -1e-9;
        bool is_out = edge > 0 ? y > 1 + 1e-9 : y < -1e-9;
        if (was_out != is_out) {
            trace_add(self, drawing ? 'L' : 'M',
                      self->x + (x - self->x) * clamped((edge - self->y) / (y - self->y)), edge);
            drawing = self->area || was_out;
        }
    }
    if (self->area || is_inside(y)) {
        trace_add(self, drawing ? 'L' : 'M', x, y);
    }
    *self = (trace){self->panel, self->area, true, x, y};
}

void cv_panel_curve(const cv_panel *panel, cv_points points, cv_pen pen)
{
    trace line = {panel};
    cv_path_begin(panel->canvas);
    for (int64_t i = 0; i < points.count; i++) {
        bool shown = is_inside(share(&panel->x, points.x[i]));
        trace_to(&line, shown ? points.x[i] : NAN, points.y[i], i + 1 == points.count);
    }
    cv_path_stroke(panel->canvas, pen);
}

static bool has_interval(const cv_panel *panel, cv_points points, int64_t i)
{
    return is_inside(share(&panel->x, points.x[i])) && !isnan(points.lower[i]) &&
           !isnan(points.upper[i]);
}

void cv_panel_band(const cv_panel *panel, cv_points points, cv_pen pen)
{
    cv_path_begin(panel->canvas);
    for (int64_t start = 0, end = 0; start < points.count; start = ++end) {
        trace edge = {panel, .area = true};
        for (; end < points.count && has_interval(panel, points, end); end++) {
            trace_to(&edge, points.x[end], points.upper[end], false);
        }
        for (int64_t i = end - 1; i >= start; i--) {
            trace_to(&edge, points.x[i], points.lower[i], i == start);
        }
    }
    cv_path_fill(panel->canvas, pen);
}

void cv_panel_whiskers(const cv_panel *panel, cv_points points, cv_pen pen)
{
    cv_path_begin(panel->canvas);
    for (int64_t i = 0; i < points.count; i++) {
        if (has_interval(panel, points, i)) {
            double x = cv_panel_x(panel, points.x[i]);
            cv_path_add(panel->canvas, 'M', x, cv_panel_y(panel, points.lower[i]));
            cv_path_add(panel->canvas, 'L', x, cv_panel_y(panel, points.upper[i]));
        }
    }
    cv_path_stroke(panel->canvas, (cv_pen){pen.colour, .width = 1.2});
}

void cv_panel_markers(const cv_panel *panel, cv_points points, cv_pen pen)
{
    for (int64_t i = 0; i < points.count; i++) {
        double x = share(&panel->x, points.x[i]);
        double y = share(&panel->y, points.y[i]);
        if (is_inside(x) && is_inside(y)) {
            cv_draw_marker(panel->canvas, across(panel, x), down(panel, y), pen);
        }
    }
}

void cv_panel_reference(const cv_panel *panel, double intercept, double slope)
{
    double x[] = {panel->x.low, panel->x.high};
    double y[] = {intercept + slope * x[0], intercept + slope * x[1]};
    cv_panel_curve(panel, (cv_points){x, y, .count = 2}, CV_REFERENCE_PEN);
}
