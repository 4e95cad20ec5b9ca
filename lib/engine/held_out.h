/* One round of cross-validation: each fold predicted by a fit that never saw it. */
#ifndef CV_ENGINE_HELD_OUT_H
#define CV_ENGINE_HELD_OUT_H

#include "engine/fit_facts.h"
#include "plan/folds.h"

typedef struct cv_held_out {
    const int32_t *fold;         /* per row, as in cv_fold_plan */
    const cv_row *rows;          /* fold after fold, ascending within each */
    const cv_row *start;         /* per fold and one more: its first place in `rows` */
    cv_fit_state *state;         /* per fold */
    cv_predictions *predictions; /* per horizon; NaN in rows that no fit predicted */
    int32_t failed;              /* folds, like the next */
    int32_t separated;
} cv_held_out;

/* `facts` gets those of each fold's fit, one after another. */
calibval_status cv_hold_out(cv_work *work, const cv_learner *learner, const cv_fold_plan *plan,
                            int32_t repeat, double *facts, cv_held_out *held_out);

#endif
