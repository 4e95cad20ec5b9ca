/* Who is at risk at each time up to the horizon, and the censoring curve G that follows.
 *
 * G is the reverse Kaplan-Meier curve, in which events leave before the censorings tied with them.
 * Weighting each known outcome by 1 / G hands the weight of the censored to those who outlast
 * them, and the weighted share with the event is then exactly the Aalen-Johansen estimate. */
#ifndef CV_METRICS_LIFE_TABLE_H
#define CV_METRICS_LIFE_TABLE_H

#include "metrics/timeline.h"

/* "Per step" arrays have steps + 1 elements. The last is for the survivors: those who outlast the
 * horizon or, if nobody does, those who are censored at the very end, so that G is never 0. */
typedef struct cv_life_table {
    const cv_outcome *outcome;
    const cv_timeline *timeline;
    int64_t steps;
    const cv_row *step;   /* per row */
    const double *weight; /* per row; never NULL */
    double total;
    double total_events; /* by the horizon */

    double *at_risk; /* per step, like the next three: the weight of this step and later ones */
    double *events;
    double *censored;
    double *inverse_censoring; /* 1 / G just before the step */

    /* Per row: 1 / G(T-) for an event of any cause, 1 / G(horizon) for a survivor, else 0. */
    double *ipcw;

    const char *unknown; /* why the state at the horizon is unknown, or NULL */
} cv_life_table;

/* Sets the fields up to `total_events`, which is all that Harrell's concordance needs. */
calibval_status cv_life_table_start(cv_work *work, const cv_outcome *outcome,
                                    const cv_timeline *timeline, cv_life_table *table);

/* Sets the others. */
calibval_status cv_life_table_complete(cv_work *work, cv_life_table *table);

/* 1 if the row has the event by the horizon, else 0. */
static inline int cv_is_case(const cv_life_table *table, int64_t row)
{
    return (row < table->timeline->within) & ((int)table->outcome->observed[row] == CV_EVENT);
}

/* The Kaplan-Meier estimate of being free of every cause just before a step. */
static inline double cv_survival_before(const cv_life_table *table, int64_t step)
{
    return table->at_risk[step] * table->inverse_censoring[step] / table->total;
}

/* The Aalen-Johansen risk by the horizon. */
double cv_observed_risk(const cv_work *work, const cv_life_table *table);

/* The chain rule, for influence functions. Each function below leaves nothing in the arena. */

/* Given d estimate / d log(1 / G) per step, adds what each row does to the estimate by moving G.
 * Overwrites `by_step`. */
calibval_status cv_influence_of_censoring(cv_work *work, const cv_life_table *table,
                                          double *by_step, double *influence);

/* The same, given d estimate / d log cv_survival_before. */
calibval_status cv_influence_of_survival(cv_work *work, const cv_life_table *table, double *by_step,
                                         double *influence);

/* Turns d estimate / d (weight * ipcw) for each row into d estimate / d weight, in place. */
calibval_status cv_influence_of_ipcw(cv_work *work, const cv_life_table *table, double *influence);

#endif
