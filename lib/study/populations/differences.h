/* Differences between subgroups. */
#ifndef CV_STUDY_POPULATIONS_DIFFERENCES_H
#define CV_STUDY_POPULATIONS_DIFFERENCES_H

#include "study/populations/strata.h"

typedef struct cv_level_pair {
    int32_t level;
    int32_t versus;
} cv_level_pair;

/* Whether some cluster has rows in more than one level. */
calibval_status cv_clusters_span(cv_work *work, const cv_outcome *outcome, const int32_t *codes,
                                 bool *span);

/* Adds the table subgroup_differences for assessed strata, whose rows have these `codes`. Pairs
 * with the same `versus` should be next to each other. */
calibval_status cv_add_differences(cv_work *work, const cv_strata *strata, const int32_t *codes,
                                   const cv_level_pair *pairs, int32_t pair_count);

#endif
