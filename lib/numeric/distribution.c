#include "numeric/distribution.h"

#include <float.h>
#include <stdbool.h>

#define HALF_LOG_TWO_PI 0.91893853320467274178
#define HALF_LOG_PI 0.57236494292470008707
#define ROOT_HALF 0.70710678118654752440
#define TINY 1e-300
#define MOST_TERMS 10000000

/* Horner's rule, for coefficients from the highest power down. */
static inline double polynomial(const double coefficients[8], double x)
{
    double sum = coefficients[0];
    for (int i = 1; i < 8; i++) {
        sum = sum * x + coefficients[i];
    }
    return sum;
}

double cv_normal_cdf(double x)
{
    return 0.5 * erfc(-x * ROOT_HALF);
}

/* Wichura's rational approximations (algorithm AS 241), good to about 1e-16. */
double cv_normal_quantile(double p)
{
    static const double centre[2][8] = {
        {2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
         13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608},
        {5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
         5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1}};
    static const double near_tail[2][8] = {
        {7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
         1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055,
         4.6303378461565452959, 1.42343711074968357734},
        {1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
         0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494,
         2.05319162663775882187, 1}};
    static const double far_tail[2][8] = {
        {2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
         0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358,
         5.4637849111641143699, 6.6579046435011037772},
        {2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
         7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
         0.59983220655588793769, 1}};

    double offset = p - 0.5;
    if (fabs(offset) <= 0.425) {
        double r = 0.180625 - offset * offset;
        return offset * polynomial(centre[0], r) / polynomial(centre[1], r);
    }
    if (!(p > 0 && p < 1)) {
        return p == 0 || p == 1 ? copysign(INFINITY, offset) : NAN;
    }
    double r = sqrt(-log(offset < 0 ? p : 1 - p));
    double size = r <= 5 ? polynomial(near_tail[0], r - 1.6) / polynomial(near_tail[1], r - 1.6)
                         : polynomial(far_tail[0], r - 5) / polynomial(far_tail[1], r - 5);
    return copysign(size, offset);
}

/* log Gamma(x) - (x - 1/2) log x + x - log(2 pi) / 2. The C library's lgamma writes a global. */
static double stirling_error(double x)
{
    if (x < 15) {
        return log(tgamma(x)) - (x - 0.5) * log(x) + x - HALF_LOG_TWO_PI;
    }
    double s = 1 / (x * x);
    return (1.0 / 12 - (1.0 / 360 - (1.0 / 1260 - (1.0 / 1680 - s / 1188) * s) * s) * s) / x;
}

/* log B(a, 1/2), without the cancellation of two large log gammas. */
static double log_beta_half(double a)
{
    return HALF_LOG_PI - 0.5 * log(a) + 0.5 - a * log1p(0.5 / a) + stirling_error(a) -
           stirling_error(a + 0.5);
}

/* A continued fraction b0 + a1 / (b1 + a2 / ...), by Lentz's method. */
typedef struct fraction {
    double value;
    double above;
    double below;
} fraction;

static double off_zero(double x)
{
    return fabs(x) < TINY ? TINY : x;
}

/* Adds a term, and says whether the value has settled. */
static bool fraction_extend(fraction *self, double a, double b)
{
    self->below = 1 / off_zero(b + a * self->below);
    self->above = off_zero(b + a / self->above);
    double factor = self->above * self->below;
    self->value *= factor;
    return !(fabs(factor - 1) > DBL_EPSILON);
}

/* The incomplete beta function I_x(a, b) over x^a (1 - x)^b / B(a, b). */
static double beta_ratio(double x, double a, double b)
{
    fraction sum = {1, 1, 0};
    for (int term = 0; term < MOST_TERMS; term++) {
        double m = term;
        fraction_extend(&sum, -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1);
        m += 1;
        if (fraction_extend(&sum, m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)), 1)) {
            break;
        }
    }
    return 1 / (a * sum.value);
}

/* log(1 + t^2 / degrees), for any finite t. */
static double log_spread(double t, double degrees)
{
    return t < 1e100 ? log1p(t * t / degrees) : 2 * log(t) - log(degrees);
}

/* P(T > t), for t >= 0. */
static double t_tail(double t, double degrees)
{
    double spread = log_spread(t, degrees);
    if (degrees > 2000 && spread < 0.05) {
        /* Hill's normalising expansion (algorithm 395): the fraction loses digits here. */
        double a = degrees - 0.5;
        double b = 48 * a * a;
        double y = a * spread;
        double inner = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b);
        return cv_normal_cdf(-((inner + y + 3) / b + 1) * sqrt(y));
    }
    double a = degrees / 2;
    double x = exp(-spread);
    double rest = -expm1(-spread);
    double front = exp(-a * spread - log_beta_half(a)) * sqrt(rest);
    if (x < (a + 1) / (a + 2.5)) {
        return 0.5 * front * beta_ratio(x, a, 0.5);
    }
    return 0.5 - 0.5 * front * beta_ratio(rest, 0.5, a);
}

double cv_t_cdf(double x, double degrees)
{
    if (!(degrees > 0) || isnan(x)) {
        return NAN;
    }
    if (degrees > 1e20 || isinf(x)) {
        return cv_normal_cdf(x);
    }
    return x < 0 ? t_tail(-x, degrees) : 1 - t_tail(x, degrees);
}

double cv_t_quantile(double p, double degrees)
{
    if (!(degrees > 0)) {
        return NAN;
    }
    double z = cv_normal_quantile(p);
    if (isinf(degrees) || !isfinite(z) || z == 0) {
        return z;
    }
    /* Fisher's expansion in 1 / degrees is exact to rounding when they are many. */
    double s = z * z;
    double v = 1 / fmax(degrees, 1);
    double second = ((5 * s + 16) * s + 3) / 96;
    double third = (((3 * s + 19) * s + 17) * s - 15) / 384;
    double fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    double t = fabs(z) * (1 + v * ((s + 1) / 4 + v * (second + v * (third + v * fourth))));
    if (degrees > 300 * (1 + s)) {
        return copysign(t, z);
    }
    /* Newton's method on log tail against log t, which is concave and nearly straight. */
    double wanted = p < 0.5 ? p : 1 - p;
    double log_scale = log_beta_half(degrees / 2) + 0.5 * log(degrees);
    for (int round = 0; round < 200 && isfinite(t); round++) {
        double tail = t_tail(t, degrees);
        double log_density = -(degrees + 1) / 2 * log_spread(t, degrees) - log_scale;
        double step = tail > 0 ? log(tail / wanted) * exp(log(tail) - log_density - log(t)) : -0.1;
        t *= exp(fmin(step, 50));
        if (fabs(step) < 1e-9) {
            break;
        }
    }
    return copysign(t, z);
}

/* x^a exp(-x) / Gamma(a). */
static double gamma_front(double a, double x)
{
    double excess = (x - a) / a;
    double log_ratio = fabs(excess) < 0.5 ? log1p(excess) : log(x) - log(a);
    return exp(a * (log_ratio - excess) + 0.5 * log(a) - HALF_LOG_TWO_PI - stirling_error(a));
}

/* The regularised incomplete gamma function above or below x > 0. */
static double gamma_tail(double a, double x, bool upper)
{
    if (x < a + 1) {
        double term = 1 / a;
        double sum = term;
        for (int n = 1; n < MOST_TERMS && term > sum * DBL_EPSILON / 4; n++) {
            term *= x / (a + n);
            sum += term;
        }
        double below = gamma_front(a, x) * sum;
        return upper ? 1 - below : below;
    }
    fraction sum = {x + 1 - a, x + 1 - a, 0};
    for (int n = 1; n < MOST_TERMS; n++) {
        if (fraction_extend(&sum, n * (a - n), x + 1 - a + 2.0 * n)) {
            break;
        }
    }
    double above = gamma_front(a, x) / sum.value;
    return upper ? above : 1 - above;
}

double cv_chi_squared_tail(double x, double degrees)
{
    if (!(degrees > 0) || isinf(degrees) || isnan(x)) {
        return NAN;
    }
    if (x <= 0 || isinf(x)) {
        return x <= 0 ? 1 : 0;
    }
    return gamma_tail(degrees / 2, x / 2, true);
}

double cv_chi_squared_quantile(double p, double degrees)
{
    if (!(degrees > 0) || isinf(degrees) || !(p >= 0 && p <= 1)) {
        return NAN;
    }
    if (p == 0 || p == 1) {
        return p == 0 ? 0 : INFINITY;
    }
    /* From Wilson and Hilferty's cube, Newton's method on the log of the smaller tail. */
    double a = degrees / 2;
    double root = 1 - 1 / (9 * a) + cv_normal_quantile(p) / (3 * sqrt(a));
    double x = a * pow(fmax(root, 0.1), 3);
    bool upper = p > 0.5;
    for (int round = 0; round < 200 && x > 0; round++) {
        double tail = gamma_tail(a, x, upper);
        double step = tail > 0 ? log((upper ? 1 - p : p) / tail) * tail / gamma_front(a, x) : 0.1;
        x *= exp(fmin(upper ? -step : step, 1));
        if (fabs(step) < 1e-10) {
            break;
        }
    }
    return 2 * x;
}
