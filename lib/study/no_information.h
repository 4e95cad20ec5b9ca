/* What the measures would be if the same predictions said nothing about the same outcomes: the
 * yardstick of the .632+ bootstrap (Efron and Tibshirani 1997). */
#ifndef CV_STUDY_NO_INFORMATION_H
#define CV_STUDY_NO_INFORMATION_H

#include "metrics/evaluate.h"

/* Writes the slots of engine/optimism.h. */
calibval_status cv_no_information(cv_work *work, const cv_sample *sample, const cv_request *request,
                                  uint64_t seed, int64_t slot_count, double *slots);

#endif
