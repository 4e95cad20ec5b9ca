#include "support/follow_up.h"

#include "numeric/random.h"
#include "numeric/sort.h"

static follow_up rows_of(cv_work *work, const follow_up *self, const cv_row *rows, int64_t count)
{
    follow_up chosen = {.linear = test_doubles(work, count),
                        .group = test_array(work, count, sizeof(int32_t))};
    assert_ok(cv_outcome_subset(work, &self->outcome, rows, count, &chosen.outcome));
    assert_ok(cv_matrix_create(work, count, 3, &chosen.x));
    for (int64_t i = 0; i < count; i++) {
        chosen.linear[i] = self->linear[rows[i]];
        chosen.group[i] = self->group[rows[i]];
        for (int32_t j = 0; j < 3; j++) {
            cv_matrix_column(&chosen.x, j)[i] = cv_matrix_column(&self->x, j)[rows[i]];
        }
    }
    return chosen;
}

follow_up follow_up_create(cv_work *work, uint64_t seed, int64_t rows, cv_type type, double unit,
                           follow_up_weights weights)
{
    cv_random random = cv_random_start(seed, CV_STREAM_SIMULATION, 0);
    double *time = test_doubles(work, rows);
    double *status = test_doubles(work, rows);
    follow_up drawn = {{type, rows, status, time},
                       {rows, 3, rows, test_doubles(work, 3 * rows)},
                       test_doubles(work, rows),
                       NULL,
                       test_array(work, rows, sizeof(int32_t))};
    for (int64_t i = 0; i < rows; i++) {
        double a = drawn.x.values[i] = cv_random_normal(&random);
        double b = drawn.x.values[rows + i] = cv_random_normal(&random);
        double c = drawn.x.values[2 * rows + i] = cv_random_below(&random, 2);
        drawn.linear[i] = 0.6 * a - 0.4 * b + 0.5 * c - 0.5;
        drawn.group[i] = (int32_t)cv_random_below(&random, 3);
        const double rates[] = {0.35, exp(drawn.linear[i]), 0.4 * exp(0.3 * b)};
        time[i] = INFINITY;
        for (int cause = 0; cause < (type == CV_COMPETING ? 3 : 2); cause++) {
            double at = -log(cv_random_uniform(&random)) / rates[cause];
            status[i] = at < time[i] ? cause : status[i];
            time[i] = fmin(time[i], at);
        }
        time[i] = unit > 0 ? ceil(time[i] / unit) * unit : time[i];
    }
    cv_row *order = test_array(work, rows, sizeof *order);
    assert_ok(cv_sort_order(work, time, rows, order, NULL));
    follow_up self = rows_of(work, &drawn, order, rows);
    if (weights != NO_WEIGHTS) {
        self.outcome.weight = self.weight = test_doubles(work, rows);
        self.outcome.sampling_weights = weights == SAMPLING;
        for (int64_t i = 0; i < rows; i++) {
            self.weight[i] = cv_random_below(&random, 4);
            self.weight[i] *= weights == SAMPLING ? 0.2 + cv_random_uniform(&random) : 1;
        }
    }
    return self;
}

follow_up follow_up_copied(cv_work *work, const follow_up *self)
{
    cv_row *rows = test_array(work, 3 * self->outcome.rows, sizeof *rows);
    int64_t count = 0;
    for (cv_row i = 0; i < self->outcome.rows; i++) {
        for (int copy = 0; copy < self->weight[i]; copy++) {
            rows[count++] = i;
        }
    }
    follow_up copied = rows_of(work, self, rows, count);
    copied.outcome.weight = NULL;
    return copied;
}

typedef struct definition {
    const cv_hazard_setup *setup;
    const double *linear;
    const double *weight;
    int32_t stratum;
} definition;

static double weight_of(const definition *self, int64_t i)
{
    bool inside = !self->setup->stratum || self->setup->stratum[i] == self->stratum;
    return inside * (self->weight ? self->weight[i] : 1);
}

/* G(to-) / G(from-). */
static double uncensored_between(const definition *self, double from, double to)
{
    const cv_outcome *outcome = self->setup->outcome;
    double survival = 1;
    double at_risk = 0;
    double censored = 0;
    for (int64_t i = outcome->rows - 1; i >= 0 && outcome->time[i] >= from; i--) {
        at_risk += weight_of(self, i);
        censored += outcome->observed[i] == 0 ? weight_of(self, i) : 0;
        if (i == 0 || outcome->time[i - 1] < outcome->time[i]) {
            survival *= outcome->time[i] < to && censored > 0 ? 1 - censored / at_risk : 1;
            censored = 0;
        }
    }
    return survival;
}

static double weight_at(const definition *self, int64_t i, double time)
{
    const cv_outcome *outcome = self->setup->outcome;
    bool competed = outcome->observed[i] != 0 && outcome->observed[i] != self->setup->cause;
    if (outcome->time[i] >= time) {
        return weight_of(self, i);
    }
    return self->setup->subdistribution && competed
               ? weight_of(self, i) * uncensored_between(self, outcome->time[i], time)
               : 0;
}

static double likelihood_at(const definition *self, double time)
{
    const cv_hazard_setup *setup = self->setup;
    const cv_outcome *outcome = setup->outcome;
    double top = -INFINITY;
    for (int64_t i = 0; i < outcome->rows; i++) {
        top = weight_at(self, i, time) > 0 ? fmax(top, self->linear[i]) : top;
    }
    double sum = 0;
    double at_risk = 0;
    double failing = 0;
    double events = 0;
    double ties = 0;
    for (int64_t i = 0; i < outcome->rows; i++) {
        double weight = weight_at(self, i, time);
        double relative = weight > 0 ? weight * exp(self->linear[i] - top) : 0;
        at_risk += relative;
        if (weight > 0 && outcome->time[i] == time && outcome->observed[i] == setup->cause) {
            sum += weight * (self->linear[i] - top);
            failing += relative;
            events += weight;
            ties += outcome->sampling_weights ? 1 : weight;
        }
    }
    bool efron = setup->ties == CV_TIES_EFRON && !setup->subdistribution;
    for (int64_t j = 0; j < ties; j++) {
        sum -= events / ties * log(at_risk - efron * failing * j / ties);
    }
    return sum;
}

double partial_likelihood(const cv_hazard_setup *setup, const double *linear, const double *weight)
{
    const double *time = setup->outcome->time;
    double sum = 0;
    for (int32_t s = 0; s < (setup->stratum ? setup->stratum_count : 1); s++) {
        const definition self = {setup, linear, weight, s};
        for (int64_t i = 0; i < setup->outcome->rows && !(time[i] > setup->horizon); i++) {
            sum += i == 0 || time[i] > time[i - 1] ? likelihood_at(&self, time[i]) : 0;
        }
    }
    return sum;
}
