#include "base/error.h"

#include "base/text.h"

const char *calibval_version(void)
{
    return CV_VERSION;
}

const char *calibval_status_name(calibval_status status)
{
    static const char *const names[] = {
        "ok",        "bad_argument",    "bad_option", "bad_data",
        "bad_file",  "io_error",        "over_limit", "out_of_memory",
        "cancelled", "callback_failed", "not_found",  "not_estimable"};
    return status >= 0 && status < CV_LENGTH(names) ? names[status] : "unknown";
}

void cv_error_set(calibval_error *error, calibval_status status, const char *format, ...)
{
    if (!error) {
        return;
    }
    /* An argument may be the old message. */
    calibval_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    cv_format_list(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

calibval_status cv_error_finish(calibval_error *error, calibval_status status)
{
    if (status == CALIBVAL_OUT_OF_MEMORY) {
        cv_error_set(error, status,
                     "there is not enough memory or address space; use fewer threads or less data");
    } else if (status == CALIBVAL_CANCELLED) {
        cv_error_set(error, status, "the job was cancelled");
    }
    return status;
}
