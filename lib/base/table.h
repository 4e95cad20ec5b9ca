/* The insides of a table, which result.c and table.c share. */
#ifndef CV_BASE_TABLE_H
#define CV_BASE_TABLE_H

#include "base/memory.h"
#include "base/result.h"

/* What the tables of one result share. */
typedef struct cv_store {
    cv_arena arena;
    bool failed;
} cv_store;

typedef struct cv_table_column {
    const char *name;
    int32_t kind;
    double *numbers;
    const char **texts;
} cv_table_column;

struct calibval_table {
    cv_store *store;
    const char *name;
    cv_table_column *columns;
    int32_t column_count;
    int32_t expected; /* the column after the one last set, which is usually the next */
    int64_t row_count;
    int64_t capacity;
};

/* These two mark the store as failed when they return NULL. */
const char *cv_store_text(cv_store *store, const char *text);

/* Makes room for one element after `count`, doubling the array when it is full. */
void *cv_store_grow(cv_store *store, void *array, int64_t count, size_t size);

void cv_table_clear(calibval_table *table);

#endif
