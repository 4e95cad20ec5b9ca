#include "model/imputer.h"

#include <math.h>
#include <string.h>

#include "data/predictor.h"
#include "numeric/vector.h"

#define TILE_ROWS 512

int32_t cv_imputer_width(const cv_formula *formula)
{
    int32_t width = 1;
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        width += cv_imputer_columns(&formula->predictors[p]);
    }
    return width;
}

calibval_status cv_gaps_read(cv_work *work, const cv_formula *formula, const cv_cohort *cohort,
                             cv_gaps *gaps)
{
    *gaps = (cv_gaps){.formula = formula, .cohort = cohort};
    CV_NEW(&work->arena, gaps->values, formula->predictor_count);
    CV_NEW(&work->arena, gaps->incomplete, formula->predictor_count);
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        double least;
        double greatest;
        CV_TRY(cv_predictor_read_filled(work, &formula->predictors[p], cohort, &gaps->values[p]));
        gaps->incomplete[p] = !cv_vector_kernels_for(work)->range(
            gaps->values[p], cohort->outcome.rows, &least, &greatest);
        gaps->any |= gaps->incomplete[p];
    }
    return CALIBVAL_OK;
}

/* The regressions' shared state. Numbers are centred and divided by their range. */
typedef struct learning {
    const cv_gaps *gaps;
    const double *weight;
    cv_imputation *imputer;
    int32_t width;
    double *centre;
    double *factor;
    double *all_rows; /* the cross-products */
} learning;

static void fill_tile(const learning *self, const cv_row *rows, const cv_matrix *tile)
{
    const cv_formula *formula = self->gaps->formula;
    for (int64_t i = 0; i < tile->rows; i++) {
        tile->values[i] = 1;
    }
    for (int32_t p = 0, column = 1; p < formula->predictor_count; p++) {
        const cv_predictor *predictor = &formula->predictors[p];
        const double *values = self->gaps->values[p];
        for (int32_t level = 0; level < cv_imputer_columns(predictor); level++, column++) {
            double *out = cv_matrix_column(tile, column);
            for (int64_t i = 0; i < tile->rows; i++) {
                double x = isnan(values[rows[i]]) ? self->imputer[p].typical : values[rows[i]];
                out[i] = predictor->levels ? x == level
                                           : (x - self->centre[column]) * self->factor[column];
            }
        }
    }
}

/* Adds the cross-products of all rows, or subtracts those of the rows that lack `lacking`. */
static calibval_status accumulate(cv_work *work, const learning *self, const double *lacking,
                                  double *sum)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    int64_t size = (int64_t)self->width * self->width;
    int64_t total = self->gaps->cohort->outcome.rows;
    cv_row rows[TILE_ROWS];
    double weight[TILE_ROWS];
    cv_matrix tile;
    double *product;
    CV_TRY(cv_matrix_create(work, TILE_ROWS, self->width, &tile));
    CV_NEW(&work->arena, product, size);
    for (int64_t i = 0; i < total;) {
        for (tile.rows = 0; i < total && tile.rows < TILE_ROWS; i++) {
            rows[tile.rows] = (cv_row)i;
            weight[tile.rows] = self->weight ? self->weight[i] : 1;
            tile.rows += weight[tile.rows] > 0 && (!lacking || isnan(lacking[i]));
        }
        if (tile.rows > 0) {
            fill_tile(self, rows, &tile);
            CV_TRY(cv_matrix_cross_product(work, &tile, weight, product));
            cv_vector_kernels_for(work)->add_scaled(lacking ? -1 : 1, product, size, sum);
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* Least squares of predictor p, whose columns start at `first`, on the others, where p is known. */
static calibval_status regress(cv_work *work, const learning *self, int32_t p, int32_t first)
{
    int32_t width = self->width;
    int32_t targets = cv_imputer_columns(&self->gaps->formula->predictors[p]);
    double *coefficients;
    CV_NEW(&work->arena, coefficients, (int64_t)targets * width);
    self->imputer[p].regression = coefficients;
    cv_mark mark = cv_arena_mark(&work->arena);
    double *products;
    bool *left_out;
    CV_NEW(&work->arena, products, (int64_t)width * width);
    CV_NEW(&work->arena, left_out, width);
    memcpy(products, self->all_rows, (size_t)width * width * sizeof *products);
    if (self->gaps->incomplete[p]) {
        CV_TRY(accumulate(work, self, self->gaps->values[p], products));
    }
    memcpy(coefficients, products + (int64_t)first * width,
           (size_t)targets * width * sizeof *products);
    for (int32_t j = 0; j < width; j++) {
        int64_t diagonal = (int64_t)j * (width + 1);

        /* What the subtraction leaves of a column that only the other rows have is rounding. */
        left_out[j] = (j >= first && j < first + targets) ||
                      products[diagonal] <= 1e-10 * self->all_rows[diagonal];
    }
    cv_cholesky_factor(products, width, left_out);
    for (int32_t t = 0; t < targets; t++, coefficients += width) {
        double unit = 1 / self->factor[first + t];
        cv_cholesky_solve(products, width, left_out, coefficients);
        coefficients[0] = self->centre[first + t] + unit * coefficients[0];
        for (int32_t j = 1; j < width; j++) {
            coefficients[j] *= unit * self->factor[j];
            coefficients[0] -= coefficients[j] * self->centre[j];
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}

static void find_range(const double *values, const double *weight, int64_t rows, cv_imputation *out)
{
    out->least = out->greatest = out->typical;
    for (int64_t i = 0; i < rows; i++) {
        double x = !weight || weight[i] > 0 ? values[i] : NAN;
        out->least = x < out->least ? x : out->least;
        out->greatest = x > out->greatest ? x : out->greatest;
    }
}

static calibval_status learn_regressions(cv_work *work, learning *self, bool for_any_data)
{
    const cv_formula *formula = self->gaps->formula;
    self->width = cv_imputer_width(formula);
    if (self->width > CV_MAX_IMPUTATION_COLUMNS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "regression imputation takes at most %d numbers and levels, and these "
                       "predictors have %d; set missing to mean",
                       CV_MAX_IMPUTATION_COLUMNS - 1, self->width - 1);
    }
    CV_NEW_ZEROED(&work->arena, self->centre, self->width);
    CV_NEW(&work->arena, self->factor, self->width);
    CV_NEW_ZEROED(&work->arena, self->all_rows, (int64_t)self->width * self->width);
    for (int32_t j = 0; j < self->width; j++) {
        self->factor[j] = 1;
    }
    for (int32_t p = 0, column = 1; p < formula->predictor_count; p++) {
        cv_imputation *own = &self->imputer[p];
        if (!formula->predictors[p].levels) {
            find_range(self->gaps->values[p], self->weight, self->gaps->cohort->outcome.rows, own);
            self->centre[column] = own->typical;
            self->factor[column] =
                own->greatest > own->least ? 1 / (own->greatest - own->least) : 1;
        }
        column += cv_imputer_columns(&formula->predictors[p]);
    }
    CV_TRY(accumulate(work, self, NULL, self->all_rows));
    for (int32_t p = 0, column = 1; p < formula->predictor_count; p++) {
        const cv_predictor *predictor = &formula->predictors[p];
        if (self->gaps->incomplete[p] ||
            (for_any_data && p != formula->strata && isnan(predictor->fill))) {
            CV_TRY(regress(work, self, p, column));
        }
        column += cv_imputer_columns(predictor);
    }
    return CALIBVAL_OK;
}

calibval_status cv_imputer_learn(cv_work *work, const cv_gaps *gaps, const double *weight,
                                 bool regression, bool for_any_data, cv_imputation **imputer,
                                 int32_t *empty)
{
    const cv_formula *formula = gaps->formula;
    CV_NEW_ZEROED(&work->arena, *imputer, formula->predictor_count);
    *empty = -1;
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        if (regression || for_any_data || gaps->incomplete[p]) {
            CV_TRY(cv_predictor_typical(work, &formula->predictors[p], gaps->values[p], weight,
                                        gaps->cohort->outcome.rows, &(*imputer)[p].typical));
        }
        if (isnan((*imputer)[p].typical)) {
            *empty = p;
            return CALIBVAL_OK;
        }
    }
    learning self = {gaps, weight, *imputer};
    return regression ? learn_regressions(work, &self, for_any_data) : CALIBVAL_OK;
}

calibval_status cv_imputer_learn_all(cv_work *work, const cv_gaps *gaps, bool regression,
                                     bool for_any_data, cv_imputation **imputer)
{
    int32_t empty;
    CV_TRY(cv_imputer_learn(work, gaps, gaps->cohort->outcome.weight, regression, for_any_data,
                            imputer, &empty));
    if (empty >= 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has no values, so there is nothing to impute it from",
                       gaps->formula->predictors[empty].name);
    }
    return CALIBVAL_OK;
}

static double regression_value(const cv_imputation *imputer, const cv_formula *formula,
                               const double **coefficients, const double *values)
{
    double sum = *(*coefficients)++;
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        const cv_predictor *predictor = &formula->predictors[p];
        double x = isnan(values[p]) ? imputer[p].typical : values[p];
        sum += predictor->levels ? (*coefficients)[(int32_t)x] : **coefficients * x;
        *coefficients += cv_imputer_columns(predictor);
    }
    return sum;
}

double cv_imputer_value(const cv_imputation *imputer, const cv_formula *formula, int32_t predictor,
                        const double *values)
{
    const cv_imputation *own = &imputer[predictor];
    const double *coefficients = own->regression;
    if (!coefficients) {
        return own->typical;
    }
    double highest = regression_value(imputer, formula, &coefficients, values);
    if (!formula->predictors[predictor].levels) {
        return fmin(fmax(highest, own->least), own->greatest);
    }
    int32_t likeliest = 0;
    for (int32_t level = 1; level < formula->predictors[predictor].level_count; level++) {
        double share = regression_value(imputer, formula, &coefficients, values);
        if (share > highest) {
            highest = share;
            likeliest = level;
        }
    }
    return likeliest;
}

calibval_status cv_imputer_apply(cv_work *work, const cv_imputation *imputer, const cv_gaps *gaps,
                                 cv_inputs *inputs)
{
    const cv_formula *formula = gaps->formula;
    int64_t rows = gaps->cohort->outcome.rows;
    double *patient;
    *inputs = (cv_inputs){formula, gaps->cohort, NULL};
    CV_NEW_ZEROED(&work->arena, inputs->imputed, formula->predictor_count);
    CV_NEW(&work->arena, patient, formula->predictor_count);
    for (int32_t p = 0; p < formula->predictor_count; p++) {
        if (!gaps->incomplete[p] || p == formula->strata) {
            continue;
        }
        double *filled;
        CV_NEW(&work->arena, filled, rows);
        inputs->imputed[p] = filled;
        for (int64_t i = 0; i < rows; i++) {
            filled[i] = gaps->values[p][i];
            if (isnan(filled[i])) {
                for (int32_t q = 0; imputer[p].regression && q < formula->predictor_count; q++) {
                    patient[q] = gaps->values[q][i];
                }
                filled[i] = cv_imputer_value(imputer, formula, p, patient);
            }
        }
    }
    return CALIBVAL_OK;
}
