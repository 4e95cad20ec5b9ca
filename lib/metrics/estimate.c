#include "metrics/estimate.h"

#include "numeric/distribution.h"
#include "numeric/vector.h"

cv_estimate cv_estimate_withheld(const char *why)
{
    return (cv_estimate){NAN, NAN, NAN, NAN, NAN, INFINITY, why};
}

cv_estimate cv_estimate_of(double value)
{
    if (!isfinite(value)) {
        return cv_estimate_withheld("not finite in these data");
    }
    return (cv_estimate){value, NAN, NAN, NAN, NAN, INFINITY, NULL};
}

double cv_scale_forward(cv_scale scale, double value)
{
    switch (scale) {
    case CV_ON_LOG:
        return log(value);
    case CV_ON_LOGIT:
        return cv_logit(value);
    case CV_ON_CORRELATION:
        return atanh(value);
    case CV_ON_BELOW_ONE:
        return log1p(-value);
    default:
        return value;
    }
}

double cv_scale_back(cv_scale scale, double value)
{
    switch (scale) {
    case CV_ON_LOG:
        return exp(value);
    case CV_ON_LOGIT:
        return cv_expit(value);
    case CV_ON_CORRELATION:
        return tanh(value);
    case CV_ON_BELOW_ONE:
        return -expm1(value);
    default:
        return value;
    }
}

double cv_scale_derivative(cv_scale scale, double value)
{
    switch (scale) {
    case CV_ON_LOG:
        return 1 / value;
    case CV_ON_LOGIT:
        return 1 / (value * (1 - value));
    case CV_ON_CORRELATION:
        return 1 / (1 - value * value);
    case CV_ON_BELOW_ONE:
        return -1 / (1 - value);
    default:
        return 1;
    }
}

double cv_critical_value(double level, double degrees)
{
    return degrees > 0 ? cv_t_quantile((1 + level) / 2, degrees) : NAN;
}

void cv_estimate_set_interval(cv_estimate *self, double se, double degrees, cv_scale scale,
                              double critical)
{
    if (isnan(self->estimate)) {
        return;
    }
    *self = cv_estimate_of(self->estimate);
    double centre = cv_scale_forward(scale, self->estimate);
    if (!isfinite(se) || !(degrees > 0)) {
        self->status = "no interval: too few patients, events or clusters";
    } else if (!isfinite(centre)) {
        self->status = "no interval: the estimate is at the end of its range";
    } else if (se <= 0) {
        self->status = "no interval: the estimate does not vary in these data";
    } else {
        double reach = critical * se * cv_scale_derivative(scale, self->estimate);
        self->se = se;
        self->degrees = degrees;
        self->lower = cv_scale_back(scale, centre - reach);
        self->upper = cv_scale_back(scale, centre + reach);
    }
}

void cv_estimate_set_error(cv_estimate *self, double se, double degrees, cv_scale scale,
                           double ideal, double level)
{
    cv_estimate_set_interval(self, se, degrees, scale, cv_critical_value(level, degrees));
    if (!isnan(self->se) && !isnan(ideal)) {
        double distance = cv_scale_forward(scale, self->estimate) - cv_scale_forward(scale, ideal);
        double statistic = distance / (se * cv_scale_derivative(scale, self->estimate));
        self->p_value = 2 * cv_t_cdf(-fabs(statistic), degrees);
    }
}

void cv_estimate_set_wilson(cv_estimate *self, double patients, double critical)
{
    double share = self->estimate;
    double pull = critical * critical / patients;
    double variance = share * (1 - share) / patients;
    double reach = critical * sqrt(variance + pull / (4 * patients));
    self->se = sqrt(variance);
    self->lower = share == 0 ? 0 : (share + pull / 2 - reach) / (1 + pull);
    self->upper = share == 1 ? 1 : (share + pull / 2 + reach) / (1 + pull);
}

/* A small subset of many clusters visits its own rows, and never every cluster. */
static bool skips_most_clusters(const cv_outcome *outcome)
{
    return outcome->cluster_count > outcome->rows;
}

calibval_status cv_variance_start(cv_work *work, const cv_outcome *outcome, cv_variance *self)
{
    *self = (cv_variance){.outcome = outcome};
    if (!outcome->cluster) {
        return CALIBVAL_OK;
    }
    /* -0 marks a cluster with no weight: adding any term, even 0, clears it. */
    CV_NEW(&work->arena, self->cluster_totals, outcome->cluster_count);
    bool by_row = skips_most_clusters(outcome);
    for (int64_t i = 0; i < (by_row ? outcome->rows : outcome->cluster_count); i++) {
        self->cluster_totals[by_row ? outcome->cluster[i] : i] = -0.0;
    }
    return CALIBVAL_OK;
}

void cv_variance_add(const cv_work *work, cv_variance *self, int64_t first, int64_t count,
                     const double *influence)
{
    const cv_outcome *outcome = self->outcome;
    const double *weight = outcome->weight ? outcome->weight + first : NULL;
    if (outcome->cluster) {
        const int32_t *cluster = outcome->cluster + first;
        for (int64_t i = 0; i < count; i++) {
            if (!weight || weight[i] > 0) {
                self->cluster_totals[cluster[i]] += (weight ? weight[i] : 1) * influence[i] + 0.0;
            }
        }
    } else if (outcome->sampling_weights && weight) {
        for (int64_t i = 0; i < count; i++) {
            self->squares += weight[i] * influence[i] * weight[i] * influence[i];
        }
    } else {
        self->squares += cv_vector_kernels_for(work)->dot(influence, influence, weight, count);
    }
}

void cv_variance_finish(cv_variance *self, double *se, double *degrees)
{
    const cv_outcome *outcome = self->outcome;
    *degrees = INFINITY;
    if (outcome->cluster) {
        bool by_row = skips_most_clusters(outcome);
        double clusters = 0;
        for (int64_t i = 0; i < (by_row ? outcome->rows : outcome->cluster_count); i++) {
            double *total = &self->cluster_totals[by_row ? outcome->cluster[i] : i];
            clusters += *total != 0 || !signbit(*total);
            self->squares += *total * *total;
            *total = -0.0;
        }
        self->squares *= clusters > 1 ? clusters / (clusters - 1) : NAN;
        *degrees = clusters - 1;
    }
    *se = sqrt(self->squares);
}

calibval_status cv_influence_error(cv_work *work, const cv_outcome *outcome,
                                   const double *influence, double *se, double *degrees)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_variance variance;
    CV_TRY(cv_variance_start(work, outcome, &variance));
    cv_variance_add(work, &variance, 0, outcome->rows, influence);
    cv_variance_finish(&variance, se, degrees);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

void cv_table_set_count(calibval_table *table, const cv_outcome *outcome, const char *column,
                        double count)
{
    (outcome->sampling_weights ? cv_table_set_number : cv_table_set_integer)(table, column, count);
}

void cv_estimate_write(const cv_estimate *self, calibval_table *table)
{
    cv_table_set_number(table, "estimate", self->estimate);
    cv_table_set_number(table, "se", self->se);
    cv_table_set_number(table, "lower", self->lower);
    cv_table_set_number(table, "upper", self->upper);
    cv_table_set_number(table, "p_value", self->p_value);
    cv_table_set_text(table, "status", self->status ? self->status : "ok");
}
