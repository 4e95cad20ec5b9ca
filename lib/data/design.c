#include "data/design.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "data/predictor.h"
#include "numeric/spline.h"
#include "numeric/vector.h"

/* A column that varies by less than this share of its size varies only by rounding error. */
#define CONSTANT_SPREAD 1e-15

static int64_t row_count(const cv_inputs *inputs)
{
    return inputs->cohort->outcome.rows;
}

/* The first row whose value is not finite, or -1. */
static int64_t first_not_finite(const cv_work *work, const double *values, int64_t rows)
{
    double least;
    double greatest;
    if (cv_vector_kernels_for(work)->range(values, rows, &least, &greatest)) {
        return -1;
    }
    int64_t row = 0;
    while (isfinite(values[row])) {
        row++;
    }
    return row;
}

calibval_status cv_inputs_read(cv_work *work, const cv_inputs *inputs, int32_t predictor,
                               const double **values)
{
    const cv_predictor *read = &inputs->formula->predictors[predictor];
    *values = inputs->imputed ? inputs->imputed[predictor] : NULL;
    if (!*values) {
        const cv_column *column;
        CV_TRY(cv_predictor_read_filled(work, read, inputs->cohort, values));
        CV_TRY(cv_dataset_find(inputs->cohort->dataset, read->name, &column, work->error));
        if (cv_cohort_is_finite(inputs->cohort, column)) {
            return CALIBVAL_OK;
        }
    }
    int64_t row = first_not_finite(work, *values, row_count(inputs));
    if (row >= 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\", row %lld: the value is missing; set missing to drop, mean "
                       "or regression",
                       read->name, (long long)cv_cohort_source(inputs->cohort, row) + 1);
    }
    return CALIBVAL_OK;
}

calibval_status cv_inputs_strata(cv_work *work, const cv_inputs *inputs, const int32_t **stratum)
{
    *stratum = NULL;
    if (inputs->formula->strata < 0) {
        return CALIBVAL_OK;
    }
    int32_t *codes;
    const double *values;
    CV_NEW(&work->arena, codes, row_count(inputs));
    CV_TRY(cv_inputs_read(work, inputs, inputs->formula->strata, &values));
    for (int64_t i = 0; i < row_count(inputs); i++) {
        codes[i] = (int32_t)values[i];
    }
    *stratum = codes;
    return CALIBVAL_OK;
}

/* A part's values before they are expanded to levels or to a spline's basis. */
static calibval_status read_part(cv_work *work, const cv_inputs *inputs, const cv_part *part,
                                 const double **values)
{
    const cv_predictor *predictor = &inputs->formula->predictors[part->predictor];
    int64_t rows = row_count(inputs);
    bool indicator = part->transform == CV_PART_MISSING;
    CV_TRY(indicator ? cv_predictor_read(work, predictor, inputs->cohort, values)
                     : cv_inputs_read(work, inputs, part->predictor, values));
    if (!indicator && part->transform != CV_PART_LOG && part->transform != CV_PART_POWER) {
        return CALIBVAL_OK;
    }
    const double *x = *values;
    double *out;
    CV_NEW(&work->arena, out, rows);
    *values = out;
    if (part->transform == CV_PART_LOG) {
        cv_vector_kernels_for(work)->log(x, rows, out);
    } else {
        for (int64_t i = 0; i < rows; i++) {
            out[i] = indicator ? isnan(x[i]) != 0 : cv_part_power(part, x[i]);
        }
    }
    int64_t row = first_not_finite(work, out, rows);
    if (row >= 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\", row %lld: %s has no finite %s; correct the value or change "
                       "the term",
                       predictor->name, (long long)cv_cohort_source(inputs->cohort, row) + 1,
                       cv_number(x[row]).text,
                       part->transform == CV_PART_LOG ? "logarithm" : "power");
    }
    return CALIBVAL_OK;
}

/* What making one term's columns takes. */
typedef struct term_values {
    const double *parts[CV_MAX_TERM_PARTS];
    double *piece;
    double *product;
} term_values;

static calibval_status read_term(cv_work *work, const cv_inputs *inputs, const cv_term *term,
                                 term_values *values)
{
    CV_TRY(cv_work_poll(work));
    CV_NEW(&work->arena, values->piece, row_count(inputs));
    CV_NEW(&work->arena, values->product, row_count(inputs));
    for (int32_t i = 0; i < term->part_count; i++) {
        CV_TRY(read_part(work, inputs, &inputs->formula->parts[term->parts[i]], &values->parts[i]));
    }
    return CALIBVAL_OK;
}

/* A column on the user's scale. A plain number is not copied. */
static const double *make_column(const cv_work *work, const cv_inputs *inputs,
                                 const term_values *values, int32_t index)
{
    const cv_formula *formula = inputs->formula;
    const cv_term_column *column = &formula->columns[index];
    const cv_term *term = &formula->terms[column->term];
    int64_t rows = row_count(inputs);
    const double *product = values->product;
    for (int32_t k = 0; k < term->part_count; k++) {
        const cv_part *part = &formula->parts[term->parts[k]];
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): read_term set each part */
        const double *x = values->parts[k];
        double *out = k == 0 ? values->product : values->piece;
        int32_t piece = column->piece[k];
        if (cv_part_is_category(formula, part)) {
            for (int64_t i = 0; i < rows; i++) {
                out[i] = x[i] == piece;
            }
            x = out;
        } else if (piece > 0) {
            cv_spline_column(part->knots, part->knot_count, piece - 1, x, rows, out);
            x = out;
        }
        if (k > 0) {
            cv_vector_kernels_for(work)->multiply(product, x, rows, values->product);
            x = values->product;
        }
        product = x;
    }
    return product;
}

static calibval_status add_offsets(cv_work *work, const cv_inputs *inputs, double *sum)
{
    const cv_formula *formula = inputs->formula;
    for (int32_t i = 0; i < formula->offset_count; i++) {
        cv_mark mark = cv_arena_mark(&work->arena);
        const double *values;
        CV_TRY(read_part(work, inputs, &formula->parts[formula->offsets[i]], &values));
        cv_vector_kernels_for(work)->add_scaled(1, values, row_count(inputs), sum);
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

/* One pass will do unless its squares leave the range of a double, or are so far from the mean
 * that they cancel. Then a second is centred, and divides by the range first. */
static bool standardise(const cv_work *work, const double *values, const double *weight,
                        double total, int32_t column, const cv_design *design)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    int64_t rows = design->x.rows;
    cv_moments about = vector->moments(values, weight, rows, values[0], 1);
    double range = about.greatest - about.least;
    double shift = about.sum / total;
    double centre = values[0] + shift;
    double variance = about.squares / total - shift * shift;
    double factor = 0;
    if (range > CONSTANT_SPREAD * fabs(about.greatest)) {
        factor = 1 / sqrt(variance);
        if (range < 1e-100 || range > 1e100 || !(shift * shift < 16 * variance)) {
            about = vector->moments(values, weight, rows, centre, 1 / range);
            centre += range * (about.sum / total);
            factor = 1 / (range * sqrt(about.squares / total));
        }
    }
    vector->rescale(values, rows, centre, factor, cv_matrix_column(&design->x, column));
    design->centre[column] = centre;
    design->factor[column] = factor;
    return isfinite(centre) && isfinite(factor);
}

static calibval_status start_design(cv_work *work, const cv_inputs *inputs, cv_design *design)
{
    int64_t rows = row_count(inputs);
    CV_TRY(cv_matrix_create(work, rows, design->first + inputs->formula->column_count, &design->x));
    for (int64_t i = 0; design->first && i < rows; i++) {
        design->x.values[i] = 1;
    }
    if (inputs->formula->offset_count == 0) {
        return CALIBVAL_OK;
    }
    double *offset;
    CV_NEW_ZEROED(&work->arena, offset, rows);
    design->offset = offset;
    return add_offsets(work, inputs, offset);
}

calibval_status cv_design_create(cv_work *work, const cv_inputs *inputs, bool intercept,
                                 cv_design *design)
{
    const cv_formula *formula = inputs->formula;
    const double *weight = inputs->cohort->outcome.weight;
    int64_t rows = row_count(inputs);
    double total = weight ? cv_vector_kernels_for(work)->sum(weight, NULL, rows) : (double)rows;
    *design = (cv_design){.first = intercept};
    CV_NEW_ZEROED(&work->arena, design->centre, formula->column_count + 1);
    CV_NEW_ZEROED(&work->arena, design->factor, formula->column_count + 1);
    design->factor[0] = 1;
    CV_TRY(start_design(work, inputs, design));
    for (int32_t t = 0; t < formula->term_count; t++) {
        const cv_term *term = &formula->terms[t];
        cv_mark mark = cv_arena_mark(&work->arena);
        term_values values;
        CV_TRY(read_term(work, inputs, term, &values));
        for (int32_t j = term->first_column; j < term->first_column + term->column_count; j++) {
            const double *column = make_column(work, inputs, &values, j);
            if (!standardise(work, column, weight, total, design->first + j, design)) {
                return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                               "term \"%s\" is too large or too small to compute with; change "
                               "its units",
                               formula->columns[j].name);
            }
        }
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

static bool reads_imputed(const cv_inputs *inputs, const cv_term *term)
{
    bool reads = false;
    for (int32_t i = 0; inputs->imputed && i < term->part_count; i++) {
        reads |= inputs->imputed[inputs->formula->parts[term->parts[i]].predictor] != NULL;
    }
    return reads;
}

calibval_status cv_design_remake(cv_work *work, const cv_inputs *inputs, const cv_design *like,
                                 cv_design *design)
{
    const cv_formula *formula = inputs->formula;
    *design = *like;
    CV_TRY(start_design(work, inputs, design));
    for (int32_t t = 0; t < formula->term_count; t++) {
        const cv_term *term = &formula->terms[t];
        cv_mark mark = cv_arena_mark(&work->arena);
        term_values values;
        bool afresh = reads_imputed(inputs, term);
        if (afresh) {
            CV_TRY(read_term(work, inputs, term, &values));
        }
        for (int32_t j = term->first_column; j < term->first_column + term->column_count; j++) {
            int32_t at = design->first + j;
            double *out = cv_matrix_column(&design->x, at);
            if (afresh) {
                cv_vector_kernels_for(work)->rescale(make_column(work, inputs, &values, j),
                                                     design->x.rows, like->centre[at],
                                                     like->factor[at], out);
            } else {
                memcpy(out, cv_matrix_column(&like->x, at), (size_t)design->x.rows * sizeof *out);
            }
        }
        cv_arena_rewind(&work->arena, mark);
    }
    return CALIBVAL_OK;
}

void cv_design_unscale(const cv_design *design, const double *coefficients, double *unscaled)
{
    unscaled[0] = design->first ? coefficients[0] : 0;
    for (int32_t j = design->first; j < design->x.columns; j++) {
        double coefficient = coefficients[j] * design->factor[j];
        unscaled[1 + j - design->first] = coefficient;
        unscaled[0] -= coefficient * design->centre[j];
    }
}

calibval_status cv_inputs_predict(cv_work *work, const cv_inputs *inputs,
                                  const double *const *coefficients, int32_t count,
                                  double *const *linear)
{
    const cv_formula *formula = inputs->formula;
    int64_t rows = row_count(inputs);
    for (int32_t k = 0; k < count; k++) {
        for (int64_t i = 0; i < rows; i++) {
            linear[k][i] = coefficients[k][0];
        }
        CV_TRY(add_offsets(work, inputs, linear[k]));
    }
    for (int32_t t = 0; t < formula->term_count; t++) {
        const cv_term *term = &formula->terms[t];
        cv_mark mark = cv_arena_mark(&work->arena);
        term_values values;
        CV_TRY(read_term(work, inputs, term, &values));
        for (int32_t j = term->first_column; j < term->first_column + term->column_count; j++) {
            const double *column = make_column(work, inputs, &values, j);
            for (int32_t k = 0; k < count; k++) {
                cv_vector_kernels_for(work)->add_scaled(coefficients[k][1 + j], column, rows,
                                                        linear[k]);
            }
        }
        cv_arena_rewind(&work->arena, mark);
    }
    for (int32_t k = 0; k < count; k++) {
        int64_t row = first_not_finite(work, linear[k], rows);
        if (row >= 0) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "row %lld: the linear predictor overflows; check the row's values",
                           (long long)cv_cohort_source(inputs->cohort, row) + 1);
        }
    }
    return CALIBVAL_OK;
}
