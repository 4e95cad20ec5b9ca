#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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
    const cv_json *root = parent;
    while (root->parent) { /* NOLINT(clang-analyzer-core.NullDereference): parent is never NULL */
        root = root->parent;
    }
    write_path(parent, name, path, sizeof path);
    cv_error_set(error, CALIBVAL_BAD_FILE, "the %s is damaged: the field \"%s\" %s", root->name,
                 path, problem);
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
    /* Of two fields with one name the last counts, as in other readers. */
    for (int64_t i = object && object->type == CV_JSON_OBJECT ? object->count : 0; i-- > 0;) {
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
