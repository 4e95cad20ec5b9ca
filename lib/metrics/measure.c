#include "metrics/measure.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* The short words of measures.def. */
enum {
    NONE = 0,
    BINARY = 1 << CV_BINARY,
    CONTINUOUS = 1 << CV_CONTINUOUS,
    SURVIVAL = 1 << CV_SURVIVAL,
    COMPETING = 1 << CV_COMPETING,
    TIMED = SURVIVAL | COMPETING,
    ALL = BINARY | CONTINUOUS | TIMED,
    COUNT = CV_IS_COUNT,
    TEST = CV_IS_TEST,
    RANKS = CV_IS_RANKS,
    LOSS = CV_IS_LOSS,
    ON_REQUEST = CV_IS_ON_REQUEST,
    NEEDS_FIT = CV_IS_NEEDS_FIT
};

static const cv_measure_info measures[] = {
#define CV_MEASURE(name, module, types, corrected, scale, ideal, flags, help)                      \
    {#name, #module, types, corrected, CV_ON_##scale, flags, ideal, help},
#include "metrics/measures.def"
#undef CV_MEASURE
};

_Static_assert(CV_MEASURE_COUNT <= 64, "a cv_measure_set has a bit per measure");

const cv_measure_info *cv_measure_describe(cv_measure measure)
{
    return &measures[measure];
}

cv_scale cv_measure_scale(cv_measure measure, cv_type type)
{
    bool mean = measure == CV_M_mean_observed || measure == CV_M_mean_predicted;
    return mean && type != CV_CONTINUOUS ? CV_ON_LOGIT : measures[measure].scale;
}

calibval_status cv_measure_find(const char *name, cv_measure *measure, calibval_error *error)
{
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        if (cv_same_word(name, measures[m].name)) {
            *measure = m;
            return CALIBVAL_OK;
        }
    }
    cv_suggestion nearest = {.wanted = name};
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        cv_suggestion_offer(&nearest, measures[m].name);
    }
    const char *hint = cv_same_word(name, "auc") || cv_same_word(name, "auroc")
                           ? "; the area under the ROC curve is c_statistic, or auc_t at a horizon"
                           : cv_suggestion_text(&nearest);
    return CV_FAIL(error, CALIBVAL_BAD_OPTION, "there is no measure \"%s\"%s", name, hint);
}

cv_measure_set cv_measures_flagged(unsigned flags)
{
    cv_measure_set set = 0;
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        set |= measures[m].flags & flags ? CV_BIT(m) : 0;
    }
    return set;
}

static cv_measure_set measures_of(cv_type type, bool corrected)
{
    cv_measure_set set = 0;
    for (int m = 0; m < CV_MEASURE_COUNT; m++) {
        unsigned types = corrected ? measures[m].corrected : measures[m].types;
        set |= types >> type & 1 ? CV_BIT(m) : 0;
    }
    return set;
}

cv_measure_set cv_measures_default(cv_type type, bool corrected)
{
    return measures_of(type, corrected) & ~cv_measures_flagged(CV_IS_ON_REQUEST);
}

calibval_status cv_measures_choose(const cv_texts *names, cv_type type, cv_measure_set usual,
                                   cv_measure_set *chosen, calibval_error *error)
{
    cv_measure_set possible = measures_of(type, false);
    *chosen = names->count == 0 ? usual : 0;
    for (int32_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (cv_same_word(name, "all") || cv_same_word(name, "default")) {
            *chosen |= cv_same_word(name, "all") ? possible : usual;
            continue;
        }
        cv_measure measure;
        CV_TRY(cv_measure_find(name, &measure, error));
        if (!(possible & CV_BIT(measure))) {
            return CV_FAIL(error, CALIBVAL_BAD_OPTION,
                           "the measure %s does not exist for a %s outcome; measures all gives "
                           "those that do",
                           name, CV_CHOICE(type, type).text);
        }
        *chosen |= CV_BIT(measure);
    }
    return CALIBVAL_OK;
}

static bool exists(int32_t measure)
{
    return measure >= 0 && measure < CV_MEASURE_COUNT;
}

int32_t calibval_measure_count(void)
{
    return CV_MEASURE_COUNT;
}

const char *calibval_measure_name(int32_t measure)
{
    return exists(measure) ? measures[measure].name : NULL;
}

const char *calibval_measure_module(int32_t measure)
{
    return exists(measure) ? measures[measure].module : NULL;
}

const char *calibval_measure_help(int32_t measure)
{
    return exists(measure) ? measures[measure].help : NULL;
}

double calibval_measure_ideal(int32_t measure)
{
    return exists(measure) ? measures[measure].ideal : NAN;
}

int32_t calibval_measure_is_loss(int32_t measure)
{
    return exists(measure) && (measures[measure].flags & CV_IS_LOSS);
}

int32_t calibval_measure_applies(int32_t measure, const char *type)
{
    int32_t choice = type ? cv_option_choice(CV_OPTION_type, type) : -1;
    return exists(measure) && choice >= 0 && (measures[measure].types >> choice & 1);
}
