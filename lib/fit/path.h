/* Penalised fits that follow lambda downwards together, one for each inner fold, so that a pass
 * over the design serves them all. Each is a proximal Newton iteration. */
#ifndef CV_FIT_PATH_H
#define CV_FIT_PATH_H

#include "fit/family.h"

typedef struct cv_point {
    double *coefficients;
    double *gradient;
    double log_likelihood;
    double held_out; /* the log-likelihood of the whole sample, less that of the rows trained on */
} cv_point;

typedef struct cv_path {
    int32_t fold;  /* whose rows it leaves out, or -1 */
    double total;  /* the weight of the rest */
    double *scale; /* each column's standard deviation there; 0 for the intercept */
    bool *left_out;
    cv_point at;
    cv_point trial;      /* once settled, its coefficients are the solution */
    double *information; /* near `at`; exact there if `fresh` */
    bool fresh;
    bool settled;
} cv_path;

typedef struct cv_paths {
    const cv_problem *problem;
    const double *weight; /* may be NULL */
    const int32_t *fold;  /* per row; NULL without folds */
    double alpha;
    cv_path *whole; /* leaves out nothing */
} cv_paths;

/* Makes `count` paths at `start`: the whole sample's if self->whole is NULL, which it then sets,
 * and else those of the folds. `excluded` may be NULL. */
calibval_status cv_paths_create(cv_work *work, cv_paths *self, const bool *excluded,
                                const double *start, int32_t count, cv_path **paths);

/* Steps until each path's next step d has d' information d below `tolerance`, or for `limit` steps.
 * Leaves nothing in the arena. */
calibval_status cv_paths_solve(cv_work *work, const cv_paths *self, cv_path *paths, int32_t count,
                               double lambda, double tolerance, int32_t limit);

#endif
