#include "server/store/replay_index.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bridge/stock/match.h"
#include "protocol/replay_relayed.h"
#include "server/store/files.h"
#include "server/store/replay_load.h"

/* After reading the folder it rests this many times as long, so that requests cannot keep a core busy. */
enum { REST_FACTOR = 3, LONGEST_REST_MS = 1000 };

typedef struct {
    char name[PROTO_REPLAY_NAME_MAX + 1];
    int64_t modified, size; /* Nanoseconds and bytes. */
} file_stamp;

typedef struct {
    file_stamp stamp; /* First, so that by_name() takes either. */
    bool public;      /* False also for a file that is not a replay. */
    proto_replay_summary summary;
} entry;

static int descending(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const file_stamp *)a)->name, ((const file_stamp *)b)->name);
}

static int latest_written_first(const void *a, const void *b)
{
    int order = descending(((const file_stamp *)a)->modified, ((const file_stamp *)b)->modified);
    return order ? order : by_name(b, a);
}

static int latest_started_first(const void *a, const void *b)
{
    int order = descending(((const entry *)a)->summary.started, ((const entry *)b)->summary.started);
    return order ? order : latest_written_first(a, b);
}

static size_t sort(proto_buffer *array, size_t item_size, int (*compare)(const void *, const void *))
{
    if (array->size)
        qsort(array->bytes, array->size / item_size, item_size, compare);
    return array->size / item_size;
}

static void describe_match(entry *e, const proto_replay_info *info, const char *title, proto_int length)
{
    proto_replay_summary *summary = &e->summary;
    e->public = !info->private;
    *summary = (proto_replay_summary){.started = info->started,
                                      .winner = SIM_NO_SIDE,
                                      .length = length,
                                      .ticks_per_second = info->ticks_per_second};
    memcpy(summary->replay, e->stamp.name, sizeof summary->replay);
    memcpy(summary->room, info->room, sizeof summary->room);
    memcpy(summary->players, info->players, sizeof summary->players);
    snprintf(summary->title, sizeof summary->title, "%s", title);
}

static void describe_bytes(entry *e, const proto_buffer *file)
{
    proto_fault fault;
    if (proto_replay_is_relayed(file->bytes, file->size)) {
        proto_relayed_replay relayed;
        if (proto_relayed_read(file->bytes, file->size, &relayed, NULL, NULL, &fault))
            describe_match(e, &relayed.info, stock_setup_title(&relayed.setup.setup_state).text,
                           relayed.outcome.tick);
        return;
    }
    proto_replay *replay = proto_replay_read(file->bytes, file->size, &fault);
    if (!replay)
        return;
    const proto_result *result = &replay->result;
    describe_match(e, &replay->info, replay->battle.title, result->tick);
    e->summary.playable = true;
    e->summary.winner = result->winner;
    if (result->winner != SIM_NO_SIDE)
        e->summary.winner_slot = (result->winner == SIM_ATTACKER ? result->attacker : result->defender).slot;
    proto_replay_free(replay);
}

static entry read_entry(const char *folder, const file_stamp *stamp)
{
    entry e = {.stamp = *stamp};
    char path[PATH_MAX];
    proto_buffer file = {0};
    snprintf(path, sizeof path, "%s/%s.tyr", folder, stamp->name);
    if (store_read_file(path, PROTO_REPLAY_SIZE_MAX, &file) == 0)
        describe_bytes(&e, &file);
    else
        e.stamp.size = -1; /* So that it is tried again. */
    proto_buffer_free(&file);
    return e;
}

static proto_buffer read_stamps(const store_index *index)
{
    proto_buffer stamps = {0};
    DIR *folder = opendir(index->folder);
    if (!folder)
        return stamps;
    for (const struct dirent *item; !index->closing && (item = readdir(folder));) {
        const char *extension = strrchr(item->d_name, '.');
        struct stat status;
        if (!extension || strcmp(extension, ".tyr") != 0 ||
            extension - item->d_name > PROTO_REPLAY_NAME_MAX ||
            fstatat(dirfd(folder), item->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        file_stamp stamp = {.modified = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec,
                            .size = status.st_size};
        memcpy(stamp.name, item->d_name, (size_t)(extension - item->d_name));
        if (store_is_replay_name(stamp.name))
            proto_buffer_append(&stamps, &stamp, sizeof stamp);
    }
    closedir(folder);
    return stamps;
}

/* The loop thread leaves `entries` and `summaries` alone meanwhile. */
static void scan_on_worker(uv_work_t *work)
{
    store_index *index = work->data;
    proto_buffer stamps = read_stamps(index);
    proto_buffer known = index->entries;
    size_t stamp_count = sort(&stamps, sizeof(file_stamp), latest_written_first);
    size_t known_count = sort(&known, sizeof(entry), by_name);
    index->entries = (proto_buffer){0};
    for (size_t i = 0; i < stamp_count && i < STORE_INDEX_MAX && !index->closing; i++) {
        const file_stamp *stamp = (const file_stamp *)stamps.bytes + i;
        const entry *old =
            known_count ? bsearch(stamp, known.bytes, known_count, sizeof *old, by_name) : NULL;
        bool same = old && old->stamp.modified == stamp->modified && old->stamp.size == stamp->size;
        entry e = same ? *old : read_entry(index->folder, stamp);
        proto_buffer_append(&index->entries, &e, sizeof e);
    }
    proto_buffer_free(&known);
    proto_buffer_free(&stamps);

    size_t count = sort(&index->entries, sizeof(entry), latest_started_first);
    for (size_t i = 0; i < count; i++) {
        const entry *e = (const entry *)index->entries.bytes + i;
        if (e->public)
            proto_buffer_append(&index->summaries, &e->summary, sizeof e->summary);
    }
}

static void after_scan(uv_work_t *work, int status)
{
    (void)status; /* Nothing cancels it. */
    store_index *index = work->data;
    uint64_t now = uv_now(work->loop);
    uint64_t rest = REST_FACTOR * (now - index->began);
    index->rested_at = now + (rest < LONGEST_REST_MS ? rest : LONGEST_REST_MS);
    index->busy = false;
    if (index->closing)
        proto_buffer_free(&index->entries);
    else
        index->listed(index->context, (const proto_replay_summary *)index->summaries.bytes,
                      index->summaries.size / sizeof(proto_replay_summary));
    proto_buffer_free(&index->summaries);
}

static void start_scan(uv_timer_t *timer)
{
    store_index *index = timer->data;
    index->busy = true;
    index->began = uv_now(timer->loop);
    uv_queue_work(timer->loop, &index->work, scan_on_worker, after_scan);
}

void store_index_open(store_index *index, uv_loop_t *loop, const char *folder, store_index_listed *listed,
                      void *context)
{
    *index = (store_index){.folder = folder, .listed = listed, .context = context};
    uv_timer_init(loop, &index->timer);
    index->timer.data = index->work.data = index;
}

void store_index_refresh(store_index *index)
{
    uint64_t now = uv_now(index->timer.loop);
    if (!index->busy && !uv_is_active((uv_handle_t *)&index->timer))
        uv_timer_start(&index->timer, start_scan, index->rested_at > now ? index->rested_at - now : 0, 0);
}

void store_index_close(store_index *index)
{
    index->closing = true;
    uv_close((uv_handle_t *)&index->timer, NULL);
    if (!index->busy)
        proto_buffer_free(&index->entries);
}
