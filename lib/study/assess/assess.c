#include "study/assess/assess.h"

#include <float.h>
#include <math.h>

#include "base/own.h"
#include "metrics/decision/quantities.h"
#include "metrics/hazard_regression.h"
#include "metrics/time_to_event.h"
#include "metrics/timeline.h"
#include "metrics/uncensored.h"
#include "study/assess/subjects.h"

bool cv_wants_curves(const cv_options *options)
{
    const cv_texts *measures = &options->measures;
    bool whole_set = measures->count == 0 || cv_texts_have_word(measures, "all") ||
                     cv_texts_have_word(measures, "default");
    return CV_GIVEN(options, curves) ? options->curves : whole_set;
}

/* Without a horizon a bare score has only ranks, and a hazard model its slope besides. */
static cv_measure_set usual_measures(const cv_scored *scored)
{
    const cv_predictions *first = &scored->predictions[0];
    cv_measure_set usual = cv_measures_default(scored->cohort.outcome.type, false);
    if (scored->cohort.outcome.time && isnan(first->horizon)) {
        usual &=
            cv_measures_flagged(CV_IS_RANKS) |
            (first->linear ? CV_SET(calibration_slope) | CV_SET(c_gonen_heller) | CV_LIKELIHOOD_R2
                           : 0);
    }
    return usual;
}

calibval_table *cv_subject_row(const cv_subjects *self, const cv_subject *subject,
                               calibval_result *result, const char *table)
{
    calibval_table *found = cv_result_table(result, table);
    cv_table_add_row(found);
    if (self->named) {
        cv_table_set_text(found, "model", subject->name);
    }
    if (!isnan(self->horizon)) {
        cv_table_set_number(found, "horizon", self->horizon);
    }
    return found;
}

static void shift(cv_estimate *estimate, double by)
{
    estimate->estimate += by;
    estimate->lower += by;
    estimate->upper += by;
}

/* A test's harm comes off its net benefit, and off what is derived from that. */
static void charge_harm(double harm, double threshold, cv_estimate *quantities)
{
    double prevalence = quantities[CV_NET_BENEFIT_ALL].estimate * (1 - threshold) + threshold;
    shift(&quantities[CV_NET_BENEFIT], -harm);
    shift(&quantities[CV_NET_BENEFIT_STANDARDISED], -harm / prevalence);
    shift(&quantities[CV_INTERVENTIONS_AVOIDED], -harm * (1 - threshold) / threshold);
}

static void write_estimates(const cv_subjects *self, const cv_subject *subject,
                            calibval_result *result)
{
    const cv_evaluation *evaluation = &subject->evaluation;
    const cv_request *request = &subject->request;
    for (int measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        if (cv_wants(evaluation, CV_BIT(measure))) {
            calibval_table *table = cv_subject_row(self, subject, result, "measures");
            cv_table_set_text(table, "measure", cv_measure_describe(measure)->name);
            cv_estimate_write(&evaluation->measures[measure], table);
        }
    }
    for (int32_t i = 0; i < request->grid.count; i++) {
        const cv_estimate *point = &evaluation->curve[i];
        calibval_table *table = cv_subject_row(self, subject, result, "calibration_curve");
        cv_table_set_number(table, "predicted", request->grid.items[i]);
        cv_table_set_number(table, "observed", point->estimate);
        cv_table_set_number(table, "lower", point->lower);
        cv_table_set_number(table, "upper", point->upper);
        cv_table_set_text(table, "status", point->status ? point->status : "ok");
    }
    for (int32_t i = 0; i < request->thresholds.count; i++) {
        double threshold = self->items[0].request.thresholds.items[i];
        cv_estimate *quantities = evaluation->decision + i * CV_DECISION_COUNT;
        if (subject->harm > 0) {
            charge_harm(subject->harm, threshold, quantities);
        }
        if (threshold == 0) {
            quantities[CV_INTERVENTIONS_AVOIDED] =
                self->items[0]
                    .evaluation.decision[i * CV_DECISION_COUNT + CV_INTERVENTIONS_AVOIDED];
        }
        cv_decision_write(threshold, quantities,
                          cv_subject_row(self, subject, result, "decision_curve"));
    }
}

static calibval_status describe_into(cv_work *work, const cv_subject *subject, bool curves,
                                     calibval_result *inner)
{
    const cv_sample *sample = &subject->sample;
    if (cv_wants(&subject->evaluation, CV_SET(hosmer_lemeshow))) {
        CV_TRY(cv_hosmer_lemeshow_describe(work, sample, &subject->request, inner));
    }
    if (curves) {
        CV_TRY((sample->outcome.time ? cv_time_to_event_describe : cv_uncensored_describe)(
            work, sample, &subject->request, inner));
    }
    return cv_result_status(inner);
}

static calibval_status describe(cv_work *work, const cv_subjects *self, const cv_subject *subject,
                                bool curves, calibval_result *result)
{
    if (!self->named && isnan(self->horizon)) {
        return describe_into(work, subject, curves, result);
    }
    calibval_result *inner;
    CV_TRY(cv_result_create(&inner));
    calibval_status status = describe_into(work, subject, curves, inner);
    for (int32_t i = 0; i < calibval_result_table_count(inner); i++) {
        const calibval_table *source = calibval_result_table(inner, i);
        for (int64_t row = 0; row < calibval_table_row_count(source); row++) {
            cv_table_copy_cells(cv_subject_row(self, subject, result, calibval_table_name(source)),
                                source, row);
        }
    }
    cv_result_copy_notes(result, inner);
    calibval_result_free(inner);
    return status;
}

typedef struct assessment {
    const cv_scored *scored;
    cv_options *options;
    cv_detail detail;
    bool curves;
    cv_request request;
    cv_predictions *predictions; /* each linked to its earlier horizon */
    calibval_result *result;
} assessment;

static calibval_status add_model(cv_work *work, const assessment *self, int32_t set,
                                 const cv_timeline *timeline, cv_subject *subject)
{
    const cv_scored *scored = self->scored;
    cv_predictions predictions = self->predictions[set];
    subject->name = scored->models.items[set / scored->horizon_count];
    subject->request = self->request;
    predictions.timeline = timeline;
    predictions.ranks_only =
        !self->curves && cv_request_needs_ranks_only(&self->request) && !timeline;
    CV_TRY(cv_sample_create(work, &scored->cohort.outcome, &predictions, &subject->sample));
    subject->sample.development = scored->development;
    if (self->curves && scored->grids) {
        subject->request.grid = scored->grids[set];
    } else if (self->curves) {
        CV_TRY(cv_request_set_grid(work, &subject->sample, &subject->request));
    }
    return CALIBVAL_OK;
}

/* A test is a model whose risks are 0 and 1, and whose negatives no threshold treats. */
static calibval_status add_test(cv_work *work, const assessment *self, const cv_sample *like,
                                cv_subject *subject)
{
    cv_numbers *thresholds = &subject->request.thresholds;
    *subject = (cv_subject){.name = self->options->test, .request = self->request};
    subject->harm = isnan(self->options->test_harm) ? 0 : self->options->test_harm;
    subject->request.measures = 0;
    CV_OWN(&work->arena, thresholds->items, thresholds->count);
    thresholds->items[0] = fmax(thresholds->items[0], DBL_MIN);
    cv_predictions predictions = {self->scored->test, .horizon = like->horizon,
                                  .timeline = like->timeline};
    return cv_sample_create(work, &self->scored->cohort.outcome, &predictions, &subject->sample);
}

static calibval_status assess_horizon(cv_work *work, const assessment *self, int32_t h)
{
    const cv_scored *scored = self->scored;
    const cv_outcome *outcome = &scored->cohort.outcome;
    int32_t models = scored->models.count;
    double horizon = self->predictions[h].horizon;
    bool test = scored->test && self->request.thresholds.count > 0;
    cv_subjects subjects = {&scored->cohort, .count = models + test,
                            .horizon = scored->horizon_count > 1 ? horizon : NAN,
                            .named = models > 1 || scored->test};
    cv_timeline timeline;
    if (outcome->time) {
        CV_TRY(cv_timeline_create(work, outcome, horizon, &timeline));
    }
    CV_NEW_ZEROED(&work->arena, subjects.items, subjects.count);
    for (int32_t model = 0; model < models; model++) {
        CV_TRY(add_model(work, self, model * scored->horizon_count + h,
                         outcome->time ? &timeline : NULL, &subjects.items[model]));
    }
    if (test) {
        CV_TRY(add_test(work, self, &subjects.items[0].sample, &subjects.items[models]));
    }
    for (cv_subject *each = subjects.items; each < subjects.items + subjects.count; each++) {
        CV_TRY(cv_evaluate(work, &each->sample, &each->request, &each->evaluation));
        CV_TRY(cv_work_poll(work));
    }
    if (self->options->interval == CV_INTERVAL_BOOTSTRAP) {
        CV_TRY(cv_subjects_resample(work, self->options, &subjects));
    }
    for (int32_t i = 0; i < subjects.count; i++) {
        write_estimates(&subjects, &subjects.items[i], self->result);
        if (self->detail == CV_WITH_CURVES && i < models) {
            CV_TRY(describe(work, &subjects, &subjects.items[i], self->curves, self->result));
        }
    }
    return self->detail == CV_WITH_CURVES ? cv_subjects_compare(work, &subjects, self->result)
                                          : CALIBVAL_OK;
}

calibval_status cv_assess(cv_work *work, const cv_scored *scored, cv_options *options,
                          cv_detail detail, calibval_result *result)
{

    cv_mark start = cv_arena_mark(&work->arena);
    const cv_outcome *outcome = &scored->cohort.outcome;
    assessment self = {scored,
                       options,
                       detail,
                       detail == CV_WITH_CURVES && cv_wants_curves(options),
                       .predictions = scored->predictions,
                       .result = result};
    CV_TRY(cv_request_create(work, options, outcome->type, usual_measures(scored), &self.request));
    self.request.keep_influence = detail == CV_WITH_CURVES && scored->models.count > 1;
    bool has_risks = !outcome->time || !isnan(scored->predictions[0].horizon);
    if (detail == CV_MEASURES_ONLY ||
        !(CV_GIVEN(options, thresholds) || scored->test || (self.curves && has_risks))) {
        self.request.thresholds = (cv_numbers){0};
    }
    int32_t sets = scored->models.count * scored->horizon_count;
    CV_OWN(&work->arena, self.predictions, sets);
    for (int32_t i = 0; i < sets; i++) {
        self.predictions[i].earlier = i % scored->horizon_count ? &self.predictions[i - 1] : NULL;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t h = 0; h < scored->horizon_count; h++) {
        CV_TRY(assess_horizon(work, &self, h));
        cv_arena_rewind(&work->arena, mark);
    }
    cv_arena_rewind(&work->arena, start);
    return cv_result_status(result);
}
