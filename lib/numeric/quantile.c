#include "numeric/quantile.h"

#include <math.h>

#include "numeric/sort.h"

/* Walks up sorted values as if each stood there as often as its weight says. */
typedef struct copies {
    const double *sorted;
    const double *weight;
    int64_t last; /* the last row that has weight */
    int64_t row;
    double through; /* the weight up to and including `row` */
} copies;

/* The copy at `position`, from 1. A fractional weight holds the positions whose middle it spans. */
static double copy_at(copies *self, double position)
{
    if (!self->weight) {
        return self->sorted[(int64_t)position - 1];
    }
    while (self->row < self->last && self->through < position - 0.5) {
        self->through += self->weight[++self->row];
    }
    return self->sorted[self->row];
}

static double interpolate(double low, double high, double fraction)
{
    return fraction > 0 && low != high ? (1 - fraction) * low + fraction * high : low;
}

void cv_quantiles_sorted(const double *sorted, const double *weight, int64_t count,
                         const double *probabilities, int32_t wanted, double *quantiles)
{
    int64_t first = 0;
    int64_t last = count - 1;
    double total = weight ? 0 : (double)count;
    if (weight) {
        while (first <= last && weight[first] == 0) {
            first++;
        }
        while (first <= last && weight[last] == 0) {
            last--;
        }
        for (int64_t i = first; i <= last; i++) {
            total += weight[i];
        }
    }
    copies low = {sorted, weight, last, first, weight && first <= last ? weight[first] : 0};
    copies high = low;
    for (int32_t k = 0; k < wanted; k++) {
        if (first > last) {
            quantiles[k] = NAN;
        } else if (probabilities[k] <= 0 || probabilities[k] >= 1) {
            quantiles[k] = sorted[probabilities[k] <= 0 ? first : last];
        } else {
            double position = 1 + fmax(total - 1, 0) * probabilities[k];
            double below = copy_at(&low, floor(position));
            high = high.row < low.row ? low : high;
            quantiles[k] =
                interpolate(below, copy_at(&high, ceil(position)), position - floor(position));
        }
    }
}

calibval_status cv_quantiles(cv_work *work, const double *values, const double *weight,
                             int64_t count, const double *probabilities, int32_t wanted,
                             double *quantiles)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_row *order;
    double *sorted;
    double *sorted_weight = NULL;
    CV_NEW(&work->arena, order, count);
    CV_NEW(&work->arena, sorted, count);
    CV_TRY(cv_sort_order(work, values, count, order, sorted));
    if (weight) {
        CV_NEW(&work->arena, sorted_weight, count);
        for (int64_t i = 0; i < count; i++) {
            sorted_weight[i] = weight[order[i]];
        }
    }
    cv_quantiles_sorted(sorted, sorted_weight, count, probabilities, wanted, quantiles);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
