#include "engine/fit_facts.h"

#include <math.h>

enum { STATE, ALIASED, LAMBDA, FIRST_TERM };

int32_t cv_fit_fact_count(const cv_learner *learner)
{
    return FIRST_TERM + (learner->apparent.selected ? learner->term_names.count : 0);
}

void cv_fit_facts_write(const cv_learner *learner, const cv_trained *trained, double *facts)
{
    bool usable = trained->state != CV_FIT_FAILED;
    facts[STATE] = trained->state;
    facts[ALIASED] = usable ? trained->aliased : 0;
    facts[LAMBDA] = usable ? trained->lambda : NAN;
    for (int32_t i = FIRST_TERM; i < cv_fit_fact_count(learner); i++) {
        facts[i] = usable && trained->selected && trained->selected[i - FIRST_TERM];
    }
}

void cv_fit_facts_report(const cv_learner *learner, const double *facts, int64_t stride,
                         int64_t count, const char *samples, calibval_result *result)
{
    long long failed = 0;
    long long separated = 0;
    long long aliased = 0;
    double least_lambda = NAN;
    double greatest_lambda = NAN;
    for (int64_t k = 0; k < count; k++) {
        const double *own = facts + k * stride;
        failed += own[STATE] == CV_FIT_FAILED;
        separated += own[STATE] == CV_FIT_SEPARATED;
        aliased += own[ALIASED] > 0;
        least_lambda = fmin(least_lambda, own[LAMBDA]);
        greatest_lambda = fmax(greatest_lambda, own[LAMBDA]);
    }
    if (failed > 0) {
        cv_result_add_note(result, "The fit failed in %lld of %lld %s.", failed, (long long)count,
                           samples);
    }
    if (separated > 0) {
        cv_result_add_note(
            result, "The outcome was separated in %lld of %lld %s, which have no finite fit.",
            separated, (long long)count, samples);
    }
    if (aliased > 0) {
        cv_result_add_note(
            result,
            "In %lld of %lld %s a column was constant or aliased, and was left out of that fit.",
            aliased, (long long)count, samples);
    }
    if (least_lambda < greatest_lambda) {
        cv_result_add_note(
            result,
            "Lambda was tuned to %.4g on all the data, and to between %.4g and %.4g in the %s.",
            learner->apparent.lambda, least_lambda, greatest_lambda, samples);
    }
    for (int32_t i = FIRST_TERM; i < cv_fit_fact_count(learner); i++) {
        double chosen = 0;
        for (int64_t k = 0; k < count; k++) {
            chosen += facts[k * stride + i];
        }
        calibval_table *table = cv_result_table(result, "selection");
        cv_table_add_row(table);
        cv_table_set_text(table, "term", learner->term_names.items[i - FIRST_TERM]);
        cv_table_set_integer(table, "selected", learner->apparent.selected[i - FIRST_TERM]);
        cv_table_set_number(table, "frequency", chosen / (double)(count - failed));
    }
}
