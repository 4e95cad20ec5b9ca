/* Delimited text, whose layout is sniffed. A column's first letter chooses its role. */
#include "fuzz/fuzz.h"
#include "input/table.h"

static column_role by_first_letter(const void *context, const char *name)
{
    (void)context;
    return (column_role)((unsigned char)name[0] % ROLE_COUNT);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const reading how = {.risk_percent = PERCENT_DIVIDED, .find_role = by_first_letter};
    if (is_labelled_file((span){(const char *)bytes, length})) {
        return 0; /* ReadStat has fuzzers of its own */
    }
    table read;
    calibval_error error = {0};
    calibval_status status = table_read(&read, (const char *)bytes, length, &how, &error);
    PROMISE(status == CALIBVAL_OK ? read.dataset != NULL : error.message[0] != '\0');
    table_free(&read);
    return 0;
}
