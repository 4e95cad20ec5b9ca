#include "study/correction.h"

#include <math.h>

/* Efron and Tibshirani (1997), where the relative overfitting R runs from 0, when the rows left out
 * do as well as the training rows, to 1, when they do no better than no information. */
static double plus_term(double apparent, double out_of_bag, double no_information)
{
    double share = (out_of_bag - apparent) / (no_information - apparent);
    double overfitting = share > 0 && isfinite(share) ? fmin(share, 1) : 0;
    if (overfitting == 0) {
        return 0;
    }
    return (no_information - apparent) * overfitting * 0.368 * 0.632 * overfitting /
           (1 - 0.368 * overfitting);
}

static double point_estimate(const cv_corrector *self, int64_t slot, const cv_correction *means)
{
    if (self->method == CV_METHOD_BOOTSTRAP) {
        return means->apparent - (means->training - means->test);
    }
    double estimate = 0.368 * means->apparent + 0.632 * means->out_of_bag;
    if (self->method == CV_METHOD_632_PLUS) {
        estimate += plus_term(means->apparent, means->out_of_bag, self->no_information[slot]);
    }
    return estimate;
}

/* Training less test is to a resample what apparent less true performance is to the data, so its
 * spread is the error of the corrected value. */
static void set_interval(const cv_corrector *self, const cv_quantity *quantity, double squares,
                         cv_correction *correction)
{
    cv_estimate *corrected = &correction->corrected;
    double clustered = isfinite(self->degrees) ? (self->degrees + 1) / self->degrees : 1;
    double se = sqrt(clustered * squares / (double)(correction->used - 1));
    if (isnan(quantity->ideal)) {
        bool inside = isfinite(cv_scale_forward(quantity->scale, corrected->estimate));
        cv_estimate_set_interval(corrected, se, self->degrees,
                                 inside ? quantity->scale : CV_ON_PLAIN, self->critical);
    } else {
        cv_estimate_set_error(corrected, se, self->degrees, quantity->scale, quantity->ideal,
                              self->level);
    }
    corrected->lower = corrected->lower < quantity->least ? quantity->least : corrected->lower;
    corrected->upper =
        corrected->upper > quantity->greatest ? quantity->greatest : corrected->upper;
}

cv_correction cv_correct(const cv_corrector *self, int64_t slot, const cv_estimate *apparent,
                         const cv_quantity *quantity)
{
    const cv_optimism *optimism = self->optimism;
    cv_correction correction = {.apparent = apparent->estimate};
    double mean_gap = 0;
    double squares = 0;
    for (int64_t k = 0; k < optimism->resamples; k++) {
        double training = cv_optimism_value(optimism, self->horizon, k, CV_TRAINING, slot);
        double test = cv_optimism_value(optimism, self->horizon, k, CV_TEST, slot);
        double out_of_bag = optimism->out_of_bag
                                ? cv_optimism_value(optimism, self->horizon, k, CV_OUT_OF_BAG, slot)
                                : 0;
        if (isfinite(training + test + out_of_bag)) {
            correction.used++;
            correction.training += training;
            correction.test += test;
            correction.out_of_bag += out_of_bag;
            double deviation = training - test - mean_gap;
            mean_gap += deviation / (double)correction.used;
            squares += deviation * (training - test - mean_gap);
        }
    }
    bool enough = 5 * correction.used >= 4 * optimism->resamples;
    double used = enough ? (double)correction.used : NAN;
    correction.training /= used;
    correction.test /= used;
    correction.out_of_bag /= used;
    if (isnan(apparent->estimate)) {
        correction.corrected = *apparent;
    } else if (!enough) {
        correction.corrected = cv_estimate_withheld(
            "over a fifth of the resamples were lost; set a penalty, or use fewer terms");
    } else {
        double estimate =
            quantity->of_data_alone ? apparent->estimate : point_estimate(self, slot, &correction);
        correction.corrected =
            cv_estimate_of(fmin(fmax(estimate, quantity->least), quantity->greatest));
        if (self->intervals) {
            set_interval(self, quantity, squares, &correction);
        }
    }
    return correction;
}
