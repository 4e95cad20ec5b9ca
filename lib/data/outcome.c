#include "data/outcome.h"

#include <math.h>

#include "base/result.h"
#include "base/text.h"
#include "data/values.h"

/* The outcome as levels, and what each one means. */
typedef struct coding {
    const cv_cohort *cohort;
    const char *column;
    const char *event; /* may be NULL */
    cv_factor factor;
    double *meaning; /* per level; NaN until it is known */
} coding;

static bool same_value(const char *a, const char *b)
{
    return cv_same_word(a, b) || cv_text_value(a) == cv_text_value(b);
}

/* The first of the cohort's rows whose level has no meaning yet, or -1. */
static int64_t first_unknown(const coding *self)
{
    for (int64_t i = 0; i < self->cohort->outcome.rows; i++) {
        if (isnan(self->meaning[self->factor.codes[i]])) {
            return i;
        }
    }
    return -1;
}

static const char *level_at(const coding *self, int64_t row)
{
    return self->factor.levels[self->factor.codes[row]];
}

static calibval_status refuse_row(cv_work *work, const coding *self, int64_t row, const char *why)
{
    return CV_FAIL(work->error, CALIBVAL_BAD_DATA, "column \"%s\", row %lld: \"%.80s\" %s",
                   self->column, (long long)cv_cohort_source(self->cohort, row) + 1,
                   level_at(self, row), why);
}

/* Gives `meaning` to each level that spells `value`. False if there is none. */
static bool assign(coding *self, const char *value, double meaning)
{
    bool found = false;
    for (int32_t level = 0; level < self->factor.level_count; level++) {
        if (isnan(self->meaning[level]) && same_value(self->factor.levels[level], value)) {
            self->meaning[level] = meaning;
            found = true;
        }
    }
    return found;
}

static calibval_status refuse_absent_event(cv_work *work, const coding *self)
{
    const cv_factor *factor = &self->factor;
    return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                   "event is \"%.80s\", which column \"%s\" never has; set event to one of its "
                   "values, such as \"%.80s\" or \"%.80s\"",
                   self->event, self->column, factor->levels[0],
                   factor->levels[factor->level_count - 1]);
}

static calibval_status decode_plain(cv_work *work, coding *self)
{
    bool both = assign(self, "0", 0);
    both = assign(self, "1", 1) && both;
    int64_t row = first_unknown(self);
    if (row < 0) {
        return CALIBVAL_OK;
    }
    if (!both && self->factor.level_count <= 2) {
        return refuse_row(work, self, row,
                          "is not 0/1, yes/no or true/false; set event to the value that marks "
                          "the event");
    }
    return refuse_row(work, self, row,
                      self->cohort->outcome.type == CV_BINARY
                          ? "is not 0/1, yes/no or true/false, and the column has over two values; "
                            "correct it, or set type to continuous"
                          : "is not 0 (censored) or 1 (event), and the column has over two values; "
                            "correct it, or set type to competing and event to the cause");
}

/* The event and one other value. */
static calibval_status decode_named(cv_work *work, coding *self)
{
    bool occurs = assign(self, self->event, 1);
    int64_t other = first_unknown(self);
    if (other < 0) {
        return CALIBVAL_OK;
    }
    assign(self, level_at(self, other), 0);
    int64_t row = first_unknown(self);
    if (row < 0) {
        return CALIBVAL_OK;
    }
    if (!occurs) {
        return refuse_absent_event(work, self);
    }
    char why[400];
    cv_format(why, sizeof why, "is a third value, beside the event \"%.80s\" and \"%.80s\"; %s",
              self->event, level_at(self, other),
              self->cohort->outcome.type == CV_BINARY
                  ? "recode the outcome to two values"
                  : "recode the status to two values, or set type to competing");
    return refuse_row(work, self, row, why);
}

static calibval_status decode_competing(cv_work *work, coding *self, calibval_result *result)
{
    static const char *const censoring_words[] = {"0", "censored", "censor", "cens"};
    bool censored = false;
    for (int32_t i = 0; i < CV_LENGTH(censoring_words); i++) {
        if (self->event && same_value(self->event, censoring_words[i])) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "event cannot be \"%s\": with competing risks that means censored",
                           self->event);
        }
        censored = assign(self, censoring_words[i], 0) || censored;
    }
    bool occurs = assign(self, self->event ? self->event : "1", 1);
    int64_t other = first_unknown(self);
    if (other >= 0 && !self->event) {
        return refuse_row(work, self, other,
                          "is one of the causes; set event to the cause that is predicted");
    }

    /* Without a word for censoring, "alive" would pass for a competing cause. */
    int32_t causes = 0;
    bool named = false;
    for (int32_t level = 0; level < self->factor.level_count; level++) {
        double code;
        bool word = !cv_parse_number(self->factor.levels[level], &code);
        if (isnan(self->meaning[level]) && (word ? censored : code > 0 && code == floor(code))) {
            self->meaning[level] = 2;
            named = named || word;
            causes++;
        }
    }
    int64_t row = first_unknown(self);
    if (row >= 0) {
        return refuse_row(work, self, row,
                          "is not a known status; code censoring as 0 or \"censored\", and each "
                          "cause as a positive whole number or a word");
    }
    if (!occurs && self->event && (causes > 1 || named)) {
        return refuse_absent_event(work, self);
    }
    if (!censored && result) {
        cv_result_add_note(result, "Column \"%s\" has no status 0, so no row is censored.",
                           self->column);
    }
    return CALIBVAL_OK;
}

static bool only_zeros_and_ones(const double *values, int64_t rows)
{
    int64_t others = 0;
    for (int64_t i = 0; i < rows; i++) {
        others += (values[i] != 0) & (values[i] != 1);
    }
    return others == 0;
}

calibval_status cv_outcome_decode(cv_work *work, const cv_options *options, calibval_result *result,
                                  cv_cohort *cohort)
{
    cv_outcome *outcome = &cohort->outcome;
    const cv_column *column;
    CV_TRY(cv_dataset_find(cohort->dataset, options->outcome, &column, work->error));
    if (outcome->type == CV_CONTINUOUS) {
        return cv_cohort_numbers(work, cohort, column->name, &outcome->observed);
    }
    if (column->kind == CV_COLUMN_NUMBERS && outcome->type != CV_COMPETING &&
        (!options->event || cv_text_value(options->event) == 1)) {
        CV_TRY(cv_cohort_numbers(work, cohort, column->name, &outcome->observed));
        if (only_zeros_and_ones(outcome->observed, outcome->rows)) {
            return CALIBVAL_OK;
        }
    }

    double *observed;
    CV_NEW(&work->arena, observed, outcome->rows);
    cv_mark mark = cv_arena_mark(&work->arena);
    coding self = {.cohort = cohort, .column = column->name, .event = options->event};
    CV_TRY(cv_cohort_factor(work, cohort, column->name, &self.factor));
    if (self.factor.level_count > CV_MAX_LEVELS) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has %d different values, so it does not code an event; name "
                       "another outcome, or set type to continuous",
                       column->name, self.factor.level_count);
    }
    CV_NEW(&work->arena, self.meaning, self.factor.level_count);
    for (int32_t level = 0; level < self.factor.level_count; level++) {
        self.meaning[level] = NAN;
    }
    CV_TRY(outcome->type == CV_COMPETING ? decode_competing(work, &self, result)
           : self.event                  ? decode_named(work, &self)
                                         : decode_plain(work, &self));
    for (int64_t i = 0; i < outcome->rows; i++) {
        observed[i] = self.meaning[self.factor.codes[i]];
    }
    cv_arena_rewind(&work->arena, mark);
    outcome->observed = observed;
    return CALIBVAL_OK;
}
