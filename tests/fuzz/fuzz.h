/* What the libFuzzer targets share. A target aborts when a promise is broken. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <calibval/calibval.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#define PROMISE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : ((void)fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* The bytes with a NUL after them, for the caller to free. */
static inline char *as_text(const uint8_t *bytes, size_t length)
{
    char *text = calloc(length + 1, 1);
    PROMISE(text);
    return memcpy(text, bytes, length);
}

/* Thirty patients, with the columns y, t, p, a, b and the category c. */
static inline calibval_dataset *few_patients(void)
{
    enum { ROWS = 30 };
    static const char *const names[] = {"y", "t", "p", "a", "b"};
    static const char *const levels[] = {"low", "mid", "high"};
    double values[5][ROWS];
    const char *texts[ROWS];
    for (int i = 0; i < ROWS; i++) {
        values[0][i] = i * 7 % 5 < 2;
        values[1][i] = 1 + i * 5 % 11;
        values[2][i] = 0.05 + 0.03 * (i * 13 % 29);
        values[3][i] = 1 + i * i % 17;
        values[4][i] = sin(i);
        texts[i] = levels[i % 3];
    }
    calibval_dataset *data;
    PROMISE(!calibval_dataset_create(&data, NULL));
    for (int j = 0; j < 5; j++) {
        PROMISE(
            !calibval_dataset_add_numbers(data, names[j], values[j], ROWS, CALIBVAL_COPY, NULL));
    }
    PROMISE(!calibval_dataset_add_texts(data, "c", texts, ROWS, NULL));
    return data;
}

/* What a model writes, it reads back and writes again. */
static inline void check_round_trip(const calibval_model *model)
{
    char *first;
    char *second;
    calibval_model *again;
    PROMISE(!calibval_model_format(model, &first, NULL));
    PROMISE(!calibval_model_parse(first, (int64_t)strlen(first), &again, NULL));
    PROMISE(!calibval_model_format(again, &second, NULL));
    PROMISE(strcmp(first, second) == 0);
    calibval_text_free(first);
    calibval_text_free(second);
    calibval_model_free(again);
}

#endif
