#include "support/made_up.h"

#include <stdlib.h>

#include "base/text.h"
#include "data/cohort.h"
#include "study/job.h"

/* What the last call of `build` made. */
static calibval_dataset *dataset;
static calibval_result *result;
static cv_cohort cohort;

static int clean_up(void **state)
{
    (void)state;
    calibval_dataset_free(dataset);
    calibval_result_free(result);
    return 0;
}

/* "name,a,b,NA": numbers if every cell is one, else text. */
static void add_column(cv_work *work, const char *cells)
{
    cv_texts list;
    assert_ok(cv_split_list(&work->arena, cells, false, &list, &test_error));
    double *numbers = test_doubles(work, list.count);
    bool numeric = true;
    for (int32_t i = 1; i < list.count; i++) {
        char *end = NULL;
        list.items[i] = strcmp(list.items[i], "NA") == 0 ? NULL : list.items[i];
        numbers[i] = list.items[i] ? strtod(list.items[i], &end) : NAN;
        numeric = numeric && (!end || !*end);
    }
    const char *name = list.items[0];
    assert_ok(numeric ? calibval_dataset_add_numbers(dataset, name, numbers + 1, list.count - 1,
                                                     CALIBVAL_BORROW, &test_error)
                      : calibval_dataset_add_texts(dataset, name, list.items + 1, list.count - 1,
                                                   &test_error));
}

/* The outcome is y. A column x, if there is one, may be imputed. */
static calibval_status build(cv_work *work, const char *settings, const char *first,
                             const char *second)
{
    clean_up(NULL);
    assert_ok(calibval_dataset_create(&dataset, &test_error));
    assert_ok(cv_result_create(&result));
    add_column(work, first);
    if (second) {
        add_column(work, second);
    }
    const char *imputed = "x";
    cv_needs needs = {.imputed = {&imputed, cv_dataset_lookup(dataset, "x") != NULL}};
    calibval_validator *validator =
        test_validator(cv_arena_format(&work->arena, "outcome=y %s", settings));
    calibval_status status =
        cv_cohort_create(work, dataset, cv_validator_options(validator), &needs, result, &cohort);
    calibval_validator_free(validator);
    return status;
}

static void assert_observed(const char *digits)
{
    assert_int_equal(cohort.outcome.rows, strlen(digits));
    for (int64_t i = 0; i < cohort.outcome.rows; i++) {
        assert_close(cohort.outcome.observed[i], digits[i] - '0', 0);
    }
}

static void decodes_binary_outcomes(void **state)
{
    const char *const cases[][2] = {
        {"type=binary", "y,0,1,1,0"},
        {"type=binary", "y,No,YES,yes,no"},
        {"type=binary", "y,FALSE,True,1,0"},
        {"type=binary event=2", "y,1,2,2,1"},
        {"type=binary event=0", "y,1,0,0,1"},
        {"type=binary event=TRUE", "y,0,1,1,0"},
        {"type=binary event=dead", "y,alive,Dead,dead,Alive"},
    };
    for (int32_t i = 0; i < CV_LENGTH(cases); i++) {
        assert_ok(build(*state, cases[i][0], cases[i][1], NULL));
        assert_observed("0110");
    }
    assert_ok(build(*state, "type=binary event=dead", "y,alive,alive", NULL));
    assert_observed("00");
    assert_ok(build(*state, "type=binary", "y,0,1", NULL));
    assert_ptr_equal(cohort.outcome.observed, cv_dataset_lookup(dataset, "y")->numbers);
    assert_null(cohort.source);
}

static void decodes_competing_statuses(void **state)
{
    assert_ok(build(*state, "type=competing time=t event=2", "y,0,2,1,3", "t,1,2,3,4"));
    assert_observed("0122");
    assert_ok(build(*state, "type=competing time=t event=relapse", "y,Censored,relapse,death",
                    "t,1,2,3"));
    assert_observed("012");
    assert_ok(build(*state, "type=competing time=t event=1", "y,1,2", "t,1,2"));
    assert_true(made_up_has_note(result, "no row is censored"));
}

static void refuses_what_is_ambiguous(void **state)
{
    const char *const cases[][4] = {
        {"type=binary", "y,1,2,1", NULL,
         "row 2: \"2\" is not 0/1, yes/no or true/false; set event"},
        {"type=binary", "y,0,1,0.5", NULL, "row 3"},
        {"type=binary event=ded", "y,alive,dead", NULL, "never has"},
        {"type=binary event=1", "y,0,1,9", NULL, "row 3: \"9\" is a third value"},
        {"type=survival time=t", "y,0,1,2", "t,3,2,1", "competing"},
        {"type=survival time=t", "y,0,1", "t,1,-2", "row 2: -2 is negative"},
        {"type=competing time=t", "y,0,1,2", "t,1,2,3", "set event"},
        {"type=competing time=t event=1", "y,0,1,-9", "t,1,2,3", "row 3"},
        {"type=competing time=t event=1", "y,0,1,1.5", "t,1,2,3", "row 3"},
        {"type=competing time=t event=3", "y,0,1,2", "t,1,2,3", "never has"},
        {"type=competing time=t event=relapse", "y,alive,relapse,death", "t,1,2,3", "censored"},
        {"type=continuous", "y,1,inf", NULL, "row 2: the value is infinite"},
        {"type=continuous", "y,1,<5", NULL, "row 2: \"<5\" is not a number"},
        {"type=continuous", "y,3.5,no", NULL, "row 2"},
        {"type=binary weight=w", "y,0,1", "w,1,0.5", "weight_type"},
        {"type=binary weight=w", "y,0,1", "w,1,-1", "negative"},
        {"type=binary weight=w", "y,0,1", "w,0,0", "every weight is 0"},
        {"type=binary cluster=id", "y,0,1", "id,1,1e17", "as text"},
        {"type=binary", "y,0,NA,NA,1", NULL, "2 of 4 rows (column \"y\" has 2, first in row 2)"},
        {"type=binary missing=mean", "y,0,NA", "x,NA,1", "predictors are imputed"},
        {"type=binary missing=drop", "y,NA,NA", NULL, "no row is left"},
        {"type=binary", "y", NULL, "no rows"},
    };
    for (int32_t i = 0; i < CV_LENGTH(cases); i++) {
        assert_refused(build(*state, cases[i][0], cases[i][1], cases[i][2]), CALIBVAL_BAD_DATA,
                       cases[i][3]);
    }
    assert_refused(build(*state, "type=binary weight=w", "y,0,1", "w,1,1e16"), CALIBVAL_OVER_LIMIT,
                   "copies");
}

static void refuses_options_that_conflict(void **state)
{
    const char *const cases[][2] = {
        {"seed=1", "set type"},
        {"type=survival", "needs time"},
        {"type=binary time=t", "time is for"},
        {"type=binary horizon=5", "horizon is for"},
        {"type=continuous event=1", "no event"},
        {"type=binary weight_type=sampling", "set weight"},
        {"type=competing time=t event=0", "censored"},
    };
    for (int32_t i = 0; i < CV_LENGTH(cases); i++) {
        assert_refused(build(*state, cases[i][0], "y,0,1", "t,1,2"), CALIBVAL_BAD_OPTION,
                       cases[i][1]);
    }
}

static void accounts_for_every_row(void **state)
{
    assert_ok(build(*state, "type=binary weight=w missing=drop", "y,NA,1,NA,0,1", "w,0,2,1,3,NA"));
    assert_observed("10");
    assert_int_equal(cv_cohort_source(&cohort, 1), 3);
    assert_close(cohort.outcome.weight[1], 3, 0);
    assert_close(test_cell(result, "rows", "step", "zero_weight", "rows"), 1, 0);
    assert_close(test_cell(result, "rows", "step", "missing", "rows"), 2, 0);
    assert_close(test_cell(result, "missing", "column", "y", "share"), 0.25, 0);
    assert_true(made_up_has_note(result, "removed 2 of 4 rows"));

    assert_ok(build(*state, "type=binary missing=mean", "y,0,1", "x,NA,1"));
    assert_observed("01");
    assert_close(test_cell(result, "missing", "column", "x", "missing"), 1, 0);
}

static void sampling_weights_have_a_mean_of_one(void **state)
{
    assert_ok(
        build(*state, "type=binary weight=w weight_type=sampling", "y,0,1,1,0", "w,10,0,30,20"));
    assert_close(cohort.outcome.weight[0], 0.5, 1e-15);
    assert_close(cohort.outcome.weight[1], 1.5, 1e-15);
    assert_ok(cv_cohort_subset(*state, &cohort, (cv_row[]){0, 2}, 2, &cohort));
    assert_close(cohort.outcome.weight[1], 4.0 / 3, 1e-15);
    assert_int_equal(cv_cohort_source(&cohort, 1), 3);
}

/* survival::aeqSurv gives the same ties. */
static void times_ascend_and_near_ties_are_ties(void **state)
{
    assert_ok(build(*state, "type=survival time=t", "y,1,0,1,0,1",
                    "t,0.30000000000000004,0.3,0,0.3000001,0.29999999999999993"));
    assert_observed("11010");
    assert_close(cohort.outcome.time[0], 0, 0);
    assert_true(cohort.outcome.time[3] == 0.29999999999999993);
    assert_true(cohort.outcome.time[4] == 0.3000001);
    assert_ok(build(*state, "type=survival time=t", "y,1,1,1", "t,1e9,1000000001,2e9"));
    assert_true(cohort.outcome.time[1] == 1e9);
}

static void levels_have_one_order(void **state)
{
    const char *const cases[][3] = {{"x,b,B,NA,b,a", "B", "b"},
                                    {"x,10,-3,NA,10,9", "-3", "10"},
                                    {"x,1e12,0.5,NA,1e12,9", "0.5", "1000000000000"}};
    for (int32_t i = 0; i < CV_LENGTH(cases); i++) {
        cv_factor factor;
        assert_ok(build(*state, "type=binary", "y,0,1,0,1,0", cases[i][0]));
        assert_ok(cv_cohort_factor(*state, &cohort, "x", &factor));
        assert_int_equal(factor.level_count, 3);
        assert_string_equal(factor.levels[0], cases[i][1]);
        assert_string_equal(factor.levels[2], cases[i][2]);
        assert_memory_equal(factor.codes, ((int32_t[]){2, 0, -1, 2, 1}), sizeof(int32_t[5]));
    }
    assert_ok(build(*state, "type=binary cluster=id missing=drop", "y,0,1,NA", "id,z,m,a"));
    assert_int_equal(cohort.outcome.cluster_count, 2);
    assert_string_equal(cohort.cluster_names[cohort.outcome.cluster[0]], "z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(decodes_binary_outcomes),
        work_test(decodes_competing_statuses),
        work_test(refuses_what_is_ambiguous),
        work_test(refuses_options_that_conflict),
        work_test(accounts_for_every_row),
        work_test(sampling_weights_have_a_mean_of_one),
        work_test(times_ascend_and_near_ties_are_ties),
        work_test(levels_have_one_order),
    };
    return cmocka_run_group_tests(tests, NULL, clean_up);
}
