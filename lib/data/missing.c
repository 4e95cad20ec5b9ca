#include "data/missing.h"

#include <math.h>

#include "base/result.h"
#include "base/text.h"
#include "numeric/vector.h"

typedef struct gaps {
    const cv_cohort *cohort;
    bool *seen;       /* per column of the dataset */
    bool *finite;     /* the same */
    bool *incomplete; /* per row of the cohort; NULL while none is */
    char summary[600];
    size_t length;
} gaps;

static bool is_missing(const cv_column *column, int64_t row)
{
    return column->numbers ? isnan(column->numbers[row]) : column->codes[row] < 0;
}

static bool may_have_gaps(const cv_work *work, const cv_column *column, int64_t rows)
{
    if (column->numbers) {
        double least;
        double greatest;
        return !cv_vector_kernels_for(work)->range(column->numbers, rows, &least, &greatest);
    }
    int32_t signs = 0;
    for (int64_t i = 0; i < rows; i++) {
        signs |= column->codes[i];
    }
    return signs < 0;
}

static void summarise(gaps *self, const char *name, int64_t count, int64_t first)
{
    const size_t room_for_one = 200;
    if (self->length + room_for_one < sizeof self->summary) {
        self->length +=
            cv_format(self->summary + self->length, room_for_one,
                      "%scolumn \"%.100s\" has %lld, first in row %lld", self->length ? "; " : "",
                      name, (long long)count, (long long)first + 1);
    } else {
        cv_format(self->summary + self->length, sizeof self->summary - self->length, "; and more");
    }
}

static calibval_status count_gaps(cv_work *work, gaps *self, const char *name, bool required,
                                  calibval_result *result)
{
    const cv_cohort *cohort = self->cohort;
    int64_t rows = cohort->outcome.rows;
    const cv_column *column;
    CV_TRY(cv_dataset_find(cohort->dataset, name, &column, work->error));
    int64_t position = column - cv_dataset_column(cohort->dataset, 0);
    if (self->seen[position]) {
        return CALIBVAL_OK;
    }
    self->seen[position] = true;
    if (!may_have_gaps(work, column, calibval_dataset_row_count(cohort->dataset))) {
        self->finite[position] = column->numbers != NULL;
        return CALIBVAL_OK;
    }
    if (required && !self->incomplete) {
        CV_NEW_ZEROED(&work->arena, self->incomplete, rows);
    }
    int64_t count = 0;
    int64_t first = 0;
    for (int64_t i = rows - 1; i >= 0; i--) {
        int64_t row = cv_cohort_source(cohort, i);
        if (is_missing(column, row)) {
            count++;
            first = row;
            if (required) {
                self->incomplete[i] = true;
            }
        }
    }
    if (count > 0 && required) {
        summarise(self, column->name, count, first);
    }
    if (count > 0 && result) {
        calibval_table *table = cv_result_table(result, "missing");
        cv_table_add_row(table);
        cv_table_set_text(table, "column", column->name);
        cv_table_set_integer(table, "missing", (double)count);
        cv_table_set_number(table, "share", (double)count / (double)rows);
    }
    return cv_work_poll(work);
}

static const char *cure(int32_t missing, bool every_row)
{
    if (every_row) {
        return "no row is left without them";
    }
    return missing == CV_MISSING_REFUSE ? "set missing to drop to leave those rows out"
                                        : "only a model's predictors are imputed, so remove those "
                                          "rows or set missing to drop";
}

calibval_status cv_missing_apply(cv_work *work, const cv_options *options, cv_texts complete,
                                 cv_texts imputed, calibval_result *result, cv_cohort *cohort)
{
    int64_t rows = cohort->outcome.rows;
    gaps self = {.cohort = cohort};
    CV_NEW_ZEROED(&work->arena, self.seen, cv_dataset_column_count(cohort->dataset));
    CV_NEW_ZEROED(&work->arena, self.finite, cv_dataset_column_count(cohort->dataset));
    cohort->finite = self.finite;
    for (int32_t i = 0; i < complete.count; i++) {
        CV_TRY(count_gaps(work, &self, complete.items[i], true, result));
    }
    for (int32_t i = 0; i < imputed.count; i++) {
        CV_TRY(count_gaps(work, &self, imputed.items[i], false, result));
    }
    int64_t lost = 0;
    for (int64_t i = 0; self.incomplete && i < rows; i++) {
        lost += self.incomplete[i];
    }
    if (lost == 0) {
        return CALIBVAL_OK;
    }
    if (options->missing != CV_MISSING_DROP || lost == rows) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "values are missing in %lld of %lld rows (%s); %s", (long long)lost,
                       (long long)rows, self.summary, cure(options->missing, lost == rows));
    }
    cv_row *source;
    CV_NEW(&work->arena, source, rows - lost);
    for (int64_t i = 0, kept = 0; i < rows; i++) {
        if (!self.incomplete[i]) {
            source[kept++] = (cv_row)cv_cohort_source(cohort, i);
        }
    }
    cohort->source = source;
    cohort->outcome.rows = rows - lost;
    if (result) {
        cv_result_add_note(result, "Missing values removed %lld of %lld rows (%s).",
                           (long long)lost, (long long)rows, self.summary);
    }
    return CALIBVAL_OK;
}
