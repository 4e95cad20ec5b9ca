#include "base/work.h"

#include <time.h>

cv_instruction_set cv_instruction_set_widest(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
        return wide ? CV_ISA_AVX512 : CV_ISA_AVX2;
    }
#endif
    return CV_ISA_BASELINE;
}

cv_work cv_work_start(calibval_error *error)
{
    return (cv_work){
        .error = error, .instruction_set = cv_instruction_set_widest(), .threads = 1, .total = 1};
}

calibval_status cv_work_finish(cv_work *work, calibval_status status)
{
    cv_arena_free(&work->arena);
    return cv_error_finish(work->error, status);
}

calibval_status cv_work_report(cv_work *work, int64_t done, int64_t total)
{
    /* Inside a task, the progress that counts is that of the run around it. */
    if (!work->stop) {
        work->done = done;
        work->total = total;
    }
    return cv_work_poll(work);
}

static bool progress_is_due(cv_work *work)
{
    if (!work->progress || work->progress_interval == 0) {
        return work->progress != NULL;
    }
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (work->progress_time > 0 && now - work->progress_time < work->progress_interval) {
        return false;
    }
    work->progress_time = now;
    return true;
}

calibval_status cv_work_poll(cv_work *work)
{
    if (work->stop && atomic_load(work->stop)) {
        return CALIBVAL_CANCELLED;
    }
    if (progress_is_due(work) &&
        work->progress(work->progress_context, work->done, work->total) != 0) {
        if (work->stop) {
            atomic_store(work->stop, true);
        }
        return CALIBVAL_CANCELLED;
    }
    return CALIBVAL_OK;
}
