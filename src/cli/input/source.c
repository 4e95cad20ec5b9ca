#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* These two return 0 or an errno value. */
static int read_stream(source *self, int descriptor)
{
    size_t capacity = 0;
    for (;;) {
        if (self->length > MAX_FILE_BYTES) {
            return EFBIG;
        }
        if (self->length == capacity) {
            capacity = capacity ? 2 * capacity : 1 << 16;
            self->bytes = reallocate(self->bytes, capacity, 1);
        }
        const ssize_t count = read(descriptor, self->bytes + self->length, capacity - self->length);
        if (count <= 0) {
            return count < 0 ? errno : 0;
        }
        self->length += (size_t)count;
    }
}

static int load(source *self, int descriptor)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0) {
        return errno;
    }
    if (about.st_size > MAX_FILE_BYTES) {
        return EFBIG;
    }
    if (S_ISREG(about.st_mode) && about.st_size > 0 && lseek(descriptor, 0, SEEK_CUR) == 0) {
        void *bytes =
            mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
        if (bytes != MAP_FAILED) {
            *self = (source){self->name, bytes, (size_t)about.st_size, true};
            return 0;
        }
    }
    return read_stream(self, descriptor);
}

calibval_status source_open(source *self, const char *path, calibval_error *error)
{
    const bool standard = strcmp(path, "-") == 0;
    *self = (source){.name = standard ? "standard input" : path};
    const int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    const int cause = descriptor < 0 ? errno : load(self, descriptor);
    if (descriptor >= 0 && !standard) {
        (void)close(descriptor);
    }
    if (cause == 0) {
        return CALIBVAL_OK;
    }
    source_close(self);
    if (cause == EFBIG) {
        return FAIL(error, CALIBVAL_OVER_LIMIT, "\"%s\" is over the limit of %lld GB", path,
                    MAX_FILE_BYTES / 1000000000);
    }
    return FAIL(error, CALIBVAL_IO_ERROR, "cannot read \"%s\": %s", path, strerror(cause));
}

void source_close(source *self)
{
    if (self->mapped) {
        (void)munmap(self->bytes, self->length);
    } else {
        free(self->bytes);
    }
    *self = (source){0};
}

/* True if every byte is from 1 to 127. */
static bool is_ascii(span bytes)
{
    unsigned char seen = 0;
    for (size_t i = 0; i < bytes.length; i++) {
        const unsigned char byte = (unsigned char)bytes.text[i];
        seen |= byte | (unsigned char)(byte - 1);
    }
    return seen < 0x80;
}

static calibval_status convert(span bytes, const char *encoding, span *text, char **storage,
                               calibval_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return FAIL(error, CALIBVAL_BAD_OPTION,
                    "--encoding \"%.80s\" is unknown; iconv --list gives the names", encoding);
    }
    /* Only the pages that are written take memory. */
    size_t room = 4 * bytes.length + 4, left = bytes.length;
    char *from = (char *)bytes.text, *to = *storage = reallocate(NULL, room, 1);
    const bool whole = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    (void)iconv_close(converter);
    *text = (span){*storage, (size_t)(to - *storage)};

    const char *zero = memchr(text->text, '\0', text->length);
    if (whole && !zero) {
        return CALIBVAL_OK;
    }
    long long line = 1;
    for (const char *at = text->text; at < (zero ? zero : to); at++) {
        line += *at == '\n';
    }
    return FAIL(error, CALIBVAL_BAD_DATA,
                "line %lld is not %.40s text; name the file's encoding with --encoding, such as "
                "CP1252, UTF-16, CP932 or GBK",
                line, encoding);
}

static span without_marks(span text)
{
    while (text.length >= 3 && memcmp(text.text, "\xef\xbb\xbf", 3) == 0) {
        text = (span){text.text + 3, text.length - 3};
    }
    return text;
}

calibval_status decode_text(span bytes, const char *encoding, span *text, char **storage,
                            calibval_error *error)
{
    *text = bytes;
    *storage = NULL;
    if (encoding || !is_ascii(without_marks(bytes))) {
        TRY(convert(bytes, encoding ? encoding : "UTF-8", text, storage, error));
    }
    *text = without_marks(*text);
    return CALIBVAL_OK;
}
