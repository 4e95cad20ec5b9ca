/* What the text in a cell stands for, and how a cell is shown. */
#ifndef CV_DATA_VALUES_H
#define CV_DATA_VALUES_H

#include "data/dataset.h"

/* 1 for yes and true, 0 for no and false, in any letter case; else NaN. */
double cv_truth_value(const char *text);

/* That, or the number that the text spells; else NaN. */
double cv_text_value(const char *text);

/* A number as a level's name, or a date as 2024-02-29 with its time of day if it has one. */
typedef struct cv_label {
    char text[40];
} cv_label;
cv_label cv_value_label(cv_column_kind kind, double value);

#endif
