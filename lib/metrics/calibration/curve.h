/* What the smooth calibration curves of all types of outcome share. */
#ifndef CV_METRICS_CALIBRATION_CURVE_H
#define CV_METRICS_CALIBRATION_CURVE_H

#include "metrics/evaluate.h"
#include "numeric/matrix.h"

#define CV_CURVE_DISTANCES (CV_SET(ici) | CV_SET(e50) | CV_SET(e90) | CV_SET(emax) | CV_SET(eci))

/* A restricted cubic spline in (linear - centre) * factor, which keeps the columns near 1. */
typedef struct cv_curve_basis {
    double centre;
    double factor;
    double knots[4];    /* on that scale */
    int32_t knot_count; /* 4, 3, or 0 for a line */
    int32_t columns;    /* without an intercept: 3, 2, 1, or 0 if the predictions are all equal */
} cv_curve_basis;

/* Knots at quantiles of the sample's `linear`, which is finite wherever there is weight: 4, or 3
 * for time to event, and fewer where they would coincide. */
calibval_status cv_curve_basis_create(cv_work *work, const cv_sample *sample,
                                      cv_curve_basis *basis);

/* The basis at `count` values of the linear scale, after a column of ones if `intercept`. A value
 * that is not finite, as a row without weight may have, counts as the centre. */
calibval_status cv_curve_design(cv_work *work, const cv_curve_basis *basis, const double *linear,
                                int64_t count, bool intercept, cv_matrix *design);

/* How a fitted curve moves with the weights. `propagate` gets d measure / d smooth for each row,
 * and replaces it by d measure / d weight through the fit alone. */
typedef struct cv_curve_response {
    calibval_status (*propagate)(const void *context, cv_work *work, double *values);
    const void *context;
} cv_curve_response;

/* Records those of CV_CURVE_DISTANCES that are wanted, from the curve's value at each row. With a
 * `response`, which may be NULL, ici and eci get intervals. Leaves nothing in the arena. */
calibval_status cv_curve_distances(cv_work *work, const cv_sample *sample, const double *smooth,
                                   const cv_curve_response *response, cv_evaluation *evaluation);

/* Withholds the distances and each point of the curve. */
void cv_curve_withhold(cv_evaluation *evaluation, const char *why);

#endif
