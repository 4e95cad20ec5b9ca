#include "plan/bootstrap.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "numeric/random.h"
#include "numeric/vector.h"

enum { STRATA = 3, MOST_COPIES_PER_ROW = 16 };

struct cv_bootstrap {
    const cv_cohort *cohort;
    uint64_t seed;
    const calibval_dataset *given;

    /* What is drawn are units: clusters, rows or copies, numbered stratum by stratum. */
    const int64_t *first_unit; /* per row; NULL if each row is the unit of its own number */
    int64_t unit_count;
    int64_t stratum_units[STRATA];
    bool by_copy;   /* a row has as many units as its frequency, else it has one */
    bool by_weight; /* there are too many copies to list: each row's count is a binomial draw */
    bool stratified;
};

static int stratum_of(const cv_bootstrap *self, int64_t row)
{
    return self->stratified ? (int)self->cohort->outcome.observed[row] : 0;
}

static calibval_status check_given(cv_work *work, const cv_bootstrap *self,
                                   const cv_options *options, double total_weight)
{
    int64_t rows = calibval_dataset_row_count(self->cohort->dataset);
    int32_t count = cv_dataset_column_count(self->given);
    if (CV_GIVEN(options, resamples) && options->resamples != count) {
        return CV_FAIL(
            work->error, CALIBVAL_BAD_OPTION,
            "resamples is %lld but resample_counts has %d columns; leave resamples unset",
            (long long)options->resamples, count);
    }
    if (options->stratify) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "given resample_counts cannot be stratified; leave stratify unset");
    }
    if (calibval_dataset_row_count(self->given) != rows || count < 2) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "resample_counts has %lld rows and %d columns; it needs a row for each of "
                       "the data's %lld, and at least 2 columns",
                       (long long)calibval_dataset_row_count(self->given), count, (long long)rows);
    }
    for (int32_t k = 0; k < count; k++) {
        const cv_column *column = cv_dataset_column(self->given, k);
        double total = 0;
        for (int64_t i = 0; i < self->cohort->outcome.rows; i++) {
            int64_t row = cv_cohort_source(self->cohort, i);
            double value = column->kind == CV_COLUMN_NUMBERS ? column->numbers[row] : NAN;
            if (!(value >= 0 && value <= CV_MAX_TOTAL_WEIGHT && value == (double)(int64_t)value)) {
                return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                               "resample_counts, column \"%s\", row %lld: a count must be a whole "
                               "number from 0",
                               column->name, (long long)row + 1);
            }
            total += value;
        }
        if (total == 0 || (total > 3 * total_weight && !self->cohort->outcome.cluster)) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "resample_counts, column \"%s\": the counts add up to %s for %s "
                           "patients; give how often each row is drawn, not row numbers",
                           column->name, cv_number(total).text, cv_number(total_weight).text);
        }
    }
    return CALIBVAL_OK;
}

/* A cluster is in the stratum of the events if it has one. */
static calibval_status number_clusters(cv_work *work, cv_bootstrap *self, int64_t *first_unit)
{
    const cv_outcome *outcome = &self->cohort->outcome;
    uint8_t *stratum; /* plus 1, or 0 for a cluster with no rows */
    int64_t *unit;
    CV_NEW_ZEROED(&work->arena, stratum, outcome->cluster_count);
    CV_NEW(&work->arena, unit, outcome->cluster_count);
    for (int64_t i = 0; i < outcome->rows; i++) {
        stratum[outcome->cluster[i]] =
            CV_MAX(stratum[outcome->cluster[i]], 1 + (stratum_of(self, i) == 1));
    }
    for (int s = 0; s < STRATA; s++) {
        for (int32_t cluster = 0; cluster < outcome->cluster_count; cluster++) {
            if (stratum[cluster] == s + 1) {
                unit[cluster] = self->unit_count++;
                self->stratum_units[s]++;
            }
        }
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        first_unit[i] = unit[outcome->cluster[i]];
    }
    return CALIBVAL_OK;
}

static calibval_status number_units(cv_work *work, cv_bootstrap *self)
{
    const cv_outcome *outcome = &self->cohort->outcome;
    if (!outcome->cluster && !self->by_copy && !self->stratified) {
        self->unit_count = self->stratum_units[0] = outcome->rows;
        return CALIBVAL_OK;
    }
    int64_t *first_unit;
    CV_NEW(&work->arena, first_unit, outcome->rows);
    self->first_unit = first_unit;
    if (outcome->cluster) {
        return number_clusters(work, self, first_unit);
    }
    for (int s = 0; s < STRATA; s++) {
        for (int64_t i = 0; i < outcome->rows; i++) {
            if (stratum_of(self, i) == s) {
                first_unit[i] = self->unit_count + self->stratum_units[s];
                self->stratum_units[s] += self->by_copy ? (int64_t)outcome->weight[i] : 1;
            }
        }
        self->unit_count += self->stratum_units[s];
    }
    return CALIBVAL_OK;
}

calibval_status cv_bootstrap_create(cv_work *work, const cv_cohort *cohort, cv_options *options,
                                    int64_t usual, const cv_bootstrap **plan)
{
    const cv_outcome *outcome = &cohort->outcome;
    double total_weight =
        outcome->weight ? cv_vector_kernels_for(work)->sum(outcome->weight, NULL, outcome->rows)
                        : outcome->rows;
    cv_bootstrap *self;
    CV_NEW(&work->arena, self, 1);
    *self = (cv_bootstrap){.cohort = cohort,
                           .seed = (uint64_t)options->seed,
                           .given = options->resample_counts,
                           .by_copy =
                               outcome->weight && !outcome->sampling_weights && !outcome->cluster,
                           .stratified = options->stratify};
    self->by_weight = self->by_copy && total_weight > MOST_COPIES_PER_ROW * outcome->rows;
    *plan = self;
    if (self->given) {
        CV_TRY(check_given(work, self, options, total_weight));
    } else if (options->stratify && outcome->type == CV_CONTINUOUS) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "a continuous outcome has no events to stratify the bootstrap by; leave "
                       "stratify unset");
    } else {
        CV_TRY(number_units(work, self));
    }
    options->resamples = self->given              ? cv_dataset_column_count(self->given)
                         : options->resamples < 0 ? usual
                                                  : options->resamples;
    return CALIBVAL_OK;
}

/* One 64-bit number gives five positions, by the batched form of Lemire's multiply and reject.
 * Inlined, GCC multiplies by a 128-bit `block`. */
__attribute__((noinline)) static void draw_in_block(cv_random *stream, uint64_t block,
                                                    int64_t draws, uint8_t *counts)
{
    cv_random random = *stream;
    uint64_t span = block * block * block * block * block;
    uint64_t rejected = (0 - span) % span;
    while (draws >= 5) {
        uint64_t bits = cv_random_next(&random);
        if (bits * span < rejected) {
            continue;
        }
#pragma GCC unroll 5
        for (int i = 0; i < 5; i++) {
            counts[(uint64_t)(((cv_uint128)bits * block) >> 64)]++;
            bits *= block;
        }
        draws -= 5;
    }
    for (*stream = random; draws > 0; draws--) {
        counts[cv_random_below(stream, block)]++;
    }
}

/* Draws `count` times from `count` units. Each block of units that fits the cache gets its share
 * of the draws as a binomial count. A count above 255 has no chance worth the name. */
static void draw_units(cv_random *stream, int64_t count, uint8_t *counts)
{
    for (int64_t left = count, units = count; units > 0;) {
        int64_t block = CV_MIN(units, 4096);
        int64_t draws = block < units ? (int64_t)cv_random_binomial(stream, (double)left,
                                                                    (double)block / (double)units)
                                      : left;
        draw_in_block(stream, (uint64_t)block, draws, counts);
        left -= draws;
        counts += block;
        units -= block;
    }
}

static void draw_by_weight(const cv_bootstrap *self, cv_random *random, double *counts)
{
    const cv_outcome *outcome = &self->cohort->outcome;
    double draws[STRATA];
    double copies[STRATA];
    for (int s = 0; s < STRATA; s++) {
        draws[s] = copies[s] = (double)self->stratum_units[s];
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        int s = stratum_of(self, i);
        counts[i] = cv_random_binomial(random, draws[s], outcome->weight[i] / copies[s]);
        draws[s] -= counts[i];
        copies[s] -= outcome->weight[i];
    }
}

/* Each row's count, where it may not fit a byte. */
static calibval_status draw_wide(cv_work *work, const cv_bootstrap *self, int64_t resample,
                                 cv_random *random, double *counts)
{
    const cv_outcome *outcome = &self->cohort->outcome;
    if (self->given) {
        const double *given = cv_dataset_column(self->given, (int32_t)resample)->numbers;
        for (int64_t i = 0; i < outcome->rows; i++) {
            counts[i] = given[cv_cohort_source(self->cohort, i)];
        }
        return CALIBVAL_OK;
    }
    if (self->by_weight) {
        draw_by_weight(self, random, counts);
        return CALIBVAL_OK;
    }
    uint8_t *units;
    CV_NEW_ZEROED(&work->arena, units, self->unit_count);
    for (int64_t s = 0, first = 0; s < STRATA; first += self->stratum_units[s++]) {
        draw_units(random, self->stratum_units[s], units + first);
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        const uint8_t *own = units + self->first_unit[i];
        int64_t count = own[0];
        for (int64_t copy = self->by_copy ? (int64_t)outcome->weight[i] - 1 : 0; copy > 0; copy--) {
            count += own[copy];
        }
        counts[i] = (double)count;
    }
    return CALIBVAL_OK;
}

calibval_status cv_bootstrap_draw(cv_work *work, const cv_bootstrap *plan, int64_t resample,
                                  cv_weights *weights)
{
    const cv_outcome *outcome = &plan->cohort->outcome;
    int64_t rows = outcome->rows;
    cv_random random = cv_random_start(plan->seed, CV_STREAM_BOOTSTRAP, (uint64_t)resample);
    uint8_t *counts;
    CV_NEW_ZEROED(&work->arena, counts, rows);
    *weights = (cv_weights){counts, plan->by_copy ? NULL : outcome->weight};
    if (!plan->given && !plan->first_unit) {
        draw_units(&random, rows, counts);
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    double *wide;
    CV_NEW(&work->arena, wide, rows);
    CV_TRY(draw_wide(work, plan, resample, &random, wide));
    double least;
    double greatest;
    cv_vector_kernels_for(work)->range(wide, rows, &least, &greatest);
    if (greatest > UINT8_MAX) {
        if (weights->scale) {
            cv_vector_kernels_for(work)->multiply(wide, weights->scale, rows, wide);
        }
        *weights = (cv_weights){NULL, wide};
        return CALIBVAL_OK;
    }
    for (int64_t i = 0; i < rows; i++) {
        counts[i] = (uint8_t)(int32_t)wide[i];
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_bootstrap_out_of_bag(cv_work *work, const cv_bootstrap *plan, int64_t resample,
                                        cv_weights drawn, double **weight)
{
    const cv_outcome *outcome = &plan->cohort->outcome;
    cv_random random = cv_random_start(plan->seed, CV_STREAM_OUT_OF_BAG, (uint64_t)resample);
    CV_NEW(&work->arena, *weight, outcome->rows);
    const double *counts = cv_weights_read(work, drawn, 0, outcome->rows, *weight);
    for (int64_t i = 0; i < outcome->rows; i++) {
        double own = outcome->weight ? outcome->weight[i] : 1;
        if (plan->by_copy && own > 1 && counts[i] > 0) {
            /* c draws from k copies miss k (1 - 1/k)^c of them, here rounded without bias. */
            (*weight)[i] =
                floor(own * exp(counts[i] * log1p(-1 / own)) + cv_random_uniform(&random));
        } else {
            (*weight)[i] = own * (counts[i] == 0);
        }
    }
    return CALIBVAL_OK;
}
