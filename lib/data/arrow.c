/* A dataset from an Arrow stream of record batches. */
#include <math.h>
#include <string.h>

#include "data/arrow_cells.h"
#include "data/dictionary.h"

typedef struct import {
    cv_work work;
    struct ArrowArrayStream *stream;
    struct ArrowSchema schema;
    struct ArrowArray *chunks;
    int64_t chunk_count;
    int64_t rows;
    calibval_dataset *dataset;
    bool borrowed; /* from the only chunk */
} import;

typedef struct field {
    int64_t index;
    const char *name;
    cv_arrow_type type;
    cv_arrow_type values; /* of the dictionary if there is one; else the same as `type` */
    bool encoded;
} field;

static calibval_status stream_failed(import *self)
{
    const char *why =
        self->stream->get_last_error ? self->stream->get_last_error(self->stream) : NULL;
    return CV_FAIL(self->work.error, CALIBVAL_IO_ERROR, "the Arrow stream failed: %s",
                   why ? why : "no reason is given");
}

static calibval_status malformed(import *self, const char *what)
{
    return CV_FAIL(self->work.error, CALIBVAL_BAD_ARGUMENT,
                   "the Arrow stream is malformed in \"%s\"", what);
}

static calibval_status read_chunks(import *self)
{
    if (self->stream->get_schema(self->stream, &self->schema) != 0) {
        self->schema.release = NULL;
        return stream_failed(self);
    }
    const struct ArrowSchema *schema = &self->schema;
    if (!schema->format || strcmp(schema->format, "+s") != 0 ||
        (schema->n_children > 0 && !schema->children)) {
        return CV_FAIL(self->work.error, CALIBVAL_BAD_DATA,
                       "the Arrow stream is not a table; give record batches with named columns");
    }
    for (;;) {
        if ((self->chunk_count & (self->chunk_count - 1)) == 0) {
            struct ArrowArray *chunks =
                cv_reallocate(self->chunks, 2 * self->chunk_count + 1, sizeof *chunks);
            if (!chunks) {
                return CALIBVAL_OUT_OF_MEMORY;
            }
            self->chunks = chunks;
        }
        struct ArrowArray *chunk = &self->chunks[self->chunk_count];
        *chunk = (struct ArrowArray){0};
        if (self->stream->get_next(self->stream, chunk) != 0) {
            return stream_failed(self);
        }
        if (!chunk->release) {
            return CALIBVAL_OK;
        }
        self->chunk_count++;
        if (chunk->length < 0 || chunk->offset < 0 || chunk->offset > INT32_MAX ||
            chunk->n_children != schema->n_children ||
            (chunk->n_children > 0 && !chunk->children)) {
            return malformed(self, "a record batch");
        }
        if (chunk->length > CV_MAX_ROWS - self->rows) {
            return CV_FAIL(self->work.error, CALIBVAL_OVER_LIMIT,
                           "the Arrow stream has more rows than the limit of %d", CV_MAX_ROWS);
        }
        self->rows += chunk->length;
    }
}

static bool is_aligned_doubles(const field *column, const struct ArrowArray *array)
{
    return column->type.layout == CV_ARROW_FLOAT && column->type.width == 8 && array->length > 0 &&
           (array->null_count == 0 || !array->buffers[0]) &&
           (uintptr_t)array->buffers[1] % sizeof(double) == 0;
}

/* Gives NULL for whole numbers that doubles would run together: those are identifiers. */
static calibval_status read_numbers(import *self, const field *column, const double **numbers)
{
    double *out = NULL;
    bool may_round = cv_arrow_is_long(column->type);
    for (int64_t c = 0, row = 0; c < self->chunk_count; row += self->chunks[c++].length) {
        const struct ArrowArray *chunk = &self->chunks[c];
        const struct ArrowArray *array = chunk->children[column->index];
        bool no_null_rows =
            chunk->null_count == 0 || chunk->n_buffers < 1 || !chunk->buffers || !chunk->buffers[0];
        const double *plain =
            no_null_rows && is_aligned_doubles(column, array)
                ? (const double *)array->buffers[1] + array->offset + chunk->offset
                : NULL;
        if (plain && self->chunk_count == 1) {
            self->borrowed = true;
            *numbers = plain;
            return CALIBVAL_OK;
        }
        if (!out) {
            CV_NEW(cv_dataset_arena(self->dataset), out, self->rows);
        }
        if (plain) {
            memcpy(out + row, plain, chunk->length * sizeof *out);
        }
        for (int64_t i = 0; !plain && i < chunk->length; i++) {
            out[row + i] = cv_arrow_is_null(chunk, i)
                               ? NAN
                               : cv_arrow_number(column->type, array, chunk->offset + i);
            if (may_round && fabs(out[row + i]) >= 0x1p53) {
                *numbers = NULL;
                return CALIBVAL_OK;
            }
        }
    }
    static const double none[1];
    *numbers = out ? out : none;
    return CALIBVAL_OK;
}

/* The code of the text at `i` in `array`, or -1 for a null. */
static calibval_status encode(import *self, const field *column, const struct ArrowArray *array,
                              int64_t i, cv_dictionary *levels, int32_t *code)
{
    *code = -1;
    if (column->values.layout == CV_ARROW_NULL || cv_arrow_is_null(array, i) ||
        (column->values.layout == CV_ARROW_FLOAT &&
         isnan(cv_arrow_number(column->values, array, i)))) {
        return CALIBVAL_OK;
    }
    cv_label label;
    size_t length;
    const char *bytes = cv_arrow_text(column->values, array, i, &label, &length);
    if (!bytes || memchr(bytes, '\0', length)) {
        return malformed(self, column->name);
    }
    cv_arena *arena = &self->work.arena;
    cv_mark mark = cv_arena_mark(arena);
    const char *text = cv_arena_copy_text(arena, bytes, length);
    if (!text) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    *code = cv_dictionary_find(levels, text);
    if (*code < 0) {
        return cv_dictionary_add(levels, arena, text, code);
    }
    cv_arena_rewind(arena, mark);
    return CALIBVAL_OK;
}

static calibval_status encode_chunk(import *self, const field *column,
                                    const struct ArrowArray *chunk, cv_dictionary *levels,
                                    int32_t *codes)
{
    const struct ArrowArray *array = chunk->children[column->index];
    int32_t *known = NULL; /* per entry of the chunk's dictionary: its code plus 2, or 0 */
    if (column->encoded && array->dictionary->length <= 4 * chunk->length) {
        CV_NEW_ZEROED(&self->work.arena, known, array->dictionary->length);
    }
    for (int64_t i = 0; i < chunk->length; i++) {
        int64_t at = chunk->offset + i;
        codes[i] = -1;
        if (cv_arrow_is_null(chunk, i) || cv_arrow_is_null(array, at)) {
            continue;
        }
        if (!column->encoded) {
            CV_TRY(encode(self, column, array, at, levels, &codes[i]));
            continue;
        }
        double entry = cv_arrow_number(column->type, array, at);
        if (!(entry >= 0 && entry < (double)array->dictionary->length)) {
            return malformed(self, column->name);
        }
        if (known && known[(int64_t)entry]) {
            codes[i] = known[(int64_t)entry] - 2;
            continue;
        }
        CV_TRY(encode(self, column, array->dictionary, (int64_t)entry, levels, &codes[i]));
        if (known) {
            known[(int64_t)entry] = codes[i] + 2;
        }
    }
    return CALIBVAL_OK;
}

static calibval_status add_column(import *self, const field *column)
{
    calibval_error *error = self->work.error;
    for (int64_t c = 0; c < self->chunk_count; c++) {
        const struct ArrowArray *array = self->chunks[c].children[column->index];
        if (!cv_arrow_is_whole(column->type, array,
                               self->chunks[c].offset + self->chunks[c].length) ||
            (column->encoded && !cv_arrow_is_whole(column->values, array->dictionary, 0))) {
            return malformed(self, column->name);
        }
    }
    const double *numbers = NULL;
    if (!column->encoded && column->type.kind != CV_COLUMN_CATEGORIES) {
        CV_TRY(read_numbers(self, column, &numbers));
    }
    if (numbers) {
        return (column->type.kind == CV_COLUMN_DATES ? calibval_dataset_add_dates
                                                     : calibval_dataset_add_numbers)(
            self->dataset, column->name, numbers, self->rows, CALIBVAL_BORROW, error);
    }
    cv_dictionary levels = {0};
    int32_t *codes;
    CV_NEW(cv_dataset_arena(self->dataset), codes, self->rows);
    for (int64_t c = 0, row = 0; c < self->chunk_count; row += self->chunks[c++].length) {
        CV_TRY(encode_chunk(self, column, &self->chunks[c], &levels, codes + row));
    }
    return calibval_dataset_add_categories(self->dataset, column->name, codes, self->rows,
                                           CALIBVAL_BORROW, levels.texts, levels.count, error);
}

static calibval_status add_columns(import *self, calibval_column_filter wanted, void *context)
{
    for (int64_t index = 0; index < self->schema.n_children; index++) {
        const struct ArrowSchema *child = self->schema.children[index];
        if (!child || !child->format || (child->dictionary && !child->dictionary->format)) {
            return malformed(self, "the schema");
        }
        field column = {index, child->name ? child->name : "", cv_arrow_parse_type(child->format),
                        .encoded = child->dictionary != NULL};
        const char *format = column.encoded ? child->dictionary->format : child->format;
        column.values = cv_arrow_parse_type(format);
        bool usable = column.values.layout != CV_ARROW_UNKNOWN &&
                      (!column.encoded || column.type.layout == CV_ARROW_SIGNED ||
                       column.type.layout == CV_ARROW_UNSIGNED);
        if (wanted ? !wanted(context, column.name) : !usable) {
            CV_TRY(calibval_dataset_add_unused(self->dataset, column.name, self->work.error));
        } else if (!usable) {
            return CV_FAIL(
                self->work.error, CALIBVAL_BAD_DATA,
                "column \"%s\" has the Arrow type \"%s\"; cast it to %s", column.name, format,
                strncmp(format, "ts", 2) == 0 ? "dates, or to timestamps with no named time zone"
                                              : "numbers, text or dates");
        } else {
            cv_mark mark = cv_arena_mark(&self->work.arena);
            CV_TRY(add_column(self, &column));
            cv_arena_rewind(&self->work.arena, mark);
        }
    }
    return CALIBVAL_OK;
}

static void release_chunk(void *context)
{
    struct ArrowArray *chunk = context;
    chunk->release(chunk);
}

static calibval_status import_stream(import *self, calibval_column_filter wanted, void *context)
{
    CV_TRY(calibval_dataset_create(&self->dataset, self->work.error));
    CV_TRY(read_chunks(self));
    CV_TRY(add_columns(self, wanted, context));
    if (self->borrowed) {
        struct ArrowArray *kept;
        CV_NEW(cv_dataset_arena(self->dataset), kept, 1);
        *kept = self->chunks[--self->chunk_count];
        cv_dataset_on_free(self->dataset, release_chunk, kept);
    }
    return CALIBVAL_OK;
}

calibval_status calibval_dataset_read_arrow(struct ArrowArrayStream *stream,
                                            calibval_column_filter wanted, void *context,
                                            calibval_dataset **dataset, calibval_error *error)
{
    if (dataset) {
        *dataset = NULL;
    }
    if (!stream || !stream->release || !stream->get_schema || !stream->get_next) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "%s: stream is NULL or has been released",
                       __func__);
    }
import self = {.work = cv_work_start(error), .stream = stream };
    calibval_status status =
        dataset ? import_stream(&self, wanted, context)
                : CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "%s: dataset is NULL", __func__);
    if (status == CALIBVAL_OK) {
        *dataset = self.dataset;
    } else {
        calibval_dataset_free(self.dataset);
    }
    for (int64_t c = 0; c < self.chunk_count; c++) {
        release_chunk(&self.chunks[c]);
    }
    cv_free(self.chunks);
    if (self.schema.release) {
        self.schema.release(&self.schema);
    }
    stream->release(stream);
    return cv_work_finish(&self.work, status);
}
