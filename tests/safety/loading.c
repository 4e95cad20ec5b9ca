/* Loads the shared library, uses it and unloads it, over and over. It must start no thread, and
 * leave no mapping behind. Usage: loading LIBRARY */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <calibval/calibval.h>

static long process_status(const char *field)
{
    char line[256];
    long value = -1;
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, field, strlen(field)) == 0) {
            value = strtol(line + strlen(field), NULL, 10);
        }
    }
    if (file) {
        (void)fclose(file);
    }
    return value;
}

static const char *use_once(const char *path)
{
    const double observed[] = {0, 0, 1, 0, 1, 0, 1, 1, 0, 1};
    const double risk[] = {0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return dlerror();
    }
    __typeof__(calibval_calibration_binary) *measure;
    *(void **)&measure = dlsym(library, "calibval_calibration_binary");
    calibval_estimate ici;
    const char *fault = process_status("Threads:") != 1 ? "loading started a thread"
                        : dlsym(library, "cblas_dgemm") ? "the BLAS is visible"
                        : measure("ici", observed, risk, NULL, 10, &ici, NULL) ? "a call failed"
                                                                               : NULL;
    return dlclose(library) == 0 ? fault : dlerror();
}

int main(int count, char **arguments)
{
    const char *fault = count == 2 ? use_once(arguments[1]) : "usage: loading LIBRARY";
    long kilobytes = process_status("VmSize:");
    for (int turn = 0; turn < 200 && !fault; turn++) {
        fault = use_once(arguments[1]);
    }
    if (!fault && process_status("VmSize:") > kilobytes + 1000) {
        fault = "the address space grew";
    }
    puts(fault ? fault : "ok");
    return fault != NULL;
}
