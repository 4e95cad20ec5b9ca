/* A command, then a line of option=value each. The job is refused, or its result reads back. */
#include "fuzz/fuzz.h"

static int32_t stop_soon(void *calls, int64_t done, int64_t total)
{
    (void)done;
    (void)total;
    return ++*(int *)calls > 100;
}

static calibval_result *run(char command, const calibval_validator *validator)
{
    calibval_dataset *data = few_patients();
    calibval_result *result = NULL;
    calibval_error error = {0};
    calibval_status status =
        command == 'e'   ? calibval_validator_external(validator, data, NULL, &result, &error)
        : command == 'i' ? calibval_validator_internal(validator, data, NULL, &result, &error)
        : command == 'f' ? calibval_validator_fit(validator, data, NULL, &result, &error)
        : command == 'm' ? calibval_validator_monitor(validator, data, NULL, &result, &error)
        : command == 'z' ? calibval_validator_sample_size(validator, &result, &error)
                         : calibval_validator_split(validator, data, &result, &error);
    PROMISE(status == CALIBVAL_OK ? result != NULL : error.message[0] && !result);
    calibval_dataset_free(data);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = as_text(bytes, length);
    char *rest = text;
    char command = *strsep(&rest, "\n");
    calibval_validator *validator;
    int calls = 0;
    PROMISE(!calibval_validator_create(&validator, NULL));
    while (rest) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, "=");
        calibval_validator_set_text(validator, name, value, NULL);
    }
    PROMISE(!calibval_validator_set_text(validator, "threads", NULL, NULL));
    PROMISE(!calibval_validator_set_text(validator, "progress_interval", NULL, NULL));
    PROMISE(!calibval_validator_set_progress(validator, stop_soon, &calls, NULL));
    calibval_result *result = run(command, validator);
    if (result) {
        char *json;
        calibval_result *again;
        PROMISE(!calibval_result_format(result, "json", NULL, &json, NULL));
        PROMISE(!calibval_result_parse(json, (int64_t)strlen(json), &again, NULL));
        calibval_result_free(again);
        calibval_text_free(json);
    }
    calibval_result_free(result);
    calibval_validator_free(validator);
    free(text);
    return 0;
}
