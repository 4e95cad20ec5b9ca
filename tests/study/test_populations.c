/* Subgroups, sites, imputations, comparisons and repeated scores against validations of the parts.
 */
#include <string.h>

#include "numeric/distribution.h"
#include "support/made_up.h"

static const char *const concordances[] = {"c_statistic", "r2", "c_harrell", "c_wolbers"};

static double at(const calibval_result *result, const char *table, const char *keys,
                 const char *measure, const char *column)
{
    char where[200];
    cv_format(where, sizeof where, "%s measure=%s", keys, measure);
    return test_find(result, table, where, column);
}

static void a_subgroup_is_validated_as_if_alone(void **state)
{
    made_up data = made_up_patients(*state, 600, 2, 0.8, 1);
    for (int type = 0; type < 4; type++) {
        const char *outcome = test_outcomes[type];
        const char *column = test_predictions[type];
        const char *name = concordances[type];
        calibval_result *all =
            test_run("external", data.dataset, NULL, "%s prediction=%s by=copies", outcome, column);
        calibval_result *one =
            test_run("external", test_where(*state, data.dataset, data.copies, 1), NULL,
                     "%s prediction=%s", outcome, column);
        calibval_result *two =
            test_run("external", test_where(*state, data.dataset, data.copies, 2), NULL,
                     "%s prediction=%s", outcome, column);
        assert_close(at(all, "subgroups", "level=2", name, "upper"),
                     test_measure(two, name, "upper"), 1e-12);
        assert_close(at(all, "subgroup_differences", "level=1 versus=2", name, "estimate"),
                     test_measure(one, name, "estimate") - test_measure(two, name, "estimate"),
                     1e-12);
        assert_close(at(all, "subgroup_differences", "level=1 versus=2", name, "se"),
                     hypot(test_measure(two, name, "se"), test_measure(one, name, "se")), 1e-12);
        assert_close(test_find(all, "subgroup_calibration_groups", "level=1 group=4", "observed"),
                     test_find(one, "calibration_groups", "group=4", "observed"), 1e-12);
    }
}

static void small_levels_are_suppressed(void **state)
{
    made_up data = made_up_patients(*state, 600, 2, 0.8, 1);
    const char *settings =
        "type=binary outcome=y prediction=risk by=group:copies,group versus=group=3";
    calibval_result *hidden = test_run("external", data.dataset, NULL, "%s", settings);
    calibval_result *shown =
        test_run("external", data.dataset, NULL, "%s minimum_count=0", settings);
    assert_true(at(shown, "subgroups", "by=group:copies level=11:2", "events", "estimate") < 10);
    assert_true(isnan(at(hidden, "subgroups", "by=group:copies level=11:2", "n", "estimate")));
    assert_non_null(strstr(
        test_find_text(hidden, "subgroups", "level=11:2 measure=brier", "status"), "suppressed"));
    assert_true(at(hidden, "subgroup_differences", "by=group level=0 versus=3", "brier", "se") > 0);
    assert_job_refused("external", data.dataset, NULL, CALIBVAL_BAD_DATA, "versus",
                       "type=binary outcome=y prediction=risk by=group versus=group=33");
}

/* Both levels hold the same patients, so their difference is one between two models. */
static void clusters_that_span_levels_pair_them(void **state)
{
    enum { ROWS = 300 };
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 1);
    cv_row rows[2 * ROWS];
    double *id = test_doubles(*state, 2 * ROWS);
    double *side = test_doubles(*state, 2 * ROWS);
    double *p = test_doubles(*state, 2 * ROWS);
    for (int i = 0; i < 2 * ROWS; i++) {
        id[i] = rows[i] = i % ROWS;
        side[i] = i < ROWS;
        p[i] = (i < ROWS ? data.risk : data.rough)[i % ROWS];
    }
    calibval_dataset *twice = test_take(*state, data.dataset, rows, 2 * ROWS);
    test_add(twice, "id", id, 2 * ROWS);
    test_add(twice, "side", side, 2 * ROWS);
    test_add(twice, "p", p, 2 * ROWS);
    test_add(data.dataset, "id", id, ROWS);
    for (int type = 0; type < 4; type++) {
        calibval_result *levels = test_run(
            "external", twice, NULL, "%s prediction=p by=side cluster=id", test_outcomes[type]);
        calibval_result *models =
            test_run("external", data.dataset, NULL, "%s prediction=risk,rough cluster=id",
                     test_outcomes[type]);
        assert_close(at(levels, "subgroup_differences", "", concordances[type], "se"),
                     at(models, "comparison", "", concordances[type], "se"), 1e-9);
    }
}

static void paired_differences_have_the_error_of_the_difference(void **state)
{
    made_up data = made_up_patients(*state, 500, 2, 0.8, 2);
    double sums[2][2] = {{0}};
    for (int i = 0; i < 500; i++) {
        double gaps[] = {pow(data.y[i] - data.risk[i], 2) - pow(data.y[i] - data.rough[i], 2),
                         ((data.risk[i] >= 0.2) - (data.rough[i] >= 0.2)) *
                             (data.y[i] ? 1 : -0.25)};
        for (int k = 0; k < 2; k++) {
            sums[k][0] += gaps[k] / 500;
            sums[k][1] += gaps[k] * gaps[k] / 500;
        }
    }
    calibval_result *result =
        test_run("external", data.dataset, NULL, "%s prediction=risk,rough", test_outcomes[0]);
    assert_close(at(result, "comparison", "model=risk versus=rough", "brier", "estimate"),
                 sums[0][0], 1e-13);
    assert_close(at(result, "comparison", "", "brier", "se"),
                 sqrt((sums[0][1] - pow(sums[0][0], 2)) / 499), 1e-13);
    assert_close(test_find(result, "comparison_decision_curve", "threshold=0.2", "estimate"),
                 sums[1][0], 1e-13);
    assert_close(test_find(result, "comparison_decision_curve", "threshold=0.2", "se") /
                     sqrt((sums[1][1] - pow(sums[1][0], 2)) / 499),
                 1, 0.002);
    for (int type = 2; type < 4; type++) {
        const char *settings = "prediction=risk,rough measures=auc_t thresholds=0.3";
        calibval_result *analytic =
            test_run("external", data.dataset, NULL, "%s %s", test_outcomes[type], settings);
        calibval_result *drawn =
            test_run("external", data.dataset, NULL, "%s %s interval=bootstrap",
                     test_outcomes[type], settings);
        assert_close(made_up_column(analytic, "comparison", "se")[0] /
                         made_up_column(drawn, "comparison", "se")[0],
                     1, 0.06);
        assert_close(made_up_column(analytic, "comparison_decision_curve", "se")[0] /
                         made_up_column(drawn, "comparison_decision_curve", "se")[0],
                     1, 0.06);
    }
}

static void a_test_stands_beside_the_models_with_its_harm(void **state)
{
    made_up data = made_up_patients(*state, 400, 2, 0.8, 2);
    double *positive = test_doubles(*state, 400);
    for (int i = 0; i < 400; i++) {
        positive[i] = data.risk[i] >= 0.4;
    }
    test_add(data.dataset, "scan", positive, 400);
    for (int type = 0; type < 4; type += 1 + (type == 0)) {
        calibval_result *result = test_run(
            "external", data.dataset, NULL,
            "%s prediction=risk test=scan test_harm=0.02 thresholds=0,0.4", test_outcomes[type]);
        assert_close(
            test_find(result, "decision_curve", "model=scan threshold=0.4", "net_benefit"),
            test_find(result, "decision_curve", "model=risk threshold=0.4", "net_benefit") - 0.02,
            1e-12);
        assert_close(test_find(result, "comparison_decision_curve", "threshold=0.4", "estimate"),
                     0.02, 1e-12);
        assert_close(test_find(result, "decision_curve", "model=scan threshold=0", "sensitivity"),
                     test_find(result, "decision_curve", "model=risk threshold=0.4", "sensitivity"),
                     1e-12);
    }
    assert_job_refused("external", data.dataset, NULL, CALIBVAL_BAD_DATA, "no test result",
                       "%s prediction=risk test=copies", test_outcomes[0]);
}

static void repeated_scores_reduce_to_one(void **state)
{
    (void)state;
    calibval_dataset *data = test_dataset();
    test_add(data, "stay", (double[]){1, 2, 1, 2, 1, 3}, 6);
    test_add(data, "hour", (double[]){5, 2, 1, 2, 9, 0}, 6);
    test_add(data, "y", (double[]){1, 0, 1, 0, 1, 0}, 6);
    test_add(data, "z", (double[]){1, 0, 0, 0, 1, 0}, 6);
    test_add(data, "p", (double[]){0.9, 0.1, 0.5, 0.3, 0.7, 0.2}, 6);
    test_add(data, "q", (double[]){0.1, 0.6, 0.8, 0.1, 0.2, 0.1}, 6);
    static const struct {
        const char *settings;
        double sums[2];
    } cases[] = {{"reduce=first", {1.2, 0.8}},
                 {"reduce=first date=hour", {0.8, 1.5}},
                 {"reduce=last date=hour", {1.2, 0.4}},
                 {"reduce=highest", {1.4, 1.5}}};
    for (int k = 0; k < CV_LENGTH(cases); k++) {
        calibval_result *result =
            test_run("external", data, NULL,
                     "type=binary outcome=y prediction=p,q encounter=stay %s", cases[k].settings);
        assert_close(3 * at(result, "measures", "model=p", "mean_predicted", "estimate"),
                     cases[k].sums[0], 1e-14);
        assert_close(3 * at(result, "measures", "model=q", "mean_predicted", "estimate"),
                     cases[k].sums[1], 1e-14);
        assert_close(test_find(result, "rows", "step=used", "rows"), 3, 0);
    }
    assert_job_refused("external", data, NULL, CALIBVAL_BAD_DATA, "rows 1 and 3",
                       "type=binary outcome=z prediction=p,q cluster=stay reduce=highest");
    assert_job_refused("external", data, NULL, CALIBVAL_BAD_OPTION, "needs encounter",
                       "type=binary outcome=y prediction=p reduce=last");
}

static void percentages_meet_their_thresholds(void **state)
{
    (void)state;
    calibval_dataset *data = test_dataset();
    test_add(data, "y", (double[]){1, 0, 1, 0}, 4);
    test_add(data, "p", (double[]){5.6, 1.1, 33.3, 0.7}, 4);
    calibval_result *result =
        test_run("external", data, NULL,
                 "type=binary outcome=y prediction=p prediction_scale=percent "
                 "thresholds=0.007,0.011,0.056,0.333");
    for (int k = 0; k < 4; k++) {
        assert_close(made_up_column(result, "decision_curve", "alert_rate")[k], 1 - k / 4.0, 0);
    }
}

static void horizons_keep_their_columns_in_any_order(void **state)
{
    made_up data = made_up_patients(*state, 300, 2, 0.8, 2);
    const char *outcome = "type=survival time=time outcome=status";
    calibval_result *both =
        test_run("external", data.dataset, NULL, "%s horizon=5,2 prediction=risk,rough", outcome);
    calibval_result *one =
        test_run("external", data.dataset, NULL, "%s horizon=2 prediction=rough", outcome);
    assert_close(at(both, "measures", "horizon=2", "brier", "estimate"),
                 test_measure(one, "brier", "estimate"), 0);
    assert_job_refused("external", data.dataset, NULL, CALIBVAL_BAD_OPTION, "a column per horizon",
                       "%s horizon=5,2 prediction=risk", outcome);
}

static void imputations_pool_by_rubins_rules(void **state)
{
    made_up data = made_up_patients(*state, 900, 2, 0.8, 3);
    double *number = test_doubles(*state, 900);
    for (int i = 0; i < 900; i++) {
        number[i] = i % 3;
    }
    test_add(data.dataset, "m", number, 900);
    for (int type = 0; type < 4; type++) {
        const char *name = type == 1 ? "calibration_slope" : concordances[type];
        double mean = 0;
        double squares = 0;
        double within = 0;
        for (int m = 0; m < 3; m++) {
            calibval_result *one =
                test_run("external", test_where(*state, data.dataset, number, m), NULL,
                         "%s prediction=%s", test_outcomes[type], test_predictions[type]);
            double value = test_measure(one, name, "estimate");
            double scaled = type == 1 ? value : cv_logit(value);
            mean += scaled / 3;
            squares += scaled * scaled;
            within +=
                pow(test_measure(one, name, "se") / (type == 1 ? 1 : value * (1 - value)), 2) / 3;
        }
        double value = type == 1 ? mean : cv_expit(mean);
        double se = sqrt(within + (1 + 1 / 3.0) * (squares - 3 * mean * mean) / 2);
        calibval_result *pooled = test_run("external", data.dataset, NULL,
                                           "%s prediction=%s,rough imputation=m by=copies "
                                           "site=copies cluster=day measures=all case_mix=true",
                                           test_outcomes[type], test_predictions[type]);
        assert_close(at(pooled, "measures", "model=rough", "n", "estimate"), 300, 1e-12);
        pooled = test_run("external", data.dataset, NULL, "%s prediction=%s imputation=m",
                          test_outcomes[type], test_predictions[type]);
        assert_close(test_measure(pooled, name, "estimate"), value, 1e-12);
        assert_close(test_measure(pooled, name, "se"), se * (type == 1 ? 1 : value * (1 - value)),
                     1e-10);
    }
    number[0] = 1;
    assert_job_refused("external", data.dataset, NULL, CALIBVAL_BAD_DATA, "same patients",
                       "%s prediction=risk imputation=m", test_outcomes[0]);
}

static void chained_equations_recover_the_complete_data(void **state)
{
    enum { ROWS = 3000 };
    made_up whole = made_up_patients(*state, ROWS, 3, 0.8, 4);
    made_up gapped = made_up_patients(*state, ROWS, 3, 0.8, 4);
    for (int i = 0; i < ROWS; i++) {
        if (gapped.day[i] < 15 + 30 * gapped.y[i]) {
            cv_matrix_column(&gapped.x, 1)[i] = NAN;
        }
        gapped.copies[i] = i % 7 ? gapped.copies[i] : NAN;
    }
    for (int type = 0; type < 4; type++) {
        const char *outcome = test_outcomes[type];
        calibval_model *model =
            test_make("fit", whole.dataset, NULL, "%s predictors=x1,x2,factor(copies)", outcome);
        calibval_result *truth = test_run("external", whole.dataset, model, "%s", outcome);
        calibval_result *imputed = test_run(
            "external", gapped.dataset, model,
            "%s missing=chained imputations=5 imputation_rounds=3 auxiliary=x3,y", outcome);
        double se = test_measure(imputed, "calibration_slope", "se");
        assert_close(test_measure(imputed, "calibration_slope", "estimate"),
                     test_measure(truth, "calibration_slope", "estimate"), 2 * se);
        assert_true(se > test_measure(truth, "calibration_slope", "se"));
        assert_close(test_measure(imputed, "n", "estimate"), ROWS, 0);
        assert_close(test_find(imputed, "missing", "column=copies", "missing"), 429, 0);
    }
}

static void sites_runs_and_studies_pool_alike(void **state)
{
    made_up data = made_up_patients(*state, 900, 2, 0.8, 5);
    const char *settings = "type=binary outcome=y prediction=risk";
    const calibval_result *runs[3];
    double c[3];
    double se[3];
    for (int k = 0; k < 3; k++) {
        runs[k] = test_run("external", test_where(*state, data.dataset, data.copies, k + 1), NULL,
                           "%s", settings);
        c[k] = test_measure(runs[k], "c_statistic", "estimate");
        se[k] = test_measure(runs[k], "c_statistic", "se");
    }
    calibval_result *sites = test_run("external", data.dataset, NULL, "%s site=copies", settings);
    calibval_validator *validator = test_validator("");
    calibval_result *pooled;
    assert_ok(calibval_validator_pool_results(validator, runs, (const char *[]){"a", "b", "c"}, 3,
                                              &pooled, &test_error));
    assert_same_table(sites, pooled, "pooled", 1e-12);
    calibval_result_free(pooled);
    runs[2] = test_run("external", data.dataset, NULL, "%s prediction=risk", test_outcomes[2]);
    assert_refused(calibval_validator_pool_results(validator, runs, NULL, 3, &pooled, &test_error),
                   CALIBVAL_BAD_DATA, "type");
    calibval_validator_free(validator);
    calibval_dataset *studies = test_dataset();
    test_add(studies, "c", c, 3);
    test_add(studies, "c_se", se, 3);
    assert_close(at(test_run("pool", studies, NULL, " "), "pooled", "", "c_statistic", "upper"),
                 at(sites, "pooled", "", "c_statistic", "upper"), 1e-12);
}

/* metafor 4.8: rma(method = "REML", test = "knha") of the same logits and errors. */
static void studies_pool_as_in_metafor(void **state)
{
    (void)state;
    calibval_dataset *studies = test_dataset();
    test_add(studies, "c", (double[]){0.70, 0.82, 0.75, 0.66, 0.79}, 5);
    test_add(studies, "c_se", (double[]){0.02, 0.015, NAN, NAN, 0.03}, 5);
    test_add(studies, "c_lower", (double[]){NAN, NAN, 0.70, NAN, NAN}, 5);
    test_add(studies, "c_upper", (double[]){NAN, NAN, 0.79, NAN, NAN}, 5);
    test_add(studies, "n", (double[]){900, 1500, 700, 400, 300}, 5);
    test_add(studies, "observed", (double[]){90, 120, 80, 50, 20}, 5);
    test_add(studies, "expected", (double[]){70, 140, 81, 30, 26}, 5);
    calibval_result *result = test_run("pool", studies, NULL, " ");
    assert_close(at(result, "pooled", "", "c_statistic", "lower"), 0.6614957341, 1e-7);
    assert_close(at(result, "pooled", "", "c_statistic", "tau2"), 0.0989850484, 1e-7);
    assert_close(at(result, "pooled", "", "oe_ratio", "estimate"), 1.0824695906, 1e-7);
    assert_close(at(result, "pooled", "", "oe_ratio", "i2"), 84.7688510439, 1e-7);
}

static void options_that_would_be_ignored_are_refused(void **state)
{
    made_up data = made_up_patients(*state, 50, 2, 0.8, 5);
    static const char *const idle[] = {"missing=chained", "imputations=5", "versus=copies=1",
                                       "date=day",        "resamples=100", "test_harm=0.1",
                                       "encounter=group", "horizon=3"};
    for (int k = 0; k < CV_LENGTH(idle); k++) {
        assert_job_refused("external", data.dataset, NULL, CALIBVAL_BAD_OPTION, NULL,
                           "%s prediction=risk %s", test_outcomes[0], idle[k]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(a_subgroup_is_validated_as_if_alone),
        work_test(small_levels_are_suppressed),
        work_test(clusters_that_span_levels_pair_them),
        work_test(paired_differences_have_the_error_of_the_difference),
        work_test(a_test_stands_beside_the_models_with_its_harm),
        work_test(repeated_scores_reduce_to_one),
        work_test(percentages_meet_their_thresholds),
        work_test(horizons_keep_their_columns_in_any_order),
        work_test(imputations_pool_by_rubins_rules),
        work_test(chained_equations_recover_the_complete_data),
        work_test(sites_runs_and_studies_pool_alike),
        work_test(studies_pool_as_in_metafor),
        work_test(options_that_would_be_ignored_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
