/* Pooling what others report: a table of published studies, or the results of separate runs. */
#include <string.h>

#include "base/text.h"
#include "data/cohort.h"
#include "metrics/estimate.h"
#include "numeric/distribution.h"
#include "study/job.h"
#include "study/pool.h"

/* A column that the table lacks has no name, and all its values are missing. */
typedef struct study_column {
    const char *name;
    const double *values;
} study_column;

typedef struct study_table {
    cv_work *work;
    cv_cohort cohort;
    cv_factor names;
    study_column patients;
    study_column observed;
    study_column expected;
} study_table;

/* One measure's columns. */
typedef struct reported {
    cv_measure measure;
    study_column estimate;
    study_column se;
    study_column lower;
    study_column upper;
} reported;

static double cell(const study_column *column, int64_t row)
{
    return column->values ? column->values[row] : NAN;
}

/* Reads the column called `name` or `alias`, with `suffix` after it. */
static calibval_status read_column(const study_table *self, const char *name, const char *alias,
                                   const char *suffix, study_column *column)
{
    const char *stems[] = {name, alias};
    *column = (study_column){0};
    for (int i = 0; i < CV_LENGTH(stems) && stems[i]; i++) {
        char full[64];
        cv_format(full, sizeof full, "%s%s", stems[i], suffix);
        const cv_column *found = cv_dataset_lookup(self->cohort.dataset, full);
        if (found && column->name) {
            return CV_FAIL(self->work->error, CALIBVAL_BAD_DATA,
                           "columns \"%s\" and \"%s\" mean the same; keep one", column->name,
                           found->name);
        }
        if (found) {
            column->name = found->name;
            CV_TRY(cv_cohort_numbers(self->work, &self->cohort, found->name, &column->values));
        }
    }
    return CALIBVAL_OK;
}

static calibval_status refuse_if(bool wrong, const study_table *self, const study_column *column,
                                 int64_t row, const char *problem)
{
    if (!wrong) {
        return CALIBVAL_OK;
    }
    return CV_FAIL(self->work->error, CALIBVAL_BAD_DATA,
                   "column \"%s\", row %lld: %s %s; correct it, or leave it empty", column->name,
                   (long long)row + 1, cv_number(cell(column, row)).text, problem);
}

static calibval_status read_counts(study_table *self)
{
    CV_TRY(read_column(self, "n", NULL, "", &self->patients));
    CV_TRY(read_column(self, "observed", "events", "", &self->observed));
    CV_TRY(read_column(self, "expected", NULL, "", &self->expected));
    for (int64_t row = 0; row < self->cohort.outcome.rows; row++) {
        double patients = cell(&self->patients, row);
        double observed = cell(&self->observed, row);
        double expected = cell(&self->expected, row);
        CV_TRY(refuse_if(patients < 1, self, &self->patients, row, "is not a number of patients"));
        CV_TRY(refuse_if(observed < 0 || observed > patients, self, &self->observed, row,
                         "is not a number of events from 0 to n"));
        CV_TRY(refuse_if(expected <= 0 || expected > patients, self, &self->expected, row,
                         "is not a number of events above 0 and up to n"));
    }
    return CALIBVAL_OK;
}

static calibval_status check_reported(const study_table *self, const reported *columns, int64_t row)
{
    cv_scale scale = cv_measure_describe(columns->measure)->scale;
    double estimate = cell(&columns->estimate, row);
    CV_TRY(refuse_if(!isnan(estimate) && isnan(cv_scale_forward(scale, estimate)), self,
                     &columns->estimate, row,
                     "is outside the measure's range, which is not in per cent"));
    CV_TRY(refuse_if(cell(&columns->se, row) <= 0, self, &columns->se, row, "is not above 0"));
    CV_TRY(refuse_if(cell(&columns->lower, row) > estimate, self, &columns->lower, row,
                     "is above the estimate"));
    return refuse_if(cell(&columns->upper, row) < estimate, self, &columns->upper, row,
                     "is below the estimate");
}

/* The standard error on the pooling scale from a 95% interval, or from its one usable side. */
static double error_from_interval(cv_scale scale, double estimate, double lower, double upper)
{
    double centre = cv_scale_forward(scale, estimate);
    double below = fabs(centre - cv_scale_forward(scale, lower));
    double above = fabs(cv_scale_forward(scale, upper) - centre);
    double reach = !isfinite(below) ? above : !isfinite(above) ? below : (below + above) / 2;
    return reach / cv_normal_quantile(0.975);
}

/* A study's estimate, with its standard error as given, else from its interval, else from counts.
 */
static cv_estimate derive(const study_table *self, const reported *columns, int64_t row,
                          cv_job *job, const char **source)
{
    const cv_measure_info *info = cv_measure_describe(columns->measure);
    double patients = cell(&self->patients, row);
    double observed = cell(&self->observed, row);
    double value = cell(&columns->estimate, row);
    if (columns->measure == CV_M_oe_ratio && isnan(value)) {
        double half = observed == 0 ? 0.5 : 0;
        observed += half;
        patients += 2 * half;
        value = observed / (cell(&self->expected, row) + half);
        if (half > 0 && !isnan(value)) {
            cv_result_add_note(job->result, "A study with no events has 0.5 added to its observed "
                                            "and expected counts, so that its O/E can be pooled.");
        }
    }
    *source = NULL;
    if (isnan(value)) {
        return cv_estimate_withheld("not reported");
    }
    double se = cell(&columns->se, row);
    const char *from = "given";
    if (isnan(se)) {
        from = "interval";
        se = error_from_interval(info->scale, value, cell(&columns->lower, row),
                                 cell(&columns->upper, row)) /
             fabs(cv_scale_derivative(info->scale, value));
    }
    if (!isnormal(se) && columns->measure == CV_M_c_statistic) {
        from = "counts";
        se = sqrt(cv_newcombe_variance(value, patients, observed));
    } else if (!isnormal(se) && columns->measure == CV_M_oe_ratio) {
        from = "counts";
        se = value * sqrt(1 / observed - (isnan(patients) ? 0 : 1 / patients));
    }
    cv_estimate estimate = cv_estimate_of(value);
    if (isnan(se)) {
        estimate.status = "no standard error, and no interval or counts that give one";
        return estimate;
    }
    *source = from;
    cv_estimate_set_error(&estimate, se, INFINITY, info->scale, info->ideal, job->options.level);
    return estimate;
}

static const char *short_name(cv_measure measure)
{
    switch (measure) {
    case CV_M_c_statistic:
        return "c";
    case CV_M_oe_ratio:
        return "oe";
    case CV_M_calibration_slope:
        return "slope";
    case CV_M_calibration_in_the_large:
        return "citl";
    default:
        return NULL;
    }
}

static calibval_status add_measure(const study_table *self, cv_measure measure, cv_job *job)
{
    const char *name = cv_measure_describe(measure)->name;
    const char *alias = short_name(measure);
    reported columns = {.measure = measure};
    CV_TRY(read_column(self, name, alias, "", &columns.estimate));
    if (!columns.estimate.name &&
        !(measure == CV_M_oe_ratio && self->observed.name && self->expected.name)) {
        return CALIBVAL_OK;
    }
    CV_TRY(read_column(self, name, alias, "_se", &columns.se));
    CV_TRY(read_column(self, name, alias, "_lower", &columns.lower));
    CV_TRY(read_column(self, name, alias, "_upper", &columns.upper));
    calibval_table *sites = cv_result_table(job->result, "sites");
    for (int64_t row = 0; row < self->cohort.outcome.rows; row++) {
        CV_TRY(check_reported(self, &columns, row));
        const char *source;
        cv_estimate estimate = derive(self, &columns, row, job, &source);
        int32_t code = self->names.codes ? self->names.codes[row] : -1;
        cv_number_text number = cv_number(row + 1);
        cv_table_add_row(sites);
        cv_table_set_text(sites, "site", code < 0 ? number.text : self->names.levels[code]);
        cv_table_set_text(sites, "measure", name);
        cv_estimate_write(&estimate, sites);
        cv_table_set_text(sites, "se_from", source);
    }
    return CALIBVAL_OK;
}

static calibval_status pool_gathered(cv_job *job, const char *cure)
{
    const calibval_table *sites = calibval_result_find_table(job->result, "sites");
    CV_TRY(cv_pool_sites(&job->work, sites, &job->options, job->result));
    if (!calibval_result_find_table(job->result, "pooled")) {
        return CV_FAIL(job->work.error, CALIBVAL_BAD_DATA, "there is nothing to pool: %s",
                       job->options.measures.count > 0
                           ? "no study gives what the option measures names"
                           : cure);
    }
    return CALIBVAL_OK;
}

static calibval_status check_count(int64_t studies, calibval_error *error)
{
    if (studies < 2) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA, "pooling needs at least 2 studies, not %lld",
                       (long long)studies);
    }
    if (studies > CV_MAX_LIST_ITEMS) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "%lld studies are more than the limit of %d; pool takes a row per study, "
                       "and external with the option site a row per patient",
                       (long long)studies, CV_MAX_LIST_ITEMS);
    }
    return CALIBVAL_OK;
}

static calibval_status pool_studies(cv_job *job)
{
    study_table table = {.work = &job->work, .cohort = {.dataset = job->dataset}};
    table.cohort.outcome.rows = calibval_dataset_row_count(job->dataset);
    CV_TRY(check_count(table.cohort.outcome.rows, job->work.error));
    const char *label = cv_dataset_lookup(job->dataset, "study") ? "study" : "site";
    if (cv_dataset_lookup(job->dataset, label)) {
        CV_TRY(cv_cohort_factor(&job->work, &table.cohort, label, &table.names));
    }
    CV_TRY(read_counts(&table));
    for (int measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        if (!(cv_measure_describe(measure)->flags & (CV_IS_COUNT | CV_IS_TEST))) {
            CV_TRY(add_measure(&table, measure, job));
        }
    }
    return pool_gathered(job, "the table needs a column c, oe, slope or citl, or the columns "
                              "observed and expected");
}

calibval_status calibval_validator_pool(const calibval_validator *validator,
                                        const calibval_dataset *studies, calibval_result **result,
                                        calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, studies);
    cv_job job = {.command = CV_POOL, .dataset = studies};
    return cv_job_run(validator, &job, pool_studies, result, error);
}

typedef struct runs {
    const calibval_result *const *results;
    const char *const *names;
    int32_t count;
} runs;

static const char *or_none(const char *text)
{
    return text ? text : "none";
}

/* Whether some row of `table` is of `model`, which is NULL where a result has one model. */
static bool has_model(const calibval_table *table, const char *model)
{
    for (int64_t row = 0; row < calibval_table_row_count(table); row++) {
        if (strcmp(or_none(cv_table_text(table, "model", row)), or_none(model)) == 0) {
            return true;
        }
    }
    return false;
}

/* Runs are pooled only if they estimate the same things. */
static calibval_status check_run(const calibval_result *run, const calibval_result *first,
                                 const char *name, calibval_error *error)
{
    static const char *const shared[] = {"type", "horizon"};
    const calibval_table *measures = calibval_result_find_table(run, "measures");
    if (calibval_table_row_count(measures) < 1) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "result %s has no table of measures; pool the results of external", name);
    }
    for (int i = 0; i < CV_LENGTH(shared); i++) {
        const char *own = or_none(cv_result_option(run, shared[i]));
        const char *wanted = or_none(cv_result_option(first, shared[i]));
        if (strcmp(own, wanted) != 0) {
            return CV_FAIL(error, CALIBVAL_BAD_DATA,
                           "result %s has the %s %s, and the first has %s; run every site with the "
                           "same options",
                           name, shared[i], own, wanted);
        }
    }
    if (!has_model(calibval_result_find_table(first, "measures"),
                   cv_table_text(measures, "model", 0))) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "result %s validates other models than the first; give every site's "
                       "prediction columns the same names",
                       name);
    }
    return CALIBVAL_OK;
}

static calibval_status pool_runs(cv_job *job)
{
    const runs *self = job->context;
    CV_TRY(check_count(self->count, job->work.error));
    calibval_table *sites = cv_result_table(job->result, "sites");
    for (int32_t i = 0; i < self->count; i++) {
        cv_number_text number = cv_number(i + 1);
        const char *name = self->names && self->names[i] ? self->names[i] : number.text;
        if (!self->results[i] || !cv_is_utf8(name)) {
            return CV_FAIL(job->work.error, CALIBVAL_BAD_ARGUMENT,
                           "result %d is NULL, or its name is not UTF-8", i + 1);
        }
        CV_TRY(check_run(self->results[i], self->results[0], name, job->work.error));
        const calibval_table *measures = calibval_result_find_table(self->results[i], "measures");
        for (int64_t row = 0; row < calibval_table_row_count(measures); row++) {
            cv_table_add_row(sites);
            cv_table_set_text(sites, "site", name);
            cv_table_copy_cells(sites, measures, row);
        }
    }
    const char *type = or_none(cv_result_option(self->results[0], "type"));
    job->options.type = cv_option_choice(CV_OPTION_type, type);
    return pool_gathered(job, "the results have no concordance, O/E, calibration slope or "
                              "calibration-in-the-large; name others with the option measures");
}

calibval_status calibval_validator_pool_results(const calibval_validator *validator,
                                                const calibval_result *const *results,
                                                const char *const *names, int32_t count,
                                                calibval_result **result, calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, results);
    runs context = {results, names, count};
    cv_job job = {.command = CV_POOL, .context = &context};
    return cv_job_run(validator, &job, pool_runs, result, error);
}
