/* Small jobs that between them reach every part of the library. */
#ifndef TESTS_SUPPORT_EVERY_JOB_H
#define TESTS_SUPPORT_EVERY_JOB_H

#include "support/made_up.h"

enum { MOST_JOBS = 128 };

typedef struct listed_job {
    test_job job;
    const char *settings;
} listed_job;

/* The columns of made_up_patients, `gap` with missing values, and the category `ward`. */
calibval_dataset *listed_patients(cv_work *work, int64_t rows);

/* The list ends with a job that has no command. It lives as long as the test. */
listed_job *every_job(cv_work *work, int64_t rows);

/* A validator with the job's settings, which the caller frees. */
calibval_validator *listed_validator(const listed_job *listed, int threads);

/* What a job made, as JSON. Frees the job's outputs. The caller frees the text. */
char *take_outputs(test_job *job);

#endif
