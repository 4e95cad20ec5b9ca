#include "report/html/disclosure.h"

#include <math.h>

#include "report/wording.h"

#define SERIES_KEYS "by level model horizon"

typedef struct copier {
    cv_scratch *scratch;
    const calibval_result *source;
    double minimum;
    cv_disclosure *safe;
    calibval_table *table; /* being filled */
} copier;

/* Counts that are worked out from rates carry rounding error. */
static bool is_under(const copier *self, double count)
{
    return count < self->minimum - 1e-6 && self->minimum > 0;
}

static bool is_small_cell(const copier *self, double count)
{
    return count > 1e-6 && is_under(self, count);
}

/* An unknown count is NaN, and passes. */
static bool is_small_sample(const copier *self, double patients, double events)
{
    return is_under(self, patients) || is_under(self, events) || is_under(self, patients - events);
}

static double count_in(cv_rows measures, const char *name)
{
    return cv_rows_number(measures, "estimate", cv_rows_find(measures, "measure", name));
}

static void copy_row(const copier *self, cv_rows rows, int64_t i)
{
    cv_table_add_row(self->table);
    cv_table_copy_cells(self->table, rows.table, cv_rows_at(rows, i));
}

static void copy_all(copier *self, cv_rows rows)
{
    for (int64_t i = 0; i < rows.count; i++) {
        copy_row(self, rows, i);
    }
}

static const char *count_text(const copier *self, double count)
{
    return is_small_cell(self, count) ? cv_join(self->scratch, "fewer than", " ",
                                                cv_count_text(self->scratch, self->minimum))
                                      : cv_count_text(self->scratch, count);
}

static double rows_at_step(const copier *self, const char *step)
{
    cv_rows steps = cv_rows_of(self->source, "rows");
    return cv_rows_number(steps, "rows", cv_rows_find(steps, "step", step));
}

/* The rows read less the rows used would give a small exclusion away, so the first is blurred. */
static void copy_flow(copier *self, cv_rows steps)
{
    bool blurred = is_small_cell(self, rows_at_step(self, "zero_weight")) ||
                   is_small_cell(self, rows_at_step(self, "missing")) ||
                   is_small_cell(self, rows_at_step(self, "reduced"));
    for (int64_t i = 0; i < steps.count; i++) {
        const char *step = cv_rows_text(steps, "step", i);
        double count = cv_rows_number(steps, "rows", i);
        const char *shown = count_text(self, count);
        if (blurred && cv_text_is(step, "read") && !is_under(self, count)) {
            double unit = 2 * self->minimum;
            shown = cv_join(self->scratch, "about", " ",
                            cv_count_text(self->scratch, unit * round(count / unit)));
        }
        cv_table_add_row(self->table);
        cv_table_set_text(self->table, "step", step);
        cv_table_set_text(self->table, "shown", count > 0 ? shown : NULL);
    }
}

static void copy_missing(copier *self, cv_rows columns)
{
    for (int64_t i = 0; i < columns.count; i++) {
        double count = cv_rows_number(columns, "missing", i);
        double share = cv_rows_number(columns, "share", i);
        const char *shown = count_text(self, count);
        if (is_small_cell(self, count / share - count)) {
            shown = "nearly all";
        } else if (!is_small_cell(self, count)) {
            shown = share < 0.01
                        ? cv_join(self->scratch, shown, " ", "(under 1%)")
                        : cv_scratch_format(self->scratch, "%s (%.0f%%)", shown, 100 * share);
        }
        cv_table_add_row(self->table);
        cv_table_set_text(self->table, "column", cv_rows_text(columns, "column", i));
        cv_table_set_text(self->table, "shown", shown);
    }
}

static bool is_hidden_part(const copier *self, cv_rows part)
{
    const char *status = cv_rows_text(part, "status", 0);
    if (status && strncmp(status, "suppressed", strlen("suppressed")) == 0) {
        return true;
    }
    /* Studies that have been published are no secret. */
    return !cv_option_is(self->source, "command", "pool") &&
           is_small_sample(self, count_in(part, "n"), count_in(part, "events"));
}

/* A window keeps its place in time. Any other part loses its name too, which may be a patient's. */
static void hide_part(const copier *self, cv_rows part)
{
    static const char *const keys[] = {"model", "horizon", "window", "from", "measure"};
    for (int64_t i = 0; cv_rows_have(part, "window") && i < part.count; i++) {
        cv_table_add_row(self->table);
        for (int32_t j = 0; j < CV_LENGTH(keys); j++) {
            if (cv_rows_text(part, keys[j], i)) {
                cv_table_set_text(self->table, keys[j], cv_rows_text(part, keys[j], i));
            } else if (cv_rows_have(part, keys[j])) {
                cv_table_set_number(self->table, keys[j], cv_rows_number(part, keys[j], i));
            }
        }
        cv_table_set_text(self->table, "status", "suppressed");
    }
}

/* Where only one part is hidden, the smallest of the others loses its counts, or else the total
 * would give it away. */
static void copy_family(copier *self, cv_rows family)
{
    cv_groups parts = cv_rows_group(self->scratch, family, "level site window fold");
    int64_t hidden = 0;
    int64_t smallest = -1;
    for (int64_t i = 0; i < parts.count; i++) {
        if (is_hidden_part(self, parts.items[i])) {
            hidden++;
        } else if (smallest < 0 ||
                   count_in(parts.items[i], "n") < count_in(parts.items[smallest], "n")) {
            smallest = i;
        }
    }
    for (int64_t i = 0; i < parts.count; i++) {
        cv_rows part = parts.items[i];
        if (is_hidden_part(self, part)) {
            hide_part(self, part);
            continue;
        }
        for (int64_t j = 0; j < part.count; j++) {
            if (hidden != 1 || i != smallest ||
                !cv_name_among(cv_rows_text(part, "measure", j), "n events")) {
                copy_row(self, part, j);
            }
        }
    }
    self->safe->hidden_parts += hidden;
}

static void copy_parts(copier *self, cv_rows rows)
{
    cv_groups families = cv_rows_group(self->scratch, rows, "by repeat model horizon");
    for (int64_t i = 0; i < families.count; i++) {
        copy_family(self, families.items[i]);
    }
}

/* Neighbouring calibration groups as one. The limits of the weighted mean are recovered from those
 * of its terms (Zou, Huang and Zhang 2009), which must be independent. */
static void merge_groups(copier *self, cv_rows groups, int64_t first, int64_t end)
{
    double n = 0, events = 0, predicted = 0, observed = 0, below = 0, above = 0;
    for (int64_t i = first; i < end; i++) {
        double size = cv_rows_number(groups, "n", i);
        double value = cv_rows_number(groups, "observed", i);
        n += size;
        events += cv_rows_number(groups, "events", i);
        predicted += size * cv_rows_number(groups, "predicted", i);
        observed += size * value;
        /* A group in which nobody has the event may have no limits, and has no variance. */
        double lower = size * (value - cv_rows_number(groups, "lower", i));
        double upper = size * (cv_rows_number(groups, "upper", i) - value);
        bool flat = (value == 0 || value == 1) && isnan(lower);
        below += flat ? 0 : lower * lower;
        above += flat ? 0 : upper * upper;
    }
    bool independent = !cv_result_option(self->source, "cluster");
    cv_table_set_number(self->table, "n", n);
    cv_table_set_number(self->table, "events", events);
    cv_table_set_number(self->table, "predicted", predicted / n);
    cv_table_set_number(self->table, "observed", observed / n);
    cv_table_set_number(self->table, "lower", independent ? (observed - sqrt(below)) / n : NAN);
    cv_table_set_number(self->table, "upper", independent ? (observed + sqrt(above)) / n : NAN);
    self->safe->merged_groups = true;
}

static double sum_between(cv_rows rows, const char *column, int64_t first, int64_t end)
{
    double sum = 0;
    for (int64_t i = first; i < end; i++) {
        sum += cv_rows_number(rows, column, i);
    }
    return sum;
}

/* The end of the shortest run from `first` that is not small and leaves no small rest; `first` if
 * there is none. */
static int64_t run_end(const copier *self, cv_rows rows, const char *size, int64_t first)
{
    double all = sum_between(rows, size, first, rows.count);
    double all_events = sum_between(rows, "events", first, rows.count);
    double n = 0, events = 0;
    for (int64_t end = first + 1; end <= rows.count; end++) {
        n += cv_rows_number(rows, size, end - 1);
        events += cv_rows_number(rows, "events", end - 1);
        if (!is_small_sample(self, n, events)) {
            return is_small_sample(self, all - n, all_events - events) ? rows.count : end;
        }
    }
    return first;
}

static void copy_groups(copier *self, cv_rows groups)
{
    for (int64_t first = 0, end; (end = run_end(self, groups, "n", first)) > first; first = end) {
        copy_row(self, groups, first);
        const char *name = cv_cell_label(self->scratch, groups, "group", first);
        if (end > first + 1) {
            merge_groups(self, groups, first, end);
            name = cv_join(self->scratch, name, "–",
                           cv_cell_label(self->scratch, groups, "group", end - 1));
        }
        cv_table_set_text(self->table, "groups", name);
    }
}

static void copy_histograms(copier *self, cv_rows rows)
{
    cv_groups histograms = cv_rows_group(self->scratch, rows, "scale outcome");
    for (int64_t i = 0; i < histograms.count; i++) {
        cv_rows bins = histograms.items[i];
        while (bins.count > 0 && cv_rows_number(bins, "count", bins.count - 1) == 0) {
            bins.count--;
        }
        for (int64_t first = 0, end;; first = end) {
            while (cv_rows_number(bins, "count", first) == 0) {
                first++;
            }
            end = run_end(self, bins, "count", first);
            if (end == first) {
                break;
            }
            copy_row(self, bins, first);
            cv_table_set_number(self->table, "to", cv_rows_number(bins, "to", end - 1));
            cv_table_set_number(self->table, "count", sum_between(bins, "count", first, end));
        }
    }
}

static cv_rows measures_behind(const copier *self, const calibval_result *result, cv_rows series)
{
    const char *table = cv_rows_have(series, "level") ? "subgroups" : "measures";
    return cv_rows_like(self->scratch, cv_rows_of(result, table), series, 0, SERIES_KEYS);
}

static void copy_decisions(copier *self, cv_rows curve)
{
    static const char *const rates[] = {"sensitivity", "specificity", "ppv", "npv", "alert_rate"};
    static const char *const benefits[] = {"net_benefit", "net_benefit_lower", "net_benefit_upper",
                                           "net_benefit_apparent"};
    double n = count_in(measures_behind(self, self->source, curve), "n");
    n = isnan(n) ? rows_at_step(self, "used") : n;
    for (int64_t i = 0; i < curve.count; i++) {
        double treated = n * cv_rows_number(curve, "alert_rate", i);
        double rightly = treated * cv_rows_number(curve, "ppv", i);
        double spared = (n - treated) * cv_rows_number(curve, "npv", i);
        copy_row(self, curve, i);
        for (int32_t j = 0; is_small_cell(self, treated) && j < CV_LENGTH(benefits); j++) {
            cv_table_set_number(self->table, benefits[j], NAN);
        }
        if (is_small_cell(self, treated) || is_small_cell(self, rightly) ||
            is_small_cell(self, treated - rightly) || is_small_cell(self, spared) ||
            is_small_cell(self, n - treated - spared)) {
            for (int32_t j = 0; j < CV_LENGTH(rates); j++) {
                cv_table_set_number(self->table, rates[j], NAN);
            }
            cv_table_set_text(self->table, "status",
                              "Values that would give a small count away are suppressed.");
        }
    }
}

/* Rows that rest on enough patients. */
static void copy_populous(copier *self, cv_rows rows)
{
    const char *column = cv_rows_have(rows, "at_risk") ? "at_risk" : "n";
    for (int64_t i = 0; i < rows.count; i++) {
        if (!is_under(self, cv_rows_number(rows, column, i))) {
            copy_row(self, rows, i);
        }
    }
}

/* A step of the chart must not be one patient's, but the first alarm keeps its place. */
static void copy_cusum(copier *self, cv_rows points)
{
    double last = 0;
    bool alarmed = false;
    for (int64_t i = 0; i < points.count; i++) {
        double index = cv_rows_number(points, "index", i);
        bool alarm = cv_rows_number(points, "alarm", i) > 0;
        if (!is_under(self, index - last) || (alarm && !alarmed)) {
            copy_row(self, points, i);
            last = index;
        }
        alarmed |= alarm;
    }
}

static void copy_table(copier *self, const char *name, const char *keys,
                       void (*copy)(copier *, cv_rows))
{
    cv_groups series = cv_rows_group(self->scratch, cv_rows_of(self->source, name), keys);
    for (int64_t i = 0; i < series.count; i++) {
        if (!cv_name_among("level", keys) || !cv_rows_have(series.items[i], "level") ||
            measures_behind(self, self->safe->result, series.items[i]).count > 0) {
            self->table = cv_result_table(self->safe->result, name);
            copy(self, series.items[i]);
        }
    }
}

static void copy_performance(copier *self)
{
    static const struct {
        const char *name;
        void (*copy)(copier *, cv_rows);
        bool is_curve; /* it has a series per model and horizon, and perhaps per subgroup */
    } tables[] = {{"measures", copy_all},
                  {"subgroups", copy_parts},
                  {"sites", copy_parts},
                  {"windows", copy_parts},
                  {"folds", copy_parts},
                  {"pooled", copy_all},
                  {"case_mix", copy_all},
                  {"comparison", copy_all},
                  {"comparison_decision_curve", copy_all},
                  {"coefficients", copy_all},
                  {"selection", copy_all},
                  {"update", copy_all},
                  {"sample_size", copy_all},
                  {"instability", copy_populous},
                  {"risk_group_curves", copy_populous},
                  {"cusum", copy_cusum, true},
                  {"calibration_curve", copy_all, true},
                  {"roc_curve", copy_all, true},
                  {"calibration_groups", copy_groups, true},
                  {"distribution", copy_histograms, true},
                  {"decision_curve", copy_decisions, true}};
    for (int32_t i = 0; i < CV_LENGTH(tables); i++) {
        copy_table(self, tables[i].name, tables[i].is_curve ? SERIES_KEYS : "", tables[i].copy);
        if (tables[i].is_curve) {
            copy_table(self, cv_join(self->scratch, "subgroup", "_", tables[i].name), SERIES_KEYS,
                       tables[i].copy);
        }
    }
}

static bool is_too_small(const copier *self)
{
    cv_groups samples =
        cv_rows_group(self->scratch, cv_rows_of(self->source, "measures"), "model horizon");
    cv_groups grouped = cv_rows_group(self->scratch, cv_rows_of(self->source, "calibration_groups"),
                                      "model horizon");
    bool small = !cv_result_option(self->source, "weight") && samples.count > 0 &&
                 is_under(self, rows_at_step(self, "used"));
    for (int64_t i = 0; i < samples.count; i++) {
        small |= is_small_sample(self, count_in(samples.items[i], "n"),
                                 count_in(samples.items[i], "events"));
    }
    for (int64_t i = 0; i < grouped.count; i++) {
        small |= run_end(self, grouped.items[i], "n", 0) == 0;
    }
    return small;
}

/* The note on dropped rows has counts that the flow of rows shows safely, and one on a part, which
 * begins "For", has its name. */
static void copy_notes(const copier *self)
{
    for (int32_t i = 0; i < calibval_result_note_count(self->source); i++) {
        const char *note = calibval_result_note(self->source, i);
        if (!cv_starts_with_word(note, "Missing values removed") &&
            !(self->safe->hidden_parts > 0 && cv_starts_with_word(note, "For "))) {
            cv_result_add_note(self->safe->result, "%s", note);
        }
    }
}

calibval_status cv_disclose(cv_scratch *scratch, const calibval_result *result, double minimum,
                            cv_disclosure *safe)
{
    *safe = (cv_disclosure){0};
    CV_TRY(cv_result_create(&safe->result));
    copier self = {scratch, result, minimum, safe};
    for (int32_t i = 0; i < calibval_result_option_count(result); i++) {
        cv_result_set_option(safe->result, calibval_result_option_name(result, i),
                             calibval_result_option_value(result, i));
    }
    copy_table(&self, "rows", "", copy_flow);
    copy_table(&self, "missing", "", copy_missing);
    safe->too_small = is_too_small(&self);
    if (!safe->too_small) {
        copy_performance(&self);
        copy_notes(&self);
    }
    return scratch->failed ? CALIBVAL_OUT_OF_MEMORY : cv_result_status(safe->result);
}
