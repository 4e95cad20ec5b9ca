#include "metrics/calibration/groups.h"

#include <math.h>

#include "metrics/uncensored.h"
#include "numeric/quantile.h"
#include "numeric/vector.h"

static bool has_weight(const cv_sample *sample, int64_t from, int64_t to)
{
    while (from < to && cv_sample_weight(sample, cv_sample_ranked(sample, from)) == 0) {
        from++;
    }
    return from < to;
}

calibval_status cv_groups_create(cv_work *work, const cv_sample *sample, int32_t wanted,
                                 cv_groups *groups)
{
    const cv_outcome *outcome = &sample->outcome;
    const double *values = sample->predicted ? sample->predicted : sample->score;
    double *probabilities;
    double *cuts;
    CV_NEW(&work->arena, groups->start, wanted + 1);
    CV_NEW(&work->arena, probabilities, wanted);
    CV_NEW(&work->arena, cuts, wanted);
    for (int32_t g = 0; g < wanted; g++) {
        probabilities[g] = (g + 1.0) / wanted;
    }
    if (sample->by_score) {
        CV_TRY(cv_quantiles(work, values, outcome->weight, outcome->rows, probabilities, wanted,
                            cuts));
    } else {
        cv_quantiles_sorted(values, outcome->weight, outcome->rows, probabilities, wanted, cuts);
    }
    groups->count = 0;
    groups->start[0] = 0;
    for (int32_t g = 0; g < wanted; g++) {
        int64_t end = g + 1 < wanted
                          ? cv_sample_count_below(sample, values, nextafter(cuts[g], INFINITY))
                          : outcome->rows;
        if (has_weight(sample, groups->start[groups->count], end)) {
            groups->start[++groups->count] = end;
        }
    }
    return CALIBVAL_OK;
}

static cv_outcome rows_between(const cv_outcome *outcome, int64_t from, int64_t to)
{
    cv_outcome part = *outcome;
    part.rows = to - from;
    part.observed += from;
    part.weight = part.weight ? part.weight + from : NULL;
    part.cluster = part.cluster ? part.cluster + from : NULL;
    return part;
}

/* Wilson's interval for a share of independent patients, else that of any mean. */
static calibval_status set_mean_interval(cv_work *work, const cv_outcome *part, double total,
                                         double level, cv_estimate *mean)
{
    bool binary = part->type == CV_BINARY;
    if (binary && cv_is_plain(part)) {
        cv_estimate_set_wilson(mean, total, cv_critical_value(level, INFINITY));
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    double patients = cv_count_patients(work, part);
    double *influence;
    CV_NEW(&work->arena, influence, part->rows);
    cv_vector_kernels_for(work)->rescale(part->observed, part->rows, mean->estimate,
                                         cv_small_sample_factor(part, patients) / total, influence);
    double se;
    double degrees;
    CV_TRY(cv_influence_error(work, part, influence, &se, &degrees));
    cv_estimate_set_error(mean, se, part->cluster ? degrees : patients - 1,
                          binary ? CV_ON_LOGIT : CV_ON_PLAIN, NAN, level);
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_groups_describe(cv_work *work, const cv_sample *sample,
                                   const cv_request *request, calibval_result *result)
{
    cv_groups groups;
    CV_TRY(cv_groups_create(work, sample, request->groups, &groups));
    calibval_table *table = cv_result_table(result, "calibration_groups");
    for (int32_t g = 0; g < groups.count; g++) {
        cv_outcome part = rows_between(&sample->outcome, groups.start[g], groups.start[g + 1]);
        cv_totals totals = cv_totals_between(work, &part, 0, part.rows);
        double predicted = cv_vector_kernels_for(work)->sum(sample->predicted + groups.start[g],
                                                            part.weight, part.rows);
        cv_estimate observed = cv_estimate_of(totals.observed / totals.weight);
        if (request->errors) {
            CV_TRY(set_mean_interval(work, &part, totals.weight, request->level, &observed));
        }
        cv_table_add_row(table);
        cv_table_set_integer(table, "group", g + 1);
        cv_table_set_integer(table, "n", cv_count_patients(work, &part));
        if (part.type == CV_BINARY) {
            cv_table_set_integer(table, "events", cv_count_events(work, &part));
        }
        cv_table_set_number(table, "predicted", predicted / totals.weight);
        cv_table_set_number(table, "observed", observed.estimate);
        cv_table_set_number(table, "lower", observed.lower);
        cv_table_set_number(table, "upper", observed.upper);
    }
    return CALIBVAL_OK;
}
