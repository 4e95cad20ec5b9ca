/* The Brier scores under censoring, and the predicted curves that the integrated one needs. */
#include "fit/hazard.h"
#include "metrics/time_to_event.h"
#include "support/censored.h"

static double brier_at(const test_censored *data, const double *risk, double time)
{
    double loss = 0;
    double total = 0;
    for (int64_t i = 0; i < data->rows; i++) {
        double miss = (data->status[i] == 1 && data->time[i] <= time) - risk[i];
        loss += data->weight[i] * test_ipcw(data, i, time) * miss * miss;
        total += data->weight[i];
    }
    return loss / total;
}

static void brier_matches_its_definition(void **state)
{
    const cv_request request = {.measures = CV_SET(brier) | CV_SET(brier_scaled)};
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(*state, seed, 50);
        double *same = test_doubles(*state, data.rows);
        for (int64_t i = 0; i < data.rows; i++) {
            same[i] = test_aalen_johansen(&data, data.weight, data.horizon);
        }
        double brier = brier_at(&data, data.risk, data.horizon);
        cv_evaluation got = test_censored_evaluate(*state, &data, &request);
        assert_close(got.measures[CV_M_brier].estimate, brier, 1e-13);
        assert_close(got.measures[CV_M_brier_scaled].estimate,
                     1 - brier / brier_at(&data, same, data.horizon), 1e-13);
        assert_influence(*state, &data, CV_M_brier);
        assert_influence(*state, &data, CV_M_brier_scaled);
    }
}

static double shape_at(const test_censored *data, double time)
{
    return data->sample.baseline ? cv_baseline_at(data->sample.baseline, time)
                                 : -log1p(-test_aalen_johansen(data, data->weight, time));
}

static double curve_at(const test_censored *data, int64_t row, double time)
{
    const cv_predictions *earlier = data->sample.earlier;
    double from[2] = {0, 0}; /* the shape and the patient's cumulative hazard */
    double to[2] = {shape_at(data, data->horizon), -log1p(-data->risk[row])};
    if (earlier) {
        double *end = time < earlier->horizon ? to : from;
        end[0] = shape_at(data, earlier->horizon);
        end[1] = -log1p(-earlier->predicted[row]);
    }
    double share = to[0] > from[0] ? (shape_at(data, time) - from[0]) / (to[0] - from[0]) : 0;
    return -expm1(-from[1] - share * (to[1] - from[1]));
}

static const double jumps[] = {0, 0.5, 1.75, 2.5, 3, 9};
static const double hazards[] = {0.05, 0.1, 0.4, 0.45, 0.9, 2};
static const cv_baseline baseline = {6, jumps, hazards, 9};

/* The curves come from the sample alone, from a baseline hazard, or from an earlier horizon too. */
static void give_curves(cv_work *work, test_censored *data, uint64_t kind)
{
    if (kind == 1) {
        data->sample.baseline = &baseline;
    } else if (kind == 2) {
        cv_predictions *earlier = test_array(work, 1, sizeof *earlier);
        double *risk = test_doubles(work, data->rows);
        for (int64_t i = 0; i < data->rows; i++) {
            risk[i] = data->risk[i] * data->risk[i];
        }
        *earlier = (cv_predictions){.predicted = risk, .horizon = jumps[2]};
        data->sample.earlier = earlier;
    }
}

static double integral(cv_work *work, const test_censored *data)
{
    double *risk = test_doubles(work, data->rows);
    double sum = 0;
    for (double start = 0; start < data->horizon;) {
        double end = data->horizon;
        for (int64_t i = 0; i < data->rows + CV_LENGTH(jumps); i++) {
            double time = i < data->rows ? data->time[i] : jumps[i - data->rows];
            end = time > start ? fmin(end, time) : end;
        }
        for (int64_t i = 0; i < data->rows; i++) {
            risk[i] = curve_at(data, i, start);
        }
        sum += (end - start) * brier_at(data, risk, start);
        start = end;
    }
    return sum / data->horizon;
}

static void integrated_brier_matches_the_integral(void **state)
{
    const cv_request request = {.measures = CV_SET(brier_integrated)};
    for (uint64_t seed = 0; seed < 3 * (uint64_t)TEST_CENSORED_KINDS; seed += 2) {
        test_censored data = test_censored_create(*state, seed, 40);
        give_curves(*state, &data, seed / TEST_CENSORED_KINDS);
        cv_evaluation got = test_censored_evaluate(*state, &data, &request);
        assert_close(got.measures[CV_M_brier_integrated].estimate, integral(*state, &data), 1e-9);
        assert_influence(*state, &data, CV_M_brier_integrated);
    }
}

static void integrated_brier_takes_extreme_risks(void **state)
{
    const double time[] = {1, 2, 3, 4, 5, 6};
    const double status[] = {1, 0, 1, 1, 0, 1};
    const double risk[] = {1 - 0x1p-53, 0, 1e-300, 0.999999, 0.5, 0.2};
    test_censored data = test_censored_of(*state, CV_SURVIVAL, 6, time, status, risk, NULL, 4.5);
    const cv_request request = {.measures = CV_SET(brier_integrated)};
    assert_close(
        test_censored_evaluate(*state, &data, &request).measures[CV_M_brier_integrated].estimate,
        integral(*state, &data), 1e-9);

    /* Everybody has the event, so the observed hazard ends infinite. */
    data = test_censored_of(*state, CV_SURVIVAL, 3, time + 1, status + 1, risk + 3, NULL, 4);
    assert_influence(*state, &data, CV_M_brier_integrated);
}

static void predicted_curves_are_the_means_of_the_patients(void **state)
{
    for (uint64_t seed = 0; seed < 3 * (uint64_t)TEST_CENSORED_KINDS; seed += 7) {
        test_censored data = test_censored_create(*state, seed, 40);
        give_curves(*state, &data, seed / TEST_CENSORED_KINDS);
        cv_request request = test_censored_request(0);
        request.groups = 1;
        calibval_result *result;
        assert_ok(cv_result_create(&result));
        assert_ok(cv_time_to_event_describe(*state, &data.sample, &request, result));
        const calibval_table *table = cv_result_table(result, "risk_group_curves");
        for (int64_t t = 0; t <= 50; t++) {
            double sum = 0;
            double total = 0;
            for (int64_t i = 0; i < data.rows; i++) {
                sum +=
                    data.weight[i] *
                    (t < 50 ? curve_at(&data, i, cv_table_number(table, "time", t)) : data.risk[i]);
                total += data.weight[i];
            }
            assert_close(cv_table_number(table, "predicted", t), sum / total, 1e-9);
        }
        calibval_result_free(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(brier_matches_its_definition),
        work_test(integrated_brier_matches_the_integral),
        work_test(integrated_brier_takes_extreme_risks),
        work_test(predicted_curves_are_the_means_of_the_patients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
