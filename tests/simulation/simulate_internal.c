/* Whether internal validation tells how the fitted model does in many new patients: the mean error
 * of the apparent and of the corrected value, and how often the interval holds the truth. */
#include <stdio.h>
#include <stdlib.h>

#include "metrics/measure.h"
#include "simulation/study.h"

enum { ROWS = 1000, SPARSE_ROWS = 600, CLUSTERS = 100, NEW_ROWS = 200000 };

typedef struct line {
    double apparent; /* these three are less the truth */
    double corrected;
    double held_out;
    double covered;
    double held_out_covered;
} line;

typedef struct scenario {
    population from;
    calibval_dataset *new_patients;
    char measures[400];
    line (*lines)[CV_MEASURE_COUNT];
} scenario;

static void one(void *context, cv_work *work, int64_t replicate)
{
    scenario *self = context;
    const char *outcome = test_outcomes[self->from.type];
    const char *cluster = self->from.clustered ? "cluster=group" : "";
    int64_t rows = self->from.sparse ? SPARSE_ROWS : ROWS;
    calibval_dataset *data = draw_patients(work, self->from, rows, rows / CLUSTERS, 1 + replicate);
    test_job fit = run_job((test_job){"fit", data}, "%s " ALL_PREDICTORS " measures=n", outcome);
    calibval_result *results[] = {
        run_job((test_job){"external", self->new_patients, fit.made},
                "%s interval=none measures=%s", outcome, self->measures)
            .result,
        run_job((test_job){"internal", data}, "%s " ALL_PREDICTORS " %s seed=%d", outcome, cluster,
                (int)replicate)
            .result,
        run_job((test_job){"internal", data},
                "%s " ALL_PREDICTORS " %s seed=%d method=kfold measures=%s", outcome, cluster,
                (int)replicate, self->measures)
            .result,
        fit.result};
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        const char *name = calibval_measure_name(m);
        calibval_estimate truth;
        calibval_estimate own;
        calibval_estimate folds;
        if (!calibval_result_measure(results[0], name, &truth, NULL) &&
            !calibval_result_measure(results[1], name, &own, NULL) &&
            !calibval_result_measure(results[2], name, &folds, NULL)) {
            double value = truth.estimate;
            self->lines[replicate][m] =
                (line){test_measure(results[1], name, "apparent") - value, own.estimate - value,
                       folds.estimate - value, own.lower <= value && value <= own.upper,
                       folds.lower <= value && value <= folds.upper};
        }
    }
    for (int k = 0; k < CV_LENGTH(results); k++) {
        calibval_result_free(results[k]);
    }
    calibval_model_free(fit.made);
    calibval_dataset_free(data);
}

static void print_line(const scenario *self, int m, int64_t replicates, double slack)
{
    line sum = {0};
    double squares = 0;
    double count = (double)replicates;
    for (int64_t r = 0; r < replicates; r++) {
        const line *each = &self->lines[r][m];
        sum = (line){sum.apparent + each->apparent, sum.corrected + each->corrected,
                     sum.held_out + each->held_out, sum.covered + each->covered,
                     sum.held_out_covered + each->held_out_covered};
        squares += each->corrected * each->corrected;
    }
    /* The correction may leave a quarter of the error that one study has anyway. */
    bool tracks =
        fabs(sum.corrected) / count <= sqrt(squares / count) * (0.25 + slack / sqrt(count));
    failures += !tracks;
    printf("| %s%s | `%s` | %+.4f |", type_names[self->from.type],
           self->from.clustered ? ", clustered"
           : self->from.sparse  ? ", sparse"
                                : "",
           calibval_measure_name(m), sum.apparent / count);
    printf(tracks ? " %+.4f |" : " **%+.4f** |", sum.corrected / count);
    print_coverage(sum.covered, count, slack);
    printf(" %+.4f |", sum.held_out / count);
    print_coverage(sum.held_out_covered, count, slack);
    printf("\n");
}

static void run_scenario(population from, int64_t replicates, double slack)
{
    static const cv_type types[] = {CV_BINARY, CV_CONTINUOUS, CV_SURVIVAL, CV_COMPETING};
    cv_work work = cv_work_start(NULL);
    scenario self = {from};
    self.new_patients = draw_patients(&work, self.from, CV_MIN(NEW_ROWS, 500 * replicates), 1, 0);
    self.lines = test_array(&work, replicates, sizeof *self.lines);
    cv_measure_set measures =
        cv_measures_default(types[from.type], true) & ~cv_measures_flagged(CV_IS_COUNT);
    for (int m = 0, used = 0; m < CV_MEASURE_COUNT; m++) {
        if (measures & CV_BIT(m)) {
            used += cv_format(self.measures + used, sizeof self.measures - used, "%s%s",
                              used ? "," : "", calibval_measure_name(m));
        }
    }
    replicate(replicates, one, &self);
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        if (measures & CV_BIT(m)) {
            print_line(&self, m, replicates, slack);
        }
    }
    (void)fflush(stdout);
    calibval_dataset_free(self.new_patients);
    cv_work_finish(&work, CALIBVAL_OK);
}

int main(int count, char **arguments)
{
    int64_t replicates = replicate_count(count, arguments, 2000);
    printf("| outcome | measure | apparent | bootstrap | coverage | 10-fold | coverage |\n"
           "|---|---|---|---|---|---|---|\n");
    for (int s = 0; s < 8; s++) {
        run_scenario((population){s / 2, s % 2}, replicates, slack_of(count));
    }
    bool failed = failures > 0;

    /* These show where the intervals leave the bounds, so they are printed and not judged. Keep
     * them out of any tuning of study/overfitting.c: they are its only outside check. */
    for (int type = 0; type < 4 && count == 1; type++) {
        run_scenario((population){type, .sparse = true}, replicates, 0);
    }
    return failed;
}
