#include "base/parallel.h"

#include <pthread.h>
#include <signal.h>

typedef struct run {
    const cv_tasks *tasks;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    atomic_bool stop;
    int64_t next;
    int64_t finished; /* with `commit`, also the task whose turn it is */
    int64_t failed_task;
    calibval_status status;
    calibval_error error;
} run;

typedef struct worker {
    run *run;
    cv_work work;
    calibval_error error;
    pthread_t thread;
} worker;

/* Tasks start in order, so those before a failed one have all started and will finish: the first
 * failure is the same at any thread count. Call with the lock held. */
static void record_failure(worker *self, int64_t task, calibval_status status)
{
    run *shared = self->run;
    if (task < shared->failed_task) {
        shared->failed_task = task;
        shared->status = status;
        shared->error = self->error;
    }
}

static void *work_through(void *argument)
{
    worker *self = argument;
    run *shared = self->run;
    const cv_tasks *tasks = shared->tasks;
    cv_mark mark = cv_arena_mark(&self->work.arena);
    pthread_mutex_lock(&shared->lock);
    while (shared->next < tasks->count && shared->status == CALIBVAL_OK) {
        int64_t task = shared->next++;
        self->work.done = shared->finished;
        pthread_mutex_unlock(&shared->lock);

        void *output = NULL;
        calibval_status status = cv_work_poll(&self->work);
        if (status == CALIBVAL_OK) {
            status = tasks->run(tasks->context, &self->work, task, &output);
        }

        pthread_mutex_lock(&shared->lock);
        if (status == CALIBVAL_OK && tasks->commit) {
            while (shared->finished < task && shared->failed_task > task) {
                pthread_cond_wait(&shared->turn_passed, &shared->lock);
            }
            if (shared->failed_task > task) {
                pthread_mutex_unlock(&shared->lock);
                status = tasks->commit(tasks->context, &self->work, task, output);
                pthread_mutex_lock(&shared->lock);
            }
        }
        if (status == CALIBVAL_OK) {
            shared->finished++;
        } else {
            record_failure(self, task, status);
        }
        pthread_cond_broadcast(&shared->turn_passed);
        cv_arena_rewind(&self->work.arena, mark);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

/* Starts workers 1 to count - 1 with every signal blocked, so that the host's handlers run on its
 * own threads. Returns how many workers there are. Fewer threads give the same results. */
static int32_t start_threads(worker *workers, int32_t count)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int32_t started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, work_through, &workers[started]) == 0) {
        started++;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

static calibval_status run_alone(cv_work *work, const cv_tasks *tasks)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int64_t task = 0; task < tasks->count; task++) {
        void *output = NULL;
        CV_TRY(cv_work_poll(work));
        CV_TRY(tasks->run(tasks->context, work, task, &output));
        if (tasks->commit) {
            CV_TRY(tasks->commit(tasks->context, work, task, output));
        }
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

calibval_status cv_tasks_run(cv_work *work, const cv_tasks *tasks)
{
    /* A run inside a task stays on that task's thread; a lone task may use the threads itself. */
    if (work->stop || tasks->count <= 1) {
        return run_alone(work, tasks);
    }
    int32_t count = tasks->calling_thread_only ? 1 : (int32_t)CV_MIN(work->threads, tasks->count);
    worker *workers;
    CV_NEW_ZEROED(&work->arena, workers, count);
    run shared = {.tasks = tasks,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .turn_passed = PTHREAD_COND_INITIALIZER,
                  .failed_task = INT64_MAX};
    for (int32_t i = 0; i < count; i++) {
        workers[i].run = &shared;
        workers[i].work = (cv_work){.error = &workers[i].error,
                                    .instruction_set = work->instruction_set,
                                    .threads = 1,
                                    .total = tasks->count,
                                    .stop = &shared.stop};
    }
    workers[0].work.arena = work->arena;
    workers[0].work.progress = work->progress;
    workers[0].work.progress_context = work->progress_context;
    workers[0].work.progress_interval = work->progress_interval;
    workers[0].work.progress_time = work->progress_time;

    count = count > 1 ? start_threads(workers, count) : 1;
    work_through(&workers[0]);
    for (int32_t i = 1; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        cv_arena_free(&workers[i].work.arena);
    }
    work->arena = workers[0].work.arena;
    work->progress_time = workers[0].work.progress_time;
    pthread_mutex_destroy(&shared.lock);
    pthread_cond_destroy(&shared.turn_passed);

    if (shared.status != CALIBVAL_OK) {
        if (work->error) {
            *work->error = shared.error;
        }
        return shared.status;
    }
    return cv_work_report(work, tasks->count, tasks->count);
}
