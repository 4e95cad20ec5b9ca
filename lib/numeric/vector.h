/* Passes over arrays. A result depends on the value alone, never on its position, so ties stay
 * ties. `out` may be the input. A NULL `weight` stands for ones. */
#ifndef CV_NUMERIC_VECTOR_H
#define CV_NUMERIC_VECTOR_H

#include "numeric/dispatch.h"

typedef struct cv_moments {
    double least;
    double greatest;
    double sum;
    double squares;
} cv_moments;

typedef struct cv_vector_kernels {
    void (*exp)(const double *x, int64_t count, double *out);
    void (*log)(const double *x, int64_t count, double *out);
    void (*expit)(const double *x, int64_t count, double *out);
    void (*logit)(const double *p, int64_t count, double *out);

    /* log(-log(1 - p)) and its inverse. */
    void (*cloglog)(const double *p, int64_t count, double *out);
    void (*inverse_cloglog)(const double *x, int64_t count, double *out);

    /* The sums of weight * x and of weight * x * y. */
    double (*sum)(const double *x, const double *weight, int64_t count);
    double (*dot)(const double *x, const double *y, const double *weight, int64_t count);

    /* y += a * x. */
    void (*add_scaled)(double a, const double *x, int64_t count, double *y);

    /* out = x * y, and out = (x - centre) * factor. */
    void (*multiply)(const double *x, const double *y, int64_t count, double *out);
    void (*rescale)(const double *x, int64_t count, double centre, double factor, double *out);

    /* The least and the greatest value. False if any is not finite. */
    bool (*range)(const double *x, int64_t count, double *least, double *greatest);

    /* The range of x, and the weighted sums of (x - centre) * factor and of its square, which are
     * not finite if a value is not. */
    cv_moments (*moments)(const double *x, const double *weight, int64_t count, double centre,
                          double factor);

    /* out[i] = x[rows[i]]. */
    void (*gather)(const double *x, const cv_row *rows, int64_t count, double *out);
    void (*gather_bytes)(const uint8_t *x, const cv_row *rows, int64_t count, uint8_t *out);

    /* out = counts * scale, where a NULL `scale` stands for ones. */
    void (*widen)(const uint8_t *counts, const double *scale, int64_t count, double *out);
} cv_vector_kernels;

CV_DECLARE_KERNELS(cv_vector_kernels)

#endif
