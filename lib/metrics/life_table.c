#include "metrics/life_table.h"

#include <math.h>
#include <string.h>

#include "numeric/vector.h"

calibval_status cv_life_table_start(cv_work *work, const cv_outcome *outcome,
                                    const cv_timeline *timeline, cv_life_table *table)
{
    *table = (cv_life_table){.outcome = outcome,
                             .timeline = timeline,
                             .steps = timeline->step_count,
                             .step = timeline->step,
                             .weight = outcome->weight,
                             .total = (double)outcome->rows,
                             .total_events = (double)timeline->events.count};
    if (!outcome->weight) {
        double *ones;
        CV_NEW(&work->arena, ones, outcome->rows);
        for (int64_t i = 0; i < outcome->rows; i++) {
            ones[i] = 1;
        }
        table->weight = ones;
        return CALIBVAL_OK;
    }
    double events = 0;
    for (int64_t e = 0; e < timeline->events.count; e++) {
        events += outcome->weight[timeline->events.row[e]];
    }
    table->total_events = events;
    table->total = cv_vector_kernels_for(work)->sum(outcome->weight, NULL, outcome->rows);
    return CALIBVAL_OK;
}

static void count_steps(const cv_work *work, cv_life_table *table)
{
    const double *status = table->outcome->observed;
    const double *weight = table->weight;
    int64_t within = table->timeline->within;
    double at_risk =
        cv_vector_kernels_for(work)->sum(weight + within, NULL, table->outcome->rows - within);
    table->at_risk[table->steps] = at_risk;
    for (int64_t i = within - 1; i >= 0; i--) {
        static const double is_event[] = {0, 1, 0};
        static const double is_censored[] = {1, 0, 0};
        cv_row step = table->step[i];
        at_risk += weight[i];
        table->at_risk[step] = at_risk;
        table->events[step] += weight[i] * is_event[(int)status[i]];
        table->censored[step] += weight[i] * is_censored[(int)status[i]];
    }
}

/* When nobody outlasts the horizon, those censored at the last time become the survivors. Their
 * state at the horizon is known if that time is the horizon. Without any censoring, all is known.
 */
static calibval_status end_follow_up(cv_work *work, cv_life_table *table)
{
    int64_t last = table->steps - 1;
    while (last > 0 && table->at_risk[last] == 0) {
        last--;
    }
    double censored = cv_vector_kernels_for(work)->sum(table->censored, NULL, table->steps);
    if (censored == 0) {
        return CALIBVAL_OK;
    }
    if (table->timeline->time[last] < table->timeline->horizon) {
        table->unknown = "the horizon is past the end of follow-up";
    }
    cv_row *step;
    CV_NEW(&work->arena, step, table->outcome->rows);
    memcpy(step, table->step, table->outcome->rows * sizeof *step);
    for (int64_t i = table->timeline->within - 1; i >= 0 && step[i] >= last; i--) {
        if (table->outcome->observed[i] == CV_CENSORED) {
            step[i] = (cv_row)table->steps;
        }
    }
    table->step = step;
    for (int64_t k = last + 1; k <= table->steps; k++) {
        table->at_risk[k] = table->censored[last];
    }
    table->censored[last] = 0;
    return CALIBVAL_OK;
}

/* 1 / x, or 0 where nobody is left. */
static inline double inverse(double x)
{
    return x > 0 ? 1 / x : 0;
}

calibval_status cv_life_table_complete(cv_work *work, cv_life_table *table)
{
    int64_t steps = table->steps;
    CV_NEW(&work->arena, table->at_risk, steps + 1);
    CV_NEW_ZEROED(&work->arena, table->events, steps + 1);
    CV_NEW_ZEROED(&work->arena, table->censored, steps + 1);
    CV_NEW(&work->arena, table->inverse_censoring, steps + 1);
    CV_NEW(&work->arena, table->ipcw, table->outcome->rows);
    count_steps(work, table);
    if (table->at_risk[steps] == 0) {
        CV_TRY(end_follow_up(work, table));
    }

    double factor = 1;
    for (int64_t k = 0; k < steps; k++) {
        table->inverse_censoring[k] = factor;
        factor *= 1 + table->censored[k] * inverse(table->at_risk[k + 1]);
    }
    table->inverse_censoring[steps] = factor;

    int64_t within = table->timeline->within;
    for (int64_t i = 0; i < within; i++) {
        bool known = ((int)table->outcome->observed[i] != CV_CENSORED) | (table->step[i] == steps);
        table->ipcw[i] = table->inverse_censoring[table->step[i]] * known;
    }
    for (int64_t i = within; i < table->outcome->rows; i++) {
        table->ipcw[i] = factor;
    }
    return CALIBVAL_OK;
}

double cv_observed_risk(const cv_work *work, const cv_life_table *table)
{
    double cases = cv_vector_kernels_for(work)->dot(table->events, table->inverse_censoring, NULL,
                                                    table->steps);
    /* Rounding must not make a certain event any less or more than certain. */
    if (table->at_risk[table->steps] == 0 && cases > table->total * (1 - 1e-12)) {
        return 1;
    }
    return cases / table->total;
}

/* At each step log(1 / G) gains log(censored + later) - log(later). */
calibval_status cv_influence_of_censoring(cv_work *work, const cv_life_table *table,
                                          double *by_step, double *influence)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    double *if_censored;
    CV_NEW(&work->arena, if_censored, table->steps + 1);
    double later = 0;
    for (int64_t k = table->steps; k >= 0; k--) {
        if_censored[k] =
            k < table->steps ? later * inverse(table->censored[k] + table->at_risk[k + 1]) : 0;
        later += by_step[k];
    }
    double *if_at_risk = by_step;
    double passed = 0;
    for (int64_t k = 0; k < table->steps; k++) {
        if_at_risk[k] = passed;
        passed -= if_censored[k] * table->censored[k] * inverse(table->at_risk[k + 1]);
    }
    if_at_risk[table->steps] = passed;
    for (int64_t i = 0; i < table->outcome->rows; i++) {
        bool censored = (int)table->outcome->observed[i] == CV_CENSORED;
        influence[i] += if_at_risk[table->step[i]] + if_censored[table->step[i]] * censored;
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* log S = log(at_risk) + log(1 / G) - log(total). */
calibval_status cv_influence_of_survival(cv_work *work, const cv_life_table *table, double *by_step,
                                         double *influence)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    double *if_at_risk;
    CV_NEW(&work->arena, if_at_risk, table->steps + 1);
    double passed =
        -cv_vector_kernels_for(work)->sum(by_step, NULL, table->steps + 1) / table->total;
    for (int64_t k = 0; k <= table->steps; k++) {
        passed += by_step[k] * inverse(table->at_risk[k]);
        if_at_risk[k] = passed;
    }
    for (int64_t i = 0; i < table->outcome->rows; i++) {
        influence[i] += if_at_risk[table->step[i]];
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_influence_of_censoring(work, table, by_step, influence);
}

calibval_status cv_influence_of_ipcw(cv_work *work, const cv_life_table *table, double *influence)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t within = table->timeline->within;
    cv_mark mark = cv_arena_mark(&work->arena);
    double *by_step;
    CV_NEW_ZEROED(&work->arena, by_step, table->steps + 1);
    vector->multiply(influence, table->ipcw, table->outcome->rows, influence);
    by_step[table->steps] =
        vector->sum(influence + within, table->weight + within, table->outcome->rows - within);
    for (int64_t i = 0; i < within; i++) {
        by_step[table->step[i]] += table->weight[i] * influence[i];
    }
    CV_TRY(cv_influence_of_censoring(work, table, by_step, influence));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
