/* A predictor's levels and values. */
#ifndef CV_DATA_PREDICTOR_H
#define CV_DATA_PREDICTOR_H

#include "data/formula.h"

/* The level that is `text`, or else the only one that is the same number, the same word in another
 * letter case, or the same truth value. -1 if there is none. */
int32_t cv_predictor_match(const cv_predictor *predictor, const char *text);

/* Refuses a level that the predictor lacks, and lists those that it has. `row` is from 1, or 0. */
calibval_status cv_predictor_refuse_level(const cv_predictor *predictor, const char *text,
                                          int64_t row, calibval_error *error);

/* Sets the fill from its text. A level that the predictor lacks is added as its last. */
calibval_status cv_predictor_set_fill(cv_work *work, cv_predictor *predictor, const char *text);

/* A number or a level's number for each row, NaN where missing. An unseen level is refused. */
calibval_status cv_predictor_read(cv_work *work, const cv_predictor *predictor,
                                  const cv_cohort *cohort, const double **values);

/* The same with the predictor's fill for each missing value. */
calibval_status cv_predictor_read_filled(cv_work *work, const cv_predictor *predictor,
                                         const cv_cohort *cohort, const double **values);

/* The weighted mean, or the commonest level, of the values that are not missing. NaN if none is. */
calibval_status cv_predictor_typical(cv_work *work, const cv_predictor *predictor,
                                     const double *values, const double *weight, int64_t rows,
                                     double *typical);

#endif
