#include "numeric/random.h"

#include <math.h>

/* SplitMix64's finaliser: near inputs give unrelated outputs. */
static uint64_t scramble(uint64_t x)
{
    x += 0x9e3779b97f4a7c15ULL;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return x ^ x >> 31;
}

cv_random cv_random_start(uint64_t seed, cv_stream stream, uint64_t index)
{
    uint64_t a = scramble(seed);
    uint64_t b = scramble(a + (uint64_t)stream);
    uint64_t c = scramble(b + index);
    cv_random random = {.state = (cv_uint128)c << 64 | scramble(c ^ a),
                        .increment = (cv_uint128)scramble(c + b) << 64 | scramble(c) | 1};
    cv_random_next(&random);
    return random;
}

double cv_random_uniform(cv_random *self)
{
    return ((double)(cv_random_next(self) >> 12) + 0.5) * 0x1p-52;
}

/* Lemire's multiply and reject. */
uint64_t cv_random_below(cv_random *self, uint64_t bound)
{
    for (;;) {
        cv_uint128 product = (cv_uint128)cv_random_next(self) * bound;
        if ((uint64_t)product >= bound || (uint64_t)product >= (0 - bound) % bound) {
            return (uint64_t)(product >> 64);
        }
    }
}

/* Marsaglia's polar method. */
double cv_random_normal(cv_random *self)
{
    for (;;) {
        double u = 2 * cv_random_uniform(self) - 1;
        double v = 2 * cv_random_uniform(self) - 1;
        double square = u * u + v * v;
        if (square < 1) {
            return u * sqrt(-2 * log(square) / square);
        }
    }
}

/* Marsaglia and Tsang's method; a shape below 1 is raised by 1 and scaled back. */
double cv_random_gamma(cv_random *self, double shape)
{
    double shrink = shape < 1 ? pow(cv_random_uniform(self), 1 / shape) : 1;
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
        double z = cv_random_normal(self);
        double t = z / sqrt(9 * d);
        double excess = t * (3 + t * (3 + t)); /* (1 + t)^3 - 1 */
        double u = cv_random_uniform(self);
        if (t > -1 &&
            (u < 1 - 0.0331 * z * z * z * z || log(u) < z * z / 2 + d * (log1p(excess) - excess))) {
            return shrink * d * (1 + excess);
        }
    }
}

double cv_random_binomial(cv_random *self, double trials, double probability)
{
    /* The count of uniforms below `probability`. The one nearest to it in expectation is a beta
     * variate, and settles those on one side of it, which takes the square root of the mean. */
    double successes = 0;
    while (trials * fmin(probability, 1 - probability) > 20) {
        double rank = floor(trials * probability) + 1;
        double below = cv_random_gamma(self, rank);
        double x = below / (below + cv_random_gamma(self, trials + 1 - rank));
        if (x < probability) {
            successes += rank;
            trials -= rank;
            probability = (probability - x) / (1 - x);
        } else {
            trials = rank - 1;
            probability /= x;
        }
    }
    /* Inversion, from the rarer side. */
    double rare = fmax(fmin(probability, 1 - probability), 0);
    double odds = rare / (1 - rare);
    double mass = exp(trials * log1p(-rare));
    double u = cv_random_uniform(self);
    double count = 0;
    while (u > mass && count < trials && mass > 0) {
        u -= mass;
        count++;
        mass *= odds * (trials + 1 - count) / count;
    }
    return successes + (probability > 0.5 ? trials - count : count);
}

void cv_random_shuffle(cv_random *self, cv_row *rows, int64_t count)
{
    for (int64_t i = count - 1; i > 0; i--) {
        uint64_t j = cv_random_below(self, (uint64_t)i + 1);
        cv_row row = rows[i];
        rows[i] = rows[j];
        rows[j] = row;
    }
}
