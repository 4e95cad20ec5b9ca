#include "fit/risk_set_kernels.h"

#include "fit/efron.h"
#include "numeric/simd.h"

/* Up to this share of the risk set failing at once, Efron's means follow from a short series. */
#define SERIES_LIMIT 0.04

/* Runs the statement as CV_EACH_VECTOR does, over a band's rows from the last to the first. */
#define EACH_VECTOR_BACKWARD(band, ...)                                                            \
    do {                                                                                           \
        const int64_t first = (band)->first_row;                                                   \
        int64_t i = (band)->end_row - ((band)->end_row - first) % CV_LANES;                        \
        if (i < (band)->end_row) {                                                                 \
            const int n = (int)((band)->end_row - i);                                              \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        for (i -= CV_LANES; i >= first; i -= CV_LANES) {                                           \
            const int n = CV_LANES;                                                                \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    } while (0)

CV_INLINE cv_bits load_codes(const uint32_t *code)
{
#if CV_LANES == 8
    return (cv_bits)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)code));
#elif CV_LANES == 4
    return (cv_bits)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)code));
#else
    return (cv_bits){code[0], code[1]};
#endif
}

/* `v` in the lanes of events, else 0. */
CV_INLINE cv_vec of_events(const uint32_t *code, cv_vec v)
{
#if CV_LANES == 8
    return _mm512_maskz_mov_pd(
        _mm512_test_epi64_mask((__m512i)load_codes(code), _mm512_set1_epi64(1)), v);
#else
    return (cv_vec)((cv_bits)v & -(load_codes(code) & 1));
#endif
}

/* Adds the lanes to `later`, and stores for each lane the sum from it to the band's end. */
CV_INLINE void sum_backward(cv_vec v, cv_vec *later, double *sums)
{
    const cv_vec zero = {0};
#if CV_LANES == 8
    v += (cv_vec)_mm512_alignr_epi64((__m512i)zero, (__m512i)v, 1);
    v += (cv_vec)_mm512_alignr_epi64((__m512i)zero, (__m512i)v, 2);
    v += (cv_vec)_mm512_alignr_epi64((__m512i)zero, (__m512i)v, 4);
#elif CV_LANES == 4
    v += __builtin_shufflevector(v, zero, 1, 4, 3, 6);
    v += __builtin_shufflevector(v, zero, 2, 2, 4, 5);
#else
    v += __builtin_shufflevector(v, zero, 1, 2);
#endif
    cv_store(sums, CV_LANES, v + *later);
    *later += cv_splat(v[0]);
}

/* Each row's value of its own step. */
CV_INLINE cv_vec at_steps(const uint32_t *code, const double *per_step)
{
#if CV_LANES == 8
    uint32_t first = code[0] >> 1;
    return _mm512_permutexvar_pd((__m512i)((load_codes(code) >> 1) - first),
                                 _mm512_loadu_pd(per_step + first));
#elif CV_LANES == 4
    return (cv_vec){per_step[code[0] >> 1], per_step[code[1] >> 1], per_step[code[2] >> 1],
                    per_step[code[3] >> 1]};
#else
    return (cv_vec){per_step[code[0] >> 1], per_step[code[1] >> 1]};
#endif
}

/* The rows that end at `end`, in a band that is cut into tiles from its start. */
static cv_band tile_before(const cv_band *band, int64_t end)
{
    return (cv_band){band->first_row + (end - 1 - band->first_row) / CV_STRETCH * CV_STRETCH, end};
}

/* A step's sums are those from its first row. Over its events alone, the next step's come off. */
static double weigh(const cv_steps *steps, const cv_band *band, double later, cv_weighing *weighing)
{
    const cv_weighing in = *weighing;
    const uint32_t *code = steps->code;
    const cv_row *first_row = steps->first_row;
    const double shift = band->shift;
    _Alignas(cv_vec) double from_row[3][CV_STRETCH];
    cv_vec at_risk = cv_splat(later);
    cv_vec failing = {0};
    cv_vec events = {0};
    cv_vec event_linear = {0};
    cv_vec widest = {0};
    double later_failing = 0;
    double later_events = 0;
    for (int64_t end = band->end_row, step = band->end_step - 1; end > band->first_row;) {
        const cv_band tile = tile_before(band, end);
        EACH_VECTOR_BACKWARD(&tile, {
            cv_vec weight = cv_load_weights(in.weight, i, n);
            cv_vec linear = cv_select(weight > 0.0, cv_load(in.linear + i, n) - shift, cv_splat(0));
            cv_vec held =
                cv_max(cv_min(linear, cv_splat(2 * CV_BAND_WIDTH)), cv_splat(-4 * CV_BAND_WIDTH));
            widest = cv_max(widest, cv_abs(held));
            event_linear = cv_fma(of_events(code + i, weight), linear, event_linear);
            cv_store(&from_row[0][i - first], CV_LANES, held);
        });
        EACH_VECTOR_BACKWARD(&tile, {
            cv_vec held = cv_load(&from_row[0][i - first], CV_LANES);
            cv_store(in.relative + i, n, cv_load_weights(in.weight, i, n) * cv_exp_in_range(held));
        });
        EACH_VECTOR_BACKWARD(&tile, {
            cv_vec relative = cv_load(in.relative + i, n);
            cv_vec event_relative = of_events(code + i, relative);
            cv_vec event_weight = of_events(code + i, cv_load_weights(in.weight, i, n));
            sum_backward(relative, &at_risk, &from_row[0][i - first]);
            sum_backward(event_relative, &failing, &from_row[1][i - first]);
            sum_backward(event_weight, &events, &from_row[2][i - first]);
        });
        for (; step >= band->first_step && first_row[step] >= tile.first_row; step--) {
            int64_t row = first_row[step] - tile.first_row;
            in.sums.at_risk[step] = from_row[0][row];
            in.sums.failing[step] = from_row[1][row] - later_failing;
            in.events[step] = from_row[2][row] - later_events;
            later_failing = from_row[1][row];
            later_events = from_row[2][row];
        }
        end = tile.first_row;
    }
    weighing->event_linear += cv_total(event_linear);
    weighing->outside |= cv_any(widest > CV_BAND_WIDTH);
    return at_risk[0];
}

static double sum(const cv_steps *steps, const cv_band *band, double later, const double *relative,
                  const double *x, cv_step_sums sums)
{
    const uint32_t *code = steps->code;
    const cv_row *first_row = steps->first_row;
    _Alignas(cv_vec) double from_row[2][CV_STRETCH];
    cv_vec at_risk = cv_splat(later);
    cv_vec failing = {0};
    double later_failing = 0;
    for (int64_t end = band->end_row, step = band->end_step - 1; end > band->first_row;) {
        const cv_band tile = tile_before(band, end);
        EACH_VECTOR_BACKWARD(&tile, {
            cv_vec value = cv_load_weights(relative, i, n) * cv_load_weights(x, i, n);
            cv_vec event_value = of_events(code + i, value);
            sum_backward(value, &at_risk, &from_row[0][i - first]);
            sum_backward(event_value, &failing, &from_row[1][i - first]);
        });
        for (; step >= band->first_step && first_row[step] >= tile.first_row; step--) {
            int64_t row = first_row[step] - tile.first_row;
            sums.at_risk[step] = from_row[0][row];
            sums.failing[step] = from_row[1][row] - later_failing;
            later_failing = from_row[1][row];
        }
        end = tile.first_row;
    }
    return at_risk[0];
}

/* One step that the series does not reach. Returns events * mean log. */
static double step_terms(double at_risk, double failing, double events, double ties, bool with_log,
                         const cv_step_terms *out, int64_t k)
{
    cv_efron_means means = cv_efron_average(at_risk, failing, ties, with_log);
    for (int power = 0; power < 2; power++) {
        out->first[power][k] = events * means.first[power];
    }
    for (int power = 0; power < 3 && out->second[0]; power++) {
        out->second[power][k] = events * means.second[power];
    }
    return events * means.log;
}

/* Efron's denominators are centre * (1 - u t), where t takes m equally spaced values about 0. The
 * means are series in u with the even moments of t. */
CV_INLINE cv_vec series_terms(cv_step_sums sums, const double *events, const double *ties,
                              int64_t k, int n, bool with_log, const cv_step_terms *out)
{
    const cv_vec zero = {0};
    const cv_vec one = cv_splat(1);
    cv_vec d = cv_max(cv_load(events + k, n), zero);
    cv_vec at_risk = cv_select(d > 0.0, cv_load(sums.at_risk + k, n), one);
    cv_vec m = ties ? cv_max(cv_load(ties + k, n), one) : one;
    cv_vec failing =
        cv_select(m > 1.0, cv_min(cv_max(cv_load(sums.failing + k, n), zero), at_risk), zero);
    cv_vec middle = (m - 1.0) * 0.5;
    cv_vec m_centre = at_risk * m - failing * middle;
    cv_vec inverse = 1.0 / m_centre;
    cv_vec u = failing * inverse;
    cv_vec uu = u * u;
    cv_vec mm = m * m;
    cv_vec t2 = (mm - 1.0) * (1.0 / 12);
    cv_vec t4 = uu * t2 * (mm * (3.0 / 20) - 7.0 / 20);                             /* by u^2 */
    cv_vec t6 = uu * uu * t2 * ((mm * (3.0 / 112) - 18.0 / 112) * mm + 31.0 / 112); /* by u^4 */

    cv_vec odd = u * (t2 + t4 + t6);
    cv_vec even = cv_fma(u, odd, one);
    cv_vec scale = d * inverse;
    cv_store(out->first[0] + k, n, scale * m * even);
    cv_store(out->first[1] + k, n, scale * cv_fma(middle, even, odd));
    if (out->second[0]) {
        cv_vec by_t0 = cv_fma(uu, 3.0 * t2 + 5.0 * t4 + 7.0 * t6, one);
        cv_vec by_t1 = u * (2.0 * t2 + 4.0 * t4 + 6.0 * t6);
        cv_vec by_t2 = t2 + 3.0 * t4 + 5.0 * t6;
        cv_vec by_f = cv_fma(middle, by_t0, by_t1);
        scale *= inverse;
        cv_store(out->second[0] + k, n, scale * mm * by_t0);
        cv_store(out->second[1] + k, n, scale * m * by_f);
        cv_store(out->second[2] + k, n, scale * cv_fma(middle, by_f + by_t1, by_t2));
    }
    cv_vec logs = zero;
    if (with_log) {
        logs = d * (cv_log(m_centre / m) - uu * (t2 * 0.5 + t4 * 0.25 + t6 * (1.0 / 6)));
    }
    cv_mask beyond = failing > SERIES_LIMIT * at_risk;
    if (cv_any(beyond)) {
        double lanes[CV_LANES];
        cv_store(lanes, CV_LANES, logs);
        for (int lane = 0; lane < n; lane++) {
            if (beyond[lane]) {
                lanes[lane] = step_terms(at_risk[lane], failing[lane], d[lane], m[lane], with_log,
                                         out, k + lane);
            }
        }
        logs = cv_load(lanes, CV_LANES);
    }
    if (out->log) {
        cv_store(out->log + k, n, logs);
    }
    return logs;
}

static double terms(cv_step_sums sums, const double *events, const double *ties, int64_t steps,
                    bool with_log, const cv_step_terms *out)
{
    cv_vec logs = {0};
    CV_EACH_VECTOR(k, n, steps, logs += series_terms(sums, events, ties, k + 1, n, with_log, out););
    return cv_total(logs);
}

static double expose(const uint32_t *code, const cv_band *band, double earlier,
                     const double *relative, const double *jump, const double *relief,
                     double *total, double *out)
{
    const int64_t step = band->first_step;
    const int64_t row = band->first_row;
    cv_vec so_far = cv_splat(earlier);
    total[0] = 0;
    CV_EACH_VECTOR(k, n, band->end_step - step, {
        cv_vec running = cv_running_total(cv_load(jump + step + k, n));
        cv_store(total + step + k, n, running + so_far);
        so_far += cv_last_lane(running);
    });
    CV_EACH_VECTOR(i, n, band->end_row - row, {
        const uint32_t *codes = code + row + i;
        cv_vec hazard = at_steps(codes, total) - of_events(codes, at_steps(codes, relief));
        cv_store(out + row + i, n, cv_load(relative + row + i, n) * cv_pad(hazard, n, 0));
    });
    return so_far[0];
}

static void residual(const uint32_t *code, const double *weight, const double *expected,
                     int64_t rows, double *out)
{
    CV_EACH_VECTOR(i, n, rows, {
        cv_vec observed = of_events(code + i, cv_load_weights(weight, i, n));
        cv_store(out + i, n, observed - cv_load(expected + i, n));
    });
}

static double count(const uint32_t *code, const double *weight, int64_t rows)
{
    cv_vec events = {0};
    CV_EACH_VECTOR(i, n, rows, events += of_events(code + i, cv_load_weights(weight, i, n)););
    return cv_total(events);
}

CV_DEFINE_KERNELS(cv_risk_set_kernels) = {weigh, sum, terms, expose, residual, count};
