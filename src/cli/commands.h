/* The commands, and the flags that are the tool's own. Parsing, --help and the manual page all
 * read these lists and the library's list of options. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum command_id {
    COMMAND_EXTERNAL,
    COMMAND_INTERNAL,
    COMMAND_FIT,
    COMMAND_PREDICT,
    COMMAND_UPDATE,
    COMMAND_MONITOR,
    COMMAND_POOL,
    COMMAND_SAMPLE_SIZE,
    COMMAND_PUBLISH,
    COMMAND_SPLIT,
    COMMAND_REPORT,
    COMMAND_PLOT,
    COMMAND_COUNT
} command_id;

typedef enum file_count { NO_FILE, ONE_FILE, MANY_FILES } file_count;

typedef struct command {
    const char *name;
    file_count files;
    const char *usage;
    const char *summary;
    const char *example; /* a line break continues the line */
} command;

extern const command commands[COMMAND_COUNT];

typedef enum flag_id {
    FLAG_MODEL_FILE,
    FLAG_MERGE,
    FLAG_ENCODING,
    FLAG_DELIMITER,
    FLAG_DECIMAL,
    FLAG_DATE_ORDER,
    FLAG_MISSING_CODES,
    FLAG_VALUE_LABELS,
    FLAG_CATALOG,
    FLAG_FORMAT,
    FLAG_TABLE,
    FLAG_OUTPUT,
    FLAG_SAVE,
    FLAG_REPORT,
    FLAG_WITH_RESULTS,
    FLAG_PLOT,
    FLAG_PLOT_NAME,
    OWN_FLAG_COUNT
} flag_id;

/* Flags are numbered: the tool's own, and then the library's options in their order. */
typedef struct flag {
    char name[64];      /* without the dashes before it */
    int32_t kind;       /* CALIBVAL_OPTION_... */
    const char *option; /* the library's name for it; NULL for the tool's own */
    const char *value;  /* what stands for its value in the help */
    const char *choices;
    const char *preset;
    const char *help;
} flag;

int flag_count(void);
flag flag_at(int index);

/* By its name with hyphens or underscores. -1 if there is none. */
int flag_find(const char *name);

bool flag_applies(int index, command_id id);

/* Whether the command takes the flag only to pass it to --report. */
bool flag_is_for_report(int index, command_id id);

#endif
