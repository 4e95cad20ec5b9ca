/* The table behind the options. */
#ifndef CV_BASE_OPTION_LIST_H
#define CV_BASE_OPTION_LIST_H

#include "base/options.h"

typedef struct cv_option_info {
    const char *name;
    int32_t kind;
    bool names_columns;
    unsigned commands;
    const char *preset;
    double minimum;
    double maximum;
    const char *words;
    const char *help;
    size_t offset; /* of the field in cv_options */
    size_t size;
} cv_option_info;

const cv_option_info *cv_option_describe(cv_option_id option);

static inline void *cv_option_field(const cv_options *options, cv_option_id option)
{
    return (char *)options + cv_option_describe(option)->offset;
}

#endif
