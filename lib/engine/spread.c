#include "engine/spread.h"

#include <math.h>

calibval_status cv_spread_create(cv_work *work, int64_t rows, cv_spread *self)
{
    *self = (cv_spread){.rows = rows};
    CV_NEW(&work->arena, self->sums, rows);
    for (int64_t i = 0; i < rows; i++) {
        self->sums[i] = (cv_spread_row){.least = INFINITY, .greatest = -INFINITY};
    }
    return CALIBVAL_OK;
}

static void add_row(cv_spread_row *sum, cv_spread_row more)
{
    sum->moves += more.moves;
    sum->squares += more.squares;
    sum->distances += more.distances;
    sum->linear_moves += more.linear_moves;
    sum->linear_squares += more.linear_squares;
    sum->least = CV_MIN(sum->least, more.least);
    sum->greatest = CV_MAX(sum->greatest, more.greatest);
}

void cv_spread_add(cv_spread *self, const cv_sample *apparent, const cv_row *apparent_at,
                   const cv_sample *refit)
{
    for (int64_t i = 0; i < self->rows; i++) {
        int64_t at = apparent_at[refit->source ? refit->source[i] : i];
        double predicted = refit->predicted[i];
        double move = predicted - apparent->predicted[at];
        double linear_move = refit->linear[i] - apparent->linear[at];
        add_row(&self->sums[at], (cv_spread_row){move, move * move, fabs(move), linear_move,
                                                 linear_move * linear_move, predicted, predicted});
    }
    self->models++;
}

void cv_spread_merge(cv_spread *self, const cv_spread *other)
{
    for (int64_t i = 0; i < self->rows; i++) {
        add_row(&self->sums[i], other->sums[i]);
    }
    self->models += other->models;
}
