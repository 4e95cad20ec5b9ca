/* Fits to many rows start from a part of them, which may be nothing like the whole. */
#include "support/check.h"

#include "support/regression.h"

enum { ROWS = 66000, SIZE = 6, RARE = SIZE - 1 };

typedef enum quirk {
    PLAIN,
    WEIGHTED_WITH_OFFSET,
    SORTED_BY_OUTCOME,
    PARTS_UNLIKE_THE_REST,
    COLLINEAR,
    LEVEL_OUTSIDE_THE_PARTS,
    LEVEL_SEPARATED_IN_THE_PARTS,
    LEVEL_SEPARATED,
    ALL_SEPARATED,
    QUIRKS
} quirk;

static void change_row(test_regression *data, quirk kind, int64_t i)
{
    double *first = &cv_matrix_column(&data->problem.x, 1)[i];
    double *last = &cv_matrix_column(&data->problem.x, RARE)[i];
    double *observed = &data->observed[i];
    bool in_a_part = i / 256 % 8 == 0;
    switch (kind) {
    case SORTED_BY_OUTCOME:
        *observed = i >= ROWS - 700;
        *first += *observed;
        break;
    case PARTS_UNLIKE_THE_REST:
        *first *= in_a_part ? -0.2 : 1;
        break;
    case COLLINEAR:
        *last = *first + 1e-3 * *last;
        break;
    case LEVEL_OUTSIDE_THE_PARTS:
        *last = i >= 300 && i < 320;
        break;
    case LEVEL_SEPARATED_IN_THE_PARTS:
    case LEVEL_SEPARATED:
        *last = i >= 246 && i < 266;
        if (*last == 1) {
            *observed = in_a_part || kind == LEVEL_SEPARATED;
        }
        break;
    case ALL_SEPARATED:
        *observed = *first > 0.3;
        break;
    default:
        break;
    }
}

static const double *make_weights(cv_work *work, test_regression *data)
{
    double *weight = test_doubles(work, ROWS);
    double *offset = test_doubles(work, ROWS);
    for (int64_t i = 0; i < ROWS; i++) {
        weight[i] = (double)cv_random_below(&data->random, 4);
        offset[i] = cv_random_uniform(&data->random);
    }
    data->problem.offset = offset;
    return weight;
}

static void assert_near(const cv_fit *fit, const cv_fit *want, const double *covariance,
                        double standard_errors, double of_information)
{
    for (int j = 0; j < SIZE; j++) {
        assert_close((fit->coefficients[j] - want->coefficients[j]) /
                         sqrt(covariance[j * SIZE + j]),
                     0, standard_errors);
        assert_close(fit->information[j * SIZE + j] / want->information[j * SIZE + j], 1,
                     of_information);
    }
    assert_close(fit->log_likelihood, want->log_likelihood, 1e-11);
}

static void a_start_from_a_part_changes_nothing(void **state)
{
    cv_work *work = *state;
    for (quirk kind = PLAIN; kind < QUIRKS; kind++) {
        cv_mark mark = cv_arena_mark(&work->arena);
        test_regression *data = test_regression_create(work, ROWS, SIZE, true);
        const cv_problem *problem = &data->problem;
        const double *weight = kind == WEIGHTED_WITH_OFFSET ? make_weights(work, data) : NULL;
        for (int64_t i = 0; i < ROWS; i++) {
            change_row(data, kind, i);
        }

        /* With a start of its own a fit takes plain Newton steps on all the rows. */
        cv_fit plain;
        cv_fit fit;
        cv_fit anchor;
        assert_ok(cv_newton_fit(work, problem, weight, NULL, (double[SIZE]){0}, &plain));
        assert_ok(cv_newton_fit(work, problem, weight, NULL, NULL, &fit));
        assert_ok(cv_newton_anchor(work, problem, weight, &anchor));
        assert_int_equal(plain.state, kind < LEVEL_SEPARATED ? CV_FIT_CONVERGED : CV_FIT_SEPARATED);
        assert_int_equal(fit.state, plain.state);
        assert_int_equal(anchor.state, plain.state);
        assert_int_equal(fit.culprit, plain.culprit);
        assert_int_equal(anchor.culprit, plain.culprit);
        if (plain.state == CV_FIT_CONVERGED) {
            double *covariance;
            assert_ok(cv_fit_inverse_information(work, problem, weight, &plain, &covariance));
            assert_near(&fit, &plain, covariance, 1e-9, 2e-6);
            assert_near(&anchor, &plain, covariance, 1e-6, 1e-3);
        }
        double *linear = test_doubles(work, ROWS);
        cv_matrix_apply(work, &problem->x, anchor.coefficients, problem->offset, linear);
        assert_memory_equal(anchor.linear, linear, ROWS * sizeof *linear);
        cv_arena_rewind(&work->arena, mark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(a_start_from_a_part_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
