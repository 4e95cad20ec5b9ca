/* TRIPOD+AI (Collins and others, BMJ 2024) and PROBAST (Wolff and others, Ann Intern Med 2019).
 * The numbers are theirs, and the words are ours. */
#include "report/html/sections.h"
#include "report/wording.h"

/* The page answers an item if some result has the table or the option `needs`. */
static const struct {
    const char *number;
    const char *asks;
    const char *needs;
    const char *where;
} tripod[] = {
    {"1, 2", "A title and an abstract that say what kind of study it is"},
    {"3, 4",
     "The clinical need, the intended users and patients, known inequalities, and the aims"},
    {"5", "Where the data come from, and their dates"},
    {"6", "The setting, who was eligible, and the treatments given"},
    {"7", "How the data were cleaned and checked"},
    {"8", "How and when the outcome was assessed, by whom, and whether blind"},
    {"9", "How the predictors were chosen and measured, by whom, and whether blind"},
    {"10", "Why the study is large enough", "sample_size", "Step 1"},
    {"11", "What was done about missing values", "rows", "Step 1 and Methods"},
    {"12a", "What the data were used for, and how they were split", "measures", "Methods"},
    {"12b", "The form in which the predictors entered the model", "predictors", "Methods"},
    {"12c", "The kind of model, the steps that built it, and its internal validation", "method",
     "Methods"},
    {"12d", "How differences between centres were handled", "pooled", "Methods"},
    {"12e", "The measures and plots by which the model was judged", "measures",
     "Steps 3 and 4, and Methods"},
    {"12f", "How the model was updated", "update", "Methods"},
    {"12g", "How the predictions under validation were calculated"},
    {"13", "Any correction for an imbalance of the classes"},
    {"14", "What was done to make the model fair"},
    {"15", "What the model puts out, and the reasons for any thresholds"},
    {"16", "How the validation data differ from the development data in setting and definitions"},
    {"17 to 19", "Ethical approval; funding, interests, protocol and registration; access to data "
                 "and code; the part played by patients and the public"},
    {"20a", "The flow of patients, with and without the outcome", "rows",
     "Step 1; add earlier exclusions and the length of follow-up"},
    {"20b", "The patients' characteristics"},
    {"20c", "How the predictors and the outcome are distributed, against the development data"},
    {"21", "The numbers of patients and events in each analysis", "measures", "Step 1"},
    {"22", "The whole model, so that others can use it", "coefficients",
     "Step 2; share the saved model too, for its knots and baseline"},
    {"23a", "Performance with confidence intervals, also in key subgroups", "measures", "Step 3"},
    {"23b", "How performance differs between centres", "pooled", "Step 3"},
    {"24", "The updated model and its performance", "update", "Steps 2 and 3"},
    {"25, 26", "What the results mean, and the study's limits"},
    {"27", "How the model would be used in care, and what should be studied next"},
};

static bool is_answered(const cv_page *page, const char *needs)
{
    bool found = needs && cv_page_has(page, needs);
    for (int32_t i = 0; needs && i < page->count; i++) {
        found |= cv_result_option(page->analyses[i].safe.result, needs) != NULL;
    }
    return found;
}

static void add_items(cv_page *page, bool answered)
{
    int32_t columns = answered ? 3 : 2;
    cv_page_table_begin(
        page, "words",
        answered ? "The TRIPOD+AI items that this report answers."
                 : "The TRIPOD+AI items that are left to the authors, where they apply.");
    cv_page_headings(page, (const char *[]){"Item", "What it asks for", "Where"}, columns);
    for (int32_t i = 0; i < CV_LENGTH(tripod); i++) {
        if (is_answered(page, tripod[i].needs) == answered) {
            cv_page_row(page, (const char *[]){tripod[i].number, tripod[i].asks, tripod[i].where},
                        columns);
        }
    }
    cv_page_table_end(page);
}

void cv_page_tripod(cv_page *page)
{
    add_items(page, true);
    add_items(page, false);
}

/* Each is worded so that yes means a low risk of bias. */
static const char *const questions[][3] = {
    {"1.1", "Participants",
     "Does the source of the data, such as a cohort or a trial, suit the question?"},
    {"1.2", "Participants", "Were the right patients let in and left out?"},
    {"2.1", "Predictors", "Was each predictor defined and measured alike for everyone?"},
    {"2.2", "Predictors", "Were those who measured the predictors unaware of the outcome?"},
    {"2.3", "Predictors",
     "Will every predictor be known at the moment when the model is to be used?"},
    {"3.1", "Outcome", "Was the outcome established by a sound method?"},
    {"3.2", "Outcome", "Was its definition a standard one, or fixed in advance?"},
    {"3.3", "Outcome", "Is its definition free of the predictors?"},
    {"3.4", "Outcome", "Was it defined and established alike for everyone?"},
    {"3.5", "Outcome", "Were those who established it unaware of the predictors?"},
    {"3.6", "Outcome", "Did a fitting length of time pass between the predictors and the outcome?"},
};

static calibval_status read_answer(const char *item, const char **answers, calibval_error *error)
{
    static const char *const words[][2] = {{"yes", "Yes"},
                                           {"probably-yes", "Probably yes"},
                                           {"probably-no", "Probably no"},
                                           {"no", "No"},
                                           {"no-information", "No information"}};
    for (int32_t i = 0; i < CV_LENGTH(questions); i++) {
        size_t length = strlen(questions[i][0]);
        if (strncmp(item, questions[i][0], length) != 0 || item[length] != '=') {
            continue;
        }
        if (answers[i]) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION, "option probast: %s is answered twice",
                           questions[i][0]);
        }
        for (int32_t j = 0; j < CV_LENGTH(words); j++) {
            if (cv_same_word(item + length + 1, words[j][0]) ||
                cv_same_word(item + length + 1, words[j][1])) {
                answers[i] = words[j][1];
                return CALIBVAL_OK;
            }
        }
    }
    return CV_FAIL(
        error, CALIBVAL_BAD_OPTION,
        "option probast: \"%.80s\" is not like 1.1=yes; the questions are 1.1, 1.2, 2.1 to 2.3 "
        "and 3.1 to 3.6, and the answers yes, probably-yes, probably-no, no and no-information",
        item);
}

calibval_status cv_page_probast(cv_page *page, calibval_error *error)
{
    const char *answers[CV_LENGTH(questions)] = {0};
    for (int32_t i = 0; i < page->options->probast.count; i++) {
        CV_TRY(read_answer(page->options->probast.items[i], answers, error));
    }
    cv_page_table_begin(
        page, "words",
        "PROBAST's questions on the risk of bias, with the authors' answers. The data cannot "
        "answer them, and a no is a warning.");
    cv_page_headings(page, (const char *[]){"Item", "Domain", "Question", "Answer"}, 4);
    for (int32_t i = 0; i < CV_LENGTH(questions); i++) {
        cv_page_row(page,
                    (const char *[]){questions[i][0], questions[i][1], questions[i][2],
                                     answers[i] ? answers[i] : "Not answered"},
                    4);
    }
    cv_page_table_end(page);
    return CALIBVAL_OK;
}
