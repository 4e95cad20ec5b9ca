/* What the simulation studies share. Each prints Markdown, and fails if a figure is out of bounds.
 * An argument, such as 0.05, is the share of the replicates to run. */
#ifndef TESTS_SIMULATION_STUDY_H
#define TESTS_SIMULATION_STUDY_H

#include "support/jobs.h"

enum { PREDICTORS = 8, CLUSTER_SIZE = 20 };
#define ALL_PREDICTORS "predictors=x1,x2,x3,x4,x5,x6,x7,x8"

/* Patients with the columns that test_outcomes and test_predictions name, and `group`. The
 * predictions are too high and too extreme. */
typedef struct population {
    int type;       /* an index of test_outcomes */
    bool clustered; /* patients of one group share predictors and an unmeasured risk */
    bool sparse; /* correlated, skewed and yes/no predictors with even effects, and fewer events */
} population;

/* The dataset borrows from the work's arena, and the caller frees it. */
calibval_dataset *draw_patients(cv_work *work, population from, int64_t rows, int64_t cluster_size,
                                uint64_t seed);

/* Runs a job that must succeed, from any thread. The caller frees its outputs. */
test_job run_job(test_job job, const char *settings, ...) CV_PRINTF(2);

/* Calls `one` for each replicate, on all cores. */
void replicate(int64_t count, void (*one)(void *context, cv_work *work, int64_t replicate),
               void *context);

int64_t replicate_count(int count, char **arguments, int64_t whole);

/* Prints a cell with a coverage. It must be from 93% to 97%, give or take `slack` Monte Carlo
 * errors; if not, it is in bold and counts as a failure. */
void print_coverage(double covered, double replicates, double slack);

/* 0 for a whole run, and 3.5 for a slice of one. */
double slack_of(int count);

extern int failures;
extern const char *const type_names[4];

#endif
