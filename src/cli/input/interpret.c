#include "input/interpret.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "input/date.h"
#include "input/number.h"

/* The most levels that are taken for categories when each is a number with the same unit. */
enum { MOST_DOSES = 12 };

typedef struct inquiry {
    column *column;
    const reading *how;
    number_style style;
    const char *unit;
    double *values; /* by level */
    calibval_error *error;
} inquiry;

/* The first level of each sort, or -1. */
typedef struct survey {
    int32_t number, word, code;
    int32_t point, comma; /* a number under that mark alone */
    int32_t percent, bare;
    int32_t numbers;
} survey;

static calibval_status refuse(const inquiry *self, int32_t code, const char *problem)
{
    return FAIL(self->error, CALIBVAL_BAD_DATA, "column \"%.200s\", %s %lld: \"%.100s\" %s",
                self->column->name, self->unit, (long long)self->column->levels[code].line,
                column_level(self->column, code).text, problem);
}

static calibval_status refuse_pair(const inquiry *self, int32_t code, const char *relation,
                                   int32_t other, const char *cure)
{
    char *problem = format_text("%s \"%.100s\" on %s %lld; %s", relation,
                                column_level(self->column, other).text, self->unit,
                                (long long)self->column->levels[other].line, cure);
    const calibval_status status = refuse(self, code, problem);
    free(problem);
    return status;
}

static void note_first(int32_t *first, int32_t code, bool applies)
{
    if (applies && *first < 0) {
        *first = code;
    }
}

static survey survey_levels(const inquiry *self)
{
    survey found = {-1, -1, -1, -1, -1, -1, -1, 0};
    const int allowed = self->how->decimal == '.'   ? MARK_POINT
                        : self->how->decimal == ',' ? MARK_COMMA
                                                    : MARK_EITHER;
    for (int32_t code = 0; code < self->column->level_count; code++) {
        const span text = column_level(self->column, code);
        const int marks = possible_marks(text) & allowed;
        found.numbers += marks != 0;
        note_first(&found.number, code, marks != 0);
        note_first(&found.word, code, marks == 0);
        note_first(&found.code, code, is_code(text));
        note_first(&found.point, code, marks == MARK_POINT);
        note_first(&found.comma, code, marks == MARK_COMMA);
        note_first(&found.percent, code, marks != 0 && has_percent_sign(text));
        note_first(&found.bare, code,
                   marks != 0 && !has_percent_sign(text) && strcmp(text.text, "0") != 0);
    }
    return found;
}

/* The column's own cells decide, and then the rest of the file. */
static calibval_status choose_mark(const inquiry *self, const survey *found, char *mark)
{
    if (found->point >= 0 && found->comma >= 0) {
        return refuse_pair(self, found->comma, "has another decimal mark than", found->point,
                           "use one mark throughout");
    }
    *mark = (char)(found->comma >= 0                         ? ','
                   : found->point < 0 && self->style.decimal ? self->style.decimal
                                                             : '.');
    for (int32_t code = 0; found->point < 0 && found->comma < 0 && code < self->column->level_count;
         code++) {
        const char *separator = strpbrk(column_level(self->column, code).text, ".,");
        if (separator && *separator != self->style.decimal && !self->style.groups) {
            return refuse(self, code,
                          "is ambiguous: its mark may be a decimal one or may separate thousands; "
                          "say which with --decimal point or --decimal comma");
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_numbers(const inquiry *self, const survey *found)
{
    const percent_rule rule =
        self->column->role == ROLE_RISK ? self->how->risk_percent : PERCENT_REFUSED;
    char mark = '.';
    if (found->percent >= 0 && rule == PERCENT_REFUSED) {
        return refuse(self, found->percent,
                      "is ambiguous: outside a column of risks, 5% may mean 5 or 0.05; "
                      "save the column without per cent signs");
    }
    if (found->percent >= 0 && found->bare >= 0 && rule == PERCENT_DIVIDED) {
        return refuse_pair(self, found->bare, "lacks the per cent sign of", found->percent,
                           "if all are percentages, add --prediction-scale percent");
    }
    TRY(choose_mark(self, found, &mark));
    for (int32_t code = 0; code < self->column->level_count; code++) {
        double *value = &self->values[code];
        (void)parse_written_number(column_level(self->column, code), mark, rule == PERCENT_DIVIDED,
                                   value);
        *value = is_missing_number(*value, self->how) ? NAN : *value;
    }
    column_convert(self->column, COLUMN_NUMBERS, self->values);
    return CALIBVAL_OK;
}

static calibval_status read_dates(const inquiry *self)
{
    const column *dates = self->column;
    date_evidence evidence = {0};
    int32_t open = -1;
    for (int32_t code = 0; code < dates->level_count; code++) {
        if (!weigh_date(column_level(dates, code).text, self->how->date_order, &evidence)) {
            return refuse(
                self, code,
                evidence.conflict
                    ? "does not have the order of day, month and year that --date-order or the "
                      "dates above it have"
                    : "is not a date; write it as 2024-01-31, or list it in --missing-codes");
        }
        note_first(&open, code, evidence.last_was_open);
    }
    const date_order order = settle_date_order(&evidence);
    if (order == ORDER_UNKNOWN && open >= 0) {
        return refuse(self, open,
                      "is ambiguous: no date in the column shows the order of day and month; "
                      "give --date-order dmy, mdy or ymd");
    }
    for (int32_t code = 0; code < dates->level_count; code++) {
        self->values[code] = date_days(column_level(dates, code).text, order);
    }
    column_convert(self->column, COLUMN_DATES, self->values);
    return CALIBVAL_OK;
}

static int32_t count_dates(const column *self)
{
    int32_t count = 0;
    for (int32_t code = 0; code < self->level_count; code++) {
        date_evidence evidence = {0};
        count += weigh_date(column_level(self, code).text, ORDER_UNKNOWN, &evidence);
    }
    return count;
}

/* Whether there are many levels, nearly all a number beside a unit or a sign: 72 kg, $15, <5. */
static bool are_measurements(const column *self)
{
    int32_t count = 0;
    for (int32_t code = 0; self->level_count > MOST_DOSES && code < self->level_count; code++) {
        const char *at = column_level(self, code).text;
        while (*at && !isalnum((unsigned char)*at)) {
            at++;
        }
        count += is_digit(*at) && !strpbrk(at + strspn(at, "0123456789.,"), "0123456789");
    }
    return count > MOST_DOSES && count > 0.9 * self->level_count;
}

/* Yes and YES are one level. Other words that differ only in case may be one, or two as AA and Aa
 * are. */
static calibval_status merge_letter_cases(const inquiry *self, bool refuse_others)
{
    column *texts = self->column, lowered = {0};
    int32_t *first = allocate((size_t)texts->level_count, sizeof *first);
    calibval_status status = CALIBVAL_OK;
    bool merged = false;
    for (int32_t code = 0; code < texts->level_count && status == CALIBVAL_OK; code++) {
        const span text = column_level(texts, code);
        char lower[MAX_CELL_BYTES + 1] = "";
        for (size_t i = 0; i < text.length; i++) {
            lower[i] = (char)tolower((unsigned char)text.text[i]);
        }
        const int32_t entry = column_intern(&lowered, (span){lower, text.length}, code);
        const int32_t earlier = (int32_t)lowered.levels[entry].line;
        const bool is_answer = earlier != code && word_position("yes,no,true,false", lower) >= 0;
        first[code] = is_answer ? earlier : code;
        merged = merged || is_answer;
        if (earlier != code && !is_answer && refuse_others) {
            status = refuse_pair(
                self, code, "differs only in letter case from", earlier,
                "spell them alike or, if they are two levels, write the term as factor(NAME)");
        }
    }
    for (int64_t row = 0; merged && status == CALIBVAL_OK && row < texts->rows; row++) {
        texts->codes[row] = texts->codes[row] < 0 ? -1 : first[texts->codes[row]];
    }
    column_free(&lowered);
    free(first);
    return status;
}

static bool model_takes_levels(const inquiry *self, const survey *found)
{
    const reading *how = self->how;
    /* A model that was fitted on the numbers 1 and 2 has those as its levels, and not 1.0 or 1,0.
     */
    for (int32_t code = 0; how->model_has_level && code < self->column->level_count; code++) {
        const span text = column_level(self->column, code);
        if ((found->word >= 0 || is_code(text)) &&
            how->model_has_level(how->context, self->column->name, text.text)) {
            return true;
        }
    }
    return false;
}

static bool has_event_word(const inquiry *self)
{
    const char *event = self->how->event;
    for (int32_t code = 0; event && code < self->column->level_count; code++) {
        const span text = column_level(self->column, code);
        if (strcasecmp(text.text, event) == 0 && !possible_marks(text)) {
            return true;
        }
    }
    return false;
}

static calibval_status refuse_word(const inquiry *self, const survey *found)
{
    const bool is_term = self->column->role == ROLE_TERM;
    if (is_term && 2 * found->numbers < self->column->level_count) {
        return refuse_pair(self, found->number, "is a number among words such as", found->word,
                           "if the column is categorical, write the term as factor(NAME)");
    }
    return refuse(self, found->word,
                  is_term
                      ? "is not a number, as others in the column are; correct it, or list it in "
                        "--missing-codes, or write the term as factor(NAME) if it is categorical"
                      : "is not a number; correct it, or list it in --missing-codes");
}

static calibval_status interpret_term(const inquiry *self, const survey *found)
{
    if (self->column->role == ROLE_MODEL_TERM && model_takes_levels(self, found)) {
        return CALIBVAL_OK;
    }
    if (found->word < 0) {
        return read_numbers(self, found);
    }
    if (found->number >= 0) {
        return refuse_word(self, found);
    }
    if (2 * count_dates(self->column) > self->column->level_count) {
        return read_dates(self);
    }
    if (are_measurements(self->column)) {
        return refuse(
            self, 0,
            "looks like a measurement with a unit or a sign; keep the number alone or, if "
            "the column is categorical, write the term as factor(NAME)");
    }
    return merge_letter_cases(self, self->column->role == ROLE_TERM);
}

static calibval_status interpret(const inquiry *self)
{
    const column *texts = self->column;
    const survey found = survey_levels(self);
    const bool numeric = found.word < 0;
    switch (texts->role) {
    case ROLE_TERM:
    case ROLE_MODEL_TERM:
        return interpret_term(self, &found);
    case ROLE_DATE:
        return (numeric && count_dates(texts) == 0) ||
                       (!numeric && 2 * found.numbers > texts->level_count &&
                        count_dates(texts) == 0)
                   ? (numeric ? read_numbers(self, &found) : refuse_word(self, &found))
               : numeric && count_dates(texts) < texts->level_count ? read_numbers(self, &found)
                                                                    : read_dates(self);
    case ROLE_OUTCOME:
        if (found.number < 0 || has_event_word(self)) {
            return merge_letter_cases(self, false);
        }
        break;
    case ROLE_GROUP:
        /* As numbers, 007 would be 7. */
        return numeric && found.code < 0 && found.percent < 0 &&
                       read_numbers(self, &found) == CALIBVAL_OK
                   ? CALIBVAL_OK
                   : merge_letter_cases(self, false);
    case ROLE_ANY:
        if (!numeric || found.code >= 0 || found.percent >= 0) {
            return CALIBVAL_OK;
        }
        break;
    default:
        break;
    }
    return numeric ? read_numbers(self, &found) : refuse_word(self, &found);
}

calibval_status interpret_column(column *self, const reading *how, number_style style,
                                 const char *unit, calibval_error *error)
{
    if (self->kind != COLUMN_TEXTS || self->role == ROLE_UNUSED || self->role == ROLE_IDENTIFIER) {
        return CALIBVAL_OK;
    }
    double *values = allocate((size_t)self->level_count, sizeof *values);
    const calibval_status status = interpret(&(inquiry){self, how, style, unit, values, error});
    free(values);
    return status;
}
