#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "terminal.h"

static const flag_id output_flags[] = {FLAG_OUTPUT, FLAG_SAVE, FLAG_REPORT, FLAG_PLOT};

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool is_plot_folder(const char *path)
{
    return path && !is_standard(path) && !ends_with(path, ".svg");
}

static calibval_status cannot_write(const char *path, int cause, calibval_error *error)
{
    return FAIL(error, CALIBVAL_IO_ERROR, "cannot write \"%s\": %s", path, strerror(cause));
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int stat_folder_of(const char *path, struct stat *about)
{
    char *copy = format_text("%s", path);
    const int outcome = stat(dirname(copy), about);
    free(copy);
    return outcome;
}

/* Whether two outputs, which need not exist yet, would be one file. */
static bool same_output(const char *a, const char *b)
{
    struct stat first, second;
    if (is_standard(a) || is_standard(b)) {
        return is_standard(a) && is_standard(b);
    }
    if (stat(a, &first) == 0 && stat(b, &second) == 0) {
        return S_ISREG(first.st_mode) && same_inode(&first, &second);
    }
    const char *a_slash = strrchr(a, '/'), *b_slash = strrchr(b, '/');
    return strcmp(a_slash ? a_slash + 1 : a, b_slash ? b_slash + 1 : b) == 0 &&
           stat_folder_of(a, &first) == 0 && stat_folder_of(b, &second) == 0 &&
           same_inode(&first, &second);
}

static void list_inputs(const arguments *given, text_list *inputs)
{
    for (int i = 0; i < given->files.count; i++) {
        text_list_add(inputs, given->files.items[i], strlen(given->files.items[i]));
    }
    for (int index = 0; index < flag_count(); index++) {
        const char *value = given->values[index];
        if (value && (index == FLAG_MERGE || index == FLAG_WITH_RESULTS)) {
            text_list_add_split(inputs, value);
        } else if (value && (index == FLAG_MODEL_FILE || index == FLAG_CATALOG ||
                             flag_at(index).kind == CALIBVAL_OPTION_DATASET)) {
            text_list_add(inputs, value, strlen(value));
        }
    }
}

static bool is_input(const arguments *given, const struct stat *output)
{
    text_list inputs = {0};
    bool found = false;
    list_inputs(given, &inputs);
    for (int i = 0; i < inputs.count && !found; i++) {
        struct stat input;
        const char *path = inputs.items[i];
        found = (is_standard(path) ? fstat(STDIN_FILENO, &input) : stat(path, &input)) == 0 &&
                same_inode(&input, output);
    }
    text_list_free(&inputs);
    return found;
}

static calibval_status check_path(const arguments *given, const char *path, bool folder,
                                  calibval_error *error)
{
    struct stat about;
    if (stat(path, &about) == 0) {
        if (S_ISREG(about.st_mode) && is_input(given, &about)) {
            return FAIL(error, CALIBVAL_BAD_OPTION,
                        "\"%s\" is an input, and is never overwritten; choose another name", path);
        }
        if (folder != S_ISDIR(about.st_mode)) {
            return cannot_write(path, folder ? ENOTDIR : EISDIR, error);
        }
        if (access(path, W_OK) != 0) {
            return cannot_write(path, errno, error);
        }
        if (!S_ISREG(about.st_mode)) {
            return CALIBVAL_OK;
        }
    } else if (errno != ENOENT || (!folder && ends_with(path, "/"))) {
        return cannot_write(path, errno, error);
    }
    char *copy = format_text("%s", path);
    const int cause = access(dirname(copy), W_OK | X_OK) == 0 ? 0 : errno;
    free(copy);
    return cause ? cannot_write(path, cause, error) : CALIBVAL_OK;
}

calibval_status outputs_check(const arguments *given, calibval_error *error)
{
    static const char *const pictures[] = {".png", ".pdf",  ".jpg", ".jpeg",
                                           ".tif", ".tiff", ".eps"};
    const char *plot = given->values[FLAG_PLOT];
    const char *drawing =
        !plot && given->command == COMMAND_PLOT ? given->values[FLAG_OUTPUT] : plot;
    for (int i = 0; drawing && i < COUNT(pictures); i++) {
        if (ends_with(drawing, pictures[i])) {
            return FAIL(error, CALIBVAL_BAD_OPTION, "plots are SVG, so \"%s\" should end in .svg",
                        drawing);
        }
    }
    const bool has_result = given->command != COMMAND_PUBLISH && given->command != COMMAND_PLOT;
    for (int i = 0; i < COUNT(output_flags); i++) {
        const char *path = given->values[output_flags[i]];
        for (int j = 0; path && j < i; j++) {
            const char *other = given->values[output_flags[j]];
            if ((other || (output_flags[j] == FLAG_OUTPUT && has_result)) &&
                same_output(path, other)) {
                const flag first = flag_at(output_flags[j]), second = flag_at(output_flags[i]);
                return FAIL(error, CALIBVAL_BAD_OPTION, "--%s and --%s both go to \"%s\"",
                            first.name, second.name, path);
            }
        }
        if (path && !is_standard(path)) {
            TRY(check_path(given, path, output_flags[i] == FLAG_PLOT && is_plot_folder(path),
                           error));
        }
    }
    return CALIBVAL_OK;
}

typedef struct document {
    char *path; /* NULL for standard output */
    char *text;
} document;

typedef struct documents {
    document *items;
    int count;
} documents;

/* Returns where the new document's text goes. */
static char **add_document(documents *self, const char *path)
{
    self->items = reallocate(self->items, (size_t)self->count + 1, sizeof *self->items);
    self->items[self->count] = (document){is_standard(path) ? NULL : format_text("%s", path)};
    return &self->items[self->count++].text;
}

static const char *result_format(const arguments *given)
{
    static const char *const formats[] = {"text", "json", "csv"};
    const char *path = given->values[FLAG_OUTPUT] ? given->values[FLAG_OUTPUT] : "";
    const int chosen = arguments_choice(given, FLAG_FORMAT);
    if (chosen >= 0) {
        return formats[chosen];
    }
    if (ends_with(path, ".json") || arguments_value(given, "part")) {
        return "json";
    }
    const bool per_patient = given->command == COMMAND_PREDICT || given->command == COMMAND_SPLIT;
    return per_patient || ends_with(path, ".csv") ? "csv" : "text";
}

static calibval_status render_plots(const arguments *given, const calibval_result *result,
                                    const char *path, documents *all, calibval_error *error)
{
    const char *name = given->values[FLAG_PLOT_NAME];
    const int32_t count = calibval_result_plot_count(result);
    if (count <= 0) {
        return FAIL(error, CALIBVAL_BAD_DATA,
                    "this result has no plot; after a bootstrap, --curves adds some");
    }
    if (!is_plot_folder(given->values[FLAG_PLOT])) {
        return calibval_result_plot(result, name ? name : calibval_result_plot_name(result, 0),
                                    add_document(all, path), error);
    }
    for (int32_t plot = 0; plot < (name ? 1 : count); plot++) {
        const char *each = name ? name : calibval_result_plot_name(result, plot);
        char *file = format_text("%s/%s.svg", path, each);
        char **text = add_document(all, file);
        struct stat about;
        const calibval_status status =
            stat(file, &about) == 0 ? check_path(given, file, false, error) : CALIBVAL_OK;
        free(file);
        TRY(status);
        TRY(calibval_result_plot(result, each, text, error));
    }
    return CALIBVAL_OK;
}

static calibval_status render(const arguments *given, const products *made, documents *all,
                              calibval_error *error)
{
    char *const *values = given->values;
    if (values[FLAG_SAVE] || given->command == COMMAND_PUBLISH) {
        TRY(calibval_model_format(made->model, add_document(all, values[FLAG_SAVE]), error));
    }
    if (made->result_count == 0) {
        return CALIBVAL_OK;
    }
    const calibval_result *result = made->results[made->result_count - 1];
    if (values[FLAG_REPORT] || given->command == COMMAND_REPORT) {
        const char *path = values[FLAG_REPORT] ? values[FLAG_REPORT] : values[FLAG_OUTPUT];
        TRY(calibval_validator_report(made->validator, made->results, made->result_count,
                                      add_document(all, path), error));
    }
    if (values[FLAG_PLOT] || given->command == COMMAND_PLOT) {
        const char *path = values[FLAG_PLOT] ? values[FLAG_PLOT] : values[FLAG_OUTPUT];
        TRY(render_plots(given, result, path, all, error));
    }
    if (!flag_applies(FLAG_FORMAT, given->command)) {
        return CALIBVAL_OK;
    }
    const char *format = result_format(given);
    /* CSV has no place for the notes, and one may say that rows were dropped. */
    for (int32_t i = 0; strcmp(format, "csv") == 0 && i < calibval_result_note_count(result); i++) {
        print_message(calibval_result_note(result, i), given->command);
    }
    return calibval_result_format(result, format, values[FLAG_TABLE],
                                  add_document(all, values[FLAG_OUTPUT]), error);
}

static bool is_device_or_pipe(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode);
}

static calibval_status save_files(const arguments *given, const documents *all,
                                  calibval_error *error)
{
    const char *folder = given->values[FLAG_PLOT];
    if (is_plot_folder(folder) && mkdir(folder, 0777) != 0 && errno != EEXIST) {
        return cannot_write(folder, errno, error);
    }
    for (const document *each = all->items; each < all->items + all->count; each++) {
        if (each->path && !is_device_or_pipe(each->path)) {
            TRY(calibval_text_save(each->text, (int64_t)strlen(each->text), each->path, error));
        }
    }
    return CALIBVAL_OK;
}

static calibval_status write_stream(const document *self, calibval_error *error)
{
    FILE *stream = self->path ? fopen(self->path, "w") : stdout;
    if (!stream) {
        return cannot_write(self->path, errno, error);
    }
    if (isatty(fileno(stream))) {
        print_safely(stream, self->text, true);
    } else {
        (void)fputs(self->text, stream);
    }
    if (!self->path) {
        return flush_standard_output(error);
    }
    const bool failed = ferror(stream);
    return fclose(stream) != 0 || failed ? cannot_write(self->path, errno, error) : CALIBVAL_OK;
}

calibval_status outputs_write(const arguments *given, const products *made, calibval_error *error)
{
    documents all = {0};
    calibval_status status = render(given, made, &all, error);
    if (status == CALIBVAL_NOT_FOUND) {
        status = CALIBVAL_BAD_OPTION; /* a mistyped --table or --plot-name */
    }
    if (status == CALIBVAL_OK) {
        interrupts_hold();
        status = save_files(given, &all, error);
        interrupts_release();
    }
    for (int i = 0; i < all.count; i++) {
        const document *each = &all.items[i];
        if (status == CALIBVAL_OK && (!each->path || is_device_or_pipe(each->path))) {
            status = write_stream(each, error);
        }
        free(each->path);
        calibval_text_free(each->text);
    }
    free(all.items);
    return status;
}

calibval_status flush_standard_output(calibval_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return FAIL(error, CALIBVAL_IO_ERROR, "cannot write to standard output: %s",
                    strerror(errno));
    }
    return CALIBVAL_OK;
}
