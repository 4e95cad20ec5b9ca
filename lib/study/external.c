/* External validation: predictions as they stand, with no refit. */
#include "study/case_mix/case_mix.h"
#include "study/job.h"
#include "study/populations/chained.h"
#include "study/populations/sites.h"
#include "study/populations/subgroups.h"

static calibval_status check_options(const cv_job *job)
{
    const cv_options *options = &job->options;
    bool chained = options->missing == CV_MISSING_CHAINED;
    const struct {
        bool holds;
        const char *why;
    } conflicts[] = {
        {chained && !job->model,
         "missing chained imputes a model's predictors; give the model, or set missing to drop"},
        {chained && options->imputation, "imputation brings your own imputations; unset missing"},
        {!chained && (CV_GIVEN(options, imputations) || CV_GIVEN(options, imputation_rounds) ||
                      CV_GIVEN(options, auxiliary)),
         "imputations, imputation_rounds and auxiliary are for missing chained"},
        {CV_GIVEN(options, versus) && options->by.count == 0, "versus needs by"},
        {options->date && options->reduce < 0,
         "date orders the scores for reduce; for windows of time use the command monitor"}};
    for (int32_t i = 0; i < CV_LENGTH(conflicts); i++) {
        if (conflicts[i].holds) {
            return CV_FAIL(job->work.error, CALIBVAL_BAD_OPTION, "%s", conflicts[i].why);
        }
    }
    return CALIBVAL_OK;
}

/* The columns that divide the patients. */
static calibval_status list_dividers(cv_job *job, cv_texts *list)
{
    const cv_options *options = &job->options;
    const char *single[] = {options->site, options->imputation, options->within};
    cv_texts *lists;
    int64_t total = CV_LENGTH(single);
    CV_NEW(&job->work.arena, lists, options->by.count + 1);
    lists[0] = (cv_texts){single, CV_LENGTH(single)};
    for (int32_t i = 0; i < options->by.count; i++) {
        CV_TRY(cv_subgroup_columns(&job->work, job->dataset, options->by.items[i], &lists[i + 1]));
        total += lists[i + 1].count;
    }
    CV_NEW(&job->work.arena, list->items, total);
    for (int32_t i = 0; i <= options->by.count; i++) {
        for (int32_t k = 0; k < lists[i].count; k++) {
            list->items[list->count++] = lists[i].items[k];
        }
    }
    return CALIBVAL_OK;
}

static calibval_status score(cv_job *job, cv_population *population, cv_inputs *inputs)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    cv_scored *scored = &population->scored;
    cv_texts dividers = {0};
    CV_TRY(list_dividers(job, &dividers));
    CV_TRY(cv_scored_read(work, job->dataset, job->model, options, &dividers, job->result, scored));
    if (options->imputation) {
        CV_TRY(cv_population_read_imputations(work, options->imputation, population));
    }
    if (options->missing == CV_MISSING_CHAINED) {
        CV_TRY(cv_impute_chained(work, job->model, options, job->result, population, inputs));
    } else if (job->model) {
        CV_TRY(cv_model_inputs(work, job->model, &scored->cohort, options, inputs));
    }
    if (job->model) {
        CV_TRY(cv_model_apply_inputs(work, job->model, inputs, &options->horizon,
                                     scored->predictions));
    }
    return CALIBVAL_OK;
}

static calibval_status validate(cv_job *job)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    cv_population population = {.imputations = 1};
    cv_inputs inputs = {0};
    CV_TRY(check_options(job));
    CV_TRY(score(job, &population, &inputs));
    if (options->reduce >= 0 && options->development && job->model) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "development compares patients, not scores; reduce both datasets first");
    }
    CV_TRY(
        cv_scored_reduce(work, options, &population.imputation, job->result, &population.scored));
    CV_TRY(cv_population_assess(work, &population, options, CV_WITH_CURVES, NULL, job->result));
    if (options->by.count > 0) {
        CV_TRY(cv_subgroups_assess(work, &population, options, job->result));
    }
    if (options->site) {
        CV_TRY(cv_sites_assess(work, &population, options, job->result));
    }
    if (options->case_mix || options->development || options->within) {
        CV_TRY(cv_case_mix_assess(job, &population, &inputs));
    }
    return CALIBVAL_OK;
}

calibval_status calibval_validator_external(const calibval_validator *validator,
                                            const calibval_dataset *dataset,
                                            const calibval_model *model, calibval_result **result,
                                            calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, dataset);
    cv_job job = {.command = CV_EXTERNAL, .dataset = dataset, .model = model};
    return cv_job_run(validator, &job, validate, result, error);
}
