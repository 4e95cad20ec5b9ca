/* Failing with a message. */
#ifndef CV_BASE_ERROR_H
#define CV_BASE_ERROR_H

#include <calibval/status.h>

#define CV_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Passes a failure up. Temporary memory belongs to an arena, so there is nothing to clean. */
#define CV_TRY(call)                                                                               \
    do {                                                                                           \
        calibval_status tried_ = (call);                                                           \
        if (tried_ != CALIBVAL_OK) {                                                               \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

void cv_error_set(calibval_error *error, calibval_status status, const char *format, ...)
    CV_PRINTF(3);

/* Fills `error`, which may be NULL, and has the value `status`. Numbers are written as in the C
 * locale. A macro, so that static analysis sees the value. */
#define CV_FAIL(error, status, ...) (cv_error_set(error, status, __VA_ARGS__), (status))

/* Refuses a NULL argument of a public function. */
#define CV_REQUIRE(error, pointer)                                                                 \
    do {                                                                                           \
        if (!(pointer)) {                                                                          \
            return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "%s: %s is NULL", __func__, #pointer);    \
        }                                                                                          \
    } while (0)

/* Inner code may return CALIBVAL_OUT_OF_MEMORY or CALIBVAL_CANCELLED bare. A public function
 * passes its status through here, which words those two. */
calibval_status cv_error_finish(calibval_error *error, calibval_status status);

#endif
