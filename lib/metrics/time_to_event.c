#include "metrics/time_to_event.h"

#include <math.h>

#include "metrics/calibration/curve.h"
#include "metrics/calibration/local.h"
#include "metrics/censored.h"
#include "metrics/discrimination/describe.h"
#include "metrics/hazard_regression.h"

#define WEIGHTED_CONCORDANCES (CV_SET(c_uno) | CV_SET(c_wolbers))
#define CONCORDANCES (CV_SET(c_harrell) | CV_SET(c_efron) | WEIGHTED_CONCORDANCES)
#define BRIER_SCORES (CV_SET(brier) | CV_SET(brier_scaled))
#define MEANS (CV_SET(mean_observed) | CV_SET(mean_predicted) | CV_SET(oe_ratio))
#define PSEUDO_MEASURES (CV_SET(calibration_in_the_large) | CV_SET(calibration_slope_pseudo))
#define AT_HORIZON                                                                                 \
    (BRIER_SCORES | CV_SET(brier_integrated) | MEANS | PSEUDO_MEASURES | CV_CURVE_DISTANCES |      \
     CV_SET(auc_t))
#define BY_HAZARD_REGRESSION (~(CV_SET(n) | CV_SET(events) | CONCORDANCES | AT_HORIZON))

/* A sample with its life table. It refers to itself, so it stays where it is made. */
typedef struct followed {
    cv_sample sample; /* with the timeline, and its horizon */
    cv_timeline timeline;
    cv_life_table table;
} followed;

static calibval_status follow(cv_work *work, const cv_sample *sample, bool complete, followed *self)
{
    self->sample = *sample;
    if (!sample->timeline) {
        CV_TRY(cv_timeline_create(work, &sample->outcome, sample->horizon, &self->timeline));
        self->sample.timeline = &self->timeline;
    }
    if (!isnan(sample->horizon)) {
        self->sample.horizon = self->sample.timeline->horizon;
    }
    CV_TRY(cv_life_table_start(work, &self->sample.outcome, self->sample.timeline, &self->table));
    return complete ? cv_life_table_complete(work, &self->table) : CALIBVAL_OK;
}

typedef calibval_status module(cv_work *work, const cv_sample *sample, const cv_life_table *table,
                               cv_evaluation *evaluation);

/* Runs a module if it is wanted, and gives its memory back for the next. */
static calibval_status run(cv_work *work, const followed *self, module *measure, bool wanted,
                           cv_evaluation *evaluation)
{
    if (!wanted) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_TRY(measure(work, &self->sample, &self->table, evaluation));
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

/* Sampling weights stand for no number of patients, so then the rows are counted. */
static calibval_status count(cv_work *work, const cv_sample *sample, const cv_life_table *table,
                             cv_evaluation *evaluation)
{
    double patients = table->total;
    double events = table->total_events;
    if (sample->outcome.sampling_weights) {
        patients = events = 0;
        for (int64_t i = 0; i < sample->outcome.rows; i++) {
            patients += table->weight[i] > 0;
            events += table->weight[i] > 0 && cv_is_case(table, i);
        }
    }
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_n, patients, NULL));
    return cv_evaluation_record(work, evaluation, sample, CV_M_events, events, NULL);
}

static calibval_status regress_hazard(cv_work *work, const cv_sample *sample,
                                      const cv_life_table *table, cv_evaluation *evaluation)
{
    (void)table;
    return cv_hazard_measures(work, sample, evaluation);
}

static bool wants_curve(const cv_evaluation *evaluation)
{
    return cv_wants(evaluation, CV_CURVE_DISTANCES) || evaluation->request->grid.count > 0;
}

static bool has_finite_linear(const cv_sample *sample)
{
    for (int64_t i = 0; sample->linear && i < sample->outcome.rows; i++) {
        if (!isfinite(sample->linear[i]) && cv_sample_weight(sample, i) > 0) {
            return false;
        }
    }
    return sample->linear != NULL;
}

/* The smooth curve, and what else comes from pseudo-observations. */
static calibval_status calibrate(cv_work *work, const cv_sample *sample, const cv_life_table *table,
                                 cv_evaluation *evaluation)
{
    double risk = cv_observed_risk(work, table);
    const char *why = risk == 0                    ? CV_NO_EVENTS_BY_HORIZON
                      : risk == 1                  ? CV_ALL_EVENTS_BY_HORIZON
                      : !has_finite_linear(sample) ? "a predicted risk is exactly 0 or 1"
                                                   : NULL;
    cv_smoother smoother = evaluation->request->smoother;
    bool curve = wants_curve(evaluation);
    bool local = smoother == CV_SMOOTHER_LOWESS || smoother == CV_SMOOTHER_LOESS;
    if (why) {
        cv_evaluation_withhold(evaluation, PSEUDO_MEASURES, why);
        cv_curve_withhold(evaluation, why);
        curve = curve && local && risk > 0 && risk < 1;
    }
    bool measures = !why && cv_wants(evaluation, PSEUDO_MEASURES);
    cv_mark mark = cv_arena_mark(&work->arena);
    if (curve && smoother == CV_SMOOTHER_SPLINE) {
        CV_TRY(cv_hazard_curve(work, sample, evaluation));
        cv_arena_rewind(&work->arena, mark);
        curve = false;
    }
    if (!curve && !measures) {
        return CALIBVAL_OK;
    }
    double *pseudo;
    CV_NEW(&work->arena, pseudo, sample->outcome.rows);
    CV_TRY(cv_pseudo_observations(work, table, pseudo));
    if (measures) {
        mark = cv_arena_mark(&work->arena);
        CV_TRY(cv_pseudo_measures(work, sample, pseudo, evaluation));
        cv_arena_rewind(&work->arena, mark);
    }
    if (!curve) {
        return CALIBVAL_OK;
    }
    return local ? cv_local_curve(work, sample, pseudo, evaluation)
                 : cv_pseudo_curve(work, sample, pseudo, evaluation);
}

static calibval_status evaluate_at_horizon(cv_work *work, const followed *self,
                                           cv_evaluation *evaluation)
{
    const cv_request *request = evaluation->request;
    const char *why = self->sample.predicted ? self->table.unknown : "needs a horizon";
    if (why) {
        cv_evaluation_withhold(evaluation, AT_HORIZON, why);
        cv_curve_withhold(evaluation, why);
        for (int64_t i = 0; i < (int64_t)request->thresholds.count * CV_DECISION_COUNT; i++) {
            evaluation->decision[i] = cv_estimate_withheld(why);
        }
    }
    CV_TRY(run(work, self, cv_censored_means, self->sample.predicted && cv_wants(evaluation, MEANS),
               evaluation));
    if (why) {
        return CALIBVAL_OK;
    }
    CV_TRY(run(work, self, cv_censored_brier, cv_wants(evaluation, BRIER_SCORES), evaluation));
    CV_TRY(run(work, self, cv_integrated_brier, cv_wants(evaluation, CV_SET(brier_integrated)),
               evaluation));
    CV_TRY(run(work, self, cv_censored_auc, cv_wants(evaluation, CV_SET(auc_t)), evaluation));
    CV_TRY(run(work, self, calibrate,
               cv_wants(evaluation, PSEUDO_MEASURES) || wants_curve(evaluation), evaluation));
    return run(work, self, cv_censored_decision, request->thresholds.count > 0, evaluation);
}

calibval_status cv_time_to_event_evaluate(cv_work *work, const cv_sample *sample,
                                          cv_evaluation *evaluation)
{
    bool at_horizon = cv_wants(evaluation, AT_HORIZON) || wants_curve(evaluation) ||
                      evaluation->request->thresholds.count > 0;
    bool complete = (at_horizon && sample->predicted) ||
                    cv_wants(evaluation, WEIGHTED_CONCORDANCES | CV_SET(c_efron));
    followed self;
    CV_TRY(follow(work, sample, complete, &self));
    CV_TRY(count(work, &self.sample, &self.table, evaluation));
    if (self.table.total_events > 0) {
        CV_TRY(run(work, &self, cv_harrell_concordance, cv_wants(evaluation, CV_SET(c_harrell)),
                   evaluation));
        CV_TRY(run(work, &self, cv_weighted_concordance,
                   cv_wants(evaluation, WEIGHTED_CONCORDANCES), evaluation));
        CV_TRY(run(work, &self, cv_efron_concordance, cv_wants(evaluation, CV_SET(c_efron)),
                   evaluation));
    } else {
        cv_evaluation_withhold(evaluation, CONCORDANCES,
                               isnan(sample->horizon) ? "no events" : CV_NO_EVENTS_BY_HORIZON);
    }
    CV_TRY(
        run(work, &self, regress_hazard, cv_wants(evaluation, BY_HAZARD_REGRESSION), evaluation));
    return at_horizon ? evaluate_at_horizon(work, &self, evaluation) : CALIBVAL_OK;
}

calibval_status cv_time_to_event_describe(cv_work *work, const cv_sample *sample,
                                          const cv_request *request, calibval_result *result)
{
    cv_mark start = cv_arena_mark(&work->arena);
    followed self;
    CV_TRY(follow(work, sample, true, &self));
    sample = &self.sample;
    cv_mark mark = cv_arena_mark(&work->arena);
    if (self.table.total > 0) {
        if (sample->predicted && !self.table.unknown) {
            CV_TRY(cv_censored_groups_describe(work, sample, &self.table, request, result));
            cv_arena_rewind(&work->arena, mark);
            CV_TRY(cv_censored_roc_describe(work, sample, &self.table, result));
            cv_arena_rewind(&work->arena, mark);
        }
        CV_TRY(cv_distribution_describe(work, sample, result));
        CV_TRY(cv_group_curves_describe(work, sample, &self.table, request, result));
    }
    cv_arena_rewind(&work->arena, start);
    return CALIBVAL_OK;
}

calibval_status cv_time_to_event_net_benefit_influence(cv_work *work, const cv_sample *sample,
                                                       double threshold, double *influence)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    followed self;
    CV_TRY(follow(work, sample, true, &self));
    if (sample->predicted && !self.table.unknown) {
        CV_TRY(cv_censored_benefit_influence(work, sample, &self.table, threshold, influence));
    } else {
        for (int64_t i = 0; i < sample->outcome.rows; i++) {
            influence[i] = NAN;
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
