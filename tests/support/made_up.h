/* Seeded made-up patients with every type of outcome. */
#ifndef CV_TESTS_SUPPORT_MADE_UP_H
#define CV_TESTS_SUPPORT_MADE_UP_H

#include "fit/family.h"
#include "support/jobs.h"

/* The dataset's columns have these names, and the predictors x1, x2 and so on. */
typedef struct made_up {
    calibval_dataset *dataset; /* borrows from the work's arena, and is freed after the test */
    int64_t rows;
    cv_matrix x;    /* ones, then correlated predictors on different scales */
    double *y;      /* 0 or 1 */
    double *value;  /* continuous */
    double *time;   /* ascending, with ties */
    double *status; /* 0 or 1 */
    double *cause;  /* 0, 1 or 2 */
    double *group;  /* from 0 to 11, of unequal sizes */
    double *copies; /* from 1 to 3 */
    double *day;    /* from 0 to 99 */
    double *risk;   /* predictions that are a little off */
    double *rough;  /* worse ones, with many ties */
    double *guess;  /* of `value` */
} made_up;

/* The first two predictors have effects of size `signal`; the others have none. */
made_up made_up_patients(cv_work *work, int64_t rows, int32_t predictors, double signal,
                         uint64_t seed);

/* A numeric column of a result's table, which must be there. */
const double *made_up_column(const calibval_result *result, const char *table, const char *column);

/* Whether any note of the result has these words. */
bool made_up_has_note(const calibval_result *result, const char *words);

#endif
