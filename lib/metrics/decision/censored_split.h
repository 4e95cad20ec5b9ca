/* Aalen-Johansen risks on either side of several thresholds at once, one to a vector's lane. */
#ifndef CV_METRICS_DECISION_CENSORED_SPLIT_H
#define CV_METRICS_DECISION_CENSORED_SPLIT_H

#include "numeric/dispatch.h"

enum { CV_SPLIT_MOST_LANES = 8 };

/* What a split estimates. The last comes with the patients, and is here for its covariances. */
enum { CV_SHARE_TREATED, CV_RISK_TREATED, CV_RISK_UNTREATED, CV_RISK_OF_ALL, CV_SPLIT_TERMS };

/* A row with weight. */
typedef struct cv_split_patient {
    double predicted;
    double weight;
    float known;   /* 0 if censored by the horizon, else 1 */
    float is_case; /* 1 with the event by the horizon, else 0 */
} cv_split_patient;

typedef struct cv_split_sample {
    const cv_split_patient *patients; /* in the order of the timeline */
    int64_t count;
    int64_t within; /* how many end by the horizon */
    double total;

    /* For the covariances. */
    const double *influence; /* per patient, on the risk of all */
    bool sampling_weights;
    const int32_t *cluster; /* NULL, or per patient, with no number skipped */
    int32_t cluster_count;
    double *cluster_totals; /* zeros, CV_SPLIT_TERMS * lanes for each cluster; left as zeros */
} cv_split_sample;

typedef struct cv_split {
    double threshold[CV_SPLIT_MOST_LANES];
    double treated[CV_SPLIT_MOST_LANES]; /* weights, like the next */
    double untreated[CV_SPLIT_MOST_LANES];
    double risk_treated[CV_SPLIT_MOST_LANES];
    double risk_untreated[CV_SPLIT_MOST_LANES];

    /* Sums of products of influences, over the patients or the clusters. */
    double products[CV_SPLIT_TERMS][CV_SPLIT_TERMS][CV_SPLIT_MOST_LANES];
} cv_split;

typedef struct cv_split_kernels {
    int32_t lanes;

    /* Sets the weights and risks from the thresholds. */
    void (*estimate)(const cv_split_sample *sample, cv_split *split);

    /* Sets the products from those. */
    void (*vary)(const cv_split_sample *sample, cv_split *split);
} cv_split_kernels;

CV_DECLARE_KERNELS(cv_split_kernels)

#endif
