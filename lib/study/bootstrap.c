/* Internal validation by the bootstrap. */
#include <math.h>

#include "engine/fit_facts.h"
#include "metrics/decision/quantities.h"
#include "metrics/discrimination/describe.h"
#include "study/correction.h"
#include "study/instability.h"
#include "study/internal.h"
#include "study/no_information.h"

enum { USUAL_RESAMPLES = 500 };

/* Refits in each resample. `request` has no grid yet; it gets one if `curves` is set. */
static calibval_status resample(cv_job *job, const cv_request *request, bool curves,
                                cv_optimism *optimism)
{
    cv_work *work = &job->work;
    const cv_learner *learner = optimism->learner;
    const cv_cohort *cohort = learner->cohort;
    CV_TRY(cv_bootstrap_create(work, cohort, &job->options, USUAL_RESAMPLES, &optimism->plan));
    optimism->resamples = job->options.resamples;

    cv_predictions *predictions;
    cv_trained apparent = learner->apparent;
    CV_NEW(&work->arena, predictions, learner->horizons.count);
    CV_NEW_ZEROED(&work->arena, optimism->horizons, learner->horizons.count);
    CV_TRY(cv_learner_predict(work, learner, &apparent, 1, NULL, predictions));
    if (apparent.state == CV_FIT_FAILED) {
        return CV_FAIL(work->error, CALIBVAL_CALLBACK_FAILED,
                       "the model that was fitted to all the data could not predict");
    }
    for (int32_t h = 0; h < learner->horizons.count; h++) {
        cv_optimism_horizon *horizon = &optimism->horizons[h];
        CV_TRY(cv_sample_create(work, &cohort->outcome, &predictions[h], &horizon->apparent));
        horizon->apparent.own_fit = apparent.own_fit;
        horizon->request = *request;
        horizon->request.errors = false;
        horizon->request.measures &= ~cv_measures_flagged(CV_IS_COUNT);
        if (curves && horizon->apparent.predicted) {
            CV_TRY(cv_request_set_grid(work, &horizon->apparent, &horizon->request));
        } else {
            horizon->request.thresholds = (cv_numbers){0};
        }
    }
    return cv_optimism_run(work, optimism);
}

static cv_quantity measure_quantity(cv_measure measure, cv_type type)
{
    const cv_measure_info *info = cv_measure_describe(measure);
    cv_scale scale = cv_measure_scale(measure, type);
    bool from_zero = (info->flags & CV_IS_LOSS) || scale == CV_ON_LOG || scale == CV_ON_LOGIT;
    return (cv_quantity){.scale = scale,
                         .ideal = info->ideal,
                         .least = from_zero                    ? 0
                                  : scale == CV_ON_CORRELATION ? -1
                                                               : -INFINITY,
                         .greatest = scale == CV_ON_PLAIN || scale == CV_ON_LOG ? INFINITY : 1,
                         .of_data_alone = measure == CV_M_mean_observed};
}

/* The writers take the first slot of their values, and return the one after their last. */
static int64_t write_measures(const cv_corrector *corrector, const cv_evaluation *apparent,
                              int64_t slot, calibval_result *result)
{
    for (int measure = 0; measure < CV_MEASURE_COUNT; measure++) {
        if (!cv_wants(apparent, CV_BIT(measure))) {
            continue;
        }
        const cv_measure_info *info = cv_measure_describe(measure);
        calibval_table *table =
            cv_optimism_row(corrector->optimism, corrector->horizon, result, "measures");
        cv_table_set_text(table, "measure", info->name);
        if (info->flags & CV_IS_COUNT) {
            cv_estimate_write(&apparent->measures[measure], table);
            continue;
        }
        cv_quantity quantity = measure_quantity(measure, corrector->horizon->apparent.outcome.type);
        cv_corrector own = *corrector;
        own.intervals &= !(info->flags & CV_IS_TEST);
        cv_correction correction =
            cv_correct(&own, slot++, &apparent->measures[measure], &quantity);
        cv_estimate_write(&correction.corrected, table);
        cv_table_set_number(table, "apparent", correction.apparent);
        cv_table_set_number(table, "training", correction.training);
        cv_table_set_number(table, "test", correction.test);
        if (corrector->method == CV_METHOD_BOOTSTRAP) {
            cv_table_set_number(table, "optimism", correction.training - correction.test);
        } else {
            cv_table_set_number(table, "optimism",
                                correction.apparent - correction.corrected.estimate);
            cv_table_set_number(table, "out_of_bag", correction.out_of_bag);
        }
        cv_table_set_integer(table, "resamples_used", (double)correction.used);
    }
    return slot;
}

static int64_t write_calibration_curve(const cv_corrector *corrector, const cv_evaluation *apparent,
                                       int64_t slot, calibval_result *result)
{
    bool risks = corrector->horizon->apparent.outcome.type != CV_CONTINUOUS;
    cv_quantity quantity = {risks ? CV_ON_LOGIT : CV_ON_PLAIN, NAN, risks ? 0 : -INFINITY,
                            risks ? 1 : INFINITY};
    const cv_numbers *grid = &apparent->request->grid;
    for (int32_t i = 0; i < grid->count; i++) {
        cv_correction correction = cv_correct(corrector, slot++, &apparent->curve[i], &quantity);
        calibval_table *table =
            cv_optimism_row(corrector->optimism, corrector->horizon, result, "calibration_curve");
        cv_table_set_number(table, "predicted", grid->items[i]);
        cv_table_set_number(table, "observed", correction.corrected.estimate);
        cv_table_set_number(table, "lower", correction.corrected.lower);
        cv_table_set_number(table, "upper", correction.corrected.upper);
        cv_table_set_text(table, "status",
                          correction.corrected.status ? correction.corrected.status : "ok");
        cv_table_set_number(table, "apparent", correction.apparent);
    }
    return slot;
}

static void write_decision_curve(const cv_corrector *corrector, const cv_evaluation *apparent,
                                 int64_t slot, calibval_result *result)
{
    const cv_numbers *thresholds = &apparent->request->thresholds;
    for (int32_t i = 0; i < thresholds->count; i++) {
        const cv_estimate *own = apparent->decision + i * CV_DECISION_COUNT;
        cv_estimate corrected[CV_DECISION_COUNT];
        for (int which = 0; which < CV_DECISION_COUNT; which++) {
            bool share = cv_decision_scale(which) == CV_ON_LOGIT;
            cv_quantity quantity = {cv_decision_scale(which), NAN, share ? 0 : -INFINITY,
                                    share ? 1 : INFINITY, which == CV_NET_BENEFIT_ALL};
            corrected[which] = cv_correct(corrector, slot++, &own[which], &quantity).corrected;
        }
        calibval_table *table =
            cv_optimism_row(corrector->optimism, corrector->horizon, result, "decision_curve");
        cv_decision_write(thresholds->items[i], corrected, table);
        cv_table_set_number(table, "net_benefit_apparent", own[CV_NET_BENEFIT].estimate);
    }
}

/* The calibration plot shows the apparent predictions beneath the curve. */
static calibval_status write_distribution(cv_work *work, const cv_corrector *corrector,
                                          calibval_result *result)
{
    calibval_result *inner;
    CV_TRY(cv_result_create(&inner));
    calibval_status status = cv_distribution_describe(work, &corrector->horizon->apparent, inner);
    const calibval_table *source = calibval_result_find_table(inner, "distribution");
    for (int64_t row = 0; row < calibval_table_row_count(source); row++) {
        cv_table_copy_cells(
            cv_optimism_row(corrector->optimism, corrector->horizon, result, "distribution"),
            source, row);
    }
    status = status == CALIBVAL_OK ? cv_result_status(inner) : status;
    calibval_result_free(inner);
    return status;
}

static calibval_status write_horizon(cv_job *job, cv_corrector corrector, cv_measure_set measures)
{
    cv_work *work = &job->work;
    const cv_optimism_horizon *horizon = corrector.horizon;
    if (corrector.method == CV_METHOD_632_PLUS) {
        double *slots;
        CV_NEW(&work->arena, slots, horizon->slot_count);
        CV_TRY(cv_no_information(work, &horizon->apparent, &horizon->request,
                                 (uint64_t)job->options.seed, horizon->slot_count, slots));
        corrector.no_information = slots;
    }
    cv_request request = horizon->request;
    request.measures = measures;
    cv_evaluation apparent;
    CV_TRY(cv_evaluate(work, &horizon->apparent, &request, &apparent));
    int64_t slot = write_measures(&corrector, &apparent, 0, job->result);
    slot = write_calibration_curve(&corrector, &apparent, slot, job->result);
    write_decision_curve(&corrector, &apparent, slot, job->result);
    if (request.grid.count > 0) {
        CV_TRY(write_distribution(work, &corrector, job->result));
    }
    return corrector.optimism->instability
               ? cv_instability_write(work, corrector.optimism, horizon, &job->options, job->result)
               : CALIBVAL_OK;
}

calibval_status cv_validate_by_bootstrap(cv_job *job, const cv_learner *learner)
{
    cv_work *work = &job->work;
    cv_options *options = &job->options;
    const cv_outcome *outcome = &learner->cohort->outcome;
    cv_measure_set usual = cv_measures_default(outcome->type, true);
    if (cv_is_time_to_event(outcome->type) && isnan(learner->horizons.items[0])) {
        usual &= ~(CV_SET(brier) | CV_SET(brier_scaled));
    }
    cv_request request;
    CV_TRY(cv_request_create(
        work, options, outcome->type,
        usual | (cv_measures_default(outcome->type, false) & cv_measures_flagged(CV_IS_COUNT)),
        &request));
    cv_optimism optimism = {.learner = learner,
                            .out_of_bag = options->method != CV_METHOD_BOOTSTRAP,
                            .instability = options->instability};
    CV_TRY(resample(job, &request, options->curves, &optimism));

    cv_corrector corrector = {.optimism = &optimism,
                              .method = options->method,
                              .intervals = options->interval != CV_INTERVAL_NONE,
                              .level = options->level,
                              .degrees = outcome->cluster ? outcome->cluster_count - 1 : INFINITY};
    corrector.critical = cv_critical_value(corrector.level, corrector.degrees);
    for (int32_t h = 0; h < learner->horizons.count; h++) {
        corrector.horizon = &optimism.horizons[h];
        CV_TRY(write_horizon(job, corrector, request.measures));
    }
    cv_fit_facts_report(learner, optimism.values, optimism.value_count, optimism.resamples,
                        "resamples", job->result);
    return CALIBVAL_OK;
}

calibval_status cv_corrected_slope(cv_job *job, const cv_learner *learner, double *slope)
{
    cv_mark mark = cv_arena_mark(&job->work.arena);
    cv_optimism optimism = {.learner = learner};
    CV_TRY(resample(job, &(cv_request){.measures = CV_SET(calibration_slope), .level = 0.95}, false,
                    &optimism));
    const cv_optimism_horizon *longest = &optimism.horizons[learner->horizons.count - 1];
    cv_evaluation apparent;
    CV_TRY(cv_evaluate(&job->work, &longest->apparent, &longest->request, &apparent));
    cv_quantity quantity = measure_quantity(CV_M_calibration_slope, longest->apparent.outcome.type);
    cv_estimate corrected = cv_correct(&(cv_corrector){&optimism, longest, CV_METHOD_BOOTSTRAP}, 0,
                                       &apparent.measures[CV_M_calibration_slope], &quantity)
                                .corrected;
    cv_arena_rewind(&job->work.arena, mark);
    *slope = corrected.estimate;
    if (!(*slope > 0)) {
        return CV_FAIL(job->work.error, CALIBVAL_BAD_DATA,
                       "the model cannot be shrunk, since its corrected slope is %s%s",
                       corrected.status ? "withheld: " : "not positive",
                       corrected.status ? corrected.status : "");
    }
    return CALIBVAL_OK;
}
