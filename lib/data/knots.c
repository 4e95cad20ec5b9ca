#include "data/knots.h"

#include <math.h>

#include "data/formula.h"
#include "numeric/quantile.h"
#include "numeric/sort.h"

#define HEAP_SHARE 0.05 /* of the rows at one value, from which it counts as a heap */
#define SMALL_SAMPLE 100

/* The distinct values in ascending order, with the weight of each. */
typedef struct tally {
    double *value;
    double *weight;
    int64_t count;
} tally;

static calibval_status make_tally(cv_work *work, const double *values, const double *weight,
                                  int64_t rows, tally *out)
{
    double *keys;
    cv_row *order;
    CV_NEW(&work->arena, keys, rows);
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, out->value, rows);
    CV_NEW_ZEROED(&work->arena, out->weight, rows);
    for (int64_t i = 0; i < rows; i++) {
        keys[i] = isnan(values[i]) ? INFINITY : values[i];
    }
    CV_TRY(cv_sort_order(work, keys, rows, order, out->value));
    out->count = 0;
    for (int64_t i = 0; i < rows && isfinite(out->value[i]); i++) {
        if (out->count == 0 || out->value[i] != out->value[out->count - 1]) {
            out->value[out->count++] = out->value[i];
        }
        out->weight[out->count - 1] += weight ? weight[order[i]] : 1;
    }
    return CALIBVAL_OK;
}

static double total_weight(const tally *values)
{
    double total = 0;
    for (int64_t i = 0; i < values->count; i++) {
        total += values->weight[i];
    }
    return total;
}

/* The fifth value from one end, where `step` is 1 or -1. */
static double fifth(const tally *values, int64_t step)
{
    int64_t at = step > 0 ? 0 : values->count - 1;
    double seen = values->weight[at];
    for (int64_t left = values->count - 1; left > 0 && seen < 5; left--) {
        at += step;
        seen += values->weight[at];
    }
    return values->value[at];
}

static void spread(const tally *values, const double *weight, double from, double to, int32_t count,
                   double *knots)
{
    double probabilities[CV_MAX_KNOTS];
    for (int32_t i = 0; i < count; i++) {
        probabilities[i] = count == 1 ? 0.5 : from + i * ((to - from) / (count - 1));
    }
    cv_quantiles_sorted(values->value, weight, values->count, probabilities, count, knots);
}

static int32_t sort_distinct(double *knots, int32_t count)
{
    for (int32_t i = 1; i < count; i++) {
        for (int32_t j = i; j > 0 && knots[j] < knots[j - 1]; j--) {
            double moved = knots[j];
            knots[j] = knots[j - 1];
            knots[j - 1] = moved;
        }
    }
    int32_t kept = 1;
    for (int32_t i = 1; i < count; i++) {
        if (knots[i] > knots[kept - 1]) {
            knots[kept++] = knots[i];
        }
    }
    return kept;
}

/* A heap at an end, such as many zeros, gets a knot at the value next to it, and the other knots
 * go by the values beyond. In a small sample the outer knots are the fifth values from the ends. */
static int32_t place_by_quantiles(const tally *all, double outer, int32_t count, double *knots)
{
    double heap = HEAP_SHARE * total_weight(all);
    bool smooth = all->count > 4;
    for (int64_t i = 1; i < all->count - 1; i++) {
        smooth &= all->weight[i] < heap;
    }
    int64_t low = smooth && all->weight[0] >= heap;
    int64_t high = smooth && all->weight[all->count - 1] >= heap;
    tally rest = {all->value + 2 * low, all->weight + 2 * low, all->count - 2 * (low + high)};
    int32_t inner = count - (int32_t)(low + high);
    knots[0] = all->value[1];
    knots[count - 1] = all->value[all->count - 2];
    spread(&rest, rest.weight, inner == 2 ? 0.5 : outer, 1 - outer, inner, knots + low);
    if (inner > 1 && total_weight(&rest) < SMALL_SAMPLE) {
        knots[0] = low ? knots[0] : fifth(&rest, 1);
        knots[count - 1] = high ? knots[count - 1] : fifth(&rest, -1);
    }
    return sort_distinct(knots, count);
}

calibval_status cv_knots_place(cv_work *work, const double *values, const double *weight,
                               int64_t rows, double *knots, int32_t *count)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    tally all;
    CV_TRY(make_tally(work, values, weight, rows, &all));
    int32_t wanted = *count;
    double outer = wanted > 6 ? 0.025 : wanted > 3 ? 0.05 : 0.1;
    if (all.count <= wanted) {
        int32_t ends = all.count >= 5;
        *count = (int32_t)all.count - 2 * ends;
        for (int32_t i = 0; i < *count; i++) {
            knots[i] = all.value[i + ends];
        }
    } else {
        *count = place_by_quantiles(&all, outer, wanted, knots);
        if (*count < 3) { /* ties have merged the quantiles: take those of the distinct values */
            spread(&all, NULL, outer, 1 - outer, wanted, knots);
            *count = sort_distinct(knots, wanted);
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
