#include "study/monitor/replay.h"

#include "fit/family.h"

#include <math.h>

#include "data/values.h"
#include "numeric/random.h"
#include "numeric/sort.h"
#include "study/monitor/cusum.h"

#define MOST_COPIES 1e8 /* that frequency weights may add to the rows */
enum { MOST_POINTS = 500, POLL_EVERY = 1 << 16 };

void cv_table_set_date(calibval_table *table, const char *column, cv_column_kind kind, double date)
{
    if (kind == CV_COLUMN_DATES) {
        cv_table_set_text(table, column, cv_value_label(kind, date).text);
    } else {
        cv_table_set_number(table, column, date);
    }
}

typedef struct replaying {
    cv_work *work;
    const cv_outcome *outcome;
    cv_column_kind kind;
    const double *dates;
    int64_t patients;
    uint64_t seed;
    calibval_result *result;
    const char *model; /* NULL if there is one */
    const double *predicted;
} replaying;

/* Sorts `rows` by `key`, and keeps the order of ties. */
static calibval_status sort_by(cv_work *work, const double *key, int64_t count, cv_row *rows)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    double *values;
    cv_row *order;
    CV_NEW(&work->arena, values, count);
    CV_NEW(&work->arena, order, count);
    for (int64_t i = 0; i < count; i++) {
        values[i] = key[rows[i]];
    }
    CV_TRY(cv_sort_order(work, values, count, order, NULL));
    for (int64_t i = 0; i < count; i++) {
        order[i] = rows[order[i]];
    }
    for (int64_t i = 0; i < count; i++) {
        rows[i] = order[i];
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* The row of each patient, by date. Patients with one date come in a random order that does not
 * depend on the file's: a file that is sorted by outcome must raise no alarm. */
static calibval_status order_patients(const replaying *self, cv_row **patients)
{
    const cv_outcome *outcome = self->outcome;
    cv_row *rows;
    CV_NEW(&self->work->arena, rows, outcome->rows);
    CV_NEW(&self->work->arena, *patients, self->patients);
    for (int64_t row = 0; row < outcome->rows; row++) {
        rows[row] = (cv_row)row;
    }
    CV_TRY(sort_by(self->work, outcome->observed, outcome->rows, rows));
    CV_TRY(sort_by(self->work, self->predicted, outcome->rows, rows));
    CV_TRY(sort_by(self->work, self->dates, outcome->rows, rows));

    cv_random random = cv_random_start(self->seed, CV_STREAM_SIMULATION, 0);
    int64_t count = 0;
    int64_t first = 0;
    for (int64_t i = 0; i < outcome->rows; i++) {
        int64_t copies = outcome->weight ? (int64_t)outcome->weight[rows[i]] : 1;
        for (int64_t copy = 0; copy < copies; copy++) {
            (*patients)[count++] = rows[i];
        }
        if (i + 1 == outcome->rows || self->dates[rows[i + 1]] != self->dates[rows[i]]) {
            cv_random_shuffle(&random, *patients + first, count - first);
            first = count;
        }
    }
    return CALIBVAL_OK;
}

static calibval_table *add_row(const replaying *self, const char *name)
{
    calibval_table *table = cv_result_table(self->result, name);
    cv_table_add_row(table);
    if (self->model) {
        cv_table_set_text(table, "model", self->model);
    }
    return table;
}

static calibval_table *add_point(const replaying *self, const char *name, const cv_cusum *cusum,
                                 cv_row row)
{
    calibval_table *table = add_row(self, name);
    cv_table_set_integer(table, "index", cusum->outcomes);
    cv_table_set_date(table, "date", self->kind, self->dates[row]);
    cv_cusum_write_point(cusum, table);
    return table;
}

static calibval_status replay(const replaying *self, const cv_cusum_settings *settings)
{
    cv_row *patients;
    cv_cusum cusum;
    CV_TRY(order_patients(self, &patients));
    CV_TRY(cv_cusum_create(self->work, settings, &cusum));

    /* Each stretch of outcomes has one point: its first alarm, or else its last outcome. */
    int64_t stretch = (self->patients + MOST_POINTS - 1) / MOST_POINTS;
    bool drawn = false;
    for (int64_t i = 0; i < self->patients; i++) {
        cv_row row = patients[i];
        bool alarm = cv_cusum_add(&cusum, self->predicted[row], self->outcome->observed[row]);
        bool last = (i + 1) % stretch == 0 || i + 1 == self->patients;
        if (alarm) {
            cv_table_set_text(add_point(self, "alarms", &cusum, row), "direction",
                              cv_cusum_side_name(cusum.last_side));
        }
        if ((alarm || last) && !drawn) {
            cv_table_set_integer(add_point(self, "cusum", &cusum, row), "alarm", alarm);
        }
        drawn = (drawn || alarm) && !last;
        if (i % POLL_EVERY == 0) {
            CV_TRY(cv_work_report(self->work, i, self->patients));
        }
    }
    cv_cusum_write_summary(&cusum, add_row(self, "monitor"));
    return cv_result_status(self->result);
}

static const char *why_no_cusum(const cv_outcome *outcome, double patients)
{
    if (cv_is_time_to_event(outcome->type)) {
        return "censored outcomes are monitored by the windows alone";
    }
    if (outcome->cluster || outcome->sampling_weights) {
        return "its false-alarm probability holds for independent patients, without clusters or "
               "sampling weights";
    }
    return patients - outcome->rows > MOST_COPIES
               ? "the weights add more than the limit of 100,000,000 patients"
               : NULL;
}

calibval_status cv_cusum_replay(cv_work *work, const cv_scored *scored, const cv_options *options,
                                cv_column_kind kind, const double *dates, calibval_result *result)
{
    const cv_outcome *outcome = &scored->cohort.outcome;
    double patients = cv_total_weight(work, outcome->weight, outcome->rows);
    const char *why = why_no_cusum(outcome, patients);
    if (why) {
        if (CV_GIVEN(options, false_alarm) || CV_GIVEN(options, false_alarm_span) ||
            CV_GIVEN(options, drift_odds) || CV_GIVEN(options, drift_sd)) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "leave out the options false_alarm, false_alarm_span, drift_odds and "
                           "drift_sd, since there is no CUSUM: %s",
                           why);
        }
        cv_result_add_note(result, "There is no CUSUM: %s.", why);
        return CALIBVAL_OK;
    }
    cv_cusum_settings settings;
    CV_TRY(cv_cusum_settings_read(options, &settings, work->error));
    replaying self = {work, outcome, kind, dates, (int64_t)patients, options->seed, result};
    for (int32_t model = 0; model < scored->models.count; model++) {
        cv_mark mark = cv_arena_mark(&work->arena);
        self.model = scored->models.count > 1 ? scored->models.items[model] : NULL;
        cv_predictions predictions = scored->predictions[model];
        CV_TRY(cv_predictions_complete(work, outcome->type, outcome->rows, &predictions));
        self.predicted = predictions.predicted;
        CV_TRY(replay(&self, &settings));
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}
