#include "base/result.h"

#include <math.h>
#include <string.h>

#include "base/table.h"
#include "base/text.h"

typedef struct setting {
    const char *name;
    const char *value;
} setting;

struct calibval_result {
    cv_store store;
    calibval_table **tables;
    const char **notes;
    setting *options;
    int32_t table_count;
    int32_t note_count;
    int32_t option_count;
};

calibval_status cv_result_create(calibval_result **result)
{
    *result = cv_allocate(1, sizeof **result);
    return *result ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
}

void calibval_result_free(calibval_result *result)
{
    if (result) {
        for (int32_t i = 0; i < result->table_count; i++) {
            cv_table_clear(result->tables[i]);
        }
        cv_arena_free(&result->store.arena);
        cv_free(result);
    }
}

calibval_status cv_result_status(const calibval_result *result)
{
    return result->store.failed ? CALIBVAL_OUT_OF_MEMORY : CALIBVAL_OK;
}

static int32_t table_position(const calibval_result *result, const char *name)
{
    for (int32_t i = 0; result && name && i < result->table_count; i++) {
        if (strcmp(result->tables[i]->name, name) == 0) {
            return i;
        }
    }
    return -1;
}

calibval_table *cv_result_table(calibval_result *result, const char *name)
{
    int32_t at = table_position(result, name);
    if (!result || at >= 0) {
        return result ? result->tables[at] : NULL;
    }
    cv_store *store = &result->store;
    calibval_table **tables =
        cv_store_grow(store, result->tables, result->table_count, sizeof(calibval_table *));
    calibval_table *table = cv_arena_allocate(&store->arena, 1, sizeof *table);
    name = cv_store_text(store, name);
    if (!tables || !table || !name) {
        store->failed = true;
        return NULL;
    }
    *table = (calibval_table){.store = store, .name = name};
    result->tables = tables;
    tables[result->table_count++] = table;
    return table;
}

void cv_result_put_first(calibval_result *result, const char *name)
{
    for (int32_t at = table_position(result, name); at > 0; at--) {
        calibval_table *table = result->tables[at];
        result->tables[at] = result->tables[at - 1];
        result->tables[at - 1] = table;
    }
}

static void add_note(calibval_result *result, const char *note)
{
    for (int32_t i = 0; i < result->note_count; i++) {
        if (strcmp(result->notes[i], note) == 0) {
            return;
        }
    }
    const char **notes =
        cv_store_grow(&result->store, result->notes, result->note_count, sizeof *notes);
    note = cv_store_text(&result->store, note);
    if (notes && note) {
        result->notes = notes;
        notes[result->note_count++] = note;
    }
}

void cv_result_add_note(calibval_result *result, const char *format, ...)
{
    char note[4096];
    va_list arguments;
    va_start(arguments, format);
    cv_format_list(note, sizeof note, format, arguments);
    va_end(arguments);
    if (result) {
        add_note(result, note);
    }
}

void cv_result_copy_notes(calibval_result *result, const calibval_result *source)
{
    for (int32_t i = 0; i < source->note_count; i++) {
        add_note(result, source->notes[i]);
    }
}

void cv_result_copy_tables(calibval_result *result, const calibval_result *source)
{
    for (int32_t i = 0; i < source->table_count; i++) {
        const calibval_table *from = source->tables[i];
        calibval_table *table = cv_result_table(result, from->name);
        for (int64_t row = 0; row < from->row_count; row++) {
            cv_table_add_row(table);
            cv_table_copy_cells(table, from, row);
        }
    }
}

static int32_t option_position(const calibval_result *result, const char *name)
{
    int32_t at = 0;
    while (at < result->option_count && strcmp(result->options[at].name, name) != 0) {
        at++;
    }
    return at;
}

void cv_result_set_option(calibval_result *result, const char *name, const char *value)
{
    cv_store *store = &result->store;
    int32_t at = option_position(result, name);
    setting entry = {cv_store_text(store, name), cv_store_text(store, value)};
    setting *options = at < result->option_count
                           ? result->options
                           : cv_store_grow(store, result->options, at, sizeof *options);
    if (options && entry.name && entry.value) {
        result->options = options;
        options[at] = entry;
        result->option_count = CV_MAX(result->option_count, at + 1);
    }
}

const char *cv_result_option(const calibval_result *result, const char *name)
{
    return calibval_result_option_value(result, option_position(result, name));
}

calibval_status calibval_result_measure(const calibval_result *result, const char *measure,
                                        calibval_estimate *estimate, calibval_error *error)
{
    CV_REQUIRE(error, estimate);
    *estimate = (calibval_estimate){NAN, NAN, NAN, NAN, NAN};
    CV_REQUIRE(error, result);
    CV_REQUIRE(error, measure);
    const calibval_table *table = calibval_result_find_table(result, "measures");
    cv_suggestion nearest = {.wanted = measure};
    int64_t found = -1;
    for (int64_t row = 0; table && row < table->row_count; row++) {
        const char *name = cv_table_text(table, "measure", row);
        if (name && strcmp(name, measure) != 0) {
            cv_suggestion_offer(&nearest, name);
        } else if (name && found >= 0) {
            return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                           "several models or horizons have \"%s\"; read the table \"measures\"",
                           measure);
        } else if (name) {
            found = row;
        }
    }
    if (found < 0) {
        return CV_FAIL(error, CALIBVAL_NOT_FOUND, "the result has no measure \"%s\"%s", measure,
                       cv_suggestion_text(&nearest));
    }
    *estimate = (calibval_estimate){
        cv_table_number(table, "estimate", found), cv_table_number(table, "se", found),
        cv_table_number(table, "lower", found), cv_table_number(table, "upper", found),
        cv_table_number(table, "p_value", found)};
    if (isnan(estimate->estimate)) {
        const char *why = cv_table_text(table, "status", found);
        return CV_FAIL(error, CALIBVAL_NOT_ESTIMABLE, "%s is withheld: %s", measure,
                       why ? why : "no reason is given");
    }
    return CALIBVAL_OK;
}

int32_t calibval_result_table_count(const calibval_result *result)
{
    return result ? result->table_count : -1;
}

const calibval_table *calibval_result_table(const calibval_result *result, int32_t table)
{
    return result && table >= 0 && table < result->table_count ? result->tables[table] : NULL;
}

const calibval_table *calibval_result_find_table(const calibval_result *result, const char *name)
{
    return calibval_result_table(result, table_position(result, name));
}

int32_t calibval_result_note_count(const calibval_result *result)
{
    return result ? result->note_count : -1;
}

const char *calibval_result_note(const calibval_result *result, int32_t note)
{
    return result && note >= 0 && note < result->note_count ? result->notes[note] : NULL;
}

int32_t calibval_result_option_count(const calibval_result *result)
{
    return result ? result->option_count : -1;
}

const char *calibval_result_option_name(const calibval_result *result, int32_t option)
{
    return result && option >= 0 && option < result->option_count ? result->options[option].name
                                                                  : NULL;
}

const char *calibval_result_option_value(const calibval_result *result, int32_t option)
{
    return result && option >= 0 && option < result->option_count ? result->options[option].value
                                                                  : NULL;
}
