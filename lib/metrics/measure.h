/* The list of measures, and sets of them. */
#ifndef CV_METRICS_MEASURE_H
#define CV_METRICS_MEASURE_H

#include "base/options.h"

typedef enum cv_measure {
#define CV_MEASURE(name, ...) CV_M_##name,
#include "metrics/measures.def"
#undef CV_MEASURE
    CV_MEASURE_COUNT
} cv_measure;

typedef uint64_t cv_measure_set;
#define CV_BIT(measure) ((cv_measure_set)1 << (measure))
#define CV_SET(name) CV_BIT(CV_M_##name)

/* Where an interval is formed: x, log x, logit x, atanh x, or log(1 - x). */
typedef enum cv_scale {
    CV_ON_PLAIN,
    CV_ON_LOG,
    CV_ON_LOGIT,
    CV_ON_CORRELATION,
    CV_ON_BELOW_ONE
} cv_scale;

enum {
    CV_IS_COUNT = 1 << 0,      /* describes the sample: no interval and no correction */
    CV_IS_TEST = 1 << 1,       /* a test statistic: a p-value and no interval */
    CV_IS_RANKS = 1 << 2,      /* needs the order of the predictions alone, so no horizon */
    CV_IS_LOSS = 1 << 3,       /* less is better, and 0 is the least */
    CV_IS_ON_REQUEST = 1 << 4, /* not in the default set */
    CV_IS_NEEDS_FIT = 1 << 5   /* means nothing for a model whose coefficients are not finite */
};

typedef struct cv_measure_info {
    const char *name;
    const char *module;
    unsigned types;     /* a bit per cv_type */
    unsigned corrected; /* the same */
    cv_scale scale;
    unsigned flags;
    double ideal;
    const char *help;
} cv_measure_info;

const cv_measure_info *cv_measure_describe(cv_measure measure);

/* Where the interval is formed for this type of outcome: a mean of risks is on the logit scale. */
cv_scale cv_measure_scale(cv_measure measure, cv_type type);

/* An unknown name is CALIBVAL_BAD_OPTION, with the nearest one. */
calibval_status cv_measure_find(const char *name, cv_measure *measure, calibval_error *error);

/* The measures that have any of `flags`. */
cv_measure_set cv_measures_flagged(unsigned flags);

/* The default measures of a type: those that the bootstrap corrects, or the full set. */
cv_measure_set cv_measures_default(cv_type type, bool corrected);

/* The set that `names` asks for, where "default" and an empty list stand for `usual`. A measure
 * of another type is refused. */
calibval_status cv_measures_choose(const cv_texts *names, cv_type type, cv_measure_set usual,
                                   cv_measure_set *chosen, calibval_error *error);

#endif
