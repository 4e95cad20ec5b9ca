/* Penalties, selection and leave-one-out, each against its definition. */
#include "support/made_up.h"

#include "fit/elastic_net.h"
#include "fit/hazard.h"
#include "fit/leave_one_out.h"
#include "model/recipe.h"

enum { LINEAR, LOGISTIC, COX, FINE_GRAY, FAMILIES };

typedef struct bench {
    cv_outcome outcome;
    cv_problem problem;
    double *weight; /* with zeros, as in a resample */
} bench;

static bench *make(cv_work *work, int family, int64_t rows, int32_t predictors, uint64_t seed)
{
    made_up data = made_up_patients(work, rows, predictors, 0.7, seed);
    bench *self = test_array(work, 1, sizeof *self);
    self->problem.x = data.x;
    self->weight = data.copies;
    for (int64_t i = 0; i < rows; i++) {
        self->weight[i]--;
    }
    if (family < COX) {
        cv_family *plain = test_array(work, 1, sizeof *plain);
        *plain = family == LINEAR ? cv_family_linear(data.value) : cv_family_logistic(data.y);
        self->problem.family = plain;
        self->outcome =
            (cv_outcome){family == LINEAR ? CV_CONTINUOUS : CV_BINARY, rows, plain->observed};
        return self;
    }
    self->outcome = (cv_outcome){CV_COMPETING, rows, data.cause, data.time};
    self->problem.x.values += rows;
    self->problem.x.columns--;
    cv_hazard_setup setup = {.outcome = &self->outcome,
                             .horizon = NAN,
                             .subdistribution = family == FINE_GRAY,
                             .cause = 1,
                             .ties = family == COX ? CV_TIES_EFRON : CV_TIES_BRESLOW};
    assert_ok(cv_hazard_family_create(work, &setup, &self->problem.family));
    return self;
}

static cv_fit fit_recipe(cv_work *work, const bench *self, cv_recipe recipe)
{
    cv_fit fit;
    assert_ok(
        cv_recipe_fit(work, &recipe, &self->problem, &self->outcome, self->weight, 0, NULL, &fit));
    assert_int_equal(fit.state, CV_FIT_CONVERGED);
    return fit;
}

static double log_likelihood(cv_work *work, const bench *self, const double *weight,
                             const double *b)
{
    double value;
    assert_ok(cv_problem_evaluate(work, &self->problem, weight, b, &value, NULL, NULL));
    return value;
}

static double deviation(const bench *self, int32_t column, double total)
{
    const double *x = cv_matrix_column(&self->problem.x, column);
    double mean = 0;
    double variance = 0;
    for (int64_t i = 0; i < self->outcome.rows; i++) {
        mean += self->weight[i] * x[i] / total;
    }
    for (int64_t i = 0; i < self->outcome.rows; i++) {
        variance += self->weight[i] * pow(x[i] - mean, 2) / total;
    }
    return sqrt(variance);
}

/* The objective is convex, so its conditions of Karush, Kuhn and Tucker define the fit. */
static void assert_optimal(cv_work *work, const bench *self, const cv_fit *fit, double alpha)
{
    double total = cv_total_weight(work, self->weight, self->outcome.rows);
    double *gradient = test_doubles(work, self->problem.x.columns);
    assert_ok(cv_problem_evaluate(work, &self->problem, self->weight, fit->coefficients, NULL,
                                  gradient, NULL));
    for (int32_t j = 0; j < self->problem.x.columns; j++) {
        double scale = deviation(self, j, total);
        double b = fit->coefficients[j] * scale;
        if (scale < 1e-9) {
            assert_close(gradient[j] / total, 0, 1e-7);
        } else if (b == 0) {
            assert_true(fit->left_out[j]);
            assert_true(fabs(gradient[j]) / (total * scale) <= fit->lambda * alpha + 1e-7);
        } else {
            assert_close(gradient[j] / (total * scale),
                         fit->lambda * (copysign(alpha, b) + (1 - alpha) * b), 1e-7);
        }
    }
}

static void elastic_nets_are_optimal(void **state)
{
    for (int family = 0; family < FAMILIES; family++) {
        for (int32_t predictors = 6; predictors < 100; predictors += 84) {
            bench *self = make(*state, family, 120, predictors, family);
            for (int step = 0; step < 9; step++) {
                double alpha = step % 3 / 2.0;
                double lambda = step < 3 ? 2 : step < 6 ? 0.05 : 0.003;
                cv_fit fit =
                    fit_recipe(*state, self, (cv_recipe){CV_PENALTY_ELASTIC_NET, lambda, alpha});
                assert_optimal(*state, self, &fit, alpha);
            }
        }
    }
}

static void penalties_cope_with_constant_twin_and_separating_columns(void **state)
{
    bench *self = make(*state, LOGISTIC, 100, 5, 1);
    const cv_matrix *x = &self->problem.x;
    double *offset = test_doubles(*state, 100);
    for (int64_t i = 0; i < 100; i++) {
        cv_matrix_column(x, 2)[i] = cv_matrix_column(x, 1)[i];
        cv_matrix_column(x, 3)[i] = self->weight[i] > 0 ? 0.3 : 1;
        cv_matrix_column(x, 4)[i] = self->outcome.observed[i];
        offset[i] = i % 3;
    }
    self->problem.offset = offset;
    cv_fit ridge = fit_recipe(*state, self, (cv_recipe){CV_PENALTY_RIDGE, 1e-4});
    assert_optimal(*state, self, &ridge, 0);
    assert_close(ridge.coefficients[1], ridge.coefficients[2], 1e-6);
    assert_int_equal(ridge.aliased, 1);
    assert_int_equal(ridge.culprit, 3);
    cv_fit lasso = fit_recipe(*state, self, (cv_recipe){CV_PENALTY_LASSO, NAN, 1, 10});
    assert_optimal(*state, self, &lasso, 1);
    assert_int_equal(fit_recipe(*state, self, (cv_recipe){CV_PENALTY_FIRTH}).aliased, 2);
}

static double cross_validated(cv_work *work, const bench *self, cv_elastic_net net)
{
    double *training = test_doubles(work, self->outcome.rows);
    double sum = 0;
    for (int32_t k = 0; k < net.fold_count; k++) {
        for (int64_t i = 0; i < self->outcome.rows; i++) {
            training[i] = net.fold[i] == k ? 0 : self->weight[i];
        }
        cv_fit fit;
        assert_ok(cv_elastic_net_fit(work, &self->problem, training, &net, &fit));
        sum += log_likelihood(work, self, self->weight, fit.coefficients) -
               log_likelihood(work, self, training, fit.coefficients);
    }
    return sum;
}

static void tuning_finds_the_best_held_out_likelihood(void **state)
{
    int32_t fold[200];
    for (int32_t i = 0; i < 200; i++) {
        fold[i] = i % 4;
    }
    for (int step = 0; step < 2 * FAMILIES; step++) {
        bench *self = make(*state, step / 2, 200, 12, step);
        cv_elastic_net net = {step % 2, NAN, fold, 4};
        cv_fit fit;
        assert_ok(cv_elastic_net_fit(*state, &self->problem, self->weight, &net, &fit));
        assert_optimal(*state, self, &fit, net.alpha);
        net.lambda = fit.lambda;
        double chosen = cross_validated(*state, self, net);
        for (int away = -12; away <= 12; away++) {
            net.lambda = fit.lambda * pow(1e-4, away * 2 / 99.0);
            assert_true(cross_validated(*state, self, net) <= chosen + 1e-4 * fabs(chosen));
        }
    }
}

static double firth_objective(cv_work *work, const bench *self, const double *b)
{
    int64_t size = self->problem.x.columns;
    double *information = test_doubles(work, size * size);
    double value;
    assert_ok(
        cv_problem_evaluate(work, &self->problem, self->weight, b, &value, NULL, information));
    cv_cholesky_factor(information, (int32_t)size, test_array(work, size, sizeof(bool)));
    for (int64_t j = 0; j < size; j++) {
        value += log(information[j * size + j]);
    }
    return value;
}

static void firth_maximises_its_objective_under_separation(void **state)
{
    for (int family = LOGISTIC; family < FAMILIES; family++) {
        bench *self = make(*state, family, 60, 4, 3);
        for (int64_t i = 0; i < 60; i++) {
            cv_matrix_column(&self->problem.x, 2)[i] = i % 3 == 0 && self->outcome.observed[i] == 0;
        }
        double *b = fit_recipe(*state, self, (cv_recipe){CV_PENALTY_FIRTH}).coefficients;
        for (int32_t j = 0; j < self->problem.x.columns; j++) {
            b[j] += 1e-4;
            double above = firth_objective(*state, self, b);
            b[j] -= 2e-4;
            assert_close((above - firth_objective(*state, self, b)) / 2e-4, 0, 1e-5);
            b[j] += 1e-4;
        }
    }
}

/* In a two-by-two table it adds a half to each cell. */
static void firth_gives_the_known_odds_ratio(void **state)
{
    double y[] = {0, 1, 0, 1};
    double x[] = {1, 1, 1, 1, 0, 0, 1, 1};
    double counts[] = {10, 3, 0, 6};
    cv_family family = cv_family_logistic(y);
    bench self = {.problem = {&family, {4, 2, 4, x}}, .weight = counts};
    cv_recipe firth = {CV_PENALTY_FIRTH};
    assert_close(fit_recipe(*state, &self, firth).coefficients[1], log(6.5 / 0.5 * 10.5 / 3.5),
                 1e-7);
    cv_fit fit;
    family = cv_family_linear(y);
    assert_refused(cv_recipe_fit(*state, &firth, &self.problem, NULL, NULL, 0, NULL, &fit),
                   CALIBVAL_BAD_OPTION, "linear");
}

static double aic(cv_work *work, const bench *self, const int32_t *term, const bool *gone)
{
    bool excluded[16];
    int kept = 0;
    for (int32_t j = 0; j < self->problem.x.columns; j++) {
        excluded[j] = term[j] >= 0 && gone[term[j]];
        kept += !excluded[j];
    }
    cv_fit fit;
    assert_ok(cv_newton_fit(work, &self->problem, self->weight, excluded, NULL, &fit));
    double total = cv_total_weight(work, self->weight, self->outcome.rows);
    return 2 * kept + (self->problem.family->quadratic ? total * log(-fit.log_likelihood)
                                                       : -2 * fit.log_likelihood);
}

static void backward_selection_equals_trying_every_removal(void **state)
{
    enum { TERMS = 7 };
    static const int32_t layout[] = {-1, 0, 1, 2, 3, 4, 4, 5, 5, 5, 6};
    bool contains[TERMS * TERMS] = {[6 * TERMS + 2] = true, [6 * TERMS + 3] = true};
    for (int seed = 0; seed < 60; seed++) {
        bench *self = make(*state, seed % FAMILIES, 150, 10, seed);
        const int32_t *term = layout + !self->problem.family->intercept;
        bool gone[TERMS] = {0};
        for (int best = 0; best >= 0;) {
            double lowest = aic(*state, self, term, gone);
            best = -1;
            for (int t = 0; t < TERMS; t++) {
                if (!gone[t] && (gone[6] || !contains[6 * TERMS + t])) {
                    gone[t] = true;
                    double without = aic(*state, self, term, gone);
                    gone[t] = false;
                    best = without < lowest ? t : best;
                    lowest = fmin(lowest, without);
                }
            }
            if (best >= 0) {
                gone[best] = true;
            }
        }
        cv_recipe recipe = {seed < 52 ? CV_PENALTY_NONE : CV_PENALTY_RIDGE,
                            0.1,
                            .backward = true,
                            .term_count = TERMS,
                            .term_of_column = term,
                            .contains = contains};
        cv_fit fit = fit_recipe(*state, self, recipe);
        for (int32_t j = 0; j < self->problem.x.columns; j++) {
            assert_int_equal(fit.left_out[j], term[j] >= 0 && gone[term[j]]);
        }
    }
}

static void leave_one_out_equals_refitting(void **state)
{
    enum { ROWS = 4000 };
    for (int family = LINEAR; family <= LOGISTIC; family++) {
        bench *self = make(*state, family, ROWS, 4, 8);
        double *weight = self->weight;
        double *held_out = test_doubles(*state, ROWS);
        for (int64_t i = 0; i < ROWS; i++) {
            weight[i] = 1 + (i % 5 == 0);
        }
        cv_fit full = fit_recipe(*state, self, (cv_recipe){CV_PENALTY_NONE});
        assert_ok(cv_leave_one_out(*state, &self->problem, weight, &full, held_out));
        int solved = 0;
        for (int64_t i = 0; i < ROWS; i += 19) {
            double own = weight[i];
            double linear;
            cv_fit fit;
            cv_matrix row = cv_matrix_rows(&self->problem.x, i, 1);
            weight[i] = 0;
            assert_ok(cv_newton_fit(*state, &self->problem, weight, NULL, full.coefficients, &fit));
            weight[i] = own;
            cv_matrix_apply(*state, &row, fit.coefficients, NULL, &linear);
            solved += !isnan(held_out[i]);
            assert_close(isnan(held_out[i]) ? linear : held_out[i], linear,
                         family == LINEAR ? 1e-11 : 1e-7);
        }
        assert_true(solved > 190);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(elastic_nets_are_optimal),
        work_test(penalties_cope_with_constant_twin_and_separating_columns),
        work_test(tuning_finds_the_best_held_out_likelihood),
        work_test(firth_maximises_its_objective_under_separation),
        work_test(firth_gives_the_known_odds_ratio),
        work_test(backward_selection_equals_trying_every_removal),
        work_test(leave_one_out_equals_refitting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
