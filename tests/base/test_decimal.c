#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "support/check.h"

static void integers(void **state)
{
    (void)state;
    assert_string_equal(cv_decimal_integer(0).text, "0");
    assert_string_equal(cv_decimal_integer(INT64_MIN).text, "-9223372036854775808");
    assert_string_equal(cv_decimal_integer(INT64_MAX).text, "9223372036854775807");
}

static void exact_numbers_are_short_and_read_back(void **state)
{
    (void)state;
    assert_string_equal(cv_decimal_exact(0.1).text, "0.1");
    assert_string_equal(cv_decimal_exact(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(cv_decimal_exact(-1500).text, "-1500");
    assert_true(strtod(cv_decimal_exact(DBL_MAX).text, NULL) == DBL_MAX);
    assert_true(strtod(cv_decimal_exact(DBL_TRUE_MIN).text, NULL) == DBL_TRUE_MIN);
    for (int i = 1; i < 20000; i++) {
        double value = sin(i) * pow(10, i % 60 - 30);
        assert_true(strtod(cv_decimal_exact(value).text, NULL) == value);
    }
}

static void fixed_numbers_round_as_printf_does(void **state)
{
    (void)state;
    assert_string_equal(cv_decimal_fixed(-0.0004, 3).text, "0.000");
    for (int i = 1; i < 20000; i++) {
        char wanted[64];
        double value = (i % 2 ? 1 : -1) * (1 + fabs(sin(i)) * pow(10, i % 5));
        (void)snprintf(wanted, sizeof wanted, "%.*f", i % 7, value);
        assert_string_equal(cv_decimal_fixed(value, i % 7).text, wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(integers),
                                       cmocka_unit_test(exact_numbers_are_short_and_read_back),
                                       cmocka_unit_test(fixed_numbers_round_as_printf_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
