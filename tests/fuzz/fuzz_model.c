/* A saved model is refused, or it can be written again and gives sound predictions. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const double values[10000];
    calibval_model *model;
    if (calibval_model_parse((const char *)bytes, (int64_t)length, &model, NULL)) {
        return 0;
    }
    check_round_trip(model);
    double risk;
    if (!calibval_model_predict(model, values, calibval_model_predictor_count(model), NAN, &risk,
                                NULL)) {
        PROMISE(strcmp(calibval_model_type(model), "continuous") == 0 ? isfinite(risk)
                                                                      : risk >= 0 && risk <= 1);
    }
    calibval_dataset *data = few_patients();
    calibval_validator *validator;
    calibval_result *result;
    PROMISE(!calibval_validator_create(&validator, NULL));
    calibval_validator_predict(validator, data, model, &result, NULL);
    calibval_result_free(result);
    calibval_validator_free(validator);
    calibval_dataset_free(data);
    calibval_model_free(model);
    return 0;
}
