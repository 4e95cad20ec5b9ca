/* Memory, failures and names, for the whole tool. */
#ifndef CLI_SUPPORT_H
#define CLI_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>

#include <calibval/status.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const calibval_status tried = (call);                                                      \
        if (tried != CALIBVAL_OK) {                                                                \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Fills `error`, and has the value `code`. */
#define FAIL(error, code, ...) (describe(error, code, __VA_ARGS__), (calibval_status)(code))
void describe(calibval_error *error, calibval_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "`context`: " before the message. Returns the error's status. */
calibval_status add_context(calibval_error *error, const char *context);

/* These end the process with a message if there is no memory. `allocate` zeroes. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_text(const char *text, size_t length) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* A copy in which each accented letter has its composed form, as keyboards type it. */
char *composed_text(const char *text, size_t length) __attribute__((returns_nonnull));

/* A growing list that owns its texts. Zeroed, it is empty. */
typedef struct text_list {
    char **items;
    int count;
} text_list;
void text_list_add(text_list *self, const char *text, size_t length);
void text_list_add_split(text_list *self, const char *commas);
void text_list_free(text_list *self);

/* The position of `word` in a list with commas between its words, or -1. */
int word_position(const char *words, const char *word);

/* Whether `text` ends with `ending`, in any letter case. */
bool ends_with(const char *text, const char *ending);

/* The candidate nearest to a mistyped name. Start it as {.wanted = name}; `best` stays empty
 * unless one is near enough to suggest. */
typedef struct nearest {
    const char *wanted;
    int distance;
    char best[64];
} nearest;
void nearest_offer(nearest *self, const char *candidate);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
