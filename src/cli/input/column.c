#include "input/column.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "input/number.h"

void column_reset(column *self, column_kind kind)
{
    free(self->numbers);
    free(self->codes);
    free(self->levels);
    free(self->texts);
    free(self->slots);
    *self = (column){.name = self->name, .role = self->role, .kind = kind};
}

void column_free(column *self)
{
    column_reset(self, COLUMN_NUMBERS);
    free(self->name);
    self->name = NULL;
}

static void reserve(column *self, int64_t rows)
{
    self->capacity = rows;
    if (self->kind == COLUMN_TEXTS) {
        self->codes = reallocate(self->codes, (size_t)self->capacity, sizeof *self->codes);
    } else {
        self->numbers = reallocate(self->numbers, (size_t)self->capacity, sizeof *self->numbers);
    }
}

void column_grow(column *self)
{
    reserve(self, 2 * self->capacity + 16);
}

static uint32_t hash_text(span text)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a, and a mix for the sake of its upper bits */
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (unsigned char)text.text[i]) * 0x100000001b3U;
    }
    return (uint32_t)((hash ^ hash >> 29) * 0x9e3779b97f4a7c15U >> 32);
}

/* The table is at most half full, and `levels` has room for that half. */
static void grow_slots(column *self)
{
    const size_t count = self->slot_count ? 2 * self->slot_count : 16;
    uint64_t *slots = allocate(count, sizeof *slots);
    for (size_t i = 0; i < self->slot_count; i++) {
        if (self->slots[i]) {
            size_t at = self->slots[i] >> 32 & (count - 1);
            while (slots[at]) {
                at = (at + 1) & (count - 1);
            }
            slots[at] = self->slots[i];
        }
    }
    free(self->slots);
    self->slots = slots;
    self->slot_count = count;
    self->levels = reallocate(self->levels, count / 2, sizeof *self->levels);
}

int32_t column_intern(column *self, span text, int64_t line)
{
    if (2 * (size_t)self->level_count >= self->slot_count) {
        grow_slots(self);
    }
    const uint64_t hash = hash_text(text);
    size_t at = hash & (self->slot_count - 1);
    for (; self->slots[at]; at = (at + 1) & (self->slot_count - 1)) {
        const int32_t code = (int32_t)(self->slots[at] & UINT32_MAX) - 1;
        if (self->slots[at] >> 32 == hash && self->levels[code].length == text.length &&
            memcmp(column_level(self, code).text, text.text, text.length) == 0) {
            return code;
        }
    }
    if (self->texts_length + text.length >= self->texts_capacity) {
        self->texts_capacity = 2 * (self->texts_length + text.length) + 64;
        self->texts = reallocate(self->texts, self->texts_capacity, 1);
    }
    memcpy(self->texts + self->texts_length, text.text, text.length);
    self->texts[self->texts_length + text.length] = '\0';
    self->levels[self->level_count] = (level){self->texts_length, text.length, line};
    self->texts_length += text.length + 1;
    self->slots[at] = hash << 32 | (uint64_t)++self->level_count;
    return self->level_count - 1;
}

calibval_status column_add_text(column *self, span cell, int64_t line, const reading *how,
                                calibval_error *error)
{
    if (cell.length > MAX_CELL_BYTES) {
        return FAIL(error, CALIBVAL_OVER_LIMIT,
                    "column \"%.200s\", line %lld: a cell is over the limit of %d bytes",
                    self->name, (long long)line, MAX_CELL_BYTES);
    }
    if (self->rows == self->capacity) {
        column_grow(self);
    }
    self->codes[self->rows++] = is_missing(cell, how) ? -1 : column_intern(self, cell, line);
    return CALIBVAL_OK;
}

void column_compose(column *self)
{
    size_t at = 0;
    while (at < self->texts_length && (unsigned char)self->texts[at] < 0x80) {
        at++;
    }
    if (at == self->texts_length) {
        return;
    }
    column composed = {self->name, self->role,     self->kind,
                       self->rows, self->capacity, .codes = self->codes};
    int32_t *codes = allocate((size_t)self->level_count, sizeof *codes);
    for (int32_t code = 0; code < self->level_count; code++) {
        char *text = composed_text(column_level(self, code).text, self->levels[code].length);
        codes[code] = column_intern(&composed, (span){text, strlen(text)}, self->levels[code].line);
        free(text);
    }
    for (int64_t row = 0; row < self->rows; row++) {
        self->codes[row] = self->codes[row] < 0 ? -1 : codes[self->codes[row]];
    }
    free(codes);
    self->name = NULL;
    self->codes = NULL;
    column_free(self);
    *self = composed;
}

void column_append(column *self, const column *more, int64_t lines)
{
    if (self->capacity < self->rows + more->rows) {
        reserve(self, self->rows + more->rows);
    }
    if (self->kind == COLUMN_TEXTS) {
        int32_t *codes = allocate((size_t)more->level_count, sizeof *codes);
        for (int32_t code = 0; code < more->level_count; code++) {
            codes[code] =
                column_intern(self, column_level(more, code), more->levels[code].line + lines);
        }
        for (int64_t row = 0; row < more->rows; row++) {
            self->codes[self->rows + row] = more->codes[row] < 0 ? -1 : codes[more->codes[row]];
        }
        free(codes);
    } else {
        memcpy(self->numbers + self->rows, more->numbers,
               (size_t)more->rows * sizeof *more->numbers);
    }
    self->rows += more->rows;
}

void column_convert(column *self, column_kind kind, const double *values)
{
    const int64_t rows = self->rows;
    double *numbers = reallocate(NULL, (size_t)rows, sizeof *numbers);
    for (int64_t row = 0; row < rows; row++) {
        numbers[row] = self->codes[row] < 0 ? NAN : values[self->codes[row]];
    }
    column_reset(self, kind);
    self->numbers = numbers;
    self->rows = self->capacity = rows;
}

static bool is_word(span cell, const char *word)
{
    return cell.length == strlen(word) && strncasecmp(cell.text, word, cell.length) == 0;
}

bool is_missing(span cell, const reading *how)
{
    static const char *const words[] = {".",    "NA",     "N/A",  "NaN", "NULL",
                                        "#N/A", "#NULL!", "<NA>", "\\N"};
    if (cell.length == 0) {
        return true;
    }
    const char first = cell.text[0];
    if (first == 'N' || first == 'n' || first == '.' || first == '#' || first == '<' ||
        first == '\\') {
        for (int i = 0; i < COUNT(words); i++) {
            if (is_word(cell, words[i])) {
                return true;
            }
        }
        if (cell.length == 3 && memcmp(cell.text, "NaT", 3) == 0) {
            return true;
        }
    }
    for (int i = 0; i < how->missing_codes.count; i++) {
        if (is_word(cell, how->missing_codes.items[i])) {
            return true;
        }
    }
    return false;
}

bool is_missing_number(double value, const reading *how)
{
    for (int i = 0; i < how->missing_codes.count; i++) {
        const char *code = how->missing_codes.items[i];
        double number;
        if (parse_number((span){code, strlen(code)}, '.', &number) && number == value) {
            return true;
        }
    }
    return false;
}
