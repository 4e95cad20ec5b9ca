/* Delimited text. One pass takes each column as plain numbers or as texts, by its first cell. A
 * second pass, which a clean file never needs, rereads as texts those that began as numbers and
 * then had something else. */
#include <math.h>
#include <stdlib.h>

#include "input/interpret.h"
#include "input/layout.h"
#include "input/number.h"
#include "input/records.h"
#include "input/source.h"
#include "input/table.h"

typedef struct pass {
    table *table;
    const reading *how;
    layout layout;
    char plain_mark; /* the decimal mark that needs no further evidence, or 0 */
    size_t named;    /* the header's width up to its last name */
    int *active;     /* the columns that this pass reads */
    int active_count;
    int *mixed; /* the columns for the next pass */
    int mixed_count;
} pass;

static calibval_status refuse_record(const records *row, record_state state, calibval_error *error)
{
    if (state == RECORD_END) {
        return FAIL(error, CALIBVAL_BAD_DATA, "the file is empty");
    }
    if (state == RECORD_TOO_WIDE) {
        return FAIL(error, CALIBVAL_OVER_LIMIT, "line %lld is over the limit of %d columns",
                    (long long)row->line, MAX_COLUMNS);
    }
    return FAIL(
        error, CALIBVAL_BAD_DATA,
        "line %lld opens a quote that is not closed; a quote within a quoted cell is doubled",
        (long long)row->line);
}

/* Empty cells after the last are harmless only if every row has them: in one row, they are the
 * sign of a delimiter within a cell, which has moved the cells after it. */
static calibval_status check_width(const pass *self, const records *row, size_t usual,
                                   calibval_error *error)
{
    bool fits = row->count >= self->named &&
                (row->count == usual || row->count <= (size_t)self->table->column_count);
    for (size_t i = (size_t)self->table->column_count; fits && i < row->count; i++) {
        fits = trim(row->cells[i]).length == 0;
    }
    if (fits) {
        return CALIBVAL_OK;
    }
    return FAIL(error, CALIBVAL_BAD_DATA, "line %lld has %zu cell%s, but the header has %d; %s",
                (long long)row->line, row->count, row->count == 1 ? "" : "s",
                self->table->column_count,
                row->count < self->named ? "complete the row, or remove it if it is a note"
                                         : "put quotes around a cell that holds the delimiter");
}

/* False if the cell is neither a plain number nor missing. */
static inline bool add_plain(const pass *self, column *into, span cell)
{
    double value;
    if (cell.length == 1 && is_digit(cell.text[0])) {
        value = cell.text[0] - '0';
    } else if (parse_number(cell, self->plain_mark, &value)) {
        if (is_code(cell)) {
            return false;
        }
    } else if (is_missing(cell, self->how)) {
        value = NAN;
    } else {
        return false;
    }
    if (self->how->missing_codes.count > 0 && is_missing_number(value, self->how)) {
        value = NAN;
    }
    column_add_number(into, value);
    return true;
}

static calibval_status read_row(pass *self, const records *row, calibval_error *error)
{
    for (int i = 0; i < self->active_count; i++) {
        const int index = self->active[i];
        column *into = &self->table->columns[index];
        const span cell = trim(row->cells[index]);
        if (into->kind == COLUMN_NUMBERS) {
            if (add_plain(self, into, cell)) {
                continue;
            }
            const bool has_rows = into->rows > 0;
            column_reset(into, COLUMN_TEXTS);
            if (has_rows) {
                self->mixed[self->mixed_count++] = index;
                self->active[i--] = self->active[--self->active_count];
                continue;
            }
        }
        TRY(column_add_text(into, cell, row->line, self->how, error));
    }
    return CALIBVAL_OK;
}

static calibval_status read_rows(pass *self, records *row, calibval_error *error)
{
    int64_t rows = 0;
    size_t usual = 0;
    for (record_state state; (state = records_next(row)) != RECORD_END; rows++) {
        if (state != RECORD_READ) {
            return refuse_record(row, state, error);
        }
        if (rows == MAX_ROWS) {
            return FAIL(error, CALIBVAL_OVER_LIMIT, "the file is over the limit of %d rows",
                        MAX_ROWS);
        }
        usual = rows == 0 ? row->count : usual;
        if (row->count != (size_t)self->table->column_count) {
            TRY(check_width(self, row, usual, error));
        }
        TRY(read_row(self, row, error));
    }
    return rows > 0 ? CALIBVAL_OK
                    : FAIL(error, CALIBVAL_BAD_DATA, "the file has no rows below its header");
}

static void read_header(pass *self, const records *row)
{
    self->active = allocate(row->count, sizeof *self->active);
    self->mixed = allocate(row->count, sizeof *self->mixed);
    for (size_t i = 0; i < row->count; i++) {
        column *added = table_add_column(self->table, trim(row->cells[i]), self->how);
        self->named = added->name[0] ? i + 1 : self->named;
        if (added->role != ROLE_UNUSED) {
            self->active[self->active_count++] = (int)i;
            added->kind = added->role == ROLE_IDENTIFIER || added->role == ROLE_DATE
                              ? COLUMN_TEXTS
                              : COLUMN_NUMBERS;
        }
    }
}

static calibval_status read_once(pass *self, calibval_error *error)
{
    records row;
    records_open(&row, self->layout.table, self->layout.delimiter, self->layout.header_line);
    const record_state state = records_next(&row);
    if (state == RECORD_READ && !self->active) {
        read_header(self, &row);
    }
    const calibval_status status =
        state == RECORD_READ ? read_rows(self, &row, error) : refuse_record(&row, state, error);
    records_close(&row);
    return status;
}

static calibval_status read_columns(pass *self, calibval_error *error)
{
    /* 1.234 is a thousand and more where semicolons and decimal commas are the custom. */
    const char shown = self->layout.decimal, delimiter = self->layout.delimiter;
    self->plain_mark = (char)(shown ? shown : delimiter == ';' ? '\0' : '.');
    const number_style style = {.decimal = self->plain_mark,
                                .groups = shown == '.' || (shown == ',' && delimiter == ';')};
    TRY(read_once(self, error));
    if (self->mixed_count > 0) {
        for (self->active_count = 0; self->mixed_count > 0;) {
            self->active[self->active_count++] = self->mixed[--self->mixed_count];
        }
        TRY(read_once(self, error));
    }
    for (int i = 0; i < self->table->column_count; i++) {
        TRY(interpret_column(&self->table->columns[i], self->how, style, "line", error));
    }
    return CALIBVAL_OK;
}

calibval_status read_delimited(table *self, span bytes, const reading *how, calibval_error *error)
{
    span text;
    char *storage;
    calibval_status status = decode_text(bytes, how->encoding, &text, &storage, error);
    if (status == CALIBVAL_OK) {
        pass state = {.table = self, .how = how, .layout = find_layout(text, how)};
        status = read_columns(&state, error);
        free(state.active);
        free(state.mixed);
    }
    free(storage);
    return status;
}
