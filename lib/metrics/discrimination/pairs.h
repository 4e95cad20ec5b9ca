/* Sums over pairs of rows, one earlier than the other, in n log n time. A pair counts the product
 * of its weights. It is concordant if the earlier row has the higher score, and half so if the
 * scores tie. Rows that have the same turn form no pair. */
#ifndef CV_METRICS_DISCRIMINATION_PAIRS_H
#define CV_METRICS_DISCRIMINATION_PAIRS_H

#include "metrics/sample.h"
#include "metrics/timeline.h"
#include "numeric/dispatch.h"

typedef struct cv_pair_sum {
    double concordant;
    double comparable;
} cv_pair_sum;

#define CV_NO_PAIRS "no pair of patients can be compared"

static inline double cv_pair_dot(cv_pair_sum a, cv_pair_sum b)
{
    return a.concordant * b.concordant + a.comparable * b.comparable;
}

/* concordant / comparable, where rounding may not keep it from 0 or 1, or carry it past. */
static inline double cv_pair_share(double concordant, double comparable)
{
    double share = concordant / comparable;
    return share < 1e-14 ? 0 : share > 1 - 1e-14 ? 1 : share;
}

typedef struct cv_pair_side {
    const cv_sequence *rows;
    const double *weight; /* per row of the sample */
    cv_pair_sum *slope;   /* out, per place in `rows`: d sum / d weight */
} cv_pair_side;

typedef struct cv_pairs {
    cv_pair_side earlier;
    cv_pair_side later;
    cv_pair_sum sum; /* out */
} cv_pairs;

/* Sets the sum and, if `slopes` is set, both sides' slopes. It is quickest when `earlier` is the
 * side with fewer rows. */
calibval_status cv_pairs_count(cv_work *work, const cv_sample *sample, bool slopes,
                               cv_pairs *pairs);

/* A tree of running totals over the ranks, with 16 children to a node. A node holds the weight
 * below each child, so a look-up reads one number per level and an entry adds to one node per
 * level, in a few vector operations. */
enum { CV_TREE_BITS = 4, CV_TREE_WIDTH = 1 << CV_TREE_BITS, CV_TREE_MOST_LEVELS = 8 };

typedef struct cv_pair_sweep {
    const cv_row *rank;
    cv_row top_rank;
    int32_t levels;
    double *tree[CV_TREE_MOST_LEVELS]; /* zeroed; the leaves first */
    bool backward;
    const cv_pair_side *entered; /* the earlier side, or the later one in a backward sweep */
    const cv_pair_side *asking;  /* the other, whose slope is set unless it is NULL */
} cv_pair_sweep;

typedef struct cv_pair_kernels {
    cv_pair_sum (*sweep)(const cv_pair_sweep *sweep);
} cv_pair_kernels;

CV_DECLARE_KERNELS(cv_pair_kernels)

#endif
