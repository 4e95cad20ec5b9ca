/* Outcomes beside predictions: what every measure is computed from. */
#ifndef CV_METRICS_SAMPLE_H
#define CV_METRICS_SAMPLE_H

#include "data/cohort.h"
#include "fit/weights.h"

/* One model's predictions, a value per row. Give what is known; cv_sample_create adds the rest. */
typedef struct cv_predictions {
    const double *predicted; /* the risk or value; NULL for time to event without a horizon */

    /* The logit, the value, or the complementary log-log of risk. Without a horizon, a hazard
     * model's linear predictor. If it is given, ranks come from it; else from `predicted`. */
    const double *linear;

    double horizon;  /* NaN for none */
    bool ranks_only; /* only measures of ranks will be asked for, so derive no other scale */

    /* Time to event only, and each may be NULL. */
    const struct cv_baseline *baseline;   /* of an unstratified Cox or Fine-Gray model */
    const struct cv_predictions *earlier; /* the same model at the next shorter horizon */
    const struct cv_timeline *timeline;   /* of this outcome and horizon, shared by resamples */
} cv_predictions;

/* Derives the one of `predicted` and `linear` that is absent, where it exists. NaN stays NaN. */
calibval_status cv_predictions_complete(cv_work *work, cv_type type, int64_t rows,
                                        cv_predictions *predictions);

/* The rows are arranged for the measures: by ascending score, or in time order for time to event.
 * Weights may hold zeros, and such rows count for nothing. */
typedef struct cv_sample {
    cv_outcome outcome;
    const cv_row *source; /* each row's position before arranging; NULL if it is its own */
    double horizon;
    const double *predicted;
    const double *linear; /* infinite at a risk of 0 or 1; NULL if the predictions are only ranks */
    const double *score;  /* what is ranked */

    /* Time to event only: the rows by ascending score, and each row's place among the distinct
     * scores. */
    const cv_row *by_score;
    const cv_row *rank;
    int64_t rank_count;
    const struct cv_baseline *baseline; /* these three are as in cv_predictions */
    const struct cv_predictions *earlier;
    const struct cv_timeline *timeline;

    bool development; /* the model was fitted to these rows: Hosmer-Lemeshow loses 2 degrees */

    /* The predictions are the unpenalised fit, with no offset or strata, of the family that
     * calibration uses, to exactly these weights: the slope is 1 and the intercept 0. */
    bool own_fit;
} cv_sample;

/* The row that is at `position` by ascending score, for any type of outcome. */
static inline int64_t cv_sample_ranked(const cv_sample *sample, int64_t position)
{
    return sample->by_score ? sample->by_score[position] : position;
}

static inline double cv_sample_weight(const cv_sample *sample, int64_t row)
{
    return sample->outcome.weight ? sample->outcome.weight[row] : 1;
}

/* How many rows have `values`, which is one of the sample's scales, below `bound`. */
int64_t cv_sample_count_below(const cv_sample *sample, const double *values, double bound);

/* Arranges the rows, and derives the scales that `predictions` lacks. This is the one sort. */
calibval_status cv_sample_create(cv_work *work, const cv_outcome *outcome,
                                 const cv_predictions *predictions, cv_sample *sample);

/* The same rows under other weights, given in the order before arranging: one linear pass. They
 * replace the sample's weights, and `own_fit` is cleared. */
calibval_status cv_sample_reweight(cv_work *work, const cv_sample *sample, cv_weights weights,
                                   cv_sample *reweighted);

#endif
