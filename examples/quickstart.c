/* Validates the predicted risks of twelve patients, and prints every measure. */
#include <stdio.h>

#include <calibval/calibval.h>

int main(void)
{
    const double risk[] = {0.05, 0.1, 0.15, 0.2, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
    const double died[] = {0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1};
    calibval_dataset *data = NULL;
    calibval_validator *validator = NULL;
    calibval_result *result = NULL;
    char *text = NULL;
    calibval_error error;

    /* Each call returns 0, or says in `error` what is wrong. */
    int failed = calibval_dataset_create(&data, &error) ||
                 calibval_dataset_add_numbers(data, "risk", risk, 12, CALIBVAL_BORROW, &error) ||
                 calibval_dataset_add_numbers(data, "died", died, 12, CALIBVAL_BORROW, &error) ||
                 calibval_validator_create(&validator, &error) ||
                 calibval_validator_set_text(validator, "type", "binary", &error) ||
                 calibval_validator_set_text(validator, "outcome", "died", &error) ||
                 calibval_validator_set_text(validator, "prediction", "risk", &error) ||
                 calibval_validator_external(validator, data, NULL, &result, &error) ||
                 calibval_result_format(result, "text", "measures", &text, &error);
    puts(failed ? error.message : text);

    calibval_text_free(text);
    calibval_result_free(result);
    calibval_validator_free(validator);
    calibval_dataset_free(data);
    return failed;
}
