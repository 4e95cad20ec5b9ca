/* The Brier score at the horizon: the mean of ipcw * (case - risk)^2. */
#include "metrics/censored.h"
#include "numeric/vector.h"

calibval_status cv_censored_brier(cv_work *work, const cv_sample *sample,
                                  const cv_life_table *table, cv_evaluation *evaluation)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = sample->outcome.rows;
    const cv_sequence *cases = &table->timeline->events;
    double *loss;
    CV_NEW(&work->arena, loss, rows);
    vector->multiply(sample->predicted, sample->predicted, rows, loss);
    for (int64_t e = 0; e < cases->count; e++) {
        double miss = 1 - sample->predicted[cases->row[e]];
        loss[cases->row[e]] = miss * miss;
    }
    double brier = vector->dot(loss, table->ipcw, sample->outcome.weight, rows) / table->total;

    double *influence = NULL;
    if (evaluation->request->errors) {
        influence = loss;
        vector->rescale(loss, rows, brier, 1 / table->total, influence);
        CV_TRY(cv_influence_of_ipcw(work, table, influence));
    }
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_brier, brier, influence));
    if (!cv_wants(evaluation, CV_SET(brier_scaled))) {
        return CALIBVAL_OK;
    }

    /* Giving everybody the observed risk scores risk * (1 - risk). */
    double risk = cv_observed_risk(work, table);
    double plain = risk * (1 - risk);
    if (!(plain > 0)) {
        cv_evaluation_withhold(evaluation, CV_SET(brier_scaled),
                               risk > 0 ? CV_ALL_EVENTS_BY_HORIZON : CV_NO_EVENTS_BY_HORIZON);
        return CALIBVAL_OK;
    }
    if (influence) {
        double *of_risk;
        CV_NEW(&work->arena, of_risk, rows);
        CV_TRY(cv_observed_risk_influence(work, table, of_risk));
        vector->rescale(influence, rows, 0, -1 / plain, influence);
        vector->add_scaled(brier * (1 - 2 * risk) / (plain * plain), of_risk, rows, influence);
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_brier_scaled, 1 - brier / plain,
                                influence);
}
