/* A saved result is refused, or it can be written, drawn, reported and pooled. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char *const formats[] = {"json", "text", "csv"};
    calibval_result *result;
    char *text;
    if (calibval_result_parse((const char *)bytes, (int64_t)length, &result, NULL)) {
        return 0;
    }
    for (int i = 0; i < 3; i++) {
        PROMISE(!calibval_result_format(result, formats[i], NULL, &text, NULL) || i > 0);
        calibval_text_free(text);
    }
    for (int32_t i = 0; i < calibval_result_plot_count(result); i++) {
        calibval_result_plot(result, calibval_result_plot_name(result, i), &text, NULL);
        PROMISE(!text || !strstr(text, "<script"));
        calibval_text_free(text);
    }
    const calibval_result *results[] = {result, result, result};
    calibval_validator_report(NULL, results, 1, &text, NULL);
    PROMISE(!text || !strstr(text, "<script"));
    calibval_text_free(text);
    calibval_validator *validator;
    calibval_result *pooled;
    PROMISE(!calibval_validator_create(&validator, NULL));
    calibval_validator_pool_results(validator, results, NULL, 3, &pooled, NULL);
    calibval_result_free(pooled);
    calibval_validator_free(validator);
    calibval_result_free(result);
    return 0;
}
