/* Vector kernels: written once, compiled per instruction set, chosen at run time.
 *
 * A header declares a struct of function pointers, then CV_DECLARE_KERNELS(cv_x_kernels). A file
 * named *_kernels.c includes numeric/simd.h and ends with CV_DEFINE_KERNELS(cv_x_kernels) = {...};
 * the build compiles it once for each set. Callers write cv_x_kernels_for(work)->function(...). */
#ifndef CV_NUMERIC_DISPATCH_H
#define CV_NUMERIC_DISPATCH_H

#include "base/work.h"

#if defined(__x86_64__)
#define CV_DECLARE_KERNELS(type)                                                                   \
    extern const struct type type##_baseline, type##_avx2, type##_avx512;                          \
    static inline const struct type *type##_for(const cv_work *work)                               \
    {                                                                                              \
        return work->instruction_set == CV_ISA_AVX512 ? &type##_avx512                             \
               : work->instruction_set == CV_ISA_AVX2 ? &type##_avx2                               \
                                                      : &type##_baseline;                          \
    }
#else
#define CV_DECLARE_KERNELS(type)                                                                   \
    extern const struct type type##_baseline;                                                      \
    static inline const struct type *type##_for(const cv_work *work)                               \
    {                                                                                              \
        (void)work;                                                                                \
        return &type##_baseline;                                                                   \
    }
#endif

#endif
