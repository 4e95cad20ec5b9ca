#include "fit/efron.h"

#include <math.h>

/* A run of terms is summed by quadrature if s falls by at most this share over it. */
#define RUN_FALL 0.08
#define NODES 4

typedef struct efron_sum {
    double survivors; /* at_risk - failing */
    double share;     /* failing / ties */
    double ties;
    bool with_log;
    cv_efron_means means;
} efron_sum;

/* Adds `count` times the term at which `left` of the tied events are still at risk. */
static void add_term(efron_sum *self, double left, double count)
{
    double s = self->survivors + left * self->share;
    double f = 1 - left / self->ties;
    double inverse = 1 / s;
    double first = count * inverse;
    double second = first * inverse;
    self->means.log += self->with_log ? count * log(s) : 0;
    self->means.first[0] += first;
    self->means.first[1] += first * f;
    self->means.second[0] += second;
    self->means.second[1] += second * f;
    self->means.second[2] += second * f * f;
}

/* The four-point Gauss rule for `count` equally spaced terms about `middle`. Its nodes are the
 * roots of a discrete Chebyshev polynomial, from the recurrence's coefficients b1, b2 and b3. */
static void add_run(efron_sum *self, double middle, double count)
{
    double b1 = (count * count - 1) * (1.0 / 12);
    double b2 = (count * count - 4) * (1.0 / 15);
    double b3 = (count * count - 9) * (9.0 / 140);
    double half = (b1 + b2 + b3) / 2;
    double gap = sqrt(half * half - b1 * b3);
    double outer = sqrt(half + gap);
    double inner = sqrt(half - gap);
    double outer_count = count * (b1 - (half - gap)) / (4 * gap);
    add_term(self, middle - outer, outer_count);
    add_term(self, middle + outer, outer_count);
    add_term(self, middle - inner, count / 2 - outer_count);
    add_term(self, middle + inner, count / 2 - outer_count);
}

cv_efron_means cv_efron_average(double at_risk, double failing, double ties, bool with_log)
{
    efron_sum sum = {at_risk - failing, failing / ties, ties, with_log};
    double spare = sum.survivors / sum.share;
    double left = ties;
    while (left > 0) {
        double reach = RUN_FALL * (spare + left);
        double count = reach < left ? floor(reach) : left;
        if (count > NODES) {
            add_run(&sum, left - (count - 1) / 2, count);
        } else {
            count = left < 1 ? left : 1;
            add_term(&sum, left, count);
        }
        left -= count;
    }
    const cv_efron_means *total = &sum.means;
    double each = 1 / ties;
    return (cv_efron_means){
        total->log * each,
        {total->first[0] * each, total->first[1] * each},
        {total->second[0] * each, total->second[1] * each, total->second[2] * each}};
}
