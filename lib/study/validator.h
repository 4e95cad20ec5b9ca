/* The insides of a validator, which its setters and the job runner share. */
#ifndef CV_STUDY_VALIDATOR_H
#define CV_STUDY_VALIDATOR_H

#include <calibval/validator.h>

#include "base/options.h"

struct calibval_validator {
    cv_options options;
    cv_arena defaults;
    cv_arena values[CV_OPTION_COUNT]; /* one each, so that setting again frees the old value */
    calibval_progress_callback progress;
    void *progress_context;
    calibval_result **parts; /* by part number; NULL where one has not been added */
    int64_t part_count;
};

#endif
