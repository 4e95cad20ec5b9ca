#include "study/populations/rubin.h"

#include <string.h>

#include "base/text.h"
#include "numeric/distribution.h"
#include "numeric/quantile.h"

void cv_rubin_add(cv_rubin *self, double value, double variance)
{
    double step = value - self->mean;
    self->count++;
    self->mean += step / self->count;
    self->squares += step * (value - self->mean);
    self->within += (variance - self->within) / self->count;
}

/* (1 + 1/m) B, where B is the variance between the m imputations. */
static double between(const cv_rubin *self)
{
    return self->count > 1 ? (1 + 1 / self->count) * self->squares / (self->count - 1) : 0;
}

double cv_rubin_variance(const cv_rubin *self, double complete_degrees, double *degrees)
{
    double total = self->within + between(self);
    double share = between(self) / total;
    *degrees = complete_degrees;
    if (share > 0) {
        double observed = complete_degrees * (1 - 2 / (complete_degrees + 3)) * (1 - share);
        *degrees = 1 / (share * share / (self->count - 1) + (observed > 0 ? 1 / observed : 0));
    }
    return total;
}

/* One row of the same table in every imputation. */
typedef struct pooling {
    const cv_imputed *imputed;
    const calibval_table **tables;
    calibval_table *pooled;
    int64_t row;
    double *estimate; /* these three have room for a value per imputation */
    double *lower;
    double *upper;
} pooling;

static void read_cells(const pooling *self, const char *column, double *values)
{
    for (int32_t i = 0; i < self->imputed->count; i++) {
        values[i] = cv_table_number(self->tables[i], column, self->row);
    }
}

/* Whether the scale has a finite place for every value that is there. */
static bool fits(const pooling *self, cv_scale scale, const double *values)
{
    for (int32_t i = 0; i < self->imputed->count; i++) {
        if (!isnan(values[i]) && !isfinite(cv_scale_forward(scale, values[i]))) {
            return false;
        }
    }
    return true;
}

/* Numbers are averaged, and text is the first imputation's, bar a status that is not ok. */
static void average_cells(const pooling *self)
{
    const calibval_table *first = self->tables[0];
    cv_table_copy_cells(self->pooled, first, self->row);
    for (int32_t column = 0; column < calibval_table_column_count(first); column++) {
        const char *name = calibval_table_column_name(first, column);
        if (calibval_table_column_kind(first, column) != CALIBVAL_COLUMN_TEXT) {
            cv_rubin values = {0};
            read_cells(self, name, self->estimate);
            for (int32_t i = 0; i < self->imputed->count; i++) {
                cv_rubin_add(&values, self->estimate[i], 0);
            }
            if (values.squares != 0) {
                cv_table_set_number(self->pooled, name, values.mean);
            }
        }
    }
    for (int32_t i = self->imputed->count - 1; i >= 0; i--) {
        const char *status = cv_table_text(self->tables[i], "status", self->row);
        if (status && strcmp(status, "ok") != 0) {
            cv_table_set_text(self->pooled, "status", status);
        }
    }
}

/* A column that has limits and no standard error. Each side's reach gives the variance within an
 * imputation, so that a skewed interval stays skewed. */
static void pool_band(const pooling *self, const char *column, const char *lower, const char *upper,
                      cv_scale natural)
{
    const cv_imputed *imputed = self->imputed;
    read_cells(self, column, self->estimate);
    read_cells(self, lower, self->lower);
    read_cells(self, upper, self->upper);
    cv_scale scale = fits(self, natural, self->estimate) && fits(self, natural, self->lower) &&
                             fits(self, natural, self->upper)
                         ? natural
                         : CV_ON_PLAIN;
    double critical = cv_critical_value(imputed->level, imputed->degrees);
    for (int side = -1; side <= 1; side += 2) {
        const double *limits = side < 0 ? self->lower : self->upper;
        cv_rubin values = {0};
        for (int32_t i = 0; i < imputed->count; i++) {
            double centre = cv_scale_forward(scale, self->estimate[i]);
            cv_rubin_add(&values, centre,
                         pow((cv_scale_forward(scale, limits[i]) - centre) / critical, 2));
        }
        double degrees;
        double se = sqrt(cv_rubin_variance(&values, imputed->degrees, &degrees));
        double limit = cv_scale_back(
            scale, values.mean + side * cv_critical_value(imputed->level, degrees) * se);
        if (natural == CV_ON_LOGIT && !isnan(limit)) {
            limit = fmin(fmax(limit, 0), 1);
        }
        cv_table_set_number(self->pooled, side < 0 ? lower : upper, limit);
        if (values.squares > 0) {
            cv_table_set_number(self->pooled, column, cv_scale_back(scale, values.mean));
        }
    }
}

static void pool_bands(const pooling *self)
{
    const calibval_table *first = self->tables[0];
    if (calibval_table_find_column(first, "lower") >= 0) {
        pool_band(self, "observed", "lower", "upper",
                  self->imputed->type == CV_CONTINUOUS ? CV_ON_PLAIN : CV_ON_LOGIT);
    }
    for (int32_t column = 0; column < calibval_table_column_count(first); column++) {
        const char *name = calibval_table_column_name(first, column);
        const char *suffix = strrchr(name, '_');
        if (suffix && strcmp(suffix, "_lower") == 0) {
            char stem[64];
            char upper[72];
            cv_format(stem, sizeof stem, "%.*s", (int)(suffix - name), name);
            cv_format(upper, sizeof upper, "%s_upper", stem);
            bool share = !strstr(stem, "net_benefit") && !strstr(stem, "interventions_avoided");
            pool_band(self, stem, name, upper, share ? CV_ON_LOGIT : CV_ON_PLAIN);
        }
    }
}

static void pool_estimate(const pooling *self, cv_scale natural, double ideal, bool is_loss)
{
    const cv_imputed *imputed = self->imputed;
    double *se = self->lower;
    read_cells(self, "estimate", self->estimate);
    read_cells(self, "se", se);
    cv_scale scale = fits(self, natural, self->estimate) ? natural : CV_ON_PLAIN;
    cv_rubin values = {0};
    for (int32_t i = 0; i < imputed->count; i++) {
        cv_rubin_add(&values, cv_scale_forward(scale, self->estimate[i]),
                     pow(se[i] * cv_scale_derivative(scale, self->estimate[i]), 2));
    }
    double degrees;
    double total = cv_rubin_variance(&values, imputed->degrees, &degrees);
    double value = cv_scale_back(scale, values.mean);
    if (values.squares == 0 || isnan(total)) {
        cv_table_set_number(self->pooled, "estimate",
                            values.squares == 0 ? self->estimate[0] : value);
    } else {
        cv_estimate pooled = cv_estimate_of(value);
        cv_estimate_set_error(&pooled, sqrt(total) / fabs(cv_scale_derivative(scale, value)),
                              degrees, scale, ideal, imputed->level);
        if (is_loss && pooled.lower < 0) {
            pooled.lower = 0;
        }
        cv_estimate_write(&pooled, self->pooled);
    }
    cv_table_set_number(self->pooled, "missing_information", between(&values) / total);
}

/* A z has variance 1 in each imputation. A chi-squared test gets its median p-value. */
static calibval_status pool_test(cv_work *work, const pooling *self, cv_measure measure)
{
    const double half = 0.5;
    double p_value;
    cv_rubin values = {0};
    read_cells(self, "estimate", self->estimate);
    read_cells(self, "p_value", self->lower);
    for (int32_t i = 0; i < self->imputed->count; i++) {
        if (isnan(self->lower[i])) {
            return CALIBVAL_OK;
        }
        cv_rubin_add(&values, self->estimate[i], 1);
    }
    if (measure == CV_M_spiegelhalter_z) {
        double degrees;
        double z = values.mean / sqrt(cv_rubin_variance(&values, self->imputed->degrees, &degrees));
        cv_table_set_number(self->pooled, "estimate", z);
        p_value = 2 * cv_t_cdf(-fabs(z), degrees);
    } else {
        CV_TRY(cv_quantiles(work, self->lower, NULL, self->imputed->count, &half, 1, &p_value));
    }
    cv_table_set_number(self->pooled, "p_value", p_value);
    return CALIBVAL_OK;
}

static calibval_status pool_measure(cv_work *work, const pooling *self)
{
    cv_measure measure;
    CV_TRY(cv_measure_find(cv_table_text(self->tables[0], "measure", self->row), &measure,
                           work->error));
    const cv_measure_info *info = cv_measure_describe(measure);
    if (info->flags & CV_IS_TEST) {
        return pool_test(work, self, measure);
    }
    if (!(info->flags & CV_IS_COUNT)) {
        pool_estimate(self, cv_measure_scale(measure, self->imputed->type), info->ideal,
                      info->flags & CV_IS_LOSS);
    }
    return CALIBVAL_OK;
}

/* These have points that depend on the data and no interval, so the stack as one sample gives
 * their mean. */
static bool is_read_from_stack(const char *name)
{
    return strcmp(name, "roc_curve") == 0 || strcmp(name, "distribution") == 0;
}

static void copy_from_stack(const cv_imputed *imputed, const char *name, calibval_result *result)
{
    const calibval_table *stacked = calibval_result_find_table(imputed->stacked, name);
    for (int64_t row = 0; row < calibval_table_row_count(stacked); row++) {
        calibval_table *table = cv_result_table(result, name);
        double count = cv_table_number(stacked, "count", row);
        cv_table_add_row(table);
        cv_table_copy_cells(table, stacked, row);
        if (!isnan(count)) {
            cv_table_set_number(table, "count", count / imputed->count);
        }
    }
}

/* Whether the rows of a table mean the same in every imputation. */
static bool rows_agree(const pooling *self)
{
    static const char *const keys[] = {"horizon", "group", "threshold", "time"};
    const calibval_table *first = self->tables[0];
    int64_t rows = calibval_table_row_count(first);
    for (int32_t i = 1; i < self->imputed->count; i++) {
        bool agree = calibval_table_row_count(self->tables[i]) == rows;
        for (int64_t row = 0; agree && row < rows; row++) {
            for (int key = 0; key < CV_LENGTH(keys); key++) {
                agree &= !islessgreater(cv_table_number(first, keys[key], row),
                                        cv_table_number(self->tables[i], keys[key], row));
            }
        }
        if (!agree) {
            return false;
        }
    }
    return true;
}

static calibval_status pool_table(cv_work *work, pooling *self, const char *name,
                                  calibval_result *result)
{
    for (int32_t i = 0; i < self->imputed->count; i++) {
        self->tables[i] = calibval_result_find_table(self->imputed->results[i], name);
    }
    if (!rows_agree(self)) {
        cv_result_add_note(
            result, "The table %s is left out: its rows differ between the imputations.", name);
        return CALIBVAL_OK;
    }
    self->pooled = cv_result_table(result, name);
    for (self->row = 0; self->row < calibval_table_row_count(self->tables[0]); self->row++) {
        cv_table_add_row(self->pooled);
        average_cells(self);
        if (strcmp(name, "measures") == 0) {
            CV_TRY(pool_measure(work, self));
        } else if (calibval_table_find_column(self->tables[0], "estimate") >= 0) {
            pool_estimate(self, CV_ON_PLAIN, 0, false);
        } else {
            pool_bands(self);
        }
    }
    return cv_work_poll(work);
}

calibval_status cv_rubin_pool_results(cv_work *work, const cv_imputed *imputed,
                                      calibval_result *result)
{
    pooling self = {imputed};
    CV_NEW(&work->arena, self.tables, imputed->count);
    CV_NEW(&work->arena, self.estimate, imputed->count);
    CV_NEW(&work->arena, self.lower, imputed->count);
    CV_NEW(&work->arena, self.upper, imputed->count);
    const calibval_result *first = imputed->results[0];
    for (int32_t i = 0; i < calibval_result_table_count(first); i++) {
        const char *name = calibval_table_name(calibval_result_table(first, i));
        if (is_read_from_stack(name)) {
            copy_from_stack(imputed, name, result);
        } else {
            CV_TRY(pool_table(work, &self, name, result));
        }
    }
    for (int32_t i = 0; i < imputed->count; i++) {
        cv_result_copy_notes(result, imputed->results[i]);
    }
    return cv_result_status(result);
}
