/* From the resamples' values to a corrected estimate with its interval. */
#ifndef CV_STUDY_CORRECTION_H
#define CV_STUDY_CORRECTION_H

#include "engine/optimism.h"

typedef struct cv_correction {
    cv_estimate corrected;
    double apparent;
    double training; /* means over the resamples used, like the next two */
    double test;
    double out_of_bag;
    int64_t used;
} cv_correction;

typedef struct cv_corrector {
    const cv_optimism *optimism;
    const cv_optimism_horizon *horizon;
    cv_method method;
    const double *no_information; /* per slot, for .632+ */
    bool intervals;
    double level;
    double degrees; /* the clusters less 1, or infinite */
    double critical;
} cv_corrector;

/* What a slot holds. */
typedef struct cv_quantity {
    cv_scale scale;
    double ideal; /* NaN for no p-value */
    double least; /* a correction cannot pass these */
    double greatest;
    bool of_data_alone; /* the model does not enter, so there is nothing to correct */
} cv_quantity;

cv_correction cv_correct(const cv_corrector *self, int64_t slot, const cv_estimate *apparent,
                         const cv_quantity *quantity);

#endif
