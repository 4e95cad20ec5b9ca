#include "metrics/timeline.h"

#include <math.h>

/* The tolerance of R's survival package: the square root of the machine's epsilon. */
static const double rounding = 0x1p-26;

static int64_t rows_by(const cv_outcome *outcome, double time)
{
    int64_t low = 0;
    int64_t high = outcome->rows;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (outcome->time[middle] <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

double cv_horizon_align(const cv_outcome *outcome, double horizon)
{
    int64_t near = rows_by(outcome, horizon * (1 + rounding));
    bool tied = near > 0 && outcome->time[near - 1] >= horizon * (1 - rounding);
    return tied ? outcome->time[near - 1] : horizon;
}

static calibval_status sequence_create(cv_work *work, int64_t capacity, cv_sequence *sequence)
{
    /* One to spare, since `append` writes before it knows whether the row stays. */
    sequence->count = 0;
    CV_NEW(&work->arena, sequence->row, capacity + 1);
    CV_NEW(&work->arena, sequence->turn, capacity + 1);
    return CALIBVAL_OK;
}

/* Without a branch, because the statuses come in no order that a processor could foresee. */
static inline void append(cv_sequence *sequence, int64_t row, double turn, bool stays)
{
    sequence->row[sequence->count] = (cv_row)row;
    sequence->turn[sequence->count] = turn;
    sequence->count += stays;
}

calibval_status cv_timeline_create(cv_work *work, const cv_outcome *outcome, double horizon,
                                   cv_timeline *timeline)
{
    static const int status_in_place[] = {CV_COMPETING_EVENT, CV_EVENT, CV_CENSORED};
    const double *time = outcome->time;
    const double *status = outcome->observed;
    cv_timeline self = {.horizon = isnan(horizon) ? INFINITY : cv_horizon_align(outcome, horizon)};
    self.within = rows_by(outcome, self.horizon);
    bool competing = outcome->type == CV_COMPETING;
    CV_NEW(&work->arena, self.time, self.within);
    CV_NEW(&work->arena, self.step, outcome->rows);
    CV_TRY(sequence_create(work, outcome->rows, &self.all));
    CV_TRY(sequence_create(work, self.within, &self.events));
    CV_TRY(sequence_create(work, competing ? self.within : 0, &self.competing));

    for (int64_t first = 0, end = 0; first < self.within; first = end, self.step_count++) {
        double turn = 3.0 * self.step_count;
        self.time[self.step_count] = time[first];
        do {
            self.step[end] = (cv_row)self.step_count;
            append(&self.events, end, turn + 1, (int)status[end] == CV_EVENT);
            append(&self.competing, end, turn, (int)status[end] == CV_COMPETING_EVENT);
            end++;
        } while (end < self.within && time[end] == time[first]);
        if (end == first + 1) {
            append(&self.all, first, turn + (2 - status[first]), true);
            continue;
        }
        for (int place = !competing; place < CV_LENGTH(status_in_place); place++) {
            for (int64_t i = first; i < end; i++) {
                append(&self.all, i, turn + place, (int)status[i] == status_in_place[place]);
            }
        }
    }
    for (int64_t i = self.within; i < outcome->rows; i++) {
        self.step[i] = (cv_row)self.step_count;
        append(&self.all, i, 3.0 * self.step_count, true);
    }
    *timeline = self;
    return CALIBVAL_OK;
}
