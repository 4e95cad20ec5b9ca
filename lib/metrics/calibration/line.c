/* The measures that come from the calibration line. */
#include "metrics/calibration/line.h"

#include <math.h>

#include "metrics/formula.h"
#include "numeric/vector.h"

/* With x = linear - centre. A row's distance is the sum of |x - x'| over all the rows. */
enum { RESIDUAL, RESIDUAL_BY_X, DISTANCE, TERM_COUNT };

typedef struct line_terms {
    const cv_summary *summary;
    const cv_line *line;
    bool distances;
    double weight_balance; /* the weight below the next row less the rest */
    double x_balance;      /* the same for the sum of x */
} line_terms;

static void fill_terms(void *context, const cv_work *work, int64_t first, int64_t count,
                       double *const *terms)
{
    line_terms *self = context;
    const cv_sample *sample = self->summary->sample;
    const cv_line line = *self->line;
    const double *linear = sample->linear + first;
    const double *y = sample->outcome.observed + first;
    double *restrict residual = terms[RESIDUAL];
    double *restrict by_x = terms[RESIDUAL_BY_X];
    for (int64_t i = 0; i < count; i++) {
        residual[i] = line.height + line.slope * (linear[i] - line.centre);
    }
    if (sample->outcome.type == CV_BINARY) {
        cv_vector_kernels_for(work)->expit(residual, count, residual);
    }
    for (int64_t i = 0; i < count; i++) {
        residual[i] = y[i] - residual[i];
        by_x[i] = residual[i] * (linear[i] - line.centre);
    }
    double weight_balance = self->weight_balance;
    double x_balance = self->x_balance;
    for (int64_t i = 0; self->distances && i < count; i++) {
        double x = linear[i] - line.centre;
        double twice_weight = 2 * cv_sample_weight(sample, first + i);
        terms[DISTANCE][i] = x * weight_balance - x_balance;
        weight_balance += twice_weight;
        x_balance += twice_weight * x;
    }
    self->weight_balance = weight_balance;
    self->x_balance = x_balance;
}

/* Least squares leaves n - 2 degrees of freedom, and its sandwich the factor n / (n - 2). */
static cv_formulas start_list(line_terms *terms)
{
    const cv_summary *summary = terms->summary;
    const cv_outcome *outcome = &summary->sample->outcome;
    cv_formulas list = {TERM_COUNT, fill_terms, terms, 1, INFINITY};
    if (outcome->type == CV_CONTINUOUS && !outcome->cluster) {
        list.degrees = summary->patients - 2;
        list.factor = sqrt(summary->patients / list.degrees);
    }
    return list;
}

/* Independent rows take the regression's own standard error, and keep the influence only for
 * paired differences. */
static void add_coefficient(cv_formulas *list, cv_evaluation *evaluation, const cv_sample *sample,
                            cv_measure measure, cv_formula formula)
{
    if (!cv_is_plain(&sample->outcome) || evaluation->request->keep_influence) {
        cv_formulas_add(list, evaluation, measure, formula);
    } else if (cv_wants(evaluation, CV_BIT(measure))) {
        evaluation->measures[measure] = cv_estimate_of(formula.value);
    }
}

/* Gini's mean difference of the linear predictor, over pairs of different patients. */
static cv_formula mean_difference(const cv_work *work, line_terms *terms, bool errors)
{
    const cv_summary *summary = terms->summary;
    const cv_sample *sample = summary->sample;
    double total = summary->total;
    double centre = terms->line->centre;
    double partners = total * (summary->patients - 1) / summary->patients;
    double mean_distance = cv_pass_kernels_for(work)->pair_distances(sample, centre, total) / total;
    if (errors) {
        double sum = cv_vector_kernels_for(work)->sum(sample->linear, sample->outcome.weight,
                                                      sample->outcome.rows);
        terms->distances = true;
        terms->weight_balance = -total;
        terms->x_balance = centre * total - sum;
    }
    /* A row counts twice: in its own distance, and in each of the others'. */
    return cv_formula_of(mean_distance / partners, 2 / partners,
                         cv_formula_mean(DISTANCE, mean_distance, total));
}

static calibval_status record_line(cv_work *work, const cv_summary *summary, const cv_line *line,
                                   cv_evaluation *evaluation)
{
    const cv_sample *sample = summary->sample;
    const double *inverse = line->inverse;
    double centre = line->centre;
    line_terms terms = {summary, line};
    cv_formulas list = start_list(&terms);
    cv_formula height = {line->height, 0, {inverse[0], inverse[1]}};
    cv_formula slope = {line->slope, 0, {inverse[1], inverse[2]}};
    add_coefficient(&list, evaluation, sample, CV_M_calibration_slope, slope);
    add_coefficient(
        &list, evaluation, sample, CV_M_calibration_intercept,
        cv_formula_of_two(height.value - centre * slope.value, 1, height, -centre, slope));
    if (cv_wants(evaluation, CV_SET(g_index))) {
        cv_formula spread = mean_difference(work, &terms, evaluation->request->errors);
        double size = fabs(slope.value);
        cv_formulas_add(&list, evaluation, CV_M_g_index,
                        cv_formula_of_two(size * spread.value, copysign(spread.value, slope.value),
                                          slope, size, spread));
    }
    CV_TRY(cv_formulas_finish(work, &list, sample, evaluation));
    if (cv_is_plain(&sample->outcome)) {
        double at_zero = inverse[0] - 2 * centre * inverse[1] + centre * centre * inverse[2];
        cv_evaluation_set_error(evaluation, sample, CV_M_calibration_slope,
                                sqrt(line->dispersion * inverse[2]), list.degrees);
        cv_evaluation_set_error(evaluation, sample, CV_M_calibration_intercept,
                                sqrt(line->dispersion * at_zero), list.degrees);
    }
    if (evaluation->measures[CV_M_g_index].lower < 0) {
        evaluation->measures[CV_M_g_index].lower = 0;
    }
    return CALIBVAL_OK;
}

static calibval_status record_in_the_large(cv_work *work, const cv_summary *summary,
                                           cv_evaluation *evaluation)
{
    const cv_sample *sample = summary->sample;
    const cv_measure measure = CV_M_calibration_in_the_large;
    const char *obstacle = cv_logistic_obstacle(summary);
    if (obstacle) {
        cv_evaluation_withhold(evaluation, CV_BIT(measure), obstacle);
        return CALIBVAL_OK;
    }
    double information;
    cv_line line = {.height = cv_offset_fit(work, summary, &information), .slope = 1};
    line_terms terms = {summary, &line};
    cv_formulas list = start_list(&terms);
    add_coefficient(&list, evaluation, sample, measure,
                    (cv_formula){line.height, 0, {1 / information}});
    CV_TRY(cv_formulas_finish(work, &list, sample, evaluation));
    if (cv_is_plain(&sample->outcome)) {
        cv_evaluation_set_error(evaluation, sample, measure, 1 / sqrt(information), INFINITY);
    }
    return CALIBVAL_OK;
}

calibval_status cv_line_measures(cv_work *work, const cv_summary *summary, const cv_line *line,
                                 cv_evaluation *evaluation)
{
    const cv_outcome *outcome = &summary->sample->outcome;
    bool binary = outcome->type == CV_BINARY;
    if (binary && cv_wants(evaluation, CV_SET(calibration_in_the_large))) {
        CV_TRY(record_in_the_large(work, summary, evaluation));
    }
    if (line->withheld) {
        cv_evaluation_withhold(evaluation, CV_LINE_MEASURES, line->withheld);
    } else if (cv_wants(evaluation, CV_LINE_MEASURES)) {
        CV_TRY(record_line(work, summary, line, evaluation));
    }
    /* A sandwich sees no variation in a class that has one patient or cluster. */
    if (binary && evaluation->request->errors && !cv_classes_repeat(outcome)) {
        cv_evaluation_withhold_errors(
            evaluation, cv_is_plain(outcome) ? CV_SET(g_index)
                                             : CV_LINE_MEASURES | CV_SET(calibration_in_the_large));
    }
    return CALIBVAL_OK;
}
