#include "support/check.h"

#include "data/design.h"
#include "numeric/random.h"
#include "study/job.h"

enum { ROWS = 5003 };

static calibval_status make_design(cv_work *work, const double *x, const double *weight,
                                   cv_design *design)
{
    calibval_dataset *dataset;
    assert_ok(calibval_dataset_create(&dataset, &test_error));
    assert_ok(calibval_dataset_add_numbers(dataset, "x", x, ROWS, CALIBVAL_BORROW, &test_error));
    calibval_validator *validator = test_validator("predictors=x");
    const cv_options *options = cv_validator_options(validator);
    cv_cohort cohort = {.dataset = dataset, .outcome = {.rows = ROWS, .weight = weight}};
    cv_formula formula;
    assert_ok(cv_formula_parse(work, &options->predictors, NULL, dataset, &formula));
    assert_ok(cv_formula_bind(work, &formula, &cohort, options));
    calibval_status status = cv_design_create(work, &(cv_inputs){&formula, &cohort}, false, design);
    calibval_validator_free(validator);
    calibval_dataset_free(dataset);
    return status;
}

static void assert_standard(const double *column, const double *weight)
{
    double total = 0;
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < ROWS; i++) {
        double copies = weight ? weight[i] : 1;
        total += copies;
        sum += copies * column[i];
        squares += copies * column[i] * column[i];
    }
    assert_close(sum / total, 0, 1e-11);
    assert_close(squares / total, 1, 1e-12);
}

static void a_column_is_standard_at_any_scale_and_with_an_outlier_first(void **state)
{
    cv_work *work = *state;
    const double scales[] = {1, 1e-250, 1e-160, 1e-90, 1e90, 1e160, 1e250};
    cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, 0);
    double *x = test_doubles(work, ROWS);
    double *weights = test_doubles(work, ROWS);
    for (work->instruction_set = CV_ISA_BASELINE;
         work->instruction_set <= cv_instruction_set_widest(); work->instruction_set++) {
        for (int kind = 0; kind < 4 * CV_LENGTH(scales); kind++) {
            for (int i = 0; i < ROWS; i++) {
                double value = i == 0 && kind % 2 ? 1e6 : 1000 + cv_random_normal(&random);
                x[i] = value * scales[kind / 4];
                weights[i] = i == 0 ? 1e-9 : 1 + i % 3;
            }
            const double *weight = kind % 4 < 2 ? NULL : weights;
            cv_design design;
            assert_ok(make_design(work, x, weight, &design));
            assert_standard(design.x.values, weight);
            assert_close((x[7] - design.centre[0]) * design.factor[0], design.x.values[7], 0);
        }
    }
}

static void a_constant_is_zero_and_an_overflow_is_refused(void **state)
{
    cv_work *work = *state;
    double *x = test_doubles(work, ROWS);
    cv_design design;
    for (int i = 0; i < ROWS; i++) {
        x[i] = i % 2 ? 0.3 : 0.1 + 0.2;
    }
    assert_ok(make_design(work, x, NULL, &design));
    assert_close(design.factor[0], 0, 0);
    assert_close(design.x.values[ROWS - 1], 0, 0);
    x[1] = 1.5e308;
    x[2] = -1.5e308;
    assert_refused(make_design(work, x, NULL, &design), CALIBVAL_BAD_DATA, "too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(a_column_is_standard_at_any_scale_and_with_an_outlier_first),
        work_test(a_constant_is_zero_and_an_overflow_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
