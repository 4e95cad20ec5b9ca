/* The plots. Each draws figures from one table of a result, and the tables that go with it. */
#ifndef CV_REPORT_PLOT_PLOTS_H
#define CV_REPORT_PLOT_PLOTS_H

#include "report/plot/panel.h"

/* Draws the plot called `name`, if the canvas's result has what it needs. */
void cv_plot_draw(cv_canvas *canvas, const char *name);

typedef struct cv_series {
    cv_rows rows;
    const char *label; /* empty if it is the only one */
    cv_pen pen;
} cv_series;

/* What one figure overlays. */
typedef struct cv_overlay {
    cv_series series[CV_PEN_COUNT];
    int32_t count;
    const char *subtitle;
} cv_overlay;

/* Calls `draw` for each group of rows that agree in `facet_keys`, with a series for each value of
 * `series_keys`. Series that outnumber the pens spread over more figures. */
void cv_plot_overlays(cv_canvas *canvas, cv_rows rows, const char *facet_keys,
                      const char *series_keys, void (*draw)(cv_canvas *, const cv_overlay *));

/* The same for a curve: models and horizons overlay, or else the levels of a subgroup. */
void cv_plot_curves(cv_canvas *canvas, cv_rows rows, void (*draw)(cv_canvas *, const cv_overlay *));

/* The rows of the table `name`, or of its subgroups' table, that belong with a series. */
cv_rows cv_plot_companion(cv_canvas *canvas, cv_rows series, const char *name);

/* Adds a column of every series to a range. */
void cv_overlay_range(cv_range *range, const cv_overlay *overlay, const char *column);

/* A series' pen for its band, which is none when more would hide each other. */
cv_pen cv_band_pen(const cv_overlay *overlay, int32_t series, cv_points points);

/* An axis title such as "Predicted risk by time 5" or "Observed hba1c". */
const char *cv_plot_quantity(cv_canvas *canvas, const cv_overlay *overlay, const char *lead);

/* `label`, and that it comes with an interval if `interval` is set. */
const char *cv_plot_with_interval(cv_canvas *canvas, const char *label, bool interval);

/* Adds beneath a panel the distribution of the predictions behind a series. */
void cv_plot_distribution_strip(const cv_panel *panel, const cv_series *series);

void cv_plot_calibration(cv_canvas *canvas, cv_rows rows);
void cv_plot_group_scatter(cv_canvas *canvas, cv_rows rows);
void cv_plot_group_bars(cv_canvas *canvas, cv_rows rows);
void cv_plot_group_lines(cv_canvas *canvas, cv_rows rows);
void cv_plot_risk_groups(cv_canvas *canvas, cv_rows rows);
void cv_plot_decision_curve(cv_canvas *canvas, cv_rows rows);
void cv_plot_decision_difference(cv_canvas *canvas, cv_rows rows);
void cv_plot_roc(cv_canvas *canvas, cv_rows rows);
void cv_plot_instability(cv_canvas *canvas, cv_rows rows);
void cv_plot_predictions(cv_canvas *canvas, cv_rows rows);
void cv_plot_linear_predictor(cv_canvas *canvas, cv_rows rows);
void cv_plot_horizons(cv_canvas *canvas, cv_rows rows);
void cv_plot_drift(cv_canvas *canvas, cv_rows rows);
void cv_plot_cusum(cv_canvas *canvas, cv_rows rows);
void cv_plot_measures(cv_canvas *canvas, cv_rows rows);
void cv_plot_subgroups(cv_canvas *canvas, cv_rows rows);
void cv_plot_sites(cv_canvas *canvas, cv_rows rows);
void cv_plot_folds(cv_canvas *canvas, cv_rows rows);
void cv_plot_comparison(cv_canvas *canvas, cv_rows rows);
void cv_plot_coefficients(cv_canvas *canvas, cv_rows rows);
void cv_plot_selection(cv_canvas *canvas, cv_rows rows);
void cv_plot_sample_size(cv_canvas *canvas, cv_rows rows);

#endif
