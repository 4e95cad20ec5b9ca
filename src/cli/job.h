/* Runs one command: reads its files, calls the library, and writes what comes back. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "arguments.h"

calibval_status job_run(const arguments *given, calibval_error *error);

#endif
