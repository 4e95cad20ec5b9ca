/* Observed risk, pseudo-observations and their regressions, and risk by group. */
#include "metrics/calibration/curve.h"
#include "metrics/calibration/group_risks.h"
#include "metrics/censored.h"
#include "support/censored.h"

static cv_life_table table_of(cv_work *work, const test_censored *data)
{
    cv_timeline *timeline = test_array(work, 1, sizeof *timeline);
    cv_life_table table;
    assert_ok(cv_timeline_create(work, &data->sample.outcome, data->horizon, timeline));
    assert_ok(cv_life_table_start(work, &data->sample.outcome, timeline, &table));
    assert_ok(cv_life_table_complete(work, &table));
    return table;
}

static double *pseudo_of(cv_work *work, const test_censored *data)
{
    cv_life_table table = table_of(work, data);
    double *pseudo = test_doubles(work, data->rows);
    assert_ok(cv_pseudo_observations(work, &table, pseudo));
    return pseudo;
}

static double weighted_sum(const test_censored *data, const double *values)
{
    double sum = 0;
    for (int64_t i = 0; i < data->rows; i++) {
        sum += data->weight[i] * (values ? values[i] : 1);
    }
    return sum;
}

static void means_match_aalen_johansen(void **state)
{
    const cv_request request = {.measures = CV_SET(mean_observed) | CV_SET(oe_ratio)};
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(*state, seed, 50);
        double observed = test_aalen_johansen(&data, data.weight, data.horizon);
        double expected = weighted_sum(&data, data.risk) / weighted_sum(&data, NULL);
        cv_evaluation got = test_censored_evaluate(*state, &data, &request);
        assert_close(got.measures[CV_M_mean_observed].estimate, observed, 1e-13);
        assert_close(got.measures[CV_M_oe_ratio].estimate, observed / expected, 1e-13);
        assert_influence(*state, &data, CV_M_mean_observed);
        assert_influence(*state, &data, CV_M_mean_predicted);
        assert_influence(*state, &data, CV_M_oe_ratio);
    }
}

static void pseudo_observations_leave_one_out(void **state)
{
    for (uint64_t seed = 0; seed < 2 * (uint64_t)TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(*state, seed, seed % 5 ? 50 : 7);
        const double *pseudo = pseudo_of(*state, &data);
        double *weight = test_doubles(*state, data.rows);
        double total = weighted_sum(&data, NULL);
        double all = test_aalen_johansen(&data, data.weight, data.horizon);
        bool infinitesimal = data.sample.outcome.sampling_weights;
        double removed = infinitesimal ? 1e-7 : 1;
        for (int64_t i = 0; i < data.rows; i++) {
            assert_true(isfinite(pseudo[i]));
            memcpy(weight, data.weight, data.rows * sizeof *weight);
            weight[i] -= removed;
            if (weight[i] >= 0) {
                double without = test_aalen_johansen(&data, weight, data.horizon);
                assert_close(pseudo[i], all + (total - removed) * (all - without) / removed,
                             infinitesimal ? 1e-5 : 1e-12);
            }
        }
    }
}

/* n F - (n - 1) F' as written would keep three digits here. */
static void pseudo_observations_keep_their_digits_under_huge_weights(void **state)
{
    test_censored data = test_censored_create(*state, 1, 50);
    double *weight = test_doubles(*state, data.rows);
    for (int64_t i = 0; i < data.rows; i++) {
        weight[i] = 1e12;
    }
    data.sample.outcome.sampling_weights = true;
    const double *limit = pseudo_of(*state, &data);
    data.sample.outcome.sampling_weights = false;
    data.sample.outcome.weight = weight;
    const double *pseudo = pseudo_of(*state, &data);
    for (int64_t i = 0; i < data.rows; i++) {
        assert_close(pseudo[i], limit[i], 1e-11);
    }
}

/* Gauss-Newton in an intercept and, if `free_slope`, a slope. Gives the last coefficient and its
 * influence. */
static double regress(const test_censored *data, const double *pseudo, bool free_slope,
                      double *influence)
{
    double coefficient[2] = {0, 1};
    for (int round = 0; round < 100; round++) {
        double gram[3] = {0, 0, free_slope ? 0 : 1};
        double step[2] = {0, 0};
        for (int pass = 0; pass < 2; pass++) {
            double determinant = gram[0] * gram[2] - gram[1] * gram[1];
            for (int64_t i = 0; i < data->rows; i++) {
                double x = log(-log1p(-data->risk[i]));
                double hazard = exp(coefficient[0] + coefficient[1] * x);
                double a = hazard * exp(-hazard);
                double b = a * x * free_slope;
                if (pass == 0) {
                    gram[0] += data->weight[i] * a * a;
                    gram[1] += data->weight[i] * a * b;
                    gram[2] += data->weight[i] * b * b;
                    continue;
                }
                double residual = (pseudo[i] + expm1(-hazard)) / determinant;
                const double own[] = {(gram[2] * a - gram[1] * b) * residual,
                                      (gram[0] * b - gram[1] * a) * residual};
                step[0] += data->weight[i] * own[0];
                step[1] += data->weight[i] * own[1];
                influence[i] = own[free_slope];
            }
        }
        coefficient[0] += step[0];
        coefficient[1] += step[1];
    }
    return coefficient[free_slope];
}

static void pseudo_regressions_solve_their_equations(void **state)
{
    const cv_measure measures[] = {CV_M_calibration_in_the_large, CV_M_calibration_slope_pseudo};
    const cv_request request = test_censored_request(CV_BIT(measures[0]) | CV_BIT(measures[1]));
    for (uint64_t seed = 0; seed < 24; seed++) {
        test_censored data = test_censored_create(*state, seed, 600);
        const double *pseudo = pseudo_of(*state, &data);
        double *influence = test_doubles(*state, data.rows);
        cv_evaluation got = test_censored_evaluate(*state, &data, &request);
        for (int m = 0; m < 2; m++) {
            assert_close(got.measures[measures[m]].estimate, regress(&data, pseudo, m, influence),
                         1e-7);
            assert_error_from(*state, &data.sample.outcome, influence,
                              got.measures[measures[m]].se);
        }
    }
}

/* With three distinct risks the spline is saturated, so the curve is each one's mean. */
static void the_pseudo_curve_passes_through_the_means(void **state)
{
    double levels[] = {0.2, 0.4, 0.7};
    test_censored data = test_censored_create(*state, 8, 900);
    double *risk = test_doubles(*state, data.rows);
    for (int64_t i = 0; i < data.rows; i++) {
        risk[i] = levels[(data.risk[i] > 0.35) + (data.risk[i] > 0.55)];
    }
    data = test_censored_of(*state, CV_SURVIVAL, data.rows, data.time, data.status, risk,
                            data.weight, data.horizon);
    const double *pseudo = pseudo_of(*state, &data);
    cv_request request = test_censored_request(CV_CURVE_DISTANCES);
    request.smoother = CV_SMOOTHER_PSEUDO;
    request.grid = (cv_numbers){levels, 3};
    cv_evaluation got = test_censored_evaluate(*state, &data, &request);
    double total = weighted_sum(&data, NULL);
    double ici = 0;
    double *influence = test_doubles(*state, data.rows);
    for (int g = 0; g < 3; g++) {
        double sums[3] = {0, 0, 0};
        for (int64_t i = 0; i < data.rows; i++) {
            for (int power = 0; power < 3 && risk[i] == levels[g]; power++) {
                sums[power] += data.weight[i] * pow(pseudo[i], power);
            }
        }
        double mean = sums[1] / sums[0];
        assert_close(got.curve[g].estimate, mean, 1e-7);
        assert_close(got.curve[g].se, sqrt((sums[2] / sums[0] - mean * mean) / sums[0]), 1e-7);
        assert_true(got.curve[g].lower < mean && mean < got.curve[g].upper);
        ici += sums[0] * fabs(mean - levels[g]) / total;
        for (int64_t i = 0; i < data.rows; i++) {
            influence[i] += (risk[i] == levels[g]) * copysign(1, mean - levels[g]) *
                            (pseudo[i] - levels[g]) / total;
        }
    }
    assert_close(got.measures[CV_M_ici].estimate, ici, 1e-7);
    for (int64_t i = 0; i < data.rows; i++) {
        influence[i] -= ici / total;
    }
    assert_error_from(*state, &data.sample.outcome, influence, got.measures[CV_M_ici].se);
}

typedef struct part {
    const int32_t *group;
    int32_t which;
    double time;
} part;

static double *weights_of(cv_work *work, const test_censored *data, const part *own)
{
    double *weight = test_doubles(work, data->rows);
    for (int64_t i = 0; i < data->rows; i++) {
        weight[i] = data->weight[i] * (own->group[i] == own->which);
    }
    return weight;
}

static double risk_of_part(cv_work *work, const test_censored *data, const void *context)
{
    const part *own = context;
    return test_aalen_johansen(data, weights_of(work, data, own), own->time);
}

static void group_risks_match_aalen_johansen(void **state)
{
    const cv_request request = test_censored_request(0);
    int intervals = 0;
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(*state, seed, 60);
        cv_life_table table = table_of(*state, &data);
        double times[] = {0, 1, data.horizon};
        cv_group_risks risks;
        assert_ok(cv_group_risks_create(*state, &data.sample, &table, &request, 3,
                                        (cv_numbers){times, 3}, &risks));
        for (int32_t i = 0; i < 3 * risks.groups.count; i++) {
            const part own = {risks.group, i / 3, times[i % 3]};
            cv_outcome outcome = data.sample.outcome;
            outcome.weight = weights_of(*state, &data, &own);
            double at_risk = 0;
            for (int64_t row = 0; row < data.rows; row++) {
                at_risk += outcome.weight[row] * (data.time[row] >= own.time);
            }
            assert_close(risks.risk[i].at_risk, at_risk, 1e-12);
            cv_estimate got = risks.risk[i].risk;
            if (isnan(got.estimate)) {
                assert_true(at_risk == 0);
                continue;
            }
            assert_close(got.estimate, risk_of_part(*state, &data, &own), 1e-13);
            if (got.estimate > 0 && got.estimate < 1) {
                assert_error_from(*state, &outcome,
                                  test_numerical_influence(*state, &data, risk_of_part, &own),
                                  got.se);
                intervals++;
            }
        }
    }
    assert_true(intervals > 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(means_match_aalen_johansen),
        work_test(pseudo_observations_leave_one_out),
        work_test(pseudo_observations_keep_their_digits_under_huge_weights),
        work_test(pseudo_regressions_solve_their_equations),
        work_test(the_pseudo_curve_passes_through_the_means),
        work_test(group_risks_match_aalen_johansen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
