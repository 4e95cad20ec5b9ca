/* A model's terms: what they read, and the design columns that they expand to.
 *
 * A formula is parsed from text, then given its levels and knots, by a cohort or a saved file, and
 * then laid out in columns. */
#ifndef CV_DATA_FORMULA_H
#define CV_DATA_FORMULA_H

#include <math.h>

#include "data/cohort.h"

#define CV_MAX_TERM_PARTS 6
#define CV_MAX_KNOTS 20

/* A column of the dataset. A category's value is the number of its level. */
typedef struct cv_predictor {
    const char *name;
    const char **levels; /* NULL for a number; the first is the reference */
    int32_t level_count;
    double fill; /* stands for a missing value; NaN if there is no such rule */
} cv_predictor;

typedef enum cv_transform {
    CV_PART_PLAIN, /* a number or a category, as its predictor is */
    CV_PART_FACTOR,
    CV_PART_LOG,
    CV_PART_POWER,
    CV_PART_SPLINE,
    CV_PART_MISSING /* 1 where the predictor is missing, else 0 */
} cv_transform;

/* A function of one predictor. */
typedef struct cv_part {
    int32_t predictor;
    cv_transform transform;
    double power;
    int32_t knot_count;
    double *knots; /* NULL until they are placed */
} cv_part;

/* A product of parts. */
typedef struct cv_term {
    const char *name;
    int32_t part_count;
    int32_t parts[CV_MAX_TERM_PARTS];
    int32_t first_column;
    int32_t column_count;
} cv_term;

typedef struct cv_term_column {
    const char *name;
    int32_t term;

    /* For each of the term's parts: the level, or the spline's basis function, 0 being linear. */
    int32_t piece[CV_MAX_TERM_PARTS];
} cv_term_column;

typedef struct cv_formula {
    cv_predictor *predictors;
    int32_t predictor_count;
    cv_part *parts;
    int32_t part_count;
    cv_term *terms; /* main effects, then interactions by their order */
    int32_t term_count;
    int32_t *offsets; /* the parts that enter with a coefficient of 1 */
    int32_t offset_count;
    int32_t strata;          /* the predictor, or -1 */
    cv_term_column *columns; /* without the intercept */
    int32_t column_count;
} cv_formula;

/* `dataset`, which may be NULL, tells a name with odd signs from an expression, and settles its
 * letter case. `strata` may be NULL. */
calibval_status cv_formula_parse(cv_work *work, const cv_texts *terms, const char *strata,
                                 const calibval_dataset *dataset, cv_formula *formula);

/* Takes the levels and the knots from the cohort, applies the options reference and fill, and lays
 * out the columns. */
calibval_status cv_formula_bind(cv_work *work, cv_formula *formula, const cv_cohort *cohort,
                                const cv_options *options);

/* Names the terms and makes the columns, once levels and knots are known. */
calibval_status cv_formula_lay_out(cv_work *work, cv_formula *formula);

/* The terms and then the offsets, as text that parses to the same formula. */
calibval_status cv_formula_write(cv_work *work, const cv_formula *formula, cv_texts *terms);

/* A copy that shares no memory with `formula`. */
calibval_status cv_formula_copy(cv_arena *arena, const cv_formula *formula, cv_formula *copy);

/* By its exact name, or else the only one that differs in letter case. -1 if there is none. */
int32_t cv_formula_find(const cv_formula *formula, const char *name);

bool cv_formula_transforms(const cv_formula *formula, int32_t predictor, cv_transform transform);

/* Whether a spline has a number of knots and not yet the knots. */
bool cv_formula_lacks_knots(const cv_formula *formula);

/* Whether every part of `inner` is one of `outer`. */
bool cv_term_contains(const cv_term *outer, const cv_term *inner);

/* Reads an option whose items are predictor=value into a value, or NULL, per predictor. */
calibval_status cv_formula_settings(cv_work *work, const cv_formula *formula, const char *option,
                                    const cv_texts *items, const char ***values);

/* Whether the part stands for levels. */
static inline bool cv_part_is_category(const cv_formula *formula, const cv_part *part)
{
    return part->transform != CV_PART_MISSING && formula->predictors[part->predictor].levels;
}

static inline double cv_part_power(const cv_part *part, double x)
{
    return part->power == 2 ? x * x : pow(x, part->power);
}

#endif
