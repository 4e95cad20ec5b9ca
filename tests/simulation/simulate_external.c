/* How often each default interval of an external validation holds the truth, which is the value in
 * millions of independent patients. */
#include <stdio.h>

#include "metrics/measure.h"
#include "simulation/study.h"

enum { ROWS = 2000, SCENARIOS = 8 };

static const char *const quantities[] = {"net_benefit",
                                         "net_benefit_all",
                                         "net_benefit_standardised",
                                         "interventions_avoided",
                                         "sensitivity",
                                         "specificity",
                                         "ppv",
                                         "npv",
                                         "alert_rate"};
enum { DECISION = CV_MEASURE_COUNT, CURVE = DECISION + CV_LENGTH(quantities), LINES };

typedef struct scenario {
    population from;
    calibval_result *truth;
    atomic_int given[LINES];
    atomic_int covered[LINES];
} scenario;

static calibval_result *validate(const scenario *self, calibval_dataset *data, const char *more)
{
    int type = self->from.type;
    calibval_result *result =
        run_job((test_job){"external", data}, "%s prediction=%s %s %s", test_outcomes[type],
                test_predictions[type], type == 1 ? "" : "thresholds=0.25", more)
            .result;
    calibval_dataset_free(data);
    return result;
}

static void count(scenario *self, int line, double lower, double truth, double upper)
{
    self->given[line] += !isnan(lower);
    self->covered[line] += lower <= truth && truth <= upper;
}

static double curve_at(const calibval_table *curve, double predicted)
{
    const double *x = calibval_table_numbers(curve, calibval_table_find_column(curve, "predicted"));
    int64_t i = 1;
    while (x[i] < predicted && i + 1 < calibval_table_row_count(curve)) {
        i++;
    }
    double share = (predicted - x[i - 1]) / (x[i] - x[i - 1]);
    return (1 - share) * cv_table_number(curve, "observed", i - 1) +
           share * cv_table_number(curve, "observed", i);
}

static void one(void *context, cv_work *work, int64_t replicate)
{
    scenario *self = context;
    calibval_result *result =
        validate(self, draw_patients(work, self->from, ROWS, CLUSTER_SIZE, 1 + replicate),
                 self->from.clustered ? "cluster=group" : "");
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        calibval_estimate own;
        calibval_estimate truth;
        if (!calibval_result_measure(result, calibval_measure_name(m), &own, NULL) &&
            !calibval_result_measure(self->truth, calibval_measure_name(m), &truth, NULL)) {
            count(self, m, own.lower, truth.estimate, own.upper);
        }
    }
    const calibval_table *table = calibval_result_find_table(result, "decision_curve");
    const calibval_table *truth = calibval_result_find_table(self->truth, "decision_curve");
    for (int q = 0; table && q < CV_LENGTH(quantities); q++) {
        const char *lower = cv_arena_format(&work->arena, "%s_lower", quantities[q]);
        const char *upper = cv_arena_format(&work->arena, "%s_upper", quantities[q]);
        count(self, DECISION + q, cv_table_number(table, lower, 0),
              cv_table_number(truth, quantities[q], 0), cv_table_number(table, upper, 0));
    }
    table = calibval_result_find_table(result, "calibration_curve");
    truth = calibval_result_find_table(self->truth, "calibration_curve");
    int64_t point = calibval_table_row_count(table) * (1 + replicate % 9) / 10;
    count(self, CURVE, cv_table_number(table, "lower", point),
          curve_at(truth, cv_table_number(table, "predicted", point)),
          cv_table_number(table, "upper", point));
    calibval_result_free(result);
}

int main(int count, char **arguments)
{
    static scenario scenarios[SCENARIOS];
    int64_t replicates = replicate_count(count, arguments, 4000);
    printf("| measure |");
    for (int s = 0; s < SCENARIOS; s++) {
        scenario *self = &scenarios[s];
        self->from = (population){s / 2, s % 2};
        cv_work work = cv_work_start(NULL);
        self->truth = validate(self, draw_patients(&work, self->from, 1000 * replicates, 1, 0),
                               "interval=none");
        cv_work_finish(&work, CALIBVAL_OK);
        replicate(replicates, one, self);
        calibval_result_free(self->truth);
        printf(" %s |", s % 2 ? "clustered" : type_names[s / 2]);
    }
    printf("\n|---|---|---|---|---|---|---|---|---|\n");
    for (int line = 0; line < LINES; line++) {
        if (scenarios[0].given[line] + scenarios[2].given[line] + scenarios[4].given[line] +
                scenarios[6].given[line] ==
            0) {
            continue;
        }
        printf("| `%s` |", line < DECISION ? calibval_measure_name(line)
                           : line < CURVE  ? quantities[line - DECISION]
                                           : "calibration_curve");
        for (int s = 0; s < SCENARIOS; s++) {
            if (scenarios[s].given[line] > 0) {
                print_coverage(scenarios[s].covered[line], (double)replicates, slack_of(count));
            } else {
                printf(" |");
            }
        }
        printf("\n");
    }
    return failures > 0;
}
