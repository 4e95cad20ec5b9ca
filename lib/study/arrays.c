/* The four metric modules on plain arrays. They take the same checks as a dataset's columns. */
#include <math.h>
#include <string.h>

#include <calibval/calibration.h>
#include <calibval/decision.h>
#include <calibval/discrimination.h>
#include <calibval/overall.h>

#include "base/text.h"
#include "metrics/decision/quantities.h"
#include "numeric/matrix.h"
#include "study/assess/assess.h"

typedef struct call {
    const char *module;
    cv_type type;
    const char *name; /* of the measure or the quantity */
    const double *time;
    const double *observed;
    const double *predicted;
    const double *weights;
    int64_t rows;
    double horizon;
    const double *thresholds;
    int32_t count; /* of the estimates */
    calibval_estimate *estimates;

    cv_work work;
    cv_options options;
    calibval_dataset *dataset;
} call;

static calibval_status add(call *self, const char *name, const double *values, const char **role)
{
    *role = name;
    return calibval_dataset_add_numbers(self->dataset, name, values, self->rows, CALIBVAL_BORROW,
                                        self->work.error);
}

static calibval_status evaluate(call *self, cv_request *request, cv_evaluation *evaluation)
{
    cv_work *work = &self->work;
    cv_options *options = &self->options;
    bool timed = cv_is_time_to_event(self->type);
    bool ranks_only = !timed && cv_request_needs_ranks_only(request);
    CV_TRY(cv_blas_prepare(work));
    CV_TRY(calibval_dataset_create(&self->dataset, work->error));
    CV_NEW(&work->arena, options->prediction.items, 1);
    options->prediction.count = 1;
    CV_TRY(add(self, timed ? "status" : "observed", self->observed, &options->outcome));
    CV_TRY(add(self, "predicted", self->predicted, options->prediction.items));
    CV_TRY(timed ? add(self, "time", self->time, &options->time) : CALIBVAL_OK);
    CV_TRY(self->weights ? add(self, "weights", self->weights, &options->weight) : CALIBVAL_OK);
    if (!isnan(self->horizon)) {
        CV_TRY(cv_options_set_numbers(options, &work->arena, CV_OPTION_horizon, &self->horizon, 1,
                                      work->error));
    }
    options->type = self->type;
    options->event = self->type == CV_COMPETING ? "1" : NULL;
    options->prediction_scale =
        ranks_only && self->type == CV_BINARY ? CV_SCALE_LOGIT : CV_SCALE_RISK;
    cv_scored scored;
    cv_sample sample;
    CV_TRY(cv_scored_create(work, self->dataset, NULL, options, &(cv_texts){0}, NULL, &scored));
    scored.predictions->ranks_only = ranks_only;
    CV_TRY(cv_sample_create(work, &scored.cohort.outcome, scored.predictions, &sample));
    return cv_evaluate(work, &sample, request, evaluation);
}

static calibval_estimate public_estimate(const cv_estimate *own)
{
    return (calibval_estimate){own->estimate, own->se, own->lower, own->upper, own->p_value};
}

static calibval_status one_measure(call *self)
{
    calibval_error *error = self->work.error;
    cv_measure wanted;
    CV_TRY(cv_measure_find(self->name, &wanted, error));
    const char *module = cv_measure_describe(wanted)->module;
    if (strcmp(module, self->module) != 0) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "%s belongs to calibval_%s_%s", self->name,
                       module, CV_CHOICE(type, self->type).text);
    }
    cv_request request;
    cv_evaluation evaluation;
    self->options.measures = (cv_texts){&self->name, 1};
    CV_TRY(cv_request_create(&self->work, &self->options, self->type, 0, &request));
    request.thresholds = (cv_numbers){0};
    CV_TRY(evaluate(self, &request, &evaluation));
    const cv_estimate *found = &evaluation.measures[wanted];
    *self->estimates = public_estimate(found);
    return isnan(found->estimate) ? CV_FAIL(error, CALIBVAL_NOT_ESTIMABLE, "%s is withheld: %s",
                                            self->name, found->status)
                                  : CALIBVAL_OK;
}

static calibval_status decide(call *self)
{
    cv_work *work = &self->work;
    cv_suggestion suggestion = {.wanted = self->name};
    int quantity = 0;
    while (quantity < CV_DECISION_COUNT && strcmp(cv_decision_name(quantity), self->name) != 0) {
        cv_suggestion_offer(&suggestion, cv_decision_name(quantity++));
    }
    if (quantity == CV_DECISION_COUNT) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION, "the decision curve has no \"%.100s\"%s",
                       self->name, cv_suggestion_text(&suggestion));
    }
    if (!self->thresholds || self->count < 1) {
        return CV_FAIL(work->error, CALIBVAL_BAD_ARGUMENT, "give at least one threshold");
    }
    cv_request request;
    cv_evaluation evaluation;
    CV_TRY(cv_options_set_numbers(&self->options, &work->arena, CV_OPTION_thresholds,
                                  self->thresholds, self->count, work->error));
    CV_TRY(cv_request_create(work, &self->options, self->type, 0, &request));
    CV_TRY(evaluate(self, &request, &evaluation));
    for (int32_t i = 0; i < self->count; i++) {
        int32_t at = 0;
        while (request.thresholds.items[at] != self->thresholds[i]) {
            at++;
        }
        self->estimates[i] =
            public_estimate(&evaluation.decision[at * CV_DECISION_COUNT + quantity]);
    }
    return CALIBVAL_OK;
}

static calibval_status run(call *self, calibval_status (*body)(call *), calibval_error *error)
{
    if (!self->name || !self->estimates) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "calibval_%s_%s: %s is NULL", self->module,
                       CV_CHOICE(type, self->type).text, self->name ? "the estimate" : "the name");
    }
    for (int32_t i = 0; i < self->count && self->count <= CV_MAX_LIST_ITEMS; i++) {
        self->estimates[i] = (calibval_estimate){NAN, NAN, NAN, NAN, NAN};
    }
    self->work = cv_work_start(error);
    calibval_status status = cv_options_reset(&self->options, &self->work.arena);
    status = status == CALIBVAL_OK ? body(self) : status;
    calibval_dataset_free(self->dataset);
    return cv_work_finish(&self->work, status);
}

#define UNCENSORED(module, kind, type)                                                             \
    calibval_status calibval_##module##_##kind(                                                    \
        const char *measure, const double *observed, const double *predicted,                      \
        const double *weights, int64_t rows, calibval_estimate *estimate, calibval_error *error)   \
    {                                                                                              \
        return run(&(call){#module, type, measure, NULL, observed, predicted, weights, rows, NAN,  \
                           NULL, 1, estimate},                                                     \
                   one_measure, error);                                                            \
    }

#define CENSORED(module, kind, type)                                                               \
    calibval_status calibval_##module##_##kind(                                                    \
        const char *measure, const double *time, const double *status, const double *predicted,    \
        const double *weights, int64_t rows, double horizon, calibval_estimate *estimate,          \
        calibval_error *error)                                                                     \
    {                                                                                              \
        return run(&(call){#module, type, measure, time, status, predicted, weights, rows,         \
                           horizon, NULL, 1, estimate},                                            \
                   one_measure, error);                                                            \
    }

#define MODULE(module)                                                                             \
    UNCENSORED(module, binary, CV_BINARY)                                                          \
    UNCENSORED(module, continuous, CV_CONTINUOUS)                                                  \
    CENSORED(module, survival, CV_SURVIVAL)                                                        \
    CENSORED(module, competing, CV_COMPETING)

MODULE(overall)
MODULE(calibration)
MODULE(discrimination)

calibval_status calibval_decision_binary(const char *quantity, const double *observed,
                                         const double *predicted, const double *weights,
                                         int64_t rows, const double *thresholds, int32_t count,
                                         calibval_estimate *estimates, calibval_error *error)
{
    return run(&(call){"decision", CV_BINARY, quantity, NULL, observed, predicted, weights, rows,
                       NAN, thresholds, count, estimates},
               decide, error);
}

calibval_status calibval_decision_survival(const char *quantity, const double *time,
                                           const double *status, const double *predicted,
                                           const double *weights, int64_t rows, double horizon,
                                           const double *thresholds, int32_t count,
                                           calibval_estimate *estimates, calibval_error *error)
{
    return run(&(call){"decision", CV_SURVIVAL, quantity, time, status, predicted, weights, rows,
                       horizon, thresholds, count, estimates},
               decide, error);
}

calibval_status calibval_decision_competing(const char *quantity, const double *time,
                                            const double *status, const double *predicted,
                                            const double *weights, int64_t rows, double horizon,
                                            const double *thresholds, int32_t count,
                                            calibval_estimate *estimates, calibval_error *error)
{
    return run(&(call){"decision", CV_COMPETING, quantity, time, status, predicted, weights, rows,
                       horizon, thresholds, count, estimates},
               decide, error);
}
