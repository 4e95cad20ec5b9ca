#include "support/check.h"

#include "base/text.h"

static void numbers_read_back_exactly(void **state)
{
    (void)state;
    const double values[] = {
        0.1, 1.0 / 3, 0.30000000000000004, 1e-300, -123456789.125, 5e-324, 1.7976931348623157e308};
    for (int i = 0; i < CV_LENGTH(values); i++) {
        double back = NAN;
        assert_true(cv_parse_number(cv_number(values[i]).text, &back));
        assert_close(back, values[i], 0);
    }
    assert_string_equal(cv_number(0.3).text, "0.3");
    const char *wrong[] = {"", " ", "1,5", "0x10", "nan", "inf", "1e999", "1 2", "1e", "--1"};
    for (int i = 0; i < CV_LENGTH(wrong); i++) {
        assert_false(cv_parse_number(wrong[i], &(double){0}));
    }
}

static void a_cut_keeps_characters_whole(void **state)
{
    (void)state;
    char text[6];
    assert_int_equal(cv_format(text, sizeof text, "%s", "a年齢"), 7);
    assert_string_equal(text, "a年");
    assert_true(cv_is_utf8("é年😀"));
    const char *wrong[] = {"\x80",         "\xc0\x80",         "\xe5\xb9",
                           "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    for (int i = 0; i < CV_LENGTH(wrong); i++) {
        assert_false(cv_is_utf8(wrong[i]));
    }
}

static void the_nearest_name_is_suggested(void **state)
{
    (void)state;
    cv_suggestion nearest = {.wanted = "resampels"};
    cv_suggestion_offer(&nearest, "seed");
    assert_string_equal(cv_suggestion_text(&nearest), "");
    cv_suggestion_offer(&nearest, "resample_counts");
    cv_suggestion_offer(&nearest, "resamples");
    assert_string_equal(cv_suggestion_text(&nearest), "; did you mean \"resamples\"?");
}

static void buffers_grow(void **state)
{
    (void)state;
    cv_buffer buffer = {0};
    cv_buffer_add(&buffer, "a");
    cv_buffer_format(&buffer, "%1000d", 7);
    char *text;
    assert_ok(cv_buffer_finish(&buffer, &text));
    assert_int_equal(strlen(text), 1001);
    assert_int_equal(text[1000], '7');
    calibval_text_free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_back_exactly), cmocka_unit_test(a_cut_keeps_characters_whole),
        cmocka_unit_test(the_nearest_name_is_suggested), cmocka_unit_test(buffers_grow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
