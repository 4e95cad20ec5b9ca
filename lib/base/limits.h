/* The stated limits. docs/limits.md lists them. */
#ifndef CV_BASE_LIMITS_H
#define CV_BASE_LIMITS_H

#include <stdint.h>

/* A row's position. The API counts rows in 64 bits; inside, half the width is half the traffic. */
typedef int32_t cv_row;

#define CV_MAX_ROWS 2000000000
#define CV_MAX_DATASET_COLUMNS 100000
#define CV_MAX_TERMS 2000
#define CV_MAX_DESIGN_COLUMNS 2000
#define CV_MAX_LEVELS 1000 /* of a predictor, a subgroup column or a site column */
#define CV_MAX_MODELS 50   /* compared on the same patients */
#define CV_MAX_HORIZONS 1000
#define CV_MAX_IMPUTED_ROWS 200000000 /* rows times imputations by chained equations */
#define CV_MAX_RESAMPLES 1000000
#define CV_MAX_RESAMPLE_VALUES 500000000 /* resamples times what each one gives */
#define CV_MAX_LIST_ITEMS 10000
#define CV_MAX_OPTION_BYTES 1000000
#define CV_MAX_NAME_BYTES 1000
#define CV_MAX_THREADS 256
#define CV_MAX_JSON_DEPTH 16
#define CV_MAX_FILE_BYTES 1000000000 /* of a model, result or monitor file */
#define CV_MAX_TOTAL_WEIGHT 9e15     /* frequencies add exactly below 2^53 */

#endif
