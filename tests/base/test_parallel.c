#include "support/check.h"

#include <pthread.h>

#include "base/parallel.h"

enum { TASKS = 200 };

typedef struct record {
    int64_t committed[TASKS];
    int64_t count;
    int64_t fail_from;
    int64_t cancel_at;
    pthread_t caller;
    bool strayed;
} record;

static calibval_status run(void *context, cv_work *work, int64_t task, void **output)
{
    const record *self = context;
    if (task >= self->fail_from) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "task %d", (int)task);
    }
    int64_t *square;
    CV_NEW(&work->arena, square, 1);
    *square = task * task;
    *output = square;
    return CALIBVAL_OK;
}

static calibval_status commit(void *context, cv_work *work, int64_t task, void *output)
{
    (void)work;
    (void)task;
    record *self = context;
    self->committed[self->count++] = *(int64_t *)output;
    return CALIBVAL_OK;
}

static int32_t progress(void *context, int64_t done, int64_t total)
{
    record *self = context;
    self->strayed |= !pthread_equal(pthread_self(), self->caller) || total != TASKS;
    return done >= self->cancel_at;
}

static calibval_status run_tasks(cv_work *work, int32_t threads, record *self)
{
    self->caller = pthread_self();
    work->threads = threads;
    work->progress = progress;
    work->progress_context = self;
    return cv_tasks_run(work,
                        &(cv_tasks){.count = TASKS, .context = self, .run = run, .commit = commit});
}

static void commits_come_in_task_order(void **state)
{
    for (int32_t threads = 1; threads <= 5; threads += 2) {
        record self = {.fail_from = TASKS, .cancel_at = TASKS + 1};
        assert_ok(run_tasks(*state, threads, &self));
        assert_int_equal(self.count, TASKS);
        for (int64_t task = 0; task < TASKS; task++) {
            assert_int_equal(self.committed[task], task * task);
        }
        assert_false(self.strayed);
    }
}

static void the_first_failure_is_reported(void **state)
{
    for (int32_t threads = 1; threads <= 5; threads += 2) {
        record self = {.fail_from = 57, .cancel_at = TASKS + 1};
        assert_refused(run_tasks(*state, threads, &self), CALIBVAL_BAD_DATA, "task 57");
        assert_int_equal(self.count, 57);
    }
}

static void progress_can_cancel(void **state)
{
    record self = {.fail_from = TASKS, .cancel_at = 20};
    assert_int_equal(run_tasks(*state, 1, &self), CALIBVAL_CANCELLED);
    assert_int_equal(self.count, 20);
    self = (record){.fail_from = TASKS, .cancel_at = 20};
    assert_int_equal(run_tasks(*state, 4, &self), CALIBVAL_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(commits_come_in_task_order),
                                       work_test(the_first_failure_is_reported),
                                       work_test(progress_can_cancel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
