#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/text.h"

enum { LONGEST_PATH = 4096, MOST_LINKS = 40, NAME_ATTEMPTS = 100 };

static calibval_status fail(calibval_error *error, const char *verb, const char *path, int cause)
{
    char words[200];
    return CV_FAIL(error, CALIBVAL_IO_ERROR, "cannot %s \"%.700s\": %s", verb, path,
                   strerror_r(cause, words, sizeof words));
}

/* Like the other helpers here, returns 0 or the errno. */
static int read_all(int file, cv_buffer *buffer)
{
    struct stat facts;
    if (fstat(file, &facts) == 0 && facts.st_size > CV_MAX_FILE_BYTES) {
        return EFBIG;
    }
    char chunk[16384];
    while (!buffer->failed) {
        ssize_t got = read(file, chunk, sizeof chunk);
        if (got == 0) {
            return 0;
        }
        if (got < 0 && errno != EINTR) {
            return errno;
        }
        if (got > 0 && buffer->length + (size_t)got > CV_MAX_FILE_BYTES) {
            return EFBIG;
        }
        cv_buffer_add_bytes(buffer, chunk, (size_t)CV_MAX(got, 0));
    }
    return ENOMEM;
}

calibval_status cv_file_read(cv_arena *arena, const char *path, char **text, int64_t *length,
                             calibval_error *error)
{
    *text = NULL;
    *length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0) {
        return fail(error, "read", path, errno);
    }
    cv_buffer buffer = {0};
    int cause = read_all(file, &buffer);
    (void)close(file);
    if (!cause) {
        *text = cv_arena_copy_text(arena, buffer.text ? buffer.text : "", buffer.length);
        *length = (int64_t)buffer.length;
    }
    cv_buffer_free(&buffer);
    if (cause == EFBIG) {
        return CV_FAIL(error, CALIBVAL_OVER_LIMIT, "\"%.700s\" is over the limit of %d bytes", path,
                       CV_MAX_FILE_BYTES);
    }
    if (cause && cause != ENOMEM) {
        return fail(error, "read", path, cause);
    }
    return *text ? CALIBVAL_OK : CALIBVAL_OUT_OF_MEMORY;
}

static int write_all(int file, const char *text, int64_t length)
{
    while (length > 0) {
        ssize_t written = write(file, text, (size_t)length);
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        text += CV_MAX(written, 0);
        length -= CV_MAX(written, 0);
    }
    return 0;
}

static int close_after(int file, int cause)
{
    return close(file) != 0 && errno != EINTR && !cause ? errno : cause;
}

/* The length of a path's folder, with its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static void write_folder(const char *path, char *folder)
{
    cv_format(folder, LONGEST_PATH, "%.*s.", folder_length(path), path);
}

/* Follows symbolic links, to a file that need not exist yet. A link under /proc, where
 * /dev/stdout leads, stands for a stream that is already open: `stream` is then set. */
static int follow_links(const char *path, char *target, bool *stream)
{
    if (cv_format(target, LONGEST_PATH, "%s", path) >= LONGEST_PATH) {
        return ENAMETOOLONG;
    }
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[LONGEST_PATH];
        ssize_t length = readlink(target, next, sizeof next);
        if (length <= 0) {
            return 0;
        }
        char folder[LONGEST_PATH];
        struct statfs system;
        write_folder(target, folder);
        if (statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC) {
            *stream = true;
            return 0;
        }
        int kept = next[0] == '/' ? 0 : folder_length(target);
        if (kept + length >= LONGEST_PATH) {
            return ENAMETOOLONG;
        }
        memcpy(target + kept, next, (size_t)length);
        target[kept + length] = '\0';
    }
    return ELOOP;
}

static int write_in_place(const char *path, const char *text, int64_t length)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    return file < 0 ? errno : close_after(file, write_all(file, text, length));
}

/* Not mkstemp, whose file ignores the umask: reading that would mean changing it. */
static int create_beside(const char *target, mode_t mode, char *name)
{
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        struct timespec now = {0};
        (void)clock_gettime(CLOCK_REALTIME, &now);
        if (cv_format(name, LONGEST_PATH, "%.*s.calibval-%d-%ld-%d", folder_length(target), target,
                      (int)getpid(), now.tv_nsec, attempt) >= LONGEST_PATH) {
            errno = ENAMETOOLONG;
            break;
        }
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0 || errno != EEXIST) {
            return file;
        }
    }
    return -1;
}

static int copy_permissions(int file, const struct stat *old)
{
    mode_t mode = old->st_mode & 0777;
    if (fchown(file, old->st_uid, old->st_gid) != 0 && fchown(file, (uid_t)-1, old->st_gid) != 0) {
        /* Another group must not inherit the old one's access. */
        mode = (mode & 0707) | (mode & 07) << 3;
    }
    /* A file system with no permissions of its own refuses, and nothing is lost. */
    return fchmod(file, mode) == 0 || errno == EPERM || errno == ENOTSUP ? 0 : errno;
}

/* Makes the rename last. The file is already whole, so a failure changes nothing. */
static void sync_folder(const char *target)
{
    char name[LONGEST_PATH];
    write_folder(target, name);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

static int replace(const char *target, const struct stat *old, const char *text, int64_t length)
{
    if (old && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0) {
        return errno;
    }
    char name[LONGEST_PATH];
    int file = create_beside(target, old ? 0600 : 0666, name);
    if (file < 0) {
        return errno;
    }
    int cause = write_all(file, text, length);
    if (!cause && old) {
        cause = copy_permissions(file, old);
    }
    if (!cause && fsync(file) != 0 && errno != EINVAL) {
        cause = errno;
    }
    cause = close_after(file, cause);
    if (!cause && rename(name, target) != 0) {
        cause = errno;
    }
    if (cause) {
        (void)unlink(name);
        return cause;
    }
    sync_folder(target);
    return 0;
}

calibval_status calibval_text_save(const char *text, int64_t length, const char *path,
                                   calibval_error *error)
{
    CV_REQUIRE(error, text);
    CV_REQUIRE(error, path);
    if (length < 0) {
        return CV_FAIL(error, CALIBVAL_BAD_ARGUMENT, "%s: length is negative", __func__);
    }
    char target[LONGEST_PATH];
    bool stream = false;
    int cause = *path ? follow_links(path, target, &stream) : ENOENT;
    if (!cause) {
        struct stat old;
        bool exists = stat(path, &old) == 0;
        if (!exists && errno != ENOENT) {
            cause = errno;
        } else if (stream || (exists && !S_ISREG(old.st_mode))) {
            cause = write_in_place(path, text, length);
        } else {
            cause = replace(target, exists ? &old : NULL, text, length);
        }
    }
    return cause ? fail(error, "write", path, cause) : cv_error_finish(error, CALIBVAL_OK);
}
