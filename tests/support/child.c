#include "support/child.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int in_child(int (*body)(void *context), void *context, int seconds)
{
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* Else cmocka would go on to the next test in the child. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        (void)signal(SIGSEGV, SIG_DFL);
        rlim_t limit = (rlim_t)seconds * TEST_SLOWNESS;
        setrlimit(RLIMIT_CPU, &(struct rlimit){limit, limit});
        alarm(60 * TEST_SLOWNESS);
        _exit(body(context));
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        return -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool cap_memory(size_t bytes)
{
    char pages[100] = "";
    FILE *file = TEST_SLOWNESS == 1 ? fopen("/proc/self/statm", "r") : NULL;
    if (!file) {
        return false;
    }
    bool known = fgets(pages, sizeof pages, file) != NULL;
    (void)fclose(file);
    rlim_t limit = strtoul(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + bytes;
    return known && setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0;
}
