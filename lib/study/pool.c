/* REML with the Hartung-Knapp interval, on the scale where each measure's interval is formed. */
#include "study/pool.h"

#include <string.h>

#include "base/text.h"
#include "metrics/estimate.h"
#include "numeric/distribution.h"

#define USUALLY_POOLED                                                                             \
    (CV_SET(c_statistic) | CV_SET(c_harrell) | CV_SET(c_uno) | CV_SET(c_wolbers) | CV_SET(auc_t) | \
     CV_SET(oe_ratio) | CV_SET(calibration_slope) | CV_SET(calibration_in_the_large) |             \
     CV_SET(r2) | CV_SET(rmse))

typedef struct studies {
    double *value;
    double *variance;
    int64_t count;
} studies;

/* The weighted mean at one tau^2, with weights w = 1 / (variance + tau^2). */
typedef struct weighted {
    double mean;
    double weight;     /* sum w */
    double squares;    /* sum w^2 */
    double q;          /* sum w (value - mean)^2 */
    double likelihood; /* twice the restricted log-likelihood */
    double slope;      /* its derivative in tau^2 */
} weighted;

static weighted weigh(const studies *self, double tau2)
{
    weighted at = {0};
    for (int64_t i = 0; i < self->count; i++) {
        double w = 1 / (self->variance[i] + tau2);
        at.weight += w;
        at.squares += w * w;
        at.mean += w * self->value[i];
        at.likelihood += log(w);
    }
    at.mean /= at.weight;
    for (int64_t i = 0; i < self->count; i++) {
        double residual = self->value[i] - at.mean;
        double pull = residual / (self->variance[i] + tau2);
        at.q += pull * residual;
        at.slope += pull * pull;
    }
    at.likelihood -= log(at.weight) + at.q;
    at.slope += at.squares / at.weight - at.weight;
    return at;
}

/* The tau^2 between two bounds at which Q falls to `q` or, if that is NaN, the slope to 0. */
static double bisect(const studies *self, double low, double high, double q)
{
    for (int round = 0; round < 200 && high - low > 1e-14 * high; round++) {
        double middle = (low + high) / 2;
        weighted at = weigh(self, middle);
        if (isnan(q) ? at.slope > 0 : at.q > q) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return (low + high) / 2;
}

static double squares_about_first(const studies *self)
{
    double sum = 0;
    for (int64_t i = 1; i < self->count; i++) {
        sum += (self->value[i] - self->value[0]) * (self->value[i] - self->value[0]);
    }
    return sum;
}

/* The restricted likelihood can have several peaks, so each on a halving grid is climbed. */
static double reml_tau2(const studies *self)
{
    double best = 0;
    double best_likelihood = weigh(self, 0).likelihood;
    double high = 4 * squares_about_first(self);
    bool falling = true;
    for (int step = 60; step >= 0 && high > 0; step--) {
        double low = step > 0 ? high / 2 : 0;
        bool rising = weigh(self, low).slope > 0;
        if (rising && falling) {
            double peak = bisect(self, low, high, NAN);
            double likelihood = weigh(self, peak).likelihood;
            if (likelihood > best_likelihood) {
                best = peak;
                best_likelihood = likelihood;
            }
        }
        falling = !rising;
        high = low;
    }
    return best;
}

/* A limit of tau^2 by the Q-profile: where Q equals its chi-squared quantile. */
static double profile_limit(const studies *self, double probability)
{
    double q = cv_chi_squared_quantile(probability, self->count - 1);
    return weigh(self, 0).q <= q ? 0 : bisect(self, 0, squares_about_first(self) / q, q);
}

typedef struct pooled {
    cv_estimate mean;
    double tau2[3]; /* with its lower and upper limits */
    double i2;
    double q;
    double prediction[2];
} pooled;

static pooled pool(const studies *self, cv_scale scale, double ideal, double level)
{
    pooled out = {cv_estimate_withheld("fewer than 2 sites have a standard error"),
                  {NAN, NAN, NAN},
                  NAN,
                  NAN,
                  {NAN, NAN}};
    double k = self->count;
    if (k < 2) {
        return out;
    }
    double tau2 = reml_tau2(self);
    weighted fixed = weigh(self, 0);
    weighted random = weigh(self, tau2);
    double typical = (k - 1) / (fixed.weight - fixed.squares / fixed.weight);
    out.tau2[0] = tau2;
    out.tau2[1] = profile_limit(self, (1 + level) / 2);
    out.tau2[2] = profile_limit(self, (1 - level) / 2);
    out.i2 = 100 * tau2 / (tau2 + typical);
    out.q = fixed.q;

    /* Equal estimates would give Hartung and Knapp's interval no width. */
    double variance = (squares_about_first(self) > 0 ? random.q / (k - 1) : 1) / random.weight;
    out.mean = cv_estimate_of(cv_scale_back(scale, random.mean));
    double se = sqrt(variance) / fabs(cv_scale_derivative(scale, out.mean.estimate));
    cv_estimate_set_error(&out.mean, se, k - 1, scale, ideal, level);
    if (k < 3) {
        out.mean.status = "a prediction interval needs 3 sites";
        return out;
    }
    double reach = cv_t_quantile((1 + level) / 2, k - 2) * sqrt(tau2 + variance);
    double from = cv_scale_back(scale, random.mean - reach);
    double to = cv_scale_back(scale, random.mean + reach);
    out.prediction[0] = fmin(from, to);
    out.prediction[1] = fmax(from, to);
    return out;
}

static void write_pooled(const pooled *self, calibval_table *table)
{
    cv_table_set_number(table, "estimate", self->mean.estimate);
    cv_table_set_number(table, "se", self->mean.se);
    cv_table_set_number(table, "lower", self->mean.lower);
    cv_table_set_number(table, "upper", self->mean.upper);
    cv_table_set_number(table, "p_value", self->mean.p_value);
    cv_table_set_number(table, "tau2", self->tau2[0]);
    cv_table_set_number(table, "tau2_lower", self->tau2[1]);
    cv_table_set_number(table, "tau2_upper", self->tau2[2]);
    cv_table_set_number(table, "i2", self->i2);
    cv_table_set_number(table, "q", self->q);
    cv_table_set_number(table, "prediction_lower", self->prediction[0]);
    cv_table_set_number(table, "prediction_upper", self->prediction[1]);
    cv_table_set_text(table, "status", self->mean.status ? self->mean.status : "ok");
}

/* The columns of the table of sites. Those that it lacks are NULL. */
typedef struct site_columns {
    int64_t rows;
    const char *const *model;
    const double *horizon;
    const char *const *measure;
    const double *estimate;
    const double *se;
    bool *taken;
} site_columns;

static bool same_quantity(const site_columns *self, int64_t a, int64_t b)
{
    return (!self->horizon || !islessgreater(self->horizon[a], self->horizon[b])) &&
           self->measure[b] && strcmp(self->measure[a], self->measure[b]) == 0 &&
           (!self->model || !self->model[a] || !self->model[b] ||
            strcmp(self->model[a], self->model[b]) == 0);
}

/* Gathers the rows that estimate the same as row `first`, and returns how many there are. */
static int64_t gather(const site_columns *self, int64_t first, cv_scale scale, studies *usable)
{
    int64_t found = 0;
    usable->count = 0;
    for (int64_t row = first; row < self->rows; row++) {
        if (self->taken[row] || !same_quantity(self, first, row)) {
            continue;
        }
        self->taken[row] = true;
        found++;
        double value = cv_scale_forward(scale, self->estimate[row]);
        double se = self->se[row] * cv_scale_derivative(scale, self->estimate[row]);
        if (isfinite(value) && isnormal(se * se)) {
            usable->value[usable->count] = value;
            usable->variance[usable->count++] = se * se;
        }
    }
    return found;
}

static calibval_status choose(const cv_texts *names, cv_measure_set *chosen, calibval_error *error)
{
    *chosen = names->count > 0 ? 0 : USUALLY_POOLED;
    for (int32_t i = 0; i < names->count; i++) {
        cv_measure measure;
        if (cv_same_word(names->items[i], "all")) {
            *chosen = ~(cv_measure_set)0;
        } else if (cv_same_word(names->items[i], "default")) {
            *chosen |= USUALLY_POOLED;
        } else {
            CV_TRY(cv_measure_find(names->items[i], &measure, error));
            *chosen |= CV_BIT(measure);
        }
    }
    *chosen &= ~cv_measures_flagged(CV_IS_COUNT | CV_IS_TEST);
    return CALIBVAL_OK;
}

calibval_status cv_pool_sites(cv_work *work, const calibval_table *sites, const cv_options *options,
                              calibval_result *result)
{
    site_columns columns = {
        .rows = calibval_table_row_count(sites),
        .model = calibval_table_texts(sites, calibval_table_find_column(sites, "model")),
        .horizon = calibval_table_numbers(sites, calibval_table_find_column(sites, "horizon")),
        .measure = calibval_table_texts(sites, calibval_table_find_column(sites, "measure")),
        .estimate = calibval_table_numbers(sites, calibval_table_find_column(sites, "estimate")),
        .se = calibval_table_numbers(sites, calibval_table_find_column(sites, "se"))};
    if (!columns.measure || !columns.estimate || !columns.se) {
        return cv_result_status(result);
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    studies usable;
    CV_NEW_ZEROED(&work->arena, columns.taken, columns.rows);
    CV_NEW(&work->arena, usable.value, columns.rows);
    CV_NEW(&work->arena, usable.variance, columns.rows);
    cv_measure_set wanted;
    CV_TRY(choose(&options->measures, &wanted, work->error));
    cv_type type = options->type >= 0 ? options->type : CV_CONTINUOUS;
    for (int64_t row = 0; row < columns.rows; row++) {
        cv_measure measure;
        if (columns.taken[row] || !columns.measure[row] ||
            cv_measure_find(columns.measure[row], &measure, NULL) != CALIBVAL_OK ||
            !(wanted & CV_BIT(measure))) {
            continue;
        }
        const cv_measure_info *info = cv_measure_describe(measure);
        cv_scale scale = cv_measure_scale(measure, type);
        int64_t found = gather(&columns, row, scale, &usable);
        pooled values = pool(&usable, scale, info->ideal, options->level);
        if (usable.count < found && !values.mean.status) {
            values.mean.status = "sites without a standard error are left out";
        }
        calibval_table *table = cv_result_table(result, "pooled");
        cv_table_add_row(table);
        if (columns.model) {
            cv_table_set_text(table, "model", columns.model[row]);
        }
        if (columns.horizon) {
            cv_table_set_number(table, "horizon", columns.horizon[row]);
        }
        cv_table_set_text(table, "measure", info->name);
        cv_table_set_integer(table, "sites", usable.count);
        write_pooled(&values, table);
        CV_TRY(cv_work_poll(work));
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_result_status(result);
}

double cv_newcombe_variance(double c, double patients, double events)
{
    double pairs = events * (patients - events);
    return c * (1 - c) * (1 + (patients / 2 - 1) * ((1 - c) / (2 - c) + c / (1 + c))) / pairs;
}
