/* Text that reads and writes the same in every locale. */
#ifndef CV_BASE_TEXT_H
#define CV_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

/* snprintf in the C locale. A cut never splits a UTF-8 character. Returns the uncut length. */
int cv_format(char *text, size_t size, const char *format, ...) CV_PRINTF(3);
int cv_format_list(char *text, size_t size, const char *format, va_list arguments);

/* Formats into the arena. NULL if there is no memory. */
char *cv_arena_format(cv_arena *arena, const char *format, ...) CV_PRINTF(2);

/* Few digits that read back as exactly `value`: cv_number(x).text. */
typedef struct cv_number_text {
    char text[32];
} cv_number_text;
cv_number_text cv_number(double value);

/* True if all of `text`, bar spaces around it, is one finite decimal number. */
bool cv_parse_number(const char *text, double *value);

/* Equality that ignores the case of ASCII letters. */
bool cv_same_word(const char *a, const char *b);
bool cv_starts_with_word(const char *text, const char *word);

bool cv_is_utf8(const char *text);

/* Finds the candidate nearest to a mistyped name: start it as {.wanted = name}, offer each
 * candidate, and append cv_suggestion_text, which is `; did you mean "x"?` or empty. */
typedef struct cv_suggestion {
    const char *wanted;
    int distance;
    char text[160];
} cv_suggestion;
void cv_suggestion_offer(cv_suggestion *self, const char *candidate);
const char *cv_suggestion_text(const cv_suggestion *self);

/* Growing text. Zeroed, it is empty. A failed allocation sticks, and is reported at the end. */
typedef struct cv_buffer {
    char *text;
    size_t length;
    size_t capacity;
    bool failed;
} cv_buffer;
void cv_buffer_add(cv_buffer *self, const char *text);
void cv_buffer_add_bytes(cv_buffer *self, const char *bytes, size_t length);
void cv_buffer_format(cv_buffer *self, const char *format, ...) CV_PRINTF(2);

/* Hands the text over, for calibval_text_free, or frees it after a failure. */
calibval_status cv_buffer_finish(cv_buffer *self, char **text);
void cv_buffer_free(cv_buffer *self);

#endif
