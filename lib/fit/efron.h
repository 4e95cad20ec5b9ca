/* Efron's rule for tied events: they leave the risk set a share at a time. */
#ifndef CV_FIT_EFRON_H
#define CV_FIT_EFRON_H

#include <stdbool.h>

/* Means over f = 0, 1 / ties, ..., (ties - 1) / ties, with s = at_risk - f * failing. */
typedef struct cv_efron_means {
    double log;       /* log s */
    double first[2];  /* 1 / s and f / s */
    double second[3]; /* 1 / s^2, f / s^2 and f^2 / s^2 */
} cv_efron_means;

/* Good to 1e-12, in time that grows as log(ties). `log` is left 0 unless it is wanted. */
cv_efron_means cv_efron_average(double at_risk, double failing, double ties, bool with_log);

#endif
