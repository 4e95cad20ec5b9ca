/* What a page may show of a result. The report reads nothing but this copy. */
#ifndef CV_REPORT_HTML_DISCLOSURE_H
#define CV_REPORT_HTML_DISCLOSURE_H

#include "report/rows.h"

typedef struct cv_disclosure {
    calibval_result *result; /* the caller frees it, even after a failure */
    bool too_small;          /* so the copy has the options and the flow of rows alone */
    bool merged_groups;
    int64_t hidden_parts; /* subgroups, sites, windows and folds */
} cv_disclosure;

/* Copies the tables that the report knows, none of which has a row per patient, so that no count
 * from 1 to `minimum` - 1 can be read off. The tables `rows` and `missing` get the text column
 * `shown` in place of their counts. */
calibval_status cv_disclose(cv_scratch *scratch, const calibval_result *result, double minimum,
                            cv_disclosure *safe);

#endif
