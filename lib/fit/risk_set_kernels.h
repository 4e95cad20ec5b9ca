/* The passes behind risk_sets.h.
 *
 * A step is a time with events; steps count from 1. A row's code is twice the last step at which it
 * is at risk, plus 1 if it is an event there. code[-1] is 0. Codes and arrays per step may be read
 * CV_RISK_SET_PADDING elements past their end. */
#ifndef CV_FIT_RISK_SET_KERNELS_H
#define CV_FIT_RISK_SET_KERNELS_H

#include "numeric/dispatch.h"

#define CV_RISK_SET_PADDING 8

/* How far a linear predictor may lie from its band's shift. */
#define CV_BAND_WIDTH 100.0

/* The times of one kind of event. */
typedef struct cv_steps {
    int64_t count;
    const uint32_t *code;
    const cv_row *first_row; /* per step */
} cv_steps;

/* Whole steps whose relative hazards are on one scale, exp(linear - shift). */
typedef struct cv_band {
    int64_t first_row;
    int64_t end_row;
    int64_t first_step;
    int64_t end_step;
    double shift;
} cv_band;

/* Sums per step: over its risk set, and over its events. */
typedef struct cv_step_sums {
    double *at_risk;
    double *failing;
} cv_step_sums;

/* Per step, the weight of its events times each of cv_efron_means. */
typedef struct cv_step_terms {
    double *first[2];
    double *second[3]; /* NULL unless wanted, like the next */
    double *log;
} cv_step_terms;

typedef struct cv_weighing {
    const double *linear;
    const double *weight;
    double *relative; /* out: weight * exp(linear - shift) */
    cv_step_sums sums;
    double *events;      /* out, per step: the weight of its events */
    double event_linear; /* added to: weight * (linear - shift) over the events */
    bool outside;        /* set if a row lies beyond the band's width */
} cv_weighing;

typedef struct cv_risk_set_kernels {
    /* These two take the sum over later bands, and return it with this band added. `sum` adds up
     * relative * x, where NULL stands for ones. */
    double (*weigh)(const cv_steps *steps, const cv_band *band, double later,
                    cv_weighing *weighing);
    double (*sum)(const cv_steps *steps, const cv_band *band, double later, const double *relative,
                  const double *x, cv_step_sums sums);

    /* Fills `terms` for steps 1 to `steps`. `ties` is NULL for Breslow's rule. Returns the sum of
     * events * mean log if `with_log`. */
    double (*terms)(cv_step_sums sums, const double *events, const double *ties, int64_t steps,
                    bool with_log, const cv_step_terms *terms);

    /* out = relative * (earlier + the sum of jump up to the row's step - an event's relief there).
     * Returns `earlier` with this band added. `total` is room for a value per step. */
    double (*expose)(const uint32_t *code, const cv_band *band, double earlier,
                     const double *relative, const double *jump, const double *relief,
                     double *total, double *out);

    /* out = an event's weight - expected. */
    void (*residual)(const uint32_t *code, const double *weight, const double *expected,
                     int64_t rows, double *out);

    /* The weight of the events. */
    double (*count)(const uint32_t *code, const double *weight, int64_t rows);
} cv_risk_set_kernels;

CV_DECLARE_KERNELS(cv_risk_set_kernels)

#endif
