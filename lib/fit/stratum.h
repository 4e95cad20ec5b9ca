/* Who is at risk when, in one stratum. It depends on neither weights nor predictors. */
#ifndef CV_FIT_STRATUM_H
#define CV_FIT_STRATUM_H

#include "fit/hazard.h"
#include "fit/risk_set_kernels.h"

/* What counts as one of the tied events in Efron's rule. */
typedef enum cv_tie_count { CV_TIED_NONE, CV_TIED_COPIES, CV_TIED_ROWS } cv_tie_count;

/* For Fine-Gray: a row with a competing event, which stays in the later risk sets. */
typedef struct cv_competitor {
    cv_row row;
    cv_row censorings_before; /* steps of censoring strictly before its time */
} cv_competitor;

typedef struct cv_stratum {
    int64_t rows;
    const cv_row *source; /* each row's position in the outcome; NULL if it is its own */
    const double *time;
    double horizon;      /* infinite for none */
    int64_t rows_within; /* those that end by the horizon */
    cv_tie_count ties;
    cv_steps events;

    /* For Fine-Gray. With no competitors the model is Cox's, and the rest is not set. */
    int64_t competitor_count;
    const cv_competitor *competitors;
    cv_steps censorings;
    const cv_row *censorings_before;  /* per step of events: those strictly before it */
    const cv_row *competitors_before; /* the same */
} cv_stratum;

typedef struct cv_hazard_family {
    cv_family family;
    cv_stratum *strata;
    int32_t stratum_count;
} cv_hazard_family;

static inline const cv_hazard_family *cv_hazard_family_of(const cv_family *family)
{
    return (const cv_hazard_family *)family;
}

static inline int64_t cv_step_of(const cv_steps *steps, int64_t row)
{
    return steps->code[row] >> 1;
}

static inline bool cv_is_event(const cv_steps *steps, int64_t row)
{
    return steps->code[row] & 1;
}

/* The strata, or one that holds all the rows. */
calibval_status cv_strata_create(cv_work *work, const cv_hazard_setup *setup, cv_stratum **strata,
                                 int32_t *count);

/* The stratum's rows of `values`, which may be NULL: in place, or in the arena. */
calibval_status cv_stratum_read(cv_work *work, const cv_stratum *self, const double *values,
                                const double **own);

#endif
