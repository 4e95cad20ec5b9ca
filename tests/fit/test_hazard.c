#include "fit/efron.h"
#include "fit/newton.h"
#include "support/follow_up.h"

enum { COLUMNS = 3, VARIANTS = 3 * 3 * 3 * 2 * 2 };

/* Every mix of family, ties, weights, strata and horizon. */
static cv_hazard_setup variant(cv_work *work, int number, int64_t rows, follow_up *data)
{
    const double units[] = {0, 0.05, 0.5};
    *data = follow_up_create(work, number, rows + number % 7, CV_COMPETING, units[number / 3 % 3],
                             number / 9 % 3);
    return (cv_hazard_setup){&data->outcome,
                             number / 27 % 2 ? 1 : NAN,
                             number % 3 == 2,
                             number % 5 == 0 ? 2 : 1,
                             number % 3 == 1 ? CV_TIES_BRESLOW : CV_TIES_EFRON,
                             number / 54 ? data->group : NULL,
                             4};
}

static const cv_family *family_of(cv_work *work, const cv_hazard_setup *setup)
{
    const cv_family *family;
    assert_ok(cv_hazard_family_create(work, setup, &family));
    return family;
}

static double *moved(cv_work *work, const follow_up *data, int32_t column, double step)
{
    double *linear = test_doubles(work, data->x.rows);
    for (int64_t i = 0; i < data->x.rows; i++) {
        linear[i] = data->linear[i] + step * cv_matrix_column(&data->x, column)[i];
    }
    return linear;
}

typedef struct derivatives {
    double likelihood;
    double gradient[COLUMNS];
    double information[COLUMNS * COLUMNS];
} derivatives;

static derivatives derive(cv_work *work, const cv_family *family, const follow_up *data,
                          const double *linear)
{
    derivatives at;
    assert_ok(cv_hazard_derivatives(work, family, &data->x, linear, data->weight, &at.likelihood,
                                    at.gradient, at.information));
    return at;
}

static void check_score(cv_work *work, const cv_family *family, const follow_up *data,
                        const derivatives *want)
{
    int64_t count = data->x.rows;
    double likelihood = 1;
    double gradient[COLUMNS];
    double *in_place = moved(work, data, 0, 0);
    cv_rows rows = {0,          count, in_place, data->weight, in_place, test_doubles(work, count),
                    &likelihood};
    assert_ok(family->score(family, work, &rows));
    cv_matrix_apply_transposed(work, &data->x, in_place, gradient);
    assert_close(likelihood, 1 + want->likelihood, 1e-11);
    for (int32_t j = 0; j < COLUMNS; j++) {
        assert_close(gradient[j], want->gradient[j], 1e-11);
    }
    for (int64_t i = 0; i < count; i++) {
        double observed = in_place[i] + rows.curvature[i];
        assert_true(fabs(observed) < 1e-12 ||
                    fabs(observed - (data->weight ? data->weight[i] : 1)) < 1e-12);
    }
}

static void check_derivatives(cv_work *work, const cv_hazard_setup *setup, const follow_up *data)
{
    const double step = 1e-4;
    const cv_family *family = family_of(work, setup);
    derivatives at = derive(work, family, data, data->linear);
    assert_close(at.likelihood, partial_likelihood(setup, data->linear, data->weight), 1e-11);
    for (int32_t j = 0; j < COLUMNS; j++) {
        const double *up = moved(work, data, j, step);
        const double *down = moved(work, data, j, -step);
        double rise = partial_likelihood(setup, up, data->weight) -
                      partial_likelihood(setup, down, data->weight);
        assert_close(at.gradient[j], rise / (2 * step), 1e-6);
        derivatives above = derive(work, family, data, up);
        derivatives below = derive(work, family, data, down);
        for (int32_t k = 0; k < COLUMNS; k++) {
            assert_close(at.information[j * COLUMNS + k],
                         (below.gradient[k] - above.gradient[k]) / (2 * step), 1e-6);
        }
    }
    for (int set = CV_ISA_BASELINE; set <= (int)cv_instruction_set_widest(); set++) {
        work->instruction_set = set;
        check_score(work, family, data, &at);
        derivatives same = derive(work, family, data, data->linear);
        for (int32_t cell = 0; cell < COLUMNS * COLUMNS; cell++) {
            assert_close(same.information[cell], at.information[cell], 1e-11);
        }
    }
}

static void derivatives_match_the_definition(void **state)
{
    for (int number = 0; number < VARIANTS; number++) {
        follow_up data;
        cv_hazard_setup setup = variant(*state, number, number % 3 == 2 ? 45 : 150, &data);
        check_derivatives(*state, &setup, &data);
    }
}

static void the_fewest_rows_match_the_definition(void **state)
{
    for (int number = 0; number < VARIANTS; number++) {
        follow_up data;
        cv_hazard_setup setup = variant(*state, number, 1, &data);
        check_derivatives(*state, &setup, &data);
    }
}

static void an_extreme_linear_predictor_matches_the_definition(void **state)
{
    for (int number = 0; number < VARIANTS; number++) {
        follow_up data;
        cv_hazard_setup setup = variant(*state, number, 40, &data);
        for (int64_t i = 0; i < data.x.rows; i++) {
            data.linear[i] +=
                3000 - 230.0 * (int)(i / 5) + (number % 4 == 0 ? 900 * data.group[i] : 0);
        }
        check_derivatives(*state, &setup, &data);
    }
}

static void only_a_row_with_weight_must_be_finite(void **state)
{
    follow_up data;
    cv_hazard_setup setup = variant(*state, 11, 50, &data);
    const cv_family *family = family_of(*state, &setup);
    derivatives want = derive(*state, family, &data, data.linear);
    for (int64_t i = 0; i < data.x.rows; i++) {
        data.linear[i] = data.weight[i] > 0 ? data.linear[i] : i % 2 ? INFINITY : NAN;
    }
    check_score(*state, family, &data, &want);
    for (int64_t i = 0; i < data.x.rows; i++) {
        data.weight[i] = 1;
    }
    assert_true(isnan(derive(*state, family, &data, data.linear).likelihood));
}

static void efron_means_match_their_sums(void **state)
{
    (void)state;
    const double ties[] = {1, 2, 5, 6, 63, 64, 1000, 100001};
    const double shares[] = {0, 1e-9, 0.05, 0.5, 0.999, 1};
    for (int i = 0; i < CV_LENGTH(ties) * CV_LENGTH(shares); i++) {
        double m = ties[i / CV_LENGTH(shares)];
        double failing = 3 * shares[i % CV_LENGTH(shares)];
        long double sums[4] = {0};
        for (int j = 0; j < m; j++) {
            long double f = (long double)j / m;
            long double s = 3 - f * failing;
            sums[0] += logl(s) / m;
            sums[1] += 1 / s / m;
            sums[2] += f / s / m;
            sums[3] += f * f / (s * s) / m;
        }
        cv_efron_means means = cv_efron_average(3, failing, m, true);
        assert_close(means.log, (double)sums[0], 1e-12);
        assert_close(means.first[0], (double)sums[1], 1e-12);
        assert_close(means.first[1], (double)sums[2], 1e-12);
        assert_close(means.second[2], (double)sums[3], 1e-11);
    }
    /* When all fail, the mean of 1 / s is a harmonic number. */
    assert_close(cv_efron_average(1, 1, 1e15, false).first[0], log(1e15) + 0.5772156649015329,
                 1e-12);
}

typedef struct fitted {
    cv_fit fit;
    cv_matrix influence;
    double *sandwich;
    cv_baseline baselines[4];
} fitted;

static fitted fit_to(cv_work *work, const cv_hazard_setup *setup, const follow_up *data)
{
    fitted self;
    double degrees;
    double *linear = test_doubles(work, data->x.rows);
    const cv_problem problem = {family_of(work, setup), data->x};
    assert_ok(cv_newton_fit(work, &problem, data->weight, NULL, NULL, &self.fit));
    assert_int_equal(self.fit.state, CV_FIT_CONVERGED);
    assert_ok(cv_fit_influence(work, &problem, data->weight, &self.fit, &self.influence));
    assert_ok(
        cv_sandwich_covariance(work, &data->outcome, &self.influence, &self.sandwich, &degrees));
    cv_matrix_apply(work, &data->x, self.fit.coefficients, NULL, linear);
    assert_ok(cv_baseline_estimate(work, problem.family, linear, data->weight, self.baselines));
    return self;
}

static void a_weight_acts_as_copies(void **state)
{
    for (int number = 0; number < VARIANTS; number++) {
        follow_up data;
        cv_hazard_setup setup = variant(*state, number, 120, &data);
        if (!data.weight || data.outcome.sampling_weights) {
            continue;
        }
        fitted weighted = fit_to(*state, &setup, &data);
        follow_up copies = follow_up_copied(*state, &data);
        setup.outcome = &copies.outcome;
        setup.stratum = setup.stratum ? copies.group : NULL;
        fitted copied = fit_to(*state, &setup, &copies);
        for (int32_t j = 0; j < COLUMNS; j++) {
            assert_close(weighted.fit.coefficients[j], copied.fit.coefficients[j], 1e-9);
            assert_close(weighted.sandwich[j], copied.sandwich[j], 1e-9);
        }
        assert_int_equal(weighted.baselines->count, copied.baselines->count);
        assert_close(weighted.baselines->last_time, copied.baselines->last_time, 0);
        assert_close(cv_baseline_at(weighted.baselines, 0.9), cv_baseline_at(copied.baselines, 0.9),
                     1e-9);
    }
}

static void influence_is_the_derivative_in_a_weight(void **state)
{
    const double step = 1e-4;
    follow_up data = follow_up_create(*state, 5, 90, CV_SURVIVAL, 0.1, SAMPLING);
    cv_hazard_setup setup = {&data.outcome, 1, false, 1, CV_TIES_BRESLOW, data.group, 3};
    fitted at = fit_to(*state, &setup, &data);
    for (int64_t i = 0; i < data.x.rows; i++) {
        if (data.weight[i] > 0) {
            data.weight[i] += step;
            double above = fit_to(*state, &setup, &data).fit.coefficients[0];
            data.weight[i] -= 2 * step;
            double below = fit_to(*state, &setup, &data).fit.coefficients[0];
            data.weight[i] += step;
            assert_close(at.influence.values[i], (above - below) / (2 * step), 1e-7);
        }
    }
}

static void fits_match_survival_and_cmprsk(void **state)
{
    /* The first coefficient, its sandwich standard error, and the first stratum's hazard by 1. */
    const struct {
        int variant;
        double values[3];
    } peers[] = {
        {0, {0.14190553819, 0.12900262832, 0.43755554277}},
        {3, {0.58895086008, 0.10735367116, 0.51852476190}},
        {6, {0.58644027025, 0.09524577619, 0.55665055904}},
        {7, {0.40708263860, 0.07342733316, 0.46008546246}},
        {12, {0.69120176912, 0.08144937235, 0.44506034072}},
        {21, {0.65537180006, 0.16523122705, 0.45125271541}},
        {24, {0.44137305697, 0.11388639347, 0.53341168933}},
        {22, {0.60740734681, 0.13201728280, 0.41795600241}},
        {30, {-0.00627339072, 0.17517698713, 0.31870147483}},
        {57, {0.75831059267, 0.08620441086, 0.77378435588}},
        {105, {-0.00988054189, 0.22290314367, 0.45917666741}},
        {2, {0.59456594663, 0.10104242583, 0.41708266231}},
        {5, {-0.16247199288, 0.13857929365, 0.23775138371}},
        {8, {0.26978756820, 0.08276977055, 0.49158053276}},
        {32, {0.52341691776, 0.14557367760, 0.45170653718}},
        {35, {-0.04652230117, 0.12827779631, 0.23493864238}},
        {17, {0.40911805965, 0.06949526695, 0.30751212852}},
        {44, {0.40039208384, 0.09552371492, 0.40008843176}},
    };
    for (int i = 0; i < CV_LENGTH(peers); i++) {
        follow_up data;
        cv_hazard_setup setup = variant(*state, peers[i].variant, 200, &data);
        fitted got = fit_to(*state, &setup, &data);
        assert_close(got.fit.coefficients[0], peers[i].values[0], 1e-9);
        assert_close(sqrt(got.sandwich[0]), peers[i].values[1], 1e-7);
        assert_close(cv_baseline_at(got.baselines, 1), peers[i].values[2], 1e-9);
    }
}

static void a_time_ties_with_a_horizon_that_differs_by_rounding(void **state)
{
    follow_up data;
    cv_hazard_setup setup = variant(*state, 35, 200, &data);
    fitted want = fit_to(*state, &setup, &data);
    for (int side = -1; side <= 1; side += 2) {
        setup.horizon = 1 + side * 1e-14;
        fitted got = fit_to(*state, &setup, &data);
        assert_close(got.sandwich[0], want.sandwich[0], 0);
        assert_close(cv_baseline_at(got.baselines, setup.horizon),
                     cv_baseline_at(want.baselines, 1), 0);
        assert_true(got.baselines->last_time >= fmax(setup.horizon, 1));
    }
}

static void a_monotone_likelihood_is_separated(void **state)
{
    cv_work *work = *state;
    follow_up data = follow_up_create(work, 1, 300, CV_SURVIVAL, 0, NO_WEIGHTS);
    const cv_hazard_setup setup = {&data.outcome, NAN, false, 1};
    const cv_problem problem = {family_of(work, &setup), data.x};
    for (int64_t i = 0; i < data.x.rows; i++) {
        cv_matrix_column(&data.x, 1)[i] = 1.5 - i / 100.0;
    }
    cv_fit fit;
    assert_ok(cv_newton_fit(work, &problem, NULL, NULL, NULL, &fit));
    assert_int_equal(fit.state, CV_FIT_SEPARATED);
    assert_true(fit.coefficients[1] > 1000);
    assert_close(fit.log_likelihood, 0, 1e-5);
}

static void a_column_that_is_constant_within_strata_is_aliased(void **state)
{
    cv_work *work = *state;
    follow_up data = follow_up_create(work, 1, 300, CV_SURVIVAL, 0.1, COPIES);
    const cv_hazard_setup setup = {&data.outcome, NAN, false, 1, CV_TIES_EFRON, data.group, 3};
    for (int64_t i = 0; i < data.x.rows; i++) {
        cv_matrix_column(&data.x, 1)[i] = 0.7 * data.group[i];
    }
    fitted got = fit_to(work, &setup, &data);
    assert_int_equal(got.fit.aliased, 1);
    assert_int_equal(got.fit.culprit, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(derivatives_match_the_definition),
        work_test(the_fewest_rows_match_the_definition),
        work_test(an_extreme_linear_predictor_matches_the_definition),
        work_test(only_a_row_with_weight_must_be_finite),
        cmocka_unit_test(efron_means_match_their_sums),
        work_test(a_weight_acts_as_copies),
        work_test(influence_is_the_derivative_in_a_weight),
        work_test(fits_match_survival_and_cmprsk),
        work_test(a_time_ties_with_a_horizon_that_differs_by_rounding),
        work_test(a_monotone_likelihood_is_separated),
        work_test(a_column_that_is_constant_within_strata_is_aliased),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
