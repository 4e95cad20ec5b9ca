/* The list of plots, and what they share. */
#include "report/plot/plots.h"

#include <calibval/report.h>

#include "report/view.h"
#include "report/wording.h"

typedef struct plot_kind {
    const char *name;
    const char *table;
    const char *column; /* must have a value */
    void (*draw)(cv_canvas *canvas, cv_rows rows);
} plot_kind;

/* In order of importance. Where a name is repeated, the first table with values serves. */
static const plot_kind kinds[] = {
    {"drift", "windows", "estimate", cv_plot_drift},
    {"cusum", "cusum", "higher", cv_plot_cusum},
    {"calibration", "calibration_curve", "observed", cv_plot_calibration},
    {"calibration", "calibration_groups", "observed", cv_plot_group_scatter},
    {"decision_curve", "decision_curve", "net_benefit", cv_plot_decision_curve},
    {"roc", "roc_curve", "sensitivity", cv_plot_roc},
    {"predictions", "distribution", "count", cv_plot_predictions},
    {"linear_predictor", "distribution", "count", cv_plot_linear_predictor},
    {"calibration_groups", "calibration_groups", "observed", cv_plot_group_scatter},
    {"calibration_bars", "calibration_groups", "observed", cv_plot_group_bars},
    {"calibration_lines", "calibration_groups", "observed", cv_plot_group_lines},
    {"risk_groups", "risk_group_curves", "observed", cv_plot_risk_groups},
    {"horizons", "measures", "horizon", cv_plot_horizons},
    {"subgroups", "subgroups", "estimate", cv_plot_subgroups},
    {"subgroup_calibration", "subgroup_calibration_curve", "observed", cv_plot_calibration},
    {"subgroup_decision_curve", "subgroup_decision_curve", "net_benefit", cv_plot_decision_curve},
    {"subgroup_roc", "subgroup_roc_curve", "sensitivity", cv_plot_roc},
    {"sites", "sites", "estimate", cv_plot_sites},
    {"comparison", "comparison", "estimate", cv_plot_comparison},
    {"comparison_decision_curve", "comparison_decision_curve", "estimate",
     cv_plot_decision_difference},
    {"measures", "measures", "estimate", cv_plot_measures},
    {"folds", "folds", "estimate", cv_plot_folds},
    {"instability", "instability", "predicted", cv_plot_instability},
    {"selection", "selection", "frequency", cv_plot_selection},
    {"coefficients", "coefficients", "estimate", cv_plot_coefficients},
    {"sample_size", "sample_size", "n", cv_plot_sample_size},
};

static bool has_several_horizons(cv_rows rows)
{
    cv_range horizons = CV_EMPTY_RANGE;
    cv_range_add_column(&horizons, rows, "horizon");
    return horizons.low < horizons.high;
}

/* Counts alone make no plot. */
static bool has_estimate(cv_rows rows)
{
    for (int64_t i = 0; i < rows.count; i++) {
        if (!isnan(cv_rows_number(rows, "estimate", i)) &&
            !cv_name_among(cv_rows_text(rows, "measure", i), "n events")) {
            return true;
        }
    }
    return false;
}

static bool can_draw(const calibval_result *result, const plot_kind *kind)
{
    cv_rows rows = cv_rows_of(result, kind->table);
    if (kind->draw == cv_plot_predictions || kind->draw == cv_plot_linear_predictor) {
        return cv_rows_find(rows, "scale",
                            kind->draw == cv_plot_predictions ? "predicted" : "linear") >= 0;
    }
    if (kind->draw == cv_plot_horizons) {
        return has_several_horizons(rows) && has_estimate(rows);
    }
    return cv_text_is(kind->column, "estimate") ? has_estimate(rows)
                                                : cv_rows_have(rows, kind->column);
}

static int32_t list_plots(const calibval_result *result, const plot_kind **list)
{
    int32_t count = 0;
    for (int32_t i = 0; i < CV_LENGTH(kinds); i++) {
        if (can_draw(result, &kinds[i]) &&
            (count == 0 || !cv_text_is(list[count - 1]->name, kinds[i].name))) {
            list[count++] = &kinds[i];
        }
    }
    return count;
}

int32_t calibval_result_plot_count(const calibval_result *result)
{
    const plot_kind *list[CV_LENGTH(kinds)];
    return result ? list_plots(result, list) : -1;
}

const char *calibval_result_plot_name(const calibval_result *result, int32_t plot)
{
    const plot_kind *list[CV_LENGTH(kinds)];
    return result && plot >= 0 && plot < list_plots(result, list) ? list[plot]->name : NULL;
}

void cv_plot_draw(cv_canvas *canvas, const char *name)
{
    for (int32_t i = 0; i < CV_LENGTH(kinds); i++) {
        if (cv_text_is(kinds[i].name, name) && can_draw(canvas->result, &kinds[i])) {
            kinds[i].draw(canvas, cv_rows_of(canvas->result, kinds[i].table));
            return;
        }
    }
}

static calibval_status refuse_plot(const calibval_result *result, const char *name,
                                   calibval_error *error)
{
    const plot_kind *list[CV_LENGTH(kinds)];
    cv_suggestion nearest = {.wanted = name};
    char names[600] = "";
    for (int32_t i = 0, count = list_plots(result, list); i < count; i++) {
        size_t used = strlen(names);
        cv_suggestion_offer(&nearest, list[i]->name);
        cv_format(names + used, sizeof names - used, "%s%s", i > 0 ? ", " : "", list[i]->name);
    }
    for (int32_t i = 0; i < CV_LENGTH(kinds); i++) {
        if (cv_text_is(kinds[i].name, name)) {
            return CV_FAIL(
                error, CALIBVAL_NOT_FOUND,
                "the plot \"%s\" needs values in the table \"%s\" that the result lacks; "
                "it can draw %s",
                name, kinds[i].table, *names ? names : "none");
        }
    }
    return CV_FAIL(error, CALIBVAL_NOT_FOUND,
                   "there is no plot \"%.100s\"; the result can draw %s%s", name,
                   *names ? names : "none", cv_suggestion_text(&nearest));
}

calibval_status calibval_result_plot(const calibval_result *result, const char *name, char **svg,
                                     calibval_error *error)
{
    CV_REQUIRE(error, svg);
    *svg = NULL;
    CV_REQUIRE(error, result);
    CV_REQUIRE(error, name);
    cv_scratch scratch = {0};
    cv_canvas canvas = {&scratch, result};
    cv_plot_draw(&canvas, name);
    cv_buffer out = {.failed = scratch.failed};
    if (canvas.count > 0) {
        cv_figures_write(&canvas, 0, canvas.count, &out);
    }
    calibval_status status = canvas.count > 0 || out.failed ? cv_buffer_finish(&out, svg)
                                                            : refuse_plot(result, name, error);
    cv_buffer_free(&canvas.out);
    cv_arena_free(&scratch.arena);
    return cv_error_finish(error, status);
}

void cv_plot_overlays(cv_canvas *canvas, cv_rows rows, const char *facet_keys,
                      const char *series_keys, void (*draw)(cv_canvas *, const cv_overlay *))
{
    cv_scratch *scratch = canvas->scratch;
    cv_groups facets = cv_rows_group(scratch, rows, facet_keys);
    const char *facet_label_keys = cv_varying_keys(scratch, rows, facet_keys);
    const char *label_keys = cv_varying_keys(scratch, rows, series_keys);
    if (cv_name_among("level", series_keys)) {
        facet_label_keys = cv_join(scratch, facet_label_keys, " ", "by");
        label_keys = "level";
    }
    for (int64_t i = 0; i < facets.count; i++) {
        cv_groups all = cv_rows_group(scratch, facets.items[i], series_keys);
        int64_t figures = (all.count + CV_PEN_COUNT - 1) / CV_PEN_COUNT;
        for (int64_t figure = 0; figure < figures; figure++) {
            if (canvas->count == CV_MOST_FIGURES) {
                canvas->omitted++;
                continue;
            }
            cv_overlay overlay = {.subtitle =
                                      cv_row_label(scratch, facets.items[i], 0, facet_label_keys)};
            for (int64_t j = figure * all.count / figures; j < (figure + 1) * all.count / figures;
                 j++, overlay.count++) {
                overlay.series[overlay.count] =
                    (cv_series){all.items[j], cv_row_label(scratch, all.items[j], 0, label_keys),
                                cv_series_pen(overlay.count)};
            }
            draw(canvas, &overlay);
        }
    }
}

void cv_plot_curves(cv_canvas *canvas, cv_rows rows, void (*draw)(cv_canvas *, const cv_overlay *))
{
    if (cv_rows_have(rows, "level")) {
        cv_plot_overlays(canvas, rows, "by model horizon", "level", draw);
    } else if (cv_name_among("model", cv_varying_keys(canvas->scratch, rows, "model"))) {
        cv_plot_overlays(canvas, rows, "horizon", "model", draw);
    } else {
        cv_plot_overlays(canvas, rows, "", "horizon", draw);
    }
}

cv_rows cv_plot_companion(cv_canvas *canvas, cv_rows series, const char *name)
{
    if (cv_rows_have(series, "level")) {
        name = cv_text_is(name, "measures")
                   ? "subgroups"
                   : cv_scratch_format(canvas->scratch, "subgroup_%s", name);
    }
    return cv_rows_like(canvas->scratch, cv_rows_of(canvas->result, name), series, 0,
                        "by level model horizon");
}

void cv_overlay_range(cv_range *range, const cv_overlay *overlay, const char *column)
{
    for (int32_t i = 0; i < overlay->count; i++) {
        cv_range_add_column(range, overlay->series[i].rows, column);
    }
}

cv_pen cv_band_pen(const cv_overlay *overlay, int32_t series, cv_points points)
{
    cv_pen pen = overlay->series[series].pen;
    pen.marker = CV_NO_MARKER;
    for (int64_t i = 0; overlay->count <= 3 && i < points.count; i++) {
        if (points.lower[i] < points.upper[i]) {
            pen.shade = overlay->count == 1 ? 0.2 : 0.13;
        }
    }
    return pen;
}

const char *cv_plot_quantity(cv_canvas *canvas, const cv_overlay *overlay, const char *lead)
{
    cv_scratch *scratch = canvas->scratch;
    if (cv_option_is(canvas->result, "type", "continuous")) {
        return cv_join(scratch, lead, " ", cv_option_or(canvas->result, "outcome", "outcome"));
    }
    cv_range horizons = CV_EMPTY_RANGE;
    cv_overlay_range(&horizons, overlay, "horizon");
    if (horizons.low > horizons.high &&
        cv_parse_number(cv_option_or(canvas->result, "horizon", ""), &horizons.low)) {
        horizons.high = horizons.low;
    }
    const char *unit = cv_result_option(canvas->result, "time_unit");
    return horizons.low != horizons.high ? cv_join(scratch, lead, " ", "risk")
           : unit ? cv_scratch_format(scratch, "%s risk by %.10g %s", lead, horizons.low, unit)
                  : cv_scratch_format(scratch, "%s risk by time %.10g", lead, horizons.low);
}

const char *cv_plot_with_interval(cv_canvas *canvas, const char *label, bool interval)
{
    return interval ? cv_scratch_format(canvas->scratch, "%s, %s", label,
                                        cv_interval_heading(cv_result_level(canvas->result)).text)
                    : label;
}
