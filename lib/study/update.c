/* Updating a model to new patients, with the closed test of Vergouwe and others (2017). */
#include <math.h>

#include "base/own.h"
#include "fit/family.h"
#include "model/apply.h"
#include "model/regression.h"
#include "numeric/distribution.h"
#include "study/model_job.h"

/* From the least change to the most. The last three are the words of the option `update`. */
enum { NONE, INTERCEPT, SLOPE, REFIT, WAY_COUNT };
static const char *const way_names[] = {"none", "intercept", "slope", "refit"};

typedef struct way {
    calibval_model draft;
    cv_recalibration fits[CV_MAX_CAUSES];
    double log_likelihood;
    double degrees; /* that a refit has more */
    double p_value; /* of the refit against it */
} way;

typedef struct updating {
    cv_job *job;
    cv_inputs inputs;
    cv_learner learner;
    bool hazards;
    int32_t causes;
    way ways[WAY_COUNT];
} updating;

/* Least squares reports minus half the residual sum of squares, so its variance is profiled out. */
static double whole_likelihood(updating *self, double reported)
{
    const cv_outcome *outcome = &self->inputs.cohort->outcome;
    double n = cv_total_weight(&self->job->work, outcome->weight, outcome->rows);
    return outcome->type == CV_CONTINUOUS ? -n / 2 * (log(-4 * M_PI * reported / n) + 1) : reported;
}

static calibval_status recalibrate(updating *self, int which)
{
    way *own = &self->ways[which];
    own->draft = *self->job->model;
    CV_TRY(cv_draft_recalibrate(&self->job->work, &self->inputs, &self->job->options,
                                which == SLOPE ? NAN : 1, &own->draft, own->fits));
    double before = 0;
    double after = 0;
    for (int32_t cause = 0; cause < self->causes; cause++) {
        before += own->fits[cause].log_likelihood_before;
        after += own->fits[cause].log_likelihood;
    }
    own->log_likelihood = whole_likelihood(self, after);
    self->ways[NONE].log_likelihood = whole_likelihood(self, before);
    return CALIBVAL_OK;
}

static calibval_status refit(updating *self)
{
    cv_work *work = &self->job->work;
    const calibval_model *model = self->job->model;
    way *own = &self->ways[REFIT];
    cv_options options = self->job->options;
    options.model = model->kind;
    CV_TRY(cv_learner_start(work, self->inputs.cohort, &options, &self->learner));
    CV_TRY(cv_regression_create(work, &model->formula, self->inputs.imputed, &options,
                                &self->learner));
    CV_TRY(cv_draft_from_learner(work, &self->learner, &own->draft));
    own->draft.imputer = model->imputer;
    const cv_regression_fit *apparent = self->learner.apparent.detail;
    double sum = 0;
    for (int32_t cause = 0; cause < self->causes; cause++) {
        sum += apparent->fits[cause].log_likelihood;
    }
    own->log_likelihood = whole_likelihood(self, sum);
    return CALIBVAL_OK;
}

/* Where rows are not independent, or the likelihood is Fine and Gray's, likelihood ratios are not
 * chi-squared. This is the sandwich's distance from the refit to the nearest model of a way. */
static calibval_status add_wald(updating *self, int32_t cause, double *statistics, double *clusters)
{
    cv_work *work = &self->job->work;
    const cv_design *design = &self->learner.regression->design;
    const cv_regression_fit *apparent = self->learner.apparent.detail;
    const double *old = self->job->model->coefficients[cause];
    int32_t size = design->x.columns;
    double *covariance;
    bool *aliased;
    double *vectors; /* the refit less the old model, and the two directions that are left free */
    CV_TRY(cv_learner_covariance(work, &self->learner, cause, &covariance, clusters));
    CV_NEW_ZEROED(&work->arena, aliased, size);
    CV_NEW_ZEROED(&work->arena, vectors, 4 * (int64_t)size);
    if (cv_cholesky_factor(covariance, size, aliased) < size || *clusters < size + 1) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "the closed test of %d coefficients needs more clusters; set update to "
                       "intercept, slope or refit",
                       size);
    }
    double *gap = vectors;
    double *intercept = gap + size;
    double *slope = intercept + size;
    double *solved = slope + size;
    intercept[0] = design->first;
    memcpy(gap, apparent->fits[cause].coefficients, (size_t)size * sizeof *gap);
    gap[0] -= design->first * old[0];
    for (int32_t j = design->first; j < size; j++) {
        double coefficient = old[1 + j - design->first];
        slope[j] = coefficient / design->factor[j];
        gap[j] -= slope[j];
        gap[0] -= design->first * coefficient * design->centre[j];
    }
    double products[3][3] = {{0}};
    for (int a = 0; a < 3; a++) {
        memcpy(solved, vectors + a * size, (size_t)size * sizeof *solved);
        cv_cholesky_solve(covariance, size, aliased, solved);
        for (int32_t k = 0; k < 3 * size; k++) {
            products[a][k / size] += solved[k % size] * vectors[k];
        }
    }
    for (int which = NONE; which < REFIT; which++) {
        double pivot = which == NONE ? 0 : products[which][which];
        for (int a = 0; pivot > 0 && a < 3; a += 2) {
            for (int b = 0; a != which && b < 3; b += 2) {
                products[a][b] -= b == which ? 0 : products[a][which] * products[which][b] / pivot;
            }
        }
        statistics[which] += products[0][0];
    }
    return CALIBVAL_OK;
}

static calibval_status closed_test(updating *self, int *chosen)
{
    const calibval_model *model = self->job->model;
    bool robust = cv_needs_sandwich(model->kind, &self->inputs.cohort->outcome);
    double statistics[WAY_COUNT] = {0};
    double clusters = INFINITY; /* less one */
    for (int32_t cause = 0; robust && cause < self->causes; cause++) {
        CV_TRY(add_wald(self, cause, statistics, &clusters));
    }
    *chosen = REFIT;
    for (int which = SLOPE; which >= (self->hazards ? INTERCEPT : NONE); which--) {
        way *own = &self->ways[which];
        own->degrees = self->causes * (model->formula.column_count + 1 - which);
        double statistic = robust ? statistics[which] * (1 - (own->degrees - 1) / clusters)
                                  : 2 * (self->ways[REFIT].log_likelihood - own->log_likelihood);
        own->p_value = own->degrees > 0 ? cv_chi_squared_tail(fmax(statistic, 0), own->degrees) : 1;
        *chosen = own->p_value > 1 - self->job->options.level ? which : *chosen;
    }
    if (self->hazards) {
        cv_result_add_note(self->job->result, "A partial likelihood cannot test the baseline "
                                              "hazard, so it is always estimated anew.");
    }
    return CALIBVAL_OK;
}

static void write_ways(const updating *self, int chosen)
{
    calibval_table *table = cv_result_table(self->job->result, "update");
    for (int which = self->hazards ? INTERCEPT : NONE; which < WAY_COUNT; which++) {
        const way *own = &self->ways[which];
        if (isnan(own->log_likelihood)) {
            continue;
        }
        bool line = which == INTERCEPT || which == SLOPE;
        cv_table_add_row(table);
        cv_table_set_text(table, "update", way_names[which]);
        cv_table_set_number(table, "intercept", line ? own->fits[0].intercept : NAN);
        cv_table_set_number(table, "slope", line ? own->fits[0].slope : NAN);
        cv_table_set_number(table, "log_likelihood", own->log_likelihood);
        cv_table_set_integer(table, "degrees", own->degrees);
        cv_table_set_number(table, "p_value", own->p_value);
        cv_table_set_text(table, "chosen", which == chosen ? "yes" : "no");
    }
}

static calibval_status update(cv_job *job, calibval_model *draft)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    if (options->missing == CV_MISSING_CHAINED) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "missing chained is for external validation; to update a model set missing "
                       "to drop, mean or regression");
    }
    cv_needs needs = {0};
    cv_cohort cohort;
    updating self = {job};
    CV_TRY(cv_model_prepare(work, job->model, options, &needs));
    CV_TRY(cv_cohort_create(work, job->dataset, options, &needs, job->result, &cohort));
    CV_TRY(cv_model_inputs(work, job->model, &cohort, options, &self.inputs));
    self.hazards = cv_model_kind_has_hazards(job->model->kind);
    self.causes = cv_model_kind_causes(job->model->kind);
    for (int which = NONE; which < WAY_COUNT; which++) {
        self.ways[which] =
            (way){*job->model, .log_likelihood = NAN, .degrees = NAN, .p_value = NAN};
    }
    int chosen = options->update;
    bool testing = chosen == NONE;
    for (int which = INTERCEPT; which < WAY_COUNT; which++) {
        if (testing || which == chosen) {
            CV_TRY(which == REFIT ? refit(&self) : recalibrate(&self, which));
        }
    }
    if (testing) {
        CV_TRY(closed_test(&self, &chosen));
    }
    write_ways(&self, chosen);
    *draft = self.ways[chosen].draft;
    CV_TRY(cv_describe_model(job, draft, &self.inputs, chosen == REFIT ? &self.learner : NULL,
                             chosen == REFIT ? NULL : "not estimated in these data"));
    CV_TRY(cv_assess_apparent(job, draft, &self.inputs));
    return cv_draft_learn_imputer(work, &cohort, options, draft);
}

calibval_status calibval_validator_update(const calibval_validator *validator,
                                          const calibval_dataset *dataset,
                                          const calibval_model *model, calibval_model **updated,
                                          calibval_result **result, calibval_error *error)
{
    cv_job job = {.command = CV_UPDATE, .dataset = dataset, .model = model};
    return cv_model_job_run(validator, &job, update, updated, result, error);
}
