#include "support/check.h"

#include "numeric/random.h"
#include "numeric/vector.h"

enum { COUNT = 20003 };

static double ulps(double got, long double want)
{
    return (double)(fabsl(got - want) /
                    (nextafter(fabs((double)want), INFINITY) - fabs((double)want)));
}

#define EACH_SET(work)                                                                             \
    for ((work)->instruction_set = CV_ISA_BASELINE;                                                \
         (work)->instruction_set <= cv_instruction_set_widest(); (work)->instruction_set++)

static void exp_and_log_are_within_two_ulp(void **state)
{
    cv_work *work = *state;
    cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, 0);
    double *x = test_doubles(work, COUNT);
    double *y = test_doubles(work, COUNT);
    double *z = test_doubles(work, COUNT);
    for (int i = 0; i < COUNT; i++) {
        x[i] = (cv_random_uniform(&random) - 0.5) * (i % 3 == 0 ? 1400 : i % 3 == 1 ? 8 : 0.01);
    }
    EACH_SET(work)
    {
        cv_vector_kernels_for(work)->exp(x, COUNT, y);
        cv_vector_kernels_for(work)->log(y, COUNT, z);
        for (int i = 0; i < COUNT; i++) {
            assert_true(ulps(y[i], expl(x[i])) <= 2);
            assert_true(ulps(z[i], logl(y[i])) <= 2);
        }
    }
}

static void links_match_their_definitions_to_the_ends(void **state)
{
    cv_work *work = *state;
    const double p[] = {0, 1e-310, 1e-20, 1e-9, 0.004, 0.02, 0.3, 0.5, 0.9, 1 - 1e-12, 1};
    double link[CV_LENGTH(p)];
    double back[CV_LENGTH(p)];
    EACH_SET(work)
    {
        const cv_vector_kernels *vector = cv_vector_kernels_for(work);
        for (int logit = 0; logit <= 1; logit++) {
            (logit ? vector->logit : vector->cloglog)(p, CV_LENGTH(p), link);
            (logit ? vector->expit : vector->inverse_cloglog)(link, CV_LENGTH(p), back);
            for (int i = 0; i < CV_LENGTH(p); i++) {
                assert_close(link[i], logit ? log(p[i] / (1 - p[i])) : log(-log1p(-p[i])), 1e-15);
                assert_true(fabs(back[i] - p[i]) <= 1e-13 * p[i] + 1e-307);
            }
        }
        vector->exp((double[]){-INFINITY, INFINITY, NAN}, 3, back);
        assert_true(back[0] == 0 && back[1] == INFINITY && isnan(back[2]));
    }
}

static void passes_match_plain_loops_at_every_length(void **state)
{
    cv_work *work = *state;
    enum { MOST = 70 };
    double x[MOST];
    double w[MOST];
    double out[MOST + 1];
    uint8_t counts[MOST];
    cv_row rows[MOST];
    for (int i = 0; i < MOST; i++) {
        x[i] = (i * 37) % 23 - 11;
        w[i] = i % 5;
        counts[i] = (uint8_t)(250 - i);
        rows[i] = (i * 11) % MOST;
    }
    EACH_SET(work)
    {
        const cv_vector_kernels *vector = cv_vector_kernels_for(work);
        double sums[3] = {0};
        double ends[2] = {INFINITY, -INFINITY};
        for (int count = 1; count <= MOST; count++) {
            int i = count - 1;
            assert_close(vector->sum(x, NULL, count), sums[0] += x[i], 0);
            assert_close(vector->dot(x, w, NULL, count), sums[1] += x[i] * w[i], 0);
            assert_close(vector->dot(x, x, w, count), sums[2] += x[i] * x[i] * w[i], 0);
            double least;
            double greatest;
            assert_true(vector->range(x, count, &least, &greatest));
            assert_close(least, ends[0] = fmin(ends[0], x[i]), 0);
            assert_close(greatest, ends[1] = fmax(ends[1], x[i]), 0);

            out[count] = 99;
            vector->widen(counts, w, count, out);
            vector->add_scaled(2, x, count, out);
            vector->multiply(out, x, count, out);
            vector->rescale(out, count, 1, 3, out);
            for (int j = 0; j < count; j++) {
                assert_close(out[j], ((counts[j] * w[j] + 2 * x[j]) * x[j] - 1) * 3, 0);
            }
            vector->gather(x, rows, count, out);
            assert_close(out[i], x[rows[i]], 0);
            assert_close(out[count], 99, 0);
            out[i / 2] = i % 2 ? NAN : -INFINITY;
            assert_false(vector->range(out, count, &least, &greatest));
        }
    }
}

static void maps_keep_nan(void **state)
{
    const cv_vector_kernels *kernels = cv_vector_kernels_for(*state);
    void (*const maps[])(const double *, int64_t,
                         double *) = {kernels->exp,   kernels->log,     kernels->expit,
                                      kernels->logit, kernels->cloglog, kernels->inverse_cloglog};
    for (int k = 0; k < CV_LENGTH(maps); k++) {
        double values[] = {0.5, NAN, 0.25};
        maps[k](values, 3, values);
        assert_true(isfinite(values[0]) && isnan(values[1]) && isfinite(values[2]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(maps_keep_nan),
                                       work_test(exp_and_log_are_within_two_ulp),
                                       work_test(links_match_their_definitions_to_the_ends),
                                       work_test(passes_match_plain_loops_at_every_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
