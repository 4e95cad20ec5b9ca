#include "model/recipe.h"

#include <math.h>

#include "fit/backward.h"
#include "fit/elastic_net.h"
#include "fit/firth.h"
#include "plan/deal.h"

/* Stratified folds of the rows or clusters that the sample has; fewer if it has too few. */
static calibval_status draw_inner_folds(cv_work *work, const cv_recipe *recipe,
                                        const cv_outcome *outcome, const double *weight,
                                        int64_t sample_number, cv_elastic_net *net)
{
    int32_t *of_row;
    int32_t *of_unit;
    cv_units units;
    CV_NEW(&work->arena, of_row, outcome->rows);
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_TRY(cv_units_create(work, outcome, weight, NULL, outcome->type != CV_CONTINUOUS, &units));
    CV_NEW(&work->arena, of_unit, units.count);
    net->fold_count = CV_MIN(recipe->inner_folds, units.count);
    if (net->fold_count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "lambda cannot be tuned in a training sample of 1 %s; set lambda",
                       outcome->cluster ? "cluster" : "row");
    }
    cv_random random =
        cv_random_start(recipe->seed, CV_STREAM_INNER_FOLDS, (uint64_t)sample_number);
    CV_TRY(cv_deal(work, &units, (cv_shares){net->fold_count, 0}, &random, of_unit));
    for (int64_t i = 0; i < outcome->rows; i++) {
        of_row[i] = units.unit_of_row[i] < 0 ? 0 : of_unit[units.unit_of_row[i]];
    }
    cv_arena_rewind(&work->arena, mark);
    net->fold = of_row;
    return CALIBVAL_OK;
}

static double lasso_share(const cv_recipe *recipe)
{
    return recipe->penalty == CV_PENALTY_RIDGE   ? 0
           : recipe->penalty == CV_PENALTY_LASSO ? 1
                                                 : recipe->alpha;
}

calibval_status cv_recipe_fit(cv_work *work, const cv_recipe *recipe, const cv_problem *problem,
                              const cv_outcome *outcome, const double *weight,
                              int64_t sample_number, const cv_fit *start, cv_fit *fit)
{
    bool firth = recipe->penalty == CV_PENALTY_FIRTH;
    if (firth && problem->family->quadratic) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "penalty firth changes nothing in a linear model; use ridge or none");
    }
    bool unpenalised = recipe->penalty == CV_PENALTY_NONE || (!firth && recipe->lambda == 0);
    const double *guess = start && start->state == CV_FIT_CONVERGED ? start->coefficients : NULL;
    cv_fit selected = {0};
    if (recipe->backward) {
        cv_term_layout terms = {recipe->term_count, recipe->term_of_column, recipe->contains};
        CV_TRY(cv_backward_fit(work, problem, weight, &terms, guess, &selected));
        if (unpenalised || selected.state == CV_FIT_FAILED) {
            *fit = selected;
            return CALIBVAL_OK;
        }
    }
    if (unpenalised) {
        return cv_newton_fit(work, problem, weight, NULL, guess, fit);
    }
    if (firth) {
        CV_TRY(cv_firth_fit(work, problem, weight, selected.left_out, guess, fit));
    } else {
        cv_elastic_net net = {lasso_share(recipe), recipe->lambda, .excluded = selected.left_out};
        if (isnan(net.lambda)) {
            CV_TRY(draw_inner_folds(work, recipe, outcome, weight, sample_number, &net));
        }
        CV_TRY(cv_elastic_net_fit(work, problem, weight, &net, fit));
    }
    fit->culprit = selected.aliased > 0 ? selected.culprit : fit->culprit;
    fit->aliased += selected.aliased;
    return CALIBVAL_OK;
}
