#include "base/file.h"
#include "report/characters.h"
#include "results.h"

static void assert_formats(calibval_result *result, const char *format, const char *table,
                           const char *wanted)
{
    char *text;
    assert_ok(calibval_result_format(result, format, table, &text, &test_error));
    assert_string_equal(text, wanted);
    calibval_text_free(text);
}

static calibval_result *example(void)
{
    calibval_result *result = result_of("external", "binary");
    add_rows(result, "measures", "measure,estimate,lower,upper,p_value,status",
             "calibration_slope,0.73456,0.6,0.86,0.00001,ok|n,1200,,,,ok|ici,,,,,no curve");
    return result;
}

static void text_is_rounded_and_aligned(void **state)
{
    (void)state;
    calibval_result *result = example();
    assert_formats(result, "text", "measures",
                   "measure            estimate    95% interval  p_value\n"
                   "calibration_slope     0.735  0.600 to 0.860   <0.001\n"
                   "n                  1200\n"
                   "ici                withheld                           [1]\n"
                   "[1] no curve\n");
    add_rows(result, "labels", "name,n", "東京,1|e\xcc\x81,22|\x1b[2J,3");
    assert_formats(result, "text", "labels",
                   "name   n\n東京   1\ne\xcc\x81     22\n\xef\xbf\xbd[2J   3\n");
    calibval_result_free(result);
}

static void the_summary_says_what_it_leaves_out(void **state)
{
    (void)state;
    char *text;
    calibval_result *result = example();
    add_rows(result, "rows", "step,rows", "read,1203|zero_weight,0|missing,3|used,1200");
    add_rows(result, "roc_curve", "sensitivity", "1");
    for (int i = 1; i < 100; i++) {
        char row[40];
        cv_format(row, sizeof row, "%g,0.1", i / 100.0);
        add_rows(result, "decision_curve", "threshold,net_benefit", row);
    }
    cv_result_add_note(result, "%060d %060d", 1, 2);
    assert_ok(calibval_result_format(result, "text", NULL, &text, &test_error));
    assert_has(text, "external: type binary\nrows: 1203 read, 3 missing, 1200 used\n");
    assert_has(text, "decision_curve (9 of 99 rows)");
    assert_has(text, "Other tables: roc_curve\n");
    assert_has(text, "01\n      00");
    calibval_text_free(text);
    calibval_result_free(result);
}

static void csv_holds_no_formula(void **state)
{
    (void)state;
    static const char *const labels[] = {"=1+1", " @x",  "+a",           "-a",   "-1",
                                         "＝a",  "a;=b", "say \"a, b\"", "東京", NULL};
    calibval_result *result = result_of("external", "binary");
    calibval_table *table = cv_result_table(result, "labels");
    for (int i = 0; i < CV_LENGTH(labels); i++) {
        cv_table_add_row(table);
        cv_table_set_text(table, "=name", labels[i]);
        cv_table_set_number(table, "x", i == 0 ? -0.1 : NAN);
    }
    assert_formats(result, "csv", NULL,
                   "\"'=name\",x\n\"'=1+1\",-0.1\n\"' @x\",\n\"'+a\",\n\"'-a\",\n-1,\n\"'＝a\",\n"
                   "\"a;'=b\",\n\"say \"\"a, b\"\"\",\n東京,\n,\n");
    calibval_result_free(result);
}

static void markup_is_escaped(void **state)
{
    (void)state;
    cv_buffer out = {0};
    cv_buffer_add_escaped(&out, "<a b=\"&\">\n\x01\xff東");
    assert_string_equal(out.text, "&lt;a b=&quot;&amp;&quot;&gt; \xef\xbf\xbd\xef\xbf\xbd東");
    cv_buffer_free(&out);
}

static void json_reads_back_exactly(void **state)
{
    (void)state;
    char *text;
    calibval_result *result = example(), *copy;
    cv_result_set_option(result, "predictors", "rcs(age,4),sex");
    cv_result_set_option(result, "horizon", "0.5,5");
    cv_result_set_option(result, "stratify", "true");
    cv_result_add_note(result, "A \"note\".");
    cv_table_set_number(cv_result_table(result, "measures"), "se", 0.1 + 0.2);
    cv_table_set_integer(cv_result_table(result, "measures"), "resamples_used", 500);
    assert_ok(calibval_result_format(result, "json", NULL, &text, &test_error));
    assert_has(text, "[\"rcs(age,4)\", \"sex\"]");
    assert_has(text, "\"estimate\": null");
    assert_ok(calibval_result_parse(text, (int64_t)strlen(text), &copy, &test_error));
    assert_close(test_measure(copy, "ici", "se"), 0.1 + 0.2, 0);
    assert_string_equal(cv_result_option(copy, "horizon"), "0.5,5");
    assert_formats(copy, "json", NULL, text);
    calibval_text_free(text);
    calibval_result_free(copy);
    calibval_result_free(result);
}

static void damaged_results_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"", "[{\"a\": 1}, {\"b\": 1}]", "where the first row has it"},
        {"", "[{\"a\": 1}, {}]", "first row's columns"},
        {"", "[{\"a\": 1}, {\"a\": \"x\"}]", "mixes text and numbers"},
        {"", "[{\"a\": []}]", "must be text, a number or null"},
        {"\"seed\": [{}]", "[]", "options.seed[0]"}};
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        char json[200];
        calibval_result *result;
        int length =
            cv_format(json, sizeof json,
                      "{\"format\": 1, \"options\": {%s}, \"notes\": [], \"tables\": {\"t\": %s}}",
                      cases[i][0], cases[i][1]);
        assert_refused(calibval_result_parse(json, length, &result, &test_error), CALIBVAL_BAD_FILE,
                       cases[i][2]);
        assert_null(result);
    }
}

static void unknown_names_are_refused(void **state)
{
    (void)state;
    char *text;
    calibval_result *result = example();
    assert_refused(calibval_result_format(result, "xml", NULL, &text, &test_error),
                   CALIBVAL_BAD_OPTION, "json");
    assert_refused(calibval_result_format(result, "csv", "mesures", &text, &test_error),
                   CALIBVAL_NOT_FOUND, "did you mean \"measures\"");
    calibval_result_free(result);
}

static void a_result_of_format_1_opens_whole(void **state)
{
    char *json;
    int64_t length;
    calibval_result *result;
    assert_ok(cv_file_read(&((cv_work *)*state)->arena, TEST_FOLDER "/fixtures/1/result.json",
                           &json, &length, &test_error));
    assert_ok(calibval_result_parse(json, length, &result, &test_error));
    assert_close(test_measure(result, "n", "estimate"), 1500, 0);
    assert_formats(result, "json", NULL, json);
    calibval_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(text_is_rounded_and_aligned),
                                       cmocka_unit_test(the_summary_says_what_it_leaves_out),
                                       cmocka_unit_test(csv_holds_no_formula),
                                       cmocka_unit_test(markup_is_escaped),
                                       cmocka_unit_test(json_reads_back_exactly),
                                       cmocka_unit_test(damaged_results_are_refused),
                                       work_test(a_result_of_format_1_opens_whole),
                                       cmocka_unit_test(unknown_names_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
