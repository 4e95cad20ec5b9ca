/* The ROC curve, with a point whenever sensitivity and 1 - specificity have moved by a step. */
#include "metrics/discrimination/describe.h"

#include <math.h>

#include "metrics/uncensored.h"

#define STEP 0.01
enum { STRIDE = 128 };

/* What is flagged when the rows from `position` up are. */
typedef struct point {
    int64_t position;
    double cases;
    double controls;
} point;

typedef struct walk {
    const cv_work *work;
    const cv_sample *sample;
    const double *cases;
    const double *controls;
    point all;
} walk;

/* Moves down by `count` rows. */
static point advance(const walk *self, point from, int64_t count)
{
    const cv_sample *sample = self->sample;
    point to = {from.position - count, from.cases, from.controls};
    if (count > 1 && !sample->by_score && !self->controls) {
        cv_outcome outcome = sample->outcome;
        outcome.observed = self->cases;
        cv_totals totals = cv_totals_between(self->work, &outcome, to.position, from.position);
        to.cases += totals.observed;
        to.controls += totals.weight - totals.observed;
        return to;
    }
    for (int64_t position = to.position; position < from.position; position++) {
        int64_t row = cv_sample_ranked(sample, position);
        double weight = cv_sample_weight(sample, row);
        to.cases += weight * self->cases[row];
        to.controls += weight * (self->controls ? self->controls[row] : 1 - self->cases[row]);
    }
    return to;
}

static double distance(const walk *self, point from, point to)
{
    return (to.cases - from.cases) / self->all.cases +
           (to.controls - from.controls) / self->all.controls;
}

/* The first position of the run of tied scores that holds `position`. */
static int64_t start_of_tie(const cv_sample *sample, int64_t position)
{
    double score = sample->score[cv_sample_ranked(sample, position)];
    if (position == 0 || sample->score[cv_sample_ranked(sample, position - 1)] != score) {
        return position;
    }
    return cv_sample_count_below(sample, sample->score, score);
}

static void write_point(const walk *self, point at, calibval_table *table)
{
    const cv_sample *sample = self->sample;
    const double *values = sample->predicted ? sample->predicted : sample->score;
    bool nobody = at.position == sample->outcome.rows;
    at = at.position == 0 ? self->all : at;
    cv_table_add_row(table);
    cv_table_set_number(table, "threshold",
                        nobody ? INFINITY : values[cv_sample_ranked(sample, at.position)]);
    cv_table_set_number(table, "sensitivity", fmin(at.cases / self->all.cases, 1));
    cv_table_set_number(table, "specificity", fmax(1 - at.controls / self->all.controls, 0));
}

void cv_roc_describe(const cv_work *work, const cv_sample *sample, const double *cases,
                     const double *controls, calibval_result *result)
{
    walk self = {work, sample, cases, controls};
    point at = {sample->outcome.rows, 0, 0};
    self.all = advance(&self, at, at.position);
    if (!(self.all.cases > 0 && self.all.controls > 0)) {
        return;
    }
    calibval_table *table = cv_result_table(result, "roc_curve");
    point written = at;
    write_point(&self, at, table);
    int64_t stride = STRIDE;
    while (at.position > 0) {
        int64_t position = start_of_tie(sample, CV_MAX(at.position - stride, 0));
        point next = advance(&self, at, at.position - position);
        bool due = position == 0 || distance(&self, written, next) >= STEP;
        if (due && stride > 1) {
            stride = 1;
            continue;
        }
        /* A long run of ties is a straight segment, which needs both its ends. */
        if (at.position != written.position && distance(&self, at, next) >= STEP) {
            write_point(&self, at, table);
        }
        at = next;
        if (due) {
            write_point(&self, at, table);
            written = at;
            stride = STRIDE;
        }
    }
}
