#include "data/cohort.h"

#include <math.h>

#include "base/result.h"
#include "base/text.h"
#include "data/missing.h"
#include "data/outcome.h"
#include "numeric/sort.h"
#include "numeric/vector.h"

static calibval_status check_outcome_options(const cv_options *options, calibval_error *error)
{
    if (options->type < 0) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "set type to binary, continuous, survival or competing");
    }
    cv_word type = CV_CHOICE(type, options->type);
    bool timed = cv_is_time_to_event((cv_type)options->type);
    if (!options->outcome) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION, "set outcome to the column with the %s",
                       timed ? "status at the end of follow-up" : "outcome");
    }
    if (timed && !options->time) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "type %s needs time, the column with the length of follow-up", type.text);
    }
    if (!timed && (options->time || options->horizon.count > 0)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "%s is for the types survival and competing, but type is %s",
                       options->time ? "time" : "horizon", type.text);
    }
    if (options->type == CV_CONTINUOUS && options->event) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "a continuous outcome has no event; unset event");
    }
    return CALIBVAL_OK;
}

static calibval_status refuse_value(cv_work *work, const cv_cohort *cohort, const char *column,
                                    int64_t row, double value, const char *why)
{
    return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "column \"%s\", row %lld: %s %s", column,
                   (long long)cv_cohort_source(cohort, row) + 1, cv_number(value).text, why);
}

/* Checks the weights, and leaves out the rows where they are 0. */
static calibval_status drop_absent_rows(cv_work *work, const cv_options *options, cv_cohort *cohort)
{
    int64_t rows = cohort->outcome.rows;
    bool frequencies = options->weight_type != CV_WEIGHT_SAMPLING;
    const double *weight;
    CV_TRY(cv_cohort_numbers(work, cohort, options->weight, &weight));
    int64_t present = 0;
    for (int64_t i = 0; i < rows; i++) {
        if (weight[i] < 0) {
            return refuse_value(work, cohort, options->weight, i, weight[i],
                                "is negative; a weight is 0 or more");
        }
        if (frequencies && weight[i] < 0x1p53 && weight[i] != (double)(int64_t)weight[i]) {
            return refuse_value(work, cohort, options->weight, i, weight[i],
                                "is not a whole number of copies; if these are sampling weights, "
                                "set weight_type to sampling");
        }
        present += weight[i] != 0;
    }
    if (present == 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\": every weight is 0, so there are no rows", options->weight);
    }
    if (present < rows) {
        cv_row *source;
        CV_NEW(&work->arena, source, present);
        for (int64_t i = 0, kept = 0; i < rows; i++) {
            if (weight[i] != 0) {
                source[kept++] = (cv_row)i;
            }
        }
        cohort->source = source;
        cohort->outcome.rows = present;
    }
    return CALIBVAL_OK;
}

static calibval_status read_weights(cv_work *work, const cv_options *options, cv_cohort *cohort)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    cv_outcome *outcome = &cohort->outcome;
    CV_TRY(cv_cohort_numbers(work, cohort, options->weight, &outcome->weight));
    double total = vector->sum(outcome->weight, NULL, outcome->rows);
    outcome->sampling_weights = options->weight_type == CV_WEIGHT_SAMPLING;
    if (!outcome->sampling_weights) {
        if (total > CV_MAX_TOTAL_WEIGHT) {
            return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                           "column \"%s\": the weights add up to %g copies; the limit is %g",
                           options->weight, total, CV_MAX_TOTAL_WEIGHT);
        }
        outcome->weight = total == (double)outcome->rows ? NULL : outcome->weight;
        return CALIBVAL_OK;
    }
    double *scaled;
    CV_NEW(&work->arena, scaled, outcome->rows);
    vector->rescale(outcome->weight, outcome->rows, 0, (double)outcome->rows / total, scaled);
    outcome->weight = scaled;
    double least;
    double greatest;
    if (!vector->range(scaled, outcome->rows, &least, &greatest) || least <= 0) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "column \"%s\": the weights are too extreme to add up; rescale them",
                       options->weight);
    }
    return CALIBVAL_OK;
}

calibval_status cv_cohort_identifiers(cv_work *work, const cv_cohort *cohort, const char *name,
                                      cv_factor *factor)
{
    const cv_column *column;
    CV_TRY(cv_dataset_find(cohort->dataset, name, &column, work->error));
    for (int64_t i = 0; column->numbers && i < cohort->outcome.rows; i++) {
        double value = column->numbers[cv_cohort_source(cohort, i)];
        if (fabs(value) >= 0x1p53) {
            return refuse_value(work, cohort, name, i, value,
                                "has more digits than a number keeps, so two could merge; "
                                "give the identifiers as text");
        }
    }
    return cv_cohort_factor(work, cohort, name, factor);
}

static calibval_status read_clusters(cv_work *work, const char *name, cv_cohort *cohort)
{
    cv_factor factor;
    CV_TRY(cv_cohort_identifiers(work, cohort, name, &factor));
    cohort->outcome.cluster = factor.codes;
    cohort->outcome.cluster_count = factor.level_count;
    cohort->cluster_names = factor.levels;
    return CALIBVAL_OK;
}

calibval_status cv_order_times(cv_work *work, const double *time, int64_t rows, cv_row *order,
                               double *sorted)
{
    CV_TRY(cv_sort_order(work, time, rows, order, sorted));
    double mean = 0;
    double distinct = 0;
    for (int64_t i = 0; i < rows; i++) {
        if (i == 0 || sorted[i] != sorted[i - 1]) {
            mean += fabs(sorted[i]) / (double)rows;
            distinct++;
        }
    }
    /* A gap ties if it is within sqrt(epsilon), as it is or relative to the mean distinct time. */
    double tolerance = 0x1p-26 * fmax(1, mean * ((double)rows / distinct));
    double previous = rows > 0 ? sorted[0] : 0;
    for (int64_t i = 1; i < rows; i++) {
        double own = sorted[i];
        sorted[i] = own - previous <= tolerance ? sorted[i - 1] : own;
        previous = own;
    }
    return CALIBVAL_OK;
}

static calibval_status arrange_by_time(cv_work *work, const char *name, cv_cohort *cohort)
{
    int64_t rows = cohort->outcome.rows;
    const cv_column *column;
    CV_TRY(cv_dataset_find(cohort->dataset, name, &column, work->error));
    if (column->kind == CV_COLUMN_DATES) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" holds dates, but time is the length of follow-up; subtract "
                       "each row's starting date",
                       name);
    }
    const double *time;
    CV_TRY(cv_cohort_numbers(work, cohort, name, &time));
    for (int64_t i = 0; i < rows; i++) {
        if (time[i] < 0) {
            return refuse_value(work, cohort, name, i, time[i],
                                "is negative; the length of follow-up is 0 or more");
        }
    }
    cv_row *order;
    double *sorted;
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, sorted, rows);
    CV_TRY(cv_order_times(work, time, rows, order, sorted));
    CV_TRY(cv_cohort_subset(work, cohort, order, rows, cohort));
    cohort->outcome.time = sorted;
    return CALIBVAL_OK;
}

static calibval_status list_complete_columns(cv_work *work, const cv_options *options,
                                             const cv_needs *needs, cv_texts *complete)
{
    const char *roles[] = {needs->without_outcome ? NULL : options->outcome,
                           needs->without_outcome ? NULL : options->time, options->weight,
                           options->cluster};
    *complete = (cv_texts){0};
    CV_NEW(&work->arena, complete->items, CV_LENGTH(roles) + needs->complete.count);
    for (int32_t i = 0; i < CV_LENGTH(roles); i++) {
        if (roles[i]) {
            complete->items[complete->count++] = roles[i];
        }
    }
    for (int32_t i = 0; i < needs->complete.count; i++) {
        complete->items[complete->count++] = needs->complete.items[i];
    }
    return CALIBVAL_OK;
}

void cv_record_step(calibval_result *result, const char *step, int64_t rows)
{
    if (result && rows > 0) {
        calibval_table *table = cv_result_table(result, "rows");
        cv_table_add_row(table);
        cv_table_set_text(table, "step", step);
        cv_table_set_integer(table, "rows", (double)rows);
    }
}

static calibval_status choose_rows(cv_work *work, const cv_options *options, const cv_needs *needs,
                                   calibval_result *result, cv_cohort *cohort)
{
    cv_texts complete;
    CV_TRY(list_complete_columns(work, options, needs, &complete));
    for (int32_t i = 0; i < complete.count; i++) {
        const cv_column *column;
        CV_TRY(cv_dataset_find(cohort->dataset, complete.items[i], &column, work->error));
    }
    int64_t read = cohort->outcome.rows;
    if (read == 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "the data have no rows");
    }
    cv_record_step(result, "read", read);
    if (options->weight) {
        CV_TRY(drop_absent_rows(work, options, cohort));
    }
    int64_t present = cohort->outcome.rows;
    cv_record_step(result, "zero_weight", read - present);
    CV_TRY(cv_missing_apply(work, options, complete, needs->imputed, result, cohort));
    cv_record_step(result, "missing", present - cohort->outcome.rows);
    cv_record_step(result, "used", needs->thinned_later ? 0 : cohort->outcome.rows);
    return CALIBVAL_OK;
}

calibval_status cv_cohort_create(cv_work *work, const calibval_dataset *dataset,
                                 const cv_options *options, const cv_needs *needs,
                                 calibval_result *result, cv_cohort *cohort)
{
    if (!needs->without_outcome) {
        CV_TRY(check_outcome_options(options, work->error));
    }
    if (options->weight_type == CV_WEIGHT_SAMPLING && !options->weight) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "weight_type is sampling; set weight to the column with the weights");
    }
    *cohort = (cv_cohort){.dataset = dataset};
    cohort->outcome.type = options->type < 0 ? CV_BINARY : (cv_type)options->type;
    cohort->outcome.rows = calibval_dataset_row_count(dataset);
    CV_TRY(choose_rows(work, options, needs, result, cohort));
    if (!needs->without_outcome) {
        CV_TRY(cv_outcome_decode(work, options, result, cohort));
    }
    if (options->weight) {
        CV_TRY(read_weights(work, options, cohort));
    }
    if (options->cluster) {
        CV_TRY(read_clusters(work, options->cluster, cohort));
    }
    if (!needs->without_outcome && cv_is_time_to_event(cohort->outcome.type)) {
        CV_TRY(arrange_by_time(work, options->time, cohort));
    }
    return cv_work_poll(work);
}

calibval_status cv_outcome_degrees(cv_work *work, const cv_outcome *outcome, double *degrees)
{
    *degrees = INFINITY;
    if (!outcome->cluster) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    uint8_t *seen; /* a bit per cluster, since every small subgroup clears it */
    CV_NEW_ZEROED(&work->arena, seen, outcome->cluster_count / 8 + 1);
    *degrees = -1;
    for (int64_t row = 0; row < outcome->rows; row++) {
        int32_t cluster = outcome->cluster[row];
        *degrees += !(seen[cluster / 8] >> cluster % 8 & 1);
        seen[cluster / 8] |= 1 << cluster % 8;
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_take_codes(cv_work *work, const cv_row *rows, int64_t count,
                              const int32_t **codes)
{
    if (*codes) {
        int32_t *taken;
        CV_NEW(&work->arena, taken, count);
        for (int64_t i = 0; i < count; i++) {
            taken[i] = (*codes)[rows[i]];
        }
        *codes = taken;
    }
    return CALIBVAL_OK;
}

calibval_status cv_take_numbers(cv_work *work, const cv_row *rows, int64_t count,
                                const double **values)
{
    if (*values) {
        double *taken;
        CV_NEW(&work->arena, taken, count);
        cv_vector_kernels_for(work)->gather(*values, rows, count, taken);
        *values = taken;
    }
    return CALIBVAL_OK;
}

calibval_status cv_outcome_subset(cv_work *work, const cv_outcome *outcome, const cv_row *rows,
                                  int64_t count, cv_outcome *subset)
{
    cv_outcome taken = *outcome;
    taken.rows = count;
    CV_TRY(cv_take_numbers(work, rows, count, &taken.observed));
    CV_TRY(cv_take_numbers(work, rows, count, &taken.time));
    CV_TRY(cv_take_numbers(work, rows, count, &taken.weight));
    CV_TRY(cv_take_codes(work, rows, count, &taken.cluster));
    *subset = taken;
    return CALIBVAL_OK;
}

calibval_status cv_cohort_subset(cv_work *work, const cv_cohort *cohort, const cv_row *rows,
                                 int64_t count, cv_cohort *subset)
{
    cv_cohort taken = *cohort;
    cv_outcome *outcome = &taken.outcome;
    cv_row *source;
    CV_NEW(&work->arena, source, count);
    for (int64_t i = 0; i < count; i++) {
        source[i] = (cv_row)cv_cohort_source(cohort, rows[i]);
    }
    taken.source = source;
    CV_TRY(cv_outcome_subset(work, &cohort->outcome, rows, count, outcome));
    if (outcome->sampling_weights && outcome->weight && count > 0) {
        const cv_vector_kernels *vector = cv_vector_kernels_for(work);
        double factor = (double)count / vector->sum(outcome->weight, NULL, count);
        vector->rescale(outcome->weight, count, 0, factor, (double *)outcome->weight);
    }
    *subset = taken;
    return CALIBVAL_OK;
}
