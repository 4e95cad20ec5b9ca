#include "study/monitor/monitor.h"

#include "base/text.h"
#include "numeric/distribution.h"
#include "study/job.h"

calibval_status cv_monitor_create(const cv_cusum_settings *settings, int32_t prediction_scale,
                                  calibval_monitor **monitor)
{
    calibval_monitor *self = cv_allocate(1, sizeof *self);
    if (!self) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    *self = (calibval_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                               cv_work_start(NULL), prediction_scale};
    calibval_status status = cv_cusum_create(&self->work, settings, &self->cusum);
    if (status != CALIBVAL_OK) {
        calibval_monitor_free(self);
        return status;
    }
    *monitor = self;
    return CALIBVAL_OK;
}

calibval_status calibval_monitor_create(const calibval_validator *validator,
                                        calibval_monitor **monitor, calibval_error *error)
{
    CV_REQUIRE(error, monitor);
    *monitor = NULL;
    CV_REQUIRE(error, validator);
    const cv_options *options = cv_validator_options(validator);
    cv_cusum_settings settings;
    CV_TRY(cv_cusum_settings_read(options, &settings, error));
    if (settings.type == CV_CONTINUOUS && options->prediction_scale != CV_SCALE_RISK) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "option prediction_scale is for risks, and this outcome is continuous");
    }
    return cv_error_finish(error, cv_monitor_create(&settings, options->prediction_scale, monitor));
}

void calibval_monitor_free(calibval_monitor *monitor)
{
    if (monitor) {
        pthread_mutex_destroy(&monitor->lock);
        pthread_mutex_destroy(&monitor->saving);
        cv_pending_free(&monitor->pending);
        cv_arena_free(&monitor->work.arena);
        cv_free(monitor);
    }
}

calibval_status calibval_monitor_add_prediction(calibval_monitor *monitor, const char *id,
                                                double prediction, calibval_error *error)
{
    CV_REQUIRE(error, monitor);
    CV_REQUIRE(error, id);
    if (!isfinite(prediction)) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA, "the prediction is missing or infinite");
    }
    bool percent = monitor->prediction_scale == CV_SCALE_PERCENT;
    double predicted = monitor->prediction_scale == CV_SCALE_LOGIT ? cv_expit(prediction)
                       : percent                                   ? prediction / 100
                                                                   : prediction;
    if (monitor->cusum.settings.type == CV_BINARY && (predicted < 0 || predicted > 1)) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "the prediction %s is not between 0 and %d; set prediction_scale to the "
                       "scale that it is on",
                       cv_number(prediction).text, percent ? 100 : 1);
    }
    pthread_mutex_lock(&monitor->lock);
    calibval_status status = cv_pending_add(&monitor->pending, id, predicted, error);
    pthread_mutex_unlock(&monitor->lock);
    return cv_error_finish(error, status);
}

calibval_status calibval_monitor_add_outcome(calibval_monitor *monitor, const char *id,
                                             double observed, int32_t *alarm, calibval_error *error)
{
    if (alarm) {
        *alarm = 0;
    }
    CV_REQUIRE(error, monitor);
    CV_REQUIRE(error, id);
    if (!isfinite(observed)) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "the outcome is missing or infinite; discard the prediction if its outcome "
                       "will never come");
    }
    if (monitor->cusum.settings.type == CV_BINARY && observed != 0 && observed != 1) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA, "the outcome %s is neither 0 nor 1",
                       cv_number(observed).text);
    }
    double predicted;
    pthread_mutex_lock(&monitor->lock);
    calibval_status status = cv_pending_take(&monitor->pending, id, &predicted, error);
    bool raised = status == CALIBVAL_OK && cv_cusum_add(&monitor->cusum, predicted, observed);
    pthread_mutex_unlock(&monitor->lock);
    if (alarm) {
        *alarm = raised;
    }
    return cv_error_finish(error, status);
}

calibval_status calibval_monitor_discard(calibval_monitor *monitor, const char *id,
                                         calibval_error *error)
{
    CV_REQUIRE(error, monitor);
    CV_REQUIRE(error, id);
    double predicted;
    pthread_mutex_lock(&monitor->lock);
    calibval_status status = cv_pending_take(&monitor->pending, id, &predicted, error);
    pthread_mutex_unlock(&monitor->lock);
    return cv_error_finish(error, status);
}

static void record_options(const calibval_monitor *self, calibval_result *result)
{
    const cv_cusum_settings *settings = &self->cusum.settings;
    cv_result_set_option(result, "command", cv_command_name(CV_MONITOR));
    cv_result_set_option(result, "version", calibval_version());
    cv_result_set_option(result, "type", CV_CHOICE(type, settings->type).text);
    cv_result_set_option(result, "prediction_scale",
                         CV_CHOICE(prediction_scale, self->prediction_scale).text);
    cv_result_set_option(result, "false_alarm", cv_number(settings->false_alarm).text);
    cv_result_set_option(result, "false_alarm_span", cv_number(settings->span).text);
    cv_result_set_option(result, settings->type == CV_BINARY ? "drift_odds" : "drift_sd",
                         cv_number(settings->drift).text);
}

calibval_status calibval_monitor_summarise(calibval_monitor *monitor, calibval_result **result,
                                           calibval_error *error)
{
    CV_REQUIRE(error, result);
    *result = NULL;
    CV_REQUIRE(error, monitor);
    calibval_status status = cv_result_create(result);
    if (status == CALIBVAL_OK) {
        record_options(monitor, *result);
        calibval_table *table = cv_result_table(*result, "monitor");
        cv_table_add_row(table);
        pthread_mutex_lock(&monitor->lock);
        cv_cusum_write_summary(&monitor->cusum, table);
        cv_table_set_integer(table, "pending", monitor->pending.count);
        pthread_mutex_unlock(&monitor->lock);
        status = cv_result_status(*result);
    }
    if (status != CALIBVAL_OK) {
        calibval_result_free(*result);
        *result = NULL;
    }
    return cv_error_finish(error, status);
}
