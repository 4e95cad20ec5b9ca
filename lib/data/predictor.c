#include "data/predictor.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "data/values.h"

int32_t cv_predictor_match(const cv_predictor *predictor, const char *text)
{
    for (int32_t i = 0; i < predictor->level_count; i++) {
        if (strcmp(predictor->levels[i], text) == 0) {
            return i;
        }
    }
    double number = cv_text_value(text);
    bool truth = !isnan(cv_truth_value(text));
    int32_t found = -1;
    int32_t matches = 0;
    for (int32_t i = 0; i < predictor->level_count; i++) {
        const char *level = predictor->levels[i];

        /* Among more than two levels, 1 need not mean yes. */
        bool comparable = predictor->level_count <= 2 || truth == !isnan(cv_truth_value(level));
        if (cv_same_word(level, text) || (comparable && cv_text_value(level) == number)) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

calibval_status cv_predictor_refuse_level(const cv_predictor *predictor, const char *text,
                                          int64_t row, calibval_error *error)
{
    enum { SHOWN = 8 };
    char where[40] = "";
    char levels[SHOWN * 48] = "";
    if (row > 0) {
        cv_format(where, sizeof where, ", row %lld", (long long)row);
    }
    for (int32_t i = 0; i < CV_MIN(predictor->level_count, SHOWN); i++) {
        char level[41];
        size_t used = strlen(levels);
        cv_format(level, sizeof level, "%s", predictor->levels[i]);
        cv_format(levels + used, sizeof levels - used, "%s\"%s\"", i ? ", " : "", level);
    }
    return CV_FAIL(
        error, CALIBVAL_BAD_DATA, "column \"%s\"%s: the model has no level \"%s\"; use one of %s%s",
        predictor->name, where, text, levels, predictor->level_count > SHOWN ? " and so on" : "");
}

calibval_status cv_predictor_set_fill(cv_work *work, cv_predictor *predictor, const char *text)
{
    if (!predictor->levels) {
        predictor->fill = cv_text_value(text);
        return isnan(predictor->fill)
                   ? CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                             "fill: column \"%s\" holds numbers, and \"%s\" is not one",
                             predictor->name, text)
                   : CALIBVAL_OK;
    }
    predictor->fill = cv_predictor_match(predictor, text);
    if (predictor->fill < 0) {
        const char **levels;
        CV_NEW(&work->arena, levels, predictor->level_count + 1);
        memcpy(levels, predictor->levels, (size_t)predictor->level_count * sizeof *levels);
        predictor->fill = predictor->level_count;
        levels[predictor->level_count++] = text;
        predictor->levels = levels;
    }
    return CALIBVAL_OK;
}

calibval_status cv_predictor_read(cv_work *work, const cv_predictor *predictor,
                                  const cv_cohort *cohort, const double **values)
{
    if (!predictor->levels) {
        return cv_cohort_numbers(work, cohort, predictor->name, values);
    }
    double *numbers;
    CV_NEW(&work->arena, numbers, cohort->outcome.rows);
    *values = numbers;
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_factor factor;
    double *level_of; /* by code + 1, so that a missing value needs no branch */
    CV_TRY(cv_cohort_factor(work, cohort, predictor->name, &factor));
    CV_NEW(&work->arena, level_of, factor.level_count + 1);
    level_of[0] = NAN;
    for (int32_t code = 0; code < factor.level_count; code++) {
        level_of[code + 1] = cv_predictor_match(predictor, factor.levels[code]);
        if (level_of[code + 1] < 0) {
            int64_t first = CV_MAX_ROWS;
            for (int64_t i = 0; i < cohort->outcome.rows; i++) {
                if (factor.codes[i] == code) {
                    first = CV_MIN(first, cv_cohort_source(cohort, i));
                }
            }
            return cv_predictor_refuse_level(predictor, factor.levels[code], first + 1,
                                             work->error);
        }
    }
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        numbers[i] = level_of[factor.codes[i] + 1];
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_predictor_read_filled(cv_work *work, const cv_predictor *predictor,
                                         const cv_cohort *cohort, const double **values)
{
    CV_TRY(cv_predictor_read(work, predictor, cohort, values));
    if (!isnan(predictor->fill)) {
        double *filled;
        CV_NEW(&work->arena, filled, cohort->outcome.rows);
        for (int64_t i = 0; i < cohort->outcome.rows; i++) {
            filled[i] = isnan((*values)[i]) ? predictor->fill : (*values)[i];
        }
        *values = filled;
    }
    return CALIBVAL_OK;
}

calibval_status cv_predictor_typical(cv_work *work, const cv_predictor *predictor,
                                     const double *values, const double *weight, int64_t rows,
                                     double *typical)
{
    double *counts;
    double total = 0;
    double sum = 0;
    CV_NEW_ZEROED(&work->arena, counts, predictor->level_count + 1);
    for (int64_t i = 0; i < rows; i++) {
        if (!isnan(values[i])) {
            double copies = weight ? weight[i] : 1;
            total += copies;
            sum += copies * values[i];
            if (predictor->levels) {
                counts[(int32_t)values[i]] += copies;
            }
        }
    }
    int32_t commonest = 0;
    for (int32_t level = 1; level < predictor->level_count; level++) {
        commonest = counts[level] > counts[commonest] ? level : commonest;
    }
    *typical = total == 0 ? NAN : predictor->levels ? commonest : sum / total;
    return CALIBVAL_OK;
}
