/* The observed and the mean predicted risk by the horizon, and their ratio. */
#include "metrics/censored.h"
#include "numeric/vector.h"

calibval_status cv_observed_risk_influence(cv_work *work, const cv_life_table *table,
                                           double *influence)
{
    double risk = cv_observed_risk(work, table);
    double share = 1 / table->total;
    for (int64_t i = 0; i < table->outcome->rows; i++) {
        influence[i] = (cv_is_case(table, i) - risk) * share;
    }
    return cv_influence_of_ipcw(work, table, influence);
}

calibval_status cv_censored_means(cv_work *work, const cv_sample *sample,
                                  const cv_life_table *table, cv_evaluation *evaluation)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = sample->outcome.rows;
    double expected = vector->sum(sample->predicted, sample->outcome.weight, rows) / table->total;
    double *of_expected = NULL;
    if (evaluation->request->errors) {
        CV_NEW(&work->arena, of_expected, rows);
        vector->rescale(sample->predicted, rows, expected, 1 / table->total, of_expected);
    }
    CV_TRY(
        cv_evaluation_record(work, evaluation, sample, CV_M_mean_predicted, expected, of_expected));
    if (table->unknown) {
        return CALIBVAL_OK;
    }

    double observed = cv_observed_risk(work, table);
    double *influence = NULL;
    if (evaluation->request->errors) {
        CV_NEW(&work->arena, influence, rows);
        CV_TRY(cv_observed_risk_influence(work, table, influence));
    }
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_mean_observed, observed, influence));
    if (!(expected > 0)) {
        cv_evaluation_withhold(evaluation, CV_SET(oe_ratio), "no events are expected");
        return CALIBVAL_OK;
    }
    double ratio = observed / expected;
    if (influence) {
        vector->add_scaled(-ratio, of_expected, rows, influence);
        vector->rescale(influence, rows, 0, 1 / expected, influence);
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_oe_ratio, ratio, influence);
}
