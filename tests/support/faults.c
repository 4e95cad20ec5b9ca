#include "support/faults.h"

#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

atomic_long faults_until_allocation;
atomic_long faults_until_thread;
atomic_long faults_live;
atomic_long faults_allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
__typeof__(__real_malloc) __wrap_malloc;
__typeof__(__real_calloc) __wrap_calloc;
__typeof__(__real_realloc) __wrap_realloc;
__typeof__(__real_free) __wrap_free;
__typeof__(__real_pthread_create) __wrap_pthread_create;
char *__wrap_strdup(const char *text);
__typeof__(cv_arena_allocate) __real_cv_arena_allocate, __wrap_cv_arena_allocate,
    __real_cv_arena_allocate_zeroed, __wrap_cv_arena_allocate_zeroed;
__typeof__(cv_arena_copy_text) __real_cv_arena_copy_text, __wrap_cv_arena_copy_text;

static bool fails(void)
{
    faults_allocations++;
    return --faults_until_allocation == 0;
}

static void *counted(void *memory)
{
    faults_live += memory != NULL;
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    return !memory ? __wrap_malloc(size) : fails() ? NULL : __real_realloc(memory, size);
}

char *__wrap_strdup(const char *text)
{
    char *copy = __wrap_malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void *__wrap_cv_arena_allocate(cv_arena *arena, int64_t count, size_t size)
{
    return fails() ? NULL : __real_cv_arena_allocate(arena, count, size);
}

void *__wrap_cv_arena_allocate_zeroed(cv_arena *arena, int64_t count, size_t size)
{
    return fails() ? NULL : __real_cv_arena_allocate_zeroed(arena, count, size);
}

char *__wrap_cv_arena_copy_text(cv_arena *arena, const char *text, size_t length)
{
    return fails() ? NULL : __real_cv_arena_copy_text(arena, text, length);
}

void __wrap_free(void *memory)
{
    faults_live -= memory != NULL;
    __real_free(memory);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    return --faults_until_thread == 0 ? EAGAIN
                                      : __real_pthread_create(thread, attributes, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */
