#include "study/monitor/pending.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "data/dictionary.h"

enum { FEWEST_BUCKETS = 64 };

static cv_waiting **bucket_of(const cv_pending *self, const char *id)
{
    return &self->buckets[cv_text_hash(id) & (uint64_t)(self->bucket_count - 1)];
}

/* The link that points at the id's entry, or the NULL that ends its bucket. */
static cv_waiting **find(const cv_pending *self, const char *id)
{
    cv_waiting **link = bucket_of(self, id);
    while (*link && strcmp((*link)->id, id) != 0) {
        link = &(*link)->next;
    }
    return link;
}

static bool resize(cv_pending *self, int64_t bucket_count)
{
    cv_pending resized = {cv_allocate(bucket_count, sizeof(cv_waiting *)), bucket_count,
                          self->count};
    if (!resized.buckets) {
        return false;
    }
    for (int64_t i = 0; i < self->bucket_count; i++) {
        while (self->buckets[i]) {
            cv_waiting *entry = self->buckets[i];
            cv_waiting **bucket = bucket_of(&resized, entry->id);
            self->buckets[i] = entry->next;
            entry->next = *bucket;
            *bucket = entry;
        }
    }
    cv_free(self->buckets);
    *self = resized;
    return true;
}

/* Messages leave the id out, since it may name a patient and hosts log them. */
calibval_status cv_pending_add(cv_pending *self, const char *id, double predicted,
                               calibval_error *error)
{
    size_t length = strnlen(id, CV_MAX_NAME_BYTES + 1);
    if (length == 0 || length > CV_MAX_NAME_BYTES || !cv_is_utf8(id)) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "an id must be 1 to %d bytes of UTF-8",
                       CV_MAX_NAME_BYTES);
    }
    if (self->count >= CV_MAX_PENDING) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT,
                       "%d predictions are pending, which is the limit; discard those whose "
                       "outcomes will never come",
                       CV_MAX_PENDING);
    }
    if (self->count >= self->bucket_count &&
        !resize(self, CV_MAX(2 * self->bucket_count, FEWEST_BUCKETS))) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    cv_waiting **link = find(self, id);
    if (*link) {
        return CV_FAIL(error, CALIBVAL_BAD_DATA,
                       "a prediction with this id is pending already; discard it first, or give "
                       "each prediction its own id");
    }
    cv_waiting *entry = cv_allocate(1, sizeof *entry + length + 1);
    if (!entry) {
        return CALIBVAL_OUT_OF_MEMORY;
    }
    entry->predicted = predicted;
    memcpy(entry->id, id, length + 1);
    *link = entry;
    self->count++;
    return CALIBVAL_OK;
}

calibval_status cv_pending_take(cv_pending *self, const char *id, double *predicted,
                                calibval_error *error)
{
    cv_waiting **link = self->count > 0 ? find(self, id) : NULL;
    if (!link || !*link) {
        return CV_FAIL(error, CALIBVAL_NOT_FOUND,
                       "no prediction with this id is pending: it was never added, or was scored "
                       "or discarded before");
    }
    cv_waiting *entry = *link;
    *predicted = entry->predicted;
    *link = entry->next;
    cv_free(entry);
    self->count--;
    if (self->bucket_count > FEWEST_BUCKETS && self->count < self->bucket_count / 8) {
        resize(self, self->bucket_count / 2); /* without memory, the larger table still works */
    }
    return CALIBVAL_OK;
}

static int by_id(const void *a, const void *b)
{
    return strcmp((*(const cv_waiting *const *)a)->id, (*(const cv_waiting *const *)b)->id);
}

calibval_status cv_pending_list(const cv_pending *self, cv_arena *arena, const cv_waiting ***list)
{
    CV_NEW(arena, *list, self->count);
    int64_t count = 0;
    for (int64_t i = 0; i < self->bucket_count; i++) {
        for (const cv_waiting *entry = self->buckets[i]; entry; entry = entry->next) {
            (*list)[count++] = entry;
        }
    }
    qsort(*list, count, sizeof(cv_waiting *), by_id);
    return CALIBVAL_OK;
}

void cv_pending_free(cv_pending *self)
{
    for (int64_t i = 0; i < self->bucket_count; i++) {
        while (self->buckets[i]) {
            cv_waiting *entry = self->buckets[i];
            self->buckets[i] = entry->next;
            cv_free(entry);
        }
    }
    cv_free(self->buckets);
    *self = (cv_pending){0};
}
