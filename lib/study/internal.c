/* Internal validation: the checks and the learner that every method shares. */
#include "study/internal.h"

#include <string.h>

#include "base/option_list.h"
#include "study/overfitting.h"

static calibval_status settle_bootstrap_options(cv_work *work, cv_options *options)
{
    static const cv_option_id for_folds[] = {CV_OPTION_fold, CV_OPTION_folds, CV_OPTION_holdout,
                                             CV_OPTION_repeats, CV_OPTION_date};
    for (int i = 0; i < CV_LENGTH(for_folds); i++) {
        if (options->given[for_folds[i]]) {
            return CV_FAIL(
                work->error, CALIBVAL_BAD_OPTION,
                "%s has no meaning for the bootstrap; set method to kfold, holdout or temporal",
                cv_option_describe(for_folds[i])->name);
        }
    }
    /* Thresholds are of use only to the decision curve, and patients' rows only to instability. */
    options->curves |= CV_GIVEN(options, thresholds) && !CV_GIVEN(options, curves);
    options->curves &= !cv_is_time_to_event(options->type) || options->horizon.count > 0 ||
                       CV_GIVEN(options, thresholds);
    options->instability |= options->keep_predictions && !CV_GIVEN(options, instability);
    if (cv_is_time_to_event(options->type) && options->horizon.count == 0 &&
        (options->curves || options->instability)) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "curves and instability are of predicted risks; set horizon");
    }
    return CALIBVAL_OK;
}

/* The two are fitted together, and the intercept's interval needs the slope's. */
static calibval_status ask_for_slope_with_intercept(cv_work *work, cv_texts *measures)
{
    if (cv_texts_have_word(measures, "calibration_intercept") &&
        !cv_texts_have_word(measures, "calibration_slope")) {
        const char **items;
        CV_NEW(&work->arena, items, measures->count + 1);
        memcpy(items, measures->items, measures->count * sizeof *items);
        items[measures->count] = "calibration_slope";
        *measures = (cv_texts){items, measures->count + 1};
    }
    return CALIBVAL_OK;
}

static calibval_status validate(cv_job *job)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    bool by_folds = options->method >= CV_METHOD_HOLDOUT;
    CV_TRY(ask_for_slope_with_intercept(work, &options->measures));
    cv_needs needs = {0};
    CV_TRY(cv_learner_needs(work, job->dataset, options, job->model, &needs));
    CV_TRY(by_folds ? cv_fold_plan_needs(work, options, &needs)
                    : settle_bootstrap_options(work, options));
    cv_cohort cohort;
    CV_TRY(cv_cohort_create(work, job->dataset, options, &needs, job->result, &cohort));
    cv_fold_plan plan;
    if (by_folds) {
        CV_TRY(cv_fold_plan_create(work, &cohort, options, job->result, &plan));
    } else if (cohort.outcome.cluster && cohort.outcome.cluster_count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has 1 cluster, and the bootstrap needs several to draw from",
                       options->cluster);
    }
    cv_learner learner;
    CV_TRY(cv_learner_create(work, &cohort, options, job->model, options->method != CV_METHOD_LOO,
                             &learner));
    calibval_status status = by_folds ? cv_validate_by_folds(job, &learner, &plan)
                                      : cv_validate_by_bootstrap(job, &learner);
    if (status == CALIBVAL_OK &&
        (!by_folds || options->method == CV_METHOD_KFOLD || options->method == CV_METHOD_LOO)) {
        cv_widen_for_overfitting(&learner, by_folds, job->result);
    }
    cv_learner_release(&learner, &learner.apparent, 1);
    return status;
}

calibval_status calibval_validator_internal(const calibval_validator *validator,
                                            const calibval_dataset *dataset,
                                            const calibval_model *host, calibval_result **result,
                                            calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, dataset);
    return cv_job_run(validator,
                      &(cv_job){.command = CV_INTERNAL, .dataset = dataset, .model = host},
                      validate, result, error);
}
