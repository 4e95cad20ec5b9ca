/* The one allocator, and arenas on top of it. */
#ifndef CV_BASE_MEMORY_H
#define CV_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#include <calibval/status.h>

/* NULL if count * size overflows or cannot be had. cv_allocate zeroes the memory. */
void *cv_allocate(int64_t count, size_t size);
void *cv_reallocate(void *memory, int64_t count, size_t size);
void cv_free(void *memory);

/* A stack of allocations with one owner. Zeroed, it is empty. Rewinding keeps the memory for the
 * next allocations, so a loop that rewinds neither calls malloc nor faults pages in again. */
typedef struct cv_arena {
    struct cv_block *first;
    struct cv_block *current;
} cv_arena;

typedef struct cv_mark {
    struct cv_block *block;
    size_t used;
} cv_mark;

/* Aligned to 64 bytes. NULL on failure, and never for a count of 0. */
void *cv_arena_allocate(cv_arena *arena, int64_t count, size_t size);
void *cv_arena_allocate_zeroed(cv_arena *arena, int64_t count, size_t size);
char *cv_arena_copy_text(cv_arena *arena, const char *text, size_t length);

cv_mark cv_arena_mark(const cv_arena *arena);

/* Gives back everything that was allocated after `mark`. */
void cv_arena_rewind(cv_arena *arena, cv_mark mark);
void cv_arena_free(cv_arena *arena);

#define CV_NEW_BY(allocate, arena, pointer, count)                                                 \
    do {                                                                                           \
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers */             \
        (pointer) = allocate(arena, count, sizeof *(pointer));                                     \
        if (!(pointer)) {                                                                          \
            return CALIBVAL_OUT_OF_MEMORY;                                                         \
        }                                                                                          \
    } while (0)

/* Points `pointer` at `count` new elements, or returns from the calling function. */
#define CV_NEW(arena, pointer, count) CV_NEW_BY(cv_arena_allocate, arena, pointer, count)
#define CV_NEW_ZEROED(arena, pointer, count)                                                       \
    CV_NEW_BY(cv_arena_allocate_zeroed, arena, pointer, count)

#define CV_LENGTH(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))
#define CV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CV_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
