/* RFC 8259, read straight into an arena. json-c is not used since it crashes the host when an
 * allocation fails. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/limits.h"

typedef struct parser {
    cv_arena *arena;
    const char *what;
    calibval_error *error;
    const char *start;
    const char *at;
    const char *end;
    cv_json *open; /* the items so far of every list and object that is not yet closed */
    int64_t open_count;
    int64_t open_capacity;
} parser;

static int64_t count_byte(const char *text, int64_t length, char byte)
{
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++) {
        count += text[i] == byte;
    }
    return count;
}

static calibval_status damaged(const parser *self, const char *problem)
{
    if (self->at >= self->end) {
        return CV_FAIL(self->error, CALIBVAL_BAD_FILE, "the %s is damaged: it is cut short",
                       self->what);
    }
    return CV_FAIL(self->error, CALIBVAL_BAD_FILE, "the %s is damaged at line %" PRId64 ": %s",
                   self->what, 1 + count_byte(self->start, self->at - self->start, '\n'), problem);
}

/* Moves past the next byte if it is one of `bytes`. */
static bool take(parser *self, const char *bytes)
{
    for (; *bytes && self->at < self->end; bytes++) {
        if (*self->at == *bytes) {
            self->at++;
            return true;
        }
    }
    return false;
}

static bool take_word(parser *self, const char *word)
{
    ptrdiff_t length = (ptrdiff_t)strlen(word);
    bool found = self->end - self->at >= length && memcmp(self->at, word, length) == 0;
    self->at += found ? length : 0;
    return found;
}

static void skip_space(parser *self)
{
    while (take(self, " \n\r\t")) {
    }
}

static bool take_digits(parser *self)
{
    const char *from = self->at;
    while (self->at < self->end && *self->at >= '0' && *self->at <= '9') {
        self->at++;
    }
    return self->at > from;
}

static calibval_status read_number(parser *self, cv_json *value)
{
    const char *from = self->at;
    take(self, "-");
    bool sound = take(self, "0") || take_digits(self);
    const char *whole_end = self->at;
    sound = sound && (!take(self, ".") || take_digits(self));
    if (sound && take(self, "eE")) {
        take(self, "+-");
        sound = take_digits(self);
    }
    if (!sound) {
        return damaged(self, "a value was expected");
    }
    char digits[400];
    size_t length = CV_MIN((size_t)(self->at - from), sizeof digits - 1);
    memcpy(digits, from, length);
    digits[length] = '\0';
    value->type = CV_JSON_NUMBER;
    value->whole = self->at == whole_end;
    return from + length == self->at && cv_parse_number(digits, &value->number)
               ? CALIBVAL_OK
               : damaged(self, "a number is out of range");
}

/* Four hexadecimal digits, or 0. */
static uint32_t take_code_unit(parser *self)
{
    const char *from = self->at;
    char digits[5] = "";
    while (self->at < from + 4 && take(self, "0123456789abcdefABCDEF")) {
    }
    return self->at == from + 4 ? (uint32_t)strtoul(memcpy(digits, from, 4), NULL, 16) : 0;
}

/* The character that follows a backslash stands for, or 0. */
static uint32_t take_escape(parser *self)
{
    static const char names[] = "\"\\/bfnrt";
    if (take(self, names)) {
        return (uint32_t) "\"\\/\b\f\n\r\t"[strchr(names, self->at[-1]) - names];
    }
    uint32_t first = take(self, "u") ? take_code_unit(self) : 0;
    if (first >> 11 != 0xd800 >> 11) {
        return first;
    }
    uint32_t second = first < 0xdc00 && take_word(self, "\\u") ? take_code_unit(self) : 0;
    return second >> 10 == 0xdc00 >> 10 ? 0x10000 + ((first & 0x3ff) << 10) + (second & 0x3ff) : 0;
}

static char *put_character(char *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> (6 * more));
    while (more-- > 0) {
        *out++ = (char)(0x80 | ((code >> (6 * more)) & 0x3f));
    }
    return out;
}

/* Starts after the opening quote. `likely` is text that is shared if this is the same. */
static calibval_status read_text(parser *self, const char *likely, const char **text)
{
    ptrdiff_t left = self->end - self->at;
    ptrdiff_t length = 0;
    bool escapes = false;
    for (; length < left && self->at[length] != '"'; length++) {
        if ((unsigned char)self->at[length] < ' ') {
            self->at += length;
            return damaged(self, "text holds a control character");
        }
        escapes |= self->at[length] == '\\';
        length += self->at[length] == '\\';
    }
    if (length >= left) {
        self->at = self->end;
        return damaged(self, "");
    }
    const char *close = self->at + length;
    *text = likely;
    if (escapes || !likely || strncmp(likely, self->at, length) != 0 || likely[length]) {
        char *out;
        CV_NEW(self->arena, out, length + 1);
        *text = out;
        while (self->at < close) {
            if (*self->at != '\\') {
                *out++ = *self->at++;
                continue;
            }
            self->at++;
            uint32_t code = take_escape(self);
            if (code == 0) {
                return damaged(self, "text holds a wrong escape");
            }
            out = put_character(out, code);
        }
        *out = '\0';
        if (!cv_is_utf8(*text)) {
            return damaged(self, "text is not UTF-8");
        }
    }
    self->at = close + 1;
    return CALIBVAL_OK;
}

static calibval_status push(parser *self, const cv_json *item)
{
    if (self->open_count == self->open_capacity) {
        self->open_capacity = 2 * self->open_capacity + 64;
        cv_json *larger = cv_reallocate(self->open, self->open_capacity, sizeof *larger);
        if (!larger) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
        self->open = larger;
    }
    self->open[self->open_count++] = *item;
    return CALIBVAL_OK;
}

static void adopt_items(cv_json *value)
{
    for (int64_t i = 0; i < value->count; i++) {
        value->items[i].parent = value;
    }
}

/* NOLINTBEGIN(misc-no-recursion): the depth is bounded */
static calibval_status read_value(parser *self, int depth, cv_json *value);

/* The objects of a list mostly repeat their names, so each shares those of the one before. */
static calibval_status read_name(parser *self, int64_t first, const char **name)
{
    const cv_json *before = first > 0 ? &self->open[first - 1] : NULL;
    int64_t place = self->open_count - first;
    skip_space(self);
    if (!take(self, "\"")) {
        return damaged(self, "a name was expected");
    }
    CV_TRY(
        read_text(self, before && place < before->count ? before->items[place].name : NULL, name));
    skip_space(self);
    return take(self, ":") ? CALIBVAL_OK : damaged(self, "a colon was expected");
}

static calibval_status read_items(parser *self, int depth, cv_json *value)
{
    const char *closing = value->type == CV_JSON_OBJECT ? "}" : "]";
    if (depth >= CV_MAX_JSON_DEPTH) {
        return CV_FAIL(self->error, CALIBVAL_OVER_LIMIT,
                       "the %s is over the limit of %d levels of nesting", self->what,
                       CV_MAX_JSON_DEPTH);
    }
    skip_space(self);
    if (take(self, closing)) {
        return CALIBVAL_OK;
    }
    int64_t first = self->open_count;
    do {
        cv_json item = {0};
        if (value->type == CV_JSON_OBJECT) {
            CV_TRY(read_name(self, first, &item.name));
        }
        CV_TRY(read_value(self, depth + 1, &item));
        CV_TRY(push(self, &item));
        skip_space(self);
    } while (take(self, ","));
    if (!take(self, closing)) {
        return damaged(self, "a comma or a closing bracket was expected");
    }
    value->count = self->open_count - first;
    self->open_count = first;
    CV_NEW(self->arena, value->items, value->count);
    for (int64_t i = 0; i < value->count; i++) {
        value->items[i] = self->open[first + i];
        adopt_items(&value->items[i]);
    }
    return CALIBVAL_OK;
}

static calibval_status read_value(parser *self, int depth, cv_json *value)
{
    skip_space(self);
    if (take(self, "{[")) {
        value->type = self->at[-1] == '{' ? CV_JSON_OBJECT : CV_JSON_ARRAY;
        return read_items(self, depth, value);
    }
    if (take(self, "\"")) {
        value->type = CV_JSON_TEXT;
        return read_text(self, NULL, &value->text);
    }
    value->flag = take_word(self, "true");
    if (value->flag || take_word(self, "false")) {
        value->type = CV_JSON_FLAG;
        return CALIBVAL_OK;
    }
    return take_word(self, "null") ? CALIBVAL_OK : read_number(self, value);
}
/* NOLINTEND(misc-no-recursion) */

static calibval_status check_size(const char *text, int64_t length, const char *what,
                                  calibval_error *error)
{
    if (length < 0) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "the length of the %s is negative", what);
    }
    if (length > CV_MAX_FILE_BYTES) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT, "the %s is over the limit of %d bytes", what,
                       CV_MAX_FILE_BYTES);
    }
    if (count_byte(text, length, '{') + count_byte(text, length, '[') > CV_MAX_JSON_CONTAINERS ||
        count_byte(text, length, ',') > CV_MAX_JSON_VALUES) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "the %s is over the limit of %d objects and lists, or of %d values", what,
                       CV_MAX_JSON_CONTAINERS, CV_MAX_JSON_VALUES);
    }
    return CALIBVAL_OK;
}

calibval_status cv_json_parse(cv_arena *arena, const char *text, int64_t length, const char *what,
                              const cv_json **root, calibval_error *error)
{
    *root = NULL;
    CV_TRY(check_size(text, length, what, error));
    parser self = {arena, what, error, text, text, text + length};
    take_word(&self, "\xef\xbb\xbf"); /* an editor's byte-order mark */
    skip_space(&self);
    if (self.at == self.end || *self.at != '{') {
        return CV_FAIL(error, CALIBVAL_BAD_FILE, "this is not a saved %s: it is %s", what,
                       self.at == self.end ? "empty" : "not a JSON object");
    }
    cv_json *top;
    CV_NEW_ZEROED(arena, top, 1);
    top->name = what;
    calibval_status status = read_value(&self, 0, top);
    cv_free(self.open);
    CV_TRY(status);
    skip_space(&self);
    if (self.at < self.end) {
        return damaged(&self, "more follows its end");
    }
    adopt_items(top);
    *root = top;
    return CALIBVAL_OK;
}
