/* What one thread needs during one call: memory, the error, and the way to cancel.
 *
 * A function that takes a cv_work puts what it returns in the work's arena, and may leave
 * temporary memory there too. A loop marks the arena before each round and rewinds it after. */
#ifndef CV_BASE_WORK_H
#define CV_BASE_WORK_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"

typedef enum cv_instruction_set {
    CV_ISA_AUTO,
    CV_ISA_BASELINE,
    CV_ISA_AVX2,
    CV_ISA_AVX512
} cv_instruction_set;

typedef struct cv_work {
    cv_arena arena;
    calibval_error *error;              /* may be NULL */
    cv_instruction_set instruction_set; /* never CV_ISA_AUTO */
    int32_t threads;                    /* 1 inside a parallel task */
    int32_t (*progress)(void *context, int64_t done,
                        int64_t total); /* on the calling thread only */
    void *progress_context;
    double progress_interval; /* the least seconds between calls */
    double progress_time;     /* of the last call */
    int64_t done;             /* what was last reported */
    int64_t total;
    atomic_bool *stop;      /* set when a parallel run is abandoned; NULL outside one */
    struct cv_parts *parts; /* see engine/replicate.h; may be NULL */
} cv_work;

/* The widest instruction set that this processor runs. */
cv_instruction_set cv_instruction_set_widest(void);

/* One thread, the widest kernels and no callback. */
cv_work cv_work_start(calibval_error *error);

/* Frees the arena and returns `status`, with its message made whole. */
calibval_status cv_work_finish(cv_work *work, calibval_status status);

/* Reports progress. CALIBVAL_CANCELLED if the call should stop. */
calibval_status cv_work_report(cv_work *work, int64_t done, int64_t total);

/* The same with nothing new to report. Call it after each step that can take long. */
calibval_status cv_work_poll(cv_work *work);

#endif
