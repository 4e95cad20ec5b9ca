#include "input/layout.h"

#include <stdlib.h>

#include "input/number.h"
#include "input/records.h"

enum { HEADER_RECORDS = 100, DECIMAL_RECORDS = 300, SAMPLE_BYTES = 1 << 18 };

/* How well a record would do as the header. */
typedef struct candidate {
    layout layout;
    int wanted; /* cells that name a column that the job uses */
    int words;  /* cells that are neither empty nor numbers */
    size_t width;
    int followers; /* later records of the same width */
} candidate;

static void count_names(const records *row, const reading *how, candidate *self)
{
    for (size_t i = 0; i < row->count; i++) {
        const span cell = trim(row->cells[i]);
        double number;
        if (cell.length == 0 || parse_number(cell, '.', &number) ||
            parse_number(cell, ',', &number)) {
            continue;
        }
        self->words++;
        if (how->find_role && cell.length <= MAX_CELL_BYTES) {
            char *name = composed_text(cell.text, cell.length);
            self->wanted += reading_role(how, name) != ROLE_UNUSED;
            free(name);
        }
    }
}

/* The header is the first record that names the most of the job's columns. Where none names any,
 * it is the first with the most words: a title has few, and so has a row of data. */
static candidate find_header(span text, char delimiter, const reading *how)
{
    candidate best = {.layout = {delimiter, 1, text}};
    records row;
    records_open(&row, text, delimiter, 1);
    for (int i = 0; i < HEADER_RECORDS && (i < 4 || row.at - text.text < SAMPLE_BYTES); i++) {
        candidate next = {
            .layout = {delimiter, row.next_line, {row.at, (size_t)(row.end - row.at)}}};
        const record_state state = records_next(&row);
        if (state == RECORD_TOO_WIDE && best.width == 0 && delimiter != ' ') {
            best.wanted = MAX_COLUMNS; /* this delimiter wins, so that the limit is what is named */
        }
        if (state == RECORD_END || state == RECORD_TOO_WIDE) {
            break;
        }
        if (state != RECORD_READ) {
            continue;
        }
        next.width = row.count;
        count_names(&row, how, &next);
        /* A title may happen to name a column, but the rows below it do not have its shape. */
        const bool rival = next.wanted == best.wanted && next.words > best.words &&
                           (best.wanted == 0 ? best.followers == 0 || next.words > best.words + 1 ||
                                                   best.words == 1
                                             : next.words > 2 * best.words || best.followers == 0);
        if (best.width == 0 || next.wanted > best.wanted || rival) {
            best = next;
        } else {
            best.followers += row.count == best.width;
        }
    }
    records_close(&row);
    return best;
}

static bool is_better(const candidate *self, const candidate *best)
{
    if (self->wanted != best->wanted) {
        return self->wanted > best->wanted;
    }
    if (self->layout.delimiter == ' ') {
        return false;
    }
    if ((self->width > 1) != (best->width > 1)) {
        return self->width > 1;
    }
    if ((self->words > 1) != (best->words > 1)) {
        return self->words > 1;
    }
    return self->followers > best->followers ||
           (self->followers == best->followers && self->words > best->words);
}

static char find_decimal(const layout *self)
{
    records row;
    int shown = 0;
    records_open(&row, self->table, self->delimiter, self->header_line);
    (void)records_next(&row);
    const char *const start = row.at;
    for (int i = 0;
         i < DECIMAL_RECORDS && row.at - start < SAMPLE_BYTES && records_next(&row) == RECORD_READ;
         i++) {
        for (size_t j = 0; j < row.count; j++) {
            const int marks = possible_marks(trim(row.cells[j]));
            shown |= marks == MARK_EITHER ? 0 : marks;
        }
    }
    records_close(&row);
    return (char)(shown == MARK_POINT ? '.' : shown == MARK_COMMA ? ',' : '\0');
}

layout find_layout(span text, const reading *how)
{
    const char given[] = {how->delimiter, '\0'};
    const char *delimiters = how->delimiter ? given : "\t;,| ";
    candidate best = find_header(text, *delimiters, how);
    while (*++delimiters) {
        const candidate next = find_header(text, *delimiters, how);
        if (is_better(&next, &best)) {
            best = next;
        }
    }
    best.layout.decimal = (char)(how->decimal ? how->decimal : find_decimal(&best.layout));
    return best.layout;
}
