/* The options, as plain fields. options/all.def lists each one once. */
#ifndef CV_BASE_OPTIONS_H
#define CV_BASE_OPTIONS_H

#include <stdbool.h>

#include <calibval/dataset.h>
#include <calibval/options.h>
#include <calibval/result.h>

#include "base/memory.h"
#include "base/options/choices.h"

typedef enum cv_command {
    CV_EXTERNAL = 1 << 0,
    CV_INTERNAL = 1 << 1,
    CV_FIT = 1 << 2,
    CV_PREDICT = 1 << 3,
    CV_UPDATE = 1 << 4,
    CV_MONITOR = 1 << 5,
    CV_POOL = 1 << 6,
    CV_SAMPLE_SIZE = 1 << 7,
    CV_PUBLISH = 1 << 8,
    CV_SPLIT = 1 << 9,
    CV_REPORT = 1 << 10,

    CV_GIVEN_PREDICTIONS = CV_EXTERNAL | CV_MONITOR,
    CV_RECIPE = CV_INTERNAL | CV_FIT,
    CV_MEASURING = CV_GIVEN_PREDICTIONS | CV_RECIPE | CV_UPDATE
} cv_command;

typedef struct cv_texts {
    const char **items;
    int32_t count;
} cv_texts;

/* Whether any item is `word`, as cv_same_word compares them. */
bool cv_texts_have_word(const cv_texts *texts, const char *word);

typedef struct cv_numbers {
    double *items;
    int32_t count;
} cv_numbers;

/* The field of each kind, and its value when the option is unset and has no default. */
typedef const char *cv_option_TEXT;                /* NULL */
typedef const char *cv_option_COLUMN;              /* NULL; text that names a column */
typedef int32_t cv_option_CHOICE;                  /* -1; else the word's position */
typedef int64_t cv_option_INTEGER;                 /* -1 */
typedef double cv_option_NUMBER;                   /* NaN */
typedef bool cv_option_FLAG;                       /* false */
typedef cv_texts cv_option_TEXTS;                  /* empty */
typedef cv_texts cv_option_COLUMNS;                /* empty; names, or terms that hold names */
typedef cv_numbers cv_option_NUMBERS;              /* empty */
typedef const calibval_dataset *cv_option_DATASET; /* NULL */

typedef enum cv_option_id {
#define CV_OPTION(name, ...) CV_OPTION_##name,
#include "base/options/all.def"
#undef CV_OPTION
    CV_OPTION_COUNT
} cv_option_id;

typedef struct cv_options { /* NOLINT(clang-analyzer-optin.performance.Padding): in list order */
#define CV_OPTION(name, kind, ...) cv_option_##kind name;
#include "base/options/all.def"
#undef CV_OPTION
    bool given[CV_OPTION_COUNT];
} cv_options;

/* Whether the user set the option: CV_GIVEN(options, folds). */
#define CV_GIVEN(options, name) ((options)->given[CV_OPTION_##name])

/* The word of a choice, in the arena-free form CV_CHOICE(type, CV_BINARY).text. */
typedef struct cv_word {
    char text[32];
} cv_word;
cv_word cv_option_word(cv_option_id option, int32_t choice);
#define CV_CHOICE(name, choice) cv_option_word(CV_OPTION_##name, choice)

/* The position of `word` among a choice's words, or -1. */
int32_t cv_option_choice(cv_option_id option, const char *word);

const char *cv_command_name(cv_command command);

/* The defaults. Texts and lists live in `arena`, here and below. */
calibval_status cv_options_reset(cv_options *options, cv_arena *arena);
calibval_status cv_options_restore(cv_options *options, cv_arena *arena, cv_option_id option);

/* The setters behind the validator's. A failure leaves `options` as it was. */
calibval_status cv_options_set_text(cv_options *options, cv_arena *arena, cv_option_id option,
                                    const char *value, calibval_error *error);
calibval_status cv_options_set_texts(cv_options *options, cv_arena *arena, cv_option_id option,
                                     const char *const *values, int32_t count,
                                     calibval_error *error);
calibval_status cv_options_set_numbers(cv_options *options, cv_arena *arena, cv_option_id option,
                                       const double *values, int32_t count, calibval_error *error);
calibval_status cv_options_set_dataset(cv_options *options, cv_option_id option,
                                       const calibval_dataset *dataset, calibval_error *error);

/* Splits at the commas outside brackets and backticks, and trims each item. Backticks around a
 * whole item go, unless `terms` is set: the parser of terms needs them. */
calibval_status cv_split_list(cv_arena *arena, const char *text, bool terms, cv_texts *list,
                              calibval_error *error);

/* Whether an option of kind COLUMN or COLUMNS could refer to the column `name`. */
bool cv_options_mention(const cv_options *options, const char *name);

/* Records in `result` the command, the version and each option that applies and has a value,
 * bar `threads` and `progress_interval`, which change no result. */
calibval_status cv_options_record(const cv_options *options, cv_command command,
                                  calibval_result *result);

#endif
