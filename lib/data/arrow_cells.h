/* Single values of Arrow arrays, in the types that a column can have. */
#ifndef CV_DATA_ARROW_CELLS_H
#define CV_DATA_ARROW_CELLS_H

#include <calibval/arrow.h>

#include "data/values.h"

typedef enum cv_arrow_layout {
    CV_ARROW_UNKNOWN,
    CV_ARROW_NULL,
    CV_ARROW_BOOLEAN,
    CV_ARROW_SIGNED,
    CV_ARROW_UNSIGNED,
    CV_ARROW_FLOAT,
    CV_ARROW_TEXT,
    CV_ARROW_TEXT_VIEW
} cv_arrow_layout;

typedef struct cv_arrow_type {
    cv_arrow_layout layout;
    int width;      /* bytes per value or offset */
    double divisor; /* to days for dates and durations; a power of ten for decimals; else 1 */
    cv_column_kind kind;
    double shift; /* from UTC to a timestamp's own clock, in its units */
} cv_arrow_type;

cv_arrow_type cv_arrow_parse_type(const char *format);

/* Whether the type has whole numbers that a double may not hold. */
static inline bool cv_arrow_is_long(cv_arrow_type type)
{
    return (type.layout == CV_ARROW_SIGNED || type.layout == CV_ARROW_UNSIGNED) &&
           type.width >= 8 && type.divisor == 1;
}

/* Whether the array has the buffers of its type, and at least `length` values. */
bool cv_arrow_is_whole(cv_arrow_type type, const struct ArrowArray *array, int64_t length);

/* These take a position that does not yet include the array's offset. */
bool cv_arrow_is_null(const struct ArrowArray *array, int64_t i);
double cv_arrow_number(cv_arrow_type type, const struct ArrowArray *array, int64_t i);

/* The text of a value of any type, which does not end in a NUL. Numbers go into `label`. NULL if
 * the offsets cannot be right. */
const char *cv_arrow_text(cv_arrow_type type, const struct ArrowArray *array, int64_t i,
                          cv_label *label, size_t *length);

#endif
