/* A column while it is read. It holds either numbers, or each distinct text once and a code per
 * row; what such texts mean is settled when all of them are known. */
#ifndef CLI_INPUT_COLUMN_H
#define CLI_INPUT_COLUMN_H

#include "input/reading.h"

typedef struct level {
    size_t start, length; /* in the column's `texts`, where a zero follows */
    int64_t line;         /* where it first stands */
} level;

typedef enum column_kind { COLUMN_NUMBERS, COLUMN_DATES, COLUMN_TEXTS } column_kind;

typedef struct column {
    char *name;
    column_role role;
    column_kind kind;
    int64_t rows, capacity;
    double *numbers; /* NaN is missing */
    int32_t *codes;  /* -1 is missing */

    level *levels;
    int32_t level_count;
    char *texts;
    size_t texts_length, texts_capacity;
    uint64_t *slots; /* a hash table: the hash's upper half, and the code plus 1 */
    size_t slot_count;
} column;

void column_free(column *self);

/* Drops the rows and levels, and keeps the name and role. */
void column_reset(column *self, column_kind kind);

void column_grow(column *self);

static inline void column_add_number(column *self, double value)
{
    if (self->rows == self->capacity) {
        column_grow(self);
    }
    self->numbers[self->rows++] = value;
}

/* Adds a row of text, which may be a missing value. `line` is for messages. */
calibval_status column_add_text(column *self, span cell, int64_t line, const reading *how,
                                calibval_error *error);

/* Adds the rows of a column of the same kind, whose line numbers are `lines` too low. */
void column_append(column *self, const column *more, int64_t lines);

/* The code of `text`, which becomes a level if it is not one. */
int32_t column_intern(column *self, span text, int64_t line);

static inline span column_level(const column *self, int32_t code)
{
    return (span){self->texts + self->levels[code].start, self->levels[code].length};
}

/* Gives each level its composed form, which may merge some. */
void column_compose(column *self);

/* Turns texts into numbers or dates, given the value of each level. */
void column_convert(column *self, column_kind kind, const double *values);

bool is_missing(span cell, const reading *how);

/* Whether a number is one of the user's codes for a missing value. */
bool is_missing_number(double value, const reading *how);

#endif
