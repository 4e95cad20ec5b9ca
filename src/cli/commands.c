#include "commands.h"

#include <stdio.h>
#include <string.h>

#include <calibval/options.h>

const command commands[COMMAND_COUNT] = {
    {"external", ONE_FILE, "DATA --outcome COLUMN (--prediction COLUMNS | --model-file FILE)",
     "Validate predictions or a saved model in new data, with no refit",
     "validation.csv --type binary --outcome died --prediction risk\n--report report.html"},
    {"internal", ONE_FILE, "DATA --type TYPE --outcome COLUMN --predictors TERMS",
     "Validate a way of modelling by the bootstrap or cross-validation",
     "development.csv --type binary --outcome died\n--predictors 'rcs(age,4),sex,sbp' "
     "--resamples 1000"},
    {"fit", ONE_FILE, "DATA --type TYPE --outcome COLUMN --predictors TERMS",
     "Fit a model, and give its coefficients and apparent performance",
     "development.csv --type binary --outcome died\n--predictors age,sex,sbp --save model.json"},
    {"predict", ONE_FILE, "DATA --model-file FILE", "Predict for each row from a saved model",
     "validation.csv --model-file model.json --id patient\n--output predictions.csv"},
    {"update", ONE_FILE, "DATA --model-file FILE --outcome COLUMN",
     "Recalibrate or revise a saved model to suit new data",
     "validation.csv --model-file model.json --outcome died\n--save updated.json"},
    {"monitor", ONE_FILE,
     "DATA --outcome COLUMN --date COLUMN (--prediction COLUMN | --model-file FILE)",
     "Follow performance over time, and find drift in calibration",
     "validation.csv --type binary --outcome died --prediction risk\n--date admitted "
     "--plot drift.svg"},
    {"pool", MANY_FILES, "(STUDIES | RESULT.json...)",
     "Meta-analyse a table of studies, or results saved as JSON",
     "north.json south.json west.json --plot forest.svg"},
    {"sample-size", NO_FILE, "--type TYPE", "Find how many patients a study needs",
     "--type binary --prevalence 0.018 --c-statistic 0.8\n--lp-mean -5 --lp-sd 2.5"},
    {"publish", ONE_FILE, "COEFFICIENTS --type TYPE",
     "Make a saved model from a table with the columns term and estimate",
     "coefficients.csv --type binary --save model.json"},
    {"split", ONE_FILE, "DATA --method METHOD",
     "Give each row's fold, to cross-validate in another tool",
     "development.csv --method kfold --folds 5 --cluster patient\n--output folds.csv"},
    {"report", MANY_FILES, "RESULT.json...", "Make one HTML page from results saved as JSON",
     "internal.json external.json --output report.html"},
    {"plot", ONE_FILE, "RESULT.json", "Draw a result saved as JSON, as SVG",
     "external.json --output calibration.svg"},
};

#define ON(name) (1U << COMMAND_##name)
enum {
    MEASURING = ON(EXTERNAL) | ON(INTERNAL) | ON(FIT) | ON(UPDATE) | ON(MONITOR),
    READING = MEASURING | ON(PREDICT) | ON(POOL) | ON(PUBLISH) | ON(SPLIT),
    TABULATING = MEASURING | ON(PREDICT) | ON(POOL) | ON(SAMPLE_SIZE) | ON(SPLIT),
    REPORTING = MEASURING | ON(POOL),
    EVERY = (1U << COMMAND_COUNT) - 1
};

#define TEXT(value) CALIBVAL_OPTION_TEXT, NULL, value, NULL, NULL
#define LIST(value) CALIBVAL_OPTION_TEXTS, NULL, value, NULL, NULL
#define CHOICE(words) CALIBVAL_OPTION_CHOICE, NULL, "WORD", words, NULL

static const struct {
    unsigned commands;
    flag flag;
} own_flags[OWN_FLAG_COUNT] = {
    {ON(EXTERNAL) | ON(PREDICT) | ON(UPDATE) | ON(MONITOR),
     {"model-file", TEXT("FILE"), "A model that fit, update or publish saved"}},
    {ON(EXTERNAL) | ON(INTERNAL),
     {"merge", LIST("FILES"), "The JSON results of every --part, to merge in place of resampling"}},
    {READING,
     {"encoding", TEXT("NAME"),
      "The encoding of text that is not UTF-8, such as CP1252, CP932, GBK or UTF-16"}},
    {READING,
     {"delimiter", CHOICE("comma,semicolon,tab,pipe,space"),
      "What separates the cells; found from the file unless given"}},
    {READING,
     {"decimal", CHOICE("point,comma"), "The decimal mark; found from the file unless given"}},
    {MEASURING | ON(PREDICT) | ON(SPLIT),
     {"date-order", CHOICE("dmy,mdy,ymd"),
      "The order of day, month and year, where the dates leave it open"}},
    {READING,
     {"missing-codes", LIST("LIST"), "Further values that mean missing, such as 999,unknown"}},
    {READING,
     {"value-labels", CHOICE("use,ignore"),
      "Whether a labelled column of an SPSS, Stata or SAS file is categorical, or its codes"}},
    {READING,
     {"catalog", TEXT("FILE"), "The .sas7bcat file with the value labels of a SAS data set"}},
    {TABULATING,
     {"format", CHOICE("text,json,csv"),
      "The form of the result; unless given, it follows the ending of --output"}},
    {TABULATING, {"table", TEXT("NAME"), "Give this table alone"}},
    {EVERY & ~ON(PUBLISH), {"output", TEXT("FILE"), "Write here, not to standard output"}},
    {ON(FIT) | ON(UPDATE) | ON(PUBLISH), {"save", TEXT("FILE"), "Save the model"}},
    {REPORTING, {"report", TEXT("FILE"), "Write a report as one HTML page"}},
    {REPORTING,
     {"with-results", LIST("FILES"),
      "Earlier results of the same model, saved as JSON, to show in the report"}},
    {REPORTING | ON(PLOT),
     {"plot", TEXT("PATH"), "Draw the main plot into FILE.svg, or every plot into a folder"}},
    {REPORTING | ON(PLOT), {"plot-name", TEXT("NAME"), "Draw this plot, not the main one"}},
};

int flag_count(void)
{
    return OWN_FLAG_COUNT + calibval_option_count();
}

flag flag_at(int index)
{
    static const char *const values[] = {
        [CALIBVAL_OPTION_TEXT] = "TEXT",       [CALIBVAL_OPTION_CHOICE] = "WORD",
        [CALIBVAL_OPTION_INTEGER] = "N",       [CALIBVAL_OPTION_NUMBER] = "NUMBER",
        [CALIBVAL_OPTION_FLAG] = "",           [CALIBVAL_OPTION_TEXTS] = "LIST",
        [CALIBVAL_OPTION_NUMBERS] = "NUMBERS", [CALIBVAL_OPTION_DATASET] = "FILE"};
    if (index < OWN_FLAG_COUNT) {
        return own_flags[index].flag;
    }
    const int32_t option = index - OWN_FLAG_COUNT;
    flag found = {.kind = calibval_option_kind(option),
                  .option = calibval_option_name(option),
                  .choices = calibval_option_choices(option),
                  .preset = calibval_option_default(option),
                  .help = calibval_option_help(option)};
    found.value = values[found.kind];
    if (strcmp(found.option, "threads") == 0) {
        found.preset = "0";
    }
    (void)snprintf(found.name, sizeof found.name, "%s", found.option);
    for (char *c = strchr(found.name, '_'); c; c = strchr(c, '_')) {
        *c = '-';
    }
    return found;
}

int flag_find(const char *name)
{
    for (int index = 0; index < flag_count(); index++) {
        const flag candidate = flag_at(index);
        if (strcmp(name, candidate.name) == 0 ||
            (candidate.option && strcmp(name, candidate.option) == 0)) {
            return index;
        }
    }
    return -1;
}

static bool option_applies(int index, command_id id)
{
    return index >= OWN_FLAG_COUNT &&
           calibval_option_applies(index - OWN_FLAG_COUNT, commands[id].name) == 1;
}

bool flag_is_for_report(int index, command_id id)
{
    return (REPORTING >> id & 1) &&
           (index == FLAG_WITH_RESULTS ||
            (option_applies(index, COMMAND_REPORT) && !option_applies(index, id)));
}

bool flag_applies(int index, command_id id)
{
    if (index < OWN_FLAG_COUNT) {
        return own_flags[index].commands >> id & 1;
    }
    return option_applies(index, id) || flag_is_for_report(index, id);
}
