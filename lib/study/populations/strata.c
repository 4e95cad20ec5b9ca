#include "study/populations/strata.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "numeric/sort.h"

/* The stratum's rows in ascending order. */
static calibval_status stratum_rows(cv_work *work, const cv_strata *self, int64_t stratum,
                                    const cv_row **rows, int64_t *count)
{
    const cv_partition *partition = &self->partition;
    *rows = partition->rows + partition->start[stratum];
    *count = partition->start[stratum + self->span] - partition->start[stratum];
    if (self->span > 1) {
        double *positions;
        cv_row *order;
        CV_NEW(&work->arena, positions, *count);
        CV_NEW(&work->arena, order, *count);
        for (int64_t i = 0; i < *count; i++) {
            positions[i] = (*rows)[i];
        }
        CV_TRY(cv_sort_order(work, positions, *count, order, NULL));
        for (int64_t i = 0; i < *count; i++) {
            order[i] = (*rows)[order[i]];
        }
        *rows = order;
    }
    return CALIBVAL_OK;
}

/* Counts patients and events, as means over the imputations. Sampling weights add no patients. */
static void count_patients(const cv_population *part, double minimum, cv_stratum *stratum)
{
    const cv_outcome *outcome = &part->scored.cohort.outcome;
    double needed = minimum * part->imputations;
    double patients = 0;
    double events = 0;
    double enough_from = outcome->type == CV_CONTINUOUS || needed == 0 ? -INFINITY : INFINITY;
    for (int64_t row = 0; row < outcome->rows; row++) {
        double copies = outcome->weight && !outcome->sampling_weights ? outcome->weight[row] : 1;
        patients += copies;
        events += outcome->observed[row] == 1 ? copies : 0;
        if (events >= needed && enough_from == INFINITY) {
            enough_from = outcome->time ? outcome->time[row] : -INFINITY;
        }
    }
    bool shown = false;
    for (int32_t i = 0; i < part->scored.horizon_count; i++) {
        shown |= !(part->scored.predictions[i].horizon < enough_from);
    }
    stratum->patients = patients / part->imputations;
    stratum->shown_from = shown && patients >= needed ? enough_from : INFINITY;
}

/* A stratum whose members are imputed can be empty in some imputations. */
static calibval_status is_in_every_imputation(cv_work *work, const cv_population *part, bool *is)
{
    cv_partition imputations;
    CV_TRY(cv_partition_create(work, part->imputation, part->scored.cohort.outcome.rows,
                               part->imputations, &imputations));
    *is = true;
    for (int32_t i = 0; i < imputations.count; i++) {
        *is &= cv_partition_size(&imputations, i) > 0;
    }
    return CALIBVAL_OK;
}

static calibval_status assess_stratum(void *context, cv_work *work, int64_t task, void **output)
{
    (void)output;
    const cv_strata *self = context;
    cv_stratum *stratum = &self->strata[task];
    const cv_row *rows;
    int64_t count;
    CV_TRY(stratum_rows(work, self, task, &rows, &count));
    if (count == 0) {
        return CALIBVAL_OK;
    }
    cv_population part;
    bool whole = true;
    CV_TRY(cv_population_subset(work, self->population, rows, count, &part));
    if (part.imputation) {
        CV_TRY(is_in_every_imputation(work, &part, &whole));
    }
    if (whole) {
        count_patients(&part, self->options->minimum_count, stratum);
    }
    if (!whole || (stratum->shown_from == INFINITY && !self->assess_suppressed)) {
        return CALIBVAL_OK;
    }
    cv_options options = *self->options;
    CV_TRY(cv_outcome_degrees(work, &part.scored.cohort.outcome, &stratum->degrees));
    CV_TRY(cv_result_create(&stratum->result));
    return cv_population_assess(work, &part, &options,
                                self->curve_prefix ? CV_WITH_CURVES : CV_MEASURES_ONLY,
                                &stratum->values, stratum->result);
}

bool cv_stratum_shows(const cv_stratum *stratum, const calibval_table *table, int64_t row)
{
    return stratum->shown_from == -INFINITY ||
           (stratum->shown_from < INFINITY &&
            !(cv_table_number(table, "horizon", row) < stratum->shown_from));
}

void cv_strata_name_measure(const cv_strata *self, int64_t row, calibval_table *table)
{
    if (calibval_table_find_column(self->layout, "model") >= 0) {
        cv_table_set_text(table, "model", cv_table_text(self->layout, "model", row));
    }
    if (calibval_table_find_column(self->layout, "horizon") >= 0) {
        cv_table_set_number(table, "horizon", cv_table_number(self->layout, "horizon", row));
    }
    cv_table_set_text(table, "measure", cv_table_text(self->layout, "measure", row));
}

static void add_measures(const cv_strata *self, int32_t index)
{
    const cv_stratum *stratum = &self->strata[index];
    const calibval_table *measures = calibval_result_find_table(stratum->result, "measures");
    calibval_table *table = cv_result_table(self->result, self->table);

    /* The status is the same whichever count is short, so that it tells nothing. */
    char why[80];
    cv_format(why, sizeof why, "suppressed: fewer than %lld patients or events",
              (long long)CV_MAX(self->options->minimum_count, 1));
    cv_estimate suppressed = cv_estimate_withheld(why);
    for (int64_t row = 0; row < stratum->values.rows; row++) {
        cv_table_add_row(table);
        self->label(self, index, table);
        if (cv_stratum_shows(stratum, self->layout, row)) {
            cv_table_copy_cells(table, measures, row);
        } else {
            cv_strata_name_measure(self, row, table);
            cv_estimate_write(&suppressed, table);
        }
    }
}

static void add_curves(const cv_strata *self, int32_t index)
{
    const cv_stratum *stratum = &self->strata[index];
    for (int32_t i = 0; i < calibval_result_table_count(stratum->result); i++) {
        const calibval_table *source = calibval_result_table(stratum->result, i);
        if (strcmp(calibval_table_name(source), "measures") == 0) {
            continue;
        }
        char name[80];
        cv_format(name, sizeof name, "%s%s", self->curve_prefix, calibval_table_name(source));
        calibval_table *table = cv_result_table(self->result, name);
        for (int64_t row = 0; row < calibval_table_row_count(source); row++) {
            if (cv_stratum_shows(stratum, source, row)) {
                cv_table_add_row(table);
                self->label(self, index, table);
                cv_table_copy_cells(table, source, row);
            }
        }
    }
}

/* Passes on the notes that the whole population lacks. */
static void add_notes(const cv_strata *self, int32_t index)
{
    const calibval_result *source = self->strata[index].result;
    for (int32_t i = 0; i < calibval_result_note_count(source); i++) {
        const char *note = calibval_result_note(source, i);
        bool known = false;
        for (int32_t j = 0; !known && j < calibval_result_note_count(self->result); j++) {
            known = strcmp(note, calibval_result_note(self->result, j)) == 0;
        }
        if (!known) {
            cv_result_add_note(self->result, "For %s %s: %s", self->kind, self->names[index], note);
        }
    }
}

static calibval_status add_stratum(void *context, cv_work *work, int64_t task, void *output)
{
    (void)work;
    (void)output;
    const cv_strata *self = context;
    cv_stratum *stratum = &self->strata[task];
    add_measures(self, (int32_t)task);
    if (stratum->shown_from < INFINITY && self->curve_prefix) {
        add_curves(self, (int32_t)task);
    }
    /* A note has no horizon, and could speak of one that is suppressed. */
    bool all_shown = true;
    for (int64_t row = 0; row < stratum->values.rows; row++) {
        all_shown &= cv_stratum_shows(stratum, self->layout, row);
    }
    if (all_shown) {
        add_notes(self, (int32_t)task);
    }
    calibval_result_free(stratum->result);
    stratum->result = NULL;
    return cv_result_status(self->result);
}

calibval_status cv_strata_assess(cv_work *work, cv_strata *self)
{
    self->layout = calibval_result_find_table(self->result, "measures");
    self->count = self->partition.count - self->span + 1;
    int64_t rows = CV_MAX(calibval_table_row_count(self->layout), 0);
    int64_t each = (self->population->imputations + 1) * rows;
    cv_value *values;
    CV_NEW(&work->arena, values, self->count * each);
    CV_NEW(&work->arena, self->strata, self->count);
    for (int64_t i = 0; i < self->count * each; i++) {
        values[i] = (cv_value){NAN, NAN};
    }
    for (int32_t i = 0; i < self->count; i++) {
        self->strata[i] = (cv_stratum){.shown_from = INFINITY, .values = {values + i * each, rows}};
    }
    cv_tasks tasks = {self->count, self, assess_stratum, add_stratum};
    calibval_status status = cv_tasks_run(work, &tasks);
    for (int32_t i = 0; i < self->count; i++) {
        calibval_result_free(self->strata[i].result);
    }
    return status;
}
