/* Folds of units that differ in size. The imbalance is, summed over the strata, the distance
 * between the folds' shares of the stratum and the shares that they should have. */
#include "plan/deal.h"

#include <math.h>
#include <string.h>

#include "numeric/sort.h"

/* Past this many units times folds, the search alone leaves no imbalance worth a second start. */
#define LARGEST_FIRST_LIMIT 2e7

typedef struct ledger {
    const cv_units *units;
    cv_shares shares;
    double per_patient[CV_MAX_STRATA]; /* one patient's share of the stratum */
    double squares[CV_MAX_STRATA];     /* of the excess, summed over the folds */
    double *excess;                    /* [fold * strata + stratum] */
    int32_t *members;                  /* per fold */
    int32_t *fold;                     /* per unit */
} ledger;

static double share_of(const ledger *self, int64_t unit, int32_t stratum)
{
    return self->units->patients[unit * self->units->strata + stratum] * self->per_patient[stratum];
}

static double *excess_of(const ledger *self, int64_t fold)
{
    return self->excess + fold * self->units->strata;
}

static double imbalance(const ledger *self, const double *squares)
{
    double sum = 0;
    for (int32_t stratum = 0; stratum < self->units->strata; stratum++) {
        sum += sqrt(CV_MAX(squares[stratum], 0));
    }
    return sum;
}

/* Counts the ledger afresh from its folds, and returns the imbalance: infinite if one is empty. */
static double tally(ledger *self)
{
    int32_t strata = self->units->strata;
    double held_out = self->shares.held_out;
    for (int32_t fold = 0; fold < self->shares.count; fold++) {
        double due = held_out > 0 ? fold ? held_out : 1 - held_out : 1.0 / self->shares.count;
        for (int32_t stratum = 0; stratum < strata; stratum++) {
            excess_of(self, fold)[stratum] = self->per_patient[stratum] > 0 ? -due : 0;
        }
        self->members[fold] = 0;
    }
    for (int32_t unit = 0; unit < self->units->count; unit++) {
        self->members[self->fold[unit]]++;
        for (int32_t stratum = 0; stratum < strata; stratum++) {
            excess_of(self, self->fold[unit])[stratum] += share_of(self, unit, stratum);
        }
    }
    bool empty = false;
    memset(self->squares, 0, sizeof self->squares);
    for (int32_t fold = 0; fold < self->shares.count; fold++) {
        empty = empty || self->members[fold] == 0;
        for (int32_t stratum = 0; stratum < strata; stratum++) {
            self->squares[stratum] += pow(excess_of(self, fold)[stratum], 2);
        }
    }
    return empty ? INFINITY : imbalance(self, self->squares);
}

/* Moves `unit` to fold `to`, in exchange for `partner` unless that is -1, if it helps. */
static void try_exchange(ledger *self, int32_t unit, int32_t to, int32_t partner)
{
    int32_t from = self->fold[unit];
    if (from == to || (partner < 0 && self->members[from] == 1)) {
        return;
    }
    double *giver = excess_of(self, from);
    double *taker = excess_of(self, to);
    double moved[CV_MAX_STRATA] = {0};
    double squares[CV_MAX_STRATA] = {0};
    for (int32_t s = 0; s < self->units->strata; s++) {
        moved[s] = share_of(self, unit, s) - (partner < 0 ? 0 : share_of(self, partner, s));
        squares[s] = self->squares[s] + 2 * moved[s] * (taker[s] - giver[s] + moved[s]);
    }
    if (imbalance(self, squares) > imbalance(self, self->squares)) {
        return;
    }
    for (int32_t s = 0; s < self->units->strata; s++) {
        giver[s] -= moved[s];
        taker[s] += moved[s];
        self->squares[s] = squares[s];
    }
    self->fold[unit] = to;
    if (partner >= 0) {
        self->fold[partner] = from;
    } else {
        self->members[from]--;
        self->members[to]++;
    }
}

/* Tries random moves and swaps, and returns the imbalance that is left. */
static double search(ledger *self, cv_random *random)
{
    int32_t count = self->units->count;
    int64_t trials = (int64_t)fmin(8.0 * count * count, 4000.0 * self->shares.count);
    tally(self);
    for (int64_t trial = 0; trial < CV_MIN(trials, 4000000); trial++) {
        int32_t unit = (int32_t)cv_random_below(random, count);
        if (trial % 2 == 0) {
            try_exchange(self, unit, (int32_t)cv_random_below(random, self->shares.count), -1);
        } else {
            int32_t partner = (int32_t)cv_random_below(random, count);
            try_exchange(self, unit, self->fold[partner], partner);
        }
    }
    return tally(self);
}

/* Adds `unit` to the fold where it spreads the strata least, and at a tie to the smaller one. Here
 * the excess is over the mean of the folds so far. */
static void place(ledger *self, int32_t unit, double *size)
{
    int32_t folds = self->shares.count;
    int32_t strata = self->units->strata;
    double least = INFINITY;
    double best[CV_MAX_STRATA] = {0};
    int32_t chosen = 0;
    for (int32_t fold = 0; fold < folds; fold++) {
        double squares[CV_MAX_STRATA] = {0};
        for (int32_t s = 0; s < strata; s++) {
            double share = share_of(self, unit, s);
            squares[s] =
                self->squares[s] + share * (2 * excess_of(self, fold)[s] + share - share / folds);
        }
        double spread = imbalance(self, squares);
        if (spread < least * (1 - 1e-9) ||
            (spread < least * (1 + 1e-5) && size[fold] < size[chosen])) {
            least = spread;
            chosen = fold;
            memcpy(best, squares, sizeof best);
        }
    }
    for (int32_t s = 0; s < strata; s++) {
        double share = share_of(self, unit, s);
        for (int32_t fold = 0; fold < folds; fold++) {
            excess_of(self, fold)[s] += (fold == chosen ? share : 0) - share / folds;
        }
        size[chosen] += self->units->patients[(int64_t)unit * strata + s];
    }
    memcpy(self->squares, best, sizeof best);
    self->fold[unit] = chosen;
}

/* The greedy rule that scikit-learn describes: the units with the most uneven strata go first. */
static calibval_status deal_largest_first(cv_work *work, ledger *self)
{
    const cv_units *units = self->units;
    double *key;
    double *size;
    cv_row *order;
    CV_NEW(&work->arena, key, units->count);
    CV_NEW(&work->arena, order, units->count);
    CV_NEW_ZEROED(&work->arena, size, self->shares.count);
    for (int64_t unit = 0; unit < units->count; unit++) {
        double sum = 0;
        double squares = 0;
        for (int32_t stratum = 0; stratum < units->strata; stratum++) {
            double patients = units->patients[unit * units->strata + stratum];
            sum += patients;
            squares += patients * patients;
        }
        key[unit] = sum * sum - units->strata * squares;
    }
    CV_TRY(cv_sort_order(work, key, units->count, order, NULL));
    memset(self->excess, 0, sizeof(double) * self->shares.count * units->strata);
    memset(self->squares, 0, sizeof self->squares);
    for (int32_t at = 0; at < units->count; at++) {
        place(self, order[at], size);
    }
    return CALIBVAL_OK;
}

calibval_status cv_balance(cv_work *work, const cv_units *units, cv_shares shares,
                           cv_random *random, int32_t *fold)
{
    if (!units->patients) {
        return CALIBVAL_OK;
    }
    cv_mark mark = cv_arena_mark(&work->arena);
    ledger self = {.units = units, .shares = shares, .fold = fold};
    CV_NEW(&work->arena, self.excess, (int64_t)shares.count * units->strata);
    CV_NEW(&work->arena, self.members, shares.count);
    for (int32_t stratum = 0; stratum < units->strata; stratum++) {
        double total = 0;
        for (int64_t unit = 0; unit < units->count; unit++) {
            total += units->patients[unit * units->strata + stratum];
        }
        self.per_patient[stratum] = total > 0 ? 1 / total : 0;
    }
    double found = search(&self, random);

    /* The random start makes repeats differ, so it stands unless the greedy rule beats it. */
    if (units->strata > 1 && shares.held_out == 0 &&
        (double)units->count * shares.count <= LARGEST_FIRST_LIMIT) {
        CV_NEW(&work->arena, self.fold, units->count);
        CV_TRY(deal_largest_first(work, &self));
        tally(&self);
        if (imbalance(&self, self.squares) < found * (1 - 1e-9) && search(&self, random) < found) {
            memcpy(fold, self.fold, sizeof *fold * units->count);
        }
    }
    cv_arena_rewind(&work->arena, mark);
    return cv_work_poll(work);
}
