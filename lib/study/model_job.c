#include "study/model_job.h"

#include <math.h>

#include "model/apply.h"
#include "model/regression.h"
#include "study/assess/assess.h"

typedef struct making {
    calibval_status (*make)(cv_job *job, calibval_model *draft);
    bool wanted;
    calibval_model *model;
} making;

static calibval_status make_model(cv_job *job)
{
    making *self = job->context;
    calibval_model draft;
    CV_TRY(self->make(job, &draft));
    return self->wanted ? cv_model_create(&draft, &self->model) : CALIBVAL_OK;
}

calibval_status cv_model_job_run(const calibval_validator *validator, cv_job *job,
                                 calibval_status (*make)(cv_job *job, calibval_model *draft),
                                 calibval_model **model, calibval_result **result,
                                 calibval_error *error)
{
    if (model) {
        *model = NULL;
    }
    if (result) {
        *result = NULL;
    }
    if (!job->dataset || (job->command == CV_UPDATE && !job->model)) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "%s: %s is NULL",
                       cv_command_name(job->command), job->dataset ? "model" : "dataset");
    }
    making self = {make, model != NULL, NULL};
    job->context = &self;
    calibval_status status = cv_job_run(validator, job, make_model, result, error);
    job->context = NULL;
    if (status == CALIBVAL_OK && model) {
        *model = self.model;
    } else {
        calibval_model_free(self.model);
    }
    return status;
}

bool cv_needs_sandwich(cv_model_kind kind, const cv_outcome *outcome)
{
    return kind == CV_MODEL_FINE_GRAY || outcome->cluster || outcome->sampling_weights;
}

calibval_status cv_learner_covariance(cv_work *work, const cv_learner *learner, int32_t cause,
                                      double **covariance, double *degrees)
{
    const cv_outcome *outcome = &learner->cohort->outcome;
    const cv_problem *problem = &learner->regression->problems[cause];
    const cv_regression_fit *apparent = learner->apparent.detail;
    const cv_fit *fit = &apparent->fits[cause];
    if (!cv_needs_sandwich(learner->regression->kind, outcome)) {
        return cv_fit_covariance(work, problem, outcome->weight, fit, covariance, degrees);
    }
    cv_matrix influence;
    CV_TRY(cv_fit_influence(work, problem, outcome->weight, fit, &influence));
    return cv_sandwich_covariance(work, outcome, &influence, covariance, degrees);
}

/* The standard error on the user's scale of coefficient `index`, where 0 is the intercept. */
static double unscaled_error(const cv_design *design, const double *covariance, int32_t index)
{
    int32_t size = design->x.columns;
    if (index > 0) {
        int64_t j = index - 1 + design->first;
        return sqrt(covariance[j * size + j]) * design->factor[j];
    }
    double variance = 0;
    for (int64_t j = 0; j < size; j++) {
        for (int64_t k = 0; k < size; k++) {
            variance += (j == 0 ? 1 : -design->centre[j] * design->factor[j]) *
                        (k == 0 ? 1 : -design->centre[k] * design->factor[k]) *
                        covariance[j * size + k];
        }
    }
    return sqrt(variance);
}

static void write_coefficient(calibval_table *table, const calibval_model *draft, int32_t cause,
                              int32_t index, const cv_estimate *estimate)
{
    cv_table_add_row(table);
    if (draft->kind == CV_MODEL_CAUSE_SPECIFIC) {
        cv_table_set_text(table, "cause", cause == 0 ? "event" : "competing");
    }
    cv_table_set_text(table, "term", cv_coefficient_name(&draft->formula, index));
    cv_estimate_write(estimate, table);
    if (draft->kind != CV_MODEL_LINEAR) {
        double none = index == 0 ? NAN : 0;
        cv_table_set_number(table, draft->kind == CV_MODEL_LOGISTIC ? "odds_ratio" : "hazard_ratio",
                            exp(estimate->estimate + none));
        cv_table_set_number(table, "ratio_lower", exp(estimate->lower + none));
        cv_table_set_number(table, "ratio_upper", exp(estimate->upper + none));
    }
}

static calibval_status write_coefficients(cv_job *job, const calibval_model *draft, int32_t cause,
                                          const cv_learner *learner, const char *withheld,
                                          const double *centres)
{
    calibval_table *table = cv_result_table(job->result, "coefficients");
    const cv_regression_fit *apparent = learner ? learner->apparent.detail : NULL;
    bool errors = job->options.interval != CV_INTERVAL_NONE;
    double *covariance = NULL;
    double degrees = INFINITY;
    cv_mark mark = cv_arena_mark(&job->work.arena);
    if (errors && learner && !withheld) {
        CV_TRY(cv_learner_covariance(&job->work, learner, cause, &covariance, &degrees));
    }
    for (int32_t j = centres ? 1 : 0; j <= draft->formula.column_count; j++) {
        cv_estimate estimate = cv_estimate_of(draft->coefficients[cause][j]);
        if (learner && j > 0 && apparent->fits[cause].left_out[j - 1 + apparent->design->first]) {
            estimate.status = "left out of the model";
        } else if (covariance) {
            cv_estimate_set_error(&estimate, unscaled_error(apparent->design, covariance, j),
                                  degrees, CV_ON_PLAIN, 0, job->options.level);
        } else if (errors) {
            estimate.status = withheld;
        }
        write_coefficient(table, draft, cause, j, &estimate);
        if (centres) {
            cv_table_set_number(table, "centre", centres[j - 1]);
        }
    }
    cv_arena_rewind(&job->work.arena, mark);
    return CALIBVAL_OK;
}

/* Survival at each horizon for a patient whose columns are at their centres, with no offset. */
static void write_baselines(cv_job *job, const calibval_model *draft, int32_t cause,
                            const double *centres)
{
    const cv_formula *formula = &draft->formula;
    double linear = draft->coefficients[cause][0];
    for (int32_t j = 0; j < formula->column_count; j++) {
        linear += draft->coefficients[cause][1 + j] * centres[j];
    }
    for (int32_t s = 0; s < draft->hazards.stratum_count; s++) {
        for (int32_t h = 0; h < draft->horizons.count; h++) {
            calibval_table *table = cv_result_table(job->result, "baseline");
            double horizon = draft->horizons.items[h];
            cv_table_add_row(table);
            if (draft->kind == CV_MODEL_CAUSE_SPECIFIC) {
                cv_table_set_text(table, "cause", cause == 0 ? "event" : "competing");
            }
            if (formula->strata >= 0) {
                cv_table_set_text(table, "stratum", formula->predictors[formula->strata].levels[s]);
            }
            cv_table_set_number(table, "horizon", horizon);
            bool known = cv_model_check_horizon(draft, s, horizon, NULL) == CALIBVAL_OK;
            double hazard =
                known ? cv_baseline_at(&draft->hazards.baselines[cause][s], horizon) : NAN;
            cv_table_set_number(table, "survival", exp(-hazard * exp(linear)));
            cv_table_set_text(table, "status", known ? "ok" : "the horizon is past follow-up");
        }
    }
}

calibval_status cv_describe_model(cv_job *job, const calibval_model *draft, const cv_inputs *inputs,
                                  const cv_learner *learner, const char *withheld)
{
    cv_mark mark = cv_arena_mark(&job->work.arena);
    cv_design design = {0};
    if (cv_model_kind_has_hazards(draft->kind) && learner) {
        design = learner->regression->design;
    } else if (cv_model_kind_has_hazards(draft->kind)) {
        CV_TRY(cv_design_create(&job->work, inputs, false, &design));
    }
    for (int32_t cause = 0; cause < cv_model_kind_causes(draft->kind); cause++) {
        CV_TRY(write_coefficients(job, draft, cause, learner, withheld, design.centre));
        if (design.centre) {
            write_baselines(job, draft, cause, design.centre);
        }
    }
    cv_arena_rewind(&job->work.arena, mark);
    return CALIBVAL_OK;
}

/* A horizon past follow-up is not refused here, as it is for a finished model: these are the
 * patients whose follow-up it is, so the measures withhold what they must. */
calibval_status cv_assess_apparent(cv_job *job, const calibval_model *draft,
                                   const cv_inputs *inputs)
{
    cv_work *work = &job->work;
    const cv_numbers *horizons = &job->options.horizon;
    const char *name = "model";
    cv_scored scored = {.cohort = *inputs->cohort,
                        .models = {&name, 1},
                        .horizon_count = CV_MAX(horizons->count, 1),
                        .development = true};
    CV_NEW(&work->arena, scored.predictions, scored.horizon_count);
    CV_TRY(cv_model_apply_inputs(work, draft, inputs, horizons, scored.predictions));
    cv_result_add_note(job->result, "The measures are apparent: the model was fitted to these "
                                    "patients, so they are optimistic.");
    return cv_assess(work, &scored, &job->options, CV_WITH_CURVES, job->result);
}
