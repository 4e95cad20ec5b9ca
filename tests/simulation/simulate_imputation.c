/* How often the pooled interval holds the truth when a predictor is missing at random: more often
 * in patients with a bad outcome or a high second predictor. */
#include <stdio.h>

#include "numeric/distribution.h"
#include "simulation/study.h"

enum { ROWS = 1000, MEASURES = 4 };

static const char *const measures[4][MEASURES] = {
    {"c_statistic", "calibration_slope", "oe_ratio", "brier"},
    {"r2", "calibration_slope", "calibration_in_the_large", "mse"},
    {"c_harrell", "calibration_slope", "oe_ratio", "brier"},
    {"c_harrell", "calibration_slope", "oe_ratio", "brier"}};

typedef struct scenario {
    int type;
    char settings[200];
    calibval_model *model;
    calibval_result *truth;
    atomic_int covered[2][MEASURES];
} scenario;

static void one(void *context, cv_work *work, int64_t replicate)
{
    static const char *const outcomes[] = {"y", "value", "status", "status"};
    scenario *self = context;
    calibval_dataset *data = draw_patients(work, (population){self->type}, ROWS, 1, 2 + replicate);
    double *x1 = (double *)test_column(data, "x1");
    const double *x2 = test_column(data, "x2");
    const double *outcome = test_column(data, outcomes[self->type]);
    cv_random random = cv_random_start(2 + replicate, CV_STREAM_SIMULATION, 1);
    for (int64_t i = 0; i < ROWS; i++) {
        bool bad = outcome[i] > (self->type == 1 ? 11 : 0);
        x1[i] = cv_random_uniform(&random) < cv_expit(-1.2 + bad + 0.5 * x2[i]) ? NAN : x1[i];
    }
    for (int way = 0; way < 2; way++) {
        calibval_result *result =
            run_job((test_job){"external", data, self->model}, "%s missing=%s seed=%d",
                    self->settings, way ? "drop" : "chained", (int)replicate)
                .result;
        for (int m = 0; m < MEASURES; m++) {
            const char *name = measures[self->type][m];
            double truth = test_measure(self->truth, name, "estimate");
            self->covered[way][m] += test_measure(result, name, "lower") <= truth &&
                                     truth <= test_measure(result, name, "upper");
        }
        calibval_result_free(result);
    }
    calibval_dataset_free(data);
}

int main(int count, char **arguments)
{
    int64_t replicates = replicate_count(count, arguments, 2000);
    printf("| outcome | measure | `missing chained` | `missing drop` |\n|---|---|---|---|\n");
    for (int type = 0; type < 4; type++) {
        const char *const *names = measures[type];
        cv_work work = cv_work_start(NULL);
        scenario self = {type};
        cv_format(self.settings, sizeof self.settings, "%s measures=%s,%s,%s,%s",
                  test_outcomes[type], names[0], names[1], names[2], names[3]);
        calibval_dataset *few = draw_patients(&work, (population){type}, 400, 1, 1);
        calibval_dataset *many = draw_patients(&work, (population){type}, 1000 * replicates, 1, 0);
        test_job fit = run_job((test_job){"fit", few}, "%s " ALL_PREDICTORS, self.settings);
        self.model = fit.made;
        self.truth = run_job((test_job){"external", many, fit.made}, "%s", self.settings).result;
        replicate(replicates, one, &self);
        for (int m = 0; m < MEASURES; m++) {
            printf("| %s | `%s` |", type_names[type], names[m]);
            print_coverage(self.covered[0][m], (double)replicates, slack_of(count));
            printf(" %.1f |\n", 100.0 * self.covered[1][m] / (double)replicates);
        }
        calibval_result_free(self.truth);
        calibval_result_free(fit.result);
        calibval_model_free(fit.made);
        calibval_dataset_free(few);
        calibval_dataset_free(many);
        cv_work_finish(&work, CALIBVAL_OK);
    }
    return failures > 0;
}
