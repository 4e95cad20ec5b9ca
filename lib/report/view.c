#include "report/view.h"

#include <math.h>

#include "base/decimal.h"

enum { MOST_DECIMALS = 8, SHORT_CURVE = 12 };

int32_t cv_decimals_for(double size)
{
    if (!(size > 0)) {
        return 3;
    }
    return size >= 1e4   ? 0
           : size >= 100 ? 1
           : size >= 10  ? 2
           : size >= 0.1 ? 3
                         : 2 - (int32_t)floor(log10(size));
}

cv_number_text cv_rounded(double value, int32_t decimals)
{
    if (decimals <= MOST_DECIMALS) {
        return cv_decimal_fixed(value, decimals);
    }
    cv_number_text number;
    cv_format(number.text, sizeof number.text, value == 0 ? "%.0f" : "%.2e", value);
    return number;
}

cv_cell cv_interval_heading(double level)
{
    cv_cell heading = {"interval"};
    if (!isnan(level)) {
        cv_format(heading.text, sizeof heading.text, "%.6g%% interval", 100 * level);
    }
    return heading;
}

double cv_result_level(const calibval_result *result)
{
    const char *text = cv_result_option(result, "level");
    double level = NAN;
    return text && cv_parse_number(text, &level) ? level : NAN;
}

int32_t cv_reasons_add(cv_reasons *reasons, const char *status)
{
    if (!status || cv_text_is(status, "ok")) {
        return 0;
    }
    for (int32_t i = 0; i < reasons->count; i++) {
        if (cv_text_is(reasons->items[i], status)) {
            return i + 1;
        }
    }
    if (reasons->count == CV_MOST_REASONS) {
        return 0;
    }
    reasons->items[reasons->count++] = status;
    return reasons->count;
}

static const double *numbers_named(const calibval_table *table, const char *name)
{
    return calibval_table_numbers(table, calibval_table_find_column(table, name));
}

/* The column that pairs with `name` if that ends in `end`: NAME_lower and NAME_upper. */
static const double *other_end(const calibval_table *table, const char *name, const char *end,
                               const char *other)
{
    size_t length = strlen(name);
    size_t stem = length - strlen(end);
    char wanted[128];
    if (length < strlen(end) || length >= sizeof wanted || strcmp(name + stem, end) != 0) {
        return NULL;
    }
    cv_format(wanted, sizeof wanted, "%.*s%s", (int)stem, name, other);
    return numbers_named(table, wanted);
}

static cv_view_style style_of(const cv_view *view, const char *name, int32_t kind)
{
    if (kind == CALIBVAL_COLUMN_TEXT) {
        return cv_text_is(name, "status") ? CV_VIEW_STATUS : CV_VIEW_TEXT;
    }
    if (cv_text_is(name, "p_value")) {
        return CV_VIEW_P_VALUE;
    }
    if (view->scale[0] && cv_name_among(name, "estimate se lower apparent training test optimism "
                                              "fold_mean out_of_bag prediction_lower")) {
        return CV_VIEW_BY_ROW;
    }
    if (kind == CALIBVAL_COLUMN_INTEGER || cv_name_among(name, "horizon time")) {
        return CV_VIEW_EXACT;
    }
    return cv_name_among(name, "odds_ratio hazard_ratio ratio_lower tau2") ? CV_VIEW_BY_CELL
                                                                           : CV_VIEW_BY_COLUMN;
}

/* The decimals for the column's largest value, or fewer if those show every value exactly. Risks
 * keep two digits of the smallest. */
static int32_t column_decimals(cv_rows rows, const cv_view_column *column)
{
    double largest = 0;
    double smallest = INFINITY;
    int32_t exact = 0;
    double scale = 1;
    for (int64_t i = 0; i < rows.count; i++) {
        double size = fabs(column->numbers[cv_rows_at(rows, i)]);
        largest = fmax(largest, size);
        smallest = size > 0 ? fmin(smallest, size) : smallest;
        for (; exact < MOST_DECIMALS && size > 0 && round(size * scale) / scale != size; exact++) {
            scale *= 10;
        }
    }
    int32_t decimals = cv_decimals_for(largest);
    if (cv_text_is(column->name, "predicted") && largest <= 1) {
        decimals = CV_MAX(decimals, CV_MIN(cv_decimals_for(smallest) - 1, 6));
    }
    bool key = cv_name_among(column->name, "threshold n events count rows");
    return key && exact < MOST_DECIMALS ? exact : decimals;
}

static bool all_ok(const cv_view *view)
{
    for (int64_t i = 0; i < view->rows.count; i++) {
        const char *status = view->statuses[cv_rows_at(view->rows, i)];
        if (status && !cv_text_is(status, "ok")) {
            return false;
        }
    }
    return true;
}

static void add_column(cv_scratch *scratch, cv_view *view, int32_t at, double level)
{
    const calibval_table *table = view->rows.table;
    const char *name = calibval_table_column_name(table, at);
    if (!name || view->column_count == calibval_table_column_count(table)) {
        return;
    }
    cv_view_column column = {.name = name,
                             .heading = name,
                             .style = style_of(view, name, calibval_table_column_kind(table, at)),
                             .texts = calibval_table_texts(table, at),
                             .numbers = calibval_table_numbers(table, at)};
    if ((!cv_rows_have(view->rows, name) && !cv_text_is(name, "estimate")) ||
        (column.style == CV_VIEW_STATUS && all_ok(view)) ||
        (column.numbers && other_end(table, name, "upper", "lower"))) {
        return;
    }
    if (column.numbers) {
        column.upper = other_end(table, name, "lower", "upper");
        column.decimals = column_decimals(view->rows, &column);
    }
    if (column.style == CV_VIEW_STATUS) {
        column.heading = "";
    } else if (column.upper && cv_text_is(name, "prediction_lower")) {
        column.heading = "prediction interval";
    } else if (column.upper) {
        column.heading = cv_scratch_format(scratch, "%s", cv_interval_heading(level).text);
    }
    /* An interval is rounded like the value before it. */
    const cv_view_column *before = view->columns + view->column_count - (view->column_count > 0);
    if (column.upper && before->style == CV_VIEW_BY_COLUMN && strchr(name, '_')) {
        column.decimals = before->decimals;
    }
    for (int32_t i = 0; cv_text_is(name, "net_benefit_all") && i < view->column_count; i++) {
        if (cv_text_is(view->columns[i].name, "net_benefit")) {
            column.decimals = view->columns[i].decimals;
        }
    }
    view->columns[view->column_count++] = column;
}

cv_view cv_view_create(cv_scratch *scratch, cv_rows rows, const char *shown, double level)
{
    const calibval_table *table = rows.table;
    int32_t count = CV_MAX(calibval_table_column_count(table), 0);
    cv_view view = {.rows = rows,
                    .columns = cv_scratch_allocate(scratch, count + 1, sizeof(cv_view_column)),
                    .statuses =
                        calibval_table_texts(table, calibval_table_find_column(table, "status")),
                    .scale = {numbers_named(table, "estimate"), numbers_named(table, "lower"),
                              numbers_named(table, "upper"), numbers_named(table, "apparent")}};
    for (int32_t i = 0; view.columns && !shown && i < count; i++) {
        add_column(scratch, &view, i, level);
    }
    while (view.columns && shown && *shown) {
        char name[64];
        int length = (int)strcspn(shown, " ");
        cv_format(name, sizeof name, "%.*s", length, shown);
        add_column(scratch, &view, calibval_table_find_column(table, name), level);
        shown += length + (shown[length] == ' ');
    }
    return view;
}

static int32_t row_decimals(const cv_view *view, int64_t row)
{
    const char *measure = cv_table_text(view->rows.table, "measure", row);
    double estimate = view->scale[0][row];
    if (cv_name_among(measure, "n events") && estimate == rint(estimate)) {
        return 0;
    }
    /* A very wide interval must not round the estimate away. */
    double size = isnan(estimate) ? 0 : fabs(estimate);
    double others = 0;
    for (int32_t i = 1; i < CV_LENGTH(view->scale); i++) {
        others = view->scale[i] ? fmax(others, fabs(view->scale[i][row])) : others;
    }
    size = fmax(size, fmin(others, 0.1));
    /* A measure this near zero is rounding error; a coefficient is not. */
    return measure && size < 1e-11 ? 3 : cv_decimals_for(size);
}

static cv_number_text number_text(const cv_view *view, const cv_view_column *column, int64_t row,
                                  double value)
{
    if (isnan(value)) {
        return (cv_number_text){"?"};
    }
    switch (column->style) {
    case CV_VIEW_BY_ROW:
        return cv_rounded(value, row_decimals(view, row));
    case CV_VIEW_BY_COLUMN:
        return cv_rounded(value, column->decimals);
    case CV_VIEW_BY_CELL:
        return cv_rounded(value, fabs(value) < 1e7 ? cv_decimals_for(fabs(value)) : INT32_MAX);
    case CV_VIEW_P_VALUE:
        return value < 0.001 ? (cv_number_text){"<0.001"} : cv_rounded(value, 3);
    default:
        return cv_decimal_exact(value);
    }
}

const char *cv_view_cell(cv_view *view, int32_t column, int64_t i, cv_cell *room)
{
    const cv_view_column *shown = &view->columns[column];
    int64_t row = cv_rows_at(view->rows, i);
    const char *status = view->statuses ? view->statuses[row] : NULL;
    bool ok = !status || cv_text_is(status, "ok");
    if (shown->style == CV_VIEW_STATUS) {
        int32_t footnote = cv_reasons_add(&view->reasons, status);
        cv_format(room->text, sizeof room->text, "[%d]", footnote);
        return footnote ? room->text : ok ? "" : status;
    }
    if (shown->texts) {
        return shown->texts[row] ? shown->texts[row] : "";
    }
    double value = shown->numbers[row];
    if (isnan(value) && (!shown->upper || isnan(shown->upper[row]))) {
        return !ok && cv_name_among(shown->name, "estimate net_benefit") ? "withheld" : "";
    }
    cv_number_text number = number_text(view, shown, row, value);
    memcpy(room->text, number.text, sizeof number.text);
    if (shown->upper) {
        cv_format(room->text, sizeof room->text, "%s to %s", number.text,
                  number_text(view, shown, row, shown->upper[row]).text);
    }
    return room->text;
}

cv_rows cv_main_thresholds(cv_scratch *scratch, cv_rows curve)
{
    static const double usual[] = {0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5};
    cv_groups thresholds = cv_rows_group(scratch, curve, "threshold");
    int64_t *kept = cv_scratch_allocate(scratch, curve.count, sizeof *kept);
    if (thresholds.count <= SHORT_CURVE || !kept) {
        return curve;
    }
    /* The usual thresholds if the curve has most of them, else an even spread of its own. */
    double chosen[CV_LENGTH(usual)];
    int32_t found = 0;
    for (int32_t k = 0; k < CV_LENGTH(usual); k++) {
        int64_t spread = k * (thresholds.count - 1) / (CV_LENGTH(usual) - 1);
        chosen[k] = cv_rows_number(thresholds.items[spread], "threshold", 0);
        for (int64_t i = 0; i < thresholds.count; i++) {
            found += cv_rows_number(thresholds.items[i], "threshold", 0) == usual[k];
        }
    }
    const double *wanted = found >= CV_LENGTH(usual) - 2 ? usual : chosen;
    int64_t count = 0;
    for (int64_t i = 0; i < curve.count; i++) {
        double threshold = cv_rows_number(curve, "threshold", i);
        for (int32_t k = 0; k < CV_LENGTH(usual); k++) {
            if (threshold == wanted[k]) {
                kept[count++] = cv_rows_at(curve, i);
                break;
            }
        }
    }
    return (cv_rows){curve.table, kept, count};
}
