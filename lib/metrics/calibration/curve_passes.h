/* The passes over the rows that the smooth calibration curves need. */
#ifndef CV_METRICS_CALIBRATION_CURVE_PASSES_H
#define CV_METRICS_CALIBRATION_CURVE_PASSES_H

#include "metrics/calibration/curve.h"
#include "numeric/dispatch.h"

enum { CV_SPLINE_SIZE = 4 }; /* the intercept and the basis; columns not in use are 0 */

/* A row's gap is smooth - predicted. */
typedef struct cv_gap_sums {
    double weight;
    double absolute;
    double squared;
    double greatest;
} cv_gap_sums;

/* Tricube weights around `centre`: 1 within `inner`, and 0 past `outer`. */
typedef struct cv_window {
    double centre;
    double per_radius;
    double inner;
    double outer;
} cv_window;

/* The spline's passes form the basis as they go, so no design is held in memory. Its link is the
 * logit for a binary outcome, else the identity. */
typedef struct cv_curve_kernels {
    /* The gradient of the log-likelihood and the information, a full array. */
    void (*spline_sums)(const cv_sample *sample, const cv_curve_basis *basis,
                        const double *coefficients, double *gradient, double *information);

    /* The curve at each row. */
    void (*spline_values)(const cv_sample *sample, const cv_curve_basis *basis,
                          const double *coefficients, double *smooth);

    /* out = the sum over the rows of values * d smooth / d coefficients. */
    void (*spline_project)(const cv_sample *sample, const cv_curve_basis *basis,
                           const double *smooth, const double *values, double *out);

    /* out = (observed - smooth) * the basis times `direction`. */
    void (*spline_scores)(const cv_sample *sample, const cv_curve_basis *basis,
                          const double *smooth, const double *direction, double *out);

    /* Writes each |gap|, or 0 for a row without weight. */
    cv_gap_sums (*gaps)(const cv_sample *sample, const double *smooth, double *out);

    /* out = factor * weight * d |gap| / d smooth, or the same for gap^2. */
    void (*gap_derivatives)(const cv_sample *sample, const double *smooth, bool squared,
                            double factor, double *out);

    /* out += factor * (|gap| - mean), or the same for gap^2. */
    void (*add_gaps)(const cv_sample *sample, const double *smooth, bool squared, double mean,
                     double factor, double *out);

    /* With u = (x - centre) * per_radius, the sums of weight * tricube times u^0 to u^4, then times
     * y u^0 to y u^2. */
    void (*local_sums)(const cv_window *window, const double *x, const double *y,
                       const double *weight, int64_t count, double *sums);

    /* out += tricube * (a quadratic in u with these coefficients). */
    void (*add_local)(const cv_window *window, const double *quadratic, const double *x,
                      int64_t count, double *out);
} cv_curve_kernels;

CV_DECLARE_KERNELS(cv_curve_kernels)

#endif
