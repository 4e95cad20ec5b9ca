#include "support/check.h"

#include "support/regression.h"

static void a_two_by_two_table_has_its_closed_form(void **state)
{
    cv_work *work = *state;
    double x[] = {1, 1, 1, 1, 0, 0, 1, 1};
    const double observed[] = {0, 1, 0, 1};
    const double counts[] = {80, 20, 30, 45};
    cv_family family = cv_family_logistic(observed);
    cv_problem problem = {&family, {4, 2, 4, x}};
    cv_fit fit;
    double *covariance;
    double degrees;
    assert_ok(cv_newton_fit(work, &problem, counts, NULL, NULL, &fit));
    assert_int_equal(fit.state, CV_FIT_CONVERGED);
    assert_close(fit.coefficients[1], log(45.0 * 80 / (30 * 20)), 1e-12);
    assert_close(fit.log_likelihood, 80 * log(0.8) + 20 * log(0.2) + 30 * log(0.4) + 45 * log(0.6),
                 1e-13);
    double woolf = 1.0 / 80 + 1.0 / 20 + 1.0 / 30 + 1.0 / 45;
    assert_ok(cv_fit_covariance(work, &problem, counts, &fit, &covariance, &degrees));
    assert_close(covariance[3], woolf, 1e-7);

    /* In a saturated model the sandwich is the same. */
    cv_matrix influence;
    assert_ok(cv_fit_influence(work, &problem, counts, &fit, &influence));
    assert_ok(cv_sandwich_covariance(work, &(cv_outcome){.rows = 4, .weight = counts}, &influence,
                                     &covariance, &degrees));
    assert_close(covariance[3], woolf, 1e-7);
}

static void the_score_vanishes_at_the_fit(void **state)
{
    cv_work *work = *state;
    for (int kind = 0; kind < 4; kind++) {
        int64_t rows = kind < 2 ? 333 : 40001;
        test_regression *data = test_regression_create(work, rows, 5, kind % 2);
        data->problem.offset = cv_matrix_column(&data->problem.x, 4);
        for (work->instruction_set = CV_ISA_BASELINE;
             work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
            cv_fit fit;
            assert_ok(cv_newton_fit(work, &data->problem, NULL, (bool[5]){[4] = true}, NULL, &fit));
            assert_int_equal(fit.state, CV_FIT_CONVERGED);
            assert_close(fit.coefficients[4], 0, 0);
            double score[4] = {0};
            double likelihood = 0;
            for (int64_t i = 0; i < rows; i++) {
                double linear = data->problem.offset[i];
                for (int j = 0; j < 4; j++) {
                    linear += fit.coefficients[j] * cv_matrix_column(&data->problem.x, j)[i];
                }
                double residual = data->observed[i] - (kind % 2 ? 1 / (1 + exp(-linear)) : linear);
                likelihood += kind % 2 ? log1p(-fabs(residual)) : -residual * residual / 2;
                for (int j = 0; j < 4; j++) {
                    score[j] += residual * cv_matrix_column(&data->problem.x, j)[i];
                }
            }
            for (int j = 0; j < 4; j++) {
                assert_close(score[j] / (double)rows, 0, 1e-12);
            }
            assert_close(fit.log_likelihood, likelihood, 1e-12);
        }
    }
}

static void separation_is_told_from_a_rare_level(void **state)
{
    cv_work *work = *state;
    enum { ROWS = 500 };
    test_regression *data = test_regression_create(work, ROWS, 4, true);
    test_regression_add_rare_level(data, 3);
    double *weight = test_doubles(work, ROWS);
    for (int digits = 0; digits <= 6; digits += 2) {
        for (int i = 0; i < ROWS; i++) {
            weight[i] = i < 3 ? 1 : pow(10, digits);
        }
        for (int separated = 0; separated <= 1; separated++) {
            data->observed[0] = data->observed[1] = 1;
            data->observed[2] = separated;
            cv_fit fit;
            assert_ok(cv_newton_fit(work, &data->problem, weight, NULL, NULL, &fit));
            assert_int_equal(fit.state, separated ? CV_FIT_SEPARATED : CV_FIT_CONVERGED);
            assert_int_equal(fit.culprit, separated ? 3 : -1);
        }
    }
    for (int i = 0; i < ROWS; i++) {
        data->observed[i] = cv_matrix_column(&data->problem.x, 1)[i] > 0.3;
    }
    cv_fit fit;
    assert_ok(cv_newton_fit(work, &data->problem, NULL, NULL, NULL, &fit));
    assert_int_equal(fit.state, CV_FIT_SEPARATED);
    assert_int_equal(fit.culprit, 1);
}

static void influence_is_the_derivative_by_weight(void **state)
{
    cv_work *work = *state;
    enum { ROWS = 300 };
    test_regression *data = test_regression_create(work, ROWS, 3, true);
    double weight[ROWS];
    int32_t cluster[ROWS];
    for (int i = 0; i < ROWS; i++) {
        weight[i] = 1 + i % 2;
        cluster[i] = i / 100;
    }
    cv_fit fit;
    cv_matrix influence;
    assert_ok(cv_newton_fit(work, &data->problem, weight, NULL, NULL, &fit));
    assert_ok(cv_fit_influence(work, &data->problem, weight, &fit, &influence));
    double squares = 0;
    for (int group = 0; group < 3; group++) {
        double nudged[ROWS];
        for (int i = 0; i < ROWS; i++) {
            nudged[i] = weight[i] * (1 + 1e-5 * (cluster[i] == group));
        }
        cv_fit other;
        assert_ok(cv_newton_fit(work, &data->problem, nudged, NULL, NULL, &other));
        squares += pow((other.coefficients[1] - fit.coefficients[1]) / 1e-5, 2);
    }
    double *covariance;
    double degrees;
    cv_outcome outcome = {.rows = ROWS, .weight = weight, .cluster = cluster, .cluster_count = 4};
    assert_ok(cv_sandwich_covariance(work, &outcome, &influence, &covariance, &degrees));
    assert_close(degrees, 2, 0);
    assert_close(covariance[4] / (squares * 3 / 2), 1, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(a_two_by_two_table_has_its_closed_form),
                                       work_test(the_score_vanishes_at_the_fit),
                                       work_test(separation_is_told_from_a_rare_level),
                                       work_test(influence_is_the_derivative_by_weight)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
