/* Delimited text. One pass takes each column as plain numbers or as texts, by its first cell. A
 * second pass, which a clean file never needs, rereads as texts those that began as numbers and
 * then had something else. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "input/interpret.h"
#include "input/layout.h"
#include "input/number.h"
#include "input/records.h"
#include "input/source.h"
#include "input/table.h"

enum { LEAST_PART_BYTES = 1 << 20, MOST_PARTS = 16 };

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
    size_t usual; /* the width of the first row */
    int64_t rows;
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
static calibval_status check_width(const pass *self, const records *row, calibval_error *error)
{
    bool fits = row->count >= self->named &&
                (row->count == self->usual || row->count <= (size_t)self->table->column_count);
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

    for (record_state state; (state = records_next(row)) != RECORD_END; rows++) {
        if (state != RECORD_READ) {
            return refuse_record(row, state, error);
        }
        if (rows == MAX_ROWS) {
            return FAIL(error, CALIBVAL_OVER_LIMIT, "the file is over the limit of %d rows",
                        MAX_ROWS);
        }
        self->usual = rows == 0 ? row->count : self->usual;
        if (row->count != (size_t)self->table->column_count) {
            TRY(check_width(self, row, error));
        }
        TRY(read_row(self, row, error));
    }
    self->rows = rows;
    return rows > 0 ? CALIBVAL_OK
                    : FAIL(error, CALIBVAL_BAD_DATA, "the file has no rows below its header");
}

/* A run of lines that one thread reads into columns of its own. */
typedef struct part {
    _Alignas(128) pass pass;
    table table;
    records row;
    calibval_status status;
    pthread_t thread;
    bool started;
} part;

static void *read_part(void *context)
{
    part *self = context;
    const column *whole = self->pass.table->columns;
    const int *active = self->pass.active;
    const size_t width = (size_t)self->pass.table->column_count;
    self->table = (table){.columns = allocate(width, sizeof(column)), .column_count = (int)width};
    self->pass.table = &self->table;
    self->pass.active = memcpy(allocate(width, sizeof *active), active, width * sizeof *active);
    self->pass.mixed = allocate(width, sizeof *active);
    for (size_t i = 0; i < width; i++) {
        self->table.columns[i] =
            (column){format_text("%s", whole[i].name), whole[i].role, whole[i].kind};
    }
    calibval_error ignored;
    self->status = read_rows(&self->pass, &self->row, &ignored);
    free(self->pass.active);
    free(self->pass.mixed);
    return NULL;
}

/* A column that is not whole and of one kind in every part is left to the next pass. */
static void join_parts(pass *self, part *parts, int count)
{
    for (int i = 0; i < self->active_count; i++) {
        const int index = self->active[i];
        column *whole = &self->table->columns[index], *first = &parts[0].table.columns[index];
        bool alike = true;
        for (int k = 0; k < count; k++) {
            const column *each = &parts[k].table.columns[index];
            alike = alike && each->kind == first->kind && each->rows == parts[k].pass.rows;
        }
        if (!alike) {
            column_reset(whole, COLUMN_TEXTS);
            self->mixed[self->mixed_count++] = index;
            continue;
        }
        const column empty = *whole;
        *whole = *first;
        *first = empty;
        int64_t lines = 0;
        for (int k = 1; k < count; k++) {
            lines += parts[k - 1].row.next_line;
            column_append(whole, &parts[k].table.columns[index], lines);
        }
    }
}

/* False, with nothing read, for a small text or after any fault, which reading in one piece then
 * words. A cut within a quoted cell is such a fault: it leaves a quote open. */
static bool read_in_parts(pass *self, const records *rest)
{
    const size_t length = (size_t)(rest->end - rest->at);
    int count = self->how->threads < MOST_PARTS ? self->how->threads : MOST_PARTS;
    count = length / LEAST_PART_BYTES < (size_t)count ? (int)(length / LEAST_PART_BYTES) : count;
    if (count < 2) {
        return false;
    }
    part parts[MOST_PARTS];
    const char *from = rest->at;
    for (int k = 0; k < count; k++) {
        const char *aim = from + (rest->end - from) / (count - k);
        const char *feed = memchr(aim, '\n', (size_t)(rest->end - aim));
        const span text = {from, (size_t)((feed ? feed + 1 : rest->end) - from)};
        parts[k] = (part){*self};
        records_open(&parts[k].row, text, rest->delimiter, k == 0 ? rest->next_line : 0);
        parts[k].started =
            k > 0 && pthread_create(&parts[k].thread, NULL, read_part, &parts[k]) == 0;
        from += text.length;
    }
    bool sound = true;
    int64_t rows = 0;
    for (int k = 0; k < count; k++) {
        if (parts[k].started) {
            (void)pthread_join(parts[k].thread, NULL);
        } else {
            (void)read_part(&parts[k]);
        }
        rows += parts[k].pass.rows;
        sound = sound && parts[k].status == CALIBVAL_OK &&
                parts[k].pass.usual == parts[0].pass.usual && rows <= MAX_ROWS;
    }
    if (sound) {
        join_parts(self, parts, count);
    }
    for (int k = 0; k < count; k++) {
        records_close(&parts[k].row);
        table_free(&parts[k].table);
    }
    return sound;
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
    const calibval_status status = state != RECORD_READ        ? refuse_record(&row, state, error)
                                   : read_in_parts(self, &row) ? CALIBVAL_OK
                                                               : read_rows(self, &row, error);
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
