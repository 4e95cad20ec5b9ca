#include "report/html/disclosure.h"
#include "results.h"

/* Replaces the result with what a page may show of it. */
static cv_disclosure disclose(calibval_result *result, double minimum)
{
    cv_scratch scratch = {0};
    cv_disclosure safe;
    assert_ok(cv_disclose(&scratch, result, minimum, &safe));
    cv_arena_free(&scratch.arena);
    calibval_result_free(result);
    return safe;
}

static void assert_table(cv_disclosure safe, const char *name, const char *wanted)
{
    char *text;
    assert_ok(calibval_result_format(safe.result, "csv", name, &text, &test_error));
    assert_string_equal(strchr(text, '\n') + 1, wanted);
    calibval_text_free(text);
}

static void small_exclusions_cannot_be_worked_out(void **state)
{
    (void)state;
    calibval_result *result = result_of("external", "binary");
    add_rows(result, "rows", "step,rows", "read,503|missing,3|used,500");
    add_rows(result, "missing", "column,missing,share", "a,3,0.006|b,250,0.5|c,498,0.996");
    add_rows(result, "predictions", "row,predicted", "1,0.5");
    cv_result_add_note(result, "Missing values removed 3 of 503 rows (a).");
    cv_disclosure safe = disclose(result, 10);
    assert_table(safe, "rows", "read,about 500\nmissing,fewer than 10\nused,500\n");
    assert_table(safe, "missing", "a,fewer than 10\nb,250 (50%)\nc,nearly all\n");
    assert_int_equal(calibval_result_note_count(safe.result), 0);
    assert_null(calibval_result_find_table(safe.result, "predictions"));
    calibval_result_free(safe.result);
}

static void small_groups_merge(void **state)
{
    (void)state;
    for (int minimum = 0; minimum <= 10; minimum += 10) {
        calibval_result *result = result_of("external", "binary");
        add_rows(result, "calibration_groups", "group,n,events,predicted,observed,lower,upper",
                 "1,100,4,0.05,0.04,0.01,0.1|2,100,8,0.1,0.08,0.04,0.16|3,100,30,0.3,0.3,0.2,0.4|"
                 "4,100,60,0.6,0.6,0.5,0.7|5,100,95,0.9,0.95,0.9,0.98");
        cv_disclosure safe = disclose(result, minimum);
        assert_int_equal(cv_rows_of(safe.result, "calibration_groups").count, minimum ? 3 : 5);
        assert_int_equal(safe.merged_groups, minimum > 0);
        if (minimum > 0) {
            const char *const columns[] = {"n",        "events", "predicted",
                                           "observed", "lower",  "upper"};
            const double wanted[] = {200, 12, 0.075, 0.06, 0.06 - 0.05 / 2, 0.06 + 0.1 / 2};
            for (int i = 0; i < CV_LENGTH(columns); i++) {
                assert_close(
                    test_cell(safe.result, "calibration_groups", "groups", "1–2", columns[i]),
                    wanted[i], 1e-14);
            }
            assert_close(test_cell(safe.result, "calibration_groups", "groups", "4–5", "events"),
                         155, 0);
        }
        calibval_result_free(safe.result);
    }
}

static void bars_widen_and_points_thin(void **state)
{
    (void)state;
    calibval_result *result = result_of("monitor", "binary");
    add_rows(
        result, "distribution", "outcome,from,to,count",
        "event,0,1,0|event,1,2,4|event,2,3,7|event,3,4,20|event,4,5,1|event,5,6,0|competing,0,1,9");
    add_rows(result, "cusum", "index", "4|8|12|16|20|24");
    add_rows(result, "risk_group_curves", "time,at_risk", "1,10|2,9");
    cv_disclosure safe = disclose(result, 10);
    assert_table(safe, "distribution", "event,1,3,11\nevent,3,5,21\n");
    assert_table(safe, "cusum", "12\n24\n");
    assert_table(safe, "risk_group_curves", "1,10\n");
    calibval_result_free(safe.result);
}

static void a_small_subgroup_leaves_no_trace(void **state)
{
    (void)state;
    calibval_result *result = result_of("external", "binary");
    add_rows(result, "subgroups", "by,level,measure,estimate",
             "x,a,n,200|x,a,events,50|x,b,n,100|x,b,events,30|x,b,c_statistic,0.7|x,c,n,40|x,c,"
             "events,35");
    add_rows(result, "subgroup_roc_curve", "by,level,sensitivity", "x,a,1|x,c,1");
    add_rows(result, "windows", "window,measure,estimate", "May,n,3|May,brier,0.1");
    cv_result_add_note(result, "For subgroup c: something.");
    cv_disclosure safe = disclose(result, 10);
    assert_table(safe, "subgroups", "x,a,n,200\nx,a,events,50\nx,b,c_statistic,0.7\n");
    assert_table(safe, "subgroup_roc_curve", "x,a,1\n");
    assert_table(safe, "windows", "May,n,suppressed\nMay,brier,suppressed\n");
    assert_int_equal(calibval_result_note_count(safe.result), 0);
    calibval_result_free(safe.result);
}

static void rates_give_no_small_count_away(void **state)
{
    (void)state;
    calibval_result *result = result_of("external", "binary");
    add_rows(result, "measures", "measure,estimate", "n,1000");
    add_rows(result, "decision_curve", "threshold,alert_rate,ppv,npv,net_benefit",
             "0.1,0.8,0.25,0.99,0.13|0.3,0.2,0.5,0.9,0.06|0.9,0.005,1,0.8,0.005");
    cv_disclosure safe = disclose(result, 10);
    cv_rows curve = cv_rows_of(safe.result, "decision_curve");
    assert_close(cv_rows_number(curve, "net_benefit", 0), 0.13, 0);
    assert_close(cv_rows_number(curve, "net_benefit", 2), NAN, 0);
    assert_close(cv_rows_number(curve, "npv", 0), NAN, 0);
    assert_close(cv_rows_number(curve, "npv", 1), 0.9, 0);
    calibval_result_free(safe.result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_exclusions_cannot_be_worked_out),
                                       cmocka_unit_test(small_groups_merge),
                                       cmocka_unit_test(bars_widen_and_points_thin),
                                       cmocka_unit_test(a_small_subgroup_leaves_no_trace),
                                       cmocka_unit_test(rates_give_no_small_count_away)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
