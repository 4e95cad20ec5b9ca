#include "metrics/sample.h"

#include <math.h>

#include "numeric/sort.h"
#include "numeric/vector.h"

static calibval_status arrange_by_score(cv_work *work, cv_sample *self)
{
    cv_outcome *outcome = &self->outcome;
    int64_t rows = outcome->rows;
    cv_row *order;
    double *sorted;
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, sorted, rows);
    CV_TRY(cv_sort_order(work, self->score, rows, order, sorted));
    if (self->linear && outcome->type == CV_BINARY) {
        CV_TRY(cv_take_numbers(work, order, rows, &self->predicted));
    } else {
        self->predicted = sorted;
    }
    self->linear = self->linear || outcome->type == CV_CONTINUOUS ? sorted : NULL;
    self->score = sorted;
    self->source = order;
    CV_TRY(cv_take_numbers(work, order, rows, &outcome->observed));
    CV_TRY(cv_take_numbers(work, order, rows, &outcome->weight));
    return cv_take_codes(work, order, rows, &outcome->cluster);
}

static calibval_status rank_scores(cv_work *work, cv_sample *self)
{
    int64_t rows = self->outcome.rows;
    cv_row *order;
    cv_row *rank;
    double *sorted;
    CV_NEW(&work->arena, order, rows);
    CV_NEW(&work->arena, rank, rows);
    cv_mark mark = cv_arena_mark(&work->arena);
    CV_NEW(&work->arena, sorted, rows);
    CV_TRY(cv_sort_order(work, self->score, rows, order, sorted));
    cv_row distinct = 0;
    for (int64_t i = 0; i < rows; i++) {
        distinct += i == 0 || sorted[i] != sorted[i - 1];
        rank[order[i]] = distinct - 1;
    }
    cv_arena_rewind(&work->arena, mark);
    self->by_score = order;
    self->rank = rank;
    self->rank_count = distinct;
    return CALIBVAL_OK;
}

calibval_status cv_predictions_complete(cv_work *work, cv_type type, int64_t rows,
                                        cv_predictions *predictions)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    bool timed = cv_is_time_to_event(type);
    const double *given = predictions->linear ? predictions->linear : predictions->predicted;
    const double **absent = predictions->linear ? &predictions->predicted : &predictions->linear;
    if (!given || *absent || (timed && isnan(predictions->horizon))) {
        return CALIBVAL_OK;
    }
    if (type == CV_CONTINUOUS) {
        *absent = given;
        return CALIBVAL_OK;
    }
    double *derived;
    CV_NEW(&work->arena, derived, rows);
    if (predictions->linear) {
        (timed ? vector->inverse_cloglog : vector->expit)(given, rows, derived);
    } else {
        (timed ? vector->cloglog : vector->logit)(given, rows, derived);
    }
    *absent = derived;
    return CALIBVAL_OK;
}

calibval_status cv_sample_create(cv_work *work, const cv_outcome *outcome,
                                 const cv_predictions *predictions, cv_sample *sample)
{
    bool timed = cv_is_time_to_event(outcome->type);
    *sample =
        (cv_sample){.outcome = *outcome,
                    .horizon = timed ? predictions->horizon : NAN,
                    .predicted = predictions->predicted,
                    .linear = predictions->linear,
                    .baseline = predictions->baseline,
                    .earlier = predictions->earlier,
                    .timeline = predictions->timeline,
                    .score = predictions->linear ? predictions->linear : predictions->predicted};
    CV_TRY(timed ? rank_scores(work, sample) : arrange_by_score(work, sample));
    if (timed && isnan(sample->horizon)) {
        sample->predicted = NULL;
    } else if (!predictions->ranks_only) {
        cv_predictions arranged = {sample->predicted, sample->linear, sample->horizon};
        CV_TRY(cv_predictions_complete(work, outcome->type, outcome->rows, &arranged));
        sample->predicted = arranged.predicted;
        sample->linear = arranged.linear;
    }
    return CALIBVAL_OK;
}

calibval_status cv_sample_reweight(cv_work *work, const cv_sample *sample, cv_weights weights,
                                   cv_sample *reweighted)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = sample->outcome.rows;
    *reweighted = *sample;
    reweighted->own_fit = false;
    if (sample->source) {
        CV_TRY(cv_take_numbers(work, sample->source, rows, &weights.scale));
    }
    if (sample->source && weights.count) {
        /* Bytes stay in the cache while they are read out of order. */
        uint8_t *count;
        CV_NEW(&work->arena, count, rows);
        vector->gather_bytes(weights.count, sample->source, rows, count);
        weights.count = count;
    }
    double *buffer;
    CV_NEW(&work->arena, buffer, weights.count ? rows : 0);
    reweighted->outcome.weight = cv_weights_read(work, weights, 0, rows, buffer);
    return CALIBVAL_OK;
}

int64_t cv_sample_count_below(const cv_sample *sample, const double *values, double bound)
{
    int64_t low = 0;
    int64_t high = sample->outcome.rows;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (values[cv_sample_ranked(sample, middle)] < bound) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
