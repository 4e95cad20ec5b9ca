#include "study/monitor/cusum.h"

#include <math.h>
#include <string.h>

/* Saved states count in cells, so these numbers are part of the format. */
#define WIDEST_CELL 0.025
#define FEWEST_CELLS 16     /* in the log of drift_odds, or in drift_sd */
#define LARGEST_RESIDUAL 4  /* standard deviations: a wilder outcome counts as this */
#define SPREAD_MEMORY 500.0 /* outcomes */
#define SPREAD_WARM_UP 20
#define SD_OVER_MEAN_SIZE 1.2533141373155003

calibval_status cv_cusum_settings_read(const cv_options *options, cv_cusum_settings *settings,
                                       calibval_error *error)
{
    bool binary = options->type == CV_BINARY;
    if (!binary && options->type != CV_CONTINUOUS) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "the CUSUM needs the option type to be binary or continuous; censored "
                       "outcomes are monitored by windows alone");
    }
    if (binary ? CV_GIVEN(options, drift_sd) : CV_GIVEN(options, drift_odds)) {
        return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                       "option drift_odds is for a binary outcome, and drift_sd for a continuous "
                       "one");
    }
    *settings = (cv_cusum_settings){options->type, options->false_alarm, options->false_alarm_span,
                                    binary ? options->drift_odds : options->drift_sd};
    return CALIBVAL_OK;
}

static void restart(cv_cusum *self)
{
    for (int side = 0; side < CV_SIDES; side++) {
        self->sides[side] = (cv_cusum_side){.mass = self->sides[side].mass, .cells = 1, .kept = 1};
        self->sides[side].mass[0] = 1;
    }
    self->limit = 0;
    self->allowance = 0;
}

calibval_status cv_cusum_create(cv_work *work, const cv_cusum_settings *settings, cv_cusum *self)
{
    *self = (cv_cusum){.settings = *settings, .kernels = cv_cusum_kernels_for(work)};
    if (settings->type == CV_BINARY) {
        self->jump = (int32_t)fmax(ceil(log(settings->drift) / WIDEST_CELL), FEWEST_CELLS);
        self->cell = log(settings->drift) / self->jump;
    } else {
        self->jump = 2 * LARGEST_RESIDUAL * FEWEST_CELLS;
        self->cell = settings->drift / FEWEST_CELLS;
    }
    /* With this hazard, the two sides' chances of an alarm add to at most false_alarm. */
    self->budget = -2 * log1p(-settings->false_alarm / 2);

    /* Under calibration a statistic exceeds h with a chance below exp(-h). */
    self->most = (int32_t)((log(settings->span / self->budget) + 3) / self->cell);

    /* A jump's worth of zeros lies before each distribution, and there is room for one after. */
    int64_t length = self->most + 1 + 2 * self->jump;
    double *memory;
    CV_NEW_ZEROED(&work->arena, memory, 3 * length);
    self->sides[CV_HIGHER].mass = memory + self->jump;
    self->sides[CV_LOWER].mass = memory + self->jump + length;
    self->spare = memory + self->jump + 2 * length;
    restart(self);
    return CALIBVAL_OK;
}

/* An outcome that has this `chance` of favouring the side, and does so if `rises`. Its
 * log-likelihood ratio is log(odds) if it rises, less log(1 - chance + chance * odds) either way.
 */
static void advance(cv_cusum *self, cv_cusum_side *side, double chance, bool rises, int32_t jump,
                    double odds)
{
    side->carry += log1p(chance * (odds - 1)) / self->cell;
    int32_t fall = CV_MIN((int32_t)side->carry, jump);
    side->carry = fmin(side->carry - fall, 1);
    side->statistic = CV_MAX(side->statistic + (rises ? jump : 0) - fall, 0);

    double *before = side->mass;
    double *after = self->spare;
    double stay = (1 - chance) / side->kept;
    memset(before + side->cells, 0, jump * sizeof *before);
    side->cells += jump - fall;
    self->kernels->mix(stay, before + fall, chance / side->kept, before + fall - jump, side->cells,
                       after);
    double floored = 0;
    for (int32_t i = 0; i < fall; i++) {
        floored += before[i];
    }
    after[0] += stay * floored;
    side->mass = after;
    self->spare = before;
}

static double mass_at(const cv_cusum_side *side, int32_t cell)
{
    return cell < side->cells ? side->mass[cell] : 0;
}

/* Lowers the limit while the allowance covers the mass above it, and takes that mass away. */
static void set_limit(cv_cusum *self)
{
    cv_cusum_side *sides = self->sides;
    self->allowance = fmin(self->allowance + self->budget / self->settings.span, self->budget);
    double affordable = -expm1(-self->allowance);
    double above[CV_SIDES] = {0};
    int32_t limit = CV_MAX(sides[CV_HIGHER].cells, sides[CV_LOWER].cells) - 1;
    for (; limit > 0; limit--) {
        double higher = above[CV_HIGHER] + mass_at(&sides[CV_HIGHER], limit);
        double lower = above[CV_LOWER] + mass_at(&sides[CV_LOWER], limit);
        if (higher + lower > affordable && limit <= self->most) {
            break;
        }
        above[CV_HIGHER] = higher;
        above[CV_LOWER] = lower;
    }
    self->limit = limit;
    for (int side = 0; side < CV_SIDES; side++) {
        sides[side].cells = CV_MIN(sides[side].cells, limit + 1);
        sides[side].kept = 1 - above[side];
        self->allowance = fmax(self->allowance + log1p(-above[side]), 0);
    }
}

/* Given the size z of a standardised residual, its sign is a fair coin under calibration, and has
 * the log odds 2 drift z under drift. The spread depends on sizes alone, so an error in it costs
 * power and never a false alarm. */
static int32_t jump_of_residual(cv_cusum *self, double residual)
{
    double size = fmin(fabs(residual), 1e300);
    if (self->spread > 0 && self->outcomes > SPREAD_WARM_UP) {
        size = fmin(size, LARGEST_RESIDUAL * SD_OVER_MEAN_SIZE * self->spread);
    }
    self->spread += (size - self->spread) / fmin(self->outcomes, SPREAD_MEMORY);
    double z = size > 0 ? fmin(size / (SD_OVER_MEAN_SIZE * self->spread), LARGEST_RESIDUAL) : 0;
    return (int32_t)lround(2 * FEWEST_CELLS * z);
}

bool cv_cusum_add(cv_cusum *self, double predicted, double observed)
{
    if (self->last_alarm == self->outcomes) {
        restart(self);
    }
    self->outcomes++;
    bool binary = self->settings.type == CV_BINARY;
    bool above = binary ? observed == 1 : observed > predicted;
    double chance = binary ? predicted : 0.5;
    int32_t jump = binary ? self->jump : jump_of_residual(self, observed - predicted);
    double odds = binary ? self->settings.drift : exp(jump * self->cell);
    advance(self, &self->sides[CV_HIGHER], chance, above, jump, odds);
    advance(self, &self->sides[CV_LOWER], 1 - chance, !above, jump, odds);
    set_limit(self);

    int32_t side = self->sides[CV_LOWER].statistic > self->sides[CV_HIGHER].statistic;
    if (self->sides[side].statistic <= self->limit) {
        return false;
    }
    self->alarms++;
    self->last_alarm = self->outcomes;
    self->last_side = side;
    return true;
}

const char *cv_cusum_side_name(int32_t side)
{
    return side == CV_HIGHER ? "higher" : "lower";
}

void cv_cusum_write_point(const cv_cusum *self, calibval_table *table)
{
    for (int side = 0; side < CV_SIDES; side++) {
        cv_table_set_number(table, cv_cusum_side_name(side),
                            self->sides[side].statistic * self->cell);
    }
    cv_table_set_number(table, "limit", self->limit * self->cell);
}

void cv_cusum_write_summary(const cv_cusum *self, calibval_table *table)
{
    bool alarmed = self->alarms > 0;
    cv_table_set_integer(table, "outcomes", self->outcomes);
    cv_cusum_write_point(self, table);
    cv_table_set_integer(table, "alarms", self->alarms);
    cv_table_set_integer(table, "last_alarm", alarmed ? (double)self->last_alarm : NAN);
    cv_table_set_text(table, "direction", alarmed ? cv_cusum_side_name(self->last_side) : NULL);
}
