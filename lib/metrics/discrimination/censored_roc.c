/* The cumulative/dynamic ROC curve and its area. Cases have the event by the horizon; controls
 * outlast it or have a competing event. Each is weighted by 1 / G. */
#include "metrics/censored.h"
#include "metrics/discrimination/describe.h"
#include "metrics/discrimination/pairs.h"

enum { CONTROLS, CASES };

calibval_status cv_censored_auc(cv_work *work, const cv_sample *sample, const cv_life_table *table,
                                cv_evaluation *evaluation)
{
    int64_t rows = sample->outcome.rows;
    double(*by_rank)[2];
    CV_NEW_ZEROED(&work->arena, by_rank, sample->rank_count);
    for (int64_t i = 0; i < rows; i++) {
        by_rank[sample->rank[i]][cv_is_case(table, i)] += table->weight[i] * table->ipcw[i];
    }

    /* From here on, by_rank holds the weight below each rank, with half of that at it. */
    double total[2] = {0, 0};
    double concordant = 0;
    for (int64_t r = 0; r < sample->rank_count; r++) {
        double controls = by_rank[r][CONTROLS];
        double cases = by_rank[r][CASES];
        by_rank[r][CONTROLS] = total[CONTROLS] + controls / 2;
        by_rank[r][CASES] = total[CASES] + cases / 2;
        concordant += cases * by_rank[r][CONTROLS];
        total[CONTROLS] += controls;
        total[CASES] += cases;
    }
    double pairs = total[CASES] * total[CONTROLS];
    if (!(pairs > 0)) {
        cv_evaluation_withhold(evaluation, CV_SET(auc_t),
                               total[CASES] > 0 ? CV_ALL_EVENTS_BY_HORIZON
                                                : CV_NO_EVENTS_BY_HORIZON);
        return CALIBVAL_OK;
    }
    double area = cv_pair_share(concordant, pairs);

    double *influence = NULL;
    if (evaluation->request->errors) {
        /* The share of the other kind that a row is in order with, less the area. */
        const double base[2] = {(1 - area) / total[CONTROLS], -area / total[CASES]};
        const double slope[2] = {-1 / pairs, 1 / pairs};
        CV_NEW(&work->arena, influence, rows);
        for (int64_t i = 0; i < rows; i++) {
            int kind = cv_is_case(table, i);
            influence[i] = base[kind] + slope[kind] * by_rank[sample->rank[i]][!kind];
        }
        CV_TRY(cv_influence_of_ipcw(work, table, influence));
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_auc_t, area, influence);
}

calibval_status cv_censored_roc_describe(cv_work *work, const cv_sample *sample,
                                         const cv_life_table *table, calibval_result *result)
{
    double *cases;
    double *controls;
    CV_NEW(&work->arena, cases, sample->outcome.rows);
    CV_NEW(&work->arena, controls, sample->outcome.rows);
    for (int64_t i = 0; i < sample->outcome.rows; i++) {
        cases[i] = table->ipcw[i] * cv_is_case(table, i);
        controls[i] = table->ipcw[i] - cases[i];
    }
    cv_roc_describe(work, sample, cases, controls, result);
    return CALIBVAL_OK;
}
