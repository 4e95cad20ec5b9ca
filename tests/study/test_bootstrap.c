/* The bootstrap against a loop that copies each resample's rows, fits them and validates the fit.
 */
#include <string.h>

#include "base/text.h"
#include "support/made_up.h"

enum { ROWS = 240, RESAMPLES = 6 };

typedef struct given {
    calibval_dataset *counts;
    calibval_dataset *drawn[RESAMPLES];
    calibval_dataset *left_out[RESAMPLES];
} given;

static given draw(cv_work *work, const made_up *data)
{
    given out = {test_dataset()};
    cv_random random = cv_random_start(9, CV_STREAM_SIMULATION, 1);
    for (int k = 0; k < RESAMPLES; k++) {
        double *count = test_doubles(work, data->rows);
        cv_row *rows = test_array(work, data->rows, sizeof *rows);
        for (int64_t i = 0; i < data->rows; i++) {
            rows[i] = (cv_row)cv_random_below(&random, data->rows);
            count[rows[i]]++;
        }
        test_add(out.counts, cv_arena_format(&work->arena, "b%d", k), count, data->rows);
        out.drawn[k] = test_take(work, data->dataset, rows, data->rows);
        out.left_out[k] = test_where(work, data->dataset, count, 0);
    }
    return out;
}

static void check_against_loop(const made_up *data, const given *resamples, const char *outcome,
                               const char *recipe)
{
    calibval_result *result =
        test_with("internal", data->dataset, NULL, "resample_counts", resamples->counts,
                  "%s %s method=632 measures=all", outcome, recipe);
    const calibval_table *table = calibval_result_find_table(result, "measures");
    static const char *const sides[] = {"training", "test", "out_of_bag"};
    double means[3][48] = {{0}};
    for (int k = 0; k < RESAMPLES; k++) {
        calibval_model *model =
            test_make("fit", resamples->drawn[k], NULL, "%s %s measures=n", outcome, recipe);
        const calibval_dataset *datasets[] = {resamples->drawn[k], data->dataset,
                                              resamples->left_out[k]};
        for (int side = 0; side < 3; side++) {
            calibval_result *one = test_run("external", datasets[side], model,
                                            "%s measures=all interval=none curves=false", outcome);
            for (int64_t m = 0; m < calibval_table_row_count(table); m++) {
                means[side][m] += made_up_column(one, "measures", "estimate")[m] / RESAMPLES;
            }
        }
    }
    for (int64_t m = 0; m < calibval_table_row_count(table); m++) {
        const char *name = cv_table_text(table, "measure", m);
        for (int side = 0; side < 3 && strcmp(name, "n") != 0 && strcmp(name, "events") != 0;
             side++) {
            check_close(cv_table_number(table, sides[side], m), means[side][m],
                        strcmp(name, "hosmer_lemeshow") == 0 ? 1e-4 : 2e-5, name, __FILE__,
                        __LINE__);
        }
    }
}

static void every_family_matches_the_loop(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 2);
    given resamples = draw(*state, &data);
    for (int type = 0; type < 4; type++) {
        check_against_loop(&data, &resamples, test_outcomes[type], "predictors=x1,x2,x3");
        check_against_loop(&data, &resamples, test_outcomes[type],
                           "predictors=x1,x2,x3 penalty=ridge lambda=0.05");
    }
    check_against_loop(&data, &resamples, test_outcomes[0], "predictors=x1*x2,x3 select=backward");
    check_against_loop(&data, &resamples, test_outcomes[0],
                       "predictors=x1,offset(x2) penalty=firth");
    check_against_loop(&data, &resamples, test_outcomes[2],
                       "predictors=x1,x2 strata=copies ties=breslow");
    check_against_loop(&data, &resamples, test_outcomes[3], "predictors=x1,x2 model=fine-gray");
}

static void imputation_is_learned_in_each_resample(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 2);
    for (int i = 0; i < ROWS; i += 5) {
        cv_matrix_column(&data.x, 1 + i % 2)[i] = NAN;
    }
    given resamples = draw(*state, &data);
    check_against_loop(&data, &resamples, test_outcomes[0], "predictors=x1,x2,x3 missing=mean");
    check_against_loop(&data, &resamples, test_outcomes[2],
                       "predictors=x1,x2,x3 missing=regression");
}

static void the_intercept_brings_the_slope_once(void **state)
{
    calibval_dataset *data = made_up_patients(*state, 120, 2, 1, 3).dataset;
    const char *job = "type=binary outcome=y predictors=x1,x2 resamples=20";
    assert_same_result(test_run("internal", data, NULL, "%s measures=calibration_intercept", job),
                       test_run("internal", data, NULL,
                                "%s measures=calibration_intercept,calibration_slope", job));
}

static void the_corrections_follow_their_formulas(void **state)
{
    made_up data = made_up_patients(*state, 120, 12, 0.3, 3);
    const char *recipe =
        "type=binary outcome=y predictors=x1,x2,x3,x4,x5,x6,x7,x8,x9,x10,x11,x12 resamples=40";
    calibval_result *plain = test_run("internal", data.dataset, NULL, "%s curves=true", recipe);
    calibval_result *simple = test_run("internal", data.dataset, NULL, "%s method=632", recipe);
    calibval_result *plus =
        test_run("internal", data.dataset, NULL, "%s method=632plus curves=true", recipe);
    double apparent = test_measure(plain, "c_statistic", "apparent");
    double out = test_measure(simple, "c_statistic", "out_of_bag");
    double held = fmax(out, 0.5); /* no worse than no information */
    double overfitting = (apparent - held) / (apparent - 0.5);
    double more = (held - apparent) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting);
    assert_close(test_measure(plain, "c_statistic", "estimate"),
                 apparent - test_measure(plain, "c_statistic", "training") +
                     test_measure(plain, "c_statistic", "test"),
                 1e-14);
    assert_close(test_measure(simple, "c_statistic", "estimate"), 0.368 * apparent + 0.632 * out,
                 1e-14);
    assert_close(test_measure(plus, "c_statistic", "estimate"),
                 0.368 * apparent + 0.632 * out + more, 1e-12);
    assert_true(test_find(plain, "decision_curve", "threshold=0.3", "net_benefit") <
                test_find(plain, "decision_curve", "threshold=0.3", "net_benefit_apparent"));
    assert_true(made_up_column(plain, "calibration_curve", "observed")[5] >
                made_up_column(plain, "calibration_curve", "apparent")[5]);
    for (int type = 1; type < 4; type++) {
        const char *name = type == 1 ? "mse" : "brier";
        plus = test_run("internal", data.dataset, NULL,
                        "%s predictors=x1,x2,x3 method=632plus resamples=20", test_outcomes[type]);
        assert_true(test_measure(plus, name, "estimate") >=
                    0.368 * test_measure(plus, name, "apparent") +
                        0.632 * test_measure(plus, name, "out_of_bag"));
    }
}

static void instability_is_the_spread_of_the_refits(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 2);
    given resamples = draw(*state, &data);
    for (int type = 0; type < 3; type++) {
        const char *outcome = test_outcomes[type];
        calibval_result *result =
            test_with("internal", data.dataset, NULL, "resample_counts", resamples.counts,
                      "%s predictors=x1,x2 keep_predictions=true", outcome);
        double own = test_find(result, "instability_rows", "row=7", "predicted");
        double distance = 0;
        for (int k = 0; k < RESAMPLES; k++) {
            calibval_model *model =
                test_make("fit", resamples.drawn[k], NULL, "%s predictors=x1,x2", outcome);
            calibval_result *predicted = test_run("predict", data.dataset, model, " ");
            distance +=
                fabs(test_find(predicted, "predictions", "row=7", "predicted") - own) / RESAMPLES;
        }
        assert_close(test_find(result, "instability_rows", "row=7", "mean_absolute_error"),
                     distance, 1e-6);
    }
}

static void separated_resamples_lose_only_what_needs_a_finite_fit(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 2);
    double *rare = test_doubles(*state, ROWS);
    for (int i = 0, taken[2] = {0}; i < ROWS; i++) {
        rare[i] = taken[(int)data.y[i]]++ < 3;
    }
    test_add(data.dataset, "rare", rare, ROWS);
    calibval_result *result =
        test_run("internal", data.dataset, NULL, "%s predictors=x1,rare", test_outcomes[0]);
    assert_close(test_measure(result, "c_statistic", "resamples_used"), 500, 0);
    assert_close(test_measure(result, "brier", "resamples_used"), 500, 0);
    /* A resample is separated if it misses the three with the event, or the three without. */
    assert_close(test_measure(result, "calibration_slope", "resamples_used") / 500,
                 1 - 2 * (exp(-3) - exp(-6)), 0.04);
    assert_true(made_up_has_note(result, "separated"));
}

static void parts_merge_to_the_same_bits(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 2);
    static const char *const jobs[][2] = {
        {"internal", "predictors=x1,x2 curves=true"},
        {"external", "prediction=risk,rough interval=bootstrap by=copies measures=brier"}};
    for (int j = 0; j < 2; j++) {
        const char *settings = cv_arena_format(&((cv_work *)*state)->arena, "%s %s resamples=150",
                                               test_outcomes[0], jobs[j][1]);
        calibval_validator *merger = test_validator(settings);
        test_job job = {jobs[j][0], data.dataset};
        for (int part = 3; part > 0; part--) {
            assert_ok(calibval_validator_add_part(
                merger,
                test_run(job.command, data.dataset, NULL, "%s parts=3 part=%d", settings, part),
                &test_error));
            if (part == 2) {
                assert_refused(test_job_call(&job, merger, &test_error), CALIBVAL_BAD_ARGUMENT,
                               "part 1");
            }
        }
        assert_ok(test_job_call(&job, merger, &test_error));
        assert_same_result(job.result, test_run(job.command, data.dataset, NULL, "%s", settings));
        calibval_result_free(job.result);
        data.y[0] = 1 - data.y[0];
        assert_refused(test_job_call(&job, merger, &test_error), CALIBVAL_BAD_DATA, NULL);
        calibval_validator_free(merger);
    }
}

static void shrinkage_multiplies_by_the_corrected_slope(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 2);
    for (int type = 0; type < 3; type++) {
        const char *outcome = test_outcomes[type];
        double slope = test_measure(test_run("internal", data.dataset, NULL,
                                             "%s predictors=x1,x2,x3 resamples=50", outcome),
                                    "calibration_slope", "estimate");
        calibval_result *plain =
            test_run("fit", data.dataset, NULL, "%s predictors=x1,x2,x3", outcome);
        calibval_result *shrunk = test_run(
            "fit", data.dataset, NULL, "%s predictors=x1,x2,x3 shrink=true resamples=50", outcome);
        assert_close(test_find(shrunk, "coefficients", "term=x2", "estimate"),
                     slope * test_find(plain, "coefficients", "term=x2", "estimate"), 1e-7);
        assert_close(test_measure(shrunk, "calibration_slope", "estimate"), 1 / slope, 1e-6);
    }
}

static void percentile_intervals_are_those_of_the_resamples(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 2);
    given resamples = draw(*state, &data);
    for (int type = 0; type < 4; type += 2) {
        const char *outcome = test_outcomes[type];
        calibval_result *result =
            test_with("external", data.dataset, NULL, "resample_counts", resamples.counts,
                      "%s prediction=rough,risk interval=bootstrap level=0.6", outcome);
        double values[2][RESAMPLES];
        for (int k = 0; k < RESAMPLES; k++) {
            calibval_result *one =
                test_run("external", resamples.drawn[k], NULL, "%s prediction=rough,risk", outcome);
            values[0][k] = test_find(one, "measures", "model=risk measure=brier", "estimate");
            values[1][k] = test_find(one, "comparison_decision_curve", "threshold=0.3", "estimate");
        }
        /* The 20% quantile of six values is the second least. */
        double lower[] = {test_find(result, "measures", "model=risk measure=brier", "lower"),
                          test_find(result, "comparison_decision_curve", "threshold=0.3", "lower")};
        for (int q = 0; q < 2; q++) {
            int below = 0;
            int equal = 0;
            for (int k = 0; k < RESAMPLES; k++) {
                below += values[q][k] < lower[q] - 1e-12;
                equal += fabs(values[q][k] - lower[q]) <= 1e-12;
            }
            assert_true(below <= 1 && below + equal >= 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(every_family_matches_the_loop),
        work_test(imputation_is_learned_in_each_resample),
        work_test(the_intercept_brings_the_slope_once),
        work_test(the_corrections_follow_their_formulas),
        work_test(instability_is_the_spread_of_the_refits),
        work_test(separated_resamples_lose_only_what_needs_a_finite_fit),
        work_test(parts_merge_to_the_same_bits),
        work_test(shrinkage_multiplies_by_the_corrected_slope),
        work_test(percentile_intervals_are_those_of_the_resamples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
