#include "help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <calibval/options.h>

#include "support.h"
#include "terminal.h"

enum { PAGE_WIDTH = 80, HELP_COLUMN = 28 };

static const char purpose[] = "validate clinical prediction models";
static const char about_files[] =
    "DATA is a table with a row per patient: CSV or tab-separated text, or an SPSS, Stata or SAS "
    "file. A file named - is standard input. Lists have commas between their items.";
static const char about_status[] =
    "The exit status is 0 when done, 1 when the input is refused or a file cannot be read or "
    "written, and 2 for wrong usage.";

/* The library's options come first: they say what to compute. */
static int flag_in_order(int position)
{
    return (position + OWN_FLAG_COUNT) % flag_count();
}

static void extend(char **text, const char *before, const char *words, size_t length)
{
    char *longer = format_text("%s%s%.*s", *text, before, (int)length, words);
    free(*text);
    *text = longer;
}

static char *explain(const flag *about, command_id id)
{
    char *text = spell_flags(about->help, id);
    const char *before = ": ";
    for (const char *word = about->choices; word && *word; before = ", ") {
        const size_t length = strcspn(word, ",");
        extend(&text, before, word, length);
        word += length + (word[length] == ',');
    }
    if (about->preset && strcmp(about->preset, "false") != 0) {
        extend(&text, " (default ", about->preset, strlen(about->preset));
        extend(&text, ")", "", 0);
    }
    return text;
}

/* Continues a line that is `column` wide so far. */
static void print_wrapped(const char *text, int column, int indent)
{
    if (column > indent - 2 && column > 0) {
        putchar('\n');
        column = 0;
    }
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column <= indent ? indent - column : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_overview(void)
{
    printf("calibval: %s\n\nUsage: calibval COMMAND [FILE] [FLAGS]\n\nCommands:\n", purpose);
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        print_wrapped(commands[id].summary, printf("  %s", commands[id].name), 15);
    }
    printf("\n  calibval COMMAND --help   the command's flags, and an example\n"
           "  calibval --version        the version\n"
           "  calibval --man-page       the manual page, as roff\n\n");
    print_wrapped(about_files, 0, 0);
    print_wrapped(about_status, 0, 0);
}

void print_help(command_id id)
{
    if (id == COMMAND_COUNT) {
        print_overview();
        return;
    }
    const command *about = &commands[id];
    printf("%s.\n\nUsage:\n  calibval %s %s [FLAGS]\n\nExample:\n  calibval %s ", about->summary,
           about->name, about->usage, about->name);
    for (const char *c = about->example; *c; c++) {
        printf(*c == '\n' ? " \\%c      " : "%c", *c);
    }
    printf("\n\nFlags:\n");
    for (int position = 0; position < flag_count(); position++) {
        const int index = flag_in_order(position);
        if (flag_applies(index, id)) {
            const flag entry = flag_at(index);
            char *text = explain(&entry, id);
            print_wrapped(text,
                          printf("  --%s%s%s", entry.name, *entry.value ? " " : "", entry.value),
                          HELP_COLUMN);
            free(text);
        }
    }
}

/* One line of roff that starts with `request` and has `text` as plain text. */
static void print_roff(const char *request, const char *text)
{
    printf("%s\\&", request);
    for (const char *c = text; *c; c++) {
        const char *escape = *c == '-'    ? "\\-"
                             : *c == '\\' ? "\\e"
                             : *c == '\'' ? "\\(aq"
                             : *c == '\n' ? " \\e\n    "
                                          : NULL;
        if (escape) {
            printf("%s", escape);
        } else {
            putchar(*c);
        }
    }
    putchar('\n');
}

static void print_manual_commands(void)
{
    printf(".SH COMMANDS\n");
    for (command_id id = 0; id < COMMAND_COUNT; id++) {
        char *usage = format_text("%s %s", commands[id].name, commands[id].usage);
        char *example = format_text("calibval %s %s", commands[id].name, commands[id].example);
        print_roff(".TP\n.B ", usage);
        print_roff("", commands[id].summary);
        print_roff(".IP\n.EX\n", example);
        printf(".EE\n");
        free(usage);
        free(example);
    }
}

static void print_manual_flags(void)
{
    printf(".SH FLAGS\n");
    for (int position = 0; position < flag_count(); position++) {
        const int index = flag_in_order(position);
        const flag entry = flag_at(index);
        char *heading = format_text("--%s %s", entry.name, entry.value);
        char *users = format_text("Commands:");
        command_id first = COMMAND_COUNT;
        for (command_id id = 0; id < COMMAND_COUNT; id++) {
            if (flag_applies(index, id)) {
                extend(&users, first < id ? ", " : " ", commands[id].name,
                       strlen(commands[id].name));
                first = first < id ? first : id;
            }
        }
        char *text = explain(&entry, first);
        print_roff(".TP\n.B ", heading);
        print_roff("", text);
        print_roff(".br\n", users);
        free(heading);
        free(users);
        free(text);
    }
}

void print_manual(void)
{
    printf(".TH CALIBVAL 1 \"\" \"calibval %s\" \"User Commands\"\n.nh\n.ad l\n"
           ".SH NAME\ncalibval \\- %s\n"
           ".SH SYNOPSIS\n.B calibval\n.I COMMAND\n.RI [ FILE ]\n.RI [ FLAGS ]\n",
           calibval_version(), purpose);
    print_roff(".SH DESCRIPTION\n", about_files);
    print_manual_commands();
    print_manual_flags();
    printf(".SH MEASURES\n");
    for (int32_t measure = 0; measure < calibval_measure_count(); measure++) {
        print_roff(".TP\n.B ", calibval_measure_name(measure));
        print_roff("", calibval_measure_help(measure));
    }
    print_roff(".SH EXIT STATUS\n", about_status);
}
