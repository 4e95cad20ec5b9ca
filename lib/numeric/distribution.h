/* The few distribution functions that the library needs. */
#ifndef CV_NUMERIC_DISTRIBUTION_H
#define CV_NUMERIC_DISTRIBUTION_H

#include <math.h>

static inline double cv_expit(double x)
{
    return 1 / (1 + exp(-x));
}

static inline double cv_logit(double p)
{
    return log(p / (1 - p));
}

double cv_normal_cdf(double x);
double cv_normal_quantile(double p);

/* Student's t. Infinite degrees of freedom give the normal distribution. */
double cv_t_cdf(double x, double degrees);
double cv_t_quantile(double p, double degrees);

/* P(X > x), accurate far into the tail. */
double cv_chi_squared_tail(double x, double degrees);
double cv_chi_squared_quantile(double p, double degrees);

#endif
