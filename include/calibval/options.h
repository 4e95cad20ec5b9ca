/* The library's lists of options and measures, for hosts that derive flags, keyword arguments or
 * help from them. All text is static. An index out of range gives NULL, -1 or NaN. */
#ifndef CALIBVAL_OPTIONS_H
#define CALIBVAL_OPTIONS_H

#include <calibval/status.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CALIBVAL_OPTION_TEXT = 0,
    CALIBVAL_OPTION_CHOICE = 1, /* one of calibval_option_choices */
    CALIBVAL_OPTION_INTEGER = 2,
    CALIBVAL_OPTION_NUMBER = 3,
    CALIBVAL_OPTION_FLAG = 4,    /* true or false */
    CALIBVAL_OPTION_TEXTS = 5,   /* a list */
    CALIBVAL_OPTION_NUMBERS = 6, /* a list */
    CALIBVAL_OPTION_DATASET = 7
};

int32_t calibval_option_count(void);

/* The index of the option called `name`. An unknown name fails with the nearest known one. */
calibval_status calibval_option_find(const char *name, int32_t *option, calibval_error *error);

const char *calibval_option_name(int32_t option);
int32_t calibval_option_kind(int32_t option);

/* 1 if the option's text names columns of the dataset, else 0. */
int32_t calibval_option_names_columns(int32_t option);

/* The default as text, or NULL where there is none or it depends on the job. */
const char *calibval_option_default(int32_t option);

/* A choice's words, separated by commas. NULL for other kinds. */
const char *calibval_option_choices(int32_t option);

/* The closed range of a numeric option. NaN for other kinds. */
double calibval_option_minimum(int32_t option);
double calibval_option_maximum(int32_t option);

const char *calibval_option_help(int32_t option);

/* 1 if `command` reads the option, else 0. The commands are external, internal, fit, predict,
 * update, monitor, pool, sample-size, publish, split and report. */
int32_t calibval_option_applies(int32_t option, const char *command);

int32_t calibval_measure_count(void);
const char *calibval_measure_name(int32_t measure);

/* overall, calibration or discrimination. */
const char *calibval_measure_module(int32_t measure);

const char *calibval_measure_help(int32_t measure);

/* The value under perfect calibration, which the p-value tests. NaN if there is none. */
double calibval_measure_ideal(int32_t measure);

/* 1 if less is better and 0 is the least, else 0. */
int32_t calibval_measure_is_loss(int32_t measure);

/* 1 if the measure exists for `type`: binary, continuous, survival or competing. Else 0. */
int32_t calibval_measure_applies(int32_t measure, const char *type);

#ifdef __cplusplus
}
#endif

#endif
