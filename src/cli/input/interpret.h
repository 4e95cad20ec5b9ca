/* Settles what a column's texts are: numbers, dates or categories. It refuses where that is in
 * doubt. */
#ifndef CLI_INPUT_INTERPRET_H
#define CLI_INPUT_INTERPRET_H

#include "input/column.h"

/* What the rest of the file says about a number such as 1,234, which fits either mark. */
typedef struct number_style {
    char decimal; /* this mark is a decimal one; or 0 */
    bool groups;  /* and the other one groups thousands */
} number_style;

/* Leaves any other kind of column as it is. `unit` is "line" or "row", for messages. */
calibval_status interpret_column(column *self, const reading *how, number_style style,
                                 const char *unit, calibval_error *error);

#endif
