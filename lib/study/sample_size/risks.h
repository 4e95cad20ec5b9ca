/* The expected distribution of a calibrated model's predictions, as a rule for quadrature. */
#ifndef CV_STUDY_SAMPLE_SIZE_RISKS_H
#define CV_STUDY_SAMPLE_SIZE_RISKS_H

#include "study/sample_size/planning.h"

enum { CV_RISK_NODES = 8001 };

typedef struct cv_risks {
    bool hazard;    /* the nodes are complementary log-logs, not logits */
    double *linear; /* evenly spaced */
    double *risk;
    double *mass; /* adds to 1 */
} cv_risks;

calibval_status cv_risks_create(cv_work *work, cv_risks *self);

/* A normal linear predictor, whose mean makes the mean risk `prevalence`. */
void cv_risks_set_centred(cv_risks *self, bool hazard, double prevalence, double sd);

/* Logits that are normal, with one variance, among those with and without the event. */
void cv_risks_set_binormal(cv_risks *self, double prevalence, double c_statistic);

/* From the options risk_beta or lp_sd; `*given` is false if neither is set. */
calibval_status cv_risks_read(cv_planning *planning, bool hazard, cv_risks *self, bool *given);

double cv_risks_mean(const cv_risks *self);

#endif
