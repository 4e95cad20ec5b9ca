#include "fit/weights.h"

#include "numeric/vector.h"

const double *cv_weights_read(const cv_work *work, cv_weights weights, int64_t first, int64_t count,
                              double *buffer)
{
    const double *scale = weights.scale ? weights.scale + first : NULL;
    if (!weights.count) {
        return scale;
    }
    cv_vector_kernels_for(work)->widen(weights.count + first, scale, count, buffer);
    return buffer;
}
