/* The names that an SPSS, Stata or SAS file gives to numeric codes. */
#ifndef CLI_INPUT_VALUE_LABELS_H
#define CLI_INPUT_VALUE_LABELS_H

#include "input/column.h"

typedef struct value_label {
    char *set;
    double code;
    char *text;
} value_label;

/* Zeroed, it is empty. */
typedef struct value_labels {
    value_label *items;
    size_t count;
    bool sorted;
} value_labels;

void value_labels_add(value_labels *self, const char *set, double code, span text);
void value_labels_free(value_labels *self);

/* Turns a column of codes into categories, where its role and the labels of `set` call for that.
 * An outcome keeps its codes, bar yes and no; if the reading's event is one of its labels,
 * `*event_code` becomes that label's code, which the caller frees. */
void value_labels_apply(value_labels *self, const char *set, column *codes, const reading *how,
                        char **event_code);

#endif
