/* One end of a session that outlives its TCP connections; the DLL, the bridge and the server each hold one.
 * It keeps every counted record until the other end has confirmed it, and sends the rest again on a new
 * connection, so none is lost, repeated or reordered.
 *
 * It has no socket and no clock. Times are in milliseconds. Start it zeroed. */
#pragma once

#include "bridge/sigs/queue.h"
#include "bridge/sigs/wire.h"

enum {
    SIGS_KEEP_ALIVE_MS = 2000,
    SIGS_SILENCE_MS = 10000, /* After which a connection counts as lost. */
    SIGS_RESUME_MS = 120000, /* The longest outage that is promised to do no harm. */
    /* A stalled game sends about 1.7 kB a second, so this is five times what such an outage needs. */
    SIGS_BACKLOG_MAX = 1 << 20,
};

typedef struct {
    sigs_queue backlog;               /* The records from number `confirmed` on. */
    uint64_t posted, sent, confirmed; /* Counts of our records. */
    size_t sent_bytes;                /* Of the backlog. */
    uint64_t received, reported;      /* Counts of theirs. */
    bool attached;
    uint64_t heard_at, reported_at, detached_at;
} sigs_link;

void sigs_link_free(sigs_link *link);

/* Queues a counted record. False if the backlog is full, which the session cannot survive. */
bool sigs_link_post(sigs_link *link, const sigs_record *record);

/* The same, for one that has been written already. */
bool sigs_link_post_bytes(sigs_link *link, const uint8_t *record, size_t size);

/* A connection has been greeted, and the other end has `received` of our records. False, with nothing
 * changed, if it cannot have that many or that few. */
bool sigs_link_attach(sigs_link *link, uint64_t received, uint64_t now);
void sigs_link_detach(sigs_link *link, uint64_t now);

/* Notes a record that came after the greetings. False if it has no place there. */
bool sigs_link_take(sigs_link *link, const sigs_record *record, uint64_t now);

/* Fills `out`, which holds at least SIGS_RECORD_MAX bytes, with what is to be written next, and returns the
 * size. Call it after posting and taking, and at least once a second. */
size_t sigs_link_pull(sigs_link *link, uint8_t *out, size_t capacity, uint64_t now);

/* Whether a pull would give a receipt, even with nothing else to send. */
bool sigs_link_owes_receipt(const sigs_link *link, uint64_t now);

bool sigs_link_is_silent(const sigs_link *link, uint64_t now);
