/* How far the validation's patients are from the development's. */
#include <math.h>

#include "fit/newton.h"
#include "metrics/evaluate.h"
#include "numeric/vector.h"
#include "study/case_mix/case_mix.h"

enum { MOST_OUTCOME_COLUMNS = 3 };

static double weight_of(const cv_outcome *outcome, int64_t row)
{
    return outcome->weight ? outcome->weight[row] : 1;
}

/* Ones, the model's columns or else the bare prediction, and the outcome. Follow-up ends at the
 * horizon, as it does for every measure. */
static void fill_rows(const cv_study *study, const cv_matrix *x)
{
    const cv_outcome *outcome = &study->outcome;
    const cv_predictions *given = &study->predictions;
    int32_t own = CV_MAX(study->columns.columns, 1);
    for (int32_t j = 0; j < own; j++) {
        const double *from = study->columns.columns > 0 ? cv_matrix_column(&study->columns, j)
                             : given->predicted         ? given->predicted
                                                        : given->linear;
        for (int64_t i = 0; i < outcome->rows; i++) {
            cv_matrix_column(x, 1 + j)[i] = from[i];
        }
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        double observed =
            outcome->time && outcome->time[i] > given->horizon ? 0 : outcome->observed[i];
        bool competing = outcome->type == CV_COMPETING && observed == 2;
        x->values[i] = 1;
        cv_matrix_column(x, 1 + own)[i] = competing ? 0 : observed;
        cv_matrix_column(x, 2 + own)[i] = competing;
        cv_matrix_column(x, 3 + own)[i] =
            outcome->time ? fmin(outcome->time[i], given->horizon) : 0;
    }
}

static void standardise(const cv_work *work, const cv_matrix *x)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    for (int32_t j = 1; j < x->columns; j++) {
        double *column = cv_matrix_column(x, j);
        double least;
        double greatest;
        vector->range(column, x->rows, &least, &greatest);
        vector->rescale(column, x->rows, vector->sum(column, NULL, x->rows) / (double)x->rows,
                        greatest > least ? 1 / (greatest - least) : 0, column);
    }
}

calibval_status cv_membership_concordance(cv_work *work, const cv_study *studies, double level,
                                          cv_estimate *estimate)
{
    int64_t rows = studies[0].outcome.rows + studies[1].outcome.rows;
    bool clustered = studies[0].outcome.cluster || studies[1].outcome.cluster;
    cv_matrix x;
    double *member;
    double *weight;
    double *linear;
    int32_t *cluster;
    CV_TRY(cv_matrix_create(work, rows,
                            1 + CV_MAX(studies[0].columns.columns, 1) + MOST_OUTCOME_COLUMNS, &x));
    CV_NEW(&work->arena, member, rows);
    CV_NEW(&work->arena, weight, rows);
    CV_NEW(&work->arena, linear, rows);
    CV_NEW(&work->arena, cluster, rows);
    cv_outcome both = {CV_BINARY, rows,   member,
                       NULL,      weight, .cluster = clustered ? cluster : NULL};
    for (int64_t s = 0, first = 0; s < 2; first += studies[s++].outcome.rows) {
        const cv_outcome *own = &studies[s].outcome;
        cv_matrix part = cv_matrix_rows(&x, first, own->rows);
        fill_rows(&studies[s], &part);
        for (int64_t i = 0; i < own->rows; i++) {
            member[first + i] = (double)s;
            weight[first + i] = weight_of(own, i);
            cluster[first + i] = both.cluster_count + (own->cluster ? own->cluster[i] : (int32_t)i);
        }
        both.cluster_count += own->cluster ? own->cluster_count : (int32_t)own->rows;
        both.sampling_weights |= own->sampling_weights;
    }
    standardise(work, &x);
    cv_family family = cv_family_logistic(member);
    cv_fit fit;
    CV_TRY(cv_newton_fit(work, &(cv_problem){&family, x}, weight, NULL, NULL, &fit));
    if (fit.state == CV_FIT_FAILED) {
        *estimate = cv_estimate_withheld("the membership model cannot be fitted");
        return CALIBVAL_OK;
    }
    cv_matrix_apply(work, &x, fit.coefficients, NULL, linear);
    cv_sample sample;
    cv_evaluation evaluation;
    cv_request request = {CV_SET(c_statistic), .errors = true, .level = level};
    CV_TRY(cv_sample_create(work, &both, &(cv_predictions){.linear = linear, .ranks_only = true},
                            &sample));
    CV_TRY(cv_evaluate(work, &sample, &request, &evaluation));
    *estimate = evaluation.measures[CV_M_c_statistic];
    return CALIBVAL_OK;
}

/* The mean of the linear predictor and the log of its standard deviation, with their errors. */
typedef struct moments {
    double value[2];
    double se[2];
    double degrees;
} moments;

static calibval_status moments_of(cv_work *work, const cv_study *study, moments *out)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    cv_sample sample;
    CV_TRY(cv_sample_create(work, &study->outcome, &study->predictions, &sample));
    const cv_outcome *outcome = &sample.outcome;
    const double *linear = sample.linear ? sample.linear : sample.score;
    double *influence;
    CV_NEW(&work->arena, influence, outcome->rows);
    double n = cv_total_weight(work, outcome->weight, outcome->rows);
    out->value[0] = vector->sum(linear, outcome->weight, outcome->rows) / n;
    vector->rescale(linear, outcome->rows, out->value[0], 1 / n, influence);
    double variance = n * vector->dot(influence, influence, outcome->weight, outcome->rows);
    out->value[1] = log(variance * n / (n - 1)) / 2;
    CV_TRY(cv_influence_error(work, outcome, influence, &out->se[0], &out->degrees));
    for (int64_t i = 0; i < outcome->rows; i++) {
        influence[i] = (pow(n * influence[i], 2) / variance - 1) / (2 * n);
    }
    return cv_influence_error(work, outcome, influence, &out->se[1], &out->degrees);
}

calibval_status cv_linear_shift(cv_work *work, const cv_study *studies, double level,
                                cv_estimate *shift, cv_estimate *ratio)
{
    moments before;
    moments after;
    CV_TRY(moments_of(work, &studies[0], &before));
    CV_TRY(moments_of(work, &studies[1], &after));
    double degrees = fmin(before.degrees, after.degrees);
    *shift = cv_estimate_of(after.value[0] - before.value[0]);
    *ratio = cv_estimate_of(exp(after.value[1] - before.value[1]));
    cv_estimate_set_error(shift, hypot(before.se[0], after.se[0]), degrees, CV_ON_PLAIN, 0, level);
    cv_estimate_set_error(ratio, ratio->estimate * hypot(before.se[1], after.se[1]), degrees,
                          CV_ON_LOG, 1, level);
    return CALIBVAL_OK;
}
