/* The held-out predictions, a row per patient. */
#include "study/fold_tables.h"

#include <math.h>

/* Fills the table's last `count` cells of a column from the given rows of `values`. */
static void write_column(calibval_table *table, const char *name, const double *values,
                         const cv_row *rows, int64_t count)
{
    double *cells = values ? cv_table_number_column(table, name, CALIBVAL_COLUMN_NUMBER) : NULL;
    int64_t first = calibval_table_row_count(table) - count;
    for (int64_t at = 0; cells && at < count; at++) {
        cells[first + at] = isfinite(values[rows[at]]) ? values[rows[at]] : NAN;
    }
}

calibval_status cv_held_out_write(cv_work *work, const cv_cross_validation *self, int32_t repeat,
                                  const cv_held_out *held_out, calibval_result *result)
{
    const cv_cohort *cohort = self->plan->cohort;
    const cv_row *order;
    cv_row *rows;
    int64_t count = 0;
    CV_TRY(cv_dataset_order(work, cohort, &order));
    CV_NEW(&work->arena, rows, cohort->outcome.rows);
    for (int64_t at = 0; at < cohort->outcome.rows; at++) {
        if (held_out->fold[order[at]] >= 0) {
            rows[count++] = order[at];
        }
    }
    calibval_table *table = cv_result_table(result, "predictions");
    for (int32_t h = 0; h < self->learner->horizons.count; h++) {
        cv_predictions predictions = held_out->predictions[h];
        CV_TRY(cv_predictions_complete(work, cohort->outcome.type, cohort->outcome.rows,
                                       &predictions));
        int64_t first = calibval_table_row_count(table);
        cv_table_add_rows(table, count);
        double *horizons = self->learner->horizons.count > 1
                               ? cv_table_number_column(table, "horizon", CALIBVAL_COLUMN_NUMBER)
                               : NULL;
        double *numbers = cv_table_number_column(table, "row", CALIBVAL_COLUMN_INTEGER);
        double *repeats = cv_table_number_column(table, "repeat", CALIBVAL_COLUMN_INTEGER);
        double *folds = cv_table_number_column(table, "fold", CALIBVAL_COLUMN_INTEGER);
        CV_TRY(cv_result_status(result));
        for (int64_t at = 0; at < count; at++) {
            numbers[first + at] = (double)cv_cohort_source(cohort, rows[at]) + 1;
            repeats[first + at] = repeat + 1;
            folds[first + at] = held_out->fold[rows[at]] + 1;
            if (horizons) {
                horizons[first + at] = predictions.horizon;
            }
        }
        write_column(table, "time", cohort->outcome.time, rows, count);
        write_column(table, "observed", cohort->outcome.observed, rows, count);
        write_column(table, "predicted", predictions.predicted, rows, count);
        write_column(table, "linear", predictions.linear, rows, count);
    }
    return cv_result_status(result);
}
