/* Distinct texts, numbered in the order that they first appear. */
#ifndef CV_DATA_DICTIONARY_H
#define CV_DATA_DICTIONARY_H

#include "base/memory.h"

/* Zeroed, it is empty. It borrows its texts. */
typedef struct cv_dictionary {
    const char **texts;
    int32_t count;
    struct cv_slot *slots;
    int64_t slot_count;
} cv_dictionary;

/* The number of `text`, or -1. */
int32_t cv_dictionary_find(const cv_dictionary *self, const char *text);

/* The number of `text`, which is added if it is new. A failure leaves the dictionary as it was. */
calibval_status cv_dictionary_add(cv_dictionary *self, cv_arena *arena, const char *text,
                                  int32_t *number);

uint32_t cv_text_hash(const char *text);

#endif
