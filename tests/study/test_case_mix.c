#include "numeric/distribution.h"
#include "support/made_up.h"

enum { ROWS = 200 };

static double case_mix(const calibval_result *result, const char *measure, const char *column)
{
    return test_cell(result, "case_mix", "measure", measure, column);
}

static void concordances_are_sums_over_pairs(void **state)
{
    made_up d = made_up_patients(*state, ROWS, 2, 0.8, 1);
    for (int type = 0; type < 4; type++) {
        const double *status = type == 2 ? d.status : d.cause;
        const double *y = type == 0 ? d.y : d.value;
        double within[2] = {0};
        double expected[2] = {0};
        for (int k = 0; k < ROWS * ROWS; k++) {
            int i = k / ROWS;
            int j = k % ROWS;
            double pairs = d.copies[i] * (d.copies[j] - (i == j));
            double won = d.rough[i] == d.rough[j] ? 0.5 : d.rough[i] > d.rough[j];
            bool later = d.time[j] > d.time[i] || (d.time[j] == d.time[i] && status[j] == 0);
            bool ordered = type < 2 ? y[i] > y[j]
                                    : status[i] == 1 && d.time[i] <= 5 && (later || status[j] == 2);
            within[0] += pairs * (ordered && d.group[i] == d.group[j]) * won;
            within[1] += pairs * (ordered && d.group[i] == d.group[j]);
            double chance = type == 2 ? 1 / (1 + log1p(-d.rough[j]) / log1p(-d.rough[i]))
                                      : d.rough[i] * (1 - d.rough[j]);
            expected[0] += pairs * chance * won;
            expected[1] += pairs * chance;
        }
        calibval_result *result =
            test_run("external", d.dataset, NULL, "%s prediction=rough weight=copies within=group",
                     test_outcomes[type]);
        assert_close(case_mix(result, "c_within", "estimate"), within[0] / within[1], 1e-12);
        assert_close(case_mix(result, "c_model_based", "estimate"),
                     type == 1 ? NAN : expected[0] / expected[1], 1e-8);
    }
}

static void one_stratum_gives_the_whole_concordance(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 1);
    test_add(data.dataset, "all", data.x.values, ROWS);
    calibval_result *result = test_run("external", data.dataset, NULL,
                                       "%s prediction=rough within=all", test_outcomes[3]);
    assert_close(case_mix(result, "c_within", "se"), test_measure(result, "c_harrell", "se"),
                 1e-12);
}

static void membership_tells_related_from_different_patients(void **state)
{
    enum { MANY = 1500 };
    made_up development = made_up_patients(*state, MANY, 2, 0.8, 2);
    made_up other = made_up_patients(*state, MANY, 2, 0.8, 2);
    for (int i = 0; i < MANY; i++) {
        cv_matrix_column(&other.x, 1)[i] = 2 * cv_matrix_column(&other.x, 1)[i] + 3;
    }
    for (int type = 0; type < 4; type++) {
        const char *outcome = test_outcomes[type];
        test_job fit = {"fit", development.dataset};
        assert_ok(
            test_try(&fit, "%s predictors=x1 %s", outcome, type == 3 ? "model=fine-gray" : ""));
        calibval_result *same = test_with("external", development.dataset, fit.made, "development",
                                          development.dataset, "%s", outcome);
        calibval_result *moved = test_with("external", other.dataset, fit.made, "development",
                                           development.dataset, "%s", outcome);
        assert_close(case_mix(same, "c_membership", "estimate"), 0.5, 1e-9);
        assert_close(case_mix(same, "linear_mean_shift", "estimate"), 0, 1e-12);
        assert_true(made_up_has_note(same, "reproducibility") &&
                    made_up_has_note(moved, "transportability"));
        assert_close(case_mix(moved, "linear_sd_ratio", "estimate"), 2, 1e-9);
        double mean = 0;
        for (int i = 0; i < MANY; i++) {
            mean += cv_matrix_column(&development.x, 1)[i] / MANY;
        }
        assert_close(case_mix(moved, "linear_mean_shift", "estimate"),
                     (mean + 3) * test_find(fit.result, "coefficients", "term=x1", "estimate"),
                     1e-9);
    }
    calibval_result *bare = test_with("external", other.dataset, NULL, "development",
                                      development.dataset, "%s prediction=risk", test_outcomes[0]);
    assert_close(case_mix(bare, "c_membership", "estimate"), 0.5, 1e-9);
    assert_refused(
        test_try(&(test_job){"external", other.dataset, NULL, "development", test_dataset()},
                 "%s prediction=risk", test_outcomes[0]),
        CALIBVAL_BAD_DATA, "the development data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(concordances_are_sums_over_pairs),
        work_test(one_stratum_gives_the_whole_concordance),
        work_test(membership_tells_related_from_different_patients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
