/* Preloaded into a program under test. It makes changes to files under $TEST_DISK_PREFIX fail or linger, as
 * the first byte of the file $TEST_DISK_CONTROL says. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../disk.h"

enum { SLOW_MS = 5000, POLL_MS = 10 };

typedef enum { GROWS, SYNCS, ALTERS } change;

static char disk_state(void)
{
    char state = TEST_DISK_WELL;
    long file = syscall(SYS_openat, AT_FDCWD, getenv("TEST_DISK_CONTROL"), O_RDONLY);
    if (file >= 0) {
        syscall(SYS_read, file, &state, 1);
        syscall(SYS_close, file);
    }
    return state;
}

static bool fails_at(const char *path, change kind)
{
    const char *prefix = getenv("TEST_DISK_PREFIX");
    if (!prefix || strncmp(path, prefix, strlen(prefix)) != 0)
        return false;
    for (int waited = 0; kind != ALTERS && waited < SLOW_MS && disk_state() == TEST_DISK_SLOW;
         waited += POLL_MS)
        usleep(POLL_MS * 1000);
    char state = disk_state();
    errno = state == TEST_DISK_FULL ? ENOSPC : EROFS;
    return state == TEST_DISK_READ_ONLY || (state == TEST_DISK_FULL && kind == GROWS);
}

static bool fails_on(int file, change kind)
{
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fails_at(path, kind);
}

/* The parameters cannot have the C library's names, which are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
#define GUARD(type, name, parameters, arguments, failure)                               \
    type name parameters                                                                \
    {                                                                                   \
        return (failure) ? -1 : ((type(*) parameters)dlsym(RTLD_NEXT, #name))arguments; \
    }

/* clang-format off */
GUARD(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size), fails_on(file, GROWS))
GUARD(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at), (file, bytes, size, at), fails_on(file, GROWS))
GUARD(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off64_t at), (file, bytes, size, at), fails_on(file, GROWS))
GUARD(int, fsync, (int file), (file), fails_on(file, SYNCS))
GUARD(int, fdatasync, (int file), (file), fails_on(file, SYNCS))
GUARD(int, ftruncate, (int file, off_t size), (file, size), fails_on(file, ALTERS))
GUARD(int, ftruncate64, (int file, off64_t size), (file, size), fails_on(file, ALTERS))
GUARD(int, rename, (const char *from, const char *to), (from, to), fails_at(to, ALTERS))
GUARD(int, access, (const char *path, int mode), (path, mode), mode & W_OK && fails_at(path, ALTERS))
GUARD(int, unlink, (const char *path), (path), fails_at(path, ALTERS))
/* clang-format on */

static int guarded_open(const char *path, int flags, va_list arguments)
{
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    if ((flags & O_ACCMODE) != O_RDONLY && fails_at(path, ALTERS))
        return -1;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

#define GUARD_OPEN(name)                                 \
    int name(const char *path, int flags, ...)           \
    {                                                    \
        va_list arguments;                               \
        va_start(arguments, flags);                      \
        int file = guarded_open(path, flags, arguments); \
        va_end(arguments);                               \
        return file;                                     \
    }

GUARD_OPEN(open)
GUARD_OPEN(open64)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
