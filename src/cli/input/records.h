/* Cuts delimited text into records and cells. A line whose only quotes are around whole cells is
 * cut directly, and libcsv reads any other record. */
#ifndef CLI_INPUT_RECORDS_H
#define CLI_INPUT_RECORDS_H

#include <csv.h>

#include "input/reading.h"

typedef enum record_state {
    RECORD_READ,
    RECORD_END,
    RECORD_BAD_QUOTE,
    RECORD_TOO_WIDE
} record_state;

typedef struct records {
    const char *at, *end;
    char delimiter;

    int64_t next_line;

    /* The last record. Cells keep the spaces around them, and last until the next one is read. */
    int64_t line;
    span *cells;
    size_t count;

    size_t capacity;
    struct csv_parser parser;
    char *unquoted;
    size_t unquoted_length, unquoted_capacity;
    bool complete;
} records;

/* `line` is the number of the first line of `text`. */
void records_open(records *self, span text, char delimiter, int64_t line);
void records_close(records *self);

/* Reads the next record that has a cell with something in it. After a failure, reading goes on
 * from the line below the record's first. */
record_state records_next(records *self);

/* Without the spaces around it, no-break and ideographic ones too. */
span trim_spaces(span cell);

static inline span trim(span cell)
{
    const bool bare = cell.length > 0 && (signed char)cell.text[0] > ' ' &&
                      (signed char)cell.text[cell.length - 1] > ' ';
    return bare ? cell : trim_spaces(cell);
}

#endif
