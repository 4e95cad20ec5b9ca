/* The CUSUM over a dataset. */
#ifndef CV_STUDY_MONITOR_REPLAY_H
#define CV_STUDY_MONITOR_REPLAY_H

#include "study/assess/assess.h"

/* Adds the tables monitor, alarms and cusum or, where the CUSUM does not apply, a note. */
calibval_status cv_cusum_replay(cv_work *work, const cv_scored *scored, const cv_options *options,
                                cv_column_kind kind, const double *dates, calibval_result *result);

/* Sets a cell of the table's last row to a date, as text, or to a number. */
void cv_table_set_date(calibval_table *table, const char *column, cv_column_kind kind, double date);

#endif
