/* The monitor's saved state. docs/monitoring.md gives the format. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/option_list.h"
#include "study/monitor/monitor.h"

enum { FORMAT = 1 };
#define MOST_OUTCOMES ((int64_t)1 << 53)

static cv_option_id drift_option(cv_type type)
{
    return type == CV_BINARY ? CV_OPTION_drift_odds : CV_OPTION_drift_sd;
}

static void write_cusum(const cv_cusum *self, cv_json_writer *json)
{
    cv_json_put_integer(json, "outcomes", self->outcomes);
    cv_json_put_integer(json, "alarms", self->alarms);
    cv_json_put_integer(json, "last_alarm", self->last_alarm);
    cv_json_put_text(json, "direction",
                     self->alarms > 0 ? cv_cusum_side_name(self->last_side) : NULL);
    cv_json_put_integer(json, "limit", self->limit);
    cv_json_put_number(json, "allowance", self->allowance);
    cv_json_put_number(json, "spread", self->spread);
    for (int i = 0; i < CV_SIDES; i++) {
        const cv_cusum_side *side = &self->sides[i];
        cv_json_begin_object(json, cv_cusum_side_name(i));
        cv_json_put_integer(json, "statistic", side->statistic);
        cv_json_put_number(json, "carry", side->carry);
        cv_json_put_number(json, "kept", side->kept);
        cv_json_put_numbers(json, "mass", side->mass, side->cells);
        cv_json_end(json);
    }
}

static calibval_status write_state(cv_arena *arena, const calibval_monitor *self, char **text)
{
    const cv_cusum_settings *settings = &self->cusum.settings;
    const cv_waiting **waiting;
    const char **ids;
    double *predicted;
    CV_TRY(cv_pending_list(&self->pending, arena, &waiting));
    CV_NEW(arena, ids, self->pending.count);
    CV_NEW(arena, predicted, self->pending.count);
    for (int64_t i = 0; i < self->pending.count; i++) {
        ids[i] = waiting[i]->id;
        predicted[i] = waiting[i]->predicted;
    }
    cv_json_writer json = {0};
    cv_json_begin_document(&json, "monitor", FORMAT);
    cv_json_put_text(&json, "type", CV_CHOICE(type, settings->type).text);
    cv_json_put_text(&json, "prediction_scale",
                     CV_CHOICE(prediction_scale, self->prediction_scale).text);
    cv_json_put_number(&json, "false_alarm", settings->false_alarm);
    cv_json_put_integer(&json, "false_alarm_span", settings->span);
    cv_json_put_number(&json, cv_option_describe(drift_option(settings->type))->name,
                       settings->drift);
    write_cusum(&self->cusum, &json);
    cv_json_put_texts(&json, "pending_ids", ids, self->pending.count);
    cv_json_put_numbers(&json, "pending_predictions", predicted, self->pending.count);
    return cv_json_finish(&json, text);
}

calibval_status calibval_monitor_save(calibval_monitor *monitor, const char *path,
                                      calibval_error *error)
{
    CV_REQUIRE(error, monitor);
    CV_REQUIRE(error, path);
    cv_work work = cv_work_start(error);
    char *text = NULL;
    pthread_mutex_lock(&monitor->saving);
    pthread_mutex_lock(&monitor->lock);
    calibval_status status = write_state(&work.arena, monitor, &text);
    pthread_mutex_unlock(&monitor->lock);
    if (status == CALIBVAL_OK) {
        int64_t length = (int64_t)strlen(text);
        status = length <= CV_MAX_FILE_BYTES
                     ? calibval_text_save(text, length, path, error)
                     : CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                               "the state is over the limit of %d bytes; discard the predictions "
                               "whose outcomes will never come",
                               CV_MAX_FILE_BYTES);
    }
    pthread_mutex_unlock(&monitor->saving);
    calibval_text_free(text);
    return cv_work_finish(&work, status);
}

static calibval_status read_within(const cv_json *parent, const char *name, double least,
                                   double most, double *value, calibval_error *error)
{
    CV_TRY(cv_json_get_number(parent, name, value, error));
    return *value >= least && *value <= most ? CALIBVAL_OK
                                             : CV_JSON_FAIL(parent, name, "is out of range", error);
}

static calibval_status read_option(const cv_json *root, cv_option_id option, double *value,
                                   calibval_error *error)
{
    const cv_option_info *info = cv_option_describe(option);
    return read_within(root, info->name, info->minimum, info->maximum, value, error);
}

/* A choice among the option's first `count` words. */
static calibval_status read_choice(const cv_json *root, cv_option_id option, int32_t count,
                                   int32_t *choice, calibval_error *error)
{
    const char *name = cv_option_describe(option)->name;
    const char *word;
    CV_TRY(cv_json_get_text(root, name, &word, error));
    *choice = cv_option_choice(option, word);
    return *choice >= 0 && *choice < count
               ? CALIBVAL_OK
               : CV_JSON_FAIL(root, name, "is not one that this monitor can have", error);
}

static calibval_status read_settings(const cv_json *root, calibval_monitor **monitor,
                                     calibval_error *error)
{
    const cv_option_info *span = cv_option_describe(CV_OPTION_false_alarm_span);
    cv_cusum_settings settings;
    int32_t type;
    int32_t scale;
    CV_TRY(read_choice(root, CV_OPTION_type, CV_CONTINUOUS + 1, &type, error));
    CV_TRY(read_choice(root, CV_OPTION_prediction_scale,
                       (type == CV_BINARY ? CV_SCALE_LOGIT : CV_SCALE_RISK) + 1, &scale, error));
    settings.type = type;
    CV_TRY(read_option(root, CV_OPTION_false_alarm, &settings.false_alarm, error));
    CV_TRY(cv_json_get_integer(root, span->name, (int64_t)span->minimum, (int64_t)span->maximum,
                               &settings.span, error));
    CV_TRY(read_option(root, drift_option(type), &settings.drift, error));
    return cv_monitor_create(&settings, scale, monitor);
}

static calibval_status read_side(cv_work *work, const cv_json *root, cv_cusum *self, int32_t which)
{
    cv_cusum_side *side = &self->sides[which];
    bool alarmed = self->alarms > 0 && self->last_alarm == self->outcomes;
    const cv_json *json;
    int64_t statistic;
    double *mass;
    int64_t cells = -1;
    CV_TRY(cv_json_get(root, cv_cusum_side_name(which), CV_JSON_OBJECT, &json, work->error));
    CV_TRY(cv_json_get_integer(json, "statistic", 0,
                               alarmed ? self->most + self->jump : self->limit, &statistic,
                               work->error));
    CV_TRY(read_within(json, "carry", 0, 1, &side->carry, work->error));
    CV_TRY(read_within(json, "kept", 0.5, 1, &side->kept, work->error));
    CV_TRY(cv_json_get_numbers(&work->arena, json, "mass", &mass, &cells, work->error));
    double total = 0;
    for (int64_t i = 0; i < cells; i++) {
        total += mass[i] >= 0 ? mass[i] : NAN;
    }
    if (cells > self->limit + 1 || !(fabs(total - side->kept) < 1e-4)) {
        return CV_JSON_FAIL(json, "mass", "is not a distribution up to the limit", work->error);
    }
    side->statistic = (int32_t)statistic;
    side->cells = (int32_t)cells;
    memcpy(side->mass, mass, cells * sizeof *mass);
    return CALIBVAL_OK;
}

static calibval_status read_cusum(cv_work *work, const cv_json *root, cv_cusum *self)
{
    calibval_error *error = work->error;
    int64_t limit;
    CV_TRY(cv_json_get_integer(root, "outcomes", 0, MOST_OUTCOMES, &self->outcomes, error));
    CV_TRY(cv_json_get_integer(root, "alarms", 0, self->outcomes, &self->alarms, error));
    CV_TRY(cv_json_get_integer(root, "last_alarm", self->alarms,
                               self->alarms > 0 ? self->outcomes : 0, &self->last_alarm, error));
    if (self->alarms > 0) {
        const char *direction;
        CV_TRY(cv_json_get_text(root, "direction", &direction, error));
        self->last_side = strcmp(direction, cv_cusum_side_name(CV_LOWER)) == 0;
        if (strcmp(direction, cv_cusum_side_name(self->last_side)) != 0) {
            return CV_JSON_FAIL(root, "direction", "is neither higher nor lower", error);
        }
    }
    CV_TRY(cv_json_get_integer(root, "limit", 0, self->most, &limit, error));
    self->limit = (int32_t)limit;
    /* Another machine's logarithm may differ in the last bit of the budget. */
    CV_TRY(read_within(root, "allowance", 0, self->budget * (1 + 1e-9), &self->allowance, error));
    CV_TRY(read_within(root, "spread", 0, 2e300, &self->spread, error));
    CV_TRY(read_side(work, root, self, CV_HIGHER));
    return read_side(work, root, self, CV_LOWER);
}

static calibval_status read_pending(cv_work *work, const cv_json *root, calibval_monitor *self)
{
    const char **ids;
    double *predicted;
    int64_t count = -1;
    CV_TRY(cv_json_get_texts(&work->arena, root, "pending_ids", &ids, &count, work->error));
    CV_TRY(cv_json_get_numbers(&work->arena, root, "pending_predictions", &predicted, &count,
                               work->error));
    for (int64_t i = 0; i < count; i++) {
        if (self->cusum.settings.type == CV_BINARY && (predicted[i] < 0 || predicted[i] > 1)) {
            return CV_JSON_FAIL(root, "pending_predictions", "has a risk outside 0 to 1",
                                work->error);
        }
        calibval_status status = cv_pending_add(&self->pending, ids[i], predicted[i], work->error);
        if (status == CALIBVAL_BAD_ARGUMENT || status == CALIBVAL_BAD_DATA) {
            return CV_JSON_FAIL(root, "pending_ids",
                                "has an id that is empty, too long or repeated", work->error);
        }
        CV_TRY(status);
    }
    return CALIBVAL_OK;
}

static calibval_status read_state(cv_work *work, const char *path, calibval_monitor **monitor)
{
    char *text;
    int64_t length;
    const cv_json *root;
    CV_TRY(cv_file_read(&work->arena, path, &text, &length, work->error));
    CV_TRY(cv_json_parse(&work->arena, text, length, "monitor", &root, work->error));
    CV_TRY(cv_json_check_format(root, "monitor", FORMAT, NULL, work->error));
    CV_TRY(read_settings(root, monitor, work->error));
    CV_TRY(read_cusum(work, root, &(*monitor)->cusum));
    return read_pending(work, root, *monitor);
}

calibval_status calibval_monitor_load(const char *path, calibval_monitor **monitor,
                                      calibval_error *error)
{
    CV_REQUIRE(error, monitor);
    *monitor = NULL;
    CV_REQUIRE(error, path);
    cv_work work = cv_work_start(error);
    calibval_status status = read_state(&work, path, monitor);
    if (status != CALIBVAL_OK) {
        calibval_monitor_free(*monitor);
        *monitor = NULL;
    }
    return cv_work_finish(&work, status);
}
