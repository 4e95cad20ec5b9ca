#include "support/check.h"

#include "numeric/random.h"
#include "numeric/sort.h"

enum { SHAPES = 9 };

static double draw(cv_random *random, int shape, int64_t i)
{
    double z = cv_random_normal(random);
    switch (shape) {
    case 0:
        return z;
    case 1:
        return round(3 * z); /* ties, and both zeros */
    case 2:
        return exp(8 * z);
    case 3:
        return i % 97 == 0 ? copysign(INFINITY, z) : z;
    case 4:
        return i == 1 ? 1e308 : i == 2 ? -1e308 : 1 + 1e-15 * z;
    case 5:
        return copysign(ldexp(1, -(int)(i % 1070)), z); /* each level of keys settles few */
    case 6:
        return (double)-i;
    case 7:
        return round(z) + 1e-12 * cv_random_uniform(random);
    default:
        return 4;
    }
}

static void any_input_comes_out_ordered_and_stable(void **state)
{
    cv_work *work = *state;
    const int64_t counts[] = {0, 1, 2, 24, 25, 300, 5000, 140000};
    cv_random random = cv_random_start(2, CV_STREAM_SIMULATION, 0);
    for (int c = 0; c < CV_LENGTH(counts); c++) {
        int64_t count = counts[c];
        double *values = test_doubles(work, count);
        double *sorted = test_doubles(work, count);
        cv_row *order = test_array(work, count, sizeof *order);
        for (int shape = 0; shape < SHAPES; shape++) {
            for (int64_t i = 0; i < count; i++) {
                values[i] = draw(&random, shape, i);
            }
            for (work->instruction_set = CV_ISA_BASELINE;
                 work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
                assert_ok(cv_sort_order(work, values, count, order, sorted));
                bool right = true;
                for (int64_t i = 0; i < count; i++) {
                    right &= order[i] >= 0 && order[i] < count && sorted[i] == values[order[i]];
                    right &= i == 0 || sorted[i - 1] < sorted[i] ||
                             (sorted[i - 1] == sorted[i] && order[i - 1] < order[i]);
                }
                assert_true(right);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(any_input_comes_out_ordered_and_stable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
