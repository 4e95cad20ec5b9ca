#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <utf8proc.h>

void describe(calibval_error *error, calibval_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above */
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

calibval_status add_context(calibval_error *error, const char *context)
{
    const calibval_error inner = *error;
    return FAIL(error, inner.status, "%s: %s", context, inner.message);
}

static void *or_exit(void *memory)
{
    if (!memory) {
        (void)fputs("calibval: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return or_exit(reallocarray(memory, count ? count : 1, size));
}

char *copy_text(const char *text, size_t length)
{
    return memcpy(allocate(length + 1, 1), text, length);
}

char *composed_text(const char *text, size_t length)
{
    utf8proc_uint8_t *composed = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length, &composed,
                 UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    return composed ? (char *)composed : copy_text(text, length);
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

void text_list_add(text_list *self, const char *text, size_t length)
{
    self->items = reallocate(self->items, (size_t)self->count + 1, sizeof *self->items);
    self->items[self->count++] = copy_text(text, length);
}

void text_list_add_split(text_list *self, const char *commas)
{
    while (*commas) {
        commas += strspn(commas, " ");
        const size_t length = strcspn(commas, ",");
        text_list_add(self, commas, length);
        commas += length + (commas[length] == ',');
    }
}

void text_list_free(text_list *self)
{
    for (int i = 0; i < self->count; i++) {
        free(self->items[i]);
    }
    free(self->items);
    *self = (text_list){0};
}

int word_position(const char *words, const char *word)
{
    for (int position = 0; *words; position++) {
        const size_t length = strcspn(words, ",");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0) {
            return position;
        }
        words += length + (words[length] == ',');
    }
    return -1;
}

bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcasecmp(text + length - tail, ending) == 0;
}

enum { LONGEST_NAME = 63 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

void nearest_offer(nearest *self, const char *candidate)
{
    const size_t wanted = strlen(self->wanted), length = strlen(candidate);
    if (wanted > LONGEST_NAME || length > LONGEST_NAME) {
        return;
    }
    const int allowed = 1 + (int)wanted / 4;
    int distance = edit_distance(self->wanted, (int)wanted, candidate, (int)length);
    if (wanted >= 3 && strncasecmp(self->wanted, candidate, wanted) == 0) {
        distance = smaller(distance, allowed);
    }
    if (distance <= allowed && (!self->best[0] || distance < self->distance)) {
        self->distance = distance;
        memcpy(self->best, candidate, length + 1);
    }
}
