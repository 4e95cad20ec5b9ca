/* Arguments that cannot be, at every public function. */
#include "support/every_job.h"

#define REFUSED(call) assert_refused(call, CALIBVAL_BAD_ARGUMENT, "")
#define FAILS(call) assert_int_not_equal(call, CALIBVAL_OK)

static calibval_error *const e = &test_error;
static const double zero_one[] = {0, 1, 0, 1, 1, 0};
static const double risks[] = {0.1, 0.7, 0.5, 0.4, 0.6, 0.2};
static const double times[] = {6, 1, 5, 2, 3, 4};
static const char *const words[] = {"a", "b"};
static const int32_t codes[] = {0, 1, 0, 1, 1, 0};

static void datasets(void **state)
{
    (void)state;
    calibval_dataset *d = test_dataset();
    calibval_dataset *made = d;
    REFUSED(calibval_dataset_create(NULL, e));
    FAILS(calibval_dataset_create(NULL, NULL));
    REFUSED(calibval_dataset_read_arrow(NULL, NULL, NULL, &made, e));
    assert_null(made);
    REFUSED(calibval_dataset_read_arrow(&(struct ArrowArrayStream){0}, NULL, NULL, &made, e));
    REFUSED(calibval_dataset_add_unused(NULL, "x", e));
    REFUSED(calibval_dataset_add_unused(d, NULL, e));
    for (int k = 0; k < 3; k++) {
        calibval_dataset *to = k == 0 ? NULL : d;
        const char *name = k == 1 ? NULL : "x";
        REFUSED(calibval_dataset_add_numbers(to, name, k == 2 ? NULL : risks, 6, 0, e));
        REFUSED(calibval_dataset_add_dates(to, name, k == 2 ? NULL : risks, 6, 0, e));
        REFUSED(calibval_dataset_add_texts(to, name, k == 2 ? NULL : words, 2, e));
        REFUSED(
            calibval_dataset_add_categories(to, name, k == 2 ? NULL : codes, 6, 0, words, 2, e));
    }
    const int64_t sizes[] = {-1, INT64_MIN, INT64_MAX, 1LL << 61, 1LL << 32};
    for (int k = 0; k < CV_LENGTH(sizes); k++) {
        FAILS(calibval_dataset_add_numbers(d, "x", risks, sizes[k], CALIBVAL_COPY, e));
        FAILS(calibval_dataset_add_dates(d, "x", risks, sizes[k], CALIBVAL_BORROW, e));
        FAILS(calibval_dataset_add_texts(d, "x", words, sizes[k], e));
        FAILS(calibval_dataset_add_categories(d, "x", codes, sizes[k], 0, words, 2, e));
    }
    REFUSED(calibval_dataset_add_numbers(d, "x", risks, 6, 7, e));
    REFUSED(calibval_dataset_add_categories(d, "x", codes, 6, 0, NULL, 2, e));
    REFUSED(calibval_dataset_add_categories(d, "x", codes, 6, 0, words, -1, e));
    FAILS(calibval_dataset_add_categories(d, "x", codes, 6, 0, words, 1, e));
    FAILS(calibval_dataset_add_categories(d, "x", codes, 6, 0, (const char *[]){"a", NULL}, 2, e));
    FAILS(calibval_dataset_add_numbers(d, "\xff", risks, 6, 0, e));
    assert_int_equal(calibval_dataset_row_count(d), 0);
    test_add(d, "x", risks, 6);
    FAILS(calibval_dataset_add_numbers(d, "y", risks, 5, 0, e));
    FAILS(calibval_dataset_add_numbers(d, "x", risks, 6, 0, e));
    assert_int_equal(calibval_dataset_row_count(d), 6);
    assert_int_equal(calibval_dataset_row_count(NULL), 0);
    calibval_dataset_free(NULL);
}

static void validators(void **state)
{
    (void)state;
    calibval_validator *v = test_validator("");
    REFUSED(calibval_validator_create(NULL, e));
    for (int k = 0; k < 2; k++) {
        calibval_validator *of = k ? v : NULL;
        const char *name = k ? NULL : "horizon";
        REFUSED(calibval_validator_set_text(of, name, "1", e));
        REFUSED(calibval_validator_set_number(of, name, 1, e));
        REFUSED(calibval_validator_set_texts(of, name, words, 2, e));
        REFUSED(calibval_validator_set_numbers(of, name, risks, 2, e));
        REFUSED(calibval_validator_set_dataset(of, name, NULL, e));
        REFUSED(calibval_validator_add_part(of, NULL, e));
        assert_int_equal(calibval_validator_uses_column(of, NULL, name), 0);
    }
    REFUSED(calibval_validator_set_progress(NULL, NULL, NULL, e));
    REFUSED(calibval_validator_set_texts(v, "by", NULL, 2, e));
    REFUSED(calibval_validator_set_texts(v, "by", (const char *[]){NULL}, 1, e));
    REFUSED(calibval_validator_set_numbers(v, "horizon", NULL, 2, e));
    FAILS(calibval_validator_set_texts(v, "by", words, -1, e));
    FAILS(calibval_validator_set_texts(v, "by", words, INT32_MAX, e));
    FAILS(calibval_validator_set_numbers(v, "horizon", risks, -1, e));
    FAILS(calibval_validator_set_numbers(v, "horizon", risks, INT32_MAX, e));
    for (int32_t option = 0; option < calibval_option_count(); option++) {
        const double values[] = {NAN, INFINITY, -INFINITY};
        for (int k = 0; k < CV_LENGTH(values); k++) {
            const char *name = calibval_option_name(option);
            FAILS(calibval_validator_set_number(v, name, values[k], e));
            FAILS(calibval_validator_set_numbers(v, name, &values[k], 1, e));
        }
    }
    calibval_result *r;
    REFUSED(calibval_validator_sample_size(NULL, &r, e));
    REFUSED(calibval_validator_sample_size(v, NULL, e));
    const calibval_result *none[] = {NULL, NULL};
    char *text;
    REFUSED(calibval_validator_pool_results(NULL, none, NULL, 2, &r, e));
    REFUSED(calibval_validator_pool_results(v, NULL, NULL, 2, &r, e));
    REFUSED(calibval_validator_pool_results(v, none, NULL, 2, &r, e));
    REFUSED(calibval_validator_pool_results(v, none, NULL, 2, NULL, e));
    FAILS(calibval_validator_pool_results(v, none, NULL, -1, &r, e));
    FAILS(calibval_validator_pool_results(v, none, NULL, INT32_MAX, &r, e));
    REFUSED(calibval_validator_report(v, NULL, 1, &text, e));
    REFUSED(calibval_validator_report(v, none, 1, &text, e));
    REFUSED(calibval_validator_report(v, none, 1, NULL, e));
    FAILS(calibval_validator_report(v, none, INT32_MAX, &text, e));
    calibval_validator_free(v);
    calibval_validator_free(NULL);
}

static void jobs_lacking_a_handle(void **state)
{
    for (listed_job *each = every_job(*state, 90); each->job.command; each++) {
        calibval_validator *v = listed_validator(each, 1);
        test_job job = each->job;
        REFUSED(test_job_call(&job, NULL, e));
        FAILS(test_job_call(&job, NULL, NULL));
        if (job.dataset) {
            job.dataset = NULL;
            REFUSED(test_job_call(&job, v, e));
            job.dataset = test_dataset();
            FAILS(test_job_call(&job, v, e));
            job.dataset = test_take(*state, each->job.dataset, NULL, 0);
            FAILS(test_job_call(&job, v, e));
        }
        assert_true(!job.result && !job.made);
        calibval_validator_free(v);
    }
    calibval_dataset *d = made_up_patients(*state, 50, 2, 1, 1).dataset;
    calibval_model *m = test_make("fit", d, NULL, "type=binary outcome=y predictors=x1");
    calibval_validator *v = test_validator("outcome=y");
    calibval_result *r;
    REFUSED(calibval_validator_external(v, d, m, NULL, e));
    REFUSED(calibval_validator_internal(v, d, NULL, NULL, e));
    REFUSED(calibval_validator_internal(v, d, m, &r, e));
    REFUSED(calibval_validator_predict(v, d, m, NULL, e));
    REFUSED(calibval_validator_predict(v, d, NULL, &r, e));
    REFUSED(calibval_validator_update(v, d, NULL, NULL, &r, e));
    REFUSED(calibval_validator_monitor(v, d, m, NULL, e));
    REFUSED(calibval_validator_split(v, d, NULL, e));
    REFUSED(calibval_validator_pool(v, d, NULL, e));
    REFUSED(calibval_validator_publish(v, d, NULL, e));
    calibval_validator_free(v);
}

/* Whatever stands in a cell, a job refuses it or gives nothing that JSON cannot hold. */
static void extreme_cells(void **state)
{
    cv_work *work = *state;
    const double values[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, 5e-324, -1, 0};
    const char *const columns[] = {"y",    "value", "time", "cause", "copies", "group",
                                   "risk", "guess", "day",  "x1",    "gap"};
    listed_job *jobs = every_job(work, 60);
    int turn = 0;
    for (int j = 0; j < CV_LENGTH(columns); j++) {
        double *cell = (double *)test_column(jobs->job.dataset, columns[j]) + 11;
        double kept = *cell;
        for (listed_job *each = jobs; each->job.command; each++) {
            *cell = values[turn++ % CV_LENGTH(values)];
            calibval_validator *v = listed_validator(each, 1);
            test_job job = each->job;
            calibval_status status = test_job_call(&job, v, e);
            if (status != CALIBVAL_OK && status != CALIBVAL_BAD_DATA &&
                status != CALIBVAL_OVER_LIMIT) {
                fail_msg("%s = %g in %s: %s", columns[j], *cell, each->settings, e->message);
            }
            char *json = take_outputs(&job);
            assert_true(!strstr(json, "nan") && !strstr(json, "inf,") && !strstr(json, "inf}"));
            calibval_text_free(json);
            calibval_validator_free(v);
        }
        *cell = kept;
    }
}

static void models_and_monitors(void **state)
{
    calibval_model *m = test_make("fit", made_up_patients(*state, 50, 2, 1, 1).dataset, NULL,
                                  "type=binary outcome=y predictors=x1,factor(status)");
    calibval_model *made;
    char *text;
    double value;
    REFUSED(calibval_model_save(NULL, "file", e));
    REFUSED(calibval_model_save(m, NULL, e));
    REFUSED(calibval_model_load(NULL, &made, e));
    REFUSED(calibval_model_load("file", NULL, e));
    REFUSED(calibval_model_format(NULL, &text, e));
    REFUSED(calibval_model_format(m, NULL, e));
    REFUSED(calibval_model_parse(NULL, 2, &made, e));
    REFUSED(calibval_model_parse("{}", -1, &made, e));
    REFUSED(calibval_model_parse("{}", 2, NULL, e));
    FAILS(calibval_model_parse("{}", INT64_MAX, &made, e));
    REFUSED(calibval_model_create_host(NULL, NULL, NULL, NULL, &made, e));
    REFUSED(calibval_model_find_level(NULL, "status", "1", &value, e));
    REFUSED(calibval_model_find_level(m, NULL, "1", &value, e));
    REFUSED(calibval_model_find_level(m, "status", NULL, &value, e));
    REFUSED(calibval_model_find_level(m, "status", "1", NULL, e));
    REFUSED(calibval_model_predict(NULL, zero_one, 2, NAN, &value, e));
    REFUSED(calibval_model_predict(m, NULL, 2, NAN, &value, e));
    REFUSED(calibval_model_predict(m, zero_one, 2, NAN, NULL, e));
    REFUSED(calibval_model_predict(m, zero_one, 3, NAN, &value, e));
    const double patients[][2] = {{NAN, 0}, {INFINITY, 0}, {0, -1}, {0, 2}, {0, 0.5}, {0, 1e300}};
    for (int k = 0; k < CV_LENGTH(patients); k++) {
        FAILS(calibval_model_predict(m, patients[k], 2, NAN, &value, e));
    }
    assert_true(!calibval_model_type(NULL) && !calibval_model_predictor_name(NULL, 0) &&
                !calibval_model_predictor_name(m, 2) && !calibval_model_predictor_name(m, -1) &&
                !calibval_model_level_name(NULL, 0, 0) && !calibval_model_level_name(m, 1, 2) &&
                !calibval_model_level_name(m, 9, 0) && calibval_model_predictor_count(NULL) <= 0 &&
                calibval_model_level_count(NULL, 0) <= 0 && calibval_model_level_count(m, 9) <= 0);
    calibval_model_free(NULL);

    calibval_validator *v = test_validator("type=binary");
    calibval_monitor *monitor;
    calibval_result *r;
    REFUSED(calibval_monitor_create(NULL, &monitor, e));
    REFUSED(calibval_monitor_create(v, NULL, e));
    REFUSED(calibval_monitor_load(NULL, &monitor, e));
    REFUSED(calibval_monitor_load("file", NULL, e));
    assert_ok(calibval_monitor_create(v, &monitor, e));
    for (int k = 0; k < 2; k++) {
        calibval_monitor *of = k ? monitor : NULL;
        const char *name = k ? NULL : "a";
        REFUSED(calibval_monitor_add_prediction(of, name, 0.5, e));
        REFUSED(calibval_monitor_add_outcome(of, name, 1, NULL, e));
        REFUSED(calibval_monitor_discard(of, name, e));
        REFUSED(calibval_monitor_save(of, name, e));
        REFUSED(calibval_monitor_summarise(of, k ? NULL : &r, e));
    }
    assert_ok(calibval_monitor_add_prediction(monitor, "a", 0.5, e));
    const double bad[] = {NAN, INFINITY, -INFINITY, 2};
    for (int k = 0; k < CV_LENGTH(bad); k++) {
        FAILS(calibval_monitor_add_prediction(monitor, "b", bad[k], e));
        FAILS(calibval_monitor_add_outcome(monitor, "a", bad[k], NULL, e));
    }
    calibval_monitor_free(monitor);
    calibval_monitor_free(NULL);
    calibval_validator_free(v);
}

static void results_and_lists(void **state)
{
    calibval_result *r = test_run("external", made_up_patients(*state, 50, 2, 1, 1).dataset, NULL,
                                  "type=binary outcome=y prediction=risk");
    calibval_result *made;
    calibval_estimate estimate;
    char *text;
    for (int k = 0; k < 3; k++) {
        const calibval_result *of = k == 0 ? NULL : r;
        REFUSED(calibval_result_measure(of, k == 1 ? NULL : "brier", k == 2 ? NULL : &estimate, e));
        REFUSED(calibval_result_format(of, k == 1 ? NULL : "csv", NULL, k == 2 ? NULL : &text, e));
        REFUSED(calibval_result_plot(of, k == 1 ? NULL : "roc", k == 2 ? NULL : &text, e));
        REFUSED(
            calibval_result_parse(k == 0 ? NULL : "{}", k == 1 ? -1 : 2, k == 2 ? NULL : &made, e));
        REFUSED(calibval_text_save(k == 0 ? NULL : "a", k == 1 ? -1 : 1, k == 2 ? NULL : "f", e));
    }
    const int32_t indexes[] = {0, -1, INT32_MAX, INT32_MIN};
    for (int k = 0; k < CV_LENGTH(indexes); k++) {
        const calibval_result *of = k ? r : NULL;
        const calibval_table *t = calibval_result_table(of, 0);
        int32_t i = indexes[k];
        assert_true(!calibval_result_table(of, i) && !calibval_result_note(of, i) &&
                    !calibval_result_option_name(of, i) && !calibval_result_option_value(of, i) &&
                    !calibval_result_plot_name(of, i) && !calibval_result_find_table(of, NULL) &&
                    !calibval_table_column_name(t, i) && !calibval_table_numbers(t, i) &&
                    !calibval_table_texts(t, i) && calibval_table_column_kind(t, i) == -1 &&
                    calibval_table_find_column(t, NULL) == -1);
        i = k ? i : calibval_option_count();
        assert_true(!calibval_option_name(i) && !calibval_option_default(i) &&
                    !calibval_option_choices(i) && !calibval_option_help(i) &&
                    calibval_option_kind(i) == -1 && calibval_option_names_columns(i) <= 0 &&
                    isnan(calibval_option_minimum(i)) && isnan(calibval_option_maximum(i)) &&
                    calibval_option_applies(i, "fit") <= 0);
        assert_true(!calibval_measure_name(i) && !calibval_measure_module(i) &&
                    !calibval_measure_help(i) && isnan(calibval_measure_ideal(i)) &&
                    calibval_measure_is_loss(i) <= 0 && calibval_measure_applies(i, "binary") <= 0);
        assert_non_null(calibval_status_name(i));
    }
    assert_true(calibval_result_table_count(NULL) == -1 && calibval_result_note_count(NULL) == -1 &&
                calibval_result_option_count(NULL) == -1 && calibval_result_plot_count(NULL) <= 0 &&
                calibval_table_row_count(NULL) == -1 && calibval_table_column_count(NULL) == -1 &&
                !calibval_table_name(NULL) && calibval_option_applies(0, NULL) <= 0 &&
                calibval_measure_applies(0, NULL) <= 0);
    int32_t option;
    REFUSED(calibval_option_find(NULL, &option, e));
    REFUSED(calibval_option_find("seed", NULL, e));
    calibval_result_free(NULL);
    calibval_text_free(NULL);
}

typedef struct arrays {
    const double *time, *observed, *predicted, *weights;
    int64_t rows;
    bool named;
    calibval_estimate *out;
} arrays;

/* How many of the fifteen functions on plain arrays succeed. */
static int successes(arrays a)
{
#define NAME(text) (a.named ? (text) : NULL)
#define PLAIN a.observed, a.predicted, a.weights, a.rows
#define MODULE(module, binary, continuous, timed)                                                  \
    (!calibval_##module##_binary(NAME(binary), PLAIN, a.out, e) +                                  \
     !calibval_##module##_continuous(NAME(continuous), PLAIN, a.out, e) +                          \
     !calibval_##module##_survival(NAME(timed), a.time, PLAIN, 3.5, a.out, e) +                    \
     !calibval_##module##_competing(NAME(timed), a.time, PLAIN, 3.5, a.out, e))
    return MODULE(overall, "brier", "mse", "brier") +
           MODULE(calibration, "oe_ratio", "calibration_slope", "oe_ratio") +
           MODULE(discrimination, "c_statistic", "g_index", "c_harrell") +
           !calibval_decision_binary(NAME("net_benefit"), PLAIN, risks, 1, a.out, e) +
           !calibval_decision_survival(NAME("net_benefit"), a.time, PLAIN, 3.5, risks, 1, a.out,
                                       e) +
           !calibval_decision_competing(NAME("net_benefit"), a.time, PLAIN, 3.5, risks, 1, a.out,
                                        e);
}

static void plain_arrays(void **state)
{
    (void)state;
    calibval_estimate out;
    const arrays sound = {times, zero_one, risks, NULL, 6, true, &out};
    const int untimed = 7;
#define EXPECT(count, change)                                                                      \
    do {                                                                                           \
        arrays a = sound;                                                                          \
        a.change; /* NOLINT(bugprone-macro-parentheses) */                                         \
        assert_int_equal(successes(a), count);                                                     \
    } while (0)
    EXPECT(15, rows = 6);
    EXPECT(untimed, time = NULL);
    EXPECT(0, observed = NULL);
    EXPECT(0, predicted = NULL);
    EXPECT(0, named = false);
    EXPECT(0, out = NULL);
    EXPECT(0, rows = 0);
    EXPECT(0, rows = -1);
    EXPECT(0, rows = INT64_MAX);
    const double bad[][6] = {{1, 0, NAN, 1, 0, 1}, {1, 0, 1, 1, 0, INFINITY}, {-INFINITY, 0, 1}};
    for (int k = 0; k < CV_LENGTH(bad); k++) {
        EXPECT(untimed, time = bad[k]);
        EXPECT(0, observed = bad[k]);
        EXPECT(0, predicted = bad[k]);
        EXPECT(0, weights = bad[k]);
        FAILS(calibval_decision_binary("ppv", zero_one, risks, NULL, 6, bad[k], 6,
                                       (calibval_estimate[6]){0}, e));
    }
    FAILS(calibval_decision_binary("ppv", zero_one, risks, NULL, 6, NULL, 1, &out, e));
    FAILS(calibval_decision_binary("ppv", zero_one, risks, NULL, 6, risks, -1, &out, e));
    FAILS(calibval_decision_binary("ppv", zero_one, risks, NULL, 6, risks, INT32_MAX, &out, e));
    FAILS(calibval_overall_survival("brier", times, zero_one, risks, NULL, 6, INFINITY, &out, e));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(datasets),      work_test(validators),          work_test(jobs_lacking_a_handle),
        work_test(extreme_cells), work_test(models_and_monitors), work_test(results_and_lists),
        work_test(plain_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
