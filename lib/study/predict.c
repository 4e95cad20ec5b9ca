/* A model's predictions for every row. */
#include <math.h>
#include <string.h>

#include "data/values.h"
#include "model/apply.h"
#include "study/job.h"

static calibval_status find_ids(cv_job *job, const cv_column ***ids)
{
    static const char *const taken[] = {"row", "horizon", "predicted", "linear"};
    CV_NEW(&job->work.arena, *ids, job->options.id.count);
    for (int32_t k = 0; k < job->options.id.count; k++) {
        CV_TRY(
            cv_dataset_find(job->dataset, job->options.id.items[k], &(*ids)[k], job->work.error));
        for (int32_t i = 0; i < CV_LENGTH(taken); i++) {
            if (strcmp((*ids)[k]->name, taken[i]) == 0) {
                return CV_FAIL(
                    job->work.error, CALIBVAL_BAD_OPTION,
                    "id: the predictions have a column \"%s\" of their own; rename yours",
                    taken[i]);
            }
        }
    }
    return CALIBVAL_OK;
}

static void write_id(calibval_table *table, const cv_column *column, int64_t row)
{
    if (column->kind == CV_COLUMN_NUMBERS) {
        cv_table_set_number(table, column->name, column->numbers[row]);
    } else if (column->kind == CV_COLUMN_DATES) {
        double day = column->numbers[row];
        cv_label label = cv_value_label(column->kind, isfinite(day) ? day : 0);
        cv_table_set_text(table, column->name, isfinite(day) ? label.text : NULL);
    } else {
        int32_t code = column->codes[row];
        cv_table_set_text(table, column->name, code < 0 ? NULL : column->levels[code]);
    }
}

/* The rows, by patient and then by horizon, with what identifies them. */
static calibval_status write_keys(cv_job *job, const cv_cohort *cohort, const cv_column **ids,
                                  int32_t sets, calibval_table *table)
{
    int64_t total = cohort->outcome.rows * sets;
    if (job->options.id.count == 0) {
        cv_table_add_rows(table, total);
    }
    for (int64_t i = 0; job->options.id.count > 0 && i < total; i++) {
        cv_table_add_row(table);
        cv_table_set_integer(table, "row", 0);
        for (int32_t k = 0; k < job->options.id.count; k++) {
            write_id(table, ids[k], cv_cohort_source(cohort, i / sets));
        }
    }
    double *row = cv_table_number_column(table, "row", CALIBVAL_COLUMN_INTEGER);
    for (int64_t i = 0; row && i < cohort->outcome.rows; i++) {
        for (int32_t h = 0; h < sets; h++) {
            row[i * sets + h] = (double)cv_cohort_source(cohort, i) + 1;
        }
    }
    if (job->options.horizon.count > 0) {
        double *horizon = cv_table_number_column(table, "horizon", CALIBVAL_COLUMN_NUMBER);
        for (int64_t i = 0; horizon && i < total; i++) {
            horizon[i] = job->options.horizon.items[i % sets];
        }
    }
    return cv_result_status(job->result);
}

static void write_values(calibval_table *table, const char *name, const double *values,
                         int64_t rows, int32_t set, int32_t sets)
{
    double *out = cv_table_number_column(table, name, CALIBVAL_COLUMN_NUMBER);
    for (int64_t i = 0; out && i < rows; i++) {
        out[i * sets + set] = isfinite(values[i]) ? values[i] : NAN;
    }
}

static calibval_status write_predictions(cv_work *work, cv_type type, cv_predictions predictions,
                                         int64_t rows, int32_t set, int32_t sets,
                                         calibval_table *table)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_TRY(cv_predictions_complete(work, type, rows, &predictions));
    if (predictions.predicted) {
        write_values(table, "predicted", predictions.predicted, rows, set, sets);
    }
    write_values(table, "linear", predictions.linear, rows, set, sets);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status predict(cv_job *job)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    if (options->missing == CV_MISSING_CHAINED) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "missing chained is for external validation; set missing to drop, mean or "
                       "regression");
    }
    cv_needs needs = {.without_outcome = true};
    cv_cohort cohort;
    const cv_column **ids;
    CV_TRY(cv_model_prepare(work, job->model, options, &needs));
    CV_TRY(find_ids(job, &ids));
    CV_TRY(cv_cohort_create(work, job->dataset, options, &needs, job->result, &cohort));
    int32_t sets = CV_MAX(options->horizon.count, 1);
    cv_predictions *predictions;
    CV_NEW(&work->arena, predictions, sets);
    CV_TRY(cv_model_apply(work, job->model, &cohort, options, predictions));
    calibval_table *table = cv_result_table(job->result, "predictions");
    CV_TRY(write_keys(job, &cohort, ids, sets, table));
    for (int32_t h = 0; h < sets; h++) {
        CV_TRY(write_predictions(work, options->type, predictions[h], cohort.outcome.rows, h, sets,
                                 table));
    }
    if (cv_is_time_to_event(options->type) && options->horizon.count == 0) {
        cv_result_add_note(job->result, "Without a horizon there is no risk, only the linear "
                                        "predictor; set horizon.");
    }
    return CALIBVAL_OK;
}

calibval_status calibval_validator_predict(const calibval_validator *validator,
                                           const calibval_dataset *dataset,
                                           const calibval_model *model, calibval_result **result,
                                           calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, dataset);
    CV_REQUIRE(error, model);
    cv_job job = {.command = CV_PREDICT, .dataset = dataset, .model = model};
    return cv_job_run(validator, &job, predict, result, error);
}
