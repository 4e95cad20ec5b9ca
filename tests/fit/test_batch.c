#include "support/check.h"

#include "fit/batch.h"
#include "support/regression.h"

enum { WIDTH = 16 };

typedef struct tally {
    int separated;
    int aliased;
} tally;

/* Batched fits of seeded resamples against a plain Newton fit of each. */
static tally compare(cv_work *work, test_regression *data, int batches)
{
    const cv_problem *problem = &data->problem;
    int64_t rows = problem->x.rows;
    int32_t size = problem->x.columns;
    cv_fit full;
    const cv_batch_solver *solver;
    assert_ok(cv_newton_fit(work, problem, NULL, NULL, NULL, &full));
    assert_ok(cv_batch_solver_create(work, problem, NULL, &full, &solver));
    tally seen = {0};
    for (; batches > 0; batches--) {
        cv_weights weights[WIDTH] = {{0}};
        for (int k = 1; k < WIDTH; k++) {
            uint8_t *counts = test_array(work, rows, 1);
            for (int64_t i = 0; i < rows / (1 + k % 2); i++) {
                counts[cv_random_below(&data->random, rows)]++;
            }
            weights[k].count = counts;
        }
        cv_fit fits[WIDTH];
        assert_ok(cv_batch_fit(work, solver, weights, WIDTH, fits));
        for (int k = 0; k < WIDTH; k++) {
            const double *weight =
                cv_weights_read(work, weights[k], 0, rows, test_doubles(work, rows));
            cv_fit plain;
            double *covariance;
            double degrees;
            assert_ok(cv_newton_fit(work, problem, weight, NULL, NULL, &plain));
            assert_ok(cv_fit_covariance(work, problem, weight, &plain, &covariance, &degrees));
            assert_int_equal(fits[k].state, plain.state);
            assert_int_equal(fits[k].aliased, plain.aliased);
            for (int32_t j = 0; j < size && plain.state == CV_FIT_CONVERGED; j++) {
                assert_true(fabs(fits[k].coefficients[j] - plain.coefficients[j]) <=
                            1e-5 * sqrt(covariance[j * size + j]));
            }
            seen.separated += plain.state == CV_FIT_SEPARATED;
            seen.aliased += plain.aliased;
        }
    }
    return seen;
}

static void batched_fits_equal_newtons(void **state)
{
    cv_work *work = *state;
    for (work->instruction_set = CV_ISA_BASELINE;
         work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
        for (int logistic = 0; logistic <= 1; logistic++) {
            test_regression *data = test_regression_create(work, 403, 6, logistic);
            assert_int_equal(compare(work, data, 4).separated, 0);
            data->problem.offset = cv_matrix_column(&data->problem.x, 2);
            compare(work, data, 1);
            compare(work, test_regression_create(work, 3000, 45, logistic), 1);
        }
    }
}

static void a_lost_level_or_separation_is_never_missed(void **state)
{
    for (int64_t count = 2; count <= 8; count += 3) {
        test_regression *data = test_regression_create(*state, 600, 5, true);
        test_regression_add_rare_level(data, count);
        data->observed[0] = 1;
        data->observed[1] = 0;
        tally seen = compare(*state, data, 12);
        assert_true(seen.separated > 0);
        assert_true(count > 5 || seen.aliased > 0);
    }
    test_regression *data = test_regression_create(*state, 600, 5, false);
    test_regression_add_rare_level(data, 2);
    assert_true(compare(*state, data, 4).aliased > 0);
    assert_true(compare(*state, test_regression_create(*state, 40, 5, true), 20).separated > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(batched_fits_equal_newtons),
                                       work_test(a_lost_level_or_separation_is_never_missed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
