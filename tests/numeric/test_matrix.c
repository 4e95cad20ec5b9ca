#include "support/check.h"

#include "numeric/matrix.h"
#include "numeric/random.h"

static cv_matrix random_matrix(cv_work *work, int64_t rows, int32_t columns)
{
    cv_random random = cv_random_start(rows, CV_STREAM_SIMULATION, columns);
    cv_matrix matrix;
    assert_ok(cv_matrix_create(work, rows, columns, &matrix));
    for (int64_t i = 0; i < matrix.stride * columns; i++) {
        matrix.values[i] = cv_random_normal(&random);
    }
    return matrix;
}

static void equal_rows_get_equal_bits(void **state)
{
    cv_work *work = *state;
    for (work->instruction_set = CV_ISA_BASELINE;
         work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
        for (int64_t rows = 2; rows < 90; rows += 7) {
            cv_matrix x = random_matrix(work, rows, 9);
            cv_matrix beta = random_matrix(work, 9, 6);
            cv_matrix out = random_matrix(work, rows, 6);
            for (int64_t i = 0; i < x.stride * x.columns; i++) {
                x.values[i] = x.values[i - i % x.stride];
            }
            cv_matrix_predict(work, &x, &beta, NULL, &out);
            for (int32_t k = 0; k < beta.columns; k++) {
                double want = 0;
                for (int32_t j = 0; j < x.columns; j++) {
                    want += cv_matrix_column(&x, j)[0] * cv_matrix_column(&beta, k)[j];
                }
                assert_close(cv_matrix_column(&out, k)[0], want, 1e-14);
                for (int64_t i = 1; i < rows; i++) {
                    assert_close(cv_matrix_column(&out, k)[i], cv_matrix_column(&out, k)[0], 0);
                }
            }
        }
    }
}

/* A patient's prediction must not depend on how many models are predicted together. */
static void one_model_gets_the_bits_that_it_gets_among_many(void **state)
{
    cv_work *work = *state;
    enum { ROWS = 2107 };
    double *alone = test_doubles(work, ROWS);
    for (work->instruction_set = CV_ISA_BASELINE;
         work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
        for (int32_t columns = 0; columns <= 9; columns++) {
            cv_matrix x = random_matrix(work, ROWS, columns);
            cv_matrix beta = random_matrix(work, columns, 2 + columns);
            cv_matrix out = random_matrix(work, ROWS, beta.columns);
            const double *offset = columns % 3 ? NULL : random_matrix(work, ROWS, 1).values;
            cv_matrix_predict(work, &x, &beta, offset, &out);
            for (int32_t k = 0; k < beta.columns; k++) {
                cv_matrix_apply(work, &x, cv_matrix_column(&beta, k), offset, alone);
                assert_memory_equal(alone, cv_matrix_column(&out, k), ROWS * sizeof *alone);
            }
        }
    }
}

static void a_transposed_product_is_its_sum(void **state)
{
    cv_work *work = *state;
    enum { SIZE = 7 };
    for (work->instruction_set = CV_ISA_BASELINE;
         work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
        for (int64_t rows = 0; rows < 40; rows++) {
            cv_matrix x = random_matrix(work, rows, SIZE);
            const double *v = random_matrix(work, rows, 1).values;
            double out[SIZE];
            cv_matrix_apply_transposed(work, &x, v, out);
            for (int32_t j = 0; j < SIZE; j++) {
                double want = 0;
                for (int64_t i = 0; i < rows; i++) {
                    want += cv_matrix_column(&x, j)[i] * v[i];
                }
                assert_close(out[j], want, 1e-14);
            }
        }
    }
}

static void a_cross_product_is_inverted_without_its_aliased_columns(void **state)
{
    cv_work *work = *state;
    enum { ROWS = 700, SIZE = 53, SUM = 20, EXCLUDED = 5 };
    cv_matrix x = random_matrix(work, ROWS, SIZE);
    double *weight = test_doubles(work, ROWS);
    for (int i = 0; i < ROWS; i++) {
        weight[i] = i % 3;
        cv_matrix_column(&x, SUM)[i] = cv_matrix_column(&x, 2)[i] + cv_matrix_column(&x, 11)[i];
    }
    double *a = test_doubles(work, SIZE * SIZE);
    double *factor = test_doubles(work, SIZE * SIZE);
    double *inverse = test_doubles(work, SIZE * SIZE);
    assert_ok(cv_matrix_cross_product(work, &x, weight, a));
    memcpy(factor, a, sizeof(double) * SIZE * SIZE);
    bool aliased[SIZE] = {[EXCLUDED] = true};
    assert_int_equal(cv_cholesky_factor(factor, SIZE, aliased), SIZE - 2);
    assert_true(aliased[SUM]);
    cv_cholesky_invert(factor, SIZE, aliased, inverse);
    for (int j = 0; j < SIZE; j++) {
        double solved[SIZE] = {0};
        solved[j] = 1;
        cv_cholesky_solve(factor, SIZE, aliased, solved);
        for (int k = 0; k < SIZE; k++) {
            double want = 0;
            double unit = 0;
            for (int i = 0; i < ROWS; i++) {
                want += weight[i] * cv_matrix_column(&x, j)[i] * cv_matrix_column(&x, k)[i];
            }
            for (int i = 0; i < SIZE; i++) {
                unit += inverse[j * SIZE + i] * a[k * SIZE + i];
            }
            assert_close(a[j * SIZE + k], want, 1e-12);
            assert_close(solved[k], inverse[j * SIZE + k], 1e-14);
            assert_true(aliased[k] || fabs(unit - (j == k)) < 1e-12);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(equal_rows_get_equal_bits),
        work_test(one_model_gets_the_bits_that_it_gets_among_many),
        work_test(a_transposed_product_is_its_sum),
        work_test(a_cross_product_is_inverted_without_its_aliased_columns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
