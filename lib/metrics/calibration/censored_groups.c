/* Observed beside predicted risk by group: at the horizon, and over time. */
#include <math.h>

#include "metrics/calibration/group_risks.h"
#include "metrics/censored.h"
#include "metrics/risk_curves.h"
#include "numeric/vector.h"

enum { CURVE_GROUPS = 4, CURVE_TIMES = 51, TILE = 512 };

static void write_risk(const cv_estimate *risk, calibval_table *out)
{
    cv_table_set_number(out, "observed", risk->estimate);
    cv_table_set_number(out, "lower", risk->lower);
    cv_table_set_number(out, "upper", risk->upper);
}

calibval_status cv_censored_groups_describe(cv_work *work, const cv_sample *sample,
                                            const cv_life_table *table, const cv_request *request,
                                            calibval_result *result)
{
    double horizon = table->timeline->horizon;
    cv_group_risks risks;
    CV_TRY(cv_group_risks_create(work, sample, table, request, request->groups,
                                 (cv_numbers){&horizon, 1}, &risks));
    struct {
        double weight;
        double predicted;
        double patients;
        double events;
    } * sums;
    CV_NEW_ZEROED(&work->arena, sums, risks.groups.count);
    for (int64_t i = 0; i < sample->outcome.rows; i++) {
        double weight = table->weight[i];
        double patients = sample->outcome.sampling_weights ? weight > 0 : weight;
        sums[risks.group[i]].weight += weight;
        sums[risks.group[i]].predicted += weight * sample->predicted[i];
        sums[risks.group[i]].patients += patients;
        sums[risks.group[i]].events += patients * cv_is_case(table, i);
    }
    calibval_table *out = cv_result_table(result, "calibration_groups");
    for (int32_t g = 0; g < risks.groups.count; g++) {
        cv_table_add_row(out);
        cv_table_set_integer(out, "group", g + 1);
        cv_table_set_integer(out, "n", sums[g].patients);
        cv_table_set_integer(out, "events", sums[g].events);
        cv_table_set_number(out, "predicted", sums[g].predicted / sums[g].weight);
        write_risk(&risks.risk[g].risk, out);
        if (isnan(risks.risk[g].risk.estimate)) {
            cv_result_add_note(result,
                               "A calibration group whose follow-up ends before the horizon "
                               "has no observed risk; fewer groups may help.");
        }
    }
    return CALIBVAL_OK;
}

/* Adds to moments[m] the sum over `rows` of weight * survival * rise^m / m!. Returns their weight.
 */
static double add_moments(const cv_work *work, const double *weight, const double *survival,
                          const double *rise, const cv_row *rows, int64_t count, int32_t length,
                          double *moments)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    double total = 0;
    for (int64_t first = 0; first < count; first += TILE) {
        int64_t size = CV_MIN(TILE, count - first);
        double term[TILE];
        double factor[TILE];
        vector->gather(weight, rows + first, size, factor);
        total += vector->sum(factor, NULL, size);
        vector->gather(survival, rows + first, size, term);
        vector->multiply(term, factor, size, term);
        vector->gather(rise, rows + first, size, factor);
        double divisor = 1;
        for (int32_t m = 0; m < length; divisor *= ++m) {
            moments[m] += vector->sum(term, NULL, size) / divisor;
            vector->multiply(term, factor, size, term);
        }
    }
    return total;
}

/* The mean predicted risk of each group at each time, laid out as the observed risks. */
static calibval_status predict_curves(cv_work *work, const cv_sample *sample,
                                      const cv_life_table *table, const cv_groups *groups,
                                      const double *times, double *predicted)
{
    cv_risk_curves curves;
    double *survival;
    double *rise;
    CV_TRY(cv_risk_curves_create(work, sample, table, &curves));
    CV_NEW(&work->arena, survival, sample->outcome.rows);
    CV_NEW(&work->arena, rise, sample->outcome.rows);
    for (int32_t s = 0, first = 0, end = 0; s < curves.count; s++, first = end) {
        const cv_stretch *stretch = &curves.stretches[s];
        while (end < CURVE_TIMES && times[end] <= stretch->to) {
            end++;
        }
        if (end == first) {
            continue;
        }
        int32_t length = cv_series_length(
            cv_stretch_describe(work, stretch, sample->outcome.rows, survival, rise));
        for (int32_t g = 0; g < groups->count; g++) {
            double *moments;
            CV_NEW_ZEROED(&work->arena, moments, length);
            double total = add_moments(work, table->weight, survival, rise,
                                       sample->by_score + groups->start[g],
                                       groups->start[g + 1] - groups->start[g], length, moments);
            for (int32_t t = first; t < end; t++) {
                double hazard = cv_baseline_at(&curves.shape, times[t]);
                double remaining =
                    times[t] < stretch->to ? cv_stretch_remaining(stretch, hazard) : 0;
                double spared = 0;
                for (int32_t m = length - 1; m >= 0; m--) {
                    spared = spared * remaining + moments[m];
                }
                bool begun = hazard > 0 || s > 0 || remaining == 0;
                predicted[g * CURVE_TIMES + t] = begun ? fmax(1 - spared / total, 0) : 0;
            }
        }
    }
    return cv_work_poll(work);
}

static double last_time(const cv_life_table *table)
{
    int64_t row = table->outcome->rows - 1;
    while (row > 0 && !(table->weight[row] > 0)) {
        row--;
    }
    return table->outcome->time[row];
}

calibval_status cv_group_curves_describe(cv_work *work, const cv_sample *sample,
                                         const cv_life_table *table, const cv_request *request,
                                         calibval_result *result)
{
    bool predicts = sample->predicted && (sample->baseline || !table->unknown);
    double end =
        predicts ? table->timeline->horizon : fmin(table->timeline->horizon, last_time(table));
    double times[CURVE_TIMES];
    for (int32_t t = 0; t < CURVE_TIMES - 1; t++) {
        times[t] = cv_horizon_align(&sample->outcome, end * t / (CURVE_TIMES - 1));
    }
    times[CURVE_TIMES - 1] = end;
    cv_group_risks risks;
    CV_TRY(cv_group_risks_create(work, sample, table, request,
                                 CV_MIN(CURVE_GROUPS, request->groups),
                                 (cv_numbers){times, CURVE_TIMES}, &risks));
    double predicted[CURVE_GROUPS * CURVE_TIMES] = {0};
    if (predicts) {
        CV_TRY(predict_curves(work, sample, table, &risks.groups, times, predicted));
        if (!sample->baseline) {
            cv_result_add_note(result,
                               "Risks are predicted only at the horizons. In between, predicted "
                               "curves take their shape from the observed risk of all patients.");
        }
    }
    calibval_table *out = cv_result_table(result, "risk_group_curves");
    for (int32_t i = 0; i < risks.groups.count * CURVE_TIMES; i++) {
        int32_t group = i / CURVE_TIMES + 1;
        cv_table_add_row(out);
        cv_table_set_integer(out, "group", group);
        cv_table_set_number(out, "time", times[i % CURVE_TIMES]);
        cv_table_set_number(out, "at_risk", risks.risk[i].at_risk);
        write_risk(&risks.risk[i].risk, out);
        cv_table_set_number(out, "predicted", predicts ? predicted[i] : NAN);
    }
    return CALIBVAL_OK;
}
