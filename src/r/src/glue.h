/* What the files of the R package share. R errors jump, so a handle gets its owner in R's heap
 * before the library makes it. */
#ifndef CALIBVAL_R_GLUE_H
#define CALIBVAL_R_GLUE_H

#define R_NO_REMAP
#include <R.h>
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

#include <calibval/calibval.h>

typedef enum handle_kind { DATASET, VALIDATOR, MODEL, RESULT, MONITOR, TEXT } handle_kind;

/* An empty owner, unprotected, and the place where the library writes its handle. */
SEXP owner_new(handle_kind kind);
void *owner_slot(SEXP owner);
handle_kind owner_kind(SEXP owner);

/* Keeps `value` alive for as long as the owner. */
void owner_keep(SEXP owner, SEXP value);

/* The handle in an owner, or NULL for R's NULL. */
void *handle_of(SEXP owner, handle_kind kind);

/* A model or a result as R holds it: its JSON, which is written only if it is read or saved. */
SEXP document_new(SEXP owner);
void document_register(DllInfo *library);

/* The owner of a document's handle, unprotected. One that was saved and restored is parsed. */
SEXP document_owner(SEXP document, handle_kind kind);

/* Raises the library's message as an R error. */
void check(calibval_status status, const calibval_error *error);

/* `call` ends in the argument &error. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        calibval_error error;                                                                      \
        check(call, &error);                                                                       \
    } while (0)

/* One string in UTF-8, or NULL for R's NULL. */
const char *text_of(SEXP string);
const char *path_of(SEXP string);

/* Each string in UTF-8, with NULL for NA. They last until the call from R returns. */
const char **texts_of(SEXP strings);

/* An element of a character vector; NULL is NA. */
SEXP element_of(const char *text);

/* The text in an owner of that kind as an R string. The text is freed. */
SEXP take_text(SEXP owner);

/* What R calls, with the number of arguments. */
#define ENTRIES(X)                                                                                 \
    X(free_handle, 1)                                                                              \
    X(option_list, 1)                                                                              \
    X(measure_list, 1)                                                                             \
    X(dataset_new, 0)                                                                              \
    X(dataset_add, 4)                                                                              \
    X(validator_new, 0)                                                                            \
    X(validator_set, 3)                                                                            \
    X(validator_add_part, 2)                                                                       \
    X(validator_uses, 3)                                                                           \
    X(run_job, 6)                                                                                  \
    X(combine_results, 4)                                                                          \
    X(result_contents, 1)                                                                          \
    X(result_format, 3)                                                                            \
    X(result_plot, 2)                                                                              \
    X(model_contents, 1)                                                                           \
    X(model_load, 1)                                                                               \
    X(text_save, 2)                                                                                \
    X(monitor_new, 1)                                                                              \
    X(monitor_load, 1)                                                                             \
    X(monitor_save, 2)                                                                             \
    X(monitor_feed, 4)                                                                             \
    X(monitor_summarise, 1)

#define ARGUMENTS_0 void
#define ARGUMENTS_1 SEXP
#define ARGUMENTS_2 SEXP, SEXP
#define ARGUMENTS_3 SEXP, SEXP, SEXP
#define ARGUMENTS_4 SEXP, SEXP, SEXP, SEXP
#define ARGUMENTS_6 SEXP, SEXP, SEXP, SEXP, SEXP, SEXP
#define DECLARE(name, count) SEXP name(ARGUMENTS_##count);
ENTRIES(DECLARE)

#endif
