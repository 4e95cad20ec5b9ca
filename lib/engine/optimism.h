/* The bootstrap's refits: each resample's model is measured on that resample, on the original
 * data and, for the .632 methods, on the rows that the resample left out. */
#ifndef CV_ENGINE_OPTIMISM_H
#define CV_ENGINE_OPTIMISM_H

#include "engine/spread.h"
#include "metrics/evaluate.h"
#include "model/learner.h"
#include "plan/bootstrap.h"

typedef enum cv_side { CV_TRAINING, CV_TEST, CV_OUT_OF_BAG } cv_side;

/* One horizon's share of the work. Its values are in the slots of cv_evaluation_slots. */
typedef struct cv_optimism_horizon {
    cv_request request;
    cv_sample apparent; /* its timeline serves every resample */
    int64_t first_value;
    int64_t slot_count;
    cv_row *apparent_at; /* each cohort row's place in `apparent`; with `spread`, for instability */
    cv_spread spread;    /* in the order of `apparent` */
} cv_optimism_horizon;

typedef struct cv_optimism {
    const cv_learner *learner;
    const cv_bootstrap *plan;
    int64_t resamples;
    bool out_of_bag;
    bool instability;
    cv_optimism_horizon *horizons; /* the caller sets each one's request and apparent sample */

    double *values;
    int64_t value_count; /* per resample, of which the first are its fit's facts */
} cv_optimism;

calibval_status cv_optimism_run(cv_work *work, cv_optimism *self);

/* One slot of one resample; NaN if it is withheld there. */
static inline double cv_optimism_value(const cv_optimism *self, const cv_optimism_horizon *horizon,
                                       int64_t resample, cv_side side, int64_t slot)
{
    return self->values[resample * self->value_count + horizon->first_value +
                        side * horizon->slot_count + slot];
}

#endif
