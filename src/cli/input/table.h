/* Reads a table from memory: delimited text, or an SPSS, Stata or SAS file. */
#ifndef CLI_INPUT_TABLE_H
#define CLI_INPUT_TABLE_H

#include <calibval/dataset.h>

#include "input/column.h"

typedef struct table {
    calibval_dataset *dataset; /* borrows from `columns` */
    column *columns;
    int column_count;
    char *event_code; /* the code that the reading's event stands for, if that is a value label */
} table;

/* Keeps no pointer into `bytes`. The caller frees `self`, even after a failure. */
calibval_status table_read(table *self, const char *bytes, size_t length, const reading *how,
                           calibval_error *error);
void table_free(table *self);

/* For the readers of each format, which fill in the columns. */
column *table_add_column(table *self, span name, const reading *how);
calibval_status read_delimited(table *self, span bytes, const reading *how, calibval_error *error);
bool is_labelled_file(span bytes);
calibval_status read_labelled(table *self, span bytes, const reading *how, calibval_error *error);

#endif
