#include "numeric/vector.h"

#include "numeric/simd.h"

#define DEFINE_MAP(name, expression)                                                               \
    static void name(const double *values, int64_t count, double *out)                             \
    {                                                                                              \
        CV_EACH_VECTOR(i, n, count, {                                                              \
            cv_vec x = cv_pad(cv_load(values + i, n), n, 0.5);                                     \
            cv_store(out + i, n, expression);                                                      \
        });                                                                                        \
    }

/* 1 - exp(-h). Below 0.01, where that cancels, the series is exact to rounding. */
CV_INLINE cv_vec risk_from_hazard(cv_vec h)
{
    cv_vec series = cv_splat(1);
#pragma GCC unroll 6
    for (int k = 7; k >= 2; k--) {
        series = cv_fma(h * (-1.0 / k), series, cv_splat(1));
    }
    return cv_select(h < 0.01, h * series, 1.0 - cv_exp(-h));
}

DEFINE_MAP(map_exp, cv_exp(x))
DEFINE_MAP(map_log, cv_log(x))
DEFINE_MAP(map_expit, cv_expit_vector(x))
DEFINE_MAP(map_logit, cv_log(x / (1.0 - x)))
DEFINE_MAP(map_cloglog, cv_log(0.0 - cv_log1p(-x)))
DEFINE_MAP(map_inverse_cloglog, risk_from_hazard(cv_exp(x)))

/* Four running sums hide the latency of addition. NULL factors are ones. */
CV_INLINE double sum_of_products(const double *x, const double *y, const double *z, int64_t count)
{
    cv_vec sums[4] = {{0}};
    int64_t at = 0;
    for (; at + 4 * CV_LANES <= count; at += 4 * CV_LANES) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            int64_t i = at + k * CV_LANES;
            cv_vec term = cv_load(x + i, CV_LANES);
            term = z ? term * cv_load(z + i, CV_LANES) : term;
            sums[k] = y ? cv_fma(term, cv_load(y + i, CV_LANES), sums[k]) : sums[k] + term;
        }
    }
    CV_EACH_VECTOR(i, n, count - at, {
        sums[0] +=
            cv_load(x + at + i, n) * cv_load_weights(z, at + i, n) * cv_load_weights(y, at + i, n);
    });
    return cv_total((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double sum(const double *x, const double *weight, int64_t count)
{
    return weight ? sum_of_products(x, weight, NULL, count) : sum_of_products(x, NULL, NULL, count);
}

static double dot(const double *x, const double *y, const double *weight, int64_t count)
{
    return weight ? sum_of_products(x, y, weight, count) : sum(x, y, count);
}

static void add_scaled(double a, const double *x, int64_t count, double *y)
{
    CV_EACH_VECTOR(i, n, count, {
        cv_store(y + i, n, cv_fma(cv_splat(a), cv_load(x + i, n), cv_load(y + i, n)));
    });
}

static void multiply(const double *x, const double *y, int64_t count, double *out)
{
    CV_EACH_VECTOR(i, n, count, { cv_store(out + i, n, cv_load(x + i, n) * cv_load(y + i, n)); });
}

static void rescale(const double *x, int64_t count, double centre, double factor, double *out)
{
    CV_EACH_VECTOR(i, n, count, { cv_store(out + i, n, (cv_load(x + i, n) - centre) * factor); });
}

CV_INLINE void lane_range(cv_vec low, cv_vec high, double *least, double *greatest)
{
    *least = low[0];
    *greatest = high[0];
    for (int lane = 1; lane < CV_LANES; lane++) {
        *least = CV_MIN(*least, low[lane]);
        *greatest = CV_MAX(*greatest, high[lane]);
    }
}

static bool range(const double *x, int64_t count, double *least, double *greatest)
{
    cv_vec low = cv_splat(INFINITY);
    cv_vec high = cv_splat(-INFINITY);
    cv_bits not_finite = {0};
    CV_EACH_VECTOR(i, n, count, {
        cv_vec v = cv_pad(cv_load(x + i, n), n, x[0]);
        low = cv_min(v, low);
        high = cv_max(v, high);
        not_finite |= (cv_bits)(v * 0.0) << 1;
    });
    lane_range(low, high, least, greatest);
    return !cv_any(not_finite != 0);
}

CV_INLINE cv_moments moments_of(const double *x, const double *weight, int64_t count, double centre,
                                double factor)
{
    cv_vec low = cv_splat(INFINITY);
    cv_vec high = cv_splat(-INFINITY);
    cv_vec sums = {0};
    cv_vec squares = {0};
    CV_EACH_VECTOR(i, n, count, {
        cv_vec v = cv_pad(cv_load(x + i, n), n, x[0]);
        cv_vec scaled = (v - centre) * factor;
        cv_vec weighted = scaled * cv_load_weights(weight, i, n);
        low = cv_min(v, low);
        high = cv_max(v, high);
        sums += weighted;
        squares = cv_fma(weighted, scaled, squares);
    });
    cv_moments found = {.sum = cv_total(sums), .squares = cv_total(squares)};
    lane_range(low, high, &found.least, &found.greatest);
    return found;
}

static cv_moments moments(const double *x, const double *weight, int64_t count, double centre,
                          double factor)
{
    return weight ? moments_of(x, weight, count, centre, factor)
                  : moments_of(x, NULL, count, centre, factor);
}

static void gather(const double *x, const cv_row *rows, int64_t count, double *out)
{
    int64_t i = 0;
#if CV_LANES == 8
    for (; i + CV_LANES <= count; i += CV_LANES) {
        __m256i at = _mm256_loadu_si256((const __m256i *)(rows + i));
        cv_store(out + i, CV_LANES, _mm512_mask_i32gather_pd(cv_splat(0), 0xff, at, x, 8));
    }
#endif
#pragma GCC unroll 8
    for (; i < count; i++) {
        out[i] = x[rows[i]];
    }
}

static void gather_bytes(const uint8_t *x, const cv_row *rows, int64_t count, uint8_t *out)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        out[i] = x[rows[i]];
    }
}

static void widen(const uint8_t *counts, const double *scale, int64_t count, double *out)
{
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i + CV_LANES <= count; i += CV_LANES) {
        cv_vec v = cv_load_counts(counts + i, CV_LANES);
        cv_store(out + i, CV_LANES, scale ? v * cv_load(scale + i, CV_LANES) : v);
    }
    for (; i < count; i++) {
        out[i] = counts[i] * (scale ? scale[i] : 1);
    }
}

CV_DEFINE_KERNELS(cv_vector_kernels) = {
    .exp = map_exp,
    .log = map_log,
    .expit = map_expit,
    .logit = map_logit,
    .cloglog = map_cloglog,
    .inverse_cloglog = map_inverse_cloglog,
    .sum = sum,
    .dot = dot,
    .add_scaled = add_scaled,
    .multiply = multiply,
    .rescale = rescale,
    .range = range,
    .moments = moments,
    .gather = gather,
    .gather_bytes = gather_bytes,
    .widen = widen,
};
