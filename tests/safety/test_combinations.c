/* Options in random combinations, on all of the rows or on very few. A job refuses them with a
 * message, or gives a result that can be read back, drawn and reported. An argument is the number
 * of combinations to try. */
#include <stdlib.h>

#include "support/every_job.h"

/* After the colon: the commands that read the options. */
static const char *const choices[] = {
    "weight=copies:eifum",
    "weight=copies weight_type=sampling:eifum",
    "weight=status:eifum",
    "cluster=group:eifum",
    "cluster=ward:eifum",
    "measures=all:eifum",
    "measures=calibration_intercept:eif",
    "measures=n:eifum",
    "interval=none:eifum",
    "interval=bootstrap resamples=5:eifum",
    "stratify=true:eif",
    "curves=true:eifum",
    "smoother=lowess:eifum",
    "smoother=loess:eifum",
    "smoother=pseudo:eifum",
    "groups=1000:eifu",
    "thresholds=0,0.3,1:eifu",
    "horizon=2,4:eifump",
    "horizon=0:eifump",
    "horizon=100:eifump",
    "missing=mean:eifump",
    "missing=regression:eifump",
    "missing=chained imputations=2 imputation_rounds=1 auxiliary=ward:e",
    "prediction=rough,risk:em",
    "prediction=status:em",
    "prediction=x1 prediction_scale=logit:em",
    "by=ward minimum_count=0:e",
    "by=ward:status,group minimum_count=2:e",
    "site=ward minimum_count=1:e",
    "imputation=ward:e",
    "test=status test_harm=0.01:e",
    "reduce=highest encounter=day:em",
    "reduce=last encounter=group date=day:em",
    "case_mix=true within=ward:e",
    "rolling=2 minimum_count=0:m",
    "method=632plus:i",
    "method=kfold folds=3:i",
    "method=kfold folds=2 repeats=2 keep_predictions=true:i",
    "method=holdout:i",
    "method=loo:i",
    "method=leave-one-group-out cluster=ward:i",
    "method=temporal date=day folds=3:i",
    "instability=true keep_predictions=true:i",
    "predictors=ward*x1,rcs(x2,3):if",
    "predictors=gap,offset(x1):if",
    "predictors=missing(gap),gap fill=gap=0:if",
    "penalty=ridge lambda=0.1:if",
    "penalty=lasso inner_folds=2:if",
    "penalty=lasso lambda=100:if",
    "penalty=firth:if",
    "select=backward:if",
    "shrink=true resamples=5:f",
    "strata=ward:if",
    "model=fine-gray:if",
    "ties=breslow:ifu",
    "update=slope:u",
    "update=refit:u",
    "id=ward,day:p",
    "threads=2:eifump",
    "instruction_set=baseline:eifump",
};

static long combination_count = 1500;

static int32_t fit_mean(void *context, const int64_t *rows, const double *weights,
                        const double *observed, const double *time, int64_t count, void **fitted)
{
    (void)context, (void)rows, (void)time, (void)fitted;
    return !(weights[count - 1] > 0 && isfinite(observed[count - 1]));
}

static int32_t predict_by_row(void *context, void *fitted, const int64_t *rows, int64_t count,
                              double horizon, double *predictions)
{
    (void)context, (void)fitted, (void)horizon;
    for (int64_t i = 0; i < count; i++) {
        predictions[i] = (double)(rows[i] % 9) / 8;
    }
    return 0;
}

static void check_outputs(test_job *job)
{
    char *text;
    calibval_result *again;
    assert_ok(calibval_result_format(job->result, "json", NULL, &text, &test_error));
    assert_ok(calibval_result_parse(text, (int64_t)strlen(text), &again, &test_error));
    calibval_text_free(text);
    assert_ok(calibval_result_format(again, "text", NULL, &text, &test_error));
    calibval_text_free(text);
    for (int32_t i = 0; i < calibval_result_plot_count(again); i++) {
        assert_ok(
            calibval_result_plot(again, calibval_result_plot_name(again, i), &text, &test_error));
        assert_null(strstr(text, "nan "));
        calibval_text_free(text);
    }
    if (calibval_validator_report(NULL, (const calibval_result *[]){again}, 1, &text, NULL) == 0) {
        assert_true(!strstr(text, ">nan") && !strstr(text, "(null)"));
    }
    calibval_text_free(text);
    calibval_result_free(again);
    calibval_text_free(take_outputs(job));
}

/* Returns whether the job was done. */
static bool try_combination(cv_random *random, test_job job, int type, const calibval_model *fitted,
                            const calibval_model *host)
{
    static const char *const commands[] = {"external", "external", "external", "internal",
                                           "internal", "internal", "fit",      "update",
                                           "monitor",  "predict"};
    job.command = commands[cv_random_below(random, CV_LENGTH(commands))];
    char letter = job.command[0];
    bool modelled = strchr("up", letter) || cv_random_below(random, 3) == 0;
    job.model = !modelled || letter == 'f' ? NULL : letter == 'i' ? host : fitted;
    char settings[1000];
    int used = cv_format(settings, sizeof settings, "%s missing=drop %s %s%s",
                         letter == 'p' ? "" : test_outcomes[type],
                         letter == 'm' ? "date=day window=30" : "",
                         job.model              ? ""
                         : strchr("if", letter) ? "predictors=x1,gap"
                                                : "prediction=",
                         job.model || strchr("if", letter) ? "" : test_predictions[type]);
    for (int left = 1 + (int)cv_random_below(random, 4); left > 0;) {
        const char *choice = choices[cv_random_below(random, CV_LENGTH(choices))];
        const char *colon = strrchr(choice, ':');
        if (strchr(colon, letter)) {
            used += cv_format(settings + used, sizeof settings - used, " %.*s",
                              (int)(colon - choice), choice);
            left--;
        }
    }
    if (letter == 'i' && (!strstr(settings, "method=") || strstr(settings, "632"))) {
        cv_format(settings + used, sizeof settings - used, " resamples=5");
    }
    char *horizon = strstr(settings, "horizon=5");
    if (horizon && cv_random_below(random, 5) == 0) {
        memset(horizon, ' ', strlen("horizon=5"));
    }
    if (combination_count > 1500) {
        print_message("%s %d %d %s\n", job.command, (int)calibval_dataset_row_count(job.dataset),
                      job.model != NULL, settings);
    }
    calibval_validator *validator = test_validator(settings);
    calibval_status status = test_job_call(&job, validator, &test_error);
    calibval_validator_free(validator);
    if (status == CALIBVAL_OK) {
        check_outputs(&job);
    } else if (status == CALIBVAL_OUT_OF_MEMORY || strstr(test_error.message, "(null)")) {
        fail_msg("%s %s: %s", job.command, settings, test_error.message);
    }
    return status == CALIBVAL_OK;
}

static void any_combination_is_done_or_refused(void **state)
{
    const calibval_dataset *sizes[] = {listed_patients(*state, 100), listed_patients(*state, 60),
                                       listed_patients(*state, 14), listed_patients(*state, 3)};
    const calibval_model *fitted[4];
    for (int type = 0; type < 4; type++) {
        fitted[type] = test_make("fit", listed_patients(*state, 500), NULL,
                                 "%s predictors=x1,gap,ward missing=drop", test_outcomes[type]);
    }
    calibval_model *host;
    assert_ok(calibval_model_create_host(fit_mean, predict_by_row, NULL, NULL, &host, &test_error));
    cv_random random = cv_random_start(1, CV_STREAM_SIMULATION, 0);
    long done = 0;
    for (long k = 0; k < combination_count; k++) {
        int type = (int)cv_random_below(&random, 4);
        test_job job = {.dataset = sizes[cv_random_below(&random, CV_LENGTH(sizes))]};
        done += try_combination(&random, job, type, fitted[type], host);
    }
    calibval_model_free(host);
    assert_true(done > combination_count / 3);
}

int main(int count, char **arguments)
{
    combination_count = count > 1 ? strtol(arguments[1], NULL, 10) : combination_count;
    const struct CMUnitTest tests[] = {work_test(any_combination_is_done_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
