#include "support/made_up.h"

#include "base/result.h"
#include "base/text.h"
#include "data/dataset.h"

#define BINARY "type=binary outcome=y predictors=x1,x2,x3 "
#define CONTINUOUS "type=continuous outcome=value predictors=x1,x2,x3 "
#define SURVIVAL "type=survival outcome=status time=time predictors=x1,x2,x3 "
#define COMPETING "type=competing outcome=cause event=1 time=time predictors=x1,x2,x3 "

static calibval_status try_internal(const made_up *data, const char *settings,
                                    calibval_result **result)
{
    calibval_validator *validator = test_validator(settings);
    calibval_status status =
        calibval_validator_internal(validator, data->dataset, NULL, result, &test_error);
    calibval_validator_free(validator);
    return status;
}

static calibval_result *internal(const made_up *data, const char *settings)
{
    calibval_result *result;
    assert_ok(try_internal(data, settings, &result));
    return result;
}

static const char *join(cv_work *work, const char *first, const char *second)
{
    return cv_arena_format(&work->arena, "%s %s", first, second);
}

/* The mean of one measure's cells in the table `folds`. */
static double mean_over_folds(const calibval_result *result, const char *measure)
{
    const calibval_table *folds = calibval_result_find_table(result, "folds");
    double sum = 0;
    int count = 0;
    for (int64_t row = 0; row < calibval_table_row_count(folds); row++) {
        if (strcmp(cv_table_text(folds, "measure", row), measure) == 0) {
            sum += cv_table_number(folds, "estimate", row);
            count++;
        }
    }
    return sum / count;
}

/* Fits the recipe to the rows that a fold may see, and compares that model's predictions. */
static void assert_fold_is_a_fit(cv_work *work, const made_up *data, const char *recipe,
                                 const calibval_result *result, int fold, bool temporal)
{
    const calibval_table *held_out = calibval_result_find_table(result, "predictions");
    int64_t count = calibval_table_row_count(held_out);
    const double *rows = made_up_column(result, "predictions", "row");
    const double *folds = made_up_column(result, "predictions", "fold");
    double *weight = test_doubles(work, data->rows);
    memcpy(weight, data->copies, sizeof *weight * data->rows);
    for (int64_t at = 0; at < count; at++) {
        weight[(int)rows[at] - 1] *= temporal ? folds[at] < fold : folds[at] != fold;
    }
    const char *name = cv_arena_format(&work->arena, "w%d", cv_dataset_column_count(data->dataset));
    assert_ok(
        calibval_dataset_add_numbers(data->dataset, name, weight, data->rows, 1, &test_error));
    calibval_validator *validator =
        test_validator(cv_arena_format(&work->arena, "%s weight=%s", recipe, name));
    calibval_model *model;
    calibval_result *predicted;
    assert_ok(calibval_validator_fit(validator, data->dataset, &model, NULL, &test_error));
    assert_ok(calibval_validator_predict(validator, data->dataset, model, &predicted, &test_error));
    const double *risk = made_up_column(predicted, "predictions", "predicted");
    int compared = 0;
    for (int64_t at = 0; at < count; at++) {
        if (folds[at] == fold) {
            assert_close(cv_table_number(held_out, "predicted", at), risk[(int)rows[at] - 1], 1e-5);
            compared++;
        }
    }
    assert_true(compared > 0);
    calibval_result_free(predicted);
    calibval_model_free(model);
    calibval_validator_free(validator);
}

static void held_out_predictions_are_those_of_a_fit_without_the_fold(void **state)
{
    const char *const recipes[] = {BINARY,
                                   CONTINUOUS,
                                   SURVIVAL "horizon=5",
                                   COMPETING "horizon=5",
                                   COMPETING "horizon=5 model=fine-gray",
                                   BINARY "select=backward",
                                   BINARY "penalty=firth",
                                   SURVIVAL "horizon=5 penalty=lasso lambda=0.02"};
    const char *const designs[] = {"method=kfold folds=3", "method=holdout", "method=loo",
                                   "method=leave-one-group-out cluster=group",
                                   "method=temporal date=day folds=3"};
    made_up data = made_up_patients(*state, 150, 3, 0.7, 1);
    for (int32_t r = 0; r < CV_LENGTH(recipes); r++) {
        for (int32_t d = 0; d < CV_LENGTH(designs); d++) {
            calibval_result *result =
                internal(&data, join(*state, join(*state, recipes[r], designs[d]),
                                     "weight=copies keep_predictions=true"));
            for (int fold = 1; fold <= (d == 1 ? 1 : 2); fold++) {
                assert_fold_is_a_fit(*state, &data, recipes[r], result, fold, d == 4);
            }
            calibval_result_free(result);
        }
    }
}

/* Few folds are predicted in place and many are gathered, both in several tiles. */
static void so_are_those_of_a_large_cohort(void **state)
{
    const char *recipe = "type=binary outcome=y predictors=x1,x2,x3,offset(risk)";
    made_up data = made_up_patients(*state, 33000, 3, 0.7, 1);
    for (int folds = 7; folds <= 40; folds += 33) {
        calibval_result *result = internal(
            &data, cv_arena_format(&((cv_work *)*state)->arena,
                                   "%s method=kfold folds=%d weight=copies keep_predictions=true",
                                   recipe, folds));
        assert_fold_is_a_fit(*state, &data, recipe, result, 2, false);
        assert_fold_is_a_fit(*state, &data, recipe, result, folds, false);
        calibval_result_free(result);
    }
}

static void measures_are_those_of_the_pooled_predictions(void **state)
{
    made_up data = made_up_patients(*state, 300, 3, 0.7, 2);
    calibval_result *result =
        internal(&data, BINARY "method=kfold cluster=group folds=4 keep_predictions=true");
    assert_ok(calibval_dataset_add_numbers(data.dataset, "held_out",
                                           made_up_column(result, "predictions", "predicted"), 300,
                                           0, &test_error));
    calibval_validator *validator =
        test_validator("type=binary outcome=y prediction=held_out cluster=group");
    calibval_result *external;
    assert_ok(calibval_validator_external(validator, data.dataset, NULL, &external, &test_error));
    const char *const measures[] = {"c_statistic", "brier", "calibration_slope", "ici"};
    const double widening[] = {1, 0, 1.5, 0};
    for (int32_t i = 0; i < CV_LENGTH(measures); i++) {
        assert_close(test_measure(result, measures[i], "estimate"),
                     test_measure(external, measures[i], "estimate"), 1e-8);
        double signal = test_measure(result, measures[i], "apparent") - (i == 0 ? 0.5 : 0);
        double overfitted = test_measure(result, measures[i], "optimism") / signal;
        assert_close(test_measure(result, measures[i], "se"),
                     test_measure(external, measures[i], "se") * (1 + widening[i] * overfitted),
                     1e-8);
        assert_close(test_measure(result, measures[i], "fold_mean"),
                     mean_over_folds(result, measures[i]), 1e-12);
        assert_close(test_measure(result, measures[i], "resamples_used"), 4, 0);
    }
    assert_close(test_measure(result, "calibration_slope", "apparent"), 1, 1e-6);
    assert_close(made_up_column(result, "decision_curve", "net_benefit")[30],
                 made_up_column(external, "decision_curve", "net_benefit")[30], 1e-12);
    calibval_result_free(external);
    calibval_result_free(result);
    calibval_validator_free(validator);
}

static void repeats_average_and_do_not_narrow_the_interval(void **state)
{
    made_up data = made_up_patients(*state, 300, 3, 0.7, 3);
    calibval_result *once = internal(&data, BINARY "method=kfold");
    calibval_result *often =
        internal(&data, BINARY "method=kfold repeats=8 keep_predictions=true threads=3");
    const double *risk = made_up_column(often, "predictions", "predicted");
    double brier = 0;
    double benefit = 0;
    for (int at = 0; at < 8 * 300; at++) {
        brier += pow(risk[at] - data.y[at % 300], 2) / 2400;
        benefit += (risk[at] >= 0.5) * (2 * data.y[at % 300] - 1) / 2400;
    }
    assert_close(test_measure(often, "brier", "estimate"), brier, 1e-12);
    assert_close(made_up_column(often, "decision_curve", "net_benefit")[49], benefit, 1e-12);
    assert_close(test_measure(often, "n", "estimate"), 300, 0);
    assert_close(test_measure(often, "brier", "resamples_used"), 80, 0);
    assert_close(test_measure(often, "brier", "se") / test_measure(once, "brier", "se"), 1, 0.05);
    calibval_result_free(once);
    calibval_result_free(often);
}

static void results_have_the_same_bits_at_any_thread_count(void **state)
{
    const char *const jobs[] = {BINARY "method=kfold repeats=3 penalty=lasso",
                                BINARY "method=loo keep_predictions=true",
                                SURVIVAL "horizon=3,6 method=kfold folds=40 keep_predictions=true"};
    made_up data = made_up_patients(*state, 200, 3, 0.7, 4);
    for (int32_t i = 0; i < CV_LENGTH(jobs); i++) {
        char *text[2];
        for (int k = 0; k < 2; k++) {
            calibval_result *result =
                internal(&data, join(*state, jobs[i], k ? "threads=3" : "threads=1"));
            assert_ok(calibval_result_format(result, "json", NULL, &text[k], &test_error));
            calibval_result_free(result);
        }
        assert_string_equal(text[0], text[1]);
        calibval_text_free(text[0]);
        calibval_text_free(text[1]);
    }
}

static void selection_from_noise_looks_good_and_validates_at_chance(void **state)
{
    const char *settings =
        "type=binary outcome=y method=kfold select=backward measures=c_statistic predictors=x1";
    for (int j = 2; j <= 40; j++) {
        settings = cv_arena_format(&((cv_work *)*state)->arena, "%s,x%d", settings, j);
    }
    double apparent = 0;
    double validated = 0;
    for (int seed = 0; seed < 4; seed++) {
        made_up data = made_up_patients(*state, 200, 40, 0, seed);
        calibval_result *result = internal(&data, settings);
        apparent += test_measure(result, "c_statistic", "apparent") / 4;
        validated += test_measure(result, "c_statistic", "estimate") / 4;
        assert_int_equal(calibval_table_row_count(calibval_result_find_table(result, "selection")),
                         40);
        calibval_result_free(result);
    }
    assert_true(apparent > 0.7);
    assert_close(validated, 0.5, 0.05);
}

static void each_group_is_measured_and_pooled(void **state)
{
    made_up data = made_up_patients(*state, 1500, 3, 0.7, 5);
    calibval_result *result =
        internal(&data, BINARY "method=leave-one-group-out cluster=group measures=c_statistic");
    double c = test_cell(result, "folds", "label", "11", "estimate");
    assert_true(test_cell(result, "folds", "label", "11", "lower") < c);
    assert_close(test_cell(result, "pooled", "measure", "c_statistic", "sites"), 12, 0);
    assert_close(test_cell(result, "pooled", "measure", "c_statistic", "estimate"),
                 test_measure(result, "c_statistic", "estimate"), 0.02);
    calibval_result_free(result);
}

static void without_a_horizon_folds_are_never_compared(void **state)
{
    made_up data = made_up_patients(*state, 300, 3, 0.7, 6);
    calibval_result *result =
        internal(&data, SURVIVAL "method=kfold folds=5 measures=events,c_harrell");
    const double *cells = made_up_column(result, "folds", "estimate");
    double events = 0;
    double sum = 0;
    for (int64_t fold = 0; fold < 5; fold++) {
        events += cells[2 * fold];
        sum += cells[2 * fold] * cells[2 * fold + 1];
    }
    assert_close(test_measure(result, "events", "estimate"), events, 0);
    assert_close(test_measure(result, "c_harrell", "estimate"), sum / events, 1e-12);
    assert_true(test_measure(result, "c_harrell", "upper") > sum / events);
    calibval_result_free(result);
    assert_refused(try_internal(&data, SURVIVAL "method=loo", &result), CALIBVAL_BAD_OPTION,
                   "set horizon");
}

/* x3 marks four rows, of which only the first has the event: without it the fit is separated. */
static void a_separated_fit_counts_only_where_it_means_something(void **state)
{
    made_up data = made_up_patients(*state, 120, 3, 0.7, 7);
    for (int64_t i = 0; i < data.rows; i++) {
        cv_matrix_column(&data.x, 3)[i] = i < 4;
        data.y[i] = i < 4 ? i == 0 : data.y[i];
        data.day[i] = (double)(i % 10);
        data.copies[i] = (double)(i % 2);
    }
    const char *const designs[] = {BINARY "method=loo", BINARY "method=kfold fold=day"};
    for (int i = 0; i < 2; i++) {
        calibval_result *result = internal(&data, designs[i]);
        assert_close(test_measure(result, "brier", "resamples_used"), i ? 10 : 120, 0);
        assert_close(test_measure(result, "calibration_slope", "resamples_used"), i ? 9 : 119, 0);
        assert_close(test_measure(result, "calibration_slope", "estimate"), 1, 0.4);
        assert_true(made_up_has_note(result, "separated in 1 of"));
        calibval_result_free(result);
    }
    calibval_result *result = internal(&data, BINARY "method=kfold fold=copies");
    assert_close(test_measure(result, "calibration_slope", "estimate"), NAN, 0);
    assert_true(test_measure(result, "c_statistic", "estimate") > 0.5);
    calibval_result_free(result);
}

static void equal_rows_stay_tied_in_leave_one_out(void **state)
{
    made_up data = made_up_patients(*state, 90, 3, 0.7, 8);
    for (int64_t i = 0; i < data.rows; i++) {
        cv_matrix_column(&data.x, 1)[i] = (double)(i % 3);
    }
    calibval_result *result =
        internal(&data, "type=binary outcome=y predictors=x1 method=loo keep_predictions=true");
    const double *risk = made_up_column(result, "predictions", "predicted");
    for (int64_t i = 0; i < data.rows; i++) {
        for (int64_t j = i % 3; j < i; j += 3) {
            assert_int_equal(risk[i] == risk[j], data.y[i] == data.y[j]);
        }
    }
    calibval_result_free(result);
}

/* A host whose model is each training set's share of events, and whose chosen fits fail. */
typedef struct host {
    const double *y;
    int fits;
    int failing; /* how many fits after the first fail */
    int alive;
    double share[16];
} host;

static int32_t fit_share(void *context, const int64_t *rows, const double *weights,
                         const double *observed, const double *time, int64_t count, void **fitted)
{
    host *self = context;
    int number = self->fits++;
    if (number > 0 && number <= self->failing) {
        return 1;
    }
    for (int64_t i = 0; i < count; i++) {
        self->share[number] += weights[i] * observed[i] / (double)count;
        assert_true(observed[i] == self->y[rows[i]]);
    }
    *fitted = &self->share[number];
    (void)time;
    self->alive++;
    return 0;
}

static int32_t predict_share(void *context, void *fitted, const int64_t *rows, int64_t count,
                             double horizon, double *predictions)
{
    (void)context;
    (void)rows;
    (void)horizon;
    for (int64_t i = 0; i < count; i++) {
        predictions[i] = *(double *)fitted;
    }
    return 0;
}

static void release_share(void *context, void *fitted)
{
    (void)fitted;
    ((host *)context)->alive--;
}

static calibval_status run_host(const made_up *data, int failing, const char *settings,
                                calibval_result **result)
{
    host self = {data->y, .failing = failing};
    calibval_model *model;
    assert_ok(calibval_model_create_host(fit_share, predict_share, release_share, &self, &model,
                                         &test_error));
    calibval_validator *validator = test_validator(settings);
    calibval_status status =
        calibval_validator_internal(validator, data->dataset, model, result, &test_error);
    assert_int_equal(self.alive, 0);
    calibval_validator_free(validator);
    calibval_model_free(model);
    return status;
}

static void a_host_failure_stops_the_run_or_is_counted(void **state)
{
    const char *counted =
        "type=binary outcome=y method=kfold callback_failure=count keep_predictions=true threads=2";
    made_up data = made_up_patients(*state, 100, 3, 0.7, 9);
    calibval_result *result;
    assert_int_equal(run_host(&data, 1, "type=binary outcome=y method=kfold", &result),
                     CALIBVAL_CALLBACK_FAILED);
    assert_ok(run_host(&data, 2, counted, &result));
    assert_close(test_measure(result, "n", "estimate"), 80, 0);
    assert_close(test_measure(result, "brier", "resamples_used"), 8, 0);
    assert_true(made_up_has_note(result, "failed in 2 of 10"));
    calibval_result_free(result);
    for (int failing = 3; failing <= 10; failing += 7) {
        assert_ok(run_host(&data, failing, counted, &result));
        assert_close(test_measure(result, "brier", "estimate"), NAN, 0);
        calibval_result_free(result);
    }
}

static void options_of_the_bootstrap_are_refused(void **state)
{
    made_up data = made_up_patients(*state, 100, 3, 0.7, 10);
    calibval_result *result;
    assert_refused(try_internal(&data, BINARY "method=kfold resamples=50", &result),
                   CALIBVAL_BAD_OPTION, "repeats");
    assert_refused(try_internal(&data, BINARY "method=loo instability=true", &result),
                   CALIBVAL_BAD_OPTION, "bootstrap");

    result =
        internal(&data, BINARY "method=kfold folds=2 interval=bootstrap resamples=50 measures=ici");
    assert_true(test_measure(result, "ici", "se") > 0);
    calibval_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(held_out_predictions_are_those_of_a_fit_without_the_fold),
        work_test(so_are_those_of_a_large_cohort),
        work_test(measures_are_those_of_the_pooled_predictions),
        work_test(repeats_average_and_do_not_narrow_the_interval),
        work_test(results_have_the_same_bits_at_any_thread_count),
        work_test(selection_from_noise_looks_good_and_validates_at_chance),
        work_test(each_group_is_measured_and_pooled),
        work_test(without_a_horizon_folds_are_never_compared),
        work_test(a_separated_fit_counts_only_where_it_means_something),
        work_test(equal_rows_stay_tied_in_leave_one_out),
        work_test(a_host_failure_stops_the_run_or_is_counted),
        work_test(options_of_the_bootstrap_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
