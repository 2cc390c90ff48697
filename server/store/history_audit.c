#include "server/store/history_audit.h"

#include <stdio.h>
#include <string.h>

#include "server/base/clock.h"
#include "server/store/history_writes.h"

static void copy_whole_characters(char *out, size_t capacity, const char *text)
{
    size_t length = text ? strnlen(text, capacity - 1) : 0;
    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    snprintf(out, capacity, "%.*s", (int)length, text ? text : "");
}

store_audit_entry store_audit_entry_of(const char *actor, const char *action, const char *target,
                                       const char *detail, bool done)
{
    store_audit_entry entry = {.time = server_unix_ms(), .done = done};
    copy_whole_characters(entry.actor, sizeof entry.actor, actor);
    copy_whole_characters(entry.action, sizeof entry.action, action);
    copy_whole_characters(entry.target, sizeof entry.target, target);
    copy_whole_characters(entry.detail, sizeof entry.detail, detail);
    return entry;
}

static void report_lost(store_audit_queue *queue, const void *entries, size_t size)
{
    for (size_t i = 0; i < size / sizeof(store_audit_entry); i++) {
        const store_audit_entry *entry = (const store_audit_entry *)entries + i;
        queue->lost_any = true;
        SERVER_LOG(queue->log, SERVER_ERROR, "audit_lost", LOG_NUMBER("at", entry->time),
                   LOG_TEXT("actor", entry->actor), LOG_TEXT("action", entry->action),
                   LOG_TEXT("target", entry->target), LOG_TEXT("detail", entry->detail),
                   LOG_NUMBER("done", entry->done));
    }
}

bool store_audit_add(store_audit_queue *queue, const store_audit_entry *entry)
{
    bool has_room = queue->waiting.size + queue->running.size < STORE_AUDIT_WAITING_MAX * sizeof *entry;
    if (has_room)
        proto_buffer_append(&queue->waiting, entry, sizeof *entry);
    if (has_room && !queue->waiting.failed)
        return true;
    report_lost(queue, entry, sizeof *entry);
    return false;
}

bool store_audit_unstored(const store_audit_queue *queue)
{
    return queue->waiting.size || queue->running.size;
}

void store_audit_begin(store_audit_queue *queue)
{
    store_move_into_batch(&queue->running, &queue->waiting);
}

void store_audit_write(const store_audit_queue *queue, store_db *db)
{
    for (size_t i = 0; i < queue->running.size / sizeof(store_audit_entry) && store_db_begin(db); i++) {
        const store_audit_entry *e = (const store_audit_entry *)queue->running.bytes + i;
        store_db_run(db, "INSERT INTO audit (time, actor, action, target, detail, done) VALUES (?,?,?,?,?,?)",
                     DB_VALUES(DB_NUMBER(e->time), DB_TEXT(e->actor), DB_TEXT(e->action), DB_TEXT(e->target),
                               DB_TEXT(e->detail), DB_NUMBER(e->done)));
    }
}

void store_audit_end(store_audit_queue *queue, bool stored)
{
    if (stored)
        proto_buffer_free(&queue->running);
}

void store_audit_abandon(store_audit_queue *queue, bool stuck)
{
    report_lost(queue, queue->running.bytes, queue->running.size);
    report_lost(queue, queue->waiting.bytes, queue->waiting.size);
    proto_buffer_free(&queue->waiting);
    if (!stuck)
        proto_buffer_free(&queue->running);
}

void store_audit_select(store_db *db, const void *request, proto_buffer *out)
{
    const store_audit_page *page = request;
    sqlite3_stmt *rows =
        store_db_query(db,
                       "SELECT id, time, actor, action, target, detail, done FROM audit "
                       "WHERE id < ? ORDER BY id DESC LIMIT ?",
                       DB_VALUES(DB_NUMBER(page->before ? page->before : INT64_MAX), DB_NUMBER(page->limit)));
    while (store_db_next(db, rows)) {
        store_audit_entry entry = {.id = sqlite3_column_int64(rows, 0),
                                   .time = sqlite3_column_int64(rows, 1),
                                   .done = sqlite3_column_int(rows, 6)};
        store_db_text(rows, 2, entry.actor, sizeof entry.actor);
        store_db_text(rows, 3, entry.action, sizeof entry.action);
        store_db_text(rows, 4, entry.target, sizeof entry.target);
        store_db_text(rows, 5, entry.detail, sizeof entry.detail);
        proto_buffer_append(out, &entry, sizeof entry);
    }
}
