/* Deep copies into an arena. */
#ifndef CV_BASE_OWN_H
#define CV_BASE_OWN_H

#include <string.h>

#include "base/memory.h"

static inline void *cv_arena_copy(cv_arena *arena, const void *source, int64_t count, size_t size)
{
    void *copy = cv_arena_allocate(arena, count, size);
    if (copy && count > 0) {
        memcpy(copy, source, (size_t)count * size);
    }
    return copy;
}

/* Points `pointer` at a copy of its `count` elements, or returns from the calling function. */
#define CV_OWN(arena, pointer, count)                                                              \
    do {                                                                                           \
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers */             \
        (pointer) = cv_arena_copy(arena, pointer, count, sizeof *(pointer));                       \
        if (!(pointer)) {                                                                          \
            return CALIBVAL_OUT_OF_MEMORY;                                                         \
        }                                                                                          \
    } while (0)

#endif
