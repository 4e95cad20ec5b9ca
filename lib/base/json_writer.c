#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/decimal.h"

static void add_quoted(cv_buffer *buffer, const char *text)
{
    cv_buffer_add_bytes(buffer, "\"", 1);
    for (;;) {
        size_t plain = 0;
        while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\') {
            plain++;
        }
        cv_buffer_add_bytes(buffer, text, plain);
        text += plain;
        if (!*text) {
            break;
        }
        cv_buffer_format(buffer, *text < ' ' ? "\\u%04x" : "\\%c", *text);
        text++;
    }
    cv_buffer_add_bytes(buffer, "\"", 1);
}

static void new_line(cv_json_writer *self)
{
    static const char indent[] = "\n                                ";
    cv_buffer_add_bytes(&self->buffer, indent,
                        CV_MIN(1 + 2 * (size_t)self->depth, sizeof indent - 1));
}

static void begin_item(cv_json_writer *self, const char *name)
{
    if (self->follows) {
        cv_buffer_add_bytes(&self->buffer, ", ", self->line_depth ? 2 : 1);
    }
    if (self->depth > 0 && !self->line_depth) {
        new_line(self);
    }
    if (name) {
        add_quoted(&self->buffer, name);
        cv_buffer_add_bytes(&self->buffer, ": ", 2);
    }
    self->follows = true;
}

static void begin_container(cv_json_writer *self, const char *name, bool array)
{
    begin_item(self, name);
    cv_buffer_add_bytes(&self->buffer, array ? "[" : "{", 1);
    self->arrays = self->arrays << 1 | array;
    self->depth++;
    self->follows = false;
}

void cv_json_begin_object(cv_json_writer *self, const char *name)
{
    begin_container(self, name, false);
}

void cv_json_begin_array(cv_json_writer *self, const char *name)
{
    begin_container(self, name, true);
}

void cv_json_one_line(cv_json_writer *self)
{
    if (!self->line_depth) {
        self->line_depth = self->depth;
    }
}

void cv_json_end(cv_json_writer *self)
{
    self->depth--;
    if (self->follows && !self->line_depth) {
        new_line(self);
    }
    if (self->depth < self->line_depth) {
        self->line_depth = 0;
    }
    cv_buffer_add_bytes(&self->buffer, self->arrays & 1 ? "]" : "}", 1);
    self->arrays >>= 1;
    self->follows = true;
}

void cv_json_begin_document(cv_json_writer *self, const char *kind, int32_t format)
{
    cv_json_begin_object(self, NULL);
    if (kind) {
        cv_json_put_text(self, "kind", kind);
    }
    cv_json_put_integer(self, "format", format);
}

void cv_json_put_number(cv_json_writer *self, const char *name, double value)
{
    begin_item(self, name);
    if (!isfinite(value)) {
        cv_buffer_add(&self->buffer, "null");
        return;
    }
    cv_number_text number = cv_decimal_exact(value);
    cv_buffer_add(&self->buffer, number.text);
    /* The point tells a reader that this is no integer, and keeps the sign of zero. */
    if (!strpbrk(number.text, ".e")) {
        cv_buffer_add(&self->buffer, ".0");
    }
}

void cv_json_put_integer(cv_json_writer *self, const char *name, int64_t value)
{
    begin_item(self, name);
    cv_buffer_add(&self->buffer, cv_decimal_integer(value).text);
}

void cv_json_put_flag(cv_json_writer *self, const char *name, bool value)
{
    begin_item(self, name);
    cv_buffer_add(&self->buffer, value ? "true" : "false");
}

void cv_json_put_text(cv_json_writer *self, const char *name, const char *value)
{
    begin_item(self, name);
    if (value) {
        add_quoted(&self->buffer, value);
    } else {
        cv_buffer_add(&self->buffer, "null");
    }
}

void cv_json_put_numbers(cv_json_writer *self, const char *name, const double *values,
                         int64_t count)
{
    cv_json_begin_array(self, name);
    cv_json_one_line(self);
    for (int64_t i = 0; i < count; i++) {
        cv_json_put_number(self, NULL, values[i]);
    }
    cv_json_end(self);
}

void cv_json_put_texts(cv_json_writer *self, const char *name, const char *const *values,
                       int64_t count)
{
    cv_json_begin_array(self, name);
    cv_json_one_line(self);
    for (int64_t i = 0; i < count; i++) {
        cv_json_put_text(self, NULL, values[i]);
    }
    cv_json_end(self);
}

calibval_status cv_json_finish(cv_json_writer *self, char **text)
{
    while (self->depth > 0) {
        cv_json_end(self);
    }
    cv_buffer_add(&self->buffer, "\n");
    return cv_buffer_finish(&self->buffer, text);
}
