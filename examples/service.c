/* A small decision-support service. It loads a saved model, scores patients from several threads,
 * and feeds the drift monitor as their outcomes arrive.
 *
 *     service MODEL.json MONITOR.json
 *
 * The model reads age and smoker; service_model.csv has its coefficients. The patients are made up,
 * and in the second month their odds are three times what the model says. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <calibval/calibval.h>

enum { WARDS = 4, PATIENTS = 500, PREDICTORS = 2 };
#define REFERRAL_THRESHOLD 0.2

/* The threads share the model and the monitor, and need no lock of their own. */
typedef struct service {
    calibval_model *model;
    calibval_monitor *monitor;
    int32_t age; /* the place of each predictor among the model's */
    int32_t smoker;
    double yes; /* the numbers that stand for smoker's levels */
    double no;
} service;

typedef struct ward {
    const service *service;
    int number;
    double odds_factor;
    uint64_t random;
    int referred;
    int alarms;
    calibval_error error;
} ward;

static double uniform(ward *self)
{
    self->random = self->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(self->random >> 11) / 9007199254740992.0;
}

static void name_patient(const ward *self, int patient, char id[32])
{
    (void)snprintf(id, 32, "%d-%d", self->number, patient);
}

/* Scores each patient on admission, and reports the outcomes at the end of the month. */
static void *run_ward(void *context)
{
    ward *self = context;
    const service *shared = self->service;
    double risks[PATIENTS];
    char id[32];
    for (int i = 0; i < PATIENTS; i++) {
        double values[PREDICTORS];
        values[shared->age] = 40 + 50 * uniform(self);
        values[shared->smoker] = uniform(self) < 0.25 ? shared->yes : shared->no;
        name_patient(self, i, id);
        if (calibval_model_predict(shared->model, values, PREDICTORS, NAN, &risks[i],
                                   &self->error) ||
            calibval_monitor_add_prediction(shared->monitor, id, risks[i], &self->error)) {
            return self;
        }
        self->referred += risks[i] >= REFERRAL_THRESHOLD;
    }
    for (int i = 0; i < PATIENTS; i++) {
        double odds = self->odds_factor * risks[i] / (1 - risks[i]);
        int32_t alarm;
        name_patient(self, i, id);
        if (calibval_monitor_add_outcome(shared->monitor, id, uniform(self) < odds / (1 + odds),
                                         &alarm, &self->error)) {
            return self;
        }
        self->alarms += alarm;
    }
    return NULL;
}

static calibval_status run_month(const service *self, int month, double odds_factor,
                                 calibval_error *error)
{
    ward wards[WARDS];
    pthread_t threads[WARDS];
    int started = 0;
    for (; started < WARDS; started++) {
        int number = month * WARDS + started;
        wards[started] =
            (ward){self, number, odds_factor, .random = 0x9E3779B97F4A7C15ULL * number};
        if (pthread_create(&threads[started], NULL, run_ward, &wards[started]) != 0) {
            *error = (calibval_error){CALIBVAL_OUT_OF_MEMORY, "no thread could be started"};
            break;
        }
    }
    int failed = started < WARDS;
    int referred = 0;
    int alarms = 0;
    for (int i = 0; i < started; i++) {
        void *failure = NULL;
        pthread_join(threads[i], &failure);
        if (failure) {
            *error = wards[i].error;
            failed = 1;
        }
        referred += wards[i].referred;
        alarms += wards[i].alarms;
    }
    if (failed) {
        return error->status;
    }
    printf("month %d: %d of %d patients referred; %s\n", month, referred, WARDS * PATIENTS,
           alarms ? "calibration has drifted" : "no alarm");
    return CALIBVAL_OK;
}

/* A model's file decides the order of its predictors and levels, so they are looked up once. */
static calibval_status load_model(service *self, const char *path, calibval_error *error)
{
    if (calibval_model_load(path, &self->model, error) ||
        calibval_model_find_level(self->model, "smoker", "yes", &self->yes, error) ||
        calibval_model_find_level(self->model, "smoker", "no", &self->no, error)) {
        return error->status;
    }
    self->age = strcmp(calibval_model_predictor_name(self->model, 0), "age") == 0 ? 0 : 1;
    self->smoker = 1 - self->age;
    if (calibval_model_predictor_count(self->model) != PREDICTORS ||
        strcmp(calibval_model_predictor_name(self->model, self->age), "age") != 0 ||
        strcmp(calibval_model_type(self->model), "binary") != 0) {
        *error =
            (calibval_error){CALIBVAL_BAD_FILE, "the model must be a binary one on age and smoker"};
        return error->status;
    }
    return CALIBVAL_OK;
}

/* Carries on from the saved state if there is one. */
static calibval_status open_monitor(service *self, const char *path, calibval_error *error)
{
    if (access(path, F_OK) == 0) {
        return calibval_monitor_load(path, &self->monitor, error);
    }
    calibval_validator *options;
    int failed = calibval_validator_create(&options, error) ||
                 calibval_validator_set_text(options, "type", "binary", error) ||
                 calibval_validator_set_number(options, "false_alarm", 0.001, error) ||
                 calibval_monitor_create(options, &self->monitor, error);
    calibval_validator_free(options);
    return failed ? error->status : CALIBVAL_OK;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        (void)fprintf(stderr, "usage: service MODEL.json MONITOR.json\n");
        return 2;
    }
    service self = {0};
    calibval_error error;
    int failed = load_model(&self, arguments[1], &error) ||
                 open_monitor(&self, arguments[2], &error) || run_month(&self, 1, 1, &error) ||
                 run_month(&self, 2, 3, &error) ||
                 calibval_monitor_save(self.monitor, arguments[2], &error);
    if (failed) {
        (void)fprintf(stderr, "service: %s\n", error.message);
    }
    calibval_monitor_free(self.monitor);
    calibval_model_free(self.model);
    return failed;
}
