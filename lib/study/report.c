#include <calibval/report.h>

#include "base/error.h"
#include "report/html/report.h"
#include "study/validator.h"

calibval_status calibval_validator_report(const calibval_validator *validator,
                                          const calibval_result *const *results, int32_t count,
                                          char **html, calibval_error *error)
{
    CV_REQUIRE(error, html);
    *html = NULL;
    CV_REQUIRE(error, results);
    calibval_validator *plain = NULL;
    if (!validator) {
        CV_TRY(calibval_validator_create(&plain, error));
        validator = plain;
    }
    calibval_status status = cv_report_write(&validator->options, results, count, html, error);
    calibval_validator_free(plain);
    return cv_error_finish(error, status);
}
