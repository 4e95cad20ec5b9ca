/* A radix sort on short keys. The values' range is cut into many more buckets than there are
 * values, two counting passes order the buckets, and the few buckets that are left out of order
 * are then sorted in the same way on their own range. */
#include "numeric/sort.h"

#include <math.h>
#include <string.h>

#include "numeric/sort_kernels.h"
#include "numeric/vector.h"

enum {
    INSERTION_LIMIT = 24,
    CACHE_LIMIT =
        1 << 17, /* more values than this are first split into ranges that fit the cache */
    MOST_DIGIT_BITS = 11,
    ROW_BITS = 32 - MOST_DIGIT_BITS
};

typedef struct range {
    const double *values;
    int64_t count;
    int depth;
    cv_row *order;
    double *sorted;
} range;

static void insertion_sort(double *values, cv_row *rows, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        double value = values[i];
        cv_row row = rows[i];
        int64_t j = i;
        for (; j > 0 && values[j - 1] > value; j--) {
            values[j] = values[j - 1];
            rows[j] = rows[j - 1];
        }
        values[j] = value;
        rows[j] = row;
    }
}

/* Keys below 2^bits. Values that span orders of magnitude, such as risks, are keyed by their bits,
 * which is nearly by their logarithm. So is every other level of the recursion, which bounds its
 * depth: each such level settles `bits` of the 64. */
static void make_keys(const cv_work *work, const range *self, double least, double greatest,
                      int bits, uint32_t *keys)
{
    const cv_sort_kernels *kernels = cv_sort_kernels_for(work);
    double scale = ((1 << bits) - 1) / (greatest - least);
    if (self->depth % 2 == 0 && isfinite(scale) && scale > 0 &&
        !(least > 0 && greatest > 16 * least)) {
        kernels->linear_keys(self->values, self->count, least, scale, keys);
    } else {
        int width = 64 - __builtin_clzll(cv_ordered_bits(greatest) - cv_ordered_bits(least));
        kernels->bit_keys(self->values, self->count, cv_ordered_bits(least),
                          CV_MAX(width - bits, 0), keys);
    }
}

static void counts_to_starts(uint32_t *counts, uint32_t length)
{
    for (uint32_t i = 0, total = 0; i < length; i++) {
        uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
}

/* NOLINTBEGIN(misc-no-recursion): see make_keys for the bound */
static calibval_status sort_range(cv_work *work, const range *self);

/* Sorts one bucket of a range where it stands. */
static calibval_status sort_bucket(cv_work *work, const range *outer, int64_t first, int64_t count)
{
    double *values = outer->sorted + first;
    cv_row *rows = outer->order + first;
    if (count <= INSERTION_LIMIT) {
        insertion_sort(values, rows, count);
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    range inner = {.values = values, .count = count, .depth = outer->depth + 1};
    CV_NEW(&work->arena, inner.order, count);
    CV_NEW(&work->arena, inner.sorted, count);
    CV_TRY(sort_range(work, &inner));
    for (int64_t i = 0; i < count; i++) {
        inner.order[i] = rows[inner.order[i]];
    }
    memcpy(rows, inner.order, count * sizeof *rows);
    memcpy(values, inner.sorted, count * sizeof *values);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status sort_large(cv_work *work, const range *self, const uint32_t *keys, int bits)
{
    uint32_t *ends;
    CV_NEW_ZEROED(&work->arena, ends, 1 << bits);
    const double *values = self->values;
    double *sorted = self->sorted;
    cv_row *order = self->order;
    int64_t count = self->count;
    for (int64_t i = 0; i < count; i++) {
        ends[keys[i]]++;
    }
    counts_to_starts(ends, 1U << bits);
    for (int64_t i = 0; i < count; i++) {
        uint32_t at = ends[keys[i]]++;
        __builtin_prefetch(sorted + at + 8, 1);
        __builtin_prefetch(order + at + 16, 1);
        sorted[at] = values[i];
        order[at] = (cv_row)i;
    }
    for (uint32_t bucket = 0, first = 0; bucket < 1U << bits; first = ends[bucket++]) {
        CV_TRY(sort_bucket(work, self, first, ends[bucket] - first));
    }
    return CALIBVAL_OK;
}

static calibval_status sort_small(cv_work *work, const range *self, const uint32_t *keys, int digit)
{
    const uint32_t length = 1U << digit;
    const int64_t count = self->count;
    cv_row *order = self->order;
    uint32_t *low;
    uint32_t *staged;
    CV_NEW_ZEROED(&work->arena, low, 2 * length);
    CV_NEW(&work->arena, staged, count);
    uint32_t *high = low + length;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        uint32_t key = keys[i];
        low[key & (length - 1)]++;
        high[key >> digit]++;
    }
    counts_to_starts(low, length);
    counts_to_starts(high, length);
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        uint32_t key = keys[i];
        staged[low[key & (length - 1)]++] = (key >> digit) << ROW_BITS | (uint32_t)i;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        uint32_t entry = staged[i];
        order[high[entry >> ROW_BITS]++] = (cv_row)(entry & ((1U << ROW_BITS) - 1));
    }
    cv_vector_kernels_for(work)->gather(self->values, order, count, self->sorted);

    cv_row *descents = (cv_row *)staged;
    int64_t descent_count = cv_sort_kernels_for(work)->descents(self->sorted, count, descents);
    for (int64_t d = 0, end = 0; d < descent_count; d++) {
        if (descents[d] < end) {
            continue;
        }
        uint32_t key = keys[order[descents[d]]];
        int64_t first = descents[d] - 1;
        for (end = first + 2; end < count && keys[order[end]] == key; end++) {
        }
        for (; first > 0 && keys[order[first - 1]] == key; first--) {
        }
        CV_TRY(sort_bucket(work, self, first, end - first));
    }
    return CALIBVAL_OK;
}

static calibval_status sort_range(cv_work *work, const range *self)
{
    int64_t count = self->count;
    double least;
    double greatest;
    cv_vector_kernels_for(work)->range(self->values, count, &least, &greatest);
    if (count <= INSERTION_LIMIT || !(least < greatest)) {
        for (int64_t i = 0; i < count; i++) {
            self->order[i] = (cv_row)i;
            self->sorted[i] = self->values[i];
        }
        insertion_sort(self->sorted, self->order, least < greatest ? count : 0);
        return CALIBVAL_OK;
    }
    uint32_t *keys;
    CV_NEW(&work->arena, keys, count);
    int count_bits = 64 - __builtin_clzll((uint64_t)count);
    if (count > CACHE_LIMIT) {
        int bits = CV_MIN(count_bits - 11, MOST_DIGIT_BITS);
        make_keys(work, self, least, greatest, bits, keys);
        return sort_large(work, self, keys, bits);
    }
    int digit = CV_MIN((count_bits + 6) / 2, MOST_DIGIT_BITS);
    make_keys(work, self, least, greatest, 2 * digit, keys);
    return sort_small(work, self, keys, digit);
}
/* NOLINTEND(misc-no-recursion) */

calibval_status cv_sort_order(cv_work *work, const double *values, int64_t count, cv_row *order,
                              double *sorted)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    range whole = {.values = values, .count = count, .order = order, .sorted = sorted};
    if (!sorted || sorted == values) {
        CV_NEW(&work->arena, whole.sorted, count);
    }
    CV_TRY(sort_range(work, &whole));
    if (sorted && sorted == values) {
        memcpy(sorted, whole.sorted, count * sizeof *sorted);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
