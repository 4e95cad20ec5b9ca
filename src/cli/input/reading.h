/* How a table is to be read. Zeroed, it reads every column and works out the rest. */
#ifndef CLI_INPUT_READING_H
#define CLI_INPUT_READING_H

#include "support.h"

/* The stated limits. docs/files.md lists them. */
#define MAX_FILE_BYTES 64000000000LL
#define MAX_ROWS 2000000000
#define MAX_COLUMNS 100000
#define MAX_CELL_BYTES 1000 /* in a column that is used */

typedef enum column_role {
    ROLE_UNUSED,
    ROLE_ANY, /* numbers if every cell is one, and otherwise text */
    ROLE_NUMBER,
    ROLE_RISK, /* numbers, perhaps with a per cent sign */
    ROLE_DATE, /* dates or numbers */
    ROLE_OUTCOME,
    ROLE_TERM,       /* numbers, dates or categories, but no mixture */
    ROLE_MODEL_TERM, /* the same, where a saved model says which */
    ROLE_GROUP,      /* any cells; different ones stay different */
    ROLE_IDENTIFIER, /* text as it stands */
    ROLE_COUNT
} column_role;

typedef enum date_order { ORDER_UNKNOWN, ORDER_DMY, ORDER_MDY, ORDER_YMD } date_order;

/* What 12.5% means: nothing certain, 0.125, or 12.5. */
typedef enum percent_rule { PERCENT_REFUSED, PERCENT_DIVIDED, PERCENT_KEPT } percent_rule;

typedef struct reading {
    const char *encoding;
    char delimiter;
    char decimal;
    date_order date_order;
    text_list missing_codes;
    percent_rule risk_percent;
    const char *event;
    bool ignore_labels;
    int threads;
    const char *catalog; /* the bytes of a SAS catalog of value labels */
    size_t catalog_length;
    column_role (*find_role)(const void *context, const char *column);
    bool (*model_has_level)(const void *context, const char *column, const char *level);
    const void *context;
} reading;

static inline column_role reading_role(const reading *how, const char *column)
{
    return !*column         ? ROLE_UNUSED
           : how->find_role ? how->find_role(how->context, column)
                            : ROLE_ANY;
}

/* A run of bytes, not ended by a zero. */
typedef struct span {
    const char *text;
    size_t length;
} span;

#endif
