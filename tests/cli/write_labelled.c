/* Writes rows of "status died risk sex score days" from standard input as an SPSS, Stata or SAS
 * file, or writes the SAS catalog of their labels. A score of 99 is declared as missing.
 * ReadStat writes only
 * one set of labels into a catalog.
 * Usage: write_labelled FORMAT ROWS, or write_labelled sas7bcat COLUMN */
#include <readstat.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS, DIED, RISK, SEX, SCORE, ADMITTED, NUMBERS, MISSING_SCORE = 99 };

static ssize_t write_out(const void *bytes, size_t length, void *context)
{
    return (ssize_t)fwrite(bytes, 1, length, context);
}

static readstat_label_set_t *add_labels(readstat_writer_t *writer, bool stata, const char *only,
                                        const char *name, int first, const char *low, int second,
                                        const char *high)
{
    if (only && strcmp(only, name) != 0) {
        return NULL;
    }
    readstat_label_set_t *set =
        readstat_add_label_set(writer, stata ? READSTAT_TYPE_INT32 : READSTAT_TYPE_DOUBLE, name);
    if (stata) {
        readstat_label_int32_value(set, first, low);
        readstat_label_int32_value(set, second, high);
    } else {
        readstat_label_double_value(set, first, low);
        readstat_label_double_value(set, second, high);
    }
    return set;
}

static readstat_error_t begin(readstat_writer_t *writer, const char *format, long rows)
{
    if (strcmp(format, "zsav") == 0) {
        readstat_writer_set_compression(writer, READSTAT_COMPRESS_BINARY);
    }
    if (strncmp(format, "dta", 3) == 0) {
        readstat_writer_set_file_format_version(writer, (uint8_t)strtol(format + 3, NULL, 10));
        return readstat_begin_writing_dta(writer, stdout, rows);
    }
    return strstr(format, "sav")             ? readstat_begin_writing_sav(writer, stdout, rows)
           : strcmp(format, "por") == 0      ? readstat_begin_writing_por(writer, stdout, rows)
           : strcmp(format, "xpt") == 0      ? readstat_begin_writing_xport(writer, stdout, rows)
           : strcmp(format, "sas7bdat") == 0 ? readstat_begin_writing_sas7bdat(writer, stdout, rows)
                                             : readstat_begin_writing_sas7bcat(writer, stdout);
}

static void write_row(readstat_writer_t *writer, readstat_variable_t *const *columns, char *line,
                      bool spss)
{
    readstat_begin_row(writer);
    for (int i = 0; i < NUMBERS; i++) {
        double value = strtod(line, &line);
        if (i == SCORE && value == MISSING_SCORE && !spss) {
            readstat_insert_tagged_missing_value(writer, columns[i],
                                                 writer->version > 100 ? 'a' : 'A');
        } else {
            /* 1582-10-14 and 1960-01-01 are this long before 1970-01-01. */
            value = i != ADMITTED ? value : spss ? value * 86400 + 12219379200.0 : value + 3653;
            readstat_insert_double_value(writer, columns[i], value);
        }
    }
    line[strcspn(line, "\n")] = '\0';
    readstat_insert_string_value(writer, columns[NUMBERS], line + 1);
    readstat_end_row(writer);
}

static void add_columns(readstat_writer_t *writer, readstat_label_set_t *const *sets, bool stata,
                        bool spss, readstat_variable_t **columns)
{
    static const char *const names[] = {"STATUS", "DIED",     "RISK", "SEX",
                                        "SCORE",  "ADMITTED", "SITE"};
    for (int i = 0; i <= NUMBERS; i++) {
        columns[i] = readstat_add_variable(
            writer, names[i], i < NUMBERS ? READSTAT_TYPE_DOUBLE : READSTAT_TYPE_STRING, 8);
    }
    for (int i = 0; i < NUMBERS; i++) {
        if (sets[i] && (spss || stata)) {
            readstat_variable_set_label_set(columns[i], sets[i]);
        } else if (sets[i]) {
            readstat_variable_set_format(columns[i], names[i]);
        }
    }
    readstat_variable_set_format(columns[ADMITTED], stata ? "%td" : spss ? "DATE11" : "DATE9");
    readstat_variable_add_missing_double_value(columns[SCORE], MISSING_SCORE);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        return 2;
    }
    const char *format = argv[1];
    const bool stata = strncmp(format, "dta", 3) == 0;
    const bool spss = strstr(format, "sav") || strcmp(format, "por") == 0;
    readstat_writer_t *writer = readstat_writer_init();
    readstat_set_data_writer(writer, write_out);
    const bool catalog = strcmp(format, "sas7bcat") == 0;
    const char *only = catalog ? argv[2] : NULL;
    readstat_label_set_t *sets[NUMBERS] = {
        [STATUS] = add_labels(writer, stata, only, "STATUS", 1, "Alive", 2, "Dead"),
        [DIED] = add_labels(writer, stata, only, "DIED", 0, "Yes", 1, "No"),
        [SEX] = add_labels(writer, stata, only, "SEX", 1, "male", 2, "female"),
        [SCORE] = add_labels(writer, stata, only, "SCORE", 0, "none", 9, "worst")};
    readstat_variable_t *columns[NUMBERS + 1];

    if (!catalog) {
        add_columns(writer, sets, stata, spss, columns);
    }
    readstat_error_t status = begin(writer, format, strtol(argv[2], NULL, 10));
    for (char line[200]; !catalog && status == READSTAT_OK && fgets(line, sizeof line, stdin);) {
        write_row(writer, columns, line, spss);
    }
    status = status == READSTAT_OK ? readstat_end_writing(writer) : status;
    readstat_writer_free(writer);
    return (int)status;
}
