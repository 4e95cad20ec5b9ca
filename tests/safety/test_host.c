/* The library in a host that has threads, forks, and sets a locale. */
#include <fenv.h>
#include <glob.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "support/child.h"
#include "support/every_job.h"

enum { HOST_THREADS = 6 };

typedef struct round_of_jobs {
    listed_job *jobs;
    calibval_validator *validators[MOST_JOBS];
    char *expected[MOST_JOBS];
    int count;
} round_of_jobs;

static void start_round(cv_work *work, round_of_jobs *self)
{
    self->jobs = every_job(work, 90);
    for (self->count = 0; self->jobs[self->count].job.command; self->count++) {
        test_job job = self->jobs[self->count].job;
        self->validators[self->count] = listed_validator(&self->jobs[self->count], 2);
        assert_ok(test_job_call(&job, self->validators[self->count], &test_error));
        self->expected[self->count] = take_outputs(&job);
    }
}

static void end_round(round_of_jobs *self)
{
    for (int k = 0; k < self->count; k++) {
        calibval_validator_free(self->validators[k]);
        calibval_text_free(self->expected[k]);
    }
}

static int count_differences(void *context)
{
    const round_of_jobs *self = context;
    int differences = 0;
    for (int k = 0; k < self->count; k++) {
        test_job job = self->jobs[k].job;
        differences += test_job_call(&job, self->validators[k], NULL) != CALIBVAL_OK;
        char *outputs = take_outputs(&job);
        differences += strcmp(outputs, self->expected[k]) != 0;
        calibval_text_free(outputs);
    }
    return differences;
}

static void *repeat_round(void *context)
{
    return count_differences(context) == 0 ? context : NULL;
}

static void on_host_threads(void *(*body)(void *), void *context)
{
    pthread_t threads[HOST_THREADS];
    for (int k = 0; k < HOST_THREADS; k++) {
        assert_int_equal(pthread_create(&threads[k], NULL, body, context), 0);
    }
    int sound = 0;
    for (int k = 0; k < HOST_THREADS; k++) {
        void *answer = NULL;
        sound += pthread_join(threads[k], &answer) == 0 && answer;
    }
    assert_int_equal(sound, HOST_THREADS);
}

static void threads_share_validators_datasets_and_models(void **state)
{
    round_of_jobs jobs;
    start_round(*state, &jobs);
    on_host_threads(repeat_round, &jobs);
    end_round(&jobs);
}

static void *feed(void *monitor)
{
    bool failed = false;
    for (int i = 0; i < 500; i++) {
        char id[60];
        cv_format(id, sizeof id, "%p %d", (void *)id, i);
        failed |= calibval_monitor_add_prediction(monitor, id, 0.5, NULL) ||
                  calibval_monitor_add_outcome(monitor, id, i % 2, NULL, NULL);
    }
    return failed ? NULL : monitor;
}

static void threads_feed_one_monitor(void **state)
{
    (void)state;
    calibval_validator *validator = test_validator("type=binary");
    calibval_monitor *monitor;
    calibval_result *summary;
    assert_ok(calibval_monitor_create(validator, &monitor, &test_error));
    on_host_threads(feed, monitor);
    assert_ok(calibval_monitor_summarise(monitor, &summary, &test_error));
    assert_close(made_up_column(summary, "monitor", "outcomes")[0], 500 * HOST_THREADS, 0);
    calibval_result_free(summary);
    calibval_monitor_free(monitor);
    calibval_validator_free(validator);
}

static void a_child_forked_after_use_gives_the_same_bits(void **state)
{
    round_of_jobs jobs;
    start_round(*state, &jobs);
    assert_int_equal(in_child(count_differences, &jobs, 20), 0);
    end_round(&jobs);
}

/* Everything that the library writes of one result, and what it reads back. */
static char *written_forms(const calibval_dataset *data)
{
    const calibval_result *result =
        test_run("external", data, NULL, "type=binary outcome=y prediction=risk level=0.9");
    char *forms[5];
    assert_ok(calibval_result_format(result, "json", NULL, &forms[0], &test_error));
    test_job read = {0};
    assert_ok(calibval_result_parse(forms[0], (int64_t)strlen(forms[0]), &read.result, NULL));
    assert_ok(calibval_model_load(TEST_FOLDER "/fixtures/1/cox.json", &read.made, &test_error));
    assert_ok(calibval_result_format(read.result, "text", NULL, &forms[1], &test_error));
    assert_ok(calibval_result_format(read.result, "csv", NULL, &forms[2], &test_error));
    assert_ok(calibval_validator_report(NULL, &result, 1, &forms[3], &test_error));
    forms[4] = take_outputs(&read);
    cv_buffer all = {0};
    for (int k = 0; k < CV_LENGTH(forms); k++) {
        cv_buffer_add(&all, forms[k]);
        calibval_text_free(forms[k]);
    }
    char *text;
    assert_ok(cv_buffer_finish(&all, &text));
    return text;
}

static void a_decimal_comma_changes_nothing(void **state)
{
    const calibval_dataset *data = made_up_patients(*state, 300, 2, 1, 1).dataset;
    char *plain = written_forms(data);
    round_of_jobs jobs;
    start_round(*state, &jobs);
    setenv("LOCPATH", TEST_LOCALES, 1);
    assert_non_null(setlocale(LC_ALL, "tr_TR.UTF-8")); /* where I is not the capital of i either */
    unsetenv("LOCPATH");
    assert_string_equal(localeconv()->decimal_point, ",");
    char *local = written_forms(data);
    int differences = count_differences(&jobs);
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
    assert_int_equal(differences, 0);
    assert_string_equal(local, plain);
    calibval_text_free(plain);
    calibval_text_free(local);
    end_round(&jobs);
}

static void signals_and_floating_point_modes_are_left_alone(void **state)
{
    sigset_t mask;
    round_of_jobs jobs;
    start_round(*state, &jobs);
    end_round(&jobs);
    assert_int_equal(pthread_sigmask(SIG_BLOCK, NULL, &mask), 0);
    assert_false(sigismember(&mask, SIGINT));
    assert_int_equal(fegetround(), FE_TONEAREST);
    volatile double subnormal = 5e-324;
    assert_true(subnormal * 2 > 0);
}

static void a_kill_while_saving_leaves_a_whole_file(void **state)
{
    const int64_t length = 1 << 20;
    char *texts = test_array(*state, 2 * length, 1);
    memset(texts, 'a', length);
    memset(texts + length, 'b', length);
    assert_ok(calibval_text_save(texts, length, "killed", &test_error));
    for (int turn = 0; turn < 20; turn++) {
        pid_t child = fork();
        if (child == 0) {
            for (int k = 0; k < 100000; k++) {
                (void)calibval_text_save(texts + k % 2 * length, length, "killed", NULL);
            }
            _exit(1);
        }
        assert_true(child > 0);
        usleep(300 * turn);
        assert_true(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
        char *saved;
        int64_t size;
        assert_ok(cv_file_read(&((cv_work *)*state)->arena, "killed", &saved, &size, &test_error));
        assert_int_equal(size, length);
        assert_memory_equal(saved, texts + (saved[0] == 'b') * length, length);
    }
    glob_t left;
    assert_int_equal(glob("*killed*", GLOB_PERIOD, NULL, &left), 0);
    for (size_t k = 0; k < left.gl_pathc; k++) {
        unlink(left.gl_pathv[k]);
    }
    globfree(&left);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(threads_share_validators_datasets_and_models),
        work_test(threads_feed_one_monitor),
        work_test(a_child_forked_after_use_gives_the_same_bits),
        work_test(a_decimal_comma_changes_nothing),
        work_test(signals_and_floating_point_modes_are_left_alone),
        work_test(a_kill_while_saving_leaves_a_whole_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
