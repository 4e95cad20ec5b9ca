#include "job.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "input/source.h"
#include "input/table.h"
#include "output.h"
#include "roles.h"
#include "terminal.h"

typedef struct result_list {
    calibval_result **items;
    int count;
} result_list;

typedef struct job {
    const arguments *given;
    calibval_validator *validator;
    calibval_model *model, *made;
    table data;
    table *option_tables; /* by flag */
    text_list missing_codes, paths, study_names;
    source catalog;
    roles roles;
    result_list inputs;  /* the parts to merge, or the results to pool */
    result_list results; /* earlier ones for the report, and then this job's */
} job;

/* Returns where the new result goes. */
static calibval_result **add_result(result_list *self)
{
    self->items = reallocate(self->items, (size_t)self->count + 1, sizeof(calibval_result *));
    self->items[self->count] = NULL;
    return &self->items[self->count++];
}

static const calibval_result *const *all_results(const result_list *self)
{
    return (const calibval_result *const *)self->items;
}

static void free_results(result_list *self)
{
    for (int i = 0; i < self->count; i++) {
        calibval_result_free(self->items[i]);
    }
    free(self->items);
}

/* Closes the file, and names it in any failure. */
static calibval_status finish_file(source *file, calibval_status status, calibval_error *error)
{
    const char *name = file->name;
    source_close(file);
    if (status == CALIBVAL_OK) {
        return status;
    }
    char *quoted = format_text("\"%s\"", name);
    (void)add_context(error, quoted);
    free(quoted);
    return status;
}

static calibval_status parse_result(source *file, result_list *list, calibval_error *error)
{
    return finish_file(
        file, calibval_result_parse(file->bytes, (int64_t)file->length, add_result(list), error),
        error);
}

static calibval_status load_results(char *const *paths, int count, result_list *list,
                                    calibval_error *error)
{
    for (int i = 0; i < count; i++) {
        source file;
        TRY(source_open(&file, paths[i], error));
        TRY(parse_result(&file, list, error));
    }
    return CALIBVAL_OK;
}

static calibval_status load_listed_results(job *self, flag_id id, result_list *list,
                                           calibval_error *error)
{
    text_list_free(&self->paths);
    if (self->given->values[id]) {
        text_list_add_split(&self->paths, self->given->values[id]);
    }
    return load_results(self->paths.items, self->paths.count, list, error);
}

static int thread_count(const arguments *given)
{
    const char *asked = arguments_value(given, "threads");
    const int count = asked ? (int)strtol(asked, NULL, 10) : 0;
    cpu_set_t cores;
    return count == 0 && sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                         : count;
}

static reading plain_reading(const job *self)
{
    static const char delimiters[] = {'\0', ',', ';', '\t', '|', ' '}, marks[] = {'\0', '.', ','};
    const arguments *given = self->given;
    return (reading){.encoding = given->values[FLAG_ENCODING],
                     .delimiter = delimiters[arguments_choice(given, FLAG_DELIMITER) + 1],
                     .decimal = marks[arguments_choice(given, FLAG_DECIMAL) + 1],
                     .date_order = (date_order)(arguments_choice(given, FLAG_DATE_ORDER) + 1),
                     .missing_codes = self->missing_codes,
                     .ignore_labels = arguments_choice(given, FLAG_VALUE_LABELS) == 1,
                     .threads = thread_count(given),
                     .catalog = self->catalog.bytes,
                     .catalog_length = self->catalog.length};
}

static calibval_status parse_table(source *file, const reading *how, table *into,
                                   calibval_error *error)
{
    return finish_file(file, table_read(into, file->bytes, file->length, how, error), error);
}

static calibval_status load_table(const char *path, const reading *how, table *into,
                                  calibval_error *error)
{
    source file;
    TRY(source_open(&file, path, error));
    return parse_table(&file, how, into, error);
}

/* A report or a plot needs tables that a job does not always make. Parts have been run already. */
static calibval_status ask_for_drawings(job *self, calibval_error *error)
{
    const arguments *given = self->given;
    const char *plot = given->values[FLAG_PLOT_NAME], *method = arguments_value(given, "method");
    const bool has_risks = !arguments_value(given, "time") || arguments_value(given, "horizon") ||
                           given->values[FLAG_MODEL_FILE];
    if ((!given->values[FLAG_REPORT] && !given->values[FLAG_PLOT]) || given->values[FLAG_MERGE] ||
        !has_risks) {
        return CALIBVAL_OK;
    }
    if (given->command == COMMAND_INTERNAL && (!method || strcmp(method, "bootstrap") == 0) &&
        (given->values[FLAG_REPORT] || (plot && strcmp(plot, "instability") == 0))) {
        TRY(calibval_validator_set_text(self->validator, "instability", "true", error));
    }
    return calibval_validator_set_text(self->validator, "curves", "true", error);
}

static calibval_status set_options(job *self, calibval_error *error)
{
    TRY(calibval_validator_create(&self->validator, error));
    TRY(calibval_validator_set_text(self->validator, "threads", "0", error));
    TRY(ask_for_drawings(self, error));
    for (int index = OWN_FLAG_COUNT; index < flag_count(); index++) {
        const char *value = self->given->values[index];
        const flag about = flag_at(index);
        if (value && about.kind != CALIBVAL_OPTION_DATASET) {
            TRY(calibval_validator_set_text(self->validator, about.option, value, error));
        }
    }
    return progress_attach(self->validator, error);
}

/* The files that flags name. */
static calibval_status load_side_files(job *self, calibval_error *error)
{
    char *const *values = self->given->values;
    if (values[FLAG_MISSING_CODES]) {
        text_list_add_split(&self->missing_codes, values[FLAG_MISSING_CODES]);
    }
    if (values[FLAG_CATALOG]) {
        TRY(source_open(&self->catalog, values[FLAG_CATALOG], error));
    }
    if (values[FLAG_MODEL_FILE]) {
        source file;
        TRY(source_open(&file, values[FLAG_MODEL_FILE], error));
        TRY(finish_file(&file,
                        calibval_model_parse(file.bytes, (int64_t)file.length, &self->model, error),
                        error));
    }
    /* The flags that settle an ambiguous file are about the data, not about these tables. */
    const reading how = {.encoding = values[FLAG_ENCODING]};
    for (int index = OWN_FLAG_COUNT; index < flag_count(); index++) {
        const flag about = flag_at(index);
        if (values[index] && about.kind == CALIBVAL_OPTION_DATASET) {
            table *into = &self->option_tables[index];
            TRY(load_table(values[index], &how, into, error));
            TRY(calibval_validator_set_dataset(self->validator, about.option, into->dataset,
                                               error));
        }
    }
    TRY(load_listed_results(self, FLAG_MERGE, &self->inputs, error));
    for (int i = 0; i < self->inputs.count; i++) {
        TRY(calibval_validator_add_part(self->validator, self->inputs.items[i], error));
    }
    return load_listed_results(self, FLAG_WITH_RESULTS, &self->results, error);
}

static percent_rule risk_percent_rule(const arguments *given)
{
    const char *type = arguments_value(given, "type");
    const char *scale = arguments_value(given, "prediction_scale");
    const int position = scale ? word_position("risk,percent", scale) : 0;
    if ((type && word_position("continuous", type) == 0) || position < 0) {
        return PERCENT_REFUSED;
    }
    return position == 0 ? PERCENT_DIVIDED : PERCENT_KEPT;
}

static calibval_status load_patients(job *self, calibval_error *error)
{
    TRY(roles_create(&self->roles, self->given, self->validator, self->model, error));
    reading how = plain_reading(self);
    how.find_role = roles_find;
    how.model_has_level = roles_model_has_level;
    how.context = &self->roles;
    how.event = arguments_value(self->given, "event");
    how.risk_percent = risk_percent_rule(self->given);
    TRY(load_table(self->given->files.items[0], &how, &self->data, error));
    if (self->data.event_code) {
        TRY(calibval_validator_set_text(self->validator, "event", self->data.event_code, error));
    }
    return CALIBVAL_OK;
}

static bool is_json(const source *file)
{
    size_t at = 0;
    while (at < file->length && strchr(" \t\r\n\xef\xbb\xbf", file->bytes[at])) {
        at++;
    }
    return at < file->length && file->bytes[at] == '{';
}

/* Each result is called after its file: by the bare name, unless two share one. */
static void name_studies(const text_list *paths, text_list *names)
{
    bool distinct = true;
    for (int i = 0; i < paths->count; i++) {
        const char *slash = strrchr(paths->items[i], '/'),
                   *name = slash ? slash + 1 : paths->items[i];
        text_list_add(names, name, strlen(name) - (ends_with(name, ".json") ? strlen(".json") : 0));
        for (int j = 0; j < i; j++) {
            distinct = distinct && strcmp(names->items[i], names->items[j]) != 0;
        }
    }
    if (!distinct) {
        text_list_free(names);
        for (int i = 0; i < paths->count; i++) {
            text_list_add(names, paths->items[i], strlen(paths->items[i]));
        }
    }
}

static calibval_status pool(job *self, calibval_error *error)
{
    const text_list *files = &self->given->files;
    source first;
    TRY(source_open(&first, files->items[0], error));
    if (files->count == 1 && !is_json(&first)) {
        const reading how = plain_reading(self);
        TRY(parse_table(&first, &how, &self->data, error));
        return calibval_validator_pool(self->validator, self->data.dataset,
                                       add_result(&self->results), error);
    }
    TRY(parse_result(&first, &self->inputs, error));
    TRY(load_results(files->items + 1, files->count - 1, &self->inputs, error));
    name_studies(files, &self->study_names);
    return calibval_validator_pool_results(self->validator, all_results(&self->inputs),
                                           (const char *const *)self->study_names.items,
                                           self->inputs.count, add_result(&self->results), error);
}

static calibval_status run_on_patients(job *self, calibval_error *error)
{
    TRY(load_patients(self, error));
    const calibval_validator *validator = self->validator;
    const calibval_dataset *data = self->data.dataset;
    calibval_result **result = add_result(&self->results);
    switch (self->given->command) {
    case COMMAND_EXTERNAL:
        return calibval_validator_external(validator, data, self->model, result, error);
    case COMMAND_INTERNAL:
        return calibval_validator_internal(validator, data, NULL, result, error);
    case COMMAND_FIT:
        return calibval_validator_fit(validator, data, &self->made, result, error);
    case COMMAND_PREDICT:
        return calibval_validator_predict(validator, data, self->model, result, error);
    case COMMAND_UPDATE:
        return calibval_validator_update(validator, data, self->model, &self->made, result, error);
    case COMMAND_MONITOR:
        return calibval_validator_monitor(validator, data, self->model, result, error);
    default:
        return calibval_validator_split(validator, data, result, error);
    }
}

static calibval_status compute(job *self, calibval_error *error)
{
    const text_list *files = &self->given->files;
    const reading how = plain_reading(self);
    switch (self->given->command) {
    case COMMAND_POOL:
        return pool(self, error);
    case COMMAND_SAMPLE_SIZE:
        return calibval_validator_sample_size(self->validator, add_result(&self->results), error);
    case COMMAND_PUBLISH:
        TRY(load_table(files->items[0], &how, &self->data, error));
        return calibval_validator_publish(self->validator, self->data.dataset, &self->made, error);
    case COMMAND_REPORT:
    case COMMAND_PLOT:
        return load_results(files->items, files->count, &self->results, error);
    default:
        return run_on_patients(self, error);
    }
}

static calibval_status run(job *self, calibval_error *error)
{
    TRY(set_options(self, error));
    TRY(outputs_check(self->given, error));
    TRY(load_side_files(self, error));
    const calibval_status status = compute(self, error);
    progress_clear();
    TRY(status);
    const products made = {self->validator, all_results(&self->results), self->results.count,
                           self->made};
    return outputs_write(self->given, &made, error);
}

calibval_status job_run(const arguments *given, calibval_error *error)
{
    job self = {.given = given, .option_tables = allocate((size_t)flag_count(), sizeof(table))};
    const calibval_status status = run(&self, error);
    free_results(&self.results);
    free_results(&self.inputs);
    roles_free(&self.roles);
    calibval_validator_free(self.validator);
    calibval_model_free(self.model);
    calibval_model_free(self.made);
    table_free(&self.data);
    for (int index = 0; index < flag_count(); index++) {
        table_free(&self.option_tables[index]);
    }
    free(self.option_tables);
    source_close(&self.catalog);
    text_list_free(&self.missing_codes);
    text_list_free(&self.paths);
    text_list_free(&self.study_names);
    return status;
}
