#include "server/store/journal_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "server/store/journal_slot.h"

enum { RETRY_SECONDS = 1, SYNC_SECONDS = 1, CLOSE_SECONDS = 20, KEEPER_NICENESS = 10 };

struct store_journal {
    pthread_t appender, keeper;
    store_slot slot;
    char folder[PATH_MAX], name[PATH_MAX];

    pthread_mutex_t lock; /* Guards the members below, and is never held over a call to the disk. */
    pthread_cond_t changed;
    proto_buffer entries; /* The appender's while `state.busy`. */
    proto_buffer last_entries;
    store_journal_state state;
    int append_error, keep_error;
    bool unsynced, closing, appender_done;
};

static struct timespec seconds_from_now(int seconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += seconds;
    return time;
}

static void rest(store_journal *j, int seconds, const bool *unless)
{
    struct timespec until = seconds_from_now(seconds);
    while (!*unless && pthread_cond_timedwait(&j->changed, &j->lock, &until) == 0)
        continue;
}

/* Called, and returns, with the lock held. */
static void append_entries(store_journal *j, proto_buffer *entries)
{
    pthread_mutex_unlock(&j->lock);
    store_slot_outcome outcome = store_slot_append(&j->slot, entries);
    pthread_mutex_lock(&j->lock);
    j->append_error = outcome.error;
    j->state.faults += outcome.error != 0;
    j->state.lost |= outcome.lost;
    j->state.size = outcome.size;
    if (outcome.error)
        return;
    proto_buffer_free(entries);
    j->state.busy = false;
    j->unsynced = true;
}

static void *keep_appending(void *context)
{
    store_journal *j = context;
    pthread_mutex_lock(&j->lock);
    while (!j->closing) {
        if (j->state.busy)
            append_entries(j, &j->entries);
        else
            pthread_cond_wait(&j->changed, &j->lock);
        if (j->state.busy && j->append_error)
            rest(j, RETRY_SECONDS, &j->closing);
    }
    if (j->state.busy)
        append_entries(j, &j->entries);
    if (!j->state.busy && j->last_entries.size)
        append_entries(j, &j->last_entries);
    j->appender_done = true;
    pthread_cond_broadcast(&j->changed);
    pthread_mutex_unlock(&j->lock);
    return NULL;
}

static void *keep_tidy(void *context)
{
    store_journal *j = context;
    /* Rewriting a large journal takes a tenth of a second. On a shared core the ticks come first. */
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + KEEPER_NICENESS);
    pthread_mutex_lock(&j->lock);
    for (bool last = false; !last;) {
        rest(j, SYNC_SECONDS, &j->appender_done);
        last = j->appender_done;
        bool unsynced = j->unsynced;
        j->unsynced = false;
        pthread_mutex_unlock(&j->lock);
        int error = unsynced ? store_slot_sync(&j->slot) : 0;
        if (unsynced && !error && !last)
            error = store_slot_compact(&j->slot);
        bool lost = store_slot_check_lost(&j->slot);
        pthread_mutex_lock(&j->lock);
        j->state.lost |= lost;
        j->keep_error = error;
        j->state.faults += error != 0;
        j->unsynced |= error != 0;
    }
    pthread_mutex_unlock(&j->lock);
    return NULL;
}

static void destroy(store_journal *j)
{
    store_slot_close(&j->slot);
    proto_buffer_free(&j->entries);
    proto_buffer_free(&j->last_entries);
    free(j);
}

store_journal *store_journal_open(const char *folder, const char *name, server_log *log, proto_journal *found)
{
    store_journal *j = malloc(sizeof *j);
    if (!j)
        return NULL;
    *j = (store_journal){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    snprintf(j->folder, sizeof j->folder, "%s", folder);
    snprintf(j->name, sizeof j->name, "%s", name);
    store_slot_outcome outcome = store_slot_open(&j->slot, j->folder, j->name, log, found);
    j->append_error = outcome.error;
    j->state = (store_journal_state){.faults = outcome.error || outcome.lost, .size = outcome.size};
    if (pthread_create(&j->appender, NULL, keep_appending, j) != 0) {
        destroy(j);
        return NULL;
    }
    if (pthread_create(&j->keeper, NULL, keep_tidy, j) == 0)
        return j;
    j->keeper = j->appender;
    store_journal_close(j, &(proto_buffer){0});
    return NULL;
}

bool store_journal_keep_copy(store_journal *journal)
{
    return store_slot_keep_copy(&journal->slot);
}

void store_journal_stop_serving(store_journal *journal)
{
    store_lock_stop_serving(&journal->slot.lock);
}

store_journal_state store_journal_poll(store_journal *j)
{
    pthread_mutex_lock(&j->lock);
    store_journal_state state = j->state;
    state.error = j->append_error ? j->append_error : j->keep_error;
    j->state.faults = 0;
    j->state.lost &= state.busy;
    state.lost &= !state.busy;
    pthread_mutex_unlock(&j->lock);
    return state;
}

bool store_journal_append(store_journal *j, proto_buffer *entries)
{
    pthread_mutex_lock(&j->lock);
    bool taken = !j->state.busy;
    if (taken) {
        j->entries = *entries;
        *entries = (proto_buffer){0};
        j->state.busy = true;
        pthread_cond_broadcast(&j->changed);
    }
    pthread_mutex_unlock(&j->lock);
    return taken;
}

bool store_journal_close(store_journal *j, proto_buffer *entries)
{
    pthread_mutex_lock(&j->lock);
    j->last_entries = *entries;
    *entries = (proto_buffer){0};
    j->closing = true;
    pthread_cond_broadcast(&j->changed);
    pthread_mutex_unlock(&j->lock);

    /* Threads that are stuck keep their memory: the process is about to end. */
    struct timespec deadline = seconds_from_now(CLOSE_SECONDS);
    if (pthread_timedjoin_np(j->appender, NULL, &deadline) != 0)
        return false;
    bool written = !j->entries.size && !j->last_entries.size;
    if (pthread_equal(j->keeper, j->appender) || pthread_timedjoin_np(j->keeper, NULL, &deadline) == 0)
        destroy(j);
    return written;
}
