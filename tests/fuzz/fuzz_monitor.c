/* A saved monitor is refused, or it goes on working. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char path[64];
    int file = memfd_create("monitor", 0);
    PROMISE(file >= 0 && write(file, bytes, length) == (ssize_t)length);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    calibval_monitor *monitor;
    if (!calibval_monitor_load(path, &monitor, NULL)) {
        for (int i = 0; i < 40; i++) {
            calibval_monitor_add_prediction(monitor, "a", 0.02 + 0.02 * i, NULL);
            calibval_monitor_add_outcome(monitor, "a", i % 7 > 0, NULL, NULL);
        }
        calibval_result *result;
        PROMISE(!calibval_monitor_summarise(monitor, &result, NULL));
        calibval_result_free(result);
        calibval_monitor_free(monitor);
    }
    close(file);
    return 0;
}
