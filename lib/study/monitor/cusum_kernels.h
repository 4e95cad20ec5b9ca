/* The inner loop of the CUSUM's null distribution. */
#ifndef CV_STUDY_MONITOR_CUSUM_KERNELS_H
#define CV_STUDY_MONITOR_CUSUM_KERNELS_H

#include "numeric/dispatch.h"

typedef struct cv_cusum_kernels {
    /* out = a x + b y, with the same bits for every instruction set, so a state can move. */
    void (*mix)(double a, const double *x, double b, const double *y, int32_t count, double *out);
} cv_cusum_kernels;

CV_DECLARE_KERNELS(cv_cusum_kernels)

#endif
