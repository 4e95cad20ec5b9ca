#include "terminal.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

void print_safely(FILE *stream, const char *text, bool lines)
{
    const unsigned char *at = (const unsigned char *)text;
    while (*at) {
        const unsigned char *plain = at;
        while ((*at >= ' ' && *at != 0x7f && !(at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)) ||
               (lines && (*at == '\n' || (at[0] == '\r' && at[1] == '\n')))) {
            at++;
        }
        (void)fwrite(plain, 1, (size_t)(at - plain), stream);
        if (*at) {
            at += *at == 0xc2;
            (void)fprintf(stream, "\\x%02x", *at++);
        }
    }
}

static bool follows(const char *message, const char *at, const char *words)
{
    const size_t length = strlen(words);
    return (size_t)(at - message) >= length && strncmp(at - length, words, length) == 0;
}

/* A plain word such as "time" is an option only where the sentence says so. */
static bool names_option(const char *message, const char *at, const char *word)
{
    return strchr(word, '_') || follows(message, at, "set ") || follows(message, at, "option ");
}

char *spell_flags(const char *message, command_id id)
{
    char *spelled = allocate(3 * strlen(message) + 1, 1), *end = spelled;
    bool quoted = false;
    for (const char *at = message; *at;) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_-/", at[length]))) {
            length++;
        }
        if (length == 0) {
            quoted ^= *at == '"';
            *end++ = *at++;
            continue;
        }
        char *word = copy_text(at, length);
        const bool is_file = at[length] == '.' && isalnum((unsigned char)at[length + 1]);
        const int index = quoted || is_file || id == COMMAND_COUNT ? -1 : flag_find(word);
        if (index >= OWN_FLAG_COUNT && flag_applies(index, id) && names_option(message, at, word)) {
            const flag found = flag_at(index);
            end = stpcpy(stpcpy(end, "--"), found.name);
        } else {
            end = stpcpy(end, word);
        }
        free(word);
        at += length;
    }
    return spelled;
}

void print_message(const char *message, command_id id)
{
    char *spelled = spell_flags(message, id);
    (void)fputs("calibval: ", stderr);
    print_safely(stderr, spelled, false);
    (void)fputc('\n', stderr);
    free(spelled);
}

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t bar_is_shown;
static double next_drawing;

static double seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_clear(void)
{
    static const char blank[] = "\r                                        \r";
    if (bar_is_shown && write(STDERR_FILENO, blank, sizeof blank - 1) > 0) {
        bar_is_shown = 0;
    }
}

static int32_t draw_bar(void *context, int64_t done, int64_t total)
{
    static const char bar[] = "==============================";
    const int width = sizeof bar - 1;
    const double now = seconds_now();
    (void)context;
    if (now >= next_drawing && total > 0) {
        const double share = done < total ? (double)done / (double)total : 1;
        next_drawing = now + 0.1;
        bar_is_shown = 1;
        (void)fprintf(stderr, "\r[%-*.*s] %3d%%", width, (int)(share * width), bar,
                      (int)(share * 100));
    }
    return 0;
}

/* Dying by the signal, and not by exit, also stops a shell loop that runs the tool. */
static void clear_and_stop(int signal_number)
{
    progress_clear();
    (void)raise(signal_number);
}

calibval_status progress_attach(calibval_validator *validator, calibval_error *error)
{
    if (!isatty(STDERR_FILENO)) {
        return CALIBVAL_OK;
    }
    for (int i = 0; i < COUNT(interrupts); i++) {
        const struct sigaction ours = {.sa_handler = clear_and_stop, .sa_flags = SA_RESETHAND};
        struct sigaction inherited;
        if (sigaction(interrupts[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            (void)sigaction(interrupts[i], &ours, NULL);
        }
    }
    next_drawing = seconds_now() + 0.3;
    return calibval_validator_set_progress(validator, draw_bar, NULL, error);
}

static void mask_interrupts(int how)
{
    sigset_t set;
    (void)sigemptyset(&set);
    for (int i = 0; i < COUNT(interrupts); i++) {
        (void)sigaddset(&set, interrupts[i]);
    }
    (void)sigprocmask(how, &set, NULL);
}

void interrupts_hold(void)
{
    mask_interrupts(SIG_BLOCK);
}

void interrupts_release(void)
{
    mask_interrupts(SIG_UNBLOCK);
}
