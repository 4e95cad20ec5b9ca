/* A censored patient's weight goes to those on the same side who outlast it. So, going back in
 * time, the risk of those still at risk is a running mean that a censoring leaves as it is. */
#include "metrics/decision/censored_split.h"
#include "numeric/simd.h"

/* 1 / x to the last bit or so. AVX-512 divides three times more slowly than this. */
CV_INLINE cv_vec reciprocal(cv_vec x)
{
#if CV_LANES == 8
    cv_vec y = _mm512_rcp14_pd(x);
    y = cv_fma(cv_fma(-x, y, cv_splat(1)), y, y);
    return cv_fma(cv_fma(-x, y, cv_splat(1)), y, y);
#else
    return 1.0 / x;
#endif
}

/* A value for either side of each threshold. */
typedef struct sides {
    cv_vec treated;
    cv_vec untreated;
} sides;

CV_INLINE cv_vec own(sides value, cv_mask treated)
{
    return cv_select(treated, value.treated, value.untreated);
}

CV_INLINE void add_to_own(sides *value, cv_mask treated, cv_vec change)
{
    value->treated = cv_select(treated, value->treated + change, value->treated);
    value->untreated = cv_select(treated, value->untreated, value->untreated + change);
}

static void estimate(const cv_split_sample *sample, cv_split *split)
{
    const cv_vec threshold = cv_load(split->threshold, CV_LANES);
    sides at_risk = {{0}, {0}};
    sides risk = {{0}, {0}};
    for (int64_t i = sample->count - 1; i >= sample->within; i--) {
        const cv_split_patient *patient = &sample->patients[i];
        add_to_own(&at_risk, cv_splat(patient->predicted) >= threshold, cv_splat(patient->weight));
    }
    for (int64_t i = sample->within - 1; i >= 0; i--) {
        const cv_split_patient *patient = &sample->patients[i];
        cv_mask treated = cv_splat(patient->predicted) >= threshold;
        add_to_own(&at_risk, treated, cv_splat(patient->weight));
        cv_vec share = reciprocal(own(at_risk, treated)) * (patient->weight * patient->known);
        cv_vec kept = 1.0 - share;
        cv_vec added = share * (double)patient->is_case;
        risk.treated = cv_select(treated, cv_fma(risk.treated, kept, added), risk.treated);
        risk.untreated = cv_select(treated, risk.untreated, cv_fma(risk.untreated, kept, added));
    }
    cv_store(split->treated, CV_LANES, at_risk.treated);
    cv_store(split->untreated, CV_LANES, at_risk.untreated);
    cv_store(split->risk_treated, CV_LANES, risk.treated);
    cv_store(split->risk_untreated, CV_LANES, risk.untreated);
}

CV_INLINE void add_products(cv_vec products[][CV_SPLIT_TERMS], const cv_vec *influence,
                            double weight)
{
#pragma GCC unroll 4
    for (int a = 0; a < CV_SPLIT_TERMS; a++) {
        cv_vec weighted = influence[a] * weight;
#pragma GCC unroll 4
        for (int b = 0; b <= a; b++) {
            products[a][b] = cv_fma(weighted, influence[b], products[a][b]);
        }
    }
}

/* Going forward undoes the running mean. A patient's influence on their side's risk is
 * unit * outcome - expected, where the outcome of a censored patient is the risk of those left.
 * After the last patient of a side its values mean nothing, and nothing reads them. */
static void vary(const cv_split_sample *sample, cv_split *split)
{
    const cv_vec zero = {0};
    const cv_vec threshold = cv_load(split->threshold, CV_LANES);
    sides left = {cv_load(split->treated, CV_LANES), cv_load(split->untreated, CV_LANES)};
    sides risk = {cv_load(split->risk_treated, CV_LANES), cv_load(split->risk_untreated, CV_LANES)};
    sides unit = {1.0 / left.treated, 1.0 / left.untreated}; /* ipcw over the side's weight */
    sides expected = {risk.treated * unit.treated, risk.untreated * unit.untreated};
    const double squared_total = sample->total * sample->total;
    const sides on_share = {left.untreated / squared_total, -left.treated / squared_total};
    cv_vec products[CV_SPLIT_TERMS][CV_SPLIT_TERMS] = {{{0}}};

    for (int64_t i = 0; i < sample->count; i++) {
        const cv_split_patient *patient = &sample->patients[i];
        cv_mask treated = cv_splat(patient->predicted) >= threshold;
        cv_vec on_risk = -own(expected, treated);
        if (i < sample->within) {
            double censored = 1 - patient->known;
            cv_vec own_risk = own(risk, treated);
            cv_vec own_unit = own(unit, treated);
            cv_vec outcome = cv_fma(own_risk, cv_splat(censored), cv_splat(patient->is_case));
            on_risk = cv_fma(own_unit, outcome, on_risk);
            add_to_own(&left, treated, cv_splat(-patient->weight));
            cv_vec share = reciprocal(own(left, treated)) * patient->weight;
            cv_vec handed = own_unit * (share * censored);
            add_to_own(&risk, treated, (own_risk - outcome) * share);
            add_to_own(&unit, treated, handed);
            add_to_own(&expected, treated, own_risk * handed);
        }
        const cv_vec influence[CV_SPLIT_TERMS] = {
            own(on_share, treated), cv_select(treated, on_risk, zero),
            cv_select(treated, zero, on_risk), cv_splat(sample->influence[i])};
        if (sample->cluster) {
            cv_vec *totals =
                (cv_vec *)sample->cluster_totals + (int64_t)sample->cluster[i] * CV_SPLIT_TERMS;
#pragma GCC unroll 4
            for (int a = 0; a < CV_SPLIT_TERMS; a++) {
                totals[a] = cv_fma(influence[a], cv_splat(patient->weight), totals[a]);
            }
        } else {
            add_products(products, influence,
                         patient->weight * (sample->sampling_weights ? patient->weight : 1));
        }
    }
    for (int64_t c = 0; sample->cluster && c < sample->cluster_count; c++) {
        cv_vec *totals = (cv_vec *)sample->cluster_totals + c * CV_SPLIT_TERMS;
        add_products(products, totals, 1);
        memset(totals, 0, CV_SPLIT_TERMS * sizeof *totals);
    }
#pragma GCC unroll 4
    for (int a = 0; a < CV_SPLIT_TERMS; a++) {
#pragma GCC unroll 4
        for (int b = 0; b <= a; b++) {
            cv_store(split->products[a][b], CV_LANES, products[a][b]);
            cv_store(split->products[b][a], CV_LANES, products[a][b]);
        }
    }
}

CV_DEFINE_KERNELS(cv_split_kernels) = {CV_LANES, estimate, vary};
