#include "study/populations/subgroups.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "study/populations/differences.h"

/* With more levels than this, each is compared with one, so that the pairs stay few. */
enum { MOST_LEVELS_IN_ALL_PAIRS = 6 };

calibval_status cv_subgroup_columns(cv_work *work, const calibval_dataset *dataset,
                                    const char *item, cv_texts *columns)
{
    size_t length = strlen(item);
    char *text = cv_arena_copy_text(&work->arena, item, length);
    if (!text) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    if (cv_dataset_lookup(dataset, item)) {
        CV_NEW(&work->arena, columns->items, 1);
        columns->items[0] = text;
        columns->count = 1;
        return CALIBVAL_OK;
    }
    bool guarded = false;
    for (size_t i = 0; i < length; i++) {
        guarded ^= text[i] == '`';
        if (text[i] == ':' && !guarded) {
            text[i] = ',';
        }
    }
    return cv_split_list(&work->arena, text, false, columns, work->error);
}

/* Crosses `factor` with another. Only the combinations that occur are levels. */
static calibval_status cross(cv_work *work, const char *item, int64_t rows, const cv_factor *other,
                             cv_factor *factor)
{
    int32_t combinations = factor->level_count * other->level_count;
    int32_t *codes;
    int32_t *level_of;
    const char **levels;
    CV_NEW(&work->arena, codes, rows);
    CV_NEW_ZEROED(&work->arena, level_of, combinations);
    CV_NEW(&work->arena, levels, CV_MAX_LEVELS);
    for (int64_t row = 0; row < rows; row++) {
        codes[row] = factor->codes[row] * other->level_count + other->codes[row];
        level_of[codes[row]] = 1;
    }
    int32_t count = 0;
    for (int32_t i = 0; i < combinations; i++) {
        if (!level_of[i]) {
            continue;
        }
        if (count == CV_MAX_LEVELS) {
            return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                           "option by: %s has more than the limit of %d levels; cross fewer or "
                           "coarser columns",
                           item, CV_MAX_LEVELS);
        }
        levels[count] =
            cv_arena_format(&work->arena, "%s:%s", factor->levels[i / other->level_count],
                            other->levels[i % other->level_count]);
        if (!levels[count]) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
        level_of[i] = count++;
    }
    for (int64_t row = 0; row < rows; row++) {
        codes[row] = level_of[codes[row]];
    }
    *factor = (cv_factor){codes, levels, count};
    return CALIBVAL_OK;
}

static calibval_status read_levels(cv_work *work, const cv_population *population, const char *item,
                                   cv_factor *factor)
{
    const cv_cohort *cohort = &population->scored.cohort;
    cv_texts columns;
    CV_TRY(cv_subgroup_columns(work, cohort->dataset, item, &columns));
    CV_TRY(cv_population_factor(work, population, columns.count > 0 ? columns.items[0] : item,
                                factor));
    for (int32_t i = 1; i < columns.count; i++) {
        cv_factor other;
        CV_TRY(cv_population_factor(work, population, columns.items[i], &other));
        CV_TRY(cross(work, item, cohort->outcome.rows, &other, factor));
    }
    return CALIBVAL_OK;
}

/* The level in `setting` if that is item=level, else NULL. */
static const char *level_set_for(const char *setting, const char *item)
{
    size_t length = strlen(item);
    return strncmp(setting, item, length) == 0 && setting[length] == '=' ? setting + length + 1
                                                                         : NULL;
}

static calibval_status check_versus(const cv_options *options, calibval_error *error)
{
    for (int32_t i = 0; i < options->versus.count; i++) {
        bool known = false;
        for (int32_t j = 0; j < options->by.count; j++) {
            known |= level_set_for(options->versus.items[i], options->by.items[j]) != NULL;
        }
        if (!known) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                           "option versus: \"%s\" is not column=level for a column as the option "
                           "by spells it",
                           options->versus.items[i]);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status find_level(const cv_strata *strata, const char *name, int32_t *level,
                                  calibval_error *error)
{
    cv_suggestion suggestion = {.wanted = name};
    for (*level = 0; *level < strata->count; (*level)++) {
        if (strcmp(strata->names[*level], name) == 0) {
            return strata->strata[*level].shown_from < INFINITY
                       ? CALIBVAL_OK
                       : CV_FAIL(error, CALIBVAL_BAD_DATA,
                                 "option versus: the level \"%s\" of %s is suppressed; name a "
                                 "larger one",
                                 name, strata->kind);
        }
        cv_suggestion_offer(&suggestion, strata->names[*level]);
    }
    return CV_FAIL(error, CALIBVAL_BAD_DATA, "option versus: %s has no level \"%s\"%s",
                   strata->kind, name, cv_suggestion_text(&suggestion));
}

/* The level that all others are compared with, or -1 for all pairs. */
static calibval_status choose_versus(const cv_strata *strata, int32_t *versus,
                                     calibval_error *error)
{
    const cv_texts *settings = &strata->options->versus;
    *versus = -1;
    for (int32_t i = 0; i < settings->count; i++) {
        const char *name = level_set_for(settings->items[i], strata->kind);
        if (name && *versus >= 0) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option versus names two levels of %s",
                           strata->kind);
        }
        if (name) {
            CV_TRY(find_level(strata, name, versus, error));
        }
    }
    int32_t shown = 0;
    int32_t largest = -1;
    for (int32_t level = 0; level < strata->count; level++) {
        const cv_stratum *stratum = &strata->strata[level];
        if (stratum->shown_from < INFINITY) {
            shown++;
            if (largest < 0 || stratum->patients > strata->strata[largest].patients) {
                largest = level;
            }
        }
    }
    if (*versus < 0 && shown > MOST_LEVELS_IN_ALL_PAIRS) {
        *versus = largest;
    }
    return CALIBVAL_OK;
}

static calibval_status compare_levels(cv_work *work, const cv_strata *strata, const int32_t *codes)
{
    int32_t chosen;
    cv_level_pair *pairs;
    int32_t count = 0;
    CV_TRY(choose_versus(strata, &chosen, work->error));
    CV_NEW(&work->arena, pairs,
           strata->count + MOST_LEVELS_IN_ALL_PAIRS * MOST_LEVELS_IN_ALL_PAIRS);
    for (int32_t versus = 0; versus < strata->count; versus++) {
        if (chosen >= 0 ? versus != chosen : strata->strata[versus].shown_from == INFINITY) {
            continue;
        }
        for (int32_t level = 0; level < (chosen >= 0 ? strata->count : versus); level++) {
            if (level != versus && strata->strata[level].shown_from < INFINITY) {
                pairs[count++] = (cv_level_pair){level, versus};
            }
        }
    }
    return cv_add_differences(work, strata, codes, pairs, count);
}

static void label_level(const cv_strata *self, int32_t stratum, calibval_table *table)
{
    cv_table_set_text(table, "by", self->kind);
    cv_table_set_text(table, "level", self->names[stratum]);
}

static bool is_repeated(const cv_texts *list, int32_t item)
{
    for (int32_t i = 0; i < item; i++) {
        if (strcmp(list->items[i], list->items[item]) == 0) {
            return true;
        }
    }
    return false;
}

calibval_status cv_subgroups_assess(cv_work *work, const cv_population *population,
                                    const cv_options *options, calibval_result *result)
{
    CV_TRY(check_versus(options, work->error));
    for (int32_t i = 0; i < options->by.count; i++) {
        if (is_repeated(&options->by, i)) {
            continue;
        }
        cv_mark mark = cv_arena_mark(&work->arena);
        cv_factor factor;
        CV_TRY(read_levels(work, population, options->by.items[i], &factor));
        cv_strata strata = {population,
                            options,
                            result,
                            .span = 1,
                            .table = "subgroups",
                            .curve_prefix = "subgroup_",
                            .kind = options->by.items[i],
                            .names = factor.levels,
                            .label = label_level};
        CV_TRY(cv_partition_create(work, factor.codes, population->scored.cohort.outcome.rows,
                                   factor.level_count, &strata.partition));
        CV_TRY(cv_strata_assess(work, &strata));
        CV_TRY(compare_levels(work, &strata, factor.codes));
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}
