#include "metrics/evaluate.h"

#include <math.h>
#include <string.h>

#include "metrics/time_to_event.h"
#include "metrics/uncensored.h"

void cv_evaluation_withhold(cv_evaluation *self, cv_measure_set measures, const char *why)
{
    for (cv_measure_set left = measures & self->request->measures; left; left &= left - 1) {
        int measure = __builtin_ctzll(left);
        self->measures[measure] = cv_estimate_withheld(why);
        self->influence[measure] = NULL;
    }
}

void cv_evaluation_withhold_errors(cv_evaluation *self, cv_measure_set measures)
{
    for (int m = 0; self->request->errors && m < CV_MEASURE_COUNT; m++) {
        if (cv_wants(self, measures & CV_BIT(m))) {
            cv_estimate_set_interval(&self->measures[m], NAN, INFINITY, CV_ON_PLAIN, NAN);
            self->influence[m] = NULL;
        }
    }
}

void cv_evaluation_set_error(cv_evaluation *self, const cv_sample *sample, cv_measure measure,
                             double se, double degrees)
{
    if (!self->request->errors || !cv_wants(self, CV_BIT(measure))) {
        return;
    }
    const cv_measure_info *info = cv_measure_describe(measure);
    cv_estimate *estimate = &self->measures[measure];
    cv_estimate_set_error(estimate, se, degrees, cv_measure_scale(measure, sample->outcome.type),
                          info->ideal, self->request->level);
    if ((info->flags & CV_IS_LOSS) && estimate->lower < 0) {
        estimate->lower = 0;
    }
}

calibval_status cv_evaluation_record(cv_work *work, cv_evaluation *self, const cv_sample *sample,
                                     cv_measure measure, double value, const double *influence)
{
    if (!cv_wants(self, CV_BIT(measure))) {
        return CALIBVAL_OK;
    }
    self->measures[measure] = cv_estimate_of(value);
    if (!influence || !self->request->errors || !isfinite(value)) {
        return CALIBVAL_OK;
    }
    double se;
    double degrees;
    CV_TRY(cv_influence_error(work, &sample->outcome, influence, &se, &degrees));
    cv_evaluation_set_error(self, sample, measure, se, degrees);
    if (self->reserved[measure]) {
        self->influence[measure] = self->reserved[measure];
        memcpy(self->reserved[measure], influence, sample->outcome.rows * sizeof *influence);
    }
    return CALIBVAL_OK;
}

static calibval_status withheld_array(cv_work *work, int64_t count, const char *why,
                                      cv_estimate **estimates)
{
    if (count > 0) {
        CV_NEW(&work->arena, *estimates, count);
        for (int64_t i = 0; i < count; i++) {
            (*estimates)[i] = cv_estimate_withheld(why);
        }
    }
    return CALIBVAL_OK;
}

static bool has_patients(const cv_sample *sample)
{
    for (int64_t i = 0; i < sample->outcome.rows; i++) {
        if (cv_sample_weight(sample, i) > 0) {
            return true;
        }
    }
    return false;
}

calibval_status cv_evaluate(cv_work *work, const cv_sample *sample, const cv_request *request,
                            cv_evaluation *evaluation)
{
    bool empty = !has_patients(sample);
    const char *why = empty ? "no patients" : "not estimable in these data";
    *evaluation = (cv_evaluation){.request = request};
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        evaluation->measures[m] = cv_estimate_withheld(why);
        if (request->errors && request->keep_influence && cv_wants(evaluation, CV_BIT(m)) &&
            !(cv_measure_describe(m)->flags & (CV_IS_COUNT | CV_IS_TEST))) {
            CV_NEW_ZEROED(&work->arena, evaluation->reserved[m], sample->outcome.rows);
        }
    }
    CV_TRY(withheld_array(work, request->grid.count, why, &evaluation->curve));
    CV_TRY(withheld_array(work, (int64_t)request->thresholds.count * CV_DECISION_COUNT, why,
                          &evaluation->decision));
    if (empty) {
        evaluation->measures[CV_M_n] = evaluation->measures[CV_M_events] = cv_estimate_of(0);
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_TRY(cv_is_time_to_event(sample->outcome.type)
               ? cv_time_to_event_evaluate(work, sample, evaluation)
               : cv_uncensored_evaluate(work, sample, evaluation));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
