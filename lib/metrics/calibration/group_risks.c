/* One pass through each group in time order. The influence of a patient whose follow-up has ended
 * on the risk F at any later time is fixed + slope * F, and all who are still at risk have the same
 * influence. So a few running sums give the variance at every time. */
#include "metrics/calibration/group_risks.h"

#include <math.h>

/* A row with weight. */
typedef struct member {
    double time;
    double weight;
    int32_t status;
    int32_t cluster;
} member;

/* An influence, or a weighted sum of them, as fixed + slope * F. */
typedef struct line {
    double fixed;
    double slope;
} line;

typedef struct cluster_sum {
    line ended;
    double at_risk;
} cluster_sum;

typedef struct walk {
    const cv_outcome *outcome;
    double at_risk;
    double risk;
    double unit;  /* what one copy with the event adds to the risk: ipcw over the total weight */
    line staying; /* the influence of one still at risk */

    /* For independent rows, over those ended: fixed^2, fixed * slope and slope^2. */
    double squares[3];
    double staying_squares; /* what multiplies the squared influence of those at risk */

    cluster_sum *clusters; /* NULL without clusters */
    int32_t *present;      /* the clusters of this group */
    int32_t present_count;
} walk;

static double square_weight(const walk *self, double weight)
{
    return self->outcome->sampling_weights ? weight * weight : weight;
}

static void walk_start(walk *self, const member *members, int64_t count)
{
    for (int32_t c = 0; c < self->present_count; c++) {
        self->clusters[self->present[c]] = (cluster_sum){{0, 0}, 0};
    }
    *self = (walk){.outcome = self->outcome, .clusters = self->clusters, .present = self->present};
    for (int64_t i = 0; i < count; i++) {
        self->at_risk += members[i].weight;
        self->staying_squares += square_weight(self, members[i].weight);
        if (self->clusters) {
            cluster_sum *own = &self->clusters[members[i].cluster];
            if (own->at_risk == 0) {
                self->present[self->present_count++] = members[i].cluster;
            }
            own->at_risk += members[i].weight;
        }
    }
    self->unit = 1 / self->at_risk;
    self->staying.slope = -self->unit;
}

static void walk_past(walk *self, const member *patient, bool last)
{
    double weight = patient->weight;
    double is_case = patient->status == CV_EVENT;
    double left = last ? 0 : self->at_risk - weight;
    double each = (patient->status == CV_CENSORED) / self->at_risk;
    line own = {self->staying.fixed + is_case * self->unit - each * self->risk,
                self->staying.slope + each};
    double handed = left > 0 ? each * weight / left : 0;
    self->staying.fixed += handed * self->risk;
    self->staying.slope -= handed;
    self->risk += is_case * weight * self->unit;
    self->unit *= 1 + handed * self->at_risk;
    self->at_risk = left;
    if (self->clusters) {
        cluster_sum *sum = &self->clusters[patient->cluster];
        sum->ended.fixed += weight * own.fixed;
        sum->ended.slope += weight * own.slope;
        sum->at_risk -= weight;
    } else {
        double square = square_weight(self, weight);
        self->squares[0] += square * own.fixed * own.fixed;
        self->squares[1] += square * own.fixed * own.slope;
        self->squares[2] += square * own.slope * own.slope;
        self->staying_squares -= square;
    }
}

static double walk_variance(const walk *self)
{
    double risk = self->risk;
    double staying = self->staying.fixed + self->staying.slope * risk;
    if (!self->clusters) {
        return self->squares[0] + risk * (2 * self->squares[1] + risk * self->squares[2]) +
               self->staying_squares * staying * staying;
    }
    double sum = 0;
    for (int32_t c = 0; c < self->present_count; c++) {
        const cluster_sum *own = &self->clusters[self->present[c]];
        double total = own->ended.fixed + own->ended.slope * risk + own->at_risk * staying;
        sum += total * total;
    }
    return sum * self->present_count / (self->present_count - 1);
}

static void follow_group(walk *self, const member *members, int64_t count,
                         const cv_request *request, cv_numbers times, cv_group_risk *out)
{
    walk_start(self, members, count);
    double degrees = self->clusters ? self->present_count - 1 : INFINITY;
    double critical = cv_critical_value(request->level, degrees);
    int64_t next = 0;
    for (int32_t t = 0; t < times.count; t++) {
        for (; next < count && members[next].time < times.items[t]; next++) {
            walk_past(self, &members[next], next == count - 1);
        }
        out[t].at_risk = self->at_risk;
        for (; next < count && members[next].time == times.items[t]; next++) {
            walk_past(self, &members[next], next == count - 1);
        }
        if (out[t].at_risk == 0 && members[count - 1].status == CV_CENSORED) {
            out[t].risk = cv_estimate_withheld("past the end of the group's follow-up");
            continue;
        }
        out[t].risk = cv_estimate_of(self->risk > 1 - 1e-12 ? 1 : self->risk);
        if (request->errors) {
            cv_estimate_set_interval(&out[t].risk, sqrt(walk_variance(self)), degrees, CV_ON_LOGIT,
                                     critical);
        }
    }
}

static calibval_status assign_groups(cv_work *work, const cv_sample *sample, cv_group_risks *risks)
{
    const cv_groups *groups = &risks->groups;
    CV_NEW(&work->arena, risks->group, sample->outcome.rows);
    for (int64_t i = 0; i < sample->outcome.rows; i++) {
        risks->group[i] = 0;
    }
    for (int32_t g = 1; g < groups->count; g++) {
        for (int64_t place = groups->start[g]; place < groups->start[g + 1]; place++) {
            risks->group[sample->by_score[place]] = g;
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_group_risks_create(cv_work *work, const cv_sample *sample,
                                      const cv_life_table *table, const cv_request *request,
                                      int32_t wanted, cv_numbers times, cv_group_risks *risks)
{
    const cv_outcome *outcome = &sample->outcome;
    const cv_groups *groups = &risks->groups;
    CV_TRY(cv_groups_create(work, sample, wanted, &risks->groups));
    CV_TRY(assign_groups(work, sample, risks));
    CV_NEW(&work->arena, risks->risk, (int64_t)groups->count * times.count);

    cv_mark mark = cv_arena_mark(&work->arena);
    member *members;
    int64_t *filled;
    CV_NEW(&work->arena, members, outcome->rows);
    CV_NEW_ZEROED(&work->arena, filled, groups->count);
    for (int64_t place = 0; place < outcome->rows; place++) {
        cv_row row = table->timeline->all.row[place];
        int32_t g = risks->group[row];
        if (table->weight[row] > 0) {
            members[groups->start[g] + filled[g]++] =
                (member){outcome->time[row], table->weight[row], (int32_t)outcome->observed[row],
                         outcome->cluster ? outcome->cluster[row] : 0};
        }
    }
    walk self = {.outcome = outcome};
    if (outcome->cluster) {
        CV_NEW_ZEROED(&work->arena, self.clusters, outcome->cluster_count);
        CV_NEW(&work->arena, self.present, outcome->cluster_count);
    }
    for (int32_t g = 0; g < groups->count; g++) {
        follow_group(&self, members + groups->start[g], filled[g], request, times,
                     risks->risk + (int64_t)g * times.count);
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}
