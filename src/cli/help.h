/* --help and the manual page, on standard output. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "commands.h"

/* COMMAND_COUNT gives the overview. */
void print_help(command_id id);

void print_manual(void);

#endif
