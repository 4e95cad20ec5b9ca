/* A result as aligned text, for a terminal. */
#include <math.h>

#include "report/characters.h"
#include "report/format.h"
#include "report/view.h"

/* One long label must not pad a million rows. */
enum { LINE = 100, WIDEST_PADDING = 60, MOST_SECONDARY_ROWS = 200 };

/* What the summary shows beside the main table. NULL stands for every column. */
static const struct {
    const char *table;
    const char *columns;
} summary[] = {
    {"measures", NULL},
    {"coefficients", NULL},
    {"missing", NULL},
    {"hosmer_lemeshow", NULL},
    {"decision_curve", "model horizon threshold net_benefit net_benefit_lower net_benefit_all "
                       "sensitivity specificity ppv npv status"},
    {"comparison", NULL},
    {"subgroups", NULL},
    {"pooled", NULL},
    {"case_mix", NULL},
    {"selection", NULL},
    {"instability", NULL},
    {"update", NULL},
    {"sample_size", NULL},
};

/* Numbers line up on the point, and intervals on "to": a column's width on each side of it. */
typedef struct extent {
    int64_t left;
    int64_t right;
} extent;

static extent cell_extent(const cv_view_column *column, const char *text)
{
    int64_t width = cv_text_columns(text);
    if (column->texts) {
        return (extent){0, width};
    }
    int64_t left = (int64_t)strcspn(text, column->upper ? " " : ".");
    if (cv_text_is(text, "withheld")) {
        left -= 4;
    }
    return (extent){left, width - left};
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void add_padded(cv_buffer *out, int64_t *owed, const char *text, int64_t before,
                       int64_t after)
{
    static const char spaces[] = "                                ";
    for (*owed += CV_MAX(before, 0); *text && *owed > 0;) {
        int64_t some = CV_MIN(*owed, (int64_t)sizeof spaces - 1);
        cv_buffer_add_bytes(out, spaces, (size_t)some);
        *owed -= some;
    }
    cv_buffer_add_printable(out, text);
    *owed += CV_MAX(after, 0) + 2;
}

/* Breaks at spaces, and indents the later lines as far as `lead` is long. */
static void add_wrapped(cv_buffer *out, const char *lead, const char *text)
{
    int indent = (int)strlen(lead);
    int64_t used = indent;
    cv_buffer_add(out, lead);
    while (*text) {
        cv_character character = cv_character_next(&text);
        if (character.code == ' ' && used + 1 + (int64_t)strcspn(text, " \t\r\n") > LINE) {
            cv_buffer_format(out, "\n%*s", indent, "");
            used = indent;
        } else {
            cv_buffer_add(out, character.bytes);
            used += character.columns;
        }
    }
    cv_buffer_add(out, "\n");
}

static void add_table(cv_scratch *scratch, cv_buffer *out, cv_rows rows, const char *columns,
                      double level)
{
    cv_view view = cv_view_create(scratch, rows, columns, level);
    extent *widths = cv_scratch_allocate(scratch, view.column_count, sizeof *widths);
    if (!widths || rows.count == 0) {
        cv_buffer_add(out, "(no rows)\n");
        return;
    }
    cv_cell room;
    int64_t owed = 0;
    for (int32_t j = 0; j < view.column_count; j++) {
        const cv_view_column *column = &view.columns[j];
        extent *width = &widths[j];
        for (int64_t i = 0; i < rows.count; i++) {
            extent cell = cell_extent(column, cv_view_cell(&view, j, i, &room));
            width->left = CV_MAX(width->left, cell.left);
            width->right = CV_MAX(width->right, CV_MIN(cell.right, WIDEST_PADDING));
        }
        int64_t heading = CV_MIN(cv_text_columns(column->heading), WIDEST_PADDING);
        int64_t spare = width->left + width->right - heading;
        *(column->texts ? &width->right : &width->left) += CV_MAX(-spare, 0);
        add_padded(out, &owed, column->heading, column->texts ? 0 : spare,
                   column->texts ? spare : 0);
    }
    cv_buffer_add(out, "\n");
    for (int64_t i = 0; i < rows.count; i++) {
        owed = 0;
        for (int32_t j = 0; j < view.column_count; j++) {
            const char *text = cv_view_cell(&view, j, i, &room);
            extent cell = cell_extent(&view.columns[j], text);
            add_padded(out, &owed, text, widths[j].left - cell.left, widths[j].right - cell.right);
        }
        cv_buffer_add(out, "\n");
    }
    for (int32_t i = 0; i < view.reasons.count; i++) {
        add_wrapped(out, cv_scratch_format(scratch, "[%d] ", i + 1), view.reasons.items[i]);
    }
}

/* Such as "external: type binary, outcome died" and "rows: 100 read, 2 missing, 98 used". */
static void add_heading(cv_scratch *scratch, cv_buffer *out, const calibval_result *result)
{
    static const char *const shown[] = {"type",   "outcome", "horizon", "model",
                                        "method", "weight",  "cluster", "resamples"};
    const char *command = cv_result_option(result, "command");
    const char *line = command ? command : "result";
    const char *separator = ":";
    for (int32_t i = 0; i < CV_LENGTH(shown); i++) {
        const char *value = cv_result_option(result, shown[i]);
        if (value) {
            line = cv_scratch_format(scratch, "%s%s %s %s", line, separator, shown[i], value);
            separator = ",";
        }
    }
    add_wrapped(out, "", line);
    cv_rows steps = cv_rows_of(result, "rows");
    for (int64_t i = 0; i < steps.count; i++) {
        const char *step = cv_rows_text(steps, "step", i);
        double count = cv_rows_number(steps, "rows", i);
        if (step && (count > 0 || i == 0)) {
            cv_buffer_format(out, "%s%.0f ", i > 0 ? ", " : "rows: ", count);
            cv_buffer_add_printable(out, step);
        }
    }
    cv_buffer_add(out, steps.count > 0 ? "\n" : "");
}

/* False if the table has rows and the summary has no place for them. */
static bool add_to_summary(cv_scratch *scratch, cv_buffer *out, const calibval_result *result,
                           int32_t position)
{
    const char *name = calibval_table_name(calibval_result_table(result, position));
    int32_t at = 0;
    while (at < CV_LENGTH(summary) && !cv_text_is(summary[at].table, name)) {
        at++;
    }
    const char *columns = at < CV_LENGTH(summary) ? summary[at].columns : NULL;
    cv_rows rows = cv_rows_of(result, name);
    int64_t all = rows.count;
    if (cv_text_is(name, "decision_curve")) {
        rows = cv_main_thresholds(scratch, rows);
    } else if (cv_text_is(name, "measures") && cv_rows_have(rows, "apparent")) {
        columns = "model horizon measure apparent training test out_of_bag optimism fold_mean "
                  "estimate lower resamples_used status";
    } else if (cv_name_among(name, "subgroups comparison") && all > MOST_SECONDARY_ROWS / 4) {
        rows = cv_rows_where(scratch, rows, "measure",
                             "n events r2 rmse brier oe_ratio calibration_in_the_large "
                             "calibration_slope c_statistic c_harrell auc_t");
    }
    if (position > 0 &&
        (at == CV_LENGTH(summary) || rows.count == 0 || rows.count > MOST_SECONDARY_ROWS)) {
        return all == 0 || cv_text_is(name, "rows");
    }
    cv_buffer_add(out, "\n");
    cv_buffer_add_printable(out, name);
    cv_buffer_format(out, rows.count < all ? " (%lld of %lld rows)\n" : "\n", (long long)rows.count,
                     (long long)all);
    add_table(scratch, out, rows, columns, cv_result_level(result));
    return true;
}

static void add_summary(cv_scratch *scratch, cv_buffer *out, const calibval_result *result)
{
    add_heading(scratch, out, result);
    cv_buffer others = {0};
    for (int32_t i = 0; i < calibval_result_table_count(result); i++) {
        if (!add_to_summary(scratch, out, result, i)) {
            cv_buffer_format(&others, "%s%s", others.length ? ", " : "",
                             calibval_table_name(calibval_result_table(result, i)));
        }
    }
    if (others.length > 0) {
        cv_buffer_add(out, "\n");
        add_wrapped(out, "Other tables: ", others.text);
    }
    scratch->failed |= others.failed;
    cv_buffer_free(&others);
}

calibval_status cv_format_text(cv_scratch *scratch, const calibval_result *result,
                               const calibval_table *table, char **text)
{
    cv_buffer out = {0};
    if (table) {
        add_table(scratch, &out, cv_rows_of(result, calibval_table_name(table)), NULL,
                  cv_result_level(result));
    } else {
        add_summary(scratch, &out, result);
    }
    for (int32_t i = 0; i < calibval_result_note_count(result); i++) {
        cv_buffer_add(&out, i == 0 ? "\n" : "");
        add_wrapped(&out, "Note: ", calibval_result_note(result, i));
    }
    out.failed |= scratch->failed;
    return cv_buffer_finish(&out, text);
}
