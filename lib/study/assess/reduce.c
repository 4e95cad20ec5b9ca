/* Repeated scores, reduced to one per encounter. */
#include <math.h>

#include "base/own.h"
#include "study/assess/scored.h"

static const double *score_of(const cv_predictions *predictions)
{
    return predictions->linear ? predictions->linear : predictions->predicted;
}

/* Numbers the encounters from 0, apart in each imputation. */
static calibval_status number_encounters(cv_work *work, const cv_cohort *cohort, const char *column,
                                         const int32_t *imputation, cv_factor *encounters)
{
    int64_t rows = cohort->outcome.rows;
    CV_TRY(cv_cohort_identifiers(work, cohort, column, encounters));
    if (!imputation) {
        return CALIBVAL_OK;
    }
    double *key;
    int32_t *codes;
    CV_NEW(&work->arena, key, rows);
    CV_NEW(&work->arena, codes, rows);
    for (int64_t i = 0; i < rows; i++) {
        key[i] = (double)imputation[i] * encounters->level_count + encounters->codes[i];
    }
    encounters->codes = codes;
    return cv_rank_numbers(work, key, rows, codes, &encounters->level_count);
}

/* Each encounter's row with the greatest `key`, which may be NULL, or the least if `sign` is -1.
 * Of rows that tie, the first in the dataset wins, or with `last` the last. */
static void choose(const cv_cohort *cohort, const cv_factor *encounters, const double *key,
                   double sign, bool last, cv_row *chosen)
{
    memset(chosen, -1, (size_t)encounters->level_count * sizeof *chosen);
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        cv_row *best = &chosen[encounters->codes[i]];
        if (*best < 0 ||
            (key && key[i] != key[*best]
                 ? sign * key[i] > sign * key[*best]
                 : (cv_cohort_source(cohort, i) > cv_cohort_source(cohort, *best)) == last)) {
            *best = (cv_row)i;
        }
    }
}

static calibval_status move_values(cv_work *work, int64_t rows, const cv_row *from,
                                   const cv_row *to, int32_t count, const double **values)
{
    if (*values) {
        double *moved = (double *)*values;
        CV_OWN(&work->arena, moved, rows);
        for (int32_t e = 0; e < count; e++) {
            moved[to[e]] = moved[from[e]];
        }
        *values = moved;
    }
    return CALIBVAL_OK;
}

/* Each further model keeps its own highest score, which moves to the first model's row. */
static calibval_status take_own_highest(cv_work *work, const cv_factor *encounters,
                                        const cv_row *chosen, cv_scored *scored)
{
    const cv_outcome *outcome = &scored->cohort.outcome;
    int32_t horizons = scored->horizon_count;
    int32_t count = encounters->level_count;
    cv_row *own;
    CV_NEW(&work->arena, own, count);
    for (int32_t model = 1; model < scored->models.count; model++) {
        cv_predictions *sets = scored->predictions + model * horizons;
        choose(&scored->cohort, encounters, score_of(&sets[horizons - 1]), 1, false, own);
        for (int32_t e = 0; e < count; e++) {
            if (outcome->observed[own[e]] != outcome->observed[chosen[e]] ||
                (outcome->time && outcome->time[own[e]] != outcome->time[chosen[e]])) {
                return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                               "rows %lld and %lld are the highest scores of two models in one "
                               "encounter, but differ in their outcome; give each encounter one "
                               "outcome, or validate the models apart",
                               (long long)cv_cohort_source(&scored->cohort, chosen[e]) + 1,
                               (long long)cv_cohort_source(&scored->cohort, own[e]) + 1);
            }
        }
        for (int32_t h = 0; h < horizons; h++) {
            CV_TRY(move_values(work, outcome->rows, own, chosen, count, &sets[h].predicted));
            CV_TRY(move_values(work, outcome->rows, own, chosen, count, &sets[h].linear));
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_scored_reduce(cv_work *work, const cv_options *options,
                                 const int32_t **imputation, calibval_result *result,
                                 cv_scored *scored)
{
    if (options->reduce < 0) {
        return CALIBVAL_OK;
    }
    const cv_cohort *cohort = &scored->cohort;
    int64_t before = cohort->outcome.rows;
    cv_factor encounters;
    cv_row *chosen;
    const double *key = NULL;
    CV_TRY(number_encounters(work, cohort,
                             options->encounter ? options->encounter : options->cluster,
                             *imputation, &encounters));
    CV_NEW(&work->arena, chosen, encounters.level_count);
    if (options->reduce == CV_REDUCE_HIGHEST) {
        key = score_of(&scored->predictions[scored->horizon_count - 1]);
    } else if (options->date) {
        CV_TRY(cv_cohort_numbers(work, cohort, options->date, &key));
    }
    choose(cohort, &encounters, key, options->reduce == CV_REDUCE_FIRST ? -1 : 1,
           options->reduce == CV_REDUCE_LAST, chosen);
    if (options->reduce == CV_REDUCE_HIGHEST) {
        CV_TRY(take_own_highest(work, &encounters, chosen, scored));
    }
    cv_row *rows;
    int64_t count = 0;
    CV_NEW(&work->arena, rows, encounters.level_count);
    for (int64_t i = 0; i < before; i++) {
        if (chosen[encounters.codes[i]] == i) {
            rows[count++] = (cv_row)i;
        }
    }
    cv_record_step(result, "reduced", before - count);
    cv_record_step(result, "used", count);
    CV_TRY(cv_take_codes(work, rows, count, imputation));
    return cv_scored_subset(work, scored, rows, count, scored);
}
