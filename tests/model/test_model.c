/* Terms, one patient's prediction, saving, and published models. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data/dataset.h"
#include "numeric/distribution.h"
#include "support/faults.h"
#include "support/made_up.h"

enum { ROWS = 300 };

static const struct {
    const char *name;
    int type;
    const char *recipe;
} families[] = {
    {"logistic", 0,
     "predictors=rcs(x1,4),ward*x2,log(time),x3^2,offset(rough),gap,missing(gap) fill=gap=0"},
    {"linear", 1,
     "predictors=x1,x2,ward,gap,factor(copies) missing=regression reference=ward=south"},
    {"cox", 2, "predictors=x1,x2,gap strata=ward missing=mean"},
    {"fine-gray", 3, "predictors=x1,ward model=fine-gray"},
    {"cause-specific", 3, "predictors=x1,x2:x3"}};

static made_up patients(cv_work *work)
{
    static const char *const wards[] = {"south", "north", "east"};
    made_up data = made_up_patients(work, ROWS, 3, 0.8, 1);
    int32_t codes[ROWS];
    double *gap = test_doubles(work, ROWS);
    for (int i = 0; i < ROWS; i++) {
        codes[i] = (int32_t)data.day[i] % 3;
        gap[i] = i % 6 ? data.day[i] + 10 * data.rough[i] : NAN;
    }
    assert_ok(calibval_dataset_add_categories(data.dataset, "ward", codes, ROWS, CALIBVAL_COPY,
                                              wards, 3, &test_error));
    test_add(data.dataset, "gap", gap, ROWS);
    return data;
}

static calibval_model *fit_family(const made_up *data, int k)
{
    return test_make("fit", data->dataset, NULL, "%s %s", test_outcomes[families[k].type],
                     families[k].recipe);
}

static void read_patient(const calibval_model *model, const calibval_dataset *data, int row,
                         double *values)
{
    for (int32_t p = 0; p < calibval_model_predictor_count(model); p++) {
        const cv_column *column = cv_dataset_lookup(data, calibval_model_predictor_name(model, p));
        values[p] = column->numbers ? column->numbers[row] : NAN;
        if (calibval_model_level_count(model, p) > 0) {
            cv_number_text number = cv_number(values[p]);
            assert_ok(calibval_model_find_level(
                model, column->name,
                column->numbers ? number.text : column->levels[column->codes[row]], &values[p],
                &test_error));
        }
    }
}

static void one_patient_gets_the_prediction_of_the_table_and_allocates_nothing(void **state)
{
    made_up data = patients(*state);
    for (int k = 0; k < 2 * CV_LENGTH(families); k++) {
        calibval_model *model = fit_family(&data, k / 2);
        bool early = k % 2 && families[k / 2].type >= 2;
        const double *wanted = made_up_column(
            test_run("predict", data.dataset, model, early ? "horizon=2.25" : "id=ward,day"),
            "predictions", "predicted");
        long before = faults_allocations;
        for (int i = 0; i < ROWS; i++) {
            double values[8];
            double got;
            read_patient(model, data.dataset, i, values);
            assert_ok(calibval_model_predict(model, values, calibval_model_predictor_count(model),
                                             early ? 2.25 : NAN, &got, &test_error));
            assert_close(got, wanted[i], 1e-9);
        }
        assert_int_equal(faults_allocations, before);
    }
}

static void a_saved_model_gives_the_same_bits(void **state)
{
    made_up data = patients(*state);
    for (int k = 0; k < CV_LENGTH(families); k++) {
        calibval_model *model = fit_family(&data, k);
        calibval_model *loaded;
        assert_ok(calibval_model_save(model, "saved_model.json", &test_error));
        assert_ok(calibval_model_load("saved_model.json", &loaded, &test_error));
        assert_int_equal(remove("saved_model.json"), 0);
        assert_same_result(test_run("predict", data.dataset, model, " "),
                           test_run("predict", data.dataset, loaded, " "));
        calibval_model_free(loaded);
    }
}

static void the_models_of_version_1_open(void **state)
{
    made_up data = patients(*state);
    for (int k = 0; k < CV_LENGTH(families); k++) {
        char path[1000];
        calibval_model *stored;
        cv_format(path, sizeof path, TEST_FOLDER "/fixtures/1/%s.json", families[k].name);
        assert_ok(calibval_model_load(path, &stored, &test_error));
        assert_same_table(test_run("predict", data.dataset, stored, " "),
                          test_run("predict", data.dataset, fit_family(&data, k), " "),
                          "predictions", 1e-7);
        calibval_model_free(stored);
    }
}

static void damaged_and_newer_files_are_refused(void **state)
{
    made_up data = patients(*state);
    calibval_model *model;
    char *json;
    assert_ok(calibval_model_format(fit_family(&data, 0), &json, &test_error));
    for (int64_t cut = 0; cut < strrchr(json, '}') - json; cut++) {
        assert_refused(calibval_model_parse(json, cut, &model, &test_error), CALIBVAL_BAD_FILE,
                       NULL);
    }
    static const char *const damage[][3] = {{"\"format\": 1", "\"format\": 2", "newer"},
                                            {"\"x2\": {", "\"x7\": {", "x"},
                                            {"\"logistic\"", "\"logistik\"", "model"},
                                            {"\"fill\"", "\"full\"", "full"},
                                            {"\"ward=north\"", "\"ward=nerth\"", "ward=n"}};
    for (int k = 0; k < CV_LENGTH(damage); k++) {
        char *place = strstr(json, damage[k][0]);
        memcpy(place, damage[k][1], strlen(damage[k][1]));
        assert_refused(calibval_model_parse(json, (int64_t)strlen(json), &model, &test_error),
                       CALIBVAL_BAD_FILE, damage[k][2]);
        memcpy(place, damage[k][0], strlen(damage[k][0]));
    }
    calibval_text_free(json);
    assert_refused(calibval_model_load("no such file", &model, &test_error), CALIBVAL_IO_ERROR,
                   "no such file");
    assert_refused(calibval_model_load(TEST_FOLDER "/fixtures/1/monitor.json", &model, &test_error),
                   CALIBVAL_BAD_FILE, "monitor");
}

static void terms_are_the_columns_that_they_name(void **state)
{
    made_up data = patients(*state);
    const double *x1 = cv_matrix_column(&data.x, 1);
    double *own[5];
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    for (int j = 0; j < 5; j++) {
        own[j] = test_doubles(*state, ROWS);
        test_add(data.dataset, names[j], own[j], ROWS);
    }
    for (int i = 0; i < ROWS; i++) {
        own[0][i] = (pow(fmax(x1[i] + 1, 0), 3) - 1.5 * pow(fmax(x1[i], 0), 3) +
                     0.5 * pow(fmax(x1[i] - 2, 0), 3)) /
                    9;
        own[1][i] = log(data.time[i]);
        own[2][i] = pow(data.rough[i], 3);
        own[3][i] = x1[i] * data.day[i];
        own[4][i] = data.value[i] - data.copies[i];
    }
    calibval_result *terms =
        test_run("fit", data.dataset, NULL,
                 "type=continuous outcome=value "
                 "predictors=rcs(x1,-1,0,2),log(time),rough^3,x1:day,offset(copies)");
    calibval_result *columns =
        test_run("fit", data.dataset, NULL, "type=continuous outcome=e predictors=x1,a,b,c,d");
    assert_same_table(terms, columns, "coefficients", 1e-9);
    static const char *const bad[][2] = {
        {"x9", "did you mean"},  {"sqrt(x1)", "sqrt"},        {"log(x1)", "row"},
        {"rcs(ward,3)", "ward"}, {"rcs(status,5)", "status"}, {"x1,guess,x2", "x2"},
        {"gap", "missing"},      {"rcs(x1,3,2,1)", "knots"},  {"x1^", "x1"},
        {"y", "outcome"}};
    for (int k = 0; k < CV_LENGTH(bad); k++) {
        if (test_try(&(test_job){"fit", data.dataset}, "%s predictors=%s", test_outcomes[0],
                     bad[k][0]) == CALIBVAL_OK) {
            fail_msg("%s was fitted", bad[k][0]);
        }
        assert_non_null(strstr(test_error.message, bad[k][1]));
    }
}

static calibval_dataset *paper(const char **terms, const double *estimates, int count)
{
    calibval_dataset *table = test_dataset();
    assert_ok(calibval_dataset_add_texts(table, "term", terms, count, &test_error));
    assert_ok(calibval_dataset_add_numbers(table, "estimate", estimates, count, CALIBVAL_COPY,
                                           &test_error));
    return table;
}

static void published_models_predict_by_their_formulas(void **state)
{
    (void)state;
    double got;
    calibval_dataset *table =
        paper((const char *[]){"Constant", "age", "sex=male", "age:sex=male", "log(crp)"},
              (double[]){-5, 0.05, 0.4, 0.01, 0.3}, 5);
    assert_job_refused("publish", table, NULL, CALIBVAL_BAD_OPTION, "reference", "type=binary");
    calibval_model *model = test_make("publish", table, NULL, "type=binary reference=sex=female");
    assert_string_equal(calibval_model_level_name(model, 1, 1), "male");
    assert_string_equal(calibval_model_type(model), "binary");
    assert_ok(calibval_model_predict(model, (double[]){60, 1, 8}, 3, NAN, &got, &test_error));
    assert_close(got, cv_expit(-5 + 3 + 0.4 + 0.6 + 0.3 * log(8)), 1e-14);
    assert_refused(calibval_model_find_level(model, "sex", "other", &got, &test_error),
                   CALIBVAL_BAD_DATA, "other");
    assert_refused(calibval_model_predict(model, (double[]){NAN, 1, 8}, 3, NAN, &got, &test_error),
                   CALIBVAL_BAD_DATA, "age");
    assert_refused(calibval_model_predict(model, (double[]){60, 2, 8}, 3, NAN, &got, &test_error),
                   CALIBVAL_BAD_DATA, "sex");
    assert_refused(calibval_model_predict(model, (double[]){60, 1, 0}, 3, NAN, &got, &test_error),
                   CALIBVAL_BAD_DATA, "crp");
    assert_refused(
        calibval_model_predict(model, (double[]){INFINITY, 1, 8}, 3, NAN, &got, &test_error),
        CALIBVAL_BAD_DATA, "age");
    assert_refused(calibval_model_predict(model, (double[]){60, 1}, 2, NAN, &got, &test_error),
                   CALIBVAL_BAD_ARGUMENT, "3");
    assert_job_refused("predict", table, model, CALIBVAL_BAD_DATA, "age", " ");

    table = paper((const char *[]){"age"}, (double[]){0.03}, 1);
    test_add(table, "centre", (double[]){50}, 1);
    model =
        test_make("publish", table, NULL, "type=survival horizon=10,5 baseline_survival=0.8,0.9");
    assert_ok(calibval_model_predict(model, (double[]){60}, 1, 5, &got, &test_error));
    assert_close(got, 1 - pow(0.9, exp(0.3)), 1e-14);
    assert_refused(calibval_model_predict(model, (double[]){60}, 1, 7, &got, &test_error),
                   CALIBVAL_BAD_OPTION, "7");
}

static void a_fits_tables_publish_the_same_model(void **state)
{
    made_up data = patients(*state);
    const char *recipe =
        "predictors=rcs(x1,-1,0,2),ward*x2,gap,missing(gap) fill=gap=3 reference=ward=east";
    test_job fit = {"fit", data.dataset};
    assert_ok(test_try(&fit, "%s %s", test_outcomes[0], recipe));
    const calibval_table *table = calibval_result_find_table(fit.result, "coefficients");
    calibval_model *published =
        test_make("publish",
                  paper((const char **)calibval_table_texts(table, 0),
                        made_up_column(fit.result, "coefficients", "estimate"),
                        (int)calibval_table_row_count(table)),
                  NULL, "type=binary %s", recipe);
    assert_same_table(test_run("predict", data.dataset, fit.made, " "),
                      test_run("predict", data.dataset, published, " "), "predictions", 1e-14);
}

static void selection_leaves_a_model_that_needs_fewer_columns(void **state)
{
    made_up data = patients(*state);
    test_job fit = {"fit", data.dataset};
    assert_ok(test_try(&fit, "%s predictors=x1,x2,ward,day select=backward", test_outcomes[1]));
    assert_true(calibval_model_predictor_count(fit.made) < 4);
    assert_close(test_measure(test_run("external", data.dataset, fit.made, "outcome=value"), "r2",
                              "estimate"),
                 test_measure(fit.result, "r2", "estimate"), 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(one_patient_gets_the_prediction_of_the_table_and_allocates_nothing),
        work_test(a_saved_model_gives_the_same_bits),
        work_test(the_models_of_version_1_open),
        work_test(damaged_and_newer_files_are_refused),
        work_test(terms_are_the_columns_that_they_name),
        work_test(published_models_predict_by_their_formulas),
        work_test(a_fits_tables_publish_the_same_model),
        work_test(selection_leaves_a_model_that_needs_fewer_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
