#include "input/value_labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "input/number.h"

void value_labels_add(value_labels *self, const char *set, double code, span text)
{
    if (text.length == 0 || text.length > MAX_CELL_BYTES) {
        return;
    }
    if ((self->count & (self->count - 1)) == 0) {
        self->items =
            reallocate(self->items, self->count ? 2 * self->count : 1, sizeof *self->items);
    }
    self->items[self->count++] =
        (value_label){format_text("%s", set), code, copy_text(text.text, text.length)};
    self->sorted = false;
}

void value_labels_free(value_labels *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->items[i].set);
        free(self->items[i].text);
    }
    free(self->items);
}

static int compare_labels(const void *first, const void *second)
{
    const value_label *a = first, *b = second;
    const int sets = strcmp(a->set, b->set);
    return sets ? sets : (a->code > b->code) - (a->code < b->code);
}

static const char *find_label(value_labels *self, const char *set, double code)
{
    if (self->count == 0 || !*set) {
        return NULL;
    }
    if (!self->sorted) {
        qsort(self->items, self->count, sizeof *self->items, compare_labels);
        self->sorted = true;
    }
    const value_label wanted = {(char *)set, code};
    const value_label *found =
        bsearch(&wanted, self->items, self->count, sizeof wanted, compare_labels);
    return found ? found->text : NULL;
}

static char *code_text(double code)
{
    char *text = format_text("%.15g", code);
    if (strtod(text, NULL) != code) {
        free(text);
        text = format_text("%.17g", code);
    }
    return text;
}

/* A column's distinct codes, each with its label or NULL. */
typedef struct codebook {
    column rows; /* a level is the bytes of a code */
    const char **labels;
    int32_t labelled;
} codebook;

static double code_at(const codebook *self, int32_t entry)
{
    double code;
    memcpy(&code, column_level(&self->rows, entry).text, sizeof code);
    return code;
}

static codebook make_codebook(value_labels *labels, const char *set, const column *codes)
{
    codebook book = {{.kind = COLUMN_TEXTS,
                      .rows = codes->rows,
                      .capacity = codes->rows,
                      .codes = allocate((size_t)codes->rows, sizeof(int32_t))}};
    for (int64_t row = 0; row < codes->rows; row++) {
        const double code = codes->numbers[row] + 0.0;
        book.rows.codes[row] =
            isnan(code)
                ? -1
                : column_intern(&book.rows, (span){(const char *)&code, sizeof code}, row + 1);
    }
    book.labels = allocate((size_t)book.rows.level_count + 1, sizeof *book.labels);
    for (int32_t entry = 0; entry < book.rows.level_count; entry++) {
        book.labels[entry] = find_label(labels, set, code_at(&book, entry));
        book.labelled += book.labels[entry] != NULL;
    }
    return book;
}

static bool is_answer(const char *label)
{
    return strcasecmp(label, "yes") == 0 || strcasecmp(label, "no") == 0 ||
           strcasecmp(label, "true") == 0 || strcasecmp(label, "false") == 0;
}

/* Labels on some values only, as at the ends of a score, do not make a predictor categorical. */
static bool wants_labels(const codebook *book, const column *codes, const reading *how)
{
    const bool all = book->labelled == book->rows.level_count && book->labelled > 0;
    bool answers = all, known = false;
    for (int32_t entry = 0; entry < book->rows.level_count; entry++) {
        const char *label = book->labels[entry];
        answers = answers && label && is_answer(label);
        known = known || (label && codes->role == ROLE_MODEL_TERM &&
                          !possible_marks((span){label, strlen(label)}) &&
                          how->model_has_level(how->context, codes->name, label));
    }
    switch (codes->role) {
    case ROLE_OUTCOME:
        return answers && !how->event;
    case ROLE_MODEL_TERM:
        return known;
    case ROLE_GROUP:
        return book->labelled > 0;
    default:
        return all;
    }
}

/* Codes that share a label stay different levels. */
static void become_categories(codebook *book, column *codes)
{
    int32_t *levels = allocate((size_t)book->rows.level_count, sizeof *levels);
    column_reset(codes, COLUMN_TEXTS);
    for (int32_t entry = 0; entry < book->rows.level_count; entry++) {
        char *code = code_text(code_at(book, entry));
        const char *label = book->labels[entry] ? book->labels[entry] : code;
        const int32_t known = codes->level_count;
        levels[entry] =
            column_intern(codes, (span){label, strlen(label)}, book->rows.levels[entry].line);
        if (levels[entry] < known) {
            char *longer = format_text("%s (%s)", label, code);
            levels[entry] =
                column_intern(codes, (span){longer, strlen(longer)}, book->rows.levels[entry].line);
            free(longer);
        }
        free(code);
    }
    codes->rows = codes->capacity = book->rows.rows;
    codes->codes = book->rows.codes;
    book->rows.codes = NULL;
    for (int64_t row = 0; row < codes->rows; row++) {
        codes->codes[row] = codes->codes[row] < 0 ? -1 : levels[codes->codes[row]];
    }
    free(levels);
}

void value_labels_apply(value_labels *self, const char *set, column *codes, const reading *how,
                        char **event_code)
{
    const column_role role = codes->role;
    if (!*set || self->count == 0 || how->ignore_labels || role == ROLE_NUMBER ||
        role == ROLE_RISK || role == ROLE_DATE || role == ROLE_IDENTIFIER) {
        return;
    }
    codebook book = make_codebook(self, set, codes);
    const bool named_event = role == ROLE_OUTCOME && how->event &&
                             !possible_marks((span){how->event, strlen(how->event)});
    for (int32_t entry = 0; named_event && entry < book.rows.level_count; entry++) {
        if (book.labels[entry] && !*event_code && strcasecmp(book.labels[entry], how->event) == 0) {
            *event_code = code_text(code_at(&book, entry));
        }
    }
    if (wants_labels(&book, codes, how)) {
        become_categories(&book, codes);
    }
    column_free(&book.rows);
    free(book.labels);
}
