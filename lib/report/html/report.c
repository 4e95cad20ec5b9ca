/* The five steps of a validation study (Riley and others, BMJ 2024), in order. */
#include "report/html/report.h"

#include "report/html/sections.h"
#include "report/wording.h"

static const char *const steps[][2] = {{"summary", "Summary"},
                                       {"data", "1. The data"},
                                       {"predictions", "2. The predictions"},
                                       {"performance", "3. Performance"},
                                       {"utility", "4. Clinical utility"},
                                       {"reporting", "5. Reporting"}};

static void begin_step(cv_page *page, int32_t step)
{
    page->heading = NULL;
    cv_page_element(page, cv_scratch_format(page->scratch, "h2 id=\"%s\"", steps[step][0]),
                    steps[step][1]);
}

/* The table `name` of each analysis that has it. */
static void add_tables(cv_page *page, const char *name, const char *columns, const char *caption)
{
    for (int32_t i = 0; i < page->count; i++) {
        cv_rows rows = cv_rows_of(page->analyses[i].safe.result, name);
        if (cv_text_is(name, "decision_curve")) {
            rows = cv_main_thresholds(page->scratch, rows);
        } else if (cv_name_among(name, "comparison pooled")) {
            rows = cv_main_measures(page->scratch, rows);
        }
        cv_page_rows(page, &page->analyses[i], rows, columns, caption);
    }
}

static const char *count_cell(cv_page *page, const calibval_result *result, const char *key)
{
    cv_scratch *scratch = page->scratch;
    cv_rows flow = cv_rows_of(result, "rows");
    if (!cv_name_among(key, "n events")) {
        return cv_rows_text(flow, "shown", cv_rows_find(flow, "step", key));
    }
    cv_rows counts = cv_rows_where(scratch, cv_rows_of(result, "measures"), "measure", key);
    cv_groups horizons = cv_rows_group(scratch, counts, cv_text_is(key, "n") ? "" : "horizon");
    const char *cell = "";
    for (int64_t i = 0; i < horizons.count; i++) {
        cv_rows one = horizons.items[i];
        cell =
            cv_join(scratch, cell, "; ",
                    cv_join(scratch, cv_page_estimate(page, one, 0, 0), " by ",
                            horizons.count > 1 ? cv_cell_label(scratch, one, "horizon", 0) : ""));
    }
    return *cell ? cell : NULL;
}

static void add_counts(cv_page *page)
{
    static const char *const lines[][2] = {{"read", "Rows read"},
                                           {"zero_weight", "Left out: a weight of 0"},
                                           {"missing", "Left out: missing values"},
                                           {"reduced", "Left out: repeated scores"},
                                           {"used", "Rows analysed"},
                                           {"n", "Patients"},
                                           {"events", "Patients with the event"}};
    const char *cells[CV_MOST_REPORT_RESULTS + 1] = {"Count"};
    for (int32_t i = 0; i < page->count; i++) {
        cells[i + 1] = page->analyses[i].name;
    }
    cv_page_table_begin(page, "numbers", "The rows and patients analysed.");
    cv_page_headings(page, cells, page->count + 1);
    for (int32_t line = 0; line < CV_LENGTH(lines); line++) {
        bool any = false;
        cells[0] = lines[line][1];
        for (int32_t i = 0; i < page->count; i++) {
            cells[i + 1] = count_cell(page, page->analyses[i].safe.result, lines[line][0]);
            any |= cells[i + 1] != NULL;
        }
        if (any) {
            cv_page_row(page, cells, page->count + 1);
        }
    }
    cv_page_table_end(page);
}

static void add_missing(cv_page *page, const cv_analysis *analysis)
{
    cv_rows columns = cv_rows_of(analysis->safe.result, "missing");
    cv_page_table_begin(page, "numbers", cv_page_about(page, analysis, "Missing values."));
    cv_page_headings(page, (const char *[]){"Column", "Rows without a value"}, 2);
    for (int64_t i = 0; i < columns.count; i++) {
        cv_page_row(
            page,
            (const char *[]){cv_rows_text(columns, "column", i), cv_rows_text(columns, "shown", i)},
            2);
    }
    cv_page_table_end(page);
}

static void add_data(cv_page *page)
{
    const cv_options *options = page->options;
    const char *const about[][2] = {{"Participants.", options->about_participants},
                                    {"Predictors.", options->about_predictors},
                                    {"Outcome.", options->about_outcome}};
    for (int32_t i = 0; i < CV_LENGTH(about); i++) {
        if (about[i][1]) {
            cv_page_led_element(page, "p", about[i][0], about[i][1]);
        }
    }
    if (cv_page_has(page, "rows")) {
        add_counts(page);
    }
    for (int32_t i = 0; i < page->count; i++) {
        if (cv_rows_of(page->analyses[i].safe.result, "missing").count > 0) {
            add_missing(page, &page->analyses[i]);
        }
    }
    if (!cv_page_has(page, "missing")) {
        cv_page_element(page, "p",
                        cv_page_has(page, "rows") ? "No value in the columns used is missing."
                                                  : "No patients' rows were read.");
    }
    add_tables(page, "case_mix", "model horizon measure estimate lower status", "The case mix.");
    add_tables(page, "sample_size", NULL, "The sample size needed, by criterion.");
    if (options->minimum_count > 0) {
        cv_page_element(
            page, "p class=\"note\"",
            cv_scratch_format(
                page->scratch,
                "This page holds no patient's row. Counts below %lld are suppressed, and "
                "the bars of a histogram are widened until each holds that many.",
                (long long)options->minimum_count));
    }
}

/* Says so if nothing has been written since the page was `length` long. */
static void end_step(cv_page *page, size_t length, const char *otherwise)
{
    page->heading = NULL;
    if (page->out.length == length) {
        cv_page_element(page, "p", otherwise);
    }
}

static void add_predictions(cv_page *page)
{
    size_t length = page->out.length;
    cv_page_plots(page, "predictions linear_predictor instability");
    page->heading = "The model";
    add_tables(page, "update", NULL, "The ways of updating that were compared.");
    add_tables(page, "coefficients",
               "cause term estimate lower odds_ratio hazard_ratio ratio_lower p_value status",
               "The coefficients.");
    cv_page_plots(page, "selection");
    end_step(page, length, "These results do not describe the predictions.");
}

static void add_calibration(cv_page *page)
{
    bool merged = false;
    for (int32_t i = 0; i < page->count; i++) {
        merged |= page->analyses[i].safe.merged_groups;
    }
    cv_page_measures(
        page, "calibration",
        "Calibration. Ideally a slope or ratio is 1, and an intercept or calibration-in-the-large "
        "is 0. "
        "ICI, E50, E90 and Emax are the mean, median, 90th percentile and greatest distance "
        "of the smooth curve from the diagonal.");
    cv_page_plots(page, "calibration calibration_bars calibration_lines risk_groups");
    add_tables(page, "calibration_groups", "model horizon groups n events predicted observed lower",
               "Observed and predicted values in groups, from the lowest predictions.");
    if (merged) {
        cv_page_element(
            page, "p class=\"note\"",
            cv_scratch_format(
                page->scratch,
                "Neighbouring groups are merged where one would have fewer than %lld patients, "
                "or fewer with or without the event. Smooth curves and measures are not affected.",
                (long long)page->options->minimum_count));
    }
}

static void add_populations(cv_page *page)
{
    page->heading = "Subgroups";
    cv_page_parts(page, "subgroups", "by level", "Performance in subgroups");
    cv_page_plots(page, "subgroups subgroup_calibration subgroup_roc");
    page->heading = "Sites and studies";
    cv_page_parts(page, "sites", "site", "Performance at each site");
    add_tables(page, "pooled",
               "model horizon measure sites estimate lower prediction_lower tau2 i2 status",
               "Random-effects meta-analysis. The prediction interval is for a new site.");
    cv_page_plots(page, "sites");
    page->heading = "Folds";
    cv_page_plots(page, "folds");
    page->heading = "Over time";
    cv_page_parts(page, "windows", "window", "Performance in each window");
    cv_page_plots(page, "drift cusum");
    page->heading = NULL;
    for (int32_t i = 0; i < page->count; i++) {
        if (page->analyses[i].safe.hidden_parts > 0) {
            cv_page_element(
                page, "p class=\"note\"",
                cv_page_about(
                    page, &page->analyses[i],
                    "Some subgroups, sites, folds or windows are not shown, since they have "
                    "too few patients with or without the event."));
        }
    }
}

static void add_performance(cv_page *page)
{
    size_t length = page->out.length;
    page->heading = "Overall fit";
    cv_page_measures(page, "overall",
                     "Overall fit. Errors and losses are better when lower, and scaled scores and "
                     "R-squared when higher.");
    page->heading = "Calibration";
    add_calibration(page);
    page->heading = "Discrimination";
    cv_page_measures(page, "discrimination", "Discrimination. Higher is better.");
    cv_page_plots(page, "roc");
    page->heading = "Over the horizons";
    cv_page_plots(page, "horizons");
    page->heading = "Models compared";
    add_tables(page, "comparison", "model versus horizon measure estimate lower p_value status",
               "Differences between models in the same patients.");
    add_populations(page);
    end_step(page, length, "These results have no measures to show.");
}

static void add_utility(cv_page *page)
{
    size_t length = page->out.length;
    if (cv_page_has(page, "decision_curve")) {
        cv_page_element(
            page, "p",
            "Net benefit is the share of patients rightly treated, less the share treated "
            "needlessly "
            "weighted by the odds of the threshold. Judge it at the thresholds that are "
            "clinically sensible, chosen beforehand. A curve has a gap where so few would be "
            "treated that the value is suppressed.");
    }
    cv_page_plots(page, "decision_curve comparison_decision_curve subgroup_decision_curve");
    add_tables(page, "decision_curve",
               "model horizon threshold net_benefit net_benefit_lower net_benefit_all sensitivity "
               "specificity ppv npv status",
               "Treating the patients whose predicted risk is at or above a threshold.");
    end_step(page, length, "These results have no decision curve.");
}

static calibval_status add_reporting(cv_page *page, calibval_error *error)
{
    page->heading = "Methods";
    cv_page_methods(page);
    cv_page_options(page);
    page->heading = "TRIPOD+AI";
    cv_page_tripod(page);
    page->heading = "PROBAST";
    return cv_page_probast(page, error);
}

static const char *default_name(const calibval_result *result)
{
    static const char *const names[][2] = {{"internal", "Internal validation"},
                                           {"external", "External validation"},
                                           {"fit", "Development"},
                                           {"update", "Update"},
                                           {"monitor", "Monitoring"},
                                           {"pool", "Meta-analysis"},
                                           {"sample-size", "Sample size"}};
    for (int32_t i = 0; i < CV_LENGTH(names); i++) {
        if (cv_option_is(result, "command", names[i][0])) {
            return names[i][1];
        }
    }
    return NULL;
}

static const char *analysis_name(cv_page *page, const calibval_result *const *results,
                                 int32_t index)
{
    if (page->options->result_names.count > 0) {
        return page->options->result_names.items[index];
    }
    const char *name = default_name(results[index]);
    int32_t alike = 0, place = 0;
    for (int32_t i = 0; i < page->count; i++) {
        alike += cv_text_is(default_name(results[i]), name);
        place = i == index ? alike : place;
    }
    return alike > 1 ? cv_scratch_format(page->scratch, "%s %d", name, place) : name;
}

static calibval_status check(const cv_options *options, const calibval_result *const *results,
                             int32_t count, calibval_error *error)
{
    if (count < 1 || count > CV_MOST_REPORT_RESULTS) {
        return CV_FAIL(error, count < 1 ? CALIBVAL_BAD_ARGUMENT : CALIBVAL_OVER_LIMIT,
                       "a report takes from 1 to %d results, not %d", CV_MOST_REPORT_RESULTS,
                       count);
    }
    if (options->result_names.count > 0 && options->result_names.count != count) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "option result_names has %d names, but the report has %d results",
                       options->result_names.count, count);
    }
    for (int32_t i = 0; i < count; i++) {
        CV_REQUIRE(error, results[i]);
        if (!default_name(results[i]) || cv_result_option(results[i], "part")) {
            return CV_FAIL(
                error, CALIBVAL_BAD_DATA,
                "result %d has nothing to report: it holds predictions, splits or a part that "
                "is not merged yet",
                i + 1);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status write_page(cv_page *page, const calibval_result *const *results,
                                  calibval_error *error)
{
    static void (*const bodies[])(cv_page *) = {cv_page_summary, add_data, add_predictions,
                                                add_performance, add_utility};
    const cv_options *options = page->options;
    for (int32_t i = 0; i < page->count; i++) {
        cv_analysis *analysis = &page->analyses[i];
        CV_TRY(cv_disclose(page->scratch, results[i], (double)options->minimum_count,
                           &analysis->safe));
        analysis->name = analysis_name(page, results, i);
        if (options->time_unit) {
            cv_result_set_option(analysis->safe.result, "time_unit", options->time_unit);
            CV_TRY(cv_result_status(analysis->safe.result));
        }
    }
    cv_page_begin(page, options->title ? options->title : "Validation of a prediction model");
    cv_page_markup(page, "<nav>\n");
    for (int32_t step = 0; step < CV_LENGTH(steps); step++) {
        cv_page_element(page, cv_scratch_format(page->scratch, "a href=\"#%s\"", steps[step][0]),
                        steps[step][1]);
    }
    cv_page_markup(page, "</nav>\n");
    for (int32_t step = 0; step < CV_LENGTH(bodies); step++) {
        begin_step(page, step);
        bodies[step](page);
    }
    begin_step(page, CV_LENGTH(bodies));
    CV_TRY(add_reporting(page, error));
    cv_page_end(page);
    return page->scratch->failed ? CALIBVAL_OUT_OF_MEMORY : CALIBVAL_OK;
}

calibval_status cv_report_write(const cv_options *options, const calibval_result *const *results,
                                int32_t count, char **html, calibval_error *error)
{
    CV_TRY(check(options, results, count, error));
    cv_scratch scratch = {0};
    cv_analysis analyses[CV_MOST_REPORT_RESULTS] = {0};
    cv_page page = {&scratch, options, analyses, count};
    calibval_status status = write_page(&page, results, error);
    if (status == CALIBVAL_OK) {
        status = cv_buffer_finish(&page.out, html);
    }
    for (int32_t i = 0; i < count; i++) {
        calibval_result_free(analyses[i].safe.result);
    }
    cv_buffer_free(&page.out);
    cv_arena_free(&scratch.arena);
    return status;
}
