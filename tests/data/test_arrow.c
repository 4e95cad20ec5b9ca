/* Streams made by hand from the Arrow specification. tests/python reads those of real producers. */
#include "support/check.h"

#include "data/dataset.h"

/* One column called x, in one or two batches. */
typedef struct source {
    const char *format;
    const char *dictionary_format;
    struct ArrowArray arrays[2];
    int batches;
    int64_t batch_offset;
    bool fails; /* after its batches */

    struct ArrowSchema fields[2];
    struct ArrowSchema *field;
    struct ArrowArray *children[2];
    int given;
    int unreleased;
} source;

static void release_schema(struct ArrowSchema *schema)
{
    ((source *)schema->private_data)->unreleased--;
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    ((source *)array->private_data)->unreleased--;
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    ((source *)stream->private_data)->unreleased--;
    stream->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    source *self = stream->private_data;
    self->fields[1] = (struct ArrowSchema){self->dictionary_format};
    self->fields[0] = (struct ArrowSchema){
        self->format, "x", .dictionary = self->dictionary_format ? &self->fields[1] : NULL};
    self->field = self->fields;
    *out = (struct ArrowSchema){"+s", .n_children = 1, .children = &self->field,
                                .release = release_schema, .private_data = self};
    self->unreleased++;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    source *self = stream->private_data;
    if (self->given == self->batches) {
        out->release = NULL;
        return self->fails;
    }
    struct ArrowArray **child = &self->children[self->given];
    *child = &self->arrays[self->given++];
    *out = (struct ArrowArray){.length = (*child)->length - self->batch_offset,
                               .offset = self->batch_offset,
                               .n_children = 1,
                               .children = child,
                               .release = release_array,
                               .private_data = self};
    self->unreleased++;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return "the disk is gone";
}

static int32_t want(void *context, const char *name)
{
    return strcmp(context, name) == 0;
}

static calibval_status read_source(source *self, char *wanted, calibval_dataset **dataset)
{
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream, self};
    self->given = 0;
    self->unreleased = 1;
    calibval_status status =
        calibval_dataset_read_arrow(&stream, wanted ? want : NULL, wanted, dataset, &test_error);
    assert_null(stream.release);
    assert_true(status == CALIBVAL_OK || (!*dataset && self->unreleased == 0));
    return status;
}

#define ARRAY(rows, start, ...)                                                                    \
    {                                                                                              \
        .length = (rows), .null_count = -1, .offset = (start),                                     \
        .n_buffers = CV_LENGTH(((const void *[]){__VA_ARGS__})), .buffers = (const void *[])       \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static void expect_numbers(source self, cv_column_kind kind, int64_t rows, const double *numbers)
{
    calibval_dataset *dataset;
    assert_ok(read_source(&self, NULL, &dataset));
    const cv_column *column = cv_dataset_lookup(dataset, "x");
    assert_int_equal(calibval_dataset_row_count(dataset), rows);
    assert_int_equal(column->kind, kind);
    for (int64_t i = 0; i < rows; i++) {
        assert_close(column->numbers[i], numbers[i], 0);
    }
    calibval_dataset_free(dataset);
    assert_int_equal(self.unreleased, 0);
}

static void expect_texts(source self, int64_t rows, const char *const *texts)
{
    calibval_dataset *dataset;
    assert_ok(read_source(&self, NULL, &dataset));
    assert_int_equal(self.unreleased, 0);
    const cv_column *column = cv_dataset_lookup(dataset, "x");
    assert_int_equal(calibval_dataset_row_count(dataset), rows);
    assert_int_equal(column->kind, CV_COLUMN_CATEGORIES);
    for (int64_t i = 0; i < rows; i++) {
        assert_string_equal(column->codes[i] < 0 ? "null" : column->levels[column->codes[i]],
                            texts[i]);
    }
    calibval_dataset_free(dataset);
}

static void borrows_doubles_until_the_dataset_is_freed(void **state)
{
    (void)state;
    double values[] = {1, 2, 3, 4};
    source self = {"g", .arrays = {ARRAY(3, 1, NULL, values)}, .batches = 1, .batch_offset = 1};
    calibval_dataset *dataset;
    assert_ok(read_source(&self, NULL, &dataset));
    assert_ptr_equal(cv_dataset_lookup(dataset, "x")->numbers, values + 2);
    assert_int_equal(calibval_dataset_row_count(dataset), 2);
    assert_int_equal(self.unreleased, 1);
    calibval_dataset_free(dataset);
    assert_int_equal(self.unreleased, 0);
}

static void reads_nulls_offsets_and_batches(void **state)
{
    (void)state;
    double doubles[] = {1, 2, 3, 4};
    uint8_t valid[] = {0x0B};
    expect_numbers((source){"g",
                            .arrays = {ARRAY(3, 1, valid, doubles), ARRAY(2, 0, NULL, doubles)},
                            .batches = 2},
                   CV_COLUMN_NUMBERS, 5, (double[]){2, NAN, 4, 1, 2});
    uint8_t bits[] = {0x80, 0x02};
    expect_numbers(
        (source){"b", .arrays = {ARRAY(4, 6, NULL, bits)}, .batches = 1, .batch_offset = 1},
        CV_COLUMN_NUMBERS, 3, (double[]){1, 0, 1});
    expect_numbers((source){"g"}, CV_COLUMN_NUMBERS, 0, doubles);
}

static void reads_each_type_of_number(void **state)
{
    (void)state;
    static const struct {
        const char *format;
        int64_t bytes[2];
        cv_column_kind kind;
        double value;
    } cases[] = {
        {"c", {255}, CV_COLUMN_NUMBERS, -1},
        {"C", {255}, CV_COLUMN_NUMBERS, 255},
        {"s", {65535}, CV_COLUMN_NUMBERS, -1},
        {"I", {-1}, CV_COLUMN_NUMBERS, 4294967295},
        {"f", {0x3FC00000}, CV_COLUMN_NUMBERS, 1.5},
        {"d:9,2", {-1234, -1}, CV_COLUMN_NUMBERS, -12.34},
        {"d:9,1,32", {3}, CV_COLUMN_NUMBERS, 0.3},
        {"tDm", {129600000}, CV_COLUMN_NUMBERS, 1.5},
        {"tdD", {-3}, CV_COLUMN_DATES, -3},
        {"tdm", {172800000}, CV_COLUMN_DATES, 2},
        {"tsn:", {43200000000000}, CV_COLUMN_DATES, 0.5},
        {"tss:UTC", {86400}, CV_COLUMN_DATES, 1},
        {"tsm:-04:30", {86400000}, CV_COLUMN_DATES, 0.8125},
    };
    for (int i = 0; i < CV_LENGTH(cases); i++) {
        expect_numbers(
            (source){cases[i].format, .arrays = {ARRAY(1, 0, NULL, cases[i].bytes)}, .batches = 1},
            cases[i].kind, 1, &cases[i].value);
    }
}

static void keeps_every_digit_of_long_identifiers(void **state)
{
    (void)state;
    int64_t words[] = {1, -1, INT64_MIN, INT64_MAX};
    expect_texts((source){"l", .arrays = {ARRAY(3, 0, NULL, words)}, .batches = 1}, 3,
                 (const char *[]){"1", "-1", "-9223372036854775808"});
    expect_texts((source){"L", .arrays = {ARRAY(1, 1, NULL, words)}, .batches = 1}, 1,
                 (const char *[]){"18446744073709551615"});
    expect_texts(
        (source){"d:38,0", .arrays = {ARRAY(2, 0, NULL, words)}, .batches = 1}, 2,
        (const char *[]){"-18446744073709551615", "170141183460469231722463931679029329920"});
}

static void reads_text_and_a_dictionary_per_batch(void **state)
{
    (void)state;
    int32_t offsets[] = {0, 3, 3, 7, 10};
    uint8_t valid[] = {0x07};
    struct ArrowArray first = ARRAY(4, 0, valid, offsets, "lowhighbad");
    struct ArrowArray second = ARRAY(2, 2, NULL, offsets, "lowhighmid");
    expect_texts((source){"u", .arrays = {first, second}, .batches = 2}, 6,
                 (const char *[]){"low", "", "high", "null", "high", "mid"});
    int8_t codes[] = {0, 1, 3, 99};
    source encoded = {"c", "u", {ARRAY(4, 0, valid, codes), ARRAY(2, 0, NULL, codes)}, 2};
    encoded.arrays[0].dictionary = &first;
    encoded.arrays[1].dictionary = &second;
    expect_texts(encoded, 6, (const char *[]){"low", "", "null", "null", "high", "mid"});
    calibval_dataset *dataset;
    encoded.arrays[1].length = 3;
    assert_refused(read_source(&encoded, NULL, &dataset), CALIBVAL_BAD_ARGUMENT,
                   "malformed in \"x\"");
}

static void refuses_what_it_cannot_read_only_if_wanted(void **state)
{
    (void)state;
    int64_t values[] = {1};
    calibval_dataset *dataset;
    source zoned = {"tss:Asia/Tokyo", .arrays = {ARRAY(1, 0, NULL, values)}, .batches = 1};
    assert_refused(read_source(&zoned, "x", &dataset), CALIBVAL_BAD_DATA, "no named time zone");
    assert_ok(read_source(&zoned, "y", &dataset));
    assert_null(cv_dataset_lookup(dataset, "x"));
    calibval_dataset_free(dataset);
    source failing = {"l", .arrays = {ARRAY(1, 0, NULL, values)}, .batches = 1, .fails = true};
    assert_refused(read_source(&failing, NULL, &dataset), CALIBVAL_IO_ERROR, "the disk is gone");
    source huge = {"l", .arrays = {ARRAY(INT64_MAX, 0, NULL, values)}, .batches = 1};
    assert_refused(read_source(&huge, NULL, &dataset), CALIBVAL_OVER_LIMIT, "more rows");
    source hollow = {"l", .arrays = {ARRAY(1, 0, NULL, NULL)}, .batches = 1};
    assert_refused(read_source(&hollow, NULL, &dataset), CALIBVAL_BAD_ARGUMENT, "malformed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(borrows_doubles_until_the_dataset_is_freed),
        cmocka_unit_test(reads_nulls_offsets_and_batches),
        cmocka_unit_test(reads_each_type_of_number),
        cmocka_unit_test(keeps_every_digit_of_long_identifiers),
        cmocka_unit_test(reads_text_and_a_dictionary_per_batch),
        cmocka_unit_test(refuses_what_it_cannot_read_only_if_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
