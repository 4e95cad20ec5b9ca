#include "support/made_up.h"

#include "base/text.h"

static calibval_status try_split(const calibval_dataset *dataset, const char *settings,
                                 calibval_result **result)
{
    calibval_validator *validator = test_validator(settings);
    calibval_status status = calibval_validator_split(validator, dataset, result, &test_error);
    calibval_validator_free(validator);
    return status;
}

/* Each row's fold, repeat after repeat, once it is checked that each row is listed once in each. */
static const double *split(cv_work *work, const calibval_dataset *dataset, const char *settings)
{
    calibval_result *result;
    assert_ok(try_split(dataset, settings, &result));
    int64_t rows = calibval_dataset_row_count(dataset);
    int64_t count = calibval_table_row_count(calibval_result_table(result, 0));
    const double *row = made_up_column(result, "splits", "row");
    const double *repeat = made_up_column(result, "splits", "repeat");
    assert_int_equal(count % rows, 0);
    for (int64_t at = 0; at < count; at++) {
        assert_close(row[at] - 1 + (repeat[at] - 1) * rows, at, 0);
    }
    double *fold = test_doubles(work, count);
    memcpy(fold, made_up_column(result, "splits", "fold"), sizeof *fold * count);
    calibval_result_free(result);
    return fold;
}

/* The sum of `values`, or of ones, in one fold. */
static double sum_in(const double *fold, double which, const double *values, int64_t rows)
{
    double sum = 0;
    for (int64_t i = 0; i < rows; i++) {
        sum += fold[i] == which ? values ? values[i] : 1 : 0;
    }
    return sum;
}

static void assert_whole(const double *fold, const double *group, int64_t rows)
{
    double home[12] = {0};
    for (int64_t i = 0; i < rows; i++) {
        double *own = &home[(int)group[i]];
        *own = *own > 0 ? *own : fold[i] + 1;
        assert_close(fold[i] + 1, *own, 0);
    }
}

static void folds_partition_the_rows_evenly(void **state)
{
    cv_work *work = *state;
    for (int seed = 0; seed < 40; seed++) {
        int64_t rows = 60 + 7 * seed;
        int folds = 2 + seed % 9;
        bool stratify = seed % 2;
        made_up data = made_up_patients(work, rows, 2, 1, seed);
        const double *fold =
            split(work, data.dataset,
                  cv_arena_format(&work->arena,
                                  "type=binary outcome=y repeats=2 folds=%d seed=%d stratify=%s",
                                  folds, seed, stratify ? "true" : "false"));
        double events = sum_in(data.y, 1, NULL, rows);
        double covered = 0;
        for (int k = 1; k <= folds; k++) {
            covered += sum_in(fold, k, NULL, rows);
            assert_true(fabs(sum_in(fold, k, NULL, rows) - (double)rows / folds) < 1);
            assert_true(!stratify || fabs(sum_in(fold, k, data.y, rows) - events / folds) < 1);
        }
        assert_close(covered, rows, 0);
        assert_memory_not_equal(fold, fold + rows, sizeof *fold * rows);
    }
}

static void no_design_separates_a_cluster(void **state)
{
    cv_work *work = *state;
    const struct {
        const char *settings;
        int first;
        int last;
    } designs[] = {{"folds=5", 1, 5},
                   {"folds=12", 1, 12},
                   {"folds=4 stratify=true type=binary outcome=y", 1, 4},
                   {"folds=3 stratify=true type=continuous outcome=value weight=copies", 1, 3},
                   {"folds=3 stratify=true type=competing outcome=cause event=1 time=day", 1, 3},
                   {"method=holdout", 0, 1},
                   {"method=holdout stratify=true type=binary outcome=y", 0, 1},
                   {"method=loo", 1, 12},
                   {"method=leave-one-group-out", 1, 12},
                   {"fold=group", 1, 12},
                   {"method=temporal date=value folds=3", 0, 2}};
    for (int seed = 0; seed < 10; seed++) {
        made_up data = made_up_patients(work, 300, 2, 1, seed);
        for (int32_t i = 0; i < CV_LENGTH(designs); i++) {
            const double *fold = split(work, data.dataset,
                                       cv_arena_format(&work->arena, "cluster=group seed=%d %s",
                                                       seed, designs[i].settings));
            double covered = 0;
            assert_whole(fold, data.group, data.rows);
            for (int k = designs[i].first; k <= designs[i].last; k++) {
                assert_true(sum_in(fold, k, NULL, data.rows) > 0);
                covered += sum_in(fold, k, NULL, data.rows);
            }
            assert_close(covered, data.rows, 0);
        }
    }
}

/* Group g has 3 + 7 g mod 23 rows, of which the first 5 g mod 4 have the event. scikit-learn's
 * StratifiedGroupKFold(5) leaves a mean standard deviation of the classes' shares of 0.015479282.
 */
static void stratified_groups_are_balanced_as_well_as_in_scikit_learn(void **state)
{
    cv_work *work = *state;
    double *group = test_doubles(work, 1000);
    double *y[2] = {test_doubles(work, 1000), test_doubles(work, 1000)};
    int64_t rows = 0;
    for (int g = 0; g < 22; g++) {
        for (int i = 0; i < 3 + 7 * g % 23; i++, rows++) {
            group[rows] = g;
            y[i < 5 * g % 4][rows] = 1;
        }
    }
    calibval_dataset *dataset;
    assert_ok(calibval_dataset_create(&dataset, &test_error));
    assert_ok(calibval_dataset_add_numbers(dataset, "g", group, rows, 1, &test_error));
    assert_ok(calibval_dataset_add_numbers(dataset, "y", y[1], rows, 1, &test_error));
    const double *fold =
        split(work, dataset, "type=binary outcome=y cluster=g stratify=true folds=5 repeats=20");
    for (int repeat = 0; repeat < 20; repeat++) {
        double spread = 0;
        for (int level = 0; level < 2; level++) {
            double squares = 0;
            for (int k = 1; k <= 5; k++) {
                double share = sum_in(fold + repeat * rows, k, y[level], rows) /
                               sum_in(y[level], 1, NULL, rows);
                squares += pow(share - 0.2, 2) / 5;
            }
            spread += sqrt(squares) / 2;
        }
        assert_true(spread <= 0.015479282);
    }
    calibval_dataset_free(dataset);
}

static void holdout_takes_its_share(void **state)
{
    made_up data = made_up_patients(*state, 200, 2, 1, 1);
    const double *fold = split(*state, data.dataset,
                               "method=holdout holdout=0.25 stratify=true type=binary outcome=y");
    assert_close(sum_in(fold, 1, NULL, 200), 50, 0);
    assert_true(fabs(sum_in(fold, 1, data.y, 200) - sum_in(data.y, 1, NULL, 200) / 4) < 1);
    fold = split(*state, data.dataset, "method=holdout weight=copies");
    double held = sum_in(fold, 1, data.copies, 200);
    assert_true(fabs(held - 0.3 * (held + sum_in(fold, 0, data.copies, 200))) < 1);
}

static void the_outcome_changes_no_unstratified_fold(void **state)
{
    made_up data = made_up_patients(*state, 100, 2, 1, 2);
    assert_memory_equal(split(*state, data.dataset, "seed=3"),
                        split(*state, data.dataset, "seed=3 type=survival outcome=status time=day"),
                        sizeof(double[100]));
}

static void periods_follow_time_and_keep_a_date_whole(void **state)
{
    made_up data = made_up_patients(*state, 400, 2, 1, 4);
    const double *fold = split(*state, data.dataset, "method=temporal date=day folds=4");
    for (int64_t i = 0; i < data.rows; i++) {
        for (int64_t j = 0; j < data.rows; j++) {
            assert_true(data.day[i] > data.day[j] || fold[i] <= fold[j]);
        }
    }
    for (int k = 0; k < 4; k++) {
        assert_true(fabs(sum_in(fold, k, NULL, 400) - 100) < 10);
    }
    fold = split(*state, data.dataset, "method=temporal date=day holdout=0.2");
    assert_true(fabs(sum_in(fold, 1, NULL, 400) - 80) < 6);
    assert_memory_equal(split(*state, data.dataset, "method=temporal fold=group"), data.group,
                        sizeof(double[400]));
}

static void periods_as_text_need_a_clear_order(void **state)
{
    const char *const columns[][4] = {{"quarter", "2021-Q1", "2020-Q4", "2021-Q2"},
                                      {"number", "10", "9", "11"},
                                      {"month", "Jan", "Feb", "Mar"},
                                      {"reversed", "Q1 2021", "Q4 2020", "Q2 2021"},
                                      {"uneven", "P10", "P9", "P11"}};
    calibval_dataset *dataset;
    calibval_result *result;
    assert_ok(calibval_dataset_create(&dataset, &test_error));
    for (int32_t i = 0; i < CV_LENGTH(columns); i++) {
        char settings[60];
        cv_format(settings, sizeof settings, "method=temporal fold=%s", columns[i][0]);
        assert_ok(
            calibval_dataset_add_texts(dataset, columns[i][0], columns[i] + 1, 3, &test_error));
        if (i < 2) {
            assert_memory_equal(split(*state, dataset, settings), ((double[]){1, 0, 2}),
                                sizeof(double[3]));
        } else {
            assert_refused(try_split(dataset, settings, &result), CALIBVAL_BAD_DATA,
                           "order in time");
        }
    }
    calibval_dataset_free(dataset);
}

static void impossible_requests_are_refused_with_the_numbers(void **state)
{
    made_up data = made_up_patients(*state, 200, 2, 1, 5);
    assert_ok(
        calibval_dataset_add_numbers(data.dataset, "one", data.x.values, 200, 1, &test_error));
    const char *const by_data[][2] = {
        {"cluster=group folds=13", "folds is 13, but the data have only 12 clusters"},
        {"folds=201", "only 200 rows"},
        {"folds=100 stratify=true type=binary outcome=y", "100 or more rows with the event"},
        {"method=holdout holdout=0.01 stratify=true type=binary outcome=y", "100 or more"},
        {"method=holdout holdout=0.001", "leaves 0 to test and 200 to train"},
        {"method=loo cluster=one", "2 or more clusters"},
        {"fold=one", "1 fold"},
        {"fold=copies cluster=group", "give each cluster one fold"},
        {"method=temporal date=copies folds=4", "only 3 different"},
    };
    const char *const by_option[][2] = {
        {"method=bootstrap", "no folds"},
        {"stratify=true", "needs outcome"},
        {"method=loo repeats=2", "no use for repeats"},
        {"method=holdout folds=5", "no use for folds"},
        {"fold=group folds=5", "with a fold column"},
        {"date=day", "no use for date"},
        {"method=temporal", "needs date"},
        {"method=temporal date=day folds=3 holdout=0.5", "unset one"},
        {"method=leave-one-group-out", "needs cluster"},
    };
    calibval_result *result;
    for (int32_t i = 0; i < CV_LENGTH(by_data); i++) {
        assert_refused(try_split(data.dataset, by_data[i][0], &result), CALIBVAL_BAD_DATA,
                       by_data[i][1]);
    }
    for (int32_t i = 0; i < CV_LENGTH(by_option); i++) {
        assert_refused(try_split(data.dataset, by_option[i][0], &result), CALIBVAL_BAD_OPTION,
                       by_option[i][1]);
    }
    assert_refused(try_split(data.dataset, "folds=200 repeats=10000", &result), CALIBVAL_OVER_LIMIT,
                   "fits");
    assert_null(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(folds_partition_the_rows_evenly),
        work_test(no_design_separates_a_cluster),
        work_test(stratified_groups_are_balanced_as_well_as_in_scikit_learn),
        work_test(holdout_takes_its_share),
        work_test(the_outcome_changes_no_unstratified_fold),
        work_test(periods_follow_time_and_keep_a_date_whole),
        work_test(periods_as_text_need_a_clear_order),
        work_test(impossible_requests_are_refused_with_the_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
