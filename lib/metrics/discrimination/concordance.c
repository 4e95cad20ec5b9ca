/* The concordances of Harrell, Uno and Wolbers. Each sets an event by the horizon against the
 * patients who outlast it, and against those whose competing event came no later. They differ in
 * the powers of the censoring curve G that weight a pair. */
#include "metrics/censored.h"
#include "metrics/discrimination/pairs.h"

/* An event at T has the weight 1 / (G(T-)^before G(T)^at). */
typedef struct powers {
    int before;
    int at;
} powers;

typedef struct weighting {
    cv_measure measure;
    powers against_later;  /* the later patient has no weight of this kind */
    powers with_competing; /* for the event and for the competing event alike */
} weighting;

static const weighting harrell = {CV_M_c_harrell, {0, 0}, {0, 0}};
static const weighting uno = {CV_M_c_uno, {2, 0}, {0, 0}};
static const weighting wolbers = {CV_M_c_wolbers, {1, 1}, {1, 0}};

static bool is_weighted(powers power)
{
    return power.before + power.at > 0;
}

static double factor_of(const cv_life_table *table, powers power, cv_row row)
{
    const double *inverse = table->inverse_censoring + table->step[row];
    return (power.before > 0 ? inverse[0] : 1) * (power.before > 1 ? inverse[0] : 1) *
           (power.at > 0 ? inverse[1] : 1);
}

static calibval_status side_create(cv_work *work, const cv_life_table *table,
                                   const cv_sequence *rows, powers power, cv_pair_side *side)
{
    *side = (cv_pair_side){.rows = rows, .weight = table->weight};
    if (is_weighted(power)) {
        double *weight;
        CV_NEW(&work->arena, weight, table->timeline->within);
        for (int64_t k = 0; k < rows->count; k++) {
            cv_row row = rows->row[k];
            weight[row] = table->weight[row] * factor_of(table, power, row);
        }
        side->weight = weight;
    }
    return CALIBVAL_OK;
}

/* `by_sum` is d concordance / d each of the pairs' two sums. */
static void add_influence(const cv_life_table *table, const cv_pair_side *side, powers power,
                          cv_pair_sum by_sum, double *by_step, double *influence)
{
    for (int64_t k = 0; k < side->rows->count; k++) {
        cv_row row = side->rows->row[k];
        double slope = cv_pair_dot(by_sum, side->slope[k]);
        if (is_weighted(power)) {
            by_step[table->step[row]] += power.before * side->weight[row] * slope;
            by_step[table->step[row] + 1] += power.at * side->weight[row] * slope;
            slope *= factor_of(table, power, row);
        }
        influence[row] += slope;
    }
}

/* A third of a resample's rows have no weight, and need not be compared. */
static calibval_status keep_present(cv_work *work, cv_pair_side *side)
{
    const cv_sequence all = *side->rows;
    cv_sequence present = {0};
    CV_NEW(&work->arena, present.row, all.count);
    CV_NEW(&work->arena, present.turn, all.count);
    for (int64_t k = 0; k < all.count; k++) {
        present.row[present.count] = all.row[k];
        present.turn[present.count] = all.turn[k];
        present.count += side->weight[all.row[k]] > 0;
    }
    cv_sequence *kept;
    CV_NEW(&work->arena, kept, 1);
    *kept = present;
    side->rows = kept;
    return CALIBVAL_OK;
}

/* In `competed` the event is the later row, so concordant and discordant change places. */
static calibval_status count_pairs(cv_work *work, const cv_sample *sample,
                                   const cv_life_table *table, const weighting *how, bool slopes,
                                   cv_pairs *outlasted, cv_pairs *competed)
{
    const cv_timeline *timeline = table->timeline;
    *competed = (cv_pairs){0};
    CV_TRY(side_create(work, table, &timeline->events, how->against_later, &outlasted->earlier));
    CV_TRY(side_create(work, table, &timeline->all, (powers){0, 0}, &outlasted->later));
    if (!slopes && sample->outcome.weight) {
        CV_TRY(keep_present(work, &outlasted->earlier));
        CV_TRY(keep_present(work, &outlasted->later));
    }
    CV_TRY(cv_pairs_count(work, sample, slopes, outlasted));
    if (timeline->competing.count == 0) {
        return CALIBVAL_OK;
    }
    CV_TRY(side_create(work, table, &timeline->competing, how->with_competing, &competed->earlier));
    CV_TRY(side_create(work, table, &timeline->events, how->with_competing, &competed->later));
    return cv_pairs_count(work, sample, slopes, competed);
}

static void add_sum(cv_pair_sum *to, cv_pair_sum sum, bool reversed)
{
    to->concordant += reversed ? sum.comparable - sum.concordant : sum.concordant;
    to->comparable += sum.comparable;
}

calibval_status cv_harrell_add_pairs(cv_work *work, const cv_sample *sample,
                                     const cv_life_table *table, const cv_row *rows,
                                     cv_pair_sum *sum, cv_pair_sum *slopes)
{
    cv_pairs pairs[2];
    CV_TRY(count_pairs(work, sample, table, &harrell, true, &pairs[0], &pairs[1]));
    for (int reversed = 0; reversed < 2; reversed++) {
        add_sum(sum, pairs[reversed].sum, reversed);
        const cv_pair_side *sides[] = {&pairs[reversed].earlier, &pairs[reversed].later};
        for (int i = 0; i < 2; i++) {
            for (int64_t k = 0; sides[i]->rows && k < sides[i]->rows->count; k++) {
                add_sum(&slopes[rows[sides[i]->rows->row[k]]], sides[i]->slope[k], reversed);
            }
        }
    }
    return CALIBVAL_OK;
}

static calibval_status concordance(cv_work *work, const cv_sample *sample,
                                   const cv_life_table *table, const weighting *how,
                                   cv_evaluation *evaluation)
{
    const powers none = {0, 0};
    bool errors = evaluation->request->errors;
    bool competing = table->timeline->competing.count > 0;
    cv_pairs outlasted;
    cv_pairs competed;
    CV_TRY(count_pairs(work, sample, table, how, errors, &outlasted, &competed));
    double pairs = outlasted.sum.comparable + competed.sum.comparable;
    if (!(pairs > 0)) {
        cv_evaluation_withhold(evaluation, CV_BIT(how->measure), CV_NO_PAIRS);
        return CALIBVAL_OK;
    }
    double value = cv_pair_share(
        outlasted.sum.concordant + (competed.sum.comparable - competed.sum.concordant), pairs);

    double *influence = NULL;
    if (errors) {
        bool weighted = is_weighted(how->against_later);
        double *by_step;
        CV_NEW_ZEROED(&work->arena, influence, sample->outcome.rows);
        CV_NEW_ZEROED(&work->arena, by_step, weighted ? table->steps + 1 : 0);
        cv_pair_sum by_sum = {1 / pairs, -value / pairs};
        add_influence(table, &outlasted.earlier, how->against_later, by_sum, by_step, influence);
        add_influence(table, &outlasted.later, none, by_sum, by_step, influence);
        if (competing) {
            by_sum = (cv_pair_sum){-1 / pairs, (1 - value) / pairs};
            add_influence(table, &competed.earlier, how->with_competing, by_sum, by_step,
                          influence);
            add_influence(table, &competed.later, how->with_competing, by_sum, by_step, influence);
        }
        if (weighted) {
            CV_TRY(cv_influence_of_censoring(work, table, by_step, influence));
        }
    }
    return cv_evaluation_record(work, evaluation, sample, how->measure, value, influence);
}

calibval_status cv_harrell_concordance(cv_work *work, const cv_sample *sample,
                                       const cv_life_table *table, cv_evaluation *evaluation)
{
    return concordance(work, sample, table, &harrell, evaluation);
}

calibval_status cv_weighted_concordance(cv_work *work, const cv_sample *sample,
                                        const cv_life_table *table, cv_evaluation *evaluation)
{
    return concordance(work, sample, table, sample->outcome.type == CV_COMPETING ? &wolbers : &uno,
                       evaluation);
}
