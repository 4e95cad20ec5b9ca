/* What is timed inside one process: a prediction for one patient, the streaming monitor, and the
 * batched fit's products beside a large dgemm. */
#include <stdio.h>

#include "bench/clock.h"
#include "fit/batch.h"
#include "support/made_up.h"

enum { TERMS = 20, PATIENTS = 1000, ROUNDS = 2000, BATCH = 32 };

__attribute__((noinline)) static double bare(const double *beta, const double *x)
{
    double linear = beta[0];
    for (int j = 0; j < TERMS; j++) {
        linear += beta[j + 1] * x[j];
    }
    return 1 / (1 + exp(-linear));
}

static void one_patient(cv_work *work)
{
    made_up data = made_up_patients(work, PATIENTS, TERMS, 0.5, 1);
    char terms[200] = "x1";
    for (int j = 2, used = 2; j <= TERMS; j++) {
        used += cv_format(terms + used, sizeof terms - used, ",x%d", j);
    }
    test_job fit = {"fit", data.dataset};
    assert_ok(test_try(&fit, "type=binary outcome=y predictors=%s", terms));
    const double *beta = made_up_column(fit.result, "coefficients", "estimate");
    const double *x = cv_matrix_column(&data.x, 1);
    double totals[2] = {0, 0};
    double start = now();
    for (int64_t i = 0; i < PATIENTS * ROUNDS; i++) {
        totals[0] += bare(beta, x + i % PATIENTS * TERMS);
    }
    double middle = now();
    for (int64_t i = 0; i < PATIENTS * ROUNDS; i++) {
        double risk = 0;
        calibval_model_predict(fit.made, x + i % PATIENTS * TERMS, TERMS, NAN, &risk, NULL);
        totals[1] += risk;
    }
    double ours = (now() - middle) * 1e9 / PATIENTS / ROUNDS;
    double peer = (middle - start) * 1e9 / PATIENTS / ROUNDS;
    assert_close(totals[1], totals[0], 1e-9);
    printf("one patient's prediction | 20 terms | %.3g ns | %.3g ns (a bare dot product and exp) | "
           "%.2gx | at least 0.33x\n",
           ours, peer, peer / ours);
}

static void monitor_throughput(const char *type)
{
    const int outcomes = 500000;
    cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, 0);
    calibval_validator *validator = test_validator("");
    calibval_monitor *monitor;
    assert_ok(calibval_validator_set_text(validator, "type", type, &test_error));
    assert_ok(calibval_monitor_create(validator, &monitor, &test_error));
    double start = now();
    for (int i = 0; i < outcomes + PATIENTS; i++) {
        char id[20];
        cv_format(id, sizeof id, "%d", i);
        calibval_monitor_add_prediction(monitor, id, 0.4 * cv_random_uniform(&random), NULL);
        cv_format(id, sizeof id, "%d", i - PATIENTS);
        calibval_monitor_add_outcome(monitor, id, cv_random_uniform(&random) < 0.2, NULL, NULL);
    }
    double each = (now() - start) / outcomes;
    printf("monitor, %s: a prediction and its outcome | 1,000 pending | %.3g us | %.0f a second | "
           "- | -\n",
           type, each * 1e6, 1 / each);
    calibval_monitor_free(monitor);
    calibval_validator_free(validator);
}

static double rows_scored;

static calibval_status count_rows(const cv_family *self, cv_work *work, const cv_rows *rows)
{
    rows_scored += (double)rows->count;
    return cv_family_logistic(self->observed).score(self, work, rows);
}

/* Each scored row has taken part in two products. The first pass, which scores none, has one. */
static void share_of_dgemm(cv_work *work, int64_t rows, int32_t predictors)
{
    made_up data = made_up_patients(work, rows, predictors, 0.5, 1);
    cv_family family = cv_family_logistic(data.y);
    cv_problem problem = {&family, data.x};
    cv_fit fits[BATCH + 1];
    cv_weights weights[BATCH];
    const cv_batch_solver *solver;
    cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, 0);
    assert_ok(cv_newton_fit(work, &problem, NULL, NULL, NULL, &fits[BATCH]));
    assert_ok(cv_batch_solver_create(work, &problem, NULL, &fits[BATCH], &solver));
    for (int k = 0; k < BATCH; k++) {
        uint8_t *count = test_array(work, rows, 1);
        for (int64_t i = 0; i < rows; i++) {
            count[cv_random_below(&random, rows)]++;
        }
        weights[k] = (cv_weights){count};
    }
    family.score = count_rows;
    cv_matrix square = {1500, 1500, 1500, test_doubles(work, 1500 * 1500)};
    cv_matrix product = {1500, 1500, 1500, test_doubles(work, 1500 * 1500)};
    double ours = 0;
    double peak = 0;
    for (int run = 0; run < 5; run++) {
        rows_scored = 0;
        double start = now();
        assert_ok(cv_batch_fit(work, solver, weights, BATCH, fits));
        double middle = now();
        cv_matrix_multiply(&square, &square, 0, &product);
        peak = fmax(peak, 2 * pow(1500, 3) / (now() - middle));
        ours =
            fmax(ours, (4 * rows_scored + 2.0 * BATCH * rows) * data.x.columns / (middle - start));
    }
    printf("batched logistic fit | %d,000 x %d | %.3g Gflop/s | %.3g Gflop/s (dgemm, 1,500 square) "
           "| %.2fx | -\n",
           (int)(rows / 1000), predictors, ours / 1e9, peak / 1e9, ours / peak);
}

int main(void)
{
    cv_work work = cv_work_start(&test_error);
    assert_ok(cv_blas_prepare(&work));
    one_patient(&work);
    monitor_throughput("binary");
    monitor_throughput("continuous");
    share_of_dgemm(&work, 40000, 10);
    share_of_dgemm(&work, 100000, 30);
    share_of_dgemm(&work, 20000, 300);
    test_free_handles();
    return cv_work_finish(&work, CALIBVAL_OK);
}
