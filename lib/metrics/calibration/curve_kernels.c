#include "metrics/calibration/curve_passes.h"

#include "numeric/simd.h"

enum { SIZE = CV_SPLINE_SIZE };

/* Column 2 + j of cv_curve_design as multiples of the cubes above knot j and the last two. */
typedef struct spline {
    double centre;
    double factor;
    double knots[4];
    double multiples[2][3];
} spline;

static spline spline_of(const cv_curve_basis *basis)
{
    spline self = {basis->centre, basis->columns > 0 ? basis->factor : 0};
    int32_t count = basis->knot_count;
    for (int32_t j = 0; j < count - 2; j++) {
        double before_last = self.knots[2] = basis->knots[count - 2];
        double last = self.knots[3] = basis->knots[count - 1];
        double own = self.knots[j] = basis->knots[j];
        double scale = 1 / ((last - basis->knots[0]) * (last - basis->knots[0]));
        self.multiples[j][0] = scale;
        self.multiples[j][1] = -scale * (last - own) / (last - before_last);
        self.multiples[j][2] = scale * (before_last - own) / (last - before_last);
    }
    return self;
}

CV_INLINE void basis_at(const spline *self, const double *linear, int n, cv_vec *columns)
{
    cv_vec x = cv_pad((cv_load(linear, n) - self->centre) * self->factor, n, 0);
    cv_vec cubes[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        cv_vec above = cv_max(x - self->knots[k], cv_splat(0));
        cubes[k] = above * above * above;
    }
    columns[0] = cv_splat(1);
    columns[1] = x;
#pragma GCC unroll 2
    for (int j = 0; j < 2; j++) {
        const double *multiples = self->multiples[j];
        columns[2 + j] = cv_fma(cubes[3], cv_splat(multiples[2]),
                                cv_fma(cubes[2], cv_splat(multiples[1]), cubes[j] * multiples[0]));
    }
}

CV_INLINE cv_vec combination(const cv_vec *columns, const double *coefficients)
{
    cv_vec sum = cv_splat(coefficients[0]);
#pragma GCC unroll 4
    for (int k = 1; k < SIZE; k++) {
        sum = cv_fma(columns[k], cv_splat(coefficients[k]), sum);
    }
    return sum;
}

CV_INLINE cv_vec inverse_link(bool logistic, cv_vec linear)
{
    return logistic ? cv_expit_in_fit(linear) : linear;
}

static void spline_sums(const cv_sample *sample, const cv_curve_basis *basis,
                        const double *coefficients, double *gradient, double *information)
{
    const spline self = spline_of(basis);
    bool logistic = sample->outcome.type == CV_BINARY;
    cv_vec scores[SIZE] = {{0}};
    cv_vec products[SIZE][SIZE] = {{{0}}};
    cv_vec columns[CV_STRETCH / CV_LANES][SIZE]; /* the ones give way to the fitted value */
    CV_EACH_STRETCH(first, length, sample->outcome.rows, {
        CV_EACH_VECTOR(i, n, length, {
            cv_vec *x = columns[(size_t)i / CV_LANES];
            basis_at(&self, sample->linear + first + i, n, x);
            x[0] = combination(x, coefficients);
        });
        for (int64_t v = 0; logistic && v * CV_LANES < length; v++) {
            columns[v][0] = cv_expit_in_fit(columns[v][0]);
        }
        CV_EACH_VECTOR(i, n, length, {
            const cv_vec *own = columns[(size_t)i / CV_LANES];
            const cv_vec x[SIZE] = {cv_splat(1), own[1], own[2], own[3]};
            cv_vec w = cv_load_weights(sample->outcome.weight, first + i, n);
            cv_vec residual = w * (cv_load(sample->outcome.observed + first + i, n) - own[0]);
            cv_vec curvature = logistic ? w * cv_fma(-own[0], own[0], own[0]) : w;
            _Pragma("GCC unroll 4") for (int j = 0; j < SIZE; j++)
            {
                scores[j] = cv_fma(residual, x[j], scores[j]);
                _Pragma("GCC unroll 4") for (int k = j; k < SIZE; k++)
                {
                    products[j][k] = cv_fma(curvature * x[j], x[k], products[j][k]);
                }
            }
        });
    })
#pragma GCC unroll 4
    for (int j = 0; j < SIZE; j++) {
        gradient[j] = cv_total(scores[j]);
#pragma GCC unroll 4
        for (int k = j; k < SIZE; k++) {
            information[j * SIZE + k] = information[k * SIZE + j] = cv_total(products[j][k]);
        }
    }
}

static void spline_values(const cv_sample *sample, const cv_curve_basis *basis,
                          const double *coefficients, double *smooth)
{
    const spline self = spline_of(basis);
    bool logistic = sample->outcome.type == CV_BINARY;
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec x[SIZE];
        basis_at(&self, sample->linear + i, n, x);
        cv_store(smooth + i, n, inverse_link(logistic, combination(x, coefficients)));
    });
}

static void spline_project(const cv_sample *sample, const cv_curve_basis *basis,
                           const double *smooth, const double *values, double *out)
{
    const spline self = spline_of(basis);
    bool logistic = sample->outcome.type == CV_BINARY;
    cv_vec s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0};
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec x[SIZE];
        basis_at(&self, sample->linear + i, n, x);
        cv_vec q = cv_load(smooth + i, n);
        cv_vec value = cv_load(values + i, n) * (logistic ? cv_fma(-q, q, q) : cv_splat(1));
        s0 += value;
        s1 = cv_fma(value, x[1], s1);
        s2 = cv_fma(value, x[2], s2);
        s3 = cv_fma(value, x[3], s3);
    });
    out[0] = cv_total(s0);
    out[1] = cv_total(s1);
    out[2] = cv_total(s2);
    out[3] = cv_total(s3);
}

static void spline_scores(const cv_sample *sample, const cv_curve_basis *basis,
                          const double *smooth, const double *direction, double *out)
{
    const spline self = spline_of(basis);
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec x[SIZE];
        basis_at(&self, sample->linear + i, n, x);
        cv_vec residual = cv_load(sample->outcome.observed + i, n) - cv_load(smooth + i, n);
        cv_store(out + i, n, residual * combination(x, direction));
    });
}

CV_INLINE cv_vec gap_at(const cv_sample *sample, const double *smooth, cv_vec weight, int64_t i,
                        int n)
{
    cv_vec gap = cv_load(smooth + i, n) - cv_load(sample->predicted + i, n);
    return cv_select(weight > 0.0, gap, cv_splat(0));
}

static cv_gap_sums gaps(const cv_sample *sample, const double *smooth, double *out)
{
    cv_vec total = {0}, absolute = {0}, squared = {0}, greatest = {0};
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec w = cv_load_weights(sample->outcome.weight, i, n);
        cv_vec gap = cv_abs(gap_at(sample, smooth, w, i, n));
        cv_store(out + i, n, gap);
        total += w;
        absolute = cv_fma(w, gap, absolute);
        squared = cv_fma(w * gap, gap, squared);
        greatest = cv_max(gap, greatest);
    });
    cv_gap_sums sums = {cv_total(total), cv_total(absolute), cv_total(squared), 0};
    for (int lane = 0; lane < CV_LANES; lane++) {
        sums.greatest = CV_MAX(sums.greatest, greatest[lane]);
    }
    return sums;
}

static void gap_derivatives(const cv_sample *sample, const double *smooth, bool squared,
                            double factor, double *out)
{
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec w = cv_load_weights(sample->outcome.weight, i, n);
        cv_vec gap = gap_at(sample, smooth, w, i, n);
        cv_vec derivative = squared ? 2.0 * gap : cv_select(gap < 0.0, cv_splat(-1), cv_splat(1));
        cv_store(out + i, n, factor * w * derivative);
    });
}

static void add_gaps(const cv_sample *sample, const double *smooth, bool squared, double mean,
                     double factor, double *out)
{
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec gap = gap_at(sample, smooth, cv_load_weights(sample->outcome.weight, i, n), i, n);
        cv_vec own = (squared ? gap * gap : cv_abs(gap)) - mean;
        cv_store(out + i, n, cv_fma(own, cv_splat(factor), cv_load(out + i, n)));
    });
}

CV_INLINE cv_vec tricube(const cv_window *window, cv_vec offset)
{
    cv_vec distance = cv_abs(offset);
    cv_vec u = distance * window->per_radius;
    cv_vec rest = cv_fma(-u * u, u, cv_splat(1));
    cv_vec weight = cv_select(distance <= window->inner, cv_splat(1), rest * rest * rest);
    return cv_select(distance <= window->outer, weight, cv_splat(0));
}

static void local_sums(const cv_window *window, const double *x, const double *y,
                       const double *weight, int64_t count, double *sums)
{
    cv_vec totals[8] = {{0}};
    CV_EACH_VECTOR(i, n, count, {
        cv_vec offset = cv_pad(cv_load(x + i, n) - window->centre, n, 0);
        cv_vec u = offset * window->per_radius;
        cv_vec term = cv_load_weights(weight, i, n) * tricube(window, offset);
        cv_vec response = cv_load(y + i, n);
        _Pragma("GCC unroll 5") for (int power = 0; power < 5; power++)
        {
            totals[power] += term;
            if (power < 3) {
                totals[5 + power] = cv_fma(term, response, totals[5 + power]);
            }
            term *= u;
        }
    });
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++) {
        sums[k] = cv_total(totals[k]);
    }
}

static void add_local(const cv_window *window, const double *quadratic, const double *x,
                      int64_t count, double *out)
{
    const cv_window own = *window;
    cv_vec a = cv_splat(quadratic[0]), b = cv_splat(quadratic[1]), c = cv_splat(quadratic[2]);
    CV_EACH_VECTOR(i, n, count, {
        cv_vec offset = cv_load(x + i, n) - own.centre;
        cv_vec u = offset * own.per_radius;
        cv_vec value = cv_fma(cv_fma(c, u, b), u, a);
        cv_store(out + i, n, cv_fma(tricube(&own, offset), value, cv_load(out + i, n)));
    });
}

CV_DEFINE_KERNELS(cv_curve_kernels) = {spline_sums,   spline_values, spline_project,
                                       spline_scores, gaps,          gap_derivatives,
                                       add_gaps,      local_sums,    add_local};
