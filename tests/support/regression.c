#include "support/regression.h"

#include "support/check.h"

test_regression *test_regression_create(cv_work *work, int64_t rows, int32_t columns, bool logistic)
{
    test_regression *self = test_array(work, 1, sizeof *self);
    self->random = cv_random_start(rows, CV_STREAM_SIMULATION, columns);
    self->observed = test_doubles(work, rows);
    self->family = logistic ? cv_family_logistic(self->observed) : cv_family_linear(self->observed);
    self->problem.family = &self->family;
    assert_ok(cv_matrix_create(work, rows, columns, &self->problem.x));
    for (int64_t i = 0; i < rows; i++) {
        double linear = -1;
        self->problem.x.values[i] = 1;
        for (int32_t j = 1; j < columns; j++) {
            linear +=
                (cv_matrix_column(&self->problem.x, j)[i] = cv_random_normal(&self->random)) / j;
        }
        self->observed[i] = logistic ? cv_random_uniform(&self->random) < 1 / (1 + exp(-linear))
                                     : linear + cv_random_normal(&self->random);
    }
    return self;
}

void test_regression_add_rare_level(test_regression *self, int64_t count)
{
    const cv_matrix *x = &self->problem.x;
    for (int64_t i = 0; i < x->rows; i++) {
        cv_matrix_column(x, x->columns - 1)[i] = i < count;
    }
}
