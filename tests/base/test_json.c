#include "base/json.h"
#include "support/check.h"

static calibval_status parse(cv_work *work, const char *text, const cv_json **root)
{
    return cv_json_parse(&work->arena, text, (int64_t)strlen(text), "model", root, &test_error);
}

static void what_is_written_reads_back(void **state)
{
    cv_work *work = *state;
    const double numbers[] = {0.1, -1e-300, 1.0 / 3, NAN};
    const char *const texts[] = {"\"\\\n\x01", "東京"};
    cv_json_writer out = {0};
    cv_json_begin_document(&out, "model", 1);
    cv_json_put_flag(&out, "flag", true);
    cv_json_put_integer(&out, "count", 9007199254740991);
    cv_json_put_numbers(&out, "numbers", numbers, 4);
    cv_json_put_texts(&out, "texts", texts, 2);
    char *text;
    const cv_json *root;
    assert_ok(cv_json_finish(&out, &text));
    assert_non_null(strstr(text, "\"\\\"\\\\\\u000a\\u0001\""));
    assert_ok(parse(work, text, &root));
    calibval_text_free(text);

    bool flag;
    int64_t whole, count = 4;
    double *values;
    const char **words;
    assert_ok(cv_json_check_format(root, "model", 1, NULL, &test_error));
    assert_ok(cv_json_get_flag(root, "flag", &flag, &test_error));
    assert_ok(cv_json_get_integer(root, "count", 0, INT64_MAX, &whole, &test_error));
    assert_true(flag && whole == 9007199254740991);
    assert_ok(
        cv_json_get_numbers_or_null(&work->arena, root, "numbers", &values, &count, &test_error));
    for (int i = 0; i < 4; i++) {
        assert_close(values[i], numbers[i], 0);
    }
    assert_refused(cv_json_get_numbers(&work->arena, root, "numbers", &values, &count, &test_error),
                   CALIBVAL_BAD_FILE, "numbers[3]");
    count = -1;
    assert_ok(cv_json_get_texts(&work->arena, root, "texts", &words, &count, &test_error));
    assert_int_equal(count, 2);
    assert_string_equal(words[0], texts[0]);
    assert_string_equal(words[1], texts[1]);
}

/* As Python's json module writes "é日😀/\n". */
static void escapes_are_read(void **state)
{
    const cv_json *root;
    assert_ok(parse(*state, "{\"a\": 1, \"a\": \"\\u00e9\\u65E5\\ud83d\\ude00\\/\\n\"}", &root));
    assert_string_equal(cv_json_find(root, "a")->text, "é日😀/\n");
}

static void damage_is_named(void **state)
{
    static const char *const cases[][2] = {{" ", "empty"},
                                           {"[1]", "not a JSON object"},
                                           {"{\"a\": [1,", "cut short"},
                                           {"{\n\"a\" 1}", "line 2"},
                                           {"{} {}", "more follows"},
                                           {"{\"a\": \"b\\", "cut short"},
                                           {"{\"a\": 01}", "comma"},
                                           {"{\"a\": 1.}", "value"},
                                           {"{\"a\": NaN}", "value"},
                                           {"{\"a\": [1,]}", "value"},
                                           {"{a: 1}", "name"},
                                           {"{\"a\": \"\t\"}", "control"},
                                           {"{\"a\": \"\\u0000\"}", "escape"},
                                           {"{\"a\": \"\\ud83d.\"}", "escape"},
                                           {"{\"a\": \"\\u12\"}", "escape"},
                                           {"{\"a\": 1e999}", "damaged"},
                                           {"{\"a\": \"\xff\"}", "damaged"}};
    const cv_json *root;
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        assert_refused(parse(*state, cases[i][0], &root), CALIBVAL_BAD_FILE, cases[i][1]);
    }
}

static void fields_are_checked(void **state)
{
    const cv_json *root;
    int64_t whole;
    const char *text;
    assert_ok(
        parse(*state, "{\"kind\": \"model\", \"format\": 2, \"terms\": [{\"k\": 1.5}]}", &root));
    assert_refused(cv_json_check_format(root, "model", 1, NULL, &test_error), CALIBVAL_BAD_FILE,
                   "upgrade");
    assert_refused(cv_json_check_format(root, "monitor", 2, NULL, &test_error), CALIBVAL_BAD_FILE,
                   "its kind");
    const cv_json *term = &cv_json_find(root, "terms")->items[0];
    assert_refused(cv_json_get_integer(term, "k", 0, 9, &whole, &test_error), CALIBVAL_BAD_FILE,
                   "terms[0].k");
    assert_refused(cv_json_get_text(term, "name", &text, &test_error), CALIBVAL_BAD_FILE,
                   "terms[0].name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(what_is_written_reads_back),
                                       work_test(escapes_are_read), work_test(damage_is_named),
                                       work_test(fields_are_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
