#include "numeric/spline.h"

/* (x - t_j)+^3 less the two multiples of the last knots' cubes that make it linear past them. */
typedef struct basis {
    double knots[3];
    double multiples[2];
    double scale; /* applied before cubing, so that large or small units do not overflow */
    double span;
} basis;

static basis basis_of(const double *knots, int32_t knot_count, int32_t index)
{
    double own = knots[index];
    double before_last = knots[knot_count - 2];
    double last = knots[knot_count - 1];
    double span = last - knots[0];
    return (basis){
        {own, before_last, last},
        {(last - own) / (last - before_last), (before_last - own) / (last - before_last)},
        1 / span,
        span};
}

static inline double cube_above(const basis *self, int knot, double x)
{
    double above = (x - self->knots[knot]) * self->scale;
    above = above < 0 ? 0 : above;
    return above * above * above;
}

static inline double basis_at(const basis *self, double x)
{
    return self->span * (cube_above(self, 0, x) - self->multiples[0] * cube_above(self, 1, x) +
                         self->multiples[1] * cube_above(self, 2, x));
}

double cv_spline_value(const double *knots, int32_t knot_count, int32_t index, double x)
{
    basis function = basis_of(knots, knot_count, index);
    return basis_at(&function, x);
}

void cv_spline_column(const double *knots, int32_t knot_count, int32_t index, const double *x,
                      int64_t count, double *out)
{
    basis function = basis_of(knots, knot_count, index);
    for (int64_t i = 0; i < count; i++) {
        out[i] = basis_at(&function, x[i]);
    }
}
