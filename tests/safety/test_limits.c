/* Past a stated limit, a refusal comes within two seconds and 200 MB. Short of memory, a job fails
 * and does not hang. */
#include "base/limits.h"
#include "support/child.h"
#include "support/made_up.h"

typedef struct excess {
    test_job job;
    const char *settings;
    const char *option; /* with a value that is too long for `settings` */
    const char *value;
    const char *json;
    const char *words;
} excess;

static int is_not_refused(void *context)
{
    excess *self = context;
    cap_memory(200 << 20);
    calibval_validator *validator = test_validator(self->settings ? self->settings : "");
    calibval_status status =
        self->json ? calibval_model_parse(self->json, (int64_t)strlen(self->json), &self->job.made,
                                          &test_error)
        : self->option
            ? calibval_validator_set_text(validator, self->option, self->value, &test_error)
            : CALIBVAL_OK;
    status = status ? status : test_job_call(&self->job, validator, &test_error);
    if (status == CALIBVAL_OK || status == CALIBVAL_OUT_OF_MEMORY ||
        !strstr(test_error.message, self->words)) {
        print_error("wanted \"%s\": %s\n", self->words, status ? test_error.message : "done");
        return 1;
    }
    return 0;
}

static const char *repeated(cv_work *work, const char *start, const char *each, int count,
                            const char *end)
{
    char *text = test_array(work, (int64_t)strlen(each) * count + 200, 1);
    char *next = stpcpy(text, start);
    for (int k = 0; k < count; k++) {
        next = stpcpy(next, each);
    }
    stpcpy(next, end);
    return text;
}

static void each_limit_is_a_quick_refusal(void **state)
{
    cv_work *work = *state;
    calibval_dataset *data = made_up_patients(work, 20000, 12, 1, 1).dataset;
    const test_job fit = {"fit", data}, internal = {"internal", data};
    const test_job external = {"external", data}, monitor = {"monitor", data};
#define BINARY "type=binary outcome=y "
    excess cases[] = {
        {fit, BINARY "predictors=factor(x1)", .words = "1000"},
        {fit, BINARY "predictors=factor(day):factor(time)", .words = "2000"},
        {fit, BINARY "predictors=x1*x2*x3*x4*x5*x6*x7*x8*x9*x10*x11*x12", .words = "at most"},
        {fit, BINARY "predictors=rcs(x1,21)", .words = "knots"},
        {fit, BINARY, "predictors", repeated(work, "x1", "*x1", 100000, ""), .words = "predictors"},
        {fit, BINARY, "predictors", repeated(work, "", "log(", 100000, ""), .words = "predictors"},
        {fit, BINARY, "predictors", repeated(work, "x1", ",x1", 20000, ""), .words = "10000"},
        {fit, BINARY, "title", repeated(work, "", "ab", 600000, ""), .words = "1000000"},
        {internal, BINARY, "resamples", "1000001", .words = "1000000"},
        {internal, BINARY, "threads", "257", .words = "256"},
        {internal, BINARY "predictors=x1 resamples=1000000 curves=true", .words = "limit"},
        {internal, BINARY "predictors=x1 method=kfold folds=1000 repeats=10000", .words = "limit"},
        {external, BINARY "prediction=risk interval=bootstrap resamples=1000000", .words = "limit"},
        {external, BINARY "prediction=risk by=x1", .words = "1000"},
        {external, BINARY "prediction=risk by=day:time", .words = "1000"},
        {external, BINARY "prediction=risk site=x1", .words = "1000"},
        {monitor, BINARY "prediction=risk date=day window=0.001", .words = "10000"},
        {.json = repeated(work, "{\"a\":", "[", 1000000, ""), .words = "nesting"},
        {.json = repeated(work, "{\"a\":[", "[],", 2100000, "1]}"), .words = "limit"},
    };
    for (int k = 0; k < CV_LENGTH(cases); k++) {
        if (in_child(is_not_refused, &cases[k], 2) != 0) {
            fail_msg("case %d, %s", k, cases[k].settings);
        }
    }
}

typedef struct squeeze {
    const calibval_dataset *data;
    size_t bytes;
} squeeze;

static int bootstrap_in_little_room(void *context)
{
    const squeeze *self = context;
    calibval_validator *validator =
        test_validator(BINARY "predictors=x1,x2,x3,x4,x5 resamples=128 threads=4");
    return !cap_memory(self->bytes)
               ? 100
               : test_job_call(&(test_job){"internal", self->data}, validator, &test_error);
}

static void a_tight_address_space_is_an_error_and_no_hang(void **state)
{
    squeeze each = {made_up_patients(*state, 20000, 5, 1, 1).dataset};
    int outcomes[2] = {0};
    for (each.bytes = 1 << 20; each.bytes < 1500 << 20; each.bytes += each.bytes / 2) {
        int status = in_child(bootstrap_in_little_room, &each, 10);
        if (status == 100) {
            skip();
        }
        assert_true(status == CALIBVAL_OK || status == CALIBVAL_OUT_OF_MEMORY);
        outcomes[status == CALIBVAL_OK]++;
    }
    assert_true(outcomes[0] > 0 && outcomes[1] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(each_limit_is_a_quick_refusal),
        work_test(a_tight_address_space_is_an_error_and_no_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
