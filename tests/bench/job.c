/* Times one job through the C API, for the scripts beside this file.
 *
 *     bench_job FILE COLUMN,COLUMN,... external|internal|fit [OPTION=VALUE...]
 *
 * FILE holds the columns one after another, as raw doubles. Prints the least time of several runs
 * in seconds, and the megabytes that the job added to the peak memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <calibval/calibval.h>

#include "base/options.h"
#include "bench/clock.h"

static calibval_error error;

static void check(calibval_status status)
{
    if (status != CALIBVAL_OK) {
        (void)fprintf(stderr, "bench_job: %s\n", error.message);
        exit(1);
    }
}

static double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static calibval_dataset *load(cv_arena *arena, const char *path, const char *names)
{
    cv_texts columns;
    check(cv_split_list(arena, names, false, &columns, &error));
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) {
        exit(1);
    }
    int64_t rows = ftell(file) / (int64_t)sizeof(double) / columns.count;
    rewind(file);
    calibval_dataset *dataset;
    check(calibval_dataset_create(&dataset, &error));
    for (int32_t j = 0; j < columns.count; j++) {
        double *values = cv_arena_allocate(arena, rows, sizeof *values);
        if (!values || fread(values, sizeof *values, rows, file) != (size_t)rows) {
            exit(1);
        }
        check(calibval_dataset_add_numbers(dataset, columns.items[j], values, rows, CALIBVAL_BORROW,
                                           &error));
    }
    (void)fclose(file);
    return dataset;
}

static void run(const char *job, const calibval_validator *validator,
                const calibval_dataset *dataset)
{
    calibval_result *result;
    if (strcmp(job, "external") == 0) {
        check(calibval_validator_external(validator, dataset, NULL, &result, &error));
    } else if (strcmp(job, "internal") == 0) {
        check(calibval_validator_internal(validator, dataset, NULL, &result, &error));
    } else {
        check(calibval_validator_fit(validator, dataset, NULL, &result, &error));
    }
    calibval_result_free(result);
}

int main(int count, char **arguments)
{
    if (count < 4) {
        (void)fprintf(stderr,
                      "usage: bench_job FILE COLUMNS external|internal|fit [OPTION=VALUE...]\n");
        return 2;
    }
    cv_arena arena = {0};
    calibval_dataset *dataset = load(&arena, arguments[1], arguments[2]);
    calibval_validator *validator;
    check(calibval_validator_create(&validator, &error));
    for (int i = 4; i < count; i++) {
        char *value = arguments[i];
        char *name = strsep(&value, "=");
        check(calibval_validator_set_text(validator, name, value, &error));
    }
    double before = peak_megabytes();
    double least = 1e300;
    double began = now();
    for (int runs = 0; runs == 0 || now() - began < (runs < 3 ? 2 : 0.3); runs++) {
        double start = now();
        run(arguments[3], validator, dataset);
        least = CV_MIN(least, now() - start);
    }
    printf("%.9f %.1f\n", least, peak_megabytes() - before);
    calibval_validator_free(validator);
    calibval_dataset_free(dataset);
    cv_arena_free(&arena);
    return 0;
}
