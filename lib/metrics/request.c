/* From the options to a request. */
#include "metrics/evaluate.h"

#include <math.h>

#include "numeric/quantile.h"
#include "numeric/sort.h"

enum { DEFAULT_THRESHOLDS = 99, EVEN_GRID_POINTS = 76, QUANTILE_GRID_POINTS = 25 };

/* Sorts `list` into new memory, and keeps each value once. */
static calibval_status sort_distinct(cv_work *work, cv_numbers *list)
{
    cv_row *order;
    double *sorted;
    CV_NEW(&work->arena, order, list->count);
    CV_NEW(&work->arena, sorted, list->count);
    CV_TRY(cv_sort_order(work, list->items, list->count, order, sorted));
    int32_t kept = 0;
    for (int32_t i = 0; i < list->count; i++) {
        if (kept == 0 || sorted[i] != sorted[kept - 1]) {
            sorted[kept++] = sorted[i];
        }
    }
    *list = (cv_numbers){sorted, kept};
    return CALIBVAL_OK;
}

static calibval_status choose_thresholds(cv_work *work, const cv_options *options, cv_type type,
                                         cv_numbers *thresholds)
{
    if (options->thresholds.count > 0) {
        if (type == CV_CONTINUOUS) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "thresholds are risks, and a continuous outcome has no decision curve");
        }
        *thresholds = options->thresholds;
        return sort_distinct(work, thresholds);
    }
    if (type != CV_CONTINUOUS) {
        CV_NEW(&work->arena, thresholds->items, DEFAULT_THRESHOLDS);
        thresholds->count = DEFAULT_THRESHOLDS;
        for (int32_t i = 0; i < DEFAULT_THRESHOLDS; i++) {
            thresholds->items[i] = (i + 1) / 100.0;
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_request_create(cv_work *work, const cv_options *options, cv_type type,
                                  cv_measure_set usual, cv_request *request)
{
    *request = (cv_request){.errors = options->interval == CV_INTERVAL_ANALYTIC,
                            .level = options->level,
                            .smoother = options->smoother,
                            .groups = (int32_t)options->groups};
    if (request->smoother == CV_SMOOTHER_PSEUDO && !cv_is_time_to_event(type)) {
        return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                       "smoother pseudo is for time to event; choose spline, lowess or loess");
    }
    CV_TRY(cv_measures_choose(&options->measures, type, usual, &request->measures, work->error));
    return choose_thresholds(work, options, type, &request->thresholds);
}

/* Even steps, and quantiles besides, so that the curve is also fine where the patients are. */
calibval_status cv_request_set_grid(cv_work *work, const cv_sample *sample, cv_request *request)
{
    request->grid = (cv_numbers){0};
    if (!sample->predicted) {
        return CALIBVAL_OK;
    }
    double probabilities[QUANTILE_GRID_POINTS + 2];
    for (int i = 0; i < CV_LENGTH(probabilities); i++) {
        probabilities[i] = i / (QUANTILE_GRID_POINTS + 1.0);
    }
    double points[QUANTILE_GRID_POINTS + EVEN_GRID_POINTS];
    const cv_outcome *outcome = &sample->outcome;
    if (sample->by_score) {
        CV_TRY(cv_quantiles(work, sample->predicted, outcome->weight, outcome->rows, probabilities,
                            CV_LENGTH(probabilities), points));
    } else {
        cv_quantiles_sorted(sample->predicted, outcome->weight, outcome->rows, probabilities,
                            CV_LENGTH(probabilities), points);
    }
    double least = points[0];
    double greatest = points[QUANTILE_GRID_POINTS + 1];
    if (isnan(least)) {
        return CALIBVAL_OK;
    }
    for (int i = 1; i < EVEN_GRID_POINTS - 1; i++) {
        points[QUANTILE_GRID_POINTS + 1 + i] =
            least + (greatest - least) * (i / (EVEN_GRID_POINTS - 1.0));
    }
    cv_numbers grid = {points, CV_LENGTH(points)};
    CV_TRY(sort_distinct(work, &grid));
    request->grid = grid;
    return CALIBVAL_OK;
}

bool cv_request_needs_ranks_only(const cv_request *request)
{
    return !(request->measures & ~cv_measures_flagged(CV_IS_RANKS)) && request->grid.count == 0 &&
           request->thresholds.count == 0;
}

int64_t cv_request_slot_count(const cv_request *request)
{
    return __builtin_popcountll(request->measures) + request->grid.count +
           request->thresholds.count * CV_DECISION_COUNT;
}

void cv_evaluation_slots(const cv_evaluation *evaluation, double *slots)
{
    const cv_request *request = evaluation->request;
    for (cv_measure_set left = request->measures; left; left &= left - 1) {
        *slots++ = evaluation->measures[__builtin_ctzll(left)].estimate;
    }
    for (int32_t i = 0; i < request->grid.count; i++) {
        *slots++ = evaluation->curve[i].estimate;
    }
    for (int32_t i = 0; i < request->thresholds.count * CV_DECISION_COUNT; i++) {
        *slots++ = evaluation->decision[i].estimate;
    }
}
