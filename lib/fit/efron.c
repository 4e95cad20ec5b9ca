#include "fit/efron.h"

#include "numeric/quadrature.h"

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

cv_efron_means cv_efron_average(double at_risk, double failing, double ties, bool with_log)
{
    efron_sum sum = {at_risk - failing, failing / ties, ties, with_log};
    double spare = sum.survivors / sum.share;
    double left = ties;
    while (left > 0) {
        double reach = CV_RUN_SHARE * (spare + left);
        double count = reach < left ? floor(reach) : left;
        if (count > CV_RUN_NODES) {
            cv_run_rule rule = cv_run_rule_for(count);
            for (int i = 0; i < CV_RUN_NODES; i++) {
                add_term(&sum, left - (count - 1) / 2 + rule.offset[i], rule.count[i]);
            }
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
