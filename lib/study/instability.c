#include "study/instability.h"

#include <math.h>

#include "fit/family.h"
#include "numeric/distribution.h"
#include "plan/folds.h"

enum { BANDS = 20 };

typedef struct patient {
    double predicted;
    double mean;
    double sd;
    double lower;
    double upper;
    double error;
} patient;

calibval_table *cv_optimism_row(const cv_optimism *optimism, const cv_optimism_horizon *horizon,
                                calibval_result *result, const char *table)
{
    calibval_table *found = cv_result_table(result, table);
    cv_table_add_row(found);
    if (optimism->learner->horizons.count > 1) {
        cv_table_set_number(found, "horizon", horizon->apparent.horizon);
    }
    return found;
}

static double deviation(double sum, double squares, double count)
{
    return sqrt(fmax(squares - sum * sum / count, 0) / (count - 1));
}

static double from_linear(cv_type type, double linear)
{
    return type == CV_BINARY       ? cv_expit(linear)
           : type == CV_CONTINUOUS ? linear
                                   : -expm1(-exp(linear));
}

/* The interval takes the linear predictor to be normal over the models, or else the prediction,
 * and stays within what they gave. */
static patient describe(const cv_optimism_horizon *horizon, int64_t at, double z)
{
    const cv_sample *apparent = &horizon->apparent;
    const cv_spread_row *sum = &horizon->spread.sums[at];
    double models = (double)horizon->spread.models;
    patient one = {.predicted = apparent->predicted[at],
                   .mean = apparent->predicted[at] + sum->moves / models,
                   .sd = deviation(sum->moves, sum->squares, models),
                   .error = sum->distances / models};
    double centre = apparent->linear[at] + sum->linear_moves / models;
    double reach = z * deviation(sum->linear_moves, sum->linear_squares, models);
    bool finite = isfinite(centre + reach);
    one.lower =
        fmax(finite ? from_linear(apparent->outcome.type, centre - reach) : one.mean - z * one.sd,
             sum->least);
    one.upper =
        fmin(finite ? from_linear(apparent->outcome.type, centre + reach) : one.mean + z * one.sd,
             sum->greatest);
    return one;
}

/* Bands hold about equal weight, and tied predictions stay together. Returns the overall error. */
static double write_bands(const cv_work *work, const cv_optimism *optimism,
                          const cv_optimism_horizon *horizon, double z, calibval_result *result)
{
    const cv_sample *apparent = &horizon->apparent;
    int64_t rows = apparent->outcome.rows;
    double total = cv_total_weight(work, apparent->outcome.weight, rows);
    double bands = fmin(BANDS, fmax(floor(total / 20), 1));
    double passed = 0;
    double error = 0;
    for (int64_t position = 0; position < rows;) {
        double end = (floor(passed * bands / total + 0.5) + 1) * total / bands;
        double weight = 0;
        double last = NAN;
        patient sum = {0};
        for (; position < rows; position++) {
            int64_t at = cv_sample_ranked(apparent, position);
            if (passed + weight >= end && apparent->score[at] != last) {
                break;
            }
            patient one = describe(horizon, at, z);
            double own = cv_sample_weight(apparent, at);
            sum.predicted += own * one.predicted;
            sum.lower += own * one.lower;
            sum.upper += own * one.upper;
            sum.error += own * one.error;
            weight += own;
            last = apparent->score[at];
        }
        passed += weight;
        error += sum.error;
        calibval_table *table = cv_optimism_row(optimism, horizon, result, "instability");
        cv_table_set_integer(table, "n", round(weight));
        cv_table_set_number(table, "predicted", sum.predicted / weight);
        cv_table_set_number(table, "lower", sum.lower / weight);
        cv_table_set_number(table, "upper", sum.upper / weight);
        cv_table_set_number(table, "mean_absolute_error", sum.error / weight);
    }
    return error / total;
}

calibval_status cv_instability_write(cv_work *work, const cv_optimism *optimism,
                                     const cv_optimism_horizon *horizon, const cv_options *options,
                                     calibval_result *result)
{
    bool known = horizon->spread.models > 1;
    double z = cv_normal_quantile((1 + options->level) / 2);
    cv_estimate overall = known ? cv_estimate_of(write_bands(work, optimism, horizon, z, result))
                                : cv_estimate_withheld("too few resamples gave a risk");
    calibval_table *table = cv_optimism_row(optimism, horizon, result, "measures");
    cv_table_set_text(table, "measure", "instability_mape");
    cv_estimate_write(&overall, table);
    cv_table_set_integer(table, "resamples_used", (double)horizon->spread.models);
    if (!known || !options->keep_predictions) {
        return CALIBVAL_OK;
    }
    const cv_cohort *cohort = optimism->learner->cohort;
    const cv_row *order;
    CV_TRY(cv_dataset_order(work, cohort, &order));
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        int64_t row = order ? order[i] : i;
        int64_t at = horizon->apparent_at[row];
        patient one = describe(horizon, at, z);
        table = cv_optimism_row(optimism, horizon, result, "instability_rows");
        cv_table_set_integer(table, "row", (double)cv_cohort_source(cohort, row) + 1);
        cv_table_set_number(table, "predicted", one.predicted);
        cv_table_set_number(table, "mean", one.mean);
        cv_table_set_number(table, "sd", one.sd);
        cv_table_set_number(table, "lower", one.lower);
        cv_table_set_number(table, "upper", one.upper);
        cv_table_set_number(table, "minimum", horizon->spread.sums[at].least);
        cv_table_set_number(table, "maximum", horizon->spread.sums[at].greatest);
        cv_table_set_number(table, "mean_absolute_error", one.error);
    }
    return CALIBVAL_OK;
}
