#include "plan/deal.h"

#include <math.h>

#include "numeric/quantile.h"

static calibval_status find_strata(cv_work *work, const cv_outcome *outcome, const double *weight,
                                   uint8_t *stratum, int32_t *count)
{
    if (outcome->type != CV_CONTINUOUS) {
        for (int64_t i = 0; i < outcome->rows; i++) {
            stratum[i] = (uint8_t)outcome->observed[i];
        }
        *count = outcome->type == CV_COMPETING ? 3 : 2;
        return CALIBVAL_OK;
    }
    static const double quarters[] = {0.25, 0.5, 0.75};
    double cut[CV_LENGTH(quarters)];
    CV_TRY(cv_quantiles(work, outcome->observed, weight, outcome->rows, quarters,
                        CV_LENGTH(quarters), cut));
    for (int64_t i = 0; i < outcome->rows; i++) {
        double value = outcome->observed[i];
        stratum[i] = (uint8_t)((value > cut[0]) + (value > cut[1]) + (value > cut[2]));
    }
    *count = CV_MAX_STRATA;
    return CALIBVAL_OK;
}

static calibval_status number_units(cv_work *work, const cv_outcome *outcome, const double *weight,
                                    const cv_row *order, cv_units *units)
{
    int32_t *unit;
    CV_NEW(&work->arena, unit, outcome->rows);
    units->unit_of_row = unit;
    if (!outcome->cluster) {
        for (int64_t at = 0; at < outcome->rows; at++) {
            int64_t i = order ? order[at] : at;
            unit[i] = !weight || weight[i] > 0 ? units->count++ : -1;
        }
        return CALIBVAL_OK;
    }
    int32_t *of_cluster;
    CV_NEW_ZEROED(&work->arena, of_cluster, outcome->cluster_count);
    for (int64_t i = 0; i < outcome->rows; i++) {
        of_cluster[outcome->cluster[i]] |= !weight || weight[i] > 0;
    }
    for (int32_t cluster = 0; cluster < outcome->cluster_count; cluster++) {
        of_cluster[cluster] = of_cluster[cluster] ? units->count++ : -1;
    }
    for (int64_t i = 0; i < outcome->rows; i++) {
        unit[i] = !weight || weight[i] > 0 ? of_cluster[outcome->cluster[i]] : -1;
    }
    return CALIBVAL_OK;
}

calibval_status cv_units_create(cv_work *work, const cv_outcome *outcome, const double *weight,
                                const cv_row *order, bool stratify, cv_units *units)
{
    *units = (cv_units){.rows = outcome->rows, .strata = 1};
    CV_TRY(number_units(work, outcome, weight, order, units));
    uint8_t *of_row;
    uint8_t *of_unit;
    CV_NEW_ZEROED(&work->arena, of_row, outcome->rows);
    CV_NEW_ZEROED(&work->arena, of_unit, units->count);
    units->stratum = of_unit;
    if (stratify) {
        CV_TRY(find_strata(work, outcome, weight, of_row, &units->strata));
    }

    /* A sampled row is one patient, however many it stands for. */
    const double *copies = outcome->sampling_weights ? NULL : weight;
    if (!copies && !outcome->cluster) {
        for (int64_t i = 0; i < outcome->rows; i++) {
            if (units->unit_of_row[i] >= 0) {
                of_unit[units->unit_of_row[i]] = of_row[i];
            }
        }
        return CALIBVAL_OK;
    }
    int64_t strata = units->strata;
    double *patients;
    double total[CV_MAX_STRATA] = {0};
    CV_NEW_ZEROED(&work->arena, patients, units->count * strata);
    for (int64_t i = 0; i < outcome->rows; i++) {
        if (units->unit_of_row[i] >= 0) {
            patients[units->unit_of_row[i] * strata + of_row[i]] += copies ? copies[i] : 1;
            total[of_row[i]] += copies ? copies[i] : 1;
        }
    }
    for (int32_t unit = 0; unit < units->count; unit++) {
        double rarest = INFINITY;
        for (int32_t stratum = 0; stratum < strata; stratum++) {
            if (patients[unit * strata + stratum] > 0 && total[stratum] < rarest) {
                rarest = total[stratum];
                of_unit[unit] = (uint8_t)stratum;
            }
        }
    }
    units->patients = patients;
    return CALIBVAL_OK;
}

int32_t cv_units_in_stratum(const cv_units *units, int32_t stratum)
{
    int32_t count = 0;
    for (int64_t unit = 0; unit < units->count; unit++) {
        count += units->patients ? units->patients[unit * units->strata + stratum] > 0
                                 : units->stratum[unit] == stratum;
    }
    return count;
}

calibval_status cv_deal(cv_work *work, const cv_units *units, cv_shares shares, cv_random *random,
                        int32_t *fold)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_row *order;
    CV_NEW(&work->arena, order, units->count);
    int32_t next[CV_MAX_STRATA + 1] = {0};
    for (int32_t unit = 0; unit < units->count; unit++) {
        order[unit] = unit;
        next[units->stratum[unit] + 1]++;
    }
    for (int32_t stratum = 1; stratum < CV_MAX_STRATA; stratum++) {
        next[stratum] += next[stratum - 1];
    }
    cv_random_shuffle(random, order, units->count);
    for (int32_t at = 0; at < units->count; at++) {
        int32_t place = next[units->stratum[order[at]]]++;
        fold[order[at]] = shares.held_out > 0 ? (int64_t)((place + 1) * shares.held_out + 0.5) >
                                                    (int64_t)(place * shares.held_out + 0.5)
                                              : place % shares.count;
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
