#include "study/populations/sites.h"

#include <math.h>

#include "study/pool.h"
#include "study/populations/differences.h"
#include "study/populations/strata.h"

static void label_site(const cv_strata *self, int32_t stratum, calibval_table *table)
{
    cv_table_set_text(table, "site", self->names[stratum]);
}

/* Suppressed sites are pooled too: to leave out those with few events would bias O/E upwards. */
static calibval_status pool_all(cv_work *work, const cv_strata *sites, calibval_result *scratch)
{
    calibval_table *table = cv_result_table(scratch, "sites");
    for (int32_t site = 0; site < sites->count; site++) {
        const cv_values *values = &sites->strata[site].values;
        const cv_value *pooled = values->items + sites->population->imputations * values->rows;
        for (int64_t row = 0; row < values->rows; row++) {
            cv_table_add_row(table);
            cv_strata_name_measure(sites, row, table);
            cv_table_set_number(table, "estimate", pooled[row].estimate);
            cv_table_set_number(table, "se", pooled[row].se);
        }
    }
    CV_TRY(cv_result_status(scratch));
    return cv_pool_sites(work, table, sites->options, sites->result);
}

calibval_status cv_sites_assess(cv_work *work, const cv_population *population,
                                const cv_options *options, calibval_result *result)
{
    const cv_outcome *outcome = &population->scored.cohort.outcome;
    cv_factor factor;
    CV_TRY(cv_population_factor(work, population, options->site, &factor));
    cv_strata sites = {population,
                       options,
                       result,
                       .span = 1,
                       .table = "sites",
                       .assess_suppressed = true,
                       .kind = "site",
                       .names = factor.levels,
                       .label = label_site};
    CV_TRY(cv_partition_create(work, factor.codes, outcome->rows, factor.level_count,
                               &sites.partition));
    CV_TRY(cv_strata_assess(work, &sites));

    int32_t shown = 0;
    for (int32_t site = 0; site < sites.count; site++) {
        shown += sites.strata[site].shown_from < INFINITY;
    }
    if (shown < sites.count) {
        cv_result_add_note(result, "Suppressed sites are pooled with the others, since leaving out "
                                   "the sites with few events would bias the pooled values.");
    }
    bool span;
    CV_TRY(cv_clusters_span(work, outcome, factor.codes, &span));
    if (span) {
        cv_result_add_note(result, "Some clusters span sites, but pooling takes the sites as "
                                   "independent.");
    }
    calibval_result *scratch;
    CV_TRY(cv_result_create(&scratch));
    calibval_status status = pool_all(work, &sites, scratch);
    calibval_result_free(scratch);
    return status;
}
