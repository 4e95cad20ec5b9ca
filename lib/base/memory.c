#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CV_ADDRESS_SANITIZER
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(CV_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#define GUARD 32
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#define GUARD 0
#endif

#define ALIGNMENT ((size_t)64)
#define FIRST_BLOCK ((size_t)1 << 12)
#define GROWTH_LIMIT ((size_t)1 << 24)
#define HUGE_PAGE ((size_t)1 << 21)

struct cv_block {
    struct cv_block *next;
    char *start;
    size_t size;
    size_t used;
};

static bool fits(int64_t count, size_t size)
{
    return count >= 0 && (size == 0 || (uint64_t)count <= (SIZE_MAX / 4) / size);
}

void *cv_allocate(int64_t count, size_t size)
{
    return fits(count, size) ? calloc(CV_MAX(count * size, 1), 1) : NULL;
}

void *cv_reallocate(void *memory, int64_t count, size_t size)
{
    return fits(count, size) ? realloc(memory, CV_MAX(count * size, 1)) : NULL;
}

void cv_free(void *memory)
{
    free(memory);
}

static size_t round_up(size_t value, size_t step)
{
    return (value + step - 1) & ~(step - 1);
}

/* A large block asks for huge pages: faulting in small ones costs more than most passes. */
static struct cv_block *block_create(size_t size)
{
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT;
    size = round_up(size, alignment);
    struct cv_block *block = malloc(sizeof *block + alignment + size);
    if (!block) {
        return NULL;
    }
    char *start = (char *)(block + 1);
    start += round_up((uintptr_t)start, alignment) - (uintptr_t)start;
    *block = (struct cv_block){.start = start, .size = size};
    if (alignment == HUGE_PAGE) {
        (void)madvise(start, size, MADV_HUGEPAGE);
    }
    ASAN_POISON_MEMORY_REGION(start, size);
    return block;
}

static void block_free(struct cv_block *block)
{
    ASAN_UNPOISON_MEMORY_REGION(block->start, block->size);
    free(block);
}

/* Makes current the smallest spare block that has room, or else a new one. */
static struct cv_block *advance(cv_arena *arena, size_t bytes)
{
    struct cv_block **spares = arena->current ? &arena->current->next : &arena->first;
    struct cv_block **best = NULL;
    for (struct cv_block **link = spares; *link; link = &(*link)->next) {
        if ((*link)->size >= bytes && (!best || (*link)->size < (*best)->size)) {
            best = link;
        }
    }
    struct cv_block *block;
    if (best) {
        block = *best;
        *best = block->next;
    } else {
        /* Spares that are too small go, so that growing requests do not pile them up. */
        while (*spares && bytes > GROWTH_LIMIT) {
            struct cv_block *spare = *spares;
            *spares = spare->next;
            block_free(spare);
        }
        size_t grown =
            arena->current ? CV_MIN(4 * arena->current->size, GROWTH_LIMIT) : FIRST_BLOCK;
        block = block_create(CV_MAX(bytes, grown));
        if (!block) {
            return NULL;
        }
    }
    block->next = *spares;
    block->used = 0;
    *spares = block;
    arena->current = block;
    return block;
}

void *cv_arena_allocate(cv_arena *arena, int64_t count, size_t size)
{
    if (!fits(count, size)) {
        return NULL;
    }
    size_t bytes = round_up(CV_MAX(count * size, 1) + GUARD, ALIGNMENT);
    struct cv_block *block = arena->current;
    if (!block || block->size - block->used < bytes) {
        block = advance(arena, bytes);
        if (!block) {
            return NULL;
        }
    }
    char *memory = block->start + block->used;
    block->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
    return memory;
}

void *cv_arena_allocate_zeroed(cv_arena *arena, int64_t count, size_t size)
{
    void *memory = cv_arena_allocate(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

char *cv_arena_copy_text(cv_arena *arena, const char *text, size_t length)
{
    char *copy = cv_arena_allocate(arena, (int64_t)length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

cv_mark cv_arena_mark(const cv_arena *arena)
{
    return (cv_mark){arena->current, arena->current ? arena->current->used : 0};
}

void cv_arena_rewind(cv_arena *arena, cv_mark mark)
{
    if (GUARD > 0 && arena->current) {
        for (struct cv_block *block = mark.block ? mark.block : arena->first;
             block != arena->current->next; block = block->next) {
            size_t kept = block == mark.block ? mark.used : 0;
            ASAN_POISON_MEMORY_REGION(block->start + kept, block->used - kept);
            (void)kept;
        }
    }
    arena->current = mark.block;
    if (mark.block) {
        mark.block->used = mark.used;
    }
}

void cv_arena_free(cv_arena *arena)
{
    while (arena->first) {
        struct cv_block *block = arena->first;
        arena->first = block->next;
        block_free(block);
    }
    arena->current = NULL;
}
