#include "simulation/study.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "numeric/distribution.h"

int failures;
const char *const type_names[4] = {"binary", "continuous", "survival", "competing"};

static void must(calibval_status status, const calibval_error *error)
{
    if (status != CALIBVAL_OK) {
        (void)fprintf(stderr, "%s\n", error->message);
        abort();
    }
}

static double exponential(cv_random *random, double rate)
{
    return -log(cv_random_uniform(random)) / rate;
}

/* Of each three predictors one stays normal, one is yes or no and one is log-normal. */
static double reshape(int predictor, double normal)
{
    switch (predictor % 3) {
    case 1:
        return normal > 0.5 ? 1.5 : -0.67;
    case 2:
        return 1.65 * exp(normal / 2) - 1.87;
    default:
        return normal;
    }
}

calibval_dataset *draw_patients(cv_work *work, population from, int64_t rows, int64_t cluster_size,
                                uint64_t seed)
{
    enum { Y = PREDICTORS, VALUE, TIME, STATUS, CAUSE, GROUP, RISK, GUESS, COLUMNS };
    static const char *const names[COLUMNS] = {"x1",    "x2",    "x3",   "x4",    "x5",   "x6",
                                               "x7",    "x8",    "y",    "value", "time", "status",
                                               "cause", "group", "risk", "guess"};
    static const double effects[PREDICTORS] = {0.6, -0.5, 0.4, 0.3, 0.2};
    cv_random random = cv_random_start(seed, CV_STREAM_SIMULATION, 0);
    calibval_error error;
    calibval_dataset *dataset;
    double *column[COLUMNS];
    for (int j = 0; j < COLUMNS; j++) {
        column[j] = test_doubles(work, rows);
    }
    double share = from.clustered ? 0.2 : 0; /* of the variance that a cluster shares */
    double shared[PREDICTORS + 1] = {0};
    for (int64_t i = 0; i < rows; i++) {
        for (int j = 0; from.clustered && i % cluster_size == 0 && j <= PREDICTORS; j++) {
            shared[j] = sqrt(share) * cv_random_normal(&random);
        }
        double score = 0;
        double common = from.sparse ? cv_random_normal(&random) : 0;
        for (int j = 0; j < PREDICTORS; j++) {
            column[j][i] = shared[j] + sqrt(1 - share) * cv_random_normal(&random);
            if (from.sparse) {
                column[j][i] = reshape(j, 0.6 * common + 0.8 * column[j][i]);
            }
            score += (from.sparse ? 0.17 : effects[j]) * column[j][i];
        }
        double truth = score + shared[PREDICTORS] - (from.sparse ? 0.7 : 0);
        double event = exponential(&random, 0.06 * exp(0.7 * truth));
        double other = from.type == 3 ? exponential(&random, 0.04) : INFINITY;
        double time = fmin(fmin(event, other), 15 * cv_random_uniform(&random));
        int64_t group = i / cluster_size;
        column[Y][i] = cv_random_uniform(&random) < cv_expit(truth - 1.4);
        column[VALUE][i] = 10 + truth + 1.2 * cv_random_normal(&random);
        column[TIME][i] = time;
        column[STATUS][i] = time == event;
        column[CAUSE][i] = (time == event) + 2 * (time == other);
        column[GROUP][i] = (double)group;
        column[RISK][i] = from.type == 0 ? cv_expit(1.3 * score - 1.05)
                                         : -expm1(-0.4 * exp(fmin(0.9 * score, 4)));
        column[GUESS][i] = 10.3 + 1.3 * score;
    }
    must(calibval_dataset_create(&dataset, &error), &error);
    for (int j = 0; j < COLUMNS; j++) {
        must(calibval_dataset_add_numbers(dataset, names[j], column[j], rows, CALIBVAL_BORROW,
                                          &error),
             &error);
    }
    return dataset;
}

test_job run_job(test_job job, const char *settings, ...)
{
    char text[1000];
    va_list arguments;
    va_start(arguments, settings);
    cv_format_list(text, sizeof text, settings, arguments);
    va_end(arguments);
    calibval_error error;
    calibval_validator *validator = test_validator(text);
    must(test_job_call(&job, validator, &error), &error);
    calibval_validator_free(validator);
    return job;
}

typedef struct replication {
    void (*one)(void *context, cv_work *work, int64_t replicate);
    void *context;
} replication;

static calibval_status run_one(void *context, cv_work *work, int64_t task, void **output)
{
    (void)output;
    const replication *self = context;
    self->one(self->context, work, task);
    return CALIBVAL_OK;
}

void replicate(int64_t count, void (*one)(void *context, cv_work *work, int64_t replicate),
               void *context)
{
    calibval_error error;
    cv_work work = cv_work_start(&error);
    work.threads = (int32_t)CV_MIN(sysconf(_SC_NPROCESSORS_ONLN), CV_MAX_THREADS);
    cv_tasks tasks = {.count = count, .context = &(replication){one, context}, .run = run_one};
    must(cv_work_finish(&work, cv_tasks_run(&work, &tasks)), &error);
}

int64_t replicate_count(int count, char **arguments, int64_t whole)
{
    return count > 1 ? (int64_t)ceil(strtod(arguments[1], NULL) * (double)whole) : whole;
}

double slack_of(int count)
{
    return count > 1 ? 3.5 : 0;
}

void print_coverage(double covered, double replicates, double slack)
{
    double coverage = covered / replicates;
    bool within = fabs(coverage - 0.95) <= 0.02 + slack * sqrt(0.95 * 0.05 / replicates);
    failures += !within;
    printf(within ? " %.1f |" : " **%.1f** |", 100 * coverage);
}
