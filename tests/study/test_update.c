#include "numeric/distribution.h"
#include "support/made_up.h"

static void each_update_calibrates_what_it_estimates(void **state)
{
    made_up old = made_up_patients(*state, 400, 3, 1.2, 1);
    made_up new = made_up_patients(*state, 500, 3, 0.6, 2);
    for (int type = 0; type < 4; type++) {
        const char *outcome = test_outcomes[type];
        const char *recipe =
            type == 3 ? "predictors=x1,x2,x3 model=fine-gray" : "predictors=x1,x2,x3";
        calibval_model *model = test_make("fit", old.dataset, NULL, "%s %s", outcome, recipe);
        calibval_result *before = test_run("external", new.dataset, model, "%s", outcome);
        calibval_result *shifted = test_run(
            "external", new.dataset,
            test_make("update", new.dataset, model, "%s update=intercept", outcome), "%s", outcome);
        calibval_result *sloped = test_run(
            "external", new.dataset,
            test_make("update", new.dataset, model, "%s update=slope", outcome), "%s", outcome);
        assert_close(test_measure(shifted, "calibration_slope", "estimate"),
                     test_measure(before, "calibration_slope", "estimate"), 1e-7);
        assert_close(test_measure(shifted, "mean_predicted", "estimate"),
                     test_measure(shifted, "mean_observed", "estimate"), type < 2 ? 1e-9 : 0.03);
        assert_close(test_measure(sloped, "calibration_slope", "estimate"), 1, 1e-7);
        assert_same_table(test_run("update", new.dataset, model, "%s update=refit", outcome),
                          test_run("fit", new.dataset, NULL, "%s %s", outcome, recipe),
                          "coefficients", 1e-9);
        assert_same_result(before, test_run("external", new.dataset, model, "%s", outcome));
    }
}

static void the_closed_test_chooses_the_least_change_that_fits(void **state)
{
    enum { ROWS = 4000 };
    static const char *const ways[] = {"update=none", "update=intercept", "update=slope",
                                       "update=refit"};
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 3);
    for (int k = 0; k < 16; k++) {
        int way = k % 4;
        const char *outcome = test_outcomes[k / 4 % 2];
        calibval_result *fit = test_run("fit", data.dataset, NULL, "%s predictors=x1,x2", outcome);
        double *b = test_doubles(*state, 3);
        for (int j = 0; j < 3; j++) {
            b[j] = made_up_column(fit, "coefficients", "estimate")[j] * (way >= 2 ? 1.5 : 1) +
                   (way >= 1 && j == 0) - (way == 3 && j == 2);
        }
        calibval_dataset *paper = test_dataset();
        assert_ok(calibval_dataset_add_texts(
            paper, "term", (const char *[]){"intercept", "x1", "x2"}, 3, &test_error));
        test_add(paper, "estimate", b, 3);
        calibval_model *model = test_make("publish", paper, NULL, "%s", outcome);
        calibval_result *result =
            test_run("update", data.dataset, model, "%s %s", outcome, k < 8 ? "" : "cluster=day");
        assert_string_equal(test_find_text(result, "update", ways[way], "chosen"), "yes");
        if (k < 4) {
            double before = test_measure(test_run("external", data.dataset, model, "%s", outcome),
                                         "log_loss", "estimate");
            assert_close(
                test_find(result, "update", ways[0], "p_value"),
                cv_chi_squared_tail(
                    fmax(0, 2 * ROWS * (before - test_measure(fit, "log_loss", "estimate"))), 3),
                1e-8);
        }
    }
}

static void a_hazard_model_always_gets_a_new_baseline(void **state)
{
    made_up data = made_up_patients(*state, 500, 2, 0.8, 3);
    static const char *const recipes[] = {"strata=copies", "model=fine-gray",
                                          "model=cause-specific"};
    for (int k = 0; k < 3; k++) {
        const char *outcome = test_outcomes[2 + (k > 0)];
        calibval_model *model =
            test_make("fit", data.dataset, NULL, "%s predictors=x1,x2 %s", outcome, recipes[k]);
        test_job update = {"update", data.dataset, model};
        assert_ok(test_try(&update, "%s", outcome));
        assert_string_equal(test_find_text(update.result, "update", "update=intercept", "chosen"),
                            "yes");
        assert_same_table(test_run("predict", data.dataset, model, " "),
                          test_run("predict", data.dataset, update.made, " "), "predictions", 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(each_update_calibrates_what_it_estimates),
        work_test(the_closed_test_chooses_the_least_change_that_fits),
        work_test(a_hazard_model_always_gets_a_new_baseline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
