#include "support/check.h"

#include "base/text.h"
#include "data/dataset.h"
#include "data/values.h"

static int setup(void **state)
{
    return calibval_dataset_create((calibval_dataset **)state, NULL);
}

static int teardown(void **state)
{
    calibval_dataset_free(*state);
    return 0;
}

static void copies_or_borrows(void **state)
{
    double values[] = {1, 2, 3};
    int32_t codes[] = {1, -1, 0};
    char level[] = "low";
    const char *levels[] = {level, "high"};
    assert_int_equal(calibval_dataset_row_count(*state), 0);
    assert_ok(calibval_dataset_add_numbers(*state, "own", values, 3, CALIBVAL_COPY, &test_error));
    assert_ok(calibval_dataset_add_dates(*state, "lent", values, 3, CALIBVAL_BORROW, &test_error));
    assert_ok(calibval_dataset_add_categories(*state, "grade", codes, 3, CALIBVAL_COPY, levels, 2,
                                              &test_error));
    values[0] = 9;
    codes[0] = 0;
    level[0] = 'x';
    assert_close(cv_dataset_lookup(*state, "own")->numbers[0], 1, 0);
    assert_ptr_equal(cv_dataset_lookup(*state, "lent")->numbers, values);
    assert_int_equal(cv_dataset_lookup(*state, "grade")->codes[0], 1);
    assert_string_equal(cv_dataset_lookup(*state, "grade")->levels[0], "low");
    assert_int_equal(calibval_dataset_row_count(*state), 3);
}

static void encodes_many_texts(void **state)
{
    enum { ROWS = 3000 };
    static char storage[ROWS][8];
    static const char *texts[ROWS];
    for (int i = 0; i < ROWS; i++) {
        cv_format(storage[i], sizeof storage[i], "id%d", i * 7 % 1000);
        texts[i] = i == 5 ? NULL : storage[i];
    }
    assert_ok(calibval_dataset_add_texts(*state, "id", texts, ROWS, &test_error));
    const cv_column *column = cv_dataset_column(*state, 0);
    assert_int_equal(column->level_count, 1000);
    for (int i = 0; i < ROWS; i++) {
        assert_string_equal(column->codes[i] < 0 ? "none" : column->levels[column->codes[i]],
                            texts[i] ? texts[i] : "none");
    }
}

static void refuses_bad_columns_and_stays_as_it_was(void **state)
{
    calibval_dataset *data = *state;
    calibval_error *error = &test_error;
    const double values[] = {1, 2};
    const int32_t codes[] = {0, 2};
    const char *texts[] = {"a", "\xe9"};
    const char *twins[] = {"a", "a"};
    const char *levels[] = {"a", "b"};
    char long_name[CV_MAX_NAME_BYTES + 2] = {0};
    memset(long_name, 'n', sizeof long_name - 1);
    assert_refused(calibval_dataset_add_texts(data, "t", texts, 2, error), CALIBVAL_BAD_DATA,
                   "row 2");
    assert_int_equal(calibval_dataset_row_count(data), 0);
    assert_ok(calibval_dataset_add_numbers(data, "x", values, 2, CALIBVAL_COPY, error));
    assert_refused(calibval_dataset_add_numbers(data, "x", values, 2, 0, error), CALIBVAL_BAD_DATA,
                   "two columns");
    assert_refused(calibval_dataset_add_unused(data, "x", error), CALIBVAL_BAD_DATA, "two columns");
    assert_refused(calibval_dataset_add_numbers(data, "\xff", values, 2, 0, error),
                   CALIBVAL_BAD_DATA, "UTF-8");
    assert_refused(calibval_dataset_add_numbers(data, long_name, values, 2, 0, error),
                   CALIBVAL_OVER_LIMIT, "1000");
    assert_refused(calibval_dataset_add_numbers(data, "z", values, 1, 0, error),
                   CALIBVAL_BAD_ARGUMENT, "have 2");
    assert_refused(calibval_dataset_add_numbers(data, "z", values, -1, 0, error),
                   CALIBVAL_BAD_ARGUMENT, "negative");
    assert_refused(calibval_dataset_add_numbers(data, "z", values, 3000000000, 0, error),
                   CALIBVAL_OVER_LIMIT, "limit");
    assert_refused(calibval_dataset_add_numbers(data, "z", values, 2, 7, error),
                   CALIBVAL_BAD_ARGUMENT, "ownership");
    assert_refused(calibval_dataset_add_numbers(data, "z", NULL, 2, 0, error),
                   CALIBVAL_BAD_ARGUMENT, "NULL");
    assert_refused(calibval_dataset_add_numbers(data, NULL, values, 2, 0, error),
                   CALIBVAL_BAD_ARGUMENT, "name");
    assert_refused(calibval_dataset_add_categories(data, "z", codes, 2, 0, levels, 2, error),
                   CALIBVAL_BAD_ARGUMENT, "row 2");
    assert_refused(calibval_dataset_add_categories(data, "z", codes, 2, 0, twins, 2, error),
                   CALIBVAL_BAD_DATA, "twice");
    assert_refused(calibval_dataset_add_categories(data, "z", codes, 2, 0, texts, 2, error),
                   CALIBVAL_BAD_DATA, "UTF-8");
    assert_refused(calibval_dataset_add_categories(data, "z", codes, 2, 0, NULL, 2, error),
                   CALIBVAL_BAD_ARGUMENT, "NULL");
    assert_int_equal(cv_dataset_column_count(data), 1);
}

static void limits_the_columns(void **state)
{
    for (int i = 0; i < CV_MAX_DATASET_COLUMNS; i++) {
        assert_ok(calibval_dataset_add_unused(*state, cv_value_label(CV_COLUMN_NUMBERS, i).text,
                                              &test_error));
    }
    assert_refused(calibval_dataset_add_unused(*state, "more", &test_error), CALIBVAL_OVER_LIMIT,
                   "100000");
}

static void finds_names_in_any_case_that_leaves_no_doubt(void **state)
{
    const double one = 1;
    const char *names[] = {"Age", "sbp", "SBP"};
    for (int i = 0; i < 3; i++) {
        assert_ok(calibval_dataset_add_numbers(*state, names[i], &one, 1, 0, &test_error));
    }
    assert_ok(calibval_dataset_add_unused(*state, "weight", &test_error));
    assert_ok(calibval_dataset_add_unused(*state, "weight", &test_error));
    const cv_column *column;
    assert_string_equal(cv_dataset_lookup(*state, "AGE")->name, "Age");
    assert_string_equal(cv_dataset_lookup(*state, "SBP")->name, "SBP");
    assert_null(cv_dataset_lookup(*state, "Sbp"));
    assert_null(cv_dataset_lookup(*state, "weight"));
    assert_refused(cv_dataset_find(*state, "Sbp", &column, &test_error), CALIBVAL_BAD_DATA,
                   "could be");
    assert_refused(cv_dataset_find(*state, "wieght", &column, &test_error), CALIBVAL_BAD_DATA,
                   "\"weight\"");
    assert_refused(cv_dataset_find(*state, "weight", &column, &test_error), CALIBVAL_BAD_DATA,
                   "without its values");
}

static void labels_numbers_and_dates(void **state)
{
    (void)state;
    assert_string_equal(cv_value_label(CV_COLUMN_NUMBERS, -0.0).text, "0");
    assert_string_equal(cv_value_label(CV_COLUMN_NUMBERS, -120).text, "-120");
    assert_string_equal(cv_value_label(CV_COLUMN_NUMBERS, 1e15).text, "1000000000000000");
    assert_string_equal(cv_value_label(CV_COLUMN_NUMBERS, 0.1).text, "0.1");
    assert_string_equal(cv_value_label(CV_COLUMN_DATES, 0).text, "1970-01-01");
    assert_string_equal(cv_value_label(CV_COLUMN_DATES, 19782).text, "2024-02-29");
    assert_string_equal(cv_value_label(CV_COLUMN_DATES, 11016).text, "2000-02-29");
    assert_string_equal(cv_value_label(CV_COLUMN_DATES, -0.25).text, "1969-12-31 18:00:00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(copies_or_borrows, setup, teardown),
        cmocka_unit_test_setup_teardown(encodes_many_texts, setup, teardown),
        cmocka_unit_test_setup_teardown(refuses_bad_columns_and_stays_as_it_was, setup, teardown),
        cmocka_unit_test_setup_teardown(limits_the_columns, setup, teardown),
        cmocka_unit_test_setup_teardown(finds_names_in_any_case_that_leaves_no_doubt, setup,
                                        teardown),
        cmocka_unit_test(labels_numbers_and_dates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
