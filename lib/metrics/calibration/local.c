/* Both smoothers fit a tricube-weighted polynomial at a few vertices and interpolate between them,
 * so their time is linear in the rows. A weight of k acts as k copies. */
#include "metrics/calibration/local.h"

#include <math.h>
#include <string.h>

#include "metrics/calibration/curve_passes.h"
#include "metrics/calibration/vertices.h"
#include "numeric/vector.h"

/* The fit at a vertex. Its height and slope are sums over the rows of weight * y * tricube * a
 * quadratic, whose coefficients are kept for the errors. */
typedef struct vertex {
    cv_window window;
    int64_t from;
    int64_t to;
    double fitted[2];
    double quadratic[2][3];
} vertex;

typedef struct smoother {
    bool loess;
    cv_points points;
    const cv_row *rows; /* each point's row in the sample */
    int64_t sample_rows;
    vertex *vertices;
    int32_t vertex_count;
    double *residual;
} smoother;

/* The rows that have weight, by ascending prediction. */
static calibval_status collect_points(cv_work *work, const cv_sample *sample,
                                      const double *response, smoother *self)
{
    int64_t rows = sample->outcome.rows;
    double *x, *y, *weight = NULL, *through = NULL;
    cv_row *kept;
    CV_NEW(&work->arena, x, rows);
    CV_NEW(&work->arena, y, rows);
    CV_NEW(&work->arena, kept, rows);
    if (sample->outcome.weight) {
        CV_NEW(&work->arena, weight, rows);
        CV_NEW(&work->arena, through, rows);
    }
    int64_t count = 0;
    double total = 0;
    for (int64_t position = 0; position < rows; position++) {
        int64_t row = cv_sample_ranked(sample, position);
        double own = cv_sample_weight(sample, row);
        total += own;
        x[count] = sample->predicted[row];
        y[count] = response[row];
        kept[count] = (cv_row)row;
        if (weight) {
            weight[count] = own;
            through[count] = total;
        }
        count += own > 0;
    }
    self->points = (cv_points){count, x, y, weight, through, total};
    self->rows = kept;
    self->sample_rows = rows;
    return CALIBVAL_OK;
}

static void sum_window(const cv_work *work, const cv_points *points, vertex *at, double *sums)
{
    cv_curve_kernels_for(work)->local_sums(&at->window, points->x + at->from, points->y + at->from,
                                           points->weight ? points->weight + at->from : NULL,
                                           at->to - at->from, sums);
}

/* Lowess: a line through the nearest two thirds. Loess: a quadratic through three quarters. */
static void fit_vertex(const cv_work *work, const smoother *self, double centre, vertex *at)
{
    const cv_points *points = &self->points;
    double neighbours = floor(points->total * (self->loess ? 0.75 : 2.0 / 3) + 1e-7);
    double radius = cv_points_radius(points, centre, fmin(fmax(neighbours, 2), points->total));
    *at = (vertex){.window = {centre, radius > 0 ? 1 / radius : 0, self->loess ? 0 : 0.001 * radius,
                              self->loess ? radius : 0.999 * radius}};
    cv_points_within(points, centre, radius, &at->from, &at->to);
    double sums[8];
    sum_window(work, points, at, sums);
    if (!(sums[0] > 1e-30)) { /* every neighbour is on the window's edge */
        at->window.inner = at->window.outer = radius;
        sum_window(work, points, at, sums);
    }
    /* As in R, lowess fits no slope to neighbours that span under a thousandth of the range. */
    double spread = radius * sqrt(fmax(sums[2] / sums[0] - pow(sums[1] / sums[0], 2), 0));
    double range = points->x[points->count - 1] - points->x[0];
    bool aliased[3] = {false, !self->loess && spread <= 0.001 * range, !self->loess};
    double factor[9];
    double inverse[9];
    for (int k = 0; k < 9; k++) {
        factor[k] = sums[k / 3 + k % 3];
    }
    cv_cholesky_factor(factor, 3, aliased);
    cv_cholesky_invert(factor, 3, aliased, inverse);
    for (int part = 0; part < 2; part++) {
        for (int k = 0; k < 3; k++) {
            at->quadratic[part][k] = inverse[3 * part + k] * (part ? at->window.per_radius : 1);
            at->fitted[part] += at->quadratic[part][k] * sums[5 + k];
        }
    }
}

/* The curve at x is shares[2 v + part] times the height and slope at two neighbouring vertices:
 * linear for lowess, Hermite's cubic for loess. Moves `*left` up to the first of the two. */
static inline void interpolate(const smoother *self, double x, int32_t *left, double *shares)
{
    while (*left + 2 < self->vertex_count && self->vertices[*left + 1].window.centre < x) {
        ++*left;
    }
    double start = self->vertices[*left].window.centre;
    double width = self->vertices[*left + 1].window.centre - start;
    double u = width > 0 ? (x - start) / width : 0;
    shares[2] = self->loess ? u * u * (3 - 2 * u) : u;
    shares[0] = 1 - shares[2];
    shares[1] = self->loess ? u * (1 - u) * (1 - u) * width : 0;
    shares[3] = self->loess ? u * u * (u - 1) * width : 0;
}

static inline double blend(const vertex *left, const double *shares)
{
    return shares[0] * left[0].fitted[0] + shares[1] * left[0].fitted[1] +
           shares[2] * left[1].fitted[0] + shares[3] * left[1].fitted[1];
}

/* The influence of each point on a combination of the heights and slopes of some vertices. */
static void combination_influence(const cv_work *work, const smoother *self, int32_t first,
                                  int32_t count, const double *shares, double *influence)
{
    memset(influence, 0, self->points.count * sizeof *influence);
    for (int64_t v = 0; v < count; v++) {
        const vertex *at = &self->vertices[first + v];
        double quadratic[3];
        for (int k = 0; k < 3; k++) {
            quadratic[k] =
                shares[2 * v] * at->quadratic[0][k] + shares[2 * v + 1] * at->quadratic[1][k];
        }
        cv_curve_kernels_for(work)->add_local(&at->window, quadratic, self->points.x + at->from,
                                              at->to - at->from, influence + at->from);
    }
    cv_vector_kernels_for(work)->multiply(influence, self->residual, self->points.count, influence);
}

static calibval_status propagate(const void *context, cv_work *work, double *values)
{
    const smoother *self = context;
    double *totals;
    double *influence;
    CV_NEW_ZEROED(&work->arena, totals, 2 * self->vertex_count);
    CV_NEW(&work->arena, influence, self->points.count);
    int32_t left = 0;
    for (int64_t i = 0; i < self->points.count; i++) {
        double shares[4];
        interpolate(self, self->points.x[i], &left, shares);
        for (int k = 0; k < 4; k++) {
            totals[2 * left + k] += values[self->rows[i]] * shares[k];
        }
    }
    combination_influence(work, self, 0, self->vertex_count, totals, influence);
    memset(values, 0, self->sample_rows * sizeof *values);
    for (int64_t i = 0; i < self->points.count; i++) {
        values[self->rows[i]] = influence[i];
    }
    return CALIBVAL_OK;
}

static calibval_status outcome_of_points(cv_work *work, const cv_sample *sample,
                                         const smoother *self, cv_outcome *outcome)
{
    *outcome = sample->outcome;
    outcome->rows = self->points.count;
    outcome->weight = self->points.weight;
    if (outcome->cluster) {
        int32_t *cluster;
        CV_NEW(&work->arena, cluster, outcome->rows);
        for (int64_t i = 0; i < outcome->rows; i++) {
            cluster[i] = outcome->cluster[self->rows[i]];
        }
        outcome->cluster = cluster;
    }
    return CALIBVAL_OK;
}

static calibval_status read_grid(cv_work *work, const cv_sample *sample, const smoother *self,
                                 cv_evaluation *evaluation)
{
    const cv_request *request = evaluation->request;
    const cv_points *points = &self->points;
    cv_outcome outcome;
    double *influence = NULL;
    if (request->errors && request->grid.count > 0) {
        CV_TRY(outcome_of_points(work, sample, self, &outcome));
        CV_NEW(&work->arena, influence, points->count);
    }
    int32_t left = 0;
    for (int32_t g = 0; g < request->grid.count; g++) {
        double x = request->grid.items[g];
        cv_estimate *point = &evaluation->curve[g];
        if (x < points->x[0] || x > points->x[points->count - 1]) {
            *point = cv_estimate_withheld("outside the range of the predictions");
            continue;
        }
        double shares[4];
        interpolate(self, x, &left, shares);
        *point = cv_estimate_of(blend(self->vertices + left, shares));
        if (influence) {
            double se;
            double degrees;
            CV_TRY(cv_work_poll(work));
            combination_influence(work, self, left, 2, shares, influence);
            CV_TRY(cv_influence_error(work, &outcome, influence, &se, &degrees));
            cv_estimate_set_error(point, se, degrees, CV_ON_PLAIN, NAN, request->level);
        }
        if (sample->outcome.type != CV_CONTINUOUS && !isnan(point->se)) {
            point->lower = fmax(point->lower, fmin(point->estimate, 0));
            point->upper = fmin(point->upper, fmax(point->estimate, 1));
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_local_curve(cv_work *work, const cv_sample *sample, const double *response,
                               cv_evaluation *evaluation)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    smoother self = {.loess = evaluation->request->smoother == CV_SMOOTHER_LOESS};
    CV_TRY(collect_points(work, sample, response, &self));
    double centres[CV_VERTEX_LIMIT];
    self.vertex_count =
        (self.loess ? cv_loess_vertices : cv_lowess_vertices)(&self.points, centres);
    CV_NEW(&work->arena, self.vertices, self.vertex_count);
    for (int32_t v = 0; v < self.vertex_count; v++) {
        fit_vertex(work, &self, centres[v], &self.vertices[v]);
        CV_TRY(cv_work_poll(work));
    }
    double *smooth;
    CV_NEW_ZEROED(&work->arena, smooth, sample->outcome.rows);
    CV_NEW(&work->arena, self.residual, self.points.count);
    int32_t left = 0;
    for (int64_t i = 0; i < self.points.count; i++) {
        double shares[4];
        interpolate(&self, self.points.x[i], &left, shares);
        smooth[self.rows[i]] = blend(self.vertices + left, shares);
        self.residual[i] = self.points.y[i] - smooth[self.rows[i]];
    }
    cv_curve_response moves = {propagate, &self};
    CV_TRY(cv_curve_distances(work, sample, smooth, &moves, evaluation));
    CV_TRY(read_grid(work, sample, &self, evaluation));
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
