#include "plan/folds.h"

#include <math.h>

#include "base/text.h"

static calibval_status refuse_idle_options(const cv_options *options, calibval_error *error)
{
    cv_method method = (cv_method)options->method;
    bool temporal = method == CV_METHOD_TEMPORAL;
    bool made = !options->fold;
    bool drawn = made && (method == CV_METHOD_KFOLD || method == CV_METHOD_HOLDOUT);
    const struct {
        const char *name;
        bool set;
        bool used;
    } uses[] = {
        {"fold", !made, method == CV_METHOD_KFOLD || temporal},
        {"date", options->date != NULL, temporal && made},
        {"folds", CV_GIVEN(options, folds), made && (method == CV_METHOD_KFOLD || temporal)},
        {"holdout", CV_GIVEN(options, holdout), made && (method == CV_METHOD_HOLDOUT || temporal)},
        {"repeats", options->repeats > 1, drawn},
        {"stratify", options->stratify, drawn},
    };
    for (int32_t i = 0; i < CV_LENGTH(uses); i++) {
        if (uses[i].set && !uses[i].used) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                           "method %s%s has no use for %s; unset it, or choose another method",
                           CV_CHOICE(method, method).text,
                           i > 0 && !made ? " with a fold column" : "", uses[i].name);
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_fold_plan_needs(cv_work *work, const cv_options *options, cv_needs *needs)
{
    CV_TRY(refuse_idle_options(options, work->error));
    const char *column = options->fold ? options->fold : options->date;
    if (options->method == CV_METHOD_LEAVE_ONE_GROUP_OUT && !options->cluster) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "method leave-one-group-out needs cluster, the column with the groups");
    }
    if (options->method == CV_METHOD_TEMPORAL && !column) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "method temporal needs date, or fold with a column of periods");
    }
    if (CV_GIVEN(options, folds) && CV_GIVEN(options, holdout)) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "folds and holdout both say where to cut time; unset one");
    }
    if (column) {
        cv_texts all = {.count = needs->complete.count + 1};
        CV_NEW(&work->arena, all.items, all.count);
        for (int32_t i = 0; i < all.count; i++) {
            all.items[i] = i < needs->complete.count ? needs->complete.items[i] : column;
        }
        needs->complete = all;
    }
    return CALIBVAL_OK;
}

calibval_status cv_dataset_order(cv_work *work, const cv_cohort *cohort, const cv_row **order)
{
    int64_t all = calibval_dataset_row_count(cohort->dataset);
    cv_row *rows;
    CV_NEW_ZEROED(&work->arena, rows, all);
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        rows[cv_cohort_source(cohort, i)] = (cv_row)i + 1;
    }
    for (int64_t row = 0, kept = 0; row < all; row++) {
        if (rows[row] > 0) {
            rows[kept++] = rows[row] - 1;
        }
    }
    *order = rows;
    return CALIBVAL_OK;
}

static const char *unit_word(const cv_fold_plan *plan)
{
    return plan->cohort->outcome.cluster ? "clusters" : "rows";
}

static calibval_status plan_given(cv_work *work, const char *column, cv_fold_plan *plan)
{
    const cv_cohort *cohort = plan->cohort;
    const int32_t *cluster = cohort->outcome.cluster;
    cv_factor factor;
    CV_TRY(cv_cohort_factor(work, cohort, column, &factor));
    if (factor.level_count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" names 1 fold; cross-validation needs 2 or more", column);
    }
    int32_t *home; /* each cluster's fold, plus 1 */
    CV_NEW_ZEROED(&work->arena, home, cohort->outcome.cluster_count);
    for (int64_t i = 0; cluster && i < cohort->outcome.rows; i++) {
        int32_t before = home[cluster[i]] - 1;
        if (before >= 0 && before != factor.codes[i]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\", row %lld: cluster \"%.80s\" is in fold %.80s and in "
                           "fold %.80s; give each cluster one fold",
                           column, (long long)cv_cohort_source(cohort, i) + 1,
                           cohort->cluster_names[cluster[i]], factor.levels[before],
                           factor.levels[factor.codes[i]]);
        }
        home[cluster[i]] = factor.codes[i] + 1;
    }
    plan->fixed = factor.codes;
    plan->fold_count = factor.level_count;
    plan->labels = factor.levels;
    return CALIBVAL_OK;
}

static calibval_status plan_each_unit(cv_work *work, cv_fold_plan *plan)
{
    if (plan->units.count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "method %s needs 2 or more %s, but the data have 1",
                       CV_CHOICE(method, plan->method).text, unit_word(plan));
    }
    plan->fixed = plan->units.unit_of_row;
    plan->fold_count = plan->units.count;
    plan->labels = plan->cohort->cluster_names;
    return CALIBVAL_OK;
}

/* Each fold needs an event and, for a binary outcome, a patient without one. */
static calibval_status check_strata(cv_work *work, const cv_fold_plan *plan)
{
    cv_type type = plan->cohort->outcome.type;
    double least = plan->shares.count;
    if (plan->shares.held_out > 0) {
        least = ceil(1 / fmin(plan->shares.held_out, 1 - plan->shares.held_out) - 1e-9);
    }
    for (int32_t stratum = type != CV_BINARY; type != CV_CONTINUOUS && stratum < 2; stratum++) {
        int32_t count = cv_units_in_stratum(&plan->units, stratum);
        if (count < least) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "stratify needs %g or more %s %s the event, to have one in every fold, "
                           "but the data have %d; %s, or unset stratify",
                           least, unit_word(plan), stratum ? "with" : "without", count,
                           plan->shares.held_out > 0 ? "move holdout nearer to 0.5"
                                                     : "lower folds");
        }
    }
    return CALIBVAL_OK;
}

static calibval_status plan_drawn(cv_work *work, const cv_options *options, cv_fold_plan *plan)
{
    int32_t units = plan->units.count;
    if (plan->method == CV_METHOD_HOLDOUT) {
        int64_t held = (int64_t)(units * options->holdout + 0.5);
        if (held < 1 || held >= units) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "holdout %s of %d %s leaves %lld to test and %lld to train on; move it "
                           "nearer to 0.5",
                           cv_number(options->holdout).text, units, unit_word(plan),
                           (long long)held, (long long)(units - held));
        }
        plan->shares = (cv_shares){2, options->holdout};
        plan->fold_count = 1;
    } else {
        if (options->folds > units) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "folds is %lld, but the data have only %d %s, and a fold never splits "
                           "one; lower folds",
                           (long long)options->folds, units, unit_word(plan));
        }
        plan->fold_count = (int32_t)options->folds;
        plan->shares = (cv_shares){plan->fold_count, 0};
    }
    plan->repeats = (int32_t)options->repeats;
    if ((int64_t)plan->repeats * plan->fold_count > CV_MAX_RESAMPLES) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "%d repeats of %d folds are over the limit of %d fits; lower repeats",
                       plan->repeats, plan->fold_count, CV_MAX_RESAMPLES);
    }
    return options->stratify ? check_strata(work, plan) : CALIBVAL_OK;
}

calibval_status cv_fold_plan_create(cv_work *work, const cv_cohort *cohort, cv_options *options,
                                    calibval_result *result, cv_fold_plan *plan)
{
    const cv_outcome *outcome = &cohort->outcome;
    *plan = (cv_fold_plan){.cohort = cohort,
                           .method = (cv_method)options->method,
                           .repeats = 1,
                           .seed = (uint64_t)options->seed};
    if (plan->method == CV_METHOD_TEMPORAL) {
        return cv_plan_periods(work, options, result, plan);
    }
    if (options->fold) {
        return plan_given(work, options->fold, plan);
    }
    const cv_row *order = NULL;
    if (outcome->time) {
        CV_TRY(cv_dataset_order(work, cohort, &order));
    }
    CV_TRY(cv_units_create(work, outcome, outcome->weight, order, options->stratify, &plan->units));
    return plan->method == CV_METHOD_KFOLD || plan->method == CV_METHOD_HOLDOUT
               ? plan_drawn(work, options, plan)
               : plan_each_unit(work, plan);
}

calibval_status cv_fold_plan_draw(cv_work *work, const cv_fold_plan *plan, int32_t repeat,
                                  const int32_t **fold)
{
    *fold = plan->fixed;
    if (plan->fixed) {
        return CALIBVAL_OK;
    }
    const cv_units *units = &plan->units;
    int32_t *of_row;
    int32_t *of_unit;
    CV_NEW(&work->arena, of_row, units->rows);
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_NEW(&work->arena, of_unit, units->count);
    cv_random random = cv_random_start(plan->seed, CV_STREAM_FOLDS, (uint64_t)repeat);
    CV_TRY(cv_deal(work, units, plan->shares, &random, of_unit));
    CV_TRY(cv_balance(work, units, plan->shares, &random, of_unit));
    int32_t untested = plan->shares.count - plan->fold_count;
    for (int64_t i = 0; i < units->rows; i++) {
        of_row[i] = of_unit[units->unit_of_row[i]] - untested;
    }
    cv_arena_rewind(&work->arena, mark);
    *fold = of_row;
    return CALIBVAL_OK;
}
