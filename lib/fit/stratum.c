#include "fit/stratum.h"

#include <math.h>

#include "fit/risk_set_kernels.h"
#include "numeric/vector.h"

int64_t cv_times_up_to(const double *time, int64_t count, double horizon)
{
    const double limit = horizon * (1 + CV_TIME_ROUNDING);
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (time[middle] <= limit) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* The steps at which `status` is `wanted`. Rows that outlast the horizon are censored there. */
static calibval_status find_steps(cv_work *work, const cv_stratum *self, const double *status,
                                  double wanted, cv_steps *steps)
{
    uint32_t *code;
    CV_NEW(&work->arena, code, 1 + self->rows + CV_RISK_SET_PADDING);
    *code++ = 0; /* find_competitors asks for the step of the row before the first */
    const double *time = self->time;
    int64_t within = self->rows_within;

    /* Only from the end can a row know whether a later one at its time is an event. */
    uint32_t seen = wanted == 0 && within < self->rows;
    uint32_t outlasting = seen;
    uint32_t later_steps = 0;
    double later_time = self->horizon * (1 - CV_TIME_ROUNDING);
    for (int64_t i = within - 1; i >= 0; i--) {
        uint32_t new_time = time[i] < later_time;
        uint32_t event = status[i] == wanted;
        later_steps += new_time & seen;
        seen = (seen & ~new_time) | event;
        later_time = time[i];
        code[i] = 2 * later_steps - event;
    }
    uint32_t count = later_steps + seen;
    cv_row *first_row;
    CV_NEW(&work->arena, first_row, count + 1);
    first_row[count] = (cv_row)within;
    for (int64_t i = within - 1; i >= 0; i--) {
        code[i] = 2 * count - code[i];
        first_row[code[i] >> 1] = (cv_row)i;
    }
    for (int64_t i = within, end = self->rows + CV_RISK_SET_PADDING; i < end; i++) {
        code[i] = 2 * count + outlasting;
    }
    *steps = (cv_steps){count, code, first_row};
    return CALIBVAL_OK;
}

static calibval_status find_competitors(cv_work *work, cv_stratum *self, const double *status,
                                        double cause)
{
    cv_competitor *competitors;
    cv_row *censorings_before;
    cv_row *competitors_before;
    int64_t within = self->rows_within;
    CV_TRY(find_steps(work, self, status, 0, &self->censorings));
    CV_NEW(&work->arena, competitors, within + 1);
    CV_NEW(&work->arena, censorings_before, self->events.count + 1);
    CV_NEW(&work->arena, competitors_before, self->events.count + 1);
    cv_row count = 0;
    cv_row censorings = 0;
    for (int64_t i = 0; i < within; i++) {
        if (i > 0 && self->time[i] > self->time[i - 1]) {
            censorings = (cv_row)cv_step_of(&self->censorings, i - 1);
        }
        int64_t step = cv_step_of(&self->events, i);
        if (step != cv_step_of(&self->events, i - 1)) {
            censorings_before[step] = censorings;
            competitors_before[step] = count;
        }
        competitors[count] = (cv_competitor){(cv_row)i, censorings};
        count += (status[i] != 0) & (status[i] != cause);
    }
    self->competitor_count = count;
    self->competitors = competitors;
    self->censorings_before = censorings_before;
    self->competitors_before = competitors_before;
    return CALIBVAL_OK;
}

static calibval_status lay_out(cv_work *work, const cv_hazard_setup *setup, cv_stratum *self)
{
    const double *status;
    CV_TRY(cv_stratum_read(work, self, setup->outcome->time, &self->time));
    CV_TRY(cv_stratum_read(work, self, setup->outcome->observed, &status));
    self->horizon = isnan(setup->horizon) ? INFINITY : setup->horizon;
    self->rows_within = cv_times_up_to(self->time, self->rows, self->horizon);
    self->ties = setup->subdistribution || setup->ties == CV_TIES_BRESLOW ? CV_TIED_NONE
                 : setup->outcome->sampling_weights                       ? CV_TIED_ROWS
                                                                          : CV_TIED_COPIES;
    CV_TRY(find_steps(work, self, status, setup->cause, &self->events));
    return setup->subdistribution ? find_competitors(work, self, status, setup->cause)
                                  : CALIBVAL_OK;
}

static calibval_status split_strata(cv_work *work, const cv_hazard_setup *setup, cv_stratum *strata)
{
    cv_row **next;
    CV_NEW(&work->arena, next, setup->stratum_count);
    for (int64_t i = 0; i < setup->outcome->rows; i++) {
        strata[setup->stratum[i]].rows++;
    }
    for (int32_t s = 0; s < setup->stratum_count; s++) {
        CV_NEW(&work->arena, next[s], strata[s].rows);
        strata[s].source = next[s];
    }
    for (int64_t i = 0; i < setup->outcome->rows; i++) {
        *next[setup->stratum[i]]++ = (cv_row)i;
    }
    return CALIBVAL_OK;
}

calibval_status cv_strata_create(cv_work *work, const cv_hazard_setup *setup, cv_stratum **strata,
                                 int32_t *count)
{
    *count = setup->stratum ? setup->stratum_count : 1;
    CV_NEW_ZEROED(&work->arena, *strata, *count);
    if (setup->stratum) {
        CV_TRY(split_strata(work, setup, *strata));
    } else {
        (*strata)->rows = setup->outcome->rows;
    }
    for (int32_t s = 0; s < *count; s++) {
        CV_TRY(lay_out(work, setup, *strata + s));
    }
    return CALIBVAL_OK;
}

calibval_status cv_stratum_read(cv_work *work, const cv_stratum *self, const double *values,
                                const double **own)
{
    *own = values;
    if (values && self->source) {
        double *copy;
        CV_NEW(&work->arena, copy, self->rows);
        cv_vector_kernels_for(work)->gather(values, self->source, self->rows, copy);
        *own = copy;
    }
    return CALIBVAL_OK;
}
