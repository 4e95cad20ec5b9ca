/* The streaming monitor. */
#include <string.h>

#include "glue.h"

SEXP monitor_new(SEXP options)
{
    SEXP owner = PROTECT(owner_new(MONITOR));
    CHECK(calibval_monitor_create(handle_of(options, VALIDATOR), owner_slot(owner), &error));
    UNPROTECT(1);
    return owner;
}

SEXP monitor_load(SEXP path)
{
    SEXP owner = PROTECT(owner_new(MONITOR));
    CHECK(calibval_monitor_load(path_of(path), owner_slot(owner), &error));
    UNPROTECT(1);
    return owner;
}

SEXP monitor_save(SEXP owner, SEXP path)
{
    CHECK(calibval_monitor_save(handle_of(owner, MONITOR), path_of(path), &error));
    return R_NilValue;
}

/* `action` is prediction, outcome or discard. Gives whether each value raised an alarm. */
SEXP monitor_feed(SEXP owner, SEXP action, SEXP ids, SEXP values)
{
    calibval_monitor *monitor = handle_of(owner, MONITOR);
    const char *what = text_of(action);
    const char **texts = texts_of(ids);
    SEXP alarms = PROTECT(Rf_allocVector(LGLSXP, XLENGTH(ids)));
    for (R_xlen_t i = 0; i < XLENGTH(ids); i++) {
        int32_t alarm = 0;
        if (strcmp(what, "prediction") == 0) {
            CHECK(calibval_monitor_add_prediction(monitor, texts[i], REAL_ELT(values, i), &error));
        } else if (strcmp(what, "outcome") == 0) {
            CHECK(calibval_monitor_add_outcome(monitor, texts[i], REAL_ELT(values, i), &alarm,
                                               &error));
        } else {
            CHECK(calibval_monitor_discard(monitor, texts[i], &error));
        }
        LOGICAL(alarms)[i] = alarm;
    }
    UNPROTECT(1);
    return alarms;
}

SEXP monitor_summarise(SEXP owner)
{
    SEXP result = PROTECT(owner_new(RESULT));
    CHECK(calibval_monitor_summarise(handle_of(owner, MONITOR), owner_slot(result), &error));
    SEXP document = document_new(result);
    UNPROTECT(1);
    return document;
}
