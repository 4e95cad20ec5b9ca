#include "support/censored.h"

#include "numeric/random.h"
#include "numeric/sort.h"

test_censored test_censored_of(cv_work *work, cv_type type, int64_t rows, const double *time,
                               const double *status, const double *risk, const double *weight,
                               double horizon)
{
    test_censored data = {{{0}}, rows, time, status, risk, weight, horizon};
    if (!weight) {
        double *ones = test_doubles(work, rows);
        for (int64_t i = 0; i < rows; i++) {
            ones[i] = 1;
        }
        data.weight = ones;
    }
    const cv_outcome outcome = {type, rows, status, time, weight};
    const cv_predictions predictions = {.predicted = risk, .horizon = horizon};
    assert_ok(cv_sample_create(work, &outcome, &predictions, &data.sample));
    return data;
}

test_censored test_censored_create(cv_work *work, uint64_t seed, int64_t rows)
{
    bool competing = seed % 2;
    bool tied = seed / 2 % 2;
    bool clustered = seed / 4 % 2;
    uint64_t weighting = seed / 8 % 3;
    uint64_t ending = seed / 24 % 3;
    cv_random random = cv_random_start(seed, CV_STREAM_SIMULATION, 0);
    double *drawn = test_doubles(work, 3 * rows);
    for (int64_t i = 0; i < rows; i++) {
        double linear = 0.7 * cv_random_normal(&random);
        linear = tied ? round(2 * linear) / 2 : linear;
        double event = -log(cv_random_uniform(&random)) / (0.15 * exp(linear));
        double other = competing ? -log(cv_random_uniform(&random)) / 0.07 : INFINITY;
        double lost = fmin(-log(cv_random_uniform(&random)) / 0.1, ending == 2 ? 5 : INFINITY);
        double time = fmin(event, fmin(other, lost));
        drawn[i] = tied ? round(time) : time;
        drawn[rows + i] = time == lost ? 0 : time == event ? 1 : 2;
        drawn[2 * rows + i] = -expm1(-0.6 * exp(linear));
    }
    cv_row *order = test_array(work, rows, sizeof *order);
    double *time = test_doubles(work, rows);
    double *status = test_doubles(work, rows);
    double *risk = test_doubles(work, rows);
    double *weight = test_doubles(work, rows);
    int32_t *cluster = test_array(work, rows, sizeof *cluster);
    assert_ok(cv_sort_order(work, drawn, rows, order, time));
    for (int64_t i = 0; i < rows; i++) {
        status[i] = drawn[rows + order[i]];
        risk[i] = drawn[2 * rows + order[i]];
        weight[i] = (double)cv_random_below(&random, 4);
        weight[i] *= weighting == 2 ? 0.2 + cv_random_uniform(&random) : 1;
        cluster[i] = (int32_t)cv_random_below(&random, 12);
    }
    double horizon = ending == 2 ? 5 : ending == 1 ? time[rows * 2 / 3] : 4.25;
    test_censored data = test_censored_of(work, competing ? CV_COMPETING : CV_SURVIVAL, rows, time,
                                          status, risk, weighting ? weight : NULL, horizon);
    data.sample.outcome.sampling_weights = weighting == 2;
    data.sample.outcome.cluster = clustered ? cluster : NULL;
    data.sample.outcome.cluster_count = clustered ? 13 : 0;
    return data;
}

cv_request test_censored_request(cv_measure_set measures)
{
    return (cv_request){
        .measures = measures, .errors = true, .keep_influence = true, .level = 0.95, .groups = 3};
}

cv_evaluation test_censored_evaluate(cv_work *work, const test_censored *data,
                                     const cv_request *request)
{
    cv_evaluation evaluation;
    assert_ok(cv_evaluate(work, &data->sample, request, &evaluation));
    return evaluation;
}

static double weight_after(const test_censored *data, double time)
{
    double later = 0;
    for (int64_t i = data->rows - 1; i >= 0 && data->time[i] > time; i--) {
        later += data->weight[i];
    }
    return later;
}

double test_censoring_curve(const test_censored *data, double time, bool before)
{
    double curve = 1;
    double later = weight_after(data, -1);
    for (int64_t i = 0;
         i < data->rows && (before ? data->time[i] < time : data->time[i] <= time);) {
        double lost = 0;
        for (double now = data->time[i]; i < data->rows && data->time[i] == now; i++) {
            lost += data->status[i] == 0 ? data->weight[i] : 0;
            later -= data->weight[i];
        }
        curve *= later > 1e-9 ? later / (later + lost) : 1;
    }
    return curve;
}

double test_ipcw(const test_censored *data, int64_t row, double time)
{
    double own = data->time[row];
    if (own <= time && data->status[row] != 0) {
        return 1 / test_censoring_curve(data, own, true);
    }
    bool followed = own > time || weight_after(data, own) == 0;
    return followed ? 1 / test_censoring_curve(data, time, false) : 0;
}

double test_aalen_johansen(const test_censored *data, const double *weight, double time)
{
    double survival = 1;
    double risk = 0;
    double at_risk = 0;
    for (int64_t i = 0; i < data->rows; i++) {
        at_risk += weight[i];
    }
    for (int64_t i = 0; i < data->rows && data->time[i] <= time && at_risk > 1e-9;) {
        double ended[3] = {0, 0, 0};
        for (double now = data->time[i]; i < data->rows && data->time[i] == now; i++) {
            ended[(int)data->status[i]] += weight[i];
        }
        risk += survival * ended[1] / at_risk;
        survival *= 1 - (ended[1] + ended[2]) / at_risk;
        at_risk -= ended[0] + ended[1] + ended[2];
    }
    return risk;
}

double *test_numerical_influence(cv_work *work, const test_censored *data, test_statistic *value,
                                 const void *context)
{
    const double nudge = 1e-4;
    double *influence = test_doubles(work, data->rows);
    double *weight = test_doubles(work, data->rows);
    memcpy(weight, data->weight, data->rows * sizeof *weight);
    test_censored nudged = *data;
    nudged.weight = nudged.sample.outcome.weight = weight;
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int64_t i = 0; i < data->rows; i++) {
        for (int side = -1; side <= 1 && data->weight[i] > 0; side += 2) {
            weight[i] = data->weight[i] + side * nudge;
            influence[i] += side * value(work, &nudged, context) / (2 * nudge);
            cv_arena_rewind(&work->arena, mark);
        }
        weight[i] = data->weight[i];
    }
    return influence;
}

static double measure_of(cv_work *work, const test_censored *data, const void *context)
{
    cv_measure measure = *(const cv_measure *)context;
    const cv_request request = {.measures = CV_BIT(measure)};
    return test_censored_evaluate(work, data, &request).measures[measure].estimate;
}

void assert_influence(cv_work *work, const test_censored *data, cv_measure measure)
{
    const cv_request request = test_censored_request(CV_BIT(measure));
    cv_evaluation evaluation = test_censored_evaluate(work, data, &request);
    const double *numerical = test_numerical_influence(work, data, measure_of, &measure);
    assert_non_null(evaluation.influence[measure]);
    for (int64_t i = 0; i < data->rows; i++) {
        assert_true(isfinite(evaluation.influence[measure][i]));
        if (data->weight[i] > 0) {
            assert_close(evaluation.influence[measure][i], numerical[i], 1e-8);
        }
    }
    assert_error_from(work, &data->sample.outcome, numerical, evaluation.measures[measure].se);
}

void assert_error_from(cv_work *work, const cv_outcome *outcome, const double *influence, double se)
{
    double implied;
    double degrees;
    assert_ok(cv_influence_error(work, outcome, influence, &implied, &degrees));
    assert_close(se, implied, 1e-7);
}
