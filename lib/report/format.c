#include "report/format.h"

#include <calibval/report.h>

static calibval_status refuse_table(const calibval_result *result, const char *name,
                                    calibval_error *error)
{
    cv_suggestion nearest = {.wanted = name};
    char names[600] = "";
    for (int32_t i = 0; i < calibval_result_table_count(result); i++) {
        const char *known = calibval_table_name(calibval_result_table(result, i));
        size_t used = strlen(names);
        cv_suggestion_offer(&nearest, known);
        cv_format(names + used, sizeof names - used, "%s%s", i > 0 ? ", " : "", known);
    }
    return CV_FAIL(error, CALIBVAL_NOT_FOUND, "the result has no table \"%.100s\"; it has %s%s",
                   name, *names ? names : "none", cv_suggestion_text(&nearest));
}

calibval_status calibval_result_format(const calibval_result *result, const char *format,
                                       const char *table, char **text, calibval_error *error)
{
    CV_REQUIRE(error, text);
    *text = NULL;
    CV_REQUIRE(error, result);
    CV_REQUIRE(error, format);
    if (!cv_name_among(format, "text json csv")) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "format \"%.100s\" is not text, json or csv",
                       format);
    }
    const calibval_table *chosen = calibval_result_find_table(result, table);
    if (table && !chosen) {
        return refuse_table(result, table, error);
    }
    cv_scratch scratch = {0};
    calibval_status status =
        cv_text_is(format, "text") ? cv_format_text(&scratch, result, chosen, text)
        : cv_text_is(format, "json")
            ? cv_format_json(&scratch, result, chosen, text)
            : cv_format_csv(chosen ? chosen : calibval_result_table(result, 0), text);
    cv_arena_free(&scratch.arena);
    return cv_error_finish(error, status);
}
