#include "base/text.h"
#include "support/made_up.h"

static calibval_status call(const made_up *d, int type, int32_t measure, calibval_estimate *out)
{
    const char *name = calibval_measure_name(measure);
    char module = calibval_measure_module(measure)[0];
#define PICK(kind)                                                                                 \
    (module == 'o'   ? calibval_overall_##kind                                                     \
     : module == 'c' ? calibval_calibration_##kind                                                 \
                     : calibval_discrimination_##kind)
    if (type < 2) {
        return (type == 0 ? PICK(binary) : PICK(continuous))(name, type == 0 ? d->y : d->value,
                                                             type == 0 ? d->risk : d->guess,
                                                             d->copies, d->rows, out, &test_error);
    }
    return (type == 2 ? PICK(survival) : PICK(competing))(name, d->time,
                                                          type == 2 ? d->status : d->cause, d->risk,
                                                          d->copies, d->rows, 5, out, &test_error);
}

static void one_number_is_that_of_the_whole_validation(void **state)
{
    static const char *const types[] = {"binary", "continuous", "survival", "competing"};
    made_up d = made_up_patients(*state, 300, 2, 0.8, 1);
    for (int type = 0; type < 4; type++) {
        calibval_result *whole =
            test_run("external", d.dataset, NULL, "%s prediction=%s weight=copies measures=all",
                     test_outcomes[type], test_predictions[type]);
        for (int32_t measure = 0; measure < calibval_measure_count(); measure++) {
            calibval_estimate got;
            if (!calibval_measure_applies(measure, types[type])) {
                assert_refused(call(&d, type, measure, &got), CALIBVAL_BAD_OPTION, NULL);
                continue;
            }
            assert_ok(call(&d, type, measure, &got));
            assert_close(got.estimate,
                         test_measure(whole, calibval_measure_name(measure), "estimate"), 1e-8);
            assert_close(got.upper, test_measure(whole, calibval_measure_name(measure), "upper"),
                         1e-7);
        }
        const double thresholds[] = {0.5, 0.2, 0.5};
        calibval_estimate got[3];
        if (type == 0) {
            assert_ok(calibval_decision_binary("ppv", d.y, d.risk, d.copies, d.rows, thresholds, 3,
                                               got, &test_error));
        } else if (type > 1) {
            assert_ok((type == 2 ? calibval_decision_survival : calibval_decision_competing)(
                "ppv", d.time, type == 2 ? d.status : d.cause, d.risk, d.copies, d.rows, 5,
                thresholds, 3, got, &test_error));
        }
        for (int i = 0; type != 1 && i < 3; i++) {
            assert_close(got[i].estimate,
                         made_up_column(whole, "decision_curve", "ppv")[i == 1 ? 19 : 49], 1e-12);
        }
    }
}

static void ranks_take_any_score_and_other_measures_only_risks(void **state)
{
    (void)state;
    const double y[] = {0, 1, 0, 1};
    const double score[] = {-3, 40, 12, 5};
    calibval_estimate got;
    assert_ok(calibval_discrimination_binary("c_statistic", y, score, NULL, 4, &got, &test_error));
    assert_close(got.estimate, 0.75, 0);
    assert_refused(calibval_overall_binary("brier", y, score, NULL, 4, &got, &test_error),
                   CALIBVAL_BAD_DATA, "row 1: -3 is not between 0 and 1");
}

static void bad_arrays_are_refused(void **state)
{
    (void)state;
    const double y[] = {0, 1, 0, 1};
    const double p[] = {0.1, 0.2, 0.3, 0.4};
    const double bad[][4] = {{0, NAN, 0, 1}, {0, INFINITY, 0, 1}, {0, -1, 0, 1}};
    calibval_estimate got;
    for (int k = 0; k < 3; k++) {
        assert_refused(calibval_overall_binary("brier", bad[k], p, NULL, 4, &got, &test_error),
                       CALIBVAL_BAD_DATA, "observed");
        assert_refused(calibval_overall_binary("brier", y, bad[k], NULL, 4, &got, &test_error),
                       CALIBVAL_BAD_DATA, "row 2");
        assert_refused(calibval_overall_binary("brier", y, p, bad[k], 4, &got, &test_error),
                       CALIBVAL_BAD_DATA, "row 2");
        assert_refused(
            calibval_overall_survival("brier", bad[k], y, p, NULL, 4, 1, &got, &test_error),
            CALIBVAL_BAD_DATA, "row 2");
        assert_refused(calibval_decision_binary("ppv", y, p, NULL, 4, bad[k], 2,
                                                (calibval_estimate[2]){0}, &test_error),
                       CALIBVAL_BAD_OPTION, "thresholds");
    }
    assert_refused(calibval_overall_competing("brier", p, (double[]){0, 1, 2.5, 1}, p, NULL, 4, 1,
                                              &got, &test_error),
                   CALIBVAL_BAD_DATA, "row 3");
    assert_refused(calibval_overall_binary("brier", y, p, NULL, 0, &got, &test_error),
                   CALIBVAL_BAD_DATA, "no rows");
    assert_refused(calibval_overall_binary("brier", y, p, NULL, -1, &got, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "negative");
    assert_refused(calibval_overall_binary("brier", y, p, NULL, INT64_MAX, &got, &test_error),
                   CALIBVAL_OVER_LIMIT, "limit");
    assert_refused(calibval_overall_binary("brier", NULL, p, NULL, 4, &got, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "NULL");
    assert_refused(calibval_overall_binary(NULL, y, p, NULL, 4, &got, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "NULL");
    assert_refused(calibval_overall_binary("brier", y, p, NULL, 4, NULL, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "NULL");
    assert_refused(calibval_overall_binary("breir", y, p, NULL, 4, &got, &test_error),
                   CALIBVAL_BAD_OPTION, "\"brier\"");
    assert_refused(calibval_overall_binary("ici", y, p, NULL, 4, &got, &test_error),
                   CALIBVAL_BAD_OPTION, "calibval_calibration_binary");
    assert_refused(calibval_decision_binary("net_benfit", y, p, NULL, 4, p, 1, &got, &test_error),
                   CALIBVAL_BAD_OPTION, "\"net_benefit\"");
    assert_refused(calibval_decision_binary("ppv", y, p, NULL, 4, NULL, 1, &got, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "threshold");
    assert_refused(calibval_overall_survival("brier", p, y, p, NULL, 4, NAN, &got, &test_error),
                   CALIBVAL_NOT_ESTIMABLE, "horizon");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(one_number_is_that_of_the_whole_validation),
        work_test(ranks_take_any_score_and_other_measures_only_risks),
        work_test(bad_arrays_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
