#include "server/store/journal_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    SIGNAL_MS = 1000,     /* For a holder to act on a signal that it has only just been sent. */
    STOPPING_MS = 150000, /* Longer than the slowest stop. */
    POLL_MS = 20,
    NAME_MAX_LENGTH = 63,
};

static int open_lock(const char *folder, int number, const char *kind, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d.%s", folder, number, kind);
    return open(path, flags | O_CLOEXEC, STORE_JOURNAL_MODE);
}

/* A file system without locks is better served than not. */
static bool try_lock(int file, int kind)
{
    return flock(file, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool is_serving(const char *folder, int number)
{
    int file = open_lock(folder, number, "serving", O_RDONLY);
    if (file < 0)
        return false;
    bool serving = !try_lock(file, LOCK_SH);
    close(file);
    return serving;
}

int store_lock_take(store_lock *lock, const char *folder, int number, const char *name, bool create)
{
    *lock = STORE_NO_LOCK;
    lock->number = number;
    lock->file = open_lock(folder, number, "lock", O_RDONLY | (create ? O_CREAT : 0));
    if (lock->file < 0)
        return errno;
    char last[NAME_MAX_LENGTH + 1] = "";
    bool named = pread(lock->file, last, NAME_MAX_LENGTH, 0) > 0 && *name;
    lock->ours = named && strcmp(last, name) == 0;
    for (int waited = 0; !try_lock(lock->file, LOCK_EX); waited += POLL_MS) {
        if ((named && !lock->ours) || waited >= (is_serving(folder, number) ? SIGNAL_MS : STOPPING_MS)) {
            store_lock_release(lock);
            return EWOULDBLOCK;
        }
        usleep(POLL_MS * 1000);
    }
    return 0;
}

void store_lock_keep(store_lock *lock, const char *folder, const char *name)
{
    int serving = open_lock(folder, lock->number, "serving", O_RDONLY | O_CREAT);
    if (serving >= 0)
        flock(serving, LOCK_EX);
    lock->serving = serving;
    /* Without the name, the next server goes by which journal holds battles. */
    int file = lock->ours ? -1 : open_lock(folder, lock->number, "lock", O_WRONLY | O_TRUNC);
    if (file < 0)
        return;
    lock->ours = *name && write(file, name, strlen(name)) > 0;
    close(file);
}

void store_lock_stop_serving(store_lock *lock)
{
    int serving = atomic_exchange(&lock->serving, -1);
    if (serving >= 0)
        close(serving);
}

void store_lock_release(store_lock *lock)
{
    store_lock_stop_serving(lock);
    if (lock->file >= 0)
        close(lock->file);
    lock->file = -1;
}
