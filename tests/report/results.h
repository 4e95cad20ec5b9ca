/* Results written out by the test, and assertions on text. */
#ifndef CV_TESTS_REPORT_RESULTS_H
#define CV_TESTS_REPORT_RESULTS_H

#include "base/result.h"
#include "base/text.h"
#include "support/check.h"

static inline calibval_result *result_of(const char *command, const char *type)
{
    calibval_result *result = NULL;
    assert_ok(cv_result_create(&result));
    cv_result_set_option(result, "command", command);
    cv_result_set_option(result, "version", "1.2.3");
    cv_result_set_option(result, "type", type);
    cv_result_set_option(result, "level", "0.95");
    return result;
}

/* Adds rows from "a,b" and "1,x|2,y". A cell is a number if it can be, and may be empty. */
static inline void add_rows(calibval_result *result, const char *name, const char *columns,
                            const char *cells)
{
    calibval_table *table = cv_result_table(result, name);
    while (*cells) {
        cv_table_add_row(table);
        for (const char *at = columns; *at;) {
            char column[64], cell[200];
            int width = (int)strcspn(at, ","), length = (int)strcspn(cells, ",|");
            double number = NAN;
            cv_format(column, sizeof column, "%.*s", width, at);
            cv_format(cell, sizeof cell, "%.*s", length, cells);
            if (cv_parse_number(cell, &number)) {
                cv_table_set_number(table, column, number);
            } else if (length > 0) {
                cv_table_set_text(table, column, cell);
            }
            at += width + (at[width] == ',');
            cells += length + (cells[length] != '\0');
        }
    }
}

static inline void check_has(const char *text, const char *part, bool wanted, const char *file,
                             int line)
{
    if ((strstr(text, part) != NULL) != wanted) {
        print_error("%s: %s\n", wanted ? "absent" : "present", part);
        _fail(file, line);
    }
}
#define assert_has(text, part) check_has(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_has(text, part, false, __FILE__, __LINE__)

#endif
