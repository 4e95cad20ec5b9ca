#include "metrics/discrimination/pairs.h"

static calibval_status sweep(cv_work *work, const cv_sample *sample, bool backward, cv_pairs *pairs)
{
    cv_pair_sweep job = {.rank = sample->rank,
                         .top_rank = (cv_row)CV_MAX(sample->rank_count - 1, 0),
                         .backward = backward,
                         .entered = backward ? &pairs->later : &pairs->earlier,
                         .asking = backward ? &pairs->earlier : &pairs->later};
    cv_mark mark = cv_arena_mark(&work->arena);
    int64_t top = job.top_rank;
    do {
        CV_NEW_ZEROED(&work->arena, job.tree[job.levels], (top | (CV_TREE_WIDTH - 1)) + 1);
        job.levels++;
        top >>= CV_TREE_BITS;
    } while (top > 0);
    pairs->sum = cv_pair_kernels_for(work)->sweep(&job);
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

calibval_status cv_pairs_count(cv_work *work, const cv_sample *sample, bool slopes, cv_pairs *pairs)
{
    pairs->earlier.slope = NULL;
    pairs->later.slope = NULL;
    if (slopes) {
        CV_NEW(&work->arena, pairs->earlier.slope, pairs->earlier.rows->count);
        CV_NEW(&work->arena, pairs->later.slope, pairs->later.rows->count);
        CV_TRY(sweep(work, sample, true, pairs));
    }
    return sweep(work, sample, false, pairs);
}
