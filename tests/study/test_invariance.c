/* What must not change a result. Resamples are given, so that they stay with their patients. */
#include "base/text.h"
#include "support/made_up.h"

enum { ROWS = 300, RESAMPLES = 10 };

static calibval_dataset *counts_for(cv_work *work, int64_t rows)
{
    calibval_dataset *counts = test_dataset();
    cv_random random = cv_random_start(4, CV_STREAM_SIMULATION, 1);
    for (int k = 0; k < RESAMPLES; k++) {
        double *count = test_doubles(work, rows);
        for (int64_t i = 0; i < rows; i++) {
            count[cv_random_below(&random, rows)]++;
        }
        test_add(counts, cv_arena_format(&work->arena, "b%d", k), count, rows);
    }
    return counts;
}

typedef struct runs {
    calibval_result *external;
    calibval_result *internal;
    calibval_result *folds;
} runs;

static runs run_all(const calibval_dataset *data, const calibval_dataset *counts, int type,
                    const char *more)
{
    const char *outcome = test_outcomes[type];
    return (runs){test_run("external", data, NULL, "%s prediction=%s,rough measures=all %s",
                           outcome, test_predictions[type], more),
                  counts ? test_with("internal", data, NULL, "resample_counts", counts,
                                     "%s predictors=x1,x2,x3 %s", outcome, more)
                         : NULL,
                  test_run("internal", data, NULL,
                           "%s predictors=x1,x2,x3 method=kfold fold=copies %s", outcome, more)};
}

static void assert_same_runs(runs a, runs b)
{
    assert_same_table(a.external, b.external, "measures", 1e-7);
    assert_same_table(a.external, b.external, "comparison", 1e-7);
    assert_same_table(a.external, b.external, "calibration_groups", 1e-7);
    assert_same_table(a.folds, b.folds, "measures", 2e-5);
    if (a.internal) {
        assert_same_table(a.internal, b.internal, "measures", 2e-5);
    }
}

static void row_order(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 1);
    calibval_dataset *counts = counts_for(*state, ROWS);
    cv_row order[ROWS];
    for (int i = 0; i < ROWS; i++) {
        order[i] = i * 131 % ROWS;
    }
    for (int type = 0; type < 4; type++) {
        assert_same_runs(run_all(data.dataset, counts, type, ""),
                         run_all(test_take(*state, data.dataset, order, ROWS),
                                 test_take(*state, counts, order, ROWS), type, ""));
    }
}

static void a_weight_of_k_is_k_copies(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 2);
    double *weight = test_doubles(*state, ROWS);
    cv_row rows[3 * ROWS];
    int count = 0;
    for (int i = 0; i < ROWS; i++) {
        for (weight[i] = 0; weight[i] < i % 4; weight[i]++) {
            rows[count++] = i;
        }
    }
    calibval_dataset *copies = test_take(*state, data.dataset, rows, count);
    test_add(data.dataset, "w", weight, ROWS);
    for (int type = 0; type < 4; type++) {
        assert_same_runs(run_all(data.dataset, NULL, type, "weight=w"),
                         run_all(copies, NULL, type, ""));
        assert_same_table(
            test_run("fit", data.dataset, NULL, "%s predictors=rcs(x1,4),x2 weight=w",
                     test_outcomes[type]),
            test_run("fit", copies, NULL, "%s predictors=rcs(x1,4),x2", test_outcomes[type]),
            "coefficients", 1e-7);
    }
}

static void the_scale_of_predictors(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 3);
    made_up scaled = made_up_patients(*state, ROWS, 3, 0.8, 3);
    calibval_dataset *counts = counts_for(*state, ROWS);
    for (int i = 0; i < ROWS; i++) {
        cv_matrix_column(&scaled.x, 1)[i] *= 1e-8;
        cv_matrix_column(&scaled.x, 2)[i] *= 1e8;
        cv_matrix_column(&scaled.x, 3)[i] += 1e6;
    }
    for (int type = 0; type < 4; type++) {
        assert_same_runs(run_all(data.dataset, counts, type, ""),
                         run_all(scaled.dataset, counts, type, ""));
    }
}

static void a_large_offset_in_the_outcome(void **state)
{
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 4);
    made_up moved = made_up_patients(*state, ROWS, 3, 0.8, 4);
    calibval_dataset *counts = counts_for(*state, ROWS);
    for (int i = 0; i < ROWS; i++) {
        moved.value[i] += 1e8;
        moved.guess[i] += 1e8;
        moved.rough[i] += 1e8;
    }
    const char *measures =
        "measures=r2,mse,mae,calibration_in_the_large,calibration_slope,ici,g_index";
    runs a = run_all(data.dataset, counts, 1, measures);
    runs b = run_all(moved.dataset, counts, 1, measures);
    assert_same_table(a.external, b.external, "measures", 1e-5);
    assert_same_table(a.internal, b.internal, "measures", 1e-5);
    assert_same_table(a.folds, b.folds, "measures", 1e-5);
}

static void the_instruction_set(void **state)
{
    made_up data = made_up_patients(*state, ROWS + 3, 3, 0.8, 5);
    calibval_dataset *counts = counts_for(*state, ROWS + 3);
    for (int type = 0; type < 4; type++) {
        runs baseline = run_all(data.dataset, counts, type, "instruction_set=baseline");
        if (cv_instruction_set_widest() >= CV_ISA_AVX2) {
            assert_same_runs(baseline, run_all(data.dataset, counts, type, "instruction_set=avx2"));
        }
        assert_same_runs(baseline, run_all(data.dataset, counts, type, ""));
    }
}

static void the_number_of_threads_changes_no_bit(void **state)
{
    static const char *const jobs[][2] = {
        {"internal", "predictors=x1,x2,x3 resamples=150 instability=true cluster=group"},
        {"internal", "predictors=x1,x2,x3 resamples=6 penalty=lasso"},
        {"internal", "predictors=x1,x2 method=loo"},
        {"external", "prediction=risk,rough by=copies site=group interval=bootstrap resamples=20 "
                     "curves=false"}};
    made_up data = made_up_patients(*state, ROWS, 3, 0.8, 6);
    for (int k = 0; k < 4 * CV_LENGTH(jobs); k++) {
        const char *const *job = jobs[k / 4];
        assert_same_result(
            test_run(job[0], data.dataset, NULL, "%s %s", test_outcomes[k % 4], job[1]),
            test_run(job[0], data.dataset, NULL, "%s %s threads=3", test_outcomes[k % 4], job[1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(row_order),
        work_test(a_weight_of_k_is_k_copies),
        work_test(the_scale_of_predictors),
        work_test(a_large_offset_in_the_outcome),
        work_test(the_instruction_set),
        work_test(the_number_of_threads_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
