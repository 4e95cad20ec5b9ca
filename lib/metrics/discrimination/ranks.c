/* The measures of a binary outcome that depend on the order of the scores alone. */
#include <math.h>

#include "metrics/uncensored.h"
#include "numeric/vector.h"

/* The rows that share a score. */
typedef struct tie {
    int64_t end;
    double events;
    double others;
} tie;

static inline tie tie_from(const cv_sample *sample, int64_t start)
{
    tie run = {start, 0, 0};
    do {
        double weight = cv_sample_weight(sample, run.end);
        double event = weight * sample->outcome.observed[run.end];
        run.events += event;
        run.others += weight - event;
        run.end++;
    } while (run.end < sample->outcome.rows && sample->score[run.end] == sample->score[start]);
    return run;
}

/* DeLong, DeLong and Clarke-Pearson (1988). An event's placement is the share of the others that
 * it outranks, and conversely; var(c) is the sum over both classes of var(placement) / size. */
static void delong_influence(const cv_work *work, const cv_sample *sample, cv_pair_sums pairs,
                             double c, double *influence)
{
    const cv_outcome *outcome = &sample->outcome;
    double events = pairs.events;
    double others = pairs.others;
    if (outcome->sampling_weights) {
        events = cv_count_events(work, outcome);
        others = cv_count_patients(work, outcome) - events;
    }
    double per_event = cv_small_sample_factor(outcome, events) / pairs.events;
    double per_other = cv_small_sample_factor(outcome, others) / pairs.others;
    double share_of_events = 1 / pairs.events;
    double share_of_others = 1 / pairs.others;
    double events_above = pairs.events;
    double others_below = 0;
    for (int64_t i = 0; i < outcome->rows;) {
        tie run = tie_from(sample, i);
        double as_event = ((others_below + run.others / 2) * share_of_others - c) * per_event;
        double as_other = ((events_above - run.events / 2) * share_of_events - c) * per_other;
        for (; i < run.end; i++) {
            influence[i] = outcome->observed[i] * as_event + (1 - outcome->observed[i]) * as_other;
        }
        events_above -= run.events;
        others_below += run.others;
    }
}

/* c = P(an event outranks a non-event) + P(they tie) / 2, and Dxy = 2 c - 1. */
static calibval_status concordance(cv_work *work, const cv_sample *sample, cv_pair_sums pairs,
                                   double *influence, cv_evaluation *evaluation)
{
    double all = pairs.events * pairs.others;
    double dxy = fmax(-1, fmin((pairs.concordant - pairs.discordant) / all, 1));
    double c = fmax(0, fmin((all + pairs.concordant - pairs.discordant) / (2 * all), 1));
    if (influence) {
        delong_influence(work, sample, pairs, c, influence);
    }
    CV_TRY(cv_evaluation_record(work, evaluation, sample, CV_M_c_statistic, c, influence));
    if (influence && cv_wants(evaluation, CV_SET(somers_dxy))) {
        cv_vector_kernels_for(work)->rescale(influence, sample->outcome.rows, 0, 2, influence);
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_somers_dxy, dxy, influence);
}

/* The mean over the events of the precision at the event's own score, with no interpolation. A row
 * enters that mean if it is an event, and the precision of each score up to its own. */
static calibval_status average_precision(cv_work *work, const cv_sample *sample, cv_pair_sums pairs,
                                         double *influence, cv_evaluation *evaluation)
{
    const double *y = sample->outcome.observed;
    double events_from = pairs.events;
    double others_from = pairs.others;
    double per_event = 1 / pairs.events;
    double sum = 0;
    double gain = 0; /* what one more event here adds to the precisions so far */
    double harm = 0; /* and what one more of the others takes away */
    for (int64_t i = 0; i < sample->outcome.rows;) {
        tie run = tie_from(sample, i);
        double flagged = events_from + others_from;
        double per_flagged = flagged > 0 ? 1 / flagged : 0;
        double precision = events_from * per_flagged;
        sum += run.events * precision;
        gain += run.events * per_flagged * (1 - precision);
        harm += run.events * per_flagged * precision;
        for (; influence && i < run.end; i++) {
            influence[i] = (y[i] * (precision + gain) - (1 - y[i]) * harm) * per_event;
        }
        i = run.end;
        events_from -= run.events;
        others_from -= run.others;
    }
    bool perfect = pairs.concordant >= pairs.events * pairs.others;
    double value = perfect ? 1 : fmin(sum * per_event, 1);
    if (influence) {
        cv_vector_kernels_for(work)->add_scaled(-value * per_event, y, sample->outcome.rows,
                                                influence);
    }
    return cv_evaluation_record(work, evaluation, sample, CV_M_average_precision, value, influence);
}

calibval_status cv_rank_measures(cv_work *work, const cv_sample *sample, cv_evaluation *evaluation)
{
    const cv_measure_set concordances = CV_SET(c_statistic) | CV_SET(somers_dxy);
    const cv_measure_set all = concordances | CV_SET(average_precision);
    if (!cv_wants(evaluation, all)) {
        return CALIBVAL_OK;
    }
    cv_pair_sums pairs = cv_pass_kernels_for(work)->pairs(sample);
    const char *lacking = cv_lacks_a_class(pairs.events, pairs.others);
    if (lacking) {
        cv_evaluation_withhold(evaluation, all, lacking);
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    double *influence = NULL;
    if (evaluation->request->errors && cv_classes_repeat(&sample->outcome)) {
        CV_NEW(&work->arena, influence, sample->outcome.rows);
    }
    if (cv_wants(evaluation, concordances)) {
        CV_TRY(concordance(work, sample, pairs, influence, evaluation));
    }
    if (cv_wants(evaluation, CV_SET(average_precision))) {
        CV_TRY(average_precision(work, sample, pairs, influence, evaluation));
    }
    if (!influence) {
        cv_evaluation_withhold_errors(evaluation, all);
    }
    cv_arena_rewind(&work->arena, mark);
    return CALIBVAL_OK;
}
