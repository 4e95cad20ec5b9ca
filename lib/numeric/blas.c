#include "numeric/blas.h"

#include <cblas.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "numeric/matrix.h"

/* The workspace that OpenBLAS wants for each caller: address space, of which it touches little. */
#define WORKSPACE_BYTES (((size_t)128 << 20) + ((size_t)1 << 20))

static void *map_workspace(void)
{
    void *memory = mmap(NULL, WORKSPACE_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

#if defined(CALIBVAL_SYSTEM_BLAS)

static pthread_mutex_t serial_lock = PTHREAD_MUTEX_INITIALIZER;

void cv_blas_enter(void)
{
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL) {
        pthread_mutex_lock(&serial_lock);
    }
}

void cv_blas_leave(void)
{
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL) {
        pthread_mutex_unlock(&serial_lock);
    }
}

/* OpenBLAS retries for ever when it cannot map a workspace, so see first that it can. */
calibval_status cv_blas_prepare(cv_work *work)
{
    void *spaces[CV_MAX_THREADS];
    int32_t mapped = 0;
    while (mapped < work->threads && (spaces[mapped] = map_workspace()) != NULL) {
        mapped++;
    }
    bool enough = mapped == work->threads;
    while (mapped > 0) {
        munmap(spaces[--mapped], WORKSPACE_BYTES);
    }
    return enough ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
}

#else

void cv_blas_enter(void)
{
}

void cv_blas_leave(void)
{
}

/* The hidden OpenBLAS takes its workspaces from here. Its own pool retries for ever under an
 * address-space limit and prints when it has many callers. This one has no lock for a fork to
 * inherit, and holds nothing that affects a result. */
static struct slot {
    _Alignas(64) atomic_bool busy;
    _Atomic(void *) memory;
} slots[CV_MAX_THREADS];

static void *try_workspace(void)
{
    for (int i = 0; i < CV_MAX_THREADS; i++) {
        if (atomic_load(&slots[i].busy) || atomic_exchange(&slots[i].busy, true)) {
            continue;
        }
        void *memory = atomic_load(&slots[i].memory);
        if (!memory) {
            memory = map_workspace();
            atomic_store(&slots[i].memory, memory);
        }
        if (!memory) {
            atomic_store(&slots[i].busy, false);
        }
        return memory;
    }
    return NULL;
}

/* The linker's --wrap sends OpenBLAS's calls here, and only those inside this library. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__wrap_blas_memory_alloc(int position);
void __wrap_blas_memory_free(void *memory);
char *__wrap_getenv(const char *name);
char *__real_getenv(const char *name);
int xerbla_(const char *routine, const int *argument, int length);

/* cv_blas_prepare made sure that a workspace exists, so a caller that cannot map another waits
 * only until a call in progress returns. */
void *__wrap_blas_memory_alloc(int position)
{
    (void)position;
    void *memory;
    while ((memory = try_workspace()) == NULL) {
        sched_yield();
    }
    return memory;
}

void __wrap_blas_memory_free(void *memory)
{
    for (int i = 0; i < CV_MAX_THREADS; i++) {
        if (atomic_load(&slots[i].memory) == memory) {
            atomic_store(&slots[i].busy, false);
            return;
        }
    }
}

/* One thread, and kernels chosen by the processor's features: OpenBLAS goes by model number, and
 * falls back to SSE3 on any processor newer than itself. */
char *__wrap_getenv(const char *name)
{
    if (strcmp(name, "OPENBLAS_NUM_THREADS") == 0) {
        return "1";
    }
    if (strcmp(name, "OPENBLAS_VERBOSE") == 0) {
        return NULL;
    }
    if (strcmp(name, "OPENBLAS_CORETYPE") == 0) {
        cv_instruction_set widest = cv_instruction_set_widest();
        return widest == CV_ISA_AVX512 ? "SkylakeX" : widest == CV_ISA_AVX2 ? "Haswell" : NULL;
    }
    return __real_getenv(name);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* In place of the handler that prints. */
int xerbla_(const char *routine, const int *argument, int length)
{
    (void)routine;
    (void)argument;
    (void)length;
    return 0;
}

calibval_status cv_blas_prepare(cv_work *work)
{
    (void)work;
    void *memory = try_workspace();
    if (memory) {
        __wrap_blas_memory_free(memory);
    }
    /* The last slot has memory only if every slot has, and then they are merely busy. */
    return memory || atomic_load(&slots[CV_MAX_THREADS - 1].memory) ? CALIBVAL_OK
                                                                    : CALIBVAL_OUT_OF_MEMORY;
}

/* A workspace that is in use when the process exits is left to its caller. */
__attribute__((destructor)) static void unmap_workspaces(void)
{
    for (int i = 0; i < CV_MAX_THREADS; i++) {
        if (atomic_load(&slots[i].memory) && !atomic_exchange(&slots[i].busy, true)) {
            munmap(atomic_exchange(&slots[i].memory, NULL), WORKSPACE_BYTES);
            atomic_store(&slots[i].busy, false);
        }
    }
}

#endif
