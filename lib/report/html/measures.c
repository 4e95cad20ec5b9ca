/* The tables of measures. */
#include <math.h>

#include "report/html/sections.h"
#include "report/wording.h"

enum { MOST_ACROSS = 4, MOST_PART_COLUMNS = 10 };

/* One model's values at one horizon, by one way of validating. */
typedef struct column {
    const char *heading;
    cv_rows rows;
    bool apparent; /* it shows the column `apparent` of an internal validation */
    double level;
} column;

static const char *kind_heading(const calibval_result *result)
{
    const char *command = cv_result_option(result, "command");
    const char *method = cv_result_option(result, "method");
    if (!cv_text_is(command, "internal")) {
        return cv_text_is(command, "fit")       ? "Apparent"
               : cv_text_is(command, "update")  ? "Updated, apparent"
               : cv_text_is(command, "monitor") ? "Whole period"
                                                : "External";
    }
    return cv_name_among(method, "bootstrap 632 632plus") ? "Corrected"
           : cv_name_among(method, "holdout temporal")    ? "Held out"
                                                          : "Cross-validated";
}

/* The name of the analysis, where the user gave one or the heading alone would fit another. */
static const char *owner(const cv_page *page, int32_t index)
{
    bool needed = page->options->result_names.count > 0;
    for (int32_t i = 0; i < page->count; i++) {
        needed |= i != index && cv_text_is(kind_heading(page->analyses[i].safe.result),
                                           kind_heading(page->analyses[index].safe.result));
    }
    return needed ? page->analyses[index].name : "";
}

static void add_columns(cv_page *page, int32_t index, column *columns, int64_t *count)
{
    cv_scratch *scratch = page->scratch;
    const calibval_result *result = page->analyses[index].safe.result;
    cv_groups samples = cv_rows_group(scratch, cv_rows_of(result, "measures"), "model horizon");
    for (int64_t i = 0; i < samples.count; i++) {
        cv_rows rows = samples.items[i];
        const char *which = cv_join(scratch, owner(page, index), ", ",
                                    cv_row_label(scratch, rows, 0, "model horizon"));
        if (cv_rows_have(rows, "apparent")) {
            columns[(*count)++] =
                (column){cv_join(scratch, "Apparent", ": ", which), rows, true, NAN};
        }
        columns[(*count)++] =
            (column){cv_join(scratch, kind_heading(result), ": ", which), rows, false,
                     cv_rows_have(rows, "lower") ? cv_result_level(result) : NAN};
    }
}

static const char *cell_of(cv_page *page, const column *self, const char *measure, int32_t decimals)
{
    int64_t at = cv_rows_find(self->rows, "measure", measure);
    double apparent = cv_rows_number(self->rows, "apparent", at);
    return !self->apparent   ? cv_page_estimate(page, self->rows, at, decimals)
           : isnan(apparent) ? ""
                             : cv_rounded_estimate(page->scratch, apparent, NAN, NAN, "", decimals);
}

/* Enough to tell a corrected value from an apparent one. */
static int32_t row_decimals(const char *measure, const column *columns, int32_t count)
{
    double size = 0;
    for (int32_t j = 0; j < count; j++) {
        int64_t at = cv_rows_find(columns[j].rows, "measure", measure);
        size = fmax(size, fabs(cv_rows_number(columns[j].rows, "estimate", at)));
        size = fmax(size, fmin(fmax(cv_rows_number(columns[j].rows, "upper", at), 0), 0.1));
    }
    return cv_decimals_for(size < 1e-11 ? 0 : size);
}

static bool is_shown(const cv_measure_info *info, const char *module, const column *columns,
                     int32_t count)
{
    bool found = false;
    for (int32_t j = 0; j < count; j++) {
        found |= cv_rows_find(columns[j].rows, "measure", info->name) >= 0;
    }
    return found && cv_text_is(info->module, module) && !(info->flags & CV_IS_COUNT);
}

static void add_table(cv_page *page, const char *module, const char *caption, const column *columns,
                      int32_t count)
{
    const char *cells[MOST_ACROSS + 1];
    bool open = false;
    for (int32_t measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        const cv_measure_info *info = cv_measure_describe(measure);
        if (!is_shown(info, module, columns, count)) {
            continue;
        }
        if (!open) {
            cells[0] = "Measure";
            for (int32_t j = 0; j < count; j++) {
                cells[j + 1] = isnan(columns[j].level)
                                   ? columns[j].heading
                                   : cv_scratch_format(page->scratch, "%s (%s)", columns[j].heading,
                                                       cv_interval_heading(columns[j].level).text);
            }
            cv_page_table_begin(page, "numbers", caption);
            cv_page_headings(page, cells, count + 1);
            open = true;
        }
        cells[0] = cv_measure_label(info->name);
        for (int32_t j = 0; j < count; j++) {
            cells[j + 1] =
                cell_of(page, &columns[j], info->name, row_decimals(info->name, columns, count));
        }
        cv_page_row(page, cells, count + 1);
    }
    if (open) {
        cv_page_table_end(page);
    }
}

void cv_page_measures(cv_page *page, const char *module, const char *caption)
{
    int64_t room = 0;
    for (int32_t i = 0; i < page->count; i++) {
        room += 2 * cv_rows_of(page->analyses[i].safe.result, "measures").count;
    }
    column *columns = cv_scratch_allocate(page->scratch, room, sizeof *columns);
    int64_t count = 0;
    for (int32_t i = 0; columns && i < page->count; i++) {
        add_columns(page, i, columns, &count);
    }
    for (int64_t first = 0; first < count; first += MOST_ACROSS) {
        add_table(page, module, caption, columns + first,
                  (int32_t)CV_MIN(MOST_ACROSS, count - first));
    }
}

static void add_parts(cv_page *page, const cv_analysis *analysis, cv_rows rows, const char *keys,
                      const char *caption)
{
    cv_scratch *scratch = page->scratch;
    const char *names[MOST_PART_COLUMNS];
    int32_t decimals[MOST_PART_COLUMNS];
    const char *cells[MOST_PART_COLUMNS] = {cv_text_is(keys, "site")     ? "Site"
                                            : cv_text_is(keys, "window") ? "Window"
                                                                         : "Subgroup"};
    int32_t count = 1;
    cv_rows counts = cv_rows_where(scratch, rows, "measure", "n events");
    cv_groups kinds[] = {cv_rows_group(scratch, counts, "measure"),
                         cv_rows_group(scratch, cv_main_measures(scratch, rows), "measure")};
    for (int32_t k = 0; k < CV_LENGTH(kinds); k++) {
        for (int64_t i = 0; i < kinds[k].count && count < MOST_PART_COLUMNS; i++, count++) {
            names[count] = cv_rows_text(kinds[k].items[i], "measure", 0);
            cells[count] = cv_measure_label(names[count]);
            decimals[count] = cv_shared_decimals(kinds[k].items[i]);
        }
    }
    if (cv_rows_have(rows, "lower")) {
        caption =
            cv_scratch_format(scratch, "%s, with %ss", caption,
                              cv_interval_heading(cv_result_level(analysis->safe.result)).text);
    }
    cv_page_table_begin(page, "parts",
                        cv_page_about(page, analysis, cv_join(scratch, caption, "", ".")));
    cv_page_headings(page, cells, count);
    keys = cv_join(scratch, keys, " ", cv_varying_keys(scratch, rows, "model horizon"));
    cv_groups parts = cv_rows_group(scratch, rows, keys);
    for (int64_t i = 0; i < parts.count; i++) {
        cv_rows part = parts.items[i];
        cells[0] = cv_row_label(scratch, part, 0, keys);
        for (int32_t j = 1; j < count; j++) {
            int64_t at = cv_rows_find(part, "measure", names[j]);
            cells[j] =
                at < 0 && cv_name_among(names[j], "n events") && analysis->safe.hidden_parts > 0
                    ? "suppressed"
                    : cv_page_estimate(page, part, at, decimals[j]);
        }
        cv_page_row(page, cells, count);
    }
    cv_page_table_end(page);
}

void cv_page_parts(cv_page *page, const char *name, const char *keys, const char *caption)
{
    for (int32_t i = 0; i < page->count; i++) {
        cv_rows rows = cv_rows_of(page->analyses[i].safe.result, name);
        if (rows.count > 0) {
            add_parts(page, &page->analyses[i], rows, keys, caption);
        }
    }
}
