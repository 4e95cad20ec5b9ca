#include "model/risk.h"

#include <math.h>

#include "numeric/vector.h"

/* cloglog(risk) = linear + log(baseline cumulative hazard). */
static calibval_status shift_by_baseline(cv_work *work, const cv_hazards *hazards,
                                         const int32_t *stratum, const double *linear, int64_t rows,
                                         double horizon, double *out)
{
    double *shift;
    CV_NEW(&work->arena, shift, hazards->stratum_count);
    for (int32_t s = 0; s < hazards->stratum_count; s++) {
        shift[s] = log(cv_baseline_at(&hazards->baselines[0][s], horizon));
    }
    if (!stratum) {
        cv_vector_kernels_for(work)->rescale(linear, rows, -shift[0], 1, out);
        return CALIBVAL_OK;
    }
    for (int64_t i = 0; i < rows; i++) {
        out[i] = linear[i] + shift[stratum[i]];
    }
    return CALIBVAL_OK;
}

static calibval_status risks_by_stratum(cv_work *work, const cv_hazards *hazards,
                                        const int32_t *stratum, double *const *linear, int64_t rows,
                                        double horizon, double *risk)
{
    int64_t *end;
    cv_row *order;
    double *gathered;
    CV_NEW_ZEROED(&work->arena, end, hazards->stratum_count + 1);
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, gathered, 3 * rows);
    for (int64_t i = 0; i < rows; i++) {
        end[stratum[i] + 1]++;
    }
    for (int32_t s = 1; s < hazards->stratum_count; s++) {
        end[s] += end[s - 1];
    }
    for (int64_t i = 0; i < rows; i++) {
        int64_t at = end[stratum[i]]++;
        order[at] = (cv_row)i;
        gathered[at] = linear[0][i];
        gathered[rows + at] = linear[1][i];
    }
    for (int32_t s = 0; s < hazards->stratum_count; s++) {
        int64_t from = s > 0 ? end[s - 1] : 0;
        if (end[s] > from) {
            CV_TRY(cv_absolute_risks(work, &hazards->baselines[0][s], &hazards->baselines[1][s],
                                     gathered + from, gathered + rows + from, end[s] - from,
                                     horizon, gathered + 2 * rows + from));
        }
    }
    for (int64_t i = 0; i < rows; i++) {
        risk[order[i]] = gathered[2 * rows + i];
    }
    return CALIBVAL_OK;
}

calibval_status cv_hazards_predict(cv_work *work, const cv_hazards *hazards, const int32_t *stratum,
                                   double *const *linear, int64_t rows, double horizon,
                                   cv_predictions *predictions)
{
    *predictions = (cv_predictions){.linear = linear[0], .horizon = horizon};
    if (isnan(horizon)) {
        return CALIBVAL_OK;
    }
    double *out;
    CV_NEW(&work->arena, out, rows);
    cv_mark mark = cv_arena_mark(&work->arena);
    if (hazards->cause_count == 1) {
        predictions->linear = out;
        predictions->baseline = stratum || hazards->at_times_only ? NULL : hazards->baselines[0];
        CV_TRY(shift_by_baseline(work, hazards, stratum, linear[0], rows, horizon, out));
    } else {
        *predictions = (cv_predictions){.predicted = out, .horizon = horizon};
        CV_TRY(stratum ? risks_by_stratum(work, hazards, stratum, linear, rows, horizon, out)
                       : cv_absolute_risks(work, hazards->baselines[0], hazards->baselines[1],
                                           linear[0], linear[1], rows, horizon, out));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
