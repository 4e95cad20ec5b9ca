/* The vector passes of the sort. */
#ifndef CV_NUMERIC_SORT_KERNELS_H
#define CV_NUMERIC_SORT_KERNELS_H

#include "numeric/dispatch.h"

typedef struct cv_sort_kernels {
    /* Keys that never fall as the values rise: (x - least) * scale, rounded down. */
    void (*linear_keys)(const double *x, int64_t count, double least, double scale, uint32_t *keys);

    /* The same from the bits: (cv_ordered_bits(x) - least) >> shift. */
    void (*bit_keys)(const double *x, int64_t count, uint64_t least, int shift, uint32_t *keys);

    /* Writes each position whose value is below the one before it, and returns how many. */
    int64_t (*descents)(const double *x, int64_t count, cv_row *positions);
} cv_sort_kernels;

CV_DECLARE_KERNELS(cv_sort_kernels)

/* An integer in the order of the doubles, with both zeros alike. */
static inline uint64_t cv_ordered_bits(double x)
{
    union {
        double number;
        uint64_t bits;
    } value = {.number = x + 0.0};
    return value.bits ^ ((0 - (value.bits >> 63)) | (uint64_t)1 << 63);
}

#endif
