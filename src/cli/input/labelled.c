/* SPSS, Stata and SAS files, through ReadStat. Values are read as they are stored, and a column's
 * labels are applied at the end, since Stata keeps them after the data. */
#include <math.h>
#include <readstat.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "input/interpret.h"
#include "input/records.h"
#include "input/table.h"
#include "input/value_labels.h"

typedef readstat_error_t (*parse_function)(readstat_parser_t *, const char *, void *);

typedef struct reader {
    table *table;
    const reading *how;
    parse_function parse;
    span bytes;
    size_t position;
    int64_t promised_rows; /* or -1 */
    text_list label_sets;  /* by column */
    text_list formats;
    value_labels labels;
    calibval_status status;
    calibval_error *error;
} reader;

static bool begins(span bytes, size_t offset, const char *signature)
{
    const size_t length = strlen(signature);
    return bytes.length >= offset + length && memcmp(bytes.text + offset, signature, length) == 0;
}

static parse_function find_parser(span bytes)
{
    const char *b = bytes.text;
    if (begins(bytes, 0, "$FL2") || begins(bytes, 0, "$FL3")) {
        return readstat_parse_sav;
    }
    /* Before version 13, Stata's header is the release, the byte order, 1 and 0. */
    if (begins(bytes, 0, "<stata_dta>") || (bytes.length > 4 && b[0] >= 104 && b[0] <= 115 &&
                                            (b[1] == 1 || b[1] == 2) && b[2] == 1 && b[3] == 0)) {
        return readstat_parse_dta;
    }
    if (begins(bytes, 12, "\xc2\xea\x81\x60\xb3\x14\x11\xcf")) {
        return readstat_parse_sas7bdat;
    }
    if (begins(bytes, 0, "HEADER RECORD*******LIB")) {
        return readstat_parse_xport;
    }
    return begins(bytes, 40, "ASCII SPSS PORT FILE") ? readstat_parse_por : NULL;
}

bool is_labelled_file(span bytes)
{
    return find_parser(bytes) != NULL;
}

static int open_bytes(const char *path, void *context)
{
    (void)path;
    ((reader *)context)->position = 0;
    return 0;
}

static int close_bytes(void *context)
{
    (void)context;
    return 0;
}

static readstat_off_t seek_bytes(readstat_off_t offset, readstat_io_flags_t whence, void *context)
{
    reader *self = context;
    const int64_t length = (int64_t)self->bytes.length;
    const int64_t base = whence == READSTAT_SEEK_SET   ? 0
                         : whence == READSTAT_SEEK_CUR ? (int64_t)self->position
                                                       : length;
    if (offset < -base || offset > length - base) {
        return -1;
    }
    self->position = (size_t)(base + offset);
    return base + offset;
}

static ssize_t read_bytes(void *into, size_t wanted, void *context)
{
    reader *self = context;
    const size_t left = self->bytes.length - self->position;
    const size_t count = wanted < left ? wanted : left;
    if (count > 0) {
        memcpy(into, self->bytes.text + self->position, count);
    }
    self->position += count;
    return (ssize_t)count;
}

static readstat_error_t ignore_progress(long size, readstat_progress_handler handler, void *user,
                                        void *context)
{
    (void)size, (void)handler, (void)user, (void)context;
    return READSTAT_OK;
}

static span text_span(const char *text)
{
    return trim((span){text ? text : "", text ? strlen(text) : 0});
}

static int take_metadata(readstat_metadata_t *metadata, void *context)
{
    reader *self = context;
    self->promised_rows = readstat_get_row_count(metadata);
    if (readstat_get_var_count(metadata) > MAX_COLUMNS) {
        self->status = FAIL(self->error, CALIBVAL_OVER_LIMIT,
                            "the file is over the limit of %d columns", MAX_COLUMNS);
    }
    return self->status == CALIBVAL_OK ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

static int take_variable(int index, readstat_variable_t *variable, const char *label_set,
                         void *context)
{
    reader *self = context;
    if (index != self->table->column_count) {
        return READSTAT_HANDLER_ABORT;
    }
    column *added =
        table_add_column(self->table, text_span(readstat_variable_get_name(variable)), self->how);
    const span format = text_span(readstat_variable_get_format(variable));
    span set = text_span(label_set);
    /* SAS names the labels by the column's format, which may end in a width. */
    while ((self->parse == readstat_parse_sas7bdat || self->parse == readstat_parse_xport) &&
           set.length > 0 && strchr("0123456789.", set.text[set.length - 1])) {
        set.length--;
    }
    text_list_add(&self->label_sets, set.text, set.length);
    text_list_add(&self->formats, format.text, format.length);
    if (added->role == ROLE_UNUSED) {
        return READSTAT_HANDLER_SKIP_VARIABLE;
    }
    added->kind = readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING
                      ? COLUMN_TEXTS
                      : COLUMN_NUMBERS;
    return READSTAT_HANDLER_OK;
}

static int take_value(int row, readstat_variable_t *variable, readstat_value_t value, void *context)
{
    reader *self = context;
    const int index = readstat_variable_get_index(variable);
    if (index < 0 || index >= self->table->column_count) {
        return READSTAT_HANDLER_ABORT;
    }
    column *into = &self->table->columns[index];
    const bool missing = readstat_value_is_missing(value, variable);
    if (into->kind == COLUMN_TEXTS) {
        self->status =
            column_add_text(into, text_span(missing ? NULL : readstat_string_value(value)),
                            row + 1LL, self->how, self->error);
    } else {
        const double number = missing ? NAN : readstat_double_value(value);
        column_add_number(into, is_missing_number(number, self->how) ? NAN : number);
    }
    return self->status == CALIBVAL_OK ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

static int take_label(const char *set, readstat_value_t value, const char *label, void *context)
{
    reader *self = context;
    if (set && readstat_value_type_class(value) == READSTAT_TYPE_CLASS_NUMERIC &&
        !readstat_value_is_missing(value, NULL)) {
        value_labels_add(&self->labels, set, readstat_double_value(value), text_span(label));
    }
    return READSTAT_HANDLER_OK;
}

static calibval_status run_parser(reader *self, parse_function parse, span bytes, const char *what)
{
    readstat_parser_t *parser = readstat_parser_init();
    self->bytes = bytes;
    readstat_set_open_handler(parser, open_bytes);
    readstat_set_close_handler(parser, close_bytes);
    readstat_set_seek_handler(parser, seek_bytes);
    readstat_set_read_handler(parser, read_bytes);
    readstat_set_update_handler(parser, ignore_progress);
    readstat_set_io_ctx(parser, self);
    readstat_set_file_character_encoding(parser, self->how->encoding);
    readstat_set_metadata_handler(parser, take_metadata);
    readstat_set_variable_handler(parser, take_variable);
    readstat_set_value_handler(parser, take_value);
    readstat_set_value_label_handler(parser, take_label);
    const readstat_error_t outcome = parse(parser, "", self);
    readstat_parser_free(parser);
    if (outcome == READSTAT_OK || self->status != CALIBVAL_OK) {
        return self->status;
    }
    const bool is_text = outcome == READSTAT_ERROR_CONVERT ||
                         outcome == READSTAT_ERROR_CONVERT_BAD_STRING ||
                         outcome == READSTAT_ERROR_UNSUPPORTED_CHARSET;
    return FAIL(self->error, CALIBVAL_BAD_DATA, "%s cannot be read: %s; %s", what,
                readstat_error_message(outcome),
                is_text ? "name its encoding with --encoding" : "it may be damaged or cut short");
}

/* Whether `format`, such as DATE11 or %tdDD/NN, begins with one of `stems`. */
static bool has_stem(const char *format, const char *stems)
{
    for (size_t length; *stems; stems += length + (stems[length] == ',')) {
        length = strcspn(stems, ",");
        if (strncasecmp(format, stems, length) == 0) {
            return true;
        }
    }
    return false;
}

/* Each program counts from its own first day, in days, seconds or milliseconds. */
static void convert_dates(const reader *self, column *each, const char *format)
{
    const bool spss = self->parse == readstat_parse_sav || self->parse == readstat_parse_por;
    double per_day = 0;
    if (spss) {
        per_day = has_stem(format, "DATE,ADATE,EDATE,JDATE,SDATE,YMDHMS,MOYR,QYR,WKYR") ? 86400 : 0;
    } else if (has_stem(format, "%tc,%-tc")) {
        per_day = 86400000;
    } else if (has_stem(format, "DATETIME,DATEAMPM,E8601DT,B8601DT,IS8601DT,E8601DZ,NLDATM")) {
        per_day = 86400;
    } else if (has_stem(format, "%td,%-td,%d,%-d,DATE,YYMM,DDMMYY,MMDDYY,MONYY,E8601DA,B8601DA,"
                                "IS8601DA,WORDDAT,WEEKDAT,NLDATE,EURDFDE")) {
        per_day = 1;
    }
    if (per_day > 0) {
        const double days_before_1970 = spss ? 141428 : 3653;
        for (int64_t row = 0; row < each->rows; row++) {
            each->numbers[row] = each->numbers[row] / per_day - days_before_1970;
        }
        each->kind = COLUMN_DATES;
    }
}

static calibval_status settle_column(reader *self, int index)
{
    column *each = &self->table->columns[index];
    if (each->role == ROLE_UNUSED) {
        return CALIBVAL_OK;
    }
    if (each->rows == 0 || (self->promised_rows > 0 && each->rows != self->promised_rows)) {
        return FAIL(self->error, CALIBVAL_BAD_DATA, "the file has %s",
                    each->rows ? "fewer rows than its header says; it may be cut short"
                               : "no rows");
    }
    if (each->kind == COLUMN_TEXTS) {
        return interpret_column(
            each, self->how,
            (number_style){.decimal = self->how->decimal ? self->how->decimal : '.'}, "row",
            self->error);
    }
    convert_dates(self, each, self->formats.items[index]);
    if (each->kind == COLUMN_NUMBERS) {
        value_labels_apply(&self->labels, self->label_sets.items[index], each, self->how,
                           &self->table->event_code);
    }
    return CALIBVAL_OK;
}

static calibval_status read_all(reader *self, span bytes)
{
    if (self->how->catalog) {
        TRY(run_parser(self, readstat_parse_sas7bcat,
                       (span){self->how->catalog, self->how->catalog_length},
                       "the file of --catalog"));
    }
    /* A transport file does not count its rows, but is made of whole cards. */
    if (self->parse == readstat_parse_xport && bytes.length % 80 != 0) {
        return FAIL(self->error, CALIBVAL_BAD_DATA, "this SAS transport file is cut short");
    }
    TRY(run_parser(self, self->parse, bytes, "this SPSS, Stata or SAS file"));
    for (int index = 0; index < self->table->column_count; index++) {
        TRY(settle_column(self, index));
    }
    return CALIBVAL_OK;
}

calibval_status read_labelled(table *self, span bytes, const reading *how, calibval_error *error)
{
    reader state = {.table = self, .how = how, .parse = find_parser(bytes), .error = error};
    if (!state.parse) {
        return FAIL(error, CALIBVAL_BAD_DATA, "this is not an SPSS, Stata or SAS file");
    }
    const calibval_status status = read_all(&state, bytes);
    text_list_free(&state.label_sets);
    text_list_free(&state.formats);
    value_labels_free(&state.labels);
    return status;
}
