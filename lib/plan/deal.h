/* Dealing rows, or whole clusters, into folds. */
#ifndef CV_PLAN_DEAL_H
#define CV_PLAN_DEAL_H

#include "data/cohort.h"
#include "numeric/random.h"

#define CV_MAX_STRATA 4

/* What a split keeps whole: the clusters if there are any, else the rows. */
typedef struct cv_units {
    int64_t rows;
    const int32_t *unit_of_row; /* -1 for a row that is absent */
    int32_t count;
    int32_t strata;         /* 1, the outcome's statuses, or the quarters of a continuous one */
    const uint8_t *stratum; /* per unit: the rarest that it has */
    const double *patients; /* [unit * strata + stratum]; NULL if each unit is one patient */
} cv_units;

/* Rows where `weight` is 0 are absent, and NULL stands for ones. `order`, unless NULL, lists the
 * rows in the order that numbers them. */
calibval_status cv_units_create(cv_work *work, const cv_outcome *outcome, const double *weight,
                                const cv_row *order, bool stratify, cv_units *units);

/* How many units have a patient of the stratum. */
int32_t cv_units_in_stratum(const cv_units *units, int32_t stratum);

/* The folds to make: `count` equal ones or, if `held_out` is above 0, two of which the second has
 * that share. */
typedef struct cv_shares {
    int32_t count;
    double held_out;
} cv_shares;

/* Deals the shuffled units like cards, one stratum after another, so that the folds have equal
 * numbers of units from each. `fold` has an entry per unit. Leaves nothing in the arena. */
calibval_status cv_deal(cv_work *work, const cv_units *units, cv_shares shares, cv_random *random,
                        int32_t *fold);

/* Evens out the folds' patients in each stratum where units differ in size, and empties no fold.
 * Leaves nothing in the arena. */
calibval_status cv_balance(cv_work *work, const cv_units *units, cv_shares shares,
                           cv_random *random, int32_t *fold);

#endif
