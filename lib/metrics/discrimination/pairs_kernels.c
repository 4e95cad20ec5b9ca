#include "metrics/discrimination/pairs.h"
#include "numeric/simd.h"

enum {
    BLOCK = 16, /* rows that ask together */
    BLOCK_VECTORS = BLOCK / CV_LANES,
    AHEAD = 16 /* how many rows ahead a leaf is fetched */
};

/* Read from position 15 - child, these give the share of an entry's weight that each of a node's
 * children has below it. At a leaf, a tie counts half. */
static const double shares[2][2 * CV_TREE_WIDTH] = {
    {[CV_TREE_WIDTH - 1] = 0.5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
    {[CV_TREE_WIDTH - 1] = 0.0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}};

CV_INLINE void tree_enter(double *const *tree, int levels, uint32_t rank, cv_vec weight)
{
#pragma GCC unroll 8
    for (int level = 0; level < levels; level++, rank >>= CV_TREE_BITS) {
        uint32_t child = rank % CV_TREE_WIDTH;
        double *node = tree[level] + (rank - child);
        const double *share = shares[level > 0] + (CV_TREE_WIDTH - 1 - child);
#pragma GCC unroll 8
        for (int i = 0; i < CV_TREE_WIDTH; i += CV_LANES) {
            cv_store(node + i, CV_LANES,
                     cv_fma(cv_load(share + i, CV_LANES), weight, cv_load(node + i, CV_LANES)));
        }
    }
}

CV_INLINE double tree_below(double *const *tree, int levels, uint32_t rank)
{
    double below = tree[0][rank];
#pragma GCC unroll 8
    for (int level = 1; level < levels; level++) {
        below += tree[level][rank >> (CV_TREE_BITS * level)];
    }
    return below;
}

/* A side in the order of the sweep. Turns and ranks are flipped so that, in either direction, a
 * pair is concordant when the entered row has the lower turn and the lower rank. */
typedef struct reader {
    const cv_row *rank;
    cv_row top_rank;
    bool backward;
    cv_sequence rows;
    const double *weight;
} reader;

CV_INLINE int64_t place_of(const reader *self, int64_t i)
{
    return self->backward ? self->rows.count - 1 - i : i;
}

CV_INLINE double turn_of(const reader *self, int64_t i)
{
    double turn = self->rows.turn[place_of(self, i)];
    return self->backward ? -turn : turn;
}

CV_INLINE cv_row rank_of(const reader *self, int64_t i)
{
    cv_row rank = self->rank[self->rows.row[place_of(self, i)]];
    return self->backward ? rank : self->top_rank - rank;
}

CV_INLINE double weight_of(const reader *self, int64_t i)
{
    return self->weight[self->rows.row[place_of(self, i)]];
}

/* Each block of asking rows reads the tree, which holds the rows that precede them all. The rows
 * that precede only some are compared with the whole block as they enter the tree. So nothing
 * branches on a row's status, which no processor could foresee. */
CV_INLINE cv_pair_sum sweep_with(const cv_pair_sweep *job, int levels, bool backward)
{
    const reader entered = {job->rank, job->top_rank, backward, *job->entered->rows,
                            job->entered->weight};
    const reader asking = {job->rank, job->top_rank, backward, *job->asking->rows,
                           job->asking->weight};
    const bool large = levels > 4; /* the leaves outgrow the nearer caches */
    double *tree[CV_TREE_MOST_LEVELS];
    memcpy(tree, job->tree, sizeof tree);
    cv_pair_sum *slope = job->asking->slope;
    cv_vec sum_concordant = {0};
    cv_vec sum_comparable = {0};
    double in_tree = 0;
    int64_t next = 0;

    for (int64_t first = 0; first < asking.rows.count; first += BLOCK) {
        int count = (int)CV_MIN(BLOCK, asking.rows.count - first);
        double rank[BLOCK] = {0};
        double turn[BLOCK] = {0};
        double weight[BLOCK] = {0};
        double below[BLOCK] = {0};
        for (int i = 0; i < count; i++) {
            cv_row own = rank_of(&asking, first + i);
            rank[i] = own;
            turn[i] = turn_of(&asking, first + i);
            weight[i] = weight_of(&asking, first + i);
            below[i] = tree_below(tree, levels, own);
            if (large && first + i + AHEAD < asking.rows.count) {
                __builtin_prefetch(tree[0] + rank_of(&asking, first + i + AHEAD));
            }
        }
        cv_vec concordant[BLOCK_VECTORS];
        cv_vec comparable[BLOCK_VECTORS];
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            concordant[v] = cv_splat(0);
            comparable[v] = cv_splat(in_tree);
        }
        for (; next < entered.rows.count && turn_of(&entered, next) < turn[count - 1]; next++) {
            cv_row own = rank_of(&entered, next);
            cv_vec own_weight = cv_splat(weight_of(&entered, next));
            cv_vec own_turn = cv_splat(turn_of(&entered, next));
#pragma GCC unroll 8
            for (int v = 0; v < BLOCK_VECTORS; v++) {
                cv_vec paired = cv_select(own_turn < cv_load(turn + v * CV_LANES, CV_LANES),
                                          own_weight, cv_splat(0));
                cv_vec gap = cv_load(rank + v * CV_LANES, CV_LANES) - (own - 0.5);
                cv_vec share = cv_min(cv_max(gap, cv_splat(0)), cv_splat(1));
                concordant[v] = cv_fma(paired, share, concordant[v]);
                comparable[v] += paired;
            }
            tree_enter(tree, levels, own, own_weight);
            in_tree += own_weight[0];
            if (large && next + AHEAD < entered.rows.count) {
                double *leaf = tree[0] + (rank_of(&entered, next + AHEAD) & -CV_TREE_WIDTH);
                __builtin_prefetch(leaf, 1);
                __builtin_prefetch(leaf + CV_TREE_WIDTH / 2, 1);
            }
        }
        double paired[BLOCK];
#pragma GCC unroll 8
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            cv_vec own_weight = cv_load(weight + v * CV_LANES, CV_LANES);
            concordant[v] += cv_load(below + v * CV_LANES, CV_LANES);
            sum_concordant = cv_fma(own_weight, concordant[v], sum_concordant);
            sum_comparable = cv_fma(own_weight, comparable[v], sum_comparable);
            cv_store(below + v * CV_LANES, CV_LANES, concordant[v]);
            cv_store(paired + v * CV_LANES, CV_LANES, comparable[v]);
        }
        for (int i = 0; slope && i < count; i++) {
            slope[place_of(&asking, first + i)] = (cv_pair_sum){below[i], paired[i]};
        }
    }
    return (cv_pair_sum){cv_total(sum_concordant), cv_total(sum_comparable)};
}

/* The forward sweep is the one that resampling repeats, so its usual depths are unrolled. */
static cv_pair_sum sweep(const cv_pair_sweep *job)
{
    if (job->backward) {
        return sweep_with(job, job->levels, true);
    }
    switch (job->levels) {
    case 3:
        return sweep_with(job, 3, false);
    case 4:
        return sweep_with(job, 4, false);
    case 5:
        return sweep_with(job, 5, false);
    default:
        return sweep_with(job, job->levels, false);
    }
}

CV_DEFINE_KERNELS(cv_pair_kernels) = {sweep};
