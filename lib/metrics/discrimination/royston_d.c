/* Royston's D: sqrt(8 / pi) times the coefficient b of the predictions' Blom scores, which makes it
 * the log hazard ratio between the halves of higher and lower risk. r2_d is b^2 / (b^2 + pi^2 / 6).
 *
 * The Blom score of rank k among n is qnorm((k - 3/8) / (n + 1/4)), averaged over ties. */
#include <math.h>

#include "metrics/hazard_regression.h"
#include "numeric/distribution.h"
#include "numeric/quadrature.h"
#include "numeric/vector.h"

/* The score at a point with weight `below` under it and `above` over it. Each tail is read from its
 * own end, since n may be too large for n - 3/8. */
static double blom_score(double below, double above)
{
    double z = cv_normal_quantile((CV_MIN(below, above) + 0.125) / (below + above + 0.25));
    return below < above ? z : -z;
}

/* The mean score of `members` who share `weight` equally, in time that grows as log(members). */
static double mean_blom_score(double below, double above, double weight, double members)
{
    double width = weight / members;
    double sum = 0;
    double passed = 0;
    while (passed < members) {
        double left = members - passed;
        double under = below + passed * width;
        double over = above + left * width;
        double reach = CV_RUN_SHARE * CV_MIN(under, over) / width;
        double count = reach < left ? floor(reach) : left;
        if (count > CV_RUN_NODES) {
            cv_run_rule rule = cv_run_rule_for(count);
            for (int i = 0; i < CV_RUN_NODES; i++) {
                double at = (count / 2 + rule.offset[i]) * width;
                sum += rule.count[i] * blom_score(under + at, over - at);
            }
        } else {
            count = 1;
            sum += blom_score(under + width / 2, over - width / 2);
        }
        passed += count;
    }
    return sum / members;
}

/* Adds to the slope's influence what each row does by moving the others' ranks. A group's score is
 * the mean of qnorm between two shares of the patients, and a row raises those that it lies under.
 */
static calibval_status add_rank_influence(cv_work *work, const cv_hazard_regression *regression,
                                          const cv_score_groups *groups, const double *group_score,
                                          const double *score, cv_hazard_slope *fit)
{
    const cv_sample *sample = regression->sample;
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const int64_t rows = sample->outcome.rows;
    const double n = regression->patients;

    /* d gradient / d score is the derivative in b of b times the row's martingale residual. */
    double *residual;
    double *pull;
    CV_NEW(&work->arena, residual, rows);
    CV_NEW_ZEROED(&work->arena, pull, groups->count + 1);
    for (int side = -1; side <= 1; side += 2) {
        const double step = side * 1e-4;
        const cv_rows at = {0, rows, residual, sample->outcome.weight, residual};
        vector->rescale(score, rows, 0, fit->slope + step, residual);
        CV_TRY(regression->family->score(regression->family, work, &at));
        for (int64_t i = 0; i < rows; i++) {
            pull[groups->of_rank[sample->rank[i]]] +=
                (fit->slope + step) * residual[i] / (2 * step);
        }
    }
    double above = 0;
    double upper = blom_score(n, 0);
    double from_above = 0;
    for (int64_t g = groups->count - 1; g >= 0; g--) {
        above += groups->weight[g];
        double lower = blom_score(fmax(n - above, 0), above);
        double rate = pull[g] / (groups->weight[g] * fit->information);
        pull[g] = from_above + rate * (upper - group_score[g]);
        from_above += rate * (upper - lower);
        upper = lower;
    }
    double mean = vector->sum(pull, groups->weight, groups->count) / n;
    for (int64_t i = 0; i < rows; i++) {
        fit->influence[i] += pull[groups->of_rank[sample->rank[i]]] - mean;
    }
    return CALIBVAL_OK;
}

/* Records a function of the slope whose derivative is `rate`. `influence` is room for its own. */
static calibval_status record(cv_work *work, const cv_sample *sample, const cv_hazard_slope *fit,
                              cv_measure measure, double value, double rate, double *influence,
                              cv_evaluation *evaluation)
{
    if (fit->influence) {
        cv_vector_kernels_for(work)->rescale(fit->influence, sample->outcome.rows, 0, rate,
                                             influence);
    }
    return cv_hazard_record(work, evaluation, sample, measure, value,
                            fit->influence ? influence : NULL, rate * fit->se);
}

calibval_status cv_royston_d(cv_work *work, const cv_hazard_regression *regression,
                             cv_evaluation *evaluation)
{
    const cv_sample *sample = regression->sample;
    const cv_request *request = evaluation->request;
    cv_score_groups groups;
    double *group_score;
    double *score;
    CV_TRY(cv_score_groups_create(work, sample, &groups));
    CV_NEW(&work->arena, group_score, groups.count);
    CV_NEW(&work->arena, score, sample->outcome.rows);
    double below = 0;
    for (int64_t g = 0; g < groups.count; g++) {
        double weight = groups.weight[g];
        double above = fmax(regression->patients - below - weight, 0);
        group_score[g] = mean_blom_score(below, above, weight, groups.members[g]);
        below += weight;
    }
    for (int64_t i = 0; i < sample->outcome.rows; i++) {
        score[i] = group_score[groups.of_rank[sample->rank[i]]];
    }
    cv_hazard_slope fit;
    CV_TRY(cv_hazard_slope_fit(work, regression, score, 0.75, false, request->errors, &fit));
    if (fit.withheld) {
        cv_evaluation_withhold(evaluation, CV_SET(royston_d) | CV_SET(r2_d), fit.withheld);
        return CALIBVAL_OK;
    }
    if (fit.influence && (request->keep_influence || !cv_is_plain(&sample->outcome))) {
        CV_TRY(add_rank_influence(work, regression, &groups, group_score, score, &fit));
    }
    const double b = fit.slope;
    const double kappa = sqrt(8 / M_PI);
    const double noise = M_PI * M_PI / 6;
    CV_TRY(record(work, sample, &fit, CV_M_royston_d, kappa * b, kappa, score, evaluation));
    if (b < 0) {
        cv_evaluation_withhold(evaluation, CV_SET(r2_d), "Royston's D is negative");
        return CALIBVAL_OK;
    }
    double total = b * b + noise;
    CV_TRY(record(work, sample, &fit, CV_M_r2_d, b * b / total, 2 * b * noise / (total * total),
                  score, evaluation));
    cv_hazard_r2_interval(evaluation, CV_M_r2_d);
    return CALIBVAL_OK;
}
