/* The names by which plots and the report call things. Text that is not static lives in the
 * scratch, and none is NULL. */
#ifndef CV_REPORT_WORDING_H
#define CV_REPORT_WORDING_H

#include "metrics/measure.h"
#include "report/rows.h"

/* The measures that a reader looks at first. */
#define CV_MAIN_MEASURES                                                                           \
    "c_statistic c_harrell auc_t r2 rmse oe_ratio calibration_in_the_large calibration_slope"

/* NULL for a measure that this version does not know. */
const cv_measure_info *cv_measure_named(const char *name);

/* The rows of the main measures, or if there are none, of all that are not counts. */
cv_rows cv_main_measures(cv_scratch *scratch, cv_rows rows);

/* Such as "Calibration slope". A name that is not a known measure stands for itself. */
const char *cv_measure_label(const char *name);

/* The recorded option, or `otherwise`. */
const char *cv_option_or(const calibval_result *result, const char *name, const char *otherwise);
bool cv_option_is(const calibval_result *result, const char *name, const char *value);

/* A text or number cell as it stands. */
const char *cv_cell_label(cv_scratch *scratch, cv_rows rows, const char *column, int64_t i);

/* Names a row by its columns among `keys`, such as "new model, horizon 5". */
const char *cv_row_label(cv_scratch *scratch, cv_rows rows, int64_t i, const char *keys);

/* Those of `keys` in which the rows differ. */
const char *cv_varying_keys(cv_scratch *scratch, cv_rows rows, const char *keys);

/* `a` and `b` with `between` them, or whichever is not empty. */
const char *cv_join(cv_scratch *scratch, const char *a, const char *between, const char *b);

/* "38,642". */
const char *cv_count_text(cv_scratch *scratch, double count);

/* "0.81 (0.80 to 0.82)", with two digits or as many as part the interval's ends. `lead` comes
 * before the interval. */
const char *cv_estimate_text(cv_scratch *scratch, double estimate, double lower, double upper,
                             const char *lead);

/* The same to given decimals, and decimals that suit all the estimates of one measure. */
const char *cv_rounded_estimate(cv_scratch *scratch, double estimate, double lower, double upper,
                                const char *lead, int32_t decimals);
int32_t cv_shared_decimals(cv_rows rows);

const char *cv_with_minus_signs(cv_scratch *scratch, const char *numbers);

#endif
