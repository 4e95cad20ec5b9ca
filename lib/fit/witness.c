#include "fit/witness.h"

#include <math.h>
#include <string.h>

#include "numeric/vector.h"

/* A bootstrap resample misses all of 8 rows 3 times in 10,000. */
enum { ROWS_PER_COLUMN = 8 };

static calibval_status copy_rows(cv_work *work, const cv_problem *problem, int64_t count,
                                 cv_witness *witness)
{
    int32_t size = problem->x.columns;
    CV_TRY(cv_matrix_create(work, count, size + !problem->family->intercept, &witness->x));
    for (int32_t j = 0; j < size; j++) {
        cv_vector_kernels_for(work)->gather(cv_matrix_column(&problem->x, j), witness->rows, count,
                                            cv_matrix_column(&witness->x, j));
    }
    for (int64_t i = 0; i < count && witness->x.columns > size; i++) {
        cv_matrix_column(&witness->x, size)[i] = 1;
    }
    return CALIBVAL_OK;
}

static calibval_status has_rank(cv_work *work, const cv_witness *witness, const double *held,
                                bool *spans)
{
    int64_t size = witness->x.columns;
    double *product;
    bool *aliased;
    CV_NEW_ZEROED(&work->arena, product, size * size);
    CV_NEW(&work->arena, aliased, size);
    memcpy(aliased, witness->left_out, size * sizeof *aliased);
    CV_TRY(cv_matrix_add_cross_product(work, &witness->x, held, product));
    *spans = cv_cholesky_factor(product, (int32_t)size, aliased) == witness->rank;
    return CALIBVAL_OK;
}

/* Evenly spaced rows will do if each quarter of them spans the columns. */
static calibval_status try_spaced_rows(cv_work *work, const cv_problem *problem,
                                       const double *curvature, int64_t wanted, cv_witness *witness,
                                       bool *enough)
{
    int64_t count = 0;
    for (int64_t i = 0; i < wanted; i++) {
        witness->rows[count] = (cv_row)(i * problem->x.rows / wanted);
        count += curvature[witness->rows[count]] > 0;
    }
    CV_TRY(copy_rows(work, problem, count, witness));
    cv_mark mark = cv_arena_mark(&work->arena);
    double *held;
    CV_NEW(&work->arena, held, count);
    *enough = true;
    for (int quarter = 0; quarter < 4 && *enough; quarter++) {
        for (int64_t i = 0; i < count; i++) {
            held[i] = i % 4 == quarter;
        }
        CV_TRY(has_rank(work, witness, held, enough));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}

/* Takes rows in proportion to their leverage, which sums to about 1 over the rows that carry any
 * one direction: a rare level gets as many witnesses as a common one, or all of its rows. */
static calibval_status take_by_leverage(cv_work *work, const cv_problem *problem,
                                        const double *curvature, const cv_matrix *inverse,
                                        int64_t most, cv_witness *witness)
{
    enum { TILE = 256 };
    const cv_matrix *x = &problem->x;
    cv_mark mark = cv_arena_mark(&work->arena);
    cv_matrix product;
    CV_TRY(cv_matrix_create(work, TILE, x->columns, &product));
    int64_t count = 0;
    double owed = 0;
    for (int64_t first = 0; first < x->rows; first += TILE) {
        product.rows = CV_MIN(TILE, x->rows - first);
        cv_matrix tile = cv_matrix_rows(x, first, product.rows);
        cv_matrix_multiply(&tile, inverse, 0, &product);
        double leverage[TILE] = {0};
        for (int32_t j = 0; j < x->columns; j++) {
            const double *left = cv_matrix_column(&tile, j);
            const double *right = cv_matrix_column(&product, j);
            for (int64_t i = 0; i < tile.rows; i++) {
                leverage[i] += left[i] * right[i];
            }
        }
        for (int64_t i = 0; i < tile.rows && count < most; i++) {
            owed += CV_MIN(1.5 * ROWS_PER_COLUMN * leverage[i] * curvature[first + i], 1);
            if (owed >= 1) {
                owed -= 1;
                witness->rows[count++] = (cv_row)(first + i);
            }
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return copy_rows(work, problem, count, witness);
}

calibval_status cv_witness_create(cv_work *work, const cv_problem *problem, const cv_fit *full,
                                  const double *curvature, const cv_matrix *inverse,
                                  cv_witness *witness)
{
    int32_t size = problem->x.columns;
    int64_t wanted = CV_MIN(problem->x.rows, ROWS_PER_COLUMN * (size + 4));
    CV_NEW(&work->arena, witness->rows, 3 * wanted);
    CV_NEW_ZEROED(&work->arena, witness->left_out, size + 1);
    witness->rank = !problem->family->intercept;
    for (int32_t j = 0; j < size; j++) {
        witness->left_out[j] = full->left_out[j];
        witness->rank += !full->left_out[j];
    }
    bool enough;
    CV_TRY(try_spaced_rows(work, problem, curvature, wanted, witness, &enough));
    if (enough || wanted == problem->x.rows) {
        return CALIBVAL_OK;
    }
    return take_by_leverage(work, problem, curvature, inverse, 3 * wanted, witness);
}

calibval_status cv_witness_spans(cv_work *work, const cv_witness *witness, cv_weights weights,
                                 bool *spans)
{
    cv_mark mark = cv_arena_mark(&work->arena);
    double *held;
    CV_NEW(&work->arena, held, witness->x.rows);
    for (int64_t i = 0; i < witness->x.rows; i++) {
        cv_row row = witness->rows[i];
        held[i] =
            (!weights.count || weights.count[row] > 0) & (!weights.scale || weights.scale[row] > 0);
    }
    /* Unless a level is rare, a few more rows than columns are proof enough. */
    cv_witness few = *witness;
    few.x.rows = CV_MIN(witness->x.rows, 2 * witness->x.columns + 16);
    CV_TRY(has_rank(work, &few, held, spans));
    if (!*spans && few.x.rows < witness->x.rows) {
        CV_TRY(has_rank(work, witness, held, spans));
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
