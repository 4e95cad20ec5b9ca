/* Gonen and Heller's concordance: the mean over pairs of expit |x_i - x_j|, where x is the linear
 * predictor times its calibration slope.
 *
 * With y = exp(-|x_i - x_j|), expit is 1 / (1 + y), which a Chebyshev polynomial of TERMS terms
 * gives to within 2e-9 for all y from 0 to 1. Each power of y factors along the ordered scores, so
 * its sum over a patient's partners is a running total. O(n). */
#include <math.h>

#include "metrics/hazard_regression.h"
#include "numeric/vector.h"

#define TERMS 12

typedef struct pair_sums {
    const cv_score_groups *groups;
    const double *x;
    const double *y; /* between each group and the next */
    double coefficients[TERMS];
    double *partners; /* per group: the sum of weight * expit over the other groups */
    double stretch;   /* the sum over pairs of |x_i - x_j| expit' */
} pair_sums;

/* (1 - T(1 - 2y) / T(3)) / (1 + y), where T is the Chebyshev polynomial of degree TERMS. */
static void set_coefficients(double *coefficients)
{
    double at_pole = cosh(TERMS * acosh(3));
    double chebyshev = 1;
    double previous = -at_pole;
    for (int k = 0; k < TERMS; k++) {
        previous = -chebyshev - previous;
        coefficients[k] = previous / at_pole;
        chebyshev *= (k + TERMS) * (k - TERMS) / ((k + 0.5) * (k + 1));
    }
}

/* Adds each group's pairs with the groups below it, or with those above it. */
static void add_pairs(pair_sums *self, bool below)
{
    const int64_t count = self->groups->count;
    const double *weight = self->groups->weight;
    double passed[TERMS] = {0}; /* the sum of weight * y^k over the groups passed */
    double stretch = 0;
    for (int64_t position = 1; position < count; position++) {
        int64_t group = below ? position : count - 1 - position;
        int64_t neighbour = below ? group - 1 : group + 1;
        double y = self->y[CV_MIN(group, neighbour)];
        double power[TERMS] = {1, y};
        double expit = 0;
        double derivative = 0;
#pragma GCC unroll 12
        for (int k = 0; k < TERMS; k++) {
            power[k] = power[k / 2] * (k < 2 ? power[k] : power[k - k / 2]);
            passed[k] = (passed[k] + weight[neighbour]) * power[k];
            double term = self->coefficients[k] * passed[k];
            expit += term;
            derivative -= k * term;
        }
        self->partners[group] += expit;
        stretch += weight[group] * self->x[group] * derivative;
    }
    self->stretch += below ? stretch : -stretch;
}

calibval_status cv_gonen_heller(cv_work *work, const cv_hazard_regression *regression,
                                const cv_hazard_slope *fit, cv_evaluation *evaluation)
{
    const cv_sample *sample = regression->sample;
    const cv_outcome *outcome = &sample->outcome;
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    cv_score_groups groups;
    double *x;
    double *y;
    CV_TRY(cv_score_groups_create(work, sample, &groups));
    CV_NEW(&work->arena, x, groups.count);
    CV_NEW(&work->arena, y, groups.count);
    vector->gather(fit->linear, groups.row, groups.count, x);
    for (int64_t group = 0; group + 1 < groups.count; group++) {
        /* Past 30 apart, expit is 1 to 1e-13, and the powers of y would be subnormal. */
        y[group] = CV_MAX(x[group] - x[group + 1], -30);
    }
    vector->exp(y, groups.count - 1, y);
    pair_sums sums = {&groups, x, y};
    CV_NEW(&work->arena, sums.partners, groups.count);
    vector->rescale(groups.weight, groups.count, 0, 0.5, sums.partners);
    set_coefficients(sums.coefficients);
    add_pairs(&sums, true);
    add_pairs(&sums, false);

    /* No patient is paired with itself, but copies are paired with each other. */
    double n = regression->patients;
    double own = outcome->sampling_weights && outcome->weight
                     ? vector->sum(outcome->weight, outcome->weight, outcome->rows)
                     : n;
    double pairs = n * n - own;
    double c = (vector->sum(sums.partners, groups.weight, groups.count) - own / 2) / pairs;
    double *influence = NULL;
    if (fit->influence) {
        CV_NEW(&work->arena, influence, outcome->rows);
        double by_slope = fit->slope > 0 ? 2 * sums.stretch / (pairs * fit->slope) : NAN;
        for (int64_t i = 0; i < outcome->rows; i++) {
            double self = outcome->sampling_weights ? cv_sample_weight(sample, i) : 1;
            double partners = sums.partners[groups.of_rank[sample->rank[i]]] - self / 2;
            influence[i] = 2 * (partners - c * (n - self)) / pairs + by_slope * fit->influence[i];
        }
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_c_gonen_heller, c, influence);
}
