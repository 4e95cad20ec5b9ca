/* Long sums of a smooth function over equally spaced points, from a few of its values. */
#ifndef CV_NUMERIC_QUADRATURE_H
#define CV_NUMERIC_QUADRATURE_H

#include <math.h>

/* A run of points that is at most this share of its distance from the function's nearest pole is
 * summed to 1e-12. */
#define CV_RUN_SHARE 0.08
#define CV_RUN_NODES 4

/* The sum over the run is that of count[i] * f(middle + offset[i]). */
typedef struct cv_run_rule {
    double offset[CV_RUN_NODES];
    double count[CV_RUN_NODES];
} cv_run_rule;

/* Gauss's rule for a run of more than CV_RUN_NODES points, 1 apart. Its nodes are the roots of a
 * discrete Chebyshev polynomial, from the coefficients b1, b2 and b3 of their recurrence. */
static inline cv_run_rule cv_run_rule_for(double points)
{
    double b1 = (points * points - 1) * (1.0 / 12);
    double b2 = (points * points - 4) * (1.0 / 15);
    double b3 = (points * points - 9) * (9.0 / 140);
    double half = (b1 + b2 + b3) / 2;
    double gap = sqrt(half * half - b1 * b3);
    double outer = sqrt(half + gap);
    double inner = sqrt(half - gap);
    double outer_count = points * (b1 - (half - gap)) / (4 * gap);
    double inner_count = points / 2 - outer_count;
    return (cv_run_rule){{-outer, -inner, inner, outer},
                         {outer_count, inner_count, inner_count, outer_count}};
}

#endif
