#include "metrics/calibration/vertices.h"

#include <math.h>
#include <stdbool.h>

/* How many of the ascending values have value - centre below `bound`, or at it if `inclusive`. */
static int64_t count_under(const double *values, int64_t count, double centre, double bound,
                           bool inclusive)
{
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        double offset = values[middle] - centre;
        if (offset < bound || (inclusive && offset == bound)) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static double weight_before(const cv_points *points, int64_t point)
{
    return !points->through ? (double)point : point > 0 ? points->through[point - 1] : 0;
}

void cv_points_within(const cv_points *points, double centre, double radius, int64_t *from,
                      int64_t *to)
{
    *from = count_under(points->x, points->count, centre, -radius, false);
    *to = count_under(points->x, points->count, centre, radius, true);
}

/* The radius is the distance to some point, and on each side the weight held grows with it. */
double cv_points_radius(const cv_points *points, double centre, double neighbours)
{
    int64_t split = count_under(points->x, points->count, centre, 0, false);
    double best = fmax(centre - points->x[0], points->x[points->count - 1] - centre);
    for (int right = 0; right <= 1; right++) {
        int64_t low = 0;
        int64_t high = right ? points->count - split : split;
        while (low < high) {
            int64_t middle = low + (high - low) / 2;
            double radius = fabs(points->x[right ? split + middle : split - 1 - middle] - centre);
            int64_t from;
            int64_t to;
            cv_points_within(points, centre, radius, &from, &to);
            if (weight_before(points, to) - weight_before(points, from) >= neighbours) {
                best = fmin(best, radius);
                high = middle;
            } else {
                low = middle + 1;
            }
        }
    }
    return best;
}

/* Each vertex is the furthest point within a hundredth of the range from the last, or else the
 * next point. Two steps pass that hundredth, so there are at most about 200. */
int32_t cv_lowess_vertices(const cv_points *points, double *vertices)
{
    const double *x = points->x;
    double greatest = x[points->count - 1];
    double delta = 0.01 * (greatest - x[0]);
    int32_t count = 1;
    vertices[0] = x[0];
    while (count + 1 < CV_VERTEX_LIMIT) {
        double last = vertices[count - 1];
        int64_t beyond = count_under(x, points->count, 0, last + delta, true);
        if (beyond == points->count) {
            break;
        }
        double next = x[beyond - 1] > last ? x[beyond - 1] : x[beyond];
        if (next == greatest) {
            break;
        }
        vertices[count++] = next;
    }
    vertices[count] = greatest;
    return count + 1;
}

/* The x of the copy at `position`, from 1. */
static double copy_at(const cv_points *points, double position)
{
    int64_t point = points->through
                        ? count_under(points->through, points->count, 0, position - 0.5, false)
                        : (int64_t)position - 1;
    return points->x[point < points->count ? point : points->count - 1];
}

/* The copies from `first` to `last`, between two vertices. */
typedef struct cell {
    double first;
    double last;
    double low;
    double high;
} cell;

/* The last copy of a cell's lower half: the middle one, moved to the nearest end of its run of
 * ties if that is inside the cell. */
static double split_position(const cv_points *points, const cell *self)
{
    double middle = floor((self->first + self->last) / 2);
    int64_t from;
    int64_t to;
    cv_points_within(points, copy_at(points, middle), 0, &from, &to);
    double up = round(weight_before(points, to)) - middle;
    double down = middle - round(weight_before(points, from));
    double offset = up <= down ? up : -down;
    double reach = fabs(offset);
    bool inside = middle + 1 + reach <= self->last && middle - reach > self->first;
    return inside ? middle + offset : middle;
}

/* Halves the range at medians until no cell holds over 15% of the points. */
int32_t cv_loess_vertices(const cv_points *points, double *vertices)
{
    double least = points->x[0];
    double greatest = points->x[points->count - 1];
    double margin =
        0.005 * fmax(greatest - least, 1e-10 * fmax(fabs(least), fabs(greatest)) + 1e-30);
    double most = floor(points->total * 0.75 * 0.2);
    cell pending[CV_VERTEX_LIMIT] = {{1, round(points->total), least - margin, greatest + margin}};
    int32_t waiting = 1;
    int32_t count = 1;
    vertices[0] = least - margin;
    while (waiting > 0) {
        cell self = pending[--waiting];
        if (self.last - self.first + 1 > fmax(most, 1) && count + waiting + 2 <= CV_VERTEX_LIMIT) {
            double position = split_position(points, &self);
            double cut = copy_at(points, position);
            if (cut != self.low && cut != self.high) {
                pending[waiting++] = (cell){position + 1, self.last, cut, self.high};
                pending[waiting++] = (cell){self.first, position, self.low, cut};
                continue;
            }
        }
        vertices[count++] = self.high;
    }
    return count;
}
