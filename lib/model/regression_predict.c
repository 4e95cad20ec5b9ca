/* Predicting for a cohort's rows from a recipe's fits to samples of it. */
#include <string.h>

#include "model/regression.h"
#include "numeric/vector.h"

/* Gathering a row costs about as much as predicting it this many times where it lies. */
enum { GATHER_COST = 32 };

static int64_t count_listed(const cv_row_list *lists, int32_t count)
{
    int64_t listed = 0;
    for (int32_t m = 0; m < count; m++) {
        listed += lists[m].count;
    }
    return listed;
}

static calibval_status predict_gathered(cv_work *work, const cv_design *design,
                                        const cv_matrix *coefficients, const cv_row_list *lists,
                                        double *out)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    double offset[CV_TILE_ROWS];
    cv_matrix tile;
    CV_TRY(cv_matrix_create(work, CV_TILE_ROWS, design->x.columns, &tile));
    for (int32_t m = 0; m < coefficients->columns; m++) {
        for (int64_t first = 0; first < lists[m].count; first += tile.rows, out += tile.rows) {
            const cv_row *rows = lists[m].rows + first;
            tile.rows = CV_MIN(CV_TILE_ROWS, lists[m].count - first);
            for (int32_t j = 0; j < tile.columns; j++) {
                vector->gather(cv_matrix_column(&design->x, j), rows, tile.rows,
                               cv_matrix_column(&tile, j));
            }
            if (design->offset) {
                vector->gather(design->offset, rows, tile.rows, offset);
            }
            cv_matrix_apply(work, &tile, cv_matrix_column(coefficients, m),
                            design->offset ? offset : NULL, out);
        }
    }
    return CALIBVAL_OK;
}

/* Predicts every row with every model, a tile at a time, and keeps what is listed. */
static calibval_status predict_and_pick(cv_work *work, const cv_design *design,
                                        const cv_matrix *coefficients, const cv_row_list *lists,
                                        double *out)
{
    int32_t count = coefficients->columns;
    int64_t *picked;
    cv_matrix all;
    CV_NEW_ZEROED(&work->arena, picked, count);
    CV_TRY(cv_matrix_create(work, CV_TILE_ROWS, count, &all));
    for (int64_t first = 0; first < design->x.rows; first += all.rows) {
        all.rows = CV_MIN(CV_TILE_ROWS, design->x.rows - first);
        cv_matrix tile = cv_matrix_rows(&design->x, first, all.rows);
        cv_matrix_predict(work, &tile, coefficients, design->offset ? design->offset + first : NULL,
                          &all);
        double *own = out;
        for (int32_t m = 0; m < count; own += lists[m++].count) {
            const double *values = cv_matrix_column(&all, m);
            int64_t at = picked[m];
            for (; at < lists[m].count && lists[m].rows[at] < first + all.rows; at++) {
                own[at] = values[lists[m].rows[at] - first];
            }
            picked[m] = at;
        }
    }
    return CALIBVAL_OK;
}

/* As cv_regression_linear, for fits that all have `design`. */
static calibval_status predict_with(cv_work *work, const cv_design *design,
                                    const cv_trained *trained, int32_t cause,
                                    const cv_row_list *lists, const cv_matrix *out)
{
    const double *known = cv_regression_fit_of(trained)->fits[cause].linear;
    if (known && !lists && out->columns == 1) {
        memcpy(out->values, known, (size_t)out->rows * sizeof *known);
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_matrix coefficients = {design->x.columns, out->columns, design->x.columns, NULL};
    CV_NEW_ZEROED(&work->arena, coefficients.values, coefficients.rows * out->columns);
    for (int32_t m = 0; m < out->columns; m++) {
        if (trained[m].state != CV_FIT_FAILED) {
            memcpy(cv_matrix_column(&coefficients, m),
                   cv_regression_fit_of(&trained[m])->fits[cause].coefficients,
                   (size_t)coefficients.rows * sizeof(double));
        }
    }
    if (!lists) {
        cv_matrix_predict(work, &design->x, &coefficients, design->offset, out);
    } else if (GATHER_COST * count_listed(lists, out->columns) < design->x.rows * out->columns) {
        CV_TRY(predict_gathered(work, design, &coefficients, lists, out->values));
    } else {
        CV_TRY(predict_and_pick(work, design, &coefficients, lists, out->values));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

calibval_status cv_regression_linear(cv_work *work, const cv_regression *self,
                                     const cv_trained *trained, int32_t cause,
                                     const cv_row_list *lists, const cv_matrix *out)
{
    if (!self->gaps.any) {
        return predict_with(work, &self->design, trained, cause, lists, out);
    }
    cv_matrix one = {out->rows, 1, out->stride, out->values};
    for (int32_t m = 0; m < out->columns; m++) {
        CV_TRY(predict_with(work, cv_regression_fit_of(&trained[m])->design, &trained[m], cause,
                            lists ? &lists[m] : NULL, &one));
        one.values += lists ? lists[m].count : out->stride;
    }
    return CALIBVAL_OK;
}

static calibval_status predict_risks(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                     cv_row_list list, double *const *linear,
                                     cv_predictions *predictions)
{
    const cv_regression_fit *fit = cv_regression_fit_of(trained);
    const int32_t *stratum = learner->regression->stratum;
    if (list.rows) {
        CV_TRY(cv_take_codes(work, list.rows, list.count, &stratum));
    }

    /* A sample that lacks a stratum has no baseline hazard for its patients. */
    for (int64_t i = 0; stratum && fit->has_stratum && i < list.count; i++) {
        trained->state = fit->has_stratum[stratum[i]] ? trained->state : CV_FIT_FAILED;
    }
    for (int32_t h = 0; h < learner->horizons.count && trained->state != CV_FIT_FAILED; h++) {
        CV_TRY(cv_hazards_predict(work, &fit->hazards, stratum, linear, list.count,
                                  learner->horizons.items[h], &predictions[h]));
    }
    return CALIBVAL_OK;
}

calibval_status cv_regression_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                      int32_t count, const cv_row_list *lists,
                                      cv_predictions *predictions)
{
    const cv_regression *self = learner->regression;
    cv_matrix linear[CV_MAX_CAUSES] = {{0}};
    for (int32_t cause = 0; cause < self->cause_count; cause++) {
        if (lists) {
            linear[cause].columns = count;
            CV_NEW(&work->arena, linear[cause].values, count_listed(lists, count));
        } else {
            CV_TRY(cv_matrix_create(work, self->design.x.rows, count, &linear[cause]));
        }
        CV_TRY(cv_regression_linear(work, self, trained, cause, lists, &linear[cause]));
    }
    int64_t at = 0;
    for (int32_t m = 0; m < count; m++, predictions += learner->horizons.count) {
        double *own[CV_MAX_CAUSES] = {linear[0].values + at,
                                      linear[self->cause_count - 1].values + at};
        CV_TRY(predict_risks(work, learner, &trained[m], cv_learner_rows(learner, lists, m), own,
                             predictions));
        at += lists ? lists[m].count : linear[0].stride;
    }
    return CALIBVAL_OK;
}
