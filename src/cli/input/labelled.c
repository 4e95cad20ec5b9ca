#include "input/table.h"
bool is_labelled_file(span bytes)
{
    (void)bytes;
    return false;
}
calibval_status read_labelled(table *self, span bytes, const reading *how, calibval_error *error)
{
    return read_delimited(self, bytes, how, error);
}
