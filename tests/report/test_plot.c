#include <stdlib.h>

#include "report/plot/panel.h"
#include "results.h"

static char *draw(const calibval_result *result, const char *name)
{
    char *svg;
    assert_ok(calibval_result_plot(result, name, &svg, &test_error));
    assert_lacks(svg, "nan");
    assert_lacks(svg, "inf ");
    return svg;
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++) {
        count++;
    }
    return count;
}

/* The first and last points of the first path whose attributes have `style`. */
static void find_ends(const char *svg, const char *style, double *ends)
{
    const char *at = strstr(svg, style);
    assert_non_null(at);
    while (strncmp(at, "d=\"M", 4) != 0) {
        at--;
    }
    char *next = (char *)at + 3;
    for (int i = 0; *next != '"'; i = 2) {
        ends[i] = strtod(next + 1, &next);
        ends[i + 1] = strtod(next, &next);
    }
}

static void calibration_is_square_and_true_to_scale(void **state)
{
    (void)state;
    calibval_result *result = result_of("external", "binary");
    add_rows(result, "calibration_curve", "predicted,observed,lower,upper",
             "0.1,0.2,0.1,0.3|0.4,0.3,0.2,0.9");
    add_rows(result, "measures", "measure,estimate,lower,upper", "calibration_slope,0.73,0.6,0.86");
    add_rows(result, "distribution", "scale,outcome,from,to,count",
             "predicted,event,0.1,0.4,5|predicted,no_event,0.1,0.2,9");
    char *svg = draw(result, "calibration");
    double ideal[4] = {0}, curve[4] = {0};
    find_ends(svg, "stroke-dasharray=\"4 4\"", ideal);
    find_ends(svg, "stroke=\"#0072b2\" stroke-width=\"2\"", curve);
    double side = ideal[2] - ideal[0];
    assert_true(side > 300);
    assert_close(ideal[1] - ideal[3], side, 1e-3);
    assert_close((curve[0] - ideal[0]) / side, 0.1 / 0.4, 1e-3);
    assert_close((ideal[1] - curve[1]) / side, 0.2 / 0.4, 1e-3);
    assert_close((ideal[1] - curve[3]) / side, 0.3 / 0.4, 1e-3);
    assert_has(svg, ">0.73 (0.60 to 0.86)<");
    assert_has(svg, ">Event<");
    assert_has(svg, ">No event<");
    calibval_text_free(svg);
    calibval_result_free(result);
}

static void each_table_has_its_plot(void **state)
{
    (void)state;
    /* The plot, its table, columns and rows, and something that it must show. */
    static const char *const cases[][5] = {
        {"calibration", "calibration_curve", "model,predicted,observed",
         "a,0.1,0.1|a,0.5,0.4|<b>,0.1,0.2|<b>,0.6,0.9", ">&lt;b&gt;<"},
        {"calibration", "calibration_curve", "predicted,observed,apparent",
         "0.1,0.1,0.1|0.5,0.4,0.5", ">Apparent<"},
        {"calibration_groups", "calibration_groups", "group,predicted,observed,lower,upper",
         "1,0.1,0.1,0,0.2", "Groups, 95% interval"},
        {"calibration_bars", "calibration_groups", "group,predicted,observed",
         "1,0.1,0.1|2,0.3,0.4", ">Expected<"},
        {"calibration_lines", "calibration_groups", "group,predicted,observed", "1,0.1,0.1|2,0.3,",
         ">Observed<"},
        {"decision_curve", "decision_curve", "horizon,threshold,net_benefit,net_benefit_all",
         "1,0.1,0.2,0.1|1,0.5,0.1,-3|5,0.1,0.3,0.2", "thin lines"},
        {"decision_curve", "decision_curve",
         "threshold,net_benefit,net_benefit_lower,net_benefit_upper,net_benefit_apparent",
         "0.1,0.2,0.1,0.3,0.25", ">Corrected, 95% interval<"},
        {"roc", "roc_curve", "sensitivity,specificity", "0,1|0.8,0.7|1,0", ">Chance<"},
        {"linear_predictor", "distribution", "scale,outcome,from,to,count",
         "linear,competing,-1,0,5|linear,competing,1,2,5|linear,censored,0,1,2",
         ">Competing event<"},
        {"risk_groups", "risk_group_curves", "group,time,observed,predicted",
         "1,0,0,|1,5,0.2,0.25|2,0,0,|2,5,0.5,0.4", ">group 2<"},
        {"horizons", "measures", "horizon,measure,estimate,lower,upper",
         "1,oe_ratio,1,0.9,1.1|5,oe_ratio,1.2,1,1.4", "O/E ratio by horizon"},
        {"drift", "windows", "window,from,measure,estimate",
         "2024-01-01 to 2024-03-31,January,brier,0.1|May,May,brier,0.2", ">January<"},
        {"cusum", "cusum", "index,date,higher,lower,limit,alarm", "1,May,0,0,5,0|9,June,6,0,5,1",
         "First alarm, June"},
        {"subgroups", "subgroups", "by,level,measure,estimate,lower,upper,status",
         "x,a,oe_ratio,1,.9,1.1,|x,c,oe_ratio,1,1e-9,1e9,|x,d,oe_ratio,,,,suppressed",
         ">suppressed<"},
        {"subgroup_roc", "subgroup_roc_curve", "by,level,sensitivity,specificity",
         "x,a,0,1|x,a,1,0", ">a<"},
        {"folds", "folds", "repeat,fold,measure,estimate", "1,1,r2,0.5|2,1,r2,0.4",
         "repeat 2, fold 1"},
        {"comparison", "comparison", "model,versus,measure,estimate,lower,upper",
         "a,b,r2,0.1,0.05,0.15", ">a less b<"},
        {"comparison_decision_curve", "comparison_decision_curve",
         "model,versus,threshold,estimate", "a,b,0.1,0.01|a,b,0.2,-0.01", ">a less b<"},
        {"measures", "measures", "measure,estimate,apparent", "c_statistic,0.7,0.8", ">Validated<"},
        {"instability", "instability", "predicted,lower,upper", "0.1,0.05,0.2|0.5,0.4,0.6",
         ">No change<"},
        {"selection", "selection", "term,frequency", "age,0.85", ">0.85<"},
        {"coefficients", "coefficients", "term,estimate,odds_ratio,ratio_lower,ratio_upper",
         "intercept,-3,,,|age,0.7,2,1.5,2.7", ">2.00 (1.50 to 2.70)<"},
        {"sample_size", "sample_size", "criterion,n", "slope,12345", ">12,345<"}};
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        calibval_result *result = result_of("external", "binary");
        add_rows(result, cases[i][1], cases[i][2], cases[i][3]);
        int listed = 0;
        for (int32_t j = 0; j < calibval_result_plot_count(result); j++) {
            listed += strcmp(calibval_result_plot_name(result, j), cases[i][0]) == 0;
        }
        assert_int_equal(listed, 1);
        char *svg = draw(result, cases[i][0]);
        assert_has(svg, cases[i][4]);
        calibval_text_free(svg);
        calibval_result_free(result);
    }
}

static void sites_end_with_the_pooled_value(void **state)
{
    (void)state;
    calibval_result *result = result_of("pool", "binary");
    add_rows(result, "sites", "site,measure,estimate,lower,upper", "a,c_statistic,0.7,0.6,0.8");
    add_rows(result, "pooled", "measure,estimate,lower,upper,prediction_lower,prediction_upper",
             "c_statistic,0.72,0.65,0.78,0.55,0.85");
    char *svg = draw(result, "sites");
    assert_has(svg, ">0.72 (0.65 to 0.78)<");
    assert_has(svg, ">0.72 (0.55 to 0.85)<");
    calibval_text_free(svg);
    calibval_result_free(result);
}

static void a_plot_has_a_greatest_size(void **state)
{
    (void)state;
    calibval_result *result = result_of("external", "binary");
    for (int i = 0; i < 40 * CV_PEN_COUNT; i++) {
        char row[220];
        cv_format(row, sizeof row, "%0100d,0,1|%0100d,1,0", i, i);
        row[0] = row[105] = 'm';
        add_rows(result, "roc_curve", "model,sensitivity,specificity", row);
    }
    char *svg = draw(result, "roc");
    assert_int_equal(count_of(svg, ">ROC curve</text>"), CV_MOST_FIGURES);
    assert_has(svg, "for lack of room: 4<");
    assert_has(svg, "0…0");
    calibval_text_free(svg);
    calibval_result_free(result);
}

static void pens_differ_without_colour(void **state)
{
    (void)state;
    for (int i = 0; i < CV_PEN_COUNT; i++) {
        for (int j = 0; j < i; j++) {
            assert_int_not_equal(cv_series_pen(i).marker, cv_series_pen(j).marker);
            assert_false(cv_text_is(cv_series_pen(i).dashes, cv_series_pen(j).dashes));
        }
    }
}

static void axes_hold_their_range(void **state)
{
    (void)state;
    static const cv_range ranges[] = {{0, 0.37},      {5, 5},      {0, 0},     {-3e-9, 7e-9},
                                      {1e6, 1e6 + 1}, {1e-4, 2e5}, {0.9, 1.1}, {0.3, 40}};
    cv_scratch scratch = {0};
    for (int i = 0; i < 2 * CV_LENGTH(ranges); i++) {
        cv_range range = ranges[i / 2];
        cv_axis axis = i % 2 && range.low > 0 ? cv_logarithmic_axis(&scratch, range, "")
                                              : cv_linear_axis(&scratch, range, "");
        assert_true(axis.low <= range.low && axis.high >= range.high && axis.count >= 2);
        for (int j = 1; j < axis.count; j++) {
            assert_true(axis.ticks[j] > axis.ticks[j - 1]);
            assert_string_not_equal(axis.labels[j], axis.labels[j - 1]);
        }
    }
    cv_arena_free(&scratch.arena);
}

static void a_plot_that_cannot_be_drawn_is_refused(void **state)
{
    (void)state;
    char *svg;
    calibval_result *result = result_of("external", "binary");
    add_rows(result, "roc_curve", "sensitivity,specificity", "0,1");
    assert_refused(calibval_result_plot(result, "rocc", &svg, &test_error), CALIBVAL_NOT_FOUND,
                   "did you mean \"roc\"");
    assert_refused(calibval_result_plot(result, "drift", &svg, &test_error), CALIBVAL_NOT_FOUND,
                   "\"windows\"");
    assert_null(calibval_result_plot_name(result, 1));
    calibval_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(calibration_is_square_and_true_to_scale),
                                       cmocka_unit_test(each_table_has_its_plot),
                                       cmocka_unit_test(sites_end_with_the_pooled_value),
                                       cmocka_unit_test(a_plot_has_a_greatest_size),
                                       cmocka_unit_test(pens_differ_without_colour),
                                       cmocka_unit_test(axes_hold_their_range),
                                       cmocka_unit_test(a_plot_that_cannot_be_drawn_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
