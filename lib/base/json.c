#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <json-c/json.h>

#include "base/limits.h"

/* The root's name is what the document should be, and starts every complaint. */
static void write_path(const cv_json *value, const char *name, char *path, size_t size)
{
    const cv_json *steps[CV_MAX_JSON_DEPTH + 1];
    int32_t count = 0;
    for (; value->parent && count < CV_LENGTH(steps); value = value->parent) {
        steps[count++] = value;
    }
    path[0] = '\0';
    while (count-- > 0) {
        const cv_json *step = steps[count];
        size_t used = strlen(path);
        if (step->name) {
            cv_format(path + used, size - used, "%s%s", used ? "." : "", step->name);
        } else {
            cv_format(path + used, size - used, "[%td]", step - step->parent->items);
        }
    }
    if (name) {
        size_t used = strlen(path);
        cv_format(path + used, size - used, "%s%s", used ? "." : "", name);
    }
}

void cv_json_complain(const cv_json *parent, const char *name, const char *problem,
                      calibval_error *error)
{
    char path[300];
    write_path(parent, name, path, sizeof path);
    while (parent->parent) {
        parent = parent->parent;
    }
    cv_error_set(error, CALIBVAL_BAD_FILE, "the %s is damaged: the field \"%s\" %s", parent->name,
                 path, problem);
}

static calibval_status copy_number(json_object *source, cv_json *value, calibval_error *error)
{
    value->type = CV_JSON_NUMBER;
    value->whole = json_object_is_type(source, json_type_int);
    value->number = json_object_get_double(source);
    /* json-c takes NaN and Infinity, and stops a long integer at the ends of 64 bits. */
    bool clamped = value->whole && (value->number >= 0x1p64 || value->number <= -0x1p63);
    if (!isfinite(value->number) || clamped) {
        return CV_JSON_FAIL(value, NULL, "is not a number in range", error);
    }
    return CALIBVAL_OK;
}

static calibval_status copy_text(cv_arena *arena, json_object *source, cv_json *value,
                                 calibval_error *error)
{
    size_t length = (size_t)json_object_get_string_len(source);
    value->type = CV_JSON_TEXT;
    value->text = cv_arena_copy_text(arena, json_object_get_string(source), length);
    if (!value->text) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    if (strlen(value->text) != length || !cv_is_utf8(value->text)) {
        return CV_JSON_FAIL(value, NULL, "is not UTF-8 text", error);
    }
    return CALIBVAL_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tokener has bounded the depth */
static calibval_status copy_value(cv_arena *arena, json_object *source, cv_json *value,
                                  calibval_error *error)
{
    switch (json_object_get_type(source)) {
    case json_type_null:
        break;
    case json_type_boolean:
        value->type = CV_JSON_FLAG;
        value->flag = json_object_get_boolean(source);
        break;
    case json_type_int:
    case json_type_double:
        return copy_number(source, value, error);
    case json_type_string:
        return copy_text(arena, source, value, error);
    case json_type_array:
        value->type = CV_JSON_ARRAY;
        value->count = (int64_t)json_object_array_length(source);
        CV_NEW(arena, value->items, value->count);
        for (int64_t i = 0; i < value->count; i++) {
            value->items[i] = (cv_json){.parent = value};
            CV_TRY(copy_value(arena, json_object_array_get_idx(source, (size_t)i), &value->items[i],
                              error));
        }
        break;
    case json_type_object:
        value->type = CV_JSON_OBJECT;
        value->count = json_object_object_length(source);
        CV_NEW(arena, value->items, value->count);
        struct json_object_iterator field = json_object_iter_begin(source);
        for (int64_t i = 0; i < value->count; i++, json_object_iter_next(&field)) {
            const char *name = json_object_iter_peek_name(&field);
            if (!cv_is_utf8(name)) {
                return CV_JSON_FAIL(value, NULL, "has a name that is not UTF-8 text", error);
            }
            /* The objects of an array mostly repeat their names, so they share them. */
            const cv_json *before = !value->name && value > value->parent->items ? value - 1 : NULL;
            if (before && before->type == CV_JSON_OBJECT && i < before->count &&
                strcmp(before->items[i].name, name) == 0) {
                name = before->items[i].name;
            } else {
                name = cv_arena_copy_text(arena, name, strlen(name));
            }
            if (!name) {
                return CALIBVAL_OUT_OF_MEMORY;
            }
            value->items[i] = (cv_json){.parent = value, .name = name};
            CV_TRY(copy_value(arena, json_object_iter_peek_value(&field), &value->items[i], error));
        }
        break;
    }
    return CALIBVAL_OK;
}

static int64_t count_byte(const char *text, int64_t length, char byte)
{
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++) {
        count += text[i] == byte;
    }
    return count;
}

static calibval_status check_size(const char *text, int64_t length, const char *what,
                                  calibval_error *error)
{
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

static calibval_status check_tokener(json_tokener *tokener, const json_object *parsed,
                                     const char *text, int64_t length, const char *what,
                                     calibval_error *error)
{
    enum json_tokener_error fault = json_tokener_get_error(tokener);
    int64_t end = (int64_t)json_tokener_get_parse_end(tokener);
    if (fault == json_tokener_continue) {
        return CV_FAIL(error, CALIBVAL_BAD_FILE, "the %s is damaged: it is cut short", what);
    }
    if (fault == json_tokener_success && !parsed) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    if (fault != json_tokener_success || end < length) {
        return CV_FAIL(error, CALIBVAL_BAD_FILE, "the %s is damaged at line %" PRId64 ": %s", what,
                       1 + count_byte(text, CV_MIN(end, length), '\n'),
                       fault ? json_tokener_error_desc(fault) : "more follows its end");
    }
    return CALIBVAL_OK;
}

calibval_status cv_json_parse(cv_arena *arena, const char *text, int64_t length, const char *what,
                              const cv_json **root, calibval_error *error)
{
    *root = NULL;
    if (length < 0) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "the length of the %s is negative", what);
    }
    CV_TRY(check_size(text, length, what, error));
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3; /* an editor's byte-order mark */
        length -= 3;
    }
    int64_t start = 0;
    while (start < length && text[start] && strchr(" \t\r\n", text[start])) {
        start++;
    }
    if (start == length || text[start] != '{') {
        return CV_FAIL(error, CALIBVAL_BAD_FILE, "this is not a saved %s: it is %s", what,
                       start == length ? "empty" : "not a JSON object");
    }
    cv_json *top;
    CV_NEW_ZEROED(arena, top, 1);
    top->name = what;
    json_tokener *tokener = json_tokener_new_ex(CV_MAX_JSON_DEPTH);
    if (!tokener) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *parsed = json_tokener_parse_ex(tokener, text, (int)length);
    calibval_status status = check_tokener(tokener, parsed, text, length, what, error);
    if (status == CALIBVAL_OK) {
        status = copy_value(arena, parsed, top, error);
    }
    json_object_put(parsed);
    json_tokener_free(tokener);
    CV_TRY(status);
    *root = top;
    return CALIBVAL_OK;
}

calibval_status cv_json_check_format(const cv_json *root, const char *kind, int32_t newest,
                                     int32_t *format, calibval_error *error)
{
    const cv_json *field = cv_json_find(root, "kind");
    const char *found = field ? field->text : NULL;
    if (found && (!kind || strcmp(found, kind) != 0)) {
        return CV_FAIL(error, CALIBVAL_BAD_FILE, "this is not a saved %s: its kind is \"%.100s\"",
                       root->name, found);
    }
    if ((kind && !found) || !cv_json_find(root, "format")) {
        return CV_FAIL(error, CALIBVAL_BAD_FILE, "this is not a saved %s: it has no field \"%s\"",
                       root->name, kind && !found ? "kind" : "format");
    }
    int64_t version;
    CV_TRY(cv_json_get_integer(root, "format", 1, INT32_MAX, &version, error));
    if (version > newest) {
        return CV_FAIL(error, CALIBVAL_BAD_FILE,
                       "the %s has format %d, newer than the format %d that this version reads; "
                       "upgrade libcalibval",
                       root->name, (int)version, newest);
    }
    if (format) {
        *format = (int32_t)version;
    }
    return CALIBVAL_OK;
}

const cv_json *cv_json_find(const cv_json *object, const char *name)
{
    for (int64_t i = 0; object && object->type == CV_JSON_OBJECT && i < object->count; i++) {
        if (strcmp(object->items[i].name, name) == 0) {
            return object->items[i].type == CV_JSON_NULL ? NULL : &object->items[i];
        }
    }
    return NULL;
}

calibval_status cv_json_get(const cv_json *parent, const char *name, cv_json_type type,
                            const cv_json **value, calibval_error *error)
{
    static const char *const wanted[] = {"must be null",     "must be true or false",
                                         "must be a number", "must be text",
                                         "must be a list",   "must be an object"};
    *value = name ? cv_json_find(parent, name) : parent;
    if (!*value) {
        return CV_JSON_FAIL(parent, name, "is missing", error);
    }
    if ((*value)->type != type) {
        return CV_JSON_FAIL(parent, name, wanted[type], error);
    }
    return CALIBVAL_OK;
}

calibval_status cv_json_get_flag(const cv_json *parent, const char *name, bool *value,
                                 calibval_error *error)
{
    const cv_json *field;
    CV_TRY(cv_json_get(parent, name, CV_JSON_FLAG, &field, error));
    *value = field->flag;
    return CALIBVAL_OK;
}

calibval_status cv_json_get_number(const cv_json *parent, const char *name, double *value,
                                   calibval_error *error)
{
    const cv_json *field;
    CV_TRY(cv_json_get(parent, name, CV_JSON_NUMBER, &field, error));
    *value = field->number;
    return CALIBVAL_OK;
}

calibval_status cv_json_get_integer(const cv_json *parent, const char *name, int64_t least,
                                    int64_t most, int64_t *value, calibval_error *error)
{
    double number;
    CV_TRY(cv_json_get_number(parent, name, &number, error));
    if (number != floor(number) || fabs(number) > 0x1p53 || (int64_t)number < least ||
        (int64_t)number > most) {
        char problem[100];
        cv_format(problem, sizeof problem, "must be a whole number from %" PRId64 " to %" PRId64,
                  least, most);
        return CV_JSON_FAIL(parent, name, problem, error);
    }
    *value = (int64_t)number;
    return CALIBVAL_OK;
}

calibval_status cv_json_get_text(const cv_json *parent, const char *name, const char **value,
                                 calibval_error *error)
{
    const cv_json *field;
    CV_TRY(cv_json_get(parent, name, CV_JSON_TEXT, &field, error));
    *value = field->text;
    return CALIBVAL_OK;
}

static calibval_status get_array(const cv_json *parent, const char *name, const cv_json **array,
                                 int64_t *count, calibval_error *error)
{
    CV_TRY(cv_json_get(parent, name, CV_JSON_ARRAY, array, error));
    if (*count >= 0 && (*array)->count != *count) {
        char problem[100];
        cv_format(problem, sizeof problem, "must have %" PRId64 " items, not %" PRId64, *count,
                  (*array)->count);
        return CV_JSON_FAIL(parent, name, problem, error);
    }
    *count = (*array)->count;
    return CALIBVAL_OK;
}

static calibval_status get_numbers(cv_arena *arena, const cv_json *parent, const char *name,
                                   bool nullable, double **values, int64_t *count,
                                   calibval_error *error)
{
    const cv_json *array;
    CV_TRY(get_array(parent, name, &array, count, error));
    CV_NEW(arena, *values, *count);
    for (int64_t i = 0; i < *count; i++) {
        (*values)[i] = NAN;
        if (!nullable || array->items[i].type != CV_JSON_NULL) {
            CV_TRY(cv_json_get_number(&array->items[i], NULL, &(*values)[i], error));
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_json_get_numbers(cv_arena *arena, const cv_json *parent, const char *name,
                                    double **values, int64_t *count, calibval_error *error)
{
    return get_numbers(arena, parent, name, false, values, count, error);
}

calibval_status cv_json_get_numbers_or_null(cv_arena *arena, const cv_json *parent,
                                            const char *name, double **values, int64_t *count,
                                            calibval_error *error)
{
    return get_numbers(arena, parent, name, true, values, count, error);
}

calibval_status cv_json_get_texts(cv_arena *arena, const cv_json *parent, const char *name,
                                  const char ***values, int64_t *count, calibval_error *error)
{
    const cv_json *array;
    CV_TRY(get_array(parent, name, &array, count, error));
    CV_NEW(arena, *values, *count);
    for (int64_t i = 0; i < *count; i++) {
        const char *text;
        CV_TRY(cv_json_get_text(&array->items[i], NULL, &text, error));
        (*values)[i] = cv_arena_copy_text(arena, text, strlen(text));
        if (!(*values)[i]) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
    }
    return CALIBVAL_OK;
}
