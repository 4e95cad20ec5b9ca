#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C locale for this thread alone, and for the length of one call. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    locale_t plain = uselocale(previous);
    if (plain != previous) {
        freelocale(plain);
    }
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

int cv_format_list(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t previous = enter_c_locale();
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller started it */
    int length = vsnprintf(text, size, format, arguments);
    leave_c_locale(previous);
    if (size > 1 && length >= 0 && (size_t)length >= size) {
        size_t last = size - 2;
        while (last > 0 && continues_character(text[last])) {
            last--;
        }
        if (!cv_is_utf8(text + last)) {
            text[last] = '\0';
        }
    }
    return length;
}

int cv_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = cv_format_list(text, size, format, arguments);
    va_end(arguments);
    return length;
}

char *cv_arena_format(cv_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = cv_format_list(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : cv_arena_allocate(arena, length + 1LL, 1);
    if (text) {
        va_start(arguments, format);
        cv_format_list(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

cv_number_text cv_number(double value)
{
    cv_number_text number;
    locale_t previous = enter_c_locale();
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (digits == 17 || strtod(number.text, NULL) == value) {
            break;
        }
    }
    leave_c_locale(previous);
    return number;
}

bool cv_parse_number(const char *text, double *value)
{
    text += strspn(text, " \t");
    size_t length = strspn(text, "+-0123456789.eE");
    if (length == 0 || text[length + strspn(text + length, " \t")] != '\0') {
        return false;
    }
    char *end;
    locale_t previous = enter_c_locale();
    double parsed = strtod(text, &end);
    leave_c_locale(previous);
    if (end != text + length || !isfinite(parsed)) {
        return false;
    }
    *value = parsed;
    return true;
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool cv_same_word(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++, b++) {
    }
    return *a == *b;
}

bool cv_starts_with_word(const char *text, const char *word)
{
    for (; *word && lower(*text) == lower(*word); text++, word++) {
    }
    return !*word;
}

bool cv_is_utf8(const char *text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    while (*text) {
        uint32_t code = (unsigned char)*text++;
        if (code < 0x80) {
            continue;
        }
        if (code < 0xc0 || code > 0xf4) {
            return false;
        }
        int more = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
        code &= 0x3fU >> more;
        for (int i = 0; i < more; i++) {
            if (!continues_character(*text)) {
                return false;
            }
            code = code << 6 | ((unsigned char)*text++ & 0x3f);
        }
        if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) {
            return false;
        }
    }
    return true;
}

enum { LONGEST_SUGGESTION = 100 };

/* Levenshtein's distance, ignoring case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int row[LONGEST_SUGGESTION + 1] = {0};
    for (int j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            int replaced = diagonal + (lower(a[i - 1]) != lower(b[j - 1]));
            diagonal = row[j];
            row[j] = CV_MIN(replaced, CV_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void cv_suggestion_offer(cv_suggestion *self, const char *candidate)
{
    int wanted = (int)strnlen(self->wanted, LONGEST_SUGGESTION + 1);
    int offered = (int)strnlen(candidate, LONGEST_SUGGESTION + 1);
    if (wanted > LONGEST_SUGGESTION || offered > LONGEST_SUGGESTION) {
        return;
    }
    int distance = edit_distance(self->wanted, wanted, candidate, offered);
    bool near =
        2 * distance <= CV_MAX(wanted, offered) || (wanted >= 3 && strstr(candidate, self->wanted));
    if (near && (!self->text[0] || distance < self->distance)) {
        self->distance = distance;
        cv_format(self->text, sizeof self->text, "; did you mean \"%s\"?", candidate);
    }
}

const char *cv_suggestion_text(const cv_suggestion *self)
{
    return self->text;
}

static bool buffer_reserve(cv_buffer *self, size_t more)
{
    if (!self->failed && self->capacity - self->length <= more) {
        size_t capacity = CV_MAX(2 * self->capacity, self->length + more + 256);
        char *text = cv_reallocate(self->text, (int64_t)capacity, 1);
        self->failed = !text;
        if (text) {
            self->text = text;
            self->capacity = capacity;
        }
    }
    return !self->failed;
}

void cv_buffer_add_bytes(cv_buffer *self, const char *bytes, size_t length)
{
    if (buffer_reserve(self, length)) {
        memcpy(self->text + self->length, bytes, length);
        self->length += length;
        self->text[self->length] = '\0';
    }
}

void cv_buffer_add(cv_buffer *self, const char *text)
{
    cv_buffer_add_bytes(self, text, strlen(text));
}

void cv_buffer_format(cv_buffer *self, const char *format, ...)
{
    for (size_t room = 128; buffer_reserve(self, room);) {
        va_list arguments;
        va_start(arguments, format);
        int length = cv_format_list(self->text + self->length, self->capacity - self->length,
                                    format, arguments);
        va_end(arguments);
        self->failed = length < 0;
        room = (size_t)length;
        if (room < self->capacity - self->length) {
            self->length += room;
            return;
        }
    }
}

calibval_status cv_buffer_finish(cv_buffer *self, char **text)
{
    cv_buffer_add(self, "");
    if (self->failed) {
        cv_buffer_free(self);
        *text = NULL;
        return CALIBVAL_OUT_OF_MEMORY;
    }
    *text = self->text;
    *self = (cv_buffer){0};
    return CALIBVAL_OK;
}

void cv_buffer_free(cv_buffer *self)
{
    cv_free(self->text);
    *self = (cv_buffer){0};
}

void calibval_text_free(char *text)
{
    cv_free(text);
}
