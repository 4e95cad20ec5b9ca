/* One sample's fit under a penalty or selection, every step repeated. */
#ifndef CV_MODEL_RECIPE_H
#define CV_MODEL_RECIPE_H

#include "fit/newton.h"

typedef struct cv_recipe {
    cv_penalty penalty;
    double lambda; /* NaN to tune it by inner cross-validation */
    double alpha;
    int32_t inner_folds;
    uint64_t seed;
    bool backward;
    int32_t term_count;
    const int32_t *term_of_column; /* -1 for the intercept */
    const bool
        *contains; /* [a * term_count + b]: b is a part of interaction a, so stays while a does */
} cv_recipe;

/* Whether the fit is plain maximum likelihood, which cv_batch_fit does faster. */
static inline bool cv_recipe_is_plain(const cv_recipe *recipe)
{
    return recipe->penalty == CV_PENALTY_NONE && !recipe->backward;
}

/* Fits to `weight`, which may be NULL. Inner folds keep a row's copies and the outcome's clusters
 * whole, and depend on the seed and `sample_number` alone. `start` may be NULL. Selection marks
 * the columns that it removes in fit->left_out. */
calibval_status cv_recipe_fit(cv_work *work, const cv_recipe *recipe, const cv_problem *problem,
                              const cv_outcome *outcome, const double *weight,
                              int64_t sample_number, const cv_fit *start, cv_fit *fit);

#endif
