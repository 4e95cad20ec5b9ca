#include "metrics/calibration/curve.h"
#include "metrics/hazard_regression.h"
#include "numeric/distribution.h"
#include "support/follow_up.h"

#define RANKS (CV_SET(royston_d) | CV_SET(r2_d))
#define FROM_SLOPE (CV_LIKELIHOOD_R2 | CV_SET(c_gonen_heller))
#define EACH_MEASURE(m, set)                                                                       \
    for (int m = 0; (m) < CV_MEASURE_COUNT; (m)++) /* NOLINT(bugprone-macro-parentheses) */        \
        if (CV_BIT(m) & (set))

static double grid[] = {0.2, 0.5};

static cv_request request_for(cv_type type, bool errors)
{
    cv_measure_set both = CV_SET(calibration_slope) | RANKS | CV_CURVE_DISTANCES;
    return (cv_request){both | (type == CV_SURVIVAL ? FROM_SLOPE : 0), errors, errors, 0.95,
                        .grid = {grid, CV_LENGTH(grid)}};
}

static cv_sample sample_of(cv_work *work, const follow_up *data, double horizon)
{
    cv_sample sample;
    const cv_predictions predictions = {.linear = data->linear, .horizon = horizon};
    assert_ok(cv_sample_create(work, &data->outcome, &predictions, &sample));
    return sample;
}

static cv_evaluation measure(cv_work *work, const cv_sample *sample, const cv_request *request)
{
    cv_evaluation evaluation = {request,
                                .curve = test_array(work, CV_LENGTH(grid), sizeof(cv_estimate))};
    EACH_MEASURE(m, UINT64_MAX)
    {
        evaluation.measures[m] = cv_estimate_withheld("untouched");
        evaluation.reserved[m] = request->errors && (CV_BIT(m) & request->measures)
                                     ? test_doubles(work, sample->outcome.rows)
                                     : NULL;
    }
    assert_ok(cv_hazard_measures(work, sample, &evaluation));
    assert_ok(cv_hazard_curve(work, sample, &evaluation));
    return evaluation;
}

static cv_evaluation measure_all(cv_work *work, const follow_up *data, double horizon, bool errors)
{
    cv_request *request = test_array(work, 1, sizeof *request);
    *request = request_for(data->outcome.type, errors);
    cv_sample sample = sample_of(work, data, horizon);
    return measure(work, &sample, request);
}

static void round_predictions(follow_up *data, double unit)
{
    for (int64_t i = 0; i < data->x.rows; i++) {
        data->linear[i] = round(data->linear[i] / unit) * unit;
    }
}

static void assert_withheld(const cv_evaluation *evaluation, cv_measure_set set, const char *words)
{
    EACH_MEASURE(m, set)
    {
        assert_true(isnan(evaluation->measures[m].estimate));
        assert_non_null(strstr(evaluation->measures[m].status, words));
    }
}

static void survival_measures_match_the_survival_package(void **state)
{
    follow_up data = follow_up_create(*state, 1, 400, CV_SURVIVAL, 0.05, NO_WEIGHTS);
    cv_evaluation got = measure_all(*state, &data, 1, true);
    assert_close(got.measures[CV_M_calibration_slope].estimate, 0.9362200963, 1e-8);
    assert_close(got.measures[CV_M_calibration_slope].se, 0.0934717054, 1e-7);
    assert_close(got.measures[CV_M_royston_d].estimate, 1.2398731962, 1e-8);
    assert_close(got.measures[CV_M_royston_d].se, 0.1238009717, 1e-7);
    assert_close(got.measures[CV_M_r2_d].estimate, 0.2684710455, 1e-8);
    assert_close(got.measures[CV_M_r2_nagelkerke].estimate, 0.2264356473, 1e-8);
    assert_close(got.measures[CV_M_c_gonen_heller].estimate, 0.6875489090, 1e-8);
    assert_close(got.measures[CV_M_r2_cox_snell].estimate, 0.2256772779, 1e-8);
    assert_close(got.measures[CV_M_r2_oquigley].estimate, 0.3928969063, 1e-8);
    assert_close(got.measures[CV_M_r2_royston].estimate, 0.2823465312, 1e-8);
    assert_close(got.measures[CV_M_ici].estimate, 0.0279321034, 1e-8);
    assert_close(got.curve[0].estimate, 0.2029462656, 1e-8);
    assert_close(got.curve[0].se, 0.0462597681, 1e-7);
    assert_close(got.curve[0].lower, 0.1283586332, 1e-7);
    assert_close(got.curve[1].estimate, 0.5474380413, 1e-8);
    assert_close(got.curve[1].se, 0.0342848601, 1e-7);
    assert_close(got.curve[1].lower, 0.4818155888, 1e-7);
}

static void competing_measures_match_cmprsk(void **state)
{
    follow_up data = follow_up_create(*state, 1, 400, CV_COMPETING, 0.05, NO_WEIGHTS);
    cv_evaluation got = measure_all(*state, &data, 1, true);
    assert_close(got.measures[CV_M_calibration_slope].estimate, 1.0815529847, 1e-8);
    assert_close(got.measures[CV_M_calibration_slope].se, 0.0991657200, 1e-7);
    assert_close(got.measures[CV_M_royston_d].estimate, 1.4128219751, 1e-8);
    assert_close(got.measures[CV_M_royston_d].se, 0.1323616547, 1e-7);
    assert_close(got.measures[CV_M_ici].estimate, 0.0957671583, 1e-8);
    assert_close(got.curve[0].estimate, 0.1404826600, 1e-8);
}

static void a_weight_acts_as_copies(void **state)
{
    for (int number = 0; number < 12; number++) {
        follow_up data = follow_up_create(
            *state, number, 300, number % 2 ? CV_COMPETING : CV_SURVIVAL, number % 3 * 0.1, COPIES);
        round_predictions(&data, number < 6 ? 1e-9 : 0.4);
        follow_up copies = follow_up_copied(*state, &data);
        cv_evaluation weighted = measure_all(*state, &data, 1, true);
        cv_evaluation copied = measure_all(*state, &copies, 1, true);
        cv_evaluation quick = measure_all(*state, &data, 1, false);
        EACH_MEASURE(m, weighted.request->measures)
        {
            assert_null(weighted.measures[m].status);
            assert_close(weighted.measures[m].estimate, copied.measures[m].estimate, 1e-9);
            assert_close(weighted.measures[m].se, copied.measures[m].se, 1e-7);
            assert_close(quick.measures[m].estimate, copied.measures[m].estimate, 1e-7);
        }
        assert_close(weighted.curve[0].lower, copied.curve[0].lower, 1e-7);
    }
}

static void gonen_heller_matches_the_sum_over_pairs(void **state)
{
    for (int number = 0; number < 9; number++) {
        follow_up data = follow_up_create(*state, number, 300, CV_SURVIVAL, 0.05, number % 3);
        for (int64_t i = 0; i < data.x.rows && number >= 6; i++) {
            data.linear[i] -= i / 10.0;
        }
        round_predictions(&data, number < 3 ? 1e-9 : 0.5);
        cv_evaluation got = measure_all(*state, &data, NAN, false);
        double slope = got.measures[CV_M_calibration_slope].estimate;
        double sum = 0;
        double pairs = 0;
        for (int64_t i = 0; i < data.x.rows; i++) {
            for (int64_t j = 0; j < data.x.rows; j++) {
                double other = data.weight ? data.weight[j] : 1;
                other = i != j ? other : data.outcome.sampling_weights ? 0 : other - 1;
                double weight = (data.weight ? data.weight[i] : 1) * other;
                sum += weight * cv_expit(slope * fabs(data.linear[i] - data.linear[j]));
                pairs += weight;
            }
        }
        assert_close(got.measures[CV_M_c_gonen_heller].estimate, sum / pairs, 1e-8);
    }
}

/* The mean Blom score of each row's ties, copy by copy. */
static double *blom_scores(cv_work *work, const follow_up *data)
{
    double *scores = test_doubles(work, data->x.rows);
    for (int64_t i = 0; i < data->x.rows; i++) {
        double n = 0;
        double below = 0;
        double tied = 0;
        for (int64_t j = 0; j < data->x.rows; j++) {
            n += data->weight[j];
            below += data->weight[j] * (data->linear[j] < data->linear[i]);
            tied += data->weight[j] * (data->linear[j] == data->linear[i]);
        }
        for (int k = 1; k <= tied; k++) {
            scores[i] += cv_normal_quantile((below + k - 0.375) / (n + 0.25)) / tied;
        }
    }
    return scores;
}

static void royston_d_is_the_slope_of_the_blom_scores(void **state)
{
    follow_up data = follow_up_create(*state, 2, 100, CV_SURVIVAL, 0.1, COPIES);
    round_predictions(&data, 0.3);
    for (int64_t i = 0; i < data.x.rows; i++) {
        data.weight[i] *= 200;
    }
    double d = measure_all(*state, &data, 1, true).measures[CV_M_royston_d].estimate;
    data.linear = blom_scores(*state, &data);
    double slope = measure_all(*state, &data, 1, true).measures[CV_M_calibration_slope].estimate;
    assert_close(d, slope * sqrt(8 / M_PI), 1e-10);
}

/* With weights this large, one more copy of a row is a derivative. */
static void influence_is_what_another_copy_does(void **state)
{
    const double scale = 1e7;
    for (int number = 0; number < 4; number++) {
        cv_work *work = *state;
        follow_up data =
            follow_up_create(work, number, 150, number % 2 ? CV_COMPETING : CV_SURVIVAL, 0, COPIES);
        round_predictions(&data, number < 2 ? 0.1 : 0.5);
        for (int64_t i = 0; i < data.x.rows; i++) {
            data.weight[i] *= scale;
        }
        cv_evaluation at = measure_all(work, &data, 1, true);
        for (int64_t i = 3; i < data.x.rows; i += 17) {
            if (data.weight[i] == 0) {
                continue;
            }
            data.weight[i] += 1e-3 * scale;
            cv_evaluation more = measure_all(work, &data, 1, true);
            data.weight[i] -= 1e-3 * scale;
            EACH_MEASURE(m, at.request->measures & ~(CV_SET(e50) | CV_SET(e90) | CV_SET(emax)))
            {
                double rate =
                    (more.measures[m].estimate - at.measures[m].estimate) / (1e-3 * scale);
                assert_close(at.influence[m][i] * scale * 200, rate * scale * 200, 0.05);
            }
        }
    }
}

static void a_models_own_fit_has_a_slope_of_one(void **state)
{
    follow_up data = follow_up_create(*state, 3, 200, CV_SURVIVAL, 0.1, COPIES);
    cv_evaluation refitted = measure_all(*state, &data, 1, true);
    for (int64_t i = 0; i < data.x.rows; i++) {
        data.linear[i] *= refitted.measures[CV_M_calibration_slope].estimate;
    }
    cv_sample sample = sample_of(*state, &data, 1);
    sample.own_fit = true;
    for (int errors = 0; errors < 2; errors++) {
        cv_request request = request_for(CV_SURVIVAL, errors);
        cv_evaluation own = measure(*state, &sample, &request);
        assert_close(own.measures[CV_M_calibration_slope].estimate, 1, 0);
        EACH_MEASURE(m, FROM_SLOPE)
        {
            assert_close(own.measures[m].estimate, refitted.measures[m].estimate, 1e-9);
        }
    }
}

static void what_cannot_be_estimated_is_withheld(void **state)
{
    cv_work *work = *state;
    const cv_measure_set from_linear = CV_SET(calibration_slope) | FROM_SLOPE;
    follow_up data = follow_up_create(work, 4, 100, CV_SURVIVAL, 0.01, COPIES);
    cv_evaluation got = measure_all(work, &data, 0.001, true);
    assert_withheld(&got, got.request->measures, "no events");
    got = measure_all(work, &data, 100, true);
    assert_withheld(&got, CV_CURVE_DISTANCES, "past the end of follow-up");
    assert_null(got.measures[CV_M_calibration_slope].status);
    got = measure_all(work, &data, NAN, true);
    assert_withheld(&got, CV_CURVE_DISTANCES, "needs a horizon");
    assert_null(got.measures[CV_M_r2_nagelkerke].status);

    data.weight[0] = 0;
    double want = measure_all(work, &data, 1, true).measures[CV_M_ici].estimate;
    data.linear[0] = INFINITY;
    assert_close(measure_all(work, &data, 1, true).measures[CV_M_ici].estimate, want, 1e-9);
    data.weight[0] = 1;
    got = measure_all(work, &data, 1, true);
    assert_withheld(&got, from_linear | CV_CURVE_DISTANCES, "exactly 0 or 1");
    assert_null(got.measures[CV_M_royston_d].status);

    for (int64_t i = 0; i < data.x.rows; i++) {
        data.linear[i] = -data.x.values[i];
    }
    got = measure_all(work, &data, 1, true);
    assert_withheld(&got, FROM_SLOPE | CV_SET(r2_d), "negative");
    assert_true(got.measures[CV_M_royston_d].estimate < 0);

    for (int64_t i = 0; i < data.x.rows; i++) {
        data.linear[i] = data.weight[i] > 0 ? -0.3 : i;
    }
    got = measure_all(work, &data, 1, true);
    assert_withheld(&got, from_linear | RANKS, "do not vary");
    assert_close(got.curve[0].estimate, got.curve[1].estimate, 0);

    data = follow_up_create(work, 4, 100, CV_SURVIVAL, 0, NO_WEIGHTS);
    for (int64_t i = 0; i < data.x.rows; i++) {
        data.linear[i] = -0.02 * i;
    }
    got = measure_all(work, &data, 1, false);
    assert_withheld(&got, got.request->measures, "separate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(survival_measures_match_the_survival_package),
        work_test(competing_measures_match_cmprsk),
        work_test(a_weight_acts_as_copies),
        work_test(gonen_heller_matches_the_sum_over_pairs),
        work_test(royston_d_is_the_slope_of_the_blom_scores),
        work_test(influence_is_what_another_copy_does),
        work_test(a_models_own_fit_has_a_slope_of_one),
        work_test(what_cannot_be_estimated_is_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
