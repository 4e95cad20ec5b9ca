#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/faults.h"
#include "support/made_up.h"

static calibval_monitor *create(const char *settings)
{
    calibval_validator *validator = test_validator(settings);
    calibval_monitor *monitor;
    assert_ok(calibval_monitor_create(validator, &monitor, &test_error));
    calibval_validator_free(validator);
    return monitor;
}

/* Outcomes come 50 predictions late, and are too high from patient `drift` on. Returns the first
 * patient with an alarm, or -1. */
static int feed(calibval_monitor *monitor, bool binary, int from, int to, int drift)
{
    int first = -1;
    for (int i = from; i < to; i++) {
        assert_ok(calibval_monitor_add_prediction(monitor, cv_number(i).text, 0.1 + i % 5 * 0.05,
                                                  &test_error));
        if (i >= 50) {
            cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, i);
            double mean = 0.1 + i % 5 * 0.05 + 0.2 * (i >= drift);
            int32_t alarm;
            assert_ok(calibval_monitor_add_outcome(monitor, cv_number(i - 50).text,
                                                   binary ? cv_random_uniform(&random) < mean
                                                          : mean + 0.3 * cv_random_normal(&random),
                                                   &alarm, &test_error));
            first = alarm && first < 0 ? i : first;
        }
    }
    return first;
}

static void assert_same_state(calibval_monitor *a, calibval_monitor *b)
{
    calibval_result *results[2];
    assert_ok(calibval_monitor_summarise(a, &results[0], &test_error));
    assert_ok(calibval_monitor_summarise(b, &results[1], &test_error));
    assert_same_result(results[0], results[1]);
    calibval_result_free(results[0]);
    calibval_result_free(results[1]);
    calibval_monitor_free(a);
    calibval_monitor_free(b);
}

static void drift_raises_an_alarm_and_a_restart_changes_nothing(void **state)
{
    (void)state;
    for (int binary = 0; binary < 2; binary++) {
        calibval_monitor *monitor = create(binary ? "type=binary" : "type=continuous");
        calibval_monitor *restarted;
        assert_int_equal(feed(monitor, binary, 0, 1020, 1000), -1);
        assert_ok(calibval_monitor_save(monitor, "monitor_state.json", &test_error));
        assert_ok(calibval_monitor_load("monitor_state.json", &restarted, &test_error));
        assert_int_equal(remove("monitor_state.json"), 0);
        int alarm = feed(monitor, binary, 1020, 2000, 1000);
        assert_in_range(alarm, 1020, 1300);
        assert_int_equal(feed(restarted, binary, 1020, 2000, 1000), alarm);
        assert_same_state(monitor, restarted);
    }
}

static void the_state_of_version_1_opens(void **state)
{
    (void)state;
    calibval_monitor *stored;
    calibval_monitor *monitor = create("type=binary");
    feed(monitor, true, 0, 300, 1000);
    assert_ok(calibval_monitor_load(TEST_FOLDER "/fixtures/1/monitor.json", &stored, &test_error));
    assert_int_equal(feed(stored, true, 300, 1500, 1000), feed(monitor, true, 300, 1500, 1000));
    assert_same_state(monitor, stored);
}

static void memory_is_bounded_by_what_is_pending(void **state)
{
    (void)state;
    calibval_monitor *monitor = create("type=binary");
    feed(monitor, true, 0, 1000, 100000);
    long live = faults_live;
    feed(monitor, true, 1000, 20000, 100000);
    assert_int_equal(faults_live, live);
    calibval_monitor_free(monitor);
}

static void mistakes_are_refused_and_change_nothing(void **state)
{
    (void)state;
    calibval_monitor *monitors[] = {create("type=binary prediction_scale=percent"),
                                    create("type=binary prediction_scale=percent")};
    calibval_monitor *monitor = monitors[0];
    assert_ok(calibval_monitor_add_prediction(monitors[0], "a", 12, &test_error));
    assert_ok(calibval_monitor_add_prediction(monitors[1], "a", 12, &test_error));
    assert_refused(calibval_monitor_add_prediction(monitor, "a", 12, &test_error),
                   CALIBVAL_BAD_DATA, "pending");
    assert_refused(calibval_monitor_add_prediction(monitor, "b", 120, &test_error),
                   CALIBVAL_BAD_DATA, "between 0 and 100");
    assert_refused(calibval_monitor_add_prediction(monitor, "b", NAN, &test_error),
                   CALIBVAL_BAD_DATA, "missing");
    assert_refused(calibval_monitor_add_outcome(monitor, "a", 2, NULL, &test_error),
                   CALIBVAL_BAD_DATA, "neither");
    assert_refused(calibval_monitor_add_outcome(monitor, "a", INFINITY, NULL, &test_error),
                   CALIBVAL_BAD_DATA, "infinite");
    assert_refused(calibval_monitor_add_outcome(monitor, "b", 1, NULL, &test_error),
                   CALIBVAL_NOT_FOUND, "pending");
    assert_ok(calibval_monitor_add_prediction(monitor, "c", 1, &test_error));
    assert_ok(calibval_monitor_discard(monitor, "c", &test_error));
    assert_same_state(monitors[0], monitors[1]);
}

static void a_model_is_monitored_as_its_predictions_are(void **state)
{
    for (int type = 0; type < 2; type++) {
        calibval_dataset *data = made_up_patients(*state, 400, 2, 1, 3).dataset;
        const char *outcome = test_outcomes[type];
        const calibval_model *model = test_make("fit", data, NULL, "%s predictors=x1,x2", outcome);
        const calibval_result *predicted = test_run("predict", data, model, " ");
        test_add(data, "own", made_up_column(predicted, "predictions", "predicted"), 400);
        assert_same_table(
            test_run("monitor", data, model, "%s date=day window=50", outcome),
            test_run("monitor", data, NULL, "%s date=day window=50 prediction=own", outcome),
            "cusum", 1e-12);
    }
}

static void windows_are_validations_of_their_rows(void **state)
{
    enum { ROWS = 1200 };
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 1);
    double *february = test_doubles(*state, ROWS);
    double *date = test_doubles(*state, ROWS);
    for (int i = 0; i < ROWS; i++) {
        date[i] = 19723 + data.day[i]; /* from 2024-01-01, a Monday */
        february[i] = data.day[i] >= 31 && data.day[i] < 60;
    }
    assert_ok(
        calibval_dataset_add_dates(data.dataset, "date", date, ROWS, CALIBVAL_COPY, &test_error));
    for (int type = 0; type < 4; type++) {
        const char *outcome = test_outcomes[type];
        calibval_result *all = test_run("monitor", data.dataset, NULL, "%s prediction=%s date=date",
                                        outcome, test_predictions[type]);
        calibval_result *one = test_run("external", test_where(*state, data.dataset, february, 1),
                                        NULL, "%s prediction=%s", outcome, test_predictions[type]);
        assert_close(test_find(all, "windows", "window=2024-02 measure=calibration_slope", "lower"),
                     test_measure(one, "calibration_slope", "lower"), 1e-9);
        assert_true((calibval_result_find_table(all, "cusum") != NULL) == (type < 2));
    }
    static const struct {
        const char *settings;
        int windows;
    } cases[] = {{"date=date window=week", 15},
                 {"date=date window=quarter", 2},
                 {"date=date window=year", 1},
                 {"date=date window=day", 100},
                 {"date=date rolling=2", 3},
                 {"date=day window=25 weight=copies", 4},
                 {"date=day", 10}};
    for (int k = 0; k < CV_LENGTH(cases); k++) {
        calibval_result *result =
            test_run("monitor", data.dataset, NULL, "%s prediction=risk measures=brier %s",
                     test_outcomes[0], cases[k].settings);
        assert_int_equal(calibval_table_row_count(calibval_result_find_table(result, "windows")),
                         cases[k].windows);
    }
    assert_job_refused("monitor", data.dataset, NULL, CALIBVAL_BAD_OPTION, "date",
                       "%s prediction=risk", test_outcomes[0]);
    assert_job_refused("monitor", data.dataset, NULL, CALIBVAL_BAD_OPTION, "month",
                       "%s prediction=risk date=date window=mnth", test_outcomes[0]);
    assert_job_refused("monitor", data.dataset, NULL, CALIBVAL_OVER_LIMIT, "limit",
                       "%s prediction=risk date=day window=0.0001", test_outcomes[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(drift_raises_an_alarm_and_a_restart_changes_nothing),
        work_test(the_state_of_version_1_opens),
        work_test(memory_is_bounded_by_what_is_pending),
        work_test(mistakes_are_refused_and_change_nothing),
        work_test(a_model_is_monitored_as_its_predictions_are),
        work_test(windows_are_validations_of_their_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
