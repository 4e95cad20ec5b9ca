/* The passes over a binary or continuous sample. Rows are in ascending order of score, and each
 * sum is weighted. */
#ifndef CV_METRICS_PASSES_H
#define CV_METRICS_PASSES_H

#include "metrics/sample.h"
#include "numeric/dispatch.h"

typedef struct cv_binary_sums {
    double weight;
    double observed;
    double predicted;
    double squared_error;
    double event_risk; /* observed * predicted */
    double loss;
} cv_binary_sums;

/* With y and p less their centres, and e = y - p. */
typedef struct cv_continuous_sums {
    double y, p, yy, pp, ee, pe;
    double error; /* these three are of the errors as they are */
    double squared_error;
    double absolute_error;
} cv_continuous_sums;

typedef struct cv_pair_sums {
    double events;
    double others;
    double concordant; /* pairs in which the event has the strictly higher score */
    double discordant;
} cv_pair_sums;

/* The first three derivatives of the logistic log-likelihood of a + b x, with x = linear - centre
 * and q the fitted risk, by power of x. */
typedef struct cv_line_sums {
    double score[2];       /* (y - q) x^k */
    double information[3]; /* q (1 - q) x^k */
    double skew[4];        /* q (1 - q) (1 - 2 q) x^k */
} cv_line_sums;

typedef struct cv_pass_kernels {
    /* The loss is 0 unless `with_loss`. */
    cv_binary_sums (*binary_sums)(const cv_sample *sample, bool with_loss);

    /* The log loss of each of `count` rows from `first`. */
    void (*losses)(const cv_sample *sample, int64_t first, int64_t count, double *out);

    /* The sum of (y - p) (1 - 2 p), and its variance if the risks are right. */
    void (*spiegelhalter)(const cv_sample *sample, double *sum, double *variance);

    cv_continuous_sums (*continuous_sums)(const cv_sample *sample, double observed_centre,
                                          double predicted_centre);
    cv_pair_sums (*pairs)(const cv_sample *sample);

    /* The sum over ordered pairs of |linear - linear'|. `total` is the sum of the weights. */
    double (*pair_distances)(const cv_sample *sample, double centre, double total);

    /* `line` is {a, b}, or NULL for the predictions as they are. */
    cv_line_sums (*line_sums)(const cv_sample *sample, double centre, const double *line);

    /* out = constant + the sum of multiples[k] * terms[k], leaving out multiples of 0. */
    void (*combine)(double *const *terms, const double *multiples, int32_t term_count,
                    double constant, int64_t count, double *out);
} cv_pass_kernels;

CV_DECLARE_KERNELS(cv_pass_kernels)

#endif
