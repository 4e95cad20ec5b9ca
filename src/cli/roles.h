/* What each column of the data is for, which decides how its cells are read. */
#ifndef CLI_ROLES_H
#define CLI_ROLES_H

#include <calibval/validator.h>

#include "arguments.h"
#include "input/reading.h"

typedef struct roles {
    const calibval_validator *validator;
    const calibval_model *model;
    calibval_validator *probes[ROLE_COUNT]; /* each has only the options that give one role */
} roles;

/* The caller frees `self`, even after a failure. */
calibval_status roles_create(roles *self, const arguments *given,
                             const calibval_validator *validator, const calibval_model *model,
                             calibval_error *error);
void roles_free(roles *self);

/* The two callbacks of a `reading`, whose context is a `roles`. */
column_role roles_find(const void *context, const char *column);
bool roles_model_has_level(const void *context, const char *column, const char *level);

#endif
