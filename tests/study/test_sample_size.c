#include "support/jobs.h"

static double size_of(const char *settings, const char *criterion)
{
    return test_cell(test_run("sample-size", NULL, NULL, "%s", settings), "sample_size",
                     "criterion", criterion, "n");
}

/* The formulas of Riley and others (2021) and Archer and others (2021), and pmsampsize 1.1.3. */
static void sizes_are_those_of_the_papers(void **state)
{
    (void)state;
    static const struct {
        const char *settings;
        const char *criterion;
        double n;
    } cases[] = {
        {"type=binary prevalence=0.018 c_statistic=0.8 oe_width=1", "oe_ratio", 906},
        {"type=binary prevalence=0.018 c_statistic=0.8", "c_statistic", 4252},
        {"type=binary prevalence=0.018 c_statistic=0.8 lp_mean=-5 lp_sd=2.5", "calibration_slope",
         4554},
        {"type=binary prevalence=0.43 c_statistic=0.77 risk_beta=1.33,1.75 slope_width=0.3",
         "calibration_slope", 949},
        {"type=binary prevalence=0.018 c_statistic=0.8 threshold=0.08 sensitivity=0.53 "
         "specificity=0.96 net_benefit_width=0.19992",
         "net_benefit", 6443},
        {"type=continuous r2=0.5 outcome_sd=20 citl_width=10", "r2", 769},
        {"type=continuous r2=0.5 outcome_sd=20 citl_width=10", "calibration_in_the_large", 31},
        {"type=continuous r2=0.5 outcome_sd=20 citl_width=10", "calibration_slope", 386},
        {"type=continuous r2=0.5 outcome_sd=20 citl_width=10", "residual_sd", 235},
        {"type=binary r2=0.288 parameters=24 prevalence=0.174", "overall", 662},
        {"type=survival r2=0.051 parameters=30 event_rate=0.065 horizon=2 follow_up=2.07",
         "overall", 5143},
        {"type=continuous r2=0.2 parameters=25 outcome_mean=1.9 outcome_sd=0.6", "overall", 918}};
    for (int k = 0; k < CV_LENGTH(cases); k++) {
        check_close(size_of(cases[k].settings, cases[k].criterion), cases[k].n, 0,
                    cases[k].settings, __FILE__, __LINE__);
    }
}

static void without_censoring_time_to_event_needs_about_what_binary_does(void **state)
{
    (void)state;
    const char *binary = "type=binary prevalence=0.2 c_statistic=0.6 threshold=0.2";
    const char *uncensored =
        "type=survival prevalence=0.2 c_statistic=0.6 censoring=0 threshold=0.2";
    const char *censored =
        "type=competing prevalence=0.2 c_statistic=0.6 censoring=0.5 competing_risk=0.1";
    assert_close(size_of(uncensored, "oe_ratio") / size_of(binary, "oe_ratio"), 1, 0.05);
    assert_close(size_of(uncensored, "net_benefit") / size_of(binary, "net_benefit"), 1, 0.15);
    assert_true(size_of(censored, "oe_ratio") > 1.2 * size_of(uncensored, "oe_ratio"));
}

static void what_is_missing_or_idle_is_named(void **state)
{
    (void)state;
    assert_job_refused("sample-size", NULL, NULL, CALIBVAL_BAD_OPTION, "prevalence",
                       "type=binary c_statistic=0.8");
    assert_job_refused("sample-size", NULL, NULL, CALIBVAL_BAD_OPTION, "censoring",
                       "type=binary prevalence=0.1 c_statistic=0.8 censoring=0.2");
    assert_job_refused("sample-size", NULL, NULL, CALIBVAL_BAD_OPTION, "r2",
                       "type=binary prevalence=0.01 parameters=5 r2=0.6");
    assert_true(size_of("type=binary prevalence=0.174 parameters=24 c_statistic=0.89", "overall") >
                600);
    assert_true(size_of("type=binary prevalence=0.174 parameters=24 r2_nagelkerke=0.15",
                        "shrinkage") > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(sizes_are_those_of_the_papers),
        work_test(without_censoring_time_to_event_needs_about_what_binary_does),
        work_test(what_is_missing_or_idle_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
