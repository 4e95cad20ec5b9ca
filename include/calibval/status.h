/* Statuses, errors and the few types that every other header shares.
 *
 * A call that can fail returns a status and, unless `error` is NULL, fills it with a message that
 * says what is wrong, where, and what to do. A failed call leaves its handles as they were and
 * sets the handle or text that it would have returned to NULL. Text is UTF-8. */
#ifndef CALIBVAL_STATUS_H
#define CALIBVAL_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t calibval_status;
enum {
    CALIBVAL_OK = 0,
    CALIBVAL_BAD_ARGUMENT = 1,    /* a NULL pointer, or a count or index that cannot be */
    CALIBVAL_BAD_OPTION = 2,      /* an unknown, absent or conflicting option, or a bad value */
    CALIBVAL_BAD_DATA = 3,        /* the data are ambiguous or cannot support the request */
    CALIBVAL_BAD_FILE = 4,        /* a saved model, result or monitor is damaged or too new */
    CALIBVAL_IO_ERROR = 5,        /* the system could not read or write a file */
    CALIBVAL_OVER_LIMIT = 6,      /* past a stated limit */
    CALIBVAL_OUT_OF_MEMORY = 7,   /* no memory, address space or thread was to be had */
    CALIBVAL_CANCELLED = 8,       /* the progress callback asked to stop */
    CALIBVAL_CALLBACK_FAILED = 9, /* a host model's callback reported a failure */
    CALIBVAL_NOT_FOUND = 10,      /* no such table, column, row or plot */
    CALIBVAL_NOT_ESTIMABLE = 11   /* the one value that was asked for is withheld */
};

/* Owned by the caller, usually on its stack. */
typedef struct calibval_error {
    calibval_status status;
    char message[1020];
} calibval_error;

/* One value with its 95% interval, or the level that the options set. A part that is withheld or
 * does not apply is NaN. Owned by the caller. */
typedef struct calibval_estimate {
    double estimate;
    double se;
    double lower;
    double upper;
    double p_value;
} calibval_estimate;

/* The library's version, such as "1.0.0". Static text. */
const char *calibval_version(void);

/* The status as a word, such as "bad_data". Static text. */
const char *calibval_status_name(calibval_status status);

/* Frees text that the library returned through a `char **`. Accepts NULL. */
void calibval_text_free(char *text);

/* Writes `length` bytes to `path`. The old file stays whole until the new one is complete. */
calibval_status calibval_text_save(const char *text, int64_t length, const char *path,
                                   calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
