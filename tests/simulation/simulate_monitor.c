/* The monitor's false alarms under calibration, and how soon it detects a drift. */
#include <stdio.h>

#include "numeric/distribution.h"
#include "numeric/quantile.h"
#include "simulation/study.h"

enum { SPAN = 10000, BEFORE_DRIFT = 1000 };

typedef struct scenario {
    const char *name;
    bool binary;
    double centre; /* of the linear predictor */
    double trend;  /* what a changing case mix adds to that over the span */
    double *delays;
    double drift;
} scenario;

/* Records the outcomes from the start of any drift to the first alarm, or infinity. */
static void one(void *context, cv_work *work, int64_t replicate)
{
    (void)work;
    const scenario *self = context;
    cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, replicate);
    calibval_validator *validator =
        test_validator(self->binary ? "type=binary" : "type=continuous");
    calibval_monitor *monitor;
    assert_int_equal(calibval_monitor_create(validator, &monitor, NULL), CALIBVAL_OK);
    int start = self->drift == 0 ? 0 : BEFORE_DRIFT;
    self->delays[replicate] = INFINITY;
    for (int i = 0; i < start + SPAN && isinf(self->delays[replicate]); i++) {
        double linear = self->centre + self->trend * i / SPAN + cv_random_normal(&random);
        double truth = linear + (i >= start ? self->drift : 0);
        double observed = self->binary ? cv_random_uniform(&random) < cv_expit(truth)
                                       : truth + cv_random_normal(&random);
        int32_t alarm = 0;
        assert_false(calibval_monitor_add_prediction(
                         monitor, "a", self->binary ? cv_expit(linear) : linear, NULL) ||
                     calibval_monitor_add_outcome(monitor, "a", observed, &alarm, NULL));
        self->delays[replicate] = alarm && i >= start ? i - start + 1.0 : INFINITY;
    }
    calibval_monitor_free(monitor);
    calibval_validator_free(validator);
}

int main(int count, char **arguments)
{
    scenario scenarios[] = {{"binary, mean risk 3%", true, -3.95},
                            {"binary, mean risk 20%", true, -1.65},
                            {"binary, mean risk rising from 3% to 20%", true, -3.95, 2.3},
                            {"continuous", false}};
    int64_t replicates = replicate_count(count, arguments, 4000);
    cv_work work = cv_work_start(NULL);
    printf("| patients | false alarms, %% | drift up: median, 90th centile | drift down |\n"
           "|---|---|---|---|\n");
    for (int s = 0; s < CV_LENGTH(scenarios); s++) {
        scenario *self = &scenarios[s];
        self->delays = test_doubles(&work, replicates);
        replicate(replicates, one, self);
        double alarms = 0;
        for (int64_t r = 0; r < replicates; r++) {
            alarms += isfinite(self->delays[r]) ? 1 / (double)replicates : 0;
        }
        bool within = fabs(alarms - 0.05) <= 3 * sqrt(0.05 * 0.95 / (double)replicates);
        failures += !within;
        printf(within ? "| %s | %.1f |" : "| %s | **%.1f** |", self->name, 100 * alarms);
        for (int sign = 1; sign >= -1; sign -= 2) {
            int64_t runs = replicates / 4;
            double centiles[2];
            self->drift = sign * (self->binary ? M_LN2 : 0.5);
            replicate(runs, one, self);
            for (int64_t r = 0; r < runs; r++) {
                self->delays[r] = fmin(self->delays[r], SPAN);
            }
            assert_ok(
                cv_quantiles(&work, self->delays, NULL, runs, (double[]){0.5, 0.9}, 2, centiles));
            failures += centiles[1] >= SPAN;
            printf(" %.0f, %.0f |", centiles[0], centiles[1]);
        }
        printf("\n");
    }
    cv_work_finish(&work, CALIBVAL_OK);
    return failures > 0;
}
