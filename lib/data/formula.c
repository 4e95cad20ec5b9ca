#include "data/formula.h"

#include <string.h>

#include "base/own.h"
#include "base/text.h"

bool cv_term_contains(const cv_term *outer, const cv_term *inner)
{
    int32_t shared = 0;
    for (int32_t i = 0; i < inner->part_count; i++) {
        for (int32_t j = 0; j < outer->part_count; j++) {
            shared += inner->parts[i] == outer->parts[j];
        }
    }
    return shared == inner->part_count;
}

int32_t cv_formula_find(const cv_formula *formula, const char *name)
{
    int32_t found = -1;
    int32_t matches = 0;
    for (int32_t i = 0; i < formula->predictor_count; i++) {
        if (strcmp(formula->predictors[i].name, name) == 0) {
            return i;
        }
        if (cv_same_word(formula->predictors[i].name, name)) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

bool cv_formula_transforms(const cv_formula *formula, int32_t predictor, cv_transform transform)
{
    for (int32_t i = 0; i < formula->part_count; i++) {
        if (formula->parts[i].predictor == predictor && formula->parts[i].transform == transform) {
            return true;
        }
    }
    return false;
}

bool cv_formula_lacks_knots(const cv_formula *formula)
{
    bool lacks = false;
    for (int32_t i = 0; i < formula->part_count; i++) {
        lacks |= formula->parts[i].transform == CV_PART_SPLINE && !formula->parts[i].knots;
    }
    return lacks;
}

/* A name and a value may both hold an equals sign, so each one is tried. */
static int32_t find_setting(const cv_formula *formula, const char *item, const char **value)
{
    char name[CV_MAX_NAME_BYTES + 1];
    for (const char *sign = strchr(item, '='); sign && sign - item <= CV_MAX_NAME_BYTES;
         sign = strchr(sign + 1, '=')) {
        int length = (int)(sign - item);
        while (length > 0 && item[length - 1] == ' ') {
            length--;
        }
        int quoted = length > 2 && item[0] == '`' && item[length - 1] == '`';
        cv_format(name, sizeof name, "%.*s", length - 2 * quoted, item + quoted);
        int32_t predictor = cv_formula_find(formula, name);
        if (predictor >= 0) {
            *value = sign + 1 + strspn(sign + 1, " ");
            return predictor;
        }
    }
    return -1;
}

calibval_status cv_formula_settings(cv_work *work, const cv_formula *formula, const char *option,
                                    const cv_texts *items, const char ***values)
{
    CV_NEW_ZEROED(&work->arena, *values, formula->predictor_count + 1);
    for (int32_t i = 0; i < items->count; i++) {
        const char *value = NULL;
        int32_t predictor = find_setting(formula, items->items[i], &value);
        if (predictor < 0 || !value[0]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "%s: \"%.300s\" is not column=value for a column among the predictors",
                           option, items->items[i]);
        }
        if ((*values)[predictor]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION, "%s: column \"%s\" is given twice",
                           option, formula->predictors[predictor].name);
        }
        (*values)[predictor] = value;
    }
    return CALIBVAL_OK;
}

typedef enum style {
    AS_TERM,   /* rcs(age) */
    AS_COLUMN, /* age', sex=male */
    AS_SOURCE  /* rcs(`age, years`,40,55,70) */
} style;

static void add_name(cv_buffer *out, const char *name, style how)
{
    if (how != AS_SOURCE || !strpbrk(name, " \t\r\n`(),:*+^")) {
        cv_buffer_add(out, name);
        return;
    }
    cv_buffer_add(out, "`");
    for (; *name; name++) {
        cv_buffer_add_bytes(out, *name == '`' ? "``" : name, *name == '`' ? 2 : 1);
    }
    cv_buffer_add(out, "`");
}

static void add_part(cv_buffer *out, const cv_formula *formula, const cv_part *part, style how,
                     int32_t piece)
{
    static const char *const calls[] = {"", "factor(", "log(", "", "rcs(", "missing("};
    const cv_predictor *predictor = &formula->predictors[part->predictor];
    bool expands = part->transform == CV_PART_FACTOR || part->transform == CV_PART_SPLINE;
    const char *call = how == AS_COLUMN && expands ? "" : calls[part->transform];
    cv_buffer_add(out, call);
    add_name(out, predictor->name, how);
    if (how == AS_COLUMN && cv_part_is_category(formula, part)) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a category has levels */
        cv_buffer_format(out, "=%s", predictor->levels[piece]);
    } else if (part->transform == CV_PART_POWER) {
        /* A plus sign in an exponent would read as a sum. */
        cv_number_text power = cv_number(part->power);
        char *plus = strchr(power.text, '+');
        if (plus) {
            *plus = '0';
        }
        cv_buffer_format(out, "^%s", power.text);
    }
    for (int32_t i = 0; how == AS_COLUMN && part->knots && i < piece; i++) {
        cv_buffer_add(out, "'");
    }
    for (int32_t i = 0; how == AS_SOURCE && part->knots && i < part->knot_count; i++) {
        cv_buffer_format(out, ",%s", cv_number(part->knots[i]).text);
    }
    cv_buffer_add(out, call[0] ? ")" : "");
}

static calibval_status keep_text(cv_work *work, cv_buffer *buffer, const char **text)
{
    *text = buffer->failed ? NULL : cv_arena_copy_text(&work->arena, buffer->text, buffer->length);
    cv_buffer_free(buffer);
    return *text ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
}

static calibval_status write_term(cv_work *work, const cv_formula *formula, const cv_term *term,
                                  style how, const int32_t *piece, const char **text)
{
    cv_buffer out = {0};
    for (int32_t i = 0; i < term->part_count; i++) {
        cv_buffer_add(&out, i > 0 ? ":" : "");
        add_part(&out, formula, &formula->parts[term->parts[i]], how, piece ? piece[i] : 0);
    }
    return keep_text(work, &out, text);
}

calibval_status cv_formula_write(cv_work *work, const cv_formula *formula, cv_texts *terms)
{
    terms->count = formula->term_count + formula->offset_count;
    CV_NEW(&work->arena, terms->items, terms->count + 1);
    for (int32_t i = 0; i < formula->term_count; i++) {
        CV_TRY(write_term(work, formula, &formula->terms[i], AS_SOURCE, NULL, &terms->items[i]));
    }
    for (int32_t i = 0; i < formula->offset_count; i++) {
        cv_buffer out = {0};
        cv_buffer_add(&out, "offset(");
        add_part(&out, formula, &formula->parts[formula->offsets[i]], AS_SOURCE, 0);
        cv_buffer_add(&out, ")");
        CV_TRY(keep_text(work, &out, &terms->items[formula->term_count + i]));
    }
    return CALIBVAL_OK;
}

/* Whether each part of `inner` is one of `outer`, or is the linear piece of one of its splines. */
static bool spans(const cv_formula *formula, const cv_term *outer, const cv_term *inner)
{
    int32_t spanned = 0;
    for (int32_t i = 0; i < inner->part_count; i++) {
        const cv_part *part = &formula->parts[inner->parts[i]];
        bool found = false;
        for (int32_t j = 0; j < outer->part_count; j++) {
            const cv_part *other = &formula->parts[outer->parts[j]];
            found |= other == part ||
                     (other->predictor == part->predictor && part->transform == CV_PART_PLAIN &&
                      (other->transform == CV_PART_SPLINE || other->transform == CV_PART_FACTOR));
        }
        spanned += found;
    }
    return spanned == inner->part_count;
}

/* Whether the model has the term without part `without`. If so that term stands for the part's
 * reference level, and if not the level needs a column here, as in R. */
static bool has_margin(const cv_formula *formula, const cv_term *term, int32_t without)
{
    cv_term margin = *term;
    margin.parts[without] = margin.parts[--margin.part_count];
    bool found = margin.part_count == 0;
    for (int32_t i = 0; i < formula->term_count && !found; i++) {
        found = formula->terms[i].part_count == margin.part_count &&
                spans(formula, &formula->terms[i], &margin);
    }
    return found;
}

static calibval_status add_column(cv_work *work, cv_formula *formula, cv_term_column column)
{
    cv_term *term = &formula->terms[column.term];
    if (formula->column_count == CV_MAX_DESIGN_COLUMNS) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "with term \"%s\" the model has more than %d coefficients; use fewer terms "
                       "or merge levels",
                       term->name, CV_MAX_DESIGN_COLUMNS);
    }
    CV_TRY(write_term(work, formula, term, AS_COLUMN, column.piece, &column.name));
    for (int32_t i = 0; i < formula->column_count; i++) {
        if (strcmp(formula->columns[i].name, column.name) == 0) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "predictors: the terms \"%s\" and \"%s\" both give the column \"%s\"; "
                           "remove one of them",
                           formula->terms[formula->columns[i].term].name, term->name, column.name);
        }
    }
    formula->columns[formula->column_count++] = column;
    term->column_count++;
    return CALIBVAL_OK;
}

static calibval_status lay_out_term(cv_work *work, cv_formula *formula, int32_t index)
{
    cv_term *term = &formula->terms[index];
    cv_term_column column = {.term = index};
    int32_t first[CV_MAX_TERM_PARTS] = {0};
    int32_t end[CV_MAX_TERM_PARTS] = {0};
    bool spans_intercept = true; /* every cell of some categories: the first is left out */
    CV_TRY(write_term(work, formula, term, AS_TERM, NULL, &term->name));
    for (int32_t i = 0; i < term->part_count; i++) {
        const cv_part *part = &formula->parts[term->parts[i]];
        const cv_predictor *predictor = &formula->predictors[part->predictor];
        bool category = cv_part_is_category(formula, part);
        column.piece[i] = first[i] = category && has_margin(formula, term, i);
        end[i] = category ? predictor->level_count : CV_MAX(part->knot_count - 1, 1);
        spans_intercept &= category && first[i] == 0;
        if (category && predictor->level_count < 2) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\" has the one level \"%s\", so its effect cannot be "
                           "estimated; remove it from predictors",
                           predictor->name, predictor->levels[0]);
        }
    }
    term->first_column = formula->column_count;
    term->column_count = 0;
    for (int32_t carry = 0; carry < term->part_count; spans_intercept = false) {
        if (!spans_intercept) {
            CV_TRY(add_column(work, formula, column));
        }
        for (carry = 0; carry < term->part_count && ++column.piece[carry] == end[carry]; carry++) {
            column.piece[carry] = first[carry];
        }
    }
    return CALIBVAL_OK;
}

static calibval_status check_numbers(cv_work *work, const cv_formula *formula)
{
    for (int32_t i = 0; i < formula->part_count; i++) {
        const cv_part *part = &formula->parts[i];
        bool needs_number = part->transform != CV_PART_PLAIN && part->transform != CV_PART_FACTOR;
        for (int32_t j = 0; j < formula->offset_count; j++) {
            needs_number |= formula->offsets[j] == i;
        }
        if (needs_number && cv_part_is_category(formula, part)) {
            return CV_FAIL(work->error, CALIBVAL_BAD_OPTION,
                           "predictors: column \"%s\" is used both as a category and as a number",
                           formula->predictors[part->predictor].name);
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_formula_lay_out(cv_work *work, cv_formula *formula)
{
    CV_TRY(check_numbers(work, formula));
    CV_NEW(&work->arena, formula->columns, CV_MAX_DESIGN_COLUMNS);
    formula->column_count = 0;
    for (int32_t i = 0; i < formula->term_count; i++) {
        CV_TRY(lay_out_term(work, formula, i));
    }
    return CALIBVAL_OK;
}

static calibval_status own_text(cv_arena *arena, const char **text)
{
    *text = cv_arena_copy_text(arena, *text, strlen(*text));
    return *text ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
}

static calibval_status own_predictor(cv_arena *arena, cv_predictor *predictor)
{
    CV_TRY(own_text(arena, &predictor->name));
    if (predictor->levels) {
        CV_OWN(arena, predictor->levels, predictor->level_count);
        for (int32_t i = 0; i < predictor->level_count; i++) {
            CV_TRY(own_text(arena, &predictor->levels[i]));
        }
    }
    return CALIBVAL_OK;
}

calibval_status cv_formula_copy(cv_arena *arena, const cv_formula *formula, cv_formula *copy)
{
    *copy = *formula;
    CV_OWN(arena, copy->predictors, copy->predictor_count);
    CV_OWN(arena, copy->parts, copy->part_count);
    CV_OWN(arena, copy->terms, copy->term_count);
    CV_OWN(arena, copy->offsets, copy->offset_count);
    CV_OWN(arena, copy->columns, copy->column_count);
    for (int32_t i = 0; i < copy->predictor_count; i++) {
        CV_TRY(own_predictor(arena, &copy->predictors[i]));
    }
    for (int32_t i = 0; i < copy->part_count; i++) {
        if (copy->parts[i].knots) {
            CV_OWN(arena, copy->parts[i].knots, copy->parts[i].knot_count);
        }
    }
    for (int32_t i = 0; i < copy->term_count; i++) {
        CV_TRY(own_text(arena, &copy->terms[i].name));
    }
    for (int32_t i = 0; i < copy->column_count; i++) {
        CV_TRY(own_text(arena, &copy->columns[i].name));
    }
    return CALIBVAL_OK;
}
