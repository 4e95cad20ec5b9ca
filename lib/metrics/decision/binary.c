#include "metrics/decision/binary.h"

#include <math.h>

#include "metrics/decision/quantities.h"
#include "metrics/uncensored.h"
#include "numeric/vector.h"

/* An independent unit is a cluster, a row or a copy of one. It has four counts: those behind the
 * three rates, and its size. */
enum { SIZE = CV_RATE_COUNT, COUNTS };

/* The counts' totals and their products summed over the units, kept up as rows are treated. */
typedef struct tally {
    double totals[COUNTS];
    double products[COUNTS][COUNTS]; /* [j][k] with j <= k */
    double (*clusters)[COUNTS];
    int8_t *balance; /* for a difference: per patient, treated by the first less by the second */
    double units;
} tally;

/* What independent rows add to the products: the weight, or its square if it is not a count. */
static cv_totals masses_between(const cv_work *work, const cv_outcome *outcome, int64_t from,
                                int64_t to)
{
    if (!outcome->sampling_weights || !outcome->weight) {
        return cv_totals_between(work, outcome, from, to);
    }
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const double *weight = outcome->weight + from;
    return (cv_totals){vector->dot(weight, weight, NULL, to - from),
                       vector->dot(weight, outcome->observed + from, weight, to - from)};
}

static calibval_status start_products(cv_work *work, const cv_sample *sample, tally *self)
{
    const cv_outcome *outcome = &sample->outcome;
    if (!outcome->cluster) {
        cv_totals mass = masses_between(work, outcome, 0, outcome->rows);
        self->products[CV_PREVALENCE][CV_PREVALENCE] = mass.observed;
        self->products[CV_PREVALENCE][SIZE] = mass.observed;
        self->products[SIZE][SIZE] = mass.weight;
        self->units = cv_count_patients(work, outcome);
        return CALIBVAL_OK;
    }
    CV_NEW(&work->arena, self->clusters, outcome->cluster_count);
    for (int64_t i = 0; i < outcome->rows; i++) {
        double *counts = self->clusters[outcome->cluster[i]];
        counts[0] = counts[1] = counts[CV_PREVALENCE] = counts[SIZE] = 0;
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        double *counts = self->clusters[outcome->cluster[i]];
        double weight = cv_sample_weight(sample, i);
        double event = weight * outcome->observed[i];
        self->units += counts[SIZE] == 0 && weight > 0;
        self->products[CV_PREVALENCE][CV_PREVALENCE] += event * (2 * counts[CV_PREVALENCE] + event);
        self->products[CV_PREVALENCE][SIZE] +=
            event * (counts[SIZE] + weight) + weight * counts[CV_PREVALENCE];
        self->products[SIZE][SIZE] += weight * (2 * counts[SIZE] + weight);
        counts[CV_PREVALENCE] += event;
        counts[SIZE] += weight;
    }
    return CALIBVAL_OK;
}

/* A unit with these counts, standing for `mass` like it, gains true and false positives. */
static inline void change_unit(double (*products)[COUNTS], const double *counts, double mass,
                               double found, double mistaken)
{
    products[0][0] += mass * found * (2 * counts[0] + found);
    products[1][1] += mass * mistaken * (2 * counts[1] + mistaken);
    products[0][1] += mass * (found * (counts[1] + mistaken) + mistaken * counts[0]);
    for (int k = CV_PREVALENCE; k < COUNTS; k++) {
        products[0][k] += mass * found * counts[k];
        products[1][k] += mass * mistaken * counts[k];
    }
}

/* Adds the treatment of the rows from `from` up to `to` to the products, or takes it away. */
static void update_products(const cv_work *work, const cv_sample *sample, int64_t from, int64_t to,
                            int sign, tally *self)
{
    const cv_outcome *outcome = &sample->outcome;
    if (!self->clusters && !self->balance) {
        cv_totals mass = masses_between(work, outcome, from, to);
        change_unit(self->products, (double[]){0, 0, 1, 1}, mass.observed, 1, 0);
        change_unit(self->products, (double[]){0, 0, 0, 1}, mass.weight - mass.observed, 0, 1);
        return;
    }
    tally own = *self;
    for (int64_t i = from; i < to; i++) {
        double weight = cv_sample_weight(sample, i);
        double y = outcome->observed[i];
        if (own.clusters) {
            double *counts = own.clusters[outcome->cluster[i]];
            change_unit(own.products, counts, 1, sign * weight * y, sign * weight * (1 - y));
            counts[0] += sign * weight * y;
            counts[1] += sign * weight * (1 - y);
        } else {
            int8_t *balance = &own.balance[sample->source[i]];
            change_unit(own.products, (double[]){*balance * y, *balance * (1 - y), y, 1},
                        outcome->sampling_weights ? weight * weight : weight, sign * y,
                        sign * (1 - y));
            *balance = (int8_t)(*balance + sign);
        }
    }
    *self = own;
}

/* Treats the rows from `*treated` down to the threshold. */
static void lower_threshold(const cv_work *work, const cv_sample *sample, double threshold,
                            int sign, bool errors, int64_t *treated, tally *self)
{
    int64_t from = CV_MIN(cv_sample_count_below(sample, sample->predicted, threshold), *treated);
    cv_totals gained = cv_totals_between(work, &sample->outcome, from, *treated);
    self->totals[CV_TRUE_POSITIVES] += sign * gained.observed;
    self->totals[CV_FALSE_POSITIVES] += sign * (gained.weight - gained.observed);
    if (errors) {
        update_products(work, sample, from, *treated, sign, self);
    }
    *treated = from;
}

/* The covariance of two rates sums (count - rate * size) (count' - rate' * size) over the units. */
static void read_rates(const tally *self, cv_decision_rates *rates)
{
    double total = self->totals[SIZE];
    for (int j = 0; j < CV_RATE_COUNT; j++) {
        rates->value[j] = self->totals[j] / total;
    }
    double factor = self->units > 1 ? self->units / (self->units - 1) / (total * total) : NAN;
    for (int j = 0; rates->errors && j < CV_RATE_COUNT; j++) {
        for (int k = j; k < CV_RATE_COUNT; k++) {
            double sum = self->products[j][k] - rates->value[j] * self->products[k][SIZE] -
                         rates->value[k] * self->products[j][SIZE] +
                         rates->value[j] * rates->value[k] * self->products[SIZE][SIZE];
            rates->covariance[j][k] = rates->covariance[k][j] = factor * sum;
        }
    }
}

static calibval_status start_tally(cv_work *work, const cv_sample *sample, bool errors, tally *self)
{
    cv_totals all = cv_totals_between(work, &sample->outcome, 0, sample->outcome.rows);
    *self = (tally){.totals = {0, 0, all.observed, all.weight}};
    return errors ? start_products(work, sample, self) : CALIBVAL_OK;
}

calibval_status cv_binary_decision_curve(cv_work *work, const cv_sample *sample,
                                         cv_evaluation *evaluation)
{
    const cv_request *request = evaluation->request;
    if (request->thresholds.count == 0) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    tally self;
    CV_TRY(start_tally(work, sample, request->errors, &self));
    cv_decision_rates rates = {.errors = request->errors,
                               .degrees = sample->outcome.cluster ? self.units - 1 : INFINITY,
                               .patients = cv_is_plain(&sample->outcome) ? self.units : 0};
    rates.critical = request->errors ? cv_critical_value(request->level, rates.degrees) : NAN;
    int64_t treated = sample->outcome.rows;
    for (int64_t t = request->thresholds.count - 1; t >= 0; t--) {
        double threshold = request->thresholds.items[t];
        lower_threshold(work, sample, threshold, 1, request->errors, &treated, &self);
        read_rates(&self, &rates);
        cv_decision_quantities(threshold, &rates, evaluation->decision + t * CV_DECISION_COUNT);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_binary_net_benefit_errors(cv_work *work, const cv_sample *first,
                                             const cv_sample *second, cv_numbers thresholds,
                                             double *se, double *degrees)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    int64_t rows = first->outcome.rows;
    tally self;
    CV_TRY(start_tally(work, first, true, &self));
    if (!self.clusters) {
        CV_NEW_ZEROED(&work->arena, self.balance, rows);
    }
    *degrees = self.clusters ? self.units - 1 : INFINITY;
    int64_t treated[2] = {rows, rows};
    for (int32_t t = thresholds.count - 1; t >= 0; t--) {
        double threshold = thresholds.items[t];
        lower_threshold(work, first, threshold, 1, true, &treated[0], &self);
        lower_threshold(work, second, threshold, -1, true, &treated[1], &self);
        cv_decision_rates rates = {.errors = true};
        read_rates(&self, &rates);
        double odds = threshold / (1 - threshold);
        double variance = rates.covariance[0][0] - 2 * odds * rates.covariance[0][1] +
                          odds * odds * rates.covariance[1][1];
        /* Weights that are not whole leave rounding error where the two models agree. */
        double noise = 1e-14 * (1 + odds * odds) / self.units;
        se[t] = !cv_is_plain(&first->outcome) && variance <= noise ? 0 : sqrt(variance);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
