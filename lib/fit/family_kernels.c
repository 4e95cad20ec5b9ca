#include "fit/family_kernels.h"

#include "numeric/simd.h"

static void linear(const double *observed, const cv_rows *given)
{
    const cv_rows rows = *given;
    cv_vec squares = {0};
    CV_EACH_VECTOR(i, n, rows.count, {
        cv_vec weight = cv_load_weights(rows.weight, i, n);
        cv_vec residual = cv_load(observed + i, n) - cv_load(rows.linear + i, n);
        cv_store(rows.score + i, n, weight * residual);
        if (rows.curvature) {
            cv_store(rows.curvature + i, n, weight);
        }
        if (rows.log_likelihood) {
            squares = cv_fma(weight * residual, residual, squares);
        }
    });
    if (rows.log_likelihood) {
        *rows.log_likelihood -= cv_total(squares) / 2;
    }
}

/* With e = exp(-|x|), the smaller of p and 1 - p is e / (1 + e), and the log-likelihood is
 * y x - max(x, 0) - log(1 + e). Neither loses digits in the tails. */
CV_INLINE void logistic_rows(const double *observed, const cv_rows rows, const double *weights,
                             double *curvature, bool with_likelihood)
{
    cv_vec likelihood = {0};

    cv_fraction fractions[CV_STRETCH / CV_LANES];
    cv_vec larger[CV_STRETCH / CV_LANES];
    CV_EACH_STRETCH(first, length, rows.count, {
        const double *linear = rows.linear + first;
        CV_EACH_VECTOR(i, n, length, {
            fractions[(size_t)i / CV_LANES] = cv_exp_minus_abs(cv_load(linear + i, n));
        });
        CV_EACH_VECTOR(i, n, length, {
            cv_vec weight = cv_load_weights(weights, first + i, n);
            cv_vec x = cv_load(linear + i, n);
            cv_vec y = cv_load(observed + first + i, n);
            cv_fraction e = fractions[(size_t)i / CV_LANES];
            cv_vec inverse = cv_reciprocal(e.above + e.below);
            cv_vec smaller = e.above * inverse;
            cv_store(rows.score + first + i, n,
                     weight * cv_select(x >= 0.0, (y - 1.0) + smaller, y - smaller));
            if (curvature) {
                cv_store(curvature + first + i, n, weight * smaller * (e.below * inverse));
            }
            if (with_likelihood) {
                likelihood = cv_fma(weight, cv_fma(y, x, -cv_max(x, cv_splat(0))), likelihood);
                larger[(size_t)i / CV_LANES] = 1.0 - smaller;
            }
        });
        if (with_likelihood) {
            likelihood += cv_weighted_logs(larger, weights ? weights + first : NULL, length);
        }
    })
    if (with_likelihood) {
        *rows.log_likelihood += cv_total(likelihood);
    }
}

static void logistic(const double *observed, const cv_rows *rows)
{
    if (rows->weight && !rows->curvature && !rows->log_likelihood) {
        logistic_rows(observed, *rows, rows->weight, NULL, false);
    } else {
        logistic_rows(observed, *rows, rows->weight, rows->curvature, rows->log_likelihood != NULL);
    }
}

CV_DEFINE_KERNELS(cv_family_kernels) = {.linear = linear, .logistic = logistic};
