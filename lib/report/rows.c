#include "report/rows.h"

#include <math.h>

enum { MOST_KEYS = 8 };

bool cv_name_among(const char *name, const char *names)
{
    size_t length = name ? strlen(name) : 0;
    while (length > 0 && *names) {
        size_t word = strcspn(names, " ");
        if (word == length && memcmp(name, names, length) == 0) {
            return true;
        }
        names += word + (names[word] == ' ');
    }
    return false;
}

cv_rows cv_rows_of(const calibval_result *result, const char *name)
{
    const calibval_table *table = calibval_result_find_table(result, name);
    return (cv_rows){table, NULL, table ? calibval_table_row_count(table) : 0};
}

double cv_rows_number(cv_rows rows, const char *column, int64_t i)
{
    return i >= 0 && i < rows.count ? cv_table_number(rows.table, column, cv_rows_at(rows, i))
                                    : NAN;
}

const char *cv_rows_text(cv_rows rows, const char *column, int64_t i)
{
    return i >= 0 && i < rows.count ? cv_table_text(rows.table, column, cv_rows_at(rows, i)) : NULL;
}

bool cv_rows_have(cv_rows rows, const char *column)
{
    int32_t at = calibval_table_find_column(rows.table, column);
    const double *numbers = calibval_table_numbers(rows.table, at);
    const char *const *texts = calibval_table_texts(rows.table, at);
    for (int64_t i = 0; at >= 0 && i < rows.count; i++) {
        int64_t row = cv_rows_at(rows, i);
        if (texts ? texts[row] != NULL : !isnan(numbers[row])) {
            return true;
        }
    }
    return false;
}

int64_t cv_rows_find(cv_rows rows, const char *column, const char *text)
{
    for (int64_t i = 0; i < rows.count; i++) {
        if (cv_text_is(cv_rows_text(rows, column, i), text)) {
            return i;
        }
    }
    return -1;
}

/* The key columns that two tables share. */
typedef struct key_columns {
    int32_t count;
    const double *numbers[2][MOST_KEYS];
    const char *const *texts[2][MOST_KEYS];
} key_columns;

static key_columns shared_keys(const calibval_table *a, const calibval_table *b, const char *keys)
{
    key_columns shared = {0};
    for (int32_t i = 0; i < calibval_table_column_count(a) && shared.count < MOST_KEYS; i++) {
        const char *name = calibval_table_column_name(a, i);
        int32_t j = cv_name_among(name, keys) ? calibval_table_find_column(b, name) : -1;
        if (j >= 0) {
            shared.numbers[0][shared.count] = calibval_table_numbers(a, i);
            shared.numbers[1][shared.count] = calibval_table_numbers(b, j);
            shared.texts[0][shared.count] = calibval_table_texts(a, i);
            shared.texts[1][shared.count++] = calibval_table_texts(b, j);
        }
    }
    return shared;
}

static double key_number(const key_columns *keys, int32_t side, int32_t key, int64_t row)
{
    return keys->numbers[side][key] ? keys->numbers[side][key][row] : NAN;
}

static const char *key_text(const key_columns *keys, int32_t side, int32_t key, int64_t row)
{
    return keys->texts[side][key] ? keys->texts[side][key][row] : NULL;
}

static bool keys_agree(const key_columns *keys, int64_t a, int64_t b)
{
    for (int32_t key = 0; key < keys->count; key++) {
        double x = key_number(keys, 0, key, a);
        double y = key_number(keys, 1, key, b);
        if ((x != y && !(isnan(x) && isnan(y))) ||
            !cv_text_is(key_text(keys, 0, key, a), key_text(keys, 1, key, b))) {
            return false;
        }
    }
    return true;
}

bool cv_rows_agree(cv_rows a, int64_t i, cv_rows b, int64_t j, const char *keys)
{
    key_columns shared = shared_keys(a.table, b.table, keys);
    return keys_agree(&shared, cv_rows_at(a, i), cv_rows_at(b, j));
}

void *cv_scratch_allocate(cv_scratch *scratch, int64_t count, size_t size)
{
    void *memory = cv_arena_allocate_zeroed(&scratch->arena, count, size);
    scratch->failed |= !memory;
    return memory;
}

const char *cv_scratch_format(cv_scratch *scratch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = cv_format_list(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = cv_scratch_allocate(scratch, length + 1LL, 1);
    if (!text || length < 0) {
        return "";
    }
    va_start(arguments, format);
    cv_format_list(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

cv_rows cv_rows_where(cv_scratch *scratch, cv_rows rows, const char *column, const char *names)
{
    int64_t *kept = cv_scratch_allocate(scratch, rows.count, sizeof *kept);
    int64_t count = 0;
    for (int64_t i = 0; kept && i < rows.count; i++) {
        if (cv_name_among(cv_rows_text(rows, column, i), names)) {
            kept[count++] = cv_rows_at(rows, i);
        }
    }
    return (cv_rows){rows.table, kept, count};
}

cv_rows cv_rows_like(cv_scratch *scratch, cv_rows rows, cv_rows other, int64_t j, const char *keys)
{
    key_columns shared = shared_keys(rows.table, other.table, keys);
    /* Rows that agree tend to be neighbours, so room for those between the ends wastes little. */
    int64_t first = 0;
    int64_t end = j < other.count ? rows.count : 0;
    while (first < end && !keys_agree(&shared, cv_rows_at(rows, first), cv_rows_at(other, j))) {
        first++;
    }
    while (first < end && !keys_agree(&shared, cv_rows_at(rows, end - 1), cv_rows_at(other, j))) {
        end--;
    }
    int64_t *kept = cv_scratch_allocate(scratch, end - first, sizeof *kept);
    int64_t count = 0;
    for (int64_t i = first; kept && i < end; i++) {
        if (keys_agree(&shared, cv_rows_at(rows, i), cv_rows_at(other, j))) {
            kept[count++] = cv_rows_at(rows, i);
        }
    }
    return (cv_rows){rows.table, kept, count};
}

/* FNV-1a. */
static uint64_t keys_hash(const key_columns *keys, int64_t row)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (int32_t key = 0; key < keys->count; key++) {
        double number = key_number(keys, 0, key, row) + 0.0;
        const char *text = key_text(keys, 0, key, row);
        const char *bytes = text ? text : (const char *)&number;
        size_t length = text ? strlen(text) : isnan(number) ? 0 : sizeof number;
        for (size_t i = 0; i < length; i++) {
            hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
        }
    }
    return hash ^ hash >> 32;
}

cv_groups cv_rows_group(cv_scratch *scratch, cv_rows rows, const char *keys)
{
    key_columns shared = shared_keys(rows.table, rows.table, keys);
    int64_t slot_count = 2 * rows.count + 1;
    int64_t *slots = cv_scratch_allocate(scratch, slot_count, sizeof *slots); /* a row, from 1 */
    int64_t *group_of = cv_scratch_allocate(scratch, rows.count, sizeof *group_of);
    int64_t *sorted = cv_scratch_allocate(scratch, rows.count, sizeof *sorted);
    int64_t count = 0;
    for (int64_t i = 0; slots && group_of && i < rows.count; i++) {
        int64_t row = cv_rows_at(rows, i);
        uint64_t slot = keys_hash(&shared, row) % (uint64_t)slot_count;
        while (slots[slot] && !keys_agree(&shared, row, cv_rows_at(rows, slots[slot] - 1))) {
            slot = (slot + 1) % (uint64_t)slot_count;
        }
        group_of[i] = slots[slot] ? group_of[slots[slot] - 1] : count++;
        slots[slot] = i + 1;
    }
    cv_rows *groups = cv_scratch_allocate(scratch, count, sizeof *groups);
    if (!slots || !group_of || !sorted || !groups) {
        return (cv_groups){0};
    }
    for (int64_t i = 0; i < rows.count; i++) {
        groups[group_of[i]].count++;
    }
    int64_t *next = slots;
    for (int64_t group = 0, start = 0; group < count; start += groups[group++].count) {
        groups[group].table = rows.table;
        groups[group].numbers = sorted + start;
        next[group] = start;
    }
    for (int64_t i = 0; i < rows.count; i++) {
        sorted[next[group_of[i]]++] = cv_rows_at(rows, i);
    }
    return (cv_groups){groups, count};
}
