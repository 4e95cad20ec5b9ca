/* The vector type and its functions, for the files named *_kernels.c. See dispatch.h. */
#ifndef CV_NUMERIC_SIMD_H
#define CV_NUMERIC_SIMD_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(CV_KERNELS_AVX512)
#define CV_LANES 8
#define CV_DEFINE_KERNELS(type) const struct type type##_avx512
#elif defined(CV_KERNELS_AVX2)
#define CV_LANES 4
#define CV_DEFINE_KERNELS(type) const struct type type##_avx2
#else
#define CV_LANES 2
#define CV_DEFINE_KERNELS(type) const struct type type##_baseline
#endif

#if CV_LANES > 2
#include <immintrin.h>
#endif

#define CV_INLINE static inline __attribute__((always_inline))

typedef double cv_vec __attribute__((vector_size(8 * CV_LANES)));

/* What a comparison gives: -1 in a lane where it holds, else 0. */
typedef int64_t cv_mask __attribute__((vector_size(8 * CV_LANES)));
typedef uint64_t cv_bits __attribute__((vector_size(8 * CV_LANES)));

/* Runs the statement for each vector of `count` values, with `i` its first position and `n` its
 * lanes in use. The full vectors get a copy in which `n` is a constant, and the last values go
 * through the same arithmetic as the others. */
#define CV_EACH_VECTOR(i, n, count, ...)                                                           \
    do {                                                                                           \
        int64_t i = 0; /* NOLINT(bugprone-macro-parentheses): a name to declare */                 \
        for (; (i) + CV_LANES <= (count); (i) += CV_LANES) {                                       \
            const int n = CV_LANES;                                                                \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        if ((i) < (count)) {                                                                       \
            const int n = (int)((count) - (i));                                                    \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    } while (0)

/* Runs the statement for each stretch of `count` values, from `first` and of `length`. A long chain
 * of dependent operations fills the processor's queue, so a kernel is faster as a few short loops
 * over a stretch, with arrays of CV_STRETCH between them. */
#define CV_STRETCH 256
#define CV_EACH_STRETCH(first, length, count, ...)                                                 \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): names to declare */                             \
    for (int64_t first = 0, length; (first) < (count); (first) += (length)) {                      \
        (length) = (count) - (first) < CV_STRETCH ? (count) - (first) : CV_STRETCH;                \
        __VA_ARGS__                                                                                \
    }

CV_INLINE cv_vec cv_splat(double x)
{
    return x - (cv_vec){0};
}

/* The first `n` lanes; the others are 0. */
CV_INLINE cv_vec cv_load(const double *x, int n)
{
    cv_vec v = {0};
#if CV_LANES == 8
    if (n != CV_LANES) {
        return _mm512_maskz_loadu_pd((__mmask8)((1U << n) - 1), x);
    }
#endif
    memcpy(&v, x, n * sizeof(double));
    return v;
}

/* The same for counts. */
CV_INLINE cv_vec cv_load_counts(const uint8_t *counts, int n)
{
    uint64_t bytes = 0;
    memcpy(&bytes, counts, n);
#if CV_LANES == 8
    return _mm512_cvtepi64_pd(_mm512_cvtepu8_epi64(_mm_cvtsi64_si128((int64_t)bytes)));
#elif CV_LANES == 4
    return _mm256_cvtepi32_pd(_mm_cvtepu8_epi32(_mm_cvtsi32_si128((int32_t)bytes)));
#else
    return (cv_vec){counts[0], n > 1 ? counts[1] : 0};
#endif
}

CV_INLINE void cv_store(double *x, int n, cv_vec v)
{
#if CV_LANES == 8
    if (n != CV_LANES) {
        _mm512_mask_storeu_pd(x, (__mmask8)((1U << n) - 1), v);
        return;
    }
#endif
    memcpy(x, &v, n * sizeof(double));
}

CV_INLINE cv_vec cv_select(cv_mask mask, cv_vec yes, cv_vec no)
{
    return (cv_vec)((mask & (cv_mask)yes) | (~mask & (cv_mask)no));
}

/* 0, 1, 2 and so on. */
CV_INLINE cv_vec cv_lane_numbers(void)
{
    static const double numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return cv_load(numbers, CV_LANES);
}

/* `v` with the lanes from `n` on set to `fill`. */
CV_INLINE cv_vec cv_pad(cv_vec v, int n, double fill)
{
    return n == CV_LANES ? v : cv_select(cv_lane_numbers() < (double)n, v, cv_splat(fill));
}

/* Weights from position `i`, where NULL stands for ones; 0 in the lanes not in use. */
CV_INLINE cv_vec cv_load_weights(const double *weight, int64_t i, int n)
{
    return weight ? cv_load(weight + i, n) : cv_pad(cv_splat(1), n, 0);
}

/* a * b + c, fused where the instruction set can. */
CV_INLINE cv_vec cv_fma(cv_vec a, cv_vec b, cv_vec c)
{
#if CV_LANES == 8
    return _mm512_fmadd_pd(a, b, c);
#elif CV_LANES == 4
    return _mm256_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
}

CV_INLINE cv_vec cv_abs(cv_vec x)
{
    return (cv_vec)((cv_mask)x & INT64_MAX);
}

/* These two give `b` if either is NaN. */
CV_INLINE cv_vec cv_min(cv_vec a, cv_vec b)
{
#if CV_LANES == 8
    return _mm512_min_pd(a, b);
#elif CV_LANES == 4
    return _mm256_min_pd(a, b);
#else
    return cv_select(a < b, a, b);
#endif
}

CV_INLINE cv_vec cv_max(cv_vec a, cv_vec b)
{
#if CV_LANES == 8
    return _mm512_max_pd(a, b);
#elif CV_LANES == 4
    return _mm256_max_pd(a, b);
#else
    return cv_select(a > b, a, b);
#endif
}

/* 1 / x to 1 ulp, for x between 1e-300 and 1e300. Two Newton steps beat AVX-512's divider. */
CV_INLINE cv_vec cv_reciprocal(cv_vec x)
{
#if CV_LANES == 8
    cv_vec r = _mm512_rcp14_pd(x);
    r = cv_fma(r, cv_fma(-x, r, cv_splat(1)), r);
    return cv_fma(r, cv_fma(-x, r, cv_splat(1)), r);
#else
    return 1.0 / x;
#endif
}

CV_INLINE bool cv_any(cv_mask mask)
{
#if CV_LANES == 8
    return _mm512_test_epi64_mask((__m512i)mask, (__m512i)mask) != 0;
#elif CV_LANES == 4
    return _mm256_movemask_pd((__m256d)mask) != 0;
#else
    return (mask[0] | mask[1]) != 0;
#endif
}

/* The sum of the lanes. */
CV_INLINE double cv_total(cv_vec v)
{
#if CV_LANES == 8
    return _mm512_reduce_add_pd(v);
#elif CV_LANES == 4
    return (v[0] + v[2]) + (v[1] + v[3]);
#else
    return v[0] + v[1];
#endif
}

/* Each lane plus those before it. */
CV_INLINE cv_vec cv_running_total(cv_vec v)
{
    const cv_vec zero = {0};
#if CV_LANES == 8
    v += __builtin_shufflevector(zero, v, 7, 8, 9, 10, 11, 12, 13, 14);
    v += __builtin_shufflevector(zero, v, 6, 7, 8, 9, 10, 11, 12, 13);
    return v + __builtin_shufflevector(zero, v, 4, 5, 6, 7, 8, 9, 10, 11);
#elif CV_LANES == 4
    v += __builtin_shufflevector(zero, v, 3, 4, 5, 6);
    return v + __builtin_shufflevector(zero, v, 2, 3, 4, 5);
#else
    return v + __builtin_shufflevector(zero, v, 1, 2);
#endif
}

/* The last lane in every lane. */
CV_INLINE cv_vec cv_last_lane(cv_vec v)
{
#if CV_LANES == 8
    return __builtin_shufflevector(v, v, 7, 7, 7, 7, 7, 7, 7, 7);
#elif CV_LANES == 4
    return __builtin_shufflevector(v, v, 3, 3, 3, 3);
#else
    return __builtin_shufflevector(v, v, 1, 1);
#endif
}

#define CV_LN2_HIGH 0x1.62e42fee00000p-1
#define CV_LN2_LOW 0x1.a39ef35793c76p-33
#define CV_ROUNDER 0x1.8p52 /* adding it leaves the nearest whole number in the low bits */

/* x = k log 2 + rest, with k whole. Adding `power` to a number's bits multiplies it by 2^k. */
CV_INLINE cv_vec cv_exp_reduce(cv_vec x, cv_bits *power)
{
    cv_vec shifted = cv_fma(x, cv_splat(M_LOG2E), cv_splat(CV_ROUNDER));
    cv_vec k = shifted - CV_ROUNDER;
    *power = (cv_bits)shifted << 52;
    return cv_fma(k, cv_splat(-CV_LN2_LOW), cv_fma(k, cv_splat(-CV_LN2_HIGH), x));
}

/* exp(x) to 2 ulp for x from -708 to 709: 2^k times a polynomial in the rest. With AVX-512, k
 * moves in sixteenths, read from a table in two registers, which halves the polynomial. */
CV_INLINE cv_vec cv_exp_in_range(cv_vec x)
{
#if CV_LANES == 8
    const cv_vec low = {0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0,
                        0x1.2387a6e756238p+0, 0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0,
                        0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0};
    const cv_vec high = {0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0,
                         0x1.9c49182a3f090p+0, 0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0,
                         0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0};
    cv_vec shifted = cv_fma(x, cv_splat(M_LOG2E), cv_splat(CV_ROUNDER / 16));
    cv_vec k = shifted - CV_ROUNDER / 16;
    cv_vec r = cv_fma(k, cv_splat(-CV_LN2_LOW), cv_fma(k, cv_splat(-CV_LN2_HIGH), x));
    cv_vec base = _mm512_permutex2var_pd(low, (__m512i)shifted, high);
    cv_vec p = cv_fma(r, cv_splat(1.0 / 5040), cv_splat(1.0 / 720));
    p = cv_fma(p, r, cv_splat(1.0 / 120));
    p = cv_fma(p, r, cv_splat(1.0 / 24));
    p = cv_fma(p, r, cv_splat(1.0 / 6));
    p = cv_fma(p, r, cv_splat(0.5));
    p = cv_fma(p, r, cv_splat(1));
    return _mm512_scalef_pd(cv_fma(p, base * r, base), k);
#else
    static const double terms[2][6] = {
        {1.0 / 479001600, 1.0 / 3628800, 1.0 / 40320, 1.0 / 720, 1.0 / 24, 0.5},
        {1.0 / 6227020800, 1.0 / 39916800, 1.0 / 362880, 1.0 / 5040, 1.0 / 120, 1.0 / 6}};
    cv_bits power;
    cv_vec r = cv_exp_reduce(x, &power);
    cv_vec z = r * r;
    cv_vec even = cv_splat(terms[0][0]); /* two chains, which the processor runs side by side */
    cv_vec odd = cv_splat(terms[1][0]);
#pragma GCC unroll 5
    for (int i = 1; i < 6; i++) {
        even = cv_fma(even, z, cv_splat(terms[0][i]));
        odd = cv_fma(odd, z, cv_splat(terms[1][i]));
    }
    return (cv_vec)((cv_bits)(1.0 + cv_fma(cv_fma(odd, r, even), z, r)) + power);
#endif
}

/* exp(x) as above / below, in the same range. The logistic function divides anyway, and Pade's
 * fraction of degree 6 is half the work of the polynomial. */
typedef struct cv_fraction {
    cv_vec above;
    cv_vec below;
} cv_fraction;

CV_INLINE cv_fraction cv_exp_fraction(cv_vec x)
{
#if CV_LANES == 8
    return (cv_fraction){cv_exp_in_range(x), cv_splat(1)};
#else
    cv_bits power;
    cv_vec r = cv_exp_reduce(x, &power);
    cv_vec z = r * r;
    cv_vec even = cv_fma(z, cv_splat(1.0 / 665280), cv_splat(1.0 / 792));
    even = cv_fma(cv_fma(even, z, cv_splat(5.0 / 44)), z, cv_splat(1));
    cv_vec odd = cv_fma(cv_fma(z, cv_splat(1.0 / 15840), cv_splat(1.0 / 66)), z, cv_splat(0.5));
    return (cv_fraction){(cv_vec)((cv_bits)cv_fma(odd, r, even) + power), cv_fma(-odd, r, even)};
#endif
}

/* exp(x) for any x. What would be subnormal is 0. */
CV_INLINE cv_vec cv_exp(cv_vec x)
{
    cv_vec e = cv_exp_in_range(cv_min(cv_splat(709), cv_max(cv_splat(-708), x)));
    e = cv_select(x < -708.0, cv_splat(0), e);
    e = cv_select(x > 709.0, cv_splat(INFINITY), e);
    return cv_select(x != x, x, e); /* NOLINT(misc-redundant-expression): true of NaN */
}

/* exp(-|x|), from which the logistic functions follow without overflow. At least exp(-708). */
CV_INLINE cv_fraction cv_exp_minus_abs(cv_vec x)
{
    return cv_exp_fraction(cv_max(cv_splat(-708), (cv_vec)((cv_mask)x | INT64_MIN)));
}

CV_INLINE cv_vec cv_expit_vector(cv_vec x)
{
    cv_fraction e = cv_exp_minus_abs(x);
    cv_vec p = cv_select(x >= 0.0, e.below, e.above) / (e.above + e.below);
    /* NOLINTNEXTLINE(misc-redundant-expression): true of NaN */
    return cv_select(x != x, x, (cv_vec)((cv_mask)p & (x >= -708.0)));
}

/* The same within a fit, where x is not NaN and exp(-600) is as good as 0. */
CV_INLINE cv_vec cv_expit_in_fit(cv_vec x)
{
    cv_fraction e = cv_exp_fraction(cv_min(cv_max(x, cv_splat(-600)), cv_splat(600)));
    return e.above / (e.above + e.below);
}

/* log(x) to 2 ulp for positive, finite, normal x: with x = 2^k (1 + f) and s = f / (2 + f),
 * log(1 + f) = 2 atanh(s). */
CV_INLINE cv_vec cv_log_in_range(cv_vec x)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcdULL;
    cv_bits moved = (cv_bits)x + (0x3ff0000000000000ULL - root_half);
    cv_vec k = (cv_vec)((moved >> 52) | (cv_bits)cv_splat(0x1p52)) - (0x1p52 + 1023);
    cv_vec f = (cv_vec)((moved & 0x000fffffffffffffULL) + root_half) - 1.0;
    cv_vec s = f / (2.0 + f);
    cv_vec z = s * s;
    cv_vec zz = z * z;
    cv_vec high = cv_splat(2.0 / 21);
    cv_vec low = cv_splat(2.0 / 19);
#pragma GCC unroll 4
    for (int odd = 17; odd >= 5; odd -= 4) {
        high = cv_fma(high, zz, cv_splat(2.0 / odd));
        low = cv_fma(low, zz, cv_splat(2.0 / (odd - 2)));
    }
    cv_vec p = cv_fma(high, z, low);
    cv_vec rest = cv_fma(s, cv_fma(p, z, -f), k * CV_LN2_LOW);
    return cv_fma(k, cv_splat(CV_LN2_HIGH), f + rest);
}

CV_INLINE cv_vec cv_log(cv_vec x)
{
    if (__builtin_expect(cv_any(~((x >= 0x1p-1022) & (x < INFINITY))), 0)) {
        cv_mask tiny = x < 0x1p-1022;
        cv_vec y = cv_log_in_range(cv_select(tiny, x * 0x1p54, x)) -
                   cv_select(tiny, cv_splat(54 * M_LN2), cv_splat(0));
        y = cv_select(x == 0.0, cv_splat(-INFINITY), y);
        y = cv_select(x == INFINITY, x, y);
        return cv_select(x >= 0.0, y, cv_splat(NAN));
    }
    return cv_log_in_range(x);
}

/* log(1 + x), which keeps the digits that 1 + x rounds away. */
CV_INLINE cv_vec cv_log1p(cv_vec x)
{
    cv_vec u = 1.0 + x;
    cv_vec lost = cv_select((u > 0.0) & (u < INFINITY), (x - (u - 1.0)) / u, cv_splat(0));
    return cv_log(u) + lost;
}

/* Lanes that add up to the sum of weight * log(x), for a stretch of x between 1/2 and 1. Counts
 * below 8, as resamples have, take three logarithms in all: one product per bit of the count. */
CV_INLINE cv_vec cv_weighted_logs(const cv_vec *x, const double *weight, int64_t length)
{
    cv_vec products[3] = {cv_splat(1), cv_splat(1), cv_splat(1)};
    cv_mask other = {0};
    CV_EACH_VECTOR(i, n, length, {
        cv_vec w = cv_load_weights(weight, i, n);
        cv_vec whole = w + 0x1p52;
        other |= cv_min(whole - 0x1p52, cv_splat(7)) != w;
        _Pragma("GCC unroll 3") for (int bit = 0; bit < 3; bit++)
        {
            cv_mask set = (cv_mask)((cv_bits)whole << (63 - bit)) < 0;
            products[bit] *= cv_select(set, x[(size_t)i / CV_LANES], cv_splat(1));
        }
    });
    if (!cv_any(other)) {
        return cv_log_in_range(products[0]) +
               2.0 * cv_log_in_range(products[1] * products[2] * products[2]);
    }
    cv_vec sum = {0};
    CV_EACH_VECTOR(i, n, length, {
        sum = cv_fma(cv_load_weights(weight, i, n), cv_log_in_range(x[(size_t)i / CV_LANES]), sum);
    });
    return sum;
}

#endif
