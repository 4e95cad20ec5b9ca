/* Seeded regression problems, for the solvers' tests. */
#ifndef CV_TESTS_SUPPORT_REGRESSION_H
#define CV_TESTS_SUPPORT_REGRESSION_H

#include "fit/newton.h"
#include "numeric/random.h"

typedef struct test_regression {
    cv_family family;
    cv_problem problem;
    double *observed;
    cv_random random;
} test_regression;

/* An intercept and normal columns, with a logistic or a linear outcome. */
test_regression *test_regression_create(cv_work *work, int64_t rows, int32_t columns,
                                        bool logistic);

/* Makes the last column 1 in the first `count` rows and 0 elsewhere. */
void test_regression_add_rare_level(test_regression *self, int64_t count);

#endif
