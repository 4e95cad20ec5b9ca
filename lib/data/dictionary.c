#include "data/dictionary.h"

#include <string.h>

#include "base/error.h"

struct cv_slot {
    uint32_t hash;
    int32_t entry; /* the text's number plus 1, or 0 if the slot is free */
};

/* FNV-1a, with the high bits folded in because the low ones choose the slot. */
uint32_t cv_text_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325ULL;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        hash = (hash ^ *byte) * 0x100000001b3ULL;
    }
    return (uint32_t)(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15ULL) >> 32);
}

/* The slot that holds `text`, or the free one where it belongs. */
static struct cv_slot *probe(const cv_dictionary *self, const char *text, uint32_t hash)
{
    for (int64_t at = hash;; at++) {
        struct cv_slot *slot = &self->slots[at & (self->slot_count - 1)];
        if (slot->entry == 0 ||
            (slot->hash == hash && strcmp(self->texts[slot->entry - 1], text) == 0)) {
            return slot;
        }
    }
}

static calibval_status grow(cv_dictionary *self, cv_arena *arena)
{
    cv_dictionary grown = {.count = self->count, .slot_count = CV_MAX(2 * self->slot_count, 64)};
    CV_NEW(arena, grown.texts, grown.slot_count / 2);
    CV_NEW_ZEROED(arena, grown.slots, grown.slot_count);
    for (int32_t i = 0; i < self->count; i++) {
        grown.texts[i] = self->texts[i];
    }
    for (int64_t i = 0; i < self->slot_count; i++) {
        struct cv_slot slot = self->slots[i];
        if (slot.entry != 0) {
            *probe(&grown, grown.texts[slot.entry - 1], slot.hash) = slot;
        }
    }
    *self = grown;
    return CALIBVAL_OK;
}

int32_t cv_dictionary_find(const cv_dictionary *self, const char *text)
{
    return self->count > 0 ? probe(self, text, cv_text_hash(text))->entry - 1 : -1;
}

calibval_status cv_dictionary_add(cv_dictionary *self, cv_arena *arena, const char *text,
                                  int32_t *number)
{
    if (self->count >= self->slot_count / 2) {
        CV_TRY(grow(self, arena));
    }
    uint32_t hash = cv_text_hash(text);
    struct cv_slot *slot = probe(self, text, hash);
    if (slot->entry == 0) {
        self->texts[self->count++] = text;
        *slot = (struct cv_slot){hash, self->count};
    }
    *number = slot->entry - 1;
    return CALIBVAL_OK;
}
