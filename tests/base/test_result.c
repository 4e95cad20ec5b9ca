#include "support/check.h"

#include "base/result.h"

static void late_columns_are_empty_above(void **state)
{
    (void)state;
    calibval_result *result;
    assert_ok(cv_result_create(&result));
    calibval_table *table = cv_result_table(result, "t");
    for (int row = 0; row < 100; row++) {
        cv_table_add_row(table);
        cv_table_set_integer(table, "row", row);
        if (row >= 70) {
            cv_table_set_text(table, "late", row % 2 ? "odd" : NULL);
        }
    }
    assert_int_equal(calibval_table_column_kind(table, 0), CALIBVAL_COLUMN_INTEGER);
    assert_close(cv_table_number(table, "row", 99), 99, 0);
    assert_null(cv_table_text(table, "late", 69));
    assert_string_equal(cv_table_text(table, "late", 71), "odd");
    assert_null(calibval_table_numbers(table, 1));
    assert_null(calibval_table_column_name(table, 2));

    cv_table_set_integer(table, "row", 0.5);
    assert_int_equal(calibval_table_column_kind(table, 0), CALIBVAL_COLUMN_NUMBER);
    cv_table_set_text(table, "row", "last");
    assert_string_equal(cv_table_text(table, "row", 98), "98");
    cv_table_set_number(table, "late", 2.5);
    assert_string_equal(cv_table_text(table, "late", 99), "2.5");
    assert_ok(cv_result_status(result));
    calibval_result_free(result);
}

static void one_measure_is_read_or_explained(void **state)
{
    (void)state;
    calibval_result *result;
    assert_ok(cv_result_create(&result));
    cv_result_table(result, "other");
    calibval_table *table = cv_result_table(result, "measures");
    const char *names[] = {"brier", "c_statistic", "n", "n"};
    for (int row = 0; row < CV_LENGTH(names); row++) {
        cv_table_add_row(table);
        cv_table_set_text(table, "measure", names[row]);
        cv_table_set_number(table, "estimate", row == 1 ? INFINITY : 0.25);
        cv_table_set_text(table, "status", row == 1 ? "no events" : "ok");
    }
    cv_result_put_first(result, "measures");
    assert_ptr_equal(calibval_result_table(result, 0), table);
    cv_result_add_note(result, "note %d", 1);
    cv_result_add_note(result, "note 1");
    assert_int_equal(calibval_result_note_count(result), 1);

    calibval_estimate value;
    assert_ok(calibval_result_measure(result, "brier", &value, &test_error));
    assert_close(value.estimate, 0.25, 0);
    assert_close(value.se, NAN, 0);
    assert_refused(calibval_result_measure(result, "c_statistic", &value, &test_error),
                   CALIBVAL_NOT_ESTIMABLE, "no events");
    assert_refused(calibval_result_measure(result, "breir", &value, &test_error),
                   CALIBVAL_NOT_FOUND, "\"brier\"");
    assert_refused(calibval_result_measure(result, "n", &value, &test_error), CALIBVAL_BAD_ARGUMENT,
                   "several");
    calibval_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(late_columns_are_empty_above),
                                       cmocka_unit_test(one_measure_is_read_or_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
