/* Each round removes the term whose refit has the lowest AIC. A bound from the Wald statistic rules
 * most terms out without a refit, so the choice is the exact one at about one refit a round. */
#include "fit/backward.h"

#include <math.h>
#include <string.h>

#include "fit/leverage.h"
#include "numeric/sort.h"
#include "numeric/vector.h"

typedef struct selection {
    const cv_problem *problem;
    const double *weight;
    const cv_term_layout *terms;
    int32_t size;
    double total; /* weight */
    cv_fit *fit;

    /* This round's: */
    double *covariance;
    int32_t *degrees; /* per term: its columns still in the fit */
    double reach;     /* the most that one standard error moves a linear predictor */
} selection;

/* What -2 log-likelihood gains when the family's falls by `fall`. Least squares has its variance
 * estimated. */
static double deviance_gained(const selection *self, double fall)
{
    if (self->problem->family->quadratic) {
        return fall > 0 ? self->total * log1p(fall / fabs(self->fit->log_likelihood)) : 0;
    }
    return 2 * fall;
}

/* The least that the log-likelihood can fall over a Wald statistic of d^2. Along the way its
 * curvature shrinks no faster than exp(-reach d) (Bach 2010). */
static double least_fall(double wald, double reach)
{
    double t = reach * sqrt(wald);
    return t < 1e-4 ? wald * (0.5 - t / 6) : (expm1(-t) + t) / (reach * reach);
}

static calibval_status begin_round(cv_work *work, selection *self)
{
    const cv_family *family = self->problem->family;
    int64_t size = self->size;
    bool *aliased;
    CV_NEW(&work->arena, self->covariance, size * size);
    CV_NEW_ZEROED(&work->arena, self->degrees, self->terms->count);
    CV_NEW(&work->arena, aliased, size);
    int32_t kept = 0;
    for (int32_t j = 0; j < size; j++) {
        aliased[j] = self->fit->left_out[j];
        kept += !aliased[j];
        if (!aliased[j] && self->terms->of_column[j] >= 0) {
            self->degrees[self->terms->of_column[j]]++;
        }
    }
    memcpy(self->covariance, self->fit->information, sizeof(double) * size * size);
    bool regular = cv_cholesky_factor(self->covariance, self->size, aliased) == kept &&
                   self->fit->state == CV_FIT_CONVERGED;
    self->reach = regular ? 0 : INFINITY;
    if (regular && !family->quadratic) {
        cv_matrix whitening;
        double *leverage;
        double greatest = 0;
        CV_NEW(&work->arena, leverage, self->problem->x.rows);
        CV_TRY(cv_whitening(work, self->covariance, self->size, aliased, &whitening));
        CV_TRY(cv_leverages(work, &self->problem->x, &whitening, leverage));
        for (int64_t i = 0; i < self->problem->x.rows; i++) {
            greatest =
                !self->weight || self->weight[i] > 0 ? CV_MAX(greatest, leverage[i]) : greatest;
        }
        /* A hazard model compares two rows of a risk set. */
        self->reach = sqrt(greatest) * (family->by_row ? 1 : 2);
    }
    cv_cholesky_invert(self->covariance, self->size, aliased, self->covariance);
    return CALIBVAL_OK;
}

/* The term's Wald statistic and, unless `start` is NULL, the quadratic guess at the fit without it.
 */
static calibval_status wald_test(cv_work *work, const selection *self, int32_t term, double *wald,
                                 double *start)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    int64_t count = self->degrees[term];
    int64_t *column;
    double *block;
    double *solved;
    bool *aliased;
    CV_NEW_ZEROED(&work->arena, column, count);
    CV_NEW(&work->arena, block, count * count);
    CV_NEW(&work->arena, solved, count);
    CV_NEW_ZEROED(&work->arena, aliased, count);
    for (int32_t j = 0, a = 0; j < self->size; j++) {
        if (self->terms->of_column[j] == term && !self->fit->left_out[j]) {
            column[a++] = j;
        }
    }
    for (int32_t a = 0; a < count; a++) {
        solved[a] = self->fit->coefficients[column[a]];
        for (int32_t b = 0; b < count; b++) {
            block[a * count + b] = self->covariance[column[a] * self->size + column[b]];
        }
    }
    cv_cholesky_factor(block, (int32_t)count, aliased);
    cv_cholesky_solve(block, (int32_t)count, aliased, solved);
    *wald = 0;
    for (int32_t a = 0; a < count; a++) {
        *wald += solved[a] * self->fit->coefficients[column[a]];
        if (start) {
            cv_vector_kernels_for(work)->add_scaled(
                -solved[a], self->covariance + column[a] * self->size, self->size, start);
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static bool removable(const selection *self, int32_t term)
{
    const cv_term_layout *terms = self->terms;
    for (int64_t other = 0; terms->contains && other < terms->count; other++) {
        if (other != term && self->degrees[other] > 0 &&
            terms->contains[other * terms->count + term]) {
            return false;
        }
    }
    return self->degrees[term] > 0;
}

/* The least change in AIC that removing each term could bring. */
static calibval_status bound_changes(cv_work *work, const selection *self, double *bound)
{
    for (int32_t term = 0; term < self->terms->count; term++) {
        bound[term] = removable(self, term) ? -2.0 * self->degrees[term] : INFINITY;
        if (isfinite(bound[term]) && isfinite(self->reach)) {
            double wald;
            CV_TRY(wald_test(work, self, term, &wald, NULL));
            bound[term] += deviance_gained(self, least_fall(fmax(wald, 0), self->reach));
        }
    }
    return CALIBVAL_OK;
}

static calibval_status fit_without(cv_work *work, const selection *self, int32_t term, cv_fit *fit)
{
    bool *excluded;
    double *start = NULL;
    CV_NEW(&work->arena, excluded, self->size);
    if (isfinite(self->reach)) {
        double wald;
        CV_NEW(&work->arena, start, self->size);
        memcpy(start, self->fit->coefficients, sizeof *start * self->size);
        CV_TRY(wald_test(work, self, term, &wald, start));
    }
    for (int32_t j = 0; j < self->size; j++) {
        excluded[j] = self->fit->left_out[j] || self->terms->of_column[j] == term;
        if (start && excluded[j]) {
            start[j] = 0;
        }
    }
    return cv_newton_fit(work, self->problem, self->weight, excluded, start, fit);
}

static void adopt(const selection *self, const cv_fit *smaller)
{
    cv_fit *fit = self->fit;
    size_t size = (size_t)self->size;
    memcpy(fit->coefficients, smaller->coefficients, sizeof(double) * size);
    memcpy(fit->left_out, smaller->left_out, sizeof(bool) * size);
    memcpy(fit->information, smaller->information, sizeof(double) * size * size);
    fit->state = smaller->state;
    fit->log_likelihood = smaller->log_likelihood;
    fit->culprit = fit->aliased > 0 ? fit->culprit : smaller->culprit;
    fit->aliased += smaller->aliased;
}

static calibval_status remove_one(cv_work *work, selection *self, bool *removed)
{
    int32_t count = self->terms->count;
    double *bound;
    cv_row *order;
    CV_NEW(&work->arena, bound, count);
    CV_NEW(&work->arena, order, count);
    CV_TRY(begin_round(work, self));
    CV_TRY(bound_changes(work, self, bound));
    CV_TRY(cv_sort_order(work, bound, count, order, NULL));
    cv_fit best = {0};
    double lowest = 0;
    for (int32_t at = 0; at < count && bound[order[at]] < lowest; at++) {
        cv_mark mark = cv_arena_mark(&work->arena);
        cv_fit smaller;
        CV_TRY(fit_without(work, self, order[at], &smaller));
        double change = deviance_gained(self, self->fit->log_likelihood - smaller.log_likelihood) -
                        2.0 * self->degrees[order[at]];
        if (smaller.state != CV_FIT_FAILED && change < lowest) {
            best = smaller;
            lowest = change;
        } else {
            cv_arena_rewind(&work->arena, mark);
        }
    }
    *removed = best.coefficients != NULL;
    if (*removed) {
        adopt(self, &best);
    }
    return cv_work_poll(work);
}

calibval_status cv_backward_fit(cv_work *work, const cv_problem *problem, const double *weight,
                                const cv_term_layout *terms, const double *start, cv_fit *fit)
{
    int64_t rows = problem->x.rows;
    selection self = {problem, weight, terms, problem->x.columns, (double)rows, fit};
    if (weight) {
        self.total = cv_vector_kernels_for(work)->sum(weight, NULL, rows);
    }
    CV_TRY(cv_newton_fit(work, problem, weight, NULL, start, fit));
    for (bool removed = fit->state != CV_FIT_FAILED; removed;) {
        cv_mark mark = cv_arena_mark(&work->arena);
        CV_TRY(remove_one(work, &self, &removed));
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}
