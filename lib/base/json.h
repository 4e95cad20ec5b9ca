/* The one door to JSON. Reading leaves a plain tree in an arena, so callers have nothing to
 * free. Every complaint about a document is CALIBVAL_BAD_FILE, and names
 * the field by its path, such as terms[2].knots. */
#ifndef CV_BASE_JSON_H
#define CV_BASE_JSON_H

#include <stdbool.h>

#include "base/text.h"

/* A value of two bytes takes 64 in the tree, so the size of the text alone is no bound. */
#define CV_MAX_JSON_CONTAINERS 2000000
#define CV_MAX_JSON_VALUES 30000000

typedef enum cv_json_type {
    CV_JSON_NULL,
    CV_JSON_FLAG,
    CV_JSON_NUMBER,
    CV_JSON_TEXT,
    CV_JSON_ARRAY,
    CV_JSON_OBJECT
} cv_json_type;

typedef struct cv_json {
    cv_json_type type;
    bool flag;
    bool whole;            /* a number that was written with no point and no exponent */
    double number;         /* finite */
    const char *text;      /* valid UTF-8 */
    struct cv_json *items; /* of an array or an object, in the document's order */
    int64_t count;
    const char *name; /* of an object's field */
    const struct cv_json *parent;
} cv_json;

/* Parses a document whose top is an object. `what` words the messages: "model", "result". */
calibval_status cv_json_parse(cv_arena *arena, const char *text, int64_t length, const char *what,
                              const cv_json **root, calibval_error *error);

/* Checks that the field "kind" is `kind`, or is absent if `kind` is NULL, and that the field
 * "format" is from 1 to `newest`. `format` may be NULL. */
calibval_status cv_json_check_format(const cv_json *root, const char *kind, int32_t newest,
                                     int32_t *format, calibval_error *error);

/* An object's field. NULL if it is absent or null: the test for an optional one. */
const cv_json *cv_json_find(const cv_json *object, const char *name);

/* Refuses a value that has the right type but makes no sense. The message is
 * `the model is damaged: the field "terms[2].knots" ` and then `problem`. */
void cv_json_complain(const cv_json *parent, const char *name, const char *problem,
                      calibval_error *error);
#define CV_JSON_FAIL(parent, name, problem, error)                                                 \
    (cv_json_complain(parent, name, problem, error), CALIBVAL_BAD_FILE)

/* Getters for a field that must be there. With a NULL `name` they read `parent` itself, which
 * suits an array's items: cv_json_get_text(&array->items[i], NULL, &text, error). */
calibval_status cv_json_get(const cv_json *parent, const char *name, cv_json_type type,
                            const cv_json **value, calibval_error *error);
calibval_status cv_json_get_flag(const cv_json *parent, const char *name, bool *value,
                                 calibval_error *error);
calibval_status cv_json_get_number(const cv_json *parent, const char *name, double *value,
                                   calibval_error *error);
calibval_status cv_json_get_integer(const cv_json *parent, const char *name, int64_t least,
                                    int64_t most, int64_t *value, calibval_error *error);

/* The text lives in the arena that holds the tree. */
calibval_status cv_json_get_text(const cv_json *parent, const char *name, const char **value,
                                 calibval_error *error);

/* Arrays, copied into `arena`. `*count` is the length wanted, or -1 for any, and becomes the
 * length found. The `or_null` form reads null as NaN. */
calibval_status cv_json_get_numbers(cv_arena *arena, const cv_json *parent, const char *name,
                                    double **values, int64_t *count, calibval_error *error);
calibval_status cv_json_get_numbers_or_null(cv_arena *arena, const cv_json *parent,
                                            const char *name, double **values, int64_t *count,
                                            calibval_error *error);
calibval_status cv_json_get_texts(cv_arena *arena, const cv_json *parent, const char *name,
                                  const char ***values, int64_t *count, calibval_error *error);

/* A streaming writer. Zeroed, it is ready; it ends with cv_json_finish, which reports a failed
 * allocation. `name` is the field's name in an object, and NULL in an array or at the top. */
typedef struct cv_json_writer {
    cv_buffer buffer;
    int32_t depth;
    int32_t line_depth; /* where the open one-line container starts, or 0 */
    uint64_t arrays;    /* a bit for each depth: an array, not an object */
    bool follows;       /* the open container has an item */
} cv_json_writer;

void cv_json_begin_object(cv_json_writer *self, const char *name);
void cv_json_begin_array(cv_json_writer *self, const char *name);

/* Keeps the container that was just begun on one line. */
void cv_json_one_line(cv_json_writer *self);
void cv_json_end(cv_json_writer *self);

/* Begins the top object, and writes "kind", unless it is NULL, and "format". */
void cv_json_begin_document(cv_json_writer *self, const char *kind, int32_t format);

/* Doubles read back exactly. One that is not finite is null, and so is NULL text. */
void cv_json_put_number(cv_json_writer *self, const char *name, double value);
void cv_json_put_integer(cv_json_writer *self, const char *name, int64_t value);
void cv_json_put_flag(cv_json_writer *self, const char *name, bool value);
void cv_json_put_text(cv_json_writer *self, const char *name, const char *value);
void cv_json_put_numbers(cv_json_writer *self, const char *name, const double *values,
                         int64_t count);
void cv_json_put_texts(cv_json_writer *self, const char *name, const char *const *values,
                       int64_t count);

/* Ends whatever is open and hands the text over, for calibval_text_free. */
calibval_status cv_json_finish(cv_json_writer *self, char **text);

#endif
