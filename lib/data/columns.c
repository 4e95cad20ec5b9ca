/* A column read for a cohort's rows, as numbers or as levels. */
#include "data/cohort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "data/values.h"
#include "numeric/sort.h"
#include "numeric/vector.h"

/* Which of a categorical column's levels the cohort has. */
static calibval_status find_used_levels(cv_work *work, const cv_cohort *cohort,
                                        const cv_column *column, bool **used)
{
    CV_NEW_ZEROED(&work->arena, *used, column->level_count);
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        int32_t code = column->codes[cv_cohort_source(cohort, i)];
        if (code >= 0) {
            (*used)[code] = true;
        }
    }
    return CALIBVAL_OK;
}

static calibval_status numbers_from_levels(cv_work *work, const cv_cohort *cohort,
                                           const cv_column *column, const double **values)
{
    double *numbers;
    double *of_level;
    bool *used;
    CV_NEW(&work->arena, numbers, cohort->outcome.rows);
    CV_NEW(&work->arena, of_level, column->level_count);
    CV_TRY(find_used_levels(work, cohort, column, &used));

    /* Among measurements, "no" is not 0. */
    bool two_valued = true;
    for (int32_t level = 0; level < column->level_count; level++) {
        double value = used[level] ? cv_text_value(column->levels[level]) : NAN;
        two_valued = two_valued && (isnan(value) || value == 0 || value == 1);
        of_level[level] = value;
    }
    for (int32_t level = 0; level < column->level_count && !two_valued; level++) {
        if (!isnan(cv_truth_value(column->levels[level]))) {
            of_level[level] = NAN;
        }
    }

    int64_t first_text = INT64_MAX;
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        int64_t row = cv_cohort_source(cohort, i);
        int32_t code = column->codes[row];
        numbers[i] = code < 0 ? NAN : of_level[code];
        if (code >= 0 && isnan(numbers[i])) {
            first_text = CV_MIN(first_text, row);
        }
    }
    if (first_text != INT64_MAX) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\", row %lld: \"%.80s\" is not a number; correct it, or leave "
                       "it empty if it is missing",
                       column->name, (long long)first_text + 1,
                       column->levels[column->codes[first_text]]);
    }
    *values = numbers;
    return CALIBVAL_OK;
}

calibval_status cv_cohort_numbers(cv_work *work, const cv_cohort *cohort, const char *column,
                                  const double **values)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = cohort->outcome.rows;
    const cv_column *found;
    CV_TRY(cv_dataset_find(cohort->dataset, column, &found, work->error));
    if (found->kind == CV_COLUMN_CATEGORIES) {
        return numbers_from_levels(work, cohort, found, values);
    }
    *values = found->numbers;
    if (cohort->source) {
        double *gathered;
        CV_NEW(&work->arena, gathered, rows);
        vector->gather(found->numbers, cohort->source, rows, gathered);
        *values = gathered;
    }
    double least;
    double greatest;
    if (cv_cohort_is_finite(cohort, found) || vector->range(*values, rows, &least, &greatest)) {
        return CALIBVAL_OK;
    }
    for (int64_t i = 0; i < rows; i++) {
        if (isinf((*values)[i])) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\", row %lld: the value is infinite; correct it, or leave "
                           "it empty if it is missing",
                           found->name, (long long)cv_cohort_source(cohort, i) + 1);
        }
    }
    return CALIBVAL_OK;
}

typedef struct named_level {
    const char *text;
    int32_t code;
} named_level;

static int by_bytes(const void *a, const void *b)
{
    return strcmp(((const named_level *)a)->text, ((const named_level *)b)->text);
}

static calibval_status factor_from_levels(cv_work *work, const cv_cohort *cohort,
                                          const cv_column *column, int32_t *codes,
                                          cv_factor *factor)
{
    const char **levels;
    CV_NEW(&work->arena, levels, column->level_count);
    cv_mark mark = cv_arena_mark(&work->arena);
    bool *used;
    named_level *present;
    int32_t *renumbered;
    CV_TRY(find_used_levels(work, cohort, column, &used));
    CV_NEW(&work->arena, present, column->level_count);
    CV_NEW(&work->arena, renumbered, column->level_count);
    int32_t count = 0;
    for (int32_t level = 0; level < column->level_count; level++) {
        if (used[level]) {
            present[count++] = (named_level){column->levels[level], level};
        }
    }
    qsort(present, count, sizeof *present, by_bytes); /* a dataset's levels are distinct */
    for (int32_t level = 0; level < count; level++) {
        levels[level] = present[level].text;
        renumbered[present[level].code] = level;
    }
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        int32_t code = column->codes[cv_cohort_source(cohort, i)];
        codes[i] = code < 0 ? -1 : renumbered[code];
    }
    cv_arena_rewind(&work->arena, mark);
    *factor = (cv_factor){codes, levels, count};
    return CALIBVAL_OK;
}

/* Whole numbers from `least` index a table of `span` entries, with no sort. */
static calibval_status rank_by_table(cv_work *work, const double *values, int64_t rows,
                                     double least, int64_t span, int32_t *codes, int32_t *count)
{
    int32_t *table;
    CV_NEW_ZEROED(&work->arena, table, span);
    for (int64_t i = 0; i < rows; i++) {
        if (!isnan(values[i])) {
            table[(int64_t)(values[i] - least)] = 1;
        }
    }
    for (int64_t at = 0; at < span; at++) {
        table[at] = table[at] ? (*count)++ : -1;
    }
    for (int64_t i = 0; i < rows; i++) {
        codes[i] = isnan(values[i]) ? -1 : table[(int64_t)(values[i] - least)];
    }
    return CALIBVAL_OK;
}

static calibval_status rank_by_sort(cv_work *work, const double *values, int64_t rows,
                                    int32_t *codes, int32_t *count)
{
    double *keys;
    double *sorted;
    cv_row *order;
    CV_NEW(&work->arena, keys, rows);
    CV_NEW(&work->arena, sorted, rows);
    CV_NEW(&work->arena, order, rows);
    for (int64_t i = 0; i < rows; i++) {
        keys[i] = isnan(values[i]) ? INFINITY : values[i];
    }
    CV_TRY(cv_sort_order(work, keys, rows, order, sorted));
    for (int64_t i = 0; i < rows; i++) {
        bool missing = isinf(sorted[i]);
        *count += !missing && (i == 0 || sorted[i] != sorted[i - 1]);
        codes[order[i]] = missing ? -1 : *count - 1;
    }
    return CALIBVAL_OK;
}

calibval_status cv_rank_numbers(cv_work *work, const double *values, int64_t rows, int32_t *codes,
                                int32_t *count)
{
    double least = INFINITY;
    double greatest = -INFINITY;
    bool whole = true;
    for (int64_t i = 0; i < rows && whole; i++) {
        double value = values[i];
        if (!isnan(value)) {
            whole = fabs(value) <= 0x1p53 && value == (double)(int64_t)value;
            least = CV_MIN(least, value);
            greatest = CV_MAX(greatest, value);
        }
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    double span = greatest - least + 1;
    *count = 0;
    CV_TRY(whole && span >= 1 && span <= 4.0 * rows + 1024
               ? rank_by_table(work, values, rows, least, (int64_t)span, codes, count)
               : rank_by_sort(work, values, rows, codes, count));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

static calibval_status factor_from_numbers(cv_work *work, const cv_cohort *cohort,
                                           const cv_column *column, int32_t *codes,
                                           cv_factor *factor)
{
    const int64_t names_per_block = 256;
    const double *values;
    const char **levels;
    int32_t count;
    CV_TRY(cv_cohort_numbers(work, cohort, column->name, &values));
    CV_TRY(cv_rank_numbers(work, values, cohort->outcome.rows, codes, &count));
    CV_NEW_ZEROED(&work->arena, levels, count);
    char *text = NULL;
    size_t room = 0;
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        if (codes[i] < 0 || levels[codes[i]]) {
            continue;
        }
        if (room < sizeof(cv_label)) {
            room = CV_MIN(count, names_per_block) * sizeof(cv_label);
            CV_NEW(&work->arena, text, (int64_t)room);
        }
        cv_label label = cv_value_label(column->kind, values[i]);
        size_t size = strlen(label.text) + 1;
        levels[codes[i]] = memcpy(text, label.text, size);
        text += size;
        room -= size;
    }
    *factor = (cv_factor){codes, levels, count};
    return CALIBVAL_OK;
}

calibval_status cv_cohort_factor(cv_work *work, const cv_cohort *cohort, const char *column,
                                 cv_factor *factor)
{
    const cv_column *found;
    int32_t *codes;
    CV_TRY(cv_dataset_find(cohort->dataset, column, &found, work->error));
    CV_NEW(&work->arena, codes, cohort->outcome.rows);
    return found->kind == CV_COLUMN_CATEGORIES
               ? factor_from_levels(work, cohort, found, codes, factor)
               : factor_from_numbers(work, cohort, found, codes, factor);
}
