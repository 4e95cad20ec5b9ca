#include "study/populations/draws.h"

#include <string.h>

#include "fit/newton.h"
#include "numeric/distribution.h"
#include "numeric/sort.h"

enum { NEAREST_DONORS = 5 };

typedef struct drawing {
    cv_work *work;
    const cv_equations *equations;
    cv_random *random;
    cv_matrix design; /* with the values drawn so far */
    double *starts;   /* each design column's last coefficients, where its next fit starts */
    double *weight;   /* of the current regression: 0 where its variable is missing */
} drawing;

static int64_t observed_count(const drawing *self, const cv_variable *variable)
{
    return self->design.rows - variable->missing;
}

static void copy_values(const drawing *self, const cv_variable *variable, const cv_row *donors)
{
    for (int32_t column = variable->first; column < variable->first + variable->width; column++) {
        double *values = cv_matrix_column(&self->design, column);
        for (int64_t i = 0; i < variable->missing; i++) {
            values[variable->rows[i]] = values[donors[i]];
        }
    }
}

static double draw_exponential(cv_random *random)
{
    return -log(cv_random_uniform(random));
}

static calibval_status draw_weights(drawing *self, const cv_variable *variable)
{
    const cv_outcome *outcome = self->equations->outcome;
    double *of_cluster;
    CV_NEW(&self->work->arena, of_cluster, outcome->cluster_count);
    CV_NEW_ZEROED(&self->work->arena, self->weight, outcome->rows);
    for (int32_t cluster = 0; cluster < outcome->cluster_count; cluster++) {
        of_cluster[cluster] = draw_exponential(self->random);
    }
    for (int64_t i = variable->missing; i < outcome->rows; i++) {
        cv_row row = variable->rows[i];
        double weight = outcome->weight ? outcome->weight[row] : 1;
        self->weight[row] = outcome->cluster ? weight * of_cluster[outcome->cluster[row]]
                            : outcome->sampling_weights || weight == 1
                                ? weight * draw_exponential(self->random)
                                : cv_random_gamma(self->random, weight);
    }
    return CALIBVAL_OK;
}

/* Regresses a column of the variable on the other variables, and predicts for every row. */
static calibval_status regress(const drawing *self, const cv_variable *variable, int32_t column,
                               double *linear)
{
    cv_work *work = self->work;
    cv_mark mark = cv_arena_mark(&work->arena);
    int32_t columns = self->design.columns;
    bool *excluded;
    CV_NEW_ZEROED(&work->arena, excluded, columns);
    memset(excluded + variable->first, true, variable->width);
    const double *response = cv_matrix_column(&self->design, column);
    cv_family family = variable->codes ? cv_family_logistic(response) : cv_family_linear(response);
    cv_problem problem = {&family, self->design};
    double *start = self->starts + (int64_t)column * columns;
    cv_fit fit;
    CV_TRY(
        cv_newton_fit(work, &problem, self->weight, excluded, start[0] != 0 ? start : NULL, &fit));
    if (fit.state == CV_FIT_FAILED) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\": its imputation model cannot be fitted; merge its rare "
                       "levels, or bring your own imputations with the option imputation",
                       variable->name);
    }
    if (fit.state == CV_FIT_CONVERGED) {
        memcpy(start, fit.coefficients, columns * sizeof *start);
    }
    cv_matrix_apply(work, &self->design, fit.coefficients, NULL, linear);
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

/* From the last level down: is it this level, given that it is none of those after it? */
static calibval_status draw_categories(const drawing *self, const cv_variable *variable,
                                       cv_row *donors)
{
    double *linear;
    cv_row *example;
    CV_NEW(&self->work->arena, linear, self->design.rows);
    CV_NEW_ZEROED(&self->work->arena, example, variable->levels);
    for (int64_t i = variable->missing; i < self->design.rows; i++) {
        example[variable->codes[variable->rows[i]]] = variable->rows[i];
    }
    for (int64_t i = 0; i < variable->missing; i++) {
        donors[i] = example[0];
    }
    for (int32_t level = variable->levels - 1; level > 0; level--) {
        CV_TRY(regress(self, variable, variable->first + level - 1, linear));
        for (int64_t i = 0; i < variable->missing; i++) {
            if (donors[i] == example[0] &&
                cv_random_uniform(self->random) < cv_expit(linear[variable->rows[i]])) {
                donors[i] = example[level];
            }
        }
        for (int64_t row = 0; row < self->design.rows; row++) {
            self->weight[row] = variable->codes[row] == level ? 0 : self->weight[row];
        }
    }
    return CALIBVAL_OK;
}

/* The first position from `low` to `high` whose value is not below `value`. */
static int64_t search(const double *sorted, int64_t low, int64_t high, double value)
{
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (sorted[middle] < value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A position among the nearest to `value`, and any that tie with them, by chance in proportion to
 * its weight. `total[i]` is the weight before position i. */
static int64_t match(cv_random *random, const double *sorted, const double *total, int64_t count,
                     double value)
{
    int64_t low = search(sorted, 0, count, value);
    int64_t high = low;
    while (high - low < CV_MIN(NEAREST_DONORS, count)) {
        if (high == count || (low > 0 && value - sorted[low - 1] < sorted[high] - value)) {
            low--;
        } else if (sorted[high++] == value) {
            high = search(sorted, high, count, nextafter(value, INFINITY));
        }
    }
    if (low > 0 && sorted[low - 1] == sorted[low]) {
        low = search(sorted, 0, low, sorted[low]);
    }
    if (high < count && sorted[high] == sorted[high - 1]) {
        high = search(sorted, high, count, nextafter(sorted[high], INFINITY));
    }
    double target = total[low] + cv_random_uniform(random) * (total[high] - total[low]);
    return search(total, low + 1, high, target) - 1;
}

static calibval_status draw_numbers(const drawing *self, const cv_variable *variable,
                                    cv_row *donors)
{
    cv_arena *arena = &self->work->arena;
    const cv_row *observed = variable->rows + variable->missing;
    int64_t count = observed_count(self, variable);
    double *predicted;
    double *sorted;
    double *total;
    cv_row *order;
    CV_NEW(arena, predicted, self->design.rows);
    CV_NEW(arena, sorted, count);
    CV_NEW(arena, total, count + 1);
    CV_NEW(arena, order, count);
    CV_TRY(regress(self, variable, variable->first, predicted));
    for (int64_t i = 0; i < count; i++) {
        total[i] = predicted[observed[i]];
    }
    CV_TRY(cv_sort_order(self->work, total, count, order, sorted));
    total[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        total[i + 1] = total[i] + self->weight[observed[order[i]]];
    }
    for (int64_t i = 0; i < variable->missing; i++) {
        donors[i] = observed[order[match(self->random, sorted, total, count,
                                         predicted[variable->rows[i]])]];
    }
    return CALIBVAL_OK;
}

calibval_status cv_draw_donors(cv_work *work, const cv_equations *equations, cv_random *random,
                               cv_row ***donors)
{
    const cv_matrix *design = &equations->design;
    drawing self = {work, equations, random};
    CV_NEW(&work->arena, *donors, equations->incomplete_count);
    for (int32_t i = 0; i < equations->incomplete_count; i++) {
        CV_NEW(&work->arena, (*donors)[i], equations->incomplete[i].missing);
    }
    cv_mark before = cv_arena_mark(&work->arena);
    CV_NEW_ZEROED(&work->arena, self.starts, (int64_t)design->columns * design->columns);
    CV_TRY(cv_matrix_create(work, design->rows, design->columns, &self.design));
    for (int32_t column = 0; column < design->columns; column++) {
        memcpy(cv_matrix_column(&self.design, column), cv_matrix_column(design, column),
               design->rows * sizeof(double));
    }
    for (int32_t i = 0; i < equations->incomplete_count; i++) {
        const cv_variable *variable = &equations->incomplete[i];
        for (int64_t j = 0; j < variable->missing; j++) {
            (*donors)[i][j] =
                variable->rows[variable->missing +
                               cv_random_below(random, observed_count(&self, variable))];
        }
        copy_values(&self, variable, (*donors)[i]);
    }
    for (int32_t step = 0; step < equations->rounds * equations->incomplete_count; step++) {
        const cv_variable *variable = &equations->incomplete[step % equations->incomplete_count];
        cv_row *chosen = (*donors)[step % equations->incomplete_count];
        cv_mark mark = cv_arena_mark(&work->arena);
        CV_TRY(draw_weights(&self, variable));
        CV_TRY(variable->codes ? draw_categories(&self, variable, chosen)
                               : draw_numbers(&self, variable, chosen));
        copy_values(&self, variable, chosen);
        cv_arena_rewind(&work->arena, mark);
    }
    cv_arena_rewind(&work->arena, before);
    return CALIBVAL_OK;
}
