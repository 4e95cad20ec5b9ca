/* Whole files. calibval_text_save writes them. */
#ifndef CV_BASE_FILE_H
#define CV_BASE_FILE_H

#include "base/memory.h"

/* Reads at most CV_MAX_FILE_BYTES into the arena, and ends them with a NUL. */
calibval_status cv_file_read(cv_arena *arena, const char *path, char **text, int64_t *length,
                             calibval_error *error);

#endif
