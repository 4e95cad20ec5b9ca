#include "study/repeats.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "numeric/distribution.h"
#include "study/fold_tables.h"

calibval_status cv_table_mean_create(cv_arena *arena, const calibval_table *first,
                                     cv_table_mean *self)
{
    int64_t rows = first ? calibval_table_row_count(first) : 0;
    int64_t cells = rows * calibval_table_column_count(first);
    *self = (cv_table_mean){.layout = first};
    CV_NEW_ZEROED(arena, self->mean, cells);
    CV_NEW_ZEROED(arena, self->seen, cells);
    CV_NEW_ZEROED(arena, self->troubled, rows);
    CV_NEW_ZEROED(arena, self->trouble, rows);
    return CALIBVAL_OK;
}

/* P-values are averaged as the normal deviates behind them. */
static bool is_p_value(const char *column)
{
    return strcmp(column, "p_value") == 0;
}

void cv_table_mean_add(cv_table_mean *self, const calibval_table *table)
{
    int64_t rows = calibval_table_row_count(self->layout);
    self->repeats++;
    table = calibval_table_row_count(table) == rows ? table : NULL;
    for (int32_t column = 0; column < calibval_table_column_count(self->layout); column++) {
        const char *name = calibval_table_column_name(self->layout, column);
        const double *cells =
            calibval_table_numbers(table, calibval_table_find_column(table, name));
        bool deviate = is_p_value(name);
        for (int64_t row = 0; cells && row < rows; row++) {
            int64_t cell = column * rows + row;
            if (!isnan(cells[row])) {
                double value =
                    deviate ? cv_normal_quantile(fmax(cells[row], 1e-300) / 2) : cells[row];
                self->mean[cell] += (value - self->mean[cell]) / ++self->seen[cell];
            }
        }
    }
    for (int64_t row = 0; row < rows; row++) {
        const char *status = table ? cv_table_text(table, "status", row) : "the fits failed";
        if (status && strcmp(status, "ok") != 0) {
            self->troubled[row]++;
            cv_format(self->trouble[row], sizeof self->trouble[row], "%s", status);
        }
    }
}

static void write_cell(const cv_table_mean *self, calibval_table *table, int32_t column,
                       int64_t row)
{
    const char *name = calibval_table_column_name(self->layout, column);
    int64_t cell = column * calibval_table_row_count(self->layout) + row;
    double mean = self->mean[cell];
    if (self->repeats - self->seen[cell] > CV_MOST_LOST * self->repeats) {
        cv_table_set_number(table, name, NAN);
    } else if (strcmp(name, "resamples_used") == 0) {
        cv_table_set_integer(table, name, rint(mean * self->repeats));
    } else {
        cv_table_set_number(table, name, is_p_value(name) ? 2 * cv_normal_cdf(mean) : mean);
    }
}

void cv_table_mean_write(const cv_table_mean *self, calibval_result *result)
{
    const calibval_table *layout = self->layout;
    calibval_table *table = layout ? cv_result_table(result, calibval_table_name(layout)) : NULL;
    for (int64_t row = 0; row < calibval_table_row_count(layout); row++) {
        cv_table_add_row(table);
        cv_table_copy_cells(table, layout, row);
        for (int32_t column = 0; column < calibval_table_column_count(layout); column++) {
            if (calibval_table_numbers(layout, column)) {
                write_cell(self, table, column, row);
            }
        }
        bool troubled = self->troubled[row] > CV_MOST_LOST * self->repeats;
        cv_table_set_text(table, "status", troubled ? self->trouble[row] : "ok");
    }
}
