#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "support/check.h"

static char folder[] = "file-test-XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

/* Fails if a temporary file was left behind. */
static int leave_folder(void **state)
{
    (void)state;
    return chdir("..") || rmdir(folder);
}

static void assert_holds(cv_work *work, const char *path, const char *wanted)
{
    char *text;
    int64_t length;
    assert_ok(cv_file_read(&work->arena, path, &text, &length, &test_error));
    assert_int_equal(length, strlen(wanted));
    assert_string_equal(text, wanted);
}

static void saving_keeps_permissions_and_links(void **state)
{
    struct stat about;
    assert_ok(calibval_text_save("first", 5, "file", &test_error));
    assert_int_equal(chmod("file", 0600) || symlink("file", "link"), 0);
    assert_ok(calibval_text_save("2nd", 3, "link", &test_error));
    assert_holds(*state, "file", "2nd");
    assert_true(stat("file", &about) == 0 && (about.st_mode & 0777) == 0600);
    assert_true(lstat("link", &about) == 0 && S_ISLNK(about.st_mode));
    assert_int_equal(unlink("file") || unlink("link"), 0);
}

static void a_failed_write_keeps_the_old_file(void **state)
{
    struct rlimit usual;
    assert_ok(calibval_text_save("old", 3, "file", &test_error));
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    calibval_status status = calibval_text_save("far too long", 12, "file", &test_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_refused(status, CALIBVAL_IO_ERROR, "\"file\"");
    assert_holds(*state, "file", "old");
    assert_int_equal(unlink("file"), 0);
}

static void refusals_name_the_file(void **state)
{
    cv_work *work = *state;
    char *text;
    int64_t length;
    assert_refused(calibval_text_save("a", 1, "absent/file", &test_error), CALIBVAL_IO_ERROR,
                   "absent/file");
    assert_refused(calibval_text_save("a", -1, "file", &test_error), CALIBVAL_BAD_ARGUMENT,
                   "negative");
    assert_refused(cv_file_read(&work->arena, "absent", &text, &length, &test_error),
                   CALIBVAL_IO_ERROR, "absent");
    assert_ok(calibval_text_save("", 0, "huge", &test_error));
    assert_int_equal(truncate("huge", CV_MAX_FILE_BYTES + 1LL), 0);
    assert_refused(cv_file_read(&work->arena, "huge", &text, &length, &test_error),
                   CALIBVAL_OVER_LIMIT, "huge");
    assert_int_equal(unlink("huge"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {work_test(saving_keeps_permissions_and_links),
                                       work_test(a_failed_write_keeps_the_old_file),
                                       work_test(refusals_name_the_file)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
