/* Validates a host's own model, a small random forest, through the fit and predict callbacks.
 *
 * The library never sees the predictors. It says which rows to train on and which to predict, so
 * every design works with any model. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <calibval/calibval.h>

enum { PATIENTS = 600, PREDICTORS = 4, TREES = 50, DEPTH = 4, NODES = 2 << DEPTH };

typedef struct study {
    double x[PATIENTS][PREDICTORS];
    double died[PATIENTS];
    uint64_t random;
} study;

/* Node 1 is the root, and node k has the children 2k and 2k + 1. */
typedef struct node {
    int predictor;
    double cut;
    double patients;
    double events;
} node;

typedef struct forest {
    node trees[TREES][NODES];
} forest;

static double uniform(study *self)
{
    self->random = self->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(self->random >> 11) / 9007199254740992.0;
}

static int child(const node *tree, int parent, const double *x)
{
    return 2 * parent + (x[tree[parent].predictor] > tree[parent].cut);
}

/* Each tree cuts at random, and counts the patients and events that reach each node. */
static int32_t fit(void *context, const int64_t *rows, const double *weights,
                   const double *observed, const double *time, int64_t count, void **fitted)
{
    (void)time;
    study *self = context;
    forest *model = calloc(1, sizeof *model);
    if (!model) {
        return 1;
    }
    for (int t = 0; t < TREES; t++) {
        node *tree = model->trees[t];
        for (int k = 1; k < NODES / 2; k++) {
            tree[k].predictor = (int)(uniform(self) * PREDICTORS);
            tree[k].cut = self->x[rows[(int64_t)(uniform(self) * count)]][tree[k].predictor];
        }
        for (int64_t i = 0; i < count; i++) {
            for (int k = 1; k < NODES; k = child(tree, k, self->x[rows[i]])) {
                tree[k].patients += weights[i];
                tree[k].events += weights[i] * observed[i];
            }
        }
    }
    *fitted = model;
    return 0;
}

/* The share of events in the deepest node with a few patients, averaged over the trees. */
static int32_t predict(void *context, void *fitted, const int64_t *rows, int64_t count,
                       double horizon, double *predictions)
{
    (void)horizon;
    const study *self = context;
    const forest *model = fitted;
    for (int64_t i = 0; i < count; i++) {
        predictions[i] = 0;
        for (int t = 0; t < TREES; t++) {
            const node *tree = model->trees[t];
            int deepest = 1;
            for (int k = 1; k < NODES && tree[k].patients >= 5;
                 k = child(tree, k, self->x[rows[i]])) {
                deepest = k;
            }
            predictions[i] += tree[deepest].events / tree[deepest].patients / TREES;
        }
    }
    return 0;
}

static void release(void *context, void *fitted)
{
    (void)context;
    free(fitted);
}

static void make_up_patients(study *self)
{
    for (int i = 0; i < PATIENTS; i++) {
        double *x = self->x[i];
        for (int j = 0; j < PREDICTORS; j++) {
            x[j] = 4 * uniform(self) - 2;
        }
        self->died[i] = uniform(self) < 1 / (1 + exp(1 - x[0] - x[1] * x[2]));
    }
}

int main(void)
{
    static study patients = {.random = 1};
    make_up_patients(&patients);

    calibval_error error;
    calibval_dataset *dataset = NULL;
    calibval_model *model = NULL;
    calibval_validator *validator = NULL;
    calibval_result *result = NULL;
    char *text = NULL;
    int failed = calibval_dataset_create(&dataset, &error) ||
                 calibval_dataset_add_numbers(dataset, "died", patients.died, PATIENTS,
                                              CALIBVAL_BORROW, &error) ||
                 calibval_model_create_host(fit, predict, release, &patients, &model, &error) ||
                 calibval_validator_create(&validator, &error) ||
                 calibval_validator_set_text(validator, "type", "binary", &error) ||
                 calibval_validator_set_text(validator, "outcome", "died", &error) ||
                 calibval_validator_set_text(validator, "method", "kfold", &error) ||
                 calibval_validator_set_text(validator, "stratify", "true", &error) ||
                 calibval_validator_set_text(validator, "measures",
                                             "c_statistic,brier,calibration_slope", &error) ||
                 calibval_validator_internal(validator, dataset, model, &result, &error) ||
                 calibval_result_format(result, "text", NULL, &text, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        fputs(text, stdout);
    }
    calibval_text_free(text);
    calibval_result_free(result);
    calibval_validator_free(validator);
    calibval_model_free(model);
    calibval_dataset_free(dataset);
    return failed;
}
