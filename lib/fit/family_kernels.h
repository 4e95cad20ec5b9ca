/* The scores of the families whose rows are independent. `observed` starts at rows->first. */
#ifndef CV_FIT_FAMILY_KERNELS_H
#define CV_FIT_FAMILY_KERNELS_H

#include "fit/family.h"
#include "numeric/dispatch.h"

typedef struct cv_family_kernels {
    void (*linear)(const double *observed, const cv_rows *rows);
    void (*logistic)(const double *observed, const cv_rows *rows);
} cv_family_kernels;

CV_DECLARE_KERNELS(cv_family_kernels)

#endif
