#include <calibval/report.h>

#include "base/error.h"

calibval_status calibval_validator_report(const calibval_validator *validator,
                                          const calibval_result *const *results, int32_t count,
                                          char **html, calibval_error *error)
{
    (void)validator;
    (void)results;
    (void)count;
    CV_REQUIRE(error, html);
    *html = 0;
    return CV_FAIL(error, CALIBVAL_NOT_FOUND, "this build has no report");
}
