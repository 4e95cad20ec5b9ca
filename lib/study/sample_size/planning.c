#include "study/sample_size/planning.h"

#include <math.h>

#include "base/option_list.h"

double cv_planning_number(cv_planning *self, cv_option_id option, double usual)
{
    double *value = cv_option_field(self->options, option);
    self->read[option] = true;
    if (isnan(*value)) {
        *value = usual;
    }
    return *value;
}

calibval_status cv_planning_require(cv_planning *self, cv_option_id option, double *value)
{
    *value = cv_planning_number(self, option, NAN);
    if (isnan(*value)) {
        const cv_option_info *info = cv_option_describe(option);
        return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION, "set the option %s. %s", info->name,
                       info->help);
    }
    return CALIBVAL_OK;
}

double cv_log_variance_for_width(double width, double ratio)
{
    return cv_variance_for_width(2 * asinh(width / (2 * ratio)));
}

double cv_least_size(double least, bool (*meets)(const double *inputs, double n),
                     const double *inputs)
{
    double low = ceil(least) - 1;
    double high = ceil(least);
    while (!meets(inputs, high)) {
        low = high;
        high *= 2;
        if (!(high < CV_MAX_TOTAL_WEIGHT)) {
            return INFINITY;
        }
    }
    while (high - low > 1) {
        double middle = floor((low + high) / 2);
        if (meets(inputs, middle)) {
            high = middle;
        } else {
            low = middle;
        }
    }
    return high;
}

/* Rounding error must not make 401 into 402. */
static double round_up(double value)
{
    return ceil(value * (1 - 1e-13));
}

void cv_planning_add(cv_planning *self, const char *criterion, double n)
{
    calibval_table *table = cv_result_table(self->result, "sample_size");
    n = isnan(n) ? INFINITY : fmax(round_up(n), 1);
    self->largest = fmax(self->largest, n);
    cv_table_add_row(table);
    cv_table_set_text(table, "criterion", criterion);
    cv_table_set_integer(table, "n", n);
    cv_table_set_integer(table, "events", round_up(n * self->event_share));
}

static calibval_status refuse_unread(const cv_planning *self)
{
    for (int option = 0; option < CV_OPTION_COUNT; option++) {
        const cv_option_info *info = cv_option_describe(option);
        if (self->options->given[option] && !self->read[option] &&
            (info->commands & CV_SAMPLE_SIZE)) {
            return CV_FAIL(self->work->error, CALIBVAL_BAD_OPTION,
                           "option %s plays no part in the size of a %s study of type %s with "
                           "these options; leave it out",
                           info->name, self->options->parameters > 0 ? "development" : "validation",
                           CV_CHOICE(type, self->options->type).text);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status plan(cv_job *job)
{
    cv_planning self = {&job->work, &job->options, job->result, .event_share = NAN};
    self.read[CV_OPTION_type] = true;
    self.read[CV_OPTION_parameters] = true;
    if (job->options.type < 0) {
        return CV_FAIL(job->work.error, CALIBVAL_BAD_OPTION,
                       "set the option type to binary, continuous, survival or competing");
    }
    if (job->options.parameters > 0) {
        CV_TRY(cv_plan_development(&self));
    } else if (job->options.type == CV_BINARY) {
        CV_TRY(cv_plan_binary_validation(&self));
    } else if (job->options.type == CV_CONTINUOUS) {
        CV_TRY(cv_plan_continuous_validation(&self));
    } else {
        CV_TRY(cv_plan_time_to_event_validation(&self));
    }
    CV_TRY(refuse_unread(&self));
    if (!(self.largest < CV_MAX_TOTAL_WEIGHT)) {
        return CV_FAIL(job->work.error, CALIBVAL_BAD_OPTION,
                       "no study is large enough for these options; check their scales");
    }
    cv_planning_add(&self, "overall", self.largest);
    return CALIBVAL_OK;
}

calibval_status calibval_validator_sample_size(const calibval_validator *validator,
                                               calibval_result **result, calibval_error *error)
{
    CV_REQUIRE(error, result);
    cv_job job = {.command = CV_SAMPLE_SIZE};
    return cv_job_run(validator, &job, plan, result, error);
}
