/* Rubin's rules, with Barnard and Rubin's degrees of freedom. */
#ifndef CV_STUDY_POPULATIONS_RUBIN_H
#define CV_STUDY_POPULATIONS_RUBIN_H

#include "metrics/estimate.h"

/* One quantity over the imputations. Zeroed, it is empty. */
typedef struct cv_rubin {
    double count;
    double mean;
    double squares; /* about the mean */
    double within;  /* the mean variance */
} cv_rubin;

void cv_rubin_add(cv_rubin *self, double value, double variance);

/* The total variance, and its degrees of freedom given those of complete data. One imputation
 * gives back its own variance. */
double cv_rubin_variance(const cv_rubin *self, double complete_degrees, double *degrees);

typedef struct cv_imputed {
    const calibval_result *const *results; /* of cv_assess, one per imputation */
    int32_t count;
    const calibval_result *stacked; /* of all imputations as one sample; NULL without curves */
    cv_type type;
    double degrees; /* of complete data */
    double level;
} cv_imputed;

/* Adds the pooled tables to `result`. */
calibval_status cv_rubin_pool_results(cv_work *work, const cv_imputed *imputed,
                                      calibval_result *result);

#endif
