/* The decision curve under censoring (Vickers 2008). The true positives are the share treated times
 * the Aalen-Johansen risk among the treated. */
#include <math.h>
#include <string.h>

#include "metrics/censored.h"
#include "metrics/decision/censored_split.h"
#include "metrics/decision/quantities.h"

/* Adds what the covariances need, and numbers the clusters that have weight as they come. */
static calibval_status add_influence(cv_work *work, const cv_life_table *table,
                                     cv_split_sample *split)
{
    const cv_outcome *outcome = table->outcome;
    const cv_sequence *all = &table->timeline->all;
    double *by_row;
    double *influence;
    int32_t *cluster = NULL;
    int32_t *number = NULL; /* from 1 */
    CV_NEW(&work->arena, by_row, outcome->rows);
    CV_NEW(&work->arena, influence, split->count);
    CV_TRY(cv_observed_risk_influence(work, table, by_row));
    if (outcome->cluster) {
        CV_NEW(&work->arena, cluster, split->count);
        CV_NEW_ZEROED(&work->arena, number, outcome->cluster_count);
    }
    for (int64_t place = 0, i = 0; place < all->count; place++) {
        cv_row row = all->row[place];
        if (!(table->weight[row] > 0)) {
            continue;
        }
        if (cluster) {
            int32_t *own = &number[outcome->cluster[row]];
            *own = *own ? *own : ++split->cluster_count;
            cluster[i] = *own - 1;
        }
        influence[i++] = by_row[row];
    }
    split->influence = influence;
    split->cluster = cluster;
    split->sampling_weights = outcome->sampling_weights;
    CV_NEW_ZEROED(&work->arena, split->cluster_totals,
                  (int64_t)split->cluster_count * CV_SPLIT_TERMS *
                      cv_split_kernels_for(work)->lanes);
    return CALIBVAL_OK;
}

static calibval_status split_sample_create(cv_work *work, const cv_sample *sample,
                                           const cv_life_table *table, cv_split_sample *split)
{
    const cv_timeline *timeline = table->timeline;
    cv_split_patient *patients;
    CV_NEW(&work->arena, patients, timeline->all.count);
    int64_t count = 0;
    int64_t within = 0;
    for (int64_t place = 0; place < timeline->all.count; place++) {
        cv_row row = timeline->all.row[place];
        patients[count] = (cv_split_patient){sample->predicted[row], table->weight[row],
                                             table->ipcw[row] > 0, cv_is_case(table, row)};
        count += table->weight[row] > 0;
        within = place < timeline->within ? count : within;
    }
    *split = (cv_split_sample){patients, count, within, table->total};
    return CALIBVAL_OK;
}

/* Rounding must not make a certain outcome any less or more than certain. */
static double settled(double risk)
{
    return risk < 1e-14 ? 0 : risk > 1 - 1e-14 ? 1 : risk;
}

/* `slopes` are those of each rate in each of the split's terms. */
static void set_covariance(const cv_split *split, int32_t lane, double factor,
                           double slopes[][CV_SPLIT_TERMS], cv_decision_rates *rates)
{
    for (int r = 0; r < CV_RATE_COUNT; r++) {
        for (int s = 0; s < CV_RATE_COUNT; s++) {
            double sum = 0;
            for (int a = 0; rates->errors && a < CV_SPLIT_TERMS; a++) {
                for (int b = 0; b < CV_SPLIT_TERMS; b++) {
                    sum += slopes[r][a] * split->products[a][b][lane] * slopes[s][b];
                }
            }
            rates->covariance[r][s] = factor * sum;
        }
    }
}

/* The risks of the two sides need not average to the risk of all, and a sensitivity taken against
 * that can pass 1. So what involves the untreated takes the prevalence from the two sides, and
 * what is set against treating everybody takes the risk of all. */
static void set_quantities(const cv_split *split, int32_t lane, double threshold, double risk,
                           double factor, cv_decision_rates rates, cv_estimate *quantities)
{
    double share = split->treated[lane] / (split->treated[lane] + split->untreated[lane]);
    double treated = share == 1 ? risk : settled(split->risk_treated[lane]);
    double untreated = share == 0 ? risk : settled(split->risk_untreated[lane]);
    double slopes[CV_RATE_COUNT][CV_SPLIT_TERMS] = {
        [CV_TRUE_POSITIVES] = {[CV_SHARE_TREATED] = treated, [CV_RISK_TREATED] = share},
        [CV_FALSE_POSITIVES] = {[CV_SHARE_TREATED] = 1 - treated, [CV_RISK_TREATED] = -share},
        [CV_PREVALENCE] = {[CV_RISK_OF_ALL] = 1}};
    rates.value[CV_TRUE_POSITIVES] = share * treated;
    rates.value[CV_FALSE_POSITIVES] = share * (1 - treated);
    rates.value[CV_PREVALENCE] = risk;
    set_covariance(split, lane, factor, slopes, &rates);
    cv_decision_quantities(threshold, &rates, quantities);

    const double of_sides[CV_SPLIT_TERMS] = {[CV_SHARE_TREATED] = treated - untreated,
                                             [CV_RISK_TREATED] = share,
                                             [CV_RISK_UNTREATED] = 1 - share};
    memcpy(slopes[CV_PREVALENCE], of_sides, sizeof of_sides);
    rates.value[CV_PREVALENCE] = share * treated + (1 - share) * untreated;
    set_covariance(split, lane, factor, slopes, &rates);
    cv_estimate by_sides[CV_DECISION_COUNT];
    cv_decision_quantities(threshold, &rates, by_sides);
    quantities[CV_SENSITIVITY] = by_sides[CV_SENSITIVITY];
    quantities[CV_SPECIFICITY] = by_sides[CV_SPECIFICITY];
    quantities[CV_NEGATIVE_PREDICTIVE_VALUE] = by_sides[CV_NEGATIVE_PREDICTIVE_VALUE];
}

/* Thresholds with no prediction between them split the patients alike, and share a lane. */
static bool splits_anew(const cv_sample *sample, double before, double threshold)
{
    int64_t low = 0;
    int64_t high = sample->outcome.rows;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (sample->predicted[sample->by_score[middle]] < before) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < sample->outcome.rows && sample->predicted[sample->by_score[low]] < threshold;
}

calibval_status cv_censored_decision(cv_work *work, const cv_sample *sample,
                                     const cv_life_table *table, cv_evaluation *evaluation)
{
    const cv_split_kernels *kernels = cv_split_kernels_for(work);
    const cv_request *request = evaluation->request;
    const double *threshold = request->thresholds.items;
    cv_split_sample patients;
    CV_TRY(split_sample_create(work, sample, table, &patients));
    double risk = cv_observed_risk(work, table);
    double factor = 1;
    cv_decision_rates rates = {.errors = request->errors, .degrees = INFINITY};
    if (request->errors) {
        CV_TRY(add_influence(work, table, &patients));
        if (patients.cluster) {
            rates.degrees = patients.cluster_count - 1;
            factor = patients.cluster_count / rates.degrees;
        }
        rates.critical = cv_critical_value(request->level, rates.degrees);
    }
    for (int32_t next = 0; next < request->thresholds.count;) {
        cv_split split = {0};
        int32_t first[CV_SPLIT_MOST_LANES + 1];
        int32_t lanes = 0;
        for (; lanes < kernels->lanes && next < request->thresholds.count; lanes++) {
            first[lanes] = next;
            split.threshold[lanes] = threshold[next];
            do {
                next++;
            } while (next < request->thresholds.count &&
                     !splits_anew(sample, threshold[next - 1], threshold[next]));
        }
        first[lanes] = next;
        kernels->estimate(&patients, &split);
        if (request->errors) {
            kernels->vary(&patients, &split);
        }
        for (int32_t lane = 0; lane < lanes; lane++) {
            for (int64_t t = first[lane]; t < first[lane + 1]; t++) {
                set_quantities(&split, lane, threshold[t], risk, factor, rates,
                               evaluation->decision + t * CV_DECISION_COUNT);
            }
        }
        CV_TRY(cv_work_poll(work));
    }
    return CALIBVAL_OK;
}

/* With w the odds of the threshold, net benefit is (treated cases (1 + w) - treated w) / total. */
calibval_status cv_censored_benefit_influence(cv_work *work, const cv_sample *sample,
                                              const cv_life_table *table, double threshold,
                                              double *influence)
{
    const cv_sequence *all = &table->timeline->all;
    cv_row *treated_rows;
    CV_NEW(&work->arena, treated_rows, all->count);
    int64_t count = 0;
    for (int64_t place = 0; place < all->count; place++) {
        cv_row row = all->row[place];
        treated_rows[count] = row;
        count += (sample->predicted[row] >= threshold) & (table->weight[row] > 0);
    }

    /* Back in time for the risk of those left, as in censored_split_kernels.c, then forward. */
    double(*left)[2]; /* after each treated patient: the weight left, and its risk */
    CV_NEW(&work->arena, left, count);
    double treated = 0;
    double risk = 0;
    for (int64_t k = count - 1; k >= 0; k--) {
        cv_row row = treated_rows[k];
        left[k][0] = treated;
        left[k][1] = risk;
        treated += table->weight[row];
        double share = table->weight[row] * (table->ipcw[row] > 0) / treated;
        risk = risk * (1 - share) + share * cv_is_case(table, row);
    }
    double odds = threshold / (1 - threshold);
    double benefit = treated * (risk * (1 + odds) - odds) / table->total;
    for (int64_t i = 0; i < all->count; i++) {
        influence[i] = -benefit / table->total;
    }
    double ipcw = 1;
    double expected = 0;
    for (int64_t k = 0; k < count; k++) {
        cv_row row = treated_rows[k];
        double censored = !(table->ipcw[row] > 0);
        double cases = ipcw * (cv_is_case(table, row) + censored * left[k][1]) - expected;
        influence[row] += (cases * (1 + odds) - odds) / table->total;
        double handed = left[k][0] > 0 ? ipcw * (censored * table->weight[row] / left[k][0]) : 0;
        ipcw += handed;
        expected += handed * left[k][1];
    }
    return CALIBVAL_OK;
}
