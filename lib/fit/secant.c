#include "fit/secant.h"

#include <math.h>
#include <string.h>

#include "numeric/vector.h"

/* A step that is more than this share of the last is not worth a pass over the rows. */
#define SLOW 0.5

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

calibval_status cv_secant_approach(cv_work *work, const cv_problem *problem, const double *weight,
                                   const bool *left_out, double near, double *information,
                                   double *coefficients)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int32_t size = problem->x.columns;
    size_t bytes = size * sizeof(double);
    cv_mark mark = cv_arena_mark(&work->arena);
    double *factor;
    double *gradient;
    double *before;
    double *step;
    bool *skipped;
    CV_NEW(&work->arena, factor, (int64_t)size * size);
    CV_NEW(&work->arena, gradient, size);
    CV_NEW(&work->arena, before, size);
    CV_NEW_ZEROED(&work->arena, step, size);
    CV_NEW(&work->arena, skipped, size);
    double last = INFINITY; /* the length of the last step, in standard errors */
    for (bool going = true; going;) {
        CV_TRY(cv_problem_evaluate(work, problem, weight, coefficients, NULL, gradient, NULL));
        CV_TRY(cv_work_poll(work));
        if (isfinite(last)) {
            cv_secant_update(information, size, step, before, gradient, factor);
        }
        memcpy(factor, information, bytes * size);
        memcpy(skipped, left_out, size * sizeof *skipped);
        cv_cholesky_factor(factor, size, skipped);
        memcpy(before, gradient, bytes);
        cv_cholesky_solve(factor, size, skipped, gradient);
        double length = sqrt(vector->sum(gradient, before, size));
        if (!(length < last)) {
            vector->add_scaled(-1, step, size, coefficients);
            break;
        }
        memcpy(step, gradient, bytes);
        vector->add_scaled(1, step, size, coefficients);
        double shrunk = isfinite(last) ? length / last : SLOW;
        going = shrunk <= SLOW && length * shrunk > near;
        last = length;
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
