#include "metrics/passes.h"

#include "numeric/simd.h"

CV_INLINE cv_vec logit_against(cv_vec y, cv_vec linear)
{
    return cv_max(cv_select(y > 0.0, -linear, linear), cv_splat(0));
}

/* -log of the risk given to what happened. The greater of p and 1 - p is never rounded to 0, and
 * the other is that times exp(-|linear|). */
CV_INLINE cv_vec loss_of(cv_vec y, cv_vec p, cv_vec linear)
{
    return logit_against(y, linear) - cv_log_in_range(cv_max(p, 1.0 - p));
}

CV_INLINE cv_binary_sums binary_pass(const cv_sample *sample, bool with_loss, const double *weight)
{
    cv_vec total = {0}, observed = {0}, predicted = {0}, squared = {0}, event_risk = {0};
    cv_vec loss = {0};
    cv_vec greater[CV_STRETCH / CV_LANES];
    CV_EACH_STRETCH(first, length, sample->outcome.rows, {
        CV_EACH_VECTOR(i, n, length, {
            cv_vec w = cv_load_weights(weight, first + i, n);
            cv_vec y = cv_load(sample->outcome.observed + first + i, n);
            cv_vec p = cv_load(sample->predicted + first + i, n);
            total += w;
            observed += w * y;
            predicted = cv_fma(w, p, predicted);
            event_risk = cv_fma(w * y, p, event_risk);
            squared = cv_fma(w * (y - p), y - p, squared);
            if (with_loss) {
                cv_vec against = logit_against(y, cv_load(sample->linear + first + i, n));
                loss += weight ? cv_select(w > 0.0, w * against, cv_splat(0)) : against;
                greater[(size_t)i / CV_LANES] = cv_max(p, 1.0 - p);
            }
        });
        if (with_loss) {
            loss -= cv_weighted_logs(greater, weight ? weight + first : NULL, length);
        }
    })
    return (cv_binary_sums){cv_total(total),   cv_total(observed),   cv_total(predicted),
                            cv_total(squared), cv_total(event_risk), cv_total(loss)};
}

static cv_binary_sums binary_sums(const cv_sample *sample, bool with_loss)
{
    const double *weight = sample->outcome.weight;
    if (!with_loss) {
        return binary_pass(sample, false, weight);
    }
    return weight ? binary_pass(sample, true, weight) : binary_pass(sample, true, NULL);
}

static void losses(const cv_sample *sample, int64_t first, int64_t count, double *out)
{
    CV_EACH_VECTOR(i, n, count, {
        cv_store(out + i, n,
                 loss_of(cv_load(sample->outcome.observed + first + i, n),
                         cv_load(sample->predicted + first + i, n),
                         cv_load(sample->linear + first + i, n)));
    });
}

static void spiegelhalter(const cv_sample *sample, double *sum, double *variance)
{
    cv_vec sums = {0}, variances = {0};
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec p = cv_load(sample->predicted + i, n);
        cv_vec tilt = 1.0 - 2.0 * p;
        cv_vec weighted = cv_load_weights(sample->outcome.weight, i, n) * tilt;
        sums = cv_fma(weighted, cv_load(sample->outcome.observed + i, n) - p, sums);
        variances = cv_fma(weighted * tilt, p * (1.0 - p), variances);
    });
    *sum = cv_total(sums);
    *variance = cv_total(variances);
}

static cv_continuous_sums continuous_sums(const cv_sample *sample, double observed_centre,
                                          double predicted_centre)
{
    cv_vec sy = {0}, sp = {0}, yy = {0}, pp = {0}, ee = {0}, pe = {0};
    cv_vec error = {0}, squared = {0}, absolute = {0};
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec w = cv_load_weights(sample->outcome.weight, i, n);
        cv_vec y = cv_load(sample->outcome.observed + i, n);
        cv_vec p = cv_load(sample->predicted + i, n);
        squared = cv_fma(w * (y - p), y - p, squared);
        error = cv_fma(w, y - p, error);
        absolute = cv_fma(w, cv_abs(y - p), absolute);
        y -= observed_centre;
        p -= predicted_centre;
        sy = cv_fma(w, y, sy);
        sp = cv_fma(w, p, sp);
        yy = cv_fma(w * y, y, yy);
        pp = cv_fma(w * p, p, pp);
        ee = cv_fma(w * (y - p), y - p, ee);
        pe = cv_fma(w * p, y - p, pe);
    });
    return (cv_continuous_sums){cv_total(sy),    cv_total(sp),      cv_total(yy),
                                cv_total(pp),    cv_total(ee),      cv_total(pe),
                                cv_total(error), cv_total(squared), cv_total(absolute)};
}

/* Each lane gets the one before it, and the first the last of `before`. */
CV_INLINE cv_vec previous_lanes(cv_vec before, cv_vec v)
{
#if CV_LANES == 8
    return __builtin_shufflevector(before, v, 7, 8, 9, 10, 11, 12, 13, 14);
#elif CV_LANES == 4
    return __builtin_shufflevector(before, v, 3, 4, 5, 6);
#else
    return __builtin_shufflevector(before, v, 1, 2);
#endif
}

/* The greatest of each lane and those before it. */
CV_INLINE cv_vec running_maximum(cv_vec v)
{
#if CV_LANES == 8
    v = cv_max(v, __builtin_shufflevector(v, v, 0, 0, 1, 2, 3, 4, 5, 6));
    v = cv_max(v, __builtin_shufflevector(v, v, 0, 0, 0, 1, 2, 3, 4, 5));
    return cv_max(v, __builtin_shufflevector(v, v, 0, 0, 0, 0, 0, 1, 2, 3));
#elif CV_LANES == 4
    v = cv_max(v, __builtin_shufflevector(v, v, 0, 0, 1, 2));
    return cv_max(v, __builtin_shufflevector(v, v, 0, 0, 0, 1));
#else
    return cv_max(v, __builtin_shufflevector(v, v, 0, 0));
#endif
}

/* The weight of the earlier rows in each row's run of ties. `earlier` sums the lanes before it, and
 * the last lane of `run_before` is the weight of the run that the vector before ended with. Sums
 * only grow, so a running maximum carries that at a run's start along the run. */
CV_INLINE cv_vec earlier_in_run(cv_mask tied, cv_vec earlier, cv_vec run_before)
{
    return earlier - running_maximum(cv_select(tied, -cv_last_lane(run_before), earlier));
}

CV_INLINE cv_pair_sums pair_pass(const cv_sample *sample, const double *weight)
{
    const double *observed = sample->outcome.observed;
    const double *scores = sample->score;
    cv_vec events = {0}, others = {0}, concordant = {0}, ties = {0};
    cv_vec run_events = {0}, run_others = {0};
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec w = cv_load_weights(weight, i, n);
        cv_vec event = w * cv_load(observed + i, n);
        cv_vec other = w - event;
        cv_vec running = cv_running_total(other);
        cv_vec below = running - other;
        cv_vec score = cv_load(scores + i, n);
        cv_mask tied =
            score == (i > 0 ? cv_load(scores + i - 1, n) : previous_lanes(cv_splat(NAN), score));
        if (cv_any(tied)) {
            cv_vec tied_events = earlier_in_run(tied, cv_running_total(event) - event, run_events);
            cv_vec tied_others = earlier_in_run(tied, below, run_others);
            ties = cv_fma(event, tied_others, cv_fma(other, tied_events, ties));
            below -= tied_others;
            run_events = tied_events + event;
            run_others = tied_others + other;
        } else {
            run_events = event;
            run_others = other;
        }
        concordant = cv_fma(event, others + below, concordant);
        events += event;
        others += cv_last_lane(running);
    });
    cv_pair_sums sums = {cv_total(events), others[0], cv_total(concordant)};
    sums.discordant = fmax(sums.events * sums.others - sums.concordant - cv_total(ties), 0);
    return sums;
}

static cv_pair_sums pairs(const cv_sample *sample)
{
    const double *weight = sample->outcome.weight;
    return weight ? pair_pass(sample, weight) : pair_pass(sample, NULL);
}

/* In sorted order a value is added once per copy below it, and taken away once per copy above. */
static double pair_distances(const cv_sample *sample, double centre, double total)
{
    cv_vec below = {0}, sum = {0};
    const double *weight = sample->outcome.weight;
    CV_EACH_VECTOR(i, n, sample->outcome.rows, {
        cv_vec w = cv_load_weights(weight, i, n);
        cv_vec run = weight ? cv_running_total(w) : cv_lane_numbers() + 1.0;
        cv_vec below_less_above = 2.0 * (below + run) - w - total;
        sum = cv_fma(w * (cv_load(sample->linear + i, n) - centre), below_less_above, sum);
        below += cv_last_lane(run);
    });
    return 2 * cv_total(sum);
}

CV_INLINE cv_line_sums line_pass(const cv_sample *sample, double centre, bool refit, double a,
                                 double b)
{
    cv_vec g0 = {0}, g1 = {0}, h0 = {0}, h1 = {0}, h2 = {0};
    cv_vec t0 = {0}, t1 = {0}, t2 = {0}, t3 = {0};
    cv_vec risks[CV_STRETCH / CV_LANES];
    CV_EACH_STRETCH(first, length, sample->outcome.rows, {
        CV_EACH_VECTOR(i, n, refit ? length : 0, {
            cv_vec x = cv_load(sample->linear + first + i, n) - centre;
            risks[(size_t)i / CV_LANES] = cv_expit_in_fit(cv_fma(x, cv_splat(b), cv_splat(a)));
        });
        CV_EACH_VECTOR(i, n, length, {
            cv_vec w = cv_load_weights(sample->outcome.weight, first + i, n);
            cv_vec x = cv_load(sample->linear + first + i, n) - centre;
            cv_vec q =
                refit ? risks[(size_t)i / CV_LANES] : cv_load(sample->predicted + first + i, n);
            cv_vec residual = w * (cv_load(sample->outcome.observed + first + i, n) - q);
            cv_vec curvature = w * cv_fma(-q, q, q);
            cv_vec skew = curvature * cv_fma(q, cv_splat(-2), cv_splat(1));
            cv_vec square = x * x;
            g0 += residual;
            g1 = cv_fma(residual, x, g1);
            h0 += curvature;
            h1 = cv_fma(curvature, x, h1);
            h2 = cv_fma(curvature, square, h2);
            t0 += skew;
            t1 = cv_fma(skew, x, t1);
            t2 = cv_fma(skew, square, t2);
            t3 = cv_fma(skew * x, square, t3);
        });
    })
    return (cv_line_sums){{cv_total(g0), cv_total(g1)},
                          {cv_total(h0), cv_total(h1), cv_total(h2)},
                          {cv_total(t0), cv_total(t1), cv_total(t2), cv_total(t3)}};
}

static cv_line_sums line_sums(const cv_sample *sample, double centre, const double *line)
{
    return line ? line_pass(sample, centre, true, line[0], line[1])
                : line_pass(sample, centre, false, 0, 1);
}

static void combine(double *const *terms, const double *multiples, int32_t term_count,
                    double constant, int64_t count, double *out)
{
    bool started = false;
    for (int32_t k = 0; k < term_count; k++) {
        if (multiples[k] == 0 && (started || k + 1 < term_count)) {
            continue;
        }
        const double *term = terms[k];
        cv_vec multiple = cv_splat(multiples[k]);
        CV_EACH_VECTOR(i, n, count, {
            cv_vec sum = started ? cv_load(out + i, n) : cv_splat(constant);
            cv_store(out + i, n, cv_fma(multiple, cv_load(term + i, n), sum));
        });
        started = true;
    }
}

CV_DEFINE_KERNELS(cv_pass_kernels) = {binary_sums, losses,         spiegelhalter, continuous_sums,
                                      pairs,       pair_distances, line_sums,     combine};
