/* Efron's concordance. A censored patient's event time follows the pooled Kaplan-Meier curve S
 * beyond the censoring, and the pair (a, b) has the weight P(T_a < T_b, T_a <= horizon).
 *
 * If a's follow-up ends first, in an event, that weight is 1. If it ends in a censoring, with
 * q = 1 / S there, a fails first with probability 1 - q alpha(b) and b with probability q beta(b):
 *
 *     b ends at t in    alpha                 beta
 *     an event          S(t-)                 S(t)
 *     a censoring       S(t) - U(t) / S(t)    U(t) / S(t)
 *     the horizon       S(t)                  0
 *
 * where U(t) sums (S(u-) - S(u)) S(u) over t < u <= horizon. So three sums over pairs give it all,
 * but for two patients censored at one time, each of whom is first with probability U / S^2. */
#include "metrics/censored.h"
#include "metrics/discrimination/pairs.h"

enum { PLAIN, ALPHA, BETA, TERMS };

typedef struct efron {
    const cv_life_table *table;
    double *survival; /* per step: S just before it */
    double *tail;     /* per step: U */
    double *tied;     /* per step: the ordered pairs of different patients censored there */
    cv_pairs pairs[TERMS];
} efron;

/* What multiplies a row's weight. */
typedef struct factors {
    double q;
    double alpha;
    double beta;
} factors;

static bool is_redistributed(const efron *self, int64_t row)
{
    const cv_life_table *table = self->table;
    return table->step[row] < table->steps && table->outcome->observed[row] == CV_CENSORED &&
           self->survival[table->step[row] + 1] > 0;
}

static factors factors_of(const efron *self, int64_t row)
{
    cv_row k = self->table->step[row];
    const double *survival = self->survival;
    if (is_redistributed(self, row)) {
        double beta = self->tail[k] / survival[k + 1];
        return (factors){1 / survival[k + 1], survival[k + 1] - beta, beta};
    }
    return (factors){0, survival[k], k < self->table->steps ? survival[k + 1] : 0};
}

static calibval_status efron_create(cv_work *work, const cv_life_table *table, efron *self)
{
    int64_t steps = table->steps;
    int64_t rows = table->outcome->rows;
    self->table = table;
    CV_NEW(&work->arena, self->survival, steps + 1);
    CV_NEW_ZEROED(&work->arena, self->tail, steps + 1);
    CV_NEW_ZEROED(&work->arena, self->tied, steps + 1);
    double *survival = self->survival;
    for (int64_t k = 0; k <= steps; k++) {
        survival[k] = cv_survival_before(table, k);
    }
    for (int64_t k = steps - 1; k > 0; k--) {
        self->tail[k - 1] = self->tail[k] + (survival[k] - survival[k + 1]) * survival[k + 1];
    }
    double *q;
    double *alpha;
    double *beta;
    CV_NEW(&work->arena, q, rows);
    CV_NEW(&work->arena, alpha, rows);
    CV_NEW(&work->arena, beta, rows);
    for (int64_t i = 0; i < rows; i++) {
        double weight = table->weight[i];
        factors own = factors_of(self, i);
        q[i] = weight * own.q;
        alpha[i] = weight * own.alpha;
        beta[i] = weight * own.beta;
        if (own.q > 0) {
            double itself = table->outcome->sampling_weights ? weight : 1;
            self->tied[table->step[i]] += weight * (table->censored[table->step[i]] - itself);
        }
    }
    const cv_sequence *all = &table->timeline->all;
    self->pairs[PLAIN] = (cv_pairs){{all, table->weight}, {all, table->weight}};
    self->pairs[ALPHA] = (cv_pairs){{all, q}, {all, alpha}};
    self->pairs[BETA] = (cv_pairs){{all, q}, {all, beta}};
    return CALIBVAL_OK;
}

/* The chance that one of two patients censored at a step fails first. */
static double tied_chance(const efron *self, int64_t step)
{
    double survival = self->survival[step + 1];
    return survival > 0 ? self->tail[step] / (survival * survival) : 0;
}

/* The chain rule, from the sums back through the factors and U to the weights and S. */
static calibval_status efron_influence(cv_work *work, const efron *self, double value, double pairs,
                                       double *influence)
{
    const cv_life_table *table = self->table;
    const cv_sequence *all = &table->timeline->all;
    const double *survival = self->survival;
    const cv_pair_sum by_sum[TERMS] = {{1 / pairs, -value / pairs},
                                       {-1 / pairs, value / pairs},
                                       {-1 / pairs, (1 - value) / pairs}};
    double by_tied = (0.5 - value) / pairs;
    double *by_survival;
    double *by_tail;
    CV_NEW_ZEROED(&work->arena, by_survival, table->steps + 2);
    CV_NEW_ZEROED(&work->arena, by_tail, table->steps + 1);
    for (int64_t place = 0; place < all->count; place++) {
        double as_earlier[TERMS];
        double as_later[TERMS];
        for (int term = 0; term < TERMS; term++) {
            as_earlier[term] = cv_pair_dot(by_sum[term], self->pairs[term].earlier.slope[place]);
            as_later[term] = cv_pair_dot(by_sum[term], self->pairs[term].later.slope[place]);
        }
        cv_row row = all->row[place];
        cv_row k = table->step[row];
        double weight = table->weight[row];
        factors own = factors_of(self, row);
        double by_q = as_earlier[ALPHA] + as_earlier[BETA];
        influence[row] = as_earlier[PLAIN] + as_later[PLAIN] + own.q * by_q +
                         own.alpha * as_later[ALPHA] + own.beta * as_later[BETA];
        if (own.q > 0) {
            double itself = table->outcome->sampling_weights ? 2 * weight : 1;
            double by_beta = weight * (as_later[BETA] - as_later[ALPHA]);
            influence[row] += by_tied * tied_chance(self, k) * (2 * table->censored[k] - itself);
            by_tail[k] += by_beta * own.q;
            by_survival[k + 1] +=
                weight * as_later[ALPHA] - own.q * (weight * by_q * own.q + by_beta * own.beta);
        } else {
            by_survival[k] += weight * as_later[ALPHA];
            by_survival[k + 1] += weight * as_later[BETA];
        }
    }
    double by_earlier_tails = 0;
    for (int64_t k = 0; k < table->steps; k++) {
        by_survival[k] += by_earlier_tails * survival[k + 1];
        by_survival[k + 1] += by_earlier_tails * (survival[k] - 2 * survival[k + 1]);
        by_earlier_tails += by_tail[k];
        if (survival[k + 1] > 0) {
            double by_chance = by_tied * self->tied[k] / survival[k + 1];
            by_earlier_tails += by_chance / survival[k + 1];
            by_survival[k + 1] -= 2 * by_chance * tied_chance(self, k);
        }
    }
    for (int64_t k = 0; k <= table->steps; k++) {
        by_survival[k] *= survival[k];
    }
    return cv_influence_of_survival(work, table, by_survival, influence);
}

calibval_status cv_efron_concordance(cv_work *work, const cv_sample *sample,
                                     const cv_life_table *table, cv_evaluation *evaluation)
{
    bool errors = evaluation->request->errors;
    efron self;
    CV_TRY(efron_create(work, table, &self));
    for (int term = 0; term < TERMS; term++) {
        CV_TRY(cv_pairs_count(work, sample, errors, &self.pairs[term]));
    }
    double tied = 0;
    for (int64_t k = 0; k < table->steps; k++) {
        tied += self.tied[k] * tied_chance(&self, k);
    }
    cv_pair_sum plain = self.pairs[PLAIN].sum;
    cv_pair_sum alpha = self.pairs[ALPHA].sum;
    cv_pair_sum beta = self.pairs[BETA].sum;
    double pairs = plain.comparable - alpha.comparable + beta.comparable + tied;
    if (!(pairs > 1e-14 * plain.comparable)) {
        cv_evaluation_withhold(evaluation, CV_SET(c_efron), CV_NO_PAIRS);
        return CALIBVAL_OK;
    }
    double value = cv_pair_share(plain.concordant - alpha.concordant +
                                     (beta.comparable - beta.concordant) + tied / 2,
                                 pairs);
    double *influence = NULL;
    if (errors) {
        CV_NEW(&work->arena, influence, sample->outcome.rows);
        CV_TRY(efron_influence(work, &self, value, pairs, influence));
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_c_efron, value, influence);
}
