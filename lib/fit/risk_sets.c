#include "fit/risk_sets.h"

#include <math.h>
#include <string.h>

calibval_status cv_steps_allocate(cv_work *work, const cv_steps *steps, double **values)
{
    CV_NEW(&work->arena, *values, 1 + steps->count + CV_RISK_SET_PADDING);
    (*values)[0] = 0;
    memset(*values + 1 + steps->count, 0, CV_RISK_SET_PADDING * sizeof(double));
    return CALIBVAL_OK;
}

/* What takes a sum over rows from the scale of band b + 1 to that of band b, and a hazard from the
 * scale of band b to that of band b + 1. Shifts fall with time, so it is at most 1. */
static double decay(const cv_risk_sets *self, int64_t b)
{
    return b + 1 < self->band_count ? exp(self->bands[b + 1].shift - self->bands[b].shift) : 0;
}

static double linear_if_present(const cv_risk_sets *self, const double *linear, int64_t row)
{
    return self->weight && self->weight[row] == 0 ? -INFINITY : linear[row];
}

static bool is_finite(const cv_risk_sets *self, const double *linear)
{
    for (int64_t i = 0; i < self->stratum->rows; i++) {
        if (!isfinite(linear[i]) && !(self->weight && self->weight[i] == 0)) {
            return false;
        }
    }
    return true;
}

/* Cuts the steps into bands, so that every risk set has a row near its band's shift and none far
 * above it: then no sum overflows or vanishes, however wide the linear predictor is. */
static calibval_status cut_bands(cv_work *work, cv_risk_sets *self, const double *linear)
{
    const cv_stratum *stratum = self->stratum;
    const cv_steps *steps = &stratum->events;
    cv_band *bands;
    CV_NEW(&work->arena, bands, steps->count + 1);
    double greatest = -INFINITY;
    for (int64_t j = 0; j < stratum->competitor_count; j++) {
        greatest = fmax(greatest, linear_if_present(self, linear, stratum->competitors[j].row));
    }
    cv_band *band = bands + steps->count;
    *band = (cv_band){0, stratum->rows, 1, steps->count + 1, -INFINITY};
    int64_t row = stratum->rows;
    for (int64_t step = steps->count; step > 0; step--) {
        int64_t end_row = row;
        for (; cv_step_of(steps, row - 1) == step; row--) {
            greatest = fmax(greatest, linear_if_present(self, linear, row - 1));
        }
        if (band->shift == -INFINITY) {
            band->shift = greatest;
        } else if (greatest > band->shift + CV_BAND_WIDTH) {
            band->first_row = end_row;
            band->first_step = step + 1;
            *--band = (cv_band){0, end_row, 1, step + 1, greatest};
        }
    }
    band->shift = isfinite(band->shift) ? band->shift : 0;
    self->bands = band;
    self->band_count = bands + steps->count + 1 - band;
    return CALIBVAL_OK;
}

static void weigh_bands(const cv_risk_sets *self, cv_weighing *weighing)
{
    double later = 0;
    weighing->event_linear = 0;
    for (int64_t b = self->band_count - 1; b >= 0; b--) {
        later = self->kernels->weigh(&self->stratum->events, self->bands + b,
                                     later * decay(self, b), weighing);
    }
}

/* Into how many terms Efron's rule splits each step; NULL for Breslow's rule. */
static calibval_status count_ties(cv_work *work, const cv_risk_sets *self, const double **ties)
{
    const cv_stratum *stratum = self->stratum;
    *ties = stratum->ties == CV_TIED_NONE ? NULL : self->events;
    if (stratum->ties == CV_TIED_ROWS && self->weight) {
        double *rows;
        CV_NEW_ZEROED(&work->arena, rows, stratum->events.count + 1);
        for (int64_t i = 0; i < stratum->rows; i++) {
            rows[cv_step_of(&stratum->events, i)] +=
                cv_is_event(&stratum->events, i) & (self->weight[i] > 0);
        }
        *ties = rows;
    }
    return CALIBVAL_OK;
}

static calibval_status allocate(cv_work *work, cv_risk_sets *self, unsigned wanted)
{
    const cv_steps *steps = &self->stratum->events;
    cv_band *whole;
    CV_NEW(&work->arena, whole, 1);
    *whole = (cv_band){0, self->stratum->rows, 1, steps->count + 1, 0};
    self->bands = whole;
    self->band_count = 1;
    CV_NEW(&work->arena, self->relative, self->stratum->rows);
    CV_TRY(cv_steps_allocate(work, steps, &self->events));
    CV_TRY(cv_steps_allocate(work, steps, &self->scratch));
    for (int power = 0; power < 2; power++) {
        CV_TRY(cv_steps_allocate(work, steps, &self->terms.first[power]));
    }
    for (int power = 0; power < 3 && (wanted & CV_WITH_SECOND_TERMS); power++) {
        CV_TRY(cv_steps_allocate(work, steps, &self->terms.second[power]));
    }
    return wanted & CV_WITH_LOG_TERMS ? cv_steps_allocate(work, steps, &self->terms.log)
                                      : CALIBVAL_OK;
}

calibval_status cv_risk_sets_create(cv_work *work, const cv_stratum *stratum, const double *linear,
                                    const double *weight, unsigned wanted, cv_risk_sets *sets)
{
    *sets = (cv_risk_sets){stratum, cv_risk_set_kernels_for(work)};
    CV_TRY(cv_stratum_read(work, stratum, linear, &linear));
    CV_TRY(cv_stratum_read(work, stratum, weight, &sets->weight));
    CV_TRY(allocate(work, sets, wanted));

    /* Each step's terms take the place of its sums. */
    cv_step_sums sums = {sets->terms.first[0], sets->terms.first[1]};
    cv_weighing weighing = {linear, sets->weight, sets->relative, sums, sets->events};
    weigh_bands(sets, &weighing);
    if (weighing.outside && is_finite(sets, linear)) {
        CV_TRY(cut_bands(work, sets, linear));
        weigh_bands(sets, &weighing);
    } else if (weighing.outside) {
        weighing.event_linear = NAN;
        for (int64_t i = 0; i < stratum->rows; i++) {
            sets->relative[i] = NAN;
        }
    }
    if (stratum->competitor_count > 0) {
        CV_TRY(cv_competitors_weigh(work, sets, linear));
        cv_competitors_sum(sets, NULL, sums.at_risk);
    }
    const double *ties;
    CV_TRY(count_ties(work, sets, &ties));
    sets->log_likelihood = weighing.event_linear -
                           sets->kernels->terms(sums, sets->events, ties, stratum->events.count,
                                                wanted & CV_WITH_LIKELIHOOD, &sets->terms);
    sums.at_risk[0] = sums.failing[0] = 0;
    return CALIBVAL_OK;
}

void cv_risk_sets_sum(const cv_risk_sets *self, const double *x, cv_step_sums sums)
{
    double later = 0;
    for (int64_t b = self->band_count - 1; b >= 0; b--) {
        later = self->kernels->sum(&self->stratum->events, self->bands + b, later * decay(self, b),
                                   self->relative, x, sums);
    }
    if (self->stratum->competitor_count > 0) {
        cv_competitors_sum(self, x, sums.at_risk);
    }
}

void cv_risk_sets_expose(const cv_risk_sets *self, const double *jump, const double *relief,
                         double *out)
{
    double earlier = 0;
    for (int64_t b = 0; b < self->band_count; b++) {
        earlier = self->kernels->expose(self->stratum->events.code, self->bands + b, earlier,
                                        self->relative, jump, relief, self->scratch, out);
        earlier *= decay(self, b);
    }
    if (self->stratum->competitor_count > 0) {
        cv_competitors_expose(self, jump, out);
    }
}
