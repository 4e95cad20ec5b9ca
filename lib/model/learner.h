/* A way of modelling, bound to a cohort: what the engine refits. It hides whether that is a
 * recipe of any family or a host's callbacks. Many threads may use one at once. */
#ifndef CV_MODEL_LEARNER_H
#define CV_MODEL_LEARNER_H

#include <calibval/model.h>

#include "fit/newton.h"
#include "fit/weights.h"
#include "metrics/sample.h"

/* One sample's model. */
typedef struct cv_trained {
    cv_fit_state state;
    bool own_fit;         /* as in cv_sample, on its own training weights */
    int32_t aliased;      /* columns left out for being constant or aliased in this sample */
    const bool *selected; /* per term; NULL unless selection or a lasso can remove terms */
    double lambda;        /* 0 without a penalty */
    void *detail;         /* the learner's own */
} cv_trained;

/* Rows of the cohort, in ascending order. */
typedef struct cv_row_list {
    const cv_row *rows;
    int64_t count;
} cv_row_list;

typedef struct cv_learner {
    const cv_cohort *cohort;
    cv_numbers horizons; /* at least one: NaN where there is none */
    int32_t batch_width; /* train this many at a time, from a multiple of it */
    bool calling_thread_only;
    bool only_anchors;      /* nothing needs the exact information of the fit to the whole cohort */
    bool pools_across_fits; /* false if predictions of two fits are on no common scale */
    cv_texts term_names;
    cv_trained apparent; /* the fit to the whole cohort */

    /* Set if each fit is plain maximum likelihood of this one problem, for closed forms. */
    const cv_problem *plain_problem;
    const cv_fit *plain_fit;

    /* One of these is set. */
    const struct cv_regression *regression;
    const struct cv_hosting *hosting;
} cv_learner;

/* Checks the recipe's options, settles type and model, and sets `needs` to the columns that the
 * recipe reads, for cv_cohort_create. `host` may be NULL. */
calibval_status cv_learner_needs(cv_work *work, const calibval_dataset *dataset,
                                 cv_options *options, const calibval_model *host, cv_needs *needs);

/* Builds the design and fits it to the whole cohort. A singular design or separation is refused
 * with the term's name. After success, call cv_learner_release on `apparent` when done. */
calibval_status cv_learner_create(cv_work *work, const cv_cohort *cohort, cv_options *options,
                                  const calibval_model *host, bool only_anchors,
                                  cv_learner *learner);

/* The first step of that, which every kind of learner shares. */
calibval_status cv_learner_start(cv_work *work, const cv_cohort *cohort, const cv_options *options,
                                 cv_learner *learner);

/* Trains samples number `first` to `first + count - 1`. After success, release each. */
calibval_status cv_learner_train(cv_work *work, const cv_learner *learner,
                                 const cv_weights *weights, int64_t first, int32_t count,
                                 cv_trained *trained);

/* Predicts with `count` models in one pass over the design, into
 * predictions[model * horizons.count + horizon]. `lists` has each model's rows, or is NULL for all.
 * Equal rows get equal bits. A model that has failed, or fails now, is marked so and its
 * predictions are NULL. */
calibval_status cv_learner_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                   int32_t count, const cv_row_list *lists,
                                   cv_predictions *predictions);

/* Model `m`'s entry in such `lists`, where NULL rows stand for all. */
static inline cv_row_list cv_learner_rows(const cv_learner *learner, const cv_row_list *lists,
                                          int32_t m)
{
    return lists ? lists[m] : (cv_row_list){NULL, learner->cohort->outcome.rows};
}

/* Gives a host's fits back to it. */
void cv_learner_release(const cv_learner *learner, cv_trained *trained, int32_t count);

#endif
