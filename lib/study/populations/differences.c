/* var(a - b) = se_a^2 + se_b^2 - 2 r se_a se_b. The correlation r is 0 unless clusters span the two
 * levels, and is then that of the clusters' total influences on the two estimates. */
#include "study/populations/differences.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "study/populations/rubin.h"

calibval_status cv_clusters_span(cv_work *work, const cv_outcome *outcome, const int32_t *codes,
                                 bool *span)
{
    *span = false;
    if (!outcome->cluster) {
        return CALIBVAL_OK;
    }
    int32_t *level; /* of each cluster, plus 1 */
    CV_NEW_ZEROED(&work->arena, level, outcome->cluster_count);
    for (int64_t row = 0; row < outcome->rows && !*span; row++) {
        int32_t *seen = &level[outcome->cluster[row]];
        *span = *seen != 0 && *seen != codes[row] + 1;
        *seen = codes[row] + 1;
    }
    return CALIBVAL_OK;
}

typedef struct comparing {
    const cv_strata *strata;
    const cv_level_pair *pairs;
    int32_t pair_count;
    int64_t rows;         /* of the layout */
    int32_t sets;         /* of predictions: the layout has an equal run of rows for each */
    cv_measure *measures; /* per row of the layout */
    double *correlation;  /* [(pair * imputations + imputation) * rows + row]; NULL for zeros */
} comparing;

/* One level's total influence per cluster, scaled to length 1 for each measure. */
typedef struct level_totals {
    int32_t count;
    int32_t *clusters;
    double *totals[CV_MEASURE_COUNT]; /* NULL where the measure has no known influence */
} level_totals;

/* Lists a level's clusters, and notes the place of each in `place`, which is -1 for others. */
static calibval_status list_clusters(cv_work *work, const cv_row *rows, int64_t count,
                                     const int32_t *cluster, int32_t *place, level_totals *level)
{
    *level = (level_totals){0};
    CV_NEW(&work->arena, level->clusters, count);
    for (int64_t i = 0; i < count; i++) {
        if (place[cluster[rows[i]]] < 0) {
            place[cluster[rows[i]]] = level->count;
            level->clusters[level->count++] = cluster[rows[i]];
        }
    }
    return CALIBVAL_OK;
}

static void total_influence(const cv_sample *sample, const double *influence, const int32_t *place,
                            int32_t clusters, double *totals)
{
    for (int64_t row = 0; row < sample->outcome.rows; row++) {
        totals[place[sample->outcome.cluster[row]]] +=
            cv_sample_weight(sample, row) * influence[row];
    }
    double squares = 0;
    for (int32_t i = 0; i < clusters; i++) {
        squares += totals[i] * totals[i];
    }
    for (int32_t i = 0; i < clusters; i++) {
        totals[i] /= sqrt(squares);
    }
}

/* `place` is all -1 before and after. */
static calibval_status find_totals(cv_work *work, const cv_strata *strata, int32_t stratum,
                                   int32_t imputation, int32_t set, int32_t *place,
                                   level_totals *level)
{
    const cv_population *population = strata->population;
    const cv_outcome *outcome = &population->scored.cohort.outcome;
    const cv_partition *partition = &strata->partition;
    cv_row *rows;
    int64_t count = 0;
    CV_NEW(&work->arena, rows, cv_partition_size(partition, stratum));
    for (int64_t i = partition->start[stratum]; i < partition->start[stratum + 1]; i++) {
        if (!population->imputation || population->imputation[partition->rows[i]] == imputation) {
            rows[count++] = partition->rows[i];
        }
    }
    CV_TRY(list_clusters(work, rows, count, outcome->cluster, place, level));

    cv_request request;
    cv_scored scored;
    cv_sample sample;
    cv_evaluation evaluation;
    CV_TRY(cv_request_create(work, strata->options, outcome->type,
                             cv_measures_default(outcome->type, false), &request));
    request.errors = request.keep_influence = true;
    request.thresholds.count = 0;
    CV_TRY(cv_scored_subset(work, &population->scored, rows, count, &scored));
    CV_TRY(cv_sample_create(work, &scored.cohort.outcome, &scored.predictions[set], &sample));
    CV_TRY(cv_evaluate(work, &sample, &request, &evaluation));
    for (int measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        if (evaluation.influence[measure]) {
            CV_NEW_ZEROED(&work->arena, level->totals[measure], level->count);
            total_influence(&sample, evaluation.influence[measure], place, level->count,
                            level->totals[measure]);
        }
    }
    for (int32_t i = 0; i < level->count; i++) {
        place[level->clusters[i]] = -1;
    }
    return cv_work_poll(work);
}

/* `place` has each cluster's place in `versus`. NaN if they share clusters and lack an influence.
 */
static double correlate(const level_totals *level, const level_totals *versus, const int32_t *place,
                        cv_measure measure)
{
    const double *a = level->totals[measure];
    const double *b = versus->totals[measure];
    double sum = 0;
    for (int32_t i = 0; i < level->count; i++) {
        int32_t j = place[level->clusters[i]];
        if (j >= 0) {
            sum += a && b ? a[i] * b[j] : NAN;
        }
    }
    return sum;
}

/* One imputation and one set of predictions. Two levels' totals are in memory at a time. */
static calibval_status correlate_pairs(void *context, cv_work *work, int64_t task, void **output)
{
    (void)output;
    const comparing *self = context;
    const cv_population *population = self->strata->population;
    int32_t imputation = (int32_t)(task / self->sets);
    int32_t set = (int32_t)(task % self->sets);
    int64_t run = self->rows / self->sets;
    size_t clusters = population->scored.cohort.outcome.cluster_count;
    int32_t *scratch;
    int32_t *place;
    CV_NEW(&work->arena, scratch, clusters);
    CV_NEW(&work->arena, place, clusters);
    memset(scratch, -1, clusters * sizeof *scratch);

    level_totals versus = {0};
    cv_mark before_versus = cv_arena_mark(&work->arena);
    for (int32_t pair = 0; pair < self->pair_count; pair++) {
        const cv_level_pair *levels = &self->pairs[pair];
        if (pair == 0 || levels->versus != levels[-1].versus) {
            cv_arena_rewind(&work->arena, before_versus);
            CV_TRY(
                find_totals(work, self->strata, levels->versus, imputation, set, scratch, &versus));
            memset(place, -1, clusters * sizeof *place);
            for (int32_t i = 0; i < versus.count; i++) {
                place[versus.clusters[i]] = i;
            }
        }
        cv_mark before_level = cv_arena_mark(&work->arena);
        level_totals level;
        CV_TRY(find_totals(work, self->strata, levels->level, imputation, set, scratch, &level));
        double *correlation =
            self->correlation + ((int64_t)pair * population->imputations + imputation) * self->rows;
        for (int64_t row = set * run; row < (set + 1) * run; row++) {
            correlation[row] = correlate(&level, &versus, place, self->measures[row]);
        }
        cv_arena_rewind(&work->arena, before_level);
    }
    return CALIBVAL_OK;
}

/* Welch's degrees of freedom for separate clusters, and the lesser level's for shared ones. */
static double complete_degrees(const cv_stratum *a, const cv_stratum *b, double variance_a,
                               double variance_b, bool shared)
{
    if (shared || isinf(a->degrees)) {
        return fmin(a->degrees, b->degrees);
    }
    double share = variance_a / (variance_a + variance_b);
    return 1 / (share * share / a->degrees + (1 - share) * (1 - share) / b->degrees);
}

static cv_estimate difference(const comparing *self, int32_t pair, int64_t row)
{
    const cv_stratum *a = &self->strata->strata[self->pairs[pair].level];
    const cv_stratum *b = &self->strata->strata[self->pairs[pair].versus];
    const cv_options *options = self->strata->options;
    if (!cv_stratum_shows(a, self->strata->layout, row) ||
        !cv_stratum_shows(b, self->strata->layout, row)) {
        return cv_estimate_withheld("suppressed: a level has too few patients or events");
    }
    int32_t imputations = self->strata->population->imputations;
    cv_rubin values = {0};
    bool shared = false;
    for (int32_t i = 0; i < imputations; i++) {
        cv_value x = a->values.items[i * self->rows + row];
        cv_value y = b->values.items[i * self->rows + row];
        double r = self->correlation
                       ? self->correlation[((int64_t)pair * imputations + i) * self->rows + row]
                       : 0;
        shared |= r != 0;
        cv_rubin_add(&values, x.estimate - y.estimate,
                     x.se * x.se + y.se * y.se - 2 * r * x.se * y.se);
    }
    if (isnan(values.mean)) {
        return cv_estimate_withheld("withheld in a level");
    }
    /* The difference shown is that of the values shown, which are pooled on their own scale. */
    cv_value x = a->values.items[imputations * self->rows + row];
    cv_value y = b->values.items[imputations * self->rows + row];
    cv_estimate estimate = cv_estimate_of(x.estimate - y.estimate);
    if (options->interval == CV_INTERVAL_NONE) {
        return estimate;
    }
    if (isnan(values.within)) {
        estimate.status = isnan(x.se + y.se)
                              ? "no interval: a level has no standard error"
                              : "no interval: clusters span the levels, with an unknown effect";
        return estimate;
    }
    double degrees = complete_degrees(a, b, x.se * x.se, y.se * y.se, shared);
    double se = sqrt(fmax(cv_rubin_variance(&values, degrees, &degrees), 0));
    cv_estimate_set_error(&estimate, se, degrees, CV_ON_PLAIN, 0, options->level);
    return estimate;
}

calibval_status cv_add_differences(cv_work *work, const cv_strata *strata, const int32_t *codes,
                                   const cv_level_pair *pairs, int32_t pair_count)
{
    const cv_population *population = strata->population;
    const cv_scored *scored = &population->scored;
    comparing self = {strata, pairs, pair_count, strata->strata[0].values.rows,
                      scored->models.count * scored->horizon_count};
    CV_NEW(&work->arena, self.measures, self.rows);
    for (int64_t row = 0; row < self.rows; row++) {
        CV_TRY(cv_measure_find(cv_table_text(strata->layout, "measure", row), &self.measures[row],
                               work->error));
    }
    bool span;
    CV_TRY(cv_clusters_span(work, &scored->cohort.outcome, codes, &span));
    if (span && strata->options->interval != CV_INTERVAL_NONE) {
        CV_NEW(&work->arena, self.correlation, self.rows * pair_count * population->imputations);
        cv_tasks tasks = {(int64_t)population->imputations * self.sets, &self, correlate_pairs};
        CV_TRY(cv_tasks_run(work, &tasks));
    }
    for (int32_t pair = 0; pair < pair_count; pair++) {
        for (int64_t row = 0; row < self.rows; row++) {
            if (cv_measure_describe(self.measures[row])->flags & (CV_IS_COUNT | CV_IS_TEST)) {
                continue;
            }
            cv_estimate estimate = difference(&self, pair, row);
            calibval_table *table = cv_result_table(strata->result, "subgroup_differences");
            cv_table_add_row(table);
            strata->label(strata, pairs[pair].level, table);
            cv_table_set_text(table, "versus", strata->names[pairs[pair].versus]);
            cv_strata_name_measure(strata, row, table);
            cv_estimate_write(&estimate, table);
        }
    }
    return cv_result_status(strata->result);
}
