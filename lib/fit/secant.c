#include "fit/secant.h"

void cv_secant_update(double *information, int32_t size, const double *step, const double *before,
                      const double *after, double *scratch)
{
    double *expected = scratch;
    double modelled = 0;
    double observed = 0;
    for (int64_t j = 0; j < size; j++) {
        expected[j] = 0;
        for (int32_t k = 0; k < size; k++) {
            expected[j] += information[j * size + k] * step[k];
        }
        modelled += step[j] * expected[j];
        observed += step[j] * (before[j] - after[j]);
    }
    if (!(modelled > 0 && observed > 1e-3 * modelled)) {
        return;
    }
    for (int64_t j = 0; j < size; j++) {
        double gained = (before[j] - after[j]) / observed;
        double lost = expected[j] / modelled;
        for (int32_t k = 0; k < size; k++) {
            information[j * size + k] += gained * (before[k] - after[k]) - lost * expected[k];
        }
    }
}
