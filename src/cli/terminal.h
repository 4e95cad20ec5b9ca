/* What the user sees on standard error: messages and the progress bar. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdio.h>

#include <calibval/validator.h>

#include "commands.h"

/* Writes `text` with each control character spelled out, bar line feeds if `lines` is set. */
void print_safely(FILE *stream, const char *text, bool lines);

/* A copy of the library's `message`, with the command's options spelled as flags. */
char *spell_flags(const char *message, command_id id);

void print_message(const char *message, command_id id);

/* If standard error is a terminal, shows a bar once a job has run for a moment. */
calibval_status progress_attach(calibval_validator *validator, calibval_error *error);
void progress_clear(void);

/* An interrupt ends the process at once, except between these two calls, when it waits. */
void interrupts_hold(void);
void interrupts_release(void);

#endif
