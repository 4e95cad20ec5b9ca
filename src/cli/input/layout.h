/* Works out from the top of a text how it is delimited, where its header is, and its decimal mark.
 */
#ifndef CLI_INPUT_LAYOUT_H
#define CLI_INPUT_LAYOUT_H

#include "input/reading.h"

typedef struct layout {
    char delimiter;
    int64_t header_line;
    span table;   /* from the header on */
    char decimal; /* 0 if the numbers show neither mark, or both */
} layout;

layout find_layout(span text, const reading *how);

#endif
