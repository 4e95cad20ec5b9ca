/* Datasets from Apache Arrow's C stream interface. The three structs are that interface's ABI,
 * under the guards that it asks every user to share. */
#ifndef CALIBVAL_ARROW_H
#define CALIBVAL_ARROW_H

#include <calibval/dataset.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/* Returns 1 if the column is wanted, else 0. */
typedef int32_t (*calibval_column_filter)(void *context, const char *name);

/* Makes a dataset from a stream of record batches, and releases the stream even on failure.
 *
 * Booleans, integers, floats and decimals become numbers; durations become days; text,
 * dictionaries and integers past 2^53 become categories. Dates and timestamps become dates, by
 * their own clock; a time zone must be UTC or an offset such as +07:30.
 * Doubles with no nulls in a stream of one batch are borrowed until the dataset is freed.
 *
 * A column that `wanted` declines is not converted. If `wanted` is NULL, every column is
 * converted whose type allows it. */
calibval_status calibval_dataset_read_arrow(struct ArrowArrayStream *stream,
                                            calibval_column_filter wanted, void *context,
                                            calibval_dataset **dataset, calibval_error *error);

#ifdef __cplusplus
}
#endif

#endif
