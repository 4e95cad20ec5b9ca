/* Users' text, made harmless for a terminal, a page or a plot, and measured. */
#ifndef CV_REPORT_CHARACTERS_H
#define CV_REPORT_CHARACTERS_H

#include "base/text.h"

typedef struct cv_character {
    uint32_t code;
    int32_t columns; /* on a terminal: 0, 1 or 2 */
    char bytes[5];
} cv_character;

/* Reads a character of text that has not ended, and moves past it. A tab or a line break becomes
 * a space; any other control, and a byte that is not UTF-8, becomes U+FFFD. */
cv_character cv_character_next(const char **text);

int64_t cv_text_columns(const char *text);
void cv_buffer_add_printable(cv_buffer *out, const char *text);

/* For the text of HTML or XML, or an attribute in double quotes. */
void cv_buffer_add_escaped(cv_buffer *out, const char *text);

#endif
