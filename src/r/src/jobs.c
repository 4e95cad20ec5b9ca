/* Runs a job, and calls back into R. An error, an interrupt or any other jump out of a callback is
 * held while the library unwinds its own frames, and goes on once the library has returned. */
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#include "glue.h"

typedef struct session {
    SEXP progress; /* function(done, total), or NULL */
    SEXP host;     /* list(fit(key, rows, weights), predict(key, rows, horizon), release(key)) */
    SEXP continuation;
    bool jumped;
    intptr_t fits;
} session;

/* One callback's arguments and whether it succeeded. */
typedef struct request {
    session *session;
    intptr_t key;
    const int64_t *rows;
    int64_t count;
    const double *weights;
    double number; /* the horizon, or the steps done */
    double *predictions;
    bool done;
} request;

static void stop_jump(void *target, Rboolean jumping)
{
    if (jumping) {
        longjmp(*(jmp_buf *)target, 1);
    }
}

static int32_t guarded(SEXP (*action)(void *), request *asked)
{
    jmp_buf target;
    if (asked->session->jumped) {
        return 1;
    }
    if (setjmp(target)) {
        asked->session->jumped = true;
        return 1;
    }
    R_UnwindProtect(action, asked, stop_jump, &target, asked->session->continuation);
    return !asked->done;
}

static SEXP call_progress(void *context)
{
    request *self = context;
    R_CheckUserInterrupt();
    if (!Rf_isNull(self->session->progress)) {
        SEXP done = PROTECT(Rf_ScalarReal(self->number));
        SEXP total = PROTECT(Rf_ScalarReal((double)self->count));
        Rf_eval(PROTECT(Rf_lang3(self->session->progress, done, total)), R_BaseEnv);
        UNPROTECT(3);
    }
    self->done = true;
    return R_NilValue;
}

/* Calls one of the host's functions with the key, the rows from 1, and `last`. */
static SEXP call_host(const request *self, int function, SEXP last)
{
    PROTECT(last);
    SEXP key = PROTECT(Rf_ScalarReal((double)self->key));
    SEXP rows = PROTECT(Rf_allocVector(INTSXP, self->count));
    int *numbers = INTEGER(rows);
    for (int64_t i = 0; i < self->count; i++) {
        numbers[i] = (int)self->rows[i] + 1;
    }
    SEXP call = PROTECT(Rf_lang4(VECTOR_ELT(self->session->host, function), key, rows, last));
    SEXP value = Rf_eval(call, R_BaseEnv);
    UNPROTECT(4);
    return value;
}

static SEXP call_fit(void *context)
{
    request *self = context;
    SEXP weights = Rf_allocVector(REALSXP, self->count);
    memcpy(REAL(weights), self->weights, self->count * sizeof(double));
    self->done = !Rf_isNull(call_host(self, 0, weights));
    return R_NilValue;
}

static SEXP call_predict(void *context)
{
    request *self = context;
    SEXP values = PROTECT(call_host(self, 1, Rf_ScalarReal(self->number)));
    self->done = Rf_isReal(values) && XLENGTH(values) == self->count;
    if (self->done) {
        memcpy(self->predictions, REAL_RO(values), self->count * sizeof(double));
    }
    UNPROTECT(1);
    return R_NilValue;
}

static SEXP call_release(void *context)
{
    call_host(context, 2, R_NilValue);
    return R_NilValue;
}

static int32_t on_progress(void *context, int64_t done, int64_t total)
{
    return guarded(call_progress, &(request){context, .number = (double)done, .count = total});
}

static int32_t on_fit(void *context, const int64_t *rows, const double *weights,
                      const double *observed, const double *time, int64_t count, void **fitted)
{
    (void)observed;
    (void)time;
    session *self = context;
    *fitted = (void *)++self->fits; /* NOLINT(performance-no-int-to-ptr): a key, never followed */
    return guarded(call_fit, &(request){self, self->fits, rows, count, weights});
}

static int32_t on_predict(void *context, void *fitted, const int64_t *rows, int64_t count,
                          double horizon, double *predictions)
{
    return guarded(call_predict, &(request){context, (intptr_t)fitted, rows, count,
                                            .number = horizon, .predictions = predictions});
}

static void on_release(void *context, void *fitted)
{
    guarded(call_release, &(request){context, (intptr_t)fitted});
}

static calibval_status dispatch(const char *command, const calibval_validator *validator,
                                const calibval_dataset *dataset, const calibval_model *model,
                                calibval_model **made, calibval_result **result,
                                calibval_error *error)
{
    if (strcmp(command, "external") == 0) {
        return calibval_validator_external(validator, dataset, model, result, error);
    }
    if (strcmp(command, "internal") == 0) {
        return calibval_validator_internal(validator, dataset, model, result, error);
    }
    if (strcmp(command, "fit") == 0) {
        return calibval_validator_fit(validator, dataset, made, result, error);
    }
    if (strcmp(command, "predict") == 0) {
        return calibval_validator_predict(validator, dataset, model, result, error);
    }
    if (strcmp(command, "update") == 0) {
        return calibval_validator_update(validator, dataset, model, made, result, error);
    }
    if (strcmp(command, "monitor") == 0) {
        return calibval_validator_monitor(validator, dataset, model, result, error);
    }
    if (strcmp(command, "publish") == 0) {
        return calibval_validator_publish(validator, dataset, made, error);
    }
    if (strcmp(command, "split") == 0) {
        return calibval_validator_split(validator, dataset, result, error);
    }
    if (strcmp(command, "pool") == 0) {
        return calibval_validator_pool(validator, dataset, result, error);
    }
    return calibval_validator_sample_size(validator, result, error);
}

/* Gives the documents of the result and of the model that the job made; either may be NULL. */
SEXP run_job(SEXP command, SEXP options, SEXP data, SEXP document, SEXP host, SEXP progress)
{
    session self = {progress, host, PROTECT(R_MakeUnwindCont())};
    calibval_validator *validator = handle_of(options, VALIDATOR);
    SEXP model = PROTECT(Rf_isNull(host) ? document_owner(document, MODEL) : owner_new(MODEL));
    SEXP made = PROTECT(owner_new(MODEL));
    SEXP result = PROTECT(owner_new(RESULT));
    if (!Rf_isNull(host)) {
        CHECK(calibval_model_create_host(on_fit, on_predict, on_release, &self, owner_slot(model),
                                         &error));
    }
    CHECK(calibval_validator_set_progress(validator, on_progress, &self, &error));
    calibval_error error;
    calibval_status status =
        dispatch(text_of(command), validator, handle_of(data, DATASET), handle_of(model, MODEL),
                 owner_slot(made), owner_slot(result), &error);
    if (self.jumped) {
        R_ContinueUnwind(self.continuation);
    }
    check(status, &error);
    SEXP both = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"result", "model", ""}));
    SET_VECTOR_ELT(both, 0, document_new(result));
    SET_VECTOR_ELT(both, 1, document_new(made));
    UNPROTECT(5);
    return both;
}

/* The jobs on results: pool, which gives a result's document, and report, which gives HTML. */
SEXP combine_results(SEXP command, SEXP options, SEXP documents, SEXP names)
{
    const calibval_validator *validator = handle_of(options, VALIDATOR);
    int count = Rf_length(documents);
    bool pools = strcmp(text_of(command), "pool") == 0;
    SEXP output = PROTECT(owner_new(pools ? RESULT : TEXT));
    SEXP owners = PROTECT(Rf_allocVector(VECSXP, count));
    const calibval_result **results = (const calibval_result **)R_alloc(count + 1, sizeof(void *));
    for (int i = 0; i < count; i++) {
        SET_VECTOR_ELT(owners, i, document_owner(VECTOR_ELT(documents, i), RESULT));
        results[i] = handle_of(VECTOR_ELT(owners, i), RESULT);
    }
    const char **labels = Rf_isNull(names) ? NULL : texts_of(names);
    CHECK(pools ? calibval_validator_pool_results(validator, results, labels, count,
                                                  owner_slot(output), &error)
                : calibval_validator_report(validator, results, count, owner_slot(output), &error));
    SEXP value = pools ? document_new(output) : take_text(output);
    UNPROTECT(2);
    return value;
}
