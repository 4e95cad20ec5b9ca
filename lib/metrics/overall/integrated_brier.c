/* The integrated Brier score: the mean of the Brier score over the times from 0 to the horizon, for
 * the curves of metrics/risk_curves.h.
 *
 * Between two steps, a patient at risk adds (1 - S)^2 / G and one who has had the event adds
 * ipcw S^2, where S is 1 - risk. Both are power series in what remains of the rise, and each power
 * is a product of a sum over patients and an integral over time. */
#include <math.h>
#include <string.h>

#include "metrics/censored.h"
#include "metrics/risk_curves.h"
#include "numeric/vector.h"

/* A span of time in which no curve moves. */
typedef struct span {
    int64_t step;     /* the next one */
    double remaining; /* of the stretch's rise */
    double term;      /* the span's length times the power of `remaining` in hand */
    double slope;     /* d term / d remaining */
    double by_remaining;
} span;

/* For the power in hand, at the time just before a step. */
typedef struct sums {
    double time;         /* the integral of the power since the step before */
    double at_risk;      /* the coefficients of those at risk, times their weights */
    double ended;        /* those of the earlier events, times their weights and ipcw */
    double time_at_risk; /* the integral of the power over G until here */
    double time_ended;   /* the integral of the power from here on */
} sums;

typedef struct integration {
    const cv_life_table *table;
    span *spans;
    int64_t span_count;
    sums *steps;
    double *rise;  /* per row, like the next two */
    double *once;  /* the coefficient of the power in hand, in S */
    double *twice; /* in S^2 */
    double total;

    /* NULL without errors: d total / d weight at fixed curves, / d log(1 / G), and / d shape just
     * before each step. */
    double *influence;
    double *by_censoring;
    double *by_shape;
} integration;

static void find_spans(integration *self, const cv_baseline *shape, const cv_stretch *stretch)
{
    const cv_timeline *timeline = self->table->timeline;
    int64_t step = 0;
    int64_t jump = 0;
    self->span_count = 0;
    for (double start = stretch->from; start < stretch->to;) {
        while (step < timeline->step_count && timeline->time[step] <= start) {
            step++;
        }
        while (jump < shape->count && shape->time[jump] <= start) {
            jump++;
        }
        double end =
            fmin(stretch->to, step < timeline->step_count ? timeline->time[step] : INFINITY);
        end = fmin(end, jump < shape->count ? shape->time[jump] : INFINITY);
        double remaining = cv_stretch_remaining(stretch, jump > 0 ? shape->hazard[jump - 1] : 0);
        self->spans[self->span_count++] = (span){step, remaining, end - start};
        start = end;
    }
}

static double at_risk_coefficient(const integration *self, int32_t power, int64_t row)
{
    return (power == 0) - 2 * self->once[row] + self->twice[row];
}

static void add_power(integration *self, int32_t power)
{
    const cv_life_table *table = self->table;
    sums *steps = self->steps;
    memset(steps, 0, (table->steps + 2) * sizeof *steps);
    for (int64_t i = 0; i < table->outcome->rows; i++) {
        double weight = table->weight[i];
        steps[table->step[i]].at_risk += weight * at_risk_coefficient(self, power, i);
        steps[table->step[i] + 1].ended += weight * table->ipcw[i] * self->twice[i];
    }
    for (int64_t s = 0; s < self->span_count; s++) {
        steps[self->spans[s].step].time += self->spans[s].term;
    }
    for (int64_t k = table->steps; k >= 0; k--) {
        steps[k].at_risk += steps[k + 1].at_risk;
        steps[k].time_ended = steps[k + 1].time_ended + steps[k].time;
    }
    double time_at_risk = 0;
    for (int64_t k = 0; k <= table->steps; k++) {
        double weighted_time = steps[k].time * table->inverse_censoring[k];
        steps[k].time_at_risk = time_at_risk += weighted_time;
        steps[k].ended += k > 0 ? steps[k - 1].ended : 0;
        self->total += weighted_time * steps[k].at_risk + steps[k].time * steps[k].ended;
        if (self->influence) {
            self->by_censoring[k] += weighted_time * steps[k].at_risk;
        }
    }
    for (int64_t i = 0; self->influence && i < table->outcome->rows; i++) {
        const sums *own = &steps[table->step[i]];
        double ended = table->ipcw[i] * self->twice[i] * own[1].time_ended;
        self->influence[i] += at_risk_coefficient(self, power, i) * own->time_at_risk + ended;
        self->by_censoring[table->step[i]] += table->weight[i] * ended;
    }
}

static void raise_power(integration *self, int32_t power)
{
    const cv_life_table *table = self->table;
    for (int64_t s = 0; s < self->span_count; s++) {
        span *own = &self->spans[s];
        const sums *sum = &self->steps[own->step];
        own->by_remaining +=
            own->slope * (table->inverse_censoring[own->step] * sum->at_risk + sum->ended);
        own->slope = power * own->term;
        own->term = own->term > 1e-290 ? own->term * own->remaining : 0;
    }
    double each = 1.0 / power;
    for (int64_t i = 0; i < table->outcome->rows; i++) {
        /* Terms that have died away are dropped before they turn subnormal, and slow. */
        double factor = self->twice[i] > 1e-200 ? self->rise[i] * each : 0;
        self->once[i] *= factor;
        self->twice[i] *= 2 * factor;
    }
}

static int64_t steps_by(const cv_timeline *timeline, double time)
{
    int64_t count = 0;
    while (count < timeline->step_count && timeline->time[count] <= time) {
        count++;
    }
    return count;
}

/* remaining = (hazard_to - hazard) / (hazard_to - hazard_from). */
static void add_shape(integration *self, const cv_stretch *stretch)
{
    double rise = stretch->hazard_to - stretch->hazard_from;
    int64_t from = stretch->risk_from ? steps_by(self->table->timeline, stretch->from) : 0;
    int64_t to = steps_by(self->table->timeline, stretch->to);
    for (int64_t s = 0; rise > 0 && s < self->span_count; s++) {
        const span *own = &self->spans[s];
        double slope = own->by_remaining / rise;
        self->by_shape[own->step] -= slope;
        self->by_shape[from] += slope * own->remaining;
        self->by_shape[to] += slope * (1 - own->remaining);
    }
}

static calibval_status add_stretch(cv_work *work, integration *self, const cv_risk_curves *curves,
                                   const cv_stretch *stretch)
{
    int64_t rows = self->table->outcome->rows;
    find_spans(self, &curves->shape, stretch);
    double rise = cv_stretch_describe(work, stretch, rows, self->once, self->rise);
    cv_vector_kernels_for(work)->multiply(self->once, self->once, rows, self->twice);
    int32_t length = cv_series_length(2 * rise);
    for (int32_t power = 0; power < length; power++) {
        add_power(self, power);
        raise_power(self, power + 1);
        CV_TRY(cv_work_poll(work));
    }
    if (self->influence && curves->observed_shape) {
        add_shape(self, stretch);
    }
    return CALIBVAL_OK;
}

static calibval_status finish_influence(cv_work *work, integration *self)
{
    const cv_life_table *table = self->table;
    /* The shape is -log S, or follows from the last S that is not 0. */
    for (int64_t k = table->steps; k > 0 && table->at_risk[k] == 0; k--) {
        self->by_shape[k - 1] += self->by_shape[k];
        self->by_shape[k] = 0;
    }
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    vector->rescale(self->by_shape, table->steps + 1, 0, -1, self->by_shape);
    CV_TRY(cv_influence_of_survival(work, table, self->by_shape, self->influence));
    CV_TRY(cv_influence_of_censoring(work, table, self->by_censoring, self->influence));
    vector->rescale(self->influence, table->outcome->rows, self->total / table->total,
                    1 / (table->total * table->timeline->horizon), self->influence);
    return CALIBVAL_OK;
}

calibval_status cv_integrated_brier(cv_work *work, const cv_sample *sample,
                                    const cv_life_table *table, cv_evaluation *evaluation)
{
    int64_t rows = sample->outcome.rows;
    double horizon = table->timeline->horizon;
    if (!(horizon > 0) || (!sample->baseline && table->total_events == 0)) {
        cv_evaluation_withhold(evaluation, CV_SET(brier_integrated),
                               horizon > 0 ? CV_NO_EVENTS_BY_HORIZON : "the horizon is 0");
        return CALIBVAL_OK;
    }
    cv_risk_curves curves;
    CV_TRY(cv_risk_curves_create(work, sample, table, &curves));
    integration self = {.table = table};
    CV_NEW(&work->arena, self.spans,
           table->steps + 1 + (curves.observed_shape ? 0 : curves.shape.count));
    CV_NEW(&work->arena, self.steps, table->steps + 2);
    CV_NEW(&work->arena, self.rise, rows);
    CV_NEW(&work->arena, self.once, rows);
    CV_NEW(&work->arena, self.twice, rows);
    if (evaluation->request->errors) {
        CV_NEW_ZEROED(&work->arena, self.influence, rows);
        CV_NEW_ZEROED(&work->arena, self.by_censoring, table->steps + 1);
        CV_NEW_ZEROED(&work->arena, self.by_shape, table->steps + 1);
    }
    for (int32_t s = 0; s < curves.count; s++) {
        CV_TRY(add_stretch(work, &self, &curves, &curves.stretches[s]));
    }
    if (self.influence) {
        CV_TRY(finish_influence(work, &self));
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_brier_integrated,
                                self.total / (table->total * horizon), self.influence);
}
