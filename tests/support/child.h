/* Parts of a test that need a process of their own. */
#ifndef TESTS_SUPPORT_CHILD_H
#define TESTS_SUPPORT_CHILD_H

#include <stdbool.h>
#include <stddef.h>

/* Runs `body` in a child, which is killed after `seconds` of processor time or a minute's wait.
 * Returns what `body` returned, or 128 plus the signal. */
int in_child(int (*body)(void *context), void *context, int seconds);

/* Lets the address space grow by `bytes` and no more. False under a sanitizer or an emulator, where
 * that cannot be done. */
bool cap_memory(size_t bytes);

#endif
