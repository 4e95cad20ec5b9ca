#include "study/parts.h"

#include <string.h>

#include "base/text.h"
#include "data/dataset.h"
#include "study/validator.h"

static int64_t recorded_number(const calibval_result *result, const char *name)
{
    const char *text = cv_result_option(result, name);
    double value = 0;
    bool usable = text && cv_parse_number(text, &value) && value >= 1 &&
                  value <= calibval_option_maximum(CV_OPTION_parts);
    return usable ? (int64_t)value : 0;
}

calibval_status calibval_validator_add_part(calibval_validator *validator,
                                            const calibval_result *part, calibval_error *error)
{
    CV_REQUIRE(error, validator);
    CV_REQUIRE(error, part);
    int64_t number = recorded_number(part, "part");
    int64_t count = recorded_number(part, "parts");
    if (number == 0 || number > count) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                       "the result is not a part; run the job with the options part and parts");
    }
    if (validator->parts && (count != validator->part_count || validator->parts[number - 1])) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                       "part %lld of %lld is there already, or the others are of another count",
                       (long long)number, (long long)count);
    }
    calibval_result *copy;
    calibval_status status = cv_result_create(&copy);
    if (status == CALIBVAL_OK) {
        cv_result_copy_tables(copy, part);
        for (int32_t i = 0; i < calibval_result_option_count(part); i++) {
            cv_result_set_option(copy, calibval_result_option_name(part, i),
                                 calibval_result_option_value(part, i));
        }
        status = cv_result_status(copy);
    }
    if (status == CALIBVAL_OK && !validator->parts) {
        validator->parts = cv_allocate(count, sizeof(calibval_result *));
    }
    if (status != CALIBVAL_OK || !validator->parts) {
        calibval_result_free(copy);
        return cv_error_finish(error, CALIBVAL_OUT_OF_MEMORY);
    }
    validator->part_count = count;
    validator->parts[number - 1] = copy;
    return CALIBVAL_OK;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}

static uint64_t text_hash(const char *text)
{
    uint64_t hash = 1;
    for (; *text; text++) {
        hash = mix(hash, (unsigned char)*text);
    }
    return hash;
}

static uint64_t column_hash(const cv_column *column, int64_t rows)
{
    uint64_t hash = text_hash(column->name);
    for (int64_t row = 0; row < rows && column->kind != CV_COLUMN_UNUSED; row++) {
        uint64_t bits = 0;
        if (column->kind == CV_COLUMN_CATEGORIES) {
            bits = column->codes[row] < 0 ? 0 : text_hash(column->levels[column->codes[row]]);
        } else if (column->numbers[row] == column->numbers[row]) {
            memcpy(&bits, &column->numbers[row], sizeof bits);
        }
        hash = mix(hash, bits);
    }
    return hash;
}

/* Tells the data and the model of one job from those of another. */
static calibval_status fingerprint(const calibval_validator *validator, const cv_job *job,
                                   cv_word *word)
{
    uint64_t hash = 0;
    const calibval_dataset *datasets[] = {job->dataset, job->options.resample_counts};
    for (int which = 0; which < CV_LENGTH(datasets); which++) {
        for (int32_t i = 0; datasets[which] && i < cv_dataset_column_count(datasets[which]); i++) {
            const cv_column *column = cv_dataset_column(datasets[which], i);
            if (which == 1 || calibval_validator_uses_column(validator, job->model, column->name)) {
                hash += column_hash(column, calibval_dataset_row_count(datasets[which]));
            }
        }
    }
    if (job->model && job->command == CV_EXTERNAL) {
        char *json;
        CV_TRY(calibval_model_format(job->model, &json, job->work.error));
        hash += text_hash(json);
        calibval_text_free(json);
    }
    cv_format(word->text, sizeof word->text, "x%016llx", (unsigned long long)hash);
    return CALIBVAL_OK;
}

calibval_status cv_parts_begin(const calibval_validator *validator, cv_job *job, cv_parts *parts)
{
    const cv_options *options = &job->options;
    calibval_error *error = job->work.error;
    if (CV_GIVEN(options, part) || CV_GIVEN(options, parts)) {
        if (options->part < 1 || options->part > options->parts || validator->parts) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                           "to run a part, set both part and parts, with part at most parts, on a "
                           "validator that merges none");
        }
        *parts = (cv_parts){.part = options->part, .part_count = options->parts};
        job->work.parts = parts;
        return cv_result_create(&parts->output);
    }
    if (validator->parts && (job->command & (CV_EXTERNAL | CV_INTERNAL))) {
        for (int64_t i = 0; i < validator->part_count; i++) {
            if (!validator->parts[i]) {
                return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "part %lld of %lld has not been added",
                               (long long)i + 1, (long long)validator->part_count);
            }
        }
        *parts = (cv_parts){.part_count = validator->part_count,
                            .input = (const calibval_result *const *)validator->parts};
        job->work.parts = parts;
        CV_NEW_ZEROED(&job->work.arena, parts->read, parts->part_count);
    }
    return CALIBVAL_OK;
}

/* The first option of `a` that `b` lacks or has another value for. */
static const char *differing_option(const calibval_result *a, const calibval_result *b)
{
    static const char *const free_to_differ[] = {"part", "parts", "fingerprint", "instruction_set"};
    for (int32_t i = 0; i < calibval_result_option_count(a); i++) {
        const char *name = calibval_result_option_name(a, i);
        const char *other = cv_result_option(b, name);
        bool differs = !other || strcmp(other, calibval_result_option_value(a, i)) != 0;
        for (int j = 0; j < CV_LENGTH(free_to_differ); j++) {
            differs &= strcmp(name, free_to_differ[j]) != 0;
        }
        if (differs) {
            return name;
        }
    }
    return NULL;
}

calibval_status cv_parts_end(const calibval_validator *validator, cv_job *job, cv_parts *parts)
{
    cv_word print;
    CV_TRY(fingerprint(validator, job, &print));
    if (parts->output) {
        calibval_result *whole = job->result;
        job->result = parts->output;
        parts->output = whole;
        CV_TRY(cv_options_record(&job->options, job->command, job->result));
        cv_result_set_option(job->result, "fingerprint", print.text);
        return cv_result_status(job->result);
    }
    for (int64_t i = 0; i < parts->part_count; i++) {
        const char *theirs = cv_result_option(parts->input[i], "fingerprint");
        const char *option = differing_option(job->result, parts->input[i]);
        option = option ? option : differing_option(parts->input[i], job->result);
        if (option || !theirs || strcmp(theirs, print.text) != 0) {
            return CV_FAIL(job->work.error, CALIBVAL_BAD_DATA,
                           "part %lld is of another job: it differs in %s", (long long)i + 1,
                           option ? option : "the data or the model");
        }
    }
    return CALIBVAL_OK;
}
