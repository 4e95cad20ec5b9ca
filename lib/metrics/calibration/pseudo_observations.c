/* Pseudo-observations: n F - (n - 1) F(without the patient), for the Aalen-Johansen risk F.
 *
 * Leaving out a patient who stays until step k takes one from each risk set up to k, alike for all
 * such patients, and leaves the later steps as they are. So one pass in each direction gives them
 * all exactly. The passes carry the differences from the full estimate, which a subtraction at the
 * end would lose to rounding in a large sample. */
#include "metrics/censored.h"

/* `part / whole`, or 0 where nobody is left. */
static inline double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

calibval_status cv_pseudo_observations(cv_work *work, const cv_life_table *table, double *pseudo)
{
    /* A sampling weight has no copies to leave out. Taking away ever less is the infinitesimal
     * jackknife, to which the same formulas lead. */
    double removed = table->outcome->sampling_weights ? 0 : 1;
    int64_t steps = table->steps;
    cv_mark mark = cv_arena_mark(&work->arena);
    double *ahead; /* the risk by the horizon of those at risk at a step */
    double *base;  /* a row's pseudo-observation is base + slope * its own such risk */
    double *slope;
    CV_NEW(&work->arena, ahead, steps + 2);
    CV_NEW(&work->arena, base, steps + 1);
    CV_NEW(&work->arena, slope, steps + 1);
    ahead[steps] = ahead[steps + 1] = 0;
    for (int64_t k = steps - 1; k >= 0; k--) {
        double each = share(1, table->at_risk[k]);
        double staying = table->at_risk[k + 1] + table->censored[k];
        ahead[k] = table->events[k] * each + staying * each * ahead[k + 1];
    }

    double others = table->total - removed;
    double survival = 1;     /* before the step, without the patient */
    double survival_gap = 0; /* the full estimate less that */
    double risk_gap = 0;
    for (int64_t k = 0; k <= steps; k++) {
        double each = share(1, table->at_risk[k]);
        double each_other = share(survival, table->at_risk[k] - removed);
        /* One who is alone at risk takes all the risk ahead with them. */
        double alone = each_other == 0 ? survival * ahead[k] : 0;
        slope[k] = others * each_other;
        base[k] = ahead[0] + others * (risk_gap + (survival_gap - each_other) * ahead[k] + alone);
        if (k < steps) {
            double staying = (table->at_risk[k + 1] + table->censored[k]) * each;
            double leaving = table->at_risk[k] - table->at_risk[k + 1] - table->censored[k];
            risk_gap += (survival_gap - each_other) * table->events[k] * each;
            survival_gap = survival_gap * staying + each_other * leaving * each;
            survival *= 1 - share(leaving, table->at_risk[k] - removed);
        }
    }
    for (int64_t i = 0; i < table->outcome->rows; i++) {
        cv_row k = table->step[i];
        bool censored = (int)table->outcome->observed[i] == CV_CENSORED;
        pseudo[i] = base[k] + slope[k] * (cv_is_case(table, i) + censored * ahead[k + 1]);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
