/* A file's bytes, and bytes as UTF-8. */
#ifndef CLI_INPUT_SOURCE_H
#define CLI_INPUT_SOURCE_H

#include "input/reading.h"

typedef struct source {
    const char *name;
    char *bytes;
    size_t length;
    bool mapped;
} source;

/* The path - is standard input. A failure leaves nothing to close. */
calibval_status source_open(source *self, const char *path, calibval_error *error);
void source_close(source *self);

/* Sets `*text` to the bytes as UTF-8, without a byte-order mark. It may point into `*storage`,
 * which the caller frees, even after a failure. A NULL `encoding` is UTF-8. */
calibval_status decode_text(span bytes, const char *encoding, span *text, char **storage,
                            calibval_error *error);

#endif
