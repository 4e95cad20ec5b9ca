#include "model/draft.h"

#include <math.h>
#include <string.h>

#include "base/own.h"
#include "model/apply.h"
#include "model/regression.h"
#include "numeric/vector.h"

calibval_status cv_draft_from_learner(cv_work *work, const cv_learner *learner,
                                      calibval_model *draft)
{
    const cv_regression *regression = learner->regression;
    const cv_regression_fit *fit = learner->apparent.detail;
    *draft = (calibval_model){.kind = regression->kind, .formula = regression->formula};
    if (cv_model_kind_has_hazards(draft->kind)) {
        draft->hazards = fit->hazards;
        draft->horizons = isnan(learner->horizons.items[0]) ? (cv_numbers){0} : learner->horizons;
    }
    for (int32_t cause = 0; cause < regression->cause_count; cause++) {
        CV_NEW(&work->arena, draft->coefficients[cause], draft->formula.column_count + 1);
        cv_design_unscale(&regression->design, fit->fits[cause].coefficients,
                          draft->coefficients[cause]);
    }
    return CALIBVAL_OK;
}

calibval_status cv_draft_learn_imputer(cv_work *work, const cv_cohort *cohort,
                                       const cv_options *options, calibval_model *draft)
{
    bool regression = options->missing == CV_MISSING_REGRESSION;
    if (draft->imputer || (!regression && options->missing != CV_MISSING_MEAN)) {
        return CALIBVAL_OK;
    }
    cv_gaps gaps;
    CV_TRY(cv_gaps_read(work, &draft->formula, cohort, &gaps));
    return cv_imputer_learn_all(work, &gaps, regression, true, &draft->imputer);
}

/* An interaction that loses a main effect gains columns for reference levels, which get 0. */
calibval_status cv_draft_prune(cv_work *work, const bool *selected, calibval_model *draft)
{
    const cv_formula *whole = &draft->formula;
    cv_formula pruned;
    cv_texts terms;
    int32_t kept = 0;
    CV_TRY(cv_formula_write(work, whole, &terms));
    for (int32_t t = 0; t < terms.count; t++) {
        if (t >= whole->term_count || selected[t]) {
            terms.items[kept++] = terms.items[t];
        }
    }
    terms.count = kept;
    const char *strata = whole->strata < 0 ? NULL : whole->predictors[whole->strata].name;
    CV_TRY(cv_formula_parse(work, &terms, strata, NULL, &pruned));
    for (int32_t p = 0; p < pruned.predictor_count; p++) {
        pruned.predictors[p] = whole->predictors[cv_formula_find(whole, pruned.predictors[p].name)];
    }
    CV_TRY(cv_formula_lay_out(work, &pruned));
    for (int32_t cause = 0; cause < cv_model_kind_causes(draft->kind); cause++) {
        double *coefficients;
        CV_NEW(&work->arena, coefficients, pruned.column_count + 1);
        for (int32_t j = 0; j <= pruned.column_count; j++) {
            int32_t was = cv_coefficient_find(whole, cv_coefficient_name(&pruned, j));
            coefficients[j] = was < 0 ? 0 : draft->coefficients[cause][was];
        }
        draft->coefficients[cause] = coefficients;
    }
    draft->formula = pruned;
    return CALIBVAL_OK;
}

/* A cause's linear predictor, taken apart as centre + spread * column + offset. */
typedef struct split_linear {
    cv_matrix x; /* ones, and the standardised column */
    double *offset;
    double centre;
    double spread;
} split_linear;

static calibval_status split(cv_work *work, const cv_inputs *inputs, const double *coefficients,
                             split_linear *out)
{
    const cv_vector_kernels *vector = cv_vector_kernels_for(work);
    const cv_outcome *outcome = &inputs->cohort->outcome;
    int64_t rows = outcome->rows;
    cv_formula terms_alone = *inputs->formula;
    cv_formula offsets_alone = *inputs->formula;
    terms_alone.offset_count = 0;
    offsets_alone.term_count = 0;
    const double *zero = &(const double){0};
    CV_TRY(cv_matrix_create(work, rows, 2, &out->x));
    CV_NEW(&work->arena, out->offset, rows);
    double *column = cv_matrix_column(&out->x, 1);
    CV_TRY(cv_inputs_predict(work, &(cv_inputs){&terms_alone, inputs->cohort, inputs->imputed},
                             &coefficients, 1, &column));
    CV_TRY(cv_inputs_predict(work, &(cv_inputs){&offsets_alone, inputs->cohort, inputs->imputed},
                             &zero, 1, &out->offset));
    for (int64_t i = 0; i < rows; i++) {
        out->x.values[i] = 1;
    }
    double least;
    double greatest;
    vector->range(column, rows, &least, &greatest);
    out->spread = greatest - least;
    out->centre =
        vector->sum(column, outcome->weight, rows) / cv_total_weight(work, outcome->weight, rows);
    vector->rescale(column, rows, out->centre, out->spread > 0 ? 1 / out->spread : 0, column);
    return CALIBVAL_OK;
}

/* Fits what the problem has of the ones and the column, into `estimates`. */
static calibval_status fit_line(cv_work *work, const cv_problem *problem, const double *weight,
                                double *estimates, double *log_likelihood)
{
    cv_fit fit;
    CV_TRY(cv_newton_fit(work, problem, weight, NULL, NULL, &fit));
    if (fit.state != CV_FIT_CONVERGED || fit.aliased > 0) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "the model cannot be recalibrated: %s",
                       fit.aliased > 0 ? "its linear predictor is the same for all these patients"
                                       : "its linear predictor separates the outcomes");
    }
    memcpy(estimates, fit.coefficients, (size_t)problem->x.columns * sizeof *estimates);
    *log_likelihood = fit.log_likelihood;
    return CALIBVAL_OK;
}

static calibval_status log_likelihood_at(cv_work *work, const cv_family *family,
                                         const double *weight, const split_linear *parts,
                                         const double *line, double *log_likelihood)
{
    cv_problem problem = {family, parts->x, parts->offset};
    return cv_problem_evaluate(work, &problem, weight, line, log_likelihood, NULL, NULL);
}

static calibval_status recalibrate_cause(cv_work *work, const cv_inputs *inputs,
                                         const cv_family *family, double slope, int32_t cause,
                                         calibval_model *draft, cv_recalibration *fit)
{
    const cv_outcome *outcome = &inputs->cohort->outcome;
    split_linear parts;
    double *linear;
    CV_TRY(split(work, inputs, draft->coefficients[cause], &parts));
    CV_NEW(&work->arena, linear, outcome->rows);
    double line[2] = {parts.centre, parts.spread};
    CV_TRY(log_likelihood_at(work, family, outcome->weight, &parts, line,
                             &fit->log_likelihood_before));

    line[0] = 0;
    line[1] = isnan(slope) ? 0 : slope * parts.spread;
    int32_t first = family->intercept ? 0 : 1;
    cv_problem problem = {family, parts.x, linear};
    problem.x.values = cv_matrix_column(&parts.x, first);
    problem.x.columns = (isnan(slope) ? 2 : 1) - first;
    cv_matrix_apply(work, &parts.x, line, parts.offset, linear);
    CV_TRY(
        problem.x.columns > 0
            ? fit_line(work, &problem, outcome->weight, line + first, &fit->log_likelihood)
            : log_likelihood_at(work, family, outcome->weight, &parts, line, &fit->log_likelihood));

    fit->slope = isnan(slope) ? line[1] / parts.spread : slope;
    double shift = line[0] - fit->slope * parts.centre;
    fit->intercept = family->intercept ? shift : NAN;
    CV_OWN(&work->arena, draft->coefficients[cause], draft->formula.column_count + 1);
    for (int32_t j = 0; j <= draft->formula.column_count; j++) {
        draft->coefficients[cause][j] *= fit->slope;
    }
    draft->coefficients[cause][0] += shift;
    if (family->intercept) {
        return CALIBVAL_OK;
    }
    cv_matrix_apply(work, &parts.x, line, parts.offset, linear);
    CV_NEW(&work->arena, draft->hazards.baselines[cause], draft->hazards.stratum_count);
    draft->hazards.at_times_only = false;
    return cv_baseline_estimate(work, family, linear, outcome->weight,
                                draft->hazards.baselines[cause]);
}

calibval_status cv_draft_recalibrate(cv_work *work, const cv_inputs *inputs,
                                     const cv_options *options, double slope, calibval_model *draft,
                                     cv_recalibration *fits)
{
    const cv_outcome *outcome = &inputs->cohort->outcome;
    const int32_t *stratum;
    CV_TRY(cv_regression_check_outcome(work, draft->kind, outcome, options));
    CV_TRY(cv_inputs_strata(work, inputs, &stratum));
    for (int32_t cause = 0; cause < cv_model_kind_causes(draft->kind); cause++) {
        const cv_family *family;
        CV_TRY(cv_regression_family(work, draft->kind, cause, outcome, options, stratum,
                                    draft->hazards.stratum_count, &family));
        CV_TRY(recalibrate_cause(work, inputs, family, slope, cause, draft, &fits[cause]));
    }
    draft->horizons = options->horizon;
    return CALIBVAL_OK;
}
