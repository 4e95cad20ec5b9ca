#include "numeric/matrix_kernels.h"

#include "numeric/simd.h"

/* The block of sums that fits the registers. */
enum { VECTORS = CV_LANES == 8 ? 4 : 2, MODELS = 4 };

/* Whatever the block, each sum starts at the offset and adds the columns in order. */
CV_INLINE void predict_block(const cv_matrix *x, const cv_matrix *coefficients,
                             const double *offset, const cv_matrix *out, int64_t row, int vectors,
                             int n, int32_t model, int models)
{
    cv_vec sums[MODELS][VECTORS];
    for (int m = 0; m < models; m++) {
        for (int v = 0; v < vectors; v++) {
            sums[m][v] = offset ? cv_load(offset + row + v * CV_LANES, n) : cv_splat(0);
        }
    }
    const double *values = x->values + row;
    const double *beta = cv_matrix_column(coefficients, model);
    for (int32_t j = 0; j < x->columns; j++, values += x->stride) {
        for (int v = 0; v < vectors; v++) {
            cv_vec column = cv_load(values + v * CV_LANES, n);
            if (model == 0 && v * CV_LANES % 8 == 0) {
                __builtin_prefetch(values + v * CV_LANES + 128, 0, 2);
            }
            for (int m = 0; m < models; m++) {
                sums[m][v] =
                    cv_fma(column, cv_splat(beta[m * coefficients->stride + j]), sums[m][v]);
            }
        }
    }
    for (int m = 0; m < models; m++) {
        for (int v = 0; v < vectors; v++) {
            cv_store(cv_matrix_column(out, model + m) + row + v * CV_LANES, n, sums[m][v]);
        }
    }
}

static void predict(const cv_matrix *matrix, const cv_matrix *models, const double *offset,
                    const cv_matrix *into)
{
    /* Copies, which the stores cannot alias. */
    const cv_matrix x = *matrix;
    const cv_matrix coefficients = *models;
    const cv_matrix out = *into;
    int64_t row = 0;
    for (; row + VECTORS * CV_LANES <= x.rows; row += VECTORS * CV_LANES) {
        int32_t model = 0;
        for (; model + MODELS <= coefficients.columns; model += MODELS) {
            predict_block(&x, &coefficients, offset, &out, row, VECTORS, CV_LANES, model, MODELS);
        }
        for (; model < coefficients.columns; model++) {
            predict_block(&x, &coefficients, offset, &out, row, VECTORS, CV_LANES, model, 1);
        }
    }
    for (; row < x.rows; row += CV_LANES) {
        for (int32_t model = 0; model < coefficients.columns; model++) {
            predict_block(&x, &coefficients, offset, &out, row, 1,
                          (int)CV_MIN(x.rows - row, CV_LANES), model, 1);
        }
    }
}

CV_DEFINE_KERNELS(cv_matrix_kernels) = {.predict = predict};
