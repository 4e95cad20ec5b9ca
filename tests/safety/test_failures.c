/* Each allocation, thread and progress point fails in turn. A call must then either say so and
 * leave nothing behind, or give the very result that it gives undisturbed. */
#include <stdlib.h>
#include <unistd.h>

#include "support/every_job.h"
#include "support/faults.h"

typedef calibval_status (*attempt)(void *context, char **outcome);

static atomic_long until_cancel;

static int32_t cancel_on_count(void *context, int64_t done, int64_t total)
{
    (void)context;
    assert_true(done >= 0 && done <= total);
    return --until_cancel == 0;
}

/* An attempt arms nothing itself, and calls `disarm` before it describes its outcome. */
static atomic_long *armed;
static bool struck;

static void disarm(void)
{
    if (armed) {
        struck = *armed <= 0;
        *armed = -1;
        armed = NULL;
    }
}

/* Past `every` the turns thin out, since a loop's later allocations repeat its first. */
static long fail_in_turn(const char *name, attempt call, void *context, atomic_long *countdown,
                         calibval_status expected)
{
    const long every = getenv("CALIBVAL_EVERY_FAILURE") ? 1L << 40 : 150;
    char *undisturbed = NULL;
    check_status(call(context, &undisturbed), CALIBVAL_OK, &test_error, NULL, name, 0);
    long refusals = 0;
    struck = true;
    for (long turn = 1; struck; turn += 1 + turn / every) {
        char *outcome = NULL;
        long live = faults_live;
        test_error = (calibval_error){0};
        armed = countdown;
        *countdown = turn;
        calibval_status status = call(context, &outcome);
        disarm();
        if (status == CALIBVAL_OK ? !outcome || !undisturbed || strcmp(outcome, undisturbed) != 0
                                  : !struck || status != expected || outcome ||
                                        test_error.status != status || !test_error.message[0]) {
            fail_msg("%s, turn %ld: %s", name, turn,
                     status ? test_error.message : "another result");
        }
        refusals += status != CALIBVAL_OK;
        calibval_text_free(outcome);
        if (faults_live != live) {
            fail_msg("%s, turn %ld: %ld blocks leak", name, turn, faults_live - live);
        }
    }
    calibval_text_free(undisturbed);
    return refusals;
}

static void starve(const char *name, attempt call, void *context)
{
    assert_true(
        fail_in_turn(name, call, context, &faults_until_allocation, CALIBVAL_OUT_OF_MEMORY) > 0);
}

typedef struct ready_job {
    test_job job;
    calibval_validator *validator;
} ready_job;

static calibval_status run_job(void *context, char **outcome)
{
    ready_job *self = context;
    calibval_status status = test_job_call(&self->job, self->validator, &test_error);
    disarm();
    if (status == CALIBVAL_OK) {
        *outcome = take_outputs(&self->job);
    } else {
        assert_true(!self->job.result && !self->job.made);
    }
    return status;
}

static long disturb_every_job(cv_work *work, int threads, atomic_long *countdown,
                              calibval_status expected)
{
    long refusals = 0;
    for (listed_job *each = every_job(work, 90); each->job.command; each++) {
        ready_job ready = {each->job, listed_validator(each, threads)};
        assert_ok(
            calibval_validator_set_progress(ready.validator, cancel_on_count, NULL, &test_error));
        refusals += fail_in_turn(each->settings, run_job, &ready, countdown, expected);
        calibval_validator_free(ready.validator);
    }
    return refusals;
}

static void jobs_without_memory(void **state)
{
    assert_true(disturb_every_job(*state, 1, &faults_until_allocation, CALIBVAL_OUT_OF_MEMORY) >
                1000);
}

static void jobs_without_threads_go_on_with_fewer(void **state)
{
    assert_int_equal(disturb_every_job(*state, 3, &faults_until_thread, CALIBVAL_OK), 0);
}

static void jobs_cancelled_at_each_progress_point(void **state)
{
    assert_true(disturb_every_job(*state, 1, &until_cancel, CALIBVAL_CANCELLED) > 100);
}

static void threads_without_memory_or_cancelled(void **state)
{
    ready_job ready = {
        {"internal", made_up_patients(*state, 60, 2, 1, 1).dataset},
        test_validator("type=binary outcome=y predictors=x1,x2 measures=brier resamples=40 "
                       "instability=true threads=3")};
    assert_ok(calibval_validator_set_progress(ready.validator, cancel_on_count, NULL, &test_error));
    starve("threads", run_job, &ready);
    assert_true(fail_in_turn("threads", run_job, &ready, &until_cancel, CALIBVAL_CANCELLED) > 0);
    calibval_validator_free(ready.validator);
}

static calibval_status write_json(void *result, char **outcome)
{
    return calibval_result_format(result, "json", NULL, outcome, &test_error);
}

static calibval_status write_text(void *result, char **outcome)
{
    return calibval_result_format(result, "text", NULL, outcome, &test_error);
}

static calibval_status write_csv(void *result, char **outcome)
{
    return calibval_result_format(result, "csv", NULL, outcome, &test_error);
}

static calibval_status write_report(void *result, char **outcome)
{
    const calibval_result *results[] = {result};
    return calibval_validator_report(NULL, results, 1, outcome, &test_error);
}

static calibval_status draw(void *result, char **outcome)
{
    return calibval_result_plot(result, calibval_result_plot_name(result, 0), outcome, &test_error);
}

static calibval_status read_result(void *json, char **outcome)
{
    test_job job = {0};
    calibval_status status =
        calibval_result_parse(json, (int64_t)strlen(json), &job.result, &test_error);
    disarm();
    *outcome = status == CALIBVAL_OK ? take_outputs(&job) : NULL;
    return status;
}

static calibval_status pool_twice(void *result, char **outcome)
{
    const calibval_result *results[] = {result, result, result};
    calibval_validator *validator = NULL;
    test_job job = {0};
    calibval_status status = calibval_validator_create(&validator, &test_error);
    status = status ? status
                    : calibval_validator_pool_results(validator, results, NULL, 3, &job.result,
                                                      &test_error);
    disarm();
    calibval_validator_free(validator);
    *outcome = status == CALIBVAL_OK ? take_outputs(&job) : NULL;
    return status;
}

static void results_without_memory(void **state)
{
    calibval_dataset *data = made_up_patients(*state, 200, 2, 1, 1).dataset;
    calibval_result *result =
        test_run("external", data, NULL, "type=binary outcome=y prediction=risk by=status");
    starve("json", write_json, result);
    starve("text", write_text, result);
    starve("csv", write_csv, result);
    starve("report", write_report, result);
    starve("plot", draw, result);
    starve("pool", pool_twice, result);
    char *json;
    assert_ok(write_json(
        test_run("external", data, NULL, "type=binary outcome=y prediction=risk measures=brier"),
        &json));
    starve("parse", read_result, json);
    calibval_text_free(json);
}

static calibval_status load_and_save_model(void *path, char **outcome)
{
    test_job job = {0};
    calibval_status status = calibval_model_load(path, &job.made, &test_error);
    status = status ? status : calibval_model_save(job.made, "starved.json", &test_error);
    disarm();
    char *json = take_outputs(&job);
    *outcome = status == CALIBVAL_OK ? json : NULL;
    calibval_text_free(status == CALIBVAL_OK ? NULL : json);
    return status;
}

/* A call that fails is made again, so a monitor that it had changed would end otherwise. */
static calibval_status feed_monitor(void *path, char **outcome)
{
    calibval_monitor *monitor;
    calibval_status status = calibval_monitor_load(path, &monitor, &test_error);
    if (status != CALIBVAL_OK) {
        return status;
    }
#define RETRY(call) assert_true((call) == CALIBVAL_OK || (call) == CALIBVAL_OK)
    for (int i = 0; i < 40; i++) {
        char id[20];
        cv_format(id, sizeof id, "new %d", i);
        RETRY(calibval_monitor_add_prediction(monitor, id, 0.3, NULL));
        if (i % 3 == 0) {
            RETRY(calibval_monitor_add_outcome(monitor, id, i % 2, NULL, NULL));
        }
    }
    test_job job = {0};
    RETRY(calibval_monitor_save(monitor, "starved.json", NULL));
    RETRY(calibval_monitor_summarise(monitor, &job.result, NULL));
    disarm();
    calibval_monitor_free(monitor);
    *outcome = take_outputs(&job);
    return CALIBVAL_OK;
}

static void files_without_memory(void **state)
{
    cv_work *work = *state;
    static const char *const families[] = {"linear", "logistic", "cox", "fine-gray",
                                           "cause-specific"};
    for (int k = 0; k < CV_LENGTH(families); k++) {
        starve(families[k], load_and_save_model,
               cv_arena_format(&work->arena, TEST_FOLDER "/fixtures/1/%s.json", families[k]));
    }
    starve("monitor", feed_monitor, TEST_FOLDER "/fixtures/1/monitor.json");
    assert_int_equal(unlink("starved.json"), 0);
}

static calibval_status build_inputs(void *context, char **outcome)
{
    (void)context;
    static const double numbers[] = {0.1, 0.7, 0.4, 0.6};
    static const char *const texts[] = {"no", "yes", "yes", "no"};
    static const int32_t codes[] = {0, 1, 1, 0};
    calibval_dataset *data = NULL;
    calibval_validator *validator = NULL;
    calibval_monitor *monitor = NULL;
    calibval_estimate estimate;
    calibval_error *error = &test_error;
    test_job job = {0};
    bool failed =
        calibval_dataset_create(&data, error) ||
        calibval_dataset_add_numbers(data, "risk", numbers, 4, CALIBVAL_COPY, error) ||
        calibval_dataset_add_dates(data, "day", numbers, 4, CALIBVAL_COPY, error) ||
        calibval_dataset_add_texts(data, "y", texts, 4, error) ||
        calibval_dataset_add_categories(data, "z", codes, 4, CALIBVAL_COPY, texts, 2, error) ||
        calibval_dataset_add_unused(data, "other", error) ||
        calibval_validator_create(&validator, error) ||
        calibval_validator_set_text(validator, "type", "binary", error) ||
        calibval_monitor_create(validator, &monitor, error) ||
        calibval_validator_set_text(validator, "outcome", "y", error) ||
        calibval_validator_set_texts(validator, "prediction", (const char *[]){"risk"}, 1, error) ||
        calibval_validator_set_numbers(validator, "thresholds", numbers, 1, error) ||
        calibval_validator_set_number(validator, "level", 0.9, error) ||
        calibval_overall_binary("brier", (double[]){0, 1, 1, 0}, numbers, NULL, 4, &estimate,
                                error) ||
        calibval_validator_external(validator, data, NULL, &job.result, error);
    disarm();
    calibval_monitor_free(monitor);
    calibval_validator_free(validator);
    calibval_dataset_free(data);
    *outcome = failed ? NULL : take_outputs(&job);
    return failed ? error->status : CALIBVAL_OK;
}

static void inputs_without_memory(void **state)
{
    (void)state;
    starve("inputs", build_inputs, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(jobs_without_memory),
        work_test(jobs_without_threads_go_on_with_fewer),
        work_test(jobs_cancelled_at_each_progress_point),
        work_test(threads_without_memory_or_cancelled),
        work_test(results_without_memory),
        work_test(files_without_memory),
        work_test(inputs_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
