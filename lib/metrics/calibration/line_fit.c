/* Fitting the calibration line. A logistic one starts from the predictions as they are, and each
 * step uses third derivatives, so that the error is cubed by each pass over the rows. */
#include "metrics/calibration/line.h"

#include <math.h>

#include "fit/newton.h"
#include "numeric/distribution.h"
#include "numeric/vector.h"

/* A step that moves the logit by less than this leaves an error of about its cube. The information
 * is left with about its square. */
#define LAST_STEP 1e-3
#define LAST_STEP_FOR_ERRORS 1e-4

enum { QUICK_PASSES = 8, OFFSET_PASSES = 200 };

static const char separation[] = "the predictions separate the outcomes, so no finite fit exists";

const char *cv_logistic_obstacle(const cv_summary *summary)
{
    const double *linear = summary->sample->linear;
    if (!isfinite(linear[summary->lowest]) || !isfinite(linear[summary->highest])) {
        return "a risk of exactly 0 or 1 has no logit";
    }
    return cv_lacks_a_class(summary->binary.observed, summary->total - summary->binary.observed);
}

/* The first row with weight and this outcome, going from `row` in `direction`. */
static int64_t first_with(const cv_sample *sample, double observed, int64_t row, int direction)
{
    while (sample->outcome.observed[row] != observed || cv_sample_weight(sample, row) == 0) {
        row += direction;
    }
    return row;
}

static bool is_separated(const cv_summary *summary)
{
    const cv_sample *sample = summary->sample;
    for (int upper = 0; upper <= 1; upper++) {
        if (sample->linear[first_with(sample, upper, summary->lowest, 1)] >=
            sample->linear[first_with(sample, 1 - upper, summary->highest, -1)]) {
            return true;
        }
    }
    return false;
}

/* False if the symmetric 2 by 2 matrix is too near singular. */
static bool invert(const double *matrix, double *inverse)
{
    double determinant = matrix[0] * matrix[2] - matrix[1] * matrix[1];
    inverse[0] = matrix[2] / determinant;
    inverse[1] = -matrix[1] / determinant;
    inverse[2] = matrix[0] / determinant;
    return matrix[0] > 0 && determinant > 1e-7 * matrix[0] * matrix[2];
}

/* The inverse information `share` of the way along `step`, to first order. */
static bool invert_along(const cv_line_sums *sums, const double *step, double share,
                         double *inverse)
{
    double information[3];
    for (int k = 0; k < 3; k++) {
        information[k] =
            sums->information[k] + share * (sums->skew[k] * step[0] + sums->skew[k + 1] * step[1]);
    }
    return invert(information, inverse);
}

/* Newton's step, then Halley's, which takes the information halfway along the step. Returns the
 * root mean square change in the logit, or NaN. */
static double halley_step(const cv_line_sums *sums, double *step)
{
    step[0] = step[1] = 0;
    for (int round = 0; round < 3; round++) {
        double inverse[3];
        if (!invert_along(sums, step, 0.5, inverse)) {
            if (round == 0) {
                return NAN;
            }
            break;
        }
        step[0] = inverse[0] * sums->score[0] + inverse[1] * sums->score[1];
        step[1] = inverse[1] * sums->score[0] + inverse[2] * sums->score[1];
    }
    const double *h = sums->information;
    double square =
        h[0] * step[0] * step[0] + 2 * h[1] * step[0] * step[1] + h[2] * step[1] * step[1];
    return sqrt(fmax(square, 0) / h[0]);
}

static bool fit_quickly(const cv_work *work, const cv_sample *sample, bool errors, cv_line *line)
{
    double at[2] = {line->centre, 1};
    for (int pass = 0; pass < QUICK_PASSES; pass++) {
        cv_line_sums sums =
            cv_pass_kernels_for(work)->line_sums(sample, line->centre, pass ? at : NULL);
        double step[2];
        double size = halley_step(&sums, step);
        if (!isfinite(size)) {
            return false;
        }
        double damping = size > 2 ? 2 / size : 1;
        at[0] += damping * step[0];
        at[1] += damping * step[1];
        if (size < (errors ? LAST_STEP_FOR_ERRORS : LAST_STEP)) {
            line->height = at[0];
            line->slope = at[1];
            return invert_along(&sums, step, 1, line->inverse);
        }
    }
    return false;
}

/* For predictions that are far from calibrated: guarded Newton from a flat line. */
static calibval_status fit_safely(cv_work *work, const cv_summary *summary, cv_line *line)
{
    const cv_sample *sample = summary->sample;
    const cv_outcome *outcome = &sample->outcome;
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_family family = cv_family_logistic(outcome->observed);
    cv_problem problem = {.family = &family};
    CV_TRY(cv_matrix_create(work, outcome->rows, 2, &problem.x));
    for (int64_t i = 0; i < outcome->rows; i++) {
        problem.x.values[i] = 1;
    }
    line->centre = vector->sum(sample->linear, outcome->weight, outcome->rows) / summary->total;
    double factor = 1 / (sample->linear[summary->highest] - sample->linear[summary->lowest]);
    vector->rescale(sample->linear, outcome->rows, line->centre, factor,
                    cv_matrix_column(&problem.x, 1));
    cv_fit fit;
    CV_TRY(cv_newton_fit(work, &problem, outcome->weight, NULL, NULL, &fit));
    line->withheld = "the calibration line did not converge";
    if (fit.state == CV_FIT_CONVERGED && fit.aliased == 0) {
        const double *h = fit.information;
        double information[3] = {h[0], h[1] / factor, h[3] / (factor * factor)};
        line->height = fit.coefficients[0];
        line->slope = fit.coefficients[1] * factor;
        line->withheld = invert(information, line->inverse) ? NULL : line->withheld;
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* Least squares, through the error e = y - p: the slope is 1 + cov(p, e) / var(p). */
static void fit_least_squares(const cv_summary *summary, cv_line *line)
{
    const cv_continuous_sums *sums = &summary->continuous;
    double residual_squares = sums->ee - sums->pe * sums->pe / sums->pp;
    line->centre = summary->mean_predicted;
    line->height = summary->mean_observed;
    line->slope = 1 + sums->pe / sums->pp;
    line->inverse[0] = 1 / summary->total;
    line->inverse[2] = 1 / sums->pp;
    line->dispersion =
        (residual_squares > 1e-14 * sums->ee ? residual_squares : 0) / (summary->total - 2);
}

calibval_status cv_line_fit(cv_work *work, const cv_summary *summary, bool errors, cv_line *line)
{
    const cv_sample *sample = summary->sample;
    bool binary = sample->outcome.type == CV_BINARY;
    double least = sample->linear[summary->lowest];
    double greatest = sample->linear[summary->highest];
    *line = (cv_line){.withheld = binary ? cv_logistic_obstacle(summary) : NULL,
                      .centre = sample->linear[(summary->lowest + summary->highest) / 2],
                      .dispersion = 1};
    if (line->withheld) {
        return CALIBVAL_OK;
    }
    /* Predictions that differ by rounding error alone would give a slope of noise. */
    if (greatest - least <= 1e-14 * fmax(fmax(fabs(least), fabs(greatest)), binary)) {
        line->withheld = "the predictions do not vary";
        line->flat = true;
    } else if (sample->own_fit && !errors) {
        line->height = line->centre;
        line->slope = 1;
    } else if (!binary) {
        fit_least_squares(summary, line);
    } else if (is_separated(summary)) {
        line->withheld = separation;
    } else if (!fit_quickly(work, sample, errors, line)) {
        return fit_safely(work, summary, line);
    }
    return CALIBVAL_OK;
}

/* Expected events rise with the intercept, so the root stays in a bracket that a bad step halves.
 */
double cv_offset_fit(const cv_work *work, const cv_summary *summary, double *information)
{
    const cv_sample *sample = summary->sample;
    double low = cv_logit(summary->mean_observed) - sample->linear[summary->highest];
    double high = cv_logit(summary->mean_observed) - sample->linear[summary->lowest];
    double at[2] = {fmin(fmax(0, low), high), 1};
    for (int pass = 0; pass < OFFSET_PASSES; pass++) {
        cv_line_sums sums = cv_pass_kernels_for(work)->line_sums(sample, 0, at[0] != 0 ? at : NULL);
        double newton = sums.score[0] / sums.information[0];
        double step = sums.score[0] / (sums.information[0] + sums.skew[0] * newton / 2);
        if (fabs(newton) < LAST_STEP_FOR_ERRORS) {
            *information = sums.information[0] + sums.skew[0] * step;
            return at[0] + step;
        }
        *(sums.score[0] > 0 ? &low : &high) = at[0];
        bool sound = fabs(newton) < 20 && at[0] + step > low && at[0] + step < high;
        at[0] = sound ? at[0] + step : (low + high) / 2;
    }
    *information = NAN;
    return NAN;
}
