#include "support/check.h"

#include "numeric/random.h"

/* From numpy.random.PCG64DXSM with this state and increment. */
static void the_stream_is_numpys(void **state)
{
    (void)state;
    cv_random random = {(cv_uint128)0x0123456789abcdefULL << 64 | 42,
                        (cv_uint128)7 << 64 | 0xfedcba9876543211ULL};
    const uint64_t want[] = {0xcc9c0d76a183ddd6ULL, 0x16d4f8d7d060254cULL, 0x428aedfabb99f91eULL,
                             0x9e0482b0bc7feb2dULL, 0x63c89a004eb46363ULL};
    for (int i = 0; i < CV_LENGTH(want); i++) {
        assert_int_equal(cv_random_next(&random), want[i]);
    }
}

enum { DRAWS = 40000 };

/* The mean within 4.5 standard errors, and the variance within 6%. */
#define assert_moments(draw, mean, variance)                                                       \
    do {                                                                                           \
        double sum = 0;                                                                            \
        double squares = 0;                                                                        \
        for (int k = 0; k < DRAWS; k++) {                                                          \
            double z = ((draw) - (mean)) / sqrt(variance);                                         \
            sum += z;                                                                              \
            squares += z * z;                                                                      \
        }                                                                                          \
        assert_close(sum / sqrt(DRAWS), 0, 4.5);                                                   \
        assert_close(squares / DRAWS, 1, 0.06);                                                    \
    } while (0)

static void draws_have_their_moments(void **state)
{
    (void)state;
    cv_random random = cv_random_start(3, CV_STREAM_SIMULATION, 0);
    assert_moments(cv_random_uniform(&random), 0.5, 1.0 / 12);
    assert_moments((double)cv_random_below(&random, 7), 3, 4);
    assert_moments(cv_random_normal(&random), 0, 1);
    assert_moments(cv_random_gamma(&random, 0.7), 0.7, 0.7);
    assert_moments(cv_random_gamma(&random, 1e13), 1e13, 1e13);
    const double cases[][2] = {{5, 0.3},     {100, 0.5},  {1000, 0.99},
                               {1e6, 0.008}, {1e15, 0.6}, {1e12, 1e-12}};
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        double n = cases[i][0];
        double p = cases[i][1];
        assert_moments(cv_random_binomial(&random, n, p), n * p, n * p * (1 - p));
    }
    assert_close(cv_random_binomial(&random, 1e9, 1), 1e9, 0);
    assert_close(cv_random_binomial(&random, 1e9, 0), 0, 0);

    /* The first draws of neighbouring streams are unrelated too. */
    uint64_t index = 0;
    assert_moments(
        (random = cv_random_start(1, CV_STREAM_BOOTSTRAP, index++), cv_random_uniform(&random)),
        0.5, 1.0 / 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_stream_is_numpys),
                                       cmocka_unit_test(draws_have_their_moments)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
