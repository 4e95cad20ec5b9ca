#include "input/records.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

static const span blanks[] = {{" ", 1},
                              {"\t", 1},
                              {"\r", 1},
                              {"\n", 1},
                              {"\x1a", 1},
                              {"\xc2\xa0", 2},
                              {"\xe2\x80\xaf", 3},
                              {"\xe2\x80\x8b", 3},
                              {"\xe3\x80\x80", 3},
                              {"\xef\xbb\xbf", 3}};

static size_t blank_length(span cell, bool at_end)
{
    for (int i = 0; cell.length > 0 && i < COUNT(blanks); i++) {
        const size_t length = blanks[i].length;
        if (length <= cell.length) {
            const char *edge = cell.text + (at_end ? cell.length - length : 0);
            if (*edge == *blanks[i].text && memcmp(edge, blanks[i].text, length) == 0) {
                return length;
            }
        }
    }
    return 0;
}

span trim_spaces(span cell)
{
    for (size_t length; (length = blank_length(cell, false)) > 0;) {
        cell = (span){cell.text + length, cell.length - length};
    }
    for (size_t length; (length = blank_length(cell, true)) > 0;) {
        cell.length -= length;
    }
    return cell;
}

static int is_plain_space(unsigned char c)
{
    return c == ' ';
}

static int is_never_space(unsigned char c)
{
    (void)c;
    return 0;
}

static void start_parser(records *self)
{
    (void)csv_init(&self->parser, CSV_REPALL_NL);
    csv_set_delim(&self->parser, (unsigned char)self->delimiter);
    csv_set_space_func(&self->parser, self->delimiter == ' ' ? is_never_space : is_plain_space);
    csv_set_blk_size(&self->parser, 1 << 20);
}

void records_open(records *self, span text, char delimiter, int64_t line)
{
    *self = (records){
        .at = text.text, .end = text.text + text.length, .delimiter = delimiter, .next_line = line};
    start_parser(self);
}

void records_close(records *self)
{
    csv_free(&self->parser);
    free(self->cells);
    free(self->unquoted);
}

/* Cells past the limit are counted and not kept. */
static inline void add_cell(records *self, const char *text, size_t length)
{
    if (self->count >= self->capacity) {
        if (self->count > MAX_COLUMNS) {
            return;
        }
        self->capacity = self->count < MAX_COLUMNS / 2 ? 2 * self->count + 16 : MAX_COLUMNS + 1;
        self->capacity = self->capacity > MAX_COLUMNS ? MAX_COLUMNS + 1 : self->capacity;
        self->cells = reallocate(self->cells, self->capacity, sizeof *self->cells);
    }
    self->cells[self->count++] = (span){text, length};
}

/* Moves past the line end at `at`, which is LF, CR or CRLF. */
static void pass_line_end(records *self, const char *at)
{
    if (at < self->end) {
        at += at[0] == '\r' && at + 1 < self->end && at[1] == '\n' ? 2 : 1;
    }
    self->at = at;
    self->next_line++;
}

/* The top bit of each byte of `word` that equals `byte`. */
static inline uint64_t bytes_equal(uint64_t word, char byte)
{
    const uint64_t low = 0x7f7f7f7f7f7f7f7fU;
    word ^= 0x0101010101010101U * (unsigned char)byte;
    return ~(((word & low) + low) | word | low);
}

/* The quote that closes the cell that `open` opens, or NULL if the cell is not that simple. */
static inline const char *closing_quote(const records *self, const char *open)
{
    const char *at = open + 1;
    while (at < self->end && *at != '"' && *at != '\n' && *at != '\r') {
        at++;
    }
    const bool closed =
        at < self->end && *at == '"' &&
        (at + 1 == self->end || at[1] == self->delimiter || at[1] == '\n' || at[1] == '\r');
    return closed ? at : NULL;
}

/* Cuts one line, eight bytes at a time. False, with nothing consumed, if libcsv is needed. */
static bool cut_plain_line(records *self)
{
    const char *cell = self->at, *const end = self->end;
    const char delimiter = self->delimiter;
    for (const char *at = cell;;) {
        uint64_t word = 0x0a0a0a0a0a0a0a0aU; /* the text ends as if with a line feed */
        if (end - at >= 8) {
            memcpy(&word, at, 8);
        } else {
            memcpy(&word, at, (size_t)(end - at));
        }
        word = le64toh(word);
        const uint64_t stops =
            bytes_equal(word, '\n') | bytes_equal(word, '\r') | bytes_equal(word, '"');
        const uint64_t before_stop = (stops - 1) & ~stops;
        for (uint64_t cuts = bytes_equal(word, delimiter) & before_stop; cuts; cuts &= cuts - 1) {
            const char *cut = at + __builtin_ctzll(cuts) / 8;
            add_cell(self, cell, (size_t)(cut - cell));
            cell = cut + 1;
        }
        if (!stops) {
            at += 8;
            continue;
        }
        const char *stop = at + __builtin_ctzll(stops) / 8;
        const bool quoted = stop < end && *stop == '"';
        if (quoted) {
            stop = stop == cell ? closing_quote(self, cell++) : NULL;
        }
        if (!stop) {
            return false;
        }
        add_cell(self, cell, (size_t)(stop - cell));
        stop += quoted;
        if (stop == end || *stop != delimiter) {
            pass_line_end(self, stop);
            return true;
        }
        at = cell = stop + 1;
    }
}

static void take_cell(void *text, size_t length, void *context)
{
    records *self = context;
    if (self->unquoted_length + length >= self->unquoted_capacity) {
        self->unquoted_capacity = 2 * (self->unquoted_length + length) + 256;
        self->unquoted = reallocate(self->unquoted, self->unquoted_capacity, 1);
    }
    if (length > 0) {
        memcpy(self->unquoted + self->unquoted_length, text, length);
    }
    self->unquoted_length += length;
    add_cell(self, NULL, length);
}

static void take_record(int ending, void *context)
{
    (void)ending;
    ((records *)context)->complete = true;
}

static const char *line_end(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r') {
        at++;
    }
    return at;
}

/* Feeds libcsv a line at a time until a record is complete. A quote inside a cell, as in 5'10",
 * is text. A record that runs over several lines must be well formed, or else a stray quote
 * could swallow rows: it has an even number of quotes. */
static bool cut_quoted_record(records *self)
{
    const char *const start = self->at;
    self->count = self->unquoted_length = 0;
    self->complete = false;
    while (!self->complete && self->at < self->end) {
        const char *from = self->at;
        const size_t length = (size_t)(line_end(from, self->end) - from);
        pass_line_end(self, from + length);
        if (csv_parse(&self->parser, from, length, take_cell, take_record, self) != length ||
            csv_parse(&self->parser, "\n", 1, take_cell, take_record, self) != 1) {
            break;
        }
    }
    bool sound = self->complete;
    for (const char *at = start;
         self->complete && self->next_line > self->line + 1 && at < self->at; at++) {
        sound ^= *at == '"';
    }
    if (!sound) {
        csv_free(&self->parser);
        start_parser(self);
        self->next_line = self->line;
        pass_line_end(self, line_end(start, self->end));
        return false;
    }
    const char *text = self->unquoted;
    for (size_t i = 0; i < self->count; i++) {
        self->cells[i].text = text;
        text += self->cells[i].length;
    }
    return true;
}

record_state records_next(records *self)
{
    while (self->at < self->end) {
        self->line = self->next_line;
        self->count = 0;
        if (!cut_plain_line(self) && !cut_quoted_record(self)) {
            return RECORD_BAD_QUOTE;
        }
        if (self->count > MAX_COLUMNS) {
            return RECORD_TOO_WIDE;
        }
        for (size_t i = 0; i < self->count; i++) {
            if (trim(self->cells[i]).length > 0) {
                return RECORD_READ;
            }
        }
    }
    return RECORD_END;
}
