/* The command line, parsed and checked against the lists of flags. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "commands.h"
#include "support.h"

typedef enum action { ACTION_RUN, ACTION_HELP, ACTION_VERSION, ACTION_MANUAL } action;

typedef struct arguments {
    action action;
    command_id command; /* COMMAND_COUNT if none was named */
    text_list files;
    char **values; /* by flag; NULL where it is not given */
} arguments;

/* The caller frees `self`, even after a failure. */
calibval_status arguments_parse(arguments *self, int count, char *const *words,
                                calibval_error *error);
void arguments_free(arguments *self);

/* The value of the flag called `name`, or NULL. */
const char *arguments_value(const arguments *self, const char *name);

/* The position of one of the tool's own choices among its words, or -1. */
int arguments_choice(const arguments *self, flag_id id);

#endif
