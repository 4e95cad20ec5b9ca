#include "study/monitor/periods.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "numeric/vector.h"

#define FIRST_DAY (-719162) /* 0001-01-01 */
#define LAST_DAY 2932896    /* 9999-12-31 */
#define A_MONDAY 4          /* 1970-01-05 */

/* The first day of a month that is counted from January of the year 0. Years run from March here,
 * so that leap days come last. */
static int32_t first_day_of(int32_t month)
{
    int32_t year = (month - 2) / 12;
    int32_t day_of_year = (153 * ((month - 2) % 12) + 2) / 5;
    return 365 * year + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
}

static int32_t month_of(double day)
{
    int32_t month = (int32_t)((day + 719528) / (146097.0 / 4800));
    return month + (day >= first_day_of(month + 1)) - (day < first_day_of(month));
}

double cv_period_start(const cv_periods *self, int32_t period)
{
    if (self->months > 0) {
        return first_day_of((int32_t)self->origin + period * self->months);
    }
    /* Three periods of 0.1 start at 0.3, and not a rounding error away from it. */
    char text[32];
    double start = self->origin + period * self->length;
    cv_format(text, sizeof text, "%.15g", start);
    cv_parse_number(text, &start);
    return start;
}

cv_label cv_period_label(const cv_periods *self, int32_t period)
{
    cv_label label = cv_value_label(self->kind, cv_period_start(self, period));
    if (self->months == 3) {
        cv_format(label.text + 5, sizeof label.text - 5, "Q%d",
                  ((int32_t)self->origin / 3 + period) % 4 + 1);
    } else if (self->months > 0) {
        label.text[self->months == 12 ? 4 : 7] = '\0';
    }
    return label;
}

static double period_of(const cv_periods *self, double date)
{
    if (self->months > 0) {
        return floor((month_of(date) - self->origin) / self->months);
    }
    return floor((date - self->origin) / self->length + 1e-9);
}

/* A round length that gives numbers about ten periods. */
static double usual_length(double least, double greatest)
{
    double rough = (greatest - least) / 12;
    if (rough < 1 && least == floor(least) && greatest == floor(greatest) && rough > 0.1) {
        return 1;
    }
    double power = isnormal(rough) ? pow(10, floor(log10(rough))) : 1;
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static calibval_status read_window(const cv_options *options, double least, cv_periods *self,
                                   calibval_error *error)
{
    static const struct {
        const char *word;
        int32_t months;
        int32_t days;
    } units[] = {
        {"day", 0, 1}, {"week", 0, 7}, {"month", 1, 0}, {"quarter", 3, 0}, {"year", 12, 0}};
    bool dates = self->kind == CV_COLUMN_DATES;
    for (int i = 0; i < CV_LENGTH(units); i++) {
        if (!cv_same_word(options->window, units[i].word)) {
            continue;
        }
        if (!dates) {
            return CV_FAIL(error, CALIBVAL_BAD_DATA,
                           "column \"%s\" holds numbers, not dates such as 2024-02-29; set window "
                           "to a length in its units",
                           options->date);
        }
        self->months = units[i].months;
        self->length = units[i].days;
        self->origin = self->months > 0
                           ? month_of(least) - month_of(least) % self->months
                           : A_MONDAY + self->length * floor((least - A_MONDAY) / self->length);
        return CALIBVAL_OK;
    }
    if (!cv_parse_number(options->window, &self->length) || !(self->length > 0)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "option window: \"%s\" is not day, week, month, quarter, year or a length "
                       "above 0",
                       options->window);
    }
    self->origin = dates ? floor(least) : least;
    return CALIBVAL_OK;
}

calibval_status cv_periods_create(cv_work *work, cv_options *options, cv_column_kind kind,
                                  const double *dates, int64_t rows, cv_periods *self,
                                  int32_t **codes)
{
    double least;
    double greatest;
    cv_vector_kernels_for(work)->range(dates, rows, &least, &greatest);
    if (kind == CV_COLUMN_DATES && (least < FIRST_DAY || greatest > LAST_DAY)) {
        return CV_FAIL(work->error, CALIBVAL_BAD_DATA,
                       "column \"%s\" has a date outside the years 1 to 9999; dates count days "
                       "from 1970-01-01",
                       options->date);
    }
    if (!options->window) {
        options->window = kind == CV_COLUMN_DATES ? "month"
                                                  : cv_arena_format(&work->arena, "%.1g",
                                                                    usual_length(least, greatest));
        if (!options->window) {
            return CALIBVAL_OUT_OF_MEMORY;
        }
    }
    *self = (cv_periods){kind};
    CV_TRY(read_window(options, least, self, work->error));
    double count = period_of(self, greatest) + 1;
    if (!(count <= CV_MAX_PERIODS)) {
        return CV_FAIL(work->error, CALIBVAL_OVER_LIMIT,
                       "column \"%s\" runs from %s to %s, which is more than the limit of %d "
                       "periods; correct it, or set a longer window",
                       options->date, cv_value_label(kind, least).text,
                       cv_value_label(kind, greatest).text, CV_MAX_PERIODS);
    }
    self->count = (int32_t)count;
    CV_NEW(&work->arena, *codes, rows);
    for (int64_t row = 0; row < rows; row++) {
        (*codes)[row] = (int32_t)period_of(self, dates[row]);
    }
    return CALIBVAL_OK;
}
