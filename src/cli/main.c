#include <signal.h>
#include <stdio.h>

#include "arguments.h"
#include "help.h"
#include "job.h"
#include "output.h"
#include "terminal.h"

enum { EXIT_DONE = 0, EXIT_REFUSED = 1, EXIT_MISUSED = 2 };

static calibval_status act(const arguments *given, calibval_error *error)
{
    switch (given->action) {
    case ACTION_RUN:
        TRY(job_run(given, error));
        break;
    case ACTION_HELP:
        print_help(given->command);
        break;
    case ACTION_VERSION:
        printf("calibval %s\n", calibval_version());
        break;
    case ACTION_MANUAL:
        print_manual();
        break;
    }
    return flush_standard_output(error);
}

int main(int argc, char **argv)
{
    /* Past a limit on file size, a write should fail and be cleaned up like any other. */
    (void)signal(SIGXFSZ, SIG_IGN);

    arguments given;
    calibval_error error = {0};
    calibval_status status = arguments_parse(&given, argc, argv, &error);
    const bool parsed = status == CALIBVAL_OK;
    if (parsed) {
        status = act(&given, &error);
    }
    if (status != CALIBVAL_OK) {
        print_message(error.message, parsed ? given.command : COMMAND_COUNT);
    }
    if (status == CALIBVAL_BAD_OPTION) {
        const bool named = given.command != COMMAND_COUNT;
        (void)fprintf(stderr, "See calibval %s%s--help.\n",
                      named ? commands[given.command].name : "", named ? " " : "");
    }
    arguments_free(&given);
    return status == CALIBVAL_OK           ? EXIT_DONE
           : status == CALIBVAL_BAD_OPTION ? EXIT_MISUSED
                                           : EXIT_REFUSED;
}
