#include "support/check.h"

#include "study/job.h"

#define set(option, value) calibval_validator_set_text(validator, option, value, &test_error)

static void every_option_is_described(void **state)
{
    (void)state;
    calibval_validator *validator = test_validator("");
    for (int32_t i = 0; i < calibval_option_count(); i++) {
        int32_t found;
        assert_ok(calibval_option_find(calibval_option_name(i), &found, &test_error));
        assert_int_equal(found, i);
        assert_true(strlen(calibval_option_help(i)) > 10);
        assert_int_equal(calibval_option_choices(i) != NULL,
                         calibval_option_kind(i) == CALIBVAL_OPTION_CHOICE);
        assert_false(calibval_option_minimum(i) > calibval_option_maximum(i));
        assert_ok(set(calibval_option_name(i), calibval_option_default(i)));
    }
    assert_null(calibval_option_name(calibval_option_count()));
    assert_true(calibval_option_applies(CV_OPTION_method, "internal"));
    assert_false(calibval_option_applies(CV_OPTION_method, "external"));
    assert_false(calibval_option_applies(CV_OPTION_method, "other"));
    assert_true(calibval_option_names_columns(CV_OPTION_outcome));
    calibval_validator_free(validator);
}

static void bad_values_fail_at_the_setter(void **state)
{
    (void)state;
    calibval_validator *validator = test_validator("folds=5 model=Fine_Gray stratify=yes");
    assert_refused(set("fodls", "3"), CALIBVAL_BAD_OPTION, "\"folds\"");
    assert_refused(set("folds", "1"), CALIBVAL_BAD_OPTION, "1 is not between 2 and");
    assert_refused(set("folds", "2.5"), CALIBVAL_BAD_OPTION, "whole number");
    assert_refused(set("folds", "ten"), CALIBVAL_BAD_OPTION, "not a number");
    assert_refused(set("type", "binery"), CALIBVAL_BAD_OPTION, "\"binary\"");
    assert_refused(set("stratify", "2"), CALIBVAL_BAD_OPTION, "neither");
    assert_refused(set("outcome", ""), CALIBVAL_BAD_OPTION, "empty");
    assert_refused(set("outcome", "\xff"), CALIBVAL_BAD_OPTION, "UTF-8");
    assert_refused(set("thresholds", "0.1,10"), CALIBVAL_BAD_OPTION, "10 is not");
    assert_refused(set("predictors", "rcs(age,4"), CALIBVAL_BAD_OPTION, "not closed");
    assert_refused(set("resample_counts", "x"), CALIBVAL_BAD_OPTION, "dataset");
    assert_refused(calibval_validator_set_number(validator, "level", NAN, &test_error),
                   CALIBVAL_BAD_OPTION, "level");
    assert_refused(
        calibval_validator_set_numbers(validator, "folds", (double[]){2, 3}, 2, &test_error),
        CALIBVAL_BAD_OPTION, "one value");
    assert_refused(calibval_validator_set_dataset(validator, "folds", NULL, &test_error),
                   CALIBVAL_BAD_OPTION, "does not take");
    const cv_options *options = cv_validator_options(validator);
    assert_int_equal(options->folds, 5);
    assert_int_equal(options->model, CV_MODEL_FINE_GRAY);
    assert_true(options->stratify);
    assert_ok(set("folds", NULL));
    assert_int_equal(options->folds, 10);
    assert_false(CV_GIVEN(options, folds));
    calibval_validator_free(validator);
}

static void lists_split_and_are_recorded(void **state)
{
    (void)state;
    calibval_validator *validator = test_validator("outcome=Died threads=2");
    assert_ok(set("predictors", "sex, rcs(age,4) ,`a,b`:dose"));
    assert_ok(set("prediction", "`risk, old`,risk (new)"));
    assert_ok(calibval_validator_set_number(validator, "event", 2, &test_error));
    const cv_options *options = cv_validator_options(validator);
    assert_int_equal(options->predictors.count, 3);
    assert_string_equal(options->predictors.items[1], "rcs(age,4)");
    assert_string_equal(options->prediction.items[0], "risk, old");
    const char *used[] = {"died", "AGE", "a,b", "dose", "risk (new)"};
    for (int i = 0; i < CV_LENGTH(used); i++) {
        assert_true(calibval_validator_uses_column(validator, NULL, used[i]));
    }
    assert_false(calibval_validator_uses_column(validator, NULL, "ag"));
    calibval_validator *terms = test_validator("");
    assert_ok(calibval_validator_set_text(terms, "predictors", "a^2 +\n\tb:`c``d`", &test_error));
    assert_true(calibval_validator_uses_column(terms, NULL, "a") &&
                calibval_validator_uses_column(terms, NULL, "b") &&
                calibval_validator_uses_column(terms, NULL, "c`d"));
    calibval_validator_free(terms);

    calibval_result *result;
    assert_ok(cv_result_create(&result));
    assert_ok(cv_options_record(options, CV_EXTERNAL, result));
    assert_string_equal(calibval_result_option_value(result, 0), "external");
    assert_string_equal(cv_result_option(result, "prediction"), "`risk, old`,risk (new)");
    assert_string_equal(cv_result_option(result, "event"), "2");
    assert_null(cv_result_option(result, "predictors"));
    assert_null(cv_result_option(result, "threads"));
    calibval_result_free(result);
    calibval_validator_free(validator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_option_is_described),
                                       cmocka_unit_test(bad_values_fail_at_the_setter),
                                       cmocka_unit_test(lists_split_and_are_recorded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
