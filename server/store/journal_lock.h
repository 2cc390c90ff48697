/* Which of the servers that share a folder has which journal. A server holds N.lock for as long as it may
 * write to N.tyj, and N.serving until it begins to stop. N.lock also names the server that had it last. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum { STORE_JOURNAL_MODE = 0600 }; /* A journal holds join codes and resume tokens. */

typedef struct {
    int number, file;
    atomic_int serving;
    bool ours; /* It was last held under our name. */
} store_lock;

#define STORE_NO_LOCK ((store_lock){.file = -1, .serving = -1})

/* Takes lock `number`, making it only if `create`. `name` tells this server from the others, or is empty if
 * nothing does. It waits for a holder that is stopping and may be this server's forerunner. Returns 0,
 * EWOULDBLOCK if another server has it, or another errno value. */
int store_lock_take(store_lock *lock, const char *folder, int number, const char *name, bool create);

/* Settles on a lock that was taken. */
void store_lock_keep(store_lock *lock, const char *folder, const char *name);

/* Says that the server is stopping. It does not block, and any thread may call it. */
void store_lock_stop_serving(store_lock *lock);

void store_lock_release(store_lock *lock);
