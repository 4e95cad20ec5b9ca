/* Ridge, lasso and elastic net for any family, with glmnet's objective (Friedman, Hastie and
 * Tibshirani 2010): minimise
 *   -log-likelihood / total weight + lambda sum(alpha |b| + (1 - alpha) b^2 / 2),
 * where b is the coefficient of a column standardised under the sample's weights. */
#ifndef CV_FIT_ELASTIC_NET_H
#define CV_FIT_ELASTIC_NET_H

#include "fit/newton.h"

typedef struct cv_elastic_net {
    double alpha;
    double lambda;       /* above 0; NaN to take the one with the best held-out likelihood */
    const int32_t *fold; /* then each row's inner fold */
    int32_t fold_count;
    const bool *excluded; /* per column; may be NULL */
} cv_elastic_net;

/* `weight` may be NULL. Constant columns count as aliased. Columns that the penalty sets to 0 are
 * marked as left out. */
calibval_status cv_elastic_net_fit(cv_work *work, const cv_problem *problem, const double *weight,
                                   const cv_elastic_net *net, cv_fit *fit);

#endif
