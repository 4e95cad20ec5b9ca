#include "support/check.h"

#include "plan/bootstrap.h"

enum { RESAMPLES = 400 };

static const cv_bootstrap *plan_of(cv_work *work, const cv_cohort *cohort, bool stratify)
{
    cv_options options;
    const cv_bootstrap *plan;
    assert_ok(cv_options_reset(&options, &work->arena));
    options.stratify = stratify;
    assert_ok(cv_bootstrap_create(work, cohort, &options, RESAMPLES, &plan));
    assert_int_equal(options.resamples, RESAMPLES);
    return plan;
}

static const double *draw(cv_work *work, const cv_bootstrap *plan, int64_t rows, int64_t resample,
                          double **out_of_bag)
{
    cv_weights weights;
    assert_ok(cv_bootstrap_draw(work, plan, resample, &weights));
    assert_ok(cv_bootstrap_out_of_bag(work, plan, resample, weights, out_of_bag));
    return cv_weights_read(work, weights, 0, rows, test_doubles(work, rows));
}

/* Every total is kept, and the first tenth of the rows gets a binomial share of it. */
static void draws_are_multinomial_over_copies(void **state)
{
    cv_work *work = *state;
    const struct {
        int64_t rows;
        double copies;
    } cases[] = {{30, 1}, {20001, 1}, {500, 3}, {50, 100}, {20, 1e9}};
    for (int c = 0; c < 2 * CV_LENGTH(cases); c++) {
        int64_t rows = cases[c / 2].rows;
        double copies = cases[c / 2].copies;
        bool stratify = c % 2;
        double *observed = test_doubles(work, rows);
        double *weight = test_doubles(work, rows);
        for (int64_t i = 0; i < rows; i++) {
            observed[i] = i >= rows - 7;
            weight[i] = copies;
        }
        cv_cohort cohort = {
            .outcome = {CV_BINARY, rows, observed, .weight = copies > 1 ? weight : NULL}};
        const cv_bootstrap *plan = plan_of(work, &cohort, stratify);
        int64_t tenth = rows / 10;
        double pool = copies * (rows - 7 * stratify);
        double share = tenth * copies / pool;
        double moments[2] = {0};
        double left_out = 0;
        cv_mark mark = cv_arena_mark(&work->arena);
        for (int k = 0; k < RESAMPLES; k++, cv_arena_rewind(&work->arena, mark)) {
            double *out_of_bag;
            const double *counts = draw(work, plan, rows, k, &out_of_bag);
            double sums[3] = {0};
            for (int64_t i = 0; i < rows; i++) {
                sums[0] += counts[i];
                sums[1] += counts[i] * observed[i];
                sums[2] += i < tenth ? counts[i] : 0;
                left_out += out_of_bag[i] / (rows * copies * RESAMPLES);
            }
            assert_close(sums[0], rows * copies, 0);
            assert_true(!stratify || sums[1] == 7 * copies);
            double z = (sums[2] - pool * share) / sqrt(pool * share * (1 - share));
            moments[0] += z / sqrt(RESAMPLES);
            moments[1] += z * z / RESAMPLES;
        }
        assert_close(moments[0], 0, 4);
        assert_close(moments[1], 1, 0.28);
        assert_close(left_out, exp(-1), 0.02);
    }
}

static void clusters_are_drawn_whole(void **state)
{
    cv_work *work = *state;
    const int32_t cluster[] = {0, 0, 2, 2, 2, 3, 5, 5};
    const double observed[] = {0, 1, 0, 0, 0, 1, 0, 0};
    const double weight[] = {1, 2, 3, 1, 1, 2, 1, 1};
    cv_cohort cohort = {.outcome = {CV_BINARY, 8, observed, .weight = weight, .cluster = cluster,
                                    .cluster_count = 6}};
    for (int stratify = 0; stratify <= 1; stratify++) {
        const cv_bootstrap *plan = plan_of(work, &cohort, stratify);
        for (int k = 0; k < 50; k++) {
            double *out_of_bag;
            const double *drawn = draw(work, plan, 8, k, &out_of_bag);
            double times[6] = {0};
            for (int i = 0; i < 8; i++) {
                assert_true(i == 0 || cluster[i] != cluster[i - 1] ||
                            times[cluster[i]] == drawn[i] / weight[i]);
                times[cluster[i]] = drawn[i] / weight[i];
                assert_close(out_of_bag[i], drawn[i] == 0 ? weight[i] : 0, 0);
            }
            assert_close(times[0] + times[2] + times[3] + times[5], 4, 0);
            assert_true(!stratify || times[0] + times[3] == 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(draws_are_multinomial_over_copies),
                                       work_test(clusters_are_drawn_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
