#include "results.h"

/* Frees the result. */
static char *page_of(calibval_result *result, const char *settings)
{
    char *html;
    const calibval_result *results[] = {result};
    calibval_validator *validator = settings ? test_validator(settings) : NULL;
    assert_ok(calibval_validator_report(validator, results, 1, &html, &test_error));
    calibval_validator_free(validator);
    calibval_result_free(result);
    return html;
}

static void each_result_has_the_right_sentence(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"calibration_slope,0.73,0.6,0.86,",
         "slope 0.73 (95% interval 0.60 to 0.86):</b> predictions are too extreme."},
        {"calibration_slope,1.4,1.2,1.6,", "</b> predictions are not extreme enough."},
        {"calibration_slope,0.8,0.5,1.1,",
         "too extreme, but the interval includes the ideal of 1."},
        {"calibration_slope,0.98,0.9,1.1,", "compatible with the ideal of 1."},
        {"calibration_slope,0.98,0.97,0.99,", "too extreme, if only slightly."},
        {"calibration_slope,0.98,,,", "close to the ideal of 1."},
        {"calibration_slope,0.7,,,", "chance cannot be ruled out."},
        {"calibration_slope,-0.5,-0.7,-0.3,", "higher predictions do not go with higher outcomes"},
        {"calibration_slope,,,,no spread", "slope withheld:</b> no spread."},
        {"oe_ratio,1.3,1.2,1.4,", "</b> predicted risks are too low on average."},
        {"oe_ratio,0.7,0.6,0.8,", "</b> predicted risks are too high on average."},
        {"calibration_in_the_large,0.3,0.2,0.4,", "</b> predictions are too low on average."},
        {"c_statistic,0.81,0.8,0.83,",
         "in 81% of pairs of patients with and without the event, the one with it"},
        {"c_harrell,0.4,,,", "worse than chance."},
        {"auc_t,0.7,,,", "in 70% of pairs of patients with and without the event by the horizon"},
        {"brier_scaled,-0.12,,,", "the squared error is 12% higher"},
        {"r2,0.3,,,", "the squared error is 30% lower"},
        {"rmse,2,,,", "typical size"},
        {"n,500,,,|events,40,,,", "Fewer than 100 patients are known to have the event"},
        {"n,500,,,|events,9,,,", "The results are suppressed"}};
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        calibval_result *result = result_of("external", "binary");
        add_rows(result, "measures", "measure,estimate,lower,upper,status", cases[i][0]);
        char *html = page_of(result, NULL);
        assert_has(html, cases[i][1]);
        calibval_text_free(html);
    }
}

static void net_benefit_must_beat_both_defaults(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0.1,0.2,0.2|0.2,0.15,0.1|0.3,0.1,-0.1|0.4,-0.01,-0.3", "from 20% to 30%."},
        {"0.1,0.3,0.2|0.2,0.1,0.1|0.3,0.1,-0.1", "at a threshold of 10%, and at some others."},
        {"0.1,0.1,0.2|0.3,0,-0.1", "at none of the thresholds"}};
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        calibval_result *result = result_of("external", "binary");
        add_rows(result, "measures", "measure,estimate", "brier,0.1");
        add_rows(result, "decision_curve", "threshold,net_benefit,net_benefit_all", cases[i][0]);
        char *html = page_of(result, NULL);
        assert_has(html, cases[i][1]);
        calibval_text_free(html);
    }
}

static void the_first_alarm_is_told(void **state)
{
    (void)state;
    calibval_result *result = result_of("monitor", "binary");
    add_rows(result, "measures", "measure,estimate", "brier,0.1");
    add_rows(result, "cusum", "index,date,higher,lower,alarm",
             "10,May,0,1,0|11,June,0,6,1|30,July,7,0,1");
    char *html = page_of(result, NULL);
    assert_has(html, "first raised an alarm at June, as outcomes were lower than predicted.");
    calibval_text_free(html);
}

static void methods_and_checklists_follow_the_options(void **state)
{
    (void)state;
    static const char *const options[][2] = {
        {"outcome", "<status>"}, {"time", "years"},         {"horizon", "5"},
        {"model", "cox"},        {"predictors", "age,sex"}, {"method", "bootstrap"},
        {"resamples", "200"},    {"select", "backward"},    {"seed", "77"},
        {"missing", "drop"}};
    calibval_result *result = result_of("internal", "survival");
    for (int i = 0; i < CV_LENGTH(options); i++) {
        cv_result_set_option(result, options[i][0], options[i][1]);
    }
    add_rows(result, "missing", "column,missing,share", "age,20,0.1");
    char *html = page_of(result, "probast=1.2=probably-no time_unit=years about_outcome=<i>");
    assert_has(html, "status in “&lt;status&gt;”");
    assert_has(html, "horizon of 5 years.");
    assert_has(html, "Rows with a missing value were left out.");
    assert_has(html, "A Cox regression model was fitted, with the terms age, sex.");
    assert_has(html, "backward selection");
    assert_has(html, "each of 200 bootstrap resamples");
    assert_has(html, "libcalibval 1.2.3, with the random seed 77.");
    assert_lacks(html, "cross-validation");
    assert_has(html, "left out?</td>\n<td>Probably no</td>");
    assert_has(html, "<b>Outcome.</b> &lt;i&gt;");
    assert_true(strstr(html, ">12c<") < strstr(html, "left to the authors"));
    assert_true(strstr(html, ">12f<") > strstr(html, "left to the authors"));
    calibval_text_free(html);
}

static void results_stand_side_by_side(void **state)
{
    (void)state;
    char *html;
    calibval_result *made[] = {result_of("internal", "binary"), result_of("external", "binary"),
                               result_of("external", "binary")};
    cv_result_set_option(made[0], "method", "bootstrap");
    add_rows(made[0], "measures", "measure,estimate,apparent", "c_statistic,0.78,0.8");
    add_rows(made[1], "measures", "measure,estimate,lower,upper", "c_statistic,0.75,0.7,0.79");
    add_rows(made[2], "measures", "measure,estimate,status", "c_statistic,,no pairs");
    assert_ok(calibval_validator_report(NULL, (const calibval_result *const *)made, 3, &html,
                                        &test_error));
    assert_has(html, "C-statistic</th>\n<td>0.800</td>\n<td>0.780</td>\n<td>0.750 (0.700 to "
                     "0.790)</td>\n<td>withheld [1]</td>");
    assert_has(html, "[1] no pairs");
    assert_has(html, "External validation 2");
    calibval_text_free(html);
    for (int i = 0; i < CV_LENGTH(made); i++) {
        calibval_result_free(made[i]);
    }
}

static void refusals(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"probast=4.1=yes", "4.1=yes"},
                                           {"probast=1.1=yes,1.1=no", "twice"},
                                           {"result_names=a,b", "2 names"}};
    char *html;
    calibval_result *result = result_of("external", "binary");
    const calibval_result *results[] = {result, NULL};
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        calibval_validator *validator = test_validator(cases[i][0]);
        assert_refused(calibval_validator_report(validator, results, 1, &html, &test_error),
                       CALIBVAL_BAD_OPTION, cases[i][1]);
        assert_null(html);
        calibval_validator_free(validator);
    }
    assert_refused(calibval_validator_report(NULL, results, 0, &html, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "from 1 to");
    assert_refused(calibval_validator_report(NULL, results, 2, &html, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "NULL");
    cv_result_set_option(result, "command", "predict");
    assert_refused(calibval_validator_report(NULL, results, 1, &html, &test_error),
                   CALIBVAL_BAD_DATA, "nothing to report");
    calibval_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_result_has_the_right_sentence),
                                       cmocka_unit_test(net_benefit_must_beat_both_defaults),
                                       cmocka_unit_test(methods_and_checklists_follow_the_options),
                                       cmocka_unit_test(results_stand_side_by_side),
                                       cmocka_unit_test(the_first_alarm_is_told),
                                       cmocka_unit_test(refusals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
