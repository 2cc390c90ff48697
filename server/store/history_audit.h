/* The audit trail: its table, and the entries that wait to be written to it. */
#pragma once

#include "protocol/buffer.h"
#include "server/base/log.h"
#include "server/store/history_db.h"

enum {
    STORE_AUDIT_WAITING_MAX = 4096, /* Entries not yet on the disk. More are logged as lost. */
    STORE_AUDIT_PAGE_MAX = 1000,
};

typedef struct {
    int64_t id;     /* Rising from 1. */
    int64_t time;   /* Milliseconds since 1970. */
    char actor[64]; /* Who asked, such as an address. */
    char action[32], target[128];
    char detail[256]; /* A reason, a text, or why it was refused. */
    bool done;        /* False if it was refused. */
} store_audit_entry;

/* Dated now. The texts are UTF-8, may be NULL, and are cut between characters to fit. */
store_audit_entry store_audit_entry_of(const char *actor, const char *action, const char *target,
                                       const char *detail, bool done);

/* Set `log`, and zero the rest. */
typedef struct {
    server_log *log;
    proto_buffer waiting; /* Of store_audit_entry. */
    proto_buffer running; /* Likewise. The worker's, while it has a batch. */
    bool lost_any;
} store_audit_queue;

/* False if too many wait. The entry is then logged as lost. */
bool store_audit_add(store_audit_queue *queue, const store_audit_entry *entry);

bool store_audit_unstored(const store_audit_queue *queue);

/* The three steps of a batch. The second is on the worker, and leaves the transaction open. Entries that were
 * not `stored` stay for the next batch. */
void store_audit_begin(store_audit_queue *queue);
void store_audit_write(const store_audit_queue *queue, store_db *db);
void store_audit_end(store_audit_queue *queue, bool stored);

/* At the exit: logs those that are left as lost. Those of a worker that is `stuck` are never freed. */
void store_audit_abandon(store_audit_queue *queue, bool stuck);

typedef struct {
    int64_t before; /* Only entries with lower ids, unless it is 0. */
    int64_t limit;  /* At most STORE_AUDIT_PAGE_MAX. */
} store_audit_page;

/* A store_read_run for a store_audit_page. It appends each store_audit_entry, newest first. */
void store_audit_select(store_db *db, const void *request, proto_buffer *out);
