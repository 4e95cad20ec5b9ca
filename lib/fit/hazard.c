/* The partial likelihood and its derivatives, stratum by stratum.
 *
 * At a step, let S and E be the sums of weight * exp(linear) * x over the risk set and over the
 * events, and s Efron's denominator when a share f of the events has left. The mean of x in the
 * risk set is then (S - f E) / s. Breslow's rule has f = 0. */
#include "fit/hazard.h"

#include <math.h>
#include <string.h>

#include "fit/risk_sets.h"
#include "numeric/vector.h"

/* Puts a stratum's values at its rows of `all`, if that is not NULL. */
static void write_rows(const cv_stratum *stratum, const double *own, double *all)
{
    if (all && stratum->source) {
        for (int64_t i = 0; i < stratum->rows; i++) {
            all[stratum->source[i]] = own[i];
        }
    } else if (all && all != own) {
        memcpy(all, own, stratum->rows * sizeof *all);
    }
}

static void expected_events(const cv_risk_sets *sets, double *expected)
{
    cv_risk_sets_expose(sets, sets->terms.first[0], sets->terms.first[1], expected);
}

/* Observed less expected events: the score of the linear predictor. */
static void martingale_residuals(const cv_risk_sets *sets, const double *expected, double *out)
{
    sets->kernels->residual(sets->stratum->events.code, sets->weight, expected, sets->stratum->rows,
                            out);
}

static calibval_status score(const cv_family *family, cv_work *work, const cv_rows *rows)
{
    const cv_hazard_family *self = cv_hazard_family_of(family);
    const cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t s = 0; s < self->stratum_count; s++) {
        const cv_stratum *stratum = self->strata + s;
        cv_risk_sets sets;
        CV_TRY(cv_risk_sets_create(work, stratum, rows->linear, rows->weight,
                                   rows->log_likelihood ? CV_WITH_LIKELIHOOD : 0, &sets));
        if (rows->log_likelihood) {
            *rows->log_likelihood += sets.log_likelihood;
        }
        if (rows->score) {
            double *own = stratum->source ? sets.relative : rows->score;
            expected_events(&sets, own);
            write_rows(stratum, own, rows->curvature);
            martingale_residuals(&sets, own, own);
            write_rows(stratum, own, rows->score);
        }
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

/* information -= the sum over steps of events * mean (S - f E)(S - f E)' / s^2. About the mean of f
 * that 1 / s^2 weights, that is two weighted cross-products. It uses up the second terms. */
static calibval_status subtract_means(cv_work *work, const cv_risk_sets *sets, const cv_matrix *x,
                                      double *information)
{
    const cv_stratum *stratum = sets->stratum;
    const int64_t steps = stratum->events.count;
    const int64_t cells = (int64_t)x->columns * x->columns;
    double *const *second = sets->terms.second;
    bool tied = false;
    for (int64_t k = 1; k <= steps; k++) {
        double mean_f = second[1][k] / CV_MAX(second[0][k], 1e-300);
        double spread = second[2][k] - second[1][k] * mean_f;
        second[1][k] = mean_f;
        second[2][k] = CV_MAX(spread, 0);
        tied |= mean_f > 0;
    }
    cv_matrix sums[2];
    double *product;
    CV_TRY(cv_matrix_create(work, steps + 1, x->columns, &sums[0]));
    CV_TRY(cv_matrix_create(work, steps + 1, tied ? x->columns : 1, &sums[1]));
    CV_NEW(&work->arena, product, cells);
    const cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t j = 0; j < x->columns; j++) {
        const double *column;
        double *at_risk = cv_matrix_column(&sums[0], j);
        double *failing = cv_matrix_column(&sums[1], tied ? j : 0);
        CV_TRY(cv_stratum_read(work, stratum, cv_matrix_column(x, j), &column));
        cv_risk_sets_sum(sets, column, (cv_step_sums){at_risk, failing});
        for (int64_t k = 1; tied && k <= steps; k++) {
            at_risk[k] -= second[1][k] * failing[k];
        }
        cv_arena_rewind(&work->arena, mark);
    }
    for (int part = 0; part <= tied; part++) {
        cv_matrix from_first_step = cv_matrix_rows(&sums[part], 1, steps);
        CV_TRY(cv_matrix_cross_product(work, &from_first_step, second[2 * part] + 1, product));
        cv_vector_kernels_for(work)->add_scaled(-1, product, cells, information);
    }
    return CALIBVAL_OK;
}

calibval_status cv_hazard_derivatives(cv_work *work, const cv_family *family, const cv_matrix *x,
                                      const double *linear, const double *weight,
                                      double *log_likelihood, double *gradient, double *information)
{
    const cv_hazard_family *self = cv_hazard_family_of(family);
    const cv_mark start = cv_arena_mark(&work->arena);
    const int64_t cells = (int64_t)x->columns * x->columns;
    double *expected;
    double *residual = NULL;
    double *product;
    double total = 0;
    CV_NEW(&work->arena, expected, x->rows);
    CV_NEW(&work->arena, product, cells);
    if (gradient) {
        CV_NEW(&work->arena, residual, x->rows);
    }
    memset(information, 0, cells * sizeof *information);
    const cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t s = 0; s < self->stratum_count; s++) {
        const cv_stratum *stratum = self->strata + s;
        cv_risk_sets sets;
        CV_TRY(cv_risk_sets_create(work, stratum, linear, weight,
                                   CV_WITH_SECOND_TERMS | (log_likelihood ? CV_WITH_LIKELIHOOD : 0),
                                   &sets));
        total += sets.log_likelihood;
        if (stratum->events.count > 0) {
            CV_TRY(subtract_means(work, &sets, x, information));
        }
        double *own = stratum->source ? sets.relative : expected;
        expected_events(&sets, own);
        write_rows(stratum, own, expected);
        if (gradient) {
            double *own_residual = stratum->source ? own : residual;
            martingale_residuals(&sets, own, own_residual);
            write_rows(stratum, own_residual, residual);
        }
        cv_arena_rewind(&work->arena, mark);
        CV_TRY(cv_work_poll(work));
    }
    CV_TRY(cv_matrix_cross_product(work, x, expected, product));
    cv_vector_kernels_for(work)->add_scaled(1, product, cells, information);

    /* Unlike a cross-product, a difference of two leaves rounding noise for a column that no risk
     * set can tell from a constant. The solvers must see that as no information. */
    for (int32_t j = 0; j < x->columns; j++) {
        if (information[j * (x->columns + 1)] < 1e-12 * product[j * (x->columns + 1)]) {
            for (int32_t k = 0; k < x->columns; k++) {
                information[j * x->columns + k] = information[k * x->columns + j] = 0;
            }
        }
    }
    if (gradient) {
        cv_matrix_apply_transposed(work, x, residual, gradient);
    }
    if (log_likelihood) {
        *log_likelihood = total;
    }
    cv_arena_rewind(&work->arena, start);
    return CALIBVAL_OK;
}

static calibval_status information(const cv_family *family, cv_work *work, const cv_matrix *x,
                                   const double *linear, const double *weight, double *out)
{
    return cv_hazard_derivatives(work, family, x, linear, weight, NULL, NULL, out);
}

/* The score residuals of column `x`: the integral of x - mean x over each row's martingale. */
static calibval_status score_residuals(cv_work *work, const cv_risk_sets *sets,
                                       const double *martingale, const double *x, double *out)
{
    const cv_stratum *stratum = sets->stratum;
    const cv_steps *steps = &stratum->events;
    double *const *first = sets->terms.first;
    double *const *second = sets->terms.second;
    double *mean;
    double *jump;
    double *relief;
    double *own;
    CV_TRY(cv_steps_allocate(work, steps, &mean));
    CV_TRY(cv_steps_allocate(work, steps, &jump));
    CV_TRY(cv_steps_allocate(work, steps, &relief));
    CV_NEW(&work->arena, own, stratum->rows);
    CV_TRY(cv_stratum_read(work, stratum, x, &x));
    cv_risk_sets_sum(sets, x, (cv_step_sums){jump, relief});
    for (int64_t k = 1; k <= steps->count; k++) {
        double at_risk = jump[k];
        double failing = relief[k];
        mean[k] = (first[0][k] * at_risk - first[1][k] * failing) / CV_MAX(sets->events[k], 1e-300);
        jump[k] = second[0][k] * at_risk - second[1][k] * failing;
        relief[k] = second[1][k] * at_risk - second[2][k] * failing;
    }
    cv_risk_sets_expose(sets, jump, relief, own);
    if (stratum->competitor_count > 0) {
        CV_TRY(cv_competitors_add_censoring_term(work, sets, x, jump, own));
    }
    for (int64_t i = 0; i < stratum->rows; i++) {
        double weight = sets->weight ? sets->weight[i] : 1;
        double event_mean = cv_is_event(steps, i) * mean[cv_step_of(steps, i)];
        own[i] = weight > 0 ? (own[i] + x[i] * martingale[i]) / weight - event_mean : 0;
    }
    write_rows(stratum, own, out);
    return CALIBVAL_OK;
}

static calibval_status contributions(const cv_family *family, cv_work *work, const cv_matrix *x,
                                     const double *linear, const double *weight,
                                     const cv_matrix *out)
{
    const cv_hazard_family *self = cv_hazard_family_of(family);
    const cv_mark start = cv_arena_mark(&work->arena);
    for (int32_t s = 0; s < self->stratum_count; s++) {
        cv_risk_sets sets;
        double *martingale;
        CV_TRY(cv_risk_sets_create(work, self->strata + s, linear, weight, CV_WITH_SECOND_TERMS,
                                   &sets));
        CV_NEW(&work->arena, martingale, sets.stratum->rows);
        expected_events(&sets, martingale);
        martingale_residuals(&sets, martingale, martingale);
        const cv_mark mark = cv_arena_mark(&work->arena);
        for (int32_t j = 0; j < x->columns; j++) {
            CV_TRY(score_residuals(work, &sets, martingale, cv_matrix_column(x, j),
                                   cv_matrix_column(out, j)));
            cv_arena_rewind(&work->arena, mark);
            CV_TRY(cv_work_poll(work));
        }
        cv_arena_rewind(&work->arena, start);
    }
    return CALIBVAL_OK;
}

calibval_status cv_hazard_family_create(cv_work *work, const cv_hazard_setup *setup,
                                        const cv_family **family)
{
    cv_hazard_family *self;
    CV_NEW(&work->arena, self, 1);
    self->family = (cv_family){.observed = setup->outcome->observed,
                               .score = score,
                               .information = information,
                               .contributions = contributions};
    CV_TRY(cv_strata_create(work, setup, &self->strata, &self->stratum_count));
    *family = &self->family;
    return CALIBVAL_OK;
}

double cv_hazard_events(const cv_work *work, const cv_family *family, const double *weight)
{
    const cv_stratum *stratum = cv_hazard_family_of(family)->strata;
    return cv_risk_set_kernels_for(work)->count(stratum->events.code, weight, stratum->rows);
}
