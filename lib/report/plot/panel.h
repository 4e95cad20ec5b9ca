/* Axes, and drawing in the data's units. Whatever falls outside a panel is cut at its edge. */
#ifndef CV_REPORT_PLOT_PANEL_H
#define CV_REPORT_PLOT_PANEL_H

#include <math.h>

#include "report/plot/canvas.h"

typedef struct cv_range {
    double low;
    double high;
} cv_range;

#define CV_EMPTY_RANGE ((cv_range){INFINITY, -INFINITY})

/* Both pass over NaN. */
void cv_range_add(cv_range *range, double value);
void cv_range_add_column(cv_range *range, cv_rows rows, const char *column);

enum { CV_MOST_TICKS = 24 };

typedef struct cv_axis {
    const char *title;
    double low;
    double high;
    bool logarithmic;
    double ticks[CV_MOST_TICKS];
    const char *labels[CV_MOST_TICKS];
    int32_t count;
} cv_axis;

/* The range, widened to round numbers. */
cv_axis cv_linear_axis(cv_scratch *scratch, cv_range range, const char *title);
cv_axis cv_logarithmic_axis(cv_scratch *scratch, cv_range range, const char *title);

/* Places 0 to `count` - 1, which `labels` name. */
cv_axis cv_category_axis(const char *const *labels, int64_t count, const char *title);

typedef struct cv_panel {
    cv_canvas *canvas;
    cv_axis x;
    cv_axis y;
    double left;
    double right;
    double top;
    double bottom;
} cv_panel;

/* Adds a panel with its grid and its y axis to the foot of the figure. A `height` of 0 makes it
 * square. */
cv_panel cv_panel_add(cv_canvas *canvas, cv_axis x, cv_axis y, double height);

/* Draws the grid lines of x between two heights. */
void cv_panel_grid(const cv_panel *panel, double top, double bottom);

/* Adds the x axis, with its labels and title, to the foot of the figure. */
void cv_panel_add_x_axis(const cv_panel *panel);

/* A value's place in the figure, stopped at the panel's edge. */
double cv_panel_x(const cv_panel *panel, double x);
double cv_panel_y(const cv_panel *panel, double y);

/* Points in the data's units; NaN breaks a line. `lower` and `upper` bound y. */
typedef struct cv_points {
    double *x;
    double *y;
    double *lower;
    double *upper;
    int64_t count;
} cv_points;

/* The interval is in the columns Y_lower and Y_upper, or else lower and upper. With a NULL `x`,
 * the points are at 0, 1, 2 and so on. */
cv_points cv_points_of(cv_scratch *scratch, cv_rows rows, const char *x, const char *y);

void cv_panel_curve(const cv_panel *panel, cv_points points, cv_pen pen);
void cv_panel_band(const cv_panel *panel, cv_points points, cv_pen pen);
void cv_panel_whiskers(const cv_panel *panel, cv_points points, cv_pen pen);
void cv_panel_markers(const cv_panel *panel, cv_points points, cv_pen pen);

/* The line y = intercept + slope x. */
void cv_panel_reference(const cv_panel *panel, double intercept, double slope);

/* The pen of that line. */
#define CV_REFERENCE_PEN ((cv_pen){CV_GREY, "4 4", 1})

#endif
