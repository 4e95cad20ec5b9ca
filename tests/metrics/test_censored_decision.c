/* The decision curve under censoring, against an Aalen-Johansen estimate on each side. */
#include "metrics/time_to_event.h"
#include "support/censored.h"

typedef struct cell {
    double threshold;
    cv_decision_quantity quantity;
} cell;

static double quantity_of(cv_work *work, const test_censored *data, const void *context)
{
    const cell *own = context;
    double *treated = test_doubles(work, data->rows);
    double *untreated = test_doubles(work, data->rows);
    double totals[2] = {0, 0};
    for (int64_t i = 0; i < data->rows; i++) {
        bool alert = data->risk[i] >= own->threshold;
        (alert ? treated : untreated)[i] = data->weight[i];
        totals[alert] += data->weight[i];
    }
    double share = totals[1] / (totals[0] + totals[1]);
    double risk = test_aalen_johansen(data, data->weight, data->horizon);
    double found = share * test_aalen_johansen(data, treated, data->horizon);
    double missed = (1 - share) * test_aalen_johansen(data, untreated, data->horizon);
    double odds = own->threshold / (1 - own->threshold);
    double benefit = found - (share - found) * odds;
    double of_all = risk - (1 - risk) * odds;
    const double values[CV_DECISION_COUNT] = {
        [CV_NET_BENEFIT] = benefit,
        [CV_NET_BENEFIT_ALL] = of_all,
        [CV_NET_BENEFIT_STANDARDISED] = benefit / risk,
        [CV_INTERVENTIONS_AVOIDED] = (benefit - of_all) / odds,
        [CV_SENSITIVITY] = found / (found + missed),
        [CV_SPECIFICITY] = (1 - share - missed) / (1 - found - missed),
        [CV_POSITIVE_PREDICTIVE_VALUE] = found / share,
        [CV_NEGATIVE_PREDICTIVE_VALUE] = 1 - missed / (1 - share),
        [CV_ALERT_RATE] = share};
    return values[own->quantity];
}

static cv_evaluation curve_of(cv_work *work, const test_censored *data, double *thresholds,
                              int32_t count)
{
    cv_request *request = test_array(work, 1, sizeof *request);
    *request = test_censored_request(0);
    request->thresholds = (cv_numbers){thresholds, count};
    return test_censored_evaluate(work, data, request);
}

static void quantities_match_their_definitions(void **state)
{
    cv_work *work = *state;
    double thresholds[99];
    for (int t = 0; t < 99; t++) {
        thresholds[t] = (t + 1) / 100.0;
    }
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(work, seed, 60);
        for (int set = CV_ISA_BASELINE; set <= (int)cv_instruction_set_widest(); set++) {
            work->instruction_set = set;
            cv_mark mark = cv_arena_mark(&work->arena);
            cv_evaluation got = curve_of(work, &data, thresholds, 99);
            for (int i = 0; i < 99 * CV_DECISION_COUNT; i++) {
                const cell own = {thresholds[i / CV_DECISION_COUNT], i % CV_DECISION_COUNT};
                assert_close(got.decision[i].estimate, quantity_of(work, &data, &own), 1e-11);
            }
            cv_arena_rewind(&work->arena, mark);
        }
    }
}

static void errors_match_numerical_derivatives(void **state)
{
    cv_work *work = *state;
    int intervals = 0;
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(work, seed, 60);
        work->instruction_set = CV_ISA_BASELINE + seed % cv_instruction_set_widest();
        double thresholds[] = {0.01, 0.3, data.risk[7], 0.99};
        thresholds[1] = fmin(thresholds[1], thresholds[2]);
        cv_evaluation got = curve_of(work, &data, thresholds, 4);
        for (int i = 0; i < 4 * CV_DECISION_COUNT; i++) {
            const cell own = {thresholds[i / CV_DECISION_COUNT], i % CV_DECISION_COUNT};
            if (isnan(got.decision[i].se)) {
                continue;
            }
            const double *numerical = test_numerical_influence(work, &data, quantity_of, &own);
            assert_error_from(work, &data.sample.outcome, numerical, got.decision[i].se);
            intervals++;
            if (own.quantity == CV_NET_BENEFIT) {
                double *influence = test_doubles(work, data.rows);
                assert_ok(cv_time_to_event_net_benefit_influence(work, &data.sample, own.threshold,
                                                                 influence));
                for (int64_t row = 0; row < data.rows; row++) {
                    assert_close(influence[row] * (data.weight[row] > 0), numerical[row], 1e-7);
                }
            }
        }
    }
    assert_true(intervals > 20 * TEST_CENSORED_KINDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(quantities_match_their_definitions),
        work_test(errors_match_numerical_derivatives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
