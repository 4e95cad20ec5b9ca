#include "study/assess/scored.h"

#include <math.h>

#include "base/own.h"
#include "base/text.h"
#include "model/apply.h"
#include "numeric/vector.h"

static calibval_status check_options(const calibval_model *model, const cv_options *options,
                                     calibval_error *error)
{
    int32_t columns = options->prediction.count;
    int32_t horizons = CV_MAX(options->horizon.count, 1);
    if (!model && columns == 0) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "set prediction to the column of predictions, or give a model");
    }
    if (columns % horizons != 0) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "prediction has %d column%s for %d horizons; a risk is by one horizon, so "
                       "give each model a column per horizon",
                       columns, columns == 1 ? "" : "s", horizons);
    }
    if (columns / horizons + (model != NULL) > CV_MAX_MODELS) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT, "at most %d models are compared at once",
                       CV_MAX_MODELS);
    }
    const struct {
        bool holds;
        const char *why;
    } conflicts[] = {
        {options->prediction_scale != CV_SCALE_RISK && columns == 0,
         "prediction_scale is for the columns in prediction, not for a model"},
        {options->prediction_scale != CV_SCALE_RISK && options->type == CV_CONTINUOUS,
         "prediction_scale is for risks, but the outcome is continuous"},
        {options->test && options->type == CV_CONTINUOUS,
         "test is for the decision curve, which a continuous outcome lacks"},
        {options->test && cv_is_time_to_event(options->type) && options->horizon.count == 0,
         "test is for the decision curve, which needs a horizon"},
        {options->interval != CV_INTERVAL_BOOTSTRAP &&
             (CV_GIVEN(options, resamples) || options->resample_counts),
         "resamples are drawn only for bootstrap intervals; set interval to bootstrap"},
        {CV_GIVEN(options, test_harm) && !options->test, "test_harm needs test, a yes/no column"},
        {options->encounter && options->reduce < 0,
         "encounter needs reduce: first, last or highest; to keep all rows, set cluster instead"},
        {options->reduce >= 0 && !options->encounter && !options->cluster,
         "reduce needs encounter, the column that groups the repeated scores"}};
    for (int32_t i = 0; i < CV_LENGTH(conflicts); i++) {
        if (conflicts[i].holds) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION, "%s", conflicts[i].why);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status list_needs(cv_work *work, const cv_options *options, const cv_texts *also,
                                  cv_needs *needs)
{
    bool by_date = options->reduce == CV_REDUCE_FIRST || options->reduce == CV_REDUCE_LAST;
    const char *roles[] = {options->test, options->encounter, by_date ? options->date : NULL};
    const cv_texts lists[] = {
        options->prediction, *also, {roles, CV_LENGTH(roles)}, needs->complete};
    cv_texts complete = {0};
    CV_NEW(&work->arena, complete.items,
           lists[0].count + lists[1].count + lists[2].count + lists[3].count);
    for (int32_t list = 0; list < CV_LENGTH(lists); list++) {
        for (int32_t i = 0; i < lists[list].count; i++) {
            if (lists[list].items[i]) {
                complete.items[complete.count++] = lists[list].items[i];
            }
        }
    }
    needs->complete = complete;
    needs->thinned_later = options->reduce >= 0;
    return CALIBVAL_OK;
}

/* Of the rows whose value is outside the range, the first in the dataset. */
static int64_t first_outside(const cv_cohort *cohort, const double *values, double most)
{
    int64_t first = -1;
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        if ((values[i] < 0 || values[i] > most) &&
            (first < 0 || cv_cohort_source(cohort, i) < cv_cohort_source(cohort, first))) {
            first = i;
        }
    }
    return first;
}

static calibval_status check_risks(cv_work *work, const cv_cohort *cohort, const char *column,
                                   const double *values, double most)
{
    double least;
    double greatest;
    cv_vector_kernels_for(work)->range(values, cohort->outcome.rows, &least, &greatest);
    if (least >= 0 && greatest <= most) {
        return CALIBVAL_OK;
    }
    int64_t row = first_outside(cohort, values, most);
    return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                   "column \"%s\", row %lld: %s is not between 0 and %g; if these are %s", column,
                   (long long)cv_cohort_source(cohort, row) + 1, cv_number(values[row]).text, most,
                   least >= 0 && greatest <= 100 ? "percentages, set prediction_scale to percent"
                                                 : "log odds, set prediction_scale to logit");
}

static calibval_status read_predictions(cv_work *work, const cv_cohort *cohort, const char *column,
                                        int32_t scale, cv_predictions *predictions)
{
    const cv_outcome *outcome = &cohort->outcome;
    const double *values;
    CV_TRY(cv_cohort_numbers(work, cohort, column, &values));
    if (outcome->type == CV_BINARY && scale == CV_SCALE_LOGIT) {
        predictions->linear = values;
        return CALIBVAL_OK;
    }
    predictions->predicted = values;
    if (outcome->type == CV_CONTINUOUS || (outcome->time && isnan(predictions->horizon))) {
        return CALIBVAL_OK;
    }
    if (scale != CV_SCALE_LOGIT) {
        CV_TRY(check_risks(work, cohort, column, values, scale == CV_SCALE_PERCENT ? 100 : 1));
    }
    if (scale == CV_SCALE_RISK) {
        return CALIBVAL_OK;
    }
    double *risks;
    CV_NEW(&work->arena, risks, outcome->rows);
    predictions->predicted = risks;
    if (scale == CV_SCALE_LOGIT) {
        cv_vector_kernels_for(work)->expit(values, outcome->rows, risks);
        return CALIBVAL_OK;
    }
    /* 5.6 / 100 is not the double nearest to 0.056, and a risk must meet an equal threshold. */
    for (int64_t i = 0; i < outcome->rows; i++) {
        double digits = nearbyint(values[i] * 1e10);
        risks[i] = digits / 1e10 == values[i] ? digits / 1e12 : values[i] / 100;
    }
    return CALIBVAL_OK;
}

static calibval_status read_test(cv_work *work, const char *column, cv_scored *scored)
{
    const cv_cohort *cohort = &scored->cohort;
    CV_TRY(cv_cohort_numbers(work, cohort, column, &scored->test));
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        if (scored->test[i] != 0 && scored->test[i] != 1) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\", row %lld: %s is no test result; use 0/1, yes/no or "
                           "true/false",
                           column, (long long)cv_cohort_source(cohort, i) + 1,
                           cv_number(scored->test[i]).text);
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_scored_read(cv_work *work, const calibval_dataset *dataset,
                               const calibval_model *model, cv_options *options,
                               const cv_texts *also, calibval_result *result, cv_scored *scored)
{
    cv_needs needs = {0};
    if (model) {
        CV_TRY(cv_model_prepare(work, model, options, &needs));
    }
    CV_TRY(check_options(model, options, work->error));
    CV_TRY(list_needs(work, options, also, &needs));
    int32_t horizons = CV_MAX(options->horizon.count, 1);
    int32_t own = model ? horizons : 0;
    int32_t sets = own + options->prediction.count;
    *scored = (cv_scored){.models.count = sets / horizons, .horizon_count = horizons};
    CV_TRY(cv_cohort_create(work, dataset, options, &needs, result, &scored->cohort));
    CV_NEW(&work->arena, scored->models.items, scored->models.count);
    CV_NEW(&work->arena, scored->predictions, sets);
    for (int32_t i = sets - 1; i >= 0; i--) {
        const char *column = i < own ? "model" : options->prediction.items[i - own];
        scored->models.items[i / horizons] = column;
        scored->predictions[i] = (cv_predictions){
            .horizon = options->horizon.count > 0 ? options->horizon.items[i % horizons] : NAN};
    }
    for (int32_t i = own; i < sets; i++) {
        CV_TRY(read_predictions(work, &scored->cohort, options->prediction.items[i - own],
                                options->prediction_scale, &scored->predictions[i]));
    }
    return options->test ? read_test(work, options->test, scored) : CALIBVAL_OK;
}

calibval_status cv_scored_create(cv_work *work, const calibval_dataset *dataset,
                                 const calibval_model *model, cv_options *options,
                                 const cv_texts *also, calibval_result *result, cv_scored *scored)
{
    CV_TRY(cv_scored_read(work, dataset, model, options, also, result, scored));
    if (model) {
        CV_TRY(cv_model_apply(work, model, &scored->cohort, options, scored->predictions));
    }
    const int32_t *imputation = NULL;
    return cv_scored_reduce(work, options, &imputation, result, scored);
}

calibval_status cv_scored_subset(cv_work *work, const cv_scored *scored, const cv_row *rows,
                                 int64_t count, cv_scored *subset)
{
    cv_scored taken = *scored;
    int32_t sets = scored->models.count * scored->horizon_count;
    taken.grids = NULL;
    CV_TRY(cv_cohort_subset(work, &scored->cohort, rows, count, &taken.cohort));
    CV_TRY(cv_take_numbers(work, rows, count, &taken.test));
    CV_OWN(&work->arena, taken.predictions, sets);
    for (int32_t i = 0; i < sets; i++) {
        CV_TRY(cv_take_numbers(work, rows, count, &taken.predictions[i].predicted));
        CV_TRY(cv_take_numbers(work, rows, count, &taken.predictions[i].linear));
    }
    *subset = taken;
    return CALIBVAL_OK;
}
