/* Where results go: standard output and files. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <calibval/calibval.h>

#include "arguments.h"

/* Refuses, before any work, an output that cannot be written or that is an input. */
calibval_status outputs_check(const arguments *given, calibval_error *error);

/* What a command made. `results` has the earlier results and then, last, the command's own. */
typedef struct products {
    const calibval_validator *validator;
    const calibval_result *const *results;
    int result_count;
    const calibval_model *model;
} products;

/* Renders every output before it writes any, so that a refusal leaves no file. */
calibval_status outputs_write(const arguments *given, const products *made, calibval_error *error);

calibval_status flush_standard_output(calibval_error *error);

#endif
