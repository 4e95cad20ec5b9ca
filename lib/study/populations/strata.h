/* The validation of each part of a population: subgroups, sites and windows of time. */
#ifndef CV_STUDY_POPULATIONS_STRATA_H
#define CV_STUDY_POPULATIONS_STRATA_H

#include "study/populations/population.h"

typedef struct cv_stratum {
    double patients;
    double shown_from; /* the least horizon with enough events; infinite if it is suppressed */
    double degrees;    /* as from cv_outcome_degrees */
    cv_values values;  /* NaN unless it was validated */
    calibval_result *result;
} cv_stratum;

typedef struct cv_strata {
    const cv_population *population;
    const cv_options *options;
    calibval_result *result; /* has the whole population's table `measures` */
    cv_partition partition;
    int32_t span; /* stratum k is the parts from k to k + span - 1 */

    const char *table;        /* for the measures */
    const char *curve_prefix; /* for the names of the other tables; NULL for none */
    bool assess_suppressed;   /* for their values, which no table shows */

    /* Notes call a stratum `kind` and its name. */
    const char *kind;
    const char *const *names;

    /* Sets the key columns of a table's last row. */
    void (*label)(const struct cv_strata *self, int32_t stratum, calibval_table *table);
    const void *context;

    /* Set by cv_strata_assess. Each stratum's measures have the rows of `layout`. */
    const calibval_table *layout;
    cv_stratum *strata;
    int32_t count;
} cv_strata;

/* Validates the strata on threads, and adds their rows to the result. One with fewer patients or
 * events than minimum_count gets empty rows with a status, and no curves. */
calibval_status cv_strata_assess(cv_work *work, cv_strata *self);

/* Whether a stratum may show this row of `table`, which has a horizon if there are several. */
bool cv_stratum_shows(const cv_stratum *stratum, const calibval_table *table, int64_t row);

/* Copies the columns model, horizon and measure of a row of the layout to a table's last row. */
void cv_strata_name_measure(const cv_strata *self, int64_t row, calibval_table *table);

#endif
