/* What makes OpenBLAS a safe guest in a host's process. Only matrix.c calls the BLAS. */
#ifndef CV_NUMERIC_BLAS_H
#define CV_NUMERIC_BLAS_H

#include "base/work.h"

/* Around each call. They do something only for a system's serial OpenBLAS, which gives wrong
 * results when two threads are inside it. */
void cv_blas_enter(void);
void cv_blas_leave(void);

#endif
