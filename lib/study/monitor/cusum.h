/* A two-sided calibration CUSUM whose limit follows the case mix.
 *
 * Each side adds the log-likelihood ratio of drift against calibration, and never falls below 0.
 * The sums are whole numbers of small cells, so the distribution that they would have under
 * calibration, given the predictions so far and no alarm, is a Markov chain that is carried along
 * exactly. Every outcome earns an equal allowance of false-alarm hazard, and the limit is the
 * lowest that the unspent allowance pays for. */
#ifndef CV_STUDY_MONITOR_CUSUM_H
#define CV_STUDY_MONITOR_CUSUM_H

#include "base/options.h"
#include "base/result.h"
#include "study/monitor/cusum_kernels.h"

enum { CV_HIGHER, CV_LOWER, CV_SIDES }; /* the outcomes, against the predictions */

typedef struct cv_cusum_settings {
    cv_type type; /* binary or continuous */
    double false_alarm;
    int64_t span;
    double drift; /* a factor on the odds, or residual standard deviations */
} cv_cusum_settings;

typedef struct cv_cusum_side {
    int32_t statistic; /* in cells */
    double carry;      /* the part of a cell that is still to be subtracted */
    double *mass;      /* the chance of each value of the statistic under calibration */
    int32_t cells;     /* the length of `mass` */
    double kept;       /* its sum: the chance that the last outcome raised no alarm */
} cv_cusum_side;

typedef struct cv_cusum {
    cv_cusum_settings settings;
    const cv_cusum_kernels *kernels;
    double cell;   /* the log-likelihood ratio of one cell */
    int32_t jump;  /* the most cells that one outcome adds */
    int32_t most;  /* the greatest limit */
    double budget; /* the hazard allowed over one span */
    double *spare;

    cv_cusum_side sides[CV_SIDES];
    int32_t limit; /* a statistic above it is an alarm */
    double allowance;
    double spread; /* continuous outcomes: the recent mean size of a residual */
    int64_t outcomes;
    int64_t alarms;
    int64_t last_alarm; /* the outcome's number from 1, or 0 */
    int32_t last_side;
} cv_cusum;

/* From the options of the monitor command. */
calibval_status cv_cusum_settings_read(const cv_options *options, cv_cusum_settings *settings,
                                       calibval_error *error);

/* Its memory, which never grows, is in the work's arena. */
calibval_status cv_cusum_create(cv_work *work, const cv_cusum_settings *settings, cv_cusum *self);

/* True if this outcome raises an alarm. The next one then starts both sides from 0. */
bool cv_cusum_add(cv_cusum *self, double predicted, double observed);

const char *cv_cusum_side_name(int32_t side);

/* Sets the columns higher, lower and limit of the table's last row. */
void cv_cusum_write_point(const cv_cusum *self, calibval_table *table);

/* Sets those, and the counts and the last alarm. */
void cv_cusum_write_summary(const cv_cusum *self, calibval_table *table);

#endif
