/* From a hazard model's linear predictors to risks by a horizon. */
#ifndef CV_MODEL_RISK_H
#define CV_MODEL_RISK_H

#include "fit/hazard.h"
#include "metrics/sample.h"

/* A cause-specific model has two linear predictors: the event's and the competing event's. */
#define CV_MAX_CAUSES 2

typedef struct cv_hazards {
    int32_t cause_count;
    int32_t stratum_count;                 /* 1 without strata */
    cv_baseline *baselines[CV_MAX_CAUSES]; /* each has one per stratum */
    bool at_times_only; /* published: the hazard is known at the baselines' times and not between */
} cv_hazards;

/* With one cause it gives `linear` alone, the complementary log-log of risk; with two, `predicted`
 * alone. Without a horizon it gives the event's linear predictor. `stratum` may be NULL. */
calibval_status cv_hazards_predict(cv_work *work, const cv_hazards *hazards, const int32_t *stratum,
                                   double *const *linear, int64_t rows, double horizon,
                                   cv_predictions *predictions);

#endif
