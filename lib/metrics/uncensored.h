/* The modules behind cv_evaluate for binary and continuous outcomes. */
#ifndef CV_METRICS_UNCENSORED_H
#define CV_METRICS_UNCENSORED_H

#include "metrics/evaluate.h"

calibval_status cv_uncensored_evaluate(cv_work *work, const cv_sample *sample,
                                       cv_evaluation *evaluation);

#endif
