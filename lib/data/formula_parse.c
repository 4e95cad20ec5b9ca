/* The parser of terms. An item is a sum of products (*) of interactions (:) of parts. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "data/formula.h"

#define DEFAULT_KNOTS 5 /* as in rms */

typedef struct parser {
    cv_work *work;
    const calibval_dataset *dataset;
    cv_formula *formula;
    const char *item;
} parser;

static calibval_status refuse(const parser *self, const char *why)
{
    return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION, "predictors, term \"%.300s\": %s",
                   self->item, why);
}

static calibval_status refuse_size(const parser *self)
{
    return CV_FAIL(self->work->error, CALIBVAL_OVER_LIMIT,
                   "predictors: a model can have at most %d terms, each of at most %d parts",
                   CV_MAX_TERMS, CV_MAX_TERM_PARTS);
}

static calibval_status trim(const parser *self, const char *from, const char *to, const char **text)
{
    while (from < to && strchr(" \t\r\n", *from)) {
        from++;
    }
    while (to > from && strchr(" \t\r\n", to[-1])) {
        to--;
    }
    *text = cv_arena_copy_text(&self->work->arena, from, (size_t)(to - from));
    return *text ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
}

static const cv_column *column_named(const parser *self, const char *text)
{
    return self->dataset ? cv_dataset_lookup(self->dataset, text) : NULL;
}

/* The first `sign` outside brackets and backticks, or the end of the text. */
static const char *find_sign(const char *text, char sign)
{
    int32_t depth = 0;
    bool quoted = false;
    for (; *text && (quoted || depth != 0 || *text != sign); text++) {
        quoted ^= *text == '`';
        depth += quoted ? 0 : (*text == '(') - (*text == ')');
    }
    return text;
}

/* Text that is a column's name, or that would leave an empty piece as ER+ does, stays whole. */
static calibval_status split(const parser *self, const char *text, char sign, cv_texts *pieces)
{
    int32_t count = 1;
    for (const char *at = find_sign(text, sign); *at; at = find_sign(at + 1, sign)) {
        count++;
    }
    CV_NEW(&self->work->arena, pieces->items, count);
    bool whole = count == 1 || column_named(self, text);
    const char *from = text;
    for (int32_t i = 0; i < count && !whole; i++) {
        const char *to = find_sign(from, sign);
        CV_TRY(trim(self, from, to, &pieces->items[i]));
        whole = !pieces->items[i][0];
        from = to + 1;
    }
    pieces->count = whole ? 1 : count;
    if (whole) {
        pieces->items[0] = text;
    }
    return CALIBVAL_OK;
}

/* Sets `inside` to the arguments if the text is a call of `function`, else to NULL. */
static calibval_status read_call(const parser *self, const char *text, const char *function,
                                 const char **inside)
{
    size_t length = strlen(function);
    *inside = NULL;
    if (strncmp(text, function, length) != 0 || text[length] != '(' || column_named(self, text)) {
        return CALIBVAL_OK;
    }
    const char *close = find_sign(text + length + 1, ')');
    if (!*close) {
        return refuse(self, "a bracket is not closed");
    }
    return close[1] ? CALIBVAL_OK : trim(self, text + length + 1, close, inside);
}

/* Within backticks, two of them stand for one. */
static calibval_status unquote(const parser *self, const char *text, const char **name)
{
    char *out;
    CV_NEW_ZEROED(&self->work->arena, out, (int64_t)strlen(text));
    *name = out;
    for (text++; *text && (*text != '`' || text[1] == '`'); text++) {
        text += *text == '`';
        *out++ = *text;
    }
    return *text && !text[1] ? CALIBVAL_OK : refuse(self, "backticks must enclose a whole name");
}

static calibval_status add_predictor(const parser *self, const char *name, int32_t *predictor)
{
    cv_formula *formula = self->formula;
    if (!name[0]) {
        return refuse(self, "a column's name is empty");
    }
    const cv_column *column = column_named(self, name);
    name = column ? column->name : name;
    for (*predictor = 0; *predictor < formula->predictor_count; ++*predictor) {
        if (strcmp(formula->predictors[*predictor].name, name) == 0) {
            return CALIBVAL_OK;
        }
    }
    if (formula->predictor_count == CV_MAX_TERMS) {
        return refuse_size(self);
    }
    formula->predictors[formula->predictor_count++] = (cv_predictor){.name = name, .fill = NAN};
    return CALIBVAL_OK;
}

static calibval_status read_name(const parser *self, const char *text, int32_t *predictor)
{
    if (!column_named(self, text)) {
        const char *bracket = strchr(text, '(');
        if (text[0] == '`') {
            CV_TRY(unquote(self, text, &text));
        } else if (self->dataset && bracket && (bracket == text || bracket[-1] != ' ')) {
            return refuse(self, "it is no column, and the only functions of a column are rcs, log, "
                                "factor, missing, offset and a power such as x^2");
        }
    }
    return add_predictor(self, text, predictor);
}

/* x, or x,count, or x,knot,knot,knot; the knots may stand in c(). */
static calibval_status read_spline(const parser *self, const char *inside, cv_part *part)
{
    cv_texts arguments;
    CV_TRY(split(self, inside, ',', &arguments));
    CV_TRY(read_name(self, arguments.items[0], &part->predictor));
    cv_texts numbers = {arguments.items + 1, arguments.count - 1};
    const char *listed = NULL;
    if (numbers.count == 1) {
        CV_TRY(read_call(self, numbers.items[0], "c", &listed));
    }
    if (listed) {
        CV_TRY(split(self, listed, ',', &numbers));
    }
    double count = numbers.count == 0 ? DEFAULT_KNOTS : numbers.count;
    bool valid = numbers.count != 1 || cv_parse_number(numbers.items[0], &count);
    if (!valid || count < 3 || count > CV_MAX_KNOTS || count != floor(count)) {
        return refuse(self, "give the number of knots, from 3 to 20, as in rcs(age,4), or the "
                            "knots themselves, as in rcs(age,40,55,70)");
    }
    part->knot_count = (int32_t)count;
    if (numbers.count < 3) {
        return CALIBVAL_OK;
    }
    CV_NEW(&self->work->arena, part->knots, numbers.count);
    for (int32_t i = 0; i < numbers.count; i++) {
        if (!cv_parse_number(numbers.items[i], &part->knots[i]) ||
            (i > 0 && part->knots[i] <= part->knots[i - 1])) {
            return refuse(self, "the knots must be numbers in ascending order");
        }
    }
    return CALIBVAL_OK;
}

static calibval_status read_part(const parser *self, const char *text, cv_part *part)
{
    static const struct {
        const char *name;
        cv_transform transform;
    } functions[] = {{"rcs", CV_PART_SPLINE},
                     {"log", CV_PART_LOG},
                     {"factor", CV_PART_FACTOR},
                     {"missing", CV_PART_MISSING}};
    *part = (cv_part){0};
    for (int32_t i = 0; i < CV_LENGTH(functions); i++) {
        const char *inside;
        CV_TRY(read_call(self, text, functions[i].name, &inside));
        if (inside) {
            part->transform = functions[i].transform;
            return part->transform == CV_PART_SPLINE ? read_spline(self, inside, part)
                                                     : read_name(self, inside, &part->predictor);
        }
    }
    cv_texts sides;
    CV_TRY(split(self, text, '^', &sides));
    if (sides.count == 2 && cv_parse_number(sides.items[1], &part->power)) {
        part->transform = CV_PART_POWER;
        text = sides.items[0];
    }
    return read_name(self, text, &part->predictor);
}

static bool same_part(const cv_part *a, const cv_part *b)
{
    bool same = a->predictor == b->predictor && a->transform == b->transform &&
                a->power == b->power && a->knot_count == b->knot_count && !a->knots == !b->knots;
    for (int32_t i = 0; same && a->knots && b->knots && i < a->knot_count; i++) {
        same = a->knots[i] == b->knots[i];
    }
    return same;
}

static calibval_status add_part(const parser *self, const char *text, int32_t *index)
{
    cv_formula *formula = self->formula;
    cv_part part;
    CV_TRY(read_part(self, text, &part));
    for (*index = 0; *index < formula->part_count; ++*index) {
        if (same_part(&formula->parts[*index], &part)) {
            return CALIBVAL_OK;
        }
    }
    if (formula->part_count == CV_MAX_TERMS) {
        return refuse_size(self);
    }
    formula->parts[formula->part_count++] = part;
    return CALIBVAL_OK;
}

static calibval_status multiply(const parser *self, cv_term *term, const cv_term *by)
{
    for (int32_t i = 0; i < by->part_count; i++) {
        cv_term one = {.part_count = 1, .parts = {by->parts[i]}};
        if (cv_term_contains(term, &one)) {
            return refuse(self, "it multiplies a column by itself; write a square as x^2");
        }
        if (term->part_count == CV_MAX_TERM_PARTS) {
            return refuse_size(self);
        }
        term->parts[term->part_count++] = by->parts[i];
    }
    return CALIBVAL_OK;
}

/* Keeps the terms in order of their number of parts, and each once. */
static calibval_status add_term(const parser *self, const cv_term *term)
{
    cv_formula *formula = self->formula;
    int32_t at = 0;
    for (; at < formula->term_count && formula->terms[at].part_count <= term->part_count; at++) {
        if (cv_term_contains(&formula->terms[at], term)) {
            return CALIBVAL_OK;
        }
    }
    if (formula->term_count == CV_MAX_TERMS) {
        return refuse_size(self);
    }
    memmove(formula->terms + at + 1, formula->terms + at,
            (size_t)(formula->term_count++ - at) * sizeof *term);
    formula->terms[at] = *term;
    return CALIBVAL_OK;
}

static calibval_status read_interaction(const parser *self, const char *text, cv_term *term)
{
    cv_texts parts;
    CV_TRY(split(self, text, ':', &parts));
    *term = (cv_term){0};
    for (int32_t i = 0; i < parts.count; i++) {
        cv_term one = {.part_count = 1};
        CV_TRY(add_part(self, parts.items[i], &one.parts[0]));
        CV_TRY(multiply(self, term, &one));
    }
    return CALIBVAL_OK;
}

/* a*b*c is every product of some of a, b and c. */
static calibval_status add_product(const parser *self, const char *text)
{
    cv_texts pieces;
    cv_term factors[CV_MAX_TERM_PARTS];
    CV_TRY(split(self, text, '*', &pieces));
    if (pieces.count > CV_MAX_TERM_PARTS) {
        return refuse_size(self);
    }
    for (int32_t i = 0; i < pieces.count; i++) {
        CV_TRY(read_interaction(self, pieces.items[i], &factors[i]));
    }
    for (int32_t subset = 1; subset < 1 << pieces.count; subset++) {
        cv_term term = {0};
        for (int32_t i = 0; i < pieces.count; i++) {
            if (subset >> i & 1) {
                CV_TRY(multiply(self, &term, &factors[i]));
            }
        }
        CV_TRY(add_term(self, &term));
    }
    return CALIBVAL_OK;
}

static calibval_status add_offset(const parser *self, const char *text)
{
    cv_formula *formula = self->formula;
    int32_t part;
    CV_TRY(add_part(self, text, &part));
    cv_transform transform = formula->parts[part].transform;
    if (transform == CV_PART_FACTOR || transform == CV_PART_SPLINE) {
        return refuse(self, "an offset is one number per row, as in offset(x) or offset(log(x))");
    }
    for (int32_t i = 0; i < formula->offset_count; i++) {
        if (formula->offsets[i] == part) {
            return CALIBVAL_OK;
        }
    }
    formula->offsets[formula->offset_count++] = part;
    return CALIBVAL_OK;
}

static calibval_status add_item(const parser *self)
{
    const char *text;
    cv_texts summands;
    CV_TRY(trim(self, self->item, self->item + strlen(self->item), &text));
    CV_TRY(split(self, column_named(self, self->item) ? self->item : text, '+', &summands));
    for (int32_t i = 0; i < summands.count; i++) {
        const char *offset;
        CV_TRY(read_call(self, summands.items[i], "offset", &offset));
        CV_TRY(offset ? add_offset(self, offset) : add_product(self, summands.items[i]));
    }
    return CALIBVAL_OK;
}

/* Numbers the predictors as the sorted terms and then the offsets use them, so that a formula keeps
 * its order of predictors when it is written and parsed again. */
static calibval_status order_predictors(cv_work *work, cv_formula *formula)
{
    const cv_predictor *parsed = formula->predictors;
    int32_t *place; /* from 1 */
    int32_t count = 0;
    CV_NEW_ZEROED(&work->arena, place, formula->predictor_count);
    CV_NEW(&work->arena, formula->predictors, CV_MAX_TERMS);
    for (int32_t t = 0; t <= formula->term_count; t++) {
        bool offsets = t == formula->term_count;
        const int32_t *parts = offsets ? formula->offsets : formula->terms[t].parts;
        for (int32_t i = 0; i < (offsets ? formula->offset_count : formula->terms[t].part_count);
             i++) {
            int32_t predictor = formula->parts[parts[i]].predictor;
            if (place[predictor] == 0) {
                formula->predictors[count++] = parsed[predictor];
                place[predictor] = count;
            }
        }
    }
    for (int32_t i = 0; i < formula->part_count; i++) {
        formula->parts[i].predictor = place[formula->parts[i].predictor] - 1;
    }
    return CALIBVAL_OK;
}

calibval_status cv_formula_parse(cv_work *work, const cv_texts *terms, const char *strata,
                                 const calibval_dataset *dataset, cv_formula *formula)
{
    *formula = (cv_formula){.strata = -1};
    CV_NEW(&work->arena, formula->predictors, CV_MAX_TERMS);
    CV_NEW(&work->arena, formula->parts, CV_MAX_TERMS);
    CV_NEW(&work->arena, formula->terms, CV_MAX_TERMS);
    CV_NEW(&work->arena, formula->offsets, CV_MAX_TERMS);
    parser self = {work, dataset, formula, NULL};
    for (int32_t i = 0; i < terms->count; i++) {
        self.item = terms->items[i];
        CV_TRY(add_item(&self));
    }
    CV_TRY(order_predictors(work, formula));
    self.item = strata;
    return strata ? add_predictor(&self, strata, &formula->strata) : CALIBVAL_OK;
}
