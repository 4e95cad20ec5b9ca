#include "support/every_job.h"

#include <stdio.h>

static const char *const for_each_type[][2] = {
    {"external", "prediction=%s measures=all curves=true thresholds=0.2,0.4"},
    {"external", "prediction=%s,rough cluster=group thresholds=0.3"},
    {"external", "prediction=%s interval=bootstrap resamples=3 thresholds=0.3 weight=copies"},
    {"external", "prediction=%s by=ward site=ward minimum_count=2 measures=mean_observed"},
    {"monitor", "prediction=%s date=day window=50 minimum_count=2"},
    {"internal", "predictors=x1,x2 resamples=2 curves=true instability=true thresholds=0.3"},
    {"internal", "predictors=x1,x2 method=kfold folds=2 keep_predictions=true curves=false"},
    {"fit", "predictors=rcs(x1,3),ward*x2 measures=n"},
};

static const char *const binary_only[][2] = {
    {"external", "prediction=risk smoother=lowess measures=ici"},
    {"external", "prediction=risk smoother=loess measures=ici curves=true thresholds=0.3"},
    {"external", "prediction=risk test=status reduce=highest encounter=day thresholds=0.3"},
    {"external", "prediction=risk imputation=ward measures=brier,c_statistic"},
    {"internal", "predictors=x1,x2 method=632plus resamples=2 stratify=true"},
    {"internal", "predictors=x1,x2 method=loo measures=brier"},
    {"internal", "predictors=x1 method=leave-one-group-out cluster=ward measures=c_statistic"},
    {"internal", "predictors=x1 method=temporal date=day folds=3 measures=brier"},
    {"internal", "predictors=x1,gap missing=regression resamples=2 measures=brier"},
    {"internal", "predictors=x1,x2,x3 select=backward resamples=2 cluster=group measures=brier"},
    {"fit", "predictors=x1,x2 penalty=lasso inner_folds=2 measures=n"},
    {"fit", "predictors=x1,x2 penalty=firth measures=n"},
    {"fit", "predictors=x1,gap fill=gap=0 shrink=true resamples=3 measures=n"},
    {"split", "method=kfold folds=3 cluster=group stratify=true"},
};

static const char *const sample_sizes[] = {
    "type=binary prevalence=0.2 c_statistic=0.75 threshold=0.2",
    "type=binary prevalence=0.2 parameters=5 r2=0.1",
    "type=continuous r2=0.4 outcome_sd=3 citl_width=1",
};

calibval_dataset *listed_patients(cv_work *work, int64_t rows)
{
    static const char *const wards[] = {"east", "north", "west"};
    made_up data = made_up_patients(work, rows, 3, 0.8, 5);
    double *gap = test_doubles(work, rows);
    const char **ward = test_array(work, rows, sizeof *ward);
    for (int64_t i = 0; i < rows; i++) {
        gap[i] = i % 7 == 0 ? NAN : data.guess[i] + data.day[i] / 20;
        ward[i] = wards[i % 3];
    }
    test_add(data.dataset, "gap", gap, rows);
    assert_ok(calibval_dataset_add_texts(data.dataset, "ward", ward, rows, &test_error));
    return data.dataset;
}

static calibval_dataset *labelled_estimates(const char *column, const char *const *labels)
{
    static const double estimates[] = {0.7, 0.75, 0.8};
    static const double errors[] = {0.02, 0.03, 0.01};
    calibval_dataset *table = test_dataset();
    assert_ok(calibval_dataset_add_texts(table, column, labels, 3, &test_error));
    test_add(table, "estimate", estimates, 3);
    test_add(table, "c", estimates, 3);
    test_add(table, "c_se", errors, 3);
    return table;
}

listed_job *every_job(cv_work *work, int64_t rows)
{
    listed_job *jobs = test_array(work, MOST_JOBS, sizeof *jobs);
    listed_job *next = jobs;
    calibval_dataset *data = listed_patients(work, rows);
#define ADD(job, ...)                                                                              \
    *next++ = (listed_job)                                                                         \
    {                                                                                              \
        job, cv_arena_format(&work->arena, __VA_ARGS__)                                            \
    }
#define JOB(...) ((test_job){__VA_ARGS__})
    for (int type = 0; type < 4; type++) {
        const char *outcome = test_outcomes[type];
        for (int k = 0; k < CV_LENGTH(for_each_type); k++) {
            char rest[200];
            (void)snprintf(rest, sizeof rest, for_each_type[k][1], test_predictions[type]);
            char *thresholds = type == 1 ? strstr(rest, "thresholds=") : NULL;
            if (thresholds) {
                memset(thresholds, ' ', strcspn(thresholds, " "));
            }
            ADD(JOB(for_each_type[k][0], data), "%s %s", outcome, rest);
        }
        const calibval_model *model =
            test_make("fit", data, NULL, "%s predictors=x1,gap missing=drop", outcome);
        ADD(JOB("predict", data, model), "missing=drop id=ward");
        ADD(JOB("monitor", data, model), "%s missing=drop date=day window=50 measures=n", outcome);
        ADD(JOB("update", data, model), "%s missing=drop measures=n", outcome);
        ADD(JOB("external", data, model, "development", data), "%s missing=drop measures=n",
            outcome);
        ADD(JOB("external", data, model),
            "%s missing=chained imputations=2 imputation_rounds=1 measures=mean_predicted",
            outcome);
    }
    for (int k = 0; k < CV_LENGTH(binary_only); k++) {
        ADD(JOB(binary_only[k][0], data), "%s %s", test_outcomes[0], binary_only[k][1]);
    }
    ADD(JOB("fit", data), "%s model=fine-gray predictors=x1 measures=n", test_outcomes[3]);
    ADD(JOB("fit", data), "%s strata=ward predictors=x1 measures=n", test_outcomes[2]);
    ADD(JOB("external", data), "%s prediction=risk smoother=pseudo measures=ici", test_outcomes[2]);
    for (int k = 0; k < CV_LENGTH(sample_sizes); k++) {
        ADD(JOB("sample-size"), "%s", sample_sizes[k]);
    }
    ADD(JOB("publish", labelled_estimates("term", (const char *[]){"intercept", "x1", "x2"})),
        "type=binary");
    ADD(JOB("pool", labelled_estimates("study", (const char *[]){"a", "b", "c"})),
        "measures=c_statistic");
    assert_true(next < jobs + MOST_JOBS);
    return jobs;
}

calibval_validator *listed_validator(const listed_job *listed, int threads)
{
    calibval_validator *validator = test_validator(listed->settings);
    assert_ok(calibval_validator_set_number(validator, "threads", threads, &test_error));
    if (listed->job.option) {
        assert_ok(calibval_validator_set_dataset(validator, listed->job.option, listed->job.value,
                                                 &test_error));
    }
    return validator;
}

char *take_outputs(test_job *job)
{
    char *parts[2] = {NULL, NULL};
    if (job->result) {
        assert_ok(calibval_result_format(job->result, "json", NULL, &parts[0], &test_error));
    }
    if (job->made) {
        assert_ok(calibval_model_format(job->made, &parts[1], &test_error));
    }
    cv_buffer both = {0};
    for (int k = 0; k < 2; k++) {
        cv_buffer_add(&both, parts[k] ? parts[k] : "");
        calibval_text_free(parts[k]);
    }
    calibval_result_free(job->result);
    calibval_model_free(job->made);
    char *text;
    assert_ok(cv_buffer_finish(&both, &text));
    return text;
}
