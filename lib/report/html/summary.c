/* Results in plain words. A sentence claims a direction only where the interval does, or says
 * that there is no interval. */
#include <math.h>

#include "report/html/sections.h"
#include "report/wording.h"

typedef struct finding {
    cv_scratch *scratch;
    double estimate;
    double lower;
    double upper;
    const char *type;
} finding;

/* `low` and `high` say what a value below and above `ideal` means, and one within `near` of it is
 * not worth calling either. */
static const char *against_ideal(const finding *self, double ideal, double near, const char *low,
                                 const char *high)
{
    const char *meaning = self->estimate < ideal ? low : high;
    bool close = fabs(self->estimate - ideal) <= near;
    if (isnan(self->lower) || isnan(self->upper)) {
        return close ? cv_scratch_format(self->scratch, "this is close to the ideal of %g", ideal)
                     : cv_join(self->scratch, meaning, ", ",
                               "though with no interval chance cannot be ruled out");
    }
    if (self->lower <= ideal && ideal <= self->upper) {
        return close ? cv_scratch_format(self->scratch, "this is compatible with the ideal of %g",
                                         ideal)
                     : cv_scratch_format(self->scratch,
                                         "the estimate suggests that %s, but the interval includes "
                                         "the ideal of %g",
                                         meaning, ideal);
    }
    return close ? cv_join(self->scratch, meaning, ", ", "if only slightly") : meaning;
}

static const char *on_slope(const finding *self)
{
    return self->estimate <= 0 ? "higher predictions do not go with higher outcomes in these data"
                               : against_ideal(self, 1, 0.05, "predictions are too extreme",
                                               "predictions are not extreme enough");
}

static const char *on_ratio(const finding *self)
{
    return against_ideal(self, 1, 0.05, "predicted risks are too high on average",
                         "predicted risks are too low on average");
}

static const char *on_level(const finding *self)
{
    return against_ideal(self, 0, cv_text_is(self->type, "continuous") ? 1e-9 : 0.05,
                         "predictions are too high on average",
                         "predictions are too low on average");
}

static const char *pairs(const finding *self, const char *which, const char *who)
{
    return cv_scratch_format(
        self->scratch, "in %.0f%% of %s, %s has the higher prediction%s", 100 * self->estimate,
        which, who, self->estimate < 0.5 ? ", which is worse than chance" : " (chance gives 50%)");
}

static const char *on_c(const finding *self)
{
    return pairs(self, "pairs of patients with and without the event", "the one with it");
}

static const char *on_harrell(const finding *self)
{
    return pairs(self, "pairs of patients whose order is known", "the one who has the event first");
}

static const char *on_area(const finding *self)
{
    return pairs(self, "pairs of patients with and without the event by the horizon",
                 "the one with it");
}

static const char *on_skill(const finding *self)
{
    return cv_scratch_format(
        self->scratch, "the squared error is %.0f%% %s than that of giving everyone the %s",
        fabs(100 * self->estimate), self->estimate < 0 ? "higher" : "lower",
        cv_text_is(self->type, "continuous") ? "mean outcome" : "overall risk");
}

static const char *on_error(const finding *self)
{
    (void)self;
    return "this is the typical size of a prediction's error, in the outcome's units";
}

static void add_findings(cv_page *page, const calibval_result *result, cv_rows rows)
{
    static const struct {
        const char *measure;
        const char *(*meaning)(const finding *);
    } sentences[] = {{"oe_ratio", on_ratio},
                     {"calibration_in_the_large", on_level},
                     {"calibration_slope", on_slope},
                     {"c_statistic", on_c},
                     {"c_harrell", on_harrell},
                     {"auc_t", on_area},
                     {"brier_scaled", on_skill},
                     {"r2", on_skill},
                     {"rmse", on_error}};
    cv_scratch *scratch = page->scratch;
    const char *lead =
        cv_scratch_format(scratch, "%s ", cv_interval_heading(cv_result_level(result)).text);
    for (int32_t i = 0; i < CV_LENGTH(sentences); i++) {
        int64_t at = cv_rows_find(rows, "measure", sentences[i].measure);
        if (at < 0 ||
            (sentences[i].meaning == on_level && cv_rows_find(rows, "measure", "oe_ratio") >= 0)) {
            continue;
        }
        finding found = {scratch, cv_rows_number(rows, "estimate", at),
                         cv_rows_number(rows, "lower", at), cv_rows_number(rows, "upper", at),
                         cv_result_option(result, "type")};
        const char *meaning = isnan(found.estimate) ? cv_cell_label(scratch, rows, "status", at)
                                                    : sentences[i].meaning(&found);
        cv_page_led_element(page, "li",
                            cv_scratch_format(scratch,
                                              "%s %s:", cv_measure_label(sentences[i].measure),
                                              cv_estimate_text(scratch, found.estimate, found.lower,
                                                               found.upper, lead)),
                            cv_join(scratch, meaning, "", "."));
        lead = isnan(found.lower) ? lead : "";
    }
}

/* The longest run of thresholds at which the model beats both treating all and treating none. */
static void add_utility(cv_page *page, cv_rows curve)
{
    int64_t better = 0, run = 0, longest = 0, last = 0;
    for (int64_t i = 0; i < curve.count; i++) {
        bool beats = cv_rows_number(curve, "net_benefit", i) >
                     fmax(cv_rows_number(curve, "net_benefit_all", i), 0) + 1e-12;
        better += beats;
        run = beats ? run + 1 : 0;
        if (run > longest) {
            longest = run;
            last = i;
        }
    }
    double from = 100 * cv_rows_number(curve, "threshold", last - longest + 1);
    double to = 100 * cv_rows_number(curve, "threshold", last);
    const char *where =
        longest == 0 ? "at none of the thresholds examined"
        : longest == 1
            ? cv_scratch_format(page->scratch, "at a threshold of %.6g%%", to)
            : cv_scratch_format(page->scratch, "at the thresholds examined from %.6g%% to %.6g%%",
                                from, to);
    if (cv_rows_have(curve, "net_benefit")) {
        cv_page_led_element(
            page, "li", "Net benefit:",
            cv_scratch_format(page->scratch,
                              "by the estimates, the model does better than treating all and "
                              "than treating none %s%s.",
                              where, better > longest ? ", and at some others" : ""));
    }
}

static void add_drift(cv_page *page, cv_rows chart)
{
    const char *meaning = "the calibration CUSUM raised no alarm.";
    for (int64_t i = chart.count - 1; i >= 0; i--) {
        if (cv_rows_number(chart, "alarm", i) > 0) {
            meaning = cv_scratch_format(
                page->scratch,
                "the calibration CUSUM first raised an alarm at %s, as outcomes were %s than "
                "predicted.",
                cv_cell_label(page->scratch, chart, "date", i),
                cv_rows_number(chart, "higher", i) > cv_rows_number(chart, "lower", i) ? "higher"
                                                                                       : "lower");
        }
    }
    if (chart.count > 0) {
        cv_page_led_element(page, "li", "Drift:", meaning);
    }
}

static void add_caveats(cv_page *page, const cv_analysis *analysis, cv_rows rows)
{
    const calibval_result *result = analysis->safe.result;
    double n = cv_rows_number(rows, "estimate", cv_rows_find(rows, "measure", "n"));
    double events = cv_rows_number(rows, "estimate", cv_rows_find(rows, "measure", "events"));
    if (cv_name_among(cv_result_option(result, "command"), "fit update")) {
        cv_page_element(page, "p class=\"warning\"",
                        "These values are apparent: the model was fitted to the same patients, so "
                        "they flatter it.");
    }
    if (events < 100 || n - events < 100) {
        cv_page_element(
            page, "p class=\"warning\"",
            cv_scratch_format(
                page->scratch,
                "Fewer than 100 patients are %s the event, so the estimates are imprecise.",
                events < 100 ? "known to have" : "without"));
    }
}

static void add_analysis(cv_page *page, const cv_analysis *analysis)
{
    cv_scratch *scratch = page->scratch;
    const calibval_result *result = analysis->safe.result;
    bool pooled = cv_rows_of(result, "measures").count == 0;
    cv_rows rows = cv_rows_of(result, pooled ? "pooled" : "measures");
    cv_groups samples = cv_rows_group(scratch, rows, "model horizon");
    page->heading = analysis->name;
    if (analysis->safe.too_small) {
        cv_page_element(
            page, "p class=\"warning\"",
            cv_scratch_format(scratch,
                              "The results are suppressed: there are fewer than %lld patients, or "
                              "fewer with or without the event. A lower minimum count shows them.",
                              (long long)page->options->minimum_count));
    }
    for (int64_t i = 0; i < samples.count; i++) {
        cv_rows sample = samples.items[i];
        page->heading = cv_join(scratch, analysis->name, ": ",
                                cv_row_label(scratch, sample, 0, "model horizon"));
        add_caveats(page, analysis, sample);
        cv_page_markup(page, "<ul>\n");
        add_findings(page, result, sample);
        add_utility(page, cv_rows_like(scratch, cv_rows_of(result, "decision_curve"), sample, 0,
                                       "model horizon"));
        add_drift(page,
                  cv_rows_like(scratch, cv_rows_of(result, "cusum"), sample, 0, "model horizon"));
        cv_page_markup(page, "</ul>\n");
    }
}

void cv_page_summary(cv_page *page)
{
    bool validated = false;
    for (int32_t i = 0; i < page->count; i++) {
        validated |= cv_name_among(cv_result_option(page->analyses[i].safe.result, "command"),
                                   "internal external");
    }
    for (int32_t i = 0; i < page->count; i++) {
        if (!validated || !cv_option_is(page->analyses[i].safe.result, "command", "fit")) {
            add_analysis(page, &page->analyses[i]);
        }
    }
}
