#include "support/check.h"

static void allocations_are_aligned_and_apart(void **state)
{
    cv_arena *arena = &((cv_work *)*state)->arena;
    unsigned char *blocks[40];
    for (int i = 0; i < 40; i++) {
        blocks[i] = test_array(*state, 1 + (int64_t)i * i * i * 50, 1);
        assert_int_equal((uintptr_t)blocks[i] % 64, 0);
        memset(blocks[i], i, 1 + (size_t)i * i * i * 50);
    }
    for (int i = 0; i < 40; i++) {
        assert_int_equal(blocks[i][0], i);
        assert_int_equal(blocks[i][i * i * i * 50], i);
    }
    assert_non_null(cv_arena_allocate(arena, 0, 8));
}

static void rewinding_reuses_memory(void **state)
{
    cv_arena *arena = &((cv_work *)*state)->arena;
    cv_mark empty = cv_arena_mark(arena);
    void *small = cv_arena_allocate(arena, 10, 8);
    cv_mark mark = cv_arena_mark(arena);
    void *large = cv_arena_allocate(arena, 1 << 20, 8);
    cv_arena_rewind(arena, mark);
    assert_ptr_equal(cv_arena_allocate(arena, 1 << 20, 8), large);
    cv_arena_rewind(arena, empty);
    assert_ptr_equal(cv_arena_allocate(arena, 10, 8), small);
    assert_non_null(cv_arena_allocate(arena, 1 << 22, 8));
}

static void impossible_sizes_fail(void **state)
{
    cv_arena *arena = &((cv_work *)*state)->arena;
    assert_null(cv_arena_allocate(arena, -1, 8));
    assert_null(cv_arena_allocate(arena, INT64_MAX, 8));
    assert_null(cv_allocate(INT64_MAX / 2, 16));
    assert_null(cv_reallocate(NULL, -1, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(allocations_are_aligned_and_apart),
                                       work_test(rewinding_reuses_memory),
                                       work_test(impossible_sizes_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
