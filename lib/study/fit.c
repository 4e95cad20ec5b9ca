/* Making a model: fitting a recipe, or taking a published one. */
#include <math.h>

#include "base/text.h"
#include "model/regression.h"
#include "study/internal.h"
#include "study/model_job.h"

static calibval_status shrink(cv_job *job, const cv_learner *learner, const cv_inputs *inputs,
                              calibval_model *draft)
{
    if (draft->kind == CV_MODEL_CAUSE_SPECIFIC || draft->formula.strata >= 0 ||
        draft->formula.offset_count > 0) {
        return CV_FAIL(job->work.error, CALIBVAL_BAD_OPTION,
                       "shrink: with two causes, strata or an offset the calibration slope is no "
                       "factor for the coefficients; set penalty to ridge instead");
    }
    double slope;
    cv_recalibration fit;
    CV_TRY(cv_corrected_slope(job, learner, &slope));
    if (!(slope > 0)) {
        return CV_FAIL(job->work.error, CALIBVAL_BAD_DATA,
                       "shrink: the corrected calibration slope is %.3g, so the predictors tell "
                       "nothing that would hold in new patients",
                       slope);
    }
    CV_TRY(cv_draft_recalibrate(&job->work, inputs, &job->options, slope, draft, &fit));
    calibval_table *table = cv_result_table(job->result, "tuning");
    cv_table_add_row(table);
    cv_table_set_text(table, "parameter", "shrinkage");
    cv_table_set_number(table, "value", slope);
    return CALIBVAL_OK;
}

/* Notes what the standard errors leave out, and returns why there are none, or NULL. */
static const char *describe_recipe(cv_job *job, const cv_learner *learner)
{
    const cv_regression *regression = learner->regression;
    const cv_regression_fit *apparent = learner->apparent.detail;
    bool penalised = false;
    for (int32_t cause = 0; cause < regression->cause_count; cause++) {
        if (apparent->fits[cause].lambda > 0) {
            calibval_table *table = cv_result_table(job->result, "tuning");
            cv_table_add_row(table);
            cv_table_set_text(table, "parameter", cause == 0 ? "lambda" : "competing_lambda");
            cv_table_set_number(table, "value", apparent->fits[cause].lambda);
            penalised = true;
        }
    }
    if (penalised || job->options.shrink) {
        return penalised ? "a penalised coefficient has no standard error"
                         : "a shrunken coefficient has no standard error";
    }
    if (regression->recipe.backward || regression->gaps.any) {
        cv_result_add_note(job->result,
                           "The coefficients' standard errors take no account of the %s, so they "
                           "are too small.",
                           regression->recipe.backward ? "selection" : "imputation");
    }
    return NULL;
}

static calibval_status fit(cv_job *job, calibval_model *draft)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    cv_needs needs;
    cv_cohort cohort;
    cv_learner learner;
    CV_TRY(cv_learner_needs(work, job->dataset, options, NULL, &needs));
    CV_TRY(cv_cohort_create(work, job->dataset, options, &needs, job->result, &cohort));
    CV_TRY(cv_learner_create(work, &cohort, options, NULL, false, &learner));
    CV_TRY(cv_draft_from_learner(work, &learner, draft));
    const cv_inputs *inputs = &learner.regression->inputs;
    const char *withheld = describe_recipe(job, &learner);
    if (options->shrink) {
        CV_TRY(shrink(job, &learner, inputs, draft));
    }
    CV_TRY(cv_describe_model(job, draft, inputs, &learner, withheld));
    CV_TRY(cv_assess_apparent(job, draft, inputs));

    /* Regression imputation reads every candidate predictor, selected or not. */
    if (learner.apparent.selected && options->missing != CV_MISSING_REGRESSION) {
        CV_TRY(cv_draft_prune(work, learner.apparent.selected, draft));
    }
    return cv_draft_learn_imputer(work, &cohort, options, draft);
}

calibval_status calibval_validator_fit(const calibval_validator *validator,
                                       const calibval_dataset *dataset, calibval_model **model,
                                       calibval_result **result, calibval_error *error)
{
    cv_job job = {.command = CV_FIT, .dataset = dataset};
    return cv_model_job_run(validator, &job, fit, model, result, error);
}

static calibval_status publish(cv_job *job, calibval_model *draft)
{
    return cv_draft_publish(&job->work, job->dataset, &job->options, draft);
}

calibval_status calibval_validator_publish(const calibval_validator *validator,
                                           const calibval_dataset *coefficients,
                                           calibval_model **model, calibval_error *error)
{
    CV_REQUIRE(error, model);
    cv_job job = {.command = CV_PUBLISH, .dataset = coefficients};
    return cv_model_job_run(validator, &job, publish, model, NULL, error);
}
