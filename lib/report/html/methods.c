/* What was run, in words, from the options that a result records. */
#include "report/html/sections.h"
#include "report/wording.h"

/* A sentence, and when it applies. A condition is `option`, `option=a|b` or `#table`, perhaps after
 * `!`; spaces separate several. In the text, {option} stands for its value. */
typedef struct sentence {
    const char *conditions;
    const char *text;
} sentence;

#define TIMED "type=survival|competing"
#define BOOTSTRAPPED "command=internal method=bootstrap|632|632plus"

static const sentence sentences[] = {
    {"command=external|monitor prediction",
     "The predictions in {prediction} were validated as they stand, with no refitting."},
    {"command=external|monitor !prediction",
     "A saved model was applied as it stands, with no refitting."},
    {"prediction prediction_scale=percent", "They were read as percentages."},
    {"prediction prediction_scale=logit", "They were read as log odds."},
    {"command=update update=closed-test",
     "A saved model was updated; a closed test chose among keeping it, a new intercept or "
     "baseline, recalibration and a refit."},
    {"command=update update=intercept",
     "A saved model was updated with a new intercept or baseline."},
    {"command=update update=slope",
     "A saved model was updated with a new intercept or baseline and a new slope."},
    {"command=update update=refit", "A saved model was refitted."},
    {"command=sample-size", "The sample size was worked out for a {type} outcome from the values "
                            "in the table of options."},
    {"outcome type=binary|continuous", "The outcome, {outcome}, is {type}."},
    {"outcome type=survival",
     "The outcome is the time to an event, with status in {outcome} and follow-up in {time}."},
    {"outcome type=competing", "The outcome is the time to an event with competing risks, with "
                               "status in {outcome} and follow-up in {time}."},
    {"event", "The value {event} marks the event."},
    {"outcome horizon time_unit " TIMED,
     "Follow-up was censored at the horizon of {horizon} {time_unit}."},
    {"outcome horizon !time_unit " TIMED, "Follow-up was censored at the horizon of {horizon}."},
    {"outcome horizon type=survival", "Observed risks are Kaplan-Meier estimates."},
    {"outcome horizon type=competing", "Observed risks are Aalen-Johansen estimates."},
    {"outcome horizon " TIMED, "The Brier score and the area under the ROC curve weight patients "
                               "by the inverse probability of censoring."},
    {"weight", "Rows were weighted by {weight}, as {weight_type} weights."},
    {"reduce encounter", "Of the scores for each level of {encounter}, the {reduce} was kept."},
    {"reduce !encounter", "Of the scores for each level of {cluster}, the {reduce} was kept."},
    {"cluster", "Intervals and splits respect the clusters in {cluster}."},
    {"outcome !#missing", "No value in the columns used was missing."},
    {"#missing missing=drop", "Rows with a missing value were left out."},
    {"#missing missing=mean", "Missing predictors were imputed by their mean or commonest level."},
    {"#missing missing=regression", "Missing predictors were imputed by regression on the others."},
    {"#missing missing=chained", "Missing predictors were imputed by chained equations."},
    {"imputation", "The imputations in {imputation} were pooled by Rubin's rules."},
    {"#missing missing=chained command=external", "The imputations were pooled by Rubin's rules."},
    {"fill", "The model fills in missing predictors as {fill}."},
    {"predictors model", "A {model} regression model was fitted, with the terms {predictors}."},
    {"predictors !model", "A regression model was fitted, with the terms {predictors}."},
    {"command=internal !predictors", "The model was fitted by the calling program."},
    {"predictors model=cox", "Tied times were handled by the method of {ties}."},
    {"strata", "Each level of {strata} has its own baseline hazard."},
    {"predictors select=backward", "Terms were removed by backward selection on AIC."},
    {"predictors penalty=firth", "Firth's penalty was applied."},
    {"predictors penalty=ridge|lasso|elastic-net lambda",
     "The {penalty} penalty was applied, with lambda {lambda}."},
    {"predictors penalty=ridge|lasso|elastic-net !lambda",
     "The {penalty} penalty was applied, with lambda tuned by {inner_folds}-fold "
     "cross-validation."},
    {"predictors penalty=elastic-net", "The lasso's share, alpha, was {alpha}."},
    {"shrink=true", "The coefficients were shrunk by the bootstrap-corrected calibration slope."},
    {"command=internal method=bootstrap",
     "Optimism, the mean of a refitted model's performance in its resample less that in the "
     "original data, was subtracted from the apparent performance."},
    {"command=internal method=632", "Performance was corrected by the .632 bootstrap."},
    {"command=internal method=632plus", "Performance was corrected by the .632+ bootstrap."},
    {BOOTSTRAPPED " resamples",
     "Every step of the modelling was repeated in each of {resamples} bootstrap resamples."},
    {"resample_counts", "The resamples were supplied, not drawn."},
    {"command=internal method=kfold !fold", "Performance was measured on the pooled held-out "
                                            "predictions of {folds}-fold cross-validation."},
    {"command=internal method=kfold fold",
     "Performance was measured on the pooled held-out predictions of cross-validation, with the "
     "folds in {fold}."},
    {"command=internal method=loo", "Performance was measured on the pooled held-out predictions "
                                    "of leave-one-out cross-validation."},
    {"command=internal method=leave-one-group-out",
     "Each group was held out in turn, and predicted from a model fitted to the others."},
    {"command=internal method=holdout !fold", "A share of {holdout} of the patients was held out, "
                                              "and predicted from a model fitted to the others."},
    {"command=internal method=holdout fold", "The patients held out were those marked in {fold}."},
    {"command=internal method=temporal",
     "Each period was predicted from a model fitted to the earlier ones."},
    {"command=internal method=kfold|holdout !repeats=1", "The split was drawn {repeats} times."},
    {"stratify=true", "Draws were stratified by the outcome."},
    {"#calibration_curve smoother=spline type=binary",
     "The calibration curve is a logistic regression on a restricted cubic spline of the log odds "
     "of the predicted risk."},
    {"#calibration_curve smoother=spline type=continuous",
     "The calibration curve is a linear regression on a restricted cubic spline of the "
     "prediction."},
    {"#calibration_curve smoother=spline " TIMED,
     "The calibration curve is a hazard regression on a restricted cubic spline of the "
     "complementary log-log of the predicted risk."},
    {"#calibration_curve smoother=lowess|loess",
     "The calibration curve was smoothed by {smoother}."},
    {"#calibration_curve smoother=pseudo",
     "The calibration curve is a smooth of pseudo-observations."},
    {"#calibration_groups",
     "Patients were also put into at most {groups} groups by quantiles of the prediction."},
    {"#decision_curve", "Net benefit counts a patient as treated when the predicted risk is at or "
                        "above the threshold."},
    {"test", "The test in {test} stands beside the models on the decision curve."},
    {"test_harm", "Its harm was taken as {test_harm} true positives for each patient."},
    {"#measures interval=analytic !command=internal",
     "Confidence intervals, at a level of {level}, are analytic."},
    {"interval=analytic command=internal !method=bootstrap|632|632plus",
     "Confidence intervals, at a level of {level}, are analytic."},
    {BOOTSTRAPPED " !interval=none", "Confidence intervals, at a level of {level}, come from the "
                                     "spread of the optimism over the resamples."},
    {"interval=bootstrap !command=internal resamples",
     "Confidence intervals, at a level of {level}, come from {resamples} bootstrap resamples."},
    {"interval=bootstrap command=internal !method=bootstrap|632|632plus",
     "Confidence intervals, at a level of {level}, come from the bootstrap."},
    {"interval=none", "No confidence intervals were computed."},
    {"by", "Performance was also measured within the levels of {by}."},
    {"site", "Performance was also measured at each site in {site}."},
    {"#pooled", "Estimates were pooled by random-effects meta-analysis (REML), with Hartung-Knapp "
                "confidence intervals and a prediction interval for a new site."},
    {"command=monitor date", "Performance was followed over windows of {date}."},
    {"#cusum", "A calibration CUSUM was set to raise a false alarm with a chance of {false_alarm} "
               "within {false_alarm_span} outcomes."},
    {"seed", "The analysis was run with libcalibval {version}, with the random seed {seed}."},
    {"!seed", "The analysis was run with libcalibval {version}."},
};

static bool holds(const calibval_result *result, char *condition)
{
    if (*condition == '#') {
        return cv_rows_of(result, condition + 1).count > 0;
    }
    char *words = strchr(condition, '=');
    if (!words) {
        return cv_result_option(result, condition) != NULL;
    }
    *words++ = '\0';
    for (char *bar = strchr(words, '|'); bar; bar = strchr(bar, '|')) {
        *bar = ' ';
    }
    return cv_name_among(cv_result_option(result, condition), words);
}

static bool applies(const calibval_result *result, const char *conditions)
{
    while (*conditions) {
        char condition[80];
        int length = (int)strcspn(conditions, " ");
        bool negated = *conditions == '!';
        cv_format(condition, sizeof condition, "%.*s", length, conditions);
        if (holds(result, condition + negated) == negated) {
            return false;
        }
        conditions += length + (conditions[length] == ' ');
    }
    return true;
}

/* Names are set in quotes, and a list gets room to break. */
static void add_value(cv_buffer *out, const char *name, const char *value)
{
    bool quoted = cv_name_among(name, "prediction outcome time event weight cluster imputation "
                                      "strata fold by site date encounter test");
    if (cv_name_among(name, "model ties") && cv_name_among(value, "cox fine-gray efron breslow")) {
        value = *value == 'c'   ? "Cox"
                : *value == 'f' ? "Fine-Gray"
                : *value == 'e' ? "Efron"
                                : "Breslow";
    }
    cv_buffer_add(out, quoted ? "“" : "");
    for (bool list = cv_name_among(name, "predictors horizon prediction by"); *value; value++) {
        cv_buffer_add_bytes(out, value, 1);
        cv_buffer_add(out, list && *value == ',' && value[1] != ' ' ? " " : "");
    }
    cv_buffer_add(out, quoted ? "”" : "");
}

static void add_sentence(cv_buffer *out, const calibval_result *result, const char *text)
{
    cv_buffer_add(out, out->length > 0 ? " " : "");
    for (const char *open; (open = strchr(text, '{')); text = open + strcspn(open, "}") + 1) {
        char name[40];
        cv_format(name, sizeof name, "%.*s", (int)strcspn(open + 1, "}"), open + 1);
        cv_buffer_add_bytes(out, text, (size_t)(open - text));
        add_value(out, name, cv_option_or(result, name, "(not recorded)"));
    }
    cv_buffer_add(out, text);
}

void cv_page_methods(cv_page *page)
{
    for (int32_t i = 0; i < page->count; i++) {
        const calibval_result *result = page->analyses[i].safe.result;
        cv_buffer text = {0};
        for (int32_t j = 0; j < CV_LENGTH(sentences); j++) {
            if (applies(result, sentences[j].conditions)) {
                add_sentence(&text, result, sentences[j].text);
            }
        }
        page->out.failed |= text.failed;
        cv_page_led_element(page, "p", cv_join(page->scratch, page->analyses[i].name, "", "."),
                            text.failed ? "" : text.text);
        cv_buffer_free(&text);
        for (int32_t j = 0; j < calibval_result_note_count(result); j++) {
            cv_page_led_element(page, "p class=\"note\"", "Note.", calibval_result_note(result, j));
        }
    }
}

void cv_page_options(cv_page *page)
{
    cv_page_table_begin(page, "words", "Every option as it was recorded, defaults included.");
    cv_page_headings(page, (const char *[]){"Analysis", "Options"}, 2);
    for (int32_t i = 0; i < page->count; i++) {
        const calibval_result *result = page->analyses[i].safe.result;
        const char *list = "";
        for (int32_t j = 0; j < calibval_result_option_count(result); j++) {
            list = cv_join(page->scratch, list, "; ",
                           cv_join(page->scratch, calibval_result_option_name(result, j), " = ",
                                   calibval_result_option_value(result, j)));
        }
        cv_page_row(page, (const char *[]){page->analyses[i].name, list}, 2);
    }
    cv_page_table_end(page);
}
