/* The R-squared measures of a Cox model's likelihood ratio LR, with n patients and d events:
 *
 *   Cox and Snell   1 - exp(-LR / n)
 *   Nagelkerke      that over its greatest value, 1 - exp(2 l0 / n), with l0 the null
 * log-likelihood O'Quigley       r = 1 - exp(-LR / d)    (O'Quigley, Xu and Stare 2005) Royston r /
 * (r + (1 - r) pi^2 / 6)    (Royston 2006) */
#include <math.h>

#include "metrics/hazard_regression.h"
#include "numeric/vector.h"

/* A measure, and its derivatives in LR / n, l0 / n and d / n. */
typedef struct r2_form {
    cv_measure measure;
    double value;
    double by_ratio;
    double by_null;
    double by_events;
} r2_form;

/* d / d weight of the fit's log-likelihood and of the null model's. */
typedef struct likelihood_influences {
    double *fitted;
    double *null;
} likelihood_influences;

static void set_influence(cv_work *work, const cv_hazard_regression *regression,
                          likelihood_influences likelihood, const r2_form *form, double *influence)
{
    const cv_sample *sample = regression->sample;
    const cv_outcome *outcome = &sample->outcome;
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    for (int64_t i = 0; i < outcome->rows; i++) {
        bool event = (outcome->observed[i] == 1) & !(outcome->time[i] > sample->horizon);
        influence[i] = form->by_ratio * 2 * (likelihood.fitted[i] - likelihood.null[i]) +
                       form->by_null * likelihood.null[i] + form->by_events * event;
    }
    double mean = vector->sum(influence, outcome->weight, outcome->rows) / regression->patients;
    vector->rescale(influence, outcome->rows, mean, 1 / regression->patients, influence);
}

calibval_status cv_likelihood_r2(cv_work *work, const cv_hazard_regression *regression,
                                 const cv_hazard_slope *fit, cv_evaluation *evaluation)
{
    const cv_outcome *outcome = &regression->sample->outcome;
    const cv_family *family = regression->family;
    double null;
    CV_TRY(cv_hazard_null_log_likelihood(work, regression, &null));

    double ratio = fmax(2 * (fit->log_likelihood - null), 0) / regression->patients;
    double events = regression->events / regression->patients;
    double cox_snell = -expm1(-ratio);
    double greatest = -expm1(2 * null / regression->patients);
    double r = -expm1(-ratio / events);
    double total = r + (1 - r) * M_PI * M_PI / 6;
    double r_by_ratio = (1 - r) / events;
    double royston_by_ratio = r_by_ratio * M_PI * M_PI / 6 / (total * total);
    const r2_form forms[] = {
        {CV_M_r2_cox_snell, cox_snell, 1 - cox_snell},
        {CV_M_r2_nagelkerke, cox_snell / greatest, (1 - cox_snell) / greatest,
         2 * cox_snell * (1 - greatest) / (greatest * greatest)},
        {CV_M_r2_oquigley, r, r_by_ratio, 0, -r_by_ratio * ratio / events},
        {CV_M_r2_royston, r / total, royston_by_ratio, 0, -royston_by_ratio * ratio / events}};

    /* The likelihood is flat in the slope at its estimate, so the slope's error does not enter. */
    likelihood_influences likelihood = {0};
    double *influence = NULL;
    if (fit->influence) {
        CV_NEW(&work->arena, likelihood.fitted, outcome->rows);
        double *zeros;
        CV_NEW_ZEROED(&work->arena, zeros, outcome->rows);
        CV_NEW(&work->arena, likelihood.null, outcome->rows);
        CV_TRY(
            cv_likelihood_influence(work, family, fit->linear, outcome->weight, likelihood.fitted));
        CV_TRY(cv_likelihood_influence(work, family, zeros, outcome->weight, likelihood.null));
        influence = zeros;
    }
    for (const r2_form *form = forms; form < forms + CV_LENGTH(forms); form++) {
        if (influence && cv_wants(evaluation, CV_BIT(form->measure))) {
            set_influence(work, regression, likelihood, form, influence);
        }
        CV_TRY(cv_evaluation_record(work, evaluation, regression->sample, form->measure,
                                    form->value, influence));
        cv_hazard_r2_interval(evaluation, form->measure);
    }
    return CALIBVAL_OK;
}
