/* Risk from baseline hazards. With two causes it is Aalen and Johansen's product: the sum over
 * event times of the chance of being free of both just before, times the first cause's jump. */
#include <math.h>
#include <string.h>

#include "fit/hazard.h"

/* Over a span of event times, the risk and the survival are polynomials in a patient's two
 * cumulative hazards a and b, whose terms of degree n add up to at most (a + b)^n / n!. Cut at
 * DEGREE, they are within 4e-9 while a + b <= SPAN_HAZARD. The spans form a binary tree, and each
 * patient crosses the follow-up by the widest that are within that limit. */
#define DEGREE 13
#define SPAN_HAZARD 1.5
#define LEAF_TIMES 64
#define NO_SURVIVAL 1e-12

/* The two baselines' jumps at one time, or their sums over a span. */
typedef struct jumps {
    double event;
    double competing;
} jumps;

typedef struct patient {
    jumps relative;
    double survival;
    double risk;
} patient;

/* [i][j] goes with a^i b^j, for i + j <= DEGREE. */
typedef double polynomial[DEGREE + 1][DEGREE + 1];

typedef struct span {
    jumps total;
    jumps greatest;
    polynomial survival;
    polynomial risk;
} span;

typedef struct span_tree {
    const jumps *times;
    int64_t time_count;
    int64_t leaf_count;
    int level_count;
    span *level[32]; /* level[l][s] covers the leaves from s 2^l up to (s + 1) 2^l */
} span_tree;

/* A walk through the times of two baselines at once. */
typedef struct walk {
    const cv_baseline *baseline[2];
    int64_t next[2];
    int64_t end[2];
} walk;

static int64_t times_up_to(const cv_baseline *baseline, double time)
{
    return cv_times_up_to(baseline->time, baseline->count, time);
}

double cv_baseline_at(const cv_baseline *baseline, double time)
{
    int64_t count = times_up_to(baseline, time);
    return count > 0 ? baseline->hazard[count - 1] : 0;
}

static walk walk_start(const cv_baseline *event, const cv_baseline *competing, double horizon)
{
    return (walk){
        {event, competing}, {0, 0}, {times_up_to(event, horizon), times_up_to(competing, horizon)}};
}

/* False after the first cause's last time, from which on the risk stays as it is. */
static bool walk_on(walk *self, jumps *out)
{
    if (self->next[0] == self->end[0]) {
        return false;
    }
    double time = self->baseline[0]->time[self->next[0]];
    if (self->next[1] < self->end[1]) {
        time = CV_MIN(time, self->baseline[1]->time[self->next[1]]);
    }
    double jump[2] = {0, 0};
    for (int cause = 0; cause < 2; cause++) {
        const cv_baseline *baseline = self->baseline[cause];
        int64_t k = self->next[cause];
        if (k < self->end[cause] && baseline->time[k] == time) {
            jump[cause] = baseline->hazard[k] - (k > 0 ? baseline->hazard[k - 1] : 0);
            self->next[cause]++;
        }
    }
    *out = (jumps){jump[0], jump[1]};
    return true;
}

static double relative_hazard(double linear)
{
    return exp(linear > 700 ? 700 : linear);
}

static patient patient_start(double event_linear, double competing_linear)
{
    return (patient){{relative_hazard(event_linear), relative_hazard(competing_linear)}, 1, 0};
}

/* Jumps that add to more than 1 take all who are left, in proportion. */
static void pass_time(patient *self, jumps jump)
{
    double a = self->relative.event * jump.event;
    double b = self->relative.competing * jump.competing;
    if (a + b > 1) {
        self->risk += self->survival * (isinf(a) ? 1 : a / (a + b));
        self->survival = 0;
    } else {
        self->risk += self->survival * a;
        self->survival *= 1 - (a + b);
    }
}

static double patient_risk(const patient *self)
{
    return self->risk > 1 ? 1 : self->risk;
}

double cv_absolute_risk(const cv_baseline *event, const cv_baseline *competing, double event_linear,
                        double competing_linear, double horizon)
{
    patient one = patient_start(event_linear, competing_linear);
    walk times = walk_start(event, competing, horizon);
    for (jumps jump; walk_on(&times, &jump);) {
        pass_time(&one, jump);
    }
    return patient_risk(&one);
}

static jumps share_of(jumps part, jumps total)
{
    return (jumps){total.event > 0 ? part.event / total.event : 0,
                   total.competing > 0 ? part.competing / total.competing : 0};
}

static jumps greater_of(jumps a, jumps b)
{
    return (jumps){CV_MAX(a.event, b.event), CV_MAX(a.competing, b.competing)};
}

/* pass_time on polynomials. `self` is zeroed. */
static void span_of_times(const jumps *times, int64_t count, span *self)
{
    for (int64_t k = 0; k < count; k++) {
        self->total.event += times[k].event;
        self->total.competing += times[k].competing;
        self->greatest = greater_of(self->greatest, times[k]);
    }
    self->survival[0][0] = 1;
    for (int64_t k = 0; k < count; k++) {
        jumps share = share_of(times[k], self->total);
        for (int i = DEGREE; i >= 0; i--) {
            for (int j = DEGREE - i; j > 0 && share.competing > 0; j--) {
                self->survival[i][j] -= share.competing * self->survival[i][j - 1];
            }
            for (int j = 0; j <= DEGREE - i && i > 0 && share.event > 0; j++) {
                double failing = share.event * self->survival[i - 1][j];
                self->risk[i][j] += failing;
                self->survival[i][j] -= failing;
            }
        }
    }
}

/* The same span in terms of the hazards over a wider one. */
static span span_within(const span *self, jumps total)
{
    span wider = *self;
    jumps share = share_of(self->total, total);
    double by_event = 1;
    for (int i = 0; i <= DEGREE; i++) {
        double factor = by_event;
        for (int j = 0; j <= DEGREE - i; j++) {
            wider.survival[i][j] *= factor;
            wider.risk[i][j] *= factor;
            factor *= share.competing;
        }
        by_event *= share.event;
    }
    return wider;
}

/* Survival multiplies, and the later risk is of those who survive the earlier span. */
static void span_join(const span *earlier, const span *later, span *self)
{
    self->total = (jumps){earlier->total.event + later->total.event,
                          earlier->total.competing + later->total.competing};
    self->greatest = greater_of(earlier->greatest, later->greatest);
    const span first = span_within(earlier, self->total);
    const span second = span_within(later, self->total);
    memcpy(self->risk, first.risk, sizeof self->risk);
    for (int i = 0; i <= DEGREE; i++) {
        for (int j = 0; j <= DEGREE - i; j++) {
            for (int k = 0; k <= DEGREE - i - j; k++) {
                for (int l = 0; l <= DEGREE - i - j - k; l++) {
                    self->survival[i + k][j + l] += first.survival[i][j] * second.survival[k][l];
                    self->risk[i + k][j + l] += first.survival[i][j] * second.risk[k][l];
                }
            }
        }
    }
}

static calibval_status tree_create(cv_work *work, walk times, span_tree *self)
{
    jumps *all;
    CV_NEW(&work->arena, all, times.end[0] + times.end[1]);
    int64_t count = 0;
    while (walk_on(&times, all + count)) {
        count++;
    }
    int64_t width = (count + LEAF_TIMES - 1) / LEAF_TIMES;
    *self = (span_tree){all, count, width, 1};
    CV_NEW_ZEROED(&work->arena, self->level[0], width);
    for (int64_t s = 0; s < width; s++) {
        span_of_times(all + s * LEAF_TIMES, CV_MIN(LEAF_TIMES, count - s * LEAF_TIMES),
                      self->level[0] + s);
    }
    for (; width > 1; width = (width + 1) / 2) {
        const span *below = self->level[self->level_count - 1];
        span *level;
        CV_NEW_ZEROED(&work->arena, level, (width + 1) / 2);
        for (int64_t s = 0; s < width / 2; s++) {
            span_join(below + 2 * s, below + 2 * s + 1, level + s);
        }
        if (width % 2) {
            level[width / 2] = below[width - 1];
        }
        self->level[self->level_count++] = level;
    }
    return CALIBVAL_OK;
}

static double polynomial_at(const polynomial terms, double a, double b)
{
    double value = 0;
#pragma GCC unroll 14
    for (int i = DEGREE; i >= 0; i--) {
        double inner = terms[i][DEGREE - i];
#pragma GCC unroll 14
        for (int j = DEGREE - i - 1; j >= 0; j--) {
            inner = inner * b + terms[i][j];
        }
        value = value * a + inner;
    }
    return value;
}

/* Crosses the widest span from `leaf` that it can, and returns the leaf after it. */
static int64_t pass_span(patient *self, const span_tree *tree, int64_t leaf)
{
    for (int level = leaf ? __builtin_ctzll(leaf) : tree->level_count - 1; level >= 0; level--) {
        const span *across = tree->level[level] + (leaf >> level);
        double a = self->relative.event * across->total.event;
        double b = self->relative.competing * across->total.competing;
        /* The polynomials do not cap a jump at 1. */
        double greatest = self->relative.event * across->greatest.event +
                          self->relative.competing * across->greatest.competing;
        if (a + b <= SPAN_HAZARD && greatest <= 1) {
            int64_t next = leaf + ((int64_t)1 << level);
            self->risk += self->survival * polynomial_at(across->risk, a, b);
            self->survival *= next < tree->leaf_count ? polynomial_at(across->survival, a, b) : 0;
            return next;
        }
    }
    int64_t end = CV_MIN((leaf + 1) * LEAF_TIMES, tree->time_count);
    for (int64_t k = leaf * LEAF_TIMES; k < end; k++) {
        pass_time(self, tree->times[k]);
    }
    return leaf + 1;
}

calibval_status cv_absolute_risks(cv_work *work, const cv_baseline *event,
                                  const cv_baseline *competing, const double *event_linear,
                                  const double *competing_linear, int64_t rows, double horizon,
                                  double *risk)
{
    const cv_mark mark = cv_arena_mark(&work->arena);
    span_tree tree;
    CV_TRY(tree_create(work, walk_start(event, competing, horizon), &tree));
    for (int64_t i = 0; i < rows; i++) {
        patient one = patient_start(event_linear[i], competing_linear[i]);
        for (int64_t leaf = 0; leaf < tree.leaf_count && one.survival > NO_SURVIVAL;) {
            leaf = pass_span(&one, &tree, leaf);
        }
        risk[i] = patient_risk(&one);
        if (i % 65536 == 65535) {
            CV_TRY(cv_work_poll(work));
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
