#include "input/table.h"

#include <stdlib.h>
#include <string.h>

column *table_add_column(table *self, span name, const reading *how)
{
    const size_t count = (size_t)self->column_count++;
    if ((count & (count - 1)) == 0) {
        self->columns = reallocate(self->columns, count ? 2 * count : 1, sizeof *self->columns);
    }
    column *added = &self->columns[count];
    *added = (column){.name = composed_text(name.text, name.length)};
    added->role = name.length > MAX_CELL_BYTES ? ROLE_UNUSED : reading_role(how, added->name);
    return added;
}

static calibval_status refuse_other_formats(span bytes, calibval_error *error)
{
    static const char as_csv[] = "save the table as CSV",
                      unpack[] = "unpack it, or pipe it in with - as the file";
    static const struct {
        const char *signature, *what, *cure;
    } formats[] = {
        {"PK\x03\x04", "a spreadsheet workbook (.xlsx or .ods) or a zip archive", as_csv},
        {"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", as_csv},
        {"PAR1\x15", "a Parquet file", as_csv},
        {"%PDF-", "a PDF document", as_csv},
        {"\x1f\x8b", "compressed with gzip, or is an R data file", unpack},
        {"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
        {"\xfd"
         "7zXZ",
         "compressed with xz", unpack},
    };
    for (int i = 0; i < COUNT(formats); i++) {
        const size_t length = strlen(formats[i].signature);
        if (bytes.length >= length && memcmp(bytes.text, formats[i].signature, length) == 0) {
            return FAIL(error, CALIBVAL_BAD_DATA, "this file is %s; %s", formats[i].what,
                        formats[i].cure);
        }
    }
    return CALIBVAL_OK;
}

static calibval_status add_to_dataset(calibval_dataset *dataset, const column *each,
                                      calibval_error *error)
{
    if (each->kind == COLUMN_NUMBERS) {
        return calibval_dataset_add_numbers(dataset, each->name, each->numbers, each->rows,
                                            CALIBVAL_BORROW, error);
    }
    if (each->kind == COLUMN_DATES) {
        return calibval_dataset_add_dates(dataset, each->name, each->numbers, each->rows,
                                          CALIBVAL_BORROW, error);
    }
    const char **levels = allocate((size_t)each->level_count, sizeof *levels);
    for (int32_t code = 0; code < each->level_count; code++) {
        levels[code] = column_level(each, code).text;
    }
    const calibval_status status =
        calibval_dataset_add_categories(dataset, each->name, each->codes, each->rows,
                                        CALIBVAL_BORROW, levels, each->level_count, error);
    free(levels);
    return status;
}

/* Two columns may share a name as long as the job does not use it. */
static calibval_status build_dataset(table *self, calibval_error *error)
{
    column names = {0};
    calibval_status status = calibval_dataset_create(&self->dataset, error);
    for (int i = 0; i < self->column_count && status == CALIBVAL_OK; i++) {
        column *each = &self->columns[i];
        if (each->kind == COLUMN_TEXTS && each->role != ROLE_IDENTIFIER) {
            column_compose(each);
        }
        const int32_t known = names.level_count;
        const int32_t code = column_intern(&names, (span){each->name, strlen(each->name)}, i + 1);
        if (each->role == ROLE_UNUSED) {
            /* It serves only to suggest a name, so a name that the library rejects does no harm. */
            (void)calibval_dataset_add_unused(self->dataset, each->name, NULL);
        } else if (code < known) {
            status = FAIL(error, CALIBVAL_BAD_DATA,
                          "columns %lld and %d are both called \"%.200s\"; rename one",
                          (long long)names.levels[code].line, i + 1, each->name);
        } else {
            status = add_to_dataset(self->dataset, each, error);
        }
    }
    column_free(&names);
    return status;
}

calibval_status table_read(table *self, const char *bytes, size_t length, const reading *how,
                           calibval_error *error)
{
    const span all = {length ? bytes : "", length};
    *self = (table){0};
    TRY(refuse_other_formats(all, error));
    TRY(is_labelled_file(all) ? read_labelled(self, all, how, error)
                              : read_delimited(self, all, how, error));
    return build_dataset(self, error);
}

void table_free(table *self)
{
    calibval_dataset_free(self->dataset);
    for (int i = 0; i < self->column_count; i++) {
        column_free(&self->columns[i]);
    }
    free(self->columns);
    free(self->event_code);
    *self = (table){0};
}
