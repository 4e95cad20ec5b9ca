/* Restricted cubic splines, scaled as Harrell's: by the squared span of the knots. */
#ifndef CV_NUMERIC_SPLINE_H
#define CV_NUMERIC_SPLINE_H

#include <stdint.h>

/* Basis function `index`, from 0 to knot_count - 3, of the part that is not linear. */
double cv_spline_value(const double *knots, int32_t knot_count, int32_t index, double x);

/* The same bits for each of `count` values. */
void cv_spline_column(const double *knots, int32_t knot_count, int32_t index, const double *x,
                      int64_t count, double *out);

#endif
