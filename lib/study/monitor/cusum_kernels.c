#include "study/monitor/cusum_kernels.h"

#include "numeric/simd.h"

static void mix(double a, const double *restrict x, double b, const double *restrict y,
                int32_t count, double *restrict out)
{
    for (int32_t i = 0; i < count; i++) {
        out[i] = a * x[i] + b * y[i];
    }
}

CV_DEFINE_KERNELS(cv_cusum_kernels) = {mix};
