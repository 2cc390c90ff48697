/* Changes gather on the loop, and go to the writing worker a batch at a time. */
#include "server/store/history.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/store/history_bans.h"
#include "server/store/history_campaigns.h"
#include "server/store/history_index.h"
#include "server/store/history_loads.h"
#include "server/store/history_query.h"

enum {
    RETRY_MS = 1000,
    REFRESH_MS = 60 * 1000, /* Between looks for what others have changed, and for what has grown too old. */
    STEP_REST_MS = 5,       /* Lets another server have the lock. */
    /* After a scan it rests this many times as long, so that requests cannot keep a core busy. */
    SCAN_REST_FACTOR = 3,
    LONG_SCAN_FILES = 10000, /* With more files than this, a list does not wait for a scan. */
    START_WAIT_SECONDS = 3,
    LAST_RECORDS_WAIT_SECONDS = 10,
    LAST_WAIT_SECONDS = 2,
    SAVED_WAITING_MAX = 4096, /* Replays that wait for their rows. A scan finds any more. */
};

/* What the worker works on. The loop leaves it alone meanwhile, but for adding to the three queues. */
typedef struct {
    store_db db;
    store_index index;
    proto_buffer campaigns;   /* Of server_campaign. */
    proto_buffer bans;        /* Of server_ban: the door's, if `with_bans`. */
    proto_buffer unheld_bans; /* Of server_ban: those in the database that the door lacks. */
    store_writes writes;
    store_audit_queue audit;
    store_loads loads;
    bool with_bans;
    bool stored;      /* The writes, the audit entries, the campaigns and the bans are on the disk. */
    bool reconnected; /* The database was opened anew, and may be another file. */
} write_batch;

struct store_history {
    store_host host;
    server_subscriber subscriber;
    char path[PATH_MAX];
    store_reads reads;
    server_worker *writer;
    server_job writing, disconnecting;
    write_batch batch;
    uv_timer_t batch_timer, refresh_timer;
    proto_fault trouble; /* Why the last batch failed, if it did. */
    bool slow, closed, refused;

    /* For the next batch. */
    proto_buffer campaigns; /* Of server_campaign. */
    proto_buffer saved;     /* Of store_saved_replay. */
    bool bans_wanted, scan_wanted;
    bool loading_bans; /* The door's changes are our own, and need no storing. */

    /* Changes are numbered, so that a read or the exit can wait for those before it. */
    uint64_t changes, changes_in_batch, changes_tried;
    uint64_t ban_changes, ban_changes_in_batch, ban_changes_stored;

    bool scan_running, scans_are_long;
    server_time next_scan;     /* None begins sooner. */
    store_read_finish *listed; /* Who has asked for the list, or NULL. */
    void *listed_context;
    uv_timer_t list_timer; /* Active while the list waits for a scan. */
};

/* On the worker. */

static bool write_records(write_batch *batch)
{
    store_db *db = &batch->db;
    if (batch->with_bans) {
        store_bans_compare(db, &batch->bans, &batch->unheld_bans);
        store_bans_write(db, &batch->bans);
    }
    store_writes_run(&batch->writes, db);
    store_audit_write(&batch->audit, db);
    store_campaigns_write(db, &batch->campaigns, batch->index.keep_days);
    if (!store_db_finish(db))
        return false;
    /* Into the main file, which is all that a server can read if it starts on a full or read-only disk. */
    if (batch->with_bans && batch->bans.size)
        sqlite3_wal_checkpoint(db->handle, NULL);
    return true;
}

static void write_on_worker(void *context)
{
    store_history *history = context;
    write_batch *batch = &history->batch;
    store_db *db = &batch->db;
    db->failure = STORE_DB_OK;
    if (db->handle && store_db_moved(db))
        store_db_close(db, false);
    batch->reconnected = !db->handle && store_db_open(db, history->path, store_migrations);
    batch->stored = write_records(batch);
    store_loads_run(&batch->loads, db, batch->reconnected);
    if (batch->stored) {
        store_index_step(&batch->index, db);
    } else if (db->failure == STORE_DB_FULL && db->handle) {
        /* Retention may make room. */
        store_db failed = *db;
        db->failure = STORE_DB_OK;
        store_index_step(&batch->index, db);
        *db = failed;
    }
    /* A connection made while the disk was read-only would stay so. */
    if (db->failure >= STORE_DB_FAILING)
        store_db_close(db, false);
}

static void disconnect_on_worker(void *db)
{
    store_db_close(db, true);
}

/* On the loop. */

static void start_batch(store_history *history)
{
    write_batch *batch = &history->batch;
    store_writes_begin(&batch->writes);
    store_audit_begin(&batch->audit);
    store_loads_begin(&batch->loads);
    if (batch->campaigns.size < STORE_CAMPAIGNS_WAITING_MAX * sizeof(server_campaign))
        store_move_into_batch(&batch->campaigns, &history->campaigns);
    if (batch->index.saved.size < SAVED_WAITING_MAX * sizeof(store_saved_replay))
        store_move_into_batch(&batch->index.saved, &history->saved);
    if (history->bans_wanted || batch->with_bans) {
        const server_door *door = history->host.door;
        proto_buffer_free(&batch->bans);
        proto_buffer_append(&batch->bans, door->bans, door->ban_count * sizeof *door->bans);
        batch->with_bans = !batch->bans.failed;
        history->bans_wanted = batch->bans.failed;
    }
    if (history->scan_wanted && !history->scan_running && !history->closed &&
        server_now() >= history->next_scan) {
        history->scan_wanted = false;
        history->scan_running = true;
        batch->index.scan = STORE_SCAN_BEGIN;
    }
    /* New limits wait for a scan, so that they are held against the folder as it is. */
    if (history->scan_running) {
        batch->index.keep_days = history->host.config->history.keep_days;
        batch->index.keep_megabytes = history->host.config->history.keep_megabytes;
    }
    history->changes_in_batch = history->changes;
    history->ban_changes_in_batch = history->ban_changes;
    server_worker_submit(history->writer, &history->writing);
}

static void on_batch_due(uv_timer_t *timer)
{
    start_batch(timer->data);
}

/* Sets the timer for whatever is to be done first. */
static void schedule_batch(store_history *history)
{
    if (history->closed || server_worker_jobs(history->writer))
        return;
    uv_timer_t *timer = &history->batch_timer;
    if (history->trouble.code) {
        if (!uv_is_active((uv_handle_t *)timer))
            uv_timer_start(timer, on_batch_due, RETRY_MS, 0);
    } else if (history->changes > history->changes_tried || history->bans_wanted) {
        uv_timer_start(timer, on_batch_due, 0, 0);
    } else if (history->batch.index.more || history->saved.size || history->campaigns.size) {
        uv_timer_start(timer, on_batch_due, STEP_REST_MS, 0);
    } else if (history->scan_wanted) {
        server_time now = server_now();
        server_time rest = history->next_scan > now ? history->next_scan - now : 0;
        uv_timer_start(timer, on_batch_due, (rest + SERVER_MILLISECOND - 1) / SERVER_MILLISECOND, 0);
    }
}

static void note_change(store_history *history)
{
    history->changes++;
    schedule_batch(history);
}

static void load_bans(store_history *history, proto_buffer *bans)
{
    history->loading_bans = true;
    for (size_t i = 0; i < bans->size / sizeof(server_ban) && !history->closed; i++)
        server_door_put_ban(history->host.door, (const server_ban *)bans->bytes + i);
    history->loading_bans = false;
    proto_buffer_free(bans);
}

static void log_notices(store_history *history)
{
    static const struct {
        server_log_level level;
        const char *event;
    } events[] = {
        [STORE_REPLAY_REFUSED] = {SERVER_WARN, "replay_refused"},
        [STORE_REPLAY_DELETED] = {SERVER_INFO, "replay_deleted"},
        [STORE_REPLAY_NOT_DELETED] = {SERVER_ERROR, "replay_not_deleted"},
    };
    store_index *index = &history->batch.index;
    for (size_t i = 0; i < index->notices.size / sizeof(store_notice); i++) {
        const store_notice *notice = (const store_notice *)index->notices.bytes + i;
        char path[PATH_MAX];
        store_replay_path(index->folder, notice->name.text, path);
        if (notice->kind == STORE_REPLAY_NOT_DELETED)
            history->host.meters->disk_faults[SERVER_REPLAYS]++;
        /* A failed step is retried, so its notices would repeat for as long as the failure lasts. */
        if (notice->kind == STORE_REPLAY_DELETED || !history->trouble.code || !history->batch.db.failure)
            SERVER_LOG(history->host.log, events[notice->kind].level, events[notice->kind].event,
                       LOG_TEXT("file", path), LOG_TEXT("cause", notice->cause));
    }
    proto_buffer_free(&index->notices);
}

static void publish_findings(store_history *history)
{
    store_index *index = &history->batch.index;
    for (size_t i = 0; i < index->ratings.size / sizeof(server_account_rating); i++)
        server_publish(history->host.events,
                       &(server_event){SERVER_RATING_FOUND,
                                       .rating = (server_account_rating *)index->ratings.bytes + i});
    for (size_t i = 0; i < index->scores.size / sizeof(server_fixture_score); i++)
        server_publish(
            history->host.events,
            &(server_event){SERVER_SCORE_FOUND, .score = (server_fixture_score *)index->scores.bytes + i});
    proto_buffer_free(&index->ratings);
    proto_buffer_free(&index->scores);
}

static void note_health(store_history *history)
{
    const store_db *db = &history->batch.db;
    const char *event = db->failure == STORE_DB_DAMAGED   ? "history_damaged"
                        : db->failure == STORE_DB_REFUSED ? "history_refused"
                                                          : "history_not_saved_yet";
    if (db->failure)
        history->host.meters->disk_faults[SERVER_DATABASE]++;
    if (db->failure && strcmp(history->trouble.sentence, db->fault.sentence) != 0)
        SERVER_LOG(history->host.log, SERVER_ERROR, event, LOG_TEXT("file", history->path),
                   LOG_TEXT("cause", db->fault.sentence));
    if (!db->failure && history->trouble.code)
        SERVER_LOG(history->host.log, SERVER_INFO, "history_recovered", LOG_TEXT("file", history->path));
    history->trouble = db->failure ? db->fault : (proto_fault){0};
    history->slow = false;
}

static void finish_list(void *context, proto_buffer *out, const proto_fault *failure)
{
    store_history *history = context;
    store_read_finish *listed = history->listed;
    history->listed = NULL;
    if (!history->closed)
        listed(history->listed_context, out, failure);
}

static void read_list(uv_timer_t *timer)
{
    static const proto_fault busy = {PROTO_ERR_TOO_FAST, "too many reads wait"};
    uv_timer_stop(timer);
    if (!store_history_read(timer->data,
                            &(store_read){store_list_replays, .finish = finish_list, .context = timer->data}))
        finish_list(timer->data, &(proto_buffer){0}, &busy);
}

static void follow_scan(store_history *history)
{
    if (history->scan_running && history->batch.index.scan == STORE_SCAN_OVER) {
        history->scan_running = false;
        history->next_scan = server_now() + SCAN_REST_FACTOR * history->batch.index.scan_time;
        history->scans_are_long = false;
    }
    history->scans_are_long |= history->batch.index.files_with_rows > LONG_SCAN_FILES;
    bool scanning = !history->trouble.code && (history->scan_running || history->scan_wanted);
    if (!scanning && uv_is_active((uv_handle_t *)&history->list_timer))
        read_list(&history->list_timer);
}

static void after_batch(void *context)
{
    store_history *history = context;
    write_batch *batch = &history->batch;
    log_notices(history);
    note_health(history);
    history->changes_tried = history->changes_in_batch;
    store_audit_end(&batch->audit, batch->stored);
    if (batch->stored) {
        proto_buffer_free(&batch->campaigns);
        if (batch->with_bans)
            history->ban_changes_stored = history->ban_changes_in_batch;
        batch->with_bans = false;
    }
    if (batch->reconnected)
        history->bans_wanted = history->scan_wanted = true;
    load_bans(history, &batch->unheld_bans);
    store_writes_end(&batch->writes, batch->stored ? NULL : &history->trouble);
    store_loads_end(&batch->loads, history->closed);
    publish_findings(history);
    follow_scan(history);
    store_reads_allow(&history->reads, history->trouble.code ? UINT64_MAX : history->changes_tried);
    schedule_batch(history);
}

static void on_slow(void *context)
{
    store_history *history = context;
    history->host.meters->disk_faults[SERVER_DATABASE]++;
    if (!history->slow)
        SERVER_LOG(history->host.log, SERVER_WARN, "history_slow", LOG_TEXT("file", history->path));
    history->slow = true;
    store_writes_turn_away(&history->batch.writes, &(proto_fault){PROTO_ERR_TIMED_OUT, "the disk is slow"});
    store_reads_allow(&history->reads, UINT64_MAX);
}

static void on_refresh(uv_timer_t *timer)
{
    store_history *history = timer->data;
    history->bans_wanted = history->scan_wanted = true;
    schedule_batch(history);
}

void store_history_list(store_history *history, store_read_finish *listed, void *context)
{
    if (history->closed || history->listed)
        return;
    uv_timer_start(&history->list_timer, read_list,
                   history->scans_are_long ? 0 : SERVER_JOB_SLOW / SERVER_MILLISECOND, 0);
    history->listed = listed;
    history->listed_context = context;
    history->scan_wanted = true;
    schedule_batch(history);
}

static void on_event(void *context, const server_event *event)
{
    store_history *history = context;
    if (event->kind == SERVER_REPLAY_SAVED) {
        store_saved_replay saved = {*event->match, event->replay_size, event->replay_modified};
        if (history->saved.size < SAVED_WAITING_MAX * sizeof saved)
            proto_buffer_append(&history->saved, &saved, sizeof saved);
        else
            history->scan_wanted = true;
    } else if (event->kind == SERVER_CAMPAIGN_CHANGED) {
        if (!store_campaigns_put(&history->campaigns, event->campaign) && event->campaign->over)
            SERVER_LOG(history->host.log, SERVER_ERROR, "campaign_lost",
                       LOG_TEXT("room", event->campaign->room));
    } else if (event->kind == SERVER_BAN_CHANGED && !history->loading_bans && !history->closed) {
        history->bans_wanted = true;
        history->ban_changes++;
    } else if (event->kind == SERVER_RELOADED) {
        history->scan_wanted = true;
    } else {
        return;
    }
    note_change(history);
}

void store_history_audit(store_history *history, const char *actor, const char *action, const char *target,
                         const char *detail, bool done)
{
    store_audit_entry entry = store_audit_entry_of(actor, action, target, detail, done);
    if (store_audit_add(&history->batch.audit, &entry))
        note_change(history);
}

bool store_history_read(store_history *history, const store_read *read)
{
    return store_reads_add(&history->reads, read, history->changes);
}

bool store_history_write(store_history *history, const store_write *write)
{
    if (!store_writes_add(&history->batch.writes, write))
        return false;
    note_change(history);
    return true;
}

/* Start-up and the end. */

void store_history_load(store_history *history, store_read_run *run, store_read_finish *finish, void *context)
{
    store_load load = {run, finish, .context = context};
    store_loads_add(&history->batch.loads, &load);
    /* A writer that has not answered yet means a slow disk, which must not hold up the start. */
    if (server_worker_jobs(history->writer) || !store_load_now(&load, history->path) ||
        history->trouble.code) {
        history->batch.loads.wanted = true;
        note_change(history);
    }
}

/* It only reads, so the stored bans hold from the first moment even if the disk takes no writes. */
static store_db peek_at_bans(store_history *history)
{
    store_db db;
    proto_buffer bans = {0};
    if (store_db_peek(&db, history->path))
        store_bans_compare(&db, &(proto_buffer){0}, &bans);
    store_db_close(&db, false);
    load_bans(history, &bans);
    return db;
}

static bool refuse(store_history *history, const store_db *db, proto_fault *fault)
{
    history->refused = true;
    return server_fail(fault, "cannot use %s: %s. It has been left untouched.", history->path,
                       db->fault.sentence);
}

bool store_history_open(store_history **out, const store_host *host, proto_fault *fault)
{
    store_history *history = *out = calloc(1, sizeof *history);
    if (!history)
        return server_out_of_memory(fault);
    history->host = *host;
    store_writes_init(&history->batch.writes);
    history->batch.audit.log = host->log;
    history->writing =
        (server_job){.run = write_on_worker, .done = after_batch, .slow = on_slow, .context = history};
    history->disconnecting = (server_job){.run = disconnect_on_worker, .context = &history->batch.db};
    uv_timer_init(host->loop, &history->batch_timer);
    uv_timer_init(host->loop, &history->refresh_timer);
    uv_timer_init(host->loop, &history->list_timer);
    history->batch_timer.data = history->refresh_timer.data = history->list_timer.data = history;
    snprintf(history->batch.index.folder, PATH_MAX, "%s", host->folders->replays);
    if (snprintf(history->path, PATH_MAX, "%s/history.db", host->folders->data) >= PATH_MAX)
        return server_reject(fault, "server.data_dir is too long");
    history->reads = (store_reads){server_worker_open(host->loop), history->path, .log = host->log};
    STAILQ_INIT(&history->reads.waiting);
    history->writer = history->reads.worker ? server_worker_open(host->loop) : NULL;
    if (!history->writer)
        return server_fail(fault, "cannot start the history's threads");

    server_subscribe(host->events, &history->subscriber, on_event, history);
    store_db peeked = peek_at_bans(history);
    if (peeked.failure == STORE_DB_REFUSED)
        return refuse(history, &peeked, fault);
    history->bans_wanted = true;
    start_batch(history);
    if (server_worker_wait(history->writer, START_WAIT_SECONDS * SERVER_SECOND) &&
        history->batch.db.failure == STORE_DB_REFUSED)
        return refuse(history, &history->batch.db, fault);
    uv_timer_start(&history->refresh_timer, on_refresh, REFRESH_MS, REFRESH_MS);
    return true;
}

void store_history_close(store_history *history)
{
    if (!history)
        return;
    history->closed = true;
    store_reads_close(&history->reads);
    server_worker_close(history->writer, 0); /* store_history_free() does the waiting. */
    uv_close((uv_handle_t *)&history->batch_timer, NULL);
    uv_close((uv_handle_t *)&history->refresh_timer, NULL);
    uv_close((uv_handle_t *)&history->list_timer, NULL);
}

static bool has_unstored_records(const store_history *history)
{
    return history->batch.writes.count || store_audit_unstored(&history->batch.audit) ||
           history->ban_changes > history->ban_changes_stored;
}

/* Matches are hardly waited for, since the next start finds their replays. */
static bool wait_for_writer(store_history *history)
{
    return server_worker_wait(
        history->writer,
        (has_unstored_records(history) ? LAST_RECORDS_WAIT_SECONDS : LAST_WAIT_SECONDS) * SERVER_SECOND);
}

static void write_last(store_history *history)
{
    write_batch *batch = &history->batch;
    if (!wait_for_writer(history))
        return;
    if (has_unstored_records(history) || history->saved.size || batch->index.saved.size ||
        history->campaigns.size || batch->campaigns.size) {
        start_batch(history);
        if (!wait_for_writer(history))
            return;
    }
    server_worker_submit(history->writer, &history->disconnecting);
    server_worker_wait(history->writer, LAST_WAIT_SECONDS * SERVER_SECOND);
}

bool store_history_free(store_history *history)
{
    if (!history)
        return true;
    write_batch *batch = &history->batch;
    server_unsubscribe(history->host.events, &history->subscriber);
    if (history->writer && !history->refused)
        write_last(history);
    uint64_t bans_lost = history->ban_changes - history->ban_changes_stored;
    if (bans_lost)
        SERVER_LOG(history->host.log, SERVER_ERROR, "bans_lost", LOG_NUMBER("changes", bans_lost));
    bool writer_ended = server_worker_free(history->writer);
    store_audit_abandon(&batch->audit, !writer_ended);
    size_t writes_lost = store_writes_abandon(&batch->writes, !writer_ended);
    if (writes_lost)
        SERVER_LOG(history->host.log, SERVER_ERROR, "records_lost", LOG_NUMBER("writes", writes_lost));
    bool all_stored = !batch->audit.lost_any && !bans_lost && !writes_lost;

    if (!server_worker_free(history->reads.worker) || !writer_ended)
        return all_stored;
    store_index_free(&batch->index);
    store_loads_free(&batch->loads);
    proto_buffer_free(&batch->bans);
    proto_buffer_free(&history->saved);
    proto_buffer_free(&batch->campaigns);
    proto_buffer_free(&history->campaigns);
    free(history);
    return all_stored;
}
