/* Internal validation by held-out folds. */
#include "study/internal.h"

#include <string.h>

#include "base/parallel.h"
#include "study/fold_tables.h"
#include "study/pool.h"
#include "study/repeats.h"

static const char *const averaged_tables[] = {"measures", "decision_curve"};
enum { AVERAGED_COUNT = CV_LENGTH(averaged_tables) };

typedef struct validation {
    cv_cross_validation study;
    cv_arena kept; /* memory that a commit adds and that outlives it */
    calibval_result *apparent;
    calibval_result **of_repeat; /* the first stays to the end, the others to their commit */
    calibval_result *result;
    cv_table_mean means[AVERAGED_COUNT];
    double *facts;
} validation;

static calibval_status check_request(cv_job *job, const cv_learner *learner,
                                     const cv_fold_plan *plan)
{
    const cv_options *options = &job->options;
    calibval_error *error = job->work.error;
    const char *idle = options->resample_counts ? "resample_counts"
                       : options->instability   ? "instability"
                       : options->parts > 0     ? "parts"
                                                : NULL;
    if (idle) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "%s is for the bootstrap, but method is %s",
                       idle, CV_CHOICE(method, plan->method).text);
    }
    if (CV_GIVEN(options, resamples) && options->interval != CV_INTERVAL_BOOTSTRAP) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "method %s draws no resamples; set repeats to draw the folds afresh, or "
                       "interval to bootstrap",
                       CV_CHOICE(method, plan->method).text);
    }
    if (!learner->pools_across_fits && plan->fold_count > 1 &&
        (!cv_measures_each_fold(plan) || options->interval == CV_INTERVAL_BOOTSTRAP)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "%s needs predictions of different fits on one scale; set horizon",
                       cv_measures_each_fold(plan) ? "interval bootstrap"
                                                   : "leaving out so few rows at a time");
    }

    double cells = (double)plan->cohort->outcome.rows * plan->repeats * learner->horizons.count;
    if (options->keep_predictions && cells > CV_MAX_ROWS) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "keep_predictions would make %g rows, and the limit is %d; lower repeats",
                       cells, CV_MAX_ROWS);
    }
    return CALIBVAL_OK;
}

static calibval_status assess_apparent(cv_work *work, validation *self)
{
    const cv_learner *learner = self->study.learner;
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_trained trained = learner->apparent;
    cv_predictions *predictions;
    CV_NEW_ZEROED(&work->arena, predictions, learner->horizons.count);
    CV_TRY(cv_learner_predict(work, learner, &trained, 1, NULL, predictions));
    if (trained.state == CV_FIT_FAILED) {
        return CV_FAIL(work->error, CALIBVAL_CALLBACK_FAILED,
                       "the model that was fitted to all the rows could not predict for them");
    }
    cv_options options = *self->study.options;
    options.interval = CV_INTERVAL_NONE;
    options.given[CV_OPTION_resamples] = false;
    CV_TRY(cv_result_create(&self->apparent));
    CV_TRY(cv_assess_rows(work, learner->cohort, predictions, learner->horizons.count, NULL, 0,
                          options, CV_MEASURES_ONLY, self->apparent));
    self->study.apparent = calibval_result_find_table(self->apparent, "measures");
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status run_repeat(void *context, cv_work *work, int64_t repeat, void **output)
{
    const validation *self = context;
    const cv_cross_validation *study = &self->study;
    double *facts =
        self->facts + repeat * study->plan->fold_count * cv_fit_fact_count(study->learner);
    cv_held_out *held_out;
    CV_NEW(&work->arena, held_out, 1);
    *output = held_out;
    CV_TRY(cv_hold_out(work, study->learner, study->plan, (int32_t)repeat, facts, held_out));
    CV_TRY(cv_result_create(&self->of_repeat[repeat]));
    return cv_fold_tables_write(work, study, (int32_t)repeat, held_out, self->of_repeat[repeat]);
}

static calibval_status commit_repeat(void *context, cv_work *work, int64_t repeat, void *output)
{
    validation *self = context;
    calibval_result *own = self->of_repeat[repeat];
    for (int32_t i = 0; i < AVERAGED_COUNT && self->study.plan->repeats > 1; i++) {
        const calibval_table *table = calibval_result_find_table(own, averaged_tables[i]);
        if (repeat == 0) {
            CV_TRY(cv_table_mean_create(&self->kept, table, &self->means[i]));
        }
        cv_table_mean_add(&self->means[i], table);
    }
    cv_append_table(self->result, calibval_result_find_table(own, "folds"));
    if (self->study.options->keep_predictions) {
        CV_TRY(cv_held_out_write(work, &self->study, (int32_t)repeat, output, self->result));
    }
    if (repeat > 0) {
        calibval_result_free(own);
        self->of_repeat[repeat] = NULL;
    }
    return cv_result_status(self->result);
}

/* The first repeat's tables, with the mean in place of those that have one. */
static void write_summary(const validation *self, calibval_result *result)
{
    const calibval_result *first = self->of_repeat[0];
    for (int32_t i = 0; i < calibval_result_table_count(first); i++) {
        const calibval_table *table = calibval_result_table(first, i);
        bool done = strcmp(calibval_table_name(table), "folds") == 0;
        for (int32_t k = 0; k < AVERAGED_COUNT; k++) {
            if (self->means[k].layout == table) {
                cv_table_mean_write(&self->means[k], result);
                done = true;
            }
        }
        if (!done) {
            cv_append_table(result, table);
        }
    }
    cv_result_copy_notes(result, first);
}

static void explain(const cv_learner *learner, const cv_fold_plan *plan, calibval_result *result)
{
    if (plan->repeats > 1) {
        cv_result_add_note(result,
                           "Measures, their limits and the decision curve are means over %d "
                           "repeats. The other curves are those of the first repeat.",
                           plan->repeats);
    }
    if (!learner->pools_across_fits && plan->fold_count > 1) {
        cv_result_add_note(result,
                           "Without a horizon the fits share no scale, so each measure is the mean "
                           "of the folds', weighted by their events.");
    }
    if (plan->method != CV_METHOD_LOO && !cv_measures_each_fold(plan)) {
        cv_result_add_note(result, "With over %d folds, no fold is measured by itself.",
                           CV_MAX_LEVELS);
    }
}

static calibval_status validate(cv_job *job, validation *self)
{
    cv_work *work = &job->work;
    const cv_learner *learner = self->study.learner;
    const cv_fold_plan *plan = self->study.plan;
    int64_t fits = (int64_t)plan->repeats * plan->fold_count;
    CV_NEW(&work->arena, self->facts, fits * cv_fit_fact_count(learner));
    CV_TRY(assess_apparent(work, self));
    CV_TRY(cv_tasks_run(work, &(cv_tasks){plan->repeats, self, run_repeat, commit_repeat,
                                          learner->calling_thread_only}));
    write_summary(self, job->result);
    cv_fit_facts_report(learner, self->facts, cv_fit_fact_count(learner), fits, "folds",
                        job->result);
    explain(learner, plan, job->result);
    const calibval_table *folds = calibval_result_find_table(job->result, "folds");
    if (plan->method == CV_METHOD_LEAVE_ONE_GROUP_OUT && folds &&
        job->options.interval != CV_INTERVAL_NONE) {
        CV_TRY(cv_pool_sites(work, folds, &job->options, job->result));
    }
    return cv_result_status(job->result);
}

calibval_status cv_validate_by_folds(cv_job *job, const cv_learner *learner,
                                     const cv_fold_plan *plan)
{
    CV_TRY(check_request(job, learner, plan));
    validation self = {.study = {learner, plan, &job->options}, .result = job->result};
    CV_NEW_ZEROED(&job->work.arena, self.of_repeat, plan->repeats);
    calibval_status status = validate(job, &self);
    for (int32_t repeat = 0; repeat < plan->repeats; repeat++) {
        calibval_result_free(self.of_repeat[repeat]);
    }
    calibval_result_free(self.apparent);
    cv_arena_free(&self.kept);
    return status;
}
