/* Making a validator and setting its options. */
#include "study/validator.h"

#include <string.h>

#include "base/text.h"
#include "study/job.h"

calibval_status calibval_validator_create(calibval_validator **validator, calibval_error *error)
{
    CV_REQUIRE(error, validator);
    *validator = cv_allocate(1, sizeof **validator);
    if (!*validator ||
        cv_options_reset(&(*validator)->options, &(*validator)->defaults) != CALIBVAL_OK) {
        calibval_validator_free(*validator);
        *validator = NULL;
        return cv_error_finish(error, CALIBVAL_OUT_OF_MEMORY);
    }
    return CALIBVAL_OK;
}

void calibval_validator_free(calibval_validator *validator)
{
    if (!validator) {
        return;
    }
    for (int option = 0; option < CV_OPTION_COUNT; option++) {
        cv_arena_free(&validator->values[option]);
    }
    for (int64_t part = 0; part < validator->part_count; part++) {
        calibval_result_free(validator->parts[part]);
    }
    cv_free(validator->parts);
    cv_arena_free(&validator->defaults);
    cv_free(validator);
}

const cv_options *cv_validator_options(const calibval_validator *validator)
{
    return &validator->options;
}

/* Keeps the arena that holds a new value in place of the old one, or drops it after a failure. */
static calibval_status settle(calibval_validator *validator, int32_t option, cv_arena *arena,
                              calibval_status status, calibval_error *error)
{
    cv_arena_free(status == CALIBVAL_OK ? &validator->values[option] : arena);
    if (status == CALIBVAL_OK) {
        validator->values[option] = *arena;
    }
    return cv_error_finish(error, status);
}

calibval_status calibval_validator_set_text(calibval_validator *validator, const char *option,
                                            const char *value, calibval_error *error)
{
    CV_REQUIRE(error, validator);
    int32_t id;
    CV_TRY(calibval_option_find(option, &id, error));
    cv_arena arena = {0};
    calibval_status status =
        value ? cv_options_set_text(&validator->options, &arena, id, value, error)
              : cv_options_restore(&validator->options, &arena, id);
    return settle(validator, id, &arena, status, error);
}

calibval_status calibval_validator_set_texts(calibval_validator *validator, const char *option,
                                             const char *const *values, int32_t count,
                                             calibval_error *error)
{
    CV_REQUIRE(error, validator);
    int32_t id;
    CV_TRY(calibval_option_find(option, &id, error));
    cv_arena arena = {0};
    return settle(validator, id, &arena,
                  cv_options_set_texts(&validator->options, &arena, id, values, count, error),
                  error);
}

calibval_status calibval_validator_set_numbers(calibval_validator *validator, const char *option,
                                               const double *values, int32_t count,
                                               calibval_error *error)
{
    CV_REQUIRE(error, validator);
    int32_t id;
    CV_TRY(calibval_option_find(option, &id, error));
    cv_arena arena = {0};
    return settle(validator, id, &arena,
                  cv_options_set_numbers(&validator->options, &arena, id, values, count, error),
                  error);
}

calibval_status calibval_validator_set_number(calibval_validator *validator, const char *option,
                                              double value, calibval_error *error)
{
    return calibval_validator_set_numbers(validator, option, &value, 1, error);
}

calibval_status calibval_validator_set_dataset(calibval_validator *validator, const char *option,
                                               const calibval_dataset *dataset,
                                               calibval_error *error)
{
    CV_REQUIRE(error, validator);
    int32_t id;
    CV_TRY(calibval_option_find(option, &id, error));
    return cv_options_set_dataset(&validator->options, id, dataset, error);
}

calibval_status calibval_validator_set_progress(calibval_validator *validator,
                                                calibval_progress_callback callback, void *context,
                                                calibval_error *error)
{
    CV_REQUIRE(error, validator);
    validator->progress = callback;
    validator->progress_context = context;
    return CALIBVAL_OK;
}

int32_t calibval_validator_uses_column(const calibval_validator *validator,
                                       const calibval_model *model, const char *name)
{
    if (!validator || !name) {
        return 0;
    }
    for (int32_t i = 0; model && i < calibval_model_predictor_count(model); i++) {
        if (cv_same_word(calibval_model_predictor_name(model, i), name)) {
            return 1;
        }
    }
    return cv_options_mention(&validator->options, name);
}
