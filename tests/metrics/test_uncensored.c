/* The binary and continuous measures against their definitions, on data with ties and weights. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "numeric/distribution.h"
#include "support/made_up.h"

enum { MOST = 4 };

/* The rows written out as copies, which is what the definitions work on. */
typedef struct plain {
    cv_work *work;
    int n;
    double *y;
    double *p;
    double *x; /* the logit, or the prediction */
    bool binary;
} plain;

static plain copies_of(cv_work *work, const made_up *data, const double *p, bool binary,
                       bool weighted)
{
    plain out = {work,
                 0,
                 test_doubles(work, 3 * data->rows),
                 test_doubles(work, 3 * data->rows),
                 test_doubles(work, 3 * data->rows),
                 binary};
    for (int64_t i = 0; i < data->rows; i++) {
        for (int k = 0; k < (weighted ? data->copies[i] : 1); k++, out.n++) {
            out.y[out.n] = binary ? data->y[i] : data->value[i];
            out.p[out.n] = p[i];
            out.x[out.n] = binary ? cv_logit(p[i]) : p[i];
        }
    }
    return out;
}

#define MEAN(d, out, term)                                                                         \
    double out = 0;                                                                                \
    for (int i = 0; i < (d)->n; i++) {                                                             \
        (out) += (term) / (d)->n;                                                                  \
    }

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const plain *d, const double *values, double share)
{
    double *sorted = memcpy(test_doubles(d->work, d->n + 1), values, d->n * sizeof *values);
    qsort(sorted, d->n, sizeof *sorted, ascending);
    double at = share * (d->n - 1);
    return sorted[(int)at] + (at - (int)at) * (sorted[(int)at + 1] - sorted[(int)at]);
}

typedef struct fitted {
    double b[MOST];
    double variance[MOST];
    double *mean;
} fitted;

/* Newton's method with Gauss-Jordan elimination. */
static fitted regress(const plain *d, int k, const double *const *columns, const double *offset)
{
    fitted out = {.mean = test_doubles(d->work, d->n)};
    for (int round = 0; round < 30; round++) {
        double a[MOST][2 * MOST + 1] = {{0}};
        double squares = 0;
        for (int i = 0; i < d->n; i++) {
            double x[MOST];
            double linear = offset ? offset[i] : 0;
            for (int j = 0; j < k; j++) {
                x[j] = j == 0 ? 1 : columns[j - 1][i];
                linear += out.b[j] * x[j];
            }
            double mean = out.mean[i] = d->binary ? cv_expit(linear) : linear;
            squares += pow(d->y[i] - mean, 2);
            for (int j = 0; j < k * k; j++) {
                a[j / k][j % k] += x[j / k] * x[j % k] * (d->binary ? mean * (1 - mean) : 1);
                a[j / k][k] += j % k ? 0 : x[j / k] * (d->y[i] - mean);
                a[j / k][k + 1 + j / k] = 1;
            }
        }
        for (int j = 0; j < k * k; j++) {
            double factor = j / k == j % k ? 0 : a[j % k][j / k] / a[j / k][j / k];
            for (int c = 0; c <= 2 * k; c++) {
                a[j % k][c] -= factor * a[j / k][c];
            }
        }
        for (int j = 0; j < k; j++) {
            out.b[j] += a[j][k] / a[j][j];
            out.variance[j] = a[j][k + 1 + j] / a[j][j] * (d->binary ? 1 : squares / (d->n - k));
        }
    }
    return out;
}

static void expect(const calibval_result *result, const char *measure, const char *column,
                   double want)
{
    check_close(test_measure(result, measure, column), want, 1e-7, measure, __FILE__, __LINE__);
}

static void check_line(const plain *d, const calibval_result *result)
{
    fitted line = regress(d, 2, (const double *[]){d->x}, NULL);
    fitted shift = regress(d, 1, NULL, d->x);
    expect(result, "calibration_intercept", "estimate", line.b[0]);
    expect(result, "calibration_slope", "estimate", line.b[1]);
    expect(result, "calibration_slope", "se", sqrt(line.variance[1]));
    expect(result, "calibration_in_the_large", "estimate", shift.b[0]);
    expect(result, "calibration_in_the_large", "se", sqrt(shift.variance[0]));
    double gini = 0;
    for (int k = 0; k < d->n * d->n; k++) {
        gini += fabs(line.b[1] * (d->x[k / d->n] - d->x[k % d->n])) / d->n / (d->n - 1);
    }
    expect(result, "g_index", "estimate", gini);
}

static void check_distances(const plain *d, const double *curve, const calibval_result *result)
{
    double *gap = test_doubles(d->work, d->n);
    MEAN(d, ici, gap[i] = fabs(curve[i] - d->p[i]))
    MEAN(d, eci, 100 * gap[i] * gap[i])
    expect(result, "ici", "estimate", ici);
    expect(result, "eci", "estimate", eci);
    expect(result, "e50", "estimate", quantile(d, gap, 0.5));
    expect(result, "e90", "estimate", quantile(d, gap, 0.9));
    expect(result, "emax", "estimate", quantile(d, gap, 1));
}

static void check_spline(const plain *d, const calibval_result *result)
{
    double t[4];
    for (int k = 0; k < 4; k++) {
        t[k] = quantile(d, d->x, 0.05 + 0.3 * k);
    }
    double *terms[2] = {test_doubles(d->work, d->n), test_doubles(d->work, d->n)};
    for (int k = 0; k < 2 * d->n; k++) {
        double x = d->x[k / 2];
        double own = t[k % 2];
        terms[k % 2][k / 2] =
            pow(fmax(x - own, 0), 3) +
            (pow(fmax(x - t[3], 0), 3) * (t[2] - own) - pow(fmax(x - t[2], 0), 3) * (t[3] - own)) /
                (t[3] - t[2]);
    }
    check_distances(d, regress(d, 4, (const double *[]){d->x, terms[0], terms[1]}, NULL).mean,
                    result);
}

static void check_ranks(const plain *d, const calibval_result *result)
{
    MEAN(d, share, d->y[i])
    double count[2] = {d->n * (1 - share), d->n * share};
    double *placed = test_doubles(d->work, d->n);
    double precision = 0;
    for (int i = 0; i < d->n; i++) {
        double above[2] = {0};
        for (int j = 0; j < d->n; j++) {
            double won = d->p[i] == d->p[j] ? 0.5 : (d->p[i] > d->p[j]) == (d->y[i] == 1);
            placed[i] += d->y[i] == d->y[j] ? 0 : won / count[(int)d->y[j]];
            above[(int)d->y[j]] += d->p[j] >= d->p[i];
        }
        precision += d->y[i] * above[1] / (above[0] + above[1]) / count[1];
    }
    MEAN(d, c, d->y[i] * placed[i] / share)
    MEAN(d, delong, d->n * pow(placed[i] - c, 2) / count[(int)d->y[i]] / (count[(int)d->y[i]] - 1))
    expect(result, "c_statistic", "estimate", c);
    expect(result, "c_statistic", "se", sqrt(delong));
    expect(result, "c_statistic", "lower",
           cv_expit(cv_logit(c) - 1.959963984540054 * sqrt(delong) / (c * (1 - c))));
    expect(result, "somers_dxy", "estimate", 2 * c - 1);
    expect(result, "average_precision", "estimate", precision);
}

static void check_binary_means(const plain *d, const calibval_result *result)
{
    const double *y = d->y;
    const double *p = d->p;
    MEAN(d, o, y[i])
    MEAN(d, e, p[i])
    MEAN(d, brier, pow(y[i] - p[i], 2))
    MEAN(d, loss, -log(y[i] ? p[i] : 1 - p[i]))
    MEAN(d, apart, p[i] * (y[i] / o - (1 - y[i]) / (1 - o)))
    MEAN(d, z, (y[i] - p[i]) * (1 - 2 * p[i]))
    MEAN(d, z_variance, pow(1 - 2 * p[i], 2) * p[i] * (1 - p[i]) / d->n)
    MEAN(d, log_oe_variance, pow(y[i] / o - p[i] / e, 2) / (d->n - 1))
    double null_loss = -o * log(o) - (1 - o) * log(1 - o);
    expect(result, "n", "estimate", d->n);
    expect(result, "events", "estimate", o * d->n);
    expect(result, "mean_observed", "estimate", o);
    expect(result, "mean_predicted", "estimate", e);
    expect(result, "oe_ratio", "estimate", o / e);
    expect(result, "oe_ratio", "se", o / e * sqrt(log_oe_variance));
    expect(result, "brier", "estimate", brier);
    expect(result, "brier_scaled", "estimate", 1 - brier / (o * (1 - o)));
    expect(result, "log_loss", "estimate", loss);
    expect(result, "r2_cox_snell", "estimate", -expm1(2 * (loss - null_loss)));
    expect(result, "r2_nagelkerke", "estimate",
           expm1(2 * (loss - null_loss)) / expm1(-2 * null_loss));
    expect(result, "discrimination_slope", "estimate", apart);
    expect(result, "spiegelhalter_z", "estimate", z / sqrt(z_variance));
}

static void check_groups(const plain *d, const calibval_result *result)
{
    double statistic = 0;
    int groups = 0;
    for (int g = 0; g < 10; g++) {
        double from = g == 0 ? -1 : quantile(d, d->p, g / 10.0);
        double to = quantile(d, d->p, (g + 1) / 10.0);
        MEAN(d, share, (double)(d->p[i] > from && d->p[i] <= to))
        MEAN(d, o, (d->p[i] > from && d->p[i] <= to) * d->y[i] / share)
        MEAN(d, e, (d->p[i] > from && d->p[i] <= to) * d->p[i] / share)
        if (share > 0) {
            assert_close(made_up_column(result, "calibration_groups", "observed")[groups], o,
                         1e-12);
            assert_close(made_up_column(result, "calibration_groups", "predicted")[groups++], e,
                         1e-12);
            statistic += d->n * share * pow(o - e, 2) / (e * (1 - e));
        }
    }
    expect(result, "hosmer_lemeshow", "estimate", statistic);
    expect(result, "hosmer_lemeshow", "p_value", cv_chi_squared_tail(statistic, groups));
}

static void check_decisions(const plain *d, const calibval_result *result)
{
    for (int k = 4; k < 50; k += 10) {
        double t = (k + 1) / 100.0;
        double odds = t / (1 - t);
        MEAN(d, o, d->y[i])
        MEAN(d, tp, (d->p[i] >= t) * d->y[i])
        MEAN(d, fp, (d->p[i] >= t) * (1 - d->y[i]))
        double benefit = tp - fp * odds;
        double all = o - (1 - o) * odds;
        const struct {
            const char *column;
            double value;
        } wanted[] = {{"net_benefit", benefit},
                      {"net_benefit_all", all},
                      {"net_benefit_standardised", benefit / o},
                      {"interventions_avoided", (benefit - all) / odds},
                      {"sensitivity", tp / o},
                      {"specificity", 1 - fp / (1 - o)},
                      {"ppv", tp / (tp + fp)},
                      {"alert_rate", tp + fp}};
        for (int q = 0; q < CV_LENGTH(wanted); q++) {
            assert_close(made_up_column(result, "decision_curve", wanted[q].column)[k],
                         wanted[q].value, 1e-11);
        }
    }
}

static void binary_measures_are_their_definitions(void **state)
{
    for (int seed = 0; seed < 8; seed++) {
        made_up data = made_up_patients(*state, 131 + 17 * seed, 2, 0.8, seed);
        plain d = copies_of(*state, &data, seed & 1 ? data.rough : data.risk, true, seed & 2);
        calibval_result *result = test_run(
            "external", data.dataset, NULL, "%s prediction=%s measures=all instruction_set=%s %s",
            test_outcomes[0], seed & 1 ? "rough" : "risk", seed & 4 ? "baseline" : "auto",
            seed & 2 ? "weight=copies" : "");
        check_binary_means(&d, result);
        check_ranks(&d, result);
        check_line(&d, result);
        check_spline(&d, result);
        check_groups(&d, result);
        check_decisions(&d, result);
    }
}

static void continuous_measures_are_their_definitions(void **state)
{
    for (int seed = 0; seed < 4; seed++) {
        made_up data = made_up_patients(*state, 101 + 17 * seed, 2, 0.8, seed);
        plain d = copies_of(*state, &data, seed & 1 ? data.rough : data.guess, false, seed & 2);
        calibval_result *result =
            test_run("external", data.dataset, NULL, "%s prediction=%s %s", test_outcomes[1],
                     seed & 1 ? "rough" : "guess", seed & 2 ? "weight=copies" : "");
        MEAN(&d, mean, d.y[i])
        MEAN(&d, variance, pow(d.y[i] - mean, 2))
        MEAN(&d, mse, pow(d.y[i] - d.p[i], 2))
        MEAN(&d, mae, fabs(d.y[i] - d.p[i]))
        expect(result, "mean_observed", "se", sqrt(variance / (d.n - 1)));
        expect(result, "r2", "estimate", 1 - mse / variance);
        expect(result, "mse", "estimate", mse);
        expect(result, "rmse", "estimate", sqrt(mse));
        expect(result, "mae", "estimate", mae);
        check_line(&d, result);
        check_spline(&d, result);
    }
}

/* lowess(p, y, iter = 0) and loess(y ~ p) in R 4.5.3, for the same made-up values. */
static void local_smoothers_give_the_values_of_r(void **state)
{
    enum { ROWS = 400 };
    double *p = test_doubles(*state, ROWS);
    double *y = test_doubles(*state, ROWS);
    for (int i = 0; i < ROWS; i++) {
        p[i] = pow((i * 37 % 311 + 1) / 313.0, 2);
        y[i] = i * 61 % 97 / 97.0 < 0.1 + 0.7 * p[i];
    }
    calibval_dataset *data = test_dataset();
    test_add(data, "p", p, ROWS);
    test_add(data, "y", y, ROWS);
    calibval_result *lowess =
        test_run("external", data, NULL, "%s prediction=p smoother=lowess", test_outcomes[0]);
    calibval_result *loess =
        test_run("external", data, NULL, "%s prediction=p smoother=loess", test_outcomes[0]);
    expect(lowess, "ici", "estimate", 0.074578948129);
    expect(lowess, "emax", "estimate", 0.199523298617);
    expect(loess, "ici", "estimate", 0.074185923908);
    expect(loess, "emax", "estimate", 0.240912741475);
}

/* With each row its own cluster, an error is the infinitesimal jackknife's, which the leave-one-out
 * jackknife approaches. */
static void robust_errors_are_the_jackknifes(void **state)
{
    enum { ROWS = 600 };
    made_up data = made_up_patients(*state, ROWS, 2, 0.8, 5);
    double *id = test_doubles(*state, ROWS);
    double *weight = test_doubles(*state, ROWS);
    for (int i = 0; i < ROWS; i++) {
        id[i] = i % 200;
        weight[i] = 1;
    }
    test_add(data.dataset, "id", id, ROWS);
    test_add(data.dataset, "w", weight, ROWS);
    for (int type = 0; type < 2; type++) {
        const char *settings =
            cv_arena_format(&((cv_work *)*state)->arena, "%s prediction=%s weight=w curves=false",
                            test_outcomes[type], test_predictions[type]);
        calibval_result *all = test_run("external", data.dataset, NULL, "%s cluster=id", settings);
        double squares[40] = {0};
        int64_t count = calibval_table_row_count(calibval_result_find_table(all, "measures"));
        for (int out = 0; out < 200; out++) {
            weight[out] = weight[out + 200] = weight[out + 400] = 0;
            calibval_result *less =
                test_run("external", data.dataset, NULL, "%s interval=none", settings);
            weight[out] = weight[out + 200] = weight[out + 400] = 1;
            for (int m = 0; m < count; m++) {
                squares[m] += pow(made_up_column(less, "measures", "estimate")[m] -
                                      made_up_column(all, "measures", "estimate")[m],
                                  2);
            }
        }
        for (int m = 0; m < count; m++) {
            const char *name =
                cv_table_text(calibval_result_find_table(all, "measures"), "measure", m);
            double se = made_up_column(all, "measures", "se")[m];
            if (!isnan(se) && strcmp(name, "ici") != 0 && strcmp(name, "eci") != 0) {
                check_close(se / sqrt(squares[m]), 1, 0.05, name, __FILE__, __LINE__);
            }
        }
    }
}

static void what_cannot_be_estimated_is_withheld(void **state)
{
    (void)state;
    static const double y[] = {0, 0, 0, 1, 1, 1};
    static const double none[6] = {0};
    static const double p[] = {0, 0.2, 0.3, 0.6, 0.7, 1};
    static const double flat[] = {0.3, 0.3, 0.3, 0.3, 0.3, 0.3};
    static const double apart[] = {0.1, 0.2, 0.3, 0.6, 0.7, 0.9};
    calibval_estimate got;
    assert_ok(calibval_overall_binary("brier", y, p, NULL, 6, &got, &test_error));
    assert_close(got.estimate, (0.04 + 0.09 + 0.16 + 0.09) / 6, 1e-15);
    assert_refused(
        calibval_calibration_binary("calibration_slope", y, p, NULL, 6, &got, &test_error),
        CALIBVAL_NOT_ESTIMABLE, "0 or 1");
    assert_refused(
        calibval_calibration_binary("calibration_slope", y, apart, NULL, 6, &got, &test_error),
        CALIBVAL_NOT_ESTIMABLE, "separat");
    assert_refused(
        calibval_calibration_binary("calibration_slope", y, flat, NULL, 6, &got, &test_error),
        CALIBVAL_NOT_ESTIMABLE, "withheld");
    assert_refused(
        calibval_discrimination_binary("c_statistic", none, p, NULL, 6, &got, &test_error),
        CALIBVAL_NOT_ESTIMABLE, "no events");
    assert_true(isnan(got.estimate));
    assert_ok(calibval_discrimination_binary("c_statistic", y, flat, NULL, 6, &got, &test_error));
    assert_close(got.estimate, 0.5, 0);
    assert_refused(calibval_overall_continuous("r2", none, p, NULL, 6, &got, &test_error),
                   CALIBVAL_NOT_ESTIMABLE, "withheld");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(binary_measures_are_their_definitions),
        work_test(continuous_measures_are_their_definitions),
        work_test(local_smoothers_give_the_values_of_r),
        work_test(robust_errors_are_the_jackknifes),
        work_test(what_cannot_be_estimated_is_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
