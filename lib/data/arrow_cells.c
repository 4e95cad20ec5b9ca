#include "data/arrow_cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* d:precision,scale[,bits] */
static cv_arrow_type parse_decimal(const char *format)
{
    const char *comma = strchr(format, ',');
    char *end = NULL;
    long scale = comma ? strtol(comma + 1, &end, 10) : 0;
    long bits = end && *end == ',' ? strtol(end + 1, NULL, 10) : 128;
    bool known = comma && labs(scale) <= 38 && (bits == 32 || bits == 64 || bits == 128);
    return known ? (cv_arrow_type){CV_ARROW_SIGNED, (int)bits / 8, pow(10, (double)scale)}
                 : (cv_arrow_type){0};
}

/* No zone, UTC, or an offset such as +07:30. Any other needs a database of zones, and gives NaN. */
static double parse_zone(const char *zone)
{
    if (!*zone || strcmp(zone, "UTC") == 0 || strcmp(zone, "Etc/UTC") == 0) {
        return 0;
    }
    if (strlen(zone) != 6 || !strchr("+-", zone[0]) || strspn(zone + 1, "0123456789:") != 5 ||
        zone[3] != ':') {
        return NAN;
    }
    long minutes = 60 * strtol(zone + 1, NULL, 10) + strtol(zone + 4, NULL, 10);
    return (double)(zone[0] == '-' ? -minutes : minutes) * 60;
}

cv_arrow_type cv_arrow_parse_type(const char *format)
{
    static const struct {
        const char *format;
        cv_arrow_type type;
    } types[] = {
        {"n", {CV_ARROW_NULL, 0, 1}},
        {"b", {CV_ARROW_BOOLEAN, 0, 1}},
        {"c", {CV_ARROW_SIGNED, 1, 1}},
        {"C", {CV_ARROW_UNSIGNED, 1, 1}},
        {"s", {CV_ARROW_SIGNED, 2, 1}},
        {"S", {CV_ARROW_UNSIGNED, 2, 1}},
        {"i", {CV_ARROW_SIGNED, 4, 1}},
        {"I", {CV_ARROW_UNSIGNED, 4, 1}},
        {"l", {CV_ARROW_SIGNED, 8, 1}},
        {"L", {CV_ARROW_UNSIGNED, 8, 1}},
        {"f", {CV_ARROW_FLOAT, 4, 1}},
        {"g", {CV_ARROW_FLOAT, 8, 1}},
        {"u", {CV_ARROW_TEXT, 4, 1, CV_COLUMN_CATEGORIES}},
        {"U", {CV_ARROW_TEXT, 8, 1, CV_COLUMN_CATEGORIES}},
        {"vu", {CV_ARROW_TEXT_VIEW, 16, 1, CV_COLUMN_CATEGORIES}},
        {"tdD", {CV_ARROW_SIGNED, 4, 1, CV_COLUMN_DATES}},
        {"tdm", {CV_ARROW_SIGNED, 8, 864e5, CV_COLUMN_DATES}},
    };
    for (int i = 0; i < CV_LENGTH(types); i++) {
        if (strcmp(format, types[i].format) == 0) {
            return types[i].type;
        }
    }
    static const char units[] = "smun";
    bool timestamp = strncmp(format, "ts", 2) == 0;
    if ((timestamp || strncmp(format, "tD", 2) == 0) && format[2] && strchr(units, format[2])) {
        double per_second = pow(1000, (double)(strchr(units, format[2]) - units));
        double shift = timestamp && format[3] ? parse_zone(format + 4) * per_second : 0;
        return (cv_arrow_type){isnan(shift) ? CV_ARROW_UNKNOWN : CV_ARROW_SIGNED, 8,
                               86400 * per_second, timestamp ? CV_COLUMN_DATES : CV_COLUMN_NUMBERS,
                               shift};
    }
    return strncmp(format, "d:", 2) == 0 ? parse_decimal(format) : (cv_arrow_type){0};
}

bool cv_arrow_is_whole(cv_arrow_type type, const struct ArrowArray *array, int64_t length)
{
    if (!array || array->length < length || array->length > INT32_MAX || array->offset < 0 ||
        array->offset > INT64_MAX / 64) {
        return false;
    }
    if (type.layout == CV_ARROW_NULL || array->length == 0) {
        return true;
    }
    bool text = type.layout == CV_ARROW_TEXT || type.layout == CV_ARROW_TEXT_VIEW;
    return array->buffers && array->n_buffers >= (text ? 3 : 2) && array->buffers[1];
}

static bool bit(const void *bits, int64_t at)
{
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

bool cv_arrow_is_null(const struct ArrowArray *array, int64_t i)
{
    return array->null_count != 0 && array->n_buffers > 0 && array->buffers && array->buffers[0] &&
           !bit(array->buffers[0], array->offset + i);
}

/* Buffers need not be aligned. */
#define READ(type, bytes) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))
__extension__ typedef __int128 wide_integer;

static int64_t read_signed(const char *bytes, int width)
{
    return width == 8   ? READ(int64_t, bytes)
           : width == 4 ? READ(int32_t, bytes)
           : width == 2 ? READ(int16_t, bytes)
                        : READ(int8_t, bytes);
}

static uint64_t read_unsigned(const char *bytes, int width)
{
    return (uint64_t)read_signed(bytes, width) & UINT64_MAX >> (64 - 8 * width);
}

static wide_integer read_whole(cv_arrow_type type, const char *bytes)
{
    if (type.layout == CV_ARROW_UNSIGNED) {
        return read_unsigned(bytes, type.width);
    }
    return type.width == 16 ? READ(wide_integer, bytes) : read_signed(bytes, type.width);
}

/* Every digit, which a double would not hold. */
static void write_whole(wide_integer value, cv_label *label)
{
    const long long split = 1000000000000000000;
    wide_integer size = value < 0 ? -(value / split) : value / split;
    long long low = llabs((long long)(value % split));
    const char *sign = value < 0 ? "-" : "";
    if (size == 0) {
        cv_format(label->text, sizeof label->text, "%s%lld", sign, low);
    } else if (size < split) {
        cv_format(label->text, sizeof label->text, "%s%lld%018lld", sign, (long long)size, low);
    } else {
        cv_format(label->text, sizeof label->text, "%s%d%018lld%018lld", sign, (int)(size / split),
                  (long long)(size % split), low);
    }
}

static const char *cell(cv_arrow_type type, const struct ArrowArray *array, int64_t i)
{
    return (const char *)array->buffers[1] + (array->offset + i) * type.width;
}

double cv_arrow_number(cv_arrow_type type, const struct ArrowArray *array, int64_t i)
{
    if (type.layout == CV_ARROW_NULL || cv_arrow_is_null(array, i)) {
        return NAN;
    }
    const char *bytes = cell(type, array, i);
    switch (type.layout) {
    case CV_ARROW_BOOLEAN:
        return bit(array->buffers[1], array->offset + i);
    case CV_ARROW_FLOAT:
        return type.width == 8 ? READ(double, bytes) : READ(float, bytes);
    case CV_ARROW_UNSIGNED:
        return (double)read_unsigned(bytes, type.width);
    default:
        return ((type.width == 16 ? (double)READ(wide_integer, bytes)
                                  : (double)read_signed(bytes, type.width)) +
                type.shift) /
               type.divisor;
    }
}

/* A view holds its length, then up to 12 bytes, or else a prefix, a buffer's number and an offset.
 * The last buffer lists the sizes of those that hold text. */
static const char *view_text(const struct ArrowArray *array, const char *view, size_t *length)
{
    int64_t size = READ(int32_t, view);
    *length = (size_t)size;
    if (size <= 12) {
        return size >= 0 ? view + 4 : NULL;
    }
    int64_t buffer = READ(int32_t, view + 8);
    int64_t offset = READ(int32_t, view + 12);
    const char *sizes = array->buffers[array->n_buffers - 1];
    bool inside = sizes && buffer >= 0 && buffer < array->n_buffers - 3 &&
                  array->buffers[2 + buffer] && offset >= 0 &&
                  offset + size <= READ(int64_t, sizes + 8 * buffer);
    return inside ? (const char *)array->buffers[2 + buffer] + offset : NULL;
}

const char *cv_arrow_text(cv_arrow_type type, const struct ArrowArray *array, int64_t i,
                          cv_label *label, size_t *length)
{
    const char *bytes = cell(type, array, i);
    if (type.layout == CV_ARROW_TEXT_VIEW) {
        return view_text(array, bytes, length);
    }
    if (type.layout == CV_ARROW_TEXT) {
        int64_t start = read_signed(bytes, type.width);
        int64_t end = read_signed(bytes + type.width, type.width);
        if (start < 0 || end < start ||
            end > read_signed(cell(type, array, array->length), type.width)) {
            return NULL;
        }
        *length = (size_t)(end - start);
        return end == start        ? ""
               : array->buffers[2] ? (const char *)array->buffers[2] + start
                                   : NULL;
    }
    if (cv_arrow_is_long(type)) {
        write_whole(read_whole(type, bytes), label);
    } else {
        *label = cv_value_label(type.kind, cv_arrow_number(type, array, i));
    }
    *length = strlen(label->text);
    return label->text;
}
