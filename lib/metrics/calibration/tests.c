/* Tests of the hypothesis that the risks are right. */
#include <math.h>

#include "metrics/calibration/groups.h"
#include "metrics/uncensored.h"
#include "numeric/distribution.h"
#include "numeric/vector.h"

/* Spiegelhalter (1986): z = sum (y - p) (1 - 2 p) / sqrt(sum (1 - 2 p)^2 p (1 - p)). Under clusters
 * or sampling weights the sum is divided by its robust standard error. */
static calibval_status spiegelhalter(cv_work *work, const cv_sample *sample, cv_estimate *z)
{
    const cv_outcome *outcome = &sample->outcome;
    double sum;
    double variance;
    cv_pass_kernels_for(work)->spiegelhalter(sample, &sum, &variance);
    if (variance <= 0) {
        *z = cv_estimate_withheld("every risk is 0, 0.5 or 1");
        return CALIBVAL_OK;
    }
    double se = sqrt(variance);
    double degrees = INFINITY;
    if (!cv_is_plain(outcome)) {
        double mean = sum / cv_totals_between(work, outcome, 0, outcome->rows).weight;
        double *influence;
        CV_NEW(&work->arena, influence, outcome->rows);
        for (int64_t i = 0; i < outcome->rows; i++) {
            double p = sample->predicted[i];
            influence[i] = (outcome->observed[i] - p) * (1 - 2 * p) - mean;
        }
        CV_TRY(cv_influence_error(work, outcome, influence, &se, &degrees));
    }
    if (se > 0) {
        *z = cv_estimate_of(sum / se);
        z->p_value = 2 * cv_t_cdf(-fabs(sum / se), degrees);
    } else {
        *z = cv_estimate_withheld("too few patients or clusters");
    }
    return CALIBVAL_OK;
}

typedef struct group_counts {
    double patients;
    double observed;
    double expected;
} group_counts;

static group_counts count_group(const cv_work *work, const cv_sample *sample,
                                const cv_groups *groups, int32_t g)
{
    int64_t from = groups->start[g];
    int64_t to = groups->start[g + 1];
    const double *weight = sample->outcome.weight ? sample->outcome.weight + from : NULL;
    cv_totals totals = cv_totals_between(work, &sample->outcome, from, to);
    return (group_counts){
        totals.weight, totals.observed,
        cv_vector_kernels_for(work)->sum(sample->predicted + from, weight, to - from)};
}

/* The sum over the groups of (O - E)^2 / (E (1 - E / n)). */
static calibval_status hosmer_lemeshow(cv_work *work, const cv_sample *sample, int32_t wanted,
                                       cv_estimate *test)
{
    cv_groups groups;
    CV_TRY(cv_groups_create(work, sample, wanted, &groups));
    double statistic = 0;
    double degrees = sample->development ? -2 : 0;
    for (int32_t g = 0; g < groups.count; g++) {
        group_counts counts = count_group(work, sample, &groups, g);
        double excess = counts.observed - counts.expected;
        double variance = counts.expected * (1 - counts.expected / counts.patients);
        if (variance > 0 || excess != 0) {
            statistic += excess * excess / variance;
            degrees++;
        }
    }
    if (!isfinite(statistic)) {
        *test = cv_estimate_withheld("infinite: a group's risks of exactly 0 or 1 were wrong");
        return CALIBVAL_OK;
    }
    *test = cv_estimate_of(statistic);
    if (!cv_is_plain(&sample->outcome)) {
        test->status = "no p-value: the test does not hold under clusters or sampling weights";
    } else if (degrees < 1) {
        test->status = "no p-value: too few groups";
    } else {
        test->p_value = cv_chi_squared_tail(statistic, degrees);
    }
    return CALIBVAL_OK;
}

calibval_status cv_calibration_tests(cv_work *work, const cv_sample *sample,
                                     cv_evaluation *evaluation)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    if (cv_wants(evaluation, CV_SET(spiegelhalter_z))) {
        CV_TRY(spiegelhalter(work, sample, &evaluation->measures[CV_M_spiegelhalter_z]));
    }
    if (cv_wants(evaluation, CV_SET(hosmer_lemeshow))) {
        CV_TRY(hosmer_lemeshow(work, sample, evaluation->request->groups,
                               &evaluation->measures[CV_M_hosmer_lemeshow]));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_hosmer_lemeshow_describe(cv_work *work, const cv_sample *sample,
                                            const cv_request *request, calibval_result *result)
{
    cv_groups groups;
    CV_TRY(cv_groups_create(work, sample, request->groups, &groups));
    calibval_table *table = cv_result_table(result, "hosmer_lemeshow");
    for (int32_t g = 0; g < groups.count; g++) {
        group_counts counts = count_group(work, sample, &groups, g);
        cv_table_add_row(table);
        cv_table_set_integer(table, "group", g + 1);
        cv_table_set_count(table, &sample->outcome, "n", counts.patients);
        cv_table_set_count(table, &sample->outcome, "observed", counts.observed);
        cv_table_set_number(table, "expected", counts.expected);
    }
    return CALIBVAL_OK;
}
