/* Runs a target on each file in a folder, where libFuzzer is not linked. */
#include <glob.h>

#include "fuzz/fuzz.h"

int main(int count, char **arguments)
{
    static uint8_t buffer[1 << 20];
    char pattern[4096];
    glob_t files;
    PROMISE(count == 2 && snprintf(pattern, sizeof pattern, "%s/*", arguments[1]) > 0);
    PROMISE(glob(pattern, 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "rb");
        PROMISE(file);
        size_t length = fread(buffer, 1, sizeof buffer, file);
        (void)fclose(file);
        uint8_t *exact = malloc(length + !length); /* so that a sanitizer sees a read past it */
        PROMISE(exact);
        LLVMFuzzerTestOneInput(memcpy(exact, buffer, length), length);
        free(exact);
    }
    globfree(&files);
    return 0;
}
