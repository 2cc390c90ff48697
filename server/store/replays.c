#include "server/store/replays.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>

#include "server/store/files.h"

enum { RETRY_MS = 5000, UNSAVED_BYTES_MAX = 256 * 1024 * 1024, NAME_RANDOM_BYTES = 8 };

typedef struct job {
    uv_work_t work;
    store_replays *store;
    struct job *next_waiting;
    LIST_ENTRY(job) in_store;
    char name[STORE_REPLAY_NAME_MAX + 1];
    proto_buffer file;
    int error, failures;
    char path[];
} job;

struct store_replays {
    uv_timer_t retry_timer;
    server_log *log;
    LIST_HEAD(, job) unsaved;
    job *waiting;
    size_t unsaved_bytes;
    bool closing, lost_any;
    char folder[];
};

static void write_on_worker(uv_work_t *work)
{
    job *j = work->data;
    /* The folder may have been removed since the server started. */
    j->error = store_make_folder(j->store->folder);
    if (!j->error)
        j->error = store_write_file(j->path, j->file.bytes, j->file.size);
}

static void after_write(uv_work_t *work, int status);

static void submit(job *j)
{
    j->work.data = j;
    uv_queue_work(j->store->retry_timer.loop, &j->work, write_on_worker, after_write);
}

static void retry_waiting(uv_timer_t *timer)
{
    store_replays *store = timer->data;
    for (job *j = store->waiting; j; j = j->next_waiting)
        submit(j);
    store->waiting = NULL;
}

static void report_lost(store_replays *store, const char *file, const char *cause)
{
    store->lost_any = true;
    SERVER_LOG(store->log, SERVER_ERROR, "replay_lost", LOG_TEXT("file", file), LOG_TEXT("cause", cause));
}

static void after_write(uv_work_t *work, int status)
{
    (void)status; /* Nothing cancels a write. */
    job *j = work->data;
    store_replays *store = j->store;
    if (j->error && !store->closing && store->unsaved_bytes <= UNSAVED_BYTES_MAX) {
        if (j->failures++ == 0)
            SERVER_LOG(store->log, SERVER_ERROR, "replay_not_saved_yet", LOG_TEXT("file", j->path),
                       LOG_TEXT("cause", strerror(j->error)));
        if (!store->waiting)
            uv_timer_start(&store->retry_timer, retry_waiting, RETRY_MS, 0);
        j->next_waiting = store->waiting;
        store->waiting = j;
        return;
    }
    if (j->error)
        report_lost(store, j->path, strerror(j->error));
    else
        SERVER_LOG(store->log, SERVER_INFO, "replay_saved", LOG_TEXT("file", j->path));
    store->unsaved_bytes -= j->file.size;
    LIST_REMOVE(j, in_store);
    proto_buffer_free(&j->file);
    free(j);
}

void store_replays_save(store_replays *store, const char *name, proto_buffer *file)
{
    size_t path_size = strlen(store->folder) + strlen(name) + sizeof "/.tyr";
    job *j = file->failed ? NULL : calloc(1, sizeof *j + path_size);
    if (!j) {
        report_lost(store, name, "out of memory");
        proto_buffer_free(file);
        return;
    }
    snprintf(j->path, path_size, "%s/%s.tyr", store->folder, name);
    j->store = store;
    j->file = *file;
    *file = (proto_buffer){0};
    store->unsaved_bytes += j->file.size;
    snprintf(j->name, sizeof j->name, "%s", name);
    LIST_INSERT_HEAD(&store->unsaved, j, in_store);
    submit(j);
}

const proto_buffer *store_replays_unsaved(const store_replays *store, const char *name)
{
    for (const job *j = LIST_FIRST(&store->unsaved); j; j = LIST_NEXT(j, in_store))
        if (strcmp(j->name, name) == 0)
            return &j->file;
    return NULL;
}

store_replays *store_replays_open(uv_loop_t *loop, const char *folder, server_log *log)
{
    store_replays *store = calloc(1, sizeof *store + strlen(folder) + 1);
    if (!store)
        return NULL;
    memcpy(store->folder, folder, strlen(folder) + 1);
    store->log = log;
    uv_timer_init(loop, &store->retry_timer);
    store->retry_timer.data = store;
    return store;
}

void store_replays_close(store_replays *store)
{
    store->closing = true;
    retry_waiting(&store->retry_timer);
    uv_close((uv_handle_t *)&store->retry_timer, NULL);
}

bool store_replays_free(store_replays *store)
{
    bool all_saved = !store || !store->lost_any;
    free(store);
    return all_saved;
}

void store_replay_name(int64_t unix_time, char out[STORE_REPLAY_NAME_MAX + 1])
{
    struct tm calendar;
    uint8_t random[NAME_RANDOM_BYTES];
    size_t length =
        strftime(out, STORE_REPLAY_NAME_MAX, "%Y%m%d-%H%M%S-", gmtime_r(&(time_t){unix_time}, &calendar));
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(out + length, STORE_REPLAY_NAME_MAX + 1 - length, random, sizeof random);
}
