/* Jobs that run in parts: what a part holds, and the checks before parts are merged. */
#ifndef CV_STUDY_PARTS_H
#define CV_STUDY_PARTS_H

#include "engine/replicate.h"
#include "study/job.h"

/* Points the job's work at `parts` if it runs a part or merges. */
calibval_status cv_parts_begin(const calibval_validator *validator, cv_job *job, cv_parts *parts);

/* After the job's body: a part's values become its result; a merge checks that each part came
 * from these options and data. */
calibval_status cv_parts_end(const calibval_validator *validator, cv_job *job, cv_parts *parts);

#endif
