#include "study/case_mix/case_mix.h"

#include <math.h>

#include "model/model.h"
#include "numeric/vector.h"
#include "study/populations/rubin.h"

enum { MODEL_BASED, WITHIN, DEVELOPMENT_MODEL_BASED, MEMBERSHIP, SHIFT, RATIO, ROW_COUNT };

static const struct {
    const char *name;
    cv_scale scale;
    double ideal;
} described[ROW_COUNT] = {{"c_model_based", CV_ON_LOGIT, NAN},
                          {"c_within", CV_ON_LOGIT, NAN},
                          {"c_model_based_development", CV_ON_LOGIT, NAN},
                          {"c_membership", CV_ON_LOGIT, NAN},
                          {"linear_mean_shift", CV_ON_PLAIN, 0},
                          {"linear_sd_ratio", CV_ON_LOG, 1}};

/* Debray and others give no cut-off; this one is stated with the reading. */
#define ALIKE_BELOW 0.6

static calibval_status user_columns(cv_work *work, const cv_inputs *inputs, cv_matrix *columns)
{
    cv_design design;
    CV_TRY(cv_design_create(work, inputs, false, &design));
    *columns = design.x;
    for (int32_t j = 0; j < columns->columns; j++) {
        double *column = cv_matrix_column(columns, j);
        double spread = design.factor[j] > 0 ? 1 / design.factor[j] : 0;
        for (int64_t i = 0; i < columns->rows; i++) {
            column[i] = column[i] * spread + design.centre[j];
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_development(cv_job *job, cv_study *study)
{
    cv_work *work = &job->work;
    cv_options options = job->options;
    cv_scored scored;
    options.test = NULL;
    options.given[CV_OPTION_test_harm] = false;
    options.prediction.count = job->model ? 0 : CV_MAX(options.horizon.count, 1);
    options.prediction_scale = job->model ? CV_SCALE_RISK : options.prediction_scale;
    options.missing =
        options.missing == CV_MISSING_CHAINED ? CV_MISSING_REGRESSION : options.missing;
    /* The validation's design need not be the development's. */
    if (options.weight && !cv_dataset_lookup(options.development, options.weight)) {
        options.weight = NULL;
        options.weight_type = CV_WEIGHT_FREQUENCY;
    }
    if (options.cluster && !cv_dataset_lookup(options.development, options.cluster)) {
        options.cluster = NULL;
    }
    CV_TRY(cv_scored_create(work, options.development, job->model, &options, &(cv_texts){0}, NULL,
                            &scored));
    *study = (cv_study){scored.cohort.outcome, scored.predictions[scored.horizon_count - 1]};
    if (job->model) {
        cv_inputs inputs;
        CV_TRY(cv_model_inputs(work, job->model, &scored.cohort, &options, &inputs));
        CV_TRY(user_columns(work, &inputs, &study->columns));
    }
    return CALIBVAL_OK;
}

static calibval_status take_columns(cv_work *work, const cv_matrix *all, const cv_row *rows,
                                    int64_t count, cv_matrix *taken)
{
    CV_TRY(cv_matrix_create(work, count, all->columns, taken));
    for (int32_t j = 0; j < all->columns; j++) {
        cv_vector_kernels_for(work)->gather(cv_matrix_column(all, j), rows, count,
                                            cv_matrix_column(taken, j));
    }
    return CALIBVAL_OK;
}

static calibval_status measure(cv_job *job, const cv_scored *scored, const cv_study *studies,
                               cv_estimate *estimates)
{
    cv_work *work = &job->work;
    const cv_options *options = &job->options;
    CV_TRY(cv_model_based_concordance(work, &studies[1], options->level, &estimates[MODEL_BASED]));
    if (options->within) {
        cv_factor strata;
        CV_TRY(cv_cohort_identifiers(work, &scored->cohort, options->within, &strata));
        CV_TRY(
            cv_within_concordance(work, &studies[1], &strata, options->level, &estimates[WITHIN]));
    }
    if (options->development) {
        CV_TRY(cv_membership_concordance(work, studies, options->level, &estimates[MEMBERSHIP]));
        CV_TRY(
            cv_linear_shift(work, studies, options->level, &estimates[SHIFT], &estimates[RATIO]));
    }
    return cv_work_poll(work);
}

static void write_rows(cv_job *job, const cv_estimate *estimates)
{
    const cv_options *options = &job->options;
    calibval_table *table = cv_result_table(job->result, "case_mix");
    for (int row = 0; row < ROW_COUNT; row++) {
        if (row == MODEL_BASED || (row == WITHIN ? !!options->within : !!options->development)) {
            cv_table_add_row(table);
            cv_table_set_text(table, "measure", described[row].name);
            cv_estimate_write(&estimates[row], table);
        }
    }
    double membership = estimates[MEMBERSHIP].estimate;
    if (options->development && !isnan(membership)) {
        cv_result_add_note(job->result,
                           "The membership model's c-statistic is %.2f, %s %.1f: these patients %s "
                           "the development data, so this validation tests %s.",
                           membership, membership < ALIKE_BELOW ? "below" : "not below",
                           ALIKE_BELOW, membership < ALIKE_BELOW ? "resemble" : "differ from",
                           membership < ALIKE_BELOW ? "reproducibility" : "transportability");
    }
}

static void pool(const cv_rubin *rubin, int row, double degrees, double level,
                 cv_estimate *estimate)
{
    cv_scale scale = described[row].scale;
    double value = cv_scale_back(scale, rubin->mean);
    if (isfinite(value)) {
        double se = sqrt(cv_rubin_variance(rubin, degrees, &degrees));
        *estimate = cv_estimate_of(value);
        cv_estimate_set_error(estimate, se / cv_scale_derivative(scale, value), degrees, scale,
                              described[row].ideal, level);
    } else if (!isnan(estimate->estimate)) {
        *estimate = cv_estimate_withheld("withheld in an imputation");
    }
}

calibval_status cv_case_mix_assess(cv_job *job, const cv_population *population,
                                   const cv_inputs *inputs)
{
    cv_work *work = &job->work;
    const cv_options *options = &job->options;
    const cv_scored *stack = &population->scored;
    cv_study studies[2] = {0};
    cv_matrix columns = {0};
    cv_partition parts;
    cv_rubin pooled[ROW_COUNT] = {0};
    cv_estimate estimates[ROW_COUNT] = {0};
    if (options->development) {
        calibval_status status = read_development(job, &studies[0]);
        if (status == CALIBVAL_BAD_DATA && work->error) {
            calibval_error inner = *work->error;
            return CV_FAIL(work->error, status, "the development data: %s", inner.message);
        }
        CV_TRY(status);
        CV_TRY(cv_model_based_concordance(work, &studies[0], options->level,
                                          &estimates[DEVELOPMENT_MODEL_BASED]));
        CV_TRY(job->model ? user_columns(work, inputs, &columns) : CALIBVAL_OK);
    }
    CV_TRY(cv_partition_create(work, population->imputation, stack->cohort.outcome.rows,
                               population->imputations, &parts));
    cv_mark mark = cv_arena_mark(&work->arena);
    for (int32_t part = 0; part < parts.count; part++) {
        const cv_row *rows = parts.rows + parts.start[part];
        cv_scored scored;
        CV_TRY(cv_scored_subset(work, stack, rows, cv_partition_size(&parts, part), &scored));
        studies[1] =
            (cv_study){scored.cohort.outcome, scored.predictions[scored.horizon_count - 1]};
        CV_TRY(take_columns(work, &columns, rows, scored.cohort.outcome.rows, &studies[1].columns));
        CV_TRY(measure(job, &scored, studies, estimates));
        for (int row = 0; row < ROW_COUNT; row++) {
            double value = estimates[row].estimate;
            cv_rubin_add(
                &pooled[row], cv_scale_forward(described[row].scale, value),
                pow(estimates[row].se * cv_scale_derivative(described[row].scale, value), 2));
        }
        cv_arena_rewind(&work->arena, mark);
    }
    for (int row = 0; parts.count > 1 && row < ROW_COUNT; row++) {
        pool(&pooled[row], row, estimates[row].degrees, options->level, &estimates[row]);
    }
    write_rows(job, estimates);
    return CALIBVAL_OK;
}
