/* Paired differences between models on the same patients. */
#include <math.h>

#include "metrics/decision/binary.h"
#include "metrics/time_to_event.h"
#include "study/assess/subjects.h"

typedef struct pair {
    const cv_subjects *all;
    const cv_subject *first;
    const cv_subject *second;
    double *difference; /* of two influences, in the cohort's order */
    calibval_result *result;
} pair;

static cv_estimate difference_of(const cv_estimate *first, const cv_estimate *second)
{
    return isnan(first->estimate)    ? cv_estimate_withheld(first->status)
           : isnan(second->estimate) ? cv_estimate_withheld(second->status)
                                     : cv_estimate_of(first->estimate - second->estimate);
}

static calibval_status set_error(cv_work *work, const pair *self, const double *first,
                                 const double *second, cv_estimate *estimate)
{
    const cv_outcome *outcome = &self->all->cohort->outcome;
    const cv_row *first_source = self->first->sample.source;
    const cv_row *second_source = self->second->sample.source;
    for (int64_t i = 0; i < outcome->rows; i++) {
        self->difference[first_source ? first_source[i] : i] = first[i];
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        self->difference[second_source ? second_source[i] : i] -= second[i];
    }
    double se;
    double degrees;
    CV_TRY(cv_influence_error(work, outcome, self->difference, &se, &degrees));
    cv_estimate_set_error(estimate, se, degrees, CV_ON_PLAIN, 0, self->first->request.level);
    return CALIBVAL_OK;
}

static calibval_table *add_row(const pair *self, const char *name)
{
    calibval_table *table = cv_subject_row(self->all, self->first, self->result, name);
    cv_table_set_text(table, "versus", self->second->name);
    return table;
}

static calibval_status compare_measures(cv_work *work, const pair *self)
{
    const cv_evaluation *first = &self->first->evaluation;
    const cv_evaluation *second = &self->second->evaluation;
    cv_measure_set skipped = cv_measures_flagged(CV_IS_COUNT | CV_IS_TEST) | CV_SET(mean_observed);
    for (int measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        if (!cv_wants(second, CV_BIT(measure) & ~skipped)) {
            continue;
        }
        cv_estimate estimate = difference_of(&first->measures[measure], &second->measures[measure]);
        int slot = __builtin_popcountll(second->request->measures & (CV_BIT(measure) - 1));
        if (self->all->values) {
            CV_TRY(cv_resampled_interval(work, self->all, self->first->first_slot + slot,
                                         self->second->first_slot + slot, CV_ON_PLAIN, 0,
                                         &estimate));
        } else if (first->influence[measure] && second->influence[measure]) {
            CV_TRY(set_error(work, self, first->influence[measure], second->influence[measure],
                             &estimate));
        } else if (first->request->errors && !estimate.status) {
            estimate.status = "no interval: set interval to bootstrap";
        }
        calibval_table *table = add_row(self, "comparison");
        cv_table_set_text(table, "measure", cv_measure_describe(measure)->name);
        cv_estimate_write(&estimate, table);
    }
    return CALIBVAL_OK;
}

static int64_t benefit_slot(const cv_subject *subject, int32_t threshold)
{
    const cv_request *request = &subject->request;
    return subject->first_slot + cv_request_slot_count(request) -
           (request->thresholds.count - threshold) * CV_DECISION_COUNT + CV_NET_BENEFIT;
}

static calibval_status censored_benefit_error(cv_work *work, const pair *self, int32_t threshold,
                                              cv_estimate *estimate)
{
    const cv_subject *subjects[] = {self->first, self->second};
    double *influence[2];
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int i = 0; i < 2; i++) {
        CV_NEW(&work->arena, influence[i], subjects[i]->sample.outcome.rows);
        CV_TRY(cv_time_to_event_net_benefit_influence(
            work, &subjects[i]->sample, subjects[i]->request.thresholds.items[threshold],
            influence[i]));
    }
    CV_TRY(set_error(work, self, influence[0], influence[1], estimate));
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

static calibval_status compare_net_benefit(cv_work *work, const pair *self)
{
    const cv_request *request = &self->first->request;
    cv_numbers thresholds = request->thresholds;
    bool binary = !self->first->sample.outcome.time;
    double *se;
    double degrees = INFINITY;
    CV_NEW(&work->arena, se, thresholds.count);
    if (request->errors && binary && thresholds.count > 0) {
        CV_TRY(cv_binary_net_benefit_errors(work, &self->first->sample, &self->second->sample,
                                            self->second->request.thresholds, se, &degrees));
    }
    for (int32_t i = 0; i < thresholds.count; i++) {
        int32_t at = i * CV_DECISION_COUNT + CV_NET_BENEFIT;
        cv_estimate estimate = difference_of(&self->first->evaluation.decision[at],
                                             &self->second->evaluation.decision[at]);
        if (self->all->values) {
            CV_TRY(cv_resampled_interval(work, self->all, benefit_slot(self->first, i),
                                         benefit_slot(self->second, i), CV_ON_PLAIN, 0, &estimate));
            estimate.lower += self->second->harm;
            estimate.upper += self->second->harm;
        } else if (request->errors && binary) {
            cv_estimate_set_error(&estimate, se[i], degrees, CV_ON_PLAIN, 0, request->level);
        } else if (request->errors && !estimate.status) {
            CV_TRY(censored_benefit_error(work, self, i, &estimate));
        }
        calibval_table *table = add_row(self, "comparison_decision_curve");
        cv_table_set_number(table, "threshold", thresholds.items[i]);
        cv_estimate_write(&estimate, table);
    }
    return CALIBVAL_OK;
}

calibval_status cv_subjects_compare(cv_work *work, const cv_subjects *self, calibval_result *result)
{
    pair each = {self, .result = result};
    CV_NEW(&work->arena, each.difference, self->count > 1 ? self->cohort->outcome.rows : 0);
    for (int32_t first = 0; first < self->count; first++) {
        for (int32_t second = first + 1; second < self->count; second++) {
            each.first = &self->items[first];
            each.second = &self->items[second];
            CV_TRY(compare_measures(work, &each));
            CV_TRY(compare_net_benefit(work, &each));
            CV_TRY(cv_work_poll(work));
        }
    }
    return CALIBVAL_OK;
}
