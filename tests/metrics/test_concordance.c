/* The time-to-event concordances and AUC(t), against sums over every pair. */
#include "metrics/timeline.h"
#include "support/censored.h"

static double in_order(const test_censored *data, int64_t first, int64_t second)
{
    return (data->risk[first] > data->risk[second]) +
           0.5 * (data->risk[first] == data->risk[second]);
}

static bool is_case(const test_censored *data, int64_t row)
{
    return data->status[row] == 1 && !(data->time[row] > data->horizon);
}

static double by_pairs(cv_work *work, const test_censored *data, cv_measure measure)
{
    const double *time = data->time;
    double *before = test_doubles(work, data->rows);
    for (int64_t i = 0; i < data->rows; i++) {
        before[i] = measure == CV_M_c_harrell ? 1 : test_censoring_curve(data, time[i], true);
    }
    double concordant = 0;
    double pairs = 0;
    for (int64_t i = 0; i < data->rows; i++) {
        double at =
            measure == CV_M_c_wolbers ? test_censoring_curve(data, time[i], false) : before[i];
        for (int64_t j = 0; is_case(data, i) && j < data->rows; j++) {
            bool later = time[j] > time[i] || (time[j] == time[i] && data->status[j] == 0);
            bool competed = time[j] <= time[i] && data->status[j] == 2;
            double weight =
                data->weight[i] * data->weight[j] * (later / at + competed / before[j]) / before[i];
            concordant += weight * in_order(data, i, j);
            pairs += weight;
        }
    }
    return concordant / pairs;
}

/* The chance of being free of the event at `time`, after redistribution to the right. */
static double alive(const test_censored *data, int64_t row, double time)
{
    if (data->time[row] > time || data->status[row] != 0) {
        return data->time[row] > time;
    }
    return (1 - test_aalen_johansen(data, data->weight, time)) /
           (1 - test_aalen_johansen(data, data->weight, data->time[row]));
}

static double efron_by_pairs(cv_work *work, const test_censored *data)
{
    double *was = test_doubles(work, data->rows);
    double *is = test_doubles(work, data->rows);
    double concordant = 0;
    double pairs = 0;
    for (int64_t t = 0; t < data->rows && !(data->time[t] > data->horizon); t++) {
        for (int64_t i = 0; i < data->rows; i++) {
            was[i] = t == 0 ? 1 : is[i];
            is[i] = data->weight[i] > 0 ? alive(data, i, data->time[t]) : 0;
        }
        for (int64_t i = 0; i < data->rows; i++) {
            double itself = data->sample.outcome.sampling_weights ? data->weight[i] : 1;
            for (int64_t j = 0; j < data->rows; j++) {
                double weight = data->weight[i] * (data->weight[j] - (i == j) * itself) *
                                (was[i] - is[i]) * is[j];
                concordant += weight * in_order(data, i, j);
                pairs += weight;
            }
        }
    }
    return concordant / pairs;
}

static double auc_by_pairs(const test_censored *data)
{
    double concordant = 0;
    double pairs = 0;
    for (int64_t i = 0; i < data->rows; i++) {
        double own = data->weight[i] * test_ipcw(data, i, data->horizon);
        for (int64_t j = 0; is_case(data, i) && j < data->rows; j++) {
            double weight =
                own * data->weight[j] * test_ipcw(data, j, data->horizon) * !is_case(data, j);
            concordant += weight * in_order(data, i, j);
            pairs += weight;
        }
    }
    return concordant / pairs;
}

static double value_of(cv_work *work, const test_censored *data, cv_measure measure)
{
    const cv_request request = {.measures = CV_BIT(measure)};
    return test_censored_evaluate(work, data, &request).measures[measure].estimate;
}

static void check_concordances(cv_work *work, const test_censored *data)
{
    bool competing = data->sample.outcome.type == CV_COMPETING;
    const cv_measure measures[] = {CV_M_c_harrell, competing ? CV_M_c_wolbers : CV_M_c_uno};
    for (int m = 0; m < CV_LENGTH(measures); m++) {
        assert_close(value_of(work, data, measures[m]), by_pairs(work, data, measures[m]), 1e-12);
        assert_influence(work, data, measures[m]);
    }
    if (!competing) {
        assert_close(value_of(work, data, CV_M_c_efron), efron_by_pairs(work, data), 1e-12);
        assert_influence(work, data, CV_M_c_efron);
    }
}

static void concordances_match_every_pair(void **state)
{
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(*state, seed, 50);
        check_concordances(*state, &data);
        data.horizon = data.sample.horizon = NAN;
        data.sample.predicted = NULL;
        check_concordances(*state, &data);
    }
}

static void auc_matches_every_pair(void **state)
{
    for (uint64_t seed = 0; seed < TEST_CENSORED_KINDS; seed++) {
        test_censored data = test_censored_create(*state, seed, 50);
        assert_close(value_of(*state, &data, CV_M_auc_t), auc_by_pairs(&data), 1e-12);
        assert_influence(*state, &data, CV_M_auc_t);
    }
}

/* Ranks spread far apart give a deep tree from few rows. */
static void every_depth_and_instruction_set_agrees(void **state)
{
    cv_work *work = *state;
    test_censored data = test_censored_create(work, 9, 200);
    double want = by_pairs(work, &data, CV_M_c_harrell);
    const cv_request request = test_censored_request(CV_SET(c_harrell));
    double se = test_censored_evaluate(work, &data, &request).measures[CV_M_c_harrell].se;
    cv_row *rank = test_array(work, data.rows, sizeof *rank);
    memcpy(rank, data.sample.rank, data.rows * sizeof *rank);
    data.sample.rank = rank;
    for (int depth = 2; depth <= 6; depth++) {
        for (int set = CV_ISA_BASELINE; set <= (int)cv_instruction_set_widest(); set++) {
            work->instruction_set = set;
            cv_estimate got =
                test_censored_evaluate(work, &data, &request).measures[CV_M_c_harrell];
            assert_close(got.estimate, want, 1e-13);
            assert_close(got.se, se, 1e-13);
        }
        for (int64_t i = 0; i < data.rows; i++) {
            rank[i] *= 9;
        }
        data.sample.rank_count *= 9;
    }
}

static void a_shared_timeline_changes_nothing(void **state)
{
    test_censored data = test_censored_create(*state, 11, 80);
    double alone = value_of(*state, &data, CV_M_c_wolbers);
    cv_timeline timeline;
    assert_ok(cv_timeline_create(*state, &data.sample.outcome, data.horizon, &timeline));
    data.sample.timeline = &timeline;
    assert_close(value_of(*state, &data, CV_M_c_wolbers), alone, 0);
}

static void without_a_pair_there_is_no_concordance(void **state)
{
    const double time[] = {1, 2, 2};
    const double status[] = {0, 1, 1};
    const double risk[] = {0.1, 0.2, 0.3};
    test_censored data = test_censored_of(*state, CV_SURVIVAL, 3, time, status, risk, NULL, 2);
    const cv_measure measures[] = {CV_M_c_harrell, CV_M_c_uno, CV_M_c_efron};
    for (int m = 0; m < CV_LENGTH(measures); m++) {
        const cv_request request = test_censored_request(CV_BIT(measures[m]));
        cv_estimate got = test_censored_evaluate(*state, &data, &request).measures[measures[m]];
        assert_true(isnan(got.estimate));
        assert_string_equal(got.status, "no pair of patients can be compared");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        work_test(concordances_match_every_pair),
        work_test(auc_matches_every_pair),
        work_test(every_depth_and_instruction_set_agrees),
        work_test(a_shared_timeline_changes_nothing),
        work_test(without_a_pair_there_is_no_concordance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
