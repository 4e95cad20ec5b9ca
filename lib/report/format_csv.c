/* One table as CSV (RFC 4180, with line feeds). */
#include <math.h>

#include "base/decimal.h"
#include "report/format.h"

/* Whether a spreadsheet could run the text. Some skip spaces first, and some take the full-width
 * signs too. A negative number, such as a level -1, is only a number. */
static bool could_be_formula(const char *text)
{
    static const char *const signs[] = {"=",  "+",  "-",  "@",  "\t", "\r",
                                        "\n", "＝", "＋", "－", "＠"};
    double number;
    if (text[0] == '-' && cv_parse_number(text, &number)) {
        return false;
    }
    text += strspn(text, " ");
    for (int32_t i = 0; i < CV_LENGTH(signs); i++) {
        if (strncmp(text, signs[i], strlen(signs[i])) == 0) {
            return true;
        }
    }
    return false;
}

static void add_text(cv_buffer *out, const char *text)
{
    bool guarded = could_be_formula(text);
    if (*text && !guarded && !strpbrk(text, ",;\"\t\r\n")) {
        cv_buffer_add(out, text);
        return;
    }
    cv_buffer_add(out, guarded ? "\"'" : "\"");
    while (*text) {
        size_t length = strcspn(text, "\";");
        char stop = text[length];
        length += stop != '\0';
        cv_buffer_add_bytes(out, text, length);
        text += length;
        /* Where lists are separated by semicolons, a spreadsheet starts a cell after one. */
        cv_buffer_add(out, stop == '"' ? "\"" : stop == ';' && could_be_formula(text) ? "'" : "");
    }
    cv_buffer_add(out, "\"");
}

calibval_status cv_format_csv(const calibval_table *table, char **text)
{
    cv_buffer out = {0};
    int32_t columns = calibval_table_column_count(table);
    for (int32_t column = 0; column < columns; column++) {
        add_text(&out, calibval_table_column_name(table, column));
        cv_buffer_add(&out, column + 1 < columns ? "," : "\n");
    }
    for (int64_t row = 0, rows = calibval_table_row_count(table); row < rows; row++) {
        for (int32_t column = 0; column < columns; column++) {
            const double *numbers = calibval_table_numbers(table, column);
            const char *label = numbers ? NULL : calibval_table_texts(table, column)[row];
            if (numbers && isfinite(numbers[row])) {
                cv_buffer_add(&out, cv_decimal_exact(numbers[row]).text);
            } else if (label || columns == 1) {
                add_text(&out, label ? label : "");
            }
            cv_buffer_add_bytes(&out, column + 1 < columns ? "," : "\n", 1);
        }
    }
    return cv_buffer_finish(&out, text);
}
