#include "support/made_up.h"

#include "base/text.h"
#include "numeric/distribution.h"
#include "numeric/random.h"

static double *add_column(cv_work *work, const made_up *self, const char *name)
{
    double *values = test_doubles(work, self->rows);
    test_add(self->dataset, name, values, self->rows);
    return values;
}

made_up made_up_patients(cv_work *work, int64_t rows, int32_t predictors, double signal,
                         uint64_t seed)
{
    made_up self = {.rows = rows};
    cv_random random = cv_random_start(seed, CV_STREAM_SIMULATION, 0);
    self.dataset = test_dataset();
    self.x = (cv_matrix){rows, predictors + 1, rows, test_doubles(work, rows * (predictors + 1))};
    self.y = add_column(work, &self, "y");
    self.value = add_column(work, &self, "value");
    self.time = add_column(work, &self, "time");
    self.status = add_column(work, &self, "status");
    self.cause = add_column(work, &self, "cause");
    self.group = add_column(work, &self, "group");
    self.copies = add_column(work, &self, "copies");
    self.day = add_column(work, &self, "day");
    self.risk = add_column(work, &self, "risk");
    self.rough = add_column(work, &self, "rough");
    self.guess = add_column(work, &self, "guess");
    for (int64_t i = 0; i < rows; i++) {
        /* Early rows have the higher risks, so that the times can ascend. */
        double shared = 0.5 * cv_random_normal(&random) + signal * (1 - 2.0 * i / rows);
        double linear = 0;
        self.x.values[i] = 1;
        for (int32_t j = 1; j <= predictors; j++) {
            double standard = shared + cv_random_normal(&random);
            cv_matrix_column(&self.x, j)[i] = standard * (1 + j % 3) / 2;
            linear += j <= 2 ? signal * standard / j : 0;
        }
        self.y[i] = cv_random_uniform(&random) < cv_expit(linear - 0.7);
        self.value[i] = 5 + 3 * (linear + cv_random_normal(&random));
        self.time[i] = floor(100.0 * i / rows) / 10 + 0.1;
        self.cause[i] =
            cv_random_uniform(&random) < 0.6 ? 1 : (double)cv_random_below(&random, 2) * 2;
        self.status[i] = self.cause[i] == 1;
        self.group[i] = floor(12 * pow(cv_random_uniform(&random), 1.5));
        self.copies[i] = 1 + (double)cv_random_below(&random, 3);
        self.day[i] = (double)cv_random_below(&random, 100);
        self.risk[i] = cv_expit(0.8 * linear - 0.5);
        self.rough[i] = (floor(10 * cv_expit(shared - 0.5)) + 0.5) / 10;
        self.guess[i] = 4.5 + 3.3 * linear;
    }
    for (int32_t j = 1; j <= predictors; j++) {
        assert_ok(calibval_dataset_add_numbers(
            self.dataset, cv_arena_format(&work->arena, "x%d", j), cv_matrix_column(&self.x, j),
            rows, CALIBVAL_BORROW, &test_error));
    }
    return self;
}

const double *made_up_column(const calibval_result *result, const char *table, const char *column)
{
    const calibval_table *found = calibval_result_find_table(result, table);
    const double *cells = calibval_table_numbers(found, calibval_table_find_column(found, column));
    if (!cells) {
        fail_msg("table %s has no numeric column %s", table, column);
    }
    return cells;
}

bool made_up_has_note(const calibval_result *result, const char *words)
{
    for (int32_t i = 0; i < calibval_result_note_count(result); i++) {
        if (strstr(calibval_result_note(result, i), words)) {
            return true;
        }
    }
    return false;
}
