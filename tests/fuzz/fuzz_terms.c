/* Terms are refused, or they give a model that can be saved and opened. So do a paper's terms, a
 * line each. */
#include "fuzz/fuzz.h"

static void publish(const calibval_validator *validator, char *text)
{
    const char *terms[16];
    double estimates[16];
    int count = 0;
    for (; text && count < 16; count++) {
        terms[count] = strsep(&text, "\n");
        estimates[count] = 0.1 * count;
    }
    calibval_dataset *table;
    calibval_model *model = NULL;
    PROMISE(!calibval_dataset_create(&table, NULL));
    if (!calibval_dataset_add_texts(table, "term", terms, count, NULL) &&
        !calibval_dataset_add_numbers(table, "estimate", estimates, count, CALIBVAL_COPY, NULL) &&
        !calibval_validator_publish(validator, table, &model, NULL)) {
        check_round_trip(model);
    }
    calibval_model_free(model);
    calibval_dataset_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = as_text(bytes, length);
    calibval_dataset *data = few_patients();
    calibval_validator *validator;
    calibval_model *model = NULL;
    PROMISE(!calibval_validator_create(&validator, NULL));
    PROMISE(!calibval_validator_set_text(validator, "type", "continuous", NULL));
    PROMISE(!calibval_validator_set_text(validator, "outcome", "t", NULL));
    if (!calibval_validator_set_text(validator, "predictors", text, NULL) &&
        !calibval_validator_fit(validator, data, &model, NULL, NULL)) {
        check_round_trip(model);
    }
    PROMISE(!calibval_validator_set_text(validator, "predictors", NULL, NULL));
    publish(validator, text);
    calibval_model_free(model);
    calibval_validator_free(validator);
    calibval_dataset_free(data);
    free(text);
    return 0;
}
