#include "base/table.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

const char *cv_store_text(cv_store *store, const char *text)
{
    const char *copy = cv_arena_copy_text(&store->arena, text, strlen(text));
    store->failed |= !copy;
    return copy;
}

void *cv_store_grow(cv_store *store, void *array, int64_t count, size_t size)
{
    if (count & (count - 1)) {
        return array;
    }
    void *grown = cv_arena_allocate(&store->arena, 2 * count + 1, size);
    store->failed |= !grown;
    return grown && count > 0 ? memcpy(grown, array, count * size) : grown;
}

void cv_table_clear(calibval_table *table)
{
    for (int32_t i = 0; i < table->column_count; i++) {
        cv_free(table->columns[i].numbers);
        cv_free(table->columns[i].texts);
    }
}

static bool column_reserve(cv_table_column *column, int64_t capacity)
{
    if (column->kind == CALIBVAL_COLUMN_TEXT) {
        const char **texts = cv_reallocate(column->texts, capacity, sizeof *texts);
        column->texts = texts ? texts : column->texts;
        return texts != NULL;
    }
    double *numbers = cv_reallocate(column->numbers, capacity, sizeof *numbers);
    column->numbers = numbers ? numbers : column->numbers;
    return numbers != NULL;
}

static void column_empty(cv_table_column *column, int64_t from, int64_t to)
{
    for (int64_t row = from; row < to; row++) {
        if (column->kind == CALIBVAL_COLUMN_TEXT) {
            column->texts[row] = NULL;
        } else {
            column->numbers[row] = NAN;
        }
    }
}

void cv_table_add_rows(calibval_table *table, int64_t count)
{
    if (!table || table->store->failed) {
        return;
    }
    int64_t rows = table->row_count + count;
    int64_t capacity =
        rows <= table->capacity ? table->capacity : CV_MAX(rows, 2 * table->capacity + 32);
    for (int32_t i = 0; i < table->column_count; i++) {
        if (capacity > table->capacity && !column_reserve(&table->columns[i], capacity)) {
            table->store->failed = true;
            return;
        }
        column_empty(&table->columns[i], table->row_count, rows);
    }
    table->capacity = capacity;
    table->row_count = rows;
    table->expected = 0;
}

void cv_table_add_row(calibval_table *table)
{
    cv_table_add_rows(table, 1);
}

static cv_table_column *column_for(calibval_table *table, const char *name, int32_t kind)
{
    if (!table || table->store->failed) {
        return NULL;
    }
    int32_t at = table->expected;
    if (at >= table->column_count || strcmp(table->columns[at].name, name) != 0) {
        at = calibval_table_find_column(table, name);
    }
    if (at < 0) {
        at = table->column_count;
        cv_table_column *columns = cv_store_grow(table->store, table->columns, at, sizeof *columns);
        cv_table_column column = {.name = cv_store_text(table->store, name), .kind = kind};
        if (!columns || !column.name || !column_reserve(&column, table->capacity)) {
            table->store->failed = true;
            return NULL;
        }
        column_empty(&column, 0, table->row_count);
        table->columns = columns;
        columns[table->column_count++] = column;
    }
    table->expected = at + 1;
    return &table->columns[at];
}

static void set_numeric(calibval_table *table, const char *name, int32_t kind, double value)
{
    cv_table_column *column = column_for(table, name, kind);
    if (!column || table->row_count == 0) {
        return;
    }
    if (column->kind == CALIBVAL_COLUMN_TEXT) {
        column->texts[table->row_count - 1] =
            isfinite(value) ? cv_store_text(table->store, cv_number(value).text) : NULL;
        return;
    }
    /* Adding zero turns -0 into 0. */
    column->numbers[table->row_count - 1] = isfinite(value) ? value + 0.0 : NAN;
    if (isfinite(value) && value != rint(value)) {
        column->kind = CALIBVAL_COLUMN_NUMBER;
    }
}

void cv_table_set_number(calibval_table *table, const char *column, double value)
{
    set_numeric(table, column, CALIBVAL_COLUMN_NUMBER, value);
}

void cv_table_set_integer(calibval_table *table, const char *column, double value)
{
    set_numeric(table, column, CALIBVAL_COLUMN_INTEGER, value);
}

static bool column_make_text(calibval_table *table, cv_table_column *column)
{
    column->texts = cv_allocate(table->capacity, sizeof *column->texts);
    if (!column->texts) {
        table->store->failed = true;
        return false;
    }
    for (int64_t row = 0; row < table->row_count; row++) {
        if (!isnan(column->numbers[row])) {
            column->texts[row] = cv_store_text(table->store, cv_number(column->numbers[row]).text);
        }
    }
    cv_free(column->numbers);
    column->numbers = NULL;
    column->kind = CALIBVAL_COLUMN_TEXT;
    return true;
}

void cv_table_set_text(calibval_table *table, const char *column, const char *text)
{
    cv_table_column *found = column_for(table, column, CALIBVAL_COLUMN_TEXT);
    if (!found || table->row_count == 0) {
        return;
    }
    int64_t row = table->row_count - 1;
    if (found->kind != CALIBVAL_COLUMN_TEXT && !text) {
        found->numbers[row] = NAN;
    } else if (found->kind == CALIBVAL_COLUMN_TEXT || column_make_text(table, found)) {
        const char *above = row > 0 ? found->texts[row - 1] : NULL;
        bool repeats = text && above && strcmp(text, above) == 0;
        found->texts[row] = repeats ? above : text ? cv_store_text(table->store, text) : NULL;
    }
}

void cv_table_copy_cells(calibval_table *table, const calibval_table *source, int64_t row)
{
    for (int32_t i = 0; source && i < source->column_count; i++) {
        const cv_table_column *column = &source->columns[i];
        if (column->kind == CALIBVAL_COLUMN_TEXT) {
            cv_table_set_text(table, column->name, column->texts[row]);
        } else {
            set_numeric(table, column->name, column->kind, column->numbers[row]);
        }
    }
}

double *cv_table_number_column(calibval_table *table, const char *column, int32_t kind)
{
    cv_table_column *found = column_for(table, column, kind);
    return found ? found->numbers : NULL;
}

double cv_table_number(const calibval_table *table, const char *column, int64_t row)
{
    const double *numbers =
        calibval_table_numbers(table, calibval_table_find_column(table, column));
    return numbers && row >= 0 && row < table->row_count ? numbers[row] : NAN;
}

const char *cv_table_text(const calibval_table *table, const char *column, int64_t row)
{
    const char *const *texts =
        calibval_table_texts(table, calibval_table_find_column(table, column));
    return texts && row >= 0 && row < table->row_count ? texts[row] : NULL;
}

static const cv_table_column *column_at(const calibval_table *table, int32_t column)
{
    static const cv_table_column none = {.kind = -1};
    return table && column >= 0 && column < table->column_count ? &table->columns[column] : &none;
}

const char *calibval_table_name(const calibval_table *table)
{
    return table ? table->name : NULL;
}

int64_t calibval_table_row_count(const calibval_table *table)
{
    return table ? table->row_count : -1;
}

int32_t calibval_table_column_count(const calibval_table *table)
{
    return table ? table->column_count : -1;
}

const char *calibval_table_column_name(const calibval_table *table, int32_t column)
{
    return column_at(table, column)->name;
}

int32_t calibval_table_column_kind(const calibval_table *table, int32_t column)
{
    return column_at(table, column)->kind;
}

int32_t calibval_table_find_column(const calibval_table *table, const char *name)
{
    for (int32_t i = 0; table && name && i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

const double *calibval_table_numbers(const calibval_table *table, int32_t column)
{
    return column_at(table, column)->numbers;
}

const char *const *calibval_table_texts(const calibval_table *table, int32_t column)
{
    return column_at(table, column)->texts;
}
