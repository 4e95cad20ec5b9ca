#include "model/host.h"

#include <math.h>

#include "numeric/sort.h"

typedef struct cv_hosting {
    cv_host host;
    bool count_failures;

    /* Per row of the dataset, its row in the cohort or -1. A host sees rows in the dataset's
     * order, since a cohort's order in time would tell it the outcome. */
    cv_row *cohort_row;
    int64_t dataset_rows;
} cv_hosting;

typedef struct host_fit {
    void *fitted;
    bool held;
    bool essential; /* the fit to all the data, whose failure always stops the run */
} host_fit;

static calibval_status callback_failed(cv_work *work, const char *callback, int32_t code)
{
    return CV_FAIL(work->error, CALIBVAL_CALLBACK_FAILED,
                   "the model's %s callback failed with code %d; if only some resamples fail, set "
                   "callback_failure to count to go on without them",
                   callback, code);
}

static calibval_status train_one(cv_work *work, const cv_learner *learner, cv_weights weights,
                                 bool essential, cv_trained *trained)
{
    const cv_hosting *self = learner->hosting;
    const cv_outcome *outcome = &learner->cohort->outcome;
    int64_t total = outcome->rows;
    host_fit *fit;
    CV_TRY(cv_work_poll(work));
    CV_NEW_ZEROED(&work->arena, fit, 1);
    cv_mark mark = cv_arena_mark(&work->arena);
    int64_t *rows;
    double *copies;
    double *observed;
    double *time = NULL;
    double *buffer;
    CV_NEW(&work->arena, rows, total);
    CV_NEW(&work->arena, copies, total);
    CV_NEW(&work->arena, observed, total);
    CV_NEW(&work->arena, buffer, total);
    if (outcome->time) {
        CV_NEW(&work->arena, time, total);
    }
    const double *weight = cv_weights_read(work, weights, 0, total, buffer);
    int64_t count = 0;
    for (int64_t source = 0; source < self->dataset_rows; source++) {
        cv_row row = self->cohort_row[source];
        if (row >= 0 && (!weight || weight[row] > 0)) {
            if (time) {
                time[count] = outcome->time[row];
            }
            observed[count] = outcome->observed[row];
            rows[count] = source;
            copies[count++] = weight ? weight[row] : 1;
        }
    }
    int32_t code =
        self->host.fit(self->host.context, rows, copies, observed, time, count, &fit->fitted);
    cv_arena_rewind(&work->arena, mark);
    fit->held = code == 0;
    fit->essential = essential;
    *trained = (cv_trained){.state = fit->held ? CV_FIT_CONVERGED : CV_FIT_FAILED, .detail = fit};
    return fit->held || (self->count_failures && !essential) ? CALIBVAL_OK
                                                             : callback_failed(work, "fit", code);
}

calibval_status cv_host_train(cv_work *work, const cv_learner *learner, const cv_weights *weights,
                              int32_t count, cv_trained *trained)
{
    for (int32_t i = 0; i < count; i++) {
        calibval_status status = train_one(work, learner, weights[i], false, &trained[i]);
        if (status != CALIBVAL_OK) {
            cv_host_release(learner, trained, i);
            return status;
        }
    }
    return CALIBVAL_OK;
}

void cv_host_release(const cv_learner *learner, cv_trained *trained, int32_t count)
{
    const cv_host *host = &learner->hosting->host;
    for (int32_t i = 0; i < count; i++) {
        host_fit *fit = trained[i].detail;
        if (fit && fit->held) {
            fit->held = false;
            if (host->release) {
                host->release(host->context, fit->fitted);
            }
        }
    }
}

/* The rows to predict, in the dataset's order, and where each one's prediction goes. */
typedef struct request {
    int64_t count;
    int64_t *rows;
    cv_row *place;
    double *answers;
} request;

static calibval_status make_request(cv_work *work, const cv_learner *learner, const cv_row *rows,
                                    int64_t count, request *out)
{
    const cv_cohort *cohort = learner->cohort;
    double *sources;
    out->count = count;
    CV_NEW(&work->arena, out->rows, count);
    CV_NEW(&work->arena, out->place, count);
    CV_NEW(&work->arena, out->answers, count);
    CV_NEW(&work->arena, sources, count);
    for (int64_t i = 0; i < count; i++) {
        sources[i] = (double)cv_cohort_source(cohort, rows ? rows[i] : i);
    }
    CV_TRY(cv_sort_order(work, sources, count, out->place, NULL));
    for (int64_t i = 0; i < count; i++) {
        out->rows[i] = (int64_t)sources[out->place[i]];
    }
    return CALIBVAL_OK;
}

static calibval_status predict_one(cv_work *work, const cv_learner *learner, const host_fit *fit,
                                   const request *asked, cv_predictions *predictions)
{
    const cv_host *host = &learner->hosting->host;
    cv_type type = learner->cohort->outcome.type;
    bool ranks = cv_is_time_to_event(type) && isnan(predictions->horizon);
    bool risks = type != CV_CONTINUOUS && !ranks;
    double *values;
    CV_NEW(&work->arena, values, asked->count);
    for (int64_t i = 0; i < asked->count; i++) {
        asked->answers[i] = NAN;
    }
    int32_t code = host->predict(host->context, fit->fitted, asked->rows, asked->count,
                                 predictions->horizon, asked->answers);
    if (code != 0) {
        return callback_failed(work, "predict", code);
    }
    for (int64_t i = 0; i < asked->count; i++) {
        double value = asked->answers[i];
        if (risks ? !(value >= 0 && value <= 1) : !isfinite(value)) {
            return CV_FAIL(work->error, CALIBVAL_CALLBACK_FAILED,
                           "the model's predict callback gave %g for row %lld, which is not %s",
                           value, (long long)asked->rows[i] + 1,
                           risks ? "a risk between 0 and 1" : "a finite number");
        }
        values[asked->place[i]] = value;
    }
    *(ranks ? &predictions->linear : &predictions->predicted) = values;
    return CALIBVAL_OK;
}

calibval_status cv_host_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                int32_t count, const cv_row_list *lists,
                                cv_predictions *predictions)
{
    int32_t horizons = learner->horizons.count;
    request asked = {0};
    for (int32_t m = 0; m < count; m++, predictions += horizons) {
        if (m == 0 || lists) {
            cv_row_list list = cv_learner_rows(learner, lists, m);
            CV_TRY(make_request(work, learner, list.rows, list.count, &asked));
        }
        const host_fit *fit = trained[m].detail;
        for (int32_t h = 0; h < horizons && trained[m].state != CV_FIT_FAILED; h++) {
            calibval_status status = predict_one(work, learner, fit, &asked, &predictions[h]);
            if (status != CALIBVAL_CALLBACK_FAILED || fit->essential ||
                !learner->hosting->count_failures) {
                CV_TRY(status);
            } else {
                trained[m].state = CV_FIT_FAILED;
            }
        }
        for (int32_t h = 0; h < horizons && trained[m].state == CV_FIT_FAILED; h++) {
            predictions[h].linear = predictions[h].predicted = NULL;
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_host_create(cv_work *work, const cv_host *host, const cv_options *options,
                               cv_learner *learner)
{
    const cv_cohort *cohort = learner->cohort;
    cv_hosting *self;
    CV_NEW(&work->arena, self, 1);
    *self = (cv_hosting){*host, options->callback_failure == CV_CALLBACK_COUNT, NULL,
                         calibval_dataset_row_count(cohort->dataset)};
    CV_NEW(&work->arena, self->cohort_row, self->dataset_rows);
    for (int64_t source = 0; source < self->dataset_rows; source++) {
        self->cohort_row[source] = -1;
    }
    for (int64_t row = 0; row < cohort->outcome.rows; row++) {
        self->cohort_row[cv_cohort_source(cohort, row)] = (cv_row)row;
    }
    learner->hosting = self;
    learner->calling_thread_only = true;
    return train_one(work, learner, (cv_weights){.scale = cohort->outcome.weight}, true,
                     &learner->apparent);
}
