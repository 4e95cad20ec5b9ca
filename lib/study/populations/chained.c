#include "study/populations/chained.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "fit/family.h"
#include "model/model.h"
#include "numeric/vector.h"
#include "study/populations/draws.h"

enum { USUAL_IMPUTATIONS = 20, USUAL_ROUNDS = 10, OUTCOME_COLUMNS = 4 };

/* What the equations hold: a number, or a level's number, per row; NaN where it is missing. */
typedef struct source {
    const char *name;
    const double *values;
    int32_t levels; /* 0 for a number */
} source;

typedef struct imputing {
    cv_equations equations;
    source *sources; /* the predictors first */
    int32_t source_count;
    int32_t *source_of; /* per incomplete variable */
    int32_t predictors;
    int32_t imputations;
    uint64_t seed;
    double **stacked; /* per predictor, or NULL: [row * imputations + imputation] */
} imputing;

static calibval_status add_auxiliary(cv_work *work, const cv_cohort *cohort, const char *name,
                                     source *out)
{
    const cv_column *column;
    *out = (source){name};
    CV_TRY(cv_dataset_find(cohort->dataset, name, &column, work->error));
    if (column->numbers) {
        return cv_cohort_numbers(work, cohort, name, &out->values);
    }
    cv_factor factor;
    double *values;
    CV_TRY(cv_cohort_factor(work, cohort, name, &factor));
    CV_NEW(&work->arena, values, cohort->outcome.rows);
    for (int64_t i = 0; i < cohort->outcome.rows; i++) {
        values[i] = factor.codes[i] < 0 ? NAN : (double)factor.codes[i];
    }
    *out = (source){name, values, CV_MAX(factor.level_count, 1)};
    return CALIBVAL_OK;
}

/* Whether the cause occurred, and its Nelson-Aalen cumulative hazard at the end of follow-up. */
static calibval_status add_cause(cv_work *work, const cv_outcome *outcome, int cause,
                                 imputing *self)
{
    double *occurred;
    double *hazard;
    CV_NEW(&work->arena, occurred, outcome->rows);
    CV_NEW(&work->arena, hazard, outcome->rows);
    double at_risk = cv_total_weight(work, outcome->weight, outcome->rows);
    double cumulative = 0;
    for (int64_t first = 0, end = 0; first < outcome->rows; first = end) {
        double leaving = 0;
        for (; end < outcome->rows && outcome->time[end] == outcome->time[first]; end++) {
            double weight = outcome->weight ? outcome->weight[end] : 1;
            occurred[end] = outcome->observed[end] == cause;
            cumulative += weight * occurred[end] / fmax(at_risk, weight);
            leaving += weight;
        }
        for (int64_t i = first; i < end; i++) {
            hazard[i] = cumulative;
        }
        at_risk -= leaving;
    }
    self->sources[self->source_count++] = (source){"status", occurred};
    self->sources[self->source_count++] = (source){"time", hazard};
    return CALIBVAL_OK;
}

static calibval_status list_sources(cv_work *work, const cv_gaps *gaps, const cv_options *options,
                                    imputing *self)
{
    const cv_outcome *outcome = &gaps->cohort->outcome;
    CV_NEW(&work->arena, self->sources,
           self->predictors + options->auxiliary.count + OUTCOME_COLUMNS);
    for (int32_t p = 0; p < self->predictors; p++) {
        const cv_predictor *predictor = &gaps->formula->predictors[p];
        self->sources[self->source_count++] =
            (source){predictor->name, gaps->values[p], predictor->level_count};
    }
    for (int32_t i = 0; i < options->auxiliary.count; i++) {
        CV_TRY(add_auxiliary(work, gaps->cohort, options->auxiliary.items[i],
                             &self->sources[self->source_count++]));
    }
    if (!outcome->time) {
        self->sources[self->source_count++] = (source){options->outcome, outcome->observed};
    }
    for (int cause = 1; outcome->time && cause <= 1 + (outcome->type == CV_COMPETING); cause++) {
        CV_TRY(add_cause(work, outcome, cause, self));
    }
    return CALIBVAL_OK;
}

/* Lists the missing rows and then the others, and numbers the levels that occur. A number with two
 * values is a category too. */
static calibval_status describe(cv_work *work, const source *from, int64_t rows,
                                cv_variable *variable)
{
    int32_t *codes;
    int32_t distinct;
    *variable = (cv_variable){from->name, .width = 1};
    CV_NEW(&work->arena, codes, rows);
    CV_NEW(&work->arena, variable->rows, rows);
    CV_TRY(cv_rank_numbers(work, from->values, rows, codes, &distinct));
    for (int64_t i = 0, last = rows; i < rows; i++) {
        variable->rows[codes[i] < 0 ? variable->missing++ : --last] = (cv_row)i;
    }
    if (distinct == 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has no value at all, so it cannot be imputed", from->name);
    }
    if (from->levels > 0 || distinct <= 2) {
        variable->codes = codes;
        variable->levels = distinct;
        variable->width = distinct - 1;
    }
    return CALIBVAL_OK;
}

static void fill_columns(const source *from, const cv_variable *variable, const cv_matrix *design)
{
    const cv_row *observed = variable->rows + variable->missing;
    int64_t count = design->rows - variable->missing;
    double least = INFINITY;
    double greatest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        least = fmin(least, from->values[observed[i]]);
        greatest = fmax(greatest, from->values[observed[i]]);
    }
    for (int32_t k = 0; k < variable->width; k++) {
        double *column = cv_matrix_column(design, variable->first + k);
        memset(column, 0, (size_t)design->rows * sizeof *column);
        for (int64_t i = 0; i < count; i++) {
            cv_row row = observed[i];
            column[row] = variable->codes ? variable->codes[row] == k + 1
                                          : (from->values[row] - least) / (greatest - least) - 0.5;
        }
    }
}

static calibval_status set_up_equations(cv_work *work, imputing *self)
{
    cv_equations *equations = &self->equations;
    int64_t rows = equations->outcome->rows;
    cv_variable *variables;
    int32_t columns = 1;
    CV_NEW(&work->arena, variables, self->source_count);
    CV_NEW(&work->arena, equations->incomplete, self->source_count);
    CV_NEW(&work->arena, self->source_of, self->source_count);
    for (int32_t s = 0; s < self->source_count; s++) {
        CV_TRY(describe(work, &self->sources[s], rows, &variables[s]));
        variables[s].first = columns;
        columns += variables[s].width;
        if (columns > CV_MAX_IMPUTATION_COLUMNS) {
            return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                           "with column \"%s\" the chained equations pass the limit of %d columns",
                           variables[s].name, CV_MAX_IMPUTATION_COLUMNS);
        }
        if (variables[s].missing > 0) {
            self->source_of[equations->incomplete_count] = s;
            equations->incomplete[equations->incomplete_count++] = variables[s];
        }
    }
    CV_TRY(cv_matrix_create(work, rows, columns, &equations->design));
    for (int64_t i = 0; i < rows; i++) {
        equations->design.values[i] = 1;
    }
    for (int32_t s = 0; s < self->source_count; s++) {
        fill_columns(&self->sources[s], &variables[s], &equations->design);
    }
    return CALIBVAL_OK;
}

static calibval_status impute(void *context, cv_work *work, int64_t imputation, void **output)
{
    (void)output;
    const imputing *self = context;
    cv_random random = cv_random_start(self->seed, CV_STREAM_IMPUTATION, (uint64_t)imputation);
    cv_row **donors;
    CV_TRY(cv_draw_donors(work, &self->equations, &random, &donors));
    for (int32_t v = 0; v < self->equations.incomplete_count; v++) {
        const cv_variable *variable = &self->equations.incomplete[v];
        int32_t s = self->source_of[v];
        for (int64_t i = 0; s < self->predictors && i < self->equations.outcome->rows; i++) {
            cv_row row = variable->rows[i];
            self->stacked[s][(int64_t)row * self->imputations + imputation] =
                self->sources[s].values[i < variable->missing ? donors[v][i] : row];
        }
    }
    return CALIBVAL_OK;
}

static calibval_status check_size(cv_work *work, const cv_outcome *outcome,
                                  const cv_options *options)
{
    if (outcome->weight && !outcome->sampling_weights) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "chained equations impute each patient apart, but a frequency weight stands "
                       "for several; give a row per patient");
    }
    if (outcome->rows * options->imputations > CV_MAX_IMPUTED_ROWS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "%lld imputations of %lld rows pass the limit of %d rows in all",
                       (long long)options->imputations, (long long)outcome->rows,
                       CV_MAX_IMPUTED_ROWS);
    }
    return CALIBVAL_OK;
}

calibval_status cv_impute_chained(cv_work *work, const calibval_model *model, cv_options *options,
                                  calibval_result *result, cv_population *population,
                                  cv_inputs *inputs)
{
    const cv_cohort *cohort = &population->scored.cohort;
    cv_gaps gaps;
    *inputs = (cv_inputs){&model->formula, cohort};
    CV_TRY(cv_gaps_read(work, &model->formula, cohort, &gaps));
    if (!gaps.any) {
        cv_result_add_note(result, "No predictor is missing, so nothing was imputed.");
        return CALIBVAL_OK;
    }
    options->imputations = options->imputations < 0 ? USUAL_IMPUTATIONS : options->imputations;
    options->imputation_rounds =
        options->imputation_rounds < 0 ? USUAL_ROUNDS : options->imputation_rounds;
    CV_TRY(check_size(work, &cohort->outcome, options));
    imputing self = {{&cohort->outcome, .rounds = (int32_t)options->imputation_rounds},
                     .predictors = model->formula.predictor_count,
                     .imputations = (int32_t)options->imputations,
                     .seed = (uint64_t)options->seed};
    int64_t total = cohort->outcome.rows * self.imputations;
    CV_NEW_ZEROED(&work->arena, self.stacked, self.predictors);
    for (int32_t p = 0; p < self.predictors; p++) {
        if (gaps.incomplete[p]) {
            CV_NEW(&work->arena, self.stacked[p], total);
        }
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_TRY(list_sources(work, &gaps, options, &self));
    CV_TRY(set_up_equations(work, &self));
    /* One incomplete variable depends on no other draw, so a second round would add nothing. */
    self.equations.rounds = self.equations.incomplete_count == 1 ? 1 : self.equations.rounds;
    CV_TRY(cv_tasks_run(work, &(cv_tasks){self.imputations, &self, impute}));
    cv_arena_rewind(&work->arena, mark);

    cv_row *rows;
    int32_t *imputation;
    CV_NEW(&work->arena, rows, total);
    CV_NEW(&work->arena, imputation, total);
    for (int64_t i = 0; i < total; i++) {
        rows[i] = (cv_row)(i / self.imputations);
        imputation[i] = (int32_t)(i % self.imputations);
    }
    population->imputation = imputation;
    population->imputations = self.imputations;
    inputs->imputed = (const double **)self.stacked;
    return cv_scored_subset(work, &population->scored, rows, total, &population->scored);
}
