/* Where lowess and loess fit, and which points are near. */
#ifndef CV_METRICS_CALIBRATION_VERTICES_H
#define CV_METRICS_CALIBRATION_VERTICES_H

#include <stdint.h>

/* At least one point, by ascending x, each with some weight. */
typedef struct cv_points {
    int64_t count;
    const double *x;
    const double *y;
    const double *weight;  /* NULL for ones */
    const double *through; /* the running total of the weights; NULL with them */
    double total;
} cv_points;

/* The points from `*from` up to `*to` are those within `radius` of `centre`. */
void cv_points_within(const cv_points *points, double centre, double radius, int64_t *from,
                      int64_t *to);

/* The least radius around `centre` that holds a weight of `neighbours`. */
double cv_points_radius(const cv_points *points, double centre, double neighbours);

enum { CV_VERTEX_LIMIT = 256 };

/* Each writes at least two ascending vertices that span the points, and returns how many. They are
 * those of R's functions of the same names, with their defaults. */
int32_t cv_lowess_vertices(const cv_points *points, double *vertices);
int32_t cv_loess_vertices(const cv_points *points, double *vertices);

#endif
