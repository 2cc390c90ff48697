/* Writes to the history's database on behalf of other parts. Those that wait together share one transaction.
 */
#pragma once

#include "server/store/history_reads.h"

enum { STORE_WRITES_MAX = 4096 }; /* That wait at once. */

typedef struct {
    /* On the writer, holding the write lock. It may be run again after a rollback. It must not fail by
     * itself, as by a constraint, since that would fail the others too. */
    store_read_run *run;
    const void *request; /* It is copied. */
    size_t request_size;
    /* On the loop, once. With no `failure`, the write is safely on the disk. May be NULL. */
    store_read_finish *finish;
    void *context;
    bool insists; /* While the disk fails it is tried again, and it fails only as the server exits. */
} store_write;

typedef STAILQ_HEAD(, store_pending_write) store_write_queue;

typedef struct {
    store_write_queue waiting;
    store_write_queue running; /* The worker's, while it has a batch. */
    size_t count;
} store_writes;

void store_writes_init(store_writes *writes);

/* False if too many wait. */
bool store_writes_add(store_writes *writes, const store_write *write);

/* The three steps of a batch. The second is on the worker, and leaves the transaction open. */
void store_writes_begin(store_writes *writes);
void store_writes_run(store_writes *writes, store_db *db);
void store_writes_end(store_writes *writes, const proto_fault *failure);

/* Fails those that wait for a batch, unless they insist. */
void store_writes_turn_away(store_writes *writes, const proto_fault *failure);

/* Fails them all, at the exit. Those of a worker that is `stuck` are never freed. Gives how many insisted. */
size_t store_writes_abandon(store_writes *writes, bool stuck);

/* For records that wait in a buffer: adds them to those of the batch. If out of memory, they go on waiting.
 */
void store_move_into_batch(proto_buffer *to, proto_buffer *from);
