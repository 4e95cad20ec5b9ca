/* Failures on demand. The linker sends the library's calls of malloc, its kin, the arena and
 * pthread_create through here. */
#ifndef TESTS_SUPPORT_FAULTS_H
#define TESTS_SUPPORT_FAULTS_H

#include <stdatomic.h>

/* The allocation or thread that counts one of these down to 0 fails. Below 0, none does. */
extern atomic_long faults_until_allocation;
extern atomic_long faults_until_thread;

/* The system's allocations less frees, and all allocations. */
extern atomic_long faults_live;
extern atomic_long faults_allocations;

#endif
