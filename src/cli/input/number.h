/* Numbers as people and programs write them. Each is read as the nearest double. */
#ifndef CLI_INPUT_NUMBER_H
#define CLI_INPUT_NUMBER_H

#include "input/reading.h"

/* True if all of `cell` is one finite number, such as -1.5e3, with `mark` as its decimal mark. */
bool parse_number(span cell, char mark, double *value);

/* The same, and also with thousands grouped, a typographic minus or a per cent sign. `*value` is
 * the number before that sign or, if `divide` is set, a hundredth of it. */
bool parse_written_number(span cell, char mark, bool divide, double *value);

bool has_percent_sign(span cell);

/* The decimal marks under which `cell` is a number. */
enum { MARK_POINT = 1, MARK_COMMA = 2, MARK_EITHER = 3 };
int possible_marks(span cell);

/* Whether `cell` is digits that a double may not tell from others: 007, or more than 15. */
static inline bool is_code(span cell)
{
    if (cell.length < 2 || (cell.length <= 15 && cell.text[0] != '0')) {
        return false;
    }
    size_t digits = 0;
    while (digits < cell.length && is_digit(cell.text[digits])) {
        digits++;
    }
    return digits == cell.length;
}

#endif
