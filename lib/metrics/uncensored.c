#include "metrics/uncensored.h"

#include <math.h>

#include "metrics/calibration/curve.h"
#include "metrics/calibration/line.h"
#include "metrics/calibration/local.h"
#include "metrics/calibration/spline_curve.h"
#include "metrics/decision/binary.h"
#include "metrics/discrimination/describe.h"
#include "numeric/vector.h"

#define NEEDS_LOSS (CV_SET(log_loss) | CV_SET(r2_cox_snell) | CV_SET(r2_nagelkerke))

cv_totals cv_totals_between(const cv_work *work, const cv_outcome *outcome, int64_t from,
                            int64_t to)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const double *weight = outcome->weight ? outcome->weight + from : NULL;
    return (cv_totals){weight ? vector->sum(weight, NULL, to - from) : (double)(to - from),
                       vector->sum(outcome->observed + from, weight, to - from)};
}

double cv_count_patients(const cv_work *work, const cv_outcome *outcome)
{
    if (!outcome->weight) {
        return (double)outcome->rows;
    }
    if (!outcome->sampling_weights) {
        return cv_vector_kernels_for(work)->sum(outcome->weight, NULL, outcome->rows);
    }
    int64_t count = 0;
    for (int64_t i = 0; i < outcome->rows; i++) {
        count += outcome->weight[i] > 0;
    }
    return (double)count;
}

double cv_count_events(const cv_work *work, const cv_outcome *outcome)
{
    if (!outcome->weight || !outcome->sampling_weights) {
        return cv_vector_kernels_for(work)->sum(outcome->observed, outcome->weight, outcome->rows);
    }
    int64_t count = 0;
    for (int64_t i = 0; i < outcome->rows; i++) {
        count += outcome->weight[i] * outcome->observed[i] > 0;
    }
    return (double)count;
}

double cv_small_sample_factor(const cv_outcome *outcome, double patients)
{
    return outcome->cluster ? 1 : patients > 1 ? sqrt(patients / (patients - 1)) : NAN;
}

const char *cv_lacks_a_class(double events, double others)
{
    return events <= 0 ? "no events" : others <= 0 ? "every patient had the event" : NULL;
}

bool cv_classes_repeat(const cv_outcome *outcome)
{
    int64_t first_unit[2] = {-1, -1};
    bool repeats[2] = {false, false};
    for (int64_t i = 0; i < outcome->rows && !(repeats[0] && repeats[1]); i++) {
        double weight = outcome->weight ? outcome->weight[i] : 1;
        if (weight > 0) {
            int class = outcome->observed[i] > 0;
            int64_t unit = outcome->cluster ? outcome->cluster[i] : i;
            first_unit[class] = first_unit[class] < 0 ? unit : first_unit[class];
            repeats[class] |= unit != first_unit[class] || (cv_is_plain(outcome) && weight > 1);
        }
    }
    return repeats[0] && repeats[1];
}

static void sum_continuous(const cv_work *work, cv_summary *self)
{
    const cv_sample *sample = self->sample;
    const cv_outcome *outcome = &sample->outcome;
    cv_totals totals = cv_totals_between(work, outcome, 0, outcome->rows);
    double total = totals.weight;
    double observed = totals.observed / total;
    double predicted =
        cv_vector_kernels_for(work)->sum(sample->predicted, outcome->weight, outcome->rows) / total;
    cv_continuous_sums sums =
        cv_pass_kernels_for(work)->continuous_sums(sample, observed, predicted);

    /* What the deviations sum to is the rounding error of the means. */
    double e = sums.y - sums.p;
    sums.yy -= sums.y * sums.y / total;
    sums.pp -= sums.p * sums.p / total;
    sums.ee -= e * e / total;
    sums.pe -= sums.p * e / total;
    self->total = total;
    self->mean_observed = observed + sums.y / total;
    self->mean_predicted = predicted + sums.p / total;
    self->continuous = sums;
}

static void summarise(const cv_work *work, const cv_evaluation *evaluation, cv_summary *self)
{
    const cv_outcome *outcome = &self->sample->outcome;
    if (outcome->type == CV_BINARY) {
        self->binary =
            cv_pass_kernels_for(work)->binary_sums(self->sample, cv_wants(evaluation, NEEDS_LOSS));
        self->total = self->binary.weight;
        self->mean_observed = self->binary.observed / self->total;
        self->mean_predicted = self->binary.predicted / self->total;
    } else {
        sum_continuous(work, self);
    }
    self->patients = outcome->sampling_weights ? cv_count_patients(work, outcome) : self->total;
}

static calibval_status calibrate(cv_work *work, const cv_summary *summary,
                                 cv_evaluation *evaluation)
{
    const cv_sample *sample = summary->sample;
    const cv_request *request = evaluation->request;
    bool curve = cv_wants(evaluation, CV_CURVE_DISTANCES) || request->grid.count > 0;
    bool spline = curve && request->smoother == CV_SMOOTHER_SPLINE;
    cv_line line = {0};
    if (spline || cv_wants(evaluation, CV_LINE_MEASURES)) {
        CV_TRY(cv_line_fit(work, summary, request->errors, &line));
    }
    CV_TRY(cv_line_measures(work, summary, &line, evaluation));
    if (spline) {
        return cv_spline_curve(work, summary, &line, evaluation);
    }
    return curve ? cv_local_curve(work, sample, sample->outcome.observed, evaluation) : CALIBVAL_OK;
}

static calibval_status run_modules(cv_work *work, cv_summary *summary, cv_evaluation *evaluation)
{
    const cv_sample *sample = summary->sample;
    const cv_request *request = evaluation->request;
    bool binary = sample->outcome.type == CV_BINARY;
    if (cv_wants(evaluation, CV_SET(n))) {
        evaluation->measures[CV_M_n] = cv_estimate_of(cv_count_patients(work, &sample->outcome));
    }
    if (cv_wants(evaluation, CV_SET(events))) {
        evaluation->measures[CV_M_events] = cv_estimate_of(cv_count_events(work, &sample->outcome));
    }
    if (cv_wants(evaluation, ~cv_measures_flagged(CV_IS_RANKS)) || request->grid.count > 0) {
        summarise(work, evaluation, summary);
        CV_TRY((binary ? cv_binary_means : cv_continuous_means)(work, summary, evaluation));
        CV_TRY(calibrate(work, summary, evaluation));
    }
    if (binary) {
        CV_TRY(cv_rank_measures(work, sample, evaluation));
        CV_TRY(cv_calibration_tests(work, sample, evaluation));
        CV_TRY(cv_binary_decision_curve(work, sample, evaluation));
    }
    return CALIBVAL_OK;
}

static const double *from_row(const double *values, int64_t first)
{
    return values ? values + first : NULL;
}

static void shift_influence(cv_evaluation *evaluation, int64_t by)
{
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        if (evaluation->reserved[m]) {
            evaluation->reserved[m] += by;
            evaluation->influence[m] = evaluation->influence[m] ? evaluation->reserved[m] : NULL;
        }
    }
}

calibval_status cv_uncensored_evaluate(cv_work *work, const cv_sample *sample,
                                       cv_evaluation *evaluation)
{
    int64_t rows = sample->outcome.rows;
    cv_summary summary = {.sample = sample, .highest = rows - 1};
    while (cv_sample_weight(sample, summary.lowest) == 0) {
        summary.lowest++;
    }
    while (cv_sample_weight(sample, summary.highest) == 0) {
        summary.highest--;
    }
    if (!sample->linear || (isfinite(sample->linear[0]) && isfinite(sample->linear[rows - 1]))) {
        return run_modules(work, &summary, evaluation);
    }

    /* An infinite logit in a row without weight must not reach the sums, so the ends are cut. */
    int64_t first = summary.lowest;
    cv_sample inner = *sample;
    inner.outcome.rows = summary.highest - first + 1;
    inner.outcome.observed += first;
    inner.outcome.weight = from_row(inner.outcome.weight, first);
    inner.outcome.cluster = inner.outcome.cluster ? inner.outcome.cluster + first : NULL;
    inner.source = NULL;
    inner.predicted = from_row(inner.predicted, first);
    inner.linear += first;
    inner.score += first;
    summary = (cv_summary){.sample = &inner, .highest = inner.outcome.rows - 1};
    shift_influence(evaluation, first);
    calibval_status status = run_modules(work, &summary, evaluation);
    shift_influence(evaluation, -first);
    return status;
}

calibval_status cv_uncensored_describe(cv_work *work, const cv_sample *sample,
                                       const cv_request *request, calibval_result *result)
{
    CV_TRY(cv_groups_describe(work, sample, request, result));
    if (sample->outcome.type == CV_BINARY) {
        cv_roc_describe(work, sample, sample->outcome.observed, NULL, result);
    }
    return cv_distribution_describe(work, sample, result);
}
