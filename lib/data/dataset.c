#include "data/dataset.h"

#include <string.h>

#include "base/text.h"
#include "data/dictionary.h"

struct calibval_dataset {
    cv_arena arena; /* names, levels and copied values */
    cv_arena index_arena;
    cv_dictionary names; /* numbered as the columns are */
    cv_column *columns;
    int32_t capacity;
    int64_t rows; /* -1 until a column has values */
    void (*release)(void *borrowed);
    void *borrowed;
};

/* A column as the host gives it. */
typedef struct offer {
    cv_column column;
    const char *const *texts;
    int64_t rows;
    int32_t ownership;
} offer;

calibval_status calibval_dataset_create(calibval_dataset **dataset, calibval_error *error)
{
    CV_REQUIRE(error, dataset);
    *dataset = cv_allocate(1, sizeof **dataset);
    if (!*dataset) {
        return cv_error_finish(error, CALIBVAL_OUT_OF_MEMORY);
    }
    (*dataset)->rows = -1;
    return cv_error_finish(error, CALIBVAL_OK);
}

cv_arena *cv_dataset_arena(calibval_dataset *dataset)
{
    return &dataset->arena;
}

void cv_dataset_on_free(calibval_dataset *dataset, void (*release)(void *), void *borrowed)
{
    dataset->release = release;
    dataset->borrowed = borrowed;
}

void calibval_dataset_free(calibval_dataset *dataset)
{
    if (dataset) {
        if (dataset->release) {
            dataset->release(dataset->borrowed);
        }
        cv_arena_free(&dataset->arena);
        cv_arena_free(&dataset->index_arena);
        cv_free(dataset->columns);
        cv_free(dataset);
    }
}

static calibval_status check_name(const calibval_dataset *self, const char *name,
                                  calibval_error *error)
{
    int32_t position = self->names.count + 1;
    if (self->names.count == CV_MAX_DATASET_COLUMNS) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT, "a dataset has at most %d columns",
                       CV_MAX_DATASET_COLUMNS);
    }
    if (strlen(name) > CV_MAX_NAME_BYTES) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "the name of column %d is longer than %d bytes; shorten it", position,
                       CV_MAX_NAME_BYTES);
    }
    if (!cv_is_utf8(name)) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "the name of column %d is not UTF-8; convert the text to UTF-8", position);
    }
    if (cv_dictionary_find(&self->names, name) >= 0) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA, "two columns are named \"%s\"; rename one", name);
    }
    return CALIBVAL_OK;
}

static calibval_status check_shape(const calibval_dataset *self, const offer *given,
                                   calibval_error *error)
{
    const char *name = given->column.name;
    if (given->rows < 0 || given->column.level_count < 0) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "column \"%s\": a count is negative", name);
    }
    if (given->rows > CV_MAX_ROWS) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT, "column \"%s\" has %lld rows; the limit is %d",
                       name, (long long)given->rows, CV_MAX_ROWS);
    }
    if (self->rows >= 0 && given->rows != self->rows) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                       "column \"%s\" has %lld rows, but the columns before it have %lld", name,
                       (long long)given->rows, (long long)self->rows);
    }
    if (given->ownership != CALIBVAL_COPY && given->ownership != CALIBVAL_BORROW) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT,
                       "column \"%s\": ownership must be CALIBVAL_COPY or CALIBVAL_BORROW", name);
    }
    if (given->rows > 0 && !given->column.numbers && !given->column.codes && !given->texts) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "column \"%s\": the array is NULL", name);
    }
    return CALIBVAL_OK;
}

/* Turns each row's text into a code. The levels still point into the host's texts. */
static calibval_status encode_texts(cv_work *work, calibval_dataset *self, const offer *given,
                                    cv_column *column)
{
    cv_dictionary distinct = {0};
    int32_t *codes;
    CV_NEW(&self->arena, codes, given->rows);
    for (int64_t i = 0; i < given->rows; i++) {
        codes[i] = -1;
        if (!given->texts[i]) {
            continue;
        }
        int32_t known = distinct.count;
        CV_TRY(cv_dictionary_add(&distinct, &work->arena, given->texts[i], &codes[i]));
        if (codes[i] == known && !cv_is_utf8(given->texts[i])) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\", row %lld: the text is not UTF-8; convert it to UTF-8",
                           column->name, (long long)i + 1);
        }
    }
    column->codes = codes;
    column->levels = distinct.texts;
    column->level_count = distinct.count;
    return CALIBVAL_OK;
}

static calibval_status check_categories(cv_work *work, const cv_column *column, int64_t rows)
{
    cv_dictionary distinct = {0};
    for (int32_t level = 0; level < column->level_count; level++) {
        if (!column->levels || !column->levels[level]) {
            return CV_FAIL(work->error, CALIBVAL_BAD_ARGUMENT,
                           "column \"%s\": the level with code %d is NULL", column->name, level);
        }
        if (!cv_is_utf8(column->levels[level])) {
            return CV_FAIL(
                work->error, CALIBVAL_BAD_DATA,
                "column \"%s\": the level with code %d is not UTF-8; convert it to UTF-8",
                column->name, level);
        }
        int32_t first;
        CV_TRY(cv_dictionary_add(&distinct, &work->arena, column->levels[level], &first));
        if (first != level) {
            return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                           "column \"%s\" lists the level \"%s\" twice; give it one code",
                           column->name, column->levels[level]);
        }
    }
    for (int64_t i = 0; i < rows; i++) {
        if (column->codes[i] >= column->level_count) {
            return CV_FAIL(
                work->error, CALIBVAL_BAD_ARGUMENT,
                "column \"%s\", row %lld: code %d is past the %d levels; codes start at 0",
                column->name, (long long)i + 1, column->codes[i], column->level_count);
        }
    }
    return CALIBVAL_OK;
}

/* Levels are packed end to end: a column of identifiers has millions of short ones. */
static calibval_status copy_levels(cv_arena *arena, cv_column *column)
{
    int64_t bytes = 0;
    for (int32_t level = 0; level < column->level_count; level++) {
        bytes += (int64_t)strlen(column->levels[level]) + 1;
    }
    const char **levels;
    char *text;
    CV_NEW(arena, levels, column->level_count);
    CV_NEW(arena, text, bytes);
    for (int32_t level = 0; level < column->level_count; level++) {
        size_t size = strlen(column->levels[level]) + 1;
        levels[level] = memcpy(text, column->levels[level], size);
        text += size;
    }
    column->levels = levels;
    return CALIBVAL_OK;
}

static const void *keep(cv_arena *arena, const offer *given, const void *array, size_t size)
{
    if (given->ownership == CALIBVAL_BORROW && array) {
        return array;
    }
    void *copy = cv_arena_allocate(arena, given->rows, size);
    return copy && array ? memcpy(copy, array, given->rows * size) : copy;
}

static calibval_status take_values(cv_work *work, calibval_dataset *self, const offer *given,
                                   cv_column *column)
{
    CV_TRY(check_shape(self, given, work->error));
    if (column->kind != CV_COLUMN_CATEGORIES) {
        column->numbers = keep(&self->arena, given, column->numbers, sizeof(double));
        return column->numbers ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
    }
    if (given->texts) {
        CV_TRY(encode_texts(work, self, given, column));
    } else {
        CV_TRY(check_categories(work, column, given->rows));
        column->codes = keep(&self->arena, given, column->codes, sizeof(int32_t));
    }
    return column->codes ? copy_levels(&self->arena, column) : CALIBVAL_OUT_OF_MEMORY;
}

static calibval_status append(cv_work *work, calibval_dataset *self, const offer *given)
{
    cv_column column = given->column;
    CV_TRY(check_name(self, column.name, work->error));
    if (column.kind != CV_COLUMN_UNUSED) {
        CV_TRY(take_values(work, self, given, &column));
    }
    if (self->names.count == self->capacity) {
        int32_t capacity = CV_MAX(2 * self->capacity, 16);
        cv_column *columns = cv_reallocate(self->columns, capacity, sizeof *columns);
        if (!columns) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
        self->columns = columns;
        self->capacity = capacity;
    }
    column.name = cv_arena_copy_text(&self->arena, column.name, strlen(column.name));
    if (!column.name) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    int32_t index;
    CV_TRY(cv_dictionary_add(&self->names, &self->index_arena, column.name, &index));
    self->columns[index] = column;
    if (column.kind != CV_COLUMN_UNUSED) {
        self->rows = given->rows;
    }
    return CALIBVAL_OK;
}

static calibval_status add(calibval_dataset *self, const offer *given, calibval_error *error)
{
    cv_work work = cv_work_start(error);
    cv_mark mark = cv_arena_mark(&self->arena);
    calibval_status status = append(&work, self, given);
    if (status != CALIBVAL_OK) {
        cv_arena_rewind(&self->arena, mark);
    }
    return cv_work_finish(&work, status);
}

calibval_status calibval_dataset_add_numbers(calibval_dataset *dataset, const char *name,
                                             const double *values, int64_t rows, int32_t ownership,
                                             calibval_error *error)
{
    CV_REQUIRE(error, dataset);
    CV_REQUIRE(error, name);
    cv_column column = {.name = name, .kind = CV_COLUMN_NUMBERS, .numbers = values};
    return add(dataset, &(offer){column, NULL, rows, ownership}, error);
}

calibval_status calibval_dataset_add_dates(calibval_dataset *dataset, const char *name,
                                           const double *days, int64_t rows, int32_t ownership,
                                           calibval_error *error)
{
    CV_REQUIRE(error, dataset);
    CV_REQUIRE(error, name);
    cv_column column = {.name = name, .kind = CV_COLUMN_DATES, .numbers = days};
    return add(dataset, &(offer){column, NULL, rows, ownership}, error);
}

calibval_status calibval_dataset_add_categories(calibval_dataset *dataset, const char *name,
                                                const int32_t *codes, int64_t rows,
                                                int32_t ownership, const char *const *levels,
                                                int32_t level_count, calibval_error *error)
{
    CV_REQUIRE(error, dataset);
    CV_REQUIRE(error, name);
    cv_column column = {name, CV_COLUMN_CATEGORIES, NULL, codes, levels, level_count};
    return add(dataset, &(offer){column, NULL, rows, ownership}, error);
}

calibval_status calibval_dataset_add_texts(calibval_dataset *dataset, const char *name,
                                           const char *const *texts, int64_t rows,
                                           calibval_error *error)
{
    CV_REQUIRE(error, dataset);
    CV_REQUIRE(error, name);
    cv_column column = {.name = name, .kind = CV_COLUMN_CATEGORIES};
    return add(dataset, &(offer){column, texts, rows, CALIBVAL_COPY}, error);
}

calibval_status calibval_dataset_add_unused(calibval_dataset *dataset, const char *name,
                                            calibval_error *error)
{
    CV_REQUIRE(error, dataset);
    CV_REQUIRE(error, name);

    /* A name that nobody reads serves suggestions alone, so an odd or repeated one does no harm. */
    int32_t twin = cv_dictionary_find(&dataset->names, name);
    if ((twin >= 0 && dataset->columns[twin].kind == CV_COLUMN_UNUSED) ||
        strlen(name) > CV_MAX_NAME_BYTES || !cv_is_utf8(name)) {
        return cv_error_finish(error, CALIBVAL_OK);
    }
    return add(dataset, &(offer){.column = {.name = name, .kind = CV_COLUMN_UNUSED}}, error);
}

int64_t calibval_dataset_row_count(const calibval_dataset *dataset)
{
    return dataset ? CV_MAX(dataset->rows, 0) : 0;
}

int32_t cv_dataset_column_count(const calibval_dataset *dataset)
{
    return dataset->names.count;
}

const cv_column *cv_dataset_column(const calibval_dataset *dataset, int32_t index)
{
    return &dataset->columns[index];
}

/* The first two columns that `name` could mean. An exact match stands alone. */
static void match(const calibval_dataset *dataset, const char *name, const cv_column *found[2])
{
    int32_t exact = cv_dictionary_find(&dataset->names, name);
    found[0] = exact >= 0 ? &dataset->columns[exact] : NULL;
    found[1] = NULL;
    for (int32_t i = 0; exact < 0 && i < dataset->names.count && !found[1]; i++) {
        if (cv_same_word(dataset->columns[i].name, name)) {
            found[found[0] != NULL] = &dataset->columns[i];
        }
    }
}

const cv_column *cv_dataset_lookup(const calibval_dataset *dataset, const char *name)
{
    const cv_column *found[2];
    match(dataset, name, found);
    return found[0] && !found[1] && found[0]->kind != CV_COLUMN_UNUSED ? found[0] : NULL;
}

calibval_status cv_dataset_find(const calibval_dataset *dataset, const char *name,
                                const cv_column **column, calibval_error *error)
{
    const cv_column *found[2];
    match(dataset, name, found);
    if (found[1]) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "column \"%s\" could be \"%s\" or \"%s\"; name it in its own letter case",
                       name, found[0]->name, found[1]->name);
    }
    if (!found[0]) {
        cv_suggestion nearest = {.wanted = name};
        for (int32_t i = 0; i < dataset->names.count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each name has its column */
            cv_suggestion_offer(&nearest, dataset->columns[i].name);
        }
        return CV_FAIL(error, CALIBVAL_BAD_DATA, "the data have no column \"%s\"%s", name,
                       cv_suggestion_text(&nearest));
    }
    if (found[0]->kind == CV_COLUMN_UNUSED) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "column \"%s\" was added without its values; add it as numbers or text",
                       found[0]->name);
    }
    *column = found[0];
    return CALIBVAL_OK;
}
