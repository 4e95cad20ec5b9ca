/* Histograms of the predictions by outcome. */
#include "metrics/discrimination/describe.h"

#include <math.h>

#include "metrics/uncensored.h"

enum { MOST_BINS = 50 };
enum { EVENT, NO_EVENT, COMPETING, CENSORED, ALL, CLASS_COUNT };
static const char *const class_names[] = {"event", "no_event", "competing", "censored", "all"};

typedef struct histogram {
    int32_t bins;
    double edges[MOST_BINS + 3];
    double counts[CLASS_COUNT][MOST_BINS + 2];
} histogram;

/* Bins of 1, 2 or 5 times a power of ten. Dividing by the power makes the edges exact decimals. */
static void choose_edges(double least, double greatest, histogram *self)
{
    double size = fmax(fabs(least), fabs(greatest));
    double wanted = fmax((greatest - least) / MOST_BINS, 1e-12 * size);
    if (greatest == least || wanted < 1e-300) {
        wanted = size > 1e-290 ? size / 100 : 0.01;
    }
    double exponent = floor(log10(wanted));
    double up = exponent > 0 ? pow(10, exponent) : 1;
    double down = exponent < 0 ? pow(10, -exponent) : 1;
    double digits = wanted * down / up;
    double multiple = digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10;
    double first = floor(least * down / up / multiple) + 1;
    while (first * multiple * up / down > least) {
        first--;
    }
    self->edges[0] = first * multiple * up / down;
    do {
        self->bins++;
        self->edges[self->bins] = (first + self->bins) * multiple * up / down;
    } while (self->edges[self->bins] < greatest && self->bins < MOST_BINS + 2);
}

static int class_at_horizon(const cv_sample *sample, int64_t row)
{
    double status = sample->outcome.observed[row];
    double time = sample->outcome.time[row];
    if (time > sample->horizon || (status == 0 && time == sample->horizon)) {
        return NO_EVENT;
    }
    return status == 1 ? EVENT : status == 2 ? COMPETING : CENSORED;
}

static void count_bin(const cv_work *work, const cv_sample *sample, int64_t from, int64_t to,
                      int32_t bin, histogram *self)
{
    if (cv_is_time_to_event(sample->outcome.type)) {
        for (int64_t position = from; position < to; position++) {
            int64_t row = cv_sample_ranked(sample, position);
            self->counts[class_at_horizon(sample, row)][bin] += cv_sample_weight(sample, row);
        }
        return;
    }
    cv_totals totals = cv_totals_between(work, &sample->outcome, from, to);
    self->counts[ALL][bin] = totals.weight;
    self->counts[EVENT][bin] = totals.observed;
    self->counts[NO_EVENT][bin] = totals.weight - totals.observed;
}

static bool has_class(const cv_sample *sample, int class)
{
    cv_type type = sample->outcome.type;
    switch (class) {
    case EVENT:
        return type != CV_CONTINUOUS;
    case NO_EVENT:
        return type == CV_BINARY || (cv_is_time_to_event(type) && !isnan(sample->horizon));
    case COMPETING:
        return type == CV_COMPETING;
    case CENSORED:
        return cv_is_time_to_event(type);
    default:
        return type == CV_CONTINUOUS;
    }
}

/* A bin holds its lower edge, and the last one both. A scale with an infinite value is left out. */
static void describe_scale(const cv_work *work, const cv_sample *sample, const char *scale,
                           const double *values, calibval_table *table)
{
    int64_t rows = sample->outcome.rows;
    double least = values[cv_sample_ranked(sample, 0)];
    double greatest = values[cv_sample_ranked(sample, rows - 1)];
    if (!isfinite(greatest - least)) {
        return;
    }
    histogram self = {0};
    choose_edges(least, greatest, &self);
    int64_t from = 0;
    for (int32_t bin = 0; bin < self.bins; bin++) {
        int64_t to =
            bin + 1 < self.bins ? cv_sample_count_below(sample, values, self.edges[bin + 1]) : rows;
        count_bin(work, sample, from, to, bin, &self);
        from = to;
    }
    for (int class = 0; class < CLASS_COUNT; class ++) {
        for (int32_t bin = 0; has_class(sample, class) && bin < self.bins; bin++) {
            cv_table_add_row(table);
            cv_table_set_text(table, "scale", scale);
            cv_table_set_text(table, "outcome", class_names[class]);
            cv_table_set_number(table, "from", self.edges[bin]);
            cv_table_set_number(table, "to", self.edges[bin + 1]);
            cv_table_set_count(table, &sample->outcome, "count", self.counts[class][bin]);
        }
    }
}

calibval_status cv_distribution_describe(cv_work *work, const cv_sample *sample,
                                         calibval_result *result)
{
    if (sample->outcome.rows == 0) {
        return CALIBVAL_OK;
    }
    calibval_table *table = cv_result_table(result, "distribution");
    if (sample->predicted || !sample->linear) {
        describe_scale(work, sample, "predicted",
                       sample->predicted ? sample->predicted : sample->score, table);
    }
    if (sample->linear && sample->outcome.type != CV_CONTINUOUS) {
        describe_scale(work, sample, "linear", sample->linear, table);
    }
    return CALIBVAL_OK;
}
