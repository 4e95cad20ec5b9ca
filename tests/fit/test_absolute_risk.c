#include "support/follow_up.h"

static void risk_is_the_product_limit(void **state)
{
    (void)state;
    const cv_baseline event = {3, (double[]){1, 2, 4}, (double[]){0.1, 0.3, 0.7}, 5};
    const cv_baseline competing = {2, (double[]){2, 3}, (double[]){0.1, 0.6}, 5};
    assert_close(cv_baseline_at(&event, 0.5), 0, 0);
    assert_close(cv_baseline_at(&event, 2), 0.3, 0);
    assert_close(cv_absolute_risk(&event, &competing, 0, 0, 0.5), 0, 0);
    assert_close(cv_absolute_risk(&event, &competing, 0, 0, 3), 0.1 + 0.9 * 0.2, 1e-15);
    assert_close(cv_absolute_risk(&event, &competing, 0, 0, 4), 0.28 + 0.9 * 0.7 * 0.5 * 0.4,
                 1e-15);

    /* Jumps of 1 and 0.5 at time 2 share the half who are left. */
    assert_close(cv_absolute_risk(&event, &competing, log(5), log(5), 4), 0.5 + 0.5 / 1.5, 1e-15);
    assert_close(cv_absolute_risk(&event, &competing, 1e9, 1e9, 4), 1, 0);
    assert_close(cv_absolute_risk(&event, &competing, -1e9, 1e9, 4), 0, 0);
    assert_close(cv_absolute_risk(&event, &competing, NAN, 0, 4), NAN, 0);
}

static void many_risks_match_the_exact_sum(void **state)
{
    cv_work *work = *state;
    const double units[] = {0, 0.01, 0.5};
    const double horizons[] = {0, 0.1, 1, 100};
    enum { ROWS = 400 };
    for (int number = 0; number < 12; number++) {
        follow_up data =
            follow_up_create(work, number, 3000, CV_COMPETING, units[number % 3], COPIES);
        cv_baseline baselines[2];
        double linear[2][ROWS];
        for (int32_t cause = 0; cause < 2; cause++) {
            const cv_hazard_setup setup = {&data.outcome, NAN, false, cause + 1};
            const cv_family *family;
            assert_ok(cv_hazard_family_create(work, &setup, &family));
            assert_ok(
                cv_baseline_estimate(work, family, data.linear, data.weight, baselines + cause));
            for (int i = 0; i < ROWS; i++) {
                linear[cause][i] = cv_matrix_column(&data.x, cause)[i % (ROWS - 1)] * (i % 7);
            }
        }
        double horizon = horizons[number / 3];
        double risk[ROWS];
        assert_ok(cv_absolute_risks(work, baselines, baselines + 1, linear[0], linear[1], ROWS,
                                    horizon, risk));
        for (int i = 0; i < ROWS; i++) {
            double exact =
                cv_absolute_risk(baselines, baselines + 1, linear[0][i], linear[1][i], horizon);
            assert_true(risk[i] >= 0 && risk[i] <= 1);
            assert_close(risk[i], exact, 1e-8);
        }
        assert_close(risk[ROWS - 1], risk[0], 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(risk_is_the_product_limit),
        work_test(many_risks_match_the_exact_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
