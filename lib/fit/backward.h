/* Backward selection of whole terms by AIC, as R's step() does it. */
#ifndef CV_FIT_BACKWARD_H
#define CV_FIT_BACKWARD_H

#include "fit/newton.h"

typedef struct cv_term_layout {
    int32_t count;
    const int32_t *of_column; /* -1 for a column that always stays */
    const bool *contains;     /* [a * count + b]: b stays while a does; may be NULL */
} cv_term_layout;

/* The maximum-likelihood fit once no removal lowers AIC. Removed columns are marked as left out.
 * `weight` and `start` may be NULL. */
calibval_status cv_backward_fit(cv_work *work, const cv_problem *problem, const double *weight,
                                const cv_term_layout *terms, const double *start, cv_fit *fit);

#endif
