/* Picking and grouping the rows of a table. */
#ifndef CV_REPORT_ROWS_H
#define CV_REPORT_ROWS_H

#include <string.h>

#include "base/result.h"
#include "base/text.h"

/* Zeroed, it has no rows. */
typedef struct cv_rows {
    const calibval_table *table;
    const int64_t *numbers; /* NULL for the first `count` rows */
    int64_t count;
} cv_rows;

typedef struct cv_groups {
    cv_rows *items; /* in order of first appearance */
    int64_t count;
} cv_groups;

/* Equality in which NULL equals only NULL. */
static inline bool cv_text_is(const char *text, const char *wanted)
{
    return text && wanted ? strcmp(text, wanted) == 0 : text == wanted;
}

/* Whether `name` is one of `names`, which spaces separate. */
bool cv_name_among(const char *name, const char *names);

/* Every row of the table `name`; none if the result lacks it. */
cv_rows cv_rows_of(const calibval_result *result, const char *name);

static inline int64_t cv_rows_at(cv_rows rows, int64_t i)
{
    return rows.numbers ? rows.numbers[i] : i;
}

/* NaN or NULL where the row, the column or the value is absent. */
double cv_rows_number(cv_rows rows, const char *column, int64_t i);
const char *cv_rows_text(cv_rows rows, const char *column, int64_t i);

/* Whether any of the rows has a value in `column`. */
bool cv_rows_have(cv_rows rows, const char *column);

/* The first of the rows whose `column` is `text`, or -1. */
int64_t cv_rows_find(cv_rows rows, const char *column, const char *text);

/* Whether two rows, perhaps of different tables, agree in those of the columns `keys` that both
 * tables have. Spaces separate the keys. */
bool cv_rows_agree(cv_rows a, int64_t i, cv_rows b, int64_t j, const char *keys);

/* Memory for one call. A failure sticks, and the functions below then give no rows. */
typedef struct cv_scratch {
    cv_arena arena;
    bool failed;
} cv_scratch;

/* Zeroed elements, or NULL. */
void *cv_scratch_allocate(cv_scratch *scratch, int64_t count, size_t size);

/* Never NULL. */
const char *cv_scratch_format(cv_scratch *scratch, const char *format, ...) CV_PRINTF(2);

/* The rows whose text `column` is one of `names`. */
cv_rows cv_rows_where(cv_scratch *scratch, cv_rows rows, const char *column, const char *names);

/* The rows that agree with row `j` of `other`. */
cv_rows cv_rows_like(cv_scratch *scratch, cv_rows rows, cv_rows other, int64_t j, const char *keys);

/* Groups rows that agree in `keys`. */
cv_groups cv_rows_group(cv_scratch *scratch, cv_rows rows, const char *keys);

#endif
