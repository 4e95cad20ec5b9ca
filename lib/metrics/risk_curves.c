#include "metrics/risk_curves.h"

#include <math.h>

#include "numeric/vector.h"

/* -log(1 - observed risk) after each step. When the last patients all have the event that is
 * infinite, so the step then halves the share without it. */
static calibval_status observed_shape(cv_work *work, const cv_life_table *table, cv_baseline *shape)
{
    double *hazard;
    CV_NEW(&work->arena, hazard, table->steps);
    double cases = 0;
    double spared = 1;
    for (int64_t k = 0; k < table->steps; k++) {
        cases += table->events[k] * table->inverse_censoring[k];
        double share = 1 - cases / table->total;
        bool ended = table->at_risk[k + 1] == 0 && share < 1e-12;
        spared = ended ? spared : share;
        hazard[k] = ended ? spared / 2 : spared;
    }
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    vector->log(hazard, table->steps, hazard);
    vector->rescale(hazard, table->steps, 0, -1, hazard);
    *shape = (cv_baseline){table->steps, table->timeline->time, hazard, INFINITY};
    return CALIBVAL_OK;
}

static calibval_status risks_of(cv_work *work, const cv_predictions *predictions, int64_t rows,
                                const double **risks)
{
    *risks = predictions->predicted;
    if (!*risks) {
        double *derived;
        CV_NEW(&work->arena, derived, rows);
        cv_vector_kernels_for(work)->inverse_cloglog(predictions->linear, rows, derived);
        *risks = derived;
    }
    return CALIBVAL_OK;
}

calibval_status cv_risk_curves_create(cv_work *work, const cv_sample *sample,
                                      const cv_life_table *table, cv_risk_curves *curves)
{
    *curves = (cv_risk_curves){.observed_shape = !sample->baseline, .count = 1};
    if (sample->baseline) {
        curves->shape = *sample->baseline;
    } else {
        CV_TRY(observed_shape(work, table, &curves->shape));
    }
    const cv_predictions *earlier = sample->baseline ? NULL : sample->earlier;
    for (const cv_predictions *each = earlier; each; each = each->earlier) {
        curves->count++;
    }
    CV_NEW(&work->arena, curves->stretches, curves->count);
    double to = table->timeline->horizon;
    const double *risk_to = sample->predicted;
    for (int32_t s = curves->count - 1; s >= 0; s--) {
        cv_stretch *stretch = &curves->stretches[s];
        *stretch = (cv_stretch){
            .to = to, .hazard_to = cv_baseline_at(&curves->shape, to), .risk_to = risk_to};
        if (earlier) {
            stretch->from = to = cv_horizon_align(&sample->outcome, earlier->horizon);
            stretch->hazard_from = cv_baseline_at(&curves->shape, to);
            CV_TRY(risks_of(work, earlier, sample->outcome.rows, &stretch->risk_from));
            risk_to = stretch->risk_from;
            earlier = earlier->earlier;
        }
    }
    return CALIBVAL_OK;
}

double cv_stretch_describe(const cv_work *work, const cv_stretch *stretch, int64_t rows,
                           double *survival, double *rise)
{
    /* A risk that falls from one horizon to the next has no rise, and one of 1 is 1 throughout. */
    for (int64_t i = 0; i < rows; i++) {
        double before = stretch->risk_from ? 1 - stretch->risk_from[i] : 1;
        survival[i] = 1 - stretch->risk_to[i];
        rise[i] = survival[i] > 0 && before > survival[i] ? before / survival[i] : 1;
    }
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    double least;
    double greatest;
    vector->log(rise, rows, rise);
    vector->range(rise, rows, &least, &greatest);
    return greatest;
}

/* Times exp(-rise), the terms are at most Poisson probabilities, so the error is a Poisson tail. */
int32_t cv_series_length(double rise)
{
    double term = exp(-rise);
    double tail = 1 - term;
    int32_t length = 1;
    for (; tail > 1e-10; length++) {
        term *= rise / length;
        tail -= term;
    }
    return length;
}
