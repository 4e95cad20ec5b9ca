#include "engine/held_out.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "fit/leave_one_out.h"
#include "numeric/sort.h"

typedef struct round_state {
    const cv_learner *learner;
    const cv_fold_plan *plan;
    int64_t first_sample;
    double *facts;
    cv_held_out *out;
    double **predicted; /* per horizon, like the next */
    double **linear;
    int32_t *pending; /* the folds to refit */
    int32_t pending_count;
} round_state;

/* What a batch leaves for its commit. */
typedef struct batch {
    bool has_predicted;
    bool has_linear;
} batch;

static calibval_status list_rows(cv_work *work, const cv_fold_plan *plan, cv_held_out *out)
{
    int64_t rows = plan->cohort->outcome.rows;
    cv_row *listed;
    cv_row *next; /* fold k counts at k + 3, and then fills from k + 2 */
    CV_NEW(&work->arena, listed, rows);
    CV_NEW_ZEROED(&work->arena, next, (int64_t)plan->fold_count + 3);
    for (int64_t i = 0; i < rows; i++) {
        next[out->fold[i] + 3]++;
    }
    for (int64_t at = 1; at < plan->fold_count + 3; at++) {
        next[at] += next[at - 1];
    }
    for (int64_t i = 0; i < rows; i++) {
        listed[next[out->fold[i] + 2]++] = (cv_row)i;
    }
    out->rows = listed;
    out->start = next + 1;
    return CALIBVAL_OK;
}

static calibval_status training_weights(cv_work *work, const round_state *self, int32_t fold,
                                        cv_weights *weights)
{
    const cv_outcome *outcome = &self->plan->cohort->outcome;
    const cv_held_out *out = self->out;
    uint8_t *count;
    CV_NEW(&work->arena, count, outcome->rows);
    memset(count, 1, outcome->rows);
    int64_t end = self->plan->method == CV_METHOD_TEMPORAL ? outcome->rows : out->start[fold + 1];
    for (int64_t at = out->start[fold]; at < end; at++) {
        count[out->rows[at]] = 0;
    }
    *weights = (cv_weights){count, outcome->weight};
    return CALIBVAL_OK;
}

static void scatter(const double *values, cv_row_list list, double *all)
{
    for (int64_t i = 0; values && i < list.count; i++) {
        all[list.rows[i]] = values[i];
    }
}

static void record_fit(const round_state *self, int64_t fold, const cv_trained *trained)
{
    self->out->state[fold] = trained->state;
    cv_fit_facts_write(self->learner, trained,
                       self->facts + fold * cv_fit_fact_count(self->learner));
}

static calibval_status predict_folds(cv_work *work, const round_state *self, const int32_t *folds,
                                     cv_trained *trained, int32_t count, batch *done)
{
    const cv_held_out *out = self->out;
    int32_t horizons = self->learner->horizons.count;
    cv_row_list *lists;
    cv_predictions *predictions;
    CV_NEW(&work->arena, lists, count);
    CV_NEW(&work->arena, predictions, (int64_t)count * horizons);
    for (int32_t k = 0; k < count; k++) {
        int64_t first = out->start[folds[k]];
        lists[k] = (cv_row_list){out->rows + first, out->start[folds[k] + 1] - first};
    }
    CV_TRY(cv_learner_predict(work, self->learner, trained, count, lists, predictions));
    for (int32_t k = 0; k < count; k++, predictions += horizons) {
        record_fit(self, folds[k], &trained[k]);
        for (int32_t h = 0; h < horizons && trained[k].state != CV_FIT_FAILED; h++) {
            scatter(predictions[h].predicted, lists[k], self->predicted[h]);
            scatter(predictions[h].linear, lists[k], self->linear[h]);
            done->has_predicted = predictions[h].predicted != NULL;
            done->has_linear = predictions[h].linear != NULL;
        }
    }
    return CALIBVAL_OK;
}

static calibval_status run_batch(void *context, cv_work *work, int64_t task, void **output)
{
    const round_state *self = context;
    int64_t first = task * self->learner->batch_width;
    batch *done;
    cv_weights *weights;
    cv_trained *trained;
    CV_NEW_ZEROED(&work->arena, done, 1);
    int32_t count = (int32_t)CV_MIN(self->learner->batch_width, self->pending_count - first);
    CV_NEW(&work->arena, weights, count);
    CV_NEW(&work->arena, trained, count);
    for (int32_t k = 0; k < count; k++) {
        CV_TRY(training_weights(work, self, self->pending[first + k], &weights[k]));
    }
    CV_TRY(
        cv_learner_train(work, self->learner, weights, self->first_sample + first, count, trained));
    calibval_status status = predict_folds(work, self, self->pending + first, trained, count, done);
    cv_learner_release(self->learner, trained, count);
    *output = done;
    return status;
}

static void publish(const round_state *self, bool has_predicted, bool has_linear)
{
    for (int32_t h = 0; h < self->learner->horizons.count; h++) {
        cv_predictions *predictions = &self->out->predictions[h];
        predictions->predicted = has_predicted ? self->predicted[h] : predictions->predicted;
        predictions->linear = has_linear ? self->linear[h] : predictions->linear;
    }
}

static calibval_status commit_batch(void *context, cv_work *work, int64_t task, void *output)
{
    (void)work;
    (void)task;
    const round_state *self = context;
    const batch *done = output;
    publish(self, done->has_predicted, done->has_linear);
    return CALIBVAL_OK;
}

static calibval_status refit(cv_work *work, round_state *self)
{
    int32_t width = self->learner->batch_width;
    cv_tasks tasks = {((int64_t)self->pending_count + width - 1) / width, self, run_batch,
                      commit_batch, self->learner->calling_thread_only};
    return tasks.count > 0 ? cv_tasks_run(work, &tasks) : CALIBVAL_OK;
}

static bool same_row(const cv_problem *problem, const double *weight, int64_t a, int64_t b)
{
    bool same = problem->family->observed[a] == problem->family->observed[b] &&
                (!weight || weight[a] == weight[b]) &&
                (!problem->offset || problem->offset[a] == problem->offset[b]);
    for (int32_t j = 0; same && j < problem->x.columns; j++) {
        same = cv_matrix_column(&problem->x, j)[a] == cv_matrix_column(&problem->x, j)[b];
    }
    return same;
}

/* Equal rows share one refit, which also keeps their predictions tied. Sorting on a mixture of each
 * row's values brings them together. Gives the rows without a prediction in that order. */
static calibval_status sort_unpredicted(cv_work *work, const round_state *self, cv_row **sorted,
                                        int32_t *count)
{
    const cv_problem *problem = self->learner->plain_problem;
    const double *weight = self->plan->cohort->outcome.weight;
    cv_row *rows;
    double *key;
    CV_NEW(&work->arena, rows, problem->x.rows);
    *count = 0;
    for (int64_t i = 0; i < problem->x.rows; i++) {
        if (isnan(self->linear[0][i])) {
            rows[(*count)++] = (cv_row)i;
        }
    }
    CV_NEW(&work->arena, key, *count);
    CV_NEW(&work->arena, *sorted, *count);
    for (int32_t at = 0; at < *count; at++) {
        int64_t i = rows[at];
        key[at] = problem->family->observed[i] + (weight ? sqrt(3 * weight[i]) : 0) +
                  (problem->offset ? problem->offset[i] / 7 : 0);
        for (int32_t j = 0; j < problem->x.columns; j++) {
            key[at] = 0.9973 * key[at] + cv_matrix_column(&problem->x, j)[i];
        }
    }
    CV_TRY(cv_sort_order(work, key, *count, *sorted, NULL));
    for (int32_t at = 0; at < *count; at++) {
        (*sorted)[at] = rows[(*sorted)[at]];
    }
    return CALIBVAL_OK;
}

/* Leave-one-out of a plain linear or logistic model refits only the rows that need it. */
static calibval_status leave_rows_out(cv_work *work, round_state *self)
{
    const cv_problem *problem = self->learner->plain_problem;
    const double *weight = self->plan->cohort->outcome.weight;
    cv_held_out *out = self->out;
    double *linear = self->linear[0];
    cv_row *sorted;
    int32_t count;
    int32_t *copies; /* per pending fold: the rows that share its fit */
    int64_t facts = cv_fit_fact_count(self->learner);
    CV_TRY(cv_leave_one_out(work, problem, weight, self->learner->plain_fit, linear));
    CV_TRY(sort_unpredicted(work, self, &sorted, &count));
    CV_NEW(&work->arena, self->pending, count);
    CV_NEW_ZEROED(&work->arena, copies, count);
    for (int32_t at = 0; at < count; at++) {
        if (at == 0 || !same_row(problem, weight, sorted[at - 1], sorted[at])) {
            self->pending[self->pending_count++] = out->fold[sorted[at]];
        }
        copies[self->pending_count - 1]++;
    }
    for (int32_t fold = 0; fold < self->plan->fold_count; fold++) {
        record_fit(self, fold, &self->learner->apparent);
    }
    CV_TRY(refit(work, self));
    for (int32_t k = 0, first = 0; k < self->pending_count; first += copies[k++]) {
        for (int32_t at = first + 1; at < first + copies[k]; at++) {
            linear[sorted[at]] = linear[sorted[first]];
            int32_t fold = out->fold[sorted[at]];
            out->state[fold] = out->state[self->pending[k]];
            memcpy(self->facts + fold * facts, self->facts + self->pending[k] * facts,
                   sizeof(double) * facts);
        }
    }
    publish(self, false, true);
    return CALIBVAL_OK;
}

static calibval_status make_room(cv_work *work, round_state *self)
{
    cv_numbers horizons = self->learner->horizons;
    int64_t rows = self->plan->cohort->outcome.rows;
    CV_NEW_ZEROED(&work->arena, self->out->state, self->plan->fold_count);
    CV_NEW(&work->arena, self->out->predictions, horizons.count);
    CV_NEW(&work->arena, self->predicted, horizons.count);
    CV_NEW(&work->arena, self->linear, horizons.count);
    for (int32_t h = 0; h < horizons.count; h++) {
        self->out->predictions[h] = (cv_predictions){.horizon = horizons.items[h]};
        CV_NEW(&work->arena, self->predicted[h], rows);
        CV_NEW(&work->arena, self->linear[h], rows);
        for (int64_t i = 0; i < rows; i++) {
            self->predicted[h][i] = NAN;
            self->linear[h][i] = NAN;
        }
    }
    return CALIBVAL_OK;
}

static calibval_status refit_every_fold(cv_work *work, round_state *self)
{
    self->pending_count = self->plan->fold_count;
    CV_NEW(&work->arena, self->pending, self->pending_count);
    for (int32_t fold = 0; fold < self->pending_count; fold++) {
        self->pending[fold] = fold;
    }
    return refit(work, self);
}

calibval_status cv_hold_out(cv_work *work, const cv_learner *learner, const cv_fold_plan *plan,
                            int32_t repeat, double *facts, cv_held_out *held_out)
{
    int64_t batches = (plan->fold_count + learner->batch_width - 1) / learner->batch_width;
    round_state self = {learner, plan, repeat * batches * learner->batch_width, facts, held_out};
    *held_out = (cv_held_out){0};
    CV_TRY(cv_fold_plan_draw(work, plan, repeat, &held_out->fold));
    CV_TRY(list_rows(work, plan, held_out));
    CV_TRY(make_room(work, &self));
    bool closed_form = plan->method == CV_METHOD_LOO &&
                       plan->fold_count == plan->cohort->outcome.rows && learner->plain_problem &&
                       learner->plain_problem->family->by_row;
    CV_TRY(closed_form ? leave_rows_out(work, &self) : refit_every_fold(work, &self));
    for (int32_t fold = 0; fold < plan->fold_count; fold++) {
        held_out->failed += held_out->state[fold] == CV_FIT_FAILED;
        held_out->separated += held_out->state[fold] == CV_FIT_SEPARATED;
    }
    return CALIBVAL_OK;
}
