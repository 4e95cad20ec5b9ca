#include "report/wording.h"

#include <math.h>

#include "base/decimal.h"
#include "report/view.h"

const cv_measure_info *cv_measure_named(const char *name)
{
    for (int32_t i = 0; i < CV_MEASURE_COUNT; i++) {
        if (cv_text_is(cv_measure_describe(i)->name, name)) {
            return cv_measure_describe(i);
        }
    }
    return NULL;
}

cv_rows cv_main_measures(cv_scratch *scratch, cv_rows rows)
{
    cv_rows chosen = cv_rows_where(scratch, rows, "measure", CV_MAIN_MEASURES);
    int64_t *others =
        chosen.count ? NULL : cv_scratch_allocate(scratch, rows.count, sizeof *others);
    for (int64_t i = 0; others && i < rows.count; i++) {
        if (!cv_name_among(cv_rows_text(rows, "measure", i), "n events")) {
            others[chosen.count++] = cv_rows_at(rows, i);
            chosen.numbers = others;
        }
    }
    return chosen;
}

const char *cv_measure_label(const char *name)
{
    static const char *const labels[][2] = {{"events", "Events"},
                                            {"r2", "R-squared"},
                                            {"mean_observed", "Mean observed"},
                                            {"mean_predicted", "Mean predicted"},
                                            {"oe_ratio", "O/E ratio"},
                                            {"calibration_intercept", "Intercept, with the slope"},
                                            {"calibration_slope_pseudo", "Slope, by pseudo-values"},
                                            {"ici", "ICI"},
                                            {"e50", "E50"},
                                            {"e90", "E90"},
                                            {"emax", "Emax"},
                                            {"eci", "ECI"},
                                            {"g_index", "g-index"},
                                            {"discrimination_slope", "Discrimination slope"},
                                            {"c_harrell", "Harrell's C"},
                                            {"c_uno", "Uno's C"},
                                            {"c_gonen_heller", "Gonen and Heller's C"},
                                            {"c_efron", "Efron's C"},
                                            {"c_wolbers", "Wolbers' C"},
                                            {"auc_t", "AUC at the horizon"}};
    for (int32_t i = 0; i < CV_LENGTH(labels); i++) {
        if (cv_text_is(labels[i][0], name)) {
            return labels[i][1];
        }
    }
    const cv_measure_info *info = cv_measure_named(name);
    return info ? info->help : name ? name : "";
}

const char *cv_option_or(const calibval_result *result, const char *name, const char *otherwise)
{
    const char *value = cv_result_option(result, name);
    return value ? value : otherwise;
}

bool cv_option_is(const calibval_result *result, const char *name, const char *value)
{
    return cv_text_is(cv_result_option(result, name), value);
}

const char *cv_cell_label(cv_scratch *scratch, cv_rows rows, const char *column, int64_t i)
{
    const char *text = cv_rows_text(rows, column, i);
    double number = cv_rows_number(rows, column, i);
    return text ? text : isnan(number) ? "" : cv_scratch_format(scratch, "%.10g", number);
}

const char *cv_join(cv_scratch *scratch, const char *a, const char *between, const char *b)
{
    return !*a ? b : !*b ? a : cv_scratch_format(scratch, "%s%s%s", a, between, b);
}

const char *cv_row_label(cv_scratch *scratch, cv_rows rows, int64_t i, const char *keys)
{
    const char *label = "";
    for (int32_t j = 0; j < calibval_table_column_count(rows.table); j++) {
        const char *name = calibval_table_column_name(rows.table, j);
        const char *value = cv_name_among(name, keys) ? cv_cell_label(scratch, rows, name, i) : "";
        if (*value && cv_name_among(name, "horizon repeat fold cause group")) {
            value = cv_join(scratch, name, " ", value);
        } else if (*value && cv_text_is(name, "measure")) {
            value = cv_measure_label(value);
        }
        const char *between = cv_text_is(name, "versus")                               ? " less "
                              : cv_text_is(name, "level") && cv_name_among("by", keys) ? ": "
                                                                                       : ", ";
        label = cv_join(scratch, label, between, value);
    }
    return label;
}

const char *cv_varying_keys(cv_scratch *scratch, cv_rows rows, const char *keys)
{
    const char *varying = "";
    for (int32_t j = 0; j < calibval_table_column_count(rows.table); j++) {
        const char *name = calibval_table_column_name(rows.table, j);
        if (cv_name_among(name, keys) &&
            cv_rows_like(scratch, rows, rows, 0, name).count < rows.count) {
            varying = cv_join(scratch, varying, " ", name);
        }
    }
    return varying;
}

const char *cv_count_text(cv_scratch *scratch, double count)
{
    cv_number_text digits = cv_decimal_fixed(count, count == rint(count) ? 0 : 1);
    size_t whole = strspn(digits.text, "0123456789");
    char text[2 * sizeof digits.text] = "";
    for (size_t i = 0, used = 0; digits.text[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0) {
            text[used++] = ',';
        }
        text[used++] = digits.text[i];
    }
    return cv_scratch_format(scratch, "%s", text);
}

/* Whether rounding would move an end of an interval onto 0 or 1, the values that it is read
 * against. */
static bool rounds_onto_reference(double value, int32_t decimals)
{
    double distance = fmin(fabs(value), fabs(value - 1));
    return distance > 1e-9 && distance < 0.5 * pow(10, -decimals);
}

static int32_t estimate_decimals(double estimate, double lower, double upper)
{
    double reach = isnan(lower) || isnan(upper) ? 0 : fmax(fabs(lower), fabs(upper));
    double size = fmax(fabs(estimate), fmin(reach, 0.1));
    int32_t decimals = CV_MAX(cv_decimals_for(size < 1e-11 ? 0 : size) - 1, 0);
    for (int32_t more = 0; more < 2; more++) {
        decimals += (upper > lower && upper - lower < 2 * pow(10, -decimals)) ||
                    rounds_onto_reference(lower, decimals) ||
                    rounds_onto_reference(upper, decimals);
    }
    return decimals;
}

const char *cv_with_minus_signs(cv_scratch *scratch, const char *numbers)
{
    char *text = cv_scratch_allocate(scratch, 3 * (int64_t)strlen(numbers) + 1, 1);
    char *end = text;
    for (const char *at = numbers; text && *at; at++) {
        if (*at == '-') {
            end = stpcpy(end, "−");
        } else {
            *end++ = *at;
        }
    }
    return text ? text : "";
}

const char *cv_rounded_estimate(cv_scratch *scratch, double estimate, double lower, double upper,
                                const char *lead, int32_t decimals)
{
    if (isnan(estimate)) {
        return "withheld";
    }
    if (isnan(lower) || isnan(upper)) {
        return cv_with_minus_signs(scratch, cv_rounded(estimate, decimals).text);
    }
    return cv_with_minus_signs(scratch, cv_scratch_format(scratch, "%s (%s%s to %s)",
                                                          cv_rounded(estimate, decimals).text, lead,
                                                          cv_rounded(lower, decimals).text,
                                                          cv_rounded(upper, decimals).text));
}

const char *cv_estimate_text(cv_scratch *scratch, double estimate, double lower, double upper,
                             const char *lead)
{
    return cv_rounded_estimate(scratch, estimate, lower, upper, lead,
                               estimate_decimals(estimate, lower, upper));
}

int32_t cv_shared_decimals(cv_rows rows)
{
    int32_t fewest = INT32_MAX - 1;
    int32_t most = 0;
    for (int64_t i = 0; i < rows.count; i++) {
        double estimate = cv_rows_number(rows, "estimate", i);
        int32_t decimals = estimate_decimals(estimate, cv_rows_number(rows, "lower", i),
                                             cv_rows_number(rows, "upper", i));
        fewest = isnan(estimate) ? fewest : CV_MIN(fewest, decimals);
        most = isnan(estimate) ? most : CV_MAX(most, decimals);
    }
    return CV_MIN(most, fewest + 1);
}
