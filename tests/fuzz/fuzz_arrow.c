/* Two lines give the formats of a column and of its dictionary, and the rest its buffers. The
 * interface carries no sizes, so buffers are as long as a truthful producer's would be. */
#include "data/arrow_cells.h"
#include "fuzz/fuzz.h"

enum { MOST_ROWS = 32, BYTES = 4096, TEXT_BYTES = 256 };

typedef struct source {
    struct ArrowSchema fields[2];
    struct ArrowSchema *field;
    struct ArrowArray arrays[2];
    struct ArrowArray *child;
    const void *buffers[2][4];
    int64_t values[2][BYTES / 8];
    int64_t text_bytes;
    int batches;
} source;

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    source *self = stream->private_data;
    *out = (struct ArrowSchema){"+s", .n_children = 1, .children = &self->field,
                                .release = release_schema};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    source *self = stream->private_data;
    *out = (struct ArrowArray){.length = self->child->length,
                               .n_children = 1,
                               .children = &self->child,
                               .release = self->batches-- > 0 ? release_array : NULL};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return NULL;
}

/* Offsets keep their signs and their disorder, but stay within the text. */
static void bound_offsets(cv_arrow_type type, int64_t *values)
{
    for (int i = 0; type.layout == CV_ARROW_TEXT && i < BYTES / type.width; i++) {
        int32_t narrow;
        if (type.width == 4) {
            memcpy(&narrow, (char *)values + 4 * i, 4);
            narrow %= TEXT_BYTES;
            memcpy((char *)values + 4 * i, &narrow, 4);
        } else {
            values[i] %= TEXT_BYTES;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = as_text(bytes, length);
    char *rest = text;
    const char *formats[2] = {strsep(&rest, "\n")};
    formats[1] = strsep(&rest, "\n");
    uint8_t data[2 * TEXT_BYTES + 8] = {0};
    source self = {.field = self.fields, .child = self.arrays, .text_bytes = TEXT_BYTES};
    if (rest) {
        size_t left = length - (size_t)(rest - text);
        memcpy(data, rest, left < sizeof data ? left : sizeof data);
    }
    self.batches = data[0] % 3;
    for (int k = 0; k < 2 && formats[k]; k++) {
        cv_arrow_type type = cv_arrow_parse_type(formats[k]);
        memcpy(self.values[k], data + 8 + k * TEXT_BYTES, TEXT_BYTES);
        bound_offsets(type, self.values[k]);
        const void *buffers[] = {data[1] >> k & 1 ? data + 8 : NULL, self.values[k], data + 8,
                                 &self.text_bytes};
        memcpy(self.buffers[k], buffers, sizeof buffers);
        self.fields[k] = (struct ArrowSchema){formats[k], "x"};
        self.arrays[k] = (struct ArrowArray){(int8_t)data[2 + k] % MOST_ROWS, (int8_t)data[1] / 4,
                                             (int8_t)data[4 + k] % MOST_ROWS, data[6 + k] % 5,
                                             .buffers = self.buffers[k]};
    }
    if (formats[1] && formats[1][0]) {
        self.fields[0].dictionary = &self.fields[1];
        self.arrays[0].dictionary = data[0] < 250 ? &self.arrays[1] : NULL;
    }
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream, &self};
    calibval_dataset *dataset;
    calibval_status status = calibval_dataset_read_arrow(&stream, NULL, NULL, &dataset, NULL);
    PROMISE(!stream.release && (status == CALIBVAL_OK) == (dataset != NULL));
    calibval_dataset_free(dataset);
    free(text);
    return 0;
}
